//! The mesh on an execution space: renumbered for locality, with its wet layers and its stencils.

use crate::VerticalGrid;
use crate::band::Band;
use crate::diagnostics::Hull;
use crate::friction::SHORTEST;
use exec_space::{Domain, Field, Flat, Links, RangePolicy, Result, Space, Weights};
use ndarray::{Array2, ArrayView2};
use omega_mesh::{Cell, Edge, Id, Mesh, Ordering, Points, Rings, Vertex};
use std::ops::Range;

/// The cells, the edges or the vertices. An *element* is a position on the space, an [`Id`] one in the mesh.
pub struct Elements<L> {
    pub domain: Domain<L>,
    order: Vec<Id<L>>,
    positions: Vec<u32>,
    /// For each [`Id`], whether it has a wet layer.
    wet: Vec<bool>,
    owned: Range<usize>,
    /// The elements of each ring, from the innermost.
    rings: Vec<Range<usize>>,
}

impl<L: Copy + Sync> Elements<L> {
    fn new(
        space: &Space,
        (name, layers): (&'static str, usize),
        (points, mut order, rings): (&Points<L>, Vec<Id<L>>, &[i32]),
        wet: impl Fn(usize) -> Range<usize>,
    ) -> Result<Self> {
        // The sort is stable, so each ring keeps the order of the curve, and ring 0 has its owned elements first.
        let ring = |id: &Id<L>| rings[id.index()];
        order.sort_by_key(ring);
        let end = |last: i32| order.partition_point(|id| ring(id) <= last);
        let rings = (Rings::INNERMOST..=order.last().map_or(0, ring)).map(|ring| end(ring - 1)..end(ring)).collect();
        let mut positions = vec![0; order.len()];
        (0..).zip(&order).for_each(|(element, id)| positions[id.index()] = element);
        let domain = space.domain(name, layers, order.iter().map(|id| wet(id.index())))?;
        let wet = (0..order.len()).map(|index| !wet(index).is_empty()).collect();
        Ok(Self { domain, order, positions, wet, owned: 0..points.owned, rings })
    }

    /// The same elements with one layer, which is wet if any of theirs is.
    fn flattened(&self, space: &Space, name: &'static str) -> Result<Self> {
        let domain = space.domain(name, 1, self.order.iter().map(|&id| 0..self.is_wet(id).into()))?;
        let Self { order, positions, wet, owned, rings, .. } = self;
        let (order, positions, wet, rings) = (order.clone(), positions.clone(), wet.clone(), rings.clone());
        Ok(Self { domain, order, positions, wet, owned: owned.clone(), rings })
    }

    /// The owned elements, without the halo.
    pub fn owned(&self) -> RangePolicy<'_, L> {
        self.domain.over(std::slice::from_ref(&self.owned))
    }

    fn rings_of(&self, Band { after, through }: Band) -> &[Range<usize>] {
        let position = |ring: i32| ((ring + 1 - Rings::INNERMOST).max(0) as usize).min(self.rings.len());
        &self.rings[position(after)..position(through)]
    }

