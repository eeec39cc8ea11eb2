//! Which restart to read, and its time.

use super::Dataset;
use crate::{Context, Error, Result, SIMULATION_TIME, Shape};
use omega_calendar::{Calendar, Instant};
use std::path::{Path, PathBuf};

/// The file that a pointer file names: its first line if that is a file, or else its first word, as Omega takes it.
pub fn read_pointer(path: &Path) -> Result<PathBuf> {
    let text = std::fs::read_to_string(path).context(path, "cannot read the pointer file")?;
    let line = text.trim_start().lines().next().unwrap_or_default().trim_end();
    let name = if Path::new(line).is_file() { Some(line) } else { line.split_whitespace().next() };
    name.map(PathBuf::from).ok_or_else(|| Error::new(path, "the pointer file is empty"))
}

/// The time of the last record, if the file gives one. `time` supplies the fraction that `SimulationTime` lacks.
pub fn restart_time(path: &Path, calendar: Calendar) -> Result<Option<Instant>> {
    let file = Dataset::open(path, Shape::default())?;
    let exact = file.time_axis(calendar)?.and_then(|axis| axis.records.last().copied());
    let Some(text) = file.text_attribute(&[SIMULATION_TIME])? else {
        return if exact.is_some() { Ok(exact) } else { written_time(&file, calendar) };
    };
    let rounded = calendar.parse(&text).context(path, format_args!("{SIMULATION_TIME} is \"{text}\""))?;
    match exact {
        Some(exact) if (exact - rounded).seconds().abs() > 1.0 => {
            Err(file
                .error(format!("{SIMULATION_TIME} is {text}, but the last record of time is {}", calendar.date(exact))))
        }
        _ => Ok(exact.or(Some(rounded))),
    }
}

/// The last date in MPAS's `xtime`. Without one, a `time` that cannot be read is refused.
fn written_time(file: &Dataset, calendar: Calendar) -> Result<Option<Instant>> {
    match (file.written_dates("xtime")?.pop().filter(|date| !date.is_empty()), file.variable("time")) {
        (Some(date), _) => calendar.parse(&date).map(Some).context(&file.path, format_args!("xtime is \"{date}\"")),
        (None, Some(time)) if time.units.contains(" since ") => {
            Err(file.error(format!("the units of {} are \"{}\", which cannot be understood", time.name, time.units)))
        }
        _ => Ok(None),
    }
}
