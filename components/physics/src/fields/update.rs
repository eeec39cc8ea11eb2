//! What a stage of a step does with a tendency.

use exec_space::{At, Field, Lanes, Output, Param, Real, device};

/// How a stage of length s applies the tendency R to one variable or to all.
#[derive(Clone, Copy)]
pub enum Update<T> {
    /// Stores R itself.
    Tendency(T),
    /// next = start + s R
    Euler { start: T, next: T },
    /// state += s R, which ends the step.
    End { state: T },
    /// The third stage of the classical Runge–Kutta scheme. From xₙ, x₁ and x₂, it makes `first` x₃ = xₙ + s R, and
    /// `start` x̄ = xₙ + [(x₁ − xₙ) + 2 (x₂ − xₙ) + (x₃ − xₙ)]/3.
    Blend { start: T, first: T, second: T },
}

/// The update of one variable.
pub type Target<'a, L> = Update<&'a Field<L>>;

impl<T> Update<T> {
    /// The update of the one variable that `pick` selects.
    pub fn target<U>(self, pick: impl Fn(T) -> U) -> Update<U> {
        match self {
            Self::Tendency(rates) => Update::Tendency(pick(rates)),
            Self::Euler { start, next } => Update::Euler { start: pick(start), next: pick(next) },
            Self::End { state } => Update::End { state: pick(state) },
            Self::Blend { start, first, second } => {
                Update::Blend { start: pick(start), first: pick(first), second: pick(second) }
            }
        }
    }
}

/// A variable's values at one point, once a stage has its tendency.
#[derive(Clone, Copy)]
pub struct Advanced<V> {
    tendency: Real<V>,
    next: Real<V>,
    /// x₁, x₂ and x̄, in a blend.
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
            Self::Euler { start, .. } | Self::End { state: start } | Self::Blend { start, .. } => start.at(point),
        }
    }

    /// x + `step` ∂x/∂t
    pub fn advance(&self, point: At<L>, step: Param, tendency: Real) -> Advanced<V> {
        let start = self.start(point);
        let next = tendency.mul_add(step, start);
        let mut advanced = Advanced { tendency, next, earlier: [next; 2], blend: next };
        if let Self::Blend { first, second, .. } = self {
            let (first, second) = (first.at(point), second.at(point));
            advanced.earlier = [first, second];
            advanced.blend = start + simpson(first - start, second - start, next - start);
        }
        advanced
    }

    /// Advances a tracer φ, given the `tendency` of hφ. Only the change of φ is divided by the thickness, so a tracer
    /// with no tendency is unchanged bit for bit.
    pub fn advance_content(&self, point: At<L>, mass: &Mass<V>, tendency: Real) -> Advanced<V> {
        let (start, thickness) = (self.start(point), &mass.thickness);
        let change = (tendency - start * thickness.tendency) * mass.step_over_next;
        let mut advanced = Advanced { tendency, next: start + change, earlier: [start; 2], blend: start };
        if let Self::Blend { first, second, .. } = self {
            let first = thickness.earlier[0] * (first.at(point) - start);
            let second = thickness.earlier[1] * (second.at(point) - start);
            advanced.blend = simpson(first, second, thickness.next * change).mul_add(mass.inverse_blend, start);
        }
        advanced
    }

    pub fn store(&self, point: At<L>, advanced: Advanced<V>) {
        match self {
            Self::Tendency(field) => Output::new(*field).set(point, advanced.tendency),
            Self::Euler { next, .. } | Self::End { state: next } => Output::new(*next).set(point, advanced.next),
            Self::Blend { start, first, .. } => {
                Output::new(*first).set(point, advanced.next);
                Output::new(*start).set(point, advanced.blend);
            }
        }
    }
}

#[device]
impl<V: Lanes> Mass<V> {
    /// `thickness` is the result of [`Target::advance`]. Given the thickness after a `whole` step, a tracer advances
    /// the same fraction of the way to its end-of-step value as the thickness does.
    pub fn new<L>(target: &Target<L>, step: Param, thickness: Advanced<V>, whole: Option<Real<V>>) -> Self {
        let inverse_blend = if let Target::Blend { .. } = target { 1.0 / thickness.blend } else { Real::zero() };
        Self { thickness, step_over_next: step / whole.unwrap_or(thickness.next), inverse_blend }
    }
}
