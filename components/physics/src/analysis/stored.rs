//! Fields that stay on the space for analysis: running sums of quantities, and data that a driver hands over.

use super::Observable;
use crate::fields::{Parts, Sample, Walls};
use crate::grid::{Elements, Grid};
use crate::{FILL, Quantity};
use exec_space::{At, Domain, Field, Flat, Output, Param, Precision, Real, Result, Space, device, kernel};
use ndarray::Array2;
use omega_mesh::{Cell, Edge, Vertex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Cells,
    Edges,
    Vertices,
}

/// The sum of a field or a statistic over some steps. A point at which it once held [`FILL`] goes on holding it.
#[derive(Clone, Copy, Debug)]
pub struct RunningSum {
    pub(crate) of: Observable,
    /// Its position among the stored fields, or among the sums of statistics.
    pub(crate) number: usize,
    pub(crate) terms: usize,
}

impl RunningSum {
    /// How many fields make up the sum of a field. In single precision a second one holds what the first has lost to
    /// rounding (Kahan's summation), which over a month of steps would be half its digits.
    pub fn term_count(precision: Precision) -> usize {
        if precision == Precision::F32 { 2 } else { 1 }
    }

    /// The fields that add up to the sum, for [`Model::read`]. The sum of a statistic has none.
    pub fn terms(self) -> impl Iterator<Item = Quantity> {
        (0..self.terms).map(move |term| Quantity::Stored(self.number, term))
    }
}

pub enum Stored {
    Cells(Terms<Cell>),
    Edges(Terms<Edge>, Walls),
    Vertices(Terms<Vertex>),
}

/// The [`Parts`] of each term. A list is empty if the quantity lacks that part.
pub struct Terms<L> {
    layers: Vec<Field<L>>,
    flats: FlatSum<L>,
}

/// The terms of a running sum of a flat field. A kernel cannot read the flat field that it writes, so each has two.
pub(super) struct FlatSum<L> {
    pub terms: Vec<Flat<L>>,
    next: Vec<Flat<L>>,
}

impl<L> FlatSum<L> {
    pub fn new(space: &Space, domain: &Domain<L>, terms: Vec<Flat<L>>) -> Result<Self> {
        Ok(Self { next: terms.iter().map(|_| space.field("stored", domain)).collect::<Result<_>>()?, terms })
    }

    /// Follows each launch that has called [`Self::add`].
    pub fn advance(&mut self) {
        std::mem::swap(&mut self.terms, &mut self.next);
    }

    #[device]
    pub fn add(&self, point: At<L>, value: Real, afresh: Param) {
        let old = |term: usize| self.terms.get(term).map_or(Real::zero(), |term| term.at(point));
        for (term, new) in self.next.iter().zip(added([old(0), old(1)], value, afresh)) {
            Output::new(term).set(point, new);
        }
    }
}

/// The form of a stored field, and its terms as output has them. Those that are missing are zero.
struct Contents<'a> {
    has_layers: bool,
    has_flat: bool,
    terms: usize,
    values: &'a [Array2<f64>],
}

impl<'a> Contents<'a> {
    fn like<L>(parts: &Parts<L>, terms: usize, values: &'a [Array2<f64>]) -> Self {
        Self { has_layers: parts.layers.is_some(), has_flat: parts.flat.is_some(), terms, values }
    }
}

impl<L: Copy + Sync> Terms<L> {
    fn new(space: &Space, on: &Elements<L>, domain: &Domain<L>, contents: Contents) -> Result<Self> {
        let (mut layers, mut flats) = (Vec::new(), Vec::new());
        for term in 0..contents.terms {
            let value = |element, column| contents.values.get(term).map_or(0.0, |all| all[[on.index(element), column]]);
            layers.extend(contents.has_layers.then(|| space.field_from("stored", domain, value)).transpose()?);
            let parts = Parts { layers: layers.get(term), flat: None };
            let flat = || space.field_from("stored", domain, |element, _| value(element, parts.flat_column(element)));
            flats.extend(contents.has_flat.then(flat).transpose()?);
        }
        Ok(Self { layers, flats: FlatSum::new(space, domain, flats)? })
    }

    fn count(&self) -> usize {
        self.layers.len().max(self.flats.terms.len())
    }

