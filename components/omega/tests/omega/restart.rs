//! A run that is stopped and continued gives the bits of an unbroken one.

use crate::folder::{Folder, ONE_STEP, finish};

const FROM_RESTART: &str = "IOStreams.InitialState.FreqUnits=Never";
const CONTINUE: &str = "TimeIntegration.StartType=Continue";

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
fn with_any_barotropic_step() {
    for keys in [
        "{}",
        "{ReinitSplitVelocity: true, BtrTimeStep: 10}",
        "{BtrTimeStepper: Implicit}",
        "{BtrTimeStepper: Implicit, Barotropic: {Preconditioner: ICT}}",
        "{BtrTimeStepper: Implicit, Barotropic: {LinearSolver: PCG, Preconditioner: Multigrid}}",
    ] {
        let clock = format!(
            "TimeIntegration={{TimeStepper: SplitExplicitRK2, TimeStep: 1800, RunDuration: 7200, ModeSplitShare: {keys}}}"
        );
        let common = [&clock, "Advection.HorzTracerFluxLimiterEnable=true"];
        assert_unbroken(&common, &["TimeIntegration.RunDuration=3600"], &[CONTINUE]);
    }
}

#[test]
fn the_split_stepper_and_the_others_continue_from_each_other() {
    let folder = Folder::after(&["TimeIntegration.RunDuration=60"]);
    for (stepper, stop) in [("SplitExplicitRK2", 120), ("UnsplitRK2", 180)] {
        folder.run(&[
            &format!("TimeIntegration={{TimeStepper: {stepper}, TimeStep: 30, RunDuration: {stop}}}"),
            CONTINUE,
        ]);
        let has_modes = netcdf::open(folder.path("restart.nc")).unwrap().variable("NormalBarotropicVelocity").is_some();
        assert_eq!(has_modes, stop == 120);
    }
    assert_eq!(folder.times("history.nc"), Folder::after(&[]).times("history.nc"));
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
fn with_another_time_step_as_a_cold_start_from_that_state() {
    let [continued, cold] = [(); 2].map(|()| Folder::after(&["TimeIntegration.RunDuration=60"]));
    let shorter = ["TimeIntegration.TimeStep=20", "IOStreams.RestartWrite.Filename=end.nc"];
    continued.run(&[shorter[0], shorter[1], CONTINUE]);
    let from_that_state = ["TimeIntegration.StartTime=1-1-1_0:1:0", "IOStreams.InitialState.Filename=restart.nc"];
    cold.run(&[shorter, from_that_state].concat());
    assert!(continued.records("history.nc") == cold.records("history.nc"));
    assert!(continued.records("history.nc") != Folder::after(&[]).records("history.nc"));
}

#[test]
fn a_missing_pointer_and_a_duration_that_is_over_are_refused() {
    let duration = "TimeIntegration.RunDuration=60";
    insta::assert_snapshot!(
        Folder::new().refusal(&[CONTINUE]) + &Folder::after(&[duration]).refusal(&[duration, CONTINUE])
    );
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

#[test]
fn an_unscheduled_restart_leaves_the_scheduled_ones_alone() {
    for if_exists in ["fail", "replace", "append"] {
        let stream = format!("IOStreams.RestartWrite={{Filename: r.$m.nc, FreqUnits: minutes, IfExists: {if_exists}}}");
        let folder = Folder::after(&[&stream, ONE_STEP]);
        for (name, time) in [("r.01.nc", 60.0), ("r.01.0001-01-01_00.01.30.nc", 90.0)] {
            folder.run(&[&stream, CONTINUE, ONE_STEP]);
            assert_eq!(folder.text("ocn.pointer").trim(), name);
            assert_eq!(folder.variable(name, "time"), [[time]]);
        }
        folder.run(&[&stream, CONTINUE]);
        assert_eq!(folder.variable("r.01.nc", "time"), [[60.0]]);
        assert!(folder.records("history.nc") == Folder::after(&[]).records("history.nc"));
    }
}

#[test]
fn an_unscheduled_restart_takes_no_name_that_may_be_written_only_once() {
    let stream = "IOStreams.RestartWrite={Filename: r.nc, FreqUnits: OnShutdown}";
    let folder = Folder::new();
    for name in ["r.0001-01-01_00.00.30.nc\n", "r.0001-01-01_00.00.30.nc.2\n"] {
        folder.run(&[stream, ONE_STEP]);
        assert_eq!(folder.text("ocn.pointer"), name);
    }
    folder.run(&[stream, CONTINUE]);
    assert_eq!(folder.variable("r.nc", "time"), [[180.0]]);
}

#[test]
fn the_spare_restart_is_named_in_the_pointer_that_is_read() {
    let streams = ["IOStreams.RestartWrite.FreqUnits=Never", "IOStreams.RestartRead={PointerFilename: mine}"];
    let start = ["IOStreams.InitialState={}", "TimeIntegration.StartType=StartUp", ONE_STEP];
    let folder = Folder::after(&[&streams[..], &start].concat());
    assert_eq!(folder.text("mine"), "ocn.restart.0001-01-01_00.00.30\n");
    folder.run(&[streams[0], streams[1], CONTINUE]);
    assert_eq!(folder.times("history.nc"), [60.0, 120.0, 180.0]);
}

#[test]
fn with_the_restoring_target_of_the_initial_state() {
    let restoring = [
        "Tendencies.SurfaceTracerRestoringEnable=true",
        "IOStreams.InitialState={Contents: [State, Tracers, TracersMonthlySurfClimoCell]}",
    ];
    let folder_with_target = || {
        let folder = Folder::new();
        let mut file = netcdf::append(folder.path("OmegaMesh.nc")).unwrap();
        file.redef().unwrap();
        if file.dimension("NTracers").is_none() {
            file.add_dimension("NTracers", 2).unwrap();
        }
        file.add_variable::<f64>("TracersMonthlySurfClimoCell", &["NTracers", "NCells"]).unwrap();
        file.enddef().unwrap();
        let mut target = file.variable_mut("TracersMonthlySurfClimoCell").unwrap();
        target.put_values(&vec![25.0; target.len()], ..).unwrap();
        folder
    };
    let unbroken = folder_with_target();
    unbroken.run(&restoring);
    assert!(unbroken.records("history.nc") != Folder::after(&[]).records("history.nc"));
    for start in [CONTINUE, FROM_RESTART] {
        let folder = folder_with_target();
        for setting in [ONE_STEP, start] {
            folder.run(&[restoring[0], restoring[1], setting]);
        }
        assert!(folder.records("history.nc") == unbroken.records("history.nc"), "{start}");
    }
}

#[test]
fn while_a_reader_has_the_netcdf4_history_open() {
    let format = "IOStreams.History.FileFormat=netcdf4";
    let folder = Folder::after(&[format, "TimeIntegration.RunDuration=60"]);
    let reader = netcdf::open(folder.path("history.nc")).unwrap();
    finish(folder.omega(&[format, CONTINUE]).env_remove("HDF5_USE_FILE_LOCKING"), 0);
    drop(reader);
    assert_eq!(folder.variable("history.nc", "time"), [[60.0], [120.0], [180.0]]);
}
