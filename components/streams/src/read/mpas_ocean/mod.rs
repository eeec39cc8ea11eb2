//! An initial condition or a restart of MPAS-Ocean.

mod forcing;
mod namelist;
mod tracers;

use super::vertical::wet_layers;
use super::{FieldReader, Scales, read_mesh_with_notes};
use crate::Result;
use crate::cf::Role;
use crate::dimension::{Dimension, Shape};
use crate::fields::{CELL, CELL_LAYER, EDGE_LAYER, LAYER};
use namelist::{date, linear_eos, switched_off};
use ndarray::{Array1, Array2};
use omega_calendar::{Calendar, Instant};
use omega_physics::{Eos, Forcing, Input, State, TemperatureKind, VerticalGrid, is_number};
use std::ops::Range;
use std::path::Path;

const THICKNESS: &str = "layerThickness";
const RESTING_THICKNESS: &str = "restingThickness";
const DEPTH: &str = "bottomDepth";
const VELOCITY: &str = "normalVelocity";

pub struct MpasOcean {
    /// Both thicknesses are still geometric.
    pub input: Input,
    pub scales: Scales,
    /// The date of the record that was read.
    pub date: Option<(Calendar, Instant)>,
    /// The linear equation of state of the run that wrote the file, if it had one.
    pub eos: Option<Eos>,
    /// The tracers that are restored at the surface, and the piston velocity in m/s.
    pub restoring: Option<(Vec<String>, f64)>,
    pub notes: Vec<String>,
}

/// What to add to the error that `file` lacks the variable `name`.
pub(super) fn hint(file: &FieldReader, name: &str) -> String {
    let is_converted = ["PseudoThickness", "RefPseudoThickness", "BottomGeomDepth"].contains(&name);
    match [THICKNESS, RESTING_THICKNESS, DEPTH].into_iter().find(|name| is_converted && file.has(name)) {
        Some(found) => format!("; it has MPAS-Ocean's {found}, so convert it with omega init --from-mpas FILE"),
        None => String::new(),
    }
}

struct Files {
    state: FieldReader,
    /// It also gives what the state's file lacks.
    mesh: FieldReader,
}

/// The first record of the file at `path`, on the mesh of the file at `mesh`, as if neither had what is `left_out`.
pub fn read_mpas_ocean(path: &Path, mesh: &Path, left_out: &[String]) -> Result<MpasOcean> {
    let open = |path| FieldReader::open(path, Shape::default());
    let mut files = Files { state: open(path)?, mesh: open(mesh)? };
    if let Some(name) = left_out.iter().find(|name| files.state.named(name).or(files.mesh.named(name)).is_none()) {
        refuse!(files.state, "it has no variable {name} to leave out");
    }
    let mut unused = switched_off(&files.state);
    unused.retain(|(name, _)| files.has(name));
    let is_kept = |name: &String| !left_out.contains(name) && unused.iter().all(|(unused, _)| unused != name);
    for file in [&mut files.state, &mut files.mesh] {
        file.dataset.variables.retain(|variable| is_kept(&variable.name));
    }
    let mut needed = [THICKNESS, DEPTH, "temperature", "salinity"].to_vec();
    needed.retain(|&name| !if name == DEPTH { files.has(name) } else { files.state.has(name) });
    refuse_if!(!needed.is_empty(), files.state, "not a state of MPAS-Ocean: it lacks {}", needed.join(", "));
    let (mesh, mut notes) = read_mesh_with_notes(mesh)?;
    notes.extend(unused.iter().map(|(name, switch)| files.note(format!("{switch} is off, so {name} is not used"))));
    let shape = Shape::new(&mesh, files.state.length(Dimension::Layers)?.unwrap_or(1), 0);
    (files.state.decomposition.shape, files.mesh.decomposition.shape) = (shape, shape);
    files.state.require_order_of(&mesh, Some(&files.mesh))?;

    let (file, [_, edges, layers]) = (&files.state, shape.extents());
    let thickness = file.matrix(THICKNESS, CELL_LAYER)?;
    let vertical = files.vertical_grid(&thickness)?;
    let restoring = files.restoring(&vertical.wet)?;
    files.refuse_other_forcing(&vertical.wet, restoring.is_some())?;
    files.check_surface(&vertical, &thickness)?;
    let state = State {
        thickness,
        velocity: if file.has(VELOCITY) { file.matrix(VELOCITY, EDGE_LAYER)? } else { Array2::zeros((edges, layers)) },
        tracers: files.tracers(&vertical.wet, &mut notes)?,
        surface_pressure: files.surface_pressure(&vertical.wet)?,
    };
    let stress = ["windStressZonal", "windStressMeridional"];
    let has_wind = stress.iter().any(|name| files.has(name));
    let wind_stress = if has_wind { Some([files.on_cells(stress[0])?, files.on_cells(stress[1])?]) } else { None };
    let records = file.needed(THICKNESS)?.length(Role::Time).filter(|&records| records > 1);
    notes.extend(records.map(|records| files.note(format!("the first of its {records} records is taken"))));

    let (temperature, salinity) = (file.needed("temperature")?, file.needed("salinity")?);
    let scales = Scales {
        temperature: temperature.temperature_kind().unwrap_or(TemperatureKind::Potential),
        is_salinity_practical: salinity.is_practical(),
        is_salinity_bare: salinity.is_bare_number(),
    };
    let input = Input { mesh, vertical, state, forcing: wind_stress.map(Forcing::of_wind).unwrap_or_default() };
    Ok(MpasOcean { input, scales, date: date(file)?, eos: linear_eos(file)?, restoring, notes })
}

