//! Which variables of MPAS-Ocean are tracers.

use super::{Files, RESTING_THICKNESS, THICKNESS, is_among};
use crate::cf::{Role, Variable};
use crate::fields::CELL_LAYER;
use crate::{Catalogue, Result};
use omega_physics::{SALINITY, TEMPERATURE, Tracer};
use std::ops::Range;

/// Omega's names, and MPAS-Ocean's.
pub(super) const RENAMED_TRACERS: [(&str, &str); 5] = [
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

impl Files {
    /// Reads the tracers. If the files lack the restoring target of one, its top layer is taken.
    pub(super) fn tracers(&self, wet: &[Range<usize>], notes: &mut Vec<String>) -> Result<Vec<Tracer>> {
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
}

/// Its dimensions may be in any order, and there may be others.
fn is_on_cells_and_layers(variable: &Variable) -> bool {
    variable.holds_numbers() && [Role::Cells, Role::Layers].into_iter().all(|role| variable.length(role).is_some())
}
