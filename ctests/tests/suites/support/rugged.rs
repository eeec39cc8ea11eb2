//! A small, noisy ocean on a sphere, with coasts, steps, ice shelves, dry columns and columns of one layer.
//! Its input holds NaN wherever it is dry.

use super::case::{Case, Report, unbounded};
use super::random::Random;
use super::spaces::On;
use super::stencils::Stencils;
use ndarray::{Array1, Array2, s};
use omega_mesh::{Mesh, generate};
use omega_physics::Quantity::{self, *};
use omega_physics::{
    BottomDrag, FluxThickness, GRAVITY, REFERENCE_DENSITY, Restoring, SALINITY, Settings, TEMPERATURE,
};
use std::sync::LazyLock;

/// The position of the tracer that is 1 everywhere. Θ and S come before it, and noise after.
pub const UNIFORM: usize = 2;
pub const LAYERS: usize = 7;
/// In m.
const DEPTH: f64 = 700.0;

/// 162 cells, 36 km apart.
pub static GLOBE: LazyLock<Mesh> = LazyLock::new(|| generate::icosahedral(2, 120e3).unwrap());

/// With the [`unbounded`] settings and a short step.
pub fn ocean(seed: u64, layers: usize, tracers: usize) -> Case {
    let mut random = Random(seed);
    ocean_on(GLOBE.cull(|_| !random.chance(0.05)), random.0, layers, tracers)
}

/// The same on another mesh, whose cells must be about as wide.
pub fn ocean_on(mesh: Mesh, seed: u64, layers: usize, tracers: usize) -> Case {
    let mut random = Random(seed);
    let mut case = Case::at_rest(mesh, layers, 1.0);
    case.settings = Settings { time_step: 20.0, ..unbounded() };
    let (shape, middle) = (case.input.state.thickness.dim(), |layer| (layer as f64 + 0.5) / layers as f64);
    let profile = Array1::from_shape_fn(layers, |layer| (0.5 + middle(layer)) * DEPTH / layers as f64);

    let (vertical, state) = (&mut case.input.vertical, &mut case.input.state);
    for cell in 0..shape.0 {
        let end = if random.chance(0.3) { random.below(layers + 1) } else { layers };
        let start = if random.chance(0.15) { random.below(end) } else { 0 };
        vertical.wet[cell] = start..end;
        let unless_dry = if start < end { 1.0 } else { f64::NAN };
        vertical.bottom_depth[cell] = unless_dry * profile.slice(s![..end]).sum();
        let ice = GRAVITY * REFERENCE_DENSITY * profile.slice(s![..start]).sum();
        state.surface_pressure[cell] = unless_dry * (ice + 500.0 * random.noise());
    }
    vertical.movement_weights = Array1::from_shape_fn(layers, |layer| 2.0 - middle(layer));
    let velocity = 0.5 * random.field(state.velocity.dim());

    let stencils = Stencils(&case.input);
    let masked = |value: &dyn Fn(usize) -> f64, noise: Array2<f64>| {
        Array2::from_shape_fn(shape, |(c, k)| if stencils.wet(c, k) { value(k) + noise[[c, k]] } else { f64::NAN })
    };
    let velocity =
        Array2::from_shape_fn(velocity.dim(), |(e, k)| if stencils.open(e, k) { velocity[[e, k]] } else { f64::NAN });
    let reference = masked(&|k| profile[k], Array2::zeros(shape));
    let thickness = &reference * (1.0 + 0.01 * random.field(shape));
    let surface = |random: &mut Random| 0.0 * &case.input.vertical.bottom_depth + random.field((shape.0, 1)).column(0);
    let wind_stress = [0.1 * surface(&mut random), 0.1 * surface(&mut random)];
    let tracers = (0..tracers).map(|position| {
        let noise = random.field(shape);
        let (name, values) = match position {
            0 => (TEMPERATURE.into(), masked(&|k| 15.0 - 8.0 * middle(k), 1.5 * noise)),
            1 => (SALINITY.into(), masked(&|k| 34.5 + 0.3 * middle(k), 0.1 * noise)),
            UNIFORM => ("Uniform".into(), masked(&|_| 1.0, 0.0 * noise)),
            _ => (format!("Dye{position}"), masked(&|_| 0.0, noise)),
        };
        omega_physics::Tracer { name, values, restoring_target: Some(35.0 + surface(&mut random)) }
    });
    case.input.state.tracers = tracers.collect();
    (case.input.state.thickness, case.input.state.velocity) = (thickness, velocity);
    (case.input.vertical.reference_thickness, case.input.forcing) =
        (reference, omega_physics::Forcing::of_wind(wind_stress));
    case
}

