//! The mesh on an execution space: renumbered for locality, with its wet layers and its stencils.

mod angle;
mod elements;
mod hull;
mod matrix;
mod normals;
mod operators;

pub use angle::{Angles, Turn};
pub use elements::Elements;
pub use operators::column_sums;

use crate::VerticalGrid;
use elements::Distribution;
use exec_space::{Domain, Flat, Links, Result, Space, Weights};
use hull::Hull;
pub use normals::Normals;
use omega_decomp::Part;
use omega_mesh::{Cell, Edge, Id, Mesh, Ordering, Rings, Vertex};

/// The floor on an edge's length in the Laplacian of the velocity, over its spacing. It keeps very short edges from setting
/// the time step.
pub const SHORTEST: f64 = 0.25;

/// Lists leave out the edges and cells that are dry in every layer, and otherwise keep the mesh's order.
/// With n = ±1 outward from a cell and t = ±1 anticlockwise round a vertex, the weights are as given.
pub struct Grid {
    pub cells: Elements<Cell>,
    /// An edge is wet where both its cells are.
    pub edges: Elements<Edge>,
    /// A vertex is wet where any of its cells is.
    pub vertices: Elements<Vertex>,
    pub(crate) edge_hull: Hull,
    /// The edges, wet within their hull.
    pub(crate) edges_with_walls: Domain<Edge>,

    pub edges_on_cell: Links<Cell, Edge>,
    /// Across those edges.
    pub cells_on_cell: Links<Cell, Cell>,
    /// n l / A
    pub outward_length: Weights<Cell>,
    /// ¼ d l / A
    pub area_share: Weights<Cell>,
    /// l / (d A)
    pub conductance: Weights<Cell>,

    pub cells_on_edge: Links<Edge, Cell>,
    pub vertices_on_edge: Links<Edge, Vertex>,
    pub edges_on_edge: Links<Edge, Edge>,
    /// The weights of the TRiSK reconstruction of the tangential velocity.
    pub tangential_weight: Weights<Edge>,
    /// 1 / d
    pub inverse_spacing: Flat<Edge>,
    /// 1 / l
    pub inverse_length: Flat<Edge>,
    /// 1 / max(l, ¼ d)
    pub inverse_floored_length: Flat<Edge>,

    pub edges_on_vertex: Links<Vertex, Edge>,
    /// t d / A
    pub circulation_weight: Weights<Vertex>,
    pub cells_on_vertex: Links<Vertex, Cell>,
    /// kite area / A
    pub kite_share: Weights<Vertex>,
    /// f
    pub coriolis: Flat<Vertex>,
}

impl Grid {
    /// For a rank's `part` of the mesh. Collective.
    pub fn new(space: &Space, mesh: &Mesh, vertical: &VerticalGrid, part: &Part) -> Result<Self> {
        let (order, rings, layers) = (Ordering::hilbert(mesh), Rings::of(mesh), vertical.layers());
        let depth = part.ranks.any(!part.cell_sources.is_empty()).then_some(part.rings as i32);
        let Part { cell_sources, edge_sources, vertex_sources, .. } = part;
        let cells = Distribution {
            points: &mesh.cells.points,
            order: order.cells,
            rings: &rings.cells,
            sources: cell_sources,
            depth,
        };
        let cells = Elements::new(space, "cells", layers, part, cells, |c| vertical.wet[c].clone())?;
        // Beyond the last ring of cells, an edge or a vertex lacks some of its own.
        let depth = depth.map(|depth| depth - 1);
        let edges = Distribution {
            points: &mesh.edges.points,
            order: order.edges,
            rings: &rings.edges,
            sources: edge_sources,
            depth,
        };
        let edges = Elements::new(space, "edges", layers, part, edges, |e| vertical.wet_in_all(mesh.edges.cells[e]))?;
        let edge_hull = Hull::new(vertical, mesh.edges.cells.iter().copied());
        let vertex_hull = Hull::new(vertical, mesh.vertices.cells.rows().map(|kites| kites.iter().map(|kite| kite.0)));
        let vertices = Distribution {
            points: &mesh.vertices.points,
            order: order.vertices,
            rings: &rings.vertices,
            sources: vertex_sources,
            depth,
        };
        let vertices = Elements::new(space, "vertices", layers, part, vertices, |v| vertex_hull.span(v))?;
        Self::connect(space, mesh, (cells, edges, vertices), edge_hull)
    }

