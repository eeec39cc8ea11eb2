//! Chosen columns of several fields, packed into one buffer that the host can send or fill.
//!
//! On a device the buffer has a pinned twin on the host, and copies between the two run beside the kernels.

use crate::array::{Array, Contents, Shape};
use crate::domain::{Domain, WetLayers};
use crate::error::{Error, Result};
use crate::opencl::Staging;
use crate::space::{Engine, Space};
use crate::storage::Storage;
use crate::view::Field;
use std::marker::PhantomData;
use std::sync::Arc;

/// Which columns go where in a mailbox. Each takes its wet layers from every one of some fields in turn.
pub struct Route<L> {
    /// For each column, its element, its first wet layer, the number of those, and its offset in the mailbox.
    entries: Array,
    fields: usize,
    /// The values of one field.
    points: usize,
    /// The values that a mailbox must have.
    reach: usize,
    wet: WetLayers,
    location: PhantomData<fn(L)>,
}

/// Values of the space's precision.
pub struct Mailbox {
    storage: Storage,
    staging: Option<Staging>,
    len: usize,
}

impl Mailbox {
    /// The bytes on the host, once the last [`Self::fetch`] or [`Self::deliver`] has ended.
    pub fn bytes(&mut self) -> Result<&mut [u8]> {
        let bytes = self.len * self.storage.heap.precision.bytes();
        Ok(match &mut self.staging {
            Some(staging) => &mut self.storage.heap.report(staging.host())?[..bytes],
            // SAFETY: the storage has that many bytes, and this borrows it exclusively.
            None => unsafe { std::slice::from_raw_parts_mut(self.storage.host_start(), bytes) },
        })
    }

    /// Whether [`Self::bytes`] may have to wait for a copy.
    pub fn is_staged(&self) -> bool {
        self.staging.is_some()
    }

    /// Starts to bring what has been packed to the host. Later launches do not wait for that.
    pub fn fetch(&mut self) -> Result {
        self.staging.as_mut().map_or(Ok(()), |staging| self.storage.heap.report(staging.copy(true)))
    }

    /// Starts to take the host's bytes to where they are unpacked, without waiting for earlier launches.
    pub fn deliver(&mut self) -> Result {
        self.staging.as_mut().map_or(Ok(()), |staging| self.storage.heap.report(staging.copy(false)))
    }
}

/// Routes and generated code count the values of a mailbox in 32 bits.
fn check_length(name: &'static str, values: u128) -> Result {
    Error::check_size(name, (values, "values"), (i32::MAX as u64, "the most that a mailbox can hold"))
}

impl Space {
    /// A mailbox of `len` zeros.
    pub fn mailbox(&self, name: &'static str, len: usize) -> Result<Mailbox> {
        check_length(name, len as u128)?;
        let storage = self.heap.storage(name, len.max(1) * self.precision().bytes())?;
        let staging = match (storage.commit()?.first(), &self.engine) {
            (Some(buffer), Engine::OpenCl(engine)) => {
                Some(self.heap.report(Staging::new(&engine.device.queue, buffer.clone()))?)
            }
            _ => None,
        };
        Ok(Mailbox { storage, staging, len })
    }

    /// A route for `fields` fields on `domain`. Each of the `columns` is an element and its offset in the mailbox.
    pub fn route<L>(
        &self,
        name: &'static str,
        (domain, fields): (&Domain<L>, usize),
        columns: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Route<L>> {
        let (mut entries, mut points, mut reach) = (Vec::new(), 0, 0);
        for (element, offset) in columns {
            let wet = domain.wet_layers(element);
            check_length(name, offset as u128 + fields as u128 * wet.len() as u128)?;
            (points, reach) = (points + wet.len(), reach.max(offset + fields * wet.len()));
            entries.extend([element, wet.start, wet.len(), offset].map(|n| n as u32));
        }
        let shape = Shape { extent: entries.len() / 4, layers: 1, stride: 4, block: 1 };
        let entries = self.heap.array_of(name, shape, Contents::Ranges, &entries)?;
        Ok(Route { entries, fields, points, reach, wet: domain.wet.clone(), location: PhantomData })
    }

    /// Copies the route's columns of its field number `slot` into the mailbox.
    pub fn pack<L>(&mut self, field: &Field<L>, route: &Route<L>, slot: usize, mailbox: &mut Mailbox) -> Result {
        self.carry(field, (route, slot), mailbox, true)
    }

    /// The reverse of [`Self::pack`].
    pub fn unpack<L>(&mut self, field: &mut Field<L>, route: &Route<L>, slot: usize, mailbox: &mut Mailbox) -> Result {
        self.carry(field, (route, slot), mailbox, false)
    }

    fn carry<L>(
        &mut self,
        field: &Field<L>,
        (route, slot): (&Route<L>, usize),
        mailbox: &mut Mailbox,
        outward: bool,
    ) -> Result {
        let (array, entries, size) = (&field.array, &route.entries, self.precision().bytes());
        let heaps = [&array.storage.heap, &entries.storage.heap, &mailbox.storage.heap];
        assert!(
            heaps.iter().all(|heap| Arc::ptr_eq(heap, &self.heap)),
            "a field, route or mailbox belongs to another space"
        );
        assert!(field.is_on(&route.wet), "`{}` is not on the route's domain", array.storage.name);
        assert!(slot < route.fields && route.reach <= mailbox.len, "a route overruns its mailbox");
        if route.points == 0 || array.storage.is_hollow {
            return Ok(());
        }
        array.storage.commit()?;
        self.timed(if outward { "pack" } else { "unpack" }, 2 * route.points * size, |space| {
            if let (Engine::OpenCl(engine), Some(staging)) = (&mut space.engine, &mut mailbox.staging) {
                let (services, queue) = engine.services(space.heap.precision)?;
                // SAFETY: checked above.
                unsafe { services.carry(queue, (array, &staging.device), (entries, slot), outward) }?;
                return space.heap.report(staging.mark_use());
            }
            // SAFETY: a route is never written, and has four numbers for each column.
            let columns = unsafe { std::slice::from_raw_parts(entries.base.cast::<[u32; 4]>(), entries.shape.extent) };
            for [element, layer, count, offset] in columns.iter().map(|column| column.map(|n| n as usize)) {
                let [first, count, offset] = [element * array.shape.stride + layer, count, offset].map(|n| n * size);
                let (here, there) =
                    (array.base.wrapping_add(first), mailbox.storage.host_start().wrapping_add(offset + slot * count));
                // SAFETY: checked above, and what is written is borrowed exclusively.
                unsafe { if outward { here.copy_to(there, count) } else { there.copy_to(here, count) } }
            }
            Ok(())
        })
    }
}
