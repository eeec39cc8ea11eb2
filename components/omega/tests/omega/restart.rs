//! A run that is stopped and continued gives the bits of an unbroken one.

use crate::folder::Folder;

const FROM_RESTART: &str = "IOStreams.InitialState.FreqUnits=Never";

/// Stops after `first` and continues with `second`, and compares the history with an unbroken run's.
fn assert_unbroken(common: &[&str], first: &[&str], second: &[&str]) {
    let folder = Folder::after(&[common, first].concat());
    folder.run(&[common, second].concat());
    let unbroken = Folder::after(common);
    assert_eq!(folder.times("history.nc"), unbroken.times("history.nc"));
    assert!(folder.records("history.nc") == unbroken.records("history.nc"), "{common:?} {first:?}");
}

#[test]
fn at_any_step_with_any_stepper() {
    for stepper in ["Forward-Backward", "RungeKutta2", "RungeKutta4"] {
        for step in 1..6 {
            let (stepper, stop) = (
                format!("TimeIntegration.TimeStepper={stepper}"),
                format!("TimeIntegration.RunDuration={}", 30 * step),
            );
            assert_unbroken(&[&stepper], &[&stop], &[FROM_RESTART]);
        }
    }
}

#[test]
fn at_a_fraction_of_a_second() {
    assert_unbroken(
        &["TimeIntegration.TimeStep=25.6"],
        &["TimeIntegration.RunDuration=70"],
        &["TimeIntegration.StartType=Continue"],
    );
}

#[test]
fn from_the_last_of_several_records() {
    let restarts = ["IOStreams.RestartWrite={Filename: restart.nc, IfExists: append, FreqUnits: minutes}"];
    assert_unbroken(&restarts, &["TimeIntegration.RunDuration=120"], &["IOStreams.RestartRead.UseStartEnd=false"]);
}

#[test]
fn when_the_history_runs_past_the_restart() {
    let early = ["IOStreams.RestartWrite.FreqUnits=AtTime", "IOStreams.RestartWrite.StartTime=1-1-1_0:1:30"];
    assert_unbroken(&early, &[], &[FROM_RESTART]);
}

#[test]
fn with_the_start_time_moved_to_the_restart() {
    let moved = [FROM_RESTART, "TimeIntegration.StartTime=1-1-1_0:1:0", "IOStreams.RestartRead={Filename: restart.$m}"];
    assert_unbroken(&["IOStreams.RestartWrite.Filename=restart.$m"], &["TimeIntegration.RunDuration=60"], &moved);
}

#[test]
fn with_tracers_left_out() {
    let no_tracers = ["Eos.EosType=constant", "IOStreams.InitialState.Contents=[State]"];
    assert_unbroken(&no_tracers, &["TimeIntegration.RunDuration=60"], &[FROM_RESTART]);
}

#[test]
fn a_hybrid_start_resets_the_clock_and_a_duration_counts_from_the_job() {
    let folder = Folder::after(&[]);
    let one_minute = "TimeIntegration={TimeStep: 30, StartType: Continue, StopType: AfterDuration, StopCriterion: 60}";
    folder.run(&[one_minute]);
    assert_eq!(folder.times("history.nc"), [60.0, 120.0, 180.0, 240.0]);
    folder.run(&[one_minute, "TimeIntegration.StartType=Hybrid", "IOStreams.History.Filename=hybrid.nc"]);
    assert_eq!(folder.times("hybrid.nc"), [60.0]);
}

#[test]
fn a_restart_of_a_later_format_is_refused() {
    let folder = Folder::after(&["TimeIntegration.RunDuration=60"]);
    // The attribute's name, its type (int), its length and its value.
    let version =
        |number| [&b"RestartFormatVersion"[..], &[0, 0, 0, 4], &1_u64.to_be_bytes(), &[0, 0, 0, number]].concat();
    folder.patch("restart.nc", &version(1), &version(2));
    assert_eq!(
        folder.refusal(&[FROM_RESTART]),
        "error: restart.nc: RestartFormatVersion is 2, but this program reads version 1\n"
    );
}
