//! A space's memory, and the account of it.

use crate::cpu;
use crate::error::{Error, Result};
use crate::opencl::{Buffer, Device, OnDevice, Outcome};
use crate::space::Precision;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

/// Zeroed memory that is taken when it is first used, so a field that no kernel touches costs nothing.
pub struct Storage {
    pub name: &'static str,
    pub bytes: usize,
    pub heap: Arc<Heap>,
    /// The bytes of each buffer on a device.
    sizes: Vec<usize>,
    host: Option<cpu::Memory>,
    committed: OnceLock<Vec<Buffer>>,
}

/// A space's memory, and its identity.
pub struct Heap {
    pub precision: Precision,
    pub device: Option<Arc<Device>>,
    largest_buffer: AtomicUsize,
    held: AtomicU64,
    peak: AtomicU64,
}

impl Heap {
    pub fn new(precision: Precision, device: Option<Arc<Device>>) -> Arc<Self> {
        let largest = device.as_ref().and_then(|device| device.description.largest_buffer_bytes);
        let largest_buffer = largest.map_or(usize::MAX, |bytes| bytes as usize).into();
        Arc::new(Self { precision, device, largest_buffer, held: 0.into(), peak: 0.into() })
    }

    pub fn peak(&self) -> u64 {
        self.peak.load(Ordering::Relaxed)
    }

    pub fn free(&self) -> Option<u64> {
        Some(self.device.as_ref()?.description.memory_bytes?.saturating_sub(self.held.load(Ordering::Relaxed)))
    }

    /// In bytes, on a device.
    pub fn largest_buffer(&self) -> usize {
        self.largest_buffer.load(Ordering::Relaxed)
    }

    pub fn limit_buffers(&self, bytes: usize) {
        self.largest_buffer.fetch_min(bytes, Ordering::Relaxed);
    }

    /// The outcome of an OpenCL call on this heap's device.
    pub fn report<T>(&self, outcome: Outcome<T>) -> Result<T> {
        outcome.or_else(|error| Err(error).on(&self.device.as_ref().expect("only a device can fail").assignment))
    }

    pub fn storage(self: &Arc<Self>, name: &'static str, bytes: usize) -> Result<Storage> {
        self.storage_in_parts(name, vec![bytes])
    }

    pub fn storage_in_parts(self: &Arc<Self>, name: &'static str, sizes: Vec<usize>) -> Result<Storage> {
        let bytes = sizes.iter().sum();
        let host = if self.device.is_none() { Some(cpu::Memory::new(name, bytes)?) } else { None };
        Ok(Storage { name, bytes, heap: self.clone(), sizes, host, committed: OnceLock::new() })
    }
}

impl Storage {
    /// Null on a device.
    pub fn host_start(&self) -> *mut u8 {
        self.host.as_ref().map_or(std::ptr::null_mut(), cpu::Memory::start)
    }

    /// Takes the memory, if that is still to do. Returns its buffers, of which the host has none.
    pub fn commit(&self) -> Result<&[Buffer]> {
        if self.committed.get().is_none() {
            let Heap { device, held, peak, .. } = &*self.heap;
            let buffers = device.as_ref().map(|device| self.allocate(device)).transpose()?;
            self.host.iter().for_each(cpu::Memory::commit);
            if self.committed.set(buffers.unwrap_or_default()).is_ok() {
                let bytes = self.bytes as u64;
                peak.fetch_max(held.fetch_add(bytes, Ordering::Relaxed) + bytes, Ordering::Relaxed);
            }
        }
        Ok(self.committed.get().expect("set above"))
    }

    fn allocate(&self, device: &Device) -> Result<Vec<Buffer>> {
        let check = |bytes: usize, limit| Error::check_size(self.name, (bytes as u128, "bytes"), limit);
        let left = self.heap.free().unwrap_or(u64::MAX);
        check(self.sizes[0], (self.heap.largest_buffer() as u64, "the device's largest buffer"))?;
        check(self.bytes, (left, "what is left of the device's memory"))?;
        self.sizes.iter().map(|&bytes| device.zeros(bytes)).collect()
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if self.committed.get().is_some() {
            self.heap.held.fetch_sub(self.bytes as u64, Ordering::Relaxed);
        }
    }
}
