//! The order in which a plan's work is done, worked out once for each signature.

use super::access::{Access, Coverage};
use super::placement::{self, Exchange, Placed, Slot};
use super::signature::Bindings;
use super::{Operation, Plan};
use crate::array::Storage;
use crate::domain::joined;
use crate::error::Result;
use crate::layout::Contents;
use crate::space::Space;
use crate::space::schedules::{Instruction, Launch, Scratch, Traced};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// On a device, an interior of fewer bytes than this hides less of an exchange than its own launches cost.
const LEAST_OVERLAP_BYTES: usize = 4 << 20;

struct Scheduler<'a> {
    space: &'a mut Space,
    operations: &'a [Operation<'a>],
    arrays: &'a [Arc<Storage>],
    accesses: Vec<Access>,
    traces: Vec<Option<Arc<Traced>>>,
    placed: Vec<Placed>,
    /// By operation, the scratch fields that it is the first and the last to use.
    acquired: Vec<Vec<Scratch>>,
    released: Vec<Vec<Scratch>>,
    /// By slot, the rings that are valid so far.
    valid: Vec<i32>,
    /// By layout, how many more scratch fields could be live now without exceeding the most that ever are.
    headroom: HashMap<u64, isize>,
}

impl Plan<'_> {
    pub(super) fn schedule(&self, space: &mut Space, bindings: &Bindings) -> Result<Vec<Instruction>> {
        let mut parameters = 0;
        let analyses = self.operations.iter().map(|operation| operation.analyse(bindings, &mut parameters));
        let (accesses, traces): (Vec<_>, _) = analyses.collect::<Result<_>>()?;
        let scratch = Vec::from_iter(self.scratch.borrow().iter().map(|array| bindings.slot_of(array)));
        let slots = Vec::from_iter(bindings.arrays.iter().map(|array| Slot {
            valid_rings: array.valid_rings.load(Relaxed),
            exchanged_layers: array.layout.halo().map(|_| array.layout.shape.layers),
        }));
        let mut scheduler = Scheduler {
            space,
            operations: &self.operations,
            arrays: &bindings.arrays,
            placed: placement::place(&accesses, &slots),
            traces,
            acquired: vec![Vec::new(); accesses.len()],
            released: vec![Vec::new(); accesses.len()],
            valid: slots.iter().map(|slot| slot.valid_rings).collect(),
            headroom: HashMap::new(),
            accesses,
        };
        scheduler.find_lifetimes(&scratch);
        scheduler.instructions()
    }
}

