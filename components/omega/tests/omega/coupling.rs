//! The library, as a coupler drives it.

use crate::folder::Folder;
use omega::{Calendar, CoupledConfig, CoupledOcean, Coupling, Device, Exports, Imports, Interval, Log, Quantity};
use omega::{Precision, Ranks, StartFrom};

/// The config's own clock is one that the coupler's must override. `FOLDER` stands for the run directory.
const CONFIG: &str = "
Omega:
  Case: {Name: global_ocean, Subdivisions: 2, Layers: 4}
  TimeIntegration: {TimeStep: 10 min, CalendarType: 360 Day, RunDuration: 1 day}
  Eos: {EosType: linear}
  IOStreams:
    RestartRead: {PointerFilename: FOLDER/rpointer.ocn}
    RestartWrite: {PointerFilename: FOLDER/rpointer.ocn, Filename: FOLDER/r.$Y-$M-$D_$h.$m, FreqUnits: OnDemand}
    Wind: {Filename: FOLDER/wind.$h.$m, FreqUnits: OnDemand, Contents: [Forcing]}
";

/// Four intervals of three steps, into a leap day.
fn coupling() -> Coupling {
    let calendar = Calendar::Gregorian;
    let (start, stop) = (calendar.parse("2000-02-28_23:00").unwrap(), calendar.parse("2000-02-29_01:00").unwrap());
    Coupling { calendar, start, stop, interval: Interval::MINUTE * 30, start_from: StartFrom::InitialState }
}

fn open(folder: &Folder, coupling: Coupling, settings: &[&str]) -> omega::Result<CoupledOcean> {
    let text = CONFIG.replace("FOLDER/", folder.path("").to_str().unwrap());
    let settings = Vec::from_iter(settings.iter().map(ToString::to_string));
    let config = CoupledConfig::parse("omega.yml", &text, &settings, coupling)?;
    let space = Device::Cpu.open(Precision::F64, 1.try_into().ok())?;
    let log = format!("{:?}.log", coupling.start_from);
    CoupledOcean::new(&config, space, &Ranks::default(), Log::new(Some(folder.path(&log))))
}

fn blow(ocean: &mut CoupledOcean, [eastward, northward]: [f64; 2]) -> omega::Result {
    let [eastward_stress, northward_stress] =
        &[eastward, northward].map(|value| vec![value; ocean.cells().numbers.len()]);
    ocean.import(Imports { eastward_stress, northward_stress })
}

#[test]
fn the_cells_are_described_in_degrees_and_square_radians() {
    let folder = Folder::new();
    let ocean = open(&folder, coupling(), &[]).unwrap();
    let cells = ocean.cells();
    assert_eq!(cells.numbers, Vec::from_iter(1..=cells.global_count));
    // The cells are the wet ones of a sphere of 162 nearly equal cells.
    let share = cells.area.iter().sum::<f64>() / (4.0 * std::f64::consts::PI);
    assert!((share / (cells.global_count as f64 / 162.0) - 1.0).abs() < 0.02, "{share}");
    let reach = |angles: &[f64]| angles.iter().fold(0.0, |most, angle| angle.abs().max(most));
    assert!((45.0..=90.0).contains(&reach(&cells.latitude)) && (170.0..=360.0).contains(&reach(&cells.longitude)));
}

#[test]
fn exports_are_means_over_the_steps_and_the_last_height() {
    use Quantity::*;
    let (folder, by_step) = (Folder::new(), Coupling { interval: Interval::MINUTE * 10, ..coupling() });
    let [mut ocean, mut stepwise] = [coupling(), by_step].map(|coupling| open(&folder, coupling, &[]).unwrap());
    let top = |ocean: &mut CoupledOcean| -> Vec<Vec<f64>> {
        let fields = ocean.read(&[Tracer(0), Tracer(1), VelocityZonal, VelocityMeridional, SshCell]).unwrap();
        fields.iter().map(|field| field.column(0).to_vec()).collect()
    };
    let expected = |states: &[Vec<Vec<f64>>]| {
        let mean = |field: usize, cell: usize| {
            states.iter().map(|state| state[field][cell]).sum::<f64>() / states.len() as f64
        };
        let means = |field, offset| Vec::from_iter((0..states[0][0].len()).map(|cell| mean(field, cell) + offset));
        Exports {
            temperature: means(0, 273.15),
            salinity: means(1, 0.0),
            eastward_velocity: means(2, 0.0),
            northward_velocity: means(3, 0.0),
            surface_height: states[states.len() - 1][4].clone(),
        }
    };
    assert_eq!(ocean.exports(), &expected(&[top(&mut stepwise)]));
    for _ in 0..2 {
        let states = [(); 3].map(|()| {
            stepwise.advance().unwrap();
            top(&mut stepwise)
        });
        assert_eq!(ocean.advance().unwrap(), &expected(&states));
    }
}

