//! All the write streams of a job.

use super::append::Series;
use super::layout::{Layout, close};
use super::record::Record;
use super::schedule::Schedule;
use super::{IfExists, WriteStream};
use crate::files::{Draft, keep_old};
use crate::{Claims, Context, Error, RESTART_VERSION, Result, SIMULATION_TIME, Shape, replace_text};
use ndarray::Array2;
use netcdf::AttributeValue;
use omega_calendar::{Clock, Instant};
use omega_physics::{Input, Quantity};
use std::collections::{HashMap, HashSet};
use std::iter::successors;
use std::path::{Path, PathBuf};

/// How many writes of each stream are checked before the first step. Later ones are checked as they come.
const WRITES_FORESEEN: usize = 100_000;

pub struct Output {
    writers: Vec<Writer>,
    job: Job,
    claims: Claims,
}

/// What the streams of a job share.
struct Job {
    clock: Clock,
    shape: Shape,
    tracers: Vec<String>,
    attributes: Vec<(&'static str, String)>,
}

struct Writer {
    stream: WriteStream,
    schedule: Schedule,
    next_step: Option<u64>,
    /// The files that this job has appended to and may come back to.
    series: HashMap<PathBuf, Series>,
}

/// A record that is now in its file.
#[derive(Debug)]
pub struct Written {
    pub stream: String,
    pub path: PathBuf,
    /// Where the file's earlier version is, if records had to be dropped from it.
    pub old_version: Option<PathBuf>,
}

impl Output {
    /// Checks the files that the job will write against the disk, the `claims` and each other. It writes nothing.
    ///
    /// `tracers` are those of the config, and `attributes` go into every new file.
    pub fn plan(
        mut streams: Vec<WriteStream>,
        clock: Clock,
        input: &Input,
        tracers: Vec<String>,
        attributes: Vec<(&'static str, String)>,
        mut claims: Claims,
    ) -> Result<Self> {
        let shape = Shape::new(&input.mesh, input.vertical.layers(), tracers.len());
        let job = Job { clock, shape, tracers, attributes };
        // Restarts go last, so that a job that continues from one never lacks a record of that time.
        streams.sort_by(|a, b| (a.is_restart, &a.name).cmp(&(b.is_restart, &b.name)));
        let writers = streams.into_iter().map(|mut stream| {
            stream.contents.retain(|field| shape.size(field.dimensions) > 0);
            let schedule = Schedule::new(&stream, clock)?;
            let writer = Writer { next_step: schedule.next(0), stream, schedule, series: HashMap::new() };
            writer.foresee(&job, &mut claims)?;
            Ok(writer)
        });
        Ok(Self { writers: writers.collect::<Result<_>>()?, job, claims })
    }

    /// Whether no stream has anything left to write.
    pub fn is_finished(&self) -> bool {
        self.writers.iter().all(|writer| writer.next_step.is_none())
    }

    /// Writes the streams that are due at the end of `step`. Call it after each step.
    ///
    /// `compute` gives quantities of the present state; the fields that never change come from `input`.
    pub fn write_due<E: From<Error>>(
        &mut self,
        step: u64,
        input: &Input,
        mut compute: impl FnMut(&[Quantity]) -> std::result::Result<Vec<Array2<f64>>, E>,
    ) -> std::result::Result<Vec<Written>, E> {
        let mut written = Vec::new();
        for writer in self.writers.iter_mut().filter(|writer| writer.next_step == Some(step)) {
            let path = writer.schedule.path(&writer.stream, step);
            writer.claim(&path, &mut self.claims)?;
            let record = Record::new(&writer.stream.contents, input, &self.job.tracers, &mut compute)?;
            let old_version = writer.write(&self.job, &path, step, &record)?;
            if let Some(pointer) = &writer.stream.pointer {
                replace_text(pointer, &format!("{}\n", path.display()))?;
            }
            writer.next_step = writer.schedule.next(step);
            written.push(Written { stream: writer.stream.name.clone(), path, old_version });
        }
        Ok(written)
    }
}

impl Job {
    fn layout<'a>(&self, stream: &'a WriteStream, origin: Instant) -> Layout<'a> {
        let time = Some((self.clock.calendar, origin));
        Layout { fields: &stream.contents, shape: self.shape, encoding: stream.encoding, time }
    }

