//! What a run says and leaves when its state goes wrong.

use crate::folder::{AS_RESTART, Folder, OMEGA, finish, stderr};
use crate::input_files::WIND;
use crate::netcdf_file::{Format, NetCdf};
use insta::assert_snapshot;

const EVERY_STEP: [&str; 2] = ["IOStreams.History.FreqUnits=seconds", "TimeIntegration.RunDuration=1 day"];
const TOO_LONG: &str = "TimeIntegration.TimeStep=3000";
/// A source of water that empties the top layer in one step, which no check of the scheme foresees.
const DRAIN: [&str; 3] = [
    "Tendencies.UseCustomTendency=true",
    "Tendencies.ManufacturedSolutionTendency=true",
    "ManufacturedSolution={Amplitude: 2e4}",
];
/// RungeKutta4 damps the shortest eddies up to a viscosity of 3.5e6 m²/s.
const STIFF: &str = "Tendencies.ViscDel2=4.3e6";

impl Folder {
    /// The message of a run that must stop, and leave numbers that an ocean can have in all but its post-mortem.
    fn stop(&self, settings: &[&str]) -> String {
        let message = stderr(&finish(&mut self.omega(settings), 3));
        let is_output = |file: &str| file != "OmegaMesh.nc" && !file.contains("post-mortem");
        for (name, bits) in self.contents().into_iter().filter(|(name, _)| is_output(&name[0])) {
            assert!(bits.into_iter().all(|bits| f64::from_bits(bits).abs() < 1e6), "{name:?}");
        }
        message
    }
}

#[test]
fn a_step_that_is_far_too_long_is_refused_and_a_stable_one_is_named() {
    let folder = Folder::new();
    let message = folder.refusal(&[EVERY_STEP[0], EVERY_STEP[1], TOO_LONG]);
    assert_snapshot!(message);
    let report = String::from_utf8(finish(&mut folder.check(&[TOO_LONG, EVERY_STEP[1]]), 3).stdout).unwrap();
    let stable = message.rsplit_once("about ").unwrap().1.split(';').next().unwrap();
    assert!(report.contains(&format!("Stable step     {stable}, set by surface gravity waves")), "{report}");
    let stable = format!("TimeIntegration.TimeStep={stable}");
    assert_eq!(folder.run(&[EVERY_STEP[1], "IOStreams.History.FreqUnits=days", &stable]), "");
}

#[test]
fn a_step_that_is_too_long_for_the_currents_to_come_stops_the_run_and_a_stable_one_is_named() {
    let folder = Folder::empty();
    folder.init(&["overflow", "--resolution=8km", "--layers=8"], 0);
    let run = |step: &str, status| {
        let settings = ["TimeIntegration.RunDuration=2 days", &format!("TimeIntegration.TimeStep={step}")];
        stderr(&finish(&mut folder.omega(&settings), status))
    };
    let message = run("1 h", 3);
    assert_snapshot!(message);

    let post_mortem = folder.names().into_iter().find(|name| name.contains("post-mortem")).unwrap();
    let first = folder.read(&post_mortem);
    finish(folder.command(OMEGA).args(["plot", &post_mortem]), 0);
    assert!(run("1 h", 3).contains(&format!("{post_mortem}.2")) && folder.read(&post_mortem) == first);
    run(message.rsplit_once("about ").unwrap().1.lines().next().unwrap(), 0);
}

/// The drag is too strong for the step, though not so much that a check could be sure of it. A gale then takes the kinetic
/// energy out of its range.
#[test]
fn after_a_warning_of_the_step_a_field_that_leaves_its_range_stops_the_run() {
    let run = |coefficient: &str, status| {
        let (folder, mut input) = (Folder::new(), NetCdf::load(&Folder::new().path("OmegaMesh.nc")));
        ["SfcStressZonal", "SfcStressMeridional"].iter().for_each(|name| _ = input.add(name, &["NCells"], |_| 30.0));
        input.save(&folder.path("OmegaMesh.nc"), Format::Cdf5).unwrap();
        let drag = format!("Tendencies.BottomDragTendency={{Mode: Explicit, BottomDragCoeff: {coefficient}}}");
        let settings = [&drag, WIND[0], WIND[1], "VertMix.Shear.Enable=false", "TimeIntegration.RunDuration=3 h"];
        stderr(&finish(&mut folder.omega(&settings), status))
    };
    assert!(run("1e-3", 0).contains("warning: KineticEnergyCell is"));
    assert!(run("200", 3).contains("the state blew up: KineticEnergyCell is"));
}

