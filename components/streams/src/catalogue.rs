//! The fields and groups of one run.

use crate::dimension::{Dimension, SCALAR};
use crate::field::{Derivation, Field, Source, Values};
use crate::fields;
use crate::names::{BOUNDS_DIMENSION, TIME_BOUNDS};
use itertools::Itertools;
use omega_physics::Statistic::{Content, Mass};
use omega_physics::{GRAVITY, SALINITY, Settings, TEMPERATURE, declarations};
use strum::IntoEnumIterator;

/// Tracers that a stream can name together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TracerGroup {
    pub name: String,
    pub tracers: Vec<String>,
}

/// Integrals over the whole ocean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Total {
    Mass,
    Volume,
    /// Kinetic and potential.
    Energy,
    /// The content of each tracer.
    Tracers,
}

#[derive(Clone, Debug)]
pub struct Catalogue {
    fields: Vec<Field>,
    /// Names that a stream may list although no field answers to them.
    empty_names: Vec<String>,
}

impl Catalogue {
    pub fn new(tracers: &[TracerGroup], settings: &Settings) -> Self {
        let mut all = fields::mesh::fields();
        all.extend(fields::model::fields());
        all.retain(|field| field.name != "LowOrderVertFlux" || settings.tracers.vertical_limiter);
        for group in tracers {
            all.extend(group.tracers.iter().map(|name| fields::model::tracer(name).in_groups(&[&group.name])));
        }
        all.extend(fields::model::provisional_state());
        let is_saved = |name: &str| declarations().iter().any(|field| field.name == name && (field.is_saved)(settings));
        all.iter_mut().filter(|field| is_saved(&field.name)).for_each(|field| field.groups.push("Restart".into()));
        let groups = tracers.iter().map(|group| group.name.as_str());
        Self { fields: all, empty_names: groups.chain(["Tracers", "time"]).map(str::to_owned).collect() }
    }

    /// Whether a field, a group or a dimension has this name already, in any letter case.
    pub fn reserved() -> impl Fn(&str) -> bool {
        let widest = Self::new(&[], &Settings::default());
        move |name| {
            let dimensions = Dimension::iter().flat_map(Dimension::names).chain([TIME_BOUNDS, BOUNDS_DIMENSION]);
            dimensions
                .map(|taken| -> &str { taken })
                .chain(widest.names())
                .any(|taken| taken.eq_ignore_ascii_case(name))
        }
    }

    /// Every name that a stream may list, some of them more than once.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().flat_map(names_of).chain(self.empty_names.iter().map(String::as_str))
    }

    /// The fields of the given names and groups, each once and in byte order, or else the first unknown name.
    pub fn select<'a>(&self, names: &'a [String]) -> Result<Vec<Field>, &'a str> {
        if let Some(unknown) = names.iter().find(|name| !self.names().any(|known| known.eq_ignore_ascii_case(name))) {
            return Err(unknown);
        }
        let is_listed = |known: &str| names.iter().any(|name| name.eq_ignore_ascii_case(known));
        let selected = self.fields.iter().filter(|field| names_of(field).any(is_listed));
        Ok(selected.cloned().sorted_by(|a, b| a.name.cmp(&b.name)).collect())
    }

    /// Adds what Omega's RungeKutta4 requires of a restart to the `contents` of one.
    pub fn complete_restart(&self, contents: &mut Vec<Field>) {
        let has = |name: &str| contents.iter().any(|field| field.name == name);
        let copies = self.fields.iter().filter(|field| field.copied().is_some_and(has) && !has(&field.name));
        contents.extend(copies.cloned().collect_vec());
        contents.sort_by(|a, b| a.name.cmp(&b.name));
    }

    pub fn totals(&self, total: Total) -> Vec<Field> {
        let of = |source: &str, statistic, factor, name: &str, units, description: &str| {
            let source = self.fields.iter().find(|field| field.name == source)?;
            let field = Field::new(name, SCALAR, units, description, Source::Analysis);
            Some(source.derived(Derivation::Statistic { statistic, factor }, field))
        };
        let of_tracer = |Field { name, .. }: &Field| {
            let units = match name.as_str() {
                TEMPERATURE => "kg degree_C",
                SALINITY => "g",
                _ => "kg",
            };
            of(name, Content, 1.0, &format!("{name}_TotalContent"), units, &format!("Integral of {name} over the mass"))
        };
        let fields = match total {
            Total::Mass => vec![of("PseudoThickness", Mass, 1.0, "TotalMass", "kg", "Mass of the ocean")],
            Total::Volume => vec![of("SpecVol", Content, 1.0, "TotalVolume", "m3", "Volume of the ocean")],
            Total::Energy => vec![
                of(
                    "KineticEnergyCell",
                    Content,
                    1.0,
                    "TotalKineticEnergy",
                    "J",
                    "Kinetic energy of the horizontal flow",
                ),
                of("GeomZMid", Content, GRAVITY, "TotalPotentialEnergy", "J", "Potential energy above the geoid"),
            ],
            Total::Tracers => {
                self.fields.iter().filter(|it| matches!(it.source, Source::Tracer)).map(of_tracer).collect()
            }
        };
        fields.into_iter().flatten().collect()
    }

    /// One Markdown table for each set of groups.
    pub fn markdown(&self) -> String {
        let table = |fields: &[Field]| {
            let rows = fields.iter().map(|field| {
                let dimensions = field.dimensions.iter().map(|dimension| dimension.name()).join(", ");
                let units = if field.values == Values::Integer { "integer" } else { field.units };
                format!("| `{}` | {dimensions} | {units} | {} |\n", field.name, field.description)
            });
            let (title, rows) = (fields[0].groups.join(", "), String::from_iter(rows));
            format!("\n## {title}\n\n| Field | Dimensions | Units | Meaning |\n|---|---|---|---|\n{rows}")
        };
        self.fields.chunk_by(|a, b| a.groups == b.groups).map(table).collect()
    }
}

fn names_of(field: &Field) -> impl Iterator<Item = &str> {
    [&field.name].into_iter().chain(&field.groups).map(String::as_str)
}
