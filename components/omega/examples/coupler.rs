//! A toy coupler. It blows a wind over a global ocean, and prints the mean surface temperature and current each hour.
//!
//! `cargo run --release --example coupler -- 24` runs the first 24 hours and leaves a restart in the working
//! directory, from which `-- 48 continue` goes on. Under `mpiexec` it prints the same digits on any number of ranks.

use omega::{Calendar, CoupledConfig, CoupledOcean, Coupling, Device, Imports, Interval, Job, Log, Precision, Ranks};
use omega::{OwnedCells, StartFrom, Tally};
use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

const CONFIG: &str = "
Omega:
  Case: {Name: global_ocean, Subdivisions: 3, Layers: 8}
  TimeIntegration: {TimeStepper: RungeKutta4, TimeStep: 20 min}
  Tendencies: {ViscDel2: 1.0e6}
  IOStreams:
    RestartRead: {PointerFilename: rpointer.ocn}
    RestartWrite:
      PointerFilename: rpointer.ocn
      Filename: example.omega.r.$Y-$M-$D_$h.$m.$s
      IfExists: replace
      FreqUnits: OnDemand
";

/// The eastward and northward stress in Pa: trade winds and westerlies, and a breeze that turns once a day.
fn stress(cells: &OwnedCells, elapsed: Interval) -> (Vec<f64>, Vec<f64>) {
    let (sine, cosine) = (std::f64::consts::TAU * elapsed.seconds() / Interval::DAY.seconds()).sin_cos();
    let belts = cells.latitude.iter().map(|latitude| -0.1 * (4.0 * latitude.to_radians()).cos());
    belts.map(|belt| (belt + 0.02 * cosine, 0.02 * sine)).unzip()
}

/// The mean by area over the wet cells of all ranks.
fn mean(cells: &OwnedCells, ranks: &Ranks, value: impl Fn(usize) -> f64) -> f64 {
    let wet = || (0..cells.numbers.len()).filter(|&cell| cells.is_wet[cell]);
    let mut sums: [Tally; 2] =
        [wet().map(|cell| cells.area[cell] * value(cell)).collect(), wet().map(|cell| cells.area[cell]).collect()];
    ranks.merge(&mut sums);
    sums[0].sum() / sums[1].sum()
}

pub fn couple(arguments: &[String], ranks: &Ranks, out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let (hours, start_from) = match arguments {
        [hours] => (hours, StartFrom::InitialState),
        [hours, mode] if mode == "continue" => (hours, StartFrom::Restart),
        _ => return Err("give the hour at which to stop, and then `continue` to start from the last restart".into()),
    };
    let (calendar, interval) = (Calendar::NoLeap, Interval::HOUR);
    let start = calendar.parse("1850-01-01")?;
    let stop = start + interval * hours.parse::<u32>()?.into();
    let config =
        CoupledConfig::parse("example", CONFIG, &[], Coupling { calendar, start, stop, interval, start_from })?;

    let mut log = Log::of_rank(Some("ocn.log".into()), "master", ranks)?;
    let space = Device::Auto.bind(Precision::F64, None, ranks, &mut log)?;
    let mut ocean = CoupledOcean::new(&config, space, ranks, log)?;
    let cells = ocean.cells().clone();

    while !ocean.is_finished() {
        let (eastward_stress, northward_stress) = &stress(&cells, ocean.time() - start);
        ocean.import(Imports { eastward_stress, northward_stress })?;
        let sea = if ocean.time() + interval == stop { ocean.advance_and_save() } else { ocean.advance() }?;

        let temperature = mean(&cells, ranks, |cell| sea.temperature[cell]);
        let speed = mean(&cells, ranks, |cell| sea.eastward_velocity[cell].hypot(sea.northward_velocity[cell]));
        if ranks.is_root() {
            writeln!(out, "{}  temperature {temperature} K  current {speed} m/s", calendar.date(ocean.time()))?;
        }
    }
    Ok(ocean.finish()?)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let report = |message: &str| eprintln!("error: {message}");
    let job = Job::start(1, report)?;
    let rank = job.ranks().rank();
    match couple(&Vec::from_iter(std::env::args().skip(1)), job.ranks(), &mut std::io::stdout()) {
        Ok(()) => job.finish(),
        Err(error) => {
            job.fail((rank, error), report);
            return Ok(ExitCode::FAILURE);
        }
    }
    Ok(ExitCode::SUCCESS)
}
