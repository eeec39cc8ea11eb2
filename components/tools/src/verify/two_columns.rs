//! The pressure force between two columns.

use super::case_run::CaseRun;
use super::convergence::chart;
use super::metric::Criterion;
use super::verifier::{Verifier, largest};
use omega_cases::exact::layer_accelerations;
use omega_cases::{Gradient, PASCALS_PER_METRE};
use omega_driver::{Error, Quantity, Result};
use omega_physics::{Eos, GRAVITY, Input, REFERENCE_DENSITY};

pub fn pressure_force(verifier: &mut Verifier) -> Result {
    let gradients = [
        ("salinity_gradient", Gradient::Salinity),
        ("temperature_gradient", Gradient::Temperature),
        ("surface_pressure_gradient", Gradient::SurfacePressure),
        ("ztilde_gradient", Gradient::Layers),
    ];
    let (mut curves, mut from_discrete, mut from_start) = (Vec::new(), Vec::new(), Vec::new());
    for (name, gradient) in gradients {
        let mut errors = Vec::new();
        for km in [4.0, 3.0, 2.0, 1.5, 1.0, 0.75, 0.5] {
            let settings = [&format!("Case.Name={name}")[..], &format!("Case.Resolution={km}km")];
            let [exact, discrete, height] = verifier.run(&settings, |run| measure(run, gradient))?;
            errors.push([1e3 * km, exact]);
            from_discrete.push(discrete);
            from_start.push(height);
        }
        verifier.check_order(format!("Order of the force, with {name}"), &errors, Criterion::Between(1.5, 2.1));
        verifier.check("Its RMS error at 0.5 km, in m/s²", errors[errors.len() - 1][1], Criterion::AtMost(1e-6));
        curves.push(errors);
    }
    let measure = "RMS difference from Polaris's discrete force, in m/s²";
    verifier.check(measure, largest(from_discrete), Criterion::AtMost(1e-10));
    verifier.check("Error of the pseudo-height, in m", largest(from_start), Criterion::AtMost(1e-6));
    verifier.plot(|| {
        chart("Two columns", "RMS error of the acceleration (m/s²)", &gradients.map(|(name, _)| name), &curves)
    });
    Ok(())
}

/// The middle of a layer.
struct LayerMidpoint {
    pressure: f64,
    volume: f64,
    /// M = g z + α p
    montgomery: f64,
}

/// The wet layers of a cell, and the pseudo-heights of their interfaces.
fn column(Input { vertical, state, .. }: &Input, eos: Eos, cell: usize) -> (Vec<LayerMidpoint>, Vec<f64>) {
    let (mut interfaces, mut layers, mut depth) =
        (vec![-state.surface_pressure[cell] / PASCALS_PER_METRE], Vec::new(), 0.0);
    for layer in vertical.wet[cell].clone() {
        let (thickness, top) = (state.thickness[[cell, layer]], interfaces[layer]);
        let (pressure, water) =
            (PASCALS_PER_METRE * (0.5 * thickness - top), [0, 1].map(|at| state.tracers[at].values[[cell, layer]]));
        let volume = eos.specific_volume_of(water[0], water[1], pressure);
        let height = REFERENCE_DENSITY * volume * thickness;
        layers.push(LayerMidpoint {
            pressure,
            volume,
            montgomery: volume * pressure - GRAVITY * (depth + 0.5 * height),
        });
        interfaces.push(top - thickness);
        depth += height;
    }
    layers.iter_mut().for_each(|layer| layer.montgomery += GRAVITY * (depth - vertical.bottom_depth[cell]));
    (layers, interfaces)
}

fn rms(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(|value| value * value).sum::<f64>() / count).sqrt()
}

/// The force's RMS difference from the exact one, which leaves out the last layer, and from −∇M + p∇α; and the
/// largest error of the pseudo-height.
fn measure(run: &mut CaseRun, gradient: Gradient) -> Result<[f64; 3]> {
    let (input, eos) =
        (run.case.input(&run.settings).map_err(|cause| Error::Usage(cause.to_string()))?, run.settings.eos);
    let [(west, west_interfaces), (east, east_interfaces)] = [0, 1].map(|cell| column(&input, eos, cell));
    let layers = west.len().min(east.len());
    run.finish()?;
    let edges = &input.mesh.edges;
    let edge = edges.points.ids().position(|edge| edges.is_interior(edge)).expect("the columns touch");
    let force = run.read(Quantity::NormalVelocityTend)?.row(edge).to_owned() * edges.angle[edge].cos();
    let pressure = run.read(Quantity::PressureMid)?;

    let interfaces = Vec::from_iter((0..layers).map(|at| 0.5 * (west_interfaces[at] + east_interfaces[at])));
    let exact = layer_accelerations(gradient, eos, &interfaces);
    let mean_pressure = |layer: usize| 0.5 * (west[layer].pressure + east[layer].pressure);
    let discrete = |layer: usize| {
        let (west, east) = (&west[layer], &east[layer]);
        (west.montgomery - east.montgomery + mean_pressure(layer) * (east.volume - west.volume)) / edges.spacing[edge]
    };
    let height_error =
        |layer: usize| (0.5 * pressure.column(layer).sum() - mean_pressure(layer)).abs() / PASCALS_PER_METRE;
    Ok([
        rms(exact.iter().zip(&force).map(|(exact, force)| force - exact)),
        rms((0..layers).map(|layer| force[layer] - discrete(layer))),
        largest((0..layers).map(height_error)),
    ])
}
