//! Which rank owns each cell, and the part of the mesh that each then holds.

use crate::{Error, Ranks};
use itertools::Itertools;
use omega_mesh::{Cell, Edge, Id, Mesh, Ordering, Subset, Vertex};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// With fewer cells than this for each rank, METIS leaves parts empty and prints complaints.
const FEWEST_CELLS: usize = 16;

/// METIS cuts about this many cells in a tenth of a second.
const TRIAL_CELLS: usize = 200_000;

/// The rank of each cell. An edge or a vertex goes with its first cell, or to rank 0 if it has none.
pub struct Partition {
    owners: Vec<u32>,
    ranks: usize,
}

/// Who has the value of a halo element, and under which global number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Source<L> {
    pub rank: u32,
    pub id: Id<L>,
}

/// How a rank's mesh lies in the whole one. In that mesh the owned elements come first, then the
/// halo, each by ascending global number.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Part {
    #[serde(skip)]
    pub ranks: Ranks,
    /// The rings of cells around the owned ones. The last lacks its outer edges.
    pub rings: usize,
    /// For each halo cell, edge and vertex.
    pub cell_sources: Vec<Source<Cell>>,
    pub edge_sources: Vec<Source<Edge>>,
    pub vertex_sources: Vec<Source<Vertex>>,
}

impl Partition {
    /// Balances the `work` of the cells, and keeps the borders short.
    pub fn new(mesh: &Mesh, work: &[usize], ranks: usize) -> Result<Self, Error> {
        let cells = work.len();
        if ranks == 1 || cells < FEWEST_CELLS * ranks {
            let mut owners = vec![0; cells];
            for (position, cell) in Ordering::hilbert(mesh).cells.into_iter().enumerate() {
                owners[cell.index()] = (position * ranks / cells) as u32;
            }
            return Ok(Self { owners, ranks });
        }
        let failure = |cause: &dyn ToString| Error::Partition { cells, ranks, cause: cause.to_string() };
        // METIS sums weights in 32 bits, and wants a graph without loops or repeated links.
        let unit = work.iter().sum::<usize>().div_ceil(1 << 29).max(1);
        let weights: Vec<_> = work.iter().map(|work| work.div_ceil(unit).max(1) as metis::Idx).collect();
        let (mut starts, mut links) = (vec![0], Vec::new());
        for (cell, neighbours) in mesh.cells.neighbours.rows().enumerate() {
            let first = links.len();
            for neighbour in neighbours.iter().flatten().map(|neighbour| neighbour.index() as metis::Idx) {
                if neighbour as usize != cell && !links[first..].contains(&neighbour) {
                    links.push(neighbour);
                }
            }
            starts.push(metis::Idx::try_from(links.len()).map_err(|cause| failure(&cause))?);
        }
        let mut owners = vec![0; cells];
        let graph = metis::Graph::new(1, ranks as metis::Idx, &starts, &links).map_err(|cause| failure(&cause))?;
        // Within 0.5% of an even load, where the default allows 3%.
        let graph = graph.set_vwgt(&weights).set_option(metis::option::UFactor(5));
        // Small parts have the most to gain from a short border, and are quick to cut several times.
        let graph = graph.set_option(metis::option::NCuts((TRIAL_CELLS / cells).clamp(1, 8) as metis::Idx));
        graph.part_kway(&mut owners).map_err(|cause| failure(&cause))?;
        Ok(Self { owners: owners.into_iter().map(|owner| owner as u32).collect(), ranks })
    }

    /// # Panics
    ///
    /// If an owner is not one of the `ranks`.
    pub fn from_owners(owners: Vec<u32>, ranks: usize) -> Self {
        assert!(owners.iter().all(|&owner| (owner as usize) < ranks), "a cell's owner is not a rank");
        Self { owners, ranks }
    }

    pub fn owners(&self) -> &[u32] {
        &self.owners
    }

