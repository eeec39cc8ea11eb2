//! A field of the file, or one that follows from its velocity.

use super::data::{PlotData, Rows};
use super::options::Level;
use crate::CommandLine;
use omega_driver::Result;
use omega_mesh::Table;
use omega_plot::{bounds, with_units};
use omega_streams::inspect::{Conversion, Dataset, Role, Variable};
use omega_streams::refuse;
use std::ops::Range;

const VELOCITY: &str = "NormalVelocity";
const COMPONENTS: [&str; 2] = ["VelocityZonal", "VelocityMeridional"];

/// How many whole columns are held at once.
const COLUMNS: usize = 1 << 16;

/// How many elements are read to see whether a field varies.
const SAMPLES: usize = 2000;

pub struct Field {
    pub name: String,
    pub description: String,
    pub units: String,
    pub place: Role,
    /// Layers or interfaces.
    pub vertical: Option<Role>,
    /// The length of the vertical axis, or 1 if the field has none.
    pub levels: usize,
    source: Source,
}

enum Source {
    Stored(String),
    /// The length of the vector of the [`COMPONENTS`].
    Components,
    /// √(2K) at cells or ζ at vertices, as the model has them: √(Σ w u² / A) or Σ ±w u / A over the element's edges.
    Edges {
        ends: Table<u32>,
        weights: Vec<f64>,
        areas: Vec<f64>,
    },
}

/// Whether it has one number for each element, or for each and its levels or tracers.
pub fn is_on_mesh(variable: &Variable) -> bool {
    let is_plain = variable.axes.iter().all(|axis| axis.length > 0 && (axis.role != Role::Other || axis.length == 1));
    variable.holds_numbers() && is_plain && variable.place().is_some()
}

/// What can be drawn: the fields that change, or else those that do not.
fn names(file: &Dataset) -> Vec<&str> {
    let mut fields = Vec::from_iter(file.variables.iter().filter(|variable| is_on_mesh(variable)));
    let changes = |variable: &&Variable| variable.length(Role::Time).or(variable.length(Role::Layers)).is_some();
    if fields.iter().any(changes) {
        fields.retain(changes);
    }
    let derived = ["Speed", "Vorticity"].into_iter().filter(|_| file.variable(VELOCITY).is_some());
    fields.into_iter().map(|variable| &variable.name[..]).chain(derived).collect()
}

impl Field {
    pub fn named(data: &PlotData, name: &str) -> Result<Self> {
        let (file, geometry) = (&data.file, &data.geometry);
        let stored = |name| file.variable(name).filter(|variable| is_on_mesh(variable)).map(Self::stored);
        let velocity = || stored(VELOCITY).filter(|velocity| velocity.place == Role::Edges);
        let from_edges = |velocity, place, weights| -> Result<Self> {
            let (ends, areas) = (geometry.connectivity(place, Role::Edges)?, geometry.areas(place)?);
            Ok(Self { place, source: Source::Edges { ends, weights, areas }, ..velocity })
        };
        let found = match (stored(name), name.to_lowercase().as_str()) {
            (None, "speed") => match (COMPONENTS.map(stored), velocity()) {
                ([Some(east), Some(north)], _) if east.place == north.place => {
                    Some(Self { source: Source::Components, ..east })
                }
                (_, Some(u)) => Some(from_edges(u, Role::Cells, geometry.areas(Role::Edges)?)?),
                _ => None,
            }
            .map(|field| field.renamed("Speed", "Horizontal speed", "m s-1")),
            (None, "vorticity") => match (stored("RelVortVertex"), velocity()) {
                (None, Some(u)) => Some(from_edges(u, Role::Vertices, geometry.values("DcEdge", Role::Edges)?)?),
                (field, _) => field,
            }
            .map(|field| field.renamed("Vorticity", "Relative vorticity", "s-1")),
            (field, _) => field,
        };
        found.ok_or_else(|| file.error(format!("no field {name} to draw; it has {}", names(file).join(", "))).into())
    }

