//! Convergence on the sphere, of flows that end where they began.

use super::convergence::{Convergence, Errors, back_at_start, chart, map};
use super::metric::{Criterion, length};
use super::verifier::{Verifier, check_restart};
use omega_driver::{Quantity, Result};

const ICOSAHEDRAL: &str = "icos";
const QUASI_UNIFORM: &str = "qu";
const SHAPES: [&str; 3] = ["Debug1", "Debug2", "Debug3"];

/// A figure of Omega's, whose sphere was smoothed by another method.
fn on_like_mesh(omegas: f64) -> Criterion {
    Criterion::Near(5.0, omegas, "Omega's ")
}

/// The resolutions in m of the meshes that have this `Case.Sphere`.
fn resolutions(verifier: &Verifier, sphere: &str) -> &'static [f64] {
    let full = if sphere == ICOSAHEDRAL { &[480e3, 240e3, 120e3, 60e3] } else { &[180e3, 150e3, 120e3, 90e3] };
    verifier.quick_or_full(&[960e3, 480e3], full)
}

pub fn geostrophic(verifier: &mut Verifier) -> Result {
    let quantities = [Quantity::PseudoThickness, Quantity::NormalVelocity];
    let Convergence { errors, mesh, spacing, solutions } =
        verifier
            .refine(resolutions(verifier, ICOSAHEDRAL), &["Tracers.Base=[]"], |run| back_at_start(run, &quantities))?;
    verifier.check_order("Order of the column's thickness", &errors[0], Criterion::AtLeast(0.4));
    verifier.check_order("Order of the normal velocity", &errors[1], Criterion::AtLeast(1.3));
    verifier
        .plot(|| chart("Geostrophic flow", "Error after 5 days", &["Column thickness", "Normal velocity"], &errors));
    let error = &solutions[0].values - &solutions[0].exact;
    verifier.plot(|| map(&mesh, format!("At {}", length(spacing)), "Error of the thickness (m)", &error));
    Ok(())
}

/// Runs with `more` settings. Returns the errors of the `tracers`, and plots them with the fields of the finest mesh.
fn transport(
    verifier: &mut Verifier,
    title: &str,
    sphere: &str,
    more: &[&str],
    tracers: &[&str],
) -> Result<Vec<Errors>> {
    let own = [
        &format!("Case.Sphere={sphere}"),
        &format!("Tracers={{Base: [], Debug: [{}]}}", tracers.join(", ")),
        "Advection.HorzTracerFluxLimiterEnable=false",
        "Advection.VerticalTracerFluxLimiterEnable=false",
    ];
    let (resolutions, settings) = (resolutions(verifier, sphere), [&own, more].concat());
    let Convergence { errors, mesh, spacing, solutions } = verifier.refine(resolutions, &settings, |run| {
        let quantities: Vec<_> = tracers.iter().map(|name| run.tracer(name)).collect::<Result<_>>()?;
        back_at_start(run, &quantities)
    })?;
    verifier.plot(|| chart(title, "Error at the end", tracers, &errors));
    for (name, solution) in tracers.iter().zip(&solutions).take(3) {
        verifier.plot(|| map(&mesh, format!("At the end, with cells of {}", length(spacing)), name, &solution.values));
    }
    Ok(errors)
}

pub fn cosine_bell(verifier: &mut Verifier) -> Result {
    let settings = [
        "Advection.HorzTracerFluxOrder=2",
        "Tendencies.ThicknessFluxTendencyEnable=false",
        "Tendencies.ThicknessVertAdvTendencyEnable=false",
    ];
    let errors = transport(verifier, "Cosine bell", ICOSAHEDRAL, &settings, &["Debug1"])?.remove(0);
    verifier.check_order("Order of Debug1", &errors, Criterion::None);
    verifier.check_error(&errors, 480e3, on_like_mesh(1.05));
    check_restart(verifier, "RungeKutta4", &[&settings[..], &["Case.Resolution=480km"]].concat())?;
    Ok(())
}

fn time_step(verifier: &Verifier) -> &'static str {
    verifier.quick_or_full("Case.TimeStepPerKm=3 s", "Case.TimeStepPerKm=1 s")
}

/// The quick resolutions do not resolve the shapes, and fall short of the `least` order. They must give Omega's.
fn check_shape(verifier: &mut Verifier, name: &str, errors: &Errors, least: f64, omegas: Option<f64>) {
    let criterion =
        verifier.quick_or_full(omegas.map_or(Criterion::AtLeast(0.0), on_like_mesh), Criterion::AtLeast(least));
    verifier.check_order(format!("Order of {name}"), errors, criterion);
}

pub fn rotation(verifier: &mut Verifier) -> Result {
    let (least, omegas) = ([0.6, 1.4, 0.25], [2.90, 2.21, 0.36]);
    let errors = transport(verifier, "Solid rotation", ICOSAHEDRAL, &[time_step(verifier)], &SHAPES)?;
    for (n, name) in SHAPES.iter().enumerate() {
        check_shape(verifier, name, &errors[n], least[n], Some(omegas[n]));
    }
    let errors = transport(verifier, "On quasi-uniform meshes", QUASI_UNIFORM, &[time_step(verifier)], &SHAPES)?;
    for (n, name) in SHAPES.iter().enumerate() {
        check_shape(verifier, &format!("{name}, on quasi-uniform meshes"), &errors[n], least[n], None);
    }
    Ok(())
}

/// Polaris's task correlated_tracers_2d is the same run with another third tracer, so here one run serves both.
pub fn nondivergent(verifier: &mut Verifier) -> Result {
    let tracers = [&SHAPES[..], &["Correlated"]].concat();
    let errors = transport(verifier, "Non-divergent deformation", ICOSAHEDRAL, &[time_step(verifier)], &tracers)?;
    check_shape(verifier, "Debug1", &errors[0], 1.5, Some(1.18));
    check_shape(verifier, "Debug2", &errors[1], 1.1, Some(0.28));
    check_shape(verifier, "Debug2, as in correlated_tracers_2d", &errors[1], 1.3, Some(0.28));
    check_shape(verifier, "Debug3", &errors[2], 0.3, Some(0.39));
    check_shape(verifier, "Correlated, as in correlated_tracers_2d", &errors[3], 1.0, Some(0.21));
    Ok(())
}

pub fn divergent(verifier: &mut Verifier) -> Result {
    // With cells of 960 km, Polaris's centred flux makes the thickness negative.
    let flux = verifier.quick_or_full("Advection.FluxThicknessType=Upwind", "Advection.FluxThicknessType=Center");
    let errors = transport(verifier, "Divergent deformation", ICOSAHEDRAL, &[flux, time_step(verifier)], &SHAPES)?;
    for (n, least) in [1.8, 1.5, 0.3].into_iter().enumerate() {
        check_shape(verifier, SHAPES[n], &errors[n], least, None);
    }
    Ok(())
}
