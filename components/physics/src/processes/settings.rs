//! All that a run chooses, put together from the settings of its parts.

use super::columns::ColumnSettings;
use super::momentum::{MomentumSettings, pressure_gradient};
use super::prescribed::{self, Prescribed};
use super::sources::SourceSettings;
use super::transport::{ThicknessTerms, TracerTerms, terms};
use super::{Damping, PressureForce};
use crate::Input;
use crate::eos::{self, Eos};
use crate::stepping::{self, BarotropicStepper, STEPPER, Splitting, Stepper, TIME_STEP};
use omega_keys::{ANY_COUNT, AnyKey, Conflict, Conflicts, Flag, Reader, Whole, keys};
use std::num::NonZeroU32;

pub const MOST_TRACERS: usize = 1000;

keys! { KEYS;
    HALO_WIDTH: u32 = "Decomp.HaloWidth", Whole(0, 64), ["3"], "The width of the halo, in cells. A value below 3 counts as 3, and a wider halo is exchanged less often";
    TIME_LEVELS: NonZeroU32 = "State.NTimeLevels", ANY_COUNT, ["2"], "No effect, as in Omega";
    ABORT_ON_RANGE: bool = "State.Validation.AbortOnOOB", Flag, ["false"], "Stop, rather than warn, when thickness, kinetic energy, temperature, salinity or the Courant number of bounded tracers leaves its range";
    ABORT_ON_NAN: bool = "State.Validation.AbortOnNan", Flag, ["true"], "Stop, rather than warn, on NaN, infinity or a negative thickness";
}

/// Everything that decides the answer, apart from the input data.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub stepper: Stepper,
    /// Δt, in s.
    pub time_step: f64,
    pub splitting: Splitting,
    pub eos: Eos,
    pub thickness: ThicknessTerms,
    pub tracers: TracerTerms,
    pub momentum: MomentumSettings,
    pub sources: SourceSettings,
    pub columns: ColumnSettings,
    pub prescribed: Prescribed,
    pub validation: Validation,
    /// The least width of the halo, in cells. A wider one is exchanged less often. It changes no answer.
    pub halo_width: usize,
}

/// Which findings of the check after each step stop the run. The others are returned as warnings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Validation {
    /// NaN, infinity or a negative thickness.
    pub abort_on_nan: bool,
    pub abort_on_out_of_range: bool,
}

impl Settings {
    /// The keys of the model and of all its processes.
    pub fn keys() -> Vec<&'static dyn AnyKey> {
        let core = &[stepping::KEYS, KEYS, prescribed::KEYS, terms::KEYS];
        [core, MomentumSettings::KEYS, SourceSettings::KEYS, &[eos::KEYS], ColumnSettings::KEYS].concat().concat()
    }

    pub fn read(config: &mut Reader) -> Self {
        Self {
            stepper: config.get(&STEPPER),
            time_step: config.get(&TIME_STEP).seconds(),
            splitting: Splitting::read(config),
            eos: Eos::read(config),
            thickness: ThicknessTerms::read(config),
            tracers: TracerTerms::read(config),
            momentum: MomentumSettings::read(config),
            sources: SourceSettings::read(config),
            columns: ColumnSettings::read(config),
            prescribed: Prescribed::read(config),
            validation: Validation {
                abort_on_nan: config.get(&ABORT_ON_NAN),
                abort_on_out_of_range: config.get(&ABORT_ON_RANGE),
            },
            halo_width: config.get(&HALO_WIDTH) as usize,
        }
    }

    /// All that contradicts something else, in a run with these `tracers`.
    pub fn conflicts(&self, tracers: &[&str]) -> Vec<Conflict> {
        let mut conflicts = Conflicts::default();
        let is_positive = crate::is_number(self.time_step) && self.time_step > 0.0;
        conflicts.require(is_positive, &[TIME_STEP.path], "it must be positive");
        let count = format!("there are {} tracers, but the most is {MOST_TRACERS}", tracers.len());
        conflicts.require(tracers.len() <= MOST_TRACERS, &["Tracers"], count);
        self.eos.check(tracers, &mut conflicts);
        if self.splits() {
            conflicts.require(
                self.momentum.pressure_gradient != Some(PressureForce::SurfaceSlope),
                &[pressure_gradient::SURFACE_SLOPE.path],
                "SplitExplicitRK2 needs it to be false; PressureGradTendencyEnable includes the surface slope",
            );
            self.splitting.barotropic.check(self.time_step, &mut conflicts);
        }
        for check in [MomentumSettings::check, SourceSettings::check, ColumnSettings::check] {
            check(self, tracers, &mut conflicts);
        }
        conflicts.0
    }

    /// The damping rates of all processes, on this rank's cells.
    pub(crate) fn dampings(&self, input: &Input) -> Vec<Damping> {
        let of_momentum = if self.computes_velocity() { self.momentum.dampings(input) } else { Vec::new() };
        [of_momentum, self.sources.dampings(input), self.columns.dampings(input)].concat()
    }

    /// The rings of cells that a rank's mesh needs around its own. The tendencies read two, and a third gives the edges
    /// of the second.
    pub fn halo_rings(&self) -> usize {
        self.halo_width.max(3)
    }

    pub fn computes_velocity(&self) -> bool {
        self.prescribed.velocity.is_none()
    }

    pub(crate) fn takes_passes(&self) -> bool {
        matches!(self.stepper, Stepper::SplitExplicitRK2 | Stepper::UnsplitRK2)
    }

    /// Whether there is a barotropic step. A prescribed velocity needs none.
    pub fn splits(&self) -> bool {
        self.stepper == Stepper::SplitExplicitRK2 && self.computes_velocity()
    }

    /// Whether the depth-mean velocity is part of the state. It then differs from the mean of the layers by what the
    /// last vertical mixing did.
    pub fn keeps_barotropic_velocity(&self) -> bool {
        let Splitting { barotropic, reinitialise, .. } = self.splitting;
        self.splits() && matches!(barotropic, BarotropicStepper::Subcycled { .. }) && !reinitialise
    }

    /// Whether the surface both drives the flow and follows it.
    pub(crate) fn has_gravity_waves(&self) -> bool {
        let is_free = self.prescribed == Prescribed::default();
        is_free && self.momentum.pressure_gradient.is_some() && self.thickness.horizontal_advection
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::read(&mut Reader::default())
    }
}
