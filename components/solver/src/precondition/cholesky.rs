//! Incomplete Cholesky, K ≈ L D Lᵀ, in an order of colours. No row of L refers to its own colour, so a
//! substitution is one launch for each colour, and no work-item waits for another.
//!
//! K is an M-matrix, so D is positive whatever is dropped (Meijerink and van der Vorst 1977).

use super::colouring::Colouring;
use super::factor::{CHUNK, Entry, Factor, Neighbourhood, in_chunks};
use crate::operator::Rows;
use crate::sparse::Sparse;
use crate::{Matrix, Vector};
use exec_space::{At, Domain, Links, Param, Result, Space, kernel};
use omega_mesh::{Cell, Table};
use std::ops::Range;

/// Fill is dropped unless it is at least this, times the root of the product of its two diagonals.
const THRESHOLD: f64 = 0.01;

/// Its rows and columns are places in the colouring.
struct Factorisation {
    colouring: Colouring,
    /// L without its unit diagonal, by colour.
    lower: Vec<Factor>,
    upper: Factor,
    pivots: Vec<f64>,
}

impl Factorisation {
    /// L may have entries between rows within `distance` couplings: with 1 there is no fill.
    fn new(space: &Space, matrix: &Matrix, distance: usize) -> Self {
        let (colouring, pivots) = (Colouring::new(space, matrix, distance), Vec::with_capacity(matrix.owned()));
        let mut done = Self { colouring, lower: Vec::new(), upper: Factor(Vec::new()), pivots };
        for colour in done.colouring.colours.clone() {
            let chunks = in_chunks(space, colour, |places| done.eliminate(matrix, places, distance));
            chunks.iter().for_each(|(_, pivots)| done.pivots.extend(pivots));
            done.lower.push(Factor(chunks.into_iter().map(|(chunk, _)| chunk).collect()));
        }
        done.upper = Factor::transpose(space, matrix.owned(), |place| done.lower(place));
        done
    }

    fn colour(&self, place: usize) -> usize {
        self.colouring.colours.partition_point(|colour| colour.end <= place)
    }

    fn lower(&self, place: usize) -> &[Entry] {
        let colour = self.colour(place);
        let row = place - self.colouring.colours[colour].start;
        &self.lower[colour].0[row / CHUNK][row % CHUNK]
    }

    /// Some rows of L and D, from those of earlier colours.
    fn eliminate(&self, matrix: &Matrix, places: Range<usize>, distance: usize) -> (Table<Entry>, Vec<f64>) {
        let (mut chunk, mut pivots, mut near) = (Table::default(), Vec::new(), Neighbourhood::new());
        // For each earlier row that is near, its entry of K, which becomes that of L D.
        let (mut values, mut entries) = (Vec::new(), Vec::new());
        for place in places {
            let (row, place_of) = (self.colouring.rows[place] as usize, &self.colouring.places);
            near.search(matrix, row, distance);
            near.arrange(|near| {
                near.iter_mut().for_each(|other| *other = place_of[*other as usize]);
                near.retain(|&other| (other as usize) < place);
                near.sort_unstable();
            });
            values.clear();
            values.resize(near.rows.len(), 0.0);
            let own_couplings = matrix.row(row).filter(|&(other, _)| other == row).map(|(_, coupling)| coupling);
            let diagonal = matrix.diagonal(row) - own_couplings.sum::<f64>();
            for (other, coupling) in matrix.local_row(row) {
                near.position(place_of[other] as usize).into_iter().for_each(|n| values[n] -= coupling);
            }
            let mut pivot = diagonal;
            for (n, &other) in near.rows.iter().enumerate() {
                let shared =
                    |&(column, value): &Entry| Some(values[near.position(column as usize)?] * f64::from(value));
                let value = values[n] - self.lower(other as usize).iter().filter_map(shared).sum::<f64>();
                let other_pivot = self.pivots[other as usize];
                let is_kept = values[n] != 0.0 || value * value >= THRESHOLD * THRESHOLD * diagonal * other_pivot;
                values[n] = if is_kept { value } else { 0.0 };
                pivot -= values[n] * values[n] / other_pivot;
                entries.extend(is_kept.then_some((other, (value / other_pivot) as f32)));
            }
            chunk.push(entries.drain(..));
            // The exact pivot is at least the area, which rounding must not undo.
            pivots.push(pivot.max(matrix.areas[row]));
        }
        (chunk, pivots)
    }
}

