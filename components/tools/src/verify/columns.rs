//! The single columns.

use super::case_run::CaseRun;
use super::convergence::{curves, relative_error};
use super::metric::Criterion;
use super::verifier::{Verifier, largest};
use ndarray::{Array1, Axis};
use omega_cases::exact::ekman_spiral;
use omega_driver::{Quantity, Result};
use omega_physics::REFERENCE_DENSITY;
use omega_plot::Series;
use std::f64::consts::TAU;

const HOUR: f64 = 3600.0;
const DAY: f64 = 24.0 * HOUR;
const HEIGHT: &str = "Height (m)";

/// The mean over the cells.
fn profile(run: &mut CaseRun, quantity: Quantity) -> Result<Array1<f64>> {
    Ok(run.read(quantity)?.mean_axis(Axis(0)).expect("there are cells"))
}

fn flow(run: &mut CaseRun) -> Result<[Array1<f64>; 2]> {
    Ok([profile(run, Quantity::VelocityZonal)?, profile(run, Quantity::VelocityMeridional)?])
}

/// The heights of the layers' middles or of the interfaces, in m above the surface.
fn heights(run: &mut CaseRun, of: Quantity) -> Result<Array1<f64>> {
    Ok(profile(run, of)? - profile(run, Quantity::SshCell)?[0])
}

fn against_height<'a>(values: &'a Array1<f64>, heights: &'a Array1<f64>) -> impl Iterator<Item = [f64; 2]> + 'a {
    values.iter().zip(heights).map(|(&value, &z)| [value, z])
}

/// The sudden wind leaves an inertial oscillation, so the spiral is the mean over the last inertial period.
pub fn ekman(verifier: &mut Verifier) -> Result {
    let (unevenness, mean, exact, z, transport) = verifier.run(&[], |run| {
        let (coriolis, layers) = (run.mesh.cells.points.coriolis[0], run.case.layers());
        run.advance_to(run.end_time() - TAU / coriolis)?;
        let (mut sums, mut count) = (flow(run)?, 1.0);
        while run.time() < run.end_time() {
            run.advance_to(run.time().next_up())?;
            sums.iter_mut().zip(flow(run)?).for_each(|(sum, component)| *sum += &component);
            count += 1.0;
        }
        let mean = sums.map(|sum| sum / count);

        let (normal, [east, north]) = (run.read(Quantity::NormalVelocity)?, flow(run)?);
        let top_third = normal.indexed_iter().filter(|((_, layer), _)| *layer < layers / 3);
        let unevenness = relative_error(top_third.map(|((edge, layer), &velocity)| {
            let (sine, cosine) = run.mesh.edges.angle[edge].sin_cos();
            [1.0, velocity, east[layer] * cosine + north[layer] * sine]
        }));

        let (z, density) = (heights(run, Quantity::GeomZMid)?, 1.0 / profile(run, Quantity::SpecVol)?[0]);
        let viscosity = run.settings.columns.mixing.background_viscosity;
        let exact = [0, 1].map(|axis| z.mapv(|z| ekman_spiral(viscosity, coriolis, density, z)[axis]));
        let stress = -REFERENCE_DENSITY * coriolis * mean[1].dot(&profile(run, Quantity::PseudoThickness)?);
        Ok((unevenness, mean, exact, z, stress))
    })?;
    verifier.check("Departure from the mean flow, in the top third", unevenness, Criterion::AtMost(3e-14));
    let points = mean.iter().flatten().zip(exact.iter().flatten()).map(|(&value, &exact)| [1.0, value, exact]);
    verifier.check("Error of the spiral", relative_error(points), Criterion::AtMost(0.05));
    verifier.check("Southward mass transport times f, in Pa", transport, Criterion::Near(1.0, 10.26, "the wind's "));
    let upper = |values| against_height(values, &z).take(z.len() / 3);
    let series = [
        Series::markers("Eastward", upper(&mean[0])),
        Series::markers("Northward", upper(&mean[1])),
        Series::reference("Exact", upper(&exact[0])),
        Series::reference("", upper(&exact[1])),
    ];
    verifier.plot(|| curves("Ekman spiral", ["Velocity (m/s)", HEIGHT], series));
    Ok(())
}

