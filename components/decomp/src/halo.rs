//! Halos on MPI: who sends what to whom, and the messages.

use crate::message::LONGEST_MESSAGE;
use crate::{Ranks, Source};
use exec_space::{Halo, Neighbour, Result, Transport};
use omega_mesh::Id;
use std::collections::BTreeMap;
use std::iter::{repeat, zip};
use std::sync::Arc;

impl Ranks {
    /// The halo of a domain with these rings. `sources` has, for the elements that other ranks own, where their values come
    /// from. `element` gives the element of a number that this rank owns. Collective.
    pub fn connect<L>(
        &self,
        innermost: i32,
        ring_ends: Vec<usize>,
        sources: impl IntoIterator<Item = (usize, Source<L>)>,
        element: impl Fn(Id<L>) -> usize,
    ) -> Arc<Halo> {
        let mut halo = Halo { innermost, ring_ends, neighbours: Vec::new(), transport: Arc::new(self.clone()) };
        let (mut neighbours, mut requests) = (BTreeMap::<_, Neighbour>::new(), BTreeMap::<_, Vec<_>>::new());
        for (own, Source { rank, id }) in sources {
            // Both ranks compute an element of ring 0.
            if (1..=halo.depth()).contains(&halo.ring_of(own)) {
                neighbours.entry(rank as usize).or_default().received.push(own);
                requests.entry(rank as usize).or_default().push((id, halo.ring_of(own)));
            }
        }
        for (rank, wanted) in self.trade(requests.into_iter().collect()) {
            neighbours.entry(rank).or_default().sent =
                wanted.into_iter().map(|(id, ring)| (element(id), ring)).collect();
        }
        halo.neighbours = neighbours.into_iter().map(|(rank, neighbour)| Neighbour { rank, ..neighbour }).collect();
        Arc::new(halo)
    }
}

impl Transport for Ranks {
    fn send(&self, messages: Vec<(usize, &[u8])>, meanwhile: &mut dyn FnMut() -> Result) -> Result {
        let pieces = messages.into_iter().flat_map(|(rank, bytes)| zip(repeat(rank), bytes.chunks(LONGEST_MESSAGE)));
        self.world().expect("a halo needs MPI").while_sending(pieces, meanwhile)
    }

    fn receive(&self, messages: Vec<(usize, &mut [u8])>, meanwhile: &mut dyn FnMut() -> Result) -> Result {
        let pieces =
            messages.into_iter().flat_map(|(rank, bytes)| zip(repeat(rank), bytes.chunks_mut(LONGEST_MESSAGE)));
        self.world().expect("a halo needs MPI").while_receiving(pieces, meanwhile)
    }
}
