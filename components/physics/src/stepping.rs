//! The choice of the stepper, and of how the split stepper takes its barotropic step.

use omega_calendar::Interval;
use omega_keys::Real::{Fraction, NonNegative, Positive};
use omega_keys::{ANY_COUNT, Choice, Conflicts, CountTo, Duration, Flag, Kind, OrNone, Reader, Text, Whole, keys};
use omega_solver::{Algorithm, Method, Preconditioner};
use std::num::NonZeroU32;

keys! { KEYS;
    STEPPER: Stepper = "TimeIntegration.TimeStepper", STEPPERS, ["RungeKutta4"], "The time-stepping scheme. SplitExplicitRK2 allows far longer steps than the others";
    TIME_STEP: Interval = "TimeIntegration.TimeStep", Duration, ["0000_00:10:00"], "The length of every step";

    BAROTROPIC_STEPPER: String = "TimeIntegration.ModeSplitShare.BtrTimeStepper", Text("Predictor-Corrector or Implicit"), ["Predictor-Corrector"], "The barotropic step of SplitExplicitRK2: by substeps, or semi-implicit, which is faster and damps less";
    BAROTROPIC_STEP: Option<Interval> = "TimeIntegration.ModeSplitShare.BtrTimeStep", OrNone(Duration), ["none"], "The longest substep, which must be stable and below TimeStep. With none, each step takes as few substeps as are stable";
    SPLIT_PASSES: NonZeroU32 = "TimeIntegration.ModeSplitShare.NTimeStepIteration", CountTo(100), ["2"], "The passes in a step of SplitExplicitRK2 or UnsplitRK2";
    CORIOLIS_PASSES: NonZeroU32 = "TimeIntegration.ModeSplitShare.NBclCoriolisIteration", CountTo(100), ["2"], "How often a split pass evaluates the Coriolis force on the layers";
    SPLIT_ANEW: bool = "TimeIntegration.ModeSplitShare.ReinitSplitVelocity", Flag, ["false"], "Starts each step's substeps from the mean of the layers' velocities, as Implicit always does";
    THETA: f64 = "TimeIntegration.ModeSplitShare.Barotropic.Theta", Fraction, ["0.55"], "The weight of the new time, which must be at least 0.5. With 0.5 the step is of second order, but damps nothing";
    LINEAR_SOLVER: Algorithm = "TimeIntegration.ModeSplitShare.Barotropic.LinearSolver", ALGORITHMS, ["Chebyshev"], "The solver of the implicit step";
    PRECONDITIONER: Preconditioner = "TimeIntegration.ModeSplitShare.Barotropic.Preconditioner", PRECONDITIONERS, ["Jacobi"], "Its preconditioner. Only None and Jacobi give the same bits on any number of ranks";
    BLOCK_SIZE: u32 = "TimeIntegration.ModeSplitShare.Barotropic.BlockSize", Whole(2, 32), ["8"], "The cells in a block of BlockJacobi";
    SPARSITY_POWER: u32 = "TimeIntegration.ModeSplitShare.Barotropic.SparsityPower", Whole(1, 3), ["1"], "The rings of neighbours in the pattern of ISAI";
    RELATIVE_TOLERANCE: Option<f64> = "TimeIntegration.ModeSplitShare.Barotropic.RelTolerance", OrNone(Positive("")), ["none"], "The fraction of its residual that a solve may leave. One too loose to be stable is refused, and with none a stable one is chosen";
    ABSOLUTE_TOLERANCE: f64 = "TimeIntegration.ModeSplitShare.Barotropic.AbsTolerance", NonNegative("m"), ["0.0"], "A solve also ends once its residual, as a height of the surface, is below this. At most 0.01";
    MAX_ITERATIONS: Option<NonZeroU32> = "TimeIntegration.ModeSplitShare.Barotropic.MaxIterations", OrNone(ANY_COUNT), ["none"], "A solve that needs more stops the run. With none, the cap grows with the Courant number";
}

pub const STEPPERS: Choice<Stepper> = Choice(&[
    ("Forward-Backward", Stepper::ForwardBackward),
    ("RungeKutta2", Stepper::RungeKutta2),
    ("RungeKutta4", Stepper::RungeKutta4),
    ("SplitExplicitRK2", Stepper::SplitExplicitRK2),
    ("UnsplitRK2", Stepper::UnsplitRK2),
]);

const IS_IMPLICIT: Choice<bool> = Choice(&[("Predictor-Corrector", false), ("Implicit", true)]);

const ALGORITHMS: Choice<Algorithm> = Choice(&[
    ("Chebyshev", Algorithm::Chebyshev),
    ("PCG", Algorithm::ConjugateGradients),
    ("BiCGStab", Algorithm::BiCgStab),
]);

