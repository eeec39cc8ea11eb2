//! Checks that the layers of each column add up to its depth. Lengths are in m.
//!
//! The model takes the surface to be where the layers end. Layers of another grid, or a pseudo-thickness that was made
//! with another equation of state, put it tens of metres off, and the run would begin with that collapsing.

use super::{Start, refusal};
use omega_cases::SINGLE_COLUMN_EOS;
use omega_decomp::Ranks;
use omega_mesh::{Cell, Edge, Id, Mesh, Vertex};
use omega_physics::*;

/// How far the surface may be from its rest in one column, and on average: in m, and as a share of the depth.
const DISPLACEMENT: [f64; 2] = [20.0, 0.5];
const MEAN_DISPLACEMENT: [f64; 2] = [5.0, 0.25];
/// How far the layers may miss the depth: a share of a layer, clamped to bounds in m, and at most a share of the depth.
const MISFIT: (f64, [f64; 2], f64) = (0.75, [0.5, 2.5], 0.05);
/// How much the density of the water that a load displaces may differ from that at the top of the column, as a share.
const DENSITY_RANGE: f64 = 0.005;
/// The share of the depth by which the reference layers may miss it: in general, and if the state has the same shape.
const MISFIT_AT_REST: [f64; 2] = [1e-3, 0.05];
/// A state has the shape of the reference layers if no interface is further from its target than this share of a layer.
const SAME_SHAPE: f64 = 0.1;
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
    /// The sums of the pseudo-thickness and of its reference, as geometric heights.
    height: [f64; 2],
    /// The surface pressure, as a height of water.
    load: f64,
    /// The part of the load that all columns bear. It drives no flow, so it need not press the surface down.
    common_load: f64,
    /// ρ₀α of the top layers: their height over their pseudo-thickness.
    top_volume: f64,
}

impl Column {
    fn of(Input { vertical, state, .. }: &Input, cell: usize, eos: Eos, water: [Option<usize>; 2]) -> Self {
        let (wet, weight) = (vertical.wet[cell].clone(), REFERENCE_DENSITY * GRAVITY);
        let (depth, load) = (vertical.bottom_depth[cell], state.surface_pressure[cell] / weight);
        let mut column = Self { depth, layers: wet.len(), load, ..Self::default() };
        let (thickness, reference) = (state.thickness.row(cell), vertical.reference_thickness.row(cell));
        let [thickness, reference] =
            [thickness, reference].map(|row| row.to_slice().expect("its layers are contiguous"));
        let water =
            water.map(|tracer| state.tracers[tracer.filter(|_| eos != Eos::Constant)?].values.row(cell).to_slice());
        let size = wet.len().div_ceil(GROUPS).max(1);
        for group in wet.clone().step_by(size).map(|first| first..wet.end.min(first + size)) {
            let mut mass = [0.0; 2];
            for layer in group.clone() {
                let is_sound = thickness[layer] > 0.0 && reference[layer] >= 0.0;
                mass = [mass[0] + if is_sound { thickness[layer] } else { f64::NAN }, mass[1] + reference[layer]];
            }
            let mean = |values: &[f64]| {
                let content: f64 = group.clone().map(|layer| thickness[layer] * values[layer]).sum();
                if is_number(content) { content / mass[0] } else { f64::NAN }
            };
            let (temperature, salinity) = (water[0].map_or(0.0, mean), water[1].map_or(0.0, mean));
            let pressure = weight * (load + column.mass[0] + 0.5 * mass[0]);
            let volume = REFERENCE_DENSITY * eos.specific_volume_of(temperature, salinity, pressure);
            column.top_volume = if column.mass[0] == 0.0 { volume } else { column.top_volume };
            column.mass = [column.mass[0] + mass[0], column.mass[1] + mass[1]];
            column.height = [column.height[0] + volume * mass[0], column.height[1] + volume * mass[1]];
        }
        column
    }

    fn is_sound(&self) -> bool {
        self.depth > 0.0 && [self.depth, self.load, self.height[0], self.height[1]].into_iter().all(is_number)
    }

