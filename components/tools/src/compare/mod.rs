//! `omega compare`.

mod report;

use crate::mesh_sources::MeshSources;
use crate::{CommandLine, within};
use omega_driver::{Error, Result};
use omega_streams::inspect::{Comparison, Dataset, FieldDifference, Pairing, Role, Variable};
use omega_streams::refuse;
use report::Report;
use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::PathBuf;

/// The most round-off that is excused in a field that is nearly 0, as a share of its [`FieldDifference::scale`].
const ROUND_OFF: f64 = 1e-10;

const EXAMPLES: &str = "\
The exit status is 0 if the files are the same, 1 if they differ, and 3 on an error or if nothing could be compared.

Examples:
  omega compare cpu/history.nc gpu/history.nc
  omega compare expected.nc history.nc --common --tolerance 1e-12
  omega compare a.nc b.nc --field Temperature,Salinity --json";

#[derive(Clone, Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// The reference
    pub a: PathBuf,
    /// The file to judge by it
    pub b: PathBuf,
    /// The largest difference that passes, as a share of the field's largest size in A
    #[arg(short, long, value_name = "SHARE", default_value_t = 0.0, value_parser = within(0.0, f64::MAX))]
    pub tolerance: f64,
    /// A further difference that passes, in the field's units
    #[arg(long, value_name = "SIZE", default_value_t = 0.0, value_parser = within(0.0, f64::MAX))]
    pub absolute: f64,
    /// Compare only these fields
    #[arg(short, long = "field", value_name = "NAME", value_delimiter = ',')]
    pub fields: Vec<String>,
    /// Pass over the fields and records that only one file has, and Omega's diagnostics
    #[arg(long)]
    pub common: bool,
    /// Pair the records by their position, whatever their times
    #[arg(long)]
    pub ignore_time: bool,
    /// The mesh, for the places of differences [default: found as by omega plot]
    #[arg(long, value_name = "FILE")]
    pub mesh: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Options {
    fn passes(&self, field: &FieldDifference) -> bool {
        field.difference.is_within(self.tolerance, self.absolute + self.tolerance.min(ROUND_OFF) * field.scale)
    }
}

/// The report, and the exit status.
pub fn compare(options: &Options) -> Result<(String, u8)> {
    let files = [&Dataset::open(&options.a)?, &Dataset::open(&options.b)?];
    let both = format!("{} and {}", options.a.display(), options.b.display());
    let mut wanted = Vec::new();
    for name in &options.fields {
        match files.map(|file| file.variable(name)) {
            [Some(a), Some(b)] => wanted.extend([&a.name, &b.name]),
            [a, _] => return Err(files[usize::from(a.is_some())].error(format!("no variable {name}")).into()),
        }
    }
    let pairing = if options.ignore_time { Pairing::ByPosition } else { Pairing::ByTime };
    let mesh_sources = files.map(|file| LazyCell::new(move || MeshSources::of(file, options.mesh.as_deref())));
    let geometry = LazyCell::new(|| match options.mesh {
        Some(_) => mesh_sources[0].geometry().map(Some),
        None => Ok(mesh_sources.iter().find_map(|mesh_sources| mesh_sources.geometry().ok())),
    });
    let mesh = || geometry.as_ref().ok()?.as_ref();
    let water = |place| [0, 1].map(|side| mesh_sources[side].wet(files[side], place, &mesh));
    let passes_over = options.common && wanted.is_empty() && is_omega_against_ours(files);
    let is_passed_over = |variable: &Variable| passes_over && variable.differs_in_omega();
    let is_asked = |variable: &&Variable| wanted.is_empty() || wanted.contains(&&variable.name);
    let comparison =
        Comparison::new(files, pairing, &water, |variable| is_asked(&variable) && !is_passed_over(variable))?;
    let shared = files[0].variables.iter().filter(|variable| files[1].variable(&variable.name).is_some());
    let passed_over =
        Vec::from_iter(shared.filter(|variable| is_passed_over(variable)).map(|variable| variable.name.clone()));

    let Comparison { fields, unmatched_fields, unmatched_records, conflicts, .. } = &comparison;
    let has_records = |variable: &Variable| variable.length(Role::Time).is_some();
    let both_have_records = files.iter().all(|file| file.variables.iter().filter(is_asked).any(has_records));
    let has_unmatched_fields = unmatched_fields.iter().any(|names| !names.is_empty());
    let has_unmatched_records = both_have_records && unmatched_records.iter().any(|records| !records.is_empty());
    let is_same = conflicts.is_empty()
        && fields.iter().all(|field| options.passes(field))
        && (options.common || !has_unmatched_fields && !has_unmatched_records);
    // That two histories are on the same mesh says nothing of their oceans.
    let counts =
        |field: &FieldDifference| field.difference.compared > 0 && (has_records(&field.variable) || !both_have_records);
    if is_same && !fields.iter().any(counts) {
        let reason = if has_unmatched_records && comparison.records.is_empty() {
            "they have no time in common; --ignore-time pairs records by position"
        } else if !passed_over.is_empty() {
            "they share only diagnostics, which Omega leaves over from inside its step; --field compares one all the same"
        } else {
            "no field that they share has a finite value in a record of both"
        };
        refuse!(CommandLine, "{both}: nothing was compared: {reason}");
    }

    let differing = fields.iter().filter(|field| field.difference.worst.is_some());
    let places = HashSet::<Role>::from_iter(differing.filter_map(|field| field.variable.place()));
    let geometry = match (!places.is_empty()).then(|| &*geometry) {
        Some(Err(error)) => return Err(Error::Usage(error.to_string())),
        found => found.and_then(|found| found.as_ref().ok()?.as_ref()),
    };
    let points = places.into_iter().filter_map(|place| Some((place, geometry?.points(place).ok()?))).collect();
    let (timelines, surface) =
        ([files[0].timeline()?, files[1].timeline()?], geometry.and_then(|it| it.surface().ok()));
    let report = Report { options, comparison: &comparison, passed_over, is_same, timelines, surface, points };
    Ok((if options.json { format!("{:#}\n", report.json()) } else { report.text() }, u8::from(!is_same)))
}

/// Both models write the attribute `SimulationTime`, and only this one names itself in `source`.
fn is_omega_against_ours(files: [&Dataset; 2]) -> bool {
    let is_ours = |file: &Dataset| file.attribute("source").is_some_and(|source| source.starts_with("omega "));
    files.iter().all(|file| file.is_output()) && is_ours(files[0]) != is_ours(files[1])
}
