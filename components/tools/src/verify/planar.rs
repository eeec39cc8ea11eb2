//! The cases on a plane that have exact solutions: the manufactured one, the merry-go-round and Munk's gyre.

use super::case_run::CaseRun;
use super::convergence::{Convergence, Solution, back_at_start, chart, curves, map, relative_error};
use super::metric::{Criterion, length};
use super::verifier::{Verifier, largest};
use ndarray::Array1;
use omega_cases::exact::{munk_streamfunction, wave_height};
use omega_driver::{Error, Quantity, Result};
use omega_mesh::{Id, Mesh};
use omega_plot::{Series, bounds};
use std::f64::consts::PI;

pub fn manufactured(verifier: &mut Verifier) -> Result {
    let variants = [
        ("no viscosity", "Tendencies.VelDiffTendencyEnable=false", Some(0.3166)),
        ("del2", "Tendencies.VelDiffTendencyEnable=true", Some(0.2999)),
        ("del4", "Tendencies.VelHyperDiffTendencyEnable=true", None),
    ];
    let resolutions = verifier.quick_or_full(&[200e3, 100e3][..], &[200e3, 100e3, 50e3, 25e3]);
    let (mut curves, mut finest) = (Vec::new(), None);
    for (variant, switch, omegas) in variants {
        let settings = [switch, "Tendencies.ViscDel2=1.5e6", "Tendencies.ViscDel4=5e13", "Tracers.Base=[]"];
        let errors = finest.insert(verifier.refine(resolutions, &settings, surface_height)?).errors.remove(0);
        verifier.check_order(format!("Order of the surface height, {variant}"), &errors, Criterion::AtLeast(1.8));
        if let Some(omegas) = omegas {
            verifier.check_error(&errors, 200e3, Criterion::as_in_omega(omegas));
        }
        curves.push(errors);
    }
    let labels = variants.map(|(variant, ..)| variant);
    verifier.plot(|| chart("Manufactured solution", "Error of the surface height", &labels, &curves));
    let Convergence { mesh, spacing, solutions, .. } = finest.expect("there were runs");
    let (title, error) = (format!("With del4, at {}", length(spacing)), &solutions[0].values - &solutions[0].exact);
    verifier.plot(|| map(&mesh, title, "Error of the surface height (m)", &error));
    Ok(())
}

fn surface_height(run: &mut CaseRun) -> Result<Vec<Solution>> {
    let wave = run.settings.momentum.manufactured.ok_or_else(|| Error::Usage("this case needs its sources".into()))?;
    run.finish()?;
    let exact = run.mesh.cells.points.positions().map(|at| wave_height(wave, [at.x, at.y], run.time())).collect();
    Ok(vec![Solution { quantity: Quantity::SshCell, values: run.top_layer(Quantity::SshCell)?, exact }])
}

pub fn merry_go_round(verifier: &mut Verifier) -> Result {
    let (resolutions, least) =
        verifier.quick_or_full((&[10.0, 5.0][..], Criterion::None), (&[5.0, 2.5, 1.25], Criterion::AtLeast(1.96)));
    let mut curves = Vec::new();
    for (order, omegas) in [(2, 2.696e-3), (4, 2.813e-3)] {
        let settings = [
            &format!("Advection={{VerticalTracerFluxOrder: {order}, VerticalTracerFluxLimiterEnable: false}}"),
            "State.PrescribeThicknessType=None",
            "Tendencies.ThicknessFluxTendencyEnable=false",
            "Tendencies.ThicknessVertAdvTendencyEnable=false",
            "Tracers={Base: [], Debug: [Debug1]}",
        ];
        let solve = |run: &mut CaseRun| back_at_start(run, &[run.tracer("Debug1")?]);
        let errors = verifier.refine(resolutions, &settings, solve)?.errors.remove(0);
        verifier.check_order(format!("Order of Debug1, with vertical order {order}"), &errors, least);
        verifier.check_error(&errors, 5.0, Criterion::as_in_omega(omegas));
        curves.push(errors);
    }
    let labels = ["Vertical order 2", "Vertical order 4"];
    verifier.plot(|| chart("Merry-go-round", "Error of Debug1 in the top layer", &labels, &curves));
    Ok(())
}

/// In m³/s.
const SVERDRUP: f64 = 1e6;
const LABEL: &str = "Streamfunction (Sv)";