    /// By how much layers of this `height` end above the level to which the load presses the surface. They may end at
    /// sea level in its place if the load is slight, but not in between.
    fn excess(&self, height: f64) -> f64 {
        let (surface, uneven_load) = (height - self.depth, self.load - self.common_load);
        if self.load == 0.0 {
            return surface;
        }
        let above = |load: f64| {
            let [one, other] = [self.top_volume.min(1.0) - DENSITY_RANGE, self.top_volume.max(1.0) + DENSITY_RANGE]
                .map(|volume| surface + volume * load);
            0_f64.max(one.min(other)).min(one.max(other))
        };
        let level = if uneven_load < DISPLACEMENT[0] { surface } else { f64::INFINITY };
        nearest([above(self.load), above(uneven_load), level])
    }

    fn excess_now(&self) -> f64 {
        self.excess(self.height[0])
    }

    /// [`Self::excess`] for the resting layers, which may end at sea level under any load.
    fn excess_at_rest(&self) -> f64 {
        nearest([self.excess(self.height[1]), self.height[1] - self.depth])
    }

    fn misfit_allowed(&self) -> f64 {
        let (of_layer, [least, most], of_depth) = MISFIT;
        (of_layer * self.depth / self.layers as f64).clamp(least, most).min(of_depth * self.depth)
    }
}

/// The value that is nearest to 0.
fn nearest<const N: usize>(values: [f64; N]) -> f64 {
    values.into_iter().fold(f64::INFINITY, |best, value| if value.abs() < best.abs() { value } else { best })
}

