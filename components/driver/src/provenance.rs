//! Checks a job's restart against its inputs, and works out the provenance that its files are to record.

use crate::digests::{Digests, MESH, VERTICAL_GRID, WET_LAYERS};
use crate::input::RankInput;
use crate::pointer::branch_advice;
use crate::{Config, Error, Precision, Ranks, Result};
use itertools::Itertools;
use omega_calendar::Clock;
use omega_config::{Difference, INITIAL_STATE, Ocean, RESTART, StoredConfig};
use omega_streams::{Inputs, Lineage, Provenance, RunContext, WriteStream, hash, restart_time};
use std::path::Path;

/// The keys of a case that bear on its forcing and its initial state alone, and those that bear only on the step.
const CLIMATE_KEYS: [&str; 4] = ["Case.Coriolis", "Case.Temperature", "Case.Salinity", "Case.WindStress"];
const STEP_KEYS: [&str; 2] = ["Case.TimeStepPerKm", "Case.MaxTimeStep"];
/// The streams that hold for the whole run.
const INPUT_STREAMS: [&str; 3] = ["HorzMeshIn", "InitialVertCoord", "Forcing"];

/// Completes the `run` and the `streams` of a job with this input, or refuses its restart. Collective.
pub(crate) fn record(
    config: &Config,
    local: &RankInput,
    precision: Precision,
    clock: &Clock,
    streams: &mut [WriteStream],
    run: &mut RunContext,
) -> Result {
    let digests = Digests { input: &local.input, ranks: &local.decomposition.ranks };
    run.is_continued = local.restart.is_some();
    run.inputs.digests = digests.of_inputs(config);
    // Arrays have no file whose checksum would tell a run that continues from another initial state.
    if let (Ocean::Arrays(input), None) = (&config.ocean, config.coupling) {
        let digest = Digests { input, ranks: &Ranks::default() }.state();
        run.inputs.digests.insert("initial state".into(), format!("{digest:016x}"));
    }
    let earlier = if let Some(path) = local.file_of(RESTART) {
        let restart = Restart::open(path, config)?;
        restart.require_same_inputs(config, &run.inputs)?;
        if let Some(inputs) = restart.provenance.inputs.as_ref().filter(|_| config.continues_own_run) {
            run.inputs.initial_files = inputs.initial_files.clone();
            if digests.ranks.is_root() {
                restart.require_same_initial_state(config, run)?;
            }
        }
        run.is_continued.then_some(restart)
    } else {
        run.initial_files = config.initial_files();
        // A restart may be read as an initial state, with StartTime moved to it.
        let is_at_start = |path| restart_time(path, clock.calendar).is_ok_and(|time| time == Some(clock.start));
        let initial = local.file_of(INITIAL_STATE).and_then(|path| Restart::open(path, config).ok());
        initial.filter(|initial| initial.provenance.is_output && is_at_start(initial.path))
    };

    // Files hold this hash, so its text must be the same in every release.
    let inputs = String::from_iter(run.inputs.digests.iter().map(|(name, digest)| format!("{name}={digest}\n")));
    let settings = hash(&format!("{}{inputs}bytes={}", config.canonical_physics(), precision.bytes()));
    let state = (!run.is_continued).then(|| digests.state());
    let (found, stored) = earlier.map(|earlier| (earlier.provenance, earlier.config)).unzip();
    run.earlier_streams = stored.flatten().map(|stored| stored.files);
    // The first release named a file of means for the end of their period. A stream that it began goes on so, or else
    // its next file would take the name of its last.
    for stream in streams.iter_mut().filter(|stream| stream.holds_means() && stream.filename.has_time()) {
        let key = stream.filename.key().to_owned();
        stream.names_means_by_end = match found.as_ref().and_then(|found| found.inputs.as_ref()) {
            Some(inputs) => inputs.means_named_by_end.contains(&key),
            None => config.keeps_former_defaults || run.earlier_streams.as_ref().is_some_and(|it| it.contains(&key)),
        };
        run.inputs.means_named_by_end.extend(stream.names_means_by_end.then_some(key));
    }
    run.lineage = Some(match (found, state) {
        (None, Some(state)) => Lineage::beginning(clock.start, settings, state),
        (found, _) => found.and_then(|it| it.lineage).unwrap_or_default().continued(clock.start, settings, state),
    });
    Ok(())
}

