//! A measured number, and what is demanded of it.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Criterion {
    AtLeast(f64),
    AtMost(f64),
    Between(f64, f64),
    /// Within a percentage of a value, which is said to be someone's.
    Near(f64, f64, &'static str),
    /// The number is only reported.
    None,
}

impl Criterion {
    /// A figure of Omega (2026-08-07) from the same mesh, which is known to two or three digits.
    pub fn as_in_omega(value: f64) -> Self {
        Self::Near(1.0, value, "Omega's ")
    }
}

#[derive(Clone, Debug)]
pub struct Metric {
    pub case: &'static str,
    pub measure: String,
    pub value: f64,
    pub criterion: Criterion,
    /// For an order: each spacing in m, with its error.
    pub errors: Vec<[f64; 2]>,
    pub remark: String,
}

const COLUMNS: [(&str, usize); 6] =
    [("Case", 21), ("Measure", 55), ("Value", 9), ("Criterion", 29), ("Result", 6), ("Detail", 0)];

fn row(cells: [String; 6]) -> String {
    let cells = cells.iter().zip(COLUMNS).map(|(cell, (_, width))| format!("| {cell:width$} "));
    String::from_iter(cells) + "|\n"
}

pub fn heading() -> String {
    row(COLUMNS.map(|(name, _)| name.into())) + &row(COLUMNS.map(|(name, width)| "-".repeat(width.max(name.len()))))
}

/// A measured value, with about four digits.
fn number(value: f64) -> String {
    match value.abs() {
        size if size == size.round() && size < 1e4 => format!("{value}"),
        0.1..10.0 => format!("{value:.3}"),
        10.0..1e3 => format!("{value:.2}"),
        _ => format!("{value:.2e}"),
    }
}

/// A limit, with the digits that it was given, but at most four.
fn limit(value: f64) -> String {
    match value.abs() {
        0.0 | 0.01..1e4 => format!("{}", format!("{value:.3e}").parse().unwrap_or(value)),
        _ => format!("{value:e}"),
    }
}

pub fn length(metres: f64) -> String {
    if metres < 100.0 { format!("{metres} m") } else { format!("{} km", metres / 1e3) }
}

impl Metric {
    pub fn new(case: &'static str, measure: impl Into<String>, value: f64, criterion: Criterion) -> Self {
        Self { case, measure: measure.into(), value, criterion, errors: Vec::new(), remark: String::new() }
    }

    /// `None` if nothing is demanded. NaN meets no criterion.
    pub fn is_met(&self) -> Option<bool> {
        Some(match self.criterion {
            Criterion::AtLeast(least) => self.value >= least,
            Criterion::AtMost(most) => self.value <= most,
            Criterion::Between(least, most) => (least..=most).contains(&self.value),
            Criterion::Near(percent, value, _) => 100.0 * (self.value / value - 1.0).abs() <= percent,
            Criterion::None => return None,
        })
    }

    fn demand(&self) -> String {
        match self.criterion {
            Criterion::AtLeast(least) => format!("≥ {}", limit(least)),
            Criterion::AtMost(most) => format!("≤ {}", limit(most)),
            Criterion::Between(least, most) => format!("{} to {}", limit(least), limit(most)),
            Criterion::Near(percent, value, whose) => format!("within {percent}% of {whose}{}", limit(value)),
            Criterion::None => String::new(),
        }
    }

    pub fn row(&self) -> String {
        let error = |&[spacing, error]: &[f64; 2]| format!("{error:.2e} at {}", length(spacing));
        let detail = match &self.errors[..] {
            [first, .., last] => format!("Errors from {} to {}", error(first), error(last)),
            _ => self.remark.replace('|', "\\|"),
        };
        let result = self.is_met().map_or("", |is_met| if is_met { "pass" } else { "FAIL" });
        row([self.case.into(), self.measure.clone(), number(self.value), self.demand(), result.into(), detail])
    }

    pub fn json(&self) -> Value {
        let errors = self.errors.iter().map(|[spacing, error]| json!({"spacing_m": spacing, "error": error}));
        json!({
            "case": self.case, "measure": self.measure, "value": self.value, "criterion": self.demand(),
            "passed": self.is_met(), "errors": Vec::from_iter(errors), "remark": self.remark,
        })
    }
}