/// Each of these steps multiplies the flow many times, and any of them may be the last.
#[test]
fn no_run_ends_well_in_the_middle_of_a_blow_up() {
    for (stepper, step, friction) in
        [("Forward-Backward", 400, &[][..]), ("RungeKutta4", 400, &[]), ("RungeKutta4", 30, &[STIFF])]
    {
        let status = |steps: u32| {
            let clock =
                format!("TimeIntegration={{TimeStepper: {stepper}, TimeStep: {step}, RunDuration: {}}}", step * steps);
            let folder = Folder::new();
            let status = folder.omega(&[friction, &[&clock]].concat()).output().unwrap().status.code().unwrap();
            let velocities =
                if status == 0 { folder.variable("restart.nc", "NormalVelocity").concat() } else { Vec::new() };
            assert!(velocities.iter().all(|velocity| velocity.abs() < 10.0), "{stepper}, {steps}");
            status
        };
        assert!((1..60).map(status).find(|&status| status != 0) == Some(3), "{stepper}");
    }
}

#[test]
fn a_step_that_is_too_long_for_the_flow_alone_does_not_end_well() {
    let message = |case: &str, resolution: &str, step: &str| {
        let folder = tempfile::tempdir().unwrap();
        let omega = |arguments: &[&str], status| {
            stderr(&finish(std::process::Command::new(OMEGA).current_dir(&folder).args(arguments), status))
        };
        omega(&["init", case, "--resolution", resolution], 0);
        omega(&["run", "--device", "cpu", "--set", &format!("TimeIntegration.TimeStep={step}")], 3)
    };
    assert_snapshot!(message("merry_go_round", "25m", "45000") + &message("cosine_bell", "960km", "288000"));
}

/// The equation of state takes the root of the salinity plus 24 g/kg.
#[test]
fn every_barotropic_step_names_the_cell_from_which_nan_has_spread() {
    let mut messages = String::new();
    for keys in ["{}", "{BtrTimeStep: 10}", "{BtrTimeStepper: Implicit}"] {
        let folder = Folder::new();
        folder.plant("Salinity", 22, -30.0);
        let clock =
            format!("TimeIntegration={{TimeStepper: SplitExplicitRK2, TimeStep: 1800, ModeSplitShare: {keys}}}");
        let message = folder.stop(&[&clock, AS_RESTART[0], AS_RESTART[1]]);
        assert!(message.contains(" at cell 22, "), "{message}");
        messages += &format!("# {keys}\n{message}");
        let post_mortem = folder.names().into_iter().find(|name| name.contains("post-mortem")).unwrap();
        finish(folder.command(OMEGA).args(["plot", &post_mortem]), 0);
    }
    assert_snapshot!(messages);
}

#[test]
fn a_broken_state_is_never_written_nor_the_end_of_a_run() {
    let lenient = ["State.Validation.AbortOnNan=false", "TimeIntegration.RunDuration=300"];
    let message = |streams: &[&str]| Folder::new().stop(&[&DRAIN[..], &lenient, streams].concat());
    let at_a_record = message(&["IOStreams.History={Filename: history.nc, Freq: 3, FreqUnits: minutes}"]);
    assert!(at_a_record.contains("after step 6, at 0001-01-01_00:03:00\n"), "{at_a_record}");
    assert_snapshot!(message(&["IOStreams={}"]));
}

#[test]
fn a_value_that_does_not_fit_a_stream_is_not_written() {
    let stream = "Analysis.GlobalStats={Enable: true, Fields: [], Totals: [Tracers], SnapshotPeriod: [1Minute],
        ReductionPeriod: [], Stream: {Precision: single}}";
    let folder = crate::input_units::folder(&|file| _ = file.add("Debug1", &["nCells", "nVertLevels"], |_| 1e29));
    let dye = ["Tracers.Debug=[Debug1]", "IOStreams.InitialState.Contents=[State, Tracers]"];
    let message = stderr(&finish(&mut folder.omega(&[stream, dye[0], dye[1]]), 3));
    assert_snapshot!(message.lines().last().unwrap());
    assert!(!folder.names().iter().any(|name| name.contains("stats")));
}

#[test]
fn the_summary_has_the_worst_value_that_is_out_of_range_at_the_end() {
    let folder = Folder::new();
    folder.plant("Temperature", 3, 51.0);
    folder.plant("Temperature", 22, 55.0);
    let output = finish(&mut folder.omega(&["Eos.EosType=constant"]), 0);
    let summary = String::from_utf8_lossy(&output.stdout);
    assert_snapshot!(stderr(&output) + summary.lines().last().unwrap());
}

#[test]
fn a_solve_that_misses_its_tolerance_stops_the_run() {
    let message = |keys: &str| {
        let clock = "TimeIntegration={TimeStepper: SplitExplicitRK2, TimeStep: 1800, RunDuration: 3600}";
        let keys = format!("TimeIntegration.ModeSplitShare={{BtrTimeStepper: Implicit, Barotropic: {keys}}}");
        let folder = Folder::new();
        let message = folder.stop(&[clock, &keys]);
        assert!(!folder.path("history.nc").exists() && !folder.path("restart.nc").exists());
        message
    };
    assert_snapshot!(message("{MaxIterations: 5}") + &message("{LinearSolver: PCG, RelTolerance: 1e-30}"));
}
