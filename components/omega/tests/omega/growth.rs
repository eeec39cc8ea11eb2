//! Schemes that amplify waves are refused, and the stable step that a check names is true.

use crate::folder::{Folder, finish, stderr};
use crate::resume::CONTINUE;
use insta::assert_snapshot;
use omega::{Config, Log, Precision, Quantity, Ranks, Simulation, Space};
use omega_physics::Term;

const FORWARD_BACKWARD: &str = "TimeIntegration.TimeStepper=Forward-Backward";
const STEPPERS: [&str; 6] = [
    "{TimeStepper: Forward-Backward",
    "{TimeStepper: RungeKutta2",
    "{TimeStepper: RungeKutta4",
    "{TimeStepper: UnsplitRK2",
    "{TimeStepper: SplitExplicitRK2",
    "{TimeStepper: SplitExplicitRK2, ModeSplitShare: {BtrTimeStepper: Implicit}",
];

fn case(arguments: &str) -> Folder {
    let folder = Folder::empty();
    folder.init(&Vec::from_iter(arguments.split(' ')), 0);
    folder
}

/// Without output.
fn start(folder: &Folder, settings: &[&str]) -> omega::Result<Simulation> {
    let settings = Vec::from_iter(["IOStreams={}"].iter().chain(settings).map(|&setting| setting.to_owned()));
    let config = Config::load(&folder.path("omega.yml"), &settings)?;
    let space = Space::threads(Precision::F64, 1.try_into().ok())?;
    Simulation::on_ranks(&config, space, &Ranks::default(), Default::default(), &mut Log::silent())
}

fn range(simulation: &mut Simulation, quantity: Quantity) -> [f64; 2] {
    let values = simulation.read(&[quantity]).unwrap().remove(0);
    let wet = values.iter().copied().filter(|&value| omega_physics::is_number(value));
    wet.fold([f64::MAX, f64::MIN], |[least, greatest], value| [least.min(value), greatest.max(value)])
}

fn assert_true_steps(cases: &[&str]) {
    for (arguments, stepper) in cases.iter().flat_map(|case| STEPPERS.map(|stepper| (case, stepper))) {
        let folder = case(arguments);
        let thousand_steps = |step: f64| {
            let step = (1e3 * step).round() / 1e3;
            start(&folder, &[&format!("TimeIntegration={stepper}, TimeStep: {step}, RunDuration: {}}}", 1e3 * step)])
        };
        let (term, stable) = thousand_steps(0.001).unwrap().step_limits().0[0];
        let outcome = thousand_steps(0.9 * stable).and_then(|mut it| it.finish(&mut Log::silent()));
        outcome.unwrap_or_else(|error| panic!("{arguments}, {stepper}: {error}"));
        if matches!(term, Term::SurfaceWaves | Term::InternalWaves) {
            assert!(thousand_steps(2.0 * stable).is_err(), "{arguments}, {stepper}");
        }
    }
}

#[test]
fn nine_tenths_of_the_stable_step_survive_in_stratified_oceans() {
    assert_true_steps(&[
        "baroclinic_channel --resolution=40km --layers=4",
        "overflow --resolution=8km --layers=8",
        "seamount --resolution=40km --layers=4",
        "global_ocean --resolution=1900km --layers=4",
    ]);
}

#[test]
fn nine_tenths_of_the_stable_step_survive_in_one_layer_or_one_column() {
    assert_true_steps(&[
        "barotropic_gyre --resolution=125km",
        "manufactured_solution --resolution=1000km",
        "geostrophic --resolution=1900km",
        "vmix_stable --layers=8",
        "ekman --layers=8",
        "inertial --layers=2",
    ]);
}

#[test]
fn nine_tenths_of_the_stable_step_survive_in_a_given_flow() {
    assert_true_steps(&[
        "merry_go_round --resolution=50m",
        "cosine_bell --resolution=1900km",
        "rotation_2d --resolution=1900km",
        "nondivergent_2d --resolution=1900km",
        "divergent_2d --resolution=1900km",
    ]);
}

