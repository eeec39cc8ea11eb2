//! The greatest rates that the explicit terms have anywhere in a state of the ocean.

use super::spectrum::greatest_frequency;
use super::stratification::{NO_RANGES, Ranges, Stratification, exchange_speed, water};
use crate::grid::SHORTEST;
use crate::input::LayerFlow;
use crate::processes::{Damping, prescribed::PERIOD};
use crate::{FluxThickness, GRAVITY, Input, PrescribedVelocity, REFERENCE_DENSITY, Settings};
use exec_space::{Space, Tally};
use omega_decomp::{Part, Ranks};
use omega_mesh::{EARTH_RADIUS, Edge, Id, Surface};
use serde::{Deserialize, Serialize};
use std::f64::consts::PI;

/// The number of cells in one task on the host's threads.
const TASK: usize = 1024;

/// A quantity whose maximum is sought, in 1/s unless noted. "With x" means that x is recorded at the same place.
#[derive(Clone, Copy)]
pub enum Extreme {
    /// The frequency of gravity waves (internal ones if the step is split), with k².
    Wave,
    /// The frequency of surface gravity waves, with k².
    SurfaceWave,
    /// The squared wavenumber k² of the Laplacian on cells, in 1/m², with the frequency of gravity waves.
    CellWavenumber,
    /// The rate at which friction damps the smallest eddy.
    Eddy,
    Coriolis,
    /// |f| beside a coast or a bottom step, if there are gravity waves.
    CoastalCoriolis,
    /// |f| plus the rate of horizontal advection.
    Turning,
    /// The advective rate (Courant number over Δt) where the flow is mainly horizontal, with k².
    HorizontalFlow,
    /// The advective rate (Courant number over Δt) where the flow is mainly vertical.
    VerticalFlow,
    /// The growth rate of thickness perturbations where the flow converges.
    Convergence,
    /// The advective rate of a density-driven exchange flow per unit of its speed, in 1/m.
    Exchange,
}

const EXTREMES: usize = Extreme::Exchange as usize + 1;

/// The greatest value of an [`Extreme`], and another quantity at the same place.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Peak {
    pub rate: f64,
    pub beside: f64,
}

/// The extremes over some columns. Merging them does not depend on the order.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Findings {
    peaks: [Peak; EXTREMES],
    buoyancy: Ranges,
}

impl Findings {
    const NONE: Self = Self { peaks: [Peak { rate: 0.0, beside: 0.0 }; EXTREMES], buoyancy: NO_RANGES };

    fn raise(&mut self, extreme: Extreme, rate: f64, beside: f64) {
        let (peak, found) = (&mut self.peaks[extreme as usize], Peak { rate, beside });
        *peak = if found > *peak { found } else { *peak };
    }

    fn merge(mut self, other: &Self) -> Self {
        for (own, other) in self.peaks.iter_mut().zip(other.peaks) {
            *own = if other > *own { other } else { *own };
        }
        for (own, other) in self.buoyancy.iter_mut().zip(other.buoyancy) {
            *own = [own[0].min(other[0]), own[1].max(other[1])];
        }
        self
    }
}

#[derive(Clone, Debug)]
pub struct Survey {
    findings: Findings,
    pub dampings: Vec<Damping>,
    /// In m: the greatest extent of the ocean, and its greatest depth.
    length: f64,
    deepest: f64,
    /// The mean over the ocean of the rate of horizontal advection.
    pub mean_flow: f64,
    is_doubly_periodic: bool,
    pub has_tracers: bool,
    pub is_layered: bool,
    /// The true frequency of the fastest gravity wave, as a fraction of its bound.
    pub attained_share: f64,
}

