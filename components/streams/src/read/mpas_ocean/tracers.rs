//! Which variables of MPAS-Ocean are tracers.

use super::{Files, RESTING_THICKNESS, THICKNESS};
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

/// The variables on cells and layers that are no tracers: these, and those whose names have one of these beginnings or
/// endings. Each follows from the state, or belongs to a scheme of MPAS-Ocean.
const DIAGNOSTICS: [&str; 3] = [
    "zMid zTop density pressure divergence viscosity montgomeryPotential lowFreqDivergence fractionAbsorbed",
    "timeMonthly timeDaily tend velocity vert relativeVorticity normalized kineticEnergy BruntVaisala RiTop bulkRichardson \
     unresolvedShear inSitu frazil layerThickness",
    "Thickness Density Mask Tend Tendency Flux Rate Value Coeff",
];

impl Files {
    /// A restoring target that the files lack is the top layer.
    pub(super) fn tracers(&self, wet: &[Range<usize>], notes: &mut Vec<String>) -> Result<Vec<Tracer>> {
        let (file, is_reserved) = (&self.0[0], Catalogue::reserved());
        let renamed = RENAMED_TRACERS.into_iter().filter_map(|(name, own)| Some((name, file.find(own)?.name.as_str())));
        let mut names = Vec::from_iter(renamed);
        let is_other = |variable: &&Variable| {
            let mut taken = names.iter().map(|&(_, own)| own).chain([THICKNESS, RESTING_THICKNESS]);
            is_on_cells_and_layers(variable) && !taken.any(|own| own == variable.name)
        };
        let others = file.variables.iter().filter(is_other).map(|variable| variable.name.as_str());
        let (diagnostics, passive): (Vec<_>, Vec<_>) =
            others.partition(|name| is_diagnostic(name) || is_reserved(name));
        for (list, fate) in [(&passive, "taken as passive tracers"), (&diagnostics, "passed over as diagnostics")] {
            notes.extend(
                (!list.is_empty()).then(|| file.error(format_args!("{fate}: {}", list.join(", "))).to_string()),
            );
        }
        names.extend(passive.into_iter().map(|name| (name, name)));
        for (position, (name, own)) in names.iter().enumerate() {
            if let Some((_, twin)) = names[..position].iter().find(|(other, _)| other.eq_ignore_ascii_case(name)) {
                return Err(file.error(format!(
                    "both {twin} and {own} would be the tracer {name}; rename one, or use --leave-out"
                )));
            }
        }
        let tracer = |(name, own): (&str, &str)| {
            let (values, target) = (file.matrix(own, CELL_LAYER)?, format!("{own}SurfaceRestoringValue"));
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

fn is_on_cells_and_layers(variable: &Variable) -> bool {
    let roles = variable.axes.iter().map(|axis| axis.role).skip_while(|&role| role == Role::Time);
    variable.holds_numbers() && roles.eq([Role::Cells, Role::Layers])
}

fn is_diagnostic(name: &str) -> bool {
    let [mut whole, mut beginnings, mut endings] = DIAGNOSTICS.map(str::split_whitespace);
    whole.any(|listed| name == listed)
        || beginnings.any(|listed| name.starts_with(listed))
        || endings.any(|listed| name.ends_with(listed))
}
