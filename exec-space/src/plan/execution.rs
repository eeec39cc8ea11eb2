//! Runs a plan by its schedule.

use super::signature::Bindings;
use super::{Operation, Plan};
use crate::array::{Array, Storage};
use crate::engine;
use crate::error::Result;
use crate::space::Space;
use crate::space::schedules::{Instruction, Launch, Schedule, Schedules, Traced};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// A space forgets its schedules once they have this many operations in all.
const MOST_OPERATIONS: usize = 1 << 15;

impl Schedules {
    fn take(&mut self, bindings: &Bindings) -> Option<Schedule> {
        self.known.remove(&bindings.signature).filter(|known| known.layouts.iter().copied().eq(layouts(bindings)))
    }
}

fn layouts(bindings: &Bindings) -> impl Iterator<Item = u64> {
    bindings.arrays.iter().map(|array| array.layout.id)
}

fn valid_rings(bindings: &Bindings) -> impl Iterator<Item = i32> {
    bindings.arrays.iter().map(|array| array.valid_rings.load(Relaxed))
}

/// A plan that has run on a device, which needs none of its kernels to run it again.
pub struct Recording {
    bindings: Bindings,
    /// Each slot's valid rings when the recorded plan started.
    valid_rings: Vec<i32>,
}

/// A recording has no operations and no scratch fields left. Only the host needs them.
struct Execution<'p, 'a> {
    operations: &'p mut [Operation<'a>],
    scratch: &'p [&'a Array],
    bindings: &'p Bindings,
}

impl Space {
    /// Runs a plan. Every field that it writes, but for its scratch, is then valid on all the elements that the launches
    /// were given, or on a domain with a halo in the rings up to 0. With halos, all ranks must run the same plans.
    ///
    /// A plan that makes the same launches as an earlier one is replayed: nothing is traced, and a device is given only
    /// the arrays and [`crate::Param`]s that have changed.
    ///
    /// # Panics
    ///
    /// If a kernel breaks a rule of the language, reads a scratch field that is not set, or reaches beyond the halo.
    pub fn run(&mut self, plan: Plan) -> Result {
        let bindings = plan.sign(self);
        self.run_signed(plan, &bindings)
    }

    /// As [`Self::run`]. A plan without calls leaves a recording, if the space is a device.
    pub fn run_and_record(&mut self, plan: Plan) -> Result<Option<Recording>> {
        let has_calls = plan.operations.iter().any(|operation| matches!(operation, Operation::Call { .. }));
        let bindings = plan.sign(self);
        let valid_rings = valid_rings(&bindings).collect();
        self.run_signed(plan, &bindings)?;
        Ok((!self.heap.is_on_host && !has_calls).then_some(Recording { bindings, valid_rings }))
    }

    /// Runs a recorded plan again, on the same fields and with the same parameters. This spares the host the time to
    /// build and sign it. Returns false, and runs nothing, if the schedule of the recording no longer applies.
    pub fn repeat(&mut self, Recording { bindings, valid_rings: recorded }: &Recording) -> Result<bool> {
        let is_own = bindings.arrays.first().is_some_and(|array| Arc::ptr_eq(&array.layout.heap, &self.heap));
        if !is_own || !valid_rings(bindings).eq(recorded.iter().copied()) {
            return Ok(false);
        }
        let Some(schedule) = self.schedules.take(bindings) else { return Ok(false) };
        Execution { operations: &mut [], scratch: &[], bindings }.run(self, schedule).map(|()| true)
    }

    fn run_signed(&mut self, mut plan: Plan, bindings: &Bindings) -> Result {
        let schedule = match self.schedules.take(bindings) {
            Some(known) => known,
            None => {
                if self.schedules.operations > MOST_OPERATIONS {
                    self.schedules.clear();
                }
                self.schedules.operations += plan.operations.len();
                self.schedules.made += 1;
                Schedule { layouts: layouts(bindings).collect(), instructions: plan.schedule(self, bindings)? }
            }
        };
        Execution { operations: &mut plan.operations, scratch: plan.scratch.get_mut(), bindings }.run(self, schedule)
    }

