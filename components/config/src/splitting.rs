//! From the keys under `ModeSplitShare` to the model's [`Splitting`].

use crate::Result;
use crate::document::Scope;
use crate::keys::*;
use crate::kinds::{Choice, Kind};
use omega_physics::{Algorithm, BarotropicStepper, ImplicitStep, Method, Preconditioner, Splitting, Stepper};

const IS_IMPLICIT: Choice<bool> = Choice(&[("Predictor-Corrector", false), ("Implicit", true)]);

pub const ALGORITHMS: Choice<Algorithm> = Choice(&[
    ("Chebyshev", Algorithm::Chebyshev),
    ("PCG", Algorithm::ConjugateGradients),
    ("BiCGStab", Algorithm::BiCgStab),
]);

/// Other keys give the size and the power.
pub const PRECONDITIONERS: Choice<Preconditioner> = Choice(&[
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