    /// The grid of whole columns: one layer, with the same elements in the same order.
    pub fn flattened(&self, space: &Space, mesh: &Mesh) -> Result<Self> {
        let Self { cells, edges, vertices, edge_hull, .. } = self;
        let elements = (
            cells.flattened(space, "cells")?,
            edges.flattened(space, "edges")?,
            vertices.flattened(space, "vertices")?,
        );
        Self::connect(space, mesh, elements, edge_hull.flattened())
    }

    fn connect(
        space: &Space,
        mesh: &Mesh,
        (cells, edges, vertices): (Elements<Cell>, Elements<Edge>, Elements<Vertex>),
        edge_hull: Hull,
    ) -> Result<Self> {
        let (spacing, length, layers) = (&mesh.edges.spacing, &mesh.edges.length, cells.domain.layers());
        let (cell_domain, edge_domain, vertex_domain) = (&cells.domain, &edges.domain, &vertices.domain);
        let (edge_list, cell_list) = (&edges, &cells);

        let faces = |element: usize| {
            let cell = cells.index(element);
            faces(mesh, edge_list, cell).map(move |(edge, sign, across)| (edge, sign / mesh.cells.area[cell], across))
        };
        let edges_on_cell =
            space.links("edges_on_cell", (cell_domain, edge_domain), |c| faces(c).map(|f| Some(edges.element(f.0))))?;
        // An edge is in the lower ring of its cells, and a vertex in the lowest of its own.
        let edges_on_cell = edges_on_cell.with_width(0);
        let face_weights = |name, weight: &(dyn Fn(usize, f64) -> f64 + Sync)| {
            space.weights(name, &edges_on_cell, |c| faces(c).map(|(edge, scale, _)| weight(edge.index(), scale)))
        };

        let trisk = |element| trisk(mesh, edge_list, element);
        let edges_on_edge = space
            .links("edges_on_edge", (edge_domain, edge_domain), |e| trisk(e).map(|link| Some(edges.element(link.0))))?;

        let sides = |element: usize| {
            let vertex = vertices.index(element);
            mesh.vertices.edges[vertex].iter().flatten().filter(|&&edge| edges.is_wet(edge)).map(move |&edge| {
                let sign = if mesh.edges.vertices[edge.index()][0].index() == vertex { -1.0 } else { 1.0 };
                (edge_list.element(edge), sign * spacing[edge.index()] / mesh.vertices.area[vertex])
            })
        };
        let edges_on_vertex =
            space.links("edges_on_vertex", (vertex_domain, edge_domain), |v| sides(v).map(|side| Some(side.0)))?;
        let kites = |element: usize| {
            let vertex = vertices.index(element);
            mesh.vertices.cells[vertex].iter().filter_map(move |&(cell, kite)| {
                let cell = cell.filter(|&cell| cell_list.is_wet(cell))?;
                Some((cell_list.element(cell), kite / mesh.vertices.area[vertex]))
            })
        };
        let cells_on_vertex =
            space.links("cells_on_vertex", (vertex_domain, cell_domain), |v| kites(v).map(|kite| Some(kite.0)))?;

        Ok(Self {
            cells_on_cell: space.links("cells_on_cell", (cell_domain, cell_domain), |c| {
                faces(c).map(|(.., across)| Some(cells.element(across)))
            })?,
            outward_length: face_weights("outward_length", &|e, scale| scale * length[e])?,
            area_share: face_weights("area_share", &|e, scale| 0.25 * spacing[e] * length[e] * scale.abs())?,
            conductance: face_weights("conductance", &|e, scale| length[e] / spacing[e] * scale.abs())?,

            cells_on_edge: space.links("cells_on_edge", (edge_domain, cell_domain), |e| {
                mesh.edges.cells[edges.index(e)].map(|cell| cell.map(|cell| cells.element(cell)))
            })?,
            vertices_on_edge: space
                .links("vertices_on_edge", (edge_domain, vertex_domain), |e| {
                    ends(mesh, edges.index(e)).map(|vertex| vertex.map(|vertex| vertices.element(vertex)))
                })?
                .with_width(0),
            tangential_weight: space.weights("tangential_weight", &edges_on_edge, |e| trisk(e).map(|link| link.1))?,
            inverse_spacing: edges.flat(space, "inverse_spacing", |e| 1.0 / spacing[e])?,
            inverse_length: edges.flat(space, "inverse_length", |e| 1.0 / length[e])?,
            inverse_floored_length: edges
                .flat(space, "inverse_floored", |e| 1.0 / length[e].max(SHORTEST * spacing[e]))?,

            circulation_weight: space
                .weights("circulation_weight", &edges_on_vertex, |v| sides(v).map(|side| side.1))?,
            kite_share: space.weights("kite_share", &cells_on_vertex, |v| kites(v).map(|kite| kite.1))?,
            coriolis: vertices.flat(space, "coriolis", |v| mesh.vertices.points.coriolis[v])?,

            edges_with_walls: space.domain(
                "edges",
                layers,
                (0..edge_domain.extent()).map(|e| edge_hull.span(edges.index(e))),
            )?,
            edge_hull,
            edges_on_cell,
            edges_on_edge,
            edges_on_vertex,
            cells_on_vertex,
            cells,
            edges,
            vertices,
        })
    }

