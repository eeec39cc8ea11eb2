//! Times each solver with each preconditioner on an ocean with coasts, beside hypre.

mod report;

use exec_space::{Field, KernelProfile, Precision, Space};
use omega_driver::{Error, Ranks, Result};
use omega_hypre::Hypre;
use omega_mesh::Cell;
use omega_solver::{Algorithm, Lattice, Matrix, Method, Preconditioner, Solver, Stopping};
use omega_tools::within;
use report::{Kernel, Measurement, Report};
use std::io::Write;
use std::time::Instant;
use std::vec::IntoIter;

struct LinearSystem<'a> {
    options: &'a Options,
    ranks: &'a Ranks,
    matrix: Matrix,
    courant: f64,
    /// The number of cells on all ranks together.
    cells: usize,
    rhs: Field<Cell>,
    /// The right-hand side on the host, if hypre also solves it.
    host_rhs: Option<Vec<f64>>,
}

type Timings = Vec<Measurement>;

fn refusal(error: impl ToString) -> Error {
    Error::Usage(error.to_string())
}

/// The root prints the rows of the table as they become known. Returns the rest of the report. Collective.
pub fn bench(options: &Options, mut space: Space, ranks: &Ranks) -> Result<String> {
    let lattice = Lattice::new(&space, options.size).map_err(refusal)?;
    let (device, cells, tolerance) = (space.name(), lattice.cells(), options.tolerance);
    let mut report = Report { device, ranks: ranks.count(), cells, tolerance, ..Report::default() };
    let mut hypre = None;
    if options.wants_hypre() {
        (hypre, report.hypre) = match start_hypre(&space, ranks) {
            Ok((hypre, version)) => (Some(hypre), Some(version)),
            Err(cause) => (None, Some(format!("left out: {cause}"))),
        };
    }
    let table: &mut dyn Write = if options.json { &mut std::io::stderr() } else { &mut std::io::stdout() };
    // A reader that has gone is no reason to stop.
    let mut show = |text: String| drop(ranks.is_root().then(|| table.write_all(text.as_bytes())));
    show(report.heading());
    for &courant in &options.courant {
        let (matrix, rows) = lattice.matrix(&space, courant, ranks.rank(), ranks.count());
        let domain = space.domain("cells", 1, std::iter::repeat_n(0..1, rows.len()))?;
        let forcing = |row: usize| matrix.areas[row] * lattice.forcing(rows[row]);
        let rhs = space.field_from("rhs", &domain, |row, _| forcing(row))?;
        let host_rhs = hypre.as_ref().map(|_| (0..rows.len()).map(forcing).collect());
        let system = LinearSystem { options, ranks, matrix, courant, cells, rhs, host_rhs };
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for &preconditioner in &options.preconditioner {
            // Algorithms share a preconditioner, but beside hypre each starts as cold as it does.
            for algorithms in options.algorithms().chunks(if hypre.is_some() { 1 } else { usize::MAX }) {
                let measure = || space.batch(|space| system.time_own(space, preconditioner, algorithms));
                ours.extend(best_of(options.repeat, measure)?.inspect(|pair| show(pair.row())));
            }
        }
        if let Some(hypre) = &hypre {
            let measure = || (0..=1).map(|aggressive| system.time_hypre(hypre, aggressive)).collect();
            theirs.extend(best_of(options.repeat, measure)?.inspect(|pair| show(pair.row())));
        }
        report.against_hypre.extend(theirs.iter().filter_map(|pair| pair.speedup(&ours, tolerance)));
        report.pairs.extend(ours.into_iter().chain(theirs));
    }
    Ok(if options.json { format!("{:#}\n", serde_json::json!(report)) } else { report.conclusion() })
}

/// The library and its version, or why it is left out.
fn start_hypre(space: &Space, ranks: &Ranks) -> omega_hypre::Result<(Hypre, String)> {
    if space.assignment().is_some() || space.precision() != Precision::F64 {
        return Err("it is compared on the CPU in double precision only".into());
    }
    let hypre = Hypre::load()?;
    hypre.start(ranks).map(|version| (hypre, version))
}

/// Repeats some measurements, and keeps the best times of each.
fn best_of(repeats: u32, mut measure: impl FnMut() -> Result<Timings>) -> Result<IntoIter<Measurement>> {
    let mut best = measure()?;
    for _ in 1..repeats {
        for (best, next) in best.iter_mut().zip(measure()?) {
            let (set_up_ms, solve_ms) = (best.set_up_ms.min(next.set_up_ms), best.solve_ms.min(next.solve_ms));
            *best = Measurement { set_up_ms, solve_ms, ..next };
        }
    }
    Ok(best.into_iter())
}

