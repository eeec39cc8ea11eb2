//! Multigrid's coarse levels on the host. Rows are paired twice along their strongest couplings (Notay 2010), so
//! an aggregate has about four, and crosses neither a coast nor a rank's border. Couplings between ranks are kept.

use super::factor::{grouped, in_pieces};
use crate::Matrix;
use exec_space::Space;
use omega_decomp::{Ranks, Source};
use omega_mesh::{Id, Table};
use std::collections::BTreeMap;
use std::ops::Range;

/// Where no Kᵢᵢ/Aᵢ exceeds this, a few Chebyshev steps are as good as another level.
const EASY: f64 = 8.0;
/// A coupling below this fraction of a group's strongest does not pair it.
const WEAK: f32 = 0.5;
/// A level that keeps more than this fraction of the rows is not worth its cost.
const LEAST_GAIN: f64 = 0.75;
/// The aggregate of a row with no couplings, which needs none.
pub const NONE: u32 = u32::MAX;

/// A level, and how it comes from the one above.
pub struct Coarsening {
    /// For each finer row that is owned or in the first ring, its row here.
    pub parents: Vec<u32>,
    /// For each owned row, its finer rows.
    pub members: Table<u32>,
    pub matrix: Matrix,
}

/// Adds to the total that `sums` has for `key`.
fn accumulate(sums: &mut Vec<(u32, f64)>, key: u32, value: f64) {
    match sums.iter_mut().find(|sum| sum.0 == key) {
        Some(sum) => sum.1 += value,
        None => sums.push((key, value)),
    }
}

/// Joins each of some groups of `rows` with the free one that it is most strongly coupled to. One that finds none
/// stays alone or, if this `absorbs`, joins the pair of its strongest neighbour. Otherwise coarsening would stall.
fn pair(matrix: &Matrix, rows: &Range<usize>, groups: &Table<u32>, absorbs: bool) -> Table<u32> {
    // One more group stands for all other rows.
    let outside = groups.rows().len();
    let mut group_of = vec![outside as u32; rows.len() + 1];
    for (members, group) in groups.rows().zip(0..) {
        members.iter().for_each(|&row| group_of[row as usize - rows.start] = group);
    }
    let (mut pair_of, mut pairs) = (vec![NONE; outside + 1], 0);
    let (mut strengths, mut neighbours) = (vec![0.0; outside + 1], Vec::new());
    for (group, members) in groups.rows().enumerate() {
        if pair_of[group] != NONE {
            continue;
        }
        for &row in members {
            neighbours.extend(matrix.row(row as usize).map(|(other, coupling)| {
                let other = group_of[other.wrapping_sub(rows.start).min(rows.len())];
                strengths[other as usize] += coupling;
                other
            }));
        }
        (strengths[group], strengths[outside]) = (0.0, 0.0);
        // These keys sort by strength, with the group in their low half. They spare a branch for each neighbour.
        let (mut strongest, mut free) = (0, 0);
        for other in neighbours.drain(..) {
            let strength = std::mem::take(&mut strengths[other as usize]).max(0.0) as f32;
            let key = u64::from(strength.to_bits()) << 32 | u64::from(!other);
            (strongest, free) = (key.max(strongest), free.max(key * u64::from(pair_of[other as usize] == NONE)));
        }
        let [strongest, free] = [strongest, free].map(|key| (!key as u32 as usize, f32::from_bits((key >> 32) as u32)));
        if free.1 > WEAK * strongest.1 {
            pair_of[free.0] = pairs;
        } else if absorbs && strongest.1 > 0.0 {
            pair_of[group] = pair_of[strongest.0];
            continue;
        }
        (pair_of[group], pairs) = (pairs, pairs + 1);
    }
    let placed = rows.clone().zip(&group_of).filter(|(_, group)| **group as usize != outside);
    grouped(pairs as usize, placed.map(|(row, &group)| (pair_of[group as usize] as usize, row as u32)))
}

