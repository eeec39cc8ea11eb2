//! The time of a restart.

use crate::cf::Dataset;
use crate::names::SIMULATION_TIME;
use crate::{Context, Result};
use omega_calendar::{Calendar, Instant};
use std::path::Path;

/// The time of the last record, if the file gives one. `time` supplies the fraction that `SimulationTime` lacks.
pub fn restart_time(path: &Path, calendar: Calendar) -> Result<Option<Instant>> {
    let file = Dataset::open(path)?;
    let exact = file.time_axis(calendar)?.and_then(|axis| axis.records.last().copied());
    let Some(text) = file.text_attribute(&[SIMULATION_TIME])? else {
        return if exact.is_some() { Ok(exact) } else { last_xtime(&file, calendar) };
    };
    let rounded = calendar.parse(&text).context(path, format_args!("{SIMULATION_TIME} is \"{text}\""))?;
    if let Some(last) = exact.filter(|&exact| (exact - rounded).seconds().abs() > 1.0).map(|it| calendar.date(it)) {
        refuse!(file, "{SIMULATION_TIME} is {text}, but the last record of time is {last}");
    }
    Ok(exact.or(Some(rounded)))
}

/// The last date in MPAS's `xtime`. Without one, a `time` that cannot be read is refused.
fn last_xtime(file: &Dataset, calendar: Calendar) -> Result<Option<Instant>> {
    match (file.text_dates("xtime")?.pop().filter(|date| !date.is_empty()), file.variable("time")) {
        (Some(date), _) => calendar.parse(&date).map(Some).context(file.path(), format_args!("xtime is \"{date}\"")),
        (None, Some(time)) if time.units.contains(" since ") => {
            Err(file.error(format!("the units of {} are \"{}\", which cannot be understood", time.name, time.units)))
        }
        _ => Ok(None),
    }
}
