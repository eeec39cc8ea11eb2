//! Convergence on the sphere, of flows that end where they began.

use super::convergence::{chart, error_on_cells, map, relative_error};
use super::metric::{Criterion, length};
use super::restart::check_restart;
use super::verifier::Verifier;
use omega_driver::{Quantity, Result};

/// The meshes of a convergence study.
struct Meshes {
    /// The value of Case.Sphere.
    sphere: &'static str,
    /// In km.
    resolutions: &'static [u32],
}

const ICOSAHEDRAL: Meshes = Meshes { sphere: "icos", resolutions: &[480, 240, 120, 60] };
const QUASI_UNIFORM: Meshes = Meshes { sphere: "qu", resolutions: &[180, 150, 120, 90] };
const QUICK_RESOLUTIONS: &[u32] = &[960, 480];

/// A figure of Omega's, whose sphere was smoothed by another method.
fn on_like_mesh(omegas: f64) -> Criterion {
    Criterion::Near(5.0, omegas, "Omega's ")
}

pub fn geostrophic(verifier: &mut Verifier) -> Result {
    let (mut curves, mut finest) = ([("Column thickness", Vec::new()), ("Normal velocity", Vec::new())], None);
    for km in verifier.quick_or_full(QUICK_RESOLUTIONS, ICOSAHEDRAL.resolutions) {
        verifier.run(&[&format!("Case.Resolution={km}km"), "Tracers.Base=[]"], |run| {
            let quantities = [Quantity::PseudoThickness, Quantity::NormalVelocity];
            let (exact_thickness, exact_velocity) = (run.top_layer(quantities[0])?, run.top_layer(quantities[1])?);
            run.finish()?;
            let (thickness, velocity) = (run.top_layer(quantities[0])?, run.top_layer(quantities[1])?);
            let (mesh, spacing) = (&run.mesh, run.case.spacing);
            let on_edge = |e| [mesh.edges.spacing[e] * mesh.edges.length[e], velocity[e], exact_velocity[e]];
            curves[0].1.push([spacing, error_on_cells(mesh, &thickness, &exact_thickness)]);
            curves[1].1.push([spacing, relative_error((0..velocity.len()).map(on_edge))]);
            finest = Some((mesh.clone(), thickness - exact_thickness, spacing));
            Ok(())
        })?;
    }
    verifier.check_order("Order of the column's thickness", &curves[0].1, Criterion::AtLeast(0.4));
    verifier.check_order("Order of the normal velocity", &curves[1].1, Criterion::AtLeast(1.3));
    verifier.check_conservation();
    verifier.plot(|| chart("Geostrophic flow", "Error after 5 days", &curves));
    let (mesh, error, spacing) = finest.expect("there were runs");
    verifier.plot(|| map(&mesh, format!("At {}", length(spacing)), "Error of the thickness (m)", &error));
    Ok(())
}

/// Returns the errors of each of the `tracers`, and plots them, with the fields of the finest mesh.
fn transport(
    verifier: &mut Verifier,
    title: &str,
    Meshes { sphere, resolutions }: Meshes,
    settings: &[&str],
    tracers: &[&str],
) -> Result<Vec<Vec<[f64; 2]>>> {
    let (mut curves, mut finest) = (Vec::from_iter(tracers.iter().map(|&name| (name, Vec::new()))), None);
    for km in verifier.quick_or_full(QUICK_RESOLUTIONS, resolutions) {
        let own = [
            &format!("Case.Sphere={sphere}"),
            &format!("Case.Resolution={km}km"),
            &format!("Tracers={{Base: [], Debug: [{}]}}", tracers.join(", ")),
            "Advection.HorzTracerFluxLimiterEnable=false",
            "Advection.VerticalTracerFluxLimiterEnable=false",
        ];
        verifier.run(&[&own, settings].concat(), |run| {
            let quantities: Vec<_> = tracers.iter().map(|name| run.tracer(name)).collect::<Result<_>>()?;
            let exact: Vec<_> = quantities.iter().map(|&tracer| run.top_layer(tracer)).collect::<Result<_>>()?;
            run.finish()?;
            let mut fields = Vec::new();
            for ((&tracer, exact), (_, errors)) in quantities.iter().zip(&exact).zip(&mut curves) {
                fields.push(run.top_layer(tracer)?);
                errors.push([run.case.spacing, error_on_cells(&run.mesh, &fields[fields.len() - 1], exact)]);
            }
            finest = Some((run.mesh.clone(), fields, run.case.spacing));
            Ok(())
        })?;
    }
    verifier.plot(|| chart(title, "Error at the end", &curves));
    let (mesh, fields, spacing) = finest.expect("there were runs");
    for (name, values) in tracers.iter().zip(&fields).take(3) {
        verifier.plot(|| map(&mesh, format!("At the end, with cells of {}", length(spacing)), name, values));
    }
    Ok(curves.into_iter().map(|(_, errors)| errors).collect())
}

