//! What a space keeps of the plans that it has run, so that it can replay them.
//!
//! A slot is a position among the arrays of a plan, in the order in which its operations first meet them.

use super::exchange::Channel;
use crate::engine::Prepared;
use crate::trace::Trace;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

#[derive(Default)]
pub struct Schedules {
    /// By signature.
    pub known: BTreeMap<u64, Schedule>,
    /// The halo exchange channels, by the layout of each field and the rings that are filled.
    pub channels: BTreeMap<Vec<(u64, i32)>, Arc<Channel>>,
    /// The total number of operations in the scheduled plans.
    pub operations: usize,
    pub made: u64,
}

impl Schedules {
    pub fn clear(&mut self) {
        *self = Self { made: self.made, ..Self::default() };
    }
}

pub struct Schedule {
    /// Each slot's layout id. A replay compares them all, since no access is checked against them again.
    pub layouts: Vec<u64>,
    pub instructions: Vec<Instruction>,
}

/// One step of a schedule. Operations are numbered as in the plan.
pub enum Instruction {
    /// Gives a buffer to a scratch field.
    Acquire(Scratch),
    Release(Scratch),
    Launch(Launch),
    Call(usize),
    /// An operation, and the slots of its two fields.
    Swap(usize, [usize; 2]),
    /// Notes the rings in which a field is now valid.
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

/// A scratch field, with its position in the plan's list of them and the number of its layout.
#[derive(Clone, Copy)]
pub struct Scratch {
    pub position: usize,
    pub slot: usize,
    pub layout: u64,
}

/// A launch, or its part in the interior or on the border.
pub struct Launch {
    pub operation: usize,
    pub traced: Arc<Traced>,
    pub ranges: Vec<Range<usize>>,
    pub bytes: usize,
    /// Set when the launch first runs.
    pub prepared: Option<Box<dyn Prepared>>,
}

/// A launch's trace, with the slots of its arguments and the place of its parameters among those of the plan.
pub struct Traced {
    pub trace: Trace,
    pub slots: Vec<usize>,
    pub parameters: Range<usize>,
}
