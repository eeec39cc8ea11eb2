//! An ocean that is given as arrays, and reads no file.

use crate::folder::Folder;
use omega::arrays::{Array1, Array2, Input, ndarray::ShapeBuilder};
use omega::{Calendar, CoupledConfig, CoupledOcean, Coupling, Imports, Interval, StartFrom};
use omega::{Config, Device, ErrorKind, Log, Precision, Quantity, Ranks, Simulation, Space};

const TEXT: &str = "Omega:
  TimeIntegration: {TimeStep: 10 min, RunDuration: 1 hour}
  Tendencies: {SfcStressForcingTendencyEnable: true, SurfaceTracerRestoringEnable: true}
  IOStreams: {}";
const CASE: &str = "Case={Name: global_ocean, Subdivisions: 2, Layers: 6}";
const STATE: [Quantity; 4] =
    [Quantity::PseudoThickness, Quantity::NormalVelocity, Quantity::Tracer(0), Quantity::Tracer(1)];

fn case() -> Config {
    Config::parse("test", TEXT, &[CASE.into()]).unwrap()
}

/// The input of the case, which has coasts, a sea floor, wind and restoring.
fn arrays() -> Input {
    let mut input = omega::init::files::generate(&case(), &mut Log::silent()).unwrap();
    // A host in Fortran has its arrays in the other order.
    let mut transposed = Array2::zeros(input.state.thickness.raw_dim().f());
    transposed.assign(&input.state.thickness);
    input.state.thickness = transposed;
    input
}

fn space() -> Space {
    Device::Cpu.open(Precision::F64, 1.try_into().ok()).unwrap()
}

fn final_state(config: &Config) -> omega::Result<Vec<Array2<f64>>> {
    let log = &mut Log::silent();
    let mut simulation = Simulation::new(config, space(), Default::default(), log)?;
    simulation.finish(log)?;
    simulation.read(&STATE)
}

fn from_arrays(input: Input, settings: &[&str]) -> omega::Result<Vec<Array2<f64>>> {
    let settings = Vec::from_iter(settings.iter().map(ToString::to_string));
    final_state(&Config::with_arrays("test", TEXT, &settings, input)?)
}

#[test]
fn arrays_give_the_bits_of_the_case_that_they_hold() {
    assert!(from_arrays(arrays(), &[]).unwrap() == final_state(&case()).unwrap());

    let (calendar, interval) = (Calendar::NoLeap, Interval::HOUR);
    let start = calendar.parse("1-1-1").unwrap();
    let coupling = Coupling { calendar, start, stop: start + interval, interval, start_from: StartFrom::InitialState };
    // The coupler brings the wind.
    let mut calm = arrays();
    let [eastward, northward] = std::mem::take(&mut calm.forcing).wind_stress().unwrap().map(|stress| stress.to_vec());
    let config = CoupledConfig::with_arrays("test", TEXT, &[], coupling, calm).unwrap();
    let mut ocean = CoupledOcean::new(&config, space(), &Ranks::default(), Log::silent()).unwrap();
    ocean.import(Imports { eastward_stress: &eastward, northward_stress: &northward }).unwrap();
    ocean.advance().unwrap();
    assert!(ocean.read(&STATE).unwrap() == final_state(&case()).unwrap());
}

#[test]
fn a_run_from_arrays_continues_from_its_restart_and_from_no_other() {
    let folder = Folder::new();
    let [file, pointer] = ["restart.nc", "pointer"].map(|name| folder.path(name).display().to_string());
    let write = format!(
        "IOStreams.RestartWrite={{Filename: '{file}', PointerFilename: '{pointer}', IfExists: replace, FreqUnits: OnShutdown}}"
    );
    from_arrays(arrays(), &[&write, "TimeIntegration.RunDuration=30 min"]).unwrap();

    let read = format!("IOStreams.RestartRead={{PointerFilename: '{pointer}'}}");
    let second_half = [&write, &read, "TimeIntegration.StartType=Continue"];
    let mut other = arrays();
    other.state.tracers[0].values += 1e-9;
    let error = from_arrays(other, &second_half).unwrap_err();
    assert!(error.to_string().contains("of a run with another initial state"), "{error}");
    assert!(from_arrays(arrays(), &second_half).unwrap() == final_state(&case()).unwrap());
}

#[test]
fn bad_arrays_are_refused_by_name() {
    type Damage = fn(&mut Input);
    let damages: [(Damage, &str, &str); 10] = [
        (|it| it.state.velocity = Array2::zeros((3, 6)), "NormalVelocity", "its shape is [3, 6]"),
        (|it| it.state.tracers[1].restoring_target = Some(Array1::zeros(1)), "TracersMonthlySurfClimoCell", "shape"),
        (|it| it.vertical.wet.truncate(5), "MaxLayerCell", "its shape is [5]"),
        (|it| it.vertical.wet[2] = 0..7, "MaxLayerCell", "cell 3 holds 7, but there are 6 layers"),
        (|it| it.vertical.reference_thickness = Array2::zeros((0, 0)), "RefPseudoThickness", "no layer"),
        (|it| it.mesh.edges.points.global.swap(0, 1), "IndexToCellID", "in order"),
        (|it| it.mesh.cells.area.fill(-1.0), "areaCell", "row 1"),
        (|it| it.state.thickness.fill(f64::NAN), "PseudoThickness", "NaN"),
        (|it| it.state.tracers[0].values += 273.15, "Temperature", "kelvin"),
        (|it| it.vertical.bottom_depth *= 2.0, "BottomGeomDepth", "add up to"),
    ];
    for (damage, variable, words) in damages {
        let mut input = arrays();
        damage(&mut input);
        let error = from_arrays(input, &[]).unwrap_err();
        assert_eq!((error.kind(), error.problems()[0].key.as_deref()), (ErrorKind::Input, Some(variable)), "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn arrays_and_keys_that_would_be_ignored_are_refused() {
    for (setting, words) in [
        (CASE, "the ocean is given as arrays"),
        ("IOStreams.HorzMeshIn.Filename=mesh.nc", "the arrays take the place of this stream"),
        ("Tracers.Debug=[Dye]", "Dye is listed, but the arrays lack it"),
        ("Tracers.Base=[Temperature]", "the arrays have Salinity, but no group lists it"),
        ("Tendencies={}", "the stress in the arrays has no effect"),
    ] {
        let error = from_arrays(arrays(), &[setting]).unwrap_err();
        assert!(error.kind() == ErrorKind::Config && error.to_string().contains(words), "{error}");
    }
}
