//! Scales and their ticks.

use crate::typeset::{decimal, power_of_ten, scientific};

#[derive(Clone, Debug)]
pub struct Axis {
    label: String,
    kind: Kind,
    pub(crate) range: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Linear,
    Log,
    /// An angle, with the letters of the negative and of the positive side.
    Degrees([char; 2]),
}

impl Axis {
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: Kind::Linear, range: None }
    }

    /// Values that are not positive count as missing.
    pub fn log(label: impl Into<String>) -> Self {
        Self { kind: Kind::Log, ..Self::linear(label) }
    }

    pub fn longitude() -> Self {
        Self { kind: Kind::Degrees(['W', 'E']), ..Self::linear("Longitude") }
    }

    pub fn latitude() -> Self {
        Self { kind: Kind::Degrees(['S', 'N']), ..Self::linear("Latitude") }
    }

    /// Fixes the ends, which otherwise follow the data. The first is at the left or the bottom, and may be the greater.
    pub fn between(self, ends: [f64; 2]) -> Self {
        Self { range: Some(ends), ..self }
    }

    pub(crate) fn admits(&self, value: f64) -> bool {
        let is_within = self.range.is_none_or(|[a, b]| (a.min(b)..=a.max(b)).contains(&value));
        is_within && self.kind.forward(value).is_finite()
    }

    /// The scale over `data`, with this share of it to spare at each end, unless the range is fixed.
    pub(crate) fn scale(&self, data: Option<[f64; 2]>, margin: f64) -> Scale {
        let margin = if self.range.is_some() { 0.0 } else { margin };
        // Beyond this limit the span itself would overflow.
        let ends = self.range.or(data).map(|ends| ends.map(|end| self.kind.forward(end).clamp(-1e306, 1e306)));
        let [first, last] = ends.filter(|ends| !ends[0].is_nan() && !ends[1].is_nan()).unwrap_or([0.0, 1.0]);
        let spare = match (last - first).abs() {
            span if span > (f64::EPSILON * first.abs()).max(1e-300) => margin * (last - first),
            _ if first.abs() < 1e-290 || self.kind == Kind::Log => 1.0,
            _ => 0.05 * first.abs(),
        };
        Scale { label: self.label.clone(), kind: self.kind, ends: [first - spare, last + spare] }
    }
}

impl Kind {
    fn forward(self, value: f64) -> f64 {
        if self == Self::Log { value.log10() } else { value }
    }
}

/// An axis whose ends are settled.
#[derive(Clone, Debug)]
pub(crate) struct Scale {
    label: String,
    kind: Kind,
    /// The two ends, which on a log axis are logarithms.
    pub ends: [f64; 2],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Ticks {
    /// The label of the axis, with any factor and offset that the ticks leave out.
    pub label: String,
    /// Each tick at its share of the axis. A minor one has no text.
    pub marks: Vec<(f64, String)>,
}

impl Scale {
    /// 0 at the first end and 1 at the last.
    pub fn share(&self, value: f64) -> f64 {
        (self.kind.forward(value) - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    /// Ticks with at most about `count` steps between labels.
    pub fn ticks(&self, count: f64) -> Ticks {
        let [a, b] = self.ends;
        let (low, high, count) = (a.min(b), a.max(b), count.max(2.5));
        let (marks, note) = match self.kind {
            Kind::Linear => linear(low, high, count),
            Kind::Log if high - low < 0.7 => linear(10_f64.powf(low), 10_f64.powf(high), count),
            Kind::Log => (logarithmic(low, high, count), String::new()),
            Kind::Degrees(sides) => (degrees(low, high, count, sides), String::new()),
        };
        let marks = marks.into_iter().map(|(value, text)| (self.share(value), text));
        let marks = marks.filter(|(share, _)| (-1e-6..=1.0 + 1e-6).contains(share)).collect();
        Ticks { label: format!("{}{note}", self.label), marks }
    }
}

/// The least of 1, 2 or 5 times a power of ten that is at least `step`, and its exponent.
pub(crate) fn round_step(step: f64) -> (f64, i32) {
    let exponent = step.log10().floor() as i32;
    let steps = [1.0, 2.0, 5.0].map(|factor| factor * 10_f64.powi(exponent));
    let found = steps.into_iter().find(|&round| round >= step * (1.0 - 1e-9));
    found.map_or((10_f64.powi(exponent + 1), exponent + 1), |round| (round, exponent))
}

fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    ((low / step - 1e-6).ceil() as i64..=(high / step + 1e-6).floor() as i64).map(move |count| count as f64 * step)
}

/// The ticks, and what the label must add. Where the ticks differ only in late digits, they count from an offset.
fn linear(low: f64, high: f64, count: f64) -> (Vec<(f64, String)>, String) {
    let (step, last_digit) = round_step((high - low) / count);
    let (mut offset, mut note) = (0.0, String::new());
    if low.abs() > 1e5 * step {
        let digits = (low.abs().log10().floor() as i32 - last_digit - 2).max(0) as usize;
        offset = format!("{low:.digits$e}").parse().unwrap_or(low);
        let size = f64::abs(offset);
        let digits = if (1e-3..1e6).contains(&size) { size.to_string() } else { scientific(size) };
        note = format!(" {} {digits}", if offset < 0.0 { '+' } else { '−' });
    }
    let (low, high) = (low - offset, high - offset);
    let exponent = Some(low.abs().max(high.abs()).log10().floor() as i32).filter(|first| !(-2..5).contains(first));
    if let Some(exponent) = exponent {
        note += &format!("  [×{}]", power_of_ten(exponent));
    }
    let exponent = exponent.unwrap_or(0);
    let text = |value: f64| decimal(value / 10_f64.powi(exponent), (exponent - last_digit).max(0) as usize);
    (multiples(low, high, step).map(|value| (offset + value, text(value))).collect(), note)
}

/// `low` and `high` are logarithms.
fn logarithmic(low: f64, high: f64, count: f64) -> Vec<(f64, String)> {
    let stride = ((high - low) / count).ceil().max(1.0) as i32;
    let is_plain = low > -3.0 && high < 5.0;
    let mut marks = Vec::new();
    for exponent in low.floor() as i32..=high.ceil() as i32 {
        for factor in 1..=if stride == 1 { 9 } else { 1 } {
            let value = f64::from(factor) * 10_f64.powi(exponent);
            let is_labelled = exponent % stride == 0 && factor == 1 || high - low < 2.0 && matches!(factor, 2 | 5);
            let text = match factor {
                _ if !is_labelled => String::new(),
                _ if is_plain => decimal(value, (-exponent).max(0) as usize),
                1 => power_of_ten(exponent),
                _ => format!("{factor}×{}", power_of_ten(exponent)),
            };
            marks.push((value, text));
        }
    }
    marks
}

pub(crate) fn degrees(low: f64, high: f64, count: f64, sides: [char; 2]) -> Vec<(f64, String)> {
    let least = (high - low) / count;
    let whole = [15.0, 30.0, 60.0, 90.0].into_iter().find(|&step| least > 10.0 && step >= least);
    let (step, last_digit) = whole.map_or_else(|| round_step(least), |step| (step, 0));
    let text = |value: f64| {
        let angle = (value + 180.0).rem_euclid(360.0) - 180.0;
        let digits = decimal(angle.abs(), (-last_digit).max(0) as usize);
        let has_side = (step / 4.0..180.0 - step / 4.0).contains(&angle.abs());
        if has_side { format!("{digits}°{}", sides[usize::from(angle > 0.0)]) } else { format!("{digits}°") }
    };
    multiples(low, high, step).map(|value| (value, text(value))).collect()
}
