//! Times each solver with each preconditioner on an ocean with coasts, beside hypre.

mod options;
mod report;

pub use options::Options;
pub use report::Report;

use exec_space::{Field, KernelProfile, Precision, Space};
use omega_driver::{Error, Ranks, Result};
use omega_hypre::Hypre;
use omega_mesh::Cell;
use omega_solver::{Algorithm, Lattice, Matrix, Method, Preconditioner, Setup, Solver, Stopping};
use std::collections::VecDeque;
use std::io::Write;
use std::time::Instant;

/// One method at one Courant number. Its times are the best of the repeats.
#[derive(Clone, Debug, Default)]
struct Measurement {
    courant: f64,
    solver: String,
    preconditioner: String,
    iterations: usize,
    set_up: f64,
    solve: f64,
    /// The solver's memory, which is not known for hypre.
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
    /// The right-hand side on the space.
    field: Field<Cell>,
    /// Whether hypre also solves it.
    compares: bool,
}

fn refusal(error: impl ToString) -> Error {
    Error::Usage(error.to_string())
}

/// The root writes each row of the `table` as soon as it is known. Collective.
pub fn bench(options: &Options, mut space: Space, ranks: &Ranks, table: &mut (dyn Write + Send)) -> Result<Report> {
    let lattice = Lattice::new(&space, options.size).map_err(refusal)?;
    let hypre = options.wants_hypre().then(|| {
        if space.assignment().is_some() || space.precision() != Precision::F64 {
            return Err("it is compared on the CPU in double precision only".into());
        }
        Hypre::load().and_then(|hypre| Ok((hypre.start(ranks)?, hypre)))
    });
    let loaded = hypre.as_ref().and_then(|hypre| hypre.as_ref().ok()).map(|(_, hypre)| hypre);
    let version = hypre.as_ref().map(|hypre| match hypre {
        Ok((version, _)) => version.clone(),
        Err(cause) => format!("left out: {cause}"),
    });
    let (device, cells, tolerance) = (space.name(), lattice.cells(), options.tolerance);
    let mut report =
        Report { device, ranks: ranks.count(), cells, tolerance, hypre: version, measurements: Vec::new() };
    // A reader that has gone is no reason to stop.
    let mut show = |text: String| drop(ranks.is_root().then(|| table.write_all(text.as_bytes())));
    show(report.heading());
    for &courant in &options.courant {
        let (matrix, cells) = lattice.matrix(&space, courant, ranks.rank(), ranks.count());
        let domain = space.domain("cells", 1, std::iter::repeat_n(0..1, cells.len()))?;
        let forcing = |row: usize| matrix.areas[row] * lattice.forcing(cells[row]);
        let field = space.field_from("rhs", &domain, |row, _| forcing(row))?;
        let compares = loaded.is_some();
        let rhs = Vec::from_iter((0..if compares { cells.len() } else { 0 }).map(forcing));
        let equation = Equation { options, ranks, matrix, rhs: &rhs, field, compares };
        let mut record = |measurement: Measurement| {
            let measurement = Measurement { courant, ..measurement };
            show(report.row(&measurement));
            report.measurements.push(measurement);
        };
        // Algorithms share a preconditioner, but beside hypre each starts as cold as it does.
        let algorithms = options.algorithms();
        for &preconditioner in &options.preconditioner {
            for algorithms in algorithms.chunks(if compares { 1 } else { usize::MAX }) {
                best_of(options.repeat, &mut record, |found| {
                    space.batch(|space| equation.ours(space, preconditioner, algorithms, found))
                })?;
            }
        }
        for (hypre, aggressive) in loaded.into_iter().flat_map(|hypre| [(hypre, 0), (hypre, 1)]) {
            best_of(options.repeat, &mut record, |found| equation.theirs(hypre, aggressive).map(found))?;
        }
    }
    Ok(report)
}

/// Takes each measurement as it ends.
type Sink<'a> = &'a mut (dyn FnMut(Measurement) + Send);

/// Repeats a `series` of measurements. In the last round, each is recorded with its best times.
fn best_of(repeats: u32, record: Sink, mut series: impl FnMut(Sink) -> Result) -> Result {
    let mut earlier = VecDeque::<Measurement>::new();
    (1..=repeats).try_for_each(|round| {
        series(&mut |mut measurement| {
            if let Some(best) = (round > 1).then(|| earlier.pop_front()).flatten() {
                (measurement.set_up, measurement.solve) =
                    (measurement.set_up.min(best.set_up), measurement.solve.min(best.solve));
            }
            if round < repeats { earlier.push_back(measurement) } else { record(measurement) }
        })
    })
}