impl Survey {
    /// Runs on the host's threads. Collective.
    pub fn new(
        space: &Space,
        ranks: &Ranks,
        input @ Input { mesh, vertical, state, .. }: &Input,
        settings: &Settings,
    ) -> Self {
        let wet_cells = |cells: std::ops::Range<usize>| cells.filter(|&cell| !vertical.wet[cell].is_empty());
        let cells = mesh.cells.points.owned;
        let deepest = ranks.largest(wet_cells(0..cells).map(|cell| vertical.bottom_depth[cell]).fold(0.0, f64::max));
        let corners = Vec::from_iter((0..mesh.vertices.points.count()).map(|vertex| stiffness(input, vertex)));
        let stratification = Stratification::new(input, settings.eos).filter(|_| settings.has_gravity_waves());
        let tasks = space.on_host(cells.div_ceil(TASK), |task| {
            let (mut findings, mut sums, mut layers) = (Findings::NONE, [Tally::default(); 2], Vec::new());
            for cell in wet_cells(task * TASK..cells.min((task + 1) * TASK)) {
                let column =
                    Column { input, settings, cell, corners: &corners, stratification: stratification.as_ref() };
                let flow = column.examine(&mut findings, &mut layers);
                stratification.iter().for_each(|water| water.widen(&mut findings.buoyancy, cell, deepest));
                sums[0].add(mesh.cells.area[cell]);
                sums[1].add(mesh.cells.area[cell] * flow);
            }
            (findings, sums)
        });
        let mut own = tasks.iter().map(|task| &task.0).fold(Findings::NONE, Findings::merge);
        own.raise(Extreme::Coriolis, greatest_coriolis(input, settings), 0.0);
        let [area, flow] = ranks.sums([0, 1].map(|sum| tasks.iter().map(|task| task.1[sum]).collect()));
        let spans = [&mesh.cells.points.x, &mesh.cells.points.y, &mesh.cells.points.z].map(|axis| {
            let reach = |sign: f64| wet_cells(0..cells).map(|cell| sign * axis[cell]).fold(f64::MIN, f64::max);
            [1.0, -1.0].map(|sign| ranks.share(reach(sign)).into_iter().fold(f64::MIN, f64::max)).iter().sum()
        });
        let of_all_ranks = |own: Damping| Damping { rate: ranks.largest(own.rate), ..own };
        Self {
            findings: ranks.share(own).iter().fold(Findings::NONE, Findings::merge),
            dampings: settings.dampings(input).into_iter().map(of_all_ranks).collect(),
            length: spans.into_iter().fold(area.sqrt(), f64::max),
            deepest,
            mean_flow: flow / area,
            is_doubly_periodic: matches!(mesh.surface, Surface::Plane { x_period: Some(_), y_period: Some(_) }),
            has_tracers: !state.tracers.is_empty(),
            is_layered: vertical.layers() > 1,
            attained_share: 0.0,
        }
    }

    /// Sets [`Self::attained_share`], for the `input` and the `settings` of the survey. Collective.
    pub fn find_attained_frequency(&mut self, part: &Part, input: &Input, settings: &Settings) {
        let stratification = Stratification::new(input, settings.eos);
        let speed = |cell| wave_speed(input, settings, stratification.as_ref(), cell);
        let speeds = Vec::from_iter((0..input.mesh.cells.points.owned).map(speed));
        let bound = self.rate(Extreme::Wave);
        self.attained_share =
            if bound > 0.0 { (greatest_frequency(part, input, &speeds) / bound).min(1.0) } else { 0.0 };
    }

    /// The survey for the same settings without splitting.
    pub fn unsplit(&self) -> Self {
        let (mut this, surface) = (self.clone(), self.peak(Extreme::SurfaceWave));
        this.findings.peaks[Extreme::Wave as usize] = surface;
        this
    }

    pub fn peak(&self, extreme: Extreme) -> Peak {
        self.findings.peaks[extreme as usize]
    }

    pub fn rate(&self, extreme: Extreme) -> f64 {
        self.peak(extreme).rate
    }

    pub fn damping(&self, name: &str) -> Damping {
        *self.dampings.iter().find(|damping| damping.name == name).expect("the terms are those of the survey")
    }

    /// k² of the widest current, in 1/m². It is zero only on a plane without walls, where a uniform flow is possible.
    pub fn least_squared_wavenumber(&self) -> f64 {
        if self.is_doubly_periodic { 0.0 } else { (PI / self.length).powi(2) }
    }