    pub fn within(&self, band: Band) -> RangePolicy<'_, L> {
        self.domain.over(self.rings_of(band))
    }

    pub(crate) fn span(&self, band: Band) -> Range<usize> {
        let rings = self.rings_of(band);
        rings.first().zip(rings.last()).map_or(0..0, |(first, last)| first.start..last.end)
    }

    /// Where `element` is in the mesh.
    pub fn index(&self, element: usize) -> usize {
        self.order[element].index()
    }

    pub fn element(&self, id: Id<L>) -> usize {
        self.positions[id.index()] as usize
    }

    pub fn is_wet(&self, id: Id<L>) -> bool {
        self.wet[id.index()]
    }

    pub fn zeros<const FLAT: bool>(&self, space: &Space, name: &'static str) -> Result<Field<L, FLAT>> {
        space.field(name, &self.domain)
    }

    /// A flat field of `value(index in the mesh)`.
    pub fn flat(&self, space: &Space, name: &'static str, value: impl Fn(usize) -> f64 + Sync) -> Result<Flat<L>> {
        space.field_from(name, &self.domain, |element, _| value(self.index(element)))
    }

    /// A field of `values`, which are in the order of the mesh.
    pub fn upload(&self, space: &Space, name: &'static str, values: ArrayView2<f64>) -> Result<Field<L>> {
        space.field_from(name, &self.domain, |element, layer| values[[self.index(element), layer]])
    }

    /// The field in the order of the mesh, with `dry` at dry points and in `spare` more columns.
    pub fn download<const FLAT: bool>(
        &self,
        space: &Space,
        field: &Field<L, FLAT>,
        (dry, spare): (f64, usize),
    ) -> Result<Array2<f64>> {
        let width = field.layers() + spare;
        let mut values = vec![0.0; field.extent() * width];
        if width == 1 {
            let mirror = space.mirror(field)?.into_raw_vec_and_offset().0;
            for (value, &element) in values.iter_mut().zip(&self.positions) {
                *value = if field.wet_layers(element as usize).is_empty() { dry } else { mirror[element as usize] };
            }
        } else {
            // All threads write, and so share the faults of the new pages.
            let mut rows = Vec::from_iter((0..field.extent()).map(|_| &mut [][..]));
            values.chunks_mut(width).zip(&self.positions).for_each(|(row, &element)| rows[element as usize] = row);
            space.read_columns_into(field, &mut rows, |element, column, row| {
                let wet = field.wet_layers(element);
                row.fill(dry);
                row[wet.clone()].copy_from_slice(&column[wet]);
            })?;
        }
        Ok(Array2::from_shape_vec((field.extent(), width), values).expect("sized above"))
    }
}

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
    /// Those of the TRiSK reconstruction.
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
    pub fn new(space: &Space, mesh: &Mesh, vertical: &VerticalGrid) -> Result<Self> {
        let (order, rings, layers) = (Ordering::hilbert(mesh), Rings::of(mesh), vertical.layers());
        let cells = Elements::new(space, ("cells", layers), (&mesh.cells.points, order.cells, &rings.cells), |c| {
            vertical.wet[c].clone()
        })?;
        let edges = Elements::new(space, ("edges", layers), (&mesh.edges.points, order.edges, &rings.edges), |e| {
            vertical.wet_in_all(mesh.edges.cells[e])
        })?;
        let edge_hull = Hull::new(vertical, mesh.edges.cells.iter().copied());
        let vertex_hull = Hull::new(vertical, mesh.vertices.cells.rows().map(|kites| kites.iter().map(|kite| kite.0)));
        let vertices = Elements::new(
            space,
            ("vertices", layers),
            (&mesh.vertices.points, order.vertices, &rings.vertices),
            |v| vertex_hull.span(v),
        )?;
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
            vertices_on_edge: space.links("vertices_on_edge", (edge_domain, vertex_domain), |e| {
                mesh.edges.vertices[edges.index(e)].map(|vertex| Some(vertices.element(vertex)))
            })?,
            tangential_weight: space.weights("tangential_weight", &edges_on_edge, |e| trisk(e).map(|link| link.1))?,
            inverse_spacing: edges.flat(space, "inverse_spacing", |e| 1.0 / spacing[e])?,
            inverse_length: edges.flat(space, "inverse_length", |e| 1.0 / length[e])?,
            inverse_floored_length: edges
                .flat(space, "inverse_floored", |e| 1.0 / length[e].max(SHORTEST * spacing[e]))?,

            circulation_weight: space
                .weights("circulation_weight", &edges_on_vertex, |v| sides(v).map(|side| side.1))?,
            kite_share: space.weights("kite_share", &cells_on_vertex, |v| kites(v).map(|kite| kite.1))?,
            coriolis: vertices.flat(space, "coriolis", |v| mesh.vertices.points.coriolis[v])?,

            edges_with_walls: space.domain("edges", layers, edges.order.iter().map(|id| edge_hull.span(id.index())))?,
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
