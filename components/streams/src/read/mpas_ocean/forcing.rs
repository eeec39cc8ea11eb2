//! The forcing in a file of MPAS-Ocean.

use super::tracers::RENAMED_TRACERS;
use super::{Files, VELOCITY, is_among};
use crate::Result;
use crate::cf::{Axis, Role, Variable};
use crate::read::FieldReader;
use ndarray::Array1;
use omega_physics::is_number;
use std::ops::Range;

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

impl Files {
    /// The restored tracers and their piston velocity, if there is only one. The model has one for all cells and tracers.
    pub(super) fn restoring(&self, wet: &[Range<usize>]) -> Result<Option<(Vec<String>, f64)>> {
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
    pub(super) fn refuse_other_forcing(&self, wet: &[Range<usize>], is_restored: bool) -> Result {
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

    pub(super) fn surface_pressure(&self, wet: &[Range<usize>]) -> Result<Array1<f64>> {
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
