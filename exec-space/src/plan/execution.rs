//! Runs a plan by its schedule.

use super::schedule::{Instruction, Launch};
use super::signature::Bindings;
use super::{Operation, Plan};
use crate::array::Array;
use crate::error::Result;
use crate::space::{Engine, Space};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// A space forgets its schedules once they have this many operations in all.
const MOST_OPERATIONS: usize = 1 << 15;

/// The schedules of a space, by signature.
#[derive(Default)]
pub struct Schedules {
    /// Each with the layouts of its arrays, which a replay compares in full.
    known: HashMap<u64, (Vec<u64>, Vec<Instruction>)>,
    operations: usize,
    made: u64,
}

impl Schedules {
    pub fn clear(&mut self) {
        self.known.clear();
        self.operations = 0;
    }
}

struct Execution<'p, 'a> {
    operations: &'p mut [Operation<'a>],
    bindings: &'p Bindings,
    /// By slot, a scratch field as the kernels know it.
    scratch: Vec<Option<&'a Array>>,
}

impl Space {
    /// Runs a plan. Every field that it writes, but for its scratch, is then right on all the elements that the launches
    /// were given, or on a domain with a halo in the rings up to 0. With halos, all ranks must run the same plans.
    ///
    /// A plan that makes the same launches as an earlier one is replayed: nothing is traced, and a device is given only
    /// the arrays and [`crate::Param`]s that have changed.
    ///
    /// # Panics
    ///
    /// If a kernel breaks a rule of the language, reads a scratch field that is not set, or reaches beyond the halo.
    pub fn run(&mut self, mut plan: Plan) -> Result {
        let bindings = plan.sign(&self.heap);
        let layouts = || bindings.arrays.iter().map(|array| array.storage.layout);
        let (layouts, mut instructions) = match self.schedules.known.remove(&bindings.signature) {
            Some(known) if known.0.iter().copied().eq(layouts()) => known,
            _ => {
                if self.schedules.operations > MOST_OPERATIONS {
                    self.schedules.clear();
                }
                self.schedules.operations += plan.operations.len();
                self.schedules.made += 1;
                (layouts().collect(), plan.schedule(self, &bindings)?)
            }
        };
        let mut scratch = vec![None; if plan.scratch.get_mut().is_empty() { 0 } else { bindings.arrays.len() }];
        for &array in plan.scratch.get_mut().iter() {
            bindings.slot_of(array).into_iter().for_each(|slot| scratch[slot] = Some(array));
        }
        let mut execution = Execution { operations: &mut plan.operations, bindings: &bindings, scratch };
        execution.follow(self, &mut instructions)?;
        self.schedules.known.insert(bindings.signature, (layouts, instructions));
        Ok(())
    }

    /// How many plans were not replays. If the number grows with every step, a changing `f64` should be a `Param`.
    pub fn plans_scheduled(&self) -> u64 {
        self.schedules.made
    }
}

impl Execution<'_, '_> {
    fn follow(&mut self, space: &mut Space, instructions: &mut [Instruction]) -> Result {
        let arrays = &self.bindings.arrays;
        for instruction in instructions {
            // SAFETY, of all changes of memory: the signature has checked that the arrays are this space's, which is
            // borrowed exclusively, and no kernel is running on the host.
            match instruction {
                Instruction::Acquire(slot) => unsafe { self.scratch[*slot].expect("it is scratch").acquire() }?,
                Instruction::Release(slot) => unsafe { self.scratch[*slot].expect("it is scratch").release() },
                Instruction::Swap(position) => {
                    let Operation::Swap([one, other]) = self.operations[*position] else {
                        unreachable!("it was signed")
                    };
                    unsafe { one.swap(other) };
                }
                Instruction::Launch(launch) => self.launch(space, launch)?,
                Instruction::Call(position) => self.call(space, *position)?,
                Instruction::Validate { slot, rings } => arrays[*slot].storage.valid_rings.store(*rings, Relaxed),
                Instruction::Exchange { channel, slots, interior, border } => {
                    let fields = Vec::from_iter(slots.iter().map(|&slot| &arrays[slot]));
                    space.exchange(channel, &fields, &mut |space, has_arrived| {
                        self.follow(space, if has_arrived { border } else { interior })
                    })?;
                }
            }
        }
        Ok(())
    }

    fn call(&mut self, space: &mut Space, position: usize) -> Result {
        let Operation::Call { writes, code, .. } = &mut self.operations[position] else {
            unreachable!("it was signed")
        };
        let (arrays, heap) = (&self.bindings.arrays, space.heap.clone());
        let valid_rings = |array: &Array| array.storage.valid_rings.load(Relaxed);
        let before = Vec::from_iter(arrays.iter().map(valid_rings));
        code(space)?;
        assert!(Arc::ptr_eq(&heap, &space.heap), "a call has replaced the space of its plan");
        for (array, _) in arrays.iter().zip(before).filter(|&(array, before)| valid_rings(array) < before) {
            let is_listed = writes.iter().any(|written| Arc::ptr_eq(&written.storage, &array.storage));
            assert!(is_listed, "a call writes `{}` and does not list it", array.storage.name);
        }
        Ok(())
    }

    fn launch(&self, space: &mut Space, launch: &mut Launch) -> Result {
        let Launch { operation, traced, ranges, bytes, prepared } = launch;
        let Operation::Launch { policy, kernel, .. } = &self.operations[*operation] else {
            unreachable!("it was signed")
        };
        let (Bindings { arrays, parameters, parameter_ends, .. }, trace) = (self.bindings, &traced.trace);
        let arguments = || traced.slots.iter().map(|&slot| &*arrays[slot].storage);
        if arguments().any(|storage| storage.allocation().is_skipped) {
            return Ok(());
        }
        let first = operation.checked_sub(1).map_or(0, |before| parameter_ends[before]);
        let parameters = &parameters[first..parameter_ends[*operation]];
        if parameters.len() != trace.parameters {
            trace.escaped();
        }
        // An abort is kept as an offset, which means nothing without its stride.
        if trace.aborts && space.abort_stride != trace.shape.stride {
            space.fence()?;
            space.abort_stride = trace.shape.stride;
        }
        arguments().try_for_each(|storage| storage.allocation().commit().map(drop))?;
        space.timed(trace.name, *bytes, |space| match &mut space.engine {
            Engine::Cpu(engine) => {
                let wet = &policy.domain.ranges;
                engine.launch(&space.workers, (trace, arguments()), wet, ranges, &|task| kernel.run(task));
                Ok(())
            }
            Engine::OpenCl(engine) => {
                if prepared.is_empty() {
                    *prepared = engine.prepare(trace, ranges)?;
                }
                let allocations = || arguments().map(|storage| storage.allocation());
                prepared
                    .iter_mut()
                    .try_for_each(|enqueue| engine.enqueue(trace, enqueue, &mut allocations(), parameters))
            }
        })
    }
}
