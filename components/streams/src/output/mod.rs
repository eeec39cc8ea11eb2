//! All the output streams of a job.

mod context;
mod existing;
mod post_mortem;
mod record;
mod series;
mod writer_thread;

pub use context::OutputContext;
pub use existing::StaleFiles;
pub use record::{Request, StepValues};

use crate::commit::first_free;
use crate::dimension::{Dimension, SCALAR};
use crate::stream::{LOOKAHEAD, Schedule};
use crate::{Error, FileRegistry, IfExists, Journal, Result, Timing, WriteStream, Written};
use context::WriteTask;
use existing::ExistingFile;
use ndarray::Array2;
use omega_physics::Input;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use writer_thread::WriterThread;

/// Records are written while the model goes on, those of one step at a time. Dropping this waits for them.
pub struct Output {
    streams: Vec<ScheduledStream>,
    /// Only the root has a registry, since it alone touches the files.
    registry: Option<FileRegistry>,
    context: Arc<OutputContext>,
    writer: Arc<Mutex<WriterThread>>,
    writing: Option<JoinHandle<Result<Vec<Written>>>>,
}

struct ScheduledStream {
    stream: Arc<WriteStream>,
    schedule: Schedule,
    next_step: Option<u64>,
    /// The latest step at which a restart was demanded that the schedule does not have.
    unscheduled_step: Option<u64>,
}

impl Output {
    /// Checks the files that the job will write against the disk, the `registry` and each other. It writes nothing.
    /// Collective.
    pub fn plan(mut streams: Vec<WriteStream>, mut context: OutputContext, registry: FileRegistry) -> Result<Self> {
        // The writer thread sends its messages while the model sends its own.
        context.decomposition.ranks = context.decomposition.ranks.duplicate();
        let has_scalars = streams.iter().flat_map(|stream| &stream.contents).any(|field| field.dimensions == SCALAR);
        context.decomposition.shape = context.decomposition.shape.with(Dimension::Scalar, has_scalars.into());
        let mut registry = context.decomposition.ranks.is_root().then_some(registry);
        // Restarts go last, so that a job that continues from one never lacks a record of that time. The very last are
        // those that keep one name, since they leave no earlier one to go back to.
        streams.sort_by_key(|it| (it.is_restart, it.is_restart && !it.filename.has_time(), it.name.clone()));
        let streams = streams.into_iter().map(|mut stream| {
            stream.contents.retain(|field| context.decomposition.shape.size(field.dimensions) > 0);
            let schedule = Schedule::new(&stream, context.clock)?;
            let next_step = schedule.first(&stream);
            let scheduled = ScheduledStream { stream: stream.into(), schedule, next_step, unscheduled_step: None };
            registry.iter_mut().try_for_each(|registry| scheduled.check_files(&context, registry))?;
            Ok(scheduled)
        });
        let (streams, context) = (streams.collect::<Result<_>>()?, Arc::new(context));
        let writer = Arc::new(WriterThread::new(context.clone()).into());
        Ok(Self { streams, registry, context, writer, writing: None })
    }

    /// From now on logs each file in the run's `journal`. For the root.
    pub fn keep_journal(&mut self, journal: Arc<Journal>) {
        self.writer.lock().expect("a panic ends the run").committer.journal = Some(journal);
    }

    pub fn is_due(&self, step: u64) -> bool {
        self.streams.iter().any(|scheduled| scheduled.next_step == Some(step))
    }

    /// Whether no stream has anything left to write.
    pub fn is_finished(&self) -> bool {
        self.streams.iter().all(|scheduled| scheduled.next_step.is_none())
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
        compute: impl FnOnce(&[Request]) -> Result<Vec<Array2<f64>>, E>,
    ) -> Result<Vec<Written>, E> {
        let is_due = |scheduled: &ScheduledStream| scheduled.next_step == Some(step);
        let has_ended = self.writing.as_ref().is_some_and(JoinHandle::is_finished);
        let written = if self.is_due(step) || has_ended { self.flush()? } else { Vec::new() };
        if !self.is_due(step) {
            return Ok(written);
        }
        let due = self.streams.iter().filter(|scheduled| is_due(scheduled)).map(|scheduled| &*scheduled.stream);
        let (values, mut tasks) = (StepValues::new(due, input, &self.context.tracers, compute)?, Vec::new());
        for scheduled in self.streams.iter_mut().filter(|scheduled| is_due(scheduled)) {
            let (path, takes_free_name) = scheduled.path(step, scheduled.unscheduled_step == Some(step));
            if let Some(registry) = &mut self.registry {
                scheduled.reserve(&likely_name(&path, takes_free_name), registry)?;
            }
            let (stream, record) = (scheduled.stream.clone(), values.record(&scheduled.stream));
            tasks.push(WriteTask { stream, path, takes_free_name, step, record });
            scheduled.next_step = scheduled.schedule.next(step);
        }
        let (writer, writing) = (self.writer.clone(), omega_decomp::WriteGuard::begin());
        self.writing = Some(thread::spawn(move || {
            let (mut writer, _writing) = (writer.lock().expect("a panic ends the run"), writing);
            writer.write(tasks)
        }));
        Ok(written)
    }

