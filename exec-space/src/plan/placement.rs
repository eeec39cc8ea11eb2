//! Where the halo exchanges of a plan go, and which rings each launch then covers.
//!
//! Exchanges cut a plan into stretches. At the end of a stretch only ring 0 has to be right. Working back from there, a
//! launch covers the rings that later ones read of its results, and needs its inputs further out by the width of its
//! stencils. That leaves, at the start of the stretch, the rings that its exchange must fill. A stretch can grow until
//! a launch would need more rings than the halo has.
//!
//! Of all ways to cut, dynamic programming finds the one with the fewest exchanges, then the fewest fields and values
//! sent, then the least work in the halo. The costs use nothing that differs between ranks, so all make the same choice.

use super::access::{Access, Coverage};

/// A stretch has at most this many operations, which keeps the search linear in the length of a plan.
const LONGEST: usize = 256;

/// What placement knows of an array.
#[derive(Clone, Copy)]
pub struct Slot {
    /// The rings that are right when the plan starts.
    pub valid_rings: i32,
    /// The values in a column, if it is a field with a halo.
    pub exchanged_layers: Option<usize>,
}

/// The fields of one exchange by their slots, each with the rings to fill.
pub type Exchange = Vec<(usize, i32)>;

/// For one operation.
#[derive(Default)]
pub struct Placed {
    /// It comes before the operation, unless it is empty.
    pub exchange: Exchange,
    pub rings: i32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    exchanges: u64,
    /// Each is packed and unpacked by launches of its own.
    fields: u64,
    sent: u64,
    work: u64,
}

/// A stretch that grows backwards.
struct Stretch<'a> {
    accesses: &'a [Access],
    slots: &'a [Slot],
    /// For each slot, the first operation that writes it.
    first_writes: &'a [usize],
    start: usize,
    /// By slot, the rings that must be right at the start.
    needed: Vec<i32>,
    /// The fields in the exchange at the start.
    fields: u64,
    /// What that sends, and the rings beyond 0 that the launches cover, both weighted by layers.
    sent: u64,
    work: u64,
}

impl Stretch<'_> {
    /// What an earlier stretch has written counts as right in ring 0 only.
    fn sent_of(&self, slot: usize) -> u64 {
        let Slot { valid_rings, exchanged_layers } = self.slots[slot];
        let is_valid = self.first_writes[slot] >= self.start && valid_rings >= self.needed[slot];
        if is_valid { 0 } else { self.needed[slot] as u64 * exchanged_layers.unwrap_or(0) as u64 }
    }

    /// Takes in the operation before the start, and returns its rings. `None` if it cannot cover them.
    fn grow(&mut self) -> Option<i32> {
        let access = &self.accesses[self.start.checked_sub(1)?];
        let rings = access.rings(&self.needed);
        if rings > access.last_ring() {
            return None;
        }
        let in_place = |slot: &&usize| access.reads.contains_key(slot);
        let touched = || access.reads.keys().chain(access.writes.iter().filter(|slot| !in_place(slot))).copied();
        for slot in touched() {
            let sent = self.sent_of(slot);
            (self.fields, self.sent) = (self.fields - u64::from(sent > 0), self.sent - sent);
        }
        self.start -= 1;
        if let (Coverage::Swap, &[one, other]) = (access.coverage, &access.writes[..]) {
            self.needed.swap(one, other);
        } else {
            access.writes.iter().for_each(|&slot| self.needed[slot] = 0);
            for (&slot, reach) in access.reads.iter().filter(|(slot, _)| self.slots[**slot].exchanged_layers.is_some())
            {
                self.needed[slot] = self.needed[slot].max(rings + reach.outward);
            }
            let layers = touched().filter_map(|slot| self.slots[slot].exchanged_layers).sum::<usize>();
            self.work += rings as u64 * layers as u64;
        }
        for slot in touched() {
            let sent = self.sent_of(slot);
            (self.fields, self.sent) = (self.fields + u64::from(sent > 0), self.sent + sent);
        }
        Some(rings)
    }
}

pub fn place(accesses: &[Access], slots: &[Slot]) -> Vec<Placed> {
    let mut placed = Vec::from_iter(accesses.iter().map(|_| Placed::default()));
    let mut first_writes = vec![usize::MAX; slots.len()];
    for (position, access) in accesses.iter().enumerate().rev() {
        access.writes.iter().for_each(|&slot| first_writes[slot] = position);
    }
    let ending_at = |start| Stretch {
        accesses,
        slots,
        first_writes: &first_writes,
        start,
        needed: vec![0; slots.len()],
        fields: 0,
        sent: 0,
        work: 0,
    };

    // For each position, the least cost of all operations before it, and where the last stretch of that starts.
    let mut best = vec![(Cost::default(), 0); accesses.len() + 1];
    if slots.iter().any(|slot| slot.exchanged_layers.is_some()) {
        for end in 1..best.len() {
            let mut stretch = ending_at(end);
            let choices = std::iter::from_fn(|| {
                stretch.grow()?;
                let (Cost { exchanges, fields, sent, work }, _) = best[stretch.start];
                let exchanges = exchanges + u64::from(stretch.sent > 0);
                Some((
                    Cost {
                        exchanges,
                        fields: fields + stretch.fields,
                        sent: sent + stretch.sent,
                        work: work + stretch.work,
                    },
                    stretch.start,
                ))
            });
            best[end] = choices.take(LONGEST).min().expect("any operation can cover ring 0");
        }
    }

    let mut end = accesses.len();
    while end > 0 {
        let mut stretch = ending_at(end);
        while stretch.start > best[end].1 {
            let rings = stretch.grow().expect("it has grown this far before");
            placed[stretch.start].rings = rings;
        }
        end = stretch.start;
        placed[end].exchange = stretch.needed.into_iter().enumerate().filter(|&(_, rings)| rings > 0).collect();
    }
    placed
}