impl Equation<'_> {
    /// The preconditioner is built once, and that time is part of each algorithm's set-up.
    fn ours(&self, space: &mut Space, preconditioner: Preconditioner, algorithms: &[Algorithm], found: Sink) -> Result {
        let Self { ranks, matrix, .. } = self;
        // BiCGStab has no set-up of its own.
        let (method, started) = (Method { algorithm: Algorithm::BiCgStab, preconditioner }, Instant::now());
        let setup = Setup::new(space, matrix, method, ranks).map_err(refusal)?;
        let bytes = Vec::from_iter(algorithms.iter().map(|&algorithm| setup.bytes_with(space, algorithm)));
        let mut solver = setup.build(space).map_err(refusal)?;
        space.fence()?;
        let shared = started.elapsed();
        // This includes the dot product, which PCG takes only near its end.
        self.compile(space, &mut solver);
        for (&algorithm, bytes) in algorithms.iter().zip(bytes) {
            let started = Instant::now();
            solver = solver.with_algorithm(space, matrix, algorithm).map_err(refusal)?;
            space.fence()?;
            found(Measurement {
                solver: algorithm.to_string(),
                preconditioner: preconditioner.to_string(),
                set_up: ranks.largest((shared + started.elapsed()).as_secs_f64()),
                bytes: Some(ranks.tally(bytes as f64).sum()),
                ..self.solve(space, &mut solver)?
            });
        }
        Ok(())
    }

    fn stopping(&self, space: &Space) -> Stopping {
        Stopping { allow_round_off: space.precision() == Precision::F32, ..Stopping::relative(self.options.tolerance) }
    }

    /// On a device, three iterations compile the kernels. That they reach their cap does not matter.
    fn compile(&self, space: &mut Space, solver: &mut Solver) {
        if space.assignment().is_some() {
            solver.solve(space, &self.field, Stopping { max_iterations: Some(3), ..self.stopping(space) }).ok();
        }
    }

    fn solve(&self, space: &mut Space, solver: &mut Solver) -> Result<Measurement> {
        let Self { options, ranks, field: rhs, compares, .. } = self;
        let stopping = self.stopping(space);
        self.compile(space, solver);
        let started = Instant::now();
        let iterations = solver.solve(space, rhs, stopping).map_err(refusal)?.iterations;
        let solve = ranks.largest(started.elapsed().as_secs_f64());
        let y = compares.then(|| space.mirror(solver.solution())).transpose()?;
        if options.profile {
            space.start_profile();
            solver.solve(space, rhs, stopping).map_err(refusal)?;
            space.fence()?;
        }
        let reduction = y.map(|y| self.reduction(&Vec::from_iter(y)));
        Ok(Measurement { iterations, solve, reduction, kernels: space.profile(), ..Measurement::default() })
    }

    /// The areas are all the same, so hypre's norm is that of our Krylov methods.
    fn theirs(&self, hypre: &Hypre, aggressive: u8) -> Result<Measurement> {
        let outcome =
            hypre.solve(self.ranks, &self.matrix, self.rhs, self.options.tolerance, aggressive).map_err(refusal)?;
        Ok(Measurement {
            solver: "hypre".into(),
            preconditioner: if aggressive > 0 { "BoomerAMG:aggressive" } else { "BoomerAMG" }.into(),
            iterations: outcome.iterations,
            set_up: outcome.set_up.as_secs_f64(),
            solve: outcome.solve.as_secs_f64(),
            reduction: Some(self.reduction(&outcome.y)),
            ..Measurement::default()
        })
    }

    fn reduction(&self, y: &[f64]) -> f64 {
        let Matrix { areas, couplings, .. } = &self.matrix;
        let flux = |i: usize| couplings[i].iter().map(|&(j, coupling)| coupling * (y[i] - y[j as usize])).sum::<f64>();
        let squares = (0..y.len()).map(|i| (self.rhs[i] - areas[i] * y[i] - flux(i)).powi(2)).sum::<f64>();
        (squares / self.rhs.iter().map(|value| value * value).sum::<f64>()).sqrt()
    }
}
