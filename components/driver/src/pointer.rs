//! Finds a run's own restart, when the pointer that it shares with others may name any of theirs.

use crate::runs::{Overlap, Run, Runs, newest_restart};
use crate::{Config, Error, Log, Ranks, Result};
use omega_calendar::Instant;
use omega_config::{Difference, Location, StoredConfig};
use omega_streams::{Provenance, read_pointer, restart_time};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(crate) fn branch_advice(restart: &Path) -> String {
    format!("to branch from it all the same, set IOStreams.RestartRead.Filename to {}", restart.display())
}

/// A restart that this program wrote.
pub(crate) struct RestartFile {
    pub path: PathBuf,
    /// The resolved config of its job, as text and as it reads.
    pub text: String,
    pub config: StoredConfig,
    pub provenance: Provenance,
}

impl RestartFile {
    /// `None` if another program wrote it.
    pub fn at(path: &Path, config: &Config) -> Result<Option<Self>> {
        let provenance = Provenance::of(path, config.calendar())?;
        let stored = provenance.config.clone().and_then(|text| Some((StoredConfig::parse(&text).ok()?, text)));
        Ok(stored.map(|(config, text)| Self { path: path.into(), text, config, provenance }))
    }

    pub fn has_present_defaults(&self) -> bool {
        self.provenance.lineage.is_some()
    }

    /// [`Config::physical_difference`]
    pub fn difference(&self, config: &Config) -> Option<Difference> {
        config.physical_difference(&self.config, self.has_present_defaults())
    }
}

/// The config, with the restart that it continues from in place of its pointer. The root passes the `runs`, and also
/// gets the run that the job goes on with. Collective.
pub(crate) fn follow_pointer<'r>(
    config: &Config,
    runs: Option<&'r Runs>,
    ranks: &Ranks,
    log: &mut Log,
) -> Result<(Config, Option<&'r Run>)> {
    let location = config.restart.as_ref().map(|it| &it.location).filter(|_| config.continues_own_run);
    let Some(Location::Pointer(pointer)) = location else { return Ok((config.clone(), None)) };
    let (path, run) = runs.map(|runs| Search { runs, pointer, log }.restart()).transpose()?.unzip();
    let path: PathBuf = ranks.broadcast(path);
    Ok((config.beginning_from(&path), run.flatten()))
}

struct Search<'a, 'r> {
    runs: &'r Runs<'r>,
    pointer: &'a Path,
    log: &'a mut Log,
}

