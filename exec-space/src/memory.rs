//! A space's memory, and the accounting of its use.

use crate::devices::DeviceDescription;
use crate::error::Result;
use crate::precision::Precision;
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

/// The memory of a kind of device.
pub trait MemorySpace: Send + Sync {
    /// A buffer in parts of these `sizes`, in bytes. On the host it has one part.
    fn reserve(self: Arc<Self>, name: &'static str, sizes: Vec<usize>) -> Result<Box<dyn Buffer>>;
}

/// Zeroed memory, which need not be taken until it is committed.
pub trait Buffer: Any + Send + Sync {
    /// The buffer's address if it is in host memory, or else null.
    fn host_start(&self) -> *mut u8;
    /// Takes the memory, unless that exceeds a limit of the `heap`.
    fn commit(&self, heap: &Heap) -> Result;
    /// Copies to the byte at `start` of one part, after all earlier launches, and waits for that.
    ///
    /// # Safety
    ///
    /// The bytes must lie within the committed part, and no other thread may be using them. That holds for `read` too.
    unsafe fn write(&self, part: usize, start: usize, bytes: &[u8]) -> Result;
    unsafe fn read(&self, part: usize, start: usize, bytes: &mut [u8]) -> Result;
    /// A host copy of a committed buffer of one part, unless it is the host's memory.
    fn staging(&self) -> Result<Option<Box<dyn Staging>>>;
}

/// The pinned host copy of a device's buffer. Copies between the two run beside the kernels.
pub trait Staging: Send {
    /// The host's bytes, once the last copy has ended.
    fn host(&mut self) -> Result<&mut [u8]>;
    /// Makes the next copy wait for the kernels launched so far, and for no later one.
    fn mark_use(&mut self) -> Result;
    /// Starts a copy of the first `bytes`. Later kernels wait for a copy to the device.
    fn copy(&mut self, bytes: usize, to_host: bool) -> Result;
}

/// What decides the memory of an array, but for a few spare elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Form {
    pub elements: usize,
    pub row: Row,
    /// The size of one value.
    pub bytes: usize,
}

/// The values that an array has for each element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Row {
    /// [`crate::Space::column_length`] values, in a field of several layers.
    Column,
    /// One in a flat field, and in links and weights as many as the longest list needs.
    Slots(usize),
}

/// A number that nothing else in the process has.
pub fn unique_id() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    COUNT.fetch_add(1, Relaxed)
}

/// A space's memory, and its identity.
pub struct Heap {
    pub precision: Precision,
    pub is_on_host: bool,
    memory: Arc<dyn MemorySpace>,
    /// The device's total memory.
    memory_bytes: Option<u64>,
    account: Mutex<Account>,
}

/// All sizes are in bytes.
#[derive(Default)]
pub struct Account {
    pub held: u64,
    pub peak: u64,
    /// How many arrays of each form hold memory.
    pub inventory: BTreeMap<Form, usize>,
    /// The limit of one part of a buffer on a device.
    pub largest_buffer: usize,
    pub is_dry_run: bool,
}

/// A buffer that counts in the account once it is first used, so a field that no kernel touches costs nothing.
pub struct Allocation {
    pub id: u64,
    pub bytes: usize,
    pub heap: Arc<Heap>,
    pub buffer: Box<dyn Buffer>,
    /// Whether the memory is never committed: see [`crate::Space::dry_run`].
    pub is_skipped: bool,
    form: Option<Form>,
    is_committed: AtomicBool,
}

impl Heap {
    /// Without a `device`, the heap is in host memory.
    pub fn new(precision: Precision, memory: Arc<dyn MemorySpace>, device: Option<&DeviceDescription>) -> Arc<Self> {
        let (memory_bytes, largest) =
            device.map(|device| (device.memory_bytes, device.largest_buffer_bytes)).unwrap_or_default();
        let account = Account { largest_buffer: largest.map_or(usize::MAX, |n| n as usize), ..Account::default() };
        Arc::new(Self { precision, is_on_host: device.is_none(), memory, memory_bytes, account: account.into() })
    }

    pub fn account(&self) -> MutexGuard<'_, Account> {
        self.account.lock().expect("counting cannot panic")
    }

    /// The bytes that are left of a device's memory.
    pub fn free(&self) -> Option<u64> {
        Some(self.memory_bytes?.saturating_sub(self.account().held))
    }

    /// Reserves memory in parts of these `sizes`. `form` is given if it is for an array.
    pub fn allocate(self: &Arc<Self>, name: &'static str, form: Option<Form>, sizes: Vec<usize>) -> Result<Allocation> {
        let is_skipped = self.account().is_dry_run && form.is_some_and(|form| form.row == Row::Column);
        let (bytes, buffer) = (sizes.iter().sum(), self.memory.clone().reserve(name, sizes)?);
        let (id, heap) = (unique_id(), self.clone());
        Ok(Allocation { id, bytes, heap, buffer, is_skipped, form, is_committed: false.into() })
    }
}

impl Allocation {
    pub fn is_committed(&self) -> bool {
        self.is_committed.load(Relaxed)
    }

    /// Commits the memory, unless that is done already.
    pub fn commit(&self) -> Result {
        if self.is_committed() || self.is_skipped {
            return Ok(());
        }
        self.buffer.commit(&self.heap)?;
        // The threads of a reduction may all be the first to read a field.
        if self.is_committed.swap(true, Relaxed) {
            return Ok(());
        }
        let mut account = self.heap.account();
        account.held += self.bytes as u64;
        account.peak = account.peak.max(account.held);
        self.form.into_iter().for_each(|form| *account.inventory.entry(form).or_default() += 1);
        Ok(())
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.is_committed() {
            let mut account = self.heap.account();
            account.held -= self.bytes as u64;
            self.form.into_iter().for_each(|form| *account.inventory.entry(form).or_default() -= 1);
        }
    }
}
