//! All the write streams of a job.

use super::desk::{Desk, Due};
use super::record::{Moment, Request};
use super::schedule::Schedule;
use super::scribe::{Scribe, Written};
use super::{IfExists, Strays, Timing, WriteStream};
use crate::fields::SCALAR;
use crate::files::first_free;
use crate::{Claims, Error, Holding, Journal, Past, Result};
use ndarray::Array2;
use omega_calendar::Clock;
use omega_mesh::Mesh;
use omega_physics::{Input, Model};
use std::collections::HashSet;
use std::iter::successors;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

/// How many writes of each stream are checked before the first step. Later ones are checked as they come.
const WRITES_FORESEEN: usize = 100_000;

/// Records are written while the model goes on, those of one step at a time. Dropping this waits for them.
pub struct Output {
    writers: Vec<Writer>,
    tracers: Vec<String>,
    /// On the root, which alone touches the files.
    claims: Option<Claims>,
    desk: Arc<Desk>,
    scribe: Arc<Mutex<Scribe>>,
    writing: Option<JoinHandle<Result<Vec<Written>>>>,
}

struct Writer {
    stream: Arc<WriteStream>,
    schedule: Schedule,
    next_step: Option<u64>,
    /// The latest step at which a restart was demanded that the schedule does not have.
    extra_step: Option<u64>,
}