impl<'r> Search<'_, 'r> {
    fn restart(&mut self) -> Result<(PathBuf, Option<&'r Run>)> {
        let (runs, named) = (self.runs, read_pointer(self.pointer)?);
        let own = runs.continued();
        let found = match RestartFile::at(&named, runs.config) {
            Ok(Some(found)) => found,
            // The pointer names a restart that Omega wrote.
            Ok(None) => return Ok((named, None)),
            // Another run's files may have gone to an archive.
            Err(fault) => {
                let is_others =
                    |own: &&Run| !own.past.has_written(&named) && runs.all.iter().any(|it| it.past.has_written(&named));
                let newest = own.filter(is_others).map(|own| self.newest_of(own)).transpose()?.flatten();
                return Ok((self.instead(&named, newest.ok_or(fault)?)?, own));
            }
        };
        let (path, run) = match own {
            Some(own) => (self.with_journal(own, found)?, Some(own)),
            None => self.without_journal(found)?,
        };
        // A restart of the first release does not say what its inputs were, but its journal does.
        if let Some(run) =
            run.filter(|_| Provenance::of(&path, runs.config.calendar()).is_ok_and(|it| it.inputs.is_none()))
            && let Some(input) = runs.config.input_files().into_iter().find(|input| run.past.has_changed(input))
        {
            let problem = format!("{} has changed since its run read it\n{}", input.display(), branch_advice(&path));
            return Err(Error::Usage(format!("cannot continue from {}: {problem}", path.display())));
        }
        if let Ok(Some(taken)) = RestartFile::at(&path, runs.config)
            && let Some(difference) = taken.difference(runs.config)
        {
            self.log.note(format_args!("continuing from {} with other settings: {difference}", path.display()))?;
        }
        Ok((path, run))
    }

    fn with_journal(&mut self, own: &Run, found: RestartFile) -> Result<PathBuf> {
        if own.past.has_had(&found.text) {
            return Ok(found.path);
        }
        let is_others = own.past.has_written(&found.path)
            || self.runs.writer_of(&found.text).is_some()
            || self.runs.overlap_with_job(&found.config) == Overlap::None;
        if is_others && let Some(newest) = self.newest_of(own)? {
            return self.instead(&found.path, newest);
        }
        let journal = own.journal.display();
        if own.past.restarts.is_empty() && own.past.beginning.restart.is_none() {
            self.require_same_physics(&found, &format!("the run in {journal} has written none"))?;
        } else if self.has_diverged(own, &found) {
            return Err(self.refusal(&found, &format!(" than that in {journal}")));
        }
        Ok(found.path)
    }

    /// Whether the restart is known to be of another simulation than the run, and not of an earlier or a later job of it.
    fn has_diverged(&self, run: &Run, found: &RestartFile) -> bool {
        let (calendar, origin) = (self.runs.config.calendar(), run.config.origin());
        let compare = || {
            let (newest, time) = newest_restart(&run.past, calendar, origin?, &mut Vec::new())?;
            let time = time.min(restart_time(&found.path, calendar).ok()??);
            let own = Provenance::of(&newest.path, calendar).ok()?.lineage?;
            Some(own.agrees_with(found.provenance.lineage.as_ref()?, time))
        };
        compare() == Some(false)
    }

    fn without_journal(&mut self, found: RestartFile) -> Result<(PathBuf, Option<&'r Run>)> {
        let (runs, writer) = (self.runs, self.runs.writer_of(&found.text));
        if runs.overlap_with_job(&found.config) < Overlap::Records
            && let Some(own) = own_restart_on_disk(runs, &found.path)?
        {
            return Ok((self.instead(&found.path, own.path)?, None));
        }
        // A restart that no run of this folder wrote has been copied here to be continued.
        let Some(writer) = writer else { return Ok((found.path, None)) };
        let is_member = |run: &&Run| {
            runs.has_same_name(run) && !run.past.restarts.is_empty() && run.past.beginning.restart.is_none()
        };
        let mut restarts = runs.config.all_streams().filter(|stream| stream.is_restart).map(|stream| &stream.filename);
        let shares_restarts = restarts.any(|name| name.matches(&found.path) || found.config.files.contains(name.key()));
        if shares_restarts && runs.has_same_name(writer) && runs.all.iter().filter(is_member).count() <= 1 {
            return Ok((found.path, Some(writer)));
        }
        self.require_same_physics(&found, "no run here has written the files of this config")?;
        Ok((found.path, None))
    }

    fn require_same_physics(&self, found: &RestartFile, context: &str) -> Result {
        let difference = found.difference(self.runs.config);
        difference.map_or(Ok(()), |it| Err(self.refusal(found, &format!(" ({it}), and {context}"))))
    }

    fn refusal(&self, found: &RestartFile, grounds: &str) -> Error {
        let (pointer, path, advice) = (self.pointer.display(), found.path.display(), branch_advice(&found.path));
        Error::Usage(format!("cannot continue: {pointer} names {path}, a restart of another run{grounds}\n{advice}"))
    }

    /// The newest whole restart that the run has written, or else the one that it began from.
    fn newest_of(&mut self, run: &Run) -> Result<Option<PathBuf>> {
        let (config, mut faults) = (self.runs.config, Vec::new());
        let origin = run.config.origin().unwrap_or(config.origin());
        if let Some((restart, _)) = newest_restart(&run.past, config.calendar(), origin, &mut faults) {
            faults.iter().try_for_each(|fault| self.log.warn(format_args!("a restart is passed over: {fault}")))?;
            return Ok(Some(restart.path));
        }
        let Some(fault) = faults.first() else { return Ok(run.past.beginning.restart.clone().map(|(path, _)| path)) };
        let (pointer, journal) = (self.pointer.display(), run.journal.display());
        Err(Error::Usage(format!(
            "cannot continue: {pointer} names a restart of another run, and none of the run in {journal} is whole: \
             {fault}\nto branch from another, name it in IOStreams.RestartRead.Filename"
        )))
    }

    /// Notes that the job reads its `own` restart in place of the one that the pointer has `named`.
    fn instead(&mut self, named: &Path, own: PathBuf) -> Result<PathBuf> {
        let (pointer, named, taken) = (self.pointer.display(), named.display(), own.display());
        self.log.note(format!("{pointer} names {named}, which is of another run; this one continues from {taken}"))?;
        Ok(own)
    }
}

/// The latest restart of a run that has the config's files and no journal, as a coupled run has none. It is sought where
/// the config's streams write, and beside the restart of an `other` run.
pub(crate) fn own_restart_on_disk(runs: &Runs, other: &Path) -> Result<Option<RestartFile>> {
    let (config, mut paths) = (runs.config, BTreeSet::new());
    for stream in config.all_streams().filter(|stream| stream.is_restart) {
        let name = stream.filename.0.rsplit('/').next().unwrap_or_default();
        let start = name.split('$').next().unwrap_or_default().trim_end_matches(".nc");
        for folder in [Path::new(&stream.filename.0), other].map(|path| path.parent().unwrap_or(path)) {
            let names = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten().map(|it| it.file_name());
            let is_alike = |name: &str| name.starts_with(start) && !name.starts_with('.') && !name.contains(".old");
            paths.extend(names.filter(|name| name.to_str().is_some_and(is_alike)).map(|name| folder.join(name)));
        }
    }
    let own = |path: PathBuf| -> Option<(Instant, RestartFile)> {
        let found = RestartFile::at(&path, config).ok()?.filter(|found| found.provenance.is_restart)?;
        let is_own = runs.overlap_with_job(&found.config) >= Overlap::Records && runs.writer_of(&found.text).is_none();
        Some((restart_time(&path, config.calendar()).ok()??, found)).filter(|_| is_own)
    };
    let mut restarts = Vec::from_iter(paths.into_iter().filter_map(own));
    restarts.sort_by_key(|&(time, _)| time);
    let Some((_, latest)) = restarts.pop() else { return Ok(None) };
    let is_earlier = |(time, found): &&(Instant, RestartFile)| {
        let lineages = found.provenance.lineage.as_ref().zip(latest.provenance.lineage.as_ref());
        lineages.is_none_or(|(earlier, later)| earlier.agrees_with(later, *time))
    };
    let Some((_, rival)) = restarts.iter().find(|restart| !is_earlier(restart)) else { return Ok(Some(latest)) };
    let (rival, latest) = (rival.path.display(), latest.path.display());
    let advice = "name one in IOStreams.RestartRead.Filename";
    Err(Error::Usage(format!("{rival} and {latest} are restarts of two runs with the files of this config; {advice}")))
}