    fn parts(&self, term: usize) -> Parts<'_, L> {
        Parts { layers: self.layers.get(term), flat: self.flats.terms.get(term) }
    }

    fn add(&mut self, space: &mut Space, domain: &Domain<L>, parts: &Parts<L>, afresh: bool) -> Result {
        let afresh = Param(u8::from(afresh).into());
        if let Some(values) = parts.layers {
            space.parallel_for(domain, add_layers(values, afresh, &self.layers))?;
        }
        if let Some(values) = parts.flat {
            space.parallel_for(domain, add_flat(values, afresh, &self.flats))?;
            self.flats.advance();
        }
        Ok(())
    }
}

impl Stored {
    /// With a row of `values` for each element of the mesh, and one column or one for each layer.
    pub fn new(
        space: &Space,
        Grid { cells, edges, vertices, .. }: &Grid,
        location: Location,
        values: Array2<f64>,
    ) -> Result<Self> {
        let has_layers = values.ncols() > 1;
        let contents = Contents { has_layers, has_flat: !has_layers, terms: 1, values: &[values] };
        Ok(match location {
            Location::Cells => Self::Cells(Terms::new(space, cells, &cells.domain, contents)?),
            Location::Edges => Self::Edges(Terms::new(space, edges, &edges.domain, contents)?, Walls::Undefined),
            Location::Vertices => Self::Vertices(Terms::new(space, vertices, &vertices.domain, contents)?),
        })
    }

    /// A sum of that many `terms` with the form of `sample`, which starts from the `saved` ones.
    pub fn sum_like(space: &Space, grid: &Grid, sample: Sample, terms: usize, saved: &[Array2<f64>]) -> Result<Self> {
        let Grid { cells, edges, vertices, .. } = grid;
        Ok(match sample {
            Sample::Cells(parts) => {
                Self::Cells(Terms::new(space, cells, &cells.domain, Contents::like(&parts, terms, saved))?)
            }
            Sample::Edges(parts, walls) => {
                Self::Edges(Terms::new(space, edges, walls.domain(grid), Contents::like(&parts, terms, saved))?, walls)
            }
            Sample::Vertices(parts) => {
                Self::Vertices(Terms::new(space, vertices, &vertices.domain, Contents::like(&parts, terms, saved))?)
            }
        })
    }

    pub fn add(&mut self, space: &mut Space, grid: &Grid, sample: Sample, afresh: bool) -> Result {
        match (self, sample) {
            (Self::Cells(terms), Sample::Cells(parts)) => terms.add(space, &grid.cells.domain, &parts, afresh),
            (Self::Edges(terms, _), Sample::Edges(parts, walls)) => {
                terms.add(space, walls.domain(grid), &parts, afresh)
            }
            (Self::Vertices(terms), Sample::Vertices(parts)) => terms.add(space, &grid.vertices.domain, &parts, afresh),
            _ => unreachable!("a sum has the form of its quantity"),
        }
    }

    pub fn terms(&self) -> usize {
        match self {
            Self::Cells(terms) => terms.count(),
            Self::Edges(terms, _) => terms.count(),
            Self::Vertices(terms) => terms.count(),
        }
    }

    pub fn sample(&self, term: usize) -> Sample<'_> {
        match self {
            Self::Cells(terms) => Sample::Cells(terms.parts(term)),
            Self::Edges(terms, walls) => Sample::Edges(terms.parts(term), *walls),
            Self::Vertices(terms) => Sample::Vertices(terms.parts(term)),
        }
    }
}

/// A sum, and what it has lost to rounding, after one more `value`.
#[device]
fn added(terms: [Real; 2], value: Real, afresh: Param) -> [Real; 2] {
    let afresh = Real::from(afresh).gt(0.0);
    let (sum, corrected) = (afresh.select(0.0, terms[0]), value + afresh.select(0.0, terms[1]));
    let (next, undefined) = (sum + corrected, value.equals(FILL) | sum.equals(FILL));
    [undefined.select(FILL, next), undefined.select(0.0, corrected - (next - sum))]
}

#[kernel]
fn add_layers<L>(point: At<L>, values: &Field<L>, afresh: Param, terms: &mut [Field<L>]) {
    let old = |term: usize| terms.each().get(term).map_or(Real::zero(), |term| term.at(point));
    for (term, new) in terms.each().iter().zip(added([old(0), old(1)], values.at(point), afresh)) {
        term.set(point, new);
    }
}

#[kernel]
fn add_flat<L>(point: At<L>, values: &Flat<L>, afresh: Param, sum: &FlatSum<L>) {
    sum.add(point, values.at(point), afresh);
}
