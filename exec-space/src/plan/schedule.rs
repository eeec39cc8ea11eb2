//! The order in which a plan's work is done, worked out once for each signature.

use super::access::{Access, Coverage, Traced};
use super::exchange::Channel;
use super::placement::{self, Exchange, Placed, Slot};
use super::signature::Bindings;
use super::{Operation, Plan};
use crate::array::Contents;
use crate::domain::joined;
use crate::error::Result;
use crate::opencl::Prepared;
use crate::space::Space;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// On a device, an interior of fewer bytes than this hides less of an exchange than its own launches cost.
const LEAST_OVERLAP_BYTES: usize = 4 << 20;

/// Slots are those of the plan's [`Bindings`], and operations are counted as in the plan.
pub enum Instruction {
    /// Gives a scratch field a buffer.
    Acquire(usize),
    Release(usize),
    Launch(Launch),
    Call(usize),
    Swap([usize; 2]),
    /// Notes the rings in which a field is now right.
    Validate {
        slot: usize,
        rings: i32,
    },
    /// The `interior` runs while the messages are in flight, and the `border` once they have come.
    Exchange {
        channel: Arc<Channel>,
        slots: Vec<usize>,
        interior: Vec<Instruction>,
        border: Vec<Instruction>,
    },
}

/// A launch, or its part in the interior or on the border.
pub struct Launch {
    pub operation: usize,
    pub traced: Arc<Traced>,
    pub ranges: Vec<Range<usize>>,
    pub bytes: usize,
    /// On a device, from the first time that it runs.
    pub prepared: Vec<Prepared>,
}

struct Scheduler<'a> {
    space: &'a Space,
    operations: &'a [Operation<'a>],
    bindings: &'a Bindings,
    accesses: Vec<Access>,
    traces: Vec<Option<Arc<Traced>>>,
    placed: Vec<Placed>,
    /// By operation, the scratch fields that it is the first and the last to use.
    acquired: Vec<Vec<usize>>,
    released: Vec<Vec<usize>>,
    /// By slot, the rings that are right so far.
    valid: Vec<i32>,
    /// By layout, the scratch fields that are live so far, and the most that ever are.
    live: HashMap<u64, usize>,
    most_live: HashMap<u64, usize>,
}

impl Plan<'_> {
    pub(super) fn schedule(&self, space: &Space, bindings: &Bindings) -> Result<Vec<Instruction>> {
        let analysed = self.operations.iter().map(|operation| operation.analyse(&space.heap, bindings));
        let (accesses, traces): (Vec<_>, Vec<_>) = analysed.collect::<Result<_>>()?;
        let slots = Vec::from_iter(bindings.arrays.iter().map(|array| Slot {
            valid_rings: array.storage.valid_rings.load(Relaxed),
            exchanged_layers: array.halo().map(|_| array.shape.layers),
        }));
        let mut scheduler = Scheduler {
            space,
            operations: &self.operations,
            bindings,
            placed: placement::place(&accesses, &slots),
            traces: traces.into_iter().map(|traced| traced.map(Arc::new)).collect(),
            acquired: vec![Vec::new(); accesses.len()],
            released: vec![Vec::new(); accesses.len()],
            valid: slots.iter().map(|slot| slot.valid_rings).collect(),
            live: HashMap::new(),
            most_live: HashMap::new(),
            accesses,
        };
        scheduler.find_lifetimes(self.scratch.borrow().iter().filter_map(|array| bindings.slot_of(array)));
        scheduler.instructions()
    }
}