    /// Each rank's elements, by ascending number.
    fn by_rank<L>(&self, owners: impl Iterator<Item = u32>) -> Vec<Vec<Id<L>>> {
        let mut lists: Vec<_> = (0..self.ranks).map(|_| Vec::new()).collect();
        owners.enumerate().for_each(|(index, owner)| lists[owner as usize].push(Id::new(index)));
        lists
    }

    /// A function that gives any rank's mesh, with `rings` rings of halo cells, in a time that depends on its size alone.
    pub fn parts<'a>(&'a self, mesh: &'a Mesh, rings: usize) -> impl FnMut(usize) -> (Mesh, Part) + 'a {
        let cell_owner = |cell: Id<Cell>| self.owners[cell.index()];
        let edge_owner =
            move |edge: Id<Edge>| mesh.edges.cells[edge.index()].into_iter().flatten().next().map_or(0, cell_owner);
        let vertex_owner =
            move |vertex: Id<Vertex>| mesh.vertices.kites(vertex.index()).next().map_or(0, |it| cell_owner(it.0));
        let owned_cells = self.by_rank(self.owners.iter().copied());
        let owned_edges = self.by_rank(mesh.edges.points.ids().map(edge_owner));
        let owned_vertices = self.by_rank(mesh.vertices.points.ids().map(vertex_owner));
        let mut subset = Subset::new(mesh);

        move |rank| {
            let (mut halo, mut front) = (HashSet::new(), owned_cells[rank].clone());
            for _ in 0..rings {
                let around = front.iter().flat_map(|&cell| mesh.cells_around(cell));
                front = around.filter(|&cell| cell_owner(cell) as usize != rank && halo.insert(cell)).collect();
            }
            let (cells, cell_sources) = with_halo(&owned_cells[rank], halo, cell_owner, rank);
            let sides = cells.iter().flat_map(|cell| &mesh.cells.edges[cell.index()]).copied();
            let (edges, edge_sources) = with_halo(&owned_edges[rank], sides, edge_owner, rank);
            let ends = edges.iter().flat_map(|edge| mesh.edges.vertices[edge.index()]);
            let corners = cells.iter().flat_map(|cell| &mesh.cells.vertices[cell.index()]).copied();
            let (vertices, vertex_sources) = with_halo(&owned_vertices[rank], ends.chain(corners), vertex_owner, rank);

            let mut part = subset.take(&cells, &edges, &vertices);
            part.cells.points.owned = owned_cells[rank].len();
            part.edges.points.owned = owned_edges[rank].len();
            part.vertices.points.owned = owned_vertices[rank].len();
            (part, Part { ranks: Ranks::default(), rings, cell_sources, edge_sources, vertex_sources })
        }
    }
}

/// The `owned` elements and then those of the `candidates` that other ranks own, with where these come from.
fn with_halo<L: Copy + Ord>(
    owned: &[Id<L>],
    candidates: impl IntoIterator<Item = Id<L>>,
    owner: impl Fn(Id<L>) -> u32,
    rank: usize,
) -> (Vec<Id<L>>, Vec<Source<L>>) {
    let halo = candidates.into_iter().filter(|&id| owner(id) as usize != rank).sorted_unstable().dedup().collect_vec();
    ([owned, &halo].concat(), halo.into_iter().map(|id| Source { rank: owner(id), id }).collect())
}

impl Part {
    /// Partitions the `whole` mesh, which the root alone passes, with each cell's work, and gives every
    /// rank its part. Collective.
    pub fn distribute(ranks: &Ranks, whole: Option<(&Mesh, &[usize])>, rings: usize) -> Result<(Mesh, Self), Error> {
        let partition = whole.map(|(mesh, work)| Partition::new(mesh, work, ranks.count())).transpose()?;
        let parts = partition.as_ref().zip(whole).map(|(partition, (mesh, _))| partition.parts(mesh, rings));
        let (mesh, part) = ranks.scatter(parts);
        Ok((mesh, Self { ranks: ranks.clone(), ..part }))
    }
}
