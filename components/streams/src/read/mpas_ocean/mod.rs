//! An initial condition or a restart of MPAS-Ocean.

mod namelist;

use super::vertical::wet_layers;
use super::{FieldReader, Scales, read_mesh_with_notes};
use crate::cf::{Axis, Role, Variable};
use crate::dimension::{Dimension, Shape};
use crate::fields::{CELL, CELL_LAYER, EDGE_LAYER, LAYER};
use crate::{Catalogue, Result};
use namelist::{date, linear_eos, switched_off};
use ndarray::{Array1, Array2};
use omega_calendar::{Calendar, Instant};
use omega_physics::{
    Eos, Forcing, Input, SALINITY, State, TEMPERATURE, TemperatureKind, Tracer, VerticalGrid, is_number,
};
use std::ops::Range;
use std::path::Path;

const THICKNESS: &str = "layerThickness";
const RESTING_THICKNESS: &str = "restingThickness";
const DEPTH: &str = "bottomDepth";
const VELOCITY: &str = "normalVelocity";

pub struct MpasOcean {
    /// The ocean, whose thickness and reference thickness are still geometric, not pseudo-thicknesses.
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

struct MpasFiles {
    state: FieldReader,
    /// The mesh file, which also supplies any variable that the state's file lacks.
    mesh: FieldReader,
}

/// The first record of the file at `path`, on the mesh of the file at `mesh`, as if neither had what is `left_out`.
pub fn read_mpas_ocean(path: &Path, mesh: &Path, left_out: &[String]) -> Result<MpasOcean> {
    let open = |path| FieldReader::open(path, Shape::default());
    let mut files = MpasFiles { state: open(path)?, mesh: open(mesh)? };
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

/// Omega's names, and MPAS-Ocean's.
const RENAMED_TRACERS: [(&str, &str); 5] = [
    (TEMPERATURE, "temperature"),
    (SALINITY, "salinity"),
    ("Debug1", "tracer1"),
    ("Debug2", "tracer2"),
    ("Debug3", "tracer3"),
];

/// MPAS-Ocean's variables on cells and layers that are no tracers. Each follows from the state, or belongs to a scheme.
const DIAGNOSTICS: &str = "zMid zTop density displacedDensity potentialDensity inSitu*Coeff BruntVaisalaFreqTop pressure \
    montgomeryPotential divergence lowFreqDivergence highFreqThickness layerThicknessLag layerThicknessCellWetDry \
    kineticEnergyCell *VorticityCell velocityX velocityY velocityZ velocityZonal velocityMeridional *VelocityX *VelocityY \
    *VelocityZ *VelocityZonal *VelocityMeridional bulkRichardsonNumber* unresolvedShear fractionAbsorbed* cellMask \
    boundaryCell rediLimiterCount rx1Cell tendLayerThickness tendHighFreqThickness tendLowFreqDivergence *Tend *Tendency \
    *AdvectionTopFlux *InteriorRestoringRate *InteriorRestoringValue timeMonthly* timeDaily* timeCustom*";

/// The variable's dimensions may be in any order, and there may be others.
fn is_on_cells_and_layers(variable: &Variable) -> bool {
    variable.holds_numbers() && [Role::Cells, Role::Layers].into_iter().all(|role| variable.length(role).is_some())
}

/// MPAS-Ocean's surface pressure is the sum of these.
const LOADS: [&str; 5] =
    ["atmosphericPressure", "seaSurfacePressure", "seaIcePressure", "landIcePressure", "frazilSurfacePressure"];
/// The standard atmosphere in Pa. The model's pressures are relative to it.
const STANDARD_ATMOSPHERE: f64 = 101_325.0;

/// The forcing that the model has no term for, beside the fluxes through the surface.
const OTHER_FORCING: &str = "*InteriorRestoringRate *ExponentialDecayRate *PistonVelocity bottomDrag tidalInputMask \
    windSpeedU windSpeedV surfaceSalinityMonthlyClimatologyValue";
/// Variables that have Flux in their name but are no fluxes.
const NO_FLUXES: &str = "*Attenuation* *Tendency";

impl MpasFiles {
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

    /// Reads the tracers. If the files lack the restoring target of one, its top layer is taken.
    fn tracers(&self, wet: &[Range<usize>], notes: &mut Vec<String>) -> Result<Vec<Tracer>> {
        let (file, is_reserved) = (&self.state, Catalogue::reserved());
        let renamed = RENAMED_TRACERS.into_iter().filter_map(|(name, own)| Some((name, file.find(own)?.name.as_str())));
        let mut names = Vec::from_iter(renamed);
        let is_other = |variable: &&Variable| {
            let mut taken = names.iter().map(|&(_, own)| own).chain([THICKNESS, RESTING_THICKNESS]);
            is_on_cells_and_layers(variable) && !taken.any(|own| own == variable.name)
        };
        let others = file.variables.iter().filter(is_other).map(|variable| variable.name.as_str());
        let (diagnostics, passive): (Vec<_>, Vec<_>) =
            others.partition(|name| is_among(DIAGNOSTICS, name) || is_reserved(name));
        for (list, fate) in [(&passive, "taken as passive tracers"), (&diagnostics, "passed over as diagnostics")] {
            notes.extend((!list.is_empty()).then(|| self.note(format!("{fate}: {}", list.join(", ")))));
        }
        names.extend(passive.into_iter().map(|name| (name, name)));
        for (position, (name, own)) in names.iter().enumerate() {
            if let Some((_, first)) = names[..position].iter().find(|(other, _)| other.eq_ignore_ascii_case(name)) {
                refuse!(file, "both {first} and {own} would be the tracer {name}; rename one, or use --leave-out");
            }
        }
        let tracer = |(name, own): (&str, &str)| {
            let advice = if name == own { format!("; to do without it, add --leave-out {own}") } else { String::new() };
            let values = file.matrix(own, CELL_LAYER).map_err(|error| file.error(error.problem + &advice))?;
            let target = format!("{own}SurfaceRestoringValue");
            let restoring_target = match self.with(&target).find(&target) {
                Some(variable) => {
                    // It is in the unit of its tracer, unless it names one.
                    let like = if variable.units.is_empty() { file.needed(own)? } else { variable };
                    let mut target = self.on_cells(&target)?.to_vec();
                    file.convert(&Variable { name: own.into(), ..like.clone() }, &mut target)?;
                    target.into()
                }
                None => wet.iter().enumerate().map(|(cell, wet)| values[[cell, wet.start]]).collect(),
            };
            Ok(Tracer { name: name.into(), restoring_target: Some(restoring_target), values })
        };
        names.into_iter().map(tracer).collect()
    }

    /// The restored tracers and their piston velocity, if there is only one. The model has one for all cells and tracers.
    fn restoring(&self, wet: &[Range<usize>]) -> Result<Option<(Vec<String>, f64)>> {
        let (mut tracers, mut velocities) = (Vec::new(), Vec::new());
        for (name, own) in &RENAMED_TRACERS[..2] {
            let all = Vec::from_iter(at_wet_cells(&self.on_cells(&format!("{own}PistonVelocity"))?, wet));
            if all.iter().any(|&velocity| velocity != 0.0) && self.has(&format!("{own}SurfaceRestoringValue")) {
                tracers.push(name.to_string());
                velocities.extend(all);
            }
        }
        velocities.dedup();
        Ok(if let [velocity] = velocities[..] { Some((tracers, velocity)) } else { None })
    }

    /// Refuses forcing that the model lacks, and also a flow, a wind or tracers that are only there in a form that is not read.
    fn refuse_other_forcing(&self, wet: &[Range<usize>], is_restored: bool) -> Result {
        let is_taken = |name: &str| match name.strip_suffix("PistonVelocity") {
            Some(own @ ("temperature" | "salinity")) => is_restored && self.has(&format!("{own}SurfaceRestoringValue")),
            _ => false,
        };
        let is_unused = |variable: &&Variable| match variable.name.as_str() {
            "velocityZonal" | "velocityMeridional" => !self.state.has(VELOCITY),
            "surfaceStress" => !self.has("windStressZonal"),
            "tracers" => true,
            name if name.starts_with("time") || is_taken(name) || is_among(NO_FLUXES, name) => false,
            name => {
                let is_at_surface = variable.place() == Some(Role::Cells) && variable.vertical().is_none();
                is_among(OTHER_FORCING, name) || is_at_surface && name.contains("Flux")
            }
        };
        let mut unused = Vec::new();
        for file in [&self.state, &self.mesh] {
            for variable in file.variables.iter().filter(is_unused) {
                if !unused.contains(&variable.name.as_str()) && is_nonzero(file, variable, wet)? {
                    unused.push(&variable.name);
                }
            }
        }
        let (names, list) = (unused.join(", "), unused.join(","));
        refuse_if!(
            !unused.is_empty(),
            self.state,
            "the model cannot use {names}; to do without, add --leave-out {list}"
        );
        Ok(())
    }

    fn surface_pressure(&self, wet: &[Range<usize>]) -> Result<Array1<f64>> {
        let mut loads = LOADS.iter().map(|name| self.on_cells(name)).collect::<Result<Vec<_>>>()?;
        if loads.iter().all(|load| at_wet_cells(load, wet).all(|load| load == 0.0)) {
            return self.on_cells("surfacePressure");
        }
        // A coupler gives the whole pressure of the air, and an idealised case its anomaly.
        if at_wet_cells(&loads[0], wet).all(|air| air > 0.5 * STANDARD_ATMOSPHERE) {
            loads[0] -= STANDARD_ATMOSPHERE;
        }
        Ok(loads.into_iter().reduce(|sum, load| sum + load).expect("there are several"))
    }
}

/// Whether its first record is other than 0 anywhere in the water.
fn is_nonzero(file: &FieldReader, variable: &Variable, wet: &[Range<usize>]) -> Result<bool> {
    let first = |axis: &Axis| 0..if axis.role == Role::Time { axis.length.min(1) } else { axis.length };
    let values = file.read(variable, &Vec::from_iter(variable.axes.iter().map(first)))?;
    let (width, is_on_cells) = ((values.len() / wet.len()).max(1), variable.place() == Some(Role::Cells));
    let is_wet = |at: usize| !is_on_cells || wet.get(at / width).is_some_and(|wet| !wet.is_empty());
    Ok(values.iter().enumerate().any(|(at, &value)| value != 0.0 && is_number(value) && is_wet(at)))
}

fn at_wet_cells<'a>(values: &'a Array1<f64>, wet: &'a [Range<usize>]) -> impl Iterator<Item = f64> + 'a {
    values.iter().zip(wet).filter(|(_, wet)| !wet.is_empty()).map(|(&value, _)| value)
}
