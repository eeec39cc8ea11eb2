//! The state, the time of a restart, and the forcing.

use super::{FieldReader, ReadStream, Scales};
use crate::cf::{Conversion, Dataset};
use crate::fields::{CELL, CELL_LAYER, EDGE_LAYER, TRACER_CELL};
use crate::names::{RESTART_VERSION, SIMULATION_TIME};
use crate::{Context, IoDecomposition, Result};
use ndarray::{Array1, Array2};
use omega_calendar::{Calendar, Instant};
use omega_physics::{FILL, Forcing, Role, SALINITY, Settings, State, TEMPERATURE, declarations, needed_forcing};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// As much of a state as has been supplied. A later stream overrides an earlier one.
#[derive(Debug, Default)]
pub struct PartialState {
    pub thickness: Option<Array2<f64>>,
    pub velocity: Option<Array2<f64>>,
    pub surface_pressure: Option<Array1<f64>>,
    /// By name, the states of the stepper and the processes that go with `velocity`.
    pub restored: BTreeMap<String, Array1<f64>>,
    /// The values of each tracer, by its name.
    pub tracers: HashMap<String, Array2<f64>>,
    pub restoring_targets: HashMap<String, Array1<f64>>,
    pub scales: Scales,
    /// The file that each variable came from.
    pub files: HashMap<String, PathBuf>,
}

impl From<State> for PartialState {
    fn from(state: State) -> Self {
        let mut partial = Self {
            thickness: Some(state.thickness),
            velocity: Some(state.velocity),
            surface_pressure: Some(state.surface_pressure),
            ..Self::default()
        };
        for tracer in state.tracers {
            partial.restoring_targets.extend(tracer.restoring_target.map(|target| (tracer.name.clone(), target)));
            partial.tracers.insert(tracer.name, tracer.values);
        }
        partial
    }
}

impl PartialState {
    /// Takes what the stream lists from the first record of its file. `tracers` are in the order of the config.
    pub fn read_initial(&mut self, stream: &ReadStream, decomposition: &IoDecomposition, tracers: &[String]) -> Result {
        self.read(&FieldReader::open(stream.file(), decomposition.clone())?, stream, tracers)
    }

    /// Takes what the stream lists from the last record of its file. Collective.
    pub fn read_restart(&mut self, stream: &ReadStream, decomposition: &IoDecomposition, tracers: &[String]) -> Result {
        let mut file = FieldReader::open(stream.file(), decomposition.clone())?;
        file.record = FieldReader::LAST_RECORD;
        let (attribute, known) = RESTART_VERSION;
        if let Some(version) = file.real_attribute(&[attribute])?.filter(|&version| version != f64::from(known)) {
            refuse!(file, "{attribute} is {version}, but this program reads version {known}");
        }
        self.read(&file, stream, tracers)?;
        // The earlier job left these tracers out.
        for name in tracers {
            let has_values = self.tracers.get(name).is_some_and(|values| values.iter().any(|&value| value != FILL));
            if !decomposition.ranks.any(has_values) {
                self.tracers.remove(name);
            }
        }
        Ok(())
    }

    fn read(&mut self, file: &FieldReader, stream: &ReadStream, tracers: &[String]) -> Result {
        self.restored.retain(|_, _| !stream.lists("NormalVelocity"));
        for field in &stream.contents {
            let is_restored = declarations().iter().any(|own| own.name == field.name && own.is_restored());
            match field.name() {
                name @ "PseudoThickness" => self.thickness = Some(file.matrix(name, CELL_LAYER)?),
                name @ "NormalVelocity" => self.velocity = Some(file.matrix(name, EDGE_LAYER)?),
                name @ "SurfacePressure" if file.has(name) => self.surface_pressure = Some(file.vector(name, CELL)?),
                name if is_restored && file.has(name) => {
                    self.restored.insert(name.to_owned(), file.vector(name, field.dimensions)?);
                }
                name @ omega_physics::RESTORING_TARGET => {
                    self.restoring_targets = restoring_targets(file, name, tracers)?;
                }
                name if tracers.iter().any(|tracer| tracer == name) => {
                    self.tracers.insert(name.to_owned(), file.matrix(name, CELL_LAYER)?);
                    self.scales.take_from(name, file.needed(name)?);
                }
                _ => continue,
            }
            self.files.insert(field.name.clone(), stream.path.clone());
        }
        Ok(())
    }
}

/// One variable holds them all, so its unit, if it has one, is that of the temperature or that of the salinity.
fn restoring_targets(file: &FieldReader, name: &str, tracers: &[String]) -> Result<HashMap<String, Array1<f64>>> {
    let (variable, targets) = (file.needed(name)?, file.matrix(name, TRACER_CELL)?);
    let conversions = match (variable.conversion_to("degree_C"), variable.salinity_conversion()) {
        (Err(problem), Err(_)) => return Err(file.error(problem)),
        (temperature, salinity) => [(TEMPERATURE, temperature), (SALINITY, salinity)],
    };
    let target = |(tracer, row): (&String, ndarray::ArrayView1<f64>)| {
        let own = conversions.iter().find(|(name, _)| name == tracer).and_then(|(_, own)| own.clone().ok());
        let mut values = row.to_vec();
        own.unwrap_or(Conversion::NONE).apply(&mut values);
        (tracer.clone(), values.into())
    };
    Ok(tracers.iter().zip(targets.outer_iter()).map(target).collect())
}

/// The forcing that the stream lists, from the first record, and whether a later record differs from that. The file may lack
/// what the `settings` do not need, unless it has none of the listed fields. Collective.
pub fn read_forcing(
    stream: &ReadStream,
    decomposition: &IoDecomposition,
    settings: &Settings,
) -> Result<(Forcing, bool)> {
    let mut file = FieldReader::open(stream.file(), decomposition.clone())?;
    let listed =
        declarations().iter().filter(|field| matches!(field.role, Role::Forcing(_)) && stream.lists(field.name));
    let mut names = Vec::from_iter(listed.map(|field| field.name));
    if names.iter().any(|name| file.has(name)) || needed_forcing(settings).next().is_some() {
        names.retain(|&name| file.has(name) || needed_forcing(settings).any(|needed| needed == name));
    }
    let record = |file: &FieldReader| names.iter().map(|name| file.vector(name, CELL)).collect::<Result<Vec<_>>>();
    let timed = names.iter().filter_map(|name| file.find(name)).filter(|field| field.axes.len() > 1);
    let records = timed.map(|field| field.axes[0].length).max().unwrap_or(1);
    let (first, mut varies) = (record(&file)?, false);
    while !varies && file.record + 1 < records {
        file.record += 1;
        let later = record(&file)?;
        let mut pairs = first.iter().flatten().zip(later.iter().flatten());
        varies =
            decomposition.ranks.any(pairs.any(|(first, later)| first != later && !(first.is_nan() && later.is_nan())));
    }
    Ok((Forcing { fields: names.iter().copied().zip(first).collect() }, varies))
}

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