pub fn inertial(verifier: &mut Verifier) -> Result {
    let (hourly, at_surface, coriolis) = verifier.run(&[], |run| {
        let (mut hourly, mut at_surface) = (Vec::new(), Vec::new());
        while run.time() < run.end_time() {
            run.advance_to(run.time() + HOUR)?;
            let eastward = profile(run, Quantity::VelocityZonal)?;
            at_surface.push([run.time() / HOUR, eastward[0]]);
            hourly.push([run.time() / HOUR, largest(eastward)]);
        }
        Ok((hourly, at_surface, run.mesh.cells.points.coriolis[0]))
    })?;
    let hours = hourly[hourly.len() - 1][0];
    let amplitude = |period: f64| {
        let projection =
            |wave: fn(f64) -> f64| hourly.iter().map(|[time, u]| u * wave(TAU * time / period)).sum::<f64>();
        projection(f64::cos).hypot(projection(f64::sin))
    };
    let periods = (1..=hourly.len() / 2).map(|cycles| hours / cycles as f64);
    let strongest = periods.max_by(|&a, &b| amplitude(a).total_cmp(&amplitude(b))).unwrap_or(f64::NAN);
    verifier.check("Strongest Fourier period, in hours", strongest, Criterion::Near(5.0, TAU / coriolis / HOUR, ""));
    let exact = hourly.iter().map(|&[time, _]| [time, 0.1 * (coriolis * time * HOUR).cos()]);
    let series = [Series::line("Model", at_surface), Series::reference("Exact", exact)];
    verifier
        .plot(|| curves("Inertial oscillation", ["Time (hours)", "Eastward velocity at the surface (m/s)"], series));
    Ok(())
}

fn duration(verifier: &Verifier) -> &'static str {
    verifier.quick_or_full("TimeIntegration.RunDuration=1 day", "TimeIntegration.RunDuration=10 days")
}

pub fn wind_mixing(verifier: &mut Verifier) -> Result {
    let without_rotation = ["PV", "KE", "TracerHorzAdv"].map(|term| format!("Tendencies.{term}TendencyEnable=false"));
    let mut series = Vec::new();
    for (variant, settings, omegas) in [("with", &[][..], 28.0), ("without", &without_rotation, 36.0)] {
        let settings = Vec::from_iter(settings.iter().map(String::as_str).chain([duration(verifier)]));
        let (stratification, z) = verifier.run(&settings, |run| {
            run.advance_to(DAY)?;
            Ok((profile(run, Quantity::BruntVaisalaFreqSq)?, heights(run, Quantity::GeomZInterface)?))
        })?;
        let wet = || against_height(&stratification, &z).filter(|[value, _]| !value.is_nan());
        let depth = wet().max_by(|a, b| a[0].total_cmp(&b[0])).map_or(f64::NAN, |[_, z]| -z);
        let measure = format!("Depth of the greatest N² after a day, {variant} rotation");
        verifier.check(measure, depth, Criterion::as_in_omega(omegas));
        series.push(Series::marked_line(format!("W{} rotation", &variant[1..]), wet().take(z.len() / 4)));
    }
    verifier.plot(|| curves("Wind mixing, after a day", ["N² (1/s²)", HEIGHT], series));
    Ok(())
}

pub fn convection(verifier: &mut Verifier) -> Result {
    let (before, after, z) = verifier.run(&[duration(verifier)], |run| {
        let salinity = run.tracer("Salinity")?;
        let before = profile(run, salinity)?;
        run.finish()?;
        Ok((before, profile(run, salinity)?, heights(run, Quantity::GeomZMid)?))
    })?;
    let series = [
        Series::reference("At the start", against_height(&before, &z)),
        Series::line("At the end", against_height(&after, &z)),
    ];
    verifier.plot(|| curves("Convection", ["Salinity (g/kg)", HEIGHT], series));
    Ok(())
}
