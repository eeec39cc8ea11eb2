//! Times each solver with each preconditioner on an ocean with coasts, beside hypre.

mod options;
mod report;

pub use options::Options;
pub use report::Report;

use crate::{Error, Ranks, Result};
use exec_space::{Field, KernelProfile, Precision, Space};
use omega_hypre::Hypre;
use omega_mesh::Cell;
use omega_solver::{Lattice, Matrix, Method, Plan, Stopping};
use std::time::Instant;

/// One method at one Courant number. Its times are the best of the repeats.
#[derive(Clone, Debug, Default)]
struct Trial {
    courant: f64,
    solver: String,
    preconditioner: String,
    iterations: usize,
    set_up: f64,
    solve: f64,
    /// Unknown for hypre.
    bytes: Option<f64>,
    /// The reduction of the residual's Euclidean norm as the host finds it, for the comparison with hypre.
    reduction: Option<f64>,
    kernels: Vec<KernelProfile>,
}

struct Equation<'a> {
    options: &'a Options,
    ranks: &'a Ranks,
    matrix: Matrix,
    rhs: &'a [f64],
}

fn refusal(error: impl ToString) -> Error {
    Error::Config(error.to_string())
}

/// Collective.
pub fn bench(options: &Options, mut space: Space, ranks: &Ranks) -> Result<Report> {
    let lattice = Lattice::new(&space, options.size).map_err(refusal)?;
    let hypre = options.wants_hypre().then(|| {
        if space.assignment().is_some() || space.precision() != Precision::F64 {
            return Err("it is compared on the CPU in double precision only".into());
        }
        Hypre::load().and_then(|hypre| Ok((hypre.start(ranks)?, hypre)))
    });
    let yardstick = hypre.as_ref().and_then(|hypre| hypre.as_ref().ok()).map(|(_, hypre)| hypre);
    let mut trials = Vec::new();
    for &courant in &options.courant {
        let (matrix, cells) = lattice.matrix(courant, ranks.rank(), ranks.count());
        let rhs = Vec::from_iter(cells.iter().zip(&matrix.areas).map(|(&cell, area)| area * lattice.forcing(cell)));
        let domain = space.domain("cells", 1, std::iter::repeat_n(0..1, rhs.len()))?;
        let field = space.field_from("rhs", &domain, |row, _| rhs[row])?;
        let equation = Equation { options, ranks, matrix, rhs: &rhs };
        for method in options.methods() {
            let ours = || space.batch(|space| equation.ours(space, &field, method, yardstick.is_some()));
            trials.push(Trial { courant, ..best_of(options.repeat, ours)? });
        }
        for (hypre, aggressive) in yardstick.into_iter().flat_map(|hypre| [(hypre, 0), (hypre, 1)]) {
            trials.push(Trial { courant, ..best_of(options.repeat, || equation.theirs(hypre, aggressive))? });
        }
    }
    let hypre = hypre.map(|hypre| hypre.map_or_else(|cause| format!("left out: {cause}"), |(version, _)| version));
    let (device, cells, tolerance) = (space.name(), lattice.cells(), options.tolerance);
    Ok(Report { device, ranks: ranks.count(), cells, tolerance, hypre, trials })
}

fn best_of(repeats: u32, mut trial: impl FnMut() -> Result<Trial>) -> Result<Trial> {
    (1..repeats).try_fold(trial()?, |best, _| {
        trial().map(|next| Trial { set_up: next.set_up.min(best.set_up), solve: next.solve.min(best.solve), ..next })
    })
}

impl Equation<'_> {
    fn ours(&self, space: &mut Space, rhs: &Field<Cell>, method: Method, compares: bool) -> Result<Trial> {
        let Self { options, ranks, matrix, .. } = self;
        let allow_round_off = space.precision() == Precision::F32;
        let (stopping, started) =
            (Stopping { allow_round_off, ..Stopping::relative(options.tolerance) }, Instant::now());
        let plan = Plan::new(space, matrix, method, ranks).map_err(refusal)?;
        let bytes = plan.bytes(space);
        let mut solver = plan.build(space).map_err(refusal)?;
        space.fence()?;
        let set_up = ranks.largest(started.elapsed().as_secs_f64());
        if space.assignment().is_some() {
            // Two iterations compile every kernel. That they reach their cap does not matter.
            solver.solve(space, rhs, Stopping { max_iterations: Some(2), ..stopping }).ok();
        }
        let started = Instant::now();
        let iterations = solver.solve(space, rhs, stopping).map_err(refusal)?.iterations;
        let solve = ranks.largest(started.elapsed().as_secs_f64());
        let y = compares.then(|| space.mirror(solver.solution())).transpose()?;
        if options.profile {
            space.start_profile();
            solver.solve(space, rhs, stopping).map_err(refusal)?;
            space.fence()?;
        }
        Ok(Trial {
            solver: method.algorithm.to_string(),
            preconditioner: method.preconditioner.to_string(),
            iterations,
            set_up,
            solve,
            bytes: Some(ranks.tally(bytes as f64).sum()),
            reduction: y.map(|y| self.reduction(&Vec::from_iter(y))),
            kernels: space.profile(),
            ..Trial::default()
        })
    }

    /// The areas are all the same, so hypre's norm is that of our Krylov methods.
    fn theirs(&self, hypre: &Hypre, aggressive: u8) -> Result<Trial> {
        let outcome =
            hypre.solve(self.ranks, (&self.matrix, self.rhs), self.options.tolerance, aggressive).map_err(refusal)?;
        Ok(Trial {
            solver: "hypre".into(),
            preconditioner: if aggressive > 0 { "BoomerAMG:aggressive" } else { "BoomerAMG" }.into(),
            iterations: outcome.iterations,
            set_up: outcome.set_up.as_secs_f64(),
            solve: outcome.solve.as_secs_f64(),
            reduction: Some(self.reduction(&outcome.y)),
            ..Trial::default()
        })
    }

    fn reduction(&self, y: &[f64]) -> f64 {
        let Matrix { areas, couplings, .. } = &self.matrix;
        let flux = |i: usize| couplings[i].iter().map(|&(j, coupling)| coupling * (y[i] - y[j as usize])).sum::<f64>();
        let squares = (0..y.len()).map(|i| (self.rhs[i] - areas[i] * y[i] - flux(i)).powi(2)).sum::<f64>();
        (squares / self.rhs.iter().map(|value| value * value).sum::<f64>()).sqrt()
    }
}
