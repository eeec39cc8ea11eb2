//! Units as UDUNITS-2 spells them, and as ocean data customarily do.

mod customary;
mod grammar;
mod names;

use omega_physics::is_number;

/// The powers of the metre, the kilogram, the second and the kelvin. As in UDUNITS, an angle has no dimension.
type Exponents = [i32; 4];

/// A value v in this unit is `scale` v + `zero` in the SI unit of its dimension.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    scale: f64,
    zero: f64,
    dimension: Exponents,
}

impl Unit {
    const ONE: Self = Self::new(1.0, [0; 4]);

    const fn new(scale: f64, dimension: Exponents) -> Self {
        Self { scale, zero: 0.0, dimension }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let unit = grammar::parse(&customary::respell(text))?;
        (unit.scale.is_normal() && unit.zero.is_finite()).then_some(unit)
    }

    /// Whether the text only says that there is no unit to give.
    pub fn is_unstated(text: &str) -> bool {
        customary::respell(text).is_empty()
    }

    /// Whether the text is a mass over a mass, such as g/kg, and not a bare number or the practical salinity scale.
    pub fn is_mass_fraction(text: &str) -> bool {
        let text = customary::respell(text);
        let mut words = text.split(|letter: char| !letter.is_alphabetic());
        words.any(|word| names::find(word).is_some_and(|unit| unit.dimension == names::MASS))
    }

    /// Whether the text names the practical salinity scale.
    pub fn is_practical_salinity(text: &str) -> bool {
        text.split(['(', ')']).any(|part| customary::respell(part) == "psu")
    }

    /// The initial of the point of the compass in a unit such as `degrees_north`.
    pub fn compass(text: &str) -> Option<char> {
        customary::respell(text).strip_prefix("degree_")?.chars().next().filter(|letter| "nesw".contains(*letter))
    }

    /// A product keeps the zero of a temperature scale only if its other factor is a number.
    fn times(self, other: Self) -> Self {
        let dimension = std::array::from_fn(|base| self.dimension[base].saturating_add(other.dimension[base]));
        let zero = match [self, other].map(|unit| unit.dimension == [0; 4]) {
            [true, false] => other.zero,
            [false, true] => self.zero,
            _ => 0.0,
        };
        Self { scale: self.scale * other.scale, zero, dimension }
    }

    fn power(self, exponent: i8) -> Self {
        let dimension = self.dimension.map(|power| power.saturating_mul(exponent.into()));
        let size = (0..exponent.unsigned_abs()).fold(1.0, |size, _| size * self.scale);
        let scale = if exponent < 0 { 1.0 / size } else { size };
        Self { scale, zero: if exponent == 1 { self.zero } else { 0.0 }, dimension }
    }

    /// `None` if their dimensions differ.
    pub fn conversion_to(self, other: Self) -> Option<Conversion> {
        // Two spellings of one unit may differ by the round-off of their factors.
        let rounded = |value: f64| {
            let short: f64 = format!("{value:.11e}").parse().expect("a number was written");
            if (short - value).abs() <= 1e-14 * value.abs() { short } else { value }
        };
        let (ratio, inverse) = (rounded(self.scale / other.scale), rounded(other.scale / self.scale));
        // Dividing by 100 undoes a multiplication more often than multiplying by 0.01 does.
        let (factor, divisor) = if inverse.fract() == 0.0 { (1.0, inverse) } else { (ratio, 1.0) };
        let offset = (rounded(self.zero) - rounded(other.zero)) / other.scale;
        (self.dimension == other.dimension).then_some(Conversion { factor, divisor, offset })
    }
}

/// A conversion from one unit and sign to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion {
    factor: f64,
    divisor: f64,
    offset: f64,
}

impl Conversion {
    pub const NONE: Self = Self { factor: 1.0, divisor: 1.0, offset: 0.0 };

    /// The conversion followed by a multiplication by `factor`.
    pub(crate) fn times(self, factor: f64) -> Self {
        Self { factor: self.factor * factor, offset: self.offset * factor, ..self }
    }

    /// The conversion followed by the addition of `offset`.
    pub(crate) fn plus(self, offset: f64) -> Self {
        Self { offset: self.offset + offset, ..self }
    }

    pub fn of(self, value: f64) -> f64 {
        value * self.factor / self.divisor + self.offset
    }

    /// Missing values stay as they are, and so does every bit if the units are the same.
    pub fn apply(self, values: &mut [f64]) {
        if self != Self::NONE {
            values.iter_mut().filter(|value| is_number(**value)).for_each(|value| *value = self.of(*value));
        }
    }
}

#[cfg(test)]
mod tests;
