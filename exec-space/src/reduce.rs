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

/// The sum of `values`, to within an ulp and with the same bits in any order.
pub fn exact_sum(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut sum = Accumulator::default();
    values.into_iter().for_each(|value| sum.add(value));
    sum.value()
}

/// A fixed-point number wide enough for any sum of `f64`s.
struct Accumulator {
    /// Digit `i` counts units of 2^(32 i − 1074).
    digits: [i128; 66],
    /// The sum of the infinities and NaNs.
    special: f64,
}

impl Default for Accumulator {
    fn default() -> Self {
        Self { digits: [0; 66], special: 0.0 }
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

    fn value(mut self) -> f64 {
        // Balanced carries leave the sign in the leading digit, so that the last step cancels nothing.
        for i in 1..self.digits.len() {
            let carry = (self.digits[i - 1] + (1 << 31)) >> 32;
            self.digits[i - 1] -= carry << 32;
            self.digits[i] += carry;
        }
        // The unit of a digit is applied in two halves, since it may lie outside the range of `f64`.
        let scaled = |(digit, i): (i128, u64)| {
            let half = f64::from_bits((1023 + 16 * i - 537) << 52);
            digit as f64 * half * half
        };
        let finite: f64 = self.digits.into_iter().zip(0..).map(scaled).sum();
        if self.special == 0.0 { finite } else { self.special }
    }
}