#[test]
fn the_current_follows_the_imported_stress() {
    let folder = Folder::new();
    // Without rotation and pressure, each component of the stress drives its own.
    let current = |stress| {
        let settings = ["Tendencies={PVTendencyEnable: false, PressureGradTendencyEnable: false}"];
        let mut ocean = open(&folder, coupling(), &settings).unwrap();
        blow(&mut ocean, stress).unwrap();
        let exports = ocean.advance().unwrap();
        [&exports.eastward_velocity, &exports.northward_velocity].map(|speeds| speeds.iter().sum::<f64>())
    };
    assert_eq!(current([0.0, 0.0]), [0.0, 0.0]);
    let ([east, across], [other, north]) = (current([0.1, 0.0]), current([0.0, -0.1]));
    assert!(east > 10.0 * across.abs() && -north > 10.0 * other.abs(), "{east} {across} {other} {north}");
}

#[test]
fn a_restart_on_demand_continues_exactly() {
    let folder = Folder::new();
    let mut first = open(&folder, coupling(), &[]).unwrap();
    blow(&mut first, [0.125, 0.0]).unwrap();
    first.advance().unwrap();
    assert!(!folder.path("rpointer.ocn").exists());
    first.advance_and_save().unwrap();
    assert!(folder.text("rpointer.ocn").ends_with("r.2000-02-29_00.00\n"));
    let written = folder.read("wind.00.00").windows(8).filter(|bytes| *bytes == 0.125_f64.to_be_bytes()).count();
    assert_eq!(written, first.cells().global_count);

    let mut second = open(&folder, Coupling { start_from: StartFrom::Restart, ..coupling() }, &[]).unwrap();
    assert_eq!(second.time(), first.time());
    [&mut first, &mut second].into_iter().for_each(|ocean| blow(ocean, [0.0, 0.2]).unwrap());
    while !first.is_finished() {
        assert_eq!(first.advance().unwrap(), second.advance().unwrap());
    }
    second.finish().unwrap();
    assert!(folder.text("Restart.log").ends_with("OMEGA successfully completed\n"));
}

#[test]
fn a_lagged_start_moves_the_clock_and_not_the_state() {
    let (folder, lagged) = (Folder::new(), Coupling { start_from: StartFrom::InitialStateLagged, ..coupling() });
    let [mut prompt, mut late] = [coupling(), lagged].map(|coupling| open(&folder, coupling, &[]).unwrap());
    assert_eq!(late.time(), lagged.start + lagged.interval);
    assert_eq!(prompt.advance().unwrap(), late.advance().unwrap());
}

#[test]
fn refusals() {
    let (folder, base) = (Folder::new(), coupling());
    let refusal = |coupling, settings: &[&str]| open(&folder, coupling, settings).err().unwrap();
    let mut errors = vec![
        refusal(Coupling { stop: base.start, ..base }, &[]),
        refusal(Coupling { interval: Interval::MINUTE * 15, ..base }, &[]),
        refusal(Coupling { interval: Interval::ZERO, ..base }, &[]),
        refusal(Coupling { interval: Interval::MINUTE * 50, ..base }, &[]),
        refusal(Coupling { start_from: StartFrom::Restart, ..base }, &[]),
        refusal(base, &[&format!("IOStreams.Wind.Filename={}", folder.path("omega.yml/wind").display())]),
        refusal(base, &["Eos.EosType=constant", "Tracers.Base=[Salinity]"]),
    ];
    let mut calm = open(&folder, base, &["Tendencies.SfcStressForcingTendencyEnable=false"]).unwrap();
    errors.push(blow(&mut calm, [0.1, 0.0]).unwrap_err());

    let mut ocean = open(&folder, Coupling { stop: base.start + base.interval, ..base }, &[]).unwrap();
    errors.push(ocean.import(Imports { eastward_stress: &[0.1], northward_stress: &[] }).unwrap_err());
    errors.push(blow(&mut ocean, [0.1, f64::NAN]).unwrap_err());
    ocean.advance().unwrap();
    errors.push(ocean.advance().unwrap_err());

    let mut storm = open(&folder, base, &[]).unwrap();
    blow(&mut storm, [1e20, 0.0]).unwrap();
    assert!(matches!(storm.advance(), Err(omega::Error::Stopped { .. })));
    errors.push(storm.advance().unwrap_err());
    let text = String::from_iter(errors.iter().map(|error| format!("{error}\n")));
    insta::assert_snapshot!(text.replace(folder.path("").to_str().unwrap(), ""));
}

#[test]
fn coupled_oceans_that_share_a_pointer_each_continue_their_own() {
    let folder = Folder::new();
    let settings = |name: &str, viscosity: u32| {
        let file = folder.path(&format!("{name}.$h.$m"));
        [
            format!("Tendencies.ViscDel2={viscosity}"),
            format!("IOStreams.RestartWrite.Filename={}", file.display()),
            "IOStreams.Wind.FreqUnits=Never".into(),
        ]
    };
    let members = [settings("a", 1000), settings("b", 1_000_000)];
    let open = |start_from, settings: &[String; 3]| {
        open(&folder, Coupling { start_from, ..coupling() }, &settings.each_ref().map(String::as_str)).unwrap()
    };
    let first_jobs = members.each_ref().map(|settings| {
        let mut ocean = open(StartFrom::InitialState, settings);
        ocean.advance_and_save().unwrap();
        ocean
    });
    for (mut unbroken, settings) in first_jobs.into_iter().zip(&members) {
        assert_eq!(open(StartFrom::Restart, settings).advance().unwrap(), unbroken.advance().unwrap());
    }
}
