//! The cases with all the terms, which have no exact solution: Omega's figures, bounds, conservation and restarts.

use super::case_run::CaseRun;
use super::convergence::{curves, map};
use super::metric::Criterion;
use super::verifier::{Verifier, check_restart, largest};
use ndarray::Array2;
use omega_driver::{Quantity, Result};
use omega_physics::TEMPERATURE;
use omega_plot::{Axis, Colours, Column, Map, Picture, Series, bounds};

/// Polaris's stepper, and its transport.
const AS_IN_POLARIS: [&str; 2] =
    ["TimeIntegration.TimeStepper=RungeKutta4", "Advection.HorzTracerFluxLimiterEnable=false"];

type DrawTemperature = fn(&mut CaseRun, &Array2<f64>) -> Result<Picture>;

fn temperature(run: &mut CaseRun) -> Result<Array2<f64>> {
    run.read(run.tracer(TEMPERATURE)?)
}

fn range(values: &Array2<f64>) -> [f64; 2] {
    bounds(values.iter().copied()).unwrap_or([f64::NAN; 2])
}

/// Runs the case as its config has it, which is with the limiters, and draws its end.
fn check_bounds(verifier: &mut Verifier, settings: &[&str], draw: DrawTemperature) -> Result {
    let (overshoot, picture) = verifier.run(settings, |run| {
        let [least, most] = range(&temperature(run)?);
        run.finish()?;
        let at_end = temperature(run)?;
        let [coldest, warmest] = range(&at_end);
        Ok((largest([0.0, least - coldest, warmest - most]), draw(run, &at_end)?))
    })?;
    verifier.check("Overshoot of the temperature with the limiter, in °C", overshoot, Criterion::AtMost(1e-10));
    verifier.plot(|| picture);
    Ok(())
}

pub fn channel(verifier: &mut Verifier) -> Result {
    let polaris =
        [&AS_IN_POLARIS[..], &["Case.TimeStepPerKm=5 s", "Advection.VerticalTracerFluxLimiterEnable=false"]].concat();
    let size = ["Case.Resolution=10km", "Case.Layers=20"];
    check_restart(verifier, "RungeKutta4", &[&polaris[..], &size].concat())?;
    check_restart(verifier, "the split stepper", &size)?;
    let coarse = ["Case.Resolution=10km", "TimeIntegration.RunDuration=1 day"];
    check_bounds(verifier, verifier.quick_or_full(&coarse[..], &[]), |run, temperature| {
        let title = format!("After {:.0} days", run.time() / 86400.0);
        Ok(map(&run.mesh, title, "Surface temperature (°C)", &temperature.column(0).to_owned()))
    })?;
    Ok(())
}

pub fn overflow(verifier: &mut Verifier) -> Result {
    // Nothing varies along y, so a narrow ocean gives the same answer.
    let width = verifier.quick_or_full("Case.Width=7km", "Case.Width=40km");
    let polaris =
        [&AS_IN_POLARIS[..], &[width, "Case.TimeStepPerKm=7.5 s", "TimeIntegration.RunDuration=12 min"]].concat();
    let [coldest, warmest] = verifier.run(&polaris, |run| run.finish().and_then(|()| Ok(range(&temperature(run)?))))?;
    verifier.check("Least temperature after 12 minutes, without the limiter", coldest, Criterion::as_in_omega(7.1));
    verifier.check("Greatest temperature", warmest, Criterion::as_in_omega(22.1));
    let length = verifier.quick_or_full("TimeIntegration.RunDuration=1 hour", "TimeIntegration.RunDuration=9 hours");
    check_bounds(verifier, &[width, length], |run, temperature| {
        let (interfaces, cells, half) =
            (run.read(Quantity::GeomZInterface)?, &run.mesh.cells.points, 0.5 * run.case.spacing);
        let row = Vec::from_iter((0..cells.count()).take_while(|&cell| cells.y[cell] == cells.y[0]));
        let column = |&cell: &usize| Column {
            span: [-half, half].map(|side| (cells.x[cell] + side) / 1e3),
            interfaces: interfaces.row(cell).to_vec(),
        };
        let values = Vec::from_iter(row.iter().flat_map(|&cell| temperature.row(cell).to_vec()));
        let section = Map::section(Axis::linear("x (km)"), None, &Vec::from_iter(row.iter().map(column)));
        let title = format!("After {:.0} h", run.time() / 3600.0);
        Ok(section.draw(title, &values, &Colours::fitted("Temperature (°C)", values.iter().copied())))
    })?;
    Ok(())
}

pub fn seamount(verifier: &mut Verifier) -> Result {
    let resolution = verifier.quick_or_full("Case.Resolution=20km", "Case.Resolution=6.4km");
    let mut series = Vec::new();
    for (coordinate, eos, omegas) in [("z-star", "linear", 0.0082), ("sigma", "teos10", 0.0216)] {
        let own = [format!("Case.Coordinate={coordinate}"), format!("Eos.EosType={eos}")];
        let settings = [resolution, &own[0], &own[1], "TimeIntegration.RunDuration=1 h"];
        let speeds = verifier.run(&settings, |run| {
            let mut speeds = vec![[0.0; 2]];
            for part in 1..=12 {
                run.advance_to(run.end_time() * f64::from(part) / 12.0)?;
                speeds.push([run.time() / 60.0, largest(range(&run.read(Quantity::NormalVelocity)?).map(f64::abs))]);
            }
            run.finish()?;
            Ok(speeds)
        })?;
        let measure = format!("Spurious flow after an hour in m/s, {coordinate} and {eos}");
        let criterion = verifier.quick_or_full(Criterion::None, Criterion::as_in_omega(omegas));
        verifier.check(measure, speeds[speeds.len() - 1][1], criterion);
        series.push(Series::marked_line(format!("{coordinate}, {eos}"), speeds));
    }
    verifier.plot(|| curves("Seamount", ["Time (minutes)", "Greatest spurious velocity (m/s)"], series));
    Ok(())
}
