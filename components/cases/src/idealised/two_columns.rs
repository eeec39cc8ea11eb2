//! Two columns side by side, between which the pressure force is known exactly.
//!
//! X is the distance east of their common edge in km, and z̃ the pseudo-height.

use super::plane::Plane;
use super::setup::{Position, Setup};
use super::vertical::{Column, PASCALS_PER_METRE};
use omega_physics::{Eos, GRAVITY, REFERENCE_DENSITY};

/// The pseudo-depth that the reference layers fill, in m.
pub const PSEUDO_DEPTH: f64 = 576.0;
const DEPTH: f64 = 500.0;

/// −z̃ at the nodes of the profiles.
const NODES: [f64; 5] = [0.0, 48.0, 144.0, 288.0, 576.0];
/// Θ and S at X = 0, and what their gradient adds for each km.
const PROFILES: [[f64; 5]; 2] = [[22.0, 20.0, 14.0, 8.0, 5.0], [35.6, 35.4, 35.0, 34.8, 34.75]];
const PER_KM: [[f64; 5]; 2] = [[3.0, 1.0, 0.3, 0.2, 0.1], [0.8, 0.5, 0.3, 0.2, 0.1]];

/// What differs between the columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gradient {
    Temperature,
    Salinity,
    SurfacePressure,
    /// The pseudo-depth of the layers, which must drive no flow.
    Layers,
}

impl Gradient {
    fn active_tracers(self, east: f64, z: f64) -> [f64; 2] {
        [(0, Self::Temperature), (1, Self::Salinity)].map(|(tracer, varies)| {
            let east = if self == varies { east } else { 0.0 };
            monotone_cubic(std::array::from_fn(|node| PROFILES[tracer][node] + east * PER_KM[tracer][node]), -z)
        })
    }

    /// In Pa.
    fn surface_pressure(self, east: f64) -> f64 {
        if self == Self::SurfacePressure { 8.99e5 + 8.99e3 * east } else { 0.0 }
    }
}

pub fn setup(plane: Plane, gradient: Gradient) -> Setup {
    let east = move |at: Position| (at.x - plane.centre()[0]) / 1e3;
    let column = move |at| {
        let surface_pressure = gradient.surface_pressure(east(at));
        let reference_excess = if gradient == Gradient::Layers { -0.5 * east(at) } else { 0.0 };
        Column {
            depth: DEPTH,
            surface_height: -surface_pressure / PASCALS_PER_METRE,
            surface_pressure,
            reference_excess,
        }
    };
    Setup {
        column: Box::new(column),
        ..Setup::at_rest(DEPTH, move |at, level| gradient.active_tracers(east(at), level.z))
    }
}

/// The cubic through `values` at the [`NODES`] that has no extremum between them: Fritsch and Butland (1984),
/// doi:10.1137/0905021, with three-point slopes at the ends.
fn monotone_cubic(values: [f64; 5], at: f64) -> f64 {
    let width = |piece: usize| NODES[piece + 1] - NODES[piece];
    let secant = |piece: usize| (values[piece + 1] - values[piece]) / width(piece);
    let end_slope = |end: usize, next: usize| {
        let slope = secant(end) + width(end) * (secant(end) - secant(next)) / (width(end) + width(next));
        if slope * secant(end) <= 0.0 {
            0.0
        } else if secant(end) * secant(next) <= 0.0 && slope.abs() > 3.0 * secant(end).abs() {
            3.0 * secant(end)
        } else {
            slope
        }
    };
    let slope = |node: usize| match node {
        0 => end_slope(0, 1),
        4 => end_slope(3, 2),
        _ if secant(node - 1) * secant(node) <= 0.0 => 0.0,
        _ => {
            let (before, after) = (2.0 * width(node) + width(node - 1), width(node) + 2.0 * width(node - 1));
            (before + after) / (before / secant(node - 1) + after / secant(node))
        }
    };
    let piece = NODES[1..4].partition_point(|&node| node <= at);
    let t = ((at - NODES[piece]) / width(piece)).clamp(0.0, 1.0);
    let [start, end] = [piece, piece + 1].map(|node| slope(node) - secant(piece));
    values[piece] + width(piece) * t * (secant(piece) + (1.0 - t) * ((1.0 - t) * start - t * end))
}

/// The exact eastward acceleration at X = 0, in m/s², as a mean between each two `interfaces`. Those are z̃, from the
/// surface z̃ₛ down. With a prime for ∂/∂x, and η = z̃ₛ:
///
/// ```text
/// −g [η′ − ρ₀ α(z̃ₛ) z̃ₛ′ + ρ₀ ∫ from z̃ₛ to z̃ of α′ dz̃]
/// ```
pub fn layer_accelerations(gradient: Gradient, eos: Eos, interfaces: &[f64]) -> Vec<f64> {
    /// The derivatives are differences over twice this many km.
    const STEP: f64 = 1e-3;
    /// Simpson's rule takes this many intervals in a layer.
    const INTERVALS: usize = 16;
    let volume = |east: f64, z: f64| {
        let [temperature, salinity] = gradient.active_tracers(east, z);
        REFERENCE_DENSITY * eos.specific_volume_of(temperature, salinity, -PASCALS_PER_METRE * z)
    };
    let derivative = |of: &dyn Fn(f64) -> f64| (of(STEP) - of(-STEP)) / (2e3 * STEP);
    let surface = |east: f64| -gradient.surface_pressure(east) / PASCALS_PER_METRE;
    let mut at_top = derivative(&surface) * (1.0 - volume(0.0, surface(0.0)));
    let layers = interfaces.windows(2).map(|ends| {
        let (mut whole, mut mean, span) = (0.0, 0.0, ends[1] - ends[0]);
        for node in 0..=INTERVALS {
            let share = node as f64 / INTERVALS as f64;
            let weight = if node % INTERVALS == 0 { 1.0 } else { [2.0, 4.0][node % 2] } / (3 * INTERVALS) as f64;
            let part = weight * span * derivative(&|east| volume(east, ends[0] + share * span));
            // What is added at one depth is felt in all of the layer below it.
            (whole, mean) = (whole + part, mean + (1.0 - share) * part);
        }
        let acceleration = -GRAVITY * (at_top + mean);
        at_top += whole;
        acceleration
    });
    layers.collect()
}
