//! Teams. A team is to its members what a column is to its layers, and runs on the same machinery.

use super::{At, Backend, Column, Columns, Functor, OnTeams, Profile, Real, TeamKernel, Total};
use crate::device;
use std::marker::PhantomData;

/// Stands for a total from before a league barrier. A trace that loads it is never run.
pub const LOST_TOTAL: usize = u32::MAX as usize;

/// One team of a league of kind `L`. Its work is a series of phases, each of which ends in a team barrier.
pub struct Team<B: Columns, L> {
    column: Column<B, L>,
    /// The league barriers between here and the stage that this launch runs.
    barriers_ahead: isize,
    dynamic_scratch: usize,
}

/// The part of a team kernel that follows `number` league barriers and ends at the next.
#[derive(Clone, Copy)]
pub struct Stage<K> {
    pub kernel: K,
    pub number: usize,
    pub dynamic_scratch: usize,
}

impl<L, K: TeamKernel<L>> Functor<OnTeams<L>> for Stage<K> {
    const NAME: &'static str = K::NAME;
    const IS_PURE: bool = K::PURITY.0;

    #[inline(always)]
    fn call<B: Columns>(&self, columns: B) {
        let column = Column(columns, PhantomData);
        // Dynamic scratch is the first profiles.
        for _ in 0..self.dynamic_scratch {
            column.profile();
        }
        self.kernel.run(Team { column, barriers_ahead: self.number as isize, dynamic_scratch: self.dynamic_scratch });
    }
}

#[device]
impl<B: Columns, L> Team<B, L> {
    /// Runs `body` on every member. What follows sees all that they have put in scratch.
    pub fn for_members(&self, body: impl Fn(At<B::Layers, L>)) {
        if self.barriers_ahead == 0 {
            self.column.for_layers(body);
        }
    }

    /// Waits for every team. From here on, `published` reads what any of them has written so far, and
    /// scratch and totals are lost. It takes a cooperative policy.
    pub fn league_barrier(&mut self) {
        self.column.0.note_league_barrier();
        self.barriers_ahead -= 1;
    }

    /// Static scratch: `N` values for each member.
    pub fn scratch<const N: usize>(&self) -> [Profile; N] {
        let mut rows = [Profile(0); N];
        for row in &mut rows {
            *row = self.column.profile();
        }
        rows
    }

    /// Dynamic scratch: as many values for each member as the policy asks for.
    pub fn dynamic_scratch(&self) -> impl ExactSizeIterator<Item = Profile> + Clone + use<B, L> {
        (0..self.dynamic_scratch).map(Profile)
    }

    /// The member's position in its team, from 0.
    pub fn rank(&self, member: At<B::Layers, L>) -> Real<B::Value> {
        Real(member.column().layer_number()) + member.shift as f64
    }

    /// The team's position in its league, from 0. Single precision rounds it beyond 2²⁴.
    pub fn league_rank(&self, member: At<B::Layers, L>) -> Real<B::Value> {
        Real(member.column().element_number())
    }

    /// What the member of that `rank`, rounded down and kept within the team, has in `scratch`. It cannot be
    /// read in the phase that sets `scratch`.
    pub fn read(&self, member: At<B::Layers, L>, scratch: Profile, rank: impl Into<Real<B::Value>>) -> Real<B::Value> {
        Real(member.column().pick_profile(scratch.0, rank.into().0))
    }

    /// Combines the members' values in the order of their ranks, so `combine` need not be associative.
    pub fn reduce(&self, values: Profile, combine: impl Combine<B::Value>) -> Total {
        self.accumulate(values, combine, false)
    }

    /// Like [`Self::reduce`], and replaces each member's value by the result up to and including it.
    pub fn scan(&self, values: Profile, combine: impl Combine<B::Value>) -> Total {
        self.accumulate(values, combine, true)
    }

    fn accumulate(&self, values: Profile, combine: impl Combine<B::Value>, replace: bool) -> Total {
        if self.barriers_ahead != 0 {
            return Total(LOST_TOTAL);
        }
        let [total, _] = self.column.down(|member, [before, started]| {
            let own = values.at(member);
            let total = started.gt(0.0).select(combine(before, own), own);
            if replace {
                values.set(member, total);
            }
            [total, Real::from(1.0)]
        });
        total
    }
}

/// A function of two numbers, such as `|a, b| a + b`.
pub trait Combine<V>: Fn(Real<V>, Real<V>) -> Real<V> {}

impl<V, F: Fn(Real<V>, Real<V>) -> Real<V>> Combine<V> for F {}
