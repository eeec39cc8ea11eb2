//! What must hold of the settings, whatever the ocean.

use crate::{BarotropicStepper, BottomDrag, Eos, PressureForce, SALINITY, Settings, TEMPERATURE, is_number};

pub const MOST_TRACERS: usize = 1000;
/// Each pass is a phase of a kernel.
pub const MOST_SMOOTHING_PASSES: usize = 100;

const TIME_STEP: &str = "TimeIntegration.TimeStep";

/// Settings that are out of range, or contradict each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// Those that take part, as in Omega's config. The problem reads right after any of them.
    pub keys: &'static [&'static str],
    pub problem: String,
}

impl Settings {
    /// All that is wrong with the settings, in a run with these `tracers`.
    pub fn conflicts(&self, tracers: &[&str]) -> Vec<Conflict> {
        let mut conflicts = Vec::new();
        let mut require = |holds: bool, keys, problem: &str| {
            conflicts.extend((!holds).then(|| Conflict { keys, problem: problem.into() }));
        };
        let positive = |value: f64| is_number(value) && value > 0.0;
        require(positive(self.time_step), &[TIME_STEP], "it must be positive");
        let count = format!("there are {} tracers, but the most is {MOST_TRACERS}", tracers.len());
        require(tracers.len() <= MOST_TRACERS, &["Tracers"], &count);
        for name in [TEMPERATURE, SALINITY] {
            require(
                self.eos == Eos::Constant || tracers.contains(&name),
                &["Eos.EosType", "Tracers"],
                &format!("any equation of state but the constant one needs the tracer {name}"),
            );
        }
        require(
            self.mixing.velocity || !matches!(self.momentum.bottom_drag, Some(BottomDrag::Implicit(_))),
            &[
                "Tendencies.BottomDragTendency.Mode",
                "Tendencies.VelVertMixTendencyEnable",
                "Tendencies.BottomDragTendency.Enable",
            ],
            "implicit bottom drag needs Tendencies.VelVertMixTendencyEnable; switch that on, or under \
             BottomDragTendency make the Mode Explicit or switch the drag off",
        );
        if self.splits() {
            require(
                self.momentum.pressure != Some(PressureForce::SurfaceSlope),
                &["Tendencies.SSHTendencyEnable"],
                "SplitExplicitRK2 needs it to be false; PressureGradTendencyEnable includes the surface slope",
            );
            match self.splitting.barotropic {
                BarotropicStepper::Subcycled { step } => require(
                    step.is_none_or(|step| positive(step) && step < self.time_step),
                    &["TimeIntegration.ModeSplitShare.BtrTimeStep", TIME_STEP],
                    "it must be positive, and shorter than TimeStep",
                ),
                BarotropicStepper::Implicit(step) => {
                    require(
                        (0.5..=1.0).contains(&step.theta),
                        &["TimeIntegration.ModeSplitShare.Barotropic.Theta"],
                        "it must be from 0.5 to 1",
                    );
                    require(
                        step.absolute_tolerance <= 0.01,
                        &["TimeIntegration.ModeSplitShare.Barotropic.AbsTolerance"],
                        "it may be at most 0.01 m, since gravity waves grow unchecked until they exceed it",
                    );
                }
            }
        }
        if let Some(restoring) = &self.tracers.restoring {
            let keys = &["SurfaceRestoring.TracersToRestore", "Tendencies.SurfaceTracerRestoringEnable", "Tracers"];
            require(!restoring.tracers.is_empty(), keys, "restoring is on, so the list may not be empty");
            for name in restoring.tracers.iter().filter(|name| !tracers.contains(&name.as_str())) {
                require(
                    false,
                    keys,
                    &format!("{name} is to be restored, but is not among the tracers: {}", tracers.join(", ")),
                );
            }
        }
        if let Some(shear) = self.mixing.shear {
            require(positive(shear.critical_richardson), &["VertMix.Shear.RiCrit"], "it must be positive");
            require(
                shear.exponent == 0.0 || positive(shear.exponent),
                &["VertMix.Shear.Exponent"],
                "it must be at least 0",
            );
            let limit = format!("it may be at most {MOST_SMOOTHING_PASSES}");
            require(shear.smoothing_passes <= MOST_SMOOTHING_PASSES, &["VertMix.Shear.RiSmoothLoops"], &limit);
        }
        conflicts
    }
}
