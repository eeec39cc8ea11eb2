//! An equation, with what the host knows of its answer.

use exec_space::{Precision, Space};
use omega_decomp::Ranks;
use omega_mesh::Cell;
use omega_solver::{Algorithm, Convergence, Error, Lattice, Matrix, Method, Solver, Stopping};

pub fn core() -> Space {
    Space::threads(Precision::F64, 1.try_into().ok()).unwrap()
}

#[derive(Clone)]
pub struct Problem {
    pub matrix: Matrix,
    pub rhs: Vec<f64>,
}

impl Problem {
    /// The lattice, with areas that differ by a factor of up to 1.6.
    pub fn new(size: u32, courant: f64) -> Self {
        let lattice = Lattice::new(&core(), size).unwrap();
        let (mut matrix, _) = lattice.matrix(&core(), courant, 0, 1);
        matrix.areas.iter_mut().zip(0..).for_each(|(area, row)| *area *= 1.0 + 0.1 * f64::from(row % 7));
        Self { rhs: matrix.areas.iter().enumerate().map(|(row, area)| area * lattice.forcing(row)).collect(), matrix }
    }

    /// With each coupling multiplied by a `factor` of the sum of its two rows.
    pub fn scaled(&self, factor: impl Fn(usize) -> f64 + Copy) -> Self {
        let scale =
            |row: usize| move |&(other, coupling): &(u32, f64)| (other, coupling * factor(row + other as usize));
        let couplings = self.matrix.couplings.rows().enumerate().map(|(row, entries)| entries.iter().map(scale(row)));
        Self { matrix: Matrix { couplings: couplings.collect(), ..self.matrix.clone() }, rhs: self.rhs.clone() }
    }

    pub fn solver(&self, space: &mut Space, method: Method) -> Solver {
        Solver::new(space, &self.matrix, method, &Ranks::default()).unwrap()
    }

    /// Gives the solver this problem's couplings, with a face for each entry.
    pub fn assemble(&self, space: &mut Space, solver: &mut Solver) -> f64 {
        enum Face {}
        let (rows, width) = (&self.matrix.couplings, self.matrix.couplings.width());
        let cells = space.domain::<Cell>("cells", 1, vec![0..1; self.rhs.len()]).unwrap();
        let faces = space.domain::<Face>("faces", 1, vec![0..1; width * self.rhs.len()]).unwrap();
        let of_cell = |row: usize| (0..rows[row].len()).map(move |slot| Some(row * width + slot));
        let links = space.links("faces", (&cells, &faces), of_cell).unwrap();
        let coupling = |face: usize, _| rows[face / width].get(face % width).map_or(0.0, |entry| entry.1);
        let couplings = space.field_from("couplings", &faces, coupling).unwrap();
        let arena = exec_space::Arena::default();
        let mut plan = exec_space::Plan::new(&arena);
        solver.set_couplings(&mut plan, &links, &couplings);
        space.run(plan).unwrap();
        solver.follow_couplings(space).unwrap()
    }

    pub fn solve_with(&self, space: &mut Space, solver: &mut Solver, stopping: Stopping) -> Result<Answer, Error> {
        let cells = space.domain("cells", 1, vec![0..1; self.rhs.len()])?;
        let rhs = space.field_from("rhs", &cells, |row, _| self.rhs[row])?;
        let convergence = solver.solve(space, &rhs, stopping)?;
        Ok(Answer { convergence, y: Vec::from_iter(space.mirror(solver.solution())?) })
    }

    pub fn solve(&self, space: &mut Space, method: Method, stopping: Stopping) -> Result<Answer, Error> {
        let mut solver = self.solver(space, method);
        self.solve_with(space, &mut solver, stopping)
    }

    /// The residual of `y` over that of zero, in the algorithm's norm.
    pub fn reduction(&self, y: &[f64], method: Method) -> f64 {
        let Matrix { areas, couplings, .. } = &self.matrix;
        let norm = |y: &[f64]| {
            let flux = |i: usize| couplings[i].iter().map(|&(j, k)| k * (y[i] - y[j as usize])).sum::<f64>();
            let metres = (0..y.len()).map(|i| ((self.rhs[i] - flux(i)) / areas[i] - y[i]).abs());
            metres.fold(0.0, if method.algorithm == Algorithm::Chebyshev { f64::max } else { f64::hypot })
        };
        assert!(y.iter().all(|value| value.is_finite()));
        norm(y) / norm(&vec![0.0; y.len()])
    }

    /// By Gauss–Jordan elimination.
    pub fn direct(&self) -> Vec<f64> {
        let size = self.rhs.len();
        let mut dense = vec![vec![0.0; size + 1]; size];
        for (i, row) in dense.iter_mut().enumerate() {
            (row[i], row[size]) = (self.matrix.areas[i], self.rhs[i]);
            for &(j, coupling) in &self.matrix.couplings[i] {
                row[i] += coupling;
                row[j as usize] -= coupling;
            }
        }
        for n in 0..size {
            let pivot = dense[n].clone();
            for (_, row) in dense.iter_mut().enumerate().filter(|(i, _)| *i != n) {
                let factor = row[n] / pivot[n];
                row.iter_mut().zip(&pivot).for_each(|(entry, other)| *entry -= factor * other);
            }
        }
        (0..size).map(|n| dense[n][size] / dense[n][n]).collect()
    }
}

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub convergence: Convergence,
    pub y: Vec<f64>,
}
