//! Rows are paired twice along their strongest couplings (Notay 2010), so an aggregate has about four.

use super::factor::grouped;
use crate::Matrix;
use omega_mesh::Table;
use std::ops::Range;

/// A coupling below this fraction of a group's strongest does not pair it.
const WEAK: f32 = 0.5;
const FREE: u32 = u32::MAX;

/// A group and the strength of a coupling to it. They sort by strength, which spares a branch for each neighbour.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(u64);

impl Candidate {
    fn group(self) -> usize {
        !self.0 as u32 as usize
    }

    fn strength(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }
}

/// Joins groups in twos.
struct Pairing {
    /// For each group. One more stands for all the rows outside, and is never free.
    pair_of: Vec<u32>,
    pairs: Vec<[u32; 2]>,
}

impl Pairing {
    fn new(groups: usize) -> Self {
        let mut pair_of = vec![FREE; groups + 1];
        pair_of[groups] = FREE - 1;
        Self { pair_of, pairs: Vec::with_capacity(groups) }
    }

    /// Joins a `group` with the free one that it is most strongly coupled to. If it finds none, it stays alone or,
    /// if this `absorbs`, joins the pair of its strongest neighbour. Otherwise coarsening would stall.
    fn join(&mut self, group: usize, couplings: impl Iterator<Item = (usize, f64)>, absorbs: bool) {
        let (mut strongest, mut free, outside) = (Candidate(0), Candidate(0), self.pair_of.len() - 1);
        for (other, strength) in couplings {
            let key = u64::from((strength as f32).max(0.0).abs().to_bits()) << 32 | u64::from(!(other as u32));
            let key = key * u64::from((other != group) & (other != outside));
            strongest = strongest.max(Candidate(key));
            free = free.max(Candidate(key * u64::from(self.pair_of[other] == FREE)));
        }
        let is_paired = free.strength() > WEAK * strongest.strength();
        if absorbs && !is_paired && strongest.strength() > 0.0 && self.pair_of[strongest.group()] != FREE {
            self.pair_of[group] = self.pair_of[strongest.group()];
            return;
        }
        let members = [group, if is_paired { free.group() } else { group }];
        members.into_iter().for_each(|member| self.pair_of[member] = self.pairs.len() as u32);
        self.pairs.push(members.map(|member| member as u32));
    }
}

/// The members of the aggregates of some `rows`. A row with no couplings needs none.
pub fn aggregates(matrix: &Matrix, rows: Range<usize>) -> Table<u32> {
    let (first, count) = (rows.start, rows.len());
    let couplings = |row: usize| matrix.row(first + row).map(|(other, k)| (other.wrapping_sub(first).min(count), k));
    let mut once = Pairing::new(count);
    for row in 0..count {
        if once.pair_of[row] == FREE && !matrix.couplings[first + row].is_empty() {
            once.join(row, couplings(row), false);
        }
    }

    let outside = once.pairs.len();
    let pair_of = |row: usize| (once.pair_of[row] as usize).min(outside);
    let (mut twice, mut strengths, mut neighbours) = (Pairing::new(outside), vec![0.0; outside + 1], Vec::new());
    for (pair, members) in once.pairs.iter().enumerate() {
        if twice.pair_of[pair] != FREE {
            continue;
        }
        for &row in &members[..1 + usize::from(members[0] != members[1])] {
            neighbours.extend(couplings(row as usize).map(|(other, coupling)| (pair_of(other), coupling)));
        }
        neighbours.iter().for_each(|&(other, coupling)| strengths[other] += coupling);
        twice.join(pair, neighbours.iter().map(|&(other, _)| (other, strengths[other])), true);
        neighbours.drain(..).for_each(|(other, _)| strengths[other] = 0.0);
    }
    let placed = (0..count).filter(|&row| pair_of(row) < outside);
    grouped(twice.pairs.len(), placed.map(|row| (twice.pair_of[pair_of(row)] as usize, (first + row) as u32)))
}
