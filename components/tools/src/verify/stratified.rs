//! The cases with all the terms, which have no exact solution: Omega's figures, bounds, conservation and restarts.

use super::convergence::map;
use super::exam::{Exam, largest};
use super::finding::Criterion;
use super::restart::check_restart;
use super::trial::Trial;
use ndarray::Array2;
use omega_driver::{Quantity, Result};
use omega_physics::TEMPERATURE;
use omega_plot::{Axis, Chart, Colours, Column, Picture, Section, Series, bounds};

/// Polaris's stepper, and its transport.
const AS_IN_POLARIS: [&str; 2] =
    ["TimeIntegration.TimeStepper=RungeKutta4", "Advection.HorzTracerFluxLimiterEnable=false"];

fn temperature(trial: &mut Trial) -> Result<Array2<f64>> {
    trial.read(trial.tracer(TEMPERATURE)?)
}

fn range(values: &Array2<f64>) -> [f64; 2] {
    bounds(values.iter().copied()).unwrap_or([f64::NAN; 2])
}

/// Runs the case as its config has it, which is with the limiters, and draws its end.
fn check_bounds(exam: &mut Exam, settings: &[&str], draw: fn(&mut Trial, &Array2<f64>) -> Result<Picture>) -> Result {
    let (overshoot, picture) = exam.run(settings, |trial| {
        let [least, most] = range(&temperature(trial)?);
        trial.finish()?;
        let at_end = temperature(trial)?;
        let [coldest, warmest] = range(&at_end);
        Ok((largest([0.0, least - coldest, warmest - most]), draw(trial, &at_end)?))
    })?;
    exam.check("Overshoot of the temperature with the limiter, in °C", overshoot, Criterion::AtMost(1e-10));
    exam.plot(|| picture);
    Ok(())
}

pub fn channel(exam: &mut Exam) -> Result {
    let polaris =
        [&AS_IN_POLARIS[..], &["Case.TimeStepPerKm=5 s", "Advection.VerticalTracerFluxLimiterEnable=false"]].concat();
    let size = ["Case.Resolution=10km", "Case.Layers=20"];
    check_restart(exam, "RungeKutta4", &[&polaris[..], &size].concat())?;
    check_restart(exam, "the split stepper", &size)?;
    let coarse = ["Case.Resolution=10km", "TimeIntegration.RunDuration=1 day"];
    check_bounds(exam, exam.quick_or_full(&coarse[..], &[]), |trial, temperature| {
        let title = format!("After {:.0} days", trial.time() / 86400.0);
        Ok(map(&trial.mesh, title, "Surface temperature (°C)", &temperature.column(0).to_owned()))
    })?;
    exam.check_conservation();
    Ok(())
}

pub fn overflow(exam: &mut Exam) -> Result {
    // Nothing varies along y, so a narrow ocean gives the same answer.
    let width = exam.quick_or_full("Case.Width=7km", "Case.Width=40km");
    let polaris =
        [&AS_IN_POLARIS[..], &[width, "Case.TimeStepPerKm=7.5 s", "TimeIntegration.RunDuration=12 min"]].concat();
    let [coldest, warmest] =
        exam.run(&polaris, |trial| trial.finish().and_then(|()| Ok(range(&temperature(trial)?))))?;
    exam.check("Least temperature after 12 minutes, without the limiter", coldest, Criterion::as_in_omega(7.1));
    exam.check("Greatest temperature", warmest, Criterion::as_in_omega(22.1));
    let length = exam.quick_or_full("TimeIntegration.RunDuration=1 hour", "TimeIntegration.RunDuration=9 hours");
    check_bounds(exam, &[width, length], |trial, temperature| {
        let (interfaces, cells, half) =
            (trial.read(Quantity::GeomZInterface)?, &trial.mesh.cells.points, 0.5 * trial.case.spacing);
        let row = Vec::from_iter((0..cells.count()).take_while(|&cell| cells.y[cell] == cells.y[0]));
        let column = |&cell: &usize| Column {
            span: [-half, half].map(|side| (cells.x[cell] + side) / 1e3),
            interfaces: interfaces.row(cell).to_vec(),
        };
        let values = Vec::from_iter(row.iter().flat_map(|&cell| temperature.row(cell).to_vec()));
        let section = Section::new(Axis::linear("x (km)"), None, &Vec::from_iter(row.iter().map(column)));
        let title = format!("After {:.0} h", trial.time() / 3600.0);
        Ok(section.draw(title, &values, &Colours::fitted("Temperature (°C)", values.iter().copied())))
    })?;
    exam.check_conservation();
    Ok(())
}

pub fn seamount(exam: &mut Exam) -> Result {
    let resolution = exam.quick_or_full("Case.Resolution=20km", "Case.Resolution=6.4km");
    let mut chart =
        Chart::new("Seamount", Axis::linear("Time (minutes)"), Axis::linear("Greatest spurious velocity (m/s)"));
    for (coordinate, eos, omegas) in [("z-star", "linear", 0.0082), ("sigma", "teos10", 0.0216)] {
        let settings = [
            resolution,
            &format!("Case.Coordinate={coordinate}"),
            &format!("Eos.EosType={eos}"),
            "TimeIntegration.RunDuration=1 h",
        ];
        let speeds = exam.run(&settings, |trial| {
            let mut speeds = vec![[0.0; 2]];
            for part in 1..=12 {
                trial.advance_to(trial.end_time() * f64::from(part) / 12.0)?;
                speeds
                    .push([trial.time() / 60.0, largest(range(&trial.read(Quantity::NormalVelocity)?).map(f64::abs))]);
            }
            trial.finish()?;
            Ok(speeds)
        })?;
        let criterion = exam.quick_or_full(Criterion::None, Criterion::as_in_omega(omegas));
        exam.check(
            format!("Spurious flow after an hour in m/s, {coordinate} and {eos}"),
            speeds[speeds.len() - 1][1],
            criterion,
        );
        chart = chart.with(Series::marked_line(format!("{coordinate}, {eos}"), speeds));
    }
    exam.check_conservation();
    exam.plot(|| chart.draw());
    Ok(())
}
