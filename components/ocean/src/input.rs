//! The data that a model starts from, in the order of its mesh. Values at dry points are ignored.

use crate::eos::temperature::{conservative_of_in_situ, conservative_of_potential};
use ndarray::{Array1, Array2};
use omega_mesh::{Cell, Id, Mesh};
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Input {
    pub mesh: Mesh,
    pub vertical: VerticalGrid,
    pub state: State,
    pub forcing: Forcing,
}

#[derive(Clone, Debug)]
pub struct VerticalGrid {
    /// Each cell's wet layers, counted downward from 0. A dry column has an empty range.
    pub wet: Vec<Range<usize>>,
    /// D, in m, positive down.
    pub bottom_depth: Array1<f64>,
    /// h⁰ by cell and layer, in m.
    pub reference_thickness: Array2<f64>,
    /// μ, each layer's share in a change of the column's mass. All zeros count as all ones.
    pub movement_weights: Array1<f64>,
}

#[derive(Clone, Debug)]
pub struct State {
    /// The pseudo-thickness h by cell and layer, in m.
    pub thickness: Array2<f64>,
    /// The normal velocity u by edge and layer, in m/s.
    pub velocity: Array2<f64>,
    /// Any number. [`TEMPERATURE`] and [`SALINITY`] must be among them unless the density is constant.
    pub tracers: Vec<Tracer>,
    /// By cell, in Pa.
    pub surface_pressure: Array1<f64>,
}

/// The name of conservative temperature, in °C.
pub const TEMPERATURE: &str = "Temperature";
/// The name of absolute salinity, in g/kg.
pub const SALINITY: &str = "Salinity";

/// The reference salinity, in g/kg, for each unit of practical salinity (TEOS-10).
pub const GRAMS_PER_PRACTICAL_UNIT: f64 = 35.16504 / 35.0;

/// Which temperature a file holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TemperatureKind {
    InSitu,
    Potential,
    #[default]
    Conservative,
}

impl TemperatureKind {
    /// Θ from such a temperature in °C, with the absolute salinity in g/kg and the pressure in Pa.
    pub fn to_conservative(self, temperature: f64, salinity: f64, pressure: f64) -> f64 {
        match self {
            Self::InSitu => conservative_of_in_situ(salinity, temperature, pressure),
            Self::Potential => conservative_of_potential(salinity, temperature),
            Self::Conservative => temperature,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Tracer {
    pub name: String,
    /// By cell and layer.
    pub values: Array2<f64>,
    /// By cell: the surface value that restoring pulls towards.
    pub restoring_target: Option<Array1<f64>>,
}

#[derive(Clone, Debug, Default)]
pub struct Forcing {
    /// The eastward and the northward stress by cell, in Pa.
    pub wind_stress: Option<[Array1<f64>; 2]>,
}

impl VerticalGrid {
    pub fn layers(&self) -> usize {
        self.reference_thickness.ncols()
    }

    /// The wet layers of a cell that may be missing.
    pub(crate) fn wet_cell(&self, cell: Option<Id<Cell>>) -> Range<usize> {
        cell.map_or(0..0, |cell| self.wet[cell.index()].clone())
    }

    /// The layers in which all the `cells` are wet.
    pub fn wet_in_all(&self, cells: impl IntoIterator<Item = Option<Id<Cell>>>) -> Range<usize> {
        let ranges = cells.into_iter().map(|cell| self.wet_cell(cell));
        ranges.reduce(|a, b| a.start.max(b.start)..a.end.min(b.end)).unwrap_or(0..0)
    }

    /// From the first to the last layer in which any of the `cells` is wet.
    pub(crate) fn hull(&self, cells: impl IntoIterator<Item = Option<Id<Cell>>>) -> Range<usize> {
        let ranges = cells.into_iter().map(|cell| self.wet_cell(cell)).filter(|range| !range.is_empty());
        ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
    }

    /// μ of one layer.
    pub fn movement_weight(&self) -> impl Fn(usize) -> f64 + Sync {
        let unset = self.movement_weights.iter().all(|&weight| weight == 0.0);
        move |layer| if unset { 1.0 } else { self.movement_weights[layer] }
    }
}

impl State {
    pub fn tracer_position(&self, name: &str) -> Option<usize> {
        self.tracers.iter().position(|tracer| tracer.name == name)
    }
}
