//! The ranks of a job, and the messages between them.

use exec_space::Tally;
use mpi::collective::SystemOperation;
use mpi::datatype::PartitionMut;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::mem::ManuallyDrop;
use std::sync::Arc;

/// MPI counts are 32-bit, so longer values go in several messages.
pub(crate) const LONGEST_MESSAGE: usize = 1 << 30;

/// A communicator that is left to `MPI_Finalize`, since freeing it is collective.
pub(crate) struct Shared(pub ManuallyDrop<SimpleCommunicator>);

// SAFETY: MPI is started with MPI_THREAD_MULTIPLE, under which any thread may use a communicator.
unsafe impl Send for Shared {}
unsafe impl Sync for Shared {}

/// An `MPI_Comm`.
pub type Handle = mpi::ffi::MPI_Comm;

/// A group of ranks. The default is one process without MPI. Rank 0 is the root.
#[derive(Clone, Default)]
pub struct Ranks(Option<Arc<Shared>>);

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data can be encoded")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("all ranks run the same program")
}

/// Where each of some consecutive pieces starts.
fn offsets(counts: &[i32]) -> Vec<i32> {
    counts.iter().scan(0, |total, count| Some(std::mem::replace(total, *total + count))).collect()
}

impl Ranks {
    pub(crate) fn new(communicator: SimpleCommunicator) -> Self {
        Self(Some(Arc::new(Shared(ManuallyDrop::new(communicator)))))
    }

    pub(crate) fn communicator(&self) -> Option<&SimpleCommunicator> {
        self.0.as_ref().map(|shared| &*shared.0)
    }

    /// For a library in C that uses the same MPI.
    pub fn handle(&self) -> Option<Handle> {
        self.communicator().map(AsRaw::as_raw)
    }

    pub fn uses_mpi(&self) -> bool {
        self.0.is_some()
    }

    pub fn rank(&self) -> usize {
        self.communicator().map_or(0, |world| world.rank() as usize)
    }

    pub fn count(&self) -> usize {
        self.communicator().map_or(1, |world| world.size() as usize)
    }

    pub fn is_root(&self) -> bool {
        self.rank() == 0
    }

    /// The same ranks, for another thread's messages. Collective.
    pub fn duplicate(&self) -> Self {
        self.communicator().map_or_else(Self::default, |world| Self::new(world.duplicate()))
    }

    /// The ranks that share this one's memory. Collective.
    pub fn on_this_node(&self) -> Self {
        self.communicator().map_or_else(Self::default, |world| Self::new(world.split_shared(world.rank())))
    }

    /// Combines each word with those in the same place on all ranks.
    fn reduce(&self, words: &mut [i64], operation: SystemOperation) {
        if let Some(world) = self.communicator() {
            world.all_reduce_into(&Vec::from(&*words)[..], words, operation);
        }
    }

    /// Whether the condition holds on any rank. Collective.
    pub fn any(&self, condition: bool) -> bool {
        let mut words = [condition.into()];
        self.reduce(&mut words, SystemOperation::max());
        words[0] != 0
    }

    /// Merges each tally with those in the same place on all ranks. The sums are of integers, so they
    /// are exact whatever order MPI takes them in. Collective.
    pub fn merge(&self, tallies: &mut [Tally]) {
        if self.count() == 1 {
            return;
        }
        const LEAST: usize = Tally::WORDS - 3;
        let mut words: Vec<_> = tallies.iter().map(Tally::to_words).collect();
        // The complement turns the least key into a greatest one.
        let take_keys = |words: &mut [i64; Tally::WORDS]| {
            [!std::mem::take(&mut words[LEAST]), std::mem::take(&mut words[LEAST + 1])]
        };
        let mut keys: Vec<_> = words.iter_mut().map(take_keys).collect();
        self.reduce(words.as_flattened_mut(), SystemOperation::sum());
        self.reduce(keys.as_flattened_mut(), SystemOperation::max());
        for ((tally, words), [least, greatest]) in tallies.iter_mut().zip(&mut words).zip(keys) {
            (words[LEAST], words[LEAST + 1]) = (!least, greatest);
            *tally = Tally::from_words(words);
        }
    }

