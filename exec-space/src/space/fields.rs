//! Making domains and fields, and copying between fields and the host.

use super::Space;
use crate::array::{Array, Storage};
use crate::domain::Domain;
use crate::error::{Error, Result};
use crate::halo::Halo;
use crate::layout::{BLOCK, DomainData, Shape};
use crate::view::Field;
use ndarray::{Array2, ArrayView2};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

impl Space {
    /// A domain with one element for each range of wet layers.
    ///
    /// # Panics
    ///
    /// If there is no layer, or a range reaches beyond the last.
    pub fn domain<L>(
        &self,
        name: &'static str,
        layers: usize,
        wet: impl IntoIterator<Item = Range<usize>>,
    ) -> Result<Domain<L>> {
        self.domain_with_halo(name, layers, wet, None)
    }

    /// One rank's part of a domain. Launches on it keep their results valid by exchanging halos as they need them.
    ///
    /// # Panics
    ///
    /// Like [`Self::domain`], and if the rings are not in order within the elements or lack ring 0.
    pub fn domain_with_halo<L>(
        &self,
        name: &'static str,
        layers: usize,
        wet: impl IntoIterator<Item = Range<usize>>,
        halo: Option<Arc<Halo>>,
    ) -> Result<Domain<L>> {
        // Kernels compare layers as reals.
        Error::check_size(name, (layers as u128, "layers"), (1 << 24, "the most that a column can have"))?;
        assert!(layers > 0, "`{name}` needs a layer");
        let narrow = |range: Range<usize>| {
            assert!(range.is_empty() || range.end <= layers, "`{name}` has a wet layer below its last");
            if range.is_empty() { 0..0 } else { range.start as u32..range.end as u32 }
        };
        let wet: Box<[_]> = wet.into_iter().map(narrow).collect();
        let extent = wet.len();
        let has_rings = |halo: &Arc<Halo>| {
            halo.innermost <= 0 && halo.depth() >= 0 && halo.ring_ends.iter().chain([&extent]).is_sorted()
        };
        assert!(halo.iter().all(has_rings), "the rings of `{name}` do not fit it");
        let block = if layers == 1 && self.engine.has_lanes() { BLOCK } else { 1 };
        let shape = Shape { extent, layers, stride: self.column_length(layers), block };
        Domain::new(name, &self.heap, shape, DomainData { wet, halo })
    }

    /// A field of zeros. It takes no memory until it is used. `name` appears in generated code and errors.
    pub fn field<L, const FLAT: bool>(&self, name: &'static str, on: &Domain<L>) -> Result<Field<L, FLAT>> {
        self.assert_own(&on.ranges);
        Ok(Field { array: Array::zeros(name, on.field_layout(FLAT))?, location: PhantomData })
    }

    /// A field of `value(element, layer)`, which is asked for wet points only.
    pub fn field_from<L, const FLAT: bool>(
        &self,
        name: &'static str,
        on: &Domain<L>,
        value: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Result<Field<L, FLAT>> {
        let mut field = self.field(name, on)?;
        self.fill(&mut field, value)?;
        Ok(field)
    }

    /// Sets every wet point to `value(element, layer)`. In a halo that must be what the neighbour sets.
    pub fn fill<L, const FLAT: bool>(
        &self,
        field: &mut Field<L, FLAT>,
        value: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Result {
        let (array, stride) = (&field.array, field.array.shape.stride);
        array.valid_rings.store(i32::MAX, Ordering::Relaxed);
        self.write_pieces(array, array.shape.extent, &|elements| {
            let mut values = vec![0.0; elements.len() * stride];
            for (element, column) in elements.clone().zip(values.chunks_mut(stride)) {
                array.layout.wet_layers(element).for_each(|layer| column[layer] = value(element, layer));
            }
            // SAFETY: the field is borrowed exclusively, and the pieces do not overlap.
            unsafe { array.write_reals(elements.start, &values) }
        })
    }

    /// Calls `write` on all threads, for ranges that cover the first `extent` elements of `array`.
    pub(super) fn write_pieces(
        &self,
        array: &Storage,
        extent: usize,
        write: &(dyn Fn(Range<usize>) -> Result + Sync),
    ) -> Result {
        let pieces =
            Vec::from_iter(array.layout.shape.pieces(0..if array.allocation().is_skipped { 0 } else { extent }));
        array.allocation().commit()?;
        self.workers.try_each(pieces.len(), &|n| write(pieces[n].clone()))
    }

    /// Copies the wet points of a host mirror, by element and layer, to the field.
    ///
    /// # Panics
    ///
    /// If the shapes differ.
    pub fn deep_copy<L, const FLAT: bool>(&self, field: &mut Field<L, FLAT>, mirror: ArrayView2<f64>) -> Result {
        assert_eq!(mirror.dim(), (field.extent(), field.layers()), "a mirror has the shape of its field");
        self.fill(field, |element, layer| mirror[[element, layer]])
    }

    /// A copy of the field on the host, by element and layer. It waits for the launches before it.
    pub fn mirror<L, const FLAT: bool>(&self, field: &Field<L, FLAT>) -> Result<Array2<f64>> {
        self.assert_own(&field.array);
        let Shape { extent, layers, stride, .. } = field.array.shape;
        let mut values = vec![0.0; extent * stride];
        field.array.read_reals(0, &mut values)?;
        if stride > layers {
            (1..extent).for_each(|n| values.copy_within(n * stride..n * stride + layers, n * layers));
            values.truncate(extent * layers);
            values.shrink_to_fit();
        }
        Ok(Array2::from_shape_vec((extent, layers), values).expect("sized above"))
    }

    /// Calls `visit` on each of the `elements` in turn with all its layers, without a copy of the whole field.
    pub fn read_columns<L, const FLAT: bool>(
        &self,
        field: &Field<L, FLAT>,
        elements: Range<usize>,
        visit: impl FnMut(usize, &[f64]),
    ) -> Result {
        self.assert_own(&field.array);
        field.array.visit(elements, visit)
    }

    /// Like [`Self::read_columns`] on all threads, for as many elements as there are `targets`, each with its own.
    pub fn read_columns_into<L, const FLAT: bool, T: Send>(
        &self,
        field: &Field<L, FLAT>,
        mut targets: &mut [T],
        visit: impl Fn(usize, &[f64], &mut T) + Sync,
    ) -> Result {
        let pieces = field.array.shape.pieces(0..targets.len());
        let pieces = Vec::from_iter(pieces.map(|piece| (Mutex::new(targets.split_off_mut(..piece.len())), piece)));
        self.assert_own(&field.array);
        field.array.allocation().commit()?;
        self.workers.try_each(pieces.len(), &|n| {
            let (targets, piece) = &pieces[n];
            let targets = targets.lock().expect("each task has its own").take().expect("the pieces cover them");
            field
                .array
                .visit(piece.clone(), |element, column| visit(element, column, &mut targets[element - piece.start]))
        })
    }
}
