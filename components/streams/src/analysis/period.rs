//! The period of some time means, how far it has come, and its running sums in restarts. Those are further variables,
//! which a reader that does not know them passes over.

use crate::dimension::{Dimension, SCALAR};
use crate::read::FieldReader;
use crate::{Error, Field, IoDecomposition, NamedPeriod, Result, WriteStream};
use ndarray::Array2;
use omega_calendar::{Alarm, Clock, Instant};
use omega_physics::{FILL, RunningSum};
use std::path::Path;

/// Times in a restart agree if they do to this fraction, since the file may be in single precision.
const TIME_TOLERANCE: f64 = 2.0 * f32::EPSILON as f64;

pub struct AveragingPeriod {
    pub named: NamedPeriod,
    alarm: Alarm,
    /// The number of steps in the sums. Those of an earlier job count by their length.
    pub samples: f64,
    /// Whether the latest step ended the period.
    pub is_complete: bool,
    pub sums: Vec<RunningSum>,
    /// The restart's step over this job's, if the restart has sums for this period.
    saved_weight: Option<f64>,
    /// The means whose sums the restart should have had.
    lost: Vec<String>,
}

impl AveragingPeriod {
    /// The period in which the job starts, as far as the restart has come with it.
    pub fn new(named: &NamedPeriod, clock: &Clock, saved: Option<&SavedSums>) -> Result<Self> {
        let alarm = Alarm::new(clock.calendar, clock.origin, named.period)
            .map_err(|cause| Error::new(Path::new(&named.name), cause))?;
        let (named, sums, lost) = (named.clone(), Vec::new(), Vec::new());
        let mut new = Self { named, alarm, samples: 0.0, is_complete: false, sums, saved_weight: None, lost };
        let (elapsed, step) = (new.elapsed(clock.start), clock.step.seconds());
        let agree = |saved: f64, own: f64| (saved - own).abs() <= TIME_TOLERANCE * own;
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
        tracer: usize,
        shape: (usize, usize),
        saved: Option<&SavedSums>,
    ) -> Result<Vec<Array2<f64>>> {
        if self.samples == 0.0 {
            return Ok(Vec::new());
        }
        if let Some((saved, weight)) = saved.zip(self.saved_weight) {
            let mut terms = saved.terms(mean, tracer)?;
            terms.iter_mut().for_each(|term| term.mapv_inplace(|sum| if sum == FILL { FILL } else { weight * sum }));
            if !terms.is_empty() {
                return Ok(terms);
            }
        }
        if !self.lost.contains(&mean.name) {
            self.lost.push(mean.name.clone());
        }
        Ok(vec![Array2::from_elem(shape, FILL)])
    }

    /// Names the means that cannot continue from the `restart`, if there are any.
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
        let is_first = self.is_complete || self.samples == 0.0;
        self.samples = if is_first { 1.0 } else { self.samples + 1.0 };
        self.is_complete = self.alarm.count(clock.time(step)) > self.alarm.count(clock.time(step - 1));
        is_first
    }

    /// The values of [`NamedPeriod::progress`] at the end of `step`, and then that of [`NamedPeriod::steps`].
    pub fn counters(&self, clock: &Clock, step: u64) -> [f64; 4] {
        let in_sums = if self.is_complete { 0.0 } else { self.samples };
        [in_sums, self.elapsed(clock.time(step)), clock.step.seconds(), self.samples]
    }
}

/// Adds the running sums of all the streams' time means to the restarts among them. The sum of a whole field
/// has so many `terms`.
pub fn add_running_sums(streams: &mut [WriteStream], terms: usize) {
    let mut sums = Vec::new();
    for mean in streams.iter().flat_map(|stream| &stream.contents) {
        if let Some((_, period)) = mean.averaged() {
            sums.extend(period.progress());
            sums.extend((0..if mean.dimensions == SCALAR { 1 } else { terms }).map(|term| mean.running_sum(term)));
        }
    }
    for stream in streams.iter_mut().filter(|stream| stream.is_restart) {
        stream.contents.extend(sums.iter().cloned());
        stream.contents.sort_by(|a, b| a.name.cmp(&b.name));
        stream.contents.dedup_by(|a, b| a.name == b.name);
    }
}

/// The sums in the restart that a job continues from.
pub struct SavedSums(FieldReader);

impl SavedSums {
    pub fn open(path: &Path, decomposition: &IoDecomposition) -> Result<Self> {
        let mut file = FieldReader::open(path, decomposition.clone())?;
        (file.record, file.decomposition.shape) =
            (FieldReader::LAST_RECORD, decomposition.shape.with(Dimension::Scalar, 1));
        Ok(Self(file))
    }

    /// The values of [`NamedPeriod::progress`], if the file has them.
    pub fn progress(&self, period: &NamedPeriod) -> Result<Option<[f64; 3]>> {
        let fields = period.progress();
        let read = |field: &Field| match self.0.reals(&field.name, SCALAR)?[0] {
            value @ 0.0..1e30 => Ok(value),
            value => Err(self.0.error(format!("{} is {value:e}, which is no count or time", field.name))),
        };
        let has_all = fields.iter().all(|field| self.0.has(&field.name));
        has_all.then(|| Ok([read(&fields[0])?, read(&fields[1])?, read(&fields[2])?])).transpose()
    }

    /// The terms that the file has of the running sum of one tracer's part of a `mean`.
    pub fn terms(&self, mean: &Field, tracer: usize) -> Result<Vec<Array2<f64>>> {
        let (rows, width) = mean.part_shape(&self.0.decomposition);
        let read = |term: Field| {
            let values = self.0.reals(&term.name, term.dimensions)?;
            Ok(Array2::from_shape_fn((rows, width), |(row, column)| values[(tracer * rows + row) * width + column]))
        };
        (0..2).map(|term| mean.running_sum(term)).take_while(|term| self.0.has(&term.name)).map(read).collect()
    }
}