    fn renamed(self, name: &str, description: &str, units: &str) -> Self {
        Self { name: name.into(), description: description.into(), units: units.into(), ..self }
    }

    fn stored(variable: &Variable) -> Self {
        let (vertical, is_converted) = (variable.vertical(), variable.conversion_to_model() != Ok(Conversion::NONE));
        Self {
            name: variable.name.clone(),
            description: variable.description.clone(),
            units: variable.model_unit().filter(|_| is_converted).unwrap_or(&variable.units).into(),
            place: variable.place().unwrap_or(Role::Cells),
            vertical,
            levels: vertical.and_then(|role| variable.length(role)).unwrap_or(1),
            source: Source::Stored(variable.name.clone()),
        }
    }

    /// At most `count` fields that vary in this record: at a `level`, or else anywhere in the layers.
    pub fn varying(data: &PlotData, record: usize, level: Option<Level>, count: usize) -> Result<Vec<Self>> {
        let names = names(&data.file);
        let is_tracer = |name: &&&str| ["debug", "tracer"].iter().any(|start| name.to_lowercase().starts_with(start));
        let tracers = names.iter().filter(is_tracer).filter(|name| name.ends_with(|last: char| last.is_ascii_digit()));
        // A passive tracer that varies is what its run is about.
        let mut likely = Vec::from_iter(tracers.chain(&["Temperature", "Salinity"]).copied());
        likely.extend(["SshCell"].into_iter().chain((data.layers == 1).then_some("PseudoThickness")));
        likely.extend(["Speed"].into_iter().chain(COMPONENTS));
        let (mut found, mut first) = (Vec::new(), None);
        for (position, name) in likely.iter().chain(&["BottomGeomDepth", "AreaCell"]).chain(&names).enumerate() {
            if found.len() == count || position >= likely.len() && !found.is_empty() {
                break;
            }
            let Ok(field) = Self::named(data, name) else { continue };
            if field.vertical.is_none() && level != Some(Level::Layer(0)) {
                continue;
            }
            let elements = data.geometry.count(field.place);
            let rows = Vec::from_iter((0..elements).step_by(elements.div_ceil(SAMPLES).max(1)));
            let values = match level {
                Some(level) => field.at_level(data, record, Some(&rows), level)?,
                None => field.read(data, record, Some(&rows), 0..field.levels)?,
            };
            if bounds(values).is_some_and(|[low, high]| high - low > 1e-10 + 1e-6 * high.abs()) {
                found.push(field);
            } else {
                first.get_or_insert(field);
            }
        }
        found.extend(first.filter(|_| found.is_empty()));
        if found.is_empty() { Err(data.file.error("it has no field for such a picture").into()) } else { Ok(found) }
    }

    pub fn label(&self) -> String {
        with_units(&self.name, &self.units)
    }