impl Output {
    /// Checks the files that the job will write against the disk, the `claims` and each other. It writes nothing.
    ///
    /// `tracers` are those of the config, and `attributes` go into every new file. The root passes the whole
    /// `mesh` if a stream holds any of it. Collective.
    pub fn plan(
        mut streams: Vec<WriteStream>,
        clock: Clock,
        (mut holding, mesh): (Holding, Option<Mesh>),
        tracers: Vec<String>,
        attributes: Vec<(&'static str, String)>,
        mut claims: Claims,
    ) -> Result<Self> {
        holding.ranks = holding.ranks.duplicate();
        let mut fields = streams.iter().flat_map(|stream| &stream.contents);
        holding.shape.scalar = fields.any(|field| field.dimensions == SCALAR).into();
        let desk = Arc::new(Desk { clock, holding, mesh, attributes, run: std::mem::take(&mut claims.run) });
        let mut claims = desk.holding.ranks.is_root().then_some(claims);
        // Restarts go last, so that a job that continues from one never lacks a record of that time. The very last are
        // those that keep one name, since they leave no earlier one to go back to.
        streams.sort_by_key(|it| (it.is_restart, it.is_restart && !it.filename.has_time(), it.name.clone()));
        let writers = streams.into_iter().map(|mut stream| {
            stream.contents.retain(|field| desk.holding.shape.size(field.dimensions) > 0);
            let schedule = Schedule::new(&stream, clock)?;
            let writer =
                Writer { next_step: schedule.first(&stream), extra_step: None, stream: stream.into(), schedule };
            claims.iter_mut().try_for_each(|claims| writer.foresee(&desk, claims))?;
            Ok(writer)
        });
        let writers = writers.collect::<Result<_>>()?;
        Ok(Self { writers, tracers, claims, scribe: Arc::new(Scribe::new(desk.clone()).into()), desk, writing: None })
    }

    /// From now on enters each file in the run's `journal`. For the root.
    pub fn keep_journal(&mut self, journal: Arc<Journal>) {
        self.scribe.lock().expect("a panic ends the run").journal = Some(journal);
    }

    pub fn is_due(&self, step: u64) -> bool {
        self.writers.iter().any(|writer| writer.next_step == Some(step))
    }

    /// Whether no stream has anything left to write.
    pub fn is_finished(&self) -> bool {
        self.writers.iter().all(|writer| writer.next_step.is_none())
    }

    /// Starts to write the streams that are due at the end of `step`. Call it on every rank, with 0 before the
    /// first step and then after each.
    /// Returns the earlier records that have reached their files since the last call, or why one has not.
    ///
    /// `compute` gives values of the present state; the fields that never change come from `input`.
    pub fn write_due<E: From<Error>>(
        &mut self,
        step: u64,
        input: &Input,
        compute: impl FnOnce(&[Request]) -> std::result::Result<Vec<Array2<f64>>, E>,
    ) -> std::result::Result<Vec<Written>, E> {
        let is_due = |writer: &Writer| writer.next_step == Some(step);
        let any_due = self.is_due(step);
        let has_ended = self.writing.as_ref().is_some_and(JoinHandle::is_finished);
        let written = if any_due || has_ended { self.flush()? } else { Vec::new() };
        if !any_due {
            return Ok(written);
        }
        let fields = self.writers.iter().filter(|writer| is_due(writer)).flat_map(|writer| &writer.stream.contents);
        let (moment, mut records) = (Moment::new(fields, input, &self.tracers, compute)?, Vec::new());
        for writer in self.writers.iter_mut().filter(|writer| is_due(writer)) {
            let (path, takes_free_name) = writer.path(step, writer.extra_step == Some(step));
            self.claims.iter_mut().try_for_each(|claims| writer.claim(&likely_name(&path, takes_free_name), claims))?;
            let (stream, record) = (writer.stream.clone(), moment.record(&writer.stream));
            records.push(Due { stream, path, takes_free_name, step, record });
            writer.next_step = writer.schedule.next(step);
        }
        let (scribe, writing) = (self.scribe.clone(), omega_decomp::Writing::begin());
        self.writing = Some(thread::spawn(move || {
            let (mut scribe, _writing) = (scribe.lock().expect("a panic ends the run"), writing);
            scribe.write(records)
        }));
        Ok(written)
    }

    /// Writes the state in which `step` has failed, whatever its values, under a name that no file has. Returns that
    /// name on the root. Call [`Self::flush`] first. Collective.
    pub fn write_post_mortem<E: From<Error> + From<omega_physics::Error>>(
        &self,
        step: u64,
        input: &Input,
        model: &mut Model,
    ) -> std::result::Result<PathBuf, E> {
        super::post_mortem::write((&self.desk, &self.tracers), step, input, model)
    }

    /// Makes the restarts and the `OnDemand` streams due at `step`, for which [`Self::write_due`] is still to be called.
    pub fn demand(&mut self, step: u64) {
        let is_wanted = |stream: &WriteStream| stream.takes_any_restart() || stream.timing == Timing::OnDemand;
        for writer in self.writers.iter_mut().filter(|writer| is_wanted(&writer.stream)) {
            if writer.next_step != Some(step) && writer.stream.timing != Timing::OnDemand {
                writer.extra_step = Some(step);
            }
            writer.next_step = Some(step);
        }
    }

    /// Checks the files that the `OnDemand` streams would write at `step`.
    pub fn foresee_demands(&mut self, step: u64) -> Result {
        let Some(claims) = &mut self.claims else { return Ok(()) };
        let mut writers = self.writers.iter().filter(|writer| writer.stream.timing == Timing::OnDemand);
        writers
            .try_for_each(|writer| writer.foresee_file(&writer.schedule.path(&writer.stream, step), &self.desk, claims))
    }

    /// Checks the restarts that may be demanded off their schedule. A pointer that one cannot have is left alone, since
    /// the restart does without it. Returns a warning for each of those.
    pub fn foresee_restarts(&mut self) -> Result<Vec<String>> {
        let (Some(claims), mut warnings) = (&mut self.claims, Vec::new()) else { return Ok(Vec::new()) };
        let may_be_off_schedule =
            |stream: &WriteStream| stream.takes_any_restart() && stream.timing != Timing::OnDemand;
        for writer in self.writers.iter_mut().filter(|writer| may_be_off_schedule(&writer.stream)) {
            if let Err(fault) = writer.claim_pointer(claims) {
                warnings.push(format!("{fault}, so a job that stops early will not name its restart there"));
                Arc::make_mut(&mut writer.stream).pointer = None;
            }
            let (path, takes_free_name) = writer.path(1, true);
            writer.foresee_file(&likely_name(&path, takes_free_name), &self.desk, claims)?;
        }
        Ok(warnings)
    }

    /// What this job would leave of the run whose journal it takes over. For the root.
    pub fn strays(&self, other: &Past) -> Strays {
        let streams = Vec::from_iter(self.writers.iter().map(|writer| &*writer.stream));
        self.claims.as_ref().map(|claims| Strays::find(other, &streams, &self.desk, claims)).unwrap_or_default()
    }

    /// Waits for the records that are being written.
    pub fn flush(&mut self) -> Result<Vec<Written>> {
        let join = |thread: JoinHandle<_>| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.writing.take().map_or(Ok(Vec::new()), join)
    }
}

impl Drop for Output {
    /// A run that has failed keeps the records from before its failure.
    fn drop(&mut self) {
        self.writing.take().map(JoinHandle::join);
    }
}

/// Another job may yet take a free name.
fn likely_name(path: &Path, takes_free_name: bool) -> PathBuf {
    first_free(path, |name| takes_free_name && name.symlink_metadata().is_ok())
}

impl Writer {
    /// Also returns [`Due::takes_free_name`]. A restart off the schedule takes no file's place, but that of a stream
    /// which has only the one.
    fn path(&self, step: u64, is_off_schedule: bool) -> (PathBuf, bool) {
        let Self { stream, schedule, .. } = self;
        if !is_off_schedule {
            return (schedule.path(stream, step), false);
        }
        (schedule.extra_path(stream, step), stream.filename.has_time() || stream.if_exists == IfExists::Fail)
    }

    fn foresee(&self, desk: &Desk, claims: &mut Claims) -> Result {
        let mut paths = HashSet::new();
        for step in successors(self.next_step, |&step| self.schedule.next(step)).take(WRITES_FORESEEN) {
            let path = self.schedule.path(&self.stream, step);
            if paths.insert(path.clone()) {
                self.foresee_file(&path, desk, claims)?;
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

    fn foresee_file(&self, path: &Path, desk: &Desk, claims: &mut Claims) -> Result {
        self.claim(path, claims)?;
        desk.predecessor(&self.stream, path).map(drop)
    }

    fn claim(&self, path: &Path, claims: &mut Claims) -> Result {
        if self.stream.is_restart {
            claims.release_restart(path);
        }
        claims.write(path, &format!("stream {}", self.stream.name))?;
        self.claim_pointer(claims)
    }

    fn claim_pointer(&self, claims: &mut Claims) -> Result {
        let Some(pointer) = &self.stream.pointer else { return Ok(()) };
        if self.stream.is_restart {
            claims.release_restart(pointer);
        }
        claims.write_text(pointer, &format!("the pointer of stream {}", self.stream.name))
    }
}
