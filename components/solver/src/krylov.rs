//! Conjugate gradients and BiCGStab. Their dot products are exact sums, so no order of the rows changes them.

use crate::Vector;
use crate::operator::{Operator, Stencil};
use crate::precondition::Inverse;
use exec_space::{At, Param, Real, Result, Space, kernel};
use omega_mesh::Cell;

/// As many as the method that needs most. A vector takes no memory until it is used.
pub const WORK_VECTORS: usize = 7;
/// A residual that has grown by this factor will not recover.
pub const DIVERGED: f64 = 1e6;

/// A run ends when it reaches any of these, by its own recurrence for the residual.
#[derive(Clone, Copy)]
pub struct Criteria {
    pub residual: f64,
    pub reduction: f64,
    pub iterations: usize,
}

impl Criteria {
    fn target(self, first: f64) -> f64 {
        self.residual.max(self.reduction * first)
    }

    /// `norms` are those of the residuals so far, from the first.
    fn are_met(self, norms: &[f64]) -> bool {
        let (first, last) = (norms[0], norms[norms.len() - 1]);
        let goes_on = last > self.target(first) && last < DIVERGED * first;
        !goes_on || norms.len() > self.iterations
    }
}

/// The equation K y = r, to be solved from y = 0. That uses up r.
pub struct Krylov<'a> {
    pub operator: &'a Operator,
    pub inverse: &'a mut Inverse,
    pub residual: &'a mut Vector,
    pub y: &'a mut Vector,
    pub work: &'a mut [Vector; WORK_VECTORS],
}

#[kernel]
pub fn clear(n: At<Cell>, vector: &mut Vector) {
    vector.set(n, Real::zero());
}

/// w = K z, and the terms of r·z, w·z and |r/A|².
#[kernel]
fn multiply_cg(n: At<Cell>, stencil: &Stencil, r: &Vector, z: &Vector, w: &mut Vector, terms: &mut [Vector]) {
    let ([rho, curvature, squares], product) = ([0, 1, 2].map(|term| &terms.each()[term]), stencil.times(n, z));
    w.set(n, product);
    rho.set(n, r.at(n) * z.at(n));
    curvature.set(n, product * z.at(n));
    squares.set(n, (r.at(n) / stencil.areas.at(n)).square());
}

/// p = z + βp and s = w + βs, which is K p. Then y += αp and r −= αs. At first, p, s and y count as zero.
#[kernel]
fn update_cg(
    n: At<Cell>,
    given: ([&Vector; 2], [Param; 2], bool),
    p: &mut Vector,
    s: &mut Vector,
    y: &mut Vector,
    r: &mut Vector,
) {
    let ([z, w], [alpha, beta], is_first) = given;
    let [direction, product, so_far] = if is_first {
        [z.at(n), w.at(n), Real::zero()]
    } else {
        [p.at(n).mul_add(beta, z.at(n)), s.at(n).mul_add(beta, w.at(n)), y.at(n)]
    };
    p.set(n, direction);
    s.set(n, product);
    y.set(n, direction.mul_add(alpha, so_far));
    r.set(n, (-product).mul_add(alpha, r.at(n)));
}

#[kernel]
pub fn copy(n: At<Cell>, from: &Vector, to: &mut Vector) {
    to.set(n, from.at(n));
}

#[kernel]
fn multiply(n: At<Cell>, stencil: &Stencil, x: &Vector, product: &mut Vector) {
    product.set(n, stencil.times(n, x));
}

/// The terms of a dot product in metres.
#[kernel]
fn dot(n: At<Cell>, areas: &Vector, a: &Vector, b: &Vector, terms: &mut Vector) {
    terms.set(n, (a.at(n) / areas.at(n)) * (b.at(n) / areas.at(n)));
}

/// p = r + β (p − ωv).
#[kernel]
fn update_direction(n: At<Cell>, r: &Vector, v: &Vector, beta: Param, omega: Param, p: &mut Vector) {
    p.set(n, (-v.at(n)).mul_add(omega, p.at(n)).mul_add(beta, r.at(n)));
}

/// y += αz and r −= α K z.
#[kernel]
fn update_solution(n: At<Cell>, z: &Vector, product: &Vector, alpha: Param, y: &mut Vector, r: &mut Vector) {
    y.set(n, z.at(n).mul_add(alpha, y.at(n)));
    r.set(n, (-product.at(n)).mul_add(alpha, r.at(n)));
}

