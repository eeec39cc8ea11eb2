//! Where each stage of a step reads a prognostic variable and where it writes it.
//!
//! Every variable has three copies. With xₙ the start of the step and x₁, x₂, x₃ the provisional
//! states, the classical Runge–Kutta sum is
//!
//! ```text
//! xₙ₊₁ = x̄ + Δt R(x₃)/6        x̄ = xₙ + [(x₁ − xₙ) + 2 (x₂ − xₙ) + (x₃ − xₙ)]/3
//! ```
//!
//! so no stage has to read and write a running total, and x̄ can take the place of x₁.

use crate::grid::Elements;
use exec_space::{At, Field, Lanes, Output, Param, Real, Result, Space, device};
use ndarray::ArrayView2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// x₁ from the tendency at xₙ.
    First,
    /// xₙ₊₁ from the tendency at x₁, in place of xₙ.
    Midpoint,
    /// x₂ from the tendency at x₁.
    Second,
    /// x₃ and x̄ from the tendency at x₂, in place of xₙ and x₁.
    Third,
    /// xₙ₊₁ from the tendency at x₃, in place of x̄.
    Fourth,
    /// The tendency at xₙ itself, in place of x₁.
    Tendency,
}

impl Stage {
    /// The number of the copy at which it evaluates the tendency.
    pub(crate) fn current(self) -> usize {
        match self {
            Self::First | Self::Fourth | Self::Tendency => 0,
            Self::Midpoint | Self::Second => 1,
            Self::Third => 2,
        }
    }
}

/// The copies of one variable. Between steps the first is the state.
pub struct Copies<L>([Field<L>; 3]);

/// What a stage does with a variable's tendency.
pub enum Target<'a, L> {
    Tendency(&'a Output<Field<L>>),
    Fresh { start: &'a Field<L>, next: &'a Output<Field<L>> },
    InPlace(&'a Output<Field<L>>),
    Third { start: &'a Output<Field<L>>, first: &'a Output<Field<L>>, second: &'a Field<L> },
}

impl<L: Copy + Sync> Copies<L> {
    pub fn new(space: &Space, on: &Elements<L>, name: &'static str, values: ArrayView2<f64>) -> Result<Self> {
        Ok(Self([on.upload(space, name, values)?, on.zeros(space, name)?, on.zeros(space, name)?]))
    }

    pub fn state(&self) -> &Field<L> {
        &self.0[0]
    }

    pub fn state_mut(&mut self) -> &mut Field<L> {
        &mut self.0[0]
    }

    /// What [`Stage::First`], [`Stage::Fourth`] or [`Stage::Tendency`] wrote.
    pub fn result(&self) -> &Field<L> {
        &self.0[1]
    }

    /// Makes [`Self::result`] the state.
    pub fn accept(&mut self) {
        self.0.swap(0, 1);
    }

    pub(crate) fn all_mut(&mut self) -> &mut [Field<L>; 3] {
        &mut self.0
    }

    pub(crate) fn copy(&self, copy: usize) -> &Field<L> {
        &self.0[copy]
    }

    pub(crate) fn copy_mut(&mut self, copy: usize) -> &mut Field<L> {
        &mut self.0[copy]
    }

    /// The copy at which `stage` evaluates the tendency.
    pub fn current(&self, stage: Stage) -> &Field<L> {
        &self.0[stage.current()]
    }

    /// [`Self::current`], and what the stage writes.
    pub fn split(&mut self, stage: Stage) -> (&Field<L>, Target<'_, L>) {
        let [a, b, c] = &mut self.0;
        match stage {
            Stage::First => (a, Target::Fresh { start: a, next: Output::new(b) }),
            Stage::Midpoint => (b, Target::InPlace(Output::new(a))),
            Stage::Second => (b, Target::Fresh { start: a, next: Output::new(c) }),
            Stage::Third => (c, Target::Third { start: Output::new(a), first: Output::new(b), second: c }),
            Stage::Fourth => (a, Target::InPlace(Output::new(b))),
            Stage::Tendency => (a, Target::Tendency(Output::new(b))),
        }
    }
}

/// A variable's values at one point, once a stage has its tendency.
#[derive(Clone, Copy)]
pub struct Advanced<V> {
    tendency: Real<V>,
    next: Real<V>,
    /// x₁, x₂ and x̄, in the third stage.
    earlier: [Real<V>; 2],
    blend: Real<V>,
}

/// What every tracer's update needs of the thickness.
#[derive(Clone, Copy)]
pub struct Mass<V> {
    thickness: Advanced<V>,
    step_over_next: Real<V>,
    inverse_blend: Real<V>,
}

/// (a + 2b + c)/3
#[device]
fn simpson(a: Real, b: Real, c: Real) -> Real {
    (b.mul_add(2.0, a) + c) * (1.0 / 3.0)
}

#[device]
impl<L> Target<'_, L> {
    pub fn start(&self, point: At<L>) -> Real {
        match self {
            Self::Tendency(_) => Real::zero(),
            Self::Fresh { start, .. } => start.at(point),
            Self::InPlace(start) | Self::Third { start, .. } => start.at(point),
        }
    }

    /// x + `step` ∂x/∂t
    pub fn advance(&self, point: At<L>, step: Param, tendency: Real) -> Advanced<V> {
        let start = self.start(point);
        let next = tendency.mul_add(step, start);
        let mut advanced = Advanced { tendency, next, earlier: [next; 2], blend: next };
        if let Self::Third { first, second, .. } = self {
            let (first, second) = (first.at(point), second.at(point));
            advanced.earlier = [first, second];
            advanced.blend = start + simpson(first - start, second - start, next - start);
        }
        advanced
    }

    /// The same for a tracer φ, whose `tendency` is that of hφ. Only the change of φ is divided by
    /// the thickness, so a tracer with no tendency keeps its bits.
    pub fn advance_content(&self, point: At<L>, mass: &Mass<V>, tendency: Real) -> Advanced<V> {
        let (start, thickness) = (self.start(point), &mass.thickness);
        let change = (tendency - start * thickness.tendency) * mass.step_over_next;
        let mut advanced = Advanced { tendency, next: start + change, earlier: [start; 2], blend: start };
        if let Self::Third { first, second, .. } = self {
            let first = thickness.earlier[0] * (first.at(point) - start);
            let second = thickness.earlier[1] * (second.at(point) - start);
            advanced.blend = simpson(first, second, thickness.next * change).mul_add(mass.inverse_blend, start);
        }
        advanced
    }

    pub fn store(&self, point: At<L>, advanced: Advanced<V>) {
        match self {
            Self::Tendency(field) => field.set(point, advanced.tendency),
            Self::Fresh { next, .. } | Self::InPlace(next) => next.set(point, advanced.next),
            Self::Third { start, first, .. } => {
                start.set(point, advanced.next);
                first.set(point, advanced.blend);
            }
        }
    }
}

#[device]
impl<V: Lanes> Mass<V> {
    /// From what [`Target::advance`] gave for the thickness. With the thickness after a `whole` step, a tracer goes
    /// the same fraction of the way to its value then as the thickness does.
    pub fn new<L>(target: &Target<L>, step: Param, thickness: Advanced<V>, whole: Option<Real<V>>) -> Self {
        let inverse_blend = if let Target::Third { .. } = target { 1.0 / thickness.blend } else { Real::zero() };
        Self { thickness, step_over_next: step / whole.unwrap_or(thickness.next), inverse_blend }
    }
}
