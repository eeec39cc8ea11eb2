//! Chosen columns of several fields, packed into one buffer that the host can send or fill.
//!
//! On a device the buffer has a pinned copy on the host, and copies between the two run beside the kernels.

use super::Space;
use crate::array::{Array, Storage};
use crate::domain::Domain;
use crate::engine::Packing;
use crate::error::{Error, Result};
use crate::layout::{Layout, Shape};
use crate::memory::{Allocation, Staging};
use crate::view::Field;
use std::marker::PhantomData;
use std::sync::Arc;

/// Which columns go where in a halo buffer. Each takes its wet layers from every one of some fields in turn.
pub struct PackList<L> {
    /// See [`Packing::list`].
    entries: Array,
    fields: usize,
    /// The number of values packed from each field.
    points: usize,
    /// The least length of a halo buffer for this list, in values.
    reach: usize,
    /// The id of the fields' layout.
    layout: u64,
    location: PhantomData<fn(L)>,
}

/// A message buffer of values in the space's precision.
pub struct HaloBuffer {
    allocation: Allocation,
    pub(super) staging: Option<Box<dyn Staging>>,
    bytes: usize,
}

impl HaloBuffer {
    /// The same memory as a buffer of `len` values, if it is enough.
    pub(super) fn with_length(self, len: usize) -> Option<Self> {
        let bytes = len * self.allocation.heap.precision.bytes();
        (bytes <= self.allocation.bytes).then_some(Self { bytes, ..self })
    }

    fn copy(&mut self, to_host: bool) -> Result {
        let staging = self.staging.as_mut().filter(|_| self.bytes > 0);
        staging.map_or(Ok(()), |staging| staging.copy(self.bytes, to_host))
    }

    /// The bytes on the host, once the last [`Self::fetch`] or [`Self::deliver`] has ended.
    pub fn bytes(&mut self) -> Result<&mut [u8]> {
        Ok(match &mut self.staging {
            Some(staging) => &mut staging.host()?[..self.bytes],
            // SAFETY: the allocation has that many bytes, and this borrows it exclusively.
            None => unsafe { std::slice::from_raw_parts_mut(self.allocation.buffer.host_start(), self.bytes) },
        })
    }

    /// Starts to bring what has been packed to the host. Later launches do not wait for that.
    pub fn fetch(&mut self) -> Result {
        self.copy(true)
    }

    /// Starts to take the host's bytes to where they are unpacked, without waiting for earlier launches.
    pub fn deliver(&mut self) -> Result {
        self.copy(false)
    }
}

/// Pack lists and generated code count the values of a halo buffer in 32 bits.
fn check_length(name: &'static str, values: u128) -> Result {
    Error::check_size(name, (values, "values"), (i32::MAX as u64, "the most that a halo buffer can hold"))
}

impl Space {
    /// A halo buffer of `len` zeros.
    pub fn halo_buffer(&self, name: &'static str, len: usize) -> Result<HaloBuffer> {
        check_length(name, len as u128)?;
        let size = self.precision().bytes();
        let allocation = self.heap.allocate(name, None, vec![len.max(1) * size])?;
        allocation.commit()?;
        Ok(HaloBuffer { staging: allocation.buffer.staging()?, allocation, bytes: len * size })
    }

    /// A list for `fields` fields on `domain`. Each of the `columns` is an element and its offset in the buffer.
    pub fn pack_list<L>(
        &self,
        name: &'static str,
        (domain, fields): (&Domain<L>, usize),
        columns: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<PackList<L>> {
        self.pack_list_like(name, &domain.layout, fields, columns)
    }

    /// A pack list for fields with this layout.
    pub(super) fn pack_list_like<L>(
        &self,
        name: &'static str,
        layout: &Layout,
        fields: usize,
        columns: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<PackList<L>> {
        let (mut entries, mut points, mut reach) = (Vec::new(), 0, 0);
        for (element, offset) in columns {
            let wet = layout.wet_layers(element);
            check_length(name, offset as u128 + fields as u128 * wet.len() as u128)?;
            (points, reach) = (points + wet.len(), reach.max(offset + fields * wet.len()));
            entries.extend([element, wet.start, wet.len(), offset].map(|n| n as u32));
        }
        let shape = Shape { extent: entries.len() / 4, layers: 1, stride: 4, block: 1 };
        let entries = Array::of_ranges(name, &self.heap, shape, &entries)?;
        Ok(PackList { entries, fields, points, reach, layout: layout.id, location: PhantomData })
    }

    /// Copies the list's columns of its field number `slot` into the buffer.
    pub fn pack<L>(&mut self, field: &Field<L>, list: &PackList<L>, slot: usize, buffer: &mut HaloBuffer) -> Result {
        self.copy_columns(&field.array, list, slot, buffer, true)
    }

    /// The reverse of [`Self::pack`].
    pub fn unpack<L>(
        &mut self,
        field: &mut Field<L>,
        list: &PackList<L>,
        slot: usize,
        buffer: &mut HaloBuffer,
    ) -> Result {
        self.copy_columns(&field.array, list, slot, buffer, false)
    }

    pub(super) fn copy_columns<L>(
        &mut self,
        field: &Storage,
        list: &PackList<L>,
        slot: usize,
        buffer: &mut HaloBuffer,
        is_outward: bool,
    ) -> Result {
        let size = self.precision().bytes();
        [field, &list.entries].into_iter().for_each(|array| self.assert_own(array));
        assert!(Arc::ptr_eq(&buffer.allocation.heap, &self.heap), "a halo buffer belongs to another space");
        assert!(field.layout.id == list.layout, "`{}` is not on the list's domain", field.name);
        assert!(slot < list.fields && list.reach * size <= buffer.bytes, "a pack list overruns its buffer");
        if list.points == 0 || field.allocation().is_skipped {
            return Ok(());
        }
        field.allocation().commit()?;
        let timer = self.profiler.timer(if is_outward { "pack" } else { "unpack" }, 2 * list.points * size);
        let packing = Packing { field, list: &list.entries, slot, buffer: &buffer.allocation, is_outward };
        // SAFETY: checked above.
        unsafe { self.engine.pack(&packing, timer) }?;
        buffer.staging.as_mut().map_or(Ok(()), |staging| staging.mark_use())
    }
}