impl Krylov<'_> {
    /// In the form of Chronopoulos and Gear (1989), with one reduction for each iteration. It fills `norms`, and
    /// returns each iteration's α and β.
    pub fn conjugate_gradients(
        &mut self,
        space: &mut Space,
        criteria: Criteria,
        norms: &mut Vec<f64>,
    ) -> Result<Vec<[f64; 2]>> {
        let Self { operator, inverse, residual: r, y, work } = self;
        let [z, w, p, s, terms @ ..] = &mut **work;
        let (mut coefficients, mut last_rho) = (Vec::<[f64; 2]>::new(), 0.0);
        loop {
            // If the last rate of convergence predicts the end, the norm is checked before a costly preconditioner.
            if let [first, .., before, last] = norms[..]
                && !matches!(inverse, Inverse::Diagonal)
                && last * last / before <= criteria.target(first)
            {
                operator.rows.launch(space, dot(&operator.stencil.areas, r, r, &terms[0]))?;
                let norm = operator.rows.sums(space, [&terms[0]])?[0].sqrt();
                if norm <= criteria.target(first) {
                    norms.push(norm);
                    return Ok(coefficients);
                }
            }
            inverse.apply(space, operator, r, [z, w])?;
            operator.rows.launch(space, multiply_cg(&operator.stencil, r, z, w, terms))?;
            let [rho, curvature, squares] = operator.rows.sums(space, [&terms[0], &terms[1], &terms[2]])?;
            norms.push(squares.sqrt());
            let [alpha, beta] = coefficients.last().map_or([rho / curvature, 0.0], |&[last_alpha, _]| {
                let beta = rho / last_rho;
                [rho / (curvature - beta * rho / last_alpha), beta]
            });
            // Only an operator that is not positive, or round-off, gives another α.
            if criteria.are_met(norms) || !(alpha > 0.0 && alpha.is_finite()) {
                if coefficients.is_empty() {
                    operator.rows.launch(space, clear(y))?;
                }
                return Ok(coefficients);
            }
            let given = ([&*z, w], [Param(alpha), Param(beta)], coefficients.is_empty());
            operator.rows.launch(space, update_cg(given, p, s, y, r))?;
            coefficients.push([alpha, beta]);
            last_rho = rho;
        }
    }

    /// Van der Vorst (1992), preconditioned from the right. An iteration has two products and three reductions.
    /// It fills `norms`, and ends early if it breaks down.
    pub fn bicgstab(&mut self, space: &mut Space, criteria: Criteria, norms: &mut Vec<f64>) -> Result {
        let Self { operator, inverse, residual: r, y, work } = self;
        let [shadow, p, v, z, t, first, second] = &mut **work;
        [&mut **y, p, v].into_iter().try_for_each(|vector| operator.rows.launch(space, clear(vector)))?;
        operator.rows.launch(space, copy(r, shadow))?;
        let dots = |space: &mut Space, operator: &Operator, [a, b]: [&Vector; 2], other: Option<&Vector>| {
            let (rows, areas) = (&operator.rows, &operator.stencil.areas);
            rows.launch(space, dot(areas, a, b, first))?;
            let Some(other) = other else { return rows.sums(space, [first]).map(|[sum]| [sum, 0.0]) };
            rows.launch(space, dot(areas, a, other, second))?;
            rows.sums(space, [first, second])
        };
        let mut precondition_and_multiply =
            |space: &mut Space, operator: &Operator, x: &Vector, z: &Vector, product: &Vector| {
                inverse.apply(space, operator, x, [z, product])?;
                operator.rows.launch(space, multiply(&operator.stencil, z, product))
            };
        let (mut last_rho, mut alpha, mut omega) = (1.0, 0.0, 1.0);
        loop {
            let [rho, squares] = dots(space, operator, [r, shadow], Some(r))?;
            norms.push(squares.sqrt());
            let beta = rho / last_rho * alpha / omega;
            if criteria.are_met(norms) || !beta.is_finite() {
                return Ok(());
            }
            operator.rows.launch(space, update_direction(r, v, Param(beta), Param(omega), p))?;
            precondition_and_multiply(space, operator, p, z, v)?;
            (last_rho, alpha) = (rho, rho / dots(space, operator, [v, shadow], None)?[0]);
            if !alpha.is_finite() {
                return Ok(());
            }
            operator.rows.launch(space, update_solution(z, v, Param(alpha), y, r))?;
            precondition_and_multiply(space, operator, r, z, t)?;
            let [projection, squares] = dots(space, operator, [t, r], Some(t))?;
            omega = if squares > 0.0 { projection / squares } else { 0.0 };
            operator.rows.launch(space, update_solution(z, t, Param(omega), y, r))?;
        }
    }
}
