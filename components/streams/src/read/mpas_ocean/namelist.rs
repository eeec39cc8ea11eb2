//! What a file of MPAS-Ocean says of the run that wrote it.

use crate::read::Dataset;
use crate::{Context, Result};
use omega_calendar::{Calendar, Instant, Interval};
use omega_physics::Eos;

/// From `xtime`, or else from a time coordinate.
pub(super) fn date(file: &Dataset) -> Result<Option<(Calendar, Instant)>> {
    let calendar = file.mpas_calendar()?;
    if let Some(date) = file.written_dates("xtime")?.first().filter(|date| !date.is_empty()) {
        return Ok(Some((calendar, calendar.parse(date).context(&file.path, format_args!("xtime is \"{date}\""))?)));
    }
    let Some((seconds, origin)) =
        file.counts(calendar)?.and_then(|counts| counts.seconds.first().copied().zip(counts.origin))
    else {
        return Ok(None);
    };
    let (calendar, origin) = origin.map_err(|problem| file.error(problem))?;
    Ok(Some((calendar, origin + Interval::from_seconds(seconds).context(&file.path, "its first time")?)))
}

/// MPAS-Ocean writes its namelist into its files. Its linear form is ρ = ρᵣ − α (T − Tᵣ) + β (S − Sᵣ).
pub(super) fn linear_eos(file: &Dataset) -> Result<Option<Eos>> {
    if file.attribute("config_eos_type").is_none_or(|kind| kind != "linear") {
        return Ok(None);
    }
    let keys = ["densityref", "alpha", "Tref", "beta", "Sref"]
        .map(|key| file.real_attribute(&[&format!("config_eos_linear_{key}")]));
    Ok(Some(match keys.into_iter().collect::<Result<Option<Vec<_>>>>()?.as_deref() {
        Some(&[density, alpha, temperature, beta, salinity]) => Eos::Linear {
            density: density + alpha * temperature - beta * salinity,
            per_degree: -alpha,
            per_salinity: beta,
        },
        _ => return Err(file.error("config_eos_type is linear, but some config_eos_linear attribute is missing")),
    }))
}