    /// The advective rate, in 1/s, of the exchange flow that the horizontal differences of density can drive.
    pub fn density_currents(&self) -> f64 {
        exchange_speed(&self.findings.buoyancy, self.deepest) * self.rate(Extreme::Exchange)
    }
}

/// The flow through the sides of one layer of a column.
#[derive(Clone, Copy, Default)]
struct Sides {
    /// Σ l |u| / 2A, in 1/s. It bounds the frequency of centred advection, and is the upwind Courant number over Δt.
    rate: f64,
    /// ∇·(ĥu)
    outflow: f64,
}

/// A cell that has a wet layer.
struct Column<'a> {
    input: &'a Input,
    settings: &'a Settings,
    cell: usize,
    /// The [`stiffness`] of each vertex.
    corners: &'a [f64],
    stratification: Option<&'a Stratification<'a>>,
}

impl Column<'_> {
    /// Adds the column to the `findings`, and returns the mean rate of its horizontal advection. `layers` is scratch.
    fn examine(&self, findings: &mut Findings, layers: &mut Vec<Sides>) -> f64 {
        let Self { input: input @ Input { mesh, vertical, .. }, settings, cell, .. } = *self;
        let (momentum, friction, wet) = (&settings.momentum, settings.momentum.friction, vertical.wet[cell].clone());
        let (k2, is_computed) = (self.squared_wavenumber(), settings.computes_velocity());
        let frequency = wave_speed(input, settings, self.stratification, cell) * k2.sqrt();
        findings.raise(Extreme::Wave, frequency, k2);
        findings.raise(Extreme::CellWavenumber, k2, frequency);
        // Each vertex is examined by its first wet cell.
        let is_own = |vertex: &usize| {
            let cells = mesh.vertices.cells[*vertex].iter().filter_map(|kite| kite.0);
            cells.map(Id::index).find(|&cell| !vertical.wet[cell].is_empty()) == Some(cell)
        };
        for vertex in mesh.cells.vertices[cell].iter().map(|vertex| vertex.index()).filter(is_own) {
            let [outer, inner] = [0.0, SHORTEST].map(|shortest| vertex_wavenumber(input, vertex, shortest));
            findings.raise(Extreme::Eddy, (friction.harmonic + friction.biharmonic * inner) * outer, 0.0);
        }
        if settings.has_gravity_waves() {
            findings.raise(Extreme::SurfaceWave, (GRAVITY * height(input, settings, cell) * k2).sqrt(), k2);
        }
        // A first mode of the speed U that ends within one spacing d rises at U H/(π d), through layers of H/N.
        // Where it runs level, it crosses 4/3 U/d of a hexagon.
        let crossings = ((wet.len() - 1) as f64 / PI).max(4.0 / 3.0);
        findings.raise(Extreme::Exchange, crossings * (k2 / 6.0).sqrt(), 0.0);

        if let Some(flow) = settings.prescribed.velocity.filter(|&flow| flow != PrescribedVelocity::Initial) {
            findings.raise(Extreme::HorizontalFlow, self.deformation_rate(flow), k2);
            return 0.0;
        }
        self.find_sides(layers);
        self.examine_flow(findings, layers, k2);
        let rates = layers[wet.clone()].iter().map(|sides| sides.rate);
        if is_computed && momentum.vorticity_flux.is_on {
            let f = self.faces().map(|(edge, ..)| mesh.edges.points.coriolis[edge].abs()).fold(0.0, f64::max);
            findings.raise(Extreme::Turning, f + rates.clone().fold(0.0, f64::max), 0.0);
            let whole_faces = self.faces().filter(|(_, open, _)| *open == wet).count();
            if whole_faces < mesh.cells.edges[cell].len() && settings.has_gravity_waves() {
                findings.raise(Extreme::CoastalCoriolis, f, 0.0);
            }
        }
        rates.sum::<f64>() / wet.len() as f64
    }

    /// Each side that has a wet layer: its edge, those layers, and the cell across it.
    fn faces(&self) -> impl Iterator<Item = (usize, std::ops::Range<usize>, usize)> {
        let Input { mesh, vertical, .. } = self.input;
        mesh.cells.edges[self.cell].iter().filter_map(|edge| {
            let sides = mesh.edges.cells[edge.index()];
            let (wet, across) = (vertical.wet_in_all(sides), sides[usize::from(sides[0]?.index() == self.cell)]?);
            (!wet.is_empty()).then_some((edge.index(), wet, across.index()))
        })
    }

    /// The maximum of this over the cells bounds the squared wavenumber of the discrete Laplacian, which is a sum over
    /// the triangles around the vertices. The bound holds on any mesh, and is exact on regular hexagons.
    fn squared_wavenumber(&self) -> f64 {
        let (edges, area) = (&self.input.mesh.edges, self.input.mesh.cells.area[self.cell]);
        let weighted = |edge: usize| {
            let [first, second] = edges.vertices[edge].map(|vertex| self.corners[vertex.index()]);
            0.5 * (first + second) * edges.length[edge] / edges.spacing[edge]
        };
        self.faces().fold(0.0, |sum, (edge, ..)| sum + weighted(edge)) / area
    }

    fn find_sides(&self, layers: &mut Vec<Sides>) {
        let (Input { mesh, vertical, state, .. }, cell) = (self.input, self.cell);
        layers.clear();
        layers.resize(vertical.layers(), Sides::default());
        for (edge, wet, across) in self.faces() {
            let scale = 0.5 * mesh.edges.length[edge] / mesh.cells.area[cell];
            let outward = scale * mesh.edges.outward_sign(Id::new(cell), Id::new(edge));
            let (velocity, own, other) =
                (state.velocity.row(edge), state.thickness.row(cell), state.thickness.row(across));
            for layer in wet {
                layers[layer].rate += scale * velocity[layer].abs();
                layers[layer].outflow += outward * velocity[layer] * (own[layer] + other[layer]);
            }
        }
    }

    fn examine_flow(&self, findings: &mut Findings, layers: &[Sides], k2: f64) {
        let Self { input: Input { vertical, state, .. }, settings, cell, .. } = *self;
        let (thickness, mut convergence, mut throughflow) = (state.thickness.row(cell), 0.0, 0.0);
        for LayerFlow { layer, share, top, bottom } in vertical.continuity(cell, |layer| layers[layer].outflow) {
            let Sides { rate, outflow } = layers[layer];
            let rising = 0.5 * (top.abs() + bottom.abs()) / thickness[layer];
            let direction = if rising > rate { Extreme::VerticalFlow } else { Extreme::HorizontalFlow };
            findings.raise(direction, rate + rising, k2);
            (convergence, throughflow) = (convergence - share * outflow / thickness[layer], throughflow + share * rate);
        }
        // The variance of a centred pattern grows at the rate of convergence, as far as the flow does not carry it on.
        let terms = &settings.thickness;
        let is_centred = terms.horizontal_advection && terms.flux_thickness == FluxThickness::Center;
        if is_centred && !settings.prescribed.thickness && !settings.has_gravity_waves() && convergence > 0.0 {
            findings.raise(Extreme::Convergence, 0.5 * convergence * convergence / (2.0 * throughflow), 0.0);
        }
    }

    /// [`Sides::rate`] for a deformational flow at its fastest, along a normal of a hexagon.
    fn deformation_rate(&self, flow: PrescribedVelocity) -> f64 {
        // The greatest speeds of the two flows, in radii for each period of 12 days.
        let speed = if flow == PrescribedVelocity::Divergent { 8.9 } else { 14.7 } * EARTH_RADIUS / PERIOD;
        let mesh = &self.input.mesh;
        speed * self.faces().map(|(edge, ..)| mesh.edges.length[edge]).sum::<f64>() / (3.0 * mesh.cells.area[self.cell])
    }
}

