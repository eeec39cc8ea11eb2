//! How a launch's points are mapped to work-items and work-groups. The mapping never changes a result.

use crate::devices::{DeviceDescription, KernelAttributes, TeamNeeds, Tuning};
use crate::layout::MAX_SHIFT;
use crate::trace::{Teams, Trace};

/// Longer columns are padded to a multiple of this many layers: 32 bytes of doubles, a GPU's smallest transfer.
pub const ALIGNMENT: usize = 4;
/// Groups are a multiple of this many items, which is a whole number of sub-groups on most devices.
const GRAIN: usize = 32;
/// Some compilers keep a little local memory for themselves.
const RESERVED_BYTES: usize = 256;
/// A kernel with more profiles keeps so many values in registers that half the lanes are faster.
const MANY_PROFILES: usize = 8;
/// Lists of this many neighbours overlap so much that groups of twice the size miss the cache less.
const WIDE_GATHER: usize = 8;
/// With fewer points than this, a launch needs small groups to reach all of a GPU.
const MANY_POINTS: usize = 1 << 18;

/// What a layout must fit. Where the device does not say, these are the least that OpenCL 1.2 allows.
#[derive(Clone, Copy)]
pub struct Limits {
    pub group: usize,
    pub local_bytes: usize,
    pub argument_bytes: usize,
}

impl Limits {
    pub fn of(device: &DeviceDescription) -> Self {
        Self {
            group: device.largest_team.unwrap_or(1),
            local_bytes: device.scratch_bytes.map_or(32 << 10, |bytes| bytes as usize),
            argument_bytes: device.argument_bytes.unwrap_or(1024),
        }
    }

    /// The limits for another try, once a layout with these `needs` has been `built`.
    pub fn narrowed(self, needs: &TeamNeeds, device: &DeviceDescription, built: &KernelAttributes) -> Self {
        let local_bytes = match built.scratch_bytes.saturating_sub(device.scratch_bytes.unwrap_or(u64::MAX)) {
            0 => self.local_bytes,
            excess => (needs.scratch_bytes as usize + RESERVED_BYTES).saturating_sub(excess as usize),
        };
        let group = built.largest_team.map_or(self.group, |largest| largest.clamp(1, self.group));
        Self { group, local_bytes: local_bytes.min(self.local_bytes), ..self }
    }
}

/// Where the profiles that work-items share are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scratch {
    /// Items share nothing, so groups need not hold whole columns.
    Unused,
    Local,
    /// Not even one column fits in local memory.
    Global,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub stride: usize,
    pub block: usize,
    pub is_all_wet: bool,
    pub lanes: usize,
    pub group: usize,
    /// The columns of a group, if it holds whole ones.
    pub columns: usize,
    pub scratch: Scratch,
    /// For teams, what their policy asks, and the profiles that they declare.
    teams: Option<(Teams, usize)>,
}

impl Layout {
    pub fn choose(trace: &Trace, tuning: Tuning, limits: Limits) -> Self {
        let (stride, block, is_all_wet) = (trace.shape.stride, trace.shape.block, trace.is_all_wet);
        let lanes = if trace.profiles.len() > MANY_PROFILES { tuning.lanes.div_ceil(2) } else { tuning.lanes };
        let lanes = lanes.min(1 << stride.trailing_zeros());
        // A sweep keeps only one work-item per column busy, so a group should hold many columns.
        let is_slow = trace.has_slow_sweep();
        let swept = if trace.totals == 0 { 0 } else { tuning.columns / if is_slow { 1 } else { 2 } };
        let can_grow = trace.shape.extent * stride >= MANY_POINTS && !is_slow;
        let grows = can_grow && (trace.widest_gather() >= WIDE_GATHER || swept * stride / lanes > tuning.group);
        let group = (tuning.group << usize::from(grows)).min(limits.group);
        let layout =
            Self { stride, block, is_all_wet, lanes, group, columns: 1, scratch: Scratch::Unused, teams: None };
        if let Some(teams) = trace.teams {
            let teams = Some((teams, trace.profiles.len()));
            return Self { lanes: 1, group: trace.shape.layers, scratch: Scratch::Local, teams, ..layout };
        }
        if !trace.profiles.iter().any(|usage| usage.shared) && trace.totals == 0 {
            return layout;
        }
        // The other phases are fastest if the group covers its columns in one pass.
        let wanted = swept.max((group + layout.packs() / 2) / layout.packs());
        let with_columns = |columns: usize| {
            let items = columns * layout.packs();
            let passes = ((items + group / 2) / group).max(items.div_ceil(limits.group)).max(1);
            let group = items.div_ceil(passes).max(columns).next_multiple_of(GRAIN).min(limits.group);
            Self { columns, group, scratch: Scratch::Local, ..layout }
        };
        let fits = |layout: &Self| layout.local_bytes(trace) + RESERVED_BYTES <= limits.local_bytes;
        let global = Self { scratch: Scratch::Global, ..with_columns(1) };
        (1..=wanted.clamp(1, group)).rev().map(with_columns).find(fits).unwrap_or(global)
    }

    fn local_bytes(self, trace: &Trace) -> usize {
        if self.scratch == Scratch::Local { self.scratch_len(trace) * trace.precision.bytes() } else { 0 }
    }

    pub fn needs(self, trace: &Trace) -> TeamNeeds {
        let sub_group_width = self.teams.and_then(|(teams, _)| teams.sub_group_width);
        TeamNeeds {
            kernel: trace.name,
            size: self.group,
            scratch_bytes: self.local_bytes(trace) as u64,
            sub_group_width,
        }
    }

    /// The work-items that one column takes.
    pub fn packs(self) -> usize {
        self.stride / self.lanes
    }

    /// Whether each item has the same point in every phase, and so can keep profiles to itself.
    pub fn one_pass(self) -> bool {
        self.scratch == Scratch::Unused || self.columns * self.packs() <= self.group
    }

    /// The values from one shared profile to the next. An odd pitch puts the columns of a sweep in different banks.
    pub fn profile_len(self) -> usize {
        self.columns * (self.stride | 1) + 2 * MAX_SHIFT
    }

    /// For each profile, its position among those in scratch memory, unless it is in registers. A team's never is.
    pub fn places(self, trace: &Trace) -> impl Iterator<Item = Option<usize>> {
        let mut positions = 0..;
        let all = self.teams.is_some() || !self.one_pass();
        trace.profiles.iter().map(move |usage| if usage.shared || all { positions.next() } else { None })
    }

    /// The values of a group's scratch memory: the totals, then the profiles.
    pub fn scratch_len(self, trace: &Trace) -> usize {
        trace.totals * self.columns + self.places(trace).flatten().count() * self.profile_len()
    }

    pub fn groups(self, elements: usize) -> usize {
        match self.scratch {
            Scratch::Unused => (elements * self.packs()).div_ceil(self.group),
            Scratch::Local | Scratch::Global => elements.div_ceil(self.columns),
        }
    }
}
