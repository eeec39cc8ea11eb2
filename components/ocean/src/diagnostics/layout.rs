//! Fields as output has them: in the order of the mesh, on all interfaces, and filled where undefined.

use crate::grid::Grid;
use crate::{FILL, VerticalGrid};
use exec_space::{Field, Result, Space};
use ndarray::{Array2, ArrayViewMut1};
use omega_mesh::{Cell, Edge, Id, Vertex};
use std::ops::Range;

impl Grid {
    pub(super) fn read_cells<const FLAT: bool>(&self, space: &Space, field: &Field<Cell, FLAT>) -> Result<Array2<f64>> {
        self.cells.download(space, field, (FILL, 0))
    }

    /// A field that is held at the top of each layer. `complete` is given each wet cell's index, its
    /// wet layers and its interfaces, and sets the last of those.
    pub(super) fn read_interfaces(
        &self,
        space: &Space,
        field: &Field<Cell>,
        complete: impl Fn(usize, Range<usize>, ArrayViewMut1<f64>),
    ) -> Result<Array2<f64>> {
        let mut values = self.cells.download(space, field, (FILL, 1))?;
        for element in (0..field.extent()).filter(|&element| !field.wet_layers(element).is_empty()) {
            let cell = self.cells.index(element);
            complete(cell, field.wet_layers(element), values.row_mut(cell));
        }
        Ok(values)
    }

    /// One that is zero at the sea floor.
    pub(super) fn read_fluxes(&self, space: &Space, field: &Field<Cell>) -> Result<Array2<f64>> {
        self.read_interfaces(space, field, |_, wet, mut column| column[wet.end] = 0.0)
    }

    /// `on_walls` is the value where one side alone is wet, unless the field has one there.
    pub(super) fn read_edges(&self, space: &Space, field: &Field<Edge>, on_walls: f64) -> Result<Array2<f64>> {
        let mut values = self.edges.download(space, field, (on_walls, 0))?;
        self.edge_hull.fill_outside(&mut values);
        Ok(values)
    }

    pub(super) fn read_vertices(&self, space: &Space, field: &Field<Vertex>) -> Result<Array2<f64>> {
        let mut values = self.vertices.download(space, field, (FILL, 0))?;
        self.vertex_hull.fill_outside(&mut values);
        Ok(values)
    }
}

/// For each edge or vertex of the mesh, the layers in which any of its cells is wet.
pub struct Hull {
    /// From the first such layer to the last.
    spans: Vec<Range<u32>>,
    /// Each element and layer within a span at which all are dry: below one cell's sea floor and above another's ice.
    gaps: Vec<[usize; 2]>,
}

impl Hull {
    pub fn new<Cells>(vertical: &VerticalGrid, elements: impl Iterator<Item = Cells>) -> Self
    where
        Cells: IntoIterator<Item = Option<Id<Cell>>> + Clone,
    {
        let (mut spans, mut gaps) = (Vec::new(), Vec::new());
        for (index, cells) in elements.enumerate() {
            let span = vertical.hull(cells.clone());
            let ranges = || cells.clone().into_iter().map(|cell| vertical.wet_cell(cell));
            if ranges().any(|wet| !wet.is_empty() && wet.start > span.start) {
                let dry = span.clone().filter(|layer| !ranges().any(|wet| wet.contains(layer)));
                gaps.extend(dry.map(|layer| [index, layer]));
            }
            spans.push(span.start as u32..span.end as u32);
        }
        Self { spans, gaps }
    }

    pub fn span(&self, index: usize) -> Range<usize> {
        self.spans[index].start as usize..self.spans[index].end as usize
    }

    fn fill_outside(&self, values: &mut Array2<f64>) {
        for (index, mut column) in values.rows_mut().into_iter().enumerate() {
            let span = self.span(index);
            (0..span.start).chain(span.end..column.len()).for_each(|layer| column[layer] = FILL);
        }
        self.gaps.iter().for_each(|&point| values[point] = FILL);
    }
}
