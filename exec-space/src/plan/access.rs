//! What each operation of a plan reads and writes, and how many rings around each point.

use super::Operation;
use super::signature::Bindings;
use crate::array::{Array, Contents, Reach};
use crate::error::{Error, Result};
use crate::storage::Heap;
use crate::trace::{Block, Node, Symbol, Trace};
use std::collections::BTreeMap;
use std::sync::Arc;

/// On which rings an operation runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// As many as later operations need, up to this last one.
    Needed(i32),
    /// All up to this one, since it sets weights, which no exchange can fill.
    Always(i32),
    /// The elements that it was given, which count as ring 0.
    Given,
    /// None: it is a launch without an effect.
    Skipped,
    /// None: it swaps the two fields that it writes.
    Swap,
}

pub struct Access {
    /// By slot.
    pub reads: BTreeMap<usize, Reach>,
    pub writes: Vec<usize>,
    pub coverage: Coverage,
}

/// A traced launch, with the slot of each argument.
pub struct Traced {
    pub trace: Trace,
    pub slots: Vec<usize>,
}

impl Access {
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.reads.keys().chain(&self.writes).copied()
    }

    /// The rings that it covers if later operations need these, by slot.
    pub fn rings(&self, needed: &[i32]) -> i32 {
        match self.coverage {
            Coverage::Always(rings) => rings,
            _ => self.writes.iter().map(|&slot| needed[slot]).max().unwrap_or(0),
        }
    }

    pub fn last_ring(&self) -> i32 {
        match self.coverage {
            Coverage::Needed(ring) | Coverage::Always(ring) => ring,
            Coverage::Given | Coverage::Skipped => 0,
            Coverage::Swap => i32::MAX,
        }
    }
}

impl Operation<'_> {
    /// Traces a launch. One without an effect has no trace and makes no access.
    pub(super) fn analyse(&self, heap: &Arc<Heap>, bindings: &Bindings) -> Result<(Access, Option<Traced>)> {
        let slot = |array: &&Array| bindings.slot_of(array).expect("the signature has met it");
        let untraced = |reads: &[&Array], writes: &[&Array], coverage| {
            let reads = reads.iter().map(|array| (slot(array), Reach::default())).collect();
            Ok((Access { reads, writes: writes.iter().map(slot).collect(), coverage }, None))
        };
        let (name, policy, teams, kernel) = match self {
            Self::Launch { name, policy, teams, kernel } => (*name, policy, teams, kernel),
            Self::Call { reads, writes, .. } => return untraced(reads, writes, Coverage::Given),
            Self::Swap(arrays) => return untraced(&[], arrays, Coverage::Swap),
        };
        let (trace, arrays) = Trace::record(name, heap, policy.domain, *teams, &|tracer| kernel.trace(tracer));
        if !trace.aborts && !trace.arguments.iter().any(|argument| argument.written) {
            return untraced(&[], &[], Coverage::Skipped);
        }
        // An abort is kept as an offset of 32 bits.
        if trace.aborts {
            let points = ((trace.shape.extent * trace.shape.stride) as u128, "points");
            Error::check_size(name, points, (u32::MAX.into(), "the most for a kernel that can abort"))?;
        }
        let slots =
            Vec::from_iter(arrays.iter().map(|array| bindings.slot_of(array).unwrap_or_else(|| trace.escaped())));
        let written = || trace.arguments.iter().zip(&slots).filter(|(argument, _)| argument.written);

        let depth = policy.domain.data.halo.as_ref().filter(|_| policy.ranges.is_none()).map(|halo| halo.depth());
        let (reads, last_ring) = follow_links(&trace, depth.unwrap_or(i32::MAX));
        assert!(last_ring >= 0, "`{name}` reads {} more rings than the halo has", -last_ring);
        let coverage = match depth {
            None => Coverage::Given,
            Some(_) if written().any(|(argument, _)| argument.contents == Contents::Weights) => {
                Coverage::Always(last_ring)
            }
            Some(_) => Coverage::Needed(last_ring),
        };
        let reads = reads.into_iter().map(|(argument, reach)| (slots[argument], reach)).collect();
        let access = Access { reads, writes: written().map(|(_, &slot)| slot).collect(), coverage };
        Ok((access, Some(Traced { trace, slots })))
    }
}

/// The reach with which a kernel reads each argument that holds reals, unless it has set that itself, and the last ring, at most `last_ring`, from which
/// all its links lead to elements that the halo has.
fn follow_links(trace: &Trace, mut last_ring: i32) -> (BTreeMap<usize, Reach>, i32) {
    let (mut reads, mut reaches) = (BTreeMap::<_, Reach>::new(), vec![Reach::default(); trace.nodes.len()]);
    let mut is_set = vec![false; trace.arguments.len()];
    for (position, &node) in trace.nodes.iter().enumerate() {
        match node {
            Node::Neighbour { array, element: Symbol(from), .. }
            | Node::Begin(Block::Neighbours { array, element: Symbol(from), .. }) => {
                let (links, from) = (&trace.arguments[array as usize], reaches[from as usize]);
                reaches[position] = from;
                let Contents::Links { stencil: Some(stencil), .. } = links.contents else { continue };
                let is_declared = stencil.found.outward <= stencil.width;
                assert!(is_declared, "`{}` reaches {} rings: give it that width", links.name, stencil.found.outward);
                reaches[position] =
                    Reach { outward: from.outward + stencil.width, inward: from.inward + stencil.found.inward };
                last_ring = last_ring.min(stencil.depth - reaches[position].outward);
            }
            Node::Store { array, .. } => is_set[array as usize] = true,
            Node::Load { array, .. } if is_set[array as usize] => {}
            Node::Load { array, element, .. }
            | Node::LoadFlat { array, element }
            | Node::Weight { array, element, .. } => {
                let (read, reach) = (reads.entry(array as usize).or_default(), reaches[element.0 as usize]);
                *read = read.max(reach);
            }
            _ => {}
        }
    }
    (reads, last_ring)
}