/// Forward-Backward multiplies the current by √(1 + f²Δt²) in each step, so it doubles it in the 386th.
#[test]
fn a_run_that_would_double_an_inertial_current_is_refused() {
    let folder = case("inertial --layers=1");
    let frictionless = "Tendencies.BottomDragTendency.Enable=false";
    let run = |stepper: &str, steps: u32| {
        let mut simulation =
            start(&folder, &[stepper, frictionless, &format!("TimeIntegration.RunDuration={}", 600 * steps)])?;
        simulation.finish(&mut Log::silent())?;
        Ok::<_, omega::Error>((2.0 * range(&mut simulation, Quantity::KineticEnergyCell)[1]).sqrt() / 0.1)
    };
    assert!((run(FORWARD_BACKWARD, 385).unwrap() - 1.0036_f64.powf(192.5)).abs() < 1e-9);
    assert!(run(FORWARD_BACKWARD, 386).is_err());
    assert!((run("TimeIntegration={TimeStep: 600}", 1440).unwrap() - 1.0).abs() < 1e-6, "the default keeps it");
}

#[test]
fn a_refusal_names_what_grows_and_what_works() {
    let one_pass = "TimeIntegration.ModeSplitShare={NTimeStepIteration: 1, NBclCoriolisIteration: 1}";
    let messages = [
        ("inertial --layers=2", &[FORWARD_BACKWARD][..]),
        ("inertial --layers=2", &["TimeIntegration.TimeStepper=SplitExplicitRK2", one_pass]),
        (
            "geostrophic --resolution=960km",
            &["TimeIntegration.TimeStepper=RungeKutta2", "TimeIntegration.RunDuration=1 year"],
        ),
        ("baroclinic_channel --resolution=20km", &["TimeIntegration.TimeStepper=RungeKutta4"]),
        ("cosine_bell --resolution=480km", &[FORWARD_BACKWARD]),
        (
            "merry_go_round --resolution=25m",
            &["State.PrescribeThicknessType=None", "TimeIntegration.RunDuration=15 days"],
        ),
    ]
    .map(|(arguments, settings)| stderr(&finish(&mut case(arguments).omega(settings), 3)));
    assert_snapshot!(messages.concat());
}

#[test]
fn friction_and_the_limiter_are_allowed_for() {
    let (gyre, midpoint) = (
        case("barotropic_gyre --resolution=100km"),
        "TimeIntegration={TimeStepper: RungeKutta2, TimeStep: 60, RunDuration: 30 days}",
    );
    assert!(start(&gyre, &[midpoint]).is_err());
    assert!(start(&gyre, &[midpoint, "Tendencies.ViscDel2=1e5"]).is_ok());

    let (bell, fixed) = (case("cosine_bell --resolution=480km"), "State.PrescribeThicknessType=Init");
    assert!(start(&bell, &[FORWARD_BACKWARD, fixed, "Advection={HorzTracerFluxLimiterEnable: false}"]).is_err());
    assert!(start(&bell, &[FORWARD_BACKWARD, fixed]).is_ok());
}

/// Over an uneven bottom, the bound that gives the stable step is not attained.
#[test]
fn a_step_is_refused_only_beyond_the_true_limit_of_the_waves() {
    let folder = case("global_ocean --resolution=960km --layers=4");
    let run = |step: f64| {
        let clock = format!("TimeIntegration={{TimeStep: {}, RunDuration: {}}}", step.round(), 300.0 * step.round());
        start(&folder, &[&clock]).map(|mut simulation| simulation.finish(&mut Log::silent()).is_ok())
    };
    let stable = start(&folder, &["TimeIntegration={TimeStep: 1}"]).unwrap().step_limits().longest_step();
    let outcomes = Vec::from_iter((0..).map_while(|n| run(stable * (1.0 + 0.03 * f64::from(n))).ok()));
    // The first step that is refused is at most one trial beyond the last that survives, and none after that would.
    assert!(outcomes.len() > 1 && outcomes[..outcomes.len() - 1].iter().all(|&survives| survives), "{outcomes:?}");
}