/// Collective.
pub fn check(input: &Input, settings: &Settings, start: Start, ranks: &Ranks) -> Result<(), Error> {
    let (cells, water) = (&input.mesh.cells, [TEMPERATURE, SALINITY].map(|name| input.state.tracer_position(name)));
    let mut columns =
        Vec::from_iter((0..cells.points.count()).map(|cell| Column::of(input, cell, settings.eos, water)));
    let owned = Vec::from_iter((0..cells.points.owned).filter(|&cell| columns[cell].layers > 0));
    // The model refuses such a column, and names the value.
    if ranks.any(columns.iter().any(|column| column.layers > 0 && !column.is_sound())) {
        return Ok(());
    }
    let least_load = owned.iter().map(|&cell| columns[cell].load).fold(f64::MAX, f64::min);
    let least_load = ranks.share(least_load).into_iter().fold(f64::MAX, f64::min);
    columns.iter_mut().for_each(|column| column.common_load = least_load.max(0.0));
    let moves_layers = settings.thickness.vertical_advection
        || settings.momentum.vertical_advection
        || settings.tracers.vertical_advection;
    let moving = if start == Start::Initial && moves_layers { &owned[..] } else { &[] };
    let reference = |columns: &[Column]| moving.iter().try_for_each(|&it| check_reference(input, it, &columns[it]));
    if !ranks.any(owned.iter().any(|&cell| columns[cell].excess_now().abs() > columns[cell].misfit_allowed())) {
        return reference(&columns);
    }
    let [area] = ranks.sums([owned.iter().map(|&cell| cells.area[cell]).collect()]);
    let mean = |columns: &[Column], value: &dyn Fn(&Column) -> f64| {
        ranks.sums([owned.iter().map(|&cell| cells.area[cell] * value(&columns[cell])).collect()])[0] / area
    };
    let extremes = |columns: &[Column], value: &dyn Fn(&Column) -> f64| {
        [-1.0, 1.0].map(|sign| {
            sign * ranks.largest(owned.iter().fold(0.0, |most, &cell| (sign * value(&columns[cell])).max(most)))
        })
    };

    // A level surface drives no flow, wherever it is. Omega's benchmarks and Polaris's merry-go-round take geometric
    // layers for the pseudo-thickness, and Polaris makes its single columns with another density than they run with.
    let offset = mean(&columns, &Column::excess_now);
    let geometric_offset = mean(&columns, &|column| column.excess(column.mass[0]));
    let is_geometric =
        extremes(&columns, &|column| column.mass[1] / column.depth - 1.0).iter().all(|error| error.abs() < 1e-6);
    let mean_depth = mean(&columns, &|column| column.depth);
    let unevenness = extremes(&columns, &|column| column.excess_now() - offset + column.depth - mean_depth);
    let is_single_column = unevenness.iter().all(|error| error.abs() < 1e-9 * mean_depth) && {
        let as_polaris = owned.first().map(|&cell| Column::of(input, cell, SINGLE_COLUMN_EOS, water));
        !ranks.any(as_polaris.is_some_and(|column| column.excess_now().abs() > MISFIT.1[0]))
    };
    for column in &mut columns {
        column.height = match is_geometric && geometric_offset.abs() < offset.abs() {
            true if settings.momentum.pressure_gradient.is_none() => column.mass,
            true => column.height.map(|height| height - (offset - geometric_offset)),
            false if is_single_column => column.height.map(|height| height - offset),
            false => column.height,
        };
    }

    let [lowest, highest] = extremes(&columns, &Column::excess_now);
    let [lowest_rest, highest_rest] = extremes(&columns, &Column::excess_at_rest);
    let offset = mean(&columns, &Column::excess_now);
    let is_free = start == Start::Restart || settings.momentum.manufactured.is_some();
    let fault = |in_balance: f64| {
        let displacement = |[most, share]: [f64; 2], depth: f64| most.min(share * depth) + in_balance;
        let is_off = |&&cell: &&usize| {
            let column = &columns[cell];
            let [now, at_rest] = [column.excess_now(), column.excess_at_rest()];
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
            let now = column.excess_now();
            !is_free && (now.abs() > displacement(DISPLACEMENT, column.depth) || is_shifted && now / offset > 0.99)
        };
        let sum = |cell: usize| {
            let (wet, Column { depth, height: [height, _], load, .. }) = (&input.vertical.wet[cell], columns[cell]);
            let load =
                if load == 0.0 { String::new() } else { format!(" and bears the weight of {load:.2} m of water") };
            let (cell, top, bottom) = (cells.points.global[cell].index() + 1, wet.start + 1, wet.end);
            format!("cell {cell} is {depth:.2} m deep{load}, but its layers {top} to {bottom} add up to {height:.2} m")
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
        return reference(&columns);
    }
    let head =
        |cell: Id<Cell>| columns[cell.index()].height[0] - columns[cell.index()].depth + columns[cell.index()].load;
    if is_balanced(input, head, ranks) { fault(highest - lowest) } else { at_rest }
        .map_or_else(|| reference(&columns), Err)
}

/// The first step moves the layers to their target, which is RefPseudoThickness stretched to the mass of the column.
fn check_reference(Input { mesh, vertical, state, .. }: &Input, cell: usize, column: &Column) -> Result<(), Error> {
    let (wet, weight) = (vertical.wet[cell].clone(), vertical.movement_weight());
    let (thickness, reference) = (state.thickness.row(cell), vertical.reference_thickness.row(cell));
    if column.layers < 2 || thickness == reference {
        return Ok(());
    }
    let moving: f64 = wet.clone().map(|layer| weight(layer) * reference[layer]).sum();
    let target = |layer: usize| reference[layer] * (1.0 + weight(layer) * (column.mass[0] - column.mass[1]) / moving);
    // The furthest that an interface is from its target, in layers, and the layer above it.
    let (mut shift, mut worst) = (0.0, (0.0, 0));
    for layer in wet.start..wet.end - 1 {
        shift += thickness[layer] - target(layer);
        let layers = shift.abs() / thickness[layer].max(thickness[layer + 1]);
        worst = if layers > worst.0 { (layers, layer) } else { worst };
    }
    // Geometric layers may stand for the pseudo-thickness, and a balanced state for the ocean at rest.
    let Column { depth, height: [now, at_rest], mass: [_, geometric], .. } = *column;
    let miss = nearest([column.excess_at_rest(), column.excess(geometric), geometric - depth, at_rest - now]).abs();
    let share = MISFIT_AT_REST[usize::from(worst.0 <= SAME_SHAPE)];
    let problem = match worst {
        _ if miss > column.misfit_allowed().max(share * depth) => {
            format!("is {depth:.2} m deep, but its layers {} to {} add up to {at_rest:.2} m", wet.start + 1, wet.end)
        }
        (layers, layer) if layers > 1.0 => format!(
            "has the bottom of layer {} {layers:.1} layers from where PseudoThickness has it, so they are of two grids",
            layer + 1
        ),
        _ => return Ok(()),
    };
    Err(refusal("RefPseudoThickness", format!("cell {} {problem}", mesh.cells.points.global[cell].index() + 1)))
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
