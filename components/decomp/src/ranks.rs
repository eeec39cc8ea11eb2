//! The ranks of a job, and the messages between them.

use crate::Error;
use crate::message::Reduction;
use crate::transport::{Handle, Word, World};
use exec_space::Tally;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;

/// A group of ranks. The default is one process without MPI. Rank 0 is the root.
#[derive(Clone, Default)]
pub struct Ranks(Option<Arc<World>>);

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data can be encoded")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("all ranks run the same program")
}

impl Ranks {
    pub(crate) fn new(world: World) -> Self {
        Self(Some(Arc::new(world)))
    }

    /// The ranks of a `communicator` of a host program, which has started MPI and will end it. Messages go through a
    /// duplicate, so the host's communicator, its error handler and its signals stay as they are. Collective.
    ///
    /// # Safety
    ///
    /// The handle must be a live communicator, or `MPI_COMM_NULL`, of the MPI library that this crate was built with.
    /// The ranks, and all that was made with them, must be dropped before `MPI_Finalize`.
    pub unsafe fn join(communicator: Handle) -> Result<Self, Error> {
        // SAFETY: the caller vouches for the handle.
        unsafe { World::join(communicator) }.map(Self::new)
    }

    pub(crate) fn world(&self) -> Option<&World> {
        self.0.as_deref()
    }

    /// For a library in C that uses the same MPI.
    pub fn handle(&self) -> Option<Handle> {
        self.world().map(World::handle)
    }

    pub fn rank(&self) -> usize {
        self.world().map_or(0, World::rank)
    }

    pub fn count(&self) -> usize {
        self.world().map_or(1, World::count)
    }

    pub fn is_root(&self) -> bool {
        self.rank() == 0
    }

    /// The same ranks, for another thread's messages. Collective.
    pub fn duplicate(&self) -> Self {
        self.world().map_or_else(Self::default, |world| Self::new(world.duplicate()))
    }

    /// The ranks that share this one's memory. Collective.
    pub fn on_this_node(&self) -> Self {
        self.world().map_or_else(Self::default, |world| Self::new(world.on_this_node()))
    }

    /// Combines each word with those in the same place on all ranks.
    fn reduce(&self, words: &mut [i64], reduction: Reduction) {
        if let Some(world) = self.world() {
            world.reduce(words, reduction);
        }
    }

    /// Whether the condition holds on any rank. Collective.
    pub fn any(&self, condition: bool) -> bool {
        self.largest(condition.into()) != 0.0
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
        self.reduce(words.as_flattened_mut(), Reduction::Sum);
        self.reduce(keys.as_flattened_mut(), Reduction::Greatest);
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
        self.reduce(words.as_flattened_mut(), Reduction::Sum);
        words.map(|words| if words[COUNT] == 0 { Tally::from_words(&words).sum() } else { f64::NAN })
    }

    /// The largest magnitude of any rank's value, or NaN if any is. Collective.
    pub fn largest(&self, value: f64) -> f64 {
        let mut words = [value.abs().to_bits() as i64];
        self.reduce(&mut words, Reduction::Greatest);
        f64::from_bits(words[0] as u64)
    }

    /// The tally of one value from each rank. Collective.
    pub fn tally(&self, value: f64) -> Tally {
        let mut tallies = [Tally::from_iter([value])];
        self.merge(&mut tallies);
        tallies[0]
    }

    /// Every rank's `values`, one rank after another, on the root; nothing elsewhere. Collective.
    pub fn gather<T: Word + Default + Clone>(&self, values: &[T]) -> Vec<T> {
        self.world().map_or_else(|| values.to_vec(), |world| world.gather(values))
    }

    /// Every rank's small `value`, on every rank. Collective.
    pub fn share<T: Serialize + DeserializeOwned>(&self, value: T) -> Vec<T> {
        let Some(world) = self.world() else { return vec![value] };
        let (all, starts) = world.share(&encode(&value));
        starts.iter().map(|&start| decode(&all[start as usize..])).collect()
    }

    /// On the root, calls `make` for each rank in turn and sends it the result. The others pass `None`. Collective.
    pub fn scatter<T: Serialize + DeserializeOwned>(&self, make: Option<impl FnMut(usize) -> T>) -> T {
        assert!(make.is_some() == self.is_root(), "the root alone scatters");
        let Some(mut make) = make else { return decode(&self.world().expect("a lone rank is the root").receive(0)) };
        if let Some(world) = self.world() {
            (1..world.count()).for_each(|rank| world.send(rank, &encode(&make(rank))));
        }
        make(0)
    }

    /// The root's value, on every rank. The others pass `None`. Collective.
    pub fn broadcast<T: Serialize + DeserializeOwned + Clone>(&self, value: Option<T>) -> T {
        self.scatter(value.map(|value| move |_| value.clone()))
    }

    /// Sends each value to its rank, at most one to each, and returns what arrives by ascending sender. Collective.
    pub fn trade<T: Serialize + DeserializeOwned>(&self, outgoing: Vec<(usize, T)>) -> Vec<(usize, T)> {
        let Some(world) = self.world() else { return outgoing };
        let outgoing: Vec<_> = outgoing.iter().map(|(rank, value)| (*rank, encode(value))).collect();
        world.trade(&outgoing).iter().map(|(rank, bytes)| (*rank, decode(bytes))).collect()
    }
}
