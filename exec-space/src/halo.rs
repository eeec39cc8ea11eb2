//! A domain that is one rank's part of a larger one: its rings, and who has the values of its halo.

use crate::error::Result;
use std::ops::Range;
use std::sync::Arc;

/// The elements of a domain lie in rings, in ascending order. A rank is to compute the rings up to 0. Those from 1 on
/// are its halo: copies of what other ranks compute. Any elements after the last ring are there for their geometry only.
pub struct Halo {
    /// The number of the first ring, which is at most 0. That ring includes the whole interior. The rings below 0 let
    /// launches go on in the interior while messages are in flight.
    pub innermost: i32,
    /// The exclusive end of each ring. All ranks have the same number of rings.
    pub ring_ends: Vec<usize>,
    pub neighbours: Vec<Neighbour>,
    pub transport: Arc<dyn Transport>,
}

/// A rank that shares elements with this one. Both list the shared elements in the same order.
#[derive(Clone, Debug, Default)]
pub struct Neighbour {
    pub rank: usize,
    /// The elements in the neighbour's halo, each with its ring there.
    pub sent: Vec<(usize, i32)>,
    /// The elements of this rank's halo that the neighbour computes.
    pub received: Vec<usize>,
}

/// Carries messages between ranks. Those from one rank to another arrive in the order in which they were sent.
pub trait Transport: Send + Sync {
    /// Starts a send to each listed rank, runs `meanwhile`, then waits for the sends.
    fn send(&self, messages: Vec<(usize, &[u8])>, meanwhile: &mut dyn FnMut() -> Result) -> Result;
    /// Starts a receive from each listed rank, runs `meanwhile`, then waits for the receives.
    fn receive(&self, messages: Vec<(usize, &mut [u8])>, meanwhile: &mut dyn FnMut() -> Result) -> Result;
}

/// What a space has sent in all its halo exchanges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub exchanges: u64,
    pub messages: u64,
    pub bytes: u64,
}

impl Halo {
    /// The number of the last ring.
    pub fn depth(&self) -> i32 {
        self.innermost + self.ring_ends.len() as i32 - 1
    }

    pub fn ring_of(&self, element: usize) -> i32 {
        self.innermost + self.ring_ends.partition_point(|&end| end <= element) as i32
    }

    /// The elements of the rings above `after`, up to and including `through`.
    pub(crate) fn elements(&self, after: i32, through: i32) -> Range<usize> {
        let position = |ring: i32| usize::try_from(ring.min(self.depth()).saturating_sub(self.innermost));
        let end = |ring| position(ring).map_or(0, |position| self.ring_ends[position]);
        end(after)..end(through)
    }
}
