//! `omega check` of runs that are sound. `Folder::refusal` holds it against every run that is refused.

use crate::folder::{Folder, finish, stderr};

#[test]
fn a_check_describes_the_run_and_changes_no_file() {
    let folder = Folder::new();
    let settings = [
        "IOStreams.Snapshots={Filename: out/$m.$s.nc, Freq: 90, FreqUnits: seconds, Precision: single, Contents: State}",
        "IOStreams.Yearly={Filename: $Y.nc, FreqUnits: years, Contents: State}",
        "Tendencies.BottomDragTendency.Mode=Explicit",
        "Tendencies.TracerHorzAdvTendencyEnable=false",
    ];
    let before = folder.files();
    let output = finish(&mut folder.check(&settings), 0);
    assert!(before == folder.files());
    let report = String::from_utf8_lossy(&output.stdout);
    let (of_machine, of_run): (Vec<_>, Vec<_>) =
        report.lines().partition(|line| line.starts_with("Device") || line.starts_with("Host memory"));
    assert_eq!(of_machine.len(), 2);
    insta::assert_snapshot!(of_run.join("\n"));

    assert_eq!(folder.run(&settings), stderr(&output));
    assert!(stderr(&output).starts_with("warning: "));
    assert!(folder.path("out/01.30.nc").exists() && folder.path("out/03.00.nc").exists());
}

#[test]
fn a_check_gives_the_warnings_of_a_job_that_continues() {
    let folder = Folder::after(&["TimeIntegration.RunDuration=60"]);
    let settings = [
        "TimeIntegration={StartType: Continue, TimeStepper: SplitExplicitRK2, TimeStep: 30, StopTime: 1-1-1_00:02:00}",
        "Advection={HorzTracerFluxOrder: 3, HorzTracerFluxLimiterEnable: true}",
        "IOStreams.Means={Filename: means.nc, FreqUnits: hours, TimeMean: true, Contents: Tracers}",
    ];
    let before = folder.files();
    let output = finish(&mut folder.check(&settings), 0);
    assert!(before == folder.files());
    assert!(stderr(&output).contains("restart.nc lacks the running sums"), "{}", stderr(&output));
    assert!(String::from_utf8_lossy(&output.stdout).contains("2 of 30 s, from 0001-01-01_00:01:00"));
    assert_eq!(folder.run(&settings), stderr(&output));
}

#[test]
fn a_check_knows_where_a_run_would_resume() {
    let folder = Folder::after(&["TimeIntegration.StopTime=0001-01-01_00:01:00"]);
    let report = || String::from_utf8(finish(folder.check(&[]).arg("--resume"), 0).stdout).unwrap();
    let before = folder.files();
    assert!(report().contains("4 of 30 s, from 0001-01-01_00:01:00") && before == folder.files());
    finish(folder.omega(&[]).arg("--resume"), 0);
    assert_eq!(report(), "The run has already reached its stop time, 0001-01-01_00:03:00\n");
}