impl LinearSystem<'_> {
    /// The preconditioner is built once, and that time is part of each algorithm's set-up.
    fn time_own(&self, space: &mut Space, preconditioner: Preconditioner, algorithms: &[Algorithm]) -> Result<Timings> {
        let Self { ranks, matrix, .. } = self;
        let (bytes_before, started, mut measurements) = (space.held_bytes() as f64, Instant::now(), Vec::new());
        // BiCGStab has no set-up of its own.
        let method = Method { algorithm: Algorithm::BiCgStab, preconditioner };
        let mut solver = Solver::new(space, matrix, method, ranks).map_err(refusal)?;
        space.fence()?;
        let shared = started.elapsed();
        // This includes the dot product, which PCG takes only near its end.
        self.compile(space, &mut solver);
        for &algorithm in algorithms {
            let started = Instant::now();
            solver.set_algorithm(space, matrix, algorithm).map_err(refusal)?;
            space.fence()?;
            let set_up_ms = 1e3 * ranks.largest((shared + started.elapsed()).as_secs_f64());
            let solved = self.solve(space, &mut solver)?;
            measurements.push(Measurement {
                solver: algorithm.to_string(),
                preconditioner: preconditioner.to_string(),
                set_up_ms,
                bytes_per_cell: Some(ranks.tally(space.held_bytes() as f64 - bytes_before).sum() / self.cells as f64),
                ..solved
            });
        }
        Ok(measurements)
    }

    fn stopping(&self, space: &Space) -> Stopping {
        Stopping { allow_round_off: space.precision() == Precision::F32, ..Stopping::relative(self.options.tolerance) }
    }

    /// On a device, three iterations compile the kernels. That they reach their cap does not matter.
    fn compile(&self, space: &mut Space, solver: &mut Solver) {
        if space.assignment().is_some() {
            solver.solve(space, &self.rhs, Stopping { max_iterations: Some(3), ..self.stopping(space) }).ok();
        }
    }

    fn solve(&self, space: &mut Space, solver: &mut Solver) -> Result<Measurement> {
        let Self { options, ranks, rhs, .. } = self;
        let stopping = self.stopping(space);
        self.compile(space, solver);
        let started = Instant::now();
        let iterations = solver.solve(space, rhs, stopping).map_err(refusal)?.iterations;
        let solve_ms = 1e3 * ranks.largest(started.elapsed().as_secs_f64());
        let y = self.host_rhs.as_ref().map(|_| space.mirror(solver.solution())).transpose()?;
        if options.profile {
            space.start_profile();
            solver.solve(space, rhs, stopping).map_err(refusal)?;
            space.fence()?;
        }
        let kernel = |KernelProfile { name, launches, seconds, bytes, .. }| Kernel {
            name,
            launches,
            ms: 1e3 * seconds,
            gb_per_s: 1e-9 * bytes as f64 / seconds,
        };
        let kernels = space.profile().into_iter().map(kernel).collect();
        let (courant, euclidean_reduction) = (self.courant, y.and_then(|y| self.reduction(&Vec::from_iter(y))));
        Ok(Measurement { courant, iterations, solve_ms, euclidean_reduction, kernels, ..Measurement::default() })
    }

    /// The areas are all the same, so hypre's norm is that of our Krylov methods.
    fn time_hypre(&self, hypre: &Hypre, aggressive: u8) -> Result<Measurement> {
        let rhs = self.host_rhs.as_deref().unwrap_or_default();
        let outcome =
            hypre.solve(self.ranks, &self.matrix, rhs, self.options.tolerance, aggressive).map_err(refusal)?;
        Ok(Measurement {
            courant: self.courant,
            solver: "hypre".into(),
            preconditioner: if aggressive > 0 { "BoomerAMG:aggressive" } else { "BoomerAMG" }.into(),
            iterations: outcome.iterations,
            set_up_ms: 1e3 * outcome.set_up.as_secs_f64(),
            solve_ms: 1e3 * outcome.solve.as_secs_f64(),
            euclidean_reduction: self.reduction(&outcome.y),
            ..Measurement::default()
        })
    }

    fn reduction(&self, y: &[f64]) -> Option<f64> {
        let (Matrix { areas, couplings, .. }, rhs) = (&self.matrix, self.host_rhs.as_ref()?);
        let flux = |i: usize| couplings[i].iter().map(|&(j, coupling)| coupling * (y[i] - y[j as usize])).sum::<f64>();
        let squares = (0..y.len()).map(|i| (rhs[i] - areas[i] * y[i] - flux(i)).powi(2)).sum::<f64>();
        Some((squares / rhs.iter().map(|value| value * value).sum::<f64>()).sqrt())
    }
}

#[derive(Clone, Debug, clap::Args)]
#[group(id = "solver options")]
pub struct Options {
    /// Hexagons along each side, of which about four fifths are wet
    #[arg(long, value_name = "N", default_value_t = 256)]
    size: u32,
    /// Courant numbers of the gravity wave where the ocean is deepest
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "14,42", value_parser = within(0.0, 1e3))]
    courant: Vec<f64>,
    /// The reduction of the residual
    #[arg(long, default_value = "1e-8", value_parser = within(1e-15, 0.1))]
    tolerance: f64,
    /// Which solvers; hypre brings its own preconditioner
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    #[arg(default_value = "Chebyshev,PCG,BiCGStab,hypre", value_parser = ["Chebyshev", "PCG", "BiCGStab", "hypre"])]
    solver: Vec<String>,
    /// Which preconditioners, with a block's size or a pattern's power after a colon
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_values_t = Preconditioner::SELECTION)]
    preconditioner: Vec<Preconditioner>,
    /// Take the best times of so many runs of each pair
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Also time each kernel, in a further solve
    #[arg(long)]
    profile: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Options {
    fn wants_hypre(&self) -> bool {
        self.solver.iter().any(|name| name.eq_ignore_ascii_case("hypre"))
    }

    /// hypre needs MPI even on one rank.
    pub fn needs_mpi(&self) -> bool {
        omega_decomp::HAS_MPI && self.wants_hypre() && omega_hypre::Hypre::load().is_ok()
    }

    fn algorithms(&self) -> Vec<Algorithm> {
        let named =
            |name: &String| Algorithm::ALL.into_iter().find(|known| known.to_string().eq_ignore_ascii_case(name));
        self.solver.iter().filter_map(named).collect()
    }
}
