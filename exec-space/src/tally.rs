//! Reductions whose results do not depend on the order of their terms, so not on threads, devices or ranks.

use crate::precision::Precision;

/// Enough for any sum of `f64`s.
pub const DIGITS: usize = 68;

/// The exact sum, the extremes and the count of some values. Collect values or tallies to make one.
/// Any NaN among them makes the sum and both extremes NaN.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    /// Digit `i` counts units of 2^(32 i − 1074).
    digits: [i128; DIGITS],
    /// The extremes, as integers that sort like the numbers.
    least: i64,
    greatest: i64,
    count: u64,
}

impl Default for Tally {
    fn default() -> Self {
        Self { digits: [0; DIGITS], least: key(f64::INFINITY), greatest: key(f64::NEG_INFINITY), count: 0 }
    }
}

/// The values that the sign and the exponent of an `f64` can take together.
const HEADS: usize = 1 << 12;

/// The sign and the exponent, and then the mantissa.
fn split(value: f64) -> (usize, u64) {
    let head = (value.to_bits() >> 52) as usize;
    (head, value.to_bits() & ((1 << 52) - 1) | u64::from(!head.is_multiple_of(HEADS / 2)) << 52)
}

/// An integer that sorts as the number does, with −0 below +0 and NaNs beyond the infinities.
fn key(value: f64) -> i64 {
    let magnitude = value.abs().to_bits() as i64;
    if value.is_sign_negative() { -1 - magnitude } else { magnitude }
}

/// The number with this key, where `magnitude` decodes its bits but for the sign.
fn from_key(key: i64, magnitude: impl Fn(u64) -> f64) -> f64 {
    if key < 0 { -magnitude((-1 - key) as u64) } else { magnitude(key as u64) }
}

impl Tally {
    /// The length of [`Self::to_words`].
    pub const WORDS: usize = DIGITS + 3;
    /// From this many values on, [`Self::of_many`] is worth its table.
    pub(crate) const MANY: usize = HEADS / 4;

    pub fn add(&mut self, value: f64) {
        let (head, mantissa) = split(value);
        self.add_units(head, mantissa.into());
        (self.least, self.greatest) = (self.least.min(key(value)), self.greatest.max(key(value)));
        self.count += 1;
    }

    /// Adds some units in the last place of the numbers that have this `head`.
    fn add_units(&mut self, head: usize, units: i128) {
        let position = (head % (HEADS / 2)).saturating_sub(1);
        let magnitude = units << (position % 32);
        self.digits[position / 32] += if head < HEADS / 2 { magnitude } else { -magnitude };
    }

    /// For thousands of values, it is quicker to total the mantissas of each sign and exponent first.
    pub(crate) fn of_many<T: Copy + Into<f64>>(values: &[T]) -> Self {
        let (mut tally, mut totals) = (Self::default(), [0_u64; HEADS]);
        let (mut least, mut greatest) = (tally.least, tally.greatest);
        for value in values.iter().map(|&value| value.into()) {
            let (head, mantissa) = split(value);
            let overflows;
            (totals[head], overflows) = totals[head].overflowing_add(mantissa);
            if overflows {
                tally.add_units(head, 1 << 64);
            }
            (least, greatest) = (least.min(key(value)), greatest.max(key(value)));
        }
        for (head, &total) in totals.iter().enumerate().filter(|(_, total)| **total > 0) {
            tally.add_units(head, total.into());
        }
        Self { least, greatest, count: values.len() as u64, ..tally }
    }

    pub fn merge(&mut self, other: &Self) {
        self.digits.iter_mut().zip(other.digits).for_each(|(digit, other)| *digit += other);
        (self.least, self.greatest) = (self.least.min(other.least), self.greatest.max(other.greatest));
        self.count += other.count;
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    fn extremes(&self) -> [f64; 2] {
        let extremes = [self.least, self.greatest].map(|key| from_key(key, f64::from_bits));
        if extremes.iter().any(|extreme| extreme.is_nan()) { [f64::NAN; 2] } else { extremes }
    }

    /// +∞ if there is no value.
    pub fn min(&self) -> f64 {
        self.extremes()[0]
    }

    /// −∞ if there is no value.
    pub fn max(&self) -> f64 {
        self.extremes()[1]
    }

    /// The `f64` nearest to the exact sum.
    pub fn sum(&self) -> f64 {
        let [least, greatest] = self.extremes();
        if self.count > 0 && !(least.is_finite() && greatest.is_finite()) {
            return least + greatest;
        }
        let negative = carried(self.digits)[DIGITS - 1] < 0;
        let digits = carried(self.digits.map(|digit| if negative { -digit } else { digit }));
        // Three digits hold more bits than an `f64`. Those below can only break a tie.
        let low = digits.iter().rposition(|&digit| digit != 0).unwrap_or(0).saturating_sub(2);
        let leading = digits[low..low + 3].iter().rev().fold(0, |total, digit| total << 32 | digit);
        let rest = digits[..low].iter().any(|&digit| digit != 0);
        // The unit is applied in two halves, since it may lie outside the range of `f64`.
        let half_unit = f64::from_bits((1023 + 16 * low as u64 - 537) << 52);
        let magnitude = (leading | i128::from(rest)) as f64 * half_unit * half_unit;
        if negative { -magnitude } else { magnitude }
    }

    /// The digits, each of at most 32 bits and a sign, then the keys of the least and the greatest value,
    /// then the count. So tallies can be merged as words: by sum, minimum, maximum and sum.
    pub fn to_words(&self) -> [i64; Self::WORDS] {
        let (digits, rest) = (carried(self.digits), [self.least, self.greatest, self.count as i64]);
        std::array::from_fn(|i| if i < DIGITS { digits[i] as i64 } else { rest[i - DIGITS] })
    }

    pub fn from_words(words: &[i64; Self::WORDS]) -> Self {
        let [ref digits @ .., least, greatest, count] = *words;
        Self { digits: digits.map(i128::from), least, greatest, count: count as u64 }
    }

    /// A device's keys are those of its own precision.
    pub(crate) fn from_device(words: &[i64; Self::WORDS], precision: Precision) -> Self {
        let tally = Self::from_words(words);
        let widen = |narrow| key(from_key(narrow, |bits| f32::from_bits(bits as u32).into()));
        match precision {
            _ if tally.count == 0 => Self::default(),
            Precision::F32 => Self { least: widen(tally.least), greatest: widen(tally.greatest), ..tally },
            Precision::F64 => tally,
        }
    }
}

/// The same number with every digit but the last within 0..2³², so that the last has the sign.
fn carried(mut digits: [i128; DIGITS]) -> [i128; DIGITS] {
    for i in 1..DIGITS {
        digits[i] += digits[i - 1] >> 32;
        digits[i - 1] &= 0xffff_ffff;
    }
    digits
}

impl FromIterator<f64> for Tally {
    fn from_iter<Values: IntoIterator<Item = f64>>(values: Values) -> Self {
        let mut tally = Self::default();
        values.into_iter().for_each(|value| tally.add(value));
        tally
    }
}

impl FromIterator<Tally> for Tally {
    fn from_iter<Tallies: IntoIterator<Item = Tally>>(tallies: Tallies) -> Self {
        let mut tally = Self::default();
        tallies.into_iter().for_each(|other| tally.merge(&other));
        tally
    }
}