#[test]
fn the_merry_go_round_keeps_going() {
    let folder = case("merry_go_round --resolution=25m");
    let mut simulation = start(&folder, &["TimeIntegration={TimeStep: 1200, RunDuration: 40 days}"]).unwrap();
    simulation.finish(&mut Log::silent()).unwrap();
    let [least, greatest] = range(&mut simulation, Quantity::Tracer(0));
    assert!(5.0 - 1e-9 < least && greatest < 30.0 + 1e-9, "{least} to {greatest}");
}

#[test]
fn tracers_are_bounded_by_default_and_in_the_files_of_a_case() {
    let folder = case("overflow --resolution=8km --layers=10");
    let overshoot = |advection: &str| {
        let mut simulation = start(&folder, &[advection, "TimeIntegration.RunDuration=2h"]).unwrap();
        simulation.finish(&mut Log::silent()).unwrap();
        let [least, greatest] = range(&mut simulation, Quantity::Tracer(0));
        (10.0 - least).max(greatest - 20.0)
    };
    assert!(overshoot("Advection={}") < 1e-10);
    assert!(overshoot("Advection={VerticalTracerFluxLimiterEnable: true}") > 1.0);
    for (arguments, is_bounded) in [("", true), (" --set=Advection.HorzTracerFluxLimiterEnable=false", false)] {
        let folder = case(&format!("overflow --resolution=8km --layers=10 --files{arguments}"));
        let text = folder.text("omega.yml");
        assert_eq!(Config::parse("omega.yml", &text, &[]).unwrap().settings.tracers.bounded, is_bounded);
        assert!(text.contains("PVWetAreaEnable: true") && text.contains("ProjectVectors: true"));
    }
}

/// This is the last run of Polaris's task `vmix_stable`, in which nothing but a little viscosity holds a wind of 10 Pa.
#[test]
fn a_fast_but_stable_flow_is_no_blow_up() {
    let folder = case("vmix_stable");
    let off = ["PV", "KE", "TracerHorzAdv", "ThicknessVertAdv", "VelocityVertAdv", "TracerVertAdv"];
    let mut settings = Vec::from_iter(off.map(|term| format!("Tendencies.{term}TendencyEnable=false")));
    settings.extend(["Shear", "Convective"].map(|part| format!("VertMix.{part}.Enable=false")));
    settings.push("IOStreams.RestartWrite.FreqUnits=OnShutdown".into());
    let mut settings = Vec::from_iter(settings.iter().map(String::as_str));
    let fastest = || folder.variable("vmix_stable.nc", "NormalVelocity").concat().into_iter().fold(0.0, f64::max);
    folder.run(&settings);
    // The surface of a viscous half-space moves at 2 (τ/ρ) √(t/πν), which is 1049 m/s. The top layer is 4 m thick.
    assert!((850.0..900.0).contains(&fastest()), "{}", fastest());
    settings.extend(["TimeIntegration.StartType=Continue", "TimeIntegration.RunDuration=11 days"]);
    folder.run(&settings);
    assert!(fastest() > 900.0);
}

#[test]
fn bounded_tracers_that_leave_their_range_stop_the_run() {
    let folder = case("merry_go_round --resolution=25m");
    let message = stderr(&finish(&mut folder.omega(&["TimeIntegration={TimeStep: 4800, RunDuration: 10 days}"]), 3));
    assert!(message.contains("but its Courant number has passed 1; shorten TimeIntegration.TimeStep"), "{message}");
}

/// A job of a run in legs, which ends after that many `days`.
fn leg(folder: &Folder, settings: &[&str], is_resumed: bool, days: u32, status: i32) -> String {
    let length = format!("TimeIntegration.RunDuration={days} days");
    let start = if is_resumed || days == 1 { "TimeIntegration.StartType=StartUp" } else { CONTINUE };
    let settings = [settings, &["IOStreams.RestartWrite.FreqUnits=OnShutdown", &length, start]].concat();
    stderr(&finish(folder.omega(&settings).args(is_resumed.then_some("--resume")), status))
}

