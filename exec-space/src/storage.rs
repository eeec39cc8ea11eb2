//! A space's memory, and the account of it.

use crate::cpu;
use crate::domain::DomainData;
use crate::error::{Error, Result};
use crate::opencl::{Buffer, Device, OnDevice, Outcome};
use crate::space::{Engine, Precision, Space};
use std::cell::UnsafeCell;
use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

/// What decides the memory of an array, but for a few spare elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Form {
    pub elements: usize,
    pub row: Row,
    /// Of one value.
    pub bytes: usize,
}

/// The values that an array has for each element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Row {
    /// [`Space::column_length`] of them, in a field of several layers.
    Column,
    /// One in a flat field, and in links and weights as many as the longest list needs.
    Slots(usize),
}

/// A number that nothing else in the process has.
pub fn unique_id() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    COUNT.fetch_add(1, Ordering::Relaxed)
}

/// Zeroed memory that is taken when it is first used, so a field that no kernel touches costs nothing.
pub struct Allocation {
    pub id: u64,
    pub bytes: usize,
    pub heap: Arc<Heap>,
    /// Whether it never takes its memory: see [`Space::dry_run`].
    pub is_skipped: bool,
    name: &'static str,
    form: Option<Form>,
    /// The bytes of each buffer on a device.
    sizes: Vec<usize>,
    host: Option<cpu::Memory>,
    committed: OnceLock<Vec<Buffer>>,
}

/// The identity of an array, which outlasts any change of the memory behind it.
pub struct Storage {
    pub name: &'static str,
    pub heap: Arc<Heap>,
    /// Arrays with the same layout can stand in for each other in a launch.
    pub layout: u64,
    /// That of a field.
    pub domain: Option<Arc<DomainData>>,
    /// The last ring of its domain in which the values are right.
    pub valid_rings: AtomicI32,
    /// Twice the number of the latest launch on a CPU that had it as an argument, and one more if that writes it.
    pub mark: AtomicU64,
    /// The latest run of a plan that has met it, and its position among the arrays of that plan.
    pub seen: (AtomicU64, AtomicUsize),
    /// A scratch field has one only while it is live.
    allocation: UnsafeCell<Option<Allocation>>,
}

// SAFETY: the allocation is replaced only under an exclusive borrow of its space, and every other use of it is under a
// borrow of that space or an exclusive one of the array.
unsafe impl Sync for Storage {}

/// A space's memory, and its identity.
pub struct Heap {
    pub precision: Precision,
    pub device: Option<Arc<Device>>,
    largest_buffer: AtomicUsize,
    held: AtomicU64,
    peak: AtomicU64,
    /// How many arrays of each form hold memory.
    inventory: Mutex<BTreeMap<Form, usize>>,
    is_dry_run: AtomicBool,
}

impl Space {
    /// The arrays that have taken their memory, and how many there are of each form. Scratch fields count with as many
    /// as have been live at once. From the inventory of a small problem follows the memory of a large one.
    pub fn inventory(&self) -> Vec<(Form, usize)> {
        self.heap.inventory().iter().map(|(&form, &count)| (form, count)).collect()
    }

    /// Makes this a space for trying a set-up without most of its memory. Later fields of several layers take none:
    /// they hold zeros whatever is written, and a kernel that touches one is skipped. Nothing goes to the disk cache.
    pub fn dry_run(mut self) -> Self {
        self.heap.is_dry_run.store(true, Ordering::Relaxed);
        if let Engine::OpenCl(engine) = &mut self.engine {
            engine.programs.forgo_cache();
        }
        self
    }
}

impl Heap {
    pub fn new(precision: Precision, device: Option<Arc<Device>>) -> Arc<Self> {
        let largest = device.as_ref().and_then(|device| device.description.largest_buffer_bytes);
        let largest_buffer = largest.map_or(usize::MAX, |bytes| bytes as usize).into();
        let (inventory, is_dry_run) = Default::default();
        Arc::new(Self { precision, device, largest_buffer, held: 0.into(), peak: 0.into(), inventory, is_dry_run })
    }