/// What a restart says of the job that wrote it. One of the first release has no inputs, and one of Omega's no `config`.
struct Restart<'a> {
    path: &'a Path,
    provenance: Provenance,
    config: Option<StoredConfig>,
}

impl<'a> Restart<'a> {
    fn open(path: &'a Path, config: &Config) -> Result<Self> {
        let provenance = Provenance::of(path, config.calendar())?;
        let config = provenance.config.as_deref().and_then(|text| StoredConfig::parse(text).ok());
        Ok(Self { path, provenance, config })
    }

    fn refusal(&self, problem: String, may_branch: bool) -> Error {
        let advice = if may_branch { format!("\n{}", branch_advice(self.path)) } else { String::new() };
        Error::file(self.path, format!("this restart is of a run with {problem}{advice}"))
    }

    fn require_same_inputs(&self, config: &Config, own: &Inputs) -> Result {
        let differences = self.config.as_ref().map(|stored| config.differences(stored)).unwrap_or_default();
        let has_case = !matches!(config.ocean, Ocean::Files { .. });
        let are_cases = has_case && self.config.as_ref().is_some_and(StoredConfig::has_case);
        for difference @ Difference { key, .. } in &differences {
            let is_among = |keys: &[&str]| keys.iter().any(|start| key.starts_with(start));
            let (is_grid, is_input) = match self.provenance.inputs {
                Some(_) => (are_cases && is_among(&["Case.Name", "Case.Coordinate"]), false),
                None if are_cases => {
                    (is_among(&["Case."]) && !is_among(&CLIMATE_KEYS) && !is_among(&STEP_KEYS), is_among(&CLIMATE_KEYS))
                }
                None => (false, INPUT_STREAMS.iter().any(|name| difference.is_file_of(name))),
            };
            if is_grid || is_input && config.continues_own_run {
                return Err(self.refusal(format!("other input: {difference}"), !is_grid));
            }
        }
        let Some(inputs) = &self.provenance.inputs else { return Ok(()) };
        let differs =
            |name: &&str| inputs.digests.get(*name).zip(own.digests.get(*name)).is_some_and(|(then, now)| then != now);
        // Under another equation of state, a case gives the same layers another pseudo-thickness.
        let mut grid = [MESH, WET_LAYERS].into_iter().chain((!are_cases).then_some(VERTICAL_GRID));
        let rest = own.digests.keys().map(String::as_str).filter(|&name| name != VERTICAL_GRID);
        let other = grid.clone().chain(rest.filter(|_| config.continues_own_run)).find(differs);
        other.map_or(Ok(()), |name| Err(self.refusal(format!("another {name}"), !grid.contains(&name))))
    }

    /// Compares the files of the initial state with the checksums in the `run`. A file that has been removed passes, and
    /// so does the default file of a config that only continues.
    fn require_same_initial_state(&self, config: &Config, run: &RunContext) -> Result {
        let known = &run.inputs.initial_files;
        for path in config.initial_files().into_iter().filter(|_| !known.is_empty()) {
            let is_chosen = config.initial_file.as_ref() == Some(&path) && config.names_initial_file();
            let is_other =
                |found| known.get(&path).map_or(!known.values().any(|&any| any == found), |&then| then != found);
            if (is_chosen || known.contains_key(&path)) && run.fingerprints.checksum(&path).is_some_and(is_other) {
                return Err(self.refusal(format!("another initial state than {} now holds", path.display()), true));
            }
        }
        Ok(())
    }
}
