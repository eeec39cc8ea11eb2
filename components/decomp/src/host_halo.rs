//! The exchange of values that live on the host, one for each cell, such as a coupler's forcing.

use crate::{Part, Ranks};
use itertools::Itertools;
use omega_mesh::{Cell, Id, Points};

pub struct HostHalo {
    ranks: Ranks,
    cells: usize,
    /// For each other rank, the positions of the cells that it asks for.
    outgoing: Vec<(usize, Vec<usize>)>,
    /// The positions of the halo cells in the order in which their values arrive, which is by ascending owner.
    incoming: Vec<usize>,
}

impl HostHalo {
    /// For the `cells` of a rank's `part`. Collective.
    pub fn new(Part { ranks, cell_sources, .. }: &Part, cells: &Points<Cell>) -> Self {
        let requests = cell_sources.iter().map(|source| (source.rank as usize, source.id)).into_group_map();
        let position = |&id: &Id<Cell>| cells.owned_position(id).expect("a rank is asked only for what it owns");
        let asked = ranks.trade(requests.into_iter().collect());
        let outgoing = asked.into_iter().map(|(rank, ids)| (rank, ids.iter().map(position).collect())).collect();
        let halo = (cells.owned..).zip(cell_sources).sorted_by_key(|(_, source)| source.rank);
        Self { ranks: ranks.clone(), cells: cells.count(), outgoing, incoming: halo.map(|(cell, _)| cell).collect() }
    }

    /// The values of all this rank's cells, from those of the `owned` ones. Collective.
    pub fn extend(&self, owned: &[f64]) -> Vec<f64> {
        let pick = |(rank, cells): &(usize, Vec<usize>)| (*rank, Vec::from_iter(cells.iter().map(|&cell| owned[cell])));
        let arrived = self.ranks.trade(self.outgoing.iter().map(pick).collect()).into_iter().flat_map(|(_, all)| all);
        let mut values = owned.to_vec();
        values.resize(self.cells, 0.0);
        self.incoming.iter().zip(arrived).for_each(|(&cell, value)| values[cell] = value);
        values
    }
}