    fn inventory(&self) -> MutexGuard<'_, BTreeMap<Form, usize>> {
        self.inventory.lock().expect("counting cannot panic")
    }

    pub fn peak(&self) -> u64 {
        self.peak.load(Ordering::Relaxed)
    }

    pub fn held(&self) -> u64 {
        self.held.load(Ordering::Relaxed)
    }

    pub fn free(&self) -> Option<u64> {
        Some(self.device.as_ref()?.description.memory_bytes?.saturating_sub(self.held()))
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

    /// Memory in buffers of these `sizes`, of which the host has one. That of an array has its `form`.
    pub fn allocate(self: &Arc<Self>, name: &'static str, form: Option<Form>, sizes: Vec<usize>) -> Result<Allocation> {
        let bytes = sizes.iter().sum();
        let is_skipped = self.is_dry_run.load(Ordering::Relaxed) && form.is_some_and(|form| form.row == Row::Column);
        let host = if self.device.is_none() { Some(cpu::Memory::new(name, bytes)?) } else { None };
        let (id, heap, committed) = (unique_id(), self.clone(), OnceLock::new());
        Ok(Allocation { id, bytes, heap, is_skipped, name, form, sizes, host, committed })
    }
}

impl Storage {
    /// With no allocation yet.
    pub fn new(name: &'static str, heap: &Arc<Heap>, layout: u64, domain: Option<Arc<DomainData>>) -> Self {
        let (mark, seen, allocation) = Default::default();
        Self { name, heap: heap.clone(), layout, domain, valid_rings: i32::MAX.into(), mark, seen, allocation }
    }

    pub fn allocation(&self) -> &Allocation {
        // SAFETY: see the impl of `Sync`.
        let allocation = unsafe { &*self.allocation.get() }.as_ref();
        allocation
            .unwrap_or_else(|| panic!("the scratch field `{}` is used where its plan does not hold it", self.name))
    }

    /// # Safety
    ///
    /// The array must be new, or its space be borrowed exclusively, and no reference to its allocation be left.
    pub unsafe fn replace(&self, allocation: Option<Allocation>) -> Option<Allocation> {
        unsafe { self.allocation.get().replace(allocation) }
    }
}

impl Allocation {
    /// Null on a device.
    pub fn host_start(&self) -> *mut u8 {
        self.host.as_ref().map_or(std::ptr::null_mut(), cpu::Memory::start)
    }

    /// Takes the memory, if that is still to do. Returns its buffers, of which the host has none.
    pub fn commit(&self) -> Result<&[Buffer]> {
        if self.committed.get().is_none() {
            if self.is_skipped {
                return Ok(&[]);
            }
            let Heap { device, held, peak, .. } = &*self.heap;
            let buffers = device.as_ref().map(|device| self.buffers_on(device)).transpose()?;
            self.host.iter().for_each(cpu::Memory::commit);
            if self.committed.set(buffers.unwrap_or_default()).is_ok() {
                let bytes = self.bytes as u64;
                peak.fetch_max(held.fetch_add(bytes, Ordering::Relaxed) + bytes, Ordering::Relaxed);
                if let Some(form) = self.form {
                    *self.heap.inventory().entry(form).or_default() += 1;
                }
            }
        }
        Ok(self.committed.get().expect("set above"))
    }

    fn buffers_on(&self, device: &Device) -> Result<Vec<Buffer>> {
        let check =
            |bytes: usize, limit| Error::check_size(self.name, (bytes as u128, "bytes"), limit).on(&device.assignment);
        let left = self.heap.free().unwrap_or(u64::MAX);
        check(self.sizes[0], (self.heap.largest_buffer() as u64, "the device's largest buffer"))?;
        check(self.bytes, (left, "what is left of the device's memory"))?;
        self.sizes.iter().map(|&bytes| device.zeros(bytes)).collect()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.committed.get().is_some() {
            self.heap.held.fetch_sub(self.bytes as u64, Ordering::Relaxed);
            let mut inventory = self.heap.inventory();
            if let Some(Entry::Occupied(mut count)) = self.form.map(|form| inventory.entry(form)) {
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    count.remove();
                }
            }
        }
    }
}
