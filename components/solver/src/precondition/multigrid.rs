//! One V-cycle of aggregation multigrid. It smooths with the same Chebyshev polynomial before and after, which
//! keeps it symmetric and positive.

use super::aggregates::{Coarsening, NONE};
use crate::chebyshev::{Chebyshev, Interval};
use crate::operator::{Operator, Rows, find_residual};
use crate::{Matrix, Vector};
use exec_space::{Arena, At, Links, Plan, Real, Result, Space, kernel};
use omega_mesh::Cell;

/// The modes that a coarser level cannot hold, and the steps that damp them on each side of it.
type Smoother = (Interval, usize);
pub const FINEST: Smoother = (Interval { low: 0.3, high: 2.0 }, 3);
/// Aggregates are less regular than cells, and their steps are cheaper.
const COARSER: Smoother = (Interval { low: 0.12, high: 2.0 }, 4);
/// Errors build up from level to level, so with few coarse levels the largest can do with less. The eigenvalues
/// reach 2, and a smoother damps all below the sum of its interval's ends.
const LIGHT: Smoother = (Interval { low: 0.25, high: 1.8 }, 2);
const SHALLOW: usize = 4;
/// The coarsest level is iterated until its error is this fraction.
const COARSEST_REDUCTION: f64 = 0.05;
const MOST_COARSEST_STEPS: usize = 1000;

#[kernel]
fn restrict(n: At<Cell>, members: &Links<Cell, Cell>, fine: &Vector, coarse: &mut Vector) {
    let mut total = [Real::zero()];
    members.fold(n, &mut total, |[total], slot| *total = *total + fine.at(members.at(slot)));
    coarse.set(n, total[0]);
}

#[kernel]
fn prolong(n: At<Cell>, parents: &Links<Cell, Cell>, coarse: &Vector, fine: &mut Vector) {
    fine.set(n, fine.at(n) + coarse.at(parents.pair(n)[0]));
}

pub struct Level {
    /// From the rows of the finer level, and to them.
    parents: Links<Cell, Cell>,
    members: Links<Cell, Cell>,
    operator: Operator,
    smoother: Smoother,
    rhs: Vector,
    iterate: [Vector; 2],
}

/// The coarse levels, the finest first. Collective.
pub fn levels(space: &mut Space, matrix: &Matrix, finest: &Rows) -> Result<Vec<Level>> {
    let hierarchy = Coarsening::hierarchy(space, matrix, &finest.ranks);
    let mut coarser = Vec::<Level>::new();
    let is_shallow = hierarchy.len() <= SHALLOW;
    for Coarsening { parents, members, matrix } in hierarchy {
        let (operator, rhs) = Operator::new(space, &matrix, true, &finest.ranks)?;
        let (fine, coarse) =
            (&coarser.last().map_or(finest, |level| &level.operator.rows).domain, &operator.rows.domain);
        let parent = |row: usize| [parents.get(row).filter(|&&parent| parent != NONE).map(|&parent| parent as usize)];
        let members =
            |row| if row < matrix.owned() { &members[row] } else { &[][..] }.iter().map(|&row| Some(row as usize));
        coarser.push(Level {
            parents: space.links("aggregates", (fine, coarse), parent)?.with_width(0),
            members: space.links("members", (coarse, fine), members)?.with_width(0),
            iterate: [operator.rows.vector(space)?, operator.rows.vector(space)?],
            smoother: if is_shallow && coarser.is_empty() { LIGHT } else { COARSER },
            operator,
            rhs,
        });
    }
    Ok(coarser)
}

/// Sets `y` to the result of one V-cycle from zero.
pub fn cycle(
    space: &mut Space,
    operator: &Operator,
    smoother: Smoother,
    rhs: &Vector,
    [y, spare]: [&Vector; 2],
    coarser: &[Level],
) -> Result {
    let (interval, steps) = match Interval::of(operator) {
        whole if coarser.is_empty() => (whole, whole.steps(COARSEST_REDUCTION).min(MOST_COARSEST_STEPS)),
        _ => smoother,
    };
    let mut before = Chebyshev::from_zero(interval);
    let [next, coarser @ ..] = coarser else { return before.run(space, operator, rhs, [y, spare], steps) };
    let arena = Arena::default();
    let mut plan = Plan::new(&arena);
    before.add_steps(&mut plan, operator, rhs, [y, spare], steps);
    plan.parallel_for(&operator.rows.domain, find_residual(&operator.stencil, rhs, y, spare));
    space.run(plan)?;

    // Only the owned rows have their aggregates, so these two launches are plans of their own.
    next.operator.rows.launch(space, restrict(&next.members, spare, &next.rhs))?;
    cycle(space, &next.operator, next.smoother, &next.rhs, next.iterate.each_ref(), coarser)?;
    operator.rows.launch(space, prolong(&next.parents, &next.iterate[0], y))?;
    Chebyshev::from_guess(interval).run(space, operator, rhs, [y, spare], steps)
}
