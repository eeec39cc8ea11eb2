//! How long a step the explicit terms allow.

use crate::{GRAVITY, Input, Settings, Stepper};

/// An estimate of the longest step, in s, at which the surface gravity wave and the lateral friction are stable.
///
/// It rests on Gershgorin's bound for the discrete Laplacian, which errs on the safe side.
pub fn stable_time_step(Input { mesh, vertical, state, .. }: &Input, settings: &Settings) -> f64 {
    // How far each stepper's stable region reaches along the imaginary and the real axis. The midpoint
    // rule amplifies every wave a little, and noticeably beyond the first of these.
    let (oscillation, decay) = match settings.stepper {
        Stepper::ForwardBackward => (2.0, 2.0),
        Stepper::RungeKutta2 => (0.5, 2.0),
        Stepper::RungeKutta4 => (8f64.sqrt(), 2.785),
    };
    let (momentum, tracers, edges) = (&settings.momentum, &settings.tracers, &mesh.edges);
    let computed = settings.prescribed.velocity.is_none();
    let waves = computed && momentum.pressure.is_some() && settings.thickness.horizontal_advection;
    let wet = |edge: &usize| !vertical.wet_in_all(edges.cells[*edge]).is_empty();
    let friction = |k2: f64| if computed { (momentum.viscosity + momentum.hyperviscosity * k2) * k2 } else { 0.0 };

    let at_cells = mesh.cells.edges.rows().enumerate().map(|(cell, faces)| {
        let conductance: f64 =
            faces.iter().map(|e| e.index()).filter(wet).map(|e| edges.length[e] / edges.spacing[e]).sum();
        let wavenumber_squared = 2.0 * conductance / mesh.cells.area[cell];
        let depth: f64 = vertical.wet[cell].clone().map(|layer| state.thickness[[cell, layer]]).sum();
        let frequency = if waves { (GRAVITY * depth * wavenumber_squared).sqrt() } else { 0.0 };
        let diffusion = (tracers.diffusivity + tracers.hyperdiffusivity * wavenumber_squared) * wavenumber_squared;
        (oscillation / frequency).min(decay / diffusion.max(friction(wavenumber_squared)))
    });
    let at_vertices = mesh.vertices.edges.rows().enumerate().map(|(vertex, sides)| {
        let sides = sides.iter().flatten().map(|e| e.index()).filter(wet);
        let conductance: f64 = sides.map(|e| edges.spacing[e] / edges.length[e]).sum();
        decay / friction(2.0 * conductance / mesh.vertices.area[vertex])
    });
    // An empty sum is −0, which would turn an unlimited step into −∞.
    at_cells.chain(at_vertices).map(f64::abs).fold(f64::INFINITY, f64::min)
}
