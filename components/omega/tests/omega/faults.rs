//! Runs that fail part of the way through.

use crate::folder::{Folder, OMEGA, finish, stderr};

/// Runs with a limit on the size of any file, beyond which a write fails as it does on a full disk.
fn run_with_room(folder: &Folder, bytes: usize, arguments: &str) -> String {
    let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$0\" run {arguments}", bytes / 512);
    stderr(&finish(folder.command("sh").args(["-c", &script, OMEGA]), 3))
}

#[test]
fn a_full_disk_leaves_the_earlier_records_whole() {
    let unbroken = Folder::after(&[]);
    let whole = unbroken.read("history.nc").len();
    for missing in [1, 5000, 20_000] {
        let folder = Folder::new();
        let message = run_with_room(&folder, whole - missing, "--set IOStreams.RestartWrite.FreqUnits=Never");
        assert!(
            message.starts_with("error: history.nc: cannot append") && message.contains("File too large"),
            "{message}"
        );
        assert!(folder.records("history.nc") == unbroken.records("history.nc")[..2]);
    }
}

#[test]
fn a_full_disk_leaves_the_previous_restart_whole() {
    let folder = Folder::after(&["TimeIntegration.RunDuration=60"]);
    let before = folder.files();
    let arguments = "--set TimeIntegration.StartType=Continue --set IOStreams.History.FreqUnits=Never";
    let message = run_with_room(&folder, before["restart.nc"].len() - 1000, arguments);
    assert!(message.starts_with("error: restart.nc: cannot write"), "{message}");
    assert!(folder.read("restart.nc") == before["restart.nc"]);
    assert!(folder.files().keys().eq(before.keys()));
}

#[test]
fn a_blow_up_names_a_step_that_is_stable() {
    let (folder, long) = (Folder::new(), ["TimeIntegration.RunDuration=1 day", "IOStreams.History.FreqUnits=days"]);
    let message = stderr(&finish(folder.omega(&long).args(["--set", "TimeIntegration.TimeStep=3000"]), 3));
    let error = message.lines().last().unwrap();
    assert!(error.starts_with("error: the state blew up: ") && error.contains("TimeStep is 3000 s"), "{message}");
    assert!(!folder.path("history.nc").exists() && !folder.path("restart.nc").exists());

    let stable = error.rsplit_once("about ").unwrap().1;
    assert_eq!(folder.run(&[long[0], long[1], &format!("TimeIntegration.TimeStep={stable}")]), "");
}

#[test]
fn a_solve_that_misses_its_tolerance_stops_the_run() {
    let folder = Folder::new();
    let message = |keys: &str| {
        let clock = "TimeIntegration={TimeStepper: SplitExplicitRK2, TimeStep: 1800, RunDuration: 3600}";
        let keys = format!("TimeIntegration.ModeSplitShare={{BtrTimeStepper: Implicit, Barotropic: {keys}}}");
        stderr(&finish(&mut folder.omega(&[clock, &keys]), 3))
    };
    insta::assert_snapshot!(message("{MaxIterations: 5}") + &message("{LinearSolver: PCG, RelTolerance: 1e-30}"));
    assert!(!folder.path("history.nc").exists() && !folder.path("restart.nc").exists());
}
