//! The keys under `ModeSplitShare`, as the model's [`Splitting`].

use crate::Result;
use crate::document::Scope;
use crate::key::{Kind, keys};
use crate::kinds::Real::{Fraction, NonNegative, Positive};
use crate::kinds::*;
use crate::time::STEPPER;
use omega_calendar::Interval;
use omega_physics::{Algorithm, BarotropicStepper, ImplicitStep, Method, Preconditioner, Splitting, Stepper};
use std::num::NonZeroU32;

keys! { KEYS;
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

const IS_IMPLICIT: Choice<bool> = Choice(&[("Predictor-Corrector", false), ("Implicit", true)]);

const ALGORITHMS: Choice<Algorithm> = Choice(&[
    ("Chebyshev", Algorithm::Chebyshev),
    ("PCG", Algorithm::ConjugateGradients),
    ("BiCGStab", Algorithm::BiCgStab),
]);

/// Other keys give the size and the power.
const PRECONDITIONERS: Choice<Preconditioner> = Choice(&[
    ("None", Preconditioner::None),
    ("Jacobi", Preconditioner::Jacobi),
    ("BlockJacobi", Preconditioner::BlockJacobi { size: 0 }),
    ("IC", Preconditioner::IncompleteCholesky),
    ("ICT", Preconditioner::ThresholdCholesky),
    ("ISAI", Preconditioner::ApproximateInverse { power: 0 }),
    ("Multigrid", Preconditioner::Multigrid),
]);

pub fn splitting(config: &Scope, warnings: &mut Vec<String>) -> Result<Splitting> {
    let preconditioner = match config.get(&PRECONDITIONER)? {
        Preconditioner::BlockJacobi { .. } => Preconditioner::BlockJacobi { size: config.get(&BLOCK_SIZE)? as usize },
        Preconditioner::ApproximateInverse { .. } => {
            Preconditioner::ApproximateInverse { power: config.get(&SPARSITY_POWER)? as usize }
        }
        other => other,
    };
    let implicit = ImplicitStep {
        theta: config.get(&THETA)?,
        method: Method { algorithm: config.get(&LINEAR_SOLVER)?, preconditioner },
        relative_tolerance: config.get(&RELATIVE_TOLERANCE)?,
        absolute_tolerance: config.get(&ABSOLUTE_TOLERANCE)?,
        max_iterations: config.get(&MAX_ITERATIONS)?.map(|count| count.get() as usize),
    };
    let splits = config.get(&STEPPER)? == Stepper::SplitExplicitRK2;
    // The other steppers pass over any name.
    let is_implicit = splits
        && IS_IMPLICIT
            .parse(&config.get(&BAROTROPIC_STEPPER)?)
            .map_err(|problem| config.error(&BAROTROPIC_STEPPER, problem))?;
    let barotropic = if is_implicit {
        BarotropicStepper::Implicit(implicit)
    } else {
        if splits && implicit != ImplicitStep::default() {
            warnings.push(
                config.remark(&BAROTROPIC_STEPPER, "the keys under Barotropic have no effect unless it is Implicit"),
            );
        }
        BarotropicStepper::Subcycled { step: config.get(&BAROTROPIC_STEP)?.map(|step| step.seconds()) }
    };
    let (passes, coriolis_repeats) = (config.get(&SPLIT_PASSES)?, config.get(&CORIOLIS_PASSES)?);
    Ok(Splitting { passes, coriolis_repeats, reinitialise: config.get(&SPLIT_ANEW)?, barotropic })
}