pub fn cosine_bell(verifier: &mut Verifier) -> Result {
    let settings = [
        "Advection.HorzTracerFluxOrder=2",
        "Tendencies.ThicknessFluxTendencyEnable=false",
        "Tendencies.ThicknessVertAdvTendencyEnable=false",
    ];
    let errors = transport(verifier, "Cosine bell", ICOSAHEDRAL, &settings, &["Debug1"])?.remove(0);
    verifier.check_order("Order of Debug1", &errors, Criterion::None);
    verifier.check("Its error at 480 km", errors[verifier.quick_or_full(1, 0)][1], on_like_mesh(1.05));
    check_restart(verifier, "RungeKutta4", &[&settings[..], &["Case.Resolution=480km"]].concat())?;
    verifier.check_conservation();
    Ok(())
}

/// What is asked of a tracer's order.
struct RequiredOrder {
    tracer: &'static str,
    /// The task of Polaris that asks it, if that is not the study's own.
    task: &'static str,
    least: f64,
    /// Omega's, between the quick resolutions. Those do not resolve the shapes, and fall short of the least.
    omegas: Option<f64>,
}

fn required_orders(least: [f64; 3], omegas: Option<[f64; 3]>) -> Vec<RequiredOrder> {
    let demand = |(index, tracer): (usize, _)| RequiredOrder {
        tracer,
        task: "",
        least: least[index],
        omegas: omegas.map(|orders| orders[index]),
    };
    ["Debug1", "Debug2", "Debug3"].into_iter().enumerate().map(demand).collect()
}

fn shapes(
    verifier: &mut Verifier,
    title: &str,
    meshes: Meshes,
    settings: &[&str],
    required_orders: Vec<RequiredOrder>,
) -> Result {
    let mut tracers = Vec::from_iter(required_orders.iter().map(|demand| demand.tracer));
    tracers.dedup();
    let step = verifier.quick_or_full("Case.TimeStepPerKm=3 s", "Case.TimeStepPerKm=1 s");
    let errors = transport(verifier, title, meshes, &[settings, &[step]].concat(), &tracers)?;
    for RequiredOrder { tracer, task, least, omegas } in required_orders {
        let position = tracers.iter().position(|&known| known == tracer).expect("it was listed");
        let coarse = omegas.map_or(Criterion::AtLeast(0.0), on_like_mesh);
        verifier.check_order(
            format!("Order of {tracer}{task}"),
            &errors[position],
            verifier.quick_or_full(coarse, Criterion::AtLeast(least)),
        );
    }
    Ok(())
}

pub fn rotation(verifier: &mut Verifier) -> Result {
    let least = [0.6, 1.4, 0.25];
    shapes(verifier, "Solid rotation", ICOSAHEDRAL, &[], required_orders(least, Some([2.90, 2.21, 0.36])))?;
    let scattered = required_orders(least, None)
        .into_iter()
        .map(|demand| RequiredOrder { task: ", on quasi-uniform meshes", ..demand });
    shapes(verifier, "On quasi-uniform meshes", QUASI_UNIFORM, &[], scattered.collect())?;
    verifier.check_conservation();
    Ok(())
}

/// Polaris's task correlated_tracers_2d is the same run with another third tracer, so here one run serves both.
pub fn nondivergent(verifier: &mut Verifier) -> Result {
    let (mut required_orders, task) =
        (required_orders([1.5, 1.1, 0.3], Some([1.18, 0.28, 0.39])), ", as in correlated_tracers_2d");
    required_orders.insert(2, RequiredOrder { tracer: "Debug2", task, least: 1.3, omegas: Some(0.28) });
    required_orders.push(RequiredOrder { tracer: "Correlated", task, least: 1.0, omegas: Some(0.21) });
    shapes(verifier, "Non-divergent deformation", ICOSAHEDRAL, &[], required_orders)?;
    verifier.check_conservation();
    Ok(())
}

pub fn divergent(verifier: &mut Verifier) -> Result {
    // With cells of 960 km, Polaris's centred flux makes the thickness negative.
    let flux = verifier.quick_or_full("Advection.FluxThicknessType=Upwind", "Advection.FluxThicknessType=Center");
    shapes(verifier, "Divergent deformation", ICOSAHEDRAL, &[flux], required_orders([1.8, 1.5, 0.3], None))?;
    verifier.check_conservation();
    Ok(())
}
