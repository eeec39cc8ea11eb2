//! The time at which a term is evaluated.

use std::cell::Cell;
use std::ops::Add;

/// A time that records whether it is read: the plan of a step that never reads it can be reused.
#[derive(Clone, Copy)]
pub struct Time<'a> {
    seconds: f64,
    is_read: Option<&'a Cell<bool>>,
}

impl<'a> Time<'a> {
    pub fn watched(seconds: f64, is_read: &'a Cell<bool>) -> Self {
        Self { seconds, is_read: Some(is_read) }
    }

    /// Since the start of the run.
    pub fn seconds(self) -> f64 {
        self.is_read.inspect(|is_read| is_read.set(true));
        self.seconds
    }
}

impl From<f64> for Time<'_> {
    fn from(seconds: f64) -> Self {
        Self { seconds, is_read: None }
    }
}

impl Add<f64> for Time<'_> {
    type Output = Self;

    fn add(self, seconds: f64) -> Self {
        Self { seconds: self.seconds + seconds, ..self }
    }
}
