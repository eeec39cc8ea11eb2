//! A quantity as fields on the space, and as output has it: in the order of the mesh, and filled where undefined.

use crate::FILL;
use crate::grid::{Elements, Grid};
use exec_space::{AnyField, Domain, Field, Flat, Result, Space};
use ndarray::Array2;
use omega_mesh::{Cell, Edge, Vertex};

/// A quantity in layers has `layers`, and one without them `flat`. One on interfaces has both: its values at
/// the top of each layer, and on the sea floor. A wet point at which it is undefined holds [`FILL`].
#[derive(Clone, Copy)]
pub struct Parts<'a, L> {
    pub layers: Option<&'a Field<L>>,
    pub flat: Option<&'a Flat<L>>,
}

#[derive(Clone, Copy)]
pub enum Sample<'a> {
    Cells(Parts<'a, Cell>),
    Edges(Parts<'a, Edge>, Walls),
    Vertices(Parts<'a, Vertex>),
}

/// The value of an edge quantity on walls, where only one side is wet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Walls {
    Zero,
    Undefined,
    /// The field's domain includes the walls, and holds computed values there.
    Included,
}

impl Walls {
    pub fn domain(self, grid: &Grid) -> &Domain<Edge> {
        if self == Self::Included { &grid.edges_with_walls } else { &grid.edges.domain }
    }
}

impl<'a, L> From<&'a Field<L>> for Parts<'a, L> {
    fn from(field: &'a Field<L>) -> Self {
        Self { layers: Some(field), flat: None }
    }
}

impl<'a, L> From<&'a Flat<L>> for Parts<'a, L> {
    fn from(field: &'a Flat<L>) -> Self {
        Self { layers: None, flat: Some(field) }
    }
}

impl<'a, const FLAT: bool> From<&'a Field<Cell, FLAT>> for Sample<'a>
where
    Parts<'a, Cell>: From<&'a Field<Cell, FLAT>>,
{
    fn from(field: &'a Field<Cell, FLAT>) -> Self {
        Self::Cells(field.into())
    }
}

impl<'a> From<&'a Field<Edge>> for Sample<'a> {
    fn from(field: &'a Field<Edge>) -> Self {
        Self::Edges(field.into(), Walls::Zero)
    }
}

impl<'a, L: Copy + Sync> Parts<'a, L> {
    fn fields(self) -> Vec<&'a dyn AnyField> {
        self.layers.map(|field| field as _).into_iter().chain(self.flat.map(|field| field as _)).collect()
    }

    fn download(&self, space: &Space, on: &Elements<L>, dry: f64) -> Result<Array2<f64>> {
        let mut values = match (self.layers, self.flat) {
            (Some(layers), flat) => on.download(space, layers, (dry, flat.is_some().into()))?,
            (None, Some(flat)) => return on.download(space, flat, (FILL, 0)),
            (None, None) => Array2::from_elem((on.domain.extent(), 1), FILL),
        };
        if let Some(flat) = self.flat {
            space.read_columns(flat, 0..flat.extent(), |element, value| {
                if !flat.wet_layers(element).is_empty() {
                    values[[on.index(element), self.flat_column(element)]] = value[0];
                }
            })?;
        }
        Ok(values)
    }

    /// The column of the output array that holds an element's value of `flat`.
    pub fn flat_column(&self, element: usize) -> usize {
        self.layers.map_or(0, |layers| layers.wet_layers(element).end)
    }
}

impl<'a> Sample<'a> {
    pub fn fields(self) -> Vec<&'a dyn AnyField> {
        match self {
            Self::Cells(parts) => parts.fields(),
            Self::Edges(parts, _) => parts.fields(),
            Self::Vertices(parts) => parts.fields(),
        }
    }

    pub fn download(&self, space: &Space, grid: &Grid) -> Result<Array2<f64>> {
        match self {
            Self::Cells(parts) => parts.download(space, &grid.cells, FILL),
            Self::Vertices(parts) => parts.download(space, &grid.vertices, FILL),
            Self::Edges(parts, Walls::Undefined) => parts.download(space, &grid.edges, FILL),
            Self::Edges(parts, walls) => {
                let mut values = parts.download(space, &grid.edges, if *walls == Walls::Zero { 0.0 } else { FILL })?;
                grid.edge_hull.fill_outside(&mut values);
                Ok(values)
            }
        }
    }
}
