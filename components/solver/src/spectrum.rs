//! Estimates of the extreme eigenvalues of the preconditioned operator, which Chebyshev iteration needs.

use crate::chebyshev::Interval;
use crate::krylov::{Criteria, Krylov, copy};
use crate::operator::{Operator, Stencil};
use crate::{Matrix, Vector};
use exec_space::{At, Real, Result, Space, Weights, kernel};
use omega_mesh::Cell;

/// Conjugate gradients have found the ends of the spectrum once they have reduced a random residual by this much.
const LANCZOS_REDUCTION: f64 = 1e-6;
const MOST_LANCZOS_STEPS: usize = 2000;
/// Ritz values lie inside the spectrum, so they are moved outward by this factor.
const MARGIN: f64 = 1.08;

/// The extreme eigenvalues of the tridiagonal matrix of Lanczos, from the α and β of conjugate gradients
/// (Saad 2003, section 6.7.3). They are found by bisection on the signs of its pivots.
fn ritz_values(coefficients: &[[f64; 2]]) -> Interval {
    let count_below = |shift: f64| {
        let (mut pivot, mut last_alpha, mut count) = (1.0, 1.0, 0);
        for &[alpha, beta] in coefficients {
            pivot = 1.0 / alpha + beta / last_alpha - shift - beta / (last_alpha * last_alpha) / pivot;
            (last_alpha, count) = (alpha, count + usize::from(pivot < 0.0));
        }
        count
    };
    let eigenvalue = |number: usize| {
        let (mut low, mut high) = (1e-16_f64, 1e16);
        for _ in 0..20 {
            let middle = (low * high).sqrt();
            *if count_below(middle) < number { &mut low } else { &mut high } = middle;
        }
        high
    };
    if coefficients.is_empty() {
        return Interval { low: 1.0, high: 1.0 };
    }
    Interval { low: eigenvalue(1), high: eigenvalue(coefficients.len()) }
}

/// The largest factor between any coupling and its value at rest. Couplings far below the area do not matter.
#[kernel]
fn find_drift(n: At<Cell>, stencil: &Stencil, at_rest: &Weights<Cell>, drift: &mut Vector) {
    let (floor, mut most) = (0.01 * stencil.areas.at(n), [Real::from(1.0)]);
    stencil.couplings.columns.fold(n, &mut most, |[most], slot| {
        let (now, then) = (stencil.couplings.values.at(slot).abs() + floor, at_rest.at(slot) + floor);
        *most = most.max(now.max(then) / now.min(then));
    });
    drift.set(n, most[0]);
}

/// Bounds for a preconditioner that is no diagonal. They are measured once, and widened as the couplings change.
pub struct SpectralBounds {
    measured: Interval,
    at_rest: Weights<Cell>,
    pub interval: Interval,
}

impl SpectralBounds {
    /// Collective.
    pub fn new(space: &mut Space, matrix: &Matrix, mut krylov: Krylov) -> Result<Self> {
        // The constant is close to the lowest mode, and noise holds all others.
        let noise =
            |row: usize| ((row as u64).wrapping_pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as f64 / 65536.0;
        space.fill(krylov.y, |row, _| matrix.areas[row] * noise(row + 1))?;
        // The noise of the halo is not that of its owners, and a copy leaves it out.
        krylov.operator.rows.launch(space, copy(krylov.y, krylov.residual))?;
        let criteria = Criteria { residual: 0.0, reduction: LANCZOS_REDUCTION, iterations: MOST_LANCZOS_STEPS };
        let coefficients = krylov.conjugate_gradients(space, criteria, &mut Vec::new())?;
        let measured = ritz_values(&coefficients).widened(MARGIN);
        let columns = &krylov.operator.stencil.couplings.columns;
        let at_rest = space.weights("solver couplings at rest", columns, |row| matrix.row(row).map(|entry| entry.1))?;
        Ok(Self { measured, at_rest, interval: measured })
    }

    /// If no coupling has changed by more than a factor, nor has yᵀKy for any y. Collective.
    pub fn update(&mut self, space: &mut Space, operator: &Operator, spare: &Vector) -> Result {
        operator.rows.launch(space, find_drift(&operator.stencil, &self.at_rest, spare))?;
        self.interval = self.measured.widened(operator.rows.largest(space, spare)?.max(1.0));
        Ok(())
    }
}