impl Coarsening {
    /// The same number of levels on all ranks, the finest first. Collective.
    pub fn hierarchy(space: &Space, matrix: &Matrix, ranks: &Ranks) -> Vec<Self> {
        let mut levels = Vec::<Self>::new();
        loop {
            let fine = levels.last().map_or(matrix, |level| &level.matrix);
            let stiffest =
                |rows: Range<usize>| rows.map(|row| fine.diagonal(row) / fine.areas[row]).fold(0.0, f64::max);
            if ranks.largest(in_pieces(space, 0..fine.owned(), stiffest).into_iter().fold(0.0, f64::max)) <= EASY {
                return levels;
            }
            let level = Self::new(space, fine, ranks);
            let total = |matrix: &Matrix| ranks.tally(matrix.owned() as f64).sum();
            if total(&level.matrix) > LEAST_GAIN * total(fine) {
                return levels;
            }
            levels.push(level);
        }
    }

    fn new(space: &Space, fine: &Matrix, ranks: &Ranks) -> Self {
        let pieces = in_pieces(space, 0..fine.owned(), |rows| {
            let coupled = rows.clone().filter(|&row| !fine.couplings[row].is_empty());
            pair(fine, &rows, &pair(fine, &rows, &coupled.map(|row| [row as u32]).collect(), false), true)
        });
        let members: Table<u32> = pieces.iter().flat_map(Table::rows).map(|rows| rows.iter().copied()).collect();
        let (owned, mut parents) = (members.rows().len(), vec![NONE; fine.rings[1.min(fine.rings.len() - 1)]]);
        for (rows, aggregate) in members.rows().zip(0..) {
            rows.iter().for_each(|&row| parents[row as usize] = aggregate);
        }
        let mut sizes = Vec::from_iter(members.rows().map(|rows| rows.len() as u32));
        let sources = Self::adopt_halo(fine, ranks, &mut parents, &mut sizes);

        // Summed couplings would make the level too stiff: the faces add up, but the centres are also farther apart.
        let widths = Vec::from_iter(sizes.iter().map(|&size| f64::from(size).sqrt()));
        let pieces = in_pieces(space, 0..owned, |aggregates| {
            let (mut piece, mut sums) = (Table::default(), Vec::new());
            for aggregate in aggregates {
                for (other, coupling) in members[aggregate].iter().flat_map(|&row| fine.row(row as usize)) {
                    if parents[other] as usize != aggregate {
                        accumulate(&mut sums, parents[other], coupling);
                    }
                }
                let distance = |other: u32| 0.5 * (widths[aggregate] + widths[other as usize]);
                piece.push(sums.drain(..).map(|(other, sum)| (other, sum / distance(other))));
            }
            piece
        });
        let rows = pieces.iter().flat_map(Table::rows).chain(sources.iter().map(|_| &[][..]));
        let area = |rows: &[u32]| rows.iter().map(|&row| fine.areas[row as usize]).sum();
        let matrix = Matrix {
            areas: members.rows().map(area).chain(sources.iter().map(|_| 1.0)).collect(),
            couplings: rows.map(|row| row.iter().copied()).collect(),
            rings: [owned, sizes.len()][..fine.rings.len().min(2)].to_vec(),
            sources,
        };
        Self { parents, members, matrix }
    }

    /// Asks the owners of the first ring for its aggregates and their sizes, which become the coarse halo.
    fn adopt_halo(
        fine: &Matrix,
        ranks: &Ranks,
        parents: &mut [u32],
        sizes: &mut Vec<u32>,
    ) -> Vec<Source<omega_mesh::Cell>> {
        let mut wanted = BTreeMap::<usize, (Vec<usize>, Vec<usize>)>::new();
        for (row, source) in (fine.owned()..parents.len()).zip(&fine.sources) {
            let (here, there) = wanted.entry(source.rank as usize).or_default();
            here.push(row);
            there.push(source.id.index());
        }
        let asked = ranks.trade(wanted.iter().map(|(&rank, (_, there))| (rank, there.clone())).collect());
        let answer = |row: usize| sizes.get(parents[row] as usize).map(|&size| (parents[row], size));
        let answers = asked.into_iter().map(|(rank, rows)| (rank, Vec::from_iter(rows.into_iter().map(answer))));
        let (mut known, mut sources) = (BTreeMap::new(), Vec::new());
        for (rank, answers) in ranks.trade(answers.collect()) {
            for (&row, answer) in wanted[&rank].0.iter().zip(answers) {
                let Some((aggregate, size)) = answer else { continue };
                parents[row] = *known.entry((rank, aggregate)).or_insert_with(|| {
                    sources.push(Source { rank: rank as u32, id: Id::new(aggregate as usize) });
                    sizes.push(size);
                    sizes.len() as u32 - 1
                });
            }
        }
        sources
    }
}