impl Scheduler<'_> {
    fn layout(&self, slot: usize) -> u64 {
        self.bindings.arrays[slot].storage.layout
    }

    fn find_lifetimes(&mut self, scratch: impl Iterator<Item = usize>) {
        let mut uses = vec![None; self.valid.len()];
        for (position, access) in self.accesses.iter().enumerate() {
            access.slots().for_each(|slot| uses[slot].get_or_insert([position; 2])[1] = position);
        }
        for (slot, [first, last]) in scratch.filter_map(|slot| Some((slot, uses[slot]?))) {
            let is_set =
                !self.accesses[first].reads.contains_key(&slot) && self.accesses[first].coverage != Coverage::Swap;
            assert!(is_set, "the scratch field `{}` is read before it is set", self.bindings.arrays[slot].storage.name);
            self.acquired[first].push(slot);
            self.released[last].push(slot);
        }
        let mut live = HashMap::<_, usize>::new();
        for (acquired, released) in self.acquired.iter().zip(&self.released) {
            for layout in acquired.iter().map(|&slot| self.bindings.arrays[slot].storage.layout) {
                let (live, most) = (live.entry(layout).or_default(), self.most_live.entry(layout).or_default());
                *live += 1;
                *most = (*most).max(*live);
            }
            released.iter().for_each(|&slot| *live.entry(self.bindings.arrays[slot].storage.layout).or_default() -= 1);
        }
    }

    fn instructions(mut self) -> Result<Vec<Instruction>> {
        let (mut instructions, mut next) = (Vec::new(), 0);
        while next < self.operations.len() {
            let mut exchange = std::mem::take(&mut self.placed[next].exchange);
            exchange.retain(|&(slot, rings)| self.valid[slot] < rings);
            if exchange.is_empty() {
                self.acquire(next, &mut instructions);
                self.complete(next, i32::MIN, &mut instructions);
                next += 1;
                continue;
            }
            let (mut interior, mut border) = (Vec::new(), Vec::new());
            let interiors = self.interiors(next, &exchange);
            for &(slot, rings) in &exchange {
                self.validate(slot, rings, &mut border);
            }
            for (position, &ring) in (next..).zip(&interiors) {
                self.acquire(position, &mut interior);
                interior.extend(self.launch(position, i32::MIN, ring));
                self.complete(position, ring, &mut border);
            }
            next += interiors.len();
            let fields = exchange.iter().map(|&(slot, rings)| (&self.bindings.arrays[slot], rings));
            let (channel, slots) = (self.space.channel(fields)?, exchange.iter().map(|field| field.0).collect());
            instructions.push(Instruction::Exchange { channel, slots, interior, border });
        }
        Ok(instructions)
    }

    /// For the launches from the `first` on, the last ring of each that can run before the `exchange` has ended.
    ///
    /// Such an interior may read only what is right already, and write nothing that the border of an earlier launch or
    /// the exchange has yet to read or write. Their scratch fields stay live until the borders have run, so the list
    /// ends where that would take more buffers than the plan needs anyway.
    fn interiors(&self, first: usize, exchange: &Exchange) -> Vec<i32> {
        let (mut readable, mut writable) = (vec![i32::MAX; self.valid.len()], vec![i32::MAX; self.valid.len()]);
        exchange.iter().for_each(|&(slot, _)| (readable[slot], writable[slot]) = (self.valid[slot], 0));
        let (mut interiors, mut live, mut bytes) = (Vec::new(), self.live.clone(), 0);
        for (position, access) in self.accesses.iter().enumerate().skip(first) {
            let Placed { exchange, rings } = &self.placed[position];
            let mut is_within_memory = |&slot: &usize| {
                let live = live.entry(self.layout(slot)).or_default();
                *live += 1;
                *live <= self.most_live[&self.layout(slot)]
            };
            if !exchange.is_empty() || !self.acquired[position].iter().all(&mut is_within_memory) {
                break;
            }
            let inputs = access.reads.iter().map(|(&slot, reach)| readable[slot] - reach.outward);
            let ring = inputs.chain(access.writes.iter().map(|&slot| writable[slot])).fold(*rings, i32::min);
            match (access.coverage, self.launch(position, i32::MIN, ring)) {
                (Coverage::Needed(_), Some(Instruction::Launch(launch))) => bytes += launch.bytes,
                (Coverage::Skipped, _) => {}
                _ => break,
            }
            let has_border = ring < *rings;
            for (&slot, reach) in access.reads.iter().filter(|_| has_border) {
                writable[slot] = writable[slot].min(ring - reach.inward);
            }
            for &slot in &access.writes {
                readable[slot] = if has_border { ring } else { i32::MAX };
                writable[slot] = writable[slot].min(readable[slot]);
            }
            interiors.push(ring);
        }
        if self.space.heap.device.is_some() && bytes < LEAST_OVERLAP_BYTES { Vec::new() } else { interiors }
    }

    fn acquire(&mut self, position: usize, instructions: &mut Vec<Instruction>) {
        for &slot in &self.acquired[position] {
            *self.live.entry(self.bindings.arrays[slot].storage.layout).or_default() += 1;
            instructions.push(Instruction::Acquire(slot));
        }
    }

    fn validate(&mut self, slot: usize, rings: i32, instructions: &mut Vec<Instruction>) {
        let array = &self.bindings.arrays[slot];
        if array.halo().is_some() || array.contents == Contents::Weights {
            self.valid[slot] = rings;
            instructions.push(Instruction::Validate { slot, rings });
        }
    }

    /// Does what is left of an operation after the ring `done`, and releases the scratch fields that end with it.
    fn complete(&mut self, position: usize, done: i32, instructions: &mut Vec<Instruction>) {
        let (rings, mut writes) = (self.placed[position].rings, self.accesses[position].writes.clone());
        // Placement provides for every field, but cannot for weights.
        for (&slot, reach) in &self.accesses[position].reads {
            let name = self.bindings.arrays[slot].storage.name;
            assert!(self.valid[slot] >= rings + reach.outward, "`{name}` is read in a ring where it is not right");
        }
        match self.operations[position] {
            Operation::Launch { .. } => instructions.extend(self.launch(position, done, rings)),
            Operation::Call { .. } => instructions.push(Instruction::Call(position)),
            Operation::Swap(_) => {
                self.valid.swap(writes[0], writes[1]);
                instructions.push(Instruction::Swap([writes[0], writes[1]]));
                writes.clear();
            }
        }
        writes.into_iter().for_each(|slot| self.validate(slot, rings, instructions));
        for &slot in &self.released[position] {
            *self.live.entry(self.bindings.arrays[slot].storage.layout).or_default() -= 1;
            instructions.push(Instruction::Release(slot));
        }
    }

    /// The part of a launch in the rings above `after` and up to `through`, unless it has no element or no effect.
    fn launch(&self, operation: usize, after: i32, through: i32) -> Option<Instruction> {
        let Operation::Launch { policy, .. } = &self.operations[operation] else { return None };
        let traced = self.traces[operation].clone()?;
        let rings = policy.domain.data.halo.as_ref().filter(|_| policy.ranges.is_none());
        let rings = rings.map(|halo| halo.elements(after, through));
        let ranges = Vec::from_iter(joined(rings.as_ref().map_or(policy.given(), std::slice::from_ref)));
        let share = ranges.iter().map(Range::len).sum::<usize>() as f64 / policy.domain.extent().max(1) as f64;
        let bytes = (share * traced.trace.bytes() as f64) as usize;
        (!ranges.is_empty())
            .then(|| Instruction::Launch(Launch { operation, traced, ranges, bytes, prepared: Vec::new() }))
    }
}