/// The speed of the fastest gravity wave that the stepper must resolve, in m/s.
fn wave_speed(input: &Input, settings: &Settings, stratification: Option<&Stratification>, cell: usize) -> f64 {
    match settings.splits() {
        _ if !settings.has_gravity_waves() => 0.0,
        true => stratification.map_or(0.0, |water| water.internal_wave_speed(cell)),
        false => (GRAVITY * height(input, settings, cell)).sqrt(),
    }
}

/// l/d, unless the edge is dry.
fn conductance(Input { mesh, vertical, .. }: &Input, edge: Id<Edge>) -> f64 {
    let (edges, edge) = (&mesh.edges, edge.index());
    if vertical.wet_in_all(edges.cells[edge]).is_empty() { 0.0 } else { edges.length[edge] / edges.spacing[edge] }
}

/// The greatest eigenvalue of the Laplacian of the cells around a vertex, scaled by its diagonal. It is 2 at the most.
fn stiffness(input: &Input, vertex: usize) -> f64 {
    let [Some(a), Some(b), Some(c)] = &input.mesh.vertices.edges[vertex] else { return 2.0 };
    let [a, b, c] = [a, b, c].map(|edge| conductance(input, *edge));
    // The two nonzero eigenvalues add up to 3, and this is their product.
    let product = 2.0 * (a * b + b * c + c * a) * (a + b + c) / ((a + b) * (b + c) * (c + a));
    if product > 0.0 { 1.5 + (2.25 - product).max(0.0).sqrt() } else { 2.0 }
}

