//! The running sums of one period of time means.

use super::restart::Saved;
use super::{Measure, ModelResult, defined, plus};
use crate::{Error, Field, NamedPeriod, Result};
use ndarray::{Array2, arr2};
use omega_calendar::{Alarm, Clock, Instant};
use omega_physics::{FILL, Model, RunningSum};
use std::path::Path;

/// Times in a restart agree if they do to this fraction, since the file may be in single precision.
const SAME_TIME: f64 = 2.0 * f32::EPSILON as f64;

pub struct Averaging {
    pub named: NamedPeriod,
    alarm: Alarm,
    /// The steps in the sums. Those of an earlier job count by their length.
    pub samples: f64,
    /// Whether the latest step ended the period.
    is_complete: bool,
    pub sums: Vec<Sum>,
    /// What the restart's sums are multiplied by to count this job's steps, if it has any for this period.
    saved_weight: Option<f64>,
    /// The means whose sums the restart should have had.
    lost: Vec<String>,
}

pub enum Sum {
    Scalar(Measure, f64),
    Field(RunningSum),
}

impl Sum {
    pub fn term(&self, model: &mut Model, term: usize) -> ModelResult<Array2<f64>> {
        match self {
            Self::Scalar(_, total) => Ok(arr2(&[[*total]])),
            Self::Field(sum) => Ok(model.read(&Vec::from_iter(sum.terms().nth(term)), 0.0)?.remove(0)),
        }
    }
}

impl Averaging {
    /// The period in which the job starts, as far as the restart has come with it.
    pub fn new(named: &NamedPeriod, clock: &Clock, saved: Option<&Saved>) -> Result<Self> {
        let alarm = Alarm::new(clock.calendar, clock.origin, named.period)
            .map_err(|cause| Error::new(Path::new(&named.name), cause))?;
        let (named, sums, lost) = (named.clone(), Vec::new(), Vec::new());
        let mut new = Self { named, alarm, samples: 0.0, is_complete: false, sums, saved_weight: None, lost };
        let (elapsed, step) = (new.elapsed(clock.start), clock.step.seconds());
        let agree = |saved: f64, own: f64| (saved - own).abs() <= SAME_TIME * own;
        match saved.map(|saved| saved.progress(&new.named)).transpose()?.flatten() {
            // Sums from a run with another StartTime belong to another period.
            Some([samples, saved_elapsed, saved_step]) if elapsed > 0.0 && agree(saved_elapsed, elapsed) => {
                let weight = if agree(saved_step, step) { 1.0 } else { saved_step / step };
                (new.samples, new.saved_weight) = (weight * samples, Some(weight));
            }
            _ if saved.is_some() => new.samples = (elapsed / step).floor(),
            // A simulation that begins within a period has no earlier steps.
            _ => {}
        }
        Ok(new)
    }

    /// The seconds since the period that holds `time` began.
    fn elapsed(&self, time: Instant) -> f64 {
        (time - self.alarm.latest(time)).seconds()
    }

    /// The terms that one tracer's part of a `mean` starts from: none at the start of a period, and fill if
    /// the restart lacks them.
    pub fn saved_terms(
        &mut self,
        mean: &Field,
        (tracer, shape): (usize, (usize, usize)),
        saved: Option<&Saved>,
    ) -> Result<Vec<Array2<f64>>> {
        if self.samples == 0.0 {
            return Ok(Vec::new());
        }
        if let Some((saved, weight)) = saved.zip(self.saved_weight) {
            let mut terms = saved.terms(mean, tracer)?;
            terms.iter_mut().for_each(|term| term.mapv_inplace(|sum| defined(sum, |sum| weight * sum)));
            if !terms.is_empty() {
                return Ok(terms);
            }
        }
        if !self.lost.contains(&mean.name) {
            self.lost.push(mean.name.clone());
        }
        Ok(vec![Array2::from_elem(shape, FILL)])
    }

    pub fn warning(&self, clock: &Clock, restart: &Path) -> Option<String> {
        let others = match self.lost.len().checked_sub(1)? {
            0 => String::new(),
            others => format!(" and {others} more"),
        };
        let next = self.alarm.due(self.alarm.count(clock.start) + 1).ok();
        let when = next.map(|time| format!(", at {}", clock.calendar.date(time))).unwrap_or_default();
        Some(format!(
            "{} lacks the running sums of {}{others}: the means of this period are written as fill, and start afresh \
             with the next{when}",
            restart.display(),
            self.lost[0],
        ))
    }

    /// Returns whether `step` is the first of its period. The step that reaches the period's end is its last.
    pub fn count_step(&mut self, clock: &Clock, step: u64) -> bool {
        let afresh = self.is_complete || self.samples == 0.0;
        self.samples = if afresh { 1.0 } else { self.samples + 1.0 };
        self.is_complete = self.alarm.count(clock.time(step)) > self.alarm.count(clock.time(step - 1));
        afresh
    }

    /// The values of [`NamedPeriod::progress`] at the end of `step`.
    pub fn progress(&self, clock: &Clock, step: u64) -> [f64; 3] {
        [if self.is_complete { 0.0 } else { self.samples }, self.elapsed(clock.time(step)), clock.step.seconds()]
    }

    /// The mean over the period that has just ended, or fill if none has.
    pub fn mean(&self, model: &mut Model, sum: usize) -> ModelResult<Array2<f64>> {
        let sum = &self.sums[sum];
        let mut total = sum.term(model, 0)?;
        if matches!(sum, Sum::Field(sum) if sum.terms().count() > 1) {
            total.zip_mut_with(&sum.term(model, 1)?, |total, &remainder| *total = plus(*total, remainder));
        }
        Ok(total.mapv_into(|total| if self.is_complete { defined(total, |total| total / self.samples) } else { FILL }))
    }
}
