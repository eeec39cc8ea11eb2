//! That the layers of each column add up to its depth. Lengths are in m.
//!
//! The model takes the surface to be where the layers end. Layers of another grid, or a pseudo-thickness that was made
//! with another equation of state, put it tens of metres off, and the run would begin with that collapsing.

use super::{Start, refusal};
use exec_space::Tally;
use omega_cases::SINGLE_COLUMN_EOS;
use omega_decomp::Ranks;
use omega_mesh::{Cell, Edge, Id, Mesh, Vertex};
use omega_physics::*;

/// How far the surface may be displaced from its rest in one column, and on average. Each has a share of the depth too.
const DISPLACEMENT: [f64; 2] = [20.0, 0.5];
const MEAN_DISPLACEMENT: [f64; 2] = [5.0, 0.25];
/// How far the resting layers may miss the depth: this share of a layer, within these bounds, and at most this share.
const MISFIT: (f64, [f64; 2], f64) = (0.75, [0.5, 2.5], 0.05);
/// How much the density of sea water differs from ρ₀, as a share.
const DENSITY_RANGE: f64 = 0.03;
/// The share of the surface's slope that a flow may leave unbalanced.
const IMBALANCE: f64 = 0.25;
/// The equation of state is evaluated for this many groups of layers. That errs by decimetres at most.
const GROUPS: usize = 8;

#[derive(Clone, Copy, Default)]
struct Column {
    depth: f64,
    layers: usize,
    /// The sums of the pseudo-thickness and of its reference.
    mass: [f64; 2],
    /// The same sums as geometric heights.
    height: [f64; 2],
    /// The surface pressure, as a height of water.
    load: f64,
}

impl Column {
    fn of(Input { vertical, state, .. }: &Input, cell: usize, eos: Eos, water: [Option<usize>; 2]) -> Self {
        let (wet, weight) = (vertical.wet[cell].clone(), REFERENCE_DENSITY * GRAVITY);
        let (depth, load) = (vertical.bottom_depth[cell], state.surface_pressure[cell] / weight);
        let mut column = Self { depth, layers: wet.len(), load, ..Self::default() };
        let (thickness, reference) = (state.thickness.row(cell), vertical.reference_thickness.row(cell));
        let water =
            water.map(|tracer| tracer.filter(|_| eos != Eos::Constant).map(|at| state.tracers[at].values.row(cell)));
        let size = wet.len().div_ceil(GROUPS).max(1);
        for group in wet.clone().step_by(size).map(|first| first..wet.end.min(first + size)) {
            let (mut mass, mut contents) = ([0.0; 2], [0.0; 2]);
            for layer in group {
                let is_sound = thickness[layer] > 0.0 && reference[layer] >= 0.0;
                mass = [mass[0] + if is_sound { thickness[layer] } else { f64::NAN }, mass[1] + reference[layer]];
                contents = [0, 1].map(|tracer| {
                    contents[tracer] + water[tracer].map_or(0.0, |values| thickness[layer] * values[layer])
                });
            }
            let [temperature, salinity] =
                contents.map(|content| if is_number(content) { content / mass[0] } else { f64::NAN });
            let pressure = weight * (load + column.mass[0] + 0.5 * mass[0]);
            let stretch = REFERENCE_DENSITY * eos.specific_volume_of(temperature, salinity, pressure);
            column.mass = [0, 1].map(|which| column.mass[which] + mass[which]);
            column.height = [0, 1].map(|which| column.height[which] + stretch * mass[which]);
        }
        column
    }

    fn is_sound(&self) -> bool {
        self.depth > 0.0 && [self.depth, self.load, self.height[0], self.height[1]].into_iter().all(is_number)
    }

    /// By how much layers of this `height` end above sea level, or below the level to which the load presses it.
    fn excess(&self, height: f64) -> f64 {
        let (surface, pressed) = (height - self.depth, -(1.0 + DENSITY_RANGE) * self.load);
        surface - surface.clamp(pressed.min(0.0), pressed.max(0.0))
    }

    fn misfit_allowed(&self) -> f64 {
        let (of_layer, [least, most], of_depth) = MISFIT;
        (of_layer * self.depth / self.layers as f64).clamp(least, most).min(of_depth * self.depth)
    }
}

