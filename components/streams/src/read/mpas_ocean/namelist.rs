//! What a file of MPAS-Ocean says of the run that wrote it.

use crate::read::FieldReader;
use crate::{Context, Result};
use omega_calendar::{Calendar, Instant, Interval};
use omega_physics::Eos;

/// The date of the first record, from `xtime` or from a time coordinate. If it has both, they must agree.
pub(super) fn date(file: &FieldReader) -> Result<Option<(Calendar, Instant)>> {
    let (assumed, written) = (file.mpas_calendar()?, file.text_dates("xtime")?);
    let written = written.first().filter(|date| !date.is_empty());
    let counted = file.time_coordinate(assumed)?.and_then(|counts| {
        let (seconds, origin) = (*counts.seconds.first()?, counts.origin?);
        let instant = |(calendar, origin): (Calendar, Instant)| {
            Ok((calendar, origin + Interval::from_seconds(seconds).context(file.path(), "its first time")?))
        };
        Some((&counts.variable.name, origin.map_err(|problem| file.error(problem)).and_then(instant)))
    });
    let Some(text) = written else { return counted.map(|(_, date)| date).transpose() };
    let counted = counted.and_then(|(name, date)| Some((name, date.ok()?)));
    let calendar = counted.filter(|_| file.attribute("config_calendar_type").is_none()).map_or(assumed, |it| it.1.0);
    let date = calendar.parse(text).context(file.path(), format_args!("xtime is \"{text}\""))?;
    let differs =
        |(_, (own, other)): &(_, (Calendar, Instant))| *own != calendar || (*other - date).seconds().abs() > 1.0;
    let Some((name, (own, other))) = counted.filter(differs) else { return Ok(Some((calendar, date))) };
    let problem = format!("xtime is {text} ({calendar}), but {name} is {} ({own})", own.date(other));
    Err(file.error(problem + "; name the wrong one in --leave-out"))
}

/// The switches of the namelist, each with the variables that have no effect while it is off.
const SWITCHES: [(&str, &[&str]); 3] = [
    ("config_use_activeTracers_surface_restoring", &["temperaturePistonVelocity", "salinityPistonVelocity"]),
    (
        "config_use_activeTracers_interior_restoring",
        &["temperatureInteriorRestoringRate", "salinityInteriorRestoringRate"],
    ),
    ("config_use_bulk_wind_stress", &["windStressZonal", "windStressMeridional"]),
];

/// Each variable that the run which wrote the file did not use, with the switch that says so.
pub(super) fn switched_off(file: &FieldReader) -> Vec<(&'static str, &'static str)> {
    let is_off = |switch: &str| {
        let value = file.attribute(switch).unwrap_or_default().to_lowercase();
        ["no", "false"].contains(&value.trim_matches('.'))
    };
    let off = SWITCHES.into_iter().filter(|(switch, _)| is_off(switch));
    off.flat_map(|(switch, names)| names.iter().map(move |&name| (name, switch))).collect()
}

/// MPAS-Ocean writes its namelist into its files. Its linear form is ρ = ρᵣ − α (T − Tᵣ) + β (S − Sᵣ).
pub(super) fn linear_eos(file: &FieldReader) -> Result<Option<Eos>> {
    if file.attribute("config_eos_type").is_none_or(|kind| kind != "linear") {
        return Ok(None);
    }
    let keys = ["densityref", "alpha", "Tref", "beta", "Sref"]
        .map(|key| file.real_attribute(&[&format!("config_eos_linear_{key}")]));
    let Some(&[density, alpha, temperature, beta, salinity]) =
        keys.into_iter().collect::<Result<Option<Vec<_>>>>()?.as_deref()
    else {
        refuse!(file, "config_eos_type is linear, but some config_eos_linear attribute is missing")
    };
    let density = density + alpha * temperature - beta * salinity;
    Ok(Some(Eos::Linear { density, per_degree: -alpha, per_salinity: beta }))
}
