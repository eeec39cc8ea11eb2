//! Numbers and comparisons. Every operation rounds the same on every space.

use super::Lanes;
use crate::device;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// A number of the space's precision.
#[derive(Clone, Copy, Debug)]
pub struct Real<V>(pub(crate) V);

/// The outcome of a comparison. Any comparison with NaN is false.
#[derive(Clone, Copy)]
pub struct Mask<V: Lanes>(pub(crate) V::Mask);

/// A number that changes between launches. A plain `f64` is compiled into the OpenCL program.
#[derive(Clone, Copy, Debug)]
pub struct Param(pub f64);

macro_rules! arithmetic {
    ($($Op:ident $op:ident),*) => {$(
        arithmetic!($Op $op: (Real<V>, Real<V>) (Real<V>, f64) (f64, Real<V>) (Real<V>, Param) (Param, Real<V>));
    )*};
    ($Op:ident $op:ident: $(($Left:ty, $Right:ty))*) => {$(
        impl<V: Lanes> $Op<$Right> for $Left {
            type Output = Real<V>;
            #[inline(always)]
            fn $op(self, right: $Right) -> Real<V> {
                Real(Real::<V>::from(self).0.$op(Real::<V>::from(right).0))
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);

macro_rules! operators {
    ($($Trait:path, $Type:ty, fn $name:ident($($arguments:tt)*) $(-> $Output:ident)? $body:block)*) => {$(
        impl<V: Lanes> $Trait for $Type {
            $(type $Output = Self;)?
            #[inline(always)]
            fn $name($($arguments)*) -> Self $body
        }
    )*};
}
operators! {
    From<f64>, Real<V>, fn from(value: f64) { Real(V::constant(value)) }
    From<Param>, Real<V>, fn from(value: Param) { Real(V::parameter(value.0)) }
    Neg, Real<V>, fn neg(self) -> Output { Real(-self.0) }
    Not, Mask<V>, fn not(self) -> Output { Mask(!self.0) }
    BitAnd, Mask<V>, fn bitand(self, other: Self) -> Output { Mask(self.0 & other.0) }
    BitOr, Mask<V>, fn bitor(self, other: Self) -> Output { Mask(self.0 | other.0) }
    // A term that is switched off is `None`, and leaves nothing in the OpenCL program.
    Add<Option<Real<V>>>, Real<V>, fn add(self, term: Option<Self>) -> Output {
        if let Some(term) = term { self + term } else { self }
    }
}

#[device]
impl<V: Lanes> Real<V> {
    pub fn zero() -> Self {
        Self::from(0.0)
    }
    pub fn sqrt(self) -> Self {
        Real(self.0.root())
    }
    pub fn abs(self) -> Self {
        Real(self.0.magnitude())
    }
    pub fn square(self) -> Self {
        self * self
    }
    /// `self * factor + term`, rounded once. Nothing else is ever fused.
    pub fn mul_add(self, factor: impl Into<Self>, term: impl Into<Self>) -> Self {
        Real(self.0.fused(factor.into().0, term.into().0))
    }
    pub fn lt(self, other: impl Into<Self>) -> Mask<V> {
        Mask(self.0.less(other.into().0))
    }
    pub fn le(self, other: impl Into<Self>) -> Mask<V> {
        Mask(self.0.less_or_equal(other.into().0))
    }
    pub fn gt(self, other: impl Into<Self>) -> Mask<V> {
        other.into().lt(self)
    }
    pub fn ge(self, other: impl Into<Self>) -> Mask<V> {
        other.into().le(self)
    }
    pub fn equals(self, other: impl Into<Self>) -> Mask<V> {
        Mask(self.0.equal(other.into().0))
    }
    pub fn is_finite(self) -> Mask<V> {
        self.abs().lt(f64::INFINITY)
    }
    /// `self`, unless `other` is less.
    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        other.lt(self).select(other, self)
    }
    /// `self`, unless `other` is greater.
    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        other.gt(self).select(other, self)
    }

    /// Σ cᵢ selfⁱ, by Horner's rule.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        let [lower @ .., highest] = coefficients else { return Self::zero() };
        let mut total = Self::from(*highest);
        for power in (0..lower.len()).rev() {
            total = total.mul_add(self, lower[power]);
        }
        total
    }

    /// `self` to a finite power of at least 0, from the binary digits of the power: squares for
    /// its whole part and square roots for its fraction. A device's `pow` may be 16 ulp off.
    pub fn pow(self, exponent: f64) -> Self {
        assert!(exponent >= 0.0 && exponent.is_finite(), "`pow` needs a finite exponent of at least 0");
        let (mut product, mut factor, mut whole) = (Self::from(1.0), self, exponent.trunc());
        while whole > 0.0 {
            let half = (0.5 * whole).trunc();
            if whole > 2.0 * half {
                product = product * factor;
            }
            (factor, whole) = (factor.square(), half);
        }
        let (mut factor, mut fraction) = (self, exponent.fract());
        // After 64 roots, any positive number is within an ulp of 1.
        for _ in 0..64 {
            if fraction == 0.0 {
                break;
            }
            (factor, fraction) = (factor.sqrt(), 2.0 * fraction);
            if fraction >= 1.0 {
                (product, fraction) = (product * factor, fraction - 1.0);
            }
        }
        product
    }
}

/// Device functions of numbers alone also run on the host: `f(Real::from(x)).to_f64()`.
impl Real<f64> {
    pub fn to_f64(self) -> f64 {
        self.0
    }
}

#[device]
impl<V: Lanes> Mask<V> {
    pub fn select(self, then: impl Into<Real<V>>, otherwise: impl Into<Real<V>>) -> Real<V> {
        Real(V::choose(self.0, then.into().0, otherwise.into().0))
    }
    /// Like [`Self::select`], for a costly value that few points need.
    // Not `FnOnce`: a closure that is also called elsewhere would come through a shim, which may not be inlined.
    pub fn then_or(self, then: impl Fn() -> Real<V>, otherwise: impl Into<Real<V>>) -> Real<V> {
        Real(V::when(self.0, || then().0, otherwise.into().0))
    }
    /// `term()` where the mask holds and zero elsewhere.
    pub fn then(self, term: impl Fn() -> Real<V>) -> Real<V> {
        self.then_or(term, 0.0)
    }
}