/// The colour of each row, the colour that a launch solves for, and the values so far.
type Sweep<'a> = (&'a Vector, Param, &'a Vector);

#[kernel]
fn substitute_forward(
    n: At<Cell>,
    lower: &Sparse,
    rhs: (&Links<Cell, Cell>, &Vector),
    sweep: Sweep<'_>,
    new: &mut Vector,
) {
    let ((rows, r), (colours, colour, old)) = (rhs, sweep);
    new.set(n, colours.at(n).equals(colour).then_or(|| r.at(rows.pair(n)[0]) - lower.times(n, old), old.at(n)));
}

#[kernel]
fn substitute_back(n: At<Cell>, upper: &Sparse, pivots: &Vector, sweep: Sweep<'_>, new: &mut Vector) {
    let (colours, colour, old) = sweep;
    new.set(n, colours.at(n).equals(colour).then_or(|| old.at(n) / pivots.at(n) - upper.times(n, old), old.at(n)));
}

#[kernel]
fn restore_order(n: At<Cell>, places: &Links<Cell, Cell>, coloured: &Vector, z: &mut Vector) {
    z.set(n, coloured.at(places.pair(n)[0]));
}

/// A factorisation on a space.
pub struct Substitution {
    domain: Domain<Cell>,
    ranges: Vec<Range<usize>>,
    colours: Vector,
    rows: Links<Cell, Cell>,
    places: Links<Cell, Cell>,
    lower: Sparse,
    upper: Sparse,
    pivots: Vector,
    /// A kernel cannot gather from what it writes. So each launch writes its colour to the second of these and
    /// copies the colour of the launch before, and then the two change places.
    values: [Vector; 2],
}

impl Substitution {
    /// The sweeps of the factorisation that allows fill between rows within `distance` couplings.
    pub fn new(space: &Space, matrix: &Matrix, distance: usize, natural: &Rows) -> Result<Self> {
        let factorisation = &Factorisation::new(space, matrix, distance);
        let Factorisation { colouring: Colouring { rows, places, colours }, upper, pivots, .. } = factorisation;
        let domain = space.domain("solver rows", 1, std::iter::repeat_n(0..1, rows.len()))?;
        let lower = |place| factorisation.lower(place).iter().map(|&(column, value)| (column as usize, value.into()));
        let link = |table: &[u32], n: usize| [table.get(n).map(|&other| other as usize)];
        Ok(Self {
            ranges: colours.clone(),
            colours: space.field_from("colours", &domain, |place, _| factorisation.colour(place) as f64)?,
            rows: space.links("rows", (&domain, &natural.domain), |place| link(rows, place))?,
            places: space.links("places", (&natural.domain, &domain), |row| link(places, row))?,
            lower: Sparse::new(space, "lower factor", (&domain, &domain), 0, lower)?,
            upper: Sparse::new(space, "upper factor", (&domain, &domain), 0, |place| upper.row(place))?,
            pivots: space.field_from("pivots", &domain, |place, _| pivots[place])?,
            values: [space.field("substituted", &domain)?, space.field("substituted", &domain)?],
            domain,
        })
    }

    pub fn apply(&mut self, space: &mut Space, natural: &Rows, r: &Vector, z: &Vector) -> Result {
        let (count, [old, new]) = (self.ranges.len(), &mut self.values);
        for colour in 0..count {
            let policy = self.domain.over(&self.ranges[colour.saturating_sub(1)..=colour]);
            let sweep = (&self.colours, Param(colour as f64), &*old);
            space.parallel_for(policy, substitute_forward(&self.lower, (&self.rows, r), sweep, new))?;
            std::mem::swap(old, new);
        }
        for colour in (0..count).rev() {
            let policy = self.domain.over(&self.ranges[colour..count.min(colour + 2)]);
            let sweep = (&self.colours, Param(colour as f64), &*old);
            space.parallel_for(policy, substitute_back(&self.upper, &self.pivots, sweep, new))?;
            std::mem::swap(old, new);
        }
        natural.launch(space, restore_order(&self.places, old, z))
    }
}
