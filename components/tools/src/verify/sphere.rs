//! Convergence on the sphere, of flows that end where they began.

use super::convergence::{chart, error_on_cells, map, relative_error};
use super::exam::Exam;
use super::finding::{Criterion, length};
use super::restart::check_restart;
use omega_driver::{Quantity, Result};

/// A value of Case.Sphere, and its resolutions in km.
type Meshes = (&'static str, &'static [u32]);

const ICOSAHEDRAL: Meshes = ("icos", &[480, 240, 120, 60]);
const QUASI_UNIFORM: Meshes = ("qu", &[180, 150, 120, 90]);
const QUICK_RESOLUTIONS: &[u32] = &[960, 480];

/// A figure of Omega's, whose sphere was smoothed by another method.
fn on_like_mesh(omegas: f64) -> Criterion {
    Criterion::Near(5.0, omegas, "Omega's ")
}

pub fn geostrophic(exam: &mut Exam) -> Result {
    let (mut curves, mut finest) = ([("Column thickness", Vec::new()), ("Normal velocity", Vec::new())], None);
    for km in exam.quick_or_full(QUICK_RESOLUTIONS, ICOSAHEDRAL.1) {
        exam.run(&[&format!("Case.Resolution={km}km"), "Tracers.Base=[]"], |trial| {
            let quantities = [Quantity::PseudoThickness, Quantity::NormalVelocity];
            let (exact_thickness, exact_velocity) = (trial.top_layer(quantities[0])?, trial.top_layer(quantities[1])?);
            trial.finish()?;
            let (thickness, velocity) = (trial.top_layer(quantities[0])?, trial.top_layer(quantities[1])?);
            let (mesh, spacing) = (&trial.mesh, trial.case.spacing);
            let on_edge = |e| [mesh.edges.spacing[e] * mesh.edges.length[e], velocity[e], exact_velocity[e]];
            curves[0].1.push([spacing, error_on_cells(mesh, &thickness, &exact_thickness)]);
            curves[1].1.push([spacing, relative_error((0..velocity.len()).map(on_edge))]);
            finest = Some((mesh.clone(), thickness - exact_thickness, spacing));
            Ok(())
        })?;
    }
    exam.check_order("Order of the column's thickness", &curves[0].1, Criterion::AtLeast(0.4));
    exam.check_order("Order of the normal velocity", &curves[1].1, Criterion::AtLeast(1.3));
    exam.check_conservation();
    exam.plot(|| chart("Geostrophic flow", "Error after 5 days", &curves));
    let (mesh, error, spacing) = finest.expect("there were runs");
    exam.plot(|| map(&mesh, format!("At {}", length(spacing)), "Error of the thickness (m)", &error));
    Ok(())
}

/// Returns the errors of each of the `tracers`, and plots them, with the fields of the finest mesh.
fn transport(
    exam: &mut Exam,
    title: &str,
    (sphere, resolutions): Meshes,
    settings: &[&str],
    tracers: &[&str],
) -> Result<Vec<Vec<[f64; 2]>>> {
    let (mut curves, mut finest) = (Vec::from_iter(tracers.iter().map(|&name| (name, Vec::new()))), None);
    for km in exam.quick_or_full(QUICK_RESOLUTIONS, resolutions) {
        let own = [
            &format!("Case.Sphere={sphere}"),
            &format!("Case.Resolution={km}km"),
            &format!("Tracers={{Base: [], Debug: [{}]}}", tracers.join(", ")),
            "Advection.HorzTracerFluxLimiterEnable=false",
            "Advection.VerticalTracerFluxLimiterEnable=false",
        ];
        exam.run(&[&own, settings].concat(), |trial| {
            let quantities: Vec<_> = tracers.iter().map(|name| trial.tracer(name)).collect::<Result<_>>()?;
            let exact: Vec<_> = quantities.iter().map(|&tracer| trial.top_layer(tracer)).collect::<Result<_>>()?;
            trial.finish()?;
            let mut fields = Vec::new();
            for ((&tracer, exact), (_, errors)) in quantities.iter().zip(&exact).zip(&mut curves) {
                fields.push(trial.top_layer(tracer)?);
                errors.push([trial.case.spacing, error_on_cells(&trial.mesh, &fields[fields.len() - 1], exact)]);
            }
            finest = Some((trial.mesh.clone(), fields, trial.case.spacing));
            Ok(())
        })?;
    }
    exam.plot(|| chart(title, "Error at the end", &curves));
    let (mesh, fields, spacing) = finest.expect("there were runs");
    for (name, values) in tracers.iter().zip(&fields).take(3) {
        exam.plot(|| map(&mesh, format!("At the end, with cells of {}", length(spacing)), name, values));
    }
    Ok(curves.into_iter().map(|(_, errors)| errors).collect())
}