    /// The file at `path` as a series to append to, if there is such a file and the stream appends.
    fn existing(&self, stream: &WriteStream, path: &Path) -> Result<Option<Series>> {
        if stream.if_exists != IfExists::Append || !path.exists() {
            return Ok(None);
        }
        Series::inspect(path, &self.layout(stream, self.clock.origin), &self.clock).map(Some)
    }
}

impl Writer {
    fn foresee(&self, job: &Job, claims: &mut Claims) -> Result {
        let mut paths = HashSet::new();
        for step in successors(self.next_step, |&step| self.schedule.next(step)).take(WRITES_FORESEEN) {
            let path = self.schedule.path(&self.stream, step);
            if paths.insert(path.clone()) {
                self.claim(&path, claims)?;
                job.existing(&self.stream, &path)?;
            } else if self.stream.if_exists == IfExists::Fail && !self.stream.filename.has_wall_time() {
                let problem = format!(
                    "stream {} would write this file twice, but IfExists is fail; use append, or put the time in Filename",
                    self.stream.name
                );
                return Err(Error::new(&path, problem));
            }
        }
        Ok(())
    }

    fn claim(&self, path: &Path, claims: &mut Claims) -> Result {
        let WriteStream { name, pointer, is_restart, if_exists, .. } = &self.stream;
        let claim = if *is_restart { Claims::write_restart } else { Claims::write };
        claim(claims, path, &format!("stream {name}"))?;
        if let Some(pointer) = pointer {
            claim(claims, pointer, &format!("the pointer of stream {name}"))?;
        }
        if *if_exists == IfExists::Fail && path.exists() {
            return Err(Error::new(path, format!("the file exists, and stream {name} has IfExists: fail")));
        }
        Ok(())
    }

    /// Returns the new name of a file whose later records were dropped.
    fn write(&mut self, job: &Job, path: &Path, step: u64, record: &Record) -> Result<Option<PathBuf>> {
        let now = job.clock.time(step);
        let stamp = job.clock.calendar.date(now.rounded()).to_string();
        let series = match self.series.remove(path).filter(|_| path.exists()) {
            Some(series) => Some(series),
            None => job.existing(&self.stream, path)?,
        };
        let (origin, index) = series.as_ref().map_or((job.clock.origin, 0), |series| (series.origin, series.records));
        let (layout, seconds) = (job.layout(&self.stream, origin), (now - origin).seconds());

        let mut old_version = None;
        match &series {
            Some(series) if index > 0 && series.superseded == 0 && stamp.len() <= series.stamp_length => series
                .extend(|file| {
                    record.put(file, &layout, index, seconds)?;
                    file.add_attribute(SIMULATION_TIME, stamp.as_str()).map(drop)
                })?,
            _ => {
                let mut attributes: Vec<(&str, AttributeValue)> = vec![(SIMULATION_TIME, stamp.as_str().into())];
                attributes.extend(self.stream.is_restart.then(|| (RESTART_VERSION.0, RESTART_VERSION.1.into())));
                attributes.extend(job.attributes.iter().map(|(name, text)| (*name, text.as_str().into())));
                let draft = Draft::new(path).context(path, "cannot write")?;
                let written = layout.create(draft.path(), &record.input.mesh, &attributes).and_then(|mut file| {
                    series.iter().try_for_each(|series| series.copy_to(&mut file, &layout))?;
                    record.put(&mut file, &layout, index, seconds)?;
                    close(file)
                });
                written.context(path, "cannot write")?;
                if series.is_some_and(|series| series.superseded > 0) {
                    old_version = Some(keep_old(path)?);
                }
                draft.publish().context(path, "cannot write")?;
            }
        }
        if self.stream.if_exists == IfExists::Append {
            let series =
                Series { path: path.into(), origin, records: index + 1, superseded: 0, stamp_length: stamp.len() };
            self.series.insert(path.into(), series);
        }
        Ok(old_version)
    }
}