    pub fn layers(&self) -> usize {
        self.cells.domain.layers()
    }

    /// The edges and cells of a row of [`Self::edges_on_cell`].
    pub(crate) fn open_faces(&self, mesh: &Mesh, element: usize) -> impl Iterator<Item = (Id<Edge>, Id<Cell>)> {
        faces(mesh, &self.edges, self.cells.index(element)).map(|(edge, _, across)| (edge, across))
    }

    /// The TRiSK weights times f, of which the edge itself gives the `own_share` and its neighbour the rest.
    pub(crate) fn coriolis_weights(&self, space: &Space, mesh: &Mesh, own_share: f64) -> Result<Weights<Edge>> {
        let f = &mesh.edges.points.coriolis;
        space.weights("coriolis", &self.edges_on_edge, |e| {
            let own = own_share * f[self.edges.index(e)];
            trisk(mesh, &self.edges, e)
                .map(move |(other, weight)| weight * (own + (1.0 - own_share) * f[other.index()]))
        })
    }
}

/// An edge without a cell lies in no ring, and so leads nowhere.
pub(crate) fn ends(mesh: &Mesh, edge: usize) -> [Option<Id<Vertex>>; 2] {
    mesh.edges.vertices[edge].map(|vertex| mesh.edges.cells[edge].iter().any(Option::is_some).then_some(vertex))
}

/// Each wet edge of a cell, with its outward sign and the cell across it.
fn faces(mesh: &Mesh, edges: &Elements<Edge>, cell: usize) -> impl Iterator<Item = (Id<Edge>, f64, Id<Cell>)> {
    mesh.cells.edges[cell].iter().filter(|&&edge| edges.is_wet(edge)).filter_map(move |&edge| {
        let [first, second] = mesh.edges.cells[edge.index()];
        Some(if first? == Id::new(cell) { (edge, 1.0, second?) } else { (edge, -1.0, first?) })
    })
}

/// The wet edges around a wet one, with their weights. A coastal edge's list may be stale.
fn trisk<'a>(mesh: &'a Mesh, edges: &Elements<Edge>, element: usize) -> impl Iterator<Item = &'a (Id<Edge>, f64)> {
    let wet = !edges.domain.wet_layers(element).is_empty();
    mesh.edges.neighbours[edges.index(element)].iter().filter(move |link| wet && edges.is_wet(link.0))
}