/// The size and the power are placeholders, which the keys BlockSize and SparsityPower replace.
const PRECONDITIONERS: Choice<Preconditioner> = Choice(&[
    ("None", Preconditioner::None),
    ("Jacobi", Preconditioner::Jacobi),
    ("BlockJacobi", Preconditioner::BlockJacobi { size: 0 }),
    ("IC", Preconditioner::IncompleteCholesky),
    ("ICT", Preconditioner::ThresholdCholesky),
    ("ISAI", Preconditioner::ApproximateInverse { power: 0 }),
    ("Multigrid", Preconditioner::Multigrid),
]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stepper {
    ForwardBackward,
    RungeKutta2,
    RungeKutta4,
    /// The two-pass scheme, with surface gravity waves in a separate barotropic step.
    SplitExplicitRK2,
    /// The two-pass scheme without a barotropic step.
    UnsplitRK2,
}

/// The choices of the two-pass steppers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Splitting {
    pub passes: NonZeroU32,
    /// How often a split pass evaluates the Coriolis force on the layers.
    pub coriolis_repeats: NonZeroU32,
    /// Whether subcycling starts each step from the mean of the layers' velocities, and not from where it ended.
    pub reinitialise: bool,
    pub barotropic: BarotropicStepper,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BarotropicStepper {
    /// `step` is the longest substep in s. With `None`, a stable one is chosen.
    Subcycled {
        step: Option<f64>,
    },
    Implicit(ImplicitStep),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImplicitStep {
    /// θ, the weight of the new time, from ½ to 1.
    pub theta: f64,
    pub method: Method,
    /// With `None`, a tolerance that keeps the step stable is chosen.
    pub relative_tolerance: Option<f64>,
    /// In m of surface height.
    pub absolute_tolerance: f64,
    /// With `None`, the limit grows with the Courant number.
    pub max_iterations: Option<usize>,
}

impl Splitting {
    pub(crate) fn read(config: &mut Reader) -> Self {
        let (implicit, mut is_implicit) = (ImplicitStep::read(config), false);
        // Only the split stepper checks BtrTimeStepper: the others ignore its value, even an unknown one.
        if config.get(&STEPPER) == Stepper::SplitExplicitRK2 {
            let key = &[BAROTROPIC_STEPPER.path];
            match IS_IMPLICIT.parse(&config.get(&BAROTROPIC_STEPPER)) {
                Ok(choice) => {
                    is_implicit = choice;
                    let remark = "the keys under Barotropic have no effect unless it is Implicit";
                    config.warnings.require(is_implicit || implicit == ImplicitStep::default(), key, remark);
                }
                Err(problem) => config.errors.require(false, key, problem),
            }
        }
        let step = config.get(&BAROTROPIC_STEP).map(Interval::seconds);
        Self {
            passes: config.get(&SPLIT_PASSES),
            coriolis_repeats: config.get(&CORIOLIS_PASSES),
            reinitialise: config.get(&SPLIT_ANEW),
            barotropic: if is_implicit {
                BarotropicStepper::Implicit(implicit)
            } else {
                BarotropicStepper::Subcycled { step }
            },
        }
    }
}

impl BarotropicStepper {
    pub(crate) fn check(self, time_step: f64, conflicts: &mut Conflicts) {
        match self {
            Self::Subcycled { step } => conflicts.require(
                step.is_none_or(|step| step > 0.0 && step < time_step),
                &[BAROTROPIC_STEP.path, TIME_STEP.path],
                "it must be positive, and shorter than TimeStep",
            ),
            Self::Implicit(step) => {
                conflicts.require((0.5..=1.0).contains(&step.theta), &[THETA.path], "it must be from 0.5 to 1");
                conflicts.require(
                    step.absolute_tolerance <= 0.01,
                    &[ABSOLUTE_TOLERANCE.path],
                    "it may be at most 0.01 m, since gravity waves grow unchecked until they exceed it",
                );
            }
        }
    }
}

impl ImplicitStep {
    fn read(config: &Reader) -> Self {
        let (size, power) = (config.get(&BLOCK_SIZE) as usize, config.get(&SPARSITY_POWER) as usize);
        let preconditioner = match config.get(&PRECONDITIONER) {
            Preconditioner::BlockJacobi { .. } => Preconditioner::BlockJacobi { size },
            Preconditioner::ApproximateInverse { .. } => Preconditioner::ApproximateInverse { power },
            other => other,
        };
        Self {
            theta: config.get(&THETA),
            method: Method { algorithm: config.get(&LINEAR_SOLVER), preconditioner },
            relative_tolerance: config.get(&RELATIVE_TOLERANCE),
            absolute_tolerance: config.get(&ABSOLUTE_TOLERANCE),
            max_iterations: config.get(&MAX_ITERATIONS).map(|count| count.get() as usize),
        }
    }

    /// The greatest f Δt at which the sweeps of the Coriolis force are stable.
    pub(crate) fn greatest_turn(&self) -> f64 {
        if self.theta > 0.6 { 0.5 } else { 1.0 }
    }
}

impl Default for ImplicitStep {
    fn default() -> Self {
        Self::read(&Reader::default())
    }
}
