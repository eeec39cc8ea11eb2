//! The initial state and the forcing of a case, as functions of position.

use super::vertical::{Column, Level};
use omega_mesh::Points;
use omega_physics::Eos;

/// The salinity of every case that has no other, in g/kg.
pub const STANDARD_SALINITY: f64 = 35.0;
/// Omega knows the first three.
pub const PASSIVE_TRACERS: [&str; 4] = ["Debug1", "Debug2", "Debug3", "Correlated"];

/// x and y in m on a plane, and the angles in radians on a sphere.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub x: f64,
    pub y: f64,
    pub latitude: f64,
    pub longitude: f64,
}

impl Position {
    pub fn all<L>(points: &Points<L>) -> impl Iterator<Item = Self> {
        let Points { x, y, latitude, longitude, .. } = points;
        (0..points.count()).map(|at| Self { x: x[at], y: y[at], latitude: latitude[at], longitude: longitude[at] })
    }
}

/// A value at each position, and one that also varies with the height z in m.
type Horizontal<T> = Box<dyn Fn(Position) -> T>;
type Spatial<T> = Box<dyn Fn(Position, f64) -> T>;

pub struct Setup {
    pub column: Horizontal<Column>,
    /// Θ and S.
    pub active_tracers: Box<dyn Fn(Position, Level) -> [f64; 2]>,
    /// The values of the first few of [`PASSIVE_TRACERS`].
    pub passive_tracers: Vec<Spatial<f64>>,
    /// Eastward and northward, in m/s, at the middle of a reference layer.
    pub flow: Spatial<[f64; 2]>,
    /// In Pa.
    pub zonal_wind_stress: Horizontal<f64>,
    /// The equation of state that turns the initial heights into pseudo-thickness, if it is not that of the run.
    pub eos: Option<Eos>,
    /// The movement weight of each layer but the top one, whose weight is 1.
    pub deep_movement_weight: f64,
}

impl Setup {
    /// Water at rest over a flat bottom, with no wind and no passive tracer.
    pub fn at_rest(depth: f64, active_tracers: impl Fn(Position, Level) -> [f64; 2] + 'static) -> Self {
        Self {
            column: Box::new(move |_| Column::of_depth(depth)),
            active_tracers: Box::new(active_tracers),
            passive_tracers: Vec::new(),
            flow: Box::new(|_, _| [0.0; 2]),
            zonal_wind_stress: Box::new(|_| 0.0),
            eos: None,
            deep_movement_weight: 1.0,
        }
    }

    /// An ocean at rest with one `temperature` throughout.
    pub fn uniform(depth: f64, temperature: f64) -> Self {
        Self::at_rest(depth, move |_, _| [temperature, STANDARD_SALINITY])
    }
}
