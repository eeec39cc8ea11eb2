//! A config as a later job of the same run takes it.

use crate::stream_keys::RESTART;
use crate::time::{START_TYPE, Stop};
use crate::yaml::Node;
use crate::{Config, Location, Ocean, Source};
use omega_calendar::Instant;
use omega_physics::RESTORING_TARGET;
use omega_streams::{Catalogue, Field, Timing, TracerGroup, WriteStream};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

impl Config {
    pub fn origin(&self) -> Instant {
        self.time.origin
    }

    /// The stop time of a run that began at `start`.
    pub fn end(&self, start: Instant) -> Instant {
        self.time.end(start)
    }

    /// The streams of the config, and the spare restart.
    pub fn all_streams(&self) -> impl Iterator<Item = &WriteStream> {
        self.outputs.iter().chain(&self.spare_restart)
    }

    /// The streams that fall due between StartTime and the end, or that a coupler may ask for.
    pub fn due_streams(&self) -> Vec<&WriteStream> {
        let clock = self.time.clock(&self.document.scope(), self.origin());
        let is_due =
            |it: &&WriteStream| it.timing == Timing::OnDemand || clock.as_ref().is_ok_and(|&clock| it.falls_due(clock));
        self.outputs.iter().filter(is_due).collect()
    }

    /// The first name for the journal of the run, which comes from that of the config's file.
    pub fn journal_name(&self) -> PathBuf {
        let stem = self.path.as_deref().and_then(Path::file_stem).unwrap_or("omega".as_ref());
        Path::new(stem).with_added_extension("journal")
    }

    /// [`omega_streams::RunContext::name`]
    pub fn run_name(&self) -> String {
        let files = Vec::from_iter(self.outputs.iter().map(|stream| stream.filename.key()));
        format!("{} {} {files:?}", self.journal_name().display(), self.calendar().date(self.origin()))
    }

    /// The files that a job without a restart takes its state from, whose checksums go into its restarts. A coupled job
    /// lists none, since it has no journal in which to cache the checksums.
    pub fn initial_files(&self) -> Vec<PathBuf> {
        let files = self.initial_file.iter().cloned().chain(self.case_files().into_iter().map(PathBuf::from));
        files.filter(|_| self.coupling.is_none()).collect()
    }

    /// The files that make the run what it is, but for a restart that it begins from.
    pub fn input_files(&self) -> Vec<PathBuf> {
        let mut sources = Vec::from_iter(&self.initial_state);
        if let Ocean::Files { mesh, vertical_grid, forcing } = &self.ocean {
            sources.extend([mesh, vertical_grid].into_iter().chain(forcing));
        }
        let mut paths = BTreeSet::from_iter(sources.into_iter().filter_map(|source| Some(source.locate().ok()?.path)));
        paths.extend(self.case_files().into_iter().map(PathBuf::from));
        paths.extend(self.initial_file.clone().filter(|_| self.continues_own_run));
        Vec::from_iter(paths)
    }

    /// The config of a job that reads this `restart`, wherever a pointer may lead.
    pub fn beginning_from(&self, restart: &Path) -> Self {
        let pinned = |source: Source| Source { location: Location::File(restart.into()), ..source };
        Self { restart: self.restart.clone().map(pinned), ..self.clone() }
    }

    /// The config of a job that takes the whole state and the `time` from a `restart` of the run that began at `start`.
    pub fn resuming_from(&self, restart: &Path, time: Instant, start: Instant) -> Self {
        let mut config = Self { continues_own_run: true, ..self.clone() };
        config.time.stop = Stop::At(self.end(start));
        config.outputs.retain(|stream| stream.timing != Timing::OnStartup || time == start);
        if !self.takes_restart_time {
            config.takes_restart_time = true;
            config.document.root.set(START_TYPE.path, Node::builtin("Continue"));
            config.resolved = Default::default();
        }

        let tracers = [TracerGroup { name: "Base".into(), tracers: self.tracers.clone() }];
        let mut contents = Catalogue::new(&tracers, &self.settings).select(&["Restart".into()]).unwrap_or_default();
        let is_target = |field: &Field| field.name() == RESTORING_TARGET;
        contents.extend(self.restart.iter().flat_map(|source| &source.contents).filter(|it| is_target(it)).cloned());
        config.restart = Some(Source { name: RESTART, location: Location::File(restart.into()), contents });
        config.initial_state.iter_mut().for_each(|source| source.contents.retain(is_target));
        config.initial_state.take_if(|source| source.contents.is_empty());
        config
    }
}
