//! The exchange of values that live on the host, one for each cell, such as a coupler's forcing.

use crate::{Part, Ranks, Source};
use omega_mesh::{Cell, Id, Points};
use std::collections::BTreeMap;

pub struct HostHalo {
    ranks: Ranks,
    cells: usize,
    /// By the other rank, positions in this rank's mesh.
    outgoing: Vec<(usize, Vec<usize>)>,
    incoming: BTreeMap<usize, Vec<usize>>,
}

impl HostHalo {
    /// For the `cells` of a rank's `part`. Collective.
    pub fn new(part: &Part, cells: &Points<Cell>) -> Self {
        let (mut incoming, mut requests) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for (cell, &Source { rank, id }) in (cells.owned..).zip(&part.cell_sources) {
            incoming.entry(rank as usize).or_default().push(cell);
            requests.entry(rank as usize).or_default().push(id);
        }
        let owned = &cells.global[..cells.owned];
        let position = |id: &Id<Cell>| owned.binary_search(id).expect("a rank is asked only for what it owns");
        let asked = part.ranks.trade(requests.into_iter().collect());
        let outgoing = asked.into_iter().map(|(rank, ids)| (rank, ids.iter().map(position).collect())).collect();
        Self { ranks: part.ranks.clone(), cells: cells.count(), outgoing, incoming }
    }

    /// The values of all this rank's cells, from those of the `owned` ones. Collective.
    pub fn extend(&self, owned: &[f64]) -> Vec<f64> {
        let pick = |(rank, cells): &(usize, Vec<usize>)| (*rank, Vec::from_iter(cells.iter().map(|&cell| owned[cell])));
        let mut values = owned.to_vec();
        values.resize(self.cells, 0.0);
        for (rank, arrived) in self.ranks.trade(self.outgoing.iter().map(pick).collect()) {
            self.incoming[&rank].iter().zip(arrived).for_each(|(&cell, value)| values[cell] = value);
        }
        values
    }
}
