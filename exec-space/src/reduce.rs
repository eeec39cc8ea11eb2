//! Reductions whose results do not depend on the order of their terms, so not on threads, devices or ranks.

use crate::domain::RangePolicy;
use crate::error::Result;
use crate::space::Space;
use crate::view::Field;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// Exact until it is rounded at the end.
    Sum,
    Min,
    Max,
}

impl Space {
    /// Reduces the wet points of `field` in the policy's elements. Any NaN gives NaN.
    ///
    /// The values pass through the host. To move fewer, let a column kernel reduce each column to a flat field.
    pub fn reduce<'a, L: 'a, const FLAT: bool>(
        &self,
        policy: impl Into<RangePolicy<'a, L>>,
        field: &Field<L, FLAT>,
        reduction: Reduction,
    ) -> Result<f64> {
        let RangePolicy { domain, ranges } = policy.into();
        assert!(domain.extent() == field.extent(), "the field is not on the policy's elements");
        let (mut sum, mut least, mut greatest) = (Accumulator::default(), f64::INFINITY, f64::NEG_INFINITY);
        for range in ranges {
            self.read_columns(field, range.clone(), |element, column| {
                for &value in &column[field.wet_layers(element)] {
                    sum.add(value);
                    // The total order puts −0 below +0, where `f64::min` may return either.
                    least = std::cmp::min_by(least, value, f64::total_cmp);
                    greatest = std::cmp::max_by(greatest, value, f64::total_cmp);
                }
            })?;
        }
        Ok(match reduction {
            Reduction::Sum => sum.value(),
            _ if least.is_nan() || greatest.is_nan() => f64::NAN,
            Reduction::Min => least,
            Reduction::Max => greatest,
        })
    }
}

/// The sum of `values`, rounded once, and so with the same bits in any order.
pub fn exact_sum(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut sum = Accumulator::default();
    values.into_iter().for_each(|value| sum.add(value));
    sum.value()
}

/// A fixed-point number wide enough for any sum of `f64`s.
struct Accumulator {
    /// Digit `i` counts units of 2^(32 i − 1074).
    digits: [i128; 68],
    /// The sum of the infinities and NaNs.
    special: f64,
}

impl Default for Accumulator {
    fn default() -> Self {
        Self { digits: [0; 68], special: 0.0 }
    }
}

impl Accumulator {
    fn add(&mut self, value: f64) {
        if !value.is_finite() {
            return self.special += value;
        }
        let (exponent, fraction) = ((value.to_bits() >> 52 & 0x7ff) as usize, value.to_bits() & ((1 << 52) - 1));
        let (mantissa, position) = (fraction | u64::from(exponent > 0) << 52, exponent.saturating_sub(1));
        let magnitude = i128::from(mantissa) << (position % 32);
        self.digits[position / 32] += if value < 0.0 { -magnitude } else { magnitude };
    }

    /// Leaves every digit but the last within 0..2³², so that the last has the sign.
    fn carry(&mut self) {
        for i in 1..self.digits.len() {
            self.digits[i] += self.digits[i - 1] >> 32;
            self.digits[i - 1] &= 0xffff_ffff;
        }
    }

    /// The nearest `f64`.
    fn value(mut self) -> f64 {
        if self.special != 0.0 {
            return self.special;
        }
        self.carry();
        if self.digits[self.digits.len() - 1] < 0 {
            self.digits = self.digits.map(|digit| -digit);
            return -self.value();
        }
        // Three digits hold more bits than an `f64`. Those below can only break a tie.
        let low = self.digits.iter().rposition(|&digit| digit != 0).unwrap_or(0).saturating_sub(2);
        let leading = self.digits[low..low + 3].iter().rev().fold(0, |total, digit| total << 32 | digit);
        let rest = self.digits[..low].iter().any(|&digit| digit != 0);
        // The unit is applied in two halves, since it may lie outside the range of `f64`.
        let half_unit = f64::from_bits((1023 + 16 * low as u64 - 537) << 52);
        (leading | i128::from(rest)) as f64 * half_unit * half_unit
    }
}
