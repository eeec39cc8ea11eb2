//! The same bits across a restart.

use super::case_run::differences;
use super::metric::Criterion;
use super::verifier::Verifier;
use omega_driver::Result;
use std::path::Path;

/// Two steps against one and one.
pub fn check_restart(verifier: &mut Verifier, stepper: &str, settings: &[&str]) -> Result {
    // In the working directory, since all the ranks must see it.
    let make = || tempfile::Builder::new().prefix(".omega-").tempdir_in(".");
    let folder =
        verifier.ranks.is_root().then(make).transpose().map_err(|cause| super::cannot_write(Path::new("."), cause))?;
    let name = folder.as_ref().and_then(|folder| folder.path().file_name()).map(|name| name.display().to_string());
    let name = verifier.ranks.share(name).swap_remove(0).unwrap_or_default();
    let file = format!("Filename: {name}/restart.nc, UsePointerFile: false");

    let step = verifier.config(settings)?.settings.time_step;
    let mut state_after = |steps: f64, more: &[&str]| {
        let length = format!("TimeIntegration.RunDuration={}", steps * step);
        verifier.run(&[settings, &[&length[..]][..], more].concat(), |run| run.finish().and_then(|()| run.state()))
    };
    let unbroken = state_after(2.0, &[])?;
    state_after(1.0, &[&format!("IOStreams.RestartWrite={{{file}, FreqUnits: OnShutdown}}")])?;
    let restarted =
        state_after(2.0, &[&format!("IOStreams.RestartRead={{{file}}}"), "TimeIntegration.StartType=Continue"])?;
    let (count, first) = differences(&restarted, &unbroken);
    let measure = format!("Values that a restart changes, with {stepper}");
    verifier.check(measure, count as f64, Criterion::AtMost(0.0)).remark = first.unwrap_or_default();
    Ok(())
}
