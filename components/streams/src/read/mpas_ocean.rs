//! An initial condition or a restart of MPAS-Ocean.

use super::vertical::wet_layers;
use super::{Dataset, ReadStream, read_mesh};
use crate::Result;
use crate::dimension::{Dimension, Shape};
use crate::fields::{self, CELL, CELL_LAYER, EDGE_LAYER, LAYER};
use ndarray::{Array1, Array2};
use omega_physics::{Forcing, Input, SALINITY, State, TEMPERATURE, Tracer, VerticalGrid};
use std::path::Path;

const THICKNESS: &str = "layerThickness";
const RESTING_THICKNESS: &str = "restingThickness";
const DEPTH: &str = "bottomDepth";
/// Omega's names, and MPAS-Ocean's.
const PASSIVE_TRACERS: [(&str, &str); 3] = [("Debug1", "tracer1"), ("Debug2", "tracer2"), ("Debug3", "tracer3")];
/// MPAS-Ocean's surface pressure is the sum of these.
const LOADS: [&str; 3] = ["atmosphericPressure", "seaIcePressure", "landIcePressure"];

/// What to add to the complaint that `file` lacks the variable `name`.
pub(super) fn hint(file: &Dataset, name: &str) -> String {
    let is_converted = ["PseudoThickness", "RefPseudoThickness", "BottomGeomDepth"].contains(&name);
    match [THICKNESS, RESTING_THICKNESS, DEPTH].into_iter().find(|name| is_converted && file.has(name)) {
        Some(found) => format!("; it has MPAS-Ocean's {found}, so convert it with omega init --from-mpas FILE"),
        None => String::new(),
    }
}

/// The first record of the file at `path`, on the mesh of the file at `mesh`. Both thicknesses are still geometric.
pub fn read_mpas_ocean(path: &Path, mesh: &Path) -> Result<Input> {
    let mut file = Dataset::open(path, Shape::default())?;
    let mut needed = [THICKNESS, DEPTH, "temperature", "salinity"].to_vec();
    needed.retain(|name| !file.has(name));
    if !needed.is_empty() {
        return Err(file.error(format!("not a state of MPAS-Ocean: it lacks {}", needed.join(", "))));
    }
    let mesh = read_mesh(mesh)?;
    file.holding.shape = Shape::new(&mesh, file.length(Dimension::Layers)?.unwrap_or(1), 0);
    let [cells, edges, layers] = file.holding.shape.extents();
    let on_cells = |name| if file.has(name) { file.vector(name, CELL) } else { Ok(Array1::zeros(cells)) };

    let thickness = file.matrix(THICKNESS, CELL_LAYER)?;
    let (weights, velocity) = ("vertCoordMovementWeights", "normalVelocity");
    let vertical = VerticalGrid {
        wet: wet_layers(&file, &ReadStream { path: path.into(), contents: fields::model::fields() })?,
        bottom_depth: file.vector(DEPTH, CELL)?,
        reference_thickness: match file.has(RESTING_THICKNESS) {
            true => file.matrix(RESTING_THICKNESS, CELL_LAYER)?,
            false => thickness.clone(),
        },
        movement_weights: if file.has(weights) { file.vector(weights, LAYER)? } else { Array1::ones(layers) },
    };
    let names = [(TEMPERATURE, "temperature"), (SALINITY, "salinity")].into_iter().chain(PASSIVE_TRACERS);
    let tracers = names.filter(|(_, name)| file.has(name)).map(|(name, in_file)| {
        let values = file.matrix(in_file, CELL_LAYER)?;
        let at_top = vertical.wet.iter().enumerate().map(|(cell, wet)| values[[cell, wet.start]]);
        Ok(Tracer { name: name.into(), restoring_target: Some(at_top.collect()), values })
    });
    let loads = if LOADS.iter().any(|name| file.has(name)) { &LOADS[..] } else { &["surfacePressure"] };
    let state = State {
        thickness,
        velocity: if file.has(velocity) { file.matrix(velocity, EDGE_LAYER)? } else { Array2::zeros((edges, layers)) },
        tracers: tracers.collect::<Result<_>>()?,
        surface_pressure: loads.iter().try_fold(Array1::zeros(cells), |sum, name| Ok(sum + on_cells(name)?))?,
    };
    let stress = ["windStressZonal", "windStressMeridional"];
    let has_wind = stress.iter().any(|name| file.has(name));
    let wind_stress = if has_wind { Some([on_cells(stress[0])?, on_cells(stress[1])?]) } else { None };
    Ok(Input { mesh, vertical, state, forcing: Forcing { wind_stress } })
}
