//! Leagues of teams: their policy, and their launch.

use crate::devices::KernelAttributes;
use crate::domain::{Domain, RangePolicy};
use crate::error::{Error, Result};
use crate::language::{Functor, OnTeams, Stage, TeamKernel};
use crate::plan::{Arena, Plan};
use crate::space::Space;
use crate::trace::{Teams, Trace};

/// Far more than any device has room for. It bounds the trace on spaces that have no limit.
const MOST_DYNAMIC_SCRATCH: u64 = 1 << 16;

/// A launch of teams. On a device each is one work-group, with a work-item for each member.
pub struct TeamPolicy<'a, L> {
    league: RangePolicy<'a, L>,
    dynamic_scratch: usize,
    sub_group_width: Option<usize>,
    cooperative: bool,
}

impl<'a, L> TeamPolicy<'a, L> {
    /// A team for each element, whose members are its wet layers. See [`Space::league`].
    pub fn new(league: impl Into<RangePolicy<'a, L>>) -> Self {
        Self { league: league.into(), dynamic_scratch: 0, sub_group_width: None, cooperative: false }
    }

    /// Gives each member that many values of scratch, beside the kernel's static scratch.
    pub fn dynamic_scratch(self, values: usize) -> Self {
        Self { dynamic_scratch: values, ..self }
    }

    /// Refuses a device or a built kernel that cannot give this width. No result depends on it, so the host's
    /// spaces, which have no sub-groups, take any.
    pub fn sub_group_width(self, width: usize) -> Self {
        Self { sub_group_width: Some(width), ..self }
    }

    /// Allows league barriers. OpenCL has no barrier across work-groups, so the kernel is split into a launch for
    /// each stage between two. The teams therefore need not all be resident, and a league can have any size.
    pub fn cooperative(self) -> Self {
        Self { cooperative: true, ..self }
    }

    fn stage<K>(&self, kernel: K, number: usize) -> Stage<K> {
        Stage { kernel, number, dynamic_scratch: self.dynamic_scratch }
    }
}

impl Space {
    /// The domain of `teams` teams of `size` members. A field on it has a value for each member, and a flat field
    /// one for each team.
    pub fn league<L>(&self, name: &'static str, teams: usize, size: usize) -> Result<Domain<L>> {
        self.domain(name, size, std::iter::repeat_n(0..size, teams))
    }

    /// Runs `kernel` on every team of the policy. If any stage does not fit the device, none runs.
    pub fn for_teams<L, K: TeamKernel<L>>(&mut self, policy: &TeamPolicy<L>, kernel: K) -> Result {
        let traces = self.trace_stages(policy, kernel)?;
        traces.iter().try_for_each(|trace| self.engine.check_teams(trace))?;
        let arena = Arena::default();
        let mut plan = Plan::new(&arena);
        for (number, trace) in traces.iter().enumerate() {
            plan.launch::<OnTeams<L>, _>(policy.league.erased(), trace.teams, policy.stage(kernel, number));
        }
        self.run(plan)
    }

    /// Builds `kernel` for the policy without running it. Of a cooperative kernel's stages, the tightest counts.
    pub fn team_attributes<L, K: TeamKernel<L>>(
        &mut self,
        policy: &TeamPolicy<L>,
        kernel: K,
    ) -> Result<KernelAttributes> {
        let traces = self.trace_stages(policy, kernel)?;
        let stages = traces.iter().map(|trace| self.engine.team_attributes(trace)).collect::<Result<Vec<_>>>()?;
        Ok(stages.into_iter().reduce(KernelAttributes::tightest).expect("a kernel has a stage"))
    }

    fn trace_stages<L, K: TeamKernel<L>>(&self, policy: &TeamPolicy<L>, kernel: K) -> Result<Vec<Trace>> {
        self.assert_own(&policy.league.domain.ranges);
        let refuse = |reason: &str| Err(Error::Refused { name: K::NAME, reason: reason.into() });
        let values = (policy.dynamic_scratch as u128, "values of scratch for each member");
        Error::check_size(K::NAME, values, (MOST_DYNAMIC_SCRATCH, "the most that a policy can give"))?;
        if policy.sub_group_width == Some(0) {
            return refuse("cannot have sub-groups of width 0");
        }
        let teams = Some(Teams { sub_group_width: policy.sub_group_width });
        let record = |number| {
            let stage = |tracer| Functor::<OnTeams<L>>::call(&policy.stage(kernel, number), tracer);
            Trace::record(K::NAME, policy.league.domain.erased(), teams, &stage).0
        };
        let mut traces = vec![record(0)];
        let barriers = traces[0].league_barriers;
        if barriers > 0 && !policy.cooperative {
            return refuse("has a league barrier, which takes a cooperative policy");
        }
        traces.extend((1..=barriers).map(record));
        match traces.iter().position(Trace::reads_unset_scratch) {
            None => Ok(traces),
            Some(0) => refuse("reads scratch that it has not set"),
            Some(_) => refuse("reads scratch from before a league barrier, where the launch ends: keep it in a field"),
        }
    }
}