    /// The sums that [`Self::merge`] would give, in one reduction. One that is not finite is NaN. Collective.
    pub fn sums<const N: usize>(&self, tallies: [Tally; N]) -> [f64; N] {
        const COUNT: usize = Tally::WORDS - 1;
        // In place of the extremes and the count go zeros, and the number of ranks whose sum is not finite.
        let mut words = tallies.map(|tally| {
            let mut words = tally.to_words();
            words[COUNT - 2..].copy_from_slice(&[0, 0, (!tally.sum().is_finite()).into()]);
            words
        });
        self.reduce(words.as_flattened_mut(), SystemOperation::sum());
        words.map(|words| if words[COUNT] == 0 { Tally::from_words(&words).sum() } else { f64::NAN })
    }

    /// The largest magnitude of any rank's value, or NaN if any is. Collective.
    pub fn largest(&self, value: f64) -> f64 {
        let mut words = [value.abs().to_bits() as i64];
        self.reduce(&mut words, SystemOperation::max());
        f64::from_bits(words[0] as u64)
    }

    /// The tally of one value from each rank. Collective.
    pub fn tally(&self, value: f64) -> Tally {
        let mut tallies = [Tally::from_iter([value])];
        self.merge(&mut tallies);
        tallies[0]
    }

    /// Every rank's `values`, one rank after another, on the root; nothing elsewhere. Collective.
    pub fn gather<T: Equivalence + Default + Clone>(&self, values: &[T]) -> Vec<T> {
        let Some(world) = self.communicator() else { return values.to_vec() };
        let (root, count) = (world.process_at_rank(0), values.len() as i32);
        if !self.is_root() {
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

    /// Every rank's small `value`, on every rank. Collective.
    pub fn share<T: Serialize + DeserializeOwned>(&self, value: T) -> Vec<T> {
        let Some(world) = self.communicator() else { return vec![value] };
        let (bytes, mut counts) = (encode(&value), vec![0; self.count()]);
        world.all_gather_into(&(bytes.len() as i32), &mut counts[..]);
        let (mut all, starts) = (vec![0_u8; counts.iter().sum::<i32>() as usize], offsets(&counts));
        world.all_gather_varcount_into(&bytes[..], &mut PartitionMut::new(&mut all[..], &counts[..], &starts[..]));
        starts.iter().map(|&start| decode(&all[start as usize..])).collect()
    }

    /// On the root, calls `make` for each rank in turn and sends it the result. The others pass `None`. Collective.
    pub fn scatter<T: Serialize + DeserializeOwned>(&self, make: Option<impl FnMut(usize) -> T>) -> T {
        assert!(make.is_some() == self.is_root(), "the root alone scatters");
        let Some(mut make) = make else {
            let root = self.communicator().expect("a lone rank is the root").process_at_rank(0);
            let mut bytes = vec![0_u8; root.receive::<u64>().0 as usize];
            bytes.chunks_mut(LONGEST_MESSAGE).for_each(|chunk| _ = root.receive_into(chunk));
            return decode(&bytes);
        };
        for (world, rank) in
            self.communicator().into_iter().flat_map(|world| (1..world.size()).map(move |rank| (world, rank)))
        {
            let (peer, bytes) = (world.process_at_rank(rank), encode(&make(rank as usize)));
            peer.send(&(bytes.len() as u64));
            bytes.chunks(LONGEST_MESSAGE).for_each(|chunk| peer.send(chunk));
        }
        make(0)
    }

    /// Sends each value to its rank, at most one to each, and returns what arrives by ascending sender. Collective.
    pub fn trade<T: Serialize + DeserializeOwned>(&self, outgoing: Vec<(usize, T)>) -> Vec<(usize, T)> {
        let Some(world) = self.communicator() else { return outgoing };
        let outgoing: Vec<_> = outgoing.iter().map(|(rank, value)| (*rank, encode(value))).collect();
        let (mut sending, mut receiving) = (vec![0_u8; self.count()], vec![0_u8; self.count()]);
        outgoing.iter().for_each(|&(rank, _)| sending[rank] = 1);
        world.all_to_all_into(&sending[..], &mut receiving[..]);
        let peer = |rank: usize| world.process_at_rank(rank as i32);
        mpi::request::scope(|scope| {
            let sends: Vec<_> =
                outgoing.iter().map(|(rank, bytes)| peer(*rank).immediate_send(scope, &bytes[..])).collect();
            let senders = (0..self.count()).filter(|&rank| receiving[rank] == 1);
            let incoming = senders.map(|rank| (rank, decode(&peer(rank).receive_vec::<u8>().0))).collect();
            sends.into_iter().for_each(|send| send.wait_without_status());
            incoming
        })
    }
}
