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

    fn take(&mut self, bindings: &Bindings) -> Option<(Vec<u64>, Vec<Instruction>)> {
        self.known.remove(&bindings.signature).filter(|known| known.0.iter().copied().eq(layouts(bindings)))
    }
}

fn layouts(bindings: &Bindings) -> impl Iterator<Item = u64> {
    bindings.arrays.iter().map(|array| array.storage.layout)
}

/// A plan that has run on a device, which needs none of its kernels to run it again.
pub struct Recording {
    bindings: Bindings,
    /// By slot, as the plan found them.
    valid_rings: Vec<i32>,
}

struct Execution<'p, 'a> {
    /// None are left of a recording.
    operations: &'p mut [Operation<'a>],
    bindings: &'p Bindings,
    /// By slot. Where the plan changes a field's memory, this is the array that its kernels hold.
    arrays: Vec<&'p Array>,
}

fn valid_rings(arrays: &[Array]) -> impl Iterator<Item = i32> {
    arrays.iter().map(|array| array.storage.valid_rings.load(Relaxed))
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
    pub fn run(&mut self, plan: Plan) -> Result {
        let bindings = plan.sign(&self.heap);
        self.run_signed(plan, &bindings)
    }

    /// As [`Self::run`]. A plan without calls leaves a recording, if the space is a device.
    pub fn run_and_record(&mut self, plan: Plan) -> Result<Option<Recording>> {
        let has_calls = plan.operations.iter().any(|operation| matches!(operation, Operation::Call { .. }));
        let bindings = plan.sign(&self.heap);
        let valid_rings = valid_rings(&bindings.arrays).collect();
        self.run_signed(plan, &bindings)?;
        Ok((self.heap.device.is_some() && !has_calls).then_some(Recording { bindings, valid_rings }))
    }

    /// Runs a recorded plan again, on the same fields and with the same parameters. This spares the host the time to
    /// build and sign it. Returns false, and runs nothing, if the schedule of the recording no longer applies.
    pub fn repeat(&mut self, Recording { bindings, valid_rings: recorded }: &Recording) -> Result<bool> {
        let is_own = bindings.arrays.first().is_some_and(|array| Arc::ptr_eq(&array.storage.heap, &self.heap));
        if !is_own || !valid_rings(&bindings.arrays).eq(recorded.iter().copied()) {
            return Ok(false);
        }
        let Some((layouts, mut instructions)) = self.schedules.take(bindings) else { return Ok(false) };
        let arrays = bindings.arrays.iter().collect();
        Execution { operations: &mut [], bindings, arrays }.follow(self, &mut instructions)?;
        self.schedules.known.insert(bindings.signature, (layouts, instructions));
        Ok(true)
    }

    fn run_signed(&mut self, mut plan: Plan, bindings: &Bindings) -> Result {
        let (layouts, mut instructions) = match self.schedules.take(bindings) {
            Some(known) => known,
            None => {
                if self.schedules.operations > MOST_OPERATIONS {
                    self.schedules.clear();
                }
                self.schedules.operations += plan.operations.len();
                self.schedules.made += 1;
                (layouts(bindings).collect(), plan.schedule(self, bindings)?)
            }
        };
        let mut arrays = Vec::from_iter(&bindings.arrays);
        let swapped = plan.operations.iter().flat_map(|operation| match operation {
            Operation::Swap(pair) => &pair[..],
            _ => &[],
        });
        for &array in plan.scratch.get_mut().iter().chain(swapped) {
            bindings.slot_of(array).into_iter().for_each(|slot| arrays[slot] = array);
        }
        Execution { operations: &mut plan.operations, bindings, arrays }.follow(self, &mut instructions)?;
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
                Instruction::Acquire(slot) => unsafe { self.arrays[*slot].acquire() }?,
                Instruction::Release(slot) => unsafe { self.arrays[*slot].release() },
                Instruction::Swap([one, other]) => unsafe { self.arrays[*one].swap(self.arrays[*other]) },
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
        let before = Vec::from_iter(valid_rings(arrays));
        code(space)?;
        assert!(Arc::ptr_eq(&heap, &space.heap), "a call has replaced the space of its plan");
        for (array, _) in arrays.iter().zip(valid_rings(arrays).zip(before)).filter(|(_, (now, before))| now < before) {
            let is_listed = writes.iter().any(|written| Arc::ptr_eq(&written.storage, &array.storage));
            assert!(is_listed, "a call writes `{}` and does not list it", array.storage.name);
        }
        Ok(())
    }

    fn launch(&self, space: &mut Space, launch: &mut Launch) -> Result {
        let Launch { operation, traced, ranges, bytes, prepared } = launch;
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
                let Operation::Launch { policy, kernel, .. } = &self.operations[*operation] else {
                    unreachable!("it was signed")
                };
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
