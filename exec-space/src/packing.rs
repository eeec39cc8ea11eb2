//! Chosen columns of several fields, packed into one buffer that the host can send or fill.
//!
//! On a device the buffer has a pinned copy on the host, and copies between the two run beside the kernels.

use crate::array::{Array, Contents, Shape};
use crate::domain::Domain;
use crate::error::{Error, Result};
use crate::opencl::Staging;
use crate::space::{Engine, Space};
use crate::storage::Allocation;
use crate::view::Field;
use std::marker::PhantomData;
use std::sync::Arc;

/// Which columns go where in a halo buffer. Each takes its wet layers from every one of some fields in turn.
pub struct PackList<L> {
    /// For each column, its element, its first wet layer, the number of those, and its offset in the buffer.
    entries: Array,
    fields: usize,
    /// The values of one field.
    points: usize,
    /// The values that a halo buffer must have.
    reach: usize,
    /// Those of the fields, and their layers.
    contents: (Contents, usize),
    location: PhantomData<fn(L)>,
}

/// Values of the space's precision.
pub struct HaloBuffer {
    allocation: Allocation,
    staging: Option<Staging>,
    len: usize,
}

impl HaloBuffer {
    /// The same memory as a buffer of `len` values, if it is enough.
    pub(crate) fn with_length(self, len: usize) -> Option<Self> {
        (len * self.allocation.heap.precision.bytes() <= self.allocation.bytes).then_some(Self { len, ..self })
    }

    fn copy(&mut self, to_host: bool) -> Result {
        let (heap, staging) = (&self.allocation.heap, self.staging.as_mut().filter(|_| self.len > 0));
        staging.map_or(Ok(()), |staging| heap.report(staging.copy(self.len * heap.precision.bytes(), to_host)))
    }

    /// The bytes on the host, once the last [`Self::fetch`] or [`Self::deliver`] has ended.
    pub fn bytes(&mut self) -> Result<&mut [u8]> {
        let bytes = self.len * self.allocation.heap.precision.bytes();
        Ok(match &mut self.staging {
            Some(staging) => &mut self.allocation.heap.report(staging.host())?[..bytes],
            // SAFETY: the allocation has that many bytes, and this borrows it exclusively.
            None => unsafe { std::slice::from_raw_parts_mut(self.allocation.host_start(), bytes) },
        })
    }

    /// Whether [`Self::bytes`] may have to wait for a copy.
    pub fn is_staged(&self) -> bool {
        self.staging.is_some()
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
        let allocation = self.heap.allocate(name, None, vec![len.max(1) * self.precision().bytes()])?;
        let staging = match (allocation.commit()?.first(), &self.engine) {
            (Some(buffer), Engine::OpenCl(engine)) => {
                Some(self.heap.report(Staging::new(&engine.device.queue, buffer.clone()))?)
            }
            _ => None,
        };
        Ok(HaloBuffer { allocation, staging, len })
    }

    /// A list for `fields` fields on `domain`. Each of the `columns` is an element and its offset in the buffer.
    pub fn pack_list<L>(
        &self,
        name: &'static str,
        (domain, fields): (&Domain<L>, usize),
        columns: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<PackList<L>> {
        self.pack_list_like(name, &Field::without_memory(name, domain, false).array, fields, columns)
    }

    /// The same for fields with the layout of this one.
    pub(crate) fn pack_list_like<L>(
        &self,
        name: &'static str,
        field: &Array,
        fields: usize,
        columns: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<PackList<L>> {
        let (mut entries, mut points, mut reach) = (Vec::new(), 0, 0);
        for (element, offset) in columns {
            let wet = field.wet_layers(element);
            check_length(name, offset as u128 + fields as u128 * wet.len() as u128)?;
            (points, reach) = (points + wet.len(), reach.max(offset + fields * wet.len()));
            entries.extend([element, wet.start, wet.len(), offset].map(|n| n as u32));
        }
        let shape = Shape { extent: entries.len() / 4, layers: 1, stride: 4, block: 1 };
        let entries = self.heap.array_of(name, shape, Contents::Ranges, &entries)?;
        Ok(PackList {
            entries,
            fields,
            points,
            reach,
            contents: (field.contents, field.shape.layers),
            location: PhantomData,
        })
    }

    /// Copies the list's columns of its field number `slot` into the buffer.
    pub fn pack<L>(&mut self, field: &Field<L>, list: &PackList<L>, slot: usize, buffer: &mut HaloBuffer) -> Result {
        self.carry(&field.array, list, slot, buffer, true)
    }

    /// The reverse of [`Self::pack`].
    pub fn unpack<L>(
        &mut self,
        field: &mut Field<L>,
        list: &PackList<L>,
        slot: usize,
        buffer: &mut HaloBuffer,
    ) -> Result {
        self.carry(&field.array, list, slot, buffer, false)
    }

    pub(crate) fn carry<L>(
        &mut self,
        array: &Array,
        list: &PackList<L>,
        slot: usize,
        buffer: &mut HaloBuffer,
        outward: bool,
    ) -> Result {
        let (entries, size) = (&list.entries, self.precision().bytes());
        let heaps = [&array.storage.heap, &entries.storage.heap, &buffer.allocation.heap];
        assert!(
            heaps.iter().all(|heap| Arc::ptr_eq(heap, &self.heap)),
            "a field, list or buffer belongs to another space"
        );
        assert!(
            (array.contents, array.shape.layers) == list.contents,
            "`{}` is not on the list's domain",
            array.storage.name
        );
        assert!(slot < list.fields && list.reach <= buffer.len, "a pack list overruns its buffer");
        if list.points == 0 || array.storage.allocation().is_skipped {
            return Ok(());
        }
        array.storage.allocation().commit()?;
        self.timed(if outward { "pack" } else { "unpack" }, 2 * list.points * size, |space| {
            if let (Engine::OpenCl(engine), Some(staging)) = (&mut space.engine, &mut buffer.staging) {
                let (services, queue) = engine.services(space.heap.precision)?;
                // SAFETY: checked above.
                unsafe { services.carry(queue, (array, &staging.device), (entries, slot), outward) }?;
                return space.heap.report(staging.mark_use());
            }
            // SAFETY: a pack list is never written, and has four numbers for each column.
            let columns =
                unsafe { std::slice::from_raw_parts(entries.host_values().cast::<[u32; 4]>(), entries.shape.extent) };
            let values = array.host_values();
            for [element, layer, count, offset] in columns.iter().map(|column| column.map(|n| n as usize)) {
                let [first, count, offset] = [element * array.shape.stride + layer, count, offset].map(|n| n * size);
                let (here, there) =
                    (values.wrapping_add(first), buffer.allocation.host_start().wrapping_add(offset + slot * count));
                // SAFETY: checked above, and the space is borrowed exclusively.
                unsafe { if outward { here.copy_to(there, count) } else { there.copy_to(here, count) } }
            }
            Ok(())
        })
    }
}
