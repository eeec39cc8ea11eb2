//! Input files, with a config that both this program and Omega run.

use super::{CONFIG, Options};
use omega_calendar::Interval;
use omega_config::{FILES, Ocean};
use omega_driver::input::RankInput;
use omega_driver::{Config, Log, Precision, Ranks, Result, Space};
use omega_physics::{Input, Settings, StepLimits, Stepper};
use omega_streams::{FileRegistry, Format, ReadStream, refuse_if, replace_file, write_input, write_mesh};
use std::path::Path;

/// The files that [`write`] makes.
pub fn names(config: &Config) -> Vec<&'static str> {
    let inputs = &FILES[..FILES.len() - usize::from(!config.has_wind())];
    [CONFIG].into_iter().chain(inputs.iter().map(|&(_, file)| file)).collect()
}

/// Not even `--force` replaces one of the `sources`.
pub fn refuse_to_replace(names: &[&str], options: &Options, sources: &[&Path]) -> Result {
    let mut registry = FileRegistry::default();
    let user = if options.from_mpas.is_some() { "MPAS-Ocean; convert it in another folder" } else { "the case" };
    sources.iter().try_for_each(|path| registry.read(path, user))?;
    names.iter().try_for_each(|name| registry.write(Path::new(name), "omega init"))?;
    for path in names.iter().map(Path::new).filter(|_| !options.force) {
        refuse_if!(path.symlink_metadata().is_ok(), path, "it exists; use an empty folder, or --force to replace it");
    }
    Ok(())
}

pub fn generate(config: &Config, log: &mut Log) -> Result<Input> {
    if matches!(config.ocean, Ocean::Files { .. }) {
        return Err(config.error("Case.Name", "--files needs a built-in case"));
    }
    Ok(RankInput::read(config, &Ranks::default(), &mut FileRegistry::default(), log, |_, _| Ok(()))?.input)
}

/// With `chooses_step`, or if the stepper is none of Omega's, the step is the longest round one that is stable.
pub fn write(config: &Config, input: &Input, chooses_step: bool, log: &mut Log) -> Result<Vec<&'static str>> {
    let own = config.clock(None)?.step;
    let step = if !config.has_portable_stepper() {
        stable_step(input, &Settings { stepper: Stepper::RungeKutta4, ..config.settings.clone() }).min(own)
    } else if chooses_step {
        stable_step(input, &config.settings)
    } else {
        own
    };
    let (text, remarks) = config.portable(step)?;
    remarks.iter().try_for_each(|remark| log.warn(remark))?;
    write_inputs(Path::new(""), &text, input)?;
    replace_file(Path::new(CONFIG), &text)?;
    Ok(names(config))
}

/// Puts into `folder` the files that the portable config `text` reads.
pub fn write_inputs(folder: &Path, text: &str, input: &Input) -> Result {
    let portable = Config::parse(CONFIG, text, &[])?;
    let Ocean::Files { mesh, vertical_grid, forcing } = &portable.ocean else { unreachable!("it has no Case") };
    write_mesh(&folder.join(mesh.locate()?.path), &input.mesh, Format::Cdf5)?;
    for source in [Some(vertical_grid), portable.initial_state.as_ref(), forcing.as_ref()].into_iter().flatten() {
        let stream = source.locate()?;
        write_input(&ReadStream { path: folder.join(&stream.path), ..stream }, input)?;
    }
    Ok(())
}

/// The longest round step that divides an hour and leaves a safety margin of 10% to the stable one.
fn stable_step(input: &Input, settings: &Settings) -> Interval {
    let longest =
        0.9 * StepLimits::new(&Space::serial(Precision::F64), &Ranks::default(), input, settings).longest_step();
    let is_round = |microseconds: &u64| 3_600_000_000 % microseconds == 0 && *microseconds as f64 <= 1e6 * longest;
    let candidates = (0..9).flat_map(|power| (1..=36).map(move |digits| digits * 10_u64.pow(power)));
    let microseconds = candidates.filter(is_round).max().unwrap_or(1);
    Interval::from_seconds(microseconds as f64 / 1e6).expect("it is at most an hour")
}