    /// The `levels` of each row in turn.
    pub fn read(&self, data: &PlotData, record: usize, rows: Rows, levels: Range<usize>) -> Result<Vec<f64>> {
        let read = |name, rows| data.read(name, record, rows, levels.clone());
        let (ends, weights, areas) = match &self.source {
            Source::Stored(name) => return read(name, rows),
            Source::Components => {
                let (east, north) = (read(COMPONENTS[0], rows)?, read(COMPONENTS[1], rows)?);
                return Ok(east.iter().zip(north).map(|(east, north)| east.hypot(north)).collect());
            }
            Source::Edges { ends, weights, areas } => (ends, weights, areas),
        };
        let (width, is_speed) = (levels.len(), self.place == Role::Cells);
        let elements = rows.map_or_else(|| Vec::from_iter(0..areas.len()), <[_]>::to_vec);
        let mut slots = vec![None; areas.len()];
        elements.iter().zip(0_u32..).for_each(|(&element, slot)| slots[element] = Some(slot));
        let is_needed = |edge: &usize| ends[*edge].iter().any(|&element| slots[element as usize].is_some());
        let edges = Vec::from_iter((0..weights.len()).filter(|edge| rows.is_none() || is_needed(edge)));
        let mut sums = vec![f64::NAN; elements.len() * width];
        for (&edge, velocities) in edges.iter().zip(read(VELOCITY, rows.map(|_| &edges[..]))?.chunks(width)) {
            // The normal runs anticlockwise about the edge's second vertex.
            for (&element, sign) in ends[edge].iter().zip([-1.0, 1.0]) {
                let Some(slot) = slots[element as usize] else { continue };
                for (sum, u) in sums[slot as usize * width..].iter_mut().zip(velocities).filter(|(_, u)| !u.is_nan()) {
                    let term = weights[edge] * u * if is_speed { *u } else { sign } / areas[element as usize];
                    *sum = if sum.is_nan() { term } else { *sum + term };
                }
            }
        }
        let sums = elements.iter().flat_map(|&element| &sums[slots[element].unwrap_or(0) as usize * width..][..width]);
        let mut values = Vec::from_iter(sums.map(|&sum| if is_speed { sum.sqrt() } else { sum }));
        // A wall has a velocity, of 0, so another field must say which side of it is dry.
        let mask = ["PseudoThickness", "Temperature"].into_iter().find(|name| is_speed && data.has(name, Role::Cells));
        for (value, mask) in values.iter_mut().zip(mask.map_or(Ok(Vec::new()), |name| read(name, rows))?) {
            *value = if mask.is_nan() { mask } else { *value };
        }
        Ok(values)
    }

    /// One value for each row.
    pub fn at_level(&self, data: &PlotData, record: usize, rows: Rows, level: Level) -> Result<Vec<f64>> {
        let cells_of = match level {
            _ if self.vertical.is_none() => return self.read(data, record, rows, 0..1),
            Level::Layer(layer) if layer >= self.levels => {
                refuse!(CommandLine, "--layer {}: {} has 1 to {}", layer + 1, self.name, self.levels)
            }
            Level::Layer(layer) => return self.read(data, record, rows, layer..layer + 1),
            Level::Bottom => Vec::new(),
            Level::Depth(_) => data.cells_of(self.place)?,
        };
        let rows = rows.map_or_else(|| Vec::from_iter(0..data.geometry.count(self.place)), <[_]>::to_vec);
        let mut values = Vec::new();
        for rows in rows.chunks(COLUMNS) {
            let columns = self.read(data, record, Some(rows), 0..self.levels)?;
            let columns = columns.chunks(self.levels);
            let Level::Depth(depth) = level else {
                values.extend(columns.map(|column| column.iter().rfind(|value| !value.is_nan()).unwrap_or(&f64::NAN)));
                continue;
            };
            let heights = data.heights(record, &Vec::from_iter(rows.iter().map(|&row| cells_of[row])))?;
            values.extend(columns.zip(heights.chunks(data.layers + 1)).map(|(column, heights)| {
                let layer = heights.windows(2).position(|pair| (pair[1]..=pair[0]).contains(&-depth));
                layer.map_or(f64::NAN, |layer| self.in_layer(column, layer))
            }));
        }
        Ok(values)
    }

    /// For a field on interfaces, the mean of the layer's two, or the one that has a value.
    pub fn in_layer(&self, column: &[f64], layer: usize) -> f64 {
        let [top, bottom] = [layer, layer + 1].map(|level| column.get(level).copied().unwrap_or(f64::NAN));
        if self.vertical == Some(Role::Interfaces) { top.min(bottom).midpoint(top.max(bottom)) } else { top }
    }

    /// The level in words, or nothing if the field has only one.
    pub fn describe(&self, level: Level) -> String {
        match (self.vertical, level) {
            (None, _) => String::new(),
            (_, Level::Depth(depth)) => format!("{depth} m deep"),
            _ if self.levels == 1 => String::new(),
            (Some(role), Level::Layer(layer)) => format!("{} {} of {}", role.noun(), layer + 1, self.levels),
            (Some(role), Level::Bottom) => format!("bottom {}", role.noun()),
        }
    }
}
