//! A solver before any of it is on a space, and the memory that it will take there.

use crate::krylov::Krylov;
use crate::operator::Operator;
use crate::precondition::Design;
use crate::sparse::Footprint;
use crate::{Algorithm, Error, Matrix, Method, Preconditioner, Solver};
use exec_space::Space;
use omega_decomp::Ranks;
use omega_mesh::require_memory;

impl Method {
    /// Whether the spectrum has to be measured.
    pub(crate) fn estimates(self) -> bool {
        self.algorithm == Algorithm::Chebyshev && !self.preconditioner.is_diagonal()
    }

    /// How many vectors of work there are. Checks take two of them.
    pub(crate) fn work(self) -> usize {
        if self.algorithm == Algorithm::Chebyshev && !self.estimates() { 4 } else { Krylov::WORK }
    }
}

/// A solver as far as the host builds it. Nothing has been allocated on the space.
pub struct Setup<'a> {
    matrix: &'a Matrix,
    method: Method,
    design: Design,
    ranks: &'a Ranks,
    /// The entries of the longest row.
    width: usize,
    /// That of the operator and the preconditioner.
    footprint: Footprint,
}

impl<'a> Setup<'a> {
    /// Collective.
    pub fn new(space: &Space, matrix: &'a Matrix, method: Method, ranks: &'a Ranks) -> Result<Self, Error> {
        method.preconditioner.check()?;
        let design = Design::new(space, matrix, method.preconditioner, ranks);
        let footprint = Operator::footprint(matrix) + design.footprint(matrix);
        Ok(Self { matrix, method, design, ranks, width: matrix.couplings.width(), footprint })
    }

    /// The memory that the solver will take on this rank's space.
    pub fn bytes(&self, space: &Space) -> u64 {
        self.bytes_with(space, self.method.algorithm)
    }

    /// That after [`Solver::with_algorithm`].
    pub fn bytes_with(&self, space: &Space, algorithm: Algorithm) -> u64 {
        let method = Method { algorithm, ..self.method };
        let at_rest = if method.estimates() { self.width.max(2) } else { 0 };
        let vectors = Footprint::vectors(self.matrix.areas.len(), 3 + method.work() + at_rest);
        (self.footprint + vectors).bytes(space)
    }

    /// All ranks refuse a solver that does not fit on one. Collective.
    pub fn build(self, space: &mut Space) -> Result<Solver, Error> {
        let bytes = self.bytes(space);
        let Self { matrix, method, design, ranks, .. } = self;
        let fits =
            space.free_bytes().map_or_else(|| require_memory(method, bytes as f64).is_ok(), |free| bytes <= free);
        // If one rank left alone, the others would wait for it.
        let refused = ranks.largest(if fits { 0.0 } else { bytes as f64 });
        if refused > 0.0 {
            return Err(Error::Memory { method, bytes: refused as u64 });
        }
        let (operator, spare) = Operator::new(space, matrix, method.preconditioner != Preconditioner::None, ranks)?;
        let inverse = design.build(space, &operator.rows)?;
        Solver::of_parts(space, matrix, method, (operator, inverse, spare))
    }
}