impl Scheduler<'_> {
    /// `scratch` gives the slot of each scratch field that the plan uses.
    fn find_lifetimes(&mut self, scratch: &[Option<usize>]) {
        let mut uses = vec![None; self.valid.len()];
        for (operation, access) in self.accesses.iter().enumerate() {
            access.slots().for_each(|slot| uses[slot].get_or_insert([operation; 2])[1] = operation);
        }
        for (position, &slot) in scratch.iter().enumerate() {
            let Some((slot, [first, last])) = slot.and_then(|slot| Some((slot, uses[slot]?))) else { continue };
            let (array, access) = (&self.arrays[slot], &self.accesses[first]);
            let is_set = !access.reads.contains_key(&slot) && access.coverage != Coverage::Swap;
            assert!(is_set, "the scratch field `{}` is read before it is set", array.name);
            let scratch = Scratch { position, slot, layout: array.layout.id };
            self.acquired[first].push(scratch);
            self.released[last].push(scratch);
        }
        // In the end all are released, so the headroom is then the most that were ever live.
        for (acquired, released) in self.acquired.iter().zip(&self.released) {
            for scratch in acquired {
                self.headroom.entry(scratch.layout).and_modify(|room| *room = (*room - 1).max(0)).or_default();
            }
            released.iter().for_each(|scratch| *self.headroom.entry(scratch.layout).or_default() += 1);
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
            let fields = exchange.iter().map(|&(slot, rings)| (&*self.arrays[slot].layout, rings));
            let (channel, slots) = (self.space.channel(fields)?, exchange.iter().map(|field| field.0).collect());
            instructions.push(Instruction::Exchange { channel, slots, interior, border });
        }
        Ok(instructions)
    }

    /// For the launches from the `first` on, the last ring of each that can run before the `exchange` has ended.
    ///
    /// Such an interior may read only what is valid already, and write nothing that the border of an earlier launch or
    /// the exchange has yet to read or write. Their scratch fields stay live until the borders have run, so the list
    /// ends where that would take more buffers than the plan needs anyway.
    fn interiors(&self, first: usize, exchange: &Exchange) -> Vec<i32> {
        let (mut readable, mut writable) = (vec![i32::MAX; self.valid.len()], vec![i32::MAX; self.valid.len()]);
        exchange.iter().for_each(|&(slot, _)| (readable[slot], writable[slot]) = (self.valid[slot], 0));
        let (mut interiors, mut headroom, mut bytes) = (Vec::new(), self.headroom.clone(), 0);
        for (position, access) in self.accesses.iter().enumerate().skip(first) {
            let Placed { exchange, rings } = &self.placed[position];
            self.acquired[position].iter().for_each(|scratch| *headroom.entry(scratch.layout).or_default() -= 1);
            if !exchange.is_empty() || headroom.values().any(|&room| room < 0) {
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
        if !self.space.heap.is_on_host && bytes < LEAST_OVERLAP_BYTES { Vec::new() } else { interiors }
    }

    fn acquire(&mut self, position: usize, instructions: &mut Vec<Instruction>) {
        for scratch in &self.acquired[position] {
            *self.headroom.entry(scratch.layout).or_default() -= 1;
            instructions.push(Instruction::Acquire(*scratch));
        }
    }

    fn validate(&mut self, slot: usize, rings: i32, instructions: &mut Vec<Instruction>) {
        let layout = &self.arrays[slot].layout;
        if layout.halo().is_some() || layout.contents == Contents::Weights {
            self.valid[slot] = rings;
            instructions.push(Instruction::Validate { slot, rings });
        }
    }

    /// Does what is left of an operation after the ring `done`, and releases the scratch fields that end with it.
    fn complete(&mut self, position: usize, done: i32, instructions: &mut Vec<Instruction>) {
        let (rings, mut writes) = (self.placed[position].rings, self.accesses[position].writes.clone());
        // Placement provides for every field, but cannot for weights.
        for (&slot, reach) in &self.accesses[position].reads {
            let name = self.arrays[slot].name;
            assert!(self.valid[slot] >= rings + reach.outward, "`{name}` is read in a ring where it is not valid");
        }
        match self.operations[position] {
            Operation::Launch { .. } => instructions.extend(self.launch(position, done, rings)),
            Operation::Call { .. } => instructions.push(Instruction::Call(position)),
            Operation::Swap(_) => {
                self.valid.swap(writes[0], writes[1]);
                instructions.push(Instruction::Swap(position, [writes[0], writes[1]]));
                writes.clear();
            }
        }
        writes.into_iter().for_each(|slot| self.validate(slot, rings, instructions));
        for scratch in &self.released[position] {
            *self.headroom.entry(scratch.layout).or_default() += 1;
            instructions.push(Instruction::Release(*scratch));
        }
    }

    /// The part of a launch in the rings above `after` and up to `through`, unless it has no element or no effect.
    fn launch(&self, operation: usize, after: i32, through: i32) -> Option<Instruction> {
        let Operation::Launch { policy, .. } = &self.operations[operation] else { return None };
        let traced = self.traces[operation].clone()?;
        let rings = policy.halo().map(|halo| halo.elements(after, through));
        let ranges = Vec::from_iter(joined(rings.as_ref().map_or(policy.given(), std::slice::from_ref)));
        let share = ranges.iter().map(Range::len).sum::<usize>() as f64 / policy.domain.extent().max(1) as f64;
        let bytes = (share * traced.trace.bytes() as f64) as usize;
        (!ranges.is_empty()).then(|| Instruction::Launch(Launch { operation, traced, ranges, bytes, prepared: None }))
    }
}
