//! The figures of `omega bench solver`, which serialise to its JSON, and their table.

use serde::Serialize;

#[derive(Default, Serialize)]
#[serde(tag = "workload", rename = "solver")]
pub struct Report {
    pub device: String,
    pub ranks: usize,
    pub cells: usize,
    pub tolerance: f64,
    /// hypre's version, or why it is left out.
    pub hypre: Option<String>,
    pub pairs: Vec<Measurement>,
    pub against_hypre: Vec<Speedup>,
}

/// One method at one Courant number. Its times are the best of the repeats.
#[derive(Default, Serialize)]
pub struct Measurement {
    pub courant: f64,
    pub solver: String,
    pub preconditioner: String,
    pub iterations: usize,
    pub set_up_ms: f64,
    pub solve_ms: f64,
    /// The solver's memory, which is not known for hypre.
    pub bytes_per_cell: Option<f64>,
    /// The reduction of the residual's Euclidean norm as the host finds it, for the comparison with hypre.
    pub euclidean_reduction: Option<f64>,
    pub kernels: Vec<Kernel>,
}

#[derive(Serialize)]
pub struct Kernel {
    pub name: &'static str,
    pub launches: u64,
    pub ms: f64,
    pub gb_per_s: f64,
}

/// How many times as long hypre takes as our fastest pair that meets the tolerance in its norm, set-up included.
#[derive(Serialize)]
pub struct Speedup {
    courant: f64,
    theirs: String,
    ours: String,
    ratio: f64,
}

impl Measurement {
    fn total_ms(&self) -> f64 {
        self.set_up_ms + self.solve_ms
    }

    pub fn speedup(&self, rivals: &[Self], tolerance: f64) -> Option<Speedup> {
        let rivals = rivals.iter().filter(|ours| ours.euclidean_reduction.is_some_and(|found| found <= tolerance));
        let fastest = rivals.min_by(|a, b| a.total_ms().total_cmp(&b.total_ms()))?;
        let [theirs, ours] = [self, fastest].map(|pair| format!("{} with {}", pair.solver, pair.preconditioner));
        Some(Speedup { courant: self.courant, theirs, ours, ratio: self.total_ms() / fastest.total_ms() })
    }

    pub fn row(&self) -> String {
        let Self { courant, solver, preconditioner, iterations, set_up_ms, solve_ms, .. } = self;
        let bytes = self.bytes_per_cell.map_or_else(String::new, |bytes| format!("{bytes:12.0}"));
        let kernels = String::from_iter(self.kernels.iter().map(|Kernel { name, launches, ms, gb_per_s }| {
            format!("{:20}{name:20}{launches:10}{ms:26.2}{gb_per_s:7.0} GB/s\n", "")
        }));
        format!(
            "{courant:7}  {solver:11}{preconditioner:20}{iterations:10}{set_up_ms:13.2}{solve_ms:13.2}{bytes}\n{kernels}"
        )
    }
}

impl Report {
    /// The device, the problem and the titles of the table's columns.
    pub fn heading(&self) -> String {
        let Self { device, ranks, cells, tolerance, hypre, .. } = self;
        let hypre = hypre.as_ref().map_or_else(String::new, |hypre| format!("hypre      {hypre}\n"));
        format!(
            "device     {device}\nranks      {ranks}\ncells      {cells}\ntolerance  {tolerance:e}\n{hypre}\n\
             Courant  solver     preconditioner      iterations   set-up, ms    solve, ms  bytes/cell\n"
        )
    }

    /// A sentence for each comparison with hypre.
    pub fn conclusion(&self) -> String {
        let lines = String::from_iter(self.against_hypre.iter().map(|Speedup { courant, theirs, ours, ratio }| {
            format!("At Courant {courant}, {theirs} takes {ratio:.2} times as long as {ours}.\n")
        }));
        if lines.is_empty() { lines } else { format!("\n{lines}") }
    }
}
