//! The cells, the edges or the vertices of a rank's mesh, in their order on the space.

use exec_space::{Domain, Field, Flat, Halo, Plan, RangePolicy, Result, Space};
use ndarray::{Array2, ArrayView2};
use omega_decomp::{Part, Source};
use omega_mesh::{Id, Points, Rings};
use std::ops::Range;
use std::sync::Arc;

/// How one kind of element is ordered and shared between the ranks.
pub(super) struct Distribution<'a, L> {
    pub points: &'a Points<L>,
    /// The order along a space-filling curve, which keeps neighbours close.
    pub order: Vec<Id<L>>,
    pub rings: &'a [i32],
    pub sources: &'a [Source<L>],
    /// The last ring whose elements have all their cells, if there is a halo.
    pub depth: Option<i32>,
}

/// An *element* is a position on the space, an [`Id`] one in the mesh.
pub struct Elements<L> {
    pub domain: Domain<L>,
    order: Vec<Id<L>>,
    positions: Vec<u32>,
    /// For each [`Id`], whether it has a wet layer.
    wet: Vec<bool>,
    pub(crate) owned: Range<usize>,
}

impl<'a, L> From<&'a Elements<L>> for RangePolicy<'a, L> {
    fn from(elements: &'a Elements<L>) -> Self {
        (&elements.domain).into()
    }
}

impl<L: Copy + Sync + Ord> Elements<L> {
    /// `wet` gives the wet layers by position in the mesh. Collective.
    pub(super) fn new(
        space: &Space,
        name: &'static str,
        layers: usize,
        part: &Part,
        Distribution { points, mut order, rings, sources, depth }: Distribution<L>,
        wet: impl Fn(usize) -> Range<usize>,
    ) -> Result<Self> {
        // The sort is stable, so each ring keeps the order of the curve, and ring 0 has its owned elements first.
        let ring = |id: &Id<L>| rings[id.index()];
        order.sort_by_key(ring);
        let mut positions = vec![0; order.len()];
        (0..).zip(&order).for_each(|(element, id)| positions[id.index()] = element);
        let halo = depth.map(|depth| {
            let ring_ends = (Rings::INNERMOST..=depth).map(|last| order.partition_point(|id| ring(id) <= last));
            let elements = positions.iter().map(|&element| element as usize);
            let element = |id| positions[points.owned_position(id).expect("a rank is asked for its own")] as usize;
            let sources = elements.skip(points.owned).zip(sources.iter().copied());
            part.ranks.connect(Rings::INNERMOST, ring_ends.collect(), sources, element)
        });
        let domain = space.domain_with_halo(name, layers, order.iter().map(|id| wet(id.index())), halo)?;
        let wet = (0..order.len()).map(|index| !wet(index).is_empty()).collect();
        Ok(Self { domain, order, positions, wet, owned: 0..points.owned })
    }
}

impl<L: Copy + Sync> Elements<L> {
    /// The domain of whole columns: one layer, which is wet if any layer of the column is.
    pub fn flat_domain(&self, space: &Space, name: &'static str, halo: Option<Arc<Halo>>) -> Result<Domain<L>> {
        space.domain_with_halo(name, 1, self.order.iter().map(|&id| 0..self.is_wet(id).into()), halo)
    }

    pub(super) fn flattened(&self, space: &Space, name: &'static str) -> Result<Self> {
        let Self { domain, order, positions, wet, owned } = self;
        let domain = self.flat_domain(space, name, domain.halo().cloned())?;
        Ok(Self { domain, order: order.clone(), positions: positions.clone(), wet: wet.clone(), owned: owned.clone() })
    }

    /// The owned elements, without the halo.
    pub fn owned(&self) -> RangePolicy<'_, L> {
        self.domain.over(std::slice::from_ref(&self.owned))
    }

    /// Where `element` is in the mesh.
    pub fn index(&self, element: usize) -> usize {
        self.order[element].index()
    }

    pub fn element(&self, id: Id<L>) -> usize {
        self.positions[id.index()] as usize
    }

    pub fn is_wet(&self, id: Id<L>) -> bool {
        self.wet[id.index()]
    }

    pub fn zeros<const FLAT: bool>(&self, space: &Space, name: &'static str) -> Result<Field<L, FLAT>> {
        space.field(name, &self.domain)
    }

    /// A field that has memory only while the `plan` needs it.
    pub fn scratch<'a, const FLAT: bool>(&self, plan: &Plan<'a>, name: &'static str) -> &'a Field<L, FLAT> {
        plan.scratch(name, &self.domain)
    }

    /// A flat field of `value(index in the mesh)`.
    pub fn flat(&self, space: &Space, name: &'static str, value: impl Fn(usize) -> f64 + Sync) -> Result<Flat<L>> {
        space.field_from(name, &self.domain, |element, _| value(self.index(element)))
    }

    /// A field of `values`, which are in the order of the mesh.
    pub fn upload(&self, space: &Space, name: &'static str, values: ArrayView2<f64>) -> Result<Field<L>> {
        space.field_from(name, &self.domain, |element, layer| values[[self.index(element), layer]])
    }

    /// The field in the order of the mesh, with `dry` at dry points and in `spare` more columns.
    pub fn download<const FLAT: bool>(
        &self,
        space: &Space,
        field: &Field<L, FLAT>,
        (dry, spare): (f64, usize),
    ) -> Result<Array2<f64>> {
        let width = field.layers() + spare;
        let mut values = vec![0.0; field.extent() * width];
        if width == 1 {
            let mirror = space.mirror(field)?.into_raw_vec_and_offset().0;
            for (value, &element) in values.iter_mut().zip(&self.positions) {
                *value = if field.wet_layers(element as usize).is_empty() { dry } else { mirror[element as usize] };
            }
        } else {
            // All threads write, to spread the page faults of the new array.
            let mut rows = Vec::from_iter((0..field.extent()).map(|_| &mut [][..]));
            values.chunks_mut(width).zip(&self.positions).for_each(|(row, &element)| rows[element as usize] = row);
            space.read_columns_into(field, &mut rows, |element, column, row| {
                let wet = field.wet_layers(element);
                row.fill(dry);
                row[wet.clone()].copy_from_slice(&column[wet]);
            })?;
        }
        Ok(Array2::from_shape_vec((field.extent(), width), values).expect("sized above"))
    }
}