    /// How many plans were not replays. If the number grows with every step, a changing `f64` should be a `Param`.
    pub fn plans_scheduled(&self) -> u64 {
        self.schedules.made
    }
}

impl Execution<'_, '_> {
    /// Runs the schedule, and then stores it in the space for replay.
    fn run(mut self, space: &mut Space, mut schedule: Schedule) -> Result {
        self.follow(space, &mut schedule.instructions)?;
        space.schedules.known.insert(self.bindings.signature, schedule);
        Ok(())
    }

    fn follow(&mut self, space: &mut Space, instructions: &mut [Instruction]) -> Result {
        let arrays = &self.bindings.arrays;
        for instruction in instructions {
            // SAFETY, of all changes of memory: the signature has checked that the arrays are this space's, which is
            // borrowed exclusively, and no kernel is running on the host.
            match instruction {
                Instruction::Acquire(scratch) => unsafe {
                    arrays[scratch.slot].acquire()?;
                    self.scratch.get(scratch.position).inspect(|array| array.follow_memory());
                },
                Instruction::Release(scratch) => unsafe { arrays[scratch.slot].release() },
                Instruction::Swap(operation, [one, other]) => unsafe {
                    arrays[*one].swap(&arrays[*other]);
                    if let Some(Operation::Swap(pair)) = self.operations.get(*operation) {
                        pair.iter().for_each(|array| array.follow_memory());
                    }
                },
                Instruction::Launch(launch) => self.launch(space, launch)?,
                Instruction::Call(position) => self.call(space, *position)?,
                Instruction::Validate { slot, rings } => arrays[*slot].valid_rings.store(*rings, Relaxed),
                Instruction::Exchange { channel, slots, interior, border } => {
                    let fields = Vec::from_iter(slots.iter().map(|&slot| &*arrays[slot]));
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
        let (heap, before) = (space.heap.clone(), Vec::from_iter(valid_rings(self.bindings)));
        code(space)?;
        assert!(Arc::ptr_eq(&heap, &space.heap), "a call has replaced the space of its plan");
        let arrays = self.bindings.arrays.iter().zip(before);
        for (array, _) in arrays.filter(|(array, before)| array.valid_rings.load(Relaxed) < *before) {
            let is_listed = writes.iter().any(|written| Arc::ptr_eq(&written.storage, array));
            assert!(is_listed, "a call writes `{}` and does not list it", array.name);
        }
        Ok(())
    }

    fn launch(&self, space: &mut Space, launch: &mut Launch) -> Result {
        let Launch { operation, traced, ranges, bytes, prepared } = launch;
        let host_kernel = match self.operations.get(*operation) {
            Some(Operation::Launch { policy, kernel, .. }) => Some((*kernel as _, &policy.domain.ranges)),
            _ => None,
        };
        let (arrays, Traced { trace, slots, parameters }) = (&self.bindings.arrays, &**traced);
        let parameters = &self.bindings.parameters[parameters.clone()];
        let launch = engine::Launch { trace, ranges, arrays, slots, parameters, host_kernel };
        let allocations = || launch.arguments().map(Storage::allocation);
        if !allocations().all(|allocation| allocation.is_committed()) {
            if allocations().any(|allocation| allocation.is_skipped) {
                return Ok(());
            }
            allocations().try_for_each(|allocation| allocation.commit())?;
        }
        // An abort is kept as an offset, which means nothing without its stride.
        if trace.aborts && space.abort_stride != trace.shape.stride {
            space.fence()?;
            space.abort_stride = trace.shape.stride;
        }
        let prepared = match prepared {
            Some(prepared) => prepared,
            None => prepared.insert(space.engine.prepare(trace, ranges)?),
        };
        // SAFETY: these arrays have the layouts of the signature, for which the launch was traced.
        unsafe { prepared.run(&launch, space.profiler.timer(trace.name, *bytes)) }
    }
}
