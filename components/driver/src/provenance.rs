//! Holds a job's restart against its inputs, and works out what its files are to say of their ocean.

use crate::digests::{Digests, MESH, VERTICAL_GRID, WET_LAYERS};
use crate::input::RankInput;
use crate::pointer::branch_advice;
use crate::{Config, Error, Precision, Ranks, Result};
use omega_calendar::Clock;
use omega_config::{Difference, INITIAL_STATE, Ocean, RESTART, StoredConfig};

use omega_streams::{Inputs, Lineage, Provenance, RunContext, WriteStream, hash, restart_time};
use std::path::Path;

/// The keys of a case that bear on its forcing and its initial state alone, and those that bear only on the step.
const CLIMATE_KEYS: [&str; 4] = ["Case.Coriolis", "Case.Temperature", "Case.Salinity", "Case.WindStress"];
const STEP_KEYS: [&str; 2] = ["Case.TimeStepPerKm", "Case.MaxTimeStep"];

/// Completes the `run` and the `streams` of a job with this input, or refuses its restart. Collective.
pub(crate) fn record(
    config: &Config,
    gathered: &RankInput,
    precision: Precision,
    clock: &Clock,
    streams: &mut [WriteStream],
    run: &mut RunContext,
) -> Result {
    let digests = Digests { input: &gathered.input, ranks: &gathered.decomposition.ranks };
    if run.name.is_empty() {
        run.name = config.run_name();
    }
    run.is_continued = gathered.restart.is_some();
    run.inputs.digests = digests.of_inputs(config);
    // Arrays have no file whose checksum would tell a run that continues from another initial state.
    if let (Ocean::Arrays(input), None) = (&config.ocean, config.coupling) {
        let digest = Digests { input, ranks: &Ranks::default() }.state();
        run.inputs.digests.insert("initial state".into(), format!("{digest:016x}"));
    }
    let file_of = |name| gathered.streams.iter().find(|(stream, _)| *stream == name).map(|(_, path)| path.as_path());
    let mut earlier = None;
    if let Some(path) = file_of(RESTART) {
        let found = Provenance::of(path, clock.calendar)?;
        let stored = found.config.as_deref().and_then(|text| StoredConfig::parse(text).ok());
        let restart = Restart { path, inputs: found.inputs.as_ref(), config: stored.as_ref() };
        restart.require_same_inputs(config, &run.inputs)?;
        if config.continues_own_run {
            if digests.ranks.is_root() {
                restart.require_same_initial_state(config, run)?;
            }
            run.inputs.initial_files = restart.inputs.map(|inputs| inputs.initial_files.clone()).unwrap_or_default();
        }
        earlier = run.is_continued.then_some((found, stored));
    } else {
        run.initial_files = config.initial_files();
        // A restart may be read as an initial state, with StartTime moved to it.
        if let Some(path) = file_of(INITIAL_STATE)
            && let Ok(found) = Provenance::of(path, clock.calendar)
            && found.is_output
            && restart_time(path, clock.calendar).is_ok_and(|time| time == Some(clock.start))
        {
            let stored = found.config.as_deref().and_then(|text| StoredConfig::parse(text).ok());
            earlier = Some((found, stored));
        }
    }

    // Files hold this hash, so its text must be the same in every release.
    let inputs = String::from_iter(run.inputs.digests.iter().map(|(name, digest)| format!("{name}={digest}\n")));
    let settings = hash(&format!("{}{inputs}bytes={}", config.canonical_physics(), precision.bytes()));
    let state = (!run.is_continued).then(|| digests.state());
    let (found, stored) = earlier.unzip();
    run.earlier_streams = stored.flatten().map(|stored| stored.files);
    name_means_as_before(config, found.as_ref(), streams, run);
    run.lineage = Some(match (found, state) {
        (None, Some(state)) => Lineage::beginning(clock.start, settings, state),
        (found, _) => found.and_then(|it| it.lineage).unwrap_or_default().continued(clock.start, settings, state),
    });
    Ok(())
}

/// The first release named a file of means for the end of their period. A stream that it began goes on so, or else its
/// next file would take the name of its last.
fn name_means_as_before(
    config: &Config,
    restart: Option<&Provenance>,
    streams: &mut [WriteStream],
    run: &mut RunContext,
) {
    for stream in streams.iter_mut().filter(|stream| stream.holds_means() && stream.filename.has_time()) {
        let key = stream.filename.key().to_owned();
        stream.names_means_by_end = match restart.and_then(|restart| restart.inputs.as_ref()) {
            Some(inputs) => inputs.means_named_by_end.contains(&key),
            None => {
                config.keeps_former_defaults || run.earlier_streams.as_ref().is_some_and(|files| files.contains(&key))
            }
        };
        run.inputs.means_named_by_end.extend(stream.names_means_by_end.then_some(key));
    }
}

/// What a restart says of the job that wrote it. One of the first release has no `inputs`, and one of Omega's no `config`.
struct Restart<'a> {
    path: &'a Path,
    inputs: Option<&'a Inputs>,
    config: Option<&'a StoredConfig>,
}

impl Restart<'_> {
    fn refusal(&self, problem: String, may_branch: bool) -> Error {
        let advice = if may_branch { format!("\n{}", branch_advice(self.path)) } else { String::new() };
        Error::file(self.path, format!("this restart is of a run with {problem}{advice}"))
    }

    fn require_same_inputs(&self, config: &Config, own: &Inputs) -> Result {
        let differences = self.config.map(|stored| config.differences(stored)).unwrap_or_default();
        let has_case = !matches!(config.ocean, Ocean::Files { .. });
        let are_cases = has_case && self.config.is_some_and(StoredConfig::has_case);
        for difference @ Difference { key, .. } in &differences {
            let is_among = |keys: &[&str]| keys.iter().any(|start| key.starts_with(start));
            let (is_grid, is_input) = match self.inputs {
                Some(_) => (are_cases && is_among(&["Case.Name", "Case.Coordinate"]), false),
                None if are_cases => {
                    (is_among(&["Case."]) && !is_among(&CLIMATE_KEYS) && !is_among(&STEP_KEYS), is_among(&CLIMATE_KEYS))
                }
                None => (
                    false,
                    ["HorzMeshIn", "InitialVertCoord", "Forcing"].iter().any(|name| difference.is_file_of(name)),
                ),
            };
            if is_grid || is_input && config.continues_own_run {
                return Err(self.refusal(format!("other input: {difference}"), !is_grid));
            }
        }
        let Some(inputs) = self.inputs else { return Ok(()) };
        let differs =
            |name: &&str| inputs.digests.get(*name).zip(own.digests.get(*name)).is_some_and(|(then, now)| then != now);
        // A case weighs the same layers anew for another equation of state.
        if let Some(name) = [MESH, WET_LAYERS].into_iter().chain((!are_cases).then_some(VERTICAL_GRID)).find(differs) {
            return Err(self.refusal(format!("another {name}"), false));
        }
        let mut others =
            own.digests.keys().map(String::as_str).filter(|&name| name != VERTICAL_GRID && config.continues_own_run);
        others.find(differs).map_or(Ok(()), |name| Err(self.refusal(format!("another {name}"), true)))
    }

    /// A file that has gone is not missed, and nor is that of a config which only continues and so names none.
    fn require_same_initial_state(&self, config: &Config, run: &RunContext) -> Result {
        let Some(known) = self.inputs.map(|inputs| &inputs.initial_files).filter(|known| !known.is_empty()) else {
            return Ok(());
        };
        for path in config.initial_files() {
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