impl Files {
    fn has(&self, name: &str) -> bool {
        self.with(name).has(name)
    }

    fn with(&self, name: &str) -> &FieldReader {
        if self.state.has(name) || !self.mesh.has(name) { &self.state } else { &self.mesh }
    }

    /// A remark that names the state's file.
    fn note(&self, remark: String) -> String {
        self.state.error(remark).to_string()
    }

    /// A field on cells, which is 0 if neither file has it.
    fn on_cells(&self, name: &str) -> Result<Array1<f64>> {
        self.with(name).vector_or(name, CELL, 0.0)
    }

    fn vertical_grid(&self, thickness: &Array2<f64>) -> Result<VerticalGrid> {
        let (wet, bottom_depth) = (wet_layers(self.with("maxLevelCell"), |_| true)?, self.on_cells(DEPTH)?);
        let reference_thickness = match self.has(RESTING_THICKNESS) {
            true => self.with(RESTING_THICKNESS).matrix(RESTING_THICKNESS, CELL_LAYER)?,
            false => at_rest(thickness, &wet, &bottom_depth),
        };
        let weights = "vertCoordMovementWeights";
        let movement_weights = self.with(weights).vector_or(weights, LAYER, 1.0)?;
        Ok(VerticalGrid { wet, bottom_depth, reference_thickness, movement_weights })
    }

    /// Checks that `ssh`, if the file has it, agrees with the layers and the depth.
    fn check_surface(&self, vertical: &VerticalGrid, thickness: &Array2<f64>) -> Result {
        let file = &self.state;
        let heights = if file.has("ssh") { file.reals("ssh", CELL)? } else { Vec::new() };
        for (cell, (given, wet)) in heights.into_iter().zip(&vertical.wet).enumerate() {
            let height = wet.clone().map(|layer| thickness[[cell, layer]]).sum::<f64>() - vertical.bottom_depth[cell];
            if !wet.is_empty() && is_number(given) && is_number(height) && (height - given).abs() > 0.05 {
                refuse!(
                    file,
                    "ssh is {given:.2} m at cell {}, but {THICKNESS} and {DEPTH} make it {height:.2} m; \
                     if those are right, add --leave-out ssh",
                    cell + 1
                );
            }
        }
        Ok(())
    }
}

/// The layers, stretched to reach sea level.
fn at_rest(thickness: &Array2<f64>, wet: &[Range<usize>], depths: &Array1<f64>) -> Array2<f64> {
    let mut resting = thickness.clone();
    for ((mut column, wet), depth) in resting.outer_iter_mut().zip(wet).zip(depths) {
        let height: f64 = wet.clone().map(|layer| column[layer]).sum();
        wet.clone().for_each(|layer| column[layer] *= depth / height);
    }
    resting
}

/// Whether the name is among the `patterns`, which have blanks between them. A `*` in one stands for any text.
fn is_among(patterns: &str, name: &str) -> bool {
    patterns.split_whitespace().any(|pattern| match pattern.split('*').collect::<Vec<_>>()[..] {
        [start, end] => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        ["", middle, ""] => name.contains(middle),
        _ => name == pattern,
    })
}
