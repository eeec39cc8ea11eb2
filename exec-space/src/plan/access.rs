//! What each operation of a plan reads and writes, and how many rings around each point.

use super::Operation;
use super::signature::Bindings;
use crate::array::Array;
use crate::error::{Error, Result};
use crate::layout::{Contents, Reach};
use crate::space::schedules::Traced;
use crate::trace::{Address, Block, Item, Node, Trace};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The halo rings that an operation covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// As many as later operations need, up to this last one.
    Needed(i32),
    /// All rings up to this one, for a launch that sets weights, which no exchange can fill.
    Always(i32),
    /// The elements that the operation was given, which count as ring 0.
    Given,
    /// No rings: the launch has no effect.
    Skipped,
    /// No rings: the operation swaps the two fields that it writes.
    Swap,
}

pub struct Access {
    /// The stencil reach of each read, by slot.
    pub reads: BTreeMap<usize, Reach>,
    pub writes: Vec<usize>,
    pub coverage: Coverage,
}

impl Access {
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.reads.keys().chain(&self.writes).copied()
    }

    /// The rings that the operation covers, given the rings of each slot that later operations need.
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
    /// Traces a launch, whose parameters follow the `parameters` of those before it. One without an effect has no
    /// trace and makes no access.
    pub(super) fn analyse(&self, bindings: &Bindings, parameters: &mut usize) -> Result<(Access, Option<Arc<Traced>>)> {
        let slot = |array: &&Array| bindings.slot_of(array).expect("the signature has met it");
        let untraced = |reads: &[&Array], writes: &[&Array], coverage| {
            let reads = reads.iter().map(|array| (slot(array), Reach::default())).collect();
            Ok((Access { reads, writes: writes.iter().map(slot).collect(), coverage }, None))
        };
        let (name, policy, teams, kernel) = match self {
            Self::Launch { name, policy, teams, kernel } => (*name, policy, *teams, kernel),
            Self::Call { reads, writes, .. } => return untraced(reads, writes, Coverage::Given),
            Self::Swap(arrays) => return untraced(&[], arrays, Coverage::Swap),
        };
        let (trace, arrays) = Trace::record(name, policy.domain, teams, &|tracer| kernel.trace(tracer));
        let first = std::mem::replace(parameters, *parameters + trace.parameters);
        if *parameters > bindings.parameters.len() {
            trace.diverged();
        }
        let slots =
            Vec::from_iter(arrays.iter().map(|array| bindings.slot_of(array).unwrap_or_else(|| trace.diverged())));
        let written = trace.arguments.iter().zip(&slots).filter(|(argument, _)| argument.written);
        let writes = Vec::from_iter(written.map(|(_, &slot)| slot));
        if !trace.aborts && writes.is_empty() {
            return untraced(&[], &[], Coverage::Skipped);
        }
        // An abort is kept as an offset of 32 bits.
        if trace.aborts {
            let points = ((trace.shape.extent * trace.shape.stride) as u128, "points");
            Error::check_size(name, points, (u32::MAX.into(), "the most for a kernel that can abort"))?;
        }
        let depth = policy.halo().map(|halo| halo.depth());
        let (reads, last_ring) = follow_links(&trace, depth.unwrap_or(i32::MAX));
        assert!(last_ring >= 0, "`{name}` reads {} more rings than the halo has", -last_ring);
        let sets_weights = writes.iter().any(|&slot| bindings.arrays[slot].layout.contents == Contents::Weights);
        let coverage = match depth {
            None => Coverage::Given,
            Some(_) if sets_weights => Coverage::Always(last_ring),
            Some(_) => Coverage::Needed(last_ring),
        };
        let reads = reads.into_iter().map(|(argument, reach)| (slots[argument], reach)).collect();
        let traced = Traced { trace, slots, parameters: first..*parameters };
        Ok((Access { reads, writes, coverage }, Some(Arc::new(traced))))
    }
}

/// The reach with which a kernel reads each argument that holds reals, unless it has set that itself. Also the last
/// ring, at most `last_ring`, from which all its links lead to elements that the halo has.
fn follow_links(trace: &Trace, mut last_ring: i32) -> (BTreeMap<usize, Reach>, i32) {
    let (mut reads, mut reaches) = (BTreeMap::<_, Reach>::new(), vec![Reach::default(); trace.nodes.len()]);
    let mut is_set = vec![false; trace.arguments.len()];
    for (position, &node) in trace.nodes.iter().enumerate() {
        match node {
            Node::Load(Address { item: Item::Neighbour(_), array, element })
            | Node::Begin(Block::Neighbours { array, element, .. }) => {
                let (links, from) = (&trace.arguments[array], reaches[element.0 as usize]);
                reaches[position] = from;
                let Contents::Links { stencil: Some(stencil), .. } = links.contents else { continue };
                let is_declared = stencil.found.outward <= stencil.width;
                assert!(is_declared, "`{}` reaches {} rings: give it that width", links.name, stencil.found.outward);
                reaches[position] =
                    Reach { outward: from.outward + stencil.width, inward: from.inward + stencil.found.inward };
                last_ring = last_ring.min(stencil.depth - reaches[position].outward);
            }
            Node::Store(Address { item: Item::Layer(_), array, .. }, _) => is_set[array] = true,
            Node::Load(Address { item: Item::Layer(_), array, .. }) if is_set[array] => {}
            Node::Load(Address { array, element, .. }) if trace.arguments[array].contents.is_real() => {
                let read = reads.entry(array).or_default();
                *read = read.max(reaches[element.0 as usize]);
            }
            _ => {}
        }
    }
    (reads, last_ring)
}