/// Every quantity, with those of tracers for Θ or S.
#[rustfmt::skip]
pub const QUANTITIES: [Quantity; 39] = [
    NormalVelocity, PseudoThickness, Tracer(0), Tracer(1), PressureInterface, PressureMid, GeomZInterface, GeomZMid,
    SshCell, PseudoThicknessTarget, SpecVol, BruntVaisalaFreqSq, KineticEnergyCell, VelocityDivCell,
    FluxPseudoThickEdge, MeanPseudoThickEdge, ProvPseudoThickness, RelVortVertex, NormRelVortVertex,
    NormPlanetVortVertex, NormRelVortEdge, NormPlanetVortEdge, VelDel2Edge, VelDel2DivCell, VelDel2RelVortVertex,
    Del2TracerCell(0), Del2TracerCell(1), VerticalPseudoVelocity, TotalVerticalPseudoVelocity, VertFlux(0),
    LowOrderVertFlux(0), VertDiff, VertVisc, GradRichNum, GradRichNumSmoothed, PseudoThicknessTend,
    NormalVelocityTend, TracerTend(0), TracerTend(1),
];

/// An ocean with every explicit term on. S is restored.
pub static CASE: LazyLock<Case> = LazyLock::new(|| {
    let mut case = ocean(1, LAYERS, 2);
    let Settings { thickness, momentum, tracers, sources, .. } = &mut case.settings;
    thickness.flux_thickness = FluxThickness::Upwind;
    (momentum.friction.divergence_factor, momentum.wind.is_on) = (1.5, true);
    momentum.bottom_drag = Some(BottomDrag::Explicit(1e-3));
    tracers.hyperdiffusivity = 1e10;
    sources.restoring = Some(Restoring { tracers: vec![SALINITY.into()], piston_velocity: 1e-4 });
    case
});

/// The [`QUANTITIES`] of its initial state.
pub static REPORT: LazyLock<Report> = LazyLock::new(|| CASE.run(On::All, 0, &QUANTITIES));

pub fn stencils() -> Stencils<'static> {
    Stencils(&CASE.input)
}

/// A quantity of [`REPORT`], by element and layer.
pub fn field(quantity: Quantity) -> impl Fn(usize, usize) -> f64 + Copy {
    let values = &REPORT[quantity];
    move |element, layer| values[[element, layer]]
}

/// Asserts that a quantity of [`REPORT`] is as `expected` where it is defined, and zero or fill elsewhere.
#[track_caller]
pub fn assert_quantity(quantity: Quantity, expected: impl Fn(usize, usize) -> f64) {
    let stencils = stencils();
    // Some are differences of values that are 10⁴ times as large.
    super::compare::assert_field(&format!("{quantity:?}"), &REPORT[quantity], 1e-11, |element, layer| {
        stencils.placeholder(quantity, element, layer).unwrap_or_else(|| expected(element, layer))
    });
}

/// F = ĥu
pub fn flux(e: usize, k: usize) -> f64 {
    field(FluxPseudoThickEdge)(e, k) * field(NormalVelocity)(e, k)
}

/// ∇·F
pub fn outflow(c: usize, k: usize) -> f64 {
    stencils().div(flux, c, k)
}