pub fn cosine_bell(exam: &mut Exam) -> Result {
    let settings = [
        "Advection.HorzTracerFluxOrder=2",
        "Tendencies.ThicknessFluxTendencyEnable=false",
        "Tendencies.ThicknessVertAdvTendencyEnable=false",
    ];
    let errors = transport(exam, "Cosine bell", ICOSAHEDRAL, &settings, &["Debug1"])?.remove(0);
    exam.check_order("Order of Debug1", &errors, Criterion::None);
    exam.check("Its error at 480 km", errors[exam.quick_or_full(1, 0)][1], on_like_mesh(1.05));
    check_restart(exam, "RungeKutta4", &[&settings[..], &["Case.Resolution=480km"]].concat())?;
    exam.check_conservation();
    Ok(())
}

/// What is asked of a tracer's order.
struct Demand {
    tracer: &'static str,
    /// The task of Polaris that asks it, if that is not the study's own.
    task: &'static str,
    least: f64,
    /// Omega's, between the quick resolutions. Those do not resolve the shapes, and fall short of the least.
    omegas: Option<f64>,
}

fn demands(least: [f64; 3], omegas: Option<[f64; 3]>) -> Vec<Demand> {
    let demand = |(index, tracer): (usize, _)| Demand {
        tracer,
        task: "",
        least: least[index],
        omegas: omegas.map(|orders| orders[index]),
    };
    ["Debug1", "Debug2", "Debug3"].into_iter().enumerate().map(demand).collect()
}

fn shapes(exam: &mut Exam, title: &str, meshes: Meshes, settings: &[&str], demands: Vec<Demand>) -> Result {
    let mut tracers = Vec::from_iter(demands.iter().map(|demand| demand.tracer));
    tracers.dedup();
    let step = exam.quick_or_full("Case.TimeStepPerKm=3 s", "Case.TimeStepPerKm=1 s");
    let errors = transport(exam, title, meshes, &[settings, &[step]].concat(), &tracers)?;
    for Demand { tracer, task, least, omegas } in demands {
        let position = tracers.iter().position(|&known| known == tracer).expect("it was listed");
        let coarse = omegas.map_or(Criterion::AtLeast(0.0), on_like_mesh);
        exam.check_order(
            format!("Order of {tracer}{task}"),
            &errors[position],
            exam.quick_or_full(coarse, Criterion::AtLeast(least)),
        );
    }
    Ok(())
}

pub fn rotation(exam: &mut Exam) -> Result {
    let least = [0.6, 1.4, 0.25];
    shapes(exam, "Solid rotation", ICOSAHEDRAL, &[], demands(least, Some([2.90, 2.21, 0.36])))?;
    let scattered =
        demands(least, None).into_iter().map(|demand| Demand { task: ", on quasi-uniform meshes", ..demand });
    shapes(exam, "On quasi-uniform meshes", QUASI_UNIFORM, &[], scattered.collect())?;
    exam.check_conservation();
    Ok(())
}

/// Polaris's task correlated_tracers_2d is the same run with another third tracer, so here one run serves both.
pub fn nondivergent(exam: &mut Exam) -> Result {
    let (mut demands, task) = (demands([1.5, 1.1, 0.3], Some([1.18, 0.28, 0.39])), ", as in correlated_tracers_2d");
    demands.insert(2, Demand { tracer: "Debug2", task, least: 1.3, omegas: Some(0.28) });
    demands.push(Demand { tracer: "Correlated", task, least: 1.0, omegas: Some(0.21) });
    shapes(exam, "Non-divergent deformation", ICOSAHEDRAL, &[], demands)?;
    exam.check_conservation();
    Ok(())
}

pub fn divergent(exam: &mut Exam) -> Result {
    // With cells of 960 km, Polaris's centred flux makes the thickness negative.
    let flux = exam.quick_or_full("Advection.FluxThicknessType=Upwind", "Advection.FluxThicknessType=Center");
    shapes(exam, "Divergent deformation", ICOSAHEDRAL, &[flux], demands([1.8, 1.5, 0.3], None))?;
    exam.check_conservation();
    Ok(())
}