/// Collective.
pub(crate) fn check(input: &Input, settings: &Settings, start: Start, ranks: &Ranks) -> Result<(), Error> {
    let (cells, water) = (&input.mesh.cells, [TEMPERATURE, SALINITY].map(|name| input.state.tracer_position(name)));
    let mut columns =
        Vec::from_iter((0..cells.points.count()).map(|cell| Column::of(input, cell, settings.eos, water)));
    let owned = Vec::from_iter((0..cells.points.owned).filter(|&cell| columns[cell].layers > 0));
    // The model refuses such a column, and names the value.
    if ranks.any(columns.iter().any(|column| column.layers > 0 && !column.is_sound())) {
        return Ok(());
    }
    let mean = |columns: &[Column], value: &dyn Fn(&Column) -> f64| {
        let weighted = owned.iter().map(|&cell| cells.area[cell] * value(&columns[cell]));
        let [sum, area] =
            ranks.sums([Tally::from_iter(weighted), owned.iter().map(|&cell| cells.area[cell]).collect()]);
        sum / area
    };
    let extremes = |columns: &[Column], value: &dyn Fn(&Column) -> f64| {
        [-1.0, 1.0].map(|sign| {
            sign * ranks.largest(owned.iter().fold(0.0, |most, &cell| (sign * value(&columns[cell])).max(most)))
        })
    };

    // A level surface drives no flow, wherever it is. Omega's benchmarks and Polaris's merry-go-round take geometric
    // layers for the pseudo-thickness, and Polaris makes its single columns with another density than they run with.
    let offset = mean(&columns, &|column| column.excess(column.height[0]));
    let geometric_offset = mean(&columns, &|column| column.excess(column.mass[0]));
    let is_geometric =
        extremes(&columns, &|column| column.mass[1] / column.depth - 1.0).iter().all(|error| error.abs() < 1e-6);
    let mean_depth = mean(&columns, &|column| column.depth);
    let unevenness = extremes(&columns, &|column| column.excess(column.height[0]) - offset + column.depth - mean_depth);
    let is_single_column = unevenness.iter().all(|error| error.abs() < 1e-9 * mean_depth) && {
        let as_polaris = owned.first().map(|&cell| Column::of(input, cell, SINGLE_COLUMN_EOS, water));
        !ranks.any(as_polaris.is_some_and(|column| column.excess(column.height[0]).abs() > MISFIT.1[0]))
    };
    for column in &mut columns {
        column.height = match is_geometric && geometric_offset.abs() < offset.abs() {
            true if settings.momentum.pressure.is_none() => column.mass,
            true => column.height.map(|height| height - (offset - geometric_offset)),
            false if is_single_column => column.height.map(|height| height - offset),
            false => column.height,
        };
    }

    let [lowest, highest] = extremes(&columns, &|column| column.excess(column.height[0]));
    let [lowest_rest, highest_rest] = extremes(&columns, &|column| column.excess(column.height[1]));
    let offset = mean(&columns, &|column| column.excess(column.height[0]));
    let is_free = start == Start::Restart || settings.manufactured.is_some();
    let fault = |in_balance: f64| {
        let displacement = |[most, share]: [f64; 2], depth: f64| most.min(share * depth) + in_balance;
        let is_off = |&&cell: &&usize| {
            let column = &columns[cell];
            let [now, at_rest] = column.height.map(|height| column.excess(height));
            let allowed = match start {
                Start::Initial => column.misfit_allowed() + in_balance,
                // Resting layers that end on both sides of sea level are a balanced state, whose flow may have died down.
                Start::Restart if lowest_rest.abs().min(highest_rest) > DISPLACEMENT[0] => f64::INFINITY,
                Start::Restart => displacement(DISPLACEMENT, column.depth),
            };
            now.abs() > allowed && (now - at_rest).abs() < 0.5 * now.abs()
        };
        let is_displaced = |&&cell: &&usize| {
            let (column, is_shifted) = (&columns[cell], offset.abs() > displacement(MEAN_DISPLACEMENT, mean_depth));
            let now = column.excess(column.height[0]);
            !is_free && (now.abs() > displacement(DISPLACEMENT, column.depth) || is_shifted && now / offset > 0.99)
        };
        let name = |cell: usize| cells.points.global[cell].index() + 1;
        let sum = |cell: usize| {
            let (wet, Column { depth, height: [height, _], .. }) = (&input.vertical.wet[cell], columns[cell]);
            format!(
                "cell {} is {depth:.2} m deep, but its layers {} to {} add up to {height:.2} m",
                name(cell),
                wet.start + 1,
                wet.end
            )
        };
        let eos = "Eos must be the one that the pseudo-thickness was made with";
        if let Some(&cell) = owned.iter().find(is_off) {
            let rest = columns[cell].height[1];
            let causes = format!("MinLayerCell and MaxLayerCell count from 1, and {eos}");
            return Some(refusal("BottomGeomDepth", format!("{}, and at rest to {rest:.2} m; {causes}", sum(cell))));
        }
        let escape = "to start from such a surface, read the state by RestartRead with StartType: Hybrid";
        let cause = format!("neither SurfacePressure nor the flow accounts for that. {eos}; {escape}");
        owned.iter().find(is_displaced).map(|&cell| refusal("PseudoThickness", format!("{}, and {cause}", sum(cell))))
    };
    let at_rest = fault(0.0);
    if !ranks.any(at_rest.is_some()) {
        return Ok(());
    }
    let head =
        |cell: Id<Cell>| columns[cell.index()].height[0] - columns[cell.index()].depth + columns[cell.index()].load;
    if is_balanced(input, head, ranks) { fault(highest - lowest) } else { at_rest }.map_or(Ok(()), Err)
}

