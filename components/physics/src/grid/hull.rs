//! The layers in which an edge or a vertex touches water.

use crate::{FILL, VerticalGrid};
use ndarray::Array2;
use omega_mesh::{Cell, Id};
use std::ops::Range;

/// For each edge or vertex of the mesh, the layers in which any of its cells is wet.
pub struct Hull {
    /// From the first such layer to the last.
    spans: Vec<Range<u32>>,
    /// Each (element, layer) within a span where all its cells are dry: below one's sea floor and above another's ice.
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

    /// The hull on a grid of one layer, which is wet wherever any layer is.
    pub fn flattened(&self) -> Self {
        Self { spans: self.spans.iter().map(|span| 0..u32::from(!span.is_empty())).collect(), gaps: Vec::new() }
    }

    pub fn span(&self, index: usize) -> Range<usize> {
        self.spans[index].start as usize..self.spans[index].end as usize
    }

    pub fn fill_outside(&self, values: &mut Array2<f64>) {
        for (index, mut column) in values.rows_mut().into_iter().enumerate() {
            let span = self.span(index);
            (0..span.start).chain(span.end..column.len()).for_each(|layer| column[layer] = FILL);
        }
        self.gaps.iter().for_each(|&point| values[point] = FILL);
    }
}