/// An upper bound on the column's height in m, from the specific volume of the top layer, which is the lightest.
fn height(input @ Input { vertical, state, .. }: &Input, settings: &Settings, cell: usize) -> f64 {
    let wet = vertical.wet[cell].clone();
    let [temperature, salinity] =
        water(input).map(|values| values.filter(|_| !wet.is_empty()).map_or(0.0, |values| values[[cell, wet.start]]));
    let volume = REFERENCE_DENSITY * settings.eos.specific_volume_of(temperature, salinity, 0.0);
    volume * wet.map(|layer| state.thickness[[cell, layer]]).sum::<f64>()
}

/// Gershgorin's bound on k² of the Laplacian of the vorticity, in its symmetric form, in 1/m². An edge counts as at least
/// `shortest` times its spacing.
fn vertex_wavenumber(Input { mesh, vertical, .. }: &Input, vertex: usize, shortest: f64) -> f64 {
    let (edges, areas) = (&mesh.edges, &mesh.vertices.area);
    let sides = mesh.vertices.edges[vertex].iter().flatten().map(|edge| edge.index());
    let of_side = |edge: usize| {
        let [first, second] = edges.vertices[edge].map(|end| areas[end.index()]);
        let conductance = edges.spacing[edge] / edges.length[edge].max(shortest * edges.spacing[edge]);
        conductance * (1.0 / areas[vertex] + 1.0 / (first * second).sqrt())
    };
    sides.filter(|&edge| !vertical.wet_in_all(edges.cells[edge]).is_empty()).map(of_side).sum()
}

/// Gershgorin's bound on the frequency of surface gravity waves, in 1/s.
pub(crate) fn greatest_gravity_frequency(input: &Input, settings: &Settings) -> f64 {
    if !settings.has_gravity_waves() {
        return 0.0;
    }
    let cells = &input.mesh.cells;
    let squares = (0..cells.points.owned).map(|cell| {
        let conductances = cells.edges[cell].iter().fold(0.0, |sum, &edge| sum + conductance(input, edge));
        GRAVITY * height(input, settings, cell) * (2.0 * conductances / cells.area[cell])
    });
    squares.fold(0.0, f64::max).sqrt()
}

/// The greatest |f| that acts on the flow, in 1/s.
pub(crate) fn greatest_coriolis(Input { mesh, vertical, .. }: &Input, settings: &Settings) -> f64 {
    let turns = settings.momentum.vorticity_flux.is_on && settings.computes_velocity();
    let wet = mesh.edges.cells.iter().map(|&sides| turns && !vertical.wet_in_all(sides).is_empty());
    wet.zip(&mesh.edges.points.coriolis).filter(|(wet, _)| *wet).fold(0.0, |greatest, (_, f)| f.abs().max(greatest))
}
