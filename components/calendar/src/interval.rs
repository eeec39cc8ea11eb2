//! Lengths of time.

use crate::Error;
use derive_more::{Add, Sub};
use std::fmt;
use std::ops::Mul;

/// 10¹² · 3² · 7 · 11 · 13, so that twelve decimals are exact, and so is a second cut into up to 16 parts.
const TICKS_PER_SECOND: i128 = 1_000_000_000_000 * 9009;

/// A billion years, which leaves the count of ticks a factor 10⁵ short of overflow.
pub(crate) const MAX_SECONDS: f64 = 3.2e16;

/// An exact length of time, which may be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Add, Sub)]
pub struct Interval(i128);

impl Interval {
    pub const ZERO: Self = Self(0);
    pub const SECOND: Self = Self(TICKS_PER_SECOND);
    pub const MINUTE: Self = Self(60 * TICKS_PER_SECOND);
    pub const HOUR: Self = Self(3600 * TICKS_PER_SECOND);
    pub const DAY: Self = Self(86_400 * TICKS_PER_SECOND);

    /// The simplest fraction of seconds that is `seconds` but for rounding. It undoes [`Self::seconds`].
    pub fn from_seconds(seconds: f64) -> Result<Self, Error> {
        Self::simplest(seconds, f64::EPSILON)
    }

    /// The first convergent of the continued fraction of `seconds` that is within the relative `tolerance`.
    pub(crate) fn simplest(seconds: f64, tolerance: f64) -> Result<Self, Error> {
        let size = seconds.abs();
        if size.is_nan() || size > MAX_SECONDS {
            return Err(Error::TooLong);
        }
        // Euclid's algorithm on the fraction in units of 2⁻⁶², which is finer than a tick.
        let unit = 1_i128 << 62;
        let (mut dividend, mut divisor) = (unit, (size.fract() * unit as f64) as i128);
        let (mut earlier, mut latest) = ((1, 0), (0, 1));
        while divisor != 0 && (latest.0 as f64 / latest.1 as f64 - size.fract()).abs() > tolerance * size {
            let term = dividend / divisor;
            (dividend, divisor) = (divisor, dividend % divisor);
            (earlier, latest) = (latest, (term * latest.0 + earlier.0, term * latest.1 + earlier.1));
        }
        let ticks = size as i128 * TICKS_PER_SECOND + (latest.0 * TICKS_PER_SECOND + latest.1 / 2) / latest.1;
        Ok(Self(if seconds < 0.0 { -ticks } else { ticks }))
    }

    pub fn seconds(self) -> f64 {
        let (whole, rest) = (self.0 / TICKS_PER_SECOND, self.0 % TICKS_PER_SECOND);
        // The reduced fraction is rounded once, so that 25.6 s gives the same double as the literal 25.6.
        let common = num_integer::gcd(rest, TICKS_PER_SECOND);
        let denominator = TICKS_PER_SECOND / common;
        (whole * denominator + rest / common) as f64 / denominator as f64
    }

    /// How many whole `unit`s fit, rounded down, and what is left.
    pub fn split(self, unit: Self) -> (i128, Self) {
        (self.0.div_euclid(unit.0), Self(self.0.rem_euclid(unit.0)))
    }

    /// How many `unit`s it takes to reach or pass this.
    pub fn div_ceil(self, unit: Self) -> i128 {
        -(-self.0).div_euclid(unit.0)
    }

    /// The nearest whole number of seconds.
    pub(crate) fn rounded(self) -> Self {
        Self::SECOND * Self(self.0 + TICKS_PER_SECOND / 2).split(Self::SECOND).0
    }
}

impl Mul<i128> for Interval {
    type Output = Self;

    fn mul(self, count: i128) -> Self {
        Self(self.0 * count)
    }
}

/// Seconds with at least two digits before the point, and a fraction only if there is one.
pub(crate) fn write_seconds(out: &mut fmt::Formatter, seconds: Interval) -> fmt::Result {
    write!(out, "{}{}", if seconds < Interval::SECOND * 10 { "0" } else { "" }, seconds.seconds())
}

/// `DDDD_hh:mm:ss[.f]`
impl fmt::Display for Interval {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (days, rest) = Self(self.0.abs()).split(Self::DAY);
        let (hours, rest) = rest.split(Self::HOUR);
        let (minutes, seconds) = rest.split(Self::MINUTE);
        write!(out, "{}{days:04}_{hours:02}:{minutes:02}:", if self.0 < 0 { "-" } else { "" })?;
        write_seconds(out, seconds)
    }
}
