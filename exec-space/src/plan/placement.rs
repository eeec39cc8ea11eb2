//! Where the halo exchanges of a plan go, and which rings each launch then covers.
//!
//! Exchanges cut a plan into segments. At the end of a segment only ring 0 has to be valid. Working back from there, a
//! launch covers the rings that later ones read of its results, and needs its inputs further out by the width of its
//! stencils. That leaves, at the start of the segment, the rings that its exchange must fill. A segment can grow until
//! a launch would need more rings than the halo has.
//!
//! Of all ways to cut, dynamic programming finds the one with the fewest exchanges, then the fewest fields and values
//! sent, then the least work in the halo. The costs use nothing that differs between ranks, so all make the same choice.

use super::access::{Access, Coverage};

/// A segment has at most this many operations, which keeps the search linear in the length of a plan.
const LONGEST: usize = 256;

/// What placement knows of an array.
#[derive(Clone, Copy)]
pub struct Slot {
    /// The rings that are valid when the plan starts.
    pub valid_rings: i32,
    /// The values in a column, if it is a field with a halo.
    pub exchanged_layers: Option<usize>,
}

/// The fields of one exchange by their slots, each with the rings to fill.
pub type Exchange = Vec<(usize, i32)>;

/// The placement of one operation.
#[derive(Default)]
pub struct Placed {
    /// The exchange before the operation. Empty if there is none.
    pub exchange: Exchange,
    pub rings: i32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, derive_more::Add, derive_more::Sub)]
struct Cost {
    exchanges: u64,
    /// The number of fields sent. Each costs pack and unpack launches of its own.
    fields: u64,
    /// The rings that are sent, and those beyond 0 that the launches cover, both weighted by layers.
    sent: u64,
    work: u64,
}

/// A segment that grows backwards.
struct Segment<'a> {
    accesses: &'a [Access],
    slots: &'a [Slot],
    /// For each slot, the first operation that writes it.
    first_writes: &'a [usize],
    start: usize,
    /// By slot, the rings that must be valid at the start.
    needed: Vec<i32>,
    /// The segment's cost, without the count of exchanges.
    cost: Cost,
}

impl Segment<'_> {
    /// The cost of sending `slots` in the opening exchange. What an earlier segment wrote is valid in ring 0 only.
    fn cost_of(&self, slots: impl Iterator<Item = usize>) -> Cost {
        slots.fold(Cost::default(), |cost, slot| {
            let Slot { valid_rings, exchanged_layers } = self.slots[slot];
            let is_valid = self.first_writes[slot] >= self.start && valid_rings >= self.needed[slot];
            let sent = if is_valid { 0 } else { self.needed[slot] as u64 * exchanged_layers.unwrap_or(0) as u64 };
            Cost { fields: cost.fields + u64::from(sent > 0), sent: cost.sent + sent, ..cost }
        })
    }

    /// Extends the segment back by one operation, and returns the rings that one covers. `None` if it cannot cover
    /// them.
    fn grow(&mut self) -> Option<i32> {
        let access = &self.accesses[self.start.checked_sub(1)?];
        let rings = access.rings(&self.needed);
        if rings > access.last_ring() {
            return None;
        }
        let in_place = |slot: &&usize| access.reads.contains_key(slot);
        let touched = || access.reads.keys().chain(access.writes.iter().filter(|slot| !in_place(slot))).copied();
        self.cost = self.cost - self.cost_of(touched());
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
            self.cost.work += rings as u64 * layers as u64;
        }
        self.cost = self.cost + self.cost_of(touched());
        Some(rings)
    }
}

pub fn place(accesses: &[Access], slots: &[Slot]) -> Vec<Placed> {
    let mut placed = Vec::from_iter(accesses.iter().map(|_| Placed::default()));
    let mut first_writes = vec![usize::MAX; slots.len()];
    for (position, access) in accesses.iter().enumerate().rev() {
        access.writes.iter().for_each(|&slot| first_writes[slot] = position);
    }
    let (first_writes, cost) = (&first_writes, Cost::default());
    let ending_at = |start| Segment { accesses, slots, first_writes, start, needed: vec![0; slots.len()], cost };

    // For each position, the least cost of all operations before it, and where the last segment of that starts.
    let mut best = vec![(Cost::default(), 0); accesses.len() + 1];
    if slots.iter().any(|slot| slot.exchanged_layers.is_some()) {
        for end in 1..best.len() {
            let mut segment = ending_at(end);
            let choices = std::iter::from_fn(|| {
                segment.grow()?;
                let cost = Cost { exchanges: u64::from(segment.cost.sent > 0), ..segment.cost };
                Some((best[segment.start].0 + cost, segment.start))
            });
            best[end] = choices.take(LONGEST).min().expect("any operation can cover ring 0");
        }
    }

    let mut end = accesses.len();
    while end > 0 {
        let mut segment = ending_at(end);
        while segment.start > best[end].1 {
            let rings = segment.grow().expect("it has grown this far before");
            placed[segment.start].rings = rings;
        }
        end = segment.start;
        placed[end].exchange = segment.needed.into_iter().enumerate().filter(|&(_, rings)| rings > 0).collect();
    }
    placed
}
