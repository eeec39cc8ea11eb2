//! The data that a model starts from, in the order of its mesh. Values at dry points are ignored.

use crate::WIND_STRESS;
use ndarray::{Array1, Array2};
use omega_mesh::{Cell, Id, Mesh};
use std::collections::BTreeMap;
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
    /// [`crate::TEMPERATURE`] and [`crate::SALINITY`] must be among the tracers unless the density is constant.
    pub tracers: Vec<Tracer>,
    /// By cell, in Pa.
    pub surface_pressure: Array1<f64>,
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
    /// By the name that a process declares, a value for each cell.
    pub fields: BTreeMap<&'static str, Array1<f64>>,
}

impl Forcing {
    /// Forcing by an eastward and a northward wind stress alone, in Pa.
    pub fn of_wind(stress: [Array1<f64>; 2]) -> Self {
        Self { fields: WIND_STRESS.into_iter().zip(stress).collect() }
    }

    pub fn wind_stress(&self) -> Option<[&Array1<f64>; 2]> {
        Some([self.fields.get(WIND_STRESS[0])?, self.fields.get(WIND_STRESS[1])?])
    }

    /// Fills each missing field among `names` with a zero for each of the `cells`.
    pub fn zero_by_default(&mut self, names: impl IntoIterator<Item = &'static str>, cells: usize) {
        names.into_iter().for_each(|name| _ = self.fields.entry(name).or_insert_with(|| Array1::zeros(cells)));
    }
}

pub(crate) struct LayerFlow {
    pub layer: usize,
    /// The layer's share of a change in the column's mass.
    pub share: f64,
    /// The upward flow through the layer's top and bottom, in m/s.
    pub top: f64,
    pub bottom: f64,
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

    /// The flow through the wet layers of a `cell`, from the top down, if they lose `outflow(layer)` through their sides and
    /// share the column's change of mass as their targets do.
    pub(crate) fn continuity(&self, cell: usize, outflow: impl Fn(usize) -> f64) -> impl Iterator<Item = LayerFlow> {
        let (wet, weight) = (self.wet[cell].clone(), self.movement_weight());
        let moving = move |layer: usize| weight(layer) * self.reference_thickness[[cell, layer]];
        let (all_moving, loss): (f64, f64) = (wet.clone().map(&moving).sum(), wet.clone().map(&outflow).sum());
        wet.scan(0.0, move |rising, layer| {
            let (top, share) = (*rising, moving(layer) / all_moving);
            *rising = top + outflow(layer) - loss * share;
            Some(LayerFlow { layer, share, top, bottom: *rising })
        })
    }

    /// μ of one layer.
    pub fn movement_weight(&self) -> impl Fn(usize) -> f64 + Sync {
        let unset = self.movement_weights.iter().all(|&weight| weight == 0.0);
        move |layer| if unset { 1.0 } else { self.movement_weights[layer] }
    }
}

impl Input {
    /// A field of the forcing by cell, or zeros if it is not given.
    pub fn forcing_or_zeros(&self, name: &str) -> Vec<f64> {
        self.forcing
            .fields
            .get(name)
            .map_or_else(|| vec![0.0; self.mesh.cells.points.count()], |values| values.to_vec())
    }
}

impl State {
    pub fn tracer_position(&self, name: &str) -> Option<usize> {
        self.tracers.iter().position(|tracer| tracer.name == name)
    }
}