#[test]
fn growth_counts_over_all_the_jobs_that_have_the_same_settings() {
    for is_resumed in [true, false] {
        let folder = case("inertial --layers=1");
        [1, 2].iter().for_each(|&days| _ = leg(&folder, &[FORWARD_BACKWARD], is_resumed, days, 0));
        assert!(leg(&folder, &[FORWARD_BACKWARD], is_resumed, 3, 3).contains("inertial currents would grow 2.17-fold"));
        leg(&folder, &[], false, 3, 0);
    }
}

#[test]
fn a_later_stop_time_is_judged_anew() {
    let unlimited = [FORWARD_BACKWARD, "Advection.HorzTracerFluxLimiterEnable=false", "TimeIntegration.TimeStep=1h"];
    let split = ["TimeIntegration={TimeStepper: SplitExplicitRK2, TimeStep: 3h}", unlimited[1]];
    for (name, settings, days) in [("rotation_2d", &unlimited[..], 12), ("geostrophic", &split, 3000)] {
        let folder = case(&format!("{name} --resolution=960km"));
        leg(&folder, settings, true, 1, 0);
        assert!(leg(&folder, settings, true, days, 3).contains("the patterns that the flow"), "{name}");
    }
}

#[test]
fn a_step_just_beyond_the_limit_of_friction_is_refused() {
    let folder = case("baroclinic_channel --resolution=40km --layers=3");
    let limit =
        start(&folder, &["Tendencies.ViscDel2=3e6", "TimeIntegration={TimeStep: 1}"]).unwrap().step_limits().0[0];
    assert_eq!(limit.0, Term::Friction);
    for (share, is_accepted) in [(0.99, true), (1.03, false)] {
        let step = (100.0 * share * limit.1).round() / 100.0;
        let clock = format!("TimeIntegration={{TimeStep: {step}, RunDuration: {}}}", 40.0 * step);
        assert_eq!(start(&folder, &["Tendencies.ViscDel2=3e6", &clock]).is_ok(), is_accepted);
    }
}

/// Friction is weakest on a current as long as the basin, however narrow that is.
#[test]
fn friction_does_not_hold_an_inertial_current_in_a_long_channel() {
    let folder = case("baroclinic_channel --resolution=20km --layers=3 --set=Case.Length=80km --set=Case.Width=3000km");
    let clock = "TimeIntegration={TimeStepper: Forward-Backward, TimeStep: 140, RunDuration: 60 days}";
    let refusal = start(&folder, &[clock, "Tendencies.ViscDel2=2.6e4"]).err().unwrap().to_string();
    assert!(refusal.contains("inertial currents would grow"), "{refusal}");
}

/// In this basin gravity waves cross a hundred cells in a step, and coastal waves begin to grow at f Δt = 0.76.
#[test]
fn the_stable_step_of_the_implicit_solve_allows_for_coasts() {
    let basin =
        "--set=Case.Length=21.6km --set=Case.Width=21.6km --set=Case.Coriolis=1e-3 --set=Tendencies.ViscDel2=10";
    let folder = case(&format!("barotropic_gyre --resolution=1.8km {basin}"));
    let run = |step: f64, theta: f64| {
        let solve = format!("ModeSplitShare: {{BtrTimeStepper: Implicit, Barotropic: {{Theta: {theta}}}}}");
        let (step, length) = (step.round(), 1e3 * step.round());
        let clock = format!("TimeStepper: SplitExplicitRK2, TimeStep: {step}, RunDuration: {length}");
        start(&folder, &[&format!("TimeIntegration={{{clock}, {solve}}}")])
    };
    let (term, stable) = run(1.0, 0.55).unwrap().step_limits().0[0];
    assert!(term == Term::CoastalWaves && (600.0..760.0).contains(&stable), "{term}: {stable}");
    run(0.99 * stable, 0.55).unwrap().finish(&mut Log::silent()).unwrap();
    assert!(run(800.0, 0.55).is_err() && run(300.0, 0.5).is_err());
}
