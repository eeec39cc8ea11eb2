//! Every call of MPI.

mod session;

pub use mpi::traits::Equivalence as Word;
pub use session::Session;

use crate::Error;
use crate::message::{LONGEST_MESSAGE, Reduction};
use mpi::collective::SystemOperation;
use mpi::datatype::PartitionMut;
use mpi::environment::{Threading, is_finalized, is_initialized, threading_support};
use mpi::ffi;
use mpi::raw::FromRaw;
use mpi::topology::{Process, SimpleCommunicator};
use mpi::traits::*;
use std::mem::ManuallyDrop;

/// An `MPI_Comm`.
pub type Handle = ffi::MPI_Comm;

/// A communicator that is left to `MPI_Finalize`, since freeing it is collective.
pub struct World(ManuallyDrop<SimpleCommunicator>);

// SAFETY: a world exists only with MPI_THREAD_MULTIPLE, under which any thread may use a communicator.
unsafe impl Send for World {}
unsafe impl Sync for World {}

/// Where each of some consecutive pieces starts.
fn offsets(counts: &[i32]) -> Vec<i32> {
    counts.iter().scan(0, |total, count| Some(std::mem::replace(total, *total + count))).collect()
}

impl World {
    fn new(communicator: SimpleCommunicator) -> Self {
        Self(ManuallyDrop::new(communicator))
    }

    /// # Safety
    ///
    /// The `host` must be a live communicator, or `MPI_COMM_NULL`.
    pub unsafe fn join(host: Handle) -> Result<Self, Error> {
        if !is_initialized() || is_finalized() {
            return Err(Error::Host("MPI is not running; the host must have started it, and not yet ended it"));
        }
        // Output is gathered by a thread of its own, while the steps exchange their halos.
        if threading_support() != Threading::Multiple {
            return Err(Error::Host("the host must start MPI with MPI_Init_thread and MPI_THREAD_MULTIPLE"));
        }
        // SAFETY: MPI is running, and the caller vouches for the handle. The duplicate is a new intra-communicator.
        unsafe {
            let (mut own, mut is_inter) = (ffi::RSMPI_COMM_NULL, 0);
            if host == ffi::RSMPI_COMM_NULL || ffi::MPI_Comm_test_inter(host, &mut is_inter) != 0 || is_inter != 0 {
                return Err(Error::Host("it must be an intra-communicator that this rank belongs to"));
            }
            if ffi::MPI_Comm_dup(host, &mut own) != 0 {
                return Err(Error::Host("MPI_Comm_dup has failed"));
            }
            // A duplicate inherits the host's handler, which may return codes. No other call here looks at those.
            ffi::MPI_Comm_set_errhandler(own, ffi::RSMPI_ERRORS_ARE_FATAL);
            Ok(Self::new(SimpleCommunicator::from_raw(own)))
        }
    }

    pub fn handle(&self) -> Handle {
        self.0.as_raw()
    }

    pub fn host(&self) -> Option<String> {
        mpi::environment::processor_name().ok()
    }

    pub fn rank(&self) -> usize {
        self.0.rank() as usize
    }

    pub fn count(&self) -> usize {
        self.0.size() as usize
    }

    pub fn duplicate(&self) -> Self {
        Self::new(self.0.duplicate())
    }

    pub fn on_this_node(&self) -> Self {
        Self::new(self.0.split_shared(self.0.rank()))
    }

    pub fn reduce(&self, words: &mut [i64], reduction: Reduction) {
        let operation = match reduction {
            Reduction::Sum => SystemOperation::sum(),
            Reduction::Greatest => SystemOperation::max(),
        };
        self.0.all_reduce_into(&Vec::from(&*words)[..], words, operation);
    }

    fn peer(&self, rank: usize) -> Process<'_> {
        self.0.process_at_rank(rank as i32)
    }

    pub fn gather<T: Word + Default + Clone>(&self, values: &[T]) -> Vec<T> {
        let (root, count) = (self.peer(0), values.len() as i32);
        if self.rank() != 0 {
            root.gather_into(&count);
            root.gather_varcount_into(values);
            return Vec::new();
        }
        let mut counts = vec![0; self.count()];
        root.gather_into_root(&count, &mut counts[..]);
        let mut all = vec![T::default(); counts.iter().sum::<i32>() as usize];
        root.gather_varcount_into_root(values, &mut PartitionMut::new(&mut all[..], &counts[..], offsets(&counts)));
        all
    }

    /// All ranks' bytes, and where those of each start.
    pub fn share(&self, bytes: &[u8]) -> (Vec<u8>, Vec<i32>) {
        let mut counts = vec![0; self.count()];
        self.0.all_gather_into(&(bytes.len() as i32), &mut counts[..]);
        let (mut all, starts) = (vec![0_u8; counts.iter().sum::<i32>() as usize], offsets(&counts));
        self.0.all_gather_varcount_into(bytes, &mut PartitionMut::new(&mut all[..], &counts[..], &starts[..]));
        (all, starts)
    }

    /// Sends a message of any length, which the other rank takes with [`Self::receive`].
    pub fn send(&self, rank: usize, bytes: &[u8]) {
        self.peer(rank).send(&(bytes.len() as u64));
        bytes.chunks(LONGEST_MESSAGE).for_each(|chunk| self.peer(rank).send(chunk));
    }

    pub fn receive(&self, rank: usize) -> Vec<u8> {
        let mut bytes = vec![0_u8; self.peer(rank).receive::<u64>().0 as usize];
        bytes.chunks_mut(LONGEST_MESSAGE).for_each(|chunk| _ = self.peer(rank).receive_into(chunk));
        bytes
    }

    pub fn trade(&self, outgoing: &[(usize, Vec<u8>)]) -> Vec<(usize, Vec<u8>)> {
        let (mut sending, mut receiving) = (vec![0_u8; self.count()], vec![0_u8; self.count()]);
        outgoing.iter().for_each(|&(rank, _)| sending[rank] = 1);
        self.0.all_to_all_into(&sending[..], &mut receiving[..]);
        self.while_sending(outgoing.iter().map(|(rank, bytes)| (*rank, &bytes[..])), || {
            let senders = (0..self.count()).filter(|&rank| receiving[rank] == 1);
            senders.map(|rank| (rank, self.peer(rank).receive_vec::<u8>().0)).collect()
        })
    }

    /// Sends each of the `messages` to its rank during `work`, and waits for that afterwards.
    pub fn while_sending<'a, T>(
        &self,
        messages: impl Iterator<Item = (usize, &'a [u8])>,
        work: impl FnOnce() -> T,
    ) -> T {
        mpi::request::scope(|scope| {
            let sends = Vec::from_iter(messages.map(|(rank, bytes)| self.peer(rank).immediate_send(scope, bytes)));
            let worked = work();
            sends.into_iter().for_each(|send| send.wait_without_status());
            worked
        })
    }

    /// Fills each of the `buffers` from its rank during `work`, and waits for that afterwards.
    pub fn while_receiving<'a, T>(
        &self,
        buffers: impl Iterator<Item = (usize, &'a mut [u8])>,
        work: impl FnOnce() -> T,
    ) -> T {
        mpi::request::scope(|scope| {
            let receives = Vec::from_iter(buffers.map(|(rank, to)| self.peer(rank).immediate_receive_into(scope, to)));
            let worked = work();
            receives.into_iter().for_each(|receive| receive.wait_without_status());
            worked
        })
    }
}