    /// Makes the restarts and the `OnDemand` streams due at `step`, for which [`Self::write_due`] is still to be called.
    pub fn demand(&mut self, step: u64) {
        let is_wanted = |stream: &WriteStream| stream.takes_any_restart() || stream.timing == Timing::OnDemand;
        for scheduled in self.streams.iter_mut().filter(|scheduled| is_wanted(&scheduled.stream)) {
            if scheduled.next_step != Some(step) && scheduled.stream.timing != Timing::OnDemand {
                scheduled.unscheduled_step = Some(step);
            }
            scheduled.next_step = Some(step);
        }
    }

    /// Checks the files that the `OnDemand` streams would write at `step`.
    pub fn check_demands(&mut self, step: u64) -> Result {
        let Some(registry) = &mut self.registry else { return Ok(()) };
        let mut on_demand = self.streams.iter().filter(|scheduled| scheduled.stream.timing == Timing::OnDemand);
        on_demand.try_for_each(|scheduled| {
            scheduled.check_file(&scheduled.schedule.path(&scheduled.stream, step), &self.context, registry)
        })
    }

    /// Checks the restarts that may be demanded off their schedule. A restart does without a pointer file that
    /// cannot be written. Returns a warning for each such pointer.
    pub fn check_restarts(&mut self) -> Result<Vec<String>> {
        let (Some(registry), mut warnings) = (&mut self.registry, Vec::new()) else { return Ok(Vec::new()) };
        let may_be_off_schedule =
            |stream: &WriteStream| stream.takes_any_restart() && stream.timing != Timing::OnDemand;
        for scheduled in self.streams.iter_mut().filter(|scheduled| may_be_off_schedule(&scheduled.stream)) {
            if let Err(fault) = scheduled.reserve_pointer(registry) {
                warnings.push(format!("{fault}, so a job that stops early will not name its restart there"));
                Arc::make_mut(&mut scheduled.stream).pointer = None;
            }
            let (path, takes_free_name) = scheduled.path(1, true);
            scheduled.check_file(&likely_name(&path, takes_free_name), &self.context, registry)?;
        }
        Ok(warnings)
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

/// The name that a file will have, unless another job takes that first.
fn likely_name(path: &Path, takes_free_name: bool) -> PathBuf {
    first_free(path, |name| takes_free_name && name.symlink_metadata().is_ok())
}

impl ScheduledStream {
    /// The file of a record, and [`WriteTask::takes_free_name`]. A restart off the schedule replaces no file, unless its
    /// stream has only one name.
    fn path(&self, step: u64, is_off_schedule: bool) -> (PathBuf, bool) {
        let Self { stream, schedule, .. } = self;
        if !is_off_schedule {
            return (schedule.path(stream, step), false);
        }
        (schedule.unscheduled_path(stream, step), stream.filename.has_time() || stream.if_exists == IfExists::Fail)
    }

    fn check_files(&self, context: &OutputContext, registry: &mut FileRegistry) -> Result {
        let mut paths = HashSet::new();
        for step in self.schedule.steps(&self.stream).take(LOOKAHEAD) {
            let path = self.schedule.path(&self.stream, step);
            if paths.insert(path.clone()) {
                self.check_file(&path, context, registry)?;
            } else if self.stream.if_exists == IfExists::Fail && !self.stream.filename.has_wall_time() {
                let problem = format!("stream {} would write this file twice, but IfExists is fail", self.stream.name);
                return Err(Error::new(&path, problem + "; use append, or put the time in Filename"));
            }
        }
        Ok(())
    }

    fn check_file(&self, path: &Path, context: &OutputContext, registry: &mut FileRegistry) -> Result {
        self.reserve(path, registry)?;
        ExistingFile::of(path, &self.stream, context).map(drop)
    }

    fn reserve(&self, path: &Path, registry: &mut FileRegistry) -> Result {
        if self.stream.is_restart {
            registry.release_restart(path);
        }
        registry.write(path, &format!("stream {}", self.stream.name))?;
        self.reserve_pointer(registry)
    }

    fn reserve_pointer(&self, registry: &mut FileRegistry) -> Result {
        let Some(pointer) = &self.stream.pointer else { return Ok(()) };
        if self.stream.is_restart {
            registry.release_restart(pointer);
        }
        registry.write_text(pointer, &format!("the pointer of stream {}", self.stream.name))
    }
}