/// Whether the top layer's flow balances the slope of the `head`, which is the surface's height with its load:
///
/// ```text
/// g ∇head = f u⊥    or    g ∇head = (f + ζ) u⊥ − ∇K
/// ```
///
/// The first has no error from the kinetic energy, which is large on fine meshes. Collective.
fn is_balanced(Input { mesh, vertical, state, .. }: &Input, head: impl Fn(Id<Cell>) -> f64, ranks: &Ranks) -> bool {
    let Mesh { cells, edges, vertices, .. } = mesh;
    let top = |edge: Id<Edge>| vertical.wet_in_all(edges.cells[edge.index()]).next();
    let velocity = |edge: Id<Edge>| top(edge).map_or(0.0, |layer| state.velocity[[edge.index(), layer]]);
    let open = |edge: &Id<Edge>| top(*edge).is_some();
    let energy = |cell: Id<Cell>| {
        let term =
            |edge: Id<Edge>| 0.25 * edges.spacing[edge.index()] * edges.length[edge.index()] * velocity(edge).powi(2);
        cells.edges[cell.index()].iter().copied().filter(open).map(term).sum::<f64>() / cells.area[cell.index()]
    };
    let vorticity = |vertex: Id<Vertex>| {
        let sign = |edge: Id<Edge>| if edges.vertices[edge.index()][0] == vertex { -1.0 } else { 1.0 };
        let around = vertices.edges[vertex.index()].iter().flatten().copied().filter(open);
        around.map(|edge| sign(edge) * edges.spacing[edge.index()] * velocity(edge)).sum::<f64>()
            / vertices.area[vertex.index()]
    };
    let steps = edges.points.ids().take(edges.points.owned).filter(open).filter_map(|edge| {
        let ([first, second], ends, row) = (edges.cells[edge.index()], edges.vertices[edge.index()], edge.index());
        let along: f64 = edges.neighbours[row].iter().map(|&(other, weight)| weight * velocity(other)).sum();
        let [planetary, relative] = [ends.map(|end| vertices.points.coriolis[end.index()]), ends.map(vorticity)]
            .map(|[start, end]| start.midpoint(end) * along * edges.spacing[row] / GRAVITY);
        let rise = head(second?) - head(first?);
        let inertial = relative - (energy(second?) - energy(first?)) / GRAVITY;
        Some([rise.abs(), (rise - planetary).abs().min((rise - planetary - inertial).abs())])
    });
    let steps = Vec::from_iter(steps);
    let [slope, imbalance] =
        ranks.sums([0, 1].map(|which| steps.iter().map(|step| step[which] * step[which]).collect()));
    let [steepest, worst] =
        [0, 1].map(|which| ranks.largest(steps.iter().fold(0.0, |most, step| step[which].max(most))));
    imbalance < IMBALANCE * IMBALANCE * slope && worst <= DISPLACEMENT[0] + IMBALANCE * steepest
}
