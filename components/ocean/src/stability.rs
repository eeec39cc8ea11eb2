//! How long a step the explicit terms allow.

use crate::{BarotropicStepper, GRAVITY, Input, REFERENCE_DENSITY, SALINITY, Settings, Stepper, TEMPERATURE};

/// For each owned cell, Gershgorin's bound on the squared wavenumber of the discrete Laplacian, which errs on the safe side.
fn squared_wavenumbers(Input { mesh, vertical, .. }: &Input) -> impl Iterator<Item = f64> {
    let edges = &mesh.edges;
    let wet = |edge: &usize| !vertical.wet_in_all(edges.cells[*edge]).is_empty();
    mesh.cells.edges.rows().zip(&mesh.cells.area).take(mesh.cells.points.owned).map(move |(faces, area)| {
        let conductances = faces.iter().map(|e| e.index()).filter(wet).map(|e| edges.length[e] / edges.spacing[e]);
        2.0 * conductances.fold(0.0, |sum, conductance| sum + conductance) / area
    })
}

/// A bound on the frequency of surface gravity waves, in 1/s.
pub(crate) fn greatest_gravity_frequency(input: &Input, settings: &Settings) -> f64 {
    if !settings.has_gravity_waves() {
        return 0.0;
    }
    let Input { vertical, state, .. } = input;
    let water = [TEMPERATURE, SALINITY].map(|name| state.tracer_position(name).map(|n| &state.tracers[n].values));
    // The top layer is the lightest, so this is no less than the column's height.
    let depth = |cell: usize| {
        let wet = vertical.wet[cell].clone();
        let [temperature, salinity] =
            water.map(|values| values.filter(|_| !wet.is_empty()).map_or(0.0, |values| values[[cell, wet.start]]));
        let volume = REFERENCE_DENSITY * settings.eos.specific_volume_of(temperature, salinity, 0.0);
        volume * wet.map(|layer| state.thickness[[cell, layer]]).sum::<f64>()
    };
    let squares = squared_wavenumbers(input).enumerate().map(|(cell, squared)| GRAVITY * depth(cell) * squared);
    squares.fold(0.0, f64::max).sqrt()
}

/// The greatest |f| that acts on the flow, in 1/s.
pub(crate) fn greatest_coriolis(Input { mesh, vertical, .. }: &Input, settings: &Settings) -> f64 {
    let turns = settings.momentum.vorticity_flux && settings.prescribed.velocity.is_none();
    let wet = mesh.edges.cells.iter().map(|&sides| turns && !vertical.wet_in_all(sides).is_empty());
    wet.zip(&mesh.edges.points.coriolis).filter(|(wet, _)| *wet).fold(0.0, |greatest, (_, f)| f.abs().max(greatest))
}

/// An estimate of the longest step, in s, at which the surface gravity wave, the Coriolis force and the lateral
/// friction are stable. Advection and internal waves are not counted.
pub fn stable_time_step(input: &Input, settings: &Settings) -> f64 {
    // How far each stepper's stable region reaches along the imaginary and the real axis. The midpoint
    // rule amplifies every wave a little, and noticeably beyond the first of these.
    let (oscillation, decay) = match (settings.stepper, settings.splitting.barotropic) {
        (Stepper::ForwardBackward, _) => (2.0, 2.0),
        (Stepper::RungeKutta2, _) => (0.5, 2.0),
        (Stepper::RungeKutta4, _) => (8f64.sqrt(), 2.785),
        (Stepper::SplitExplicitRK2, BarotropicStepper::Implicit(step)) => (step.greatest_turn(), 2.0),
        (Stepper::SplitExplicitRK2 | Stepper::UnsplitRK2, _) => (2.0, 2.0),
    };
    let (Input { mesh, vertical, .. }, momentum, tracers) = (input, &settings.momentum, &settings.tracers);
    let computed = settings.prescribed.velocity.is_none();
    // After substeps, the second pass takes the friction of the mean flow at the end of the step, which halves its limit.
    let is_subcycled =
        settings.splits() && matches!(settings.splitting.barotropic, BarotropicStepper::Subcycled { .. });
    let weight = f64::from(u8::from(computed) + u8::from(is_subcycled));
    let friction = |k2: f64| weight * (momentum.viscosity + momentum.hyperviscosity * k2) * k2;
    let diffusion = |k2: f64| (tracers.diffusivity + tracers.hyperdiffusivity * k2) * k2;

    let at_cells = squared_wavenumbers(input).map(|k2| diffusion(k2).max(friction(k2)));
    let at_vertices = mesh.vertices.edges.rows().zip(&mesh.vertices.area).map(|(sides, area)| {
        let wet = |edge: &usize| !vertical.wet_in_all(mesh.edges.cells[*edge]).is_empty();
        let sides = sides.iter().flatten().map(|e| e.index()).filter(wet);
        friction(2.0 * sides.map(|e| mesh.edges.spacing[e] / mesh.edges.length[e]).sum::<f64>() / area)
    });
    let gravity = if settings.splits() { 0.0 } else { greatest_gravity_frequency(input, settings) };
    // An empty sum is −0, which would turn an unlimited step into −∞.
    let damping = at_cells.chain(at_vertices).map(f64::abs).fold(0.0, f64::max);
    (decay / damping).min(oscillation / gravity.max(greatest_coriolis(input, settings)))
}
