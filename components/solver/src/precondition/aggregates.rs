//! Multigrid's coarse levels on the host. An aggregate crosses neither a coast nor a rank's border. Couplings between
//! ranks are kept.

use super::factor::{CHUNK, in_chunks, tabulate};
use super::pairing::aggregates;
use crate::Matrix;
use exec_space::Space;
use omega_decomp::{Ranks, Source};
use omega_mesh::{Id, Table};
use std::collections::BTreeMap;
use std::ops::Range;

/// Where no Kᵢᵢ/Aᵢ exceeds this, a few Chebyshev steps are as good as another level.
const WELL_CONDITIONED: f64 = 8.0;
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

/// The couplings of some `aggregates`, each summed over the faces between two and then divided by their `distance`.
fn couple(
    fine: &Matrix,
    (members, parents): (&Table<u32>, &[u32]),
    aggregates: Range<usize>,
    distance: impl Fn(usize, usize) -> f64,
) -> Table<(u32, f64)> {
    // Nearly all neighbours are among these aggregates, and are summed without a search or a branch.
    let (mut chunk, mut sums) = (Table::default(), vec![0.0; aggregates.len()]);
    let (mut near, mut far) = (Vec::new(), Vec::new());
    for aggregate in aggregates.clone() {
        let mut count = 0;
        for row in members[aggregate].iter().map(|&row| &fine.couplings[row as usize]) {
            near.resize(near.len().max(count + row.len()), 0);
            for &(other, coupling) in row {
                let parent = parents[other as usize];
                match sums.get_mut((parent as usize).wrapping_sub(aggregates.start)) {
                    Some(sum) => {
                        near[count] = parent;
                        count += usize::from((f64::to_bits(*sum) == 0) & (parent as usize != aggregate));
                        *sum += coupling;
                    }
                    None => accumulate(&mut far, parent, coupling),
                }
            }
        }
        sums[aggregate - aggregates.start] = 0.0;
        let take = |&other: &u32| (other, std::mem::take(&mut sums[other as usize - aggregates.start]));
        let near = near[..count].iter().map(take);
        chunk.push(near.chain(far.drain(..)).map(|(other, sum)| (other, sum / distance(aggregate, other as usize))));
    }
    chunk
}

impl Coarsening {
    /// The same number of levels on all ranks, the finest first. Collective.
    pub fn hierarchy(space: &Space, matrix: &Matrix, ranks: &Ranks) -> Vec<Self> {
        let mut levels = Vec::<Self>::new();
        loop {
            let fine = levels.last().map_or(matrix, |level| &level.matrix);
            let is_stiff = (0..fine.owned()).any(|row| fine.diagonal(row) > WELL_CONDITIONED * fine.areas[row]);
            if ranks.largest(is_stiff.into()) == 0.0 {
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
        let chunks = in_chunks(space, 0..fine.owned(), |rows| aggregates(fine, rows));
        let members: Table<u32> = chunks.iter().flat_map(Table::rows).map(|rows| rows.iter().copied()).collect();
        drop(chunks);
        let (owned, mut parents) = (members.rows().len(), vec![NONE; fine.rings[1.min(fine.rings.len() - 1)]]);
        for (rows, aggregate) in members.rows().zip(0..) {
            rows.iter().for_each(|&row| parents[row as usize] = aggregate);
        }
        let mut sizes = Vec::from_iter(members.rows().map(|rows| rows.len() as u32));
        let sources = Self::coarsen_halo(fine, ranks, &mut parents, &mut sizes);

        // Summed couplings would make the level too stiff: the faces add up, but the centres are also farther apart.
        let widths = Vec::from_iter(sizes.iter().map(|&size| f64::from(size).sqrt()));
        let distance = |a: usize, b: usize| 0.5 * (widths[a] + widths[b]);
        let chunk = |n: usize| couple(fine, (&members, &parents), n * CHUNK..owned.min((n + 1) * CHUNK), distance);
        let mut couplings = tabulate(space, owned.div_ceil(CHUNK), chunk);
        sources.iter().for_each(|_| couplings.push([]));
        let area = |rows: &[u32]| rows.iter().map(|&row| fine.areas[row as usize]).sum();
        let matrix = Matrix {
            areas: members.rows().map(area).chain(sources.iter().map(|_| 1.0)).collect(),
            couplings,
            rings: [owned, sizes.len()][..fine.rings.len().min(2)].to_vec(),
            sources,
        };
        Self { parents, members, matrix }
    }

    /// Asks the owners of the first ring for its aggregates and their sizes, which become the coarse halo.
    fn coarsen_halo(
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
