//! The ocean's equations.

#![forbid(unsafe_code)]

mod input;
mod settings;

pub use input::*;
pub use settings::*;

use exec_space::Space;
use ndarray::Array2;

pub const GRAVITY: f64 = 9.80665;
pub const REFERENCE_DENSITY: f64 = 1026.0;
/// What output holds where a field is not defined: NetCDF's default.
pub const FILL: f64 = 9.969_209_968_386_869e36;

/// Something that the model can report. A number is the position of a tracer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    NormalVelocity,
    PseudoThickness,
    Tracer(usize),
    PressureInterface,
    PressureMid,
    GeomZInterface,
    GeomZMid,
    SshCell,
    PseudoThicknessTarget,
    SpecVol,
    BruntVaisalaFreqSq,
    KineticEnergyCell,
    VelocityDivCell,
    FluxPseudoThickEdge,
    MeanPseudoThickEdge,
    ProvPseudoThickness,
    RelVortVertex,
    NormRelVortVertex,
    NormPlanetVortVertex,
    NormRelVortEdge,
    NormPlanetVortEdge,
    VelDel2Edge,
    VelDel2DivCell,
    VelDel2RelVortVertex,
    Del2TracerCell(usize),
    VerticalPseudoVelocity,
    TotalVerticalPseudoVelocity,
    VertFlux(usize),
    LowOrderVertFlux(usize),
    VertDiff,
    VertVisc,
    GradRichNum,
    GradRichNumSmoothed,
    PseudoThicknessTend,
    NormalVelocityTend,
    TracerTend(usize),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A bad or missing value in the [`Input`]. `variable` is its name in Omega's files.
    #[error("{variable}: {problem}")]
    Input { variable: String, problem: String },
    /// [`Settings`] that contradict each other or the input. `key` is as in Omega's config, `Section.Key`.
    #[error("{key}: {problem}")]
    Settings { key: &'static str, problem: String },
    #[error(transparent)]
    State(Violation),
    #[error(transparent)]
    Space(#[from] exec_space::Error),
}

/// A value that the check after a step found. Cells and layers count from 1, as in files.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{field} is {value} at cell {cell}, layer {layer}, after step {step}")]
pub struct Violation {
    pub field: String,
    pub value: f64,
    pub cell: usize,
    pub layer: usize,
    pub step: u64,
    /// NaN, infinite or a negative thickness, as against merely out of range.
    pub broken: bool,
}

/// Sums over the owned cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Totals {
    /// ρ₀ Σ A h, in kg.
    pub mass: f64,
    /// For each tracer ρ₀ Σ A h φ, and ρ₀ Σ A h |φ| as the scale of its drift.
    pub tracers: Vec<[f64; 2]>,
}

pub struct Model;

#[allow(unused_variables)]
impl Model {
    /// Checks the input and the settings, and copies the input to the space.
    pub fn new(space: Space, input: &Input, settings: &Settings) -> Result<Self, Error> {
        unimplemented!()
    }
    /// Advances from `time`, in seconds since the start time, by one step, and waits for it.
    /// Returns the findings that do not stop the run; each kind is returned once in the model's life.
    pub fn step(&mut self, time: f64) -> Result<Vec<Violation>, Error> {
        unimplemented!()
    }
    /// The quantities of the present state, which is that of `time`, each by element and layer in the
    /// order of the mesh, with [`FILL`] where undefined. Interface fields have one more column; `SshCell` has one.
    pub fn read(&mut self, quantities: &[Quantity], time: f64) -> Result<Vec<Array2<f64>>, Error> {
        unimplemented!()
    }
    pub fn totals(&mut self) -> Result<Totals, Error> {
        unimplemented!()
    }
    pub fn space(&mut self) -> &mut Space {
        unimplemented!()
    }
}

/// An estimate of the longest step, in s, at which the surface gravity wave and the lateral friction are stable.
#[allow(unused_variables)]
pub fn stable_time_step(input: &Input, settings: &Settings) -> f64 {
    unimplemented!()
}

impl Eos {
    /// α in m³/kg from Θ in °C, S in g/kg and p in Pa, on the host.
    #[allow(unused_variables)]
    pub fn specific_volume_of(self, temperature: f64, salinity: f64, pressure: f64) -> f64 {
        unimplemented!()
    }
}