/// The basin's Rossby modes take years to die away, so the flow is a mean over the last two thirds of the run, with
/// the weight sin², which keeps next to nothing of a wave.
pub fn munk(verifier: &mut Verifier) -> Result {
    // Eight times the viscosity makes the boundary current twice as wide.
    let coarse = ["Case.Resolution=20km", "Tendencies.ViscDel2=3200", "TimeIntegration.RunDuration=30 days"];
    let size = verifier.quick_or_full(&coarse[..], &["TimeIntegration.RunDuration=60 days"]);
    let settings = [&["Tracers.Base=[]"], size].concat();
    let (mesh, transport, viscosity) = verifier.run(&settings, |run| {
        const SAMPLES: usize = 80;
        let (depth, mut transport) =
            (run.top_layer(Quantity::PseudoThickness)?[0], Array1::zeros(run.mesh.edges.points.count()));
        for share in (1..SAMPLES).map(|sample| sample as f64 / SAMPLES as f64) {
            run.advance_to(run.end_time() * (1.0 + 2.0 * share) / 3.0)?;
            let weight = 2.0 * (PI * share).sin().powi(2) / SAMPLES as f64;
            transport.scaled_add(weight * depth / SVERDRUP, &run.top_layer(Quantity::NormalVelocity)?);
        }
        Ok((run.mesh.clone(), transport, run.settings.momentum.friction.harmonic))
    })?;
    let found = streamfunction(&mesh, &transport);

    // The walls zigzag, and are taken to lie halfway between their outer and their inner corners.
    let (vertices, spacing) = (&mesh.vertices.points, mesh.edges.spacing[0]);
    let [[west, east], [south, north]] =
        [&vertices.x, &vertices.y].map(|axis| bounds(axis.iter().copied()).expect("there are vertices"));
    let (west, east) = (west + 0.25 * spacing, east - 0.25 * spacing);
    // Munk's solution slips along the other two walls, so it is compared halfway between them.
    let across =
        vertices.positions().zip(&found).filter(|(at, _)| (at.y - 0.5 * (south + north)).abs() < 0.5 * spacing);
    let mut across = Vec::from_iter(across.map(|(at, &value)| {
        let place = [((at.x - west) / (east - west)).clamp(0.0, 1.0), 0.5];
        [(at.x - west) / 1e3, value, munk_streamfunction(viscosity, place) / SVERDRUP]
    }));
    across.sort_by(|a, b| a[0].total_cmp(&b[0]));

    let error = relative_error(across.iter().map(|&[_, value, exact]| [1.0, value, exact]));
    verifier.check("Error of the streamfunction across the middle", error, Criterion::AtMost(0.05));
    let [peak, exact] = [1, 2].map(|curve| largest(across.iter().map(|point| point[curve])));
    verifier.check("Transport of the boundary current, in Sv", peak, Criterion::Near(5.0, exact, "Munk's "));
    let curve = |column: usize| across.iter().map(move |point| [point[0], point[column]]);
    let series = [Series::line("Model", curve(1)), Series::reference("Munk", curve(2))];
    verifier.plot(|| curves("Munk's gyre, across the middle", ["From the western wall (km)", LABEL], series));
    let mean = |corners: &[Id<_>]| corners.iter().map(|at| found[at.index()]).sum::<f64>() / corners.len() as f64;
    verifier.plot(|| map(&mesh, "The mean flow", LABEL, &mesh.cells.vertices.rows().map(mean).collect()));
    Ok(())
}

/// ψ at the vertices, summed outward from the walls, where it is 0. The `transport` across an edge is −∂ψ/∂t along it.
fn streamfunction(mesh: &Mesh, transport: &Array1<f64>) -> Vec<f64> {
    let on_wall = mesh.vertices.cells.rows().map(|cells| cells.iter().any(|(cell, _)| cell.is_none()));
    let mut values = Vec::from_iter(on_wall.map(|is_on_wall| is_on_wall.then_some(0.0)));
    let mut front = std::collections::VecDeque::from_iter((0..values.len()).filter(|&vertex| values[vertex].is_some()));
    while let Some(vertex) = front.pop_front() {
        for edge in mesh.vertices.edges[vertex].iter().flatten().map(|edge| edge.index()) {
            let [first, second] = mesh.edges.vertices[edge].map(|end| end.index());
            let (other, sign) = if vertex == first { (second, -1.0) } else { (first, 1.0) };
            if values[other].is_none() {
                values[other] = values[vertex].map(|value| value + sign * transport[edge] * mesh.edges.length[edge]);
                front.push_back(other);
            }
        }
    }
    values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect()
}
