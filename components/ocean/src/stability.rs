//! How long a step the explicit terms allow.

use crate::{BarotropicStepper, BottomDrag, Eos, Input, Order, PrescribedVelocity, Settings, Stepper};
use crate::{GRAVITY, REFERENCE_DENSITY, SALINITY, TEMPERATURE};
use exec_space::Space;
use ndarray::Array2;
use omega_decomp::Ranks;
use omega_mesh::{EARTH_RADIUS, Edge, Id};

/// The cells of one task on the host's threads.
const TASK: usize = 1024;
/// The share of a wave's limit that is named. At the limit itself, the least change of depth would make it grow.
const MARGIN: f64 = 0.96;

/// What can limit the step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    SurfaceWaves,
    InternalWaves,
    Coriolis,
    HorizontalAdvection,
    VerticalAdvection,
    Friction,
    Diffusion,
    Drag,
    Restoring,
}

impl Term {
    const ALL: [Self; 9] = [
        Self::SurfaceWaves,
        Self::InternalWaves,
        Self::Coriolis,
        Self::HorizontalAdvection,
        Self::VerticalAdvection,
        Self::Friction,
        Self::Diffusion,
        Self::Drag,
        Self::Restoring,
    ];

    /// The greatest product of the term's rate and the step at which the stepper is stable: how far its stable region
    /// reaches along the real or the imaginary axis.
    fn reach(self, settings: &Settings) -> f64 {
        use Stepper::*;
        let advection = |order: Order| match settings.stepper {
            RungeKutta4 if order == Order::Second => 8f64.sqrt(),
            // Orders 3 and 4 move the shortest waves up to 1.37 times as fast.
            RungeKutta4 => 8f64.sqrt() / 1.372,
            // The others amplify centred advection a little at any step, and fast beyond a Courant number of 1.
            _ => 1.0,
        };
        match (self, settings.stepper, settings.splitting.barotropic) {
            (Self::HorizontalAdvection, ..) => advection(settings.tracers.horizontal_order),
            (Self::VerticalAdvection, ..) => advection(settings.tracers.vertical_order),
            (Self::Friction | Self::Diffusion | Self::Drag | Self::Restoring, RungeKutta4, _) => 2.785,
            (Self::Friction | Self::Diffusion | Self::Drag | Self::Restoring, ..) => 2.0,
            // The midpoint rule amplifies every wave a little, and noticeably beyond this.
            (_, RungeKutta2, _) => 0.5,
            (_, RungeKutta4, _) => 8f64.sqrt(),
            (Self::Coriolis, SplitExplicitRK2, BarotropicStepper::Implicit(step)) => step.greatest_turn(),
            _ => 2.0,
        }
    }
}

impl std::fmt::Display for Term {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::SurfaceWaves => "surface gravity waves",
            Self::InternalWaves => "internal waves",
            Self::Coriolis => "the Coriolis force",
            Self::HorizontalAdvection => "horizontal advection",
            Self::VerticalAdvection => "vertical advection",
            Self::Friction => "lateral friction",
            Self::Diffusion => "lateral diffusion",
            Self::Drag => "explicit bottom drag",
            Self::Restoring => "surface restoring",
        })
    }
}

/// For each term that limits it, an estimate of the longest stable step in s, the shortest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepLimits(pub Vec<(Term, f64)>);

impl StepLimits {
    /// Those of each term alone, in the state of the `input`. It computes on the host's threads. Collective.
    pub fn new(space: &Space, ranks: &Ranks, input: &Input, settings: &Settings) -> Self {
        let cells = input.mesh.cells.points.owned;
        let corners = Vec::from_iter((0..input.mesh.vertices.points.count()).map(|vertex| stiffness(input, vertex)));
        let slopes = (settings.splits() && settings.eos != Eos::Constant).then(|| Slopes::new(settings.eos));
        let tasks = space.on_host(cells.div_ceil(TASK), |task| {
            let (mut rates, mut outflows) = (Rates::default(), Vec::new());
            for cell in (task * TASK..cells).take(TASK).filter(|&cell| !input.vertical.wet[cell].is_empty()) {
                Column { input, settings, cell, corners: &corners, slopes: slopes.as_ref() }
                    .raise(&mut rates, &mut outflows);
            }
            rates
        });
        let mut rates = Rates::default();
        rates.raise(Term::Coriolis, greatest_coriolis(input, settings));
        rates.raise(Term::Friction, greatest_vertex_friction(input, settings));
        let limit = |term: Term| {
            let own = tasks.iter().chain([&rates]).map(|rates| rates.0[term as usize]).fold(0.0, f64::max);
            (term, term.reach(settings) / ranks.largest(own))
        };
        let mut limits = Vec::from_iter(Term::ALL.map(limit).into_iter().filter(|(_, step)| step.is_finite()));
        limits.sort_by(|a, b| a.1.total_cmp(&b.1));
        Self(limits)
    }

    /// Infinite if no term limits it.
    pub fn longest_step(&self) -> f64 {
        self.0.first().map_or(f64::INFINITY, |&(_, step)| step)
    }
}

/// For each term, its greatest frequency or rate of decay, in 1/s.
#[derive(Default)]
struct Rates([f64; Term::ALL.len()]);

impl Rates {
    fn raise(&mut self, term: Term, rate: f64) {
        self.0[term as usize] = self.0[term as usize].max(rate);
    }
}

/// ∂α/∂Θ and ∂α/∂S of sea water, by depth and temperature. The equation of state itself, at every interface, would
/// slow the start of a large run.
struct Slopes(Array2<[f64; 2]>);

impl Slopes {
    /// In m and °C.
    const BINS: [f64; 2] = [500.0, 1.0];
    const COLDEST: f64 = -3.0;

    fn new(eos: Eos) -> Self {
        Self(Array2::from_shape_fn((16, 40), |(row, column)| {
            let pressure = REFERENCE_DENSITY * GRAVITY * (row as f64 + 0.5) * Self::BINS[0];
            let temperature = Self::COLDEST + (column as f64 + 0.5) * Self::BINS[1];
            let volume =
                |warmer: f64, saltier: f64| eos.specific_volume_of(temperature + warmer, 35.0 + saltier, pressure);
            [volume(0.5, 0.0) - volume(-0.5, 0.0), volume(0.0, 0.5) - volume(0.0, -0.5)]
        }))
    }

    fn at(&self, depth: f64, temperature: f64) -> [f64; 2] {
        let [row, column] =
            [depth / Self::BINS[0], (temperature - Self::COLDEST) / Self::BINS[1]].map(|bin| bin as usize);
        self.0[[row.min(self.0.nrows() - 1), column.min(self.0.ncols() - 1)]]
    }
}

/// A cell that has a wet layer.
struct Column<'a> {
    input: &'a Input,
    settings: &'a Settings,
    cell: usize,
    /// The [`stiffness`] of each vertex.
    corners: &'a [f64],
    /// If there are internal waves to count.
    slopes: Option<&'a Slopes>,
}

impl Column<'_> {
    /// `outflows` is room for each layer's.
    fn raise(&self, rates: &mut Rates, outflows: &mut Vec<f64>) {
        let Self { input: input @ Input { vertical, state, .. }, settings, cell, .. } = *self;
        let (Settings { momentum, tracers, thickness, .. }, wet) = (settings, &vertical.wet[cell]);
        let (k2, computed) = (self.squared_wavenumber(), settings.prescribed.velocity.is_none());
        let has_tracers = !state.tracers.is_empty();
        let damping = friction(settings, momentum.divergence_factor, k2);
        rates.raise(Term::Friction, damping);
        if has_tracers {
            rates.raise(Term::Diffusion, (tracers.diffusivity + tracers.hyperdiffusivity * k2) * k2);
        }
        if let Some(restoring) = &tracers.restoring {
            rates.raise(Term::Restoring, restoring.piston_velocity / state.thickness[[cell, wet.start]]);
        }
        if let (Some(BottomDrag::Explicit(coefficient)), true) = (momentum.bottom_drag, computed) {
            rates.raise(Term::Drag, 2.0 * coefficient * self.bottom_shear());
        }
        if settings.has_gravity_waves() {
            let (term, speed) = match settings.splits() {
                true => (Term::InternalWaves, self.internal_wave_speed()),
                false => (Term::SurfaceWaves, (GRAVITY * height(input, settings, cell)).sqrt()),
            };
            let frequency = speed * k2.sqrt() / MARGIN;
            match settings.stepper {
                // A damped wave is stable while ω²Δt² + 2 r Δt < 4. The faster of the two is blamed.
                Stepper::ForwardBackward => {
                    rates.raise(term, frequency);
                    let joint = 0.5 * damping + (0.25 * damping * damping + frequency * frequency).sqrt();
                    rates.raise(if frequency > damping { term } else { Term::Friction }, joint);
                }
                // Friction outweighs the growth while (ωΔt)⁴ < 4 r Δt, which is trusted up to twice the reach.
                Stepper::RungeKutta2 => {
                    let phase = (4.0 * damping / frequency).cbrt().clamp(0.5, 1.0);
                    rates.raise(term, frequency * term.reach(settings) / phase);
                }
                _ => rates.raise(term, frequency),
            }
        }

        let horizontal = match settings.prescribed.velocity {
            None | Some(PrescribedVelocity::Initial) => self.horizontal_transport(outflows),
            Some(flow) => self.deformation_rate(flow),
        };
        let carries = |of_thickness: bool, of_tracers: bool, of_velocity: bool| {
            of_thickness && !settings.prescribed.thickness || of_tracers && has_tracers || of_velocity && computed
        };
        if carries(thickness.horizontal_advection, tracers.horizontal_advection, momentum.kinetic_energy_gradient) {
            rates.raise(Term::HorizontalAdvection, horizontal);
        }
        if wet.len() > 1
            && !outflows.is_empty()
            && carries(false, tracers.vertical_advection, momentum.vertical_advection)
        {
            rates.raise(Term::VerticalAdvection, self.vertical_transport(outflows));
        }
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

    /// Its greatest value over the cells bounds the squared wavenumber of the discrete Laplacian, which is a sum over
    /// the triangles around the vertices. The bound holds on any mesh, and is exact on regular hexagons.
    fn squared_wavenumber(&self) -> f64 {
        let (edges, area) = (&self.input.mesh.edges, self.input.mesh.cells.area[self.cell]);
        let weighted = |edge: usize| {
            let [first, second] = edges.vertices[edge].map(|vertex| self.corners[vertex.index()]);
            0.5 * (first + second) * edges.length[edge] / edges.spacing[edge]
        };
        self.faces().fold(0.0, |sum, (edge, ..)| sum + weighted(edge)) / area
    }

    /// The greatest |u|/h in the lowest layer of an edge.
    fn bottom_shear(&self) -> f64 {
        let crate::State { velocity, thickness, .. } = &self.input.state;
        let shears = self.faces().map(|(edge, wet, across)| {
            let layer = wet.end - 1;
            2.0 * velocity[[edge, layer]].abs() / (thickness[[self.cell, layer]] + thickness[[across, layer]])
        });
        shears.fold(0.0, f64::max)
    }

    /// The greatest Σ l |u| / 2A of any layer, which bounds the frequency of centred advection. It leaves each layer's
    /// ∇·(ĥu) in `outflows`, and uses as much room again after those.
    fn horizontal_transport(&self, outflows: &mut Vec<f64>) -> f64 {
        let (Input { mesh, vertical, state, .. }, cell) = (self.input, self.cell);
        outflows.clear();
        outflows.resize(2 * vertical.layers(), 0.0);
        let (outflows, rates) = outflows.split_at_mut(vertical.layers());
        for (edge, wet, across) in self.faces() {
            let scale = 0.5 * mesh.edges.length[edge] / mesh.cells.area[cell];
            let outward = scale * mesh.edges.outward_sign(Id::new(cell), Id::new(edge));
            let (velocity, own, other) =
                (state.velocity.row(edge), state.thickness.row(cell), state.thickness.row(across));
            for layer in wet {
                rates[layer] += scale * velocity[layer].abs();
                outflows[layer] += outward * velocity[layer] * (own[layer] + other[layer]);
            }
        }
        rates.iter().copied().fold(0.0, f64::max)
    }

    /// The same sum for a deformational flow at its fastest, along a normal of a hexagon.
    fn deformation_rate(&self, flow: PrescribedVelocity) -> f64 {
        // The greatest speeds of the two flows, in radii for each period of 12 days.
        let speed = if flow == PrescribedVelocity::Divergent { 8.9 } else { 14.7 } * EARTH_RADIUS / (12.0 * 86400.0);
        let mesh = &self.input.mesh;
        speed * self.faces().map(|(edge, ..)| mesh.edges.length[edge]).sum::<f64>() / (3.0 * mesh.cells.area[self.cell])
    }

    /// The greatest (|w above| + |w below|) / 2h, where w makes the layers share the column's change of mass.
    fn vertical_transport(&self, outflows: &[f64]) -> f64 {
        let (Input { vertical, state, .. }, cell) = (self.input, self.cell);
        let (wet, weight) = (vertical.wet[cell].clone(), vertical.movement_weight());
        let share = |layer: usize| weight(layer) * vertical.reference_thickness[[cell, layer]];
        let loss = outflows[wet.clone()].iter().sum::<f64>() / wet.clone().map(share).sum::<f64>();
        let (mut above, mut greatest) = (0.0_f64, 0.0_f64);
        for layer in wet {
            let below = above + outflows[layer] - loss * share(layer);
            greatest = greatest.max(0.5 * (above.abs() + below.abs()) / state.thickness[[cell, layer]]);
            above = below;
        }
        greatest
    }

    /// That of the first baroclinic mode, in m/s. With the reduced gravity g′ of an interface at the depth z, the squared
    /// speeds are the eigenvalues of g′ⱼ zᵢ (H − zⱼ)/H, for zᵢ ≤ zⱼ. The trace of its square is Σ c⁴, whose fourth root
    /// is the speed itself for two layers, and 2% above it for a uniform N.
    fn internal_wave_speed(&self) -> f64 {
        let (Input { vertical, state, .. }, cell) = (self.input, self.cell);
        let ([Some(temperature), Some(salinity)], Some(slopes)) = (water(self.input), self.slopes) else { return 0.0 };
        let (temperature, salinity) = (temperature.row(cell), salinity.row(cell));
        let (wet, thickness) = (vertical.wet[cell].clone(), state.thickness.row(cell));
        let full: f64 = wet.clone().map(|layer| thickness[layer]).sum();
        let (mut depth, mut upper, mut trace) = (0.0, 0.0, 0.0);
        for below in wet.skip(1) {
            depth += thickness[below - 1];
            let [per_degree, per_salinity] = slopes.at(depth, 0.5 * (temperature[below - 1] + temperature[below]));
            let jump = per_degree * (temperature[below - 1] - temperature[below])
                + per_salinity * (salinity[below - 1] - salinity[below]);
            let gravity = GRAVITY * REFERENCE_DENSITY * jump.max(0.0);
            let own = gravity * depth * depth;
            trace += gravity * (1.0 - depth / full).powi(2) * (own + 2.0 * upper);
            upper += own;
        }
        trace.sqrt().sqrt()
    }
}

/// Θ and S.
fn water(Input { state, .. }: &Input) -> [Option<&Array2<f64>>; 2] {
    [TEMPERATURE, SALINITY].map(|name| state.tracer_position(name).map(|n| &state.tracers[n].values))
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
    // The two that are not zero add up to 3, and this is their product.
    let product = 2.0 * (a * b + b * c + c * a) * (a + b + c) / ((a + b) * (b + c) * (c + a));
    if product > 0.0 { 1.5 + (2.25 - product).max(0.0).sqrt() } else { 2.0 }
}

/// The top layer is the lightest, so this is no less than the column's height.
fn height(input @ Input { vertical, state, .. }: &Input, settings: &Settings, cell: usize) -> f64 {
    let wet = vertical.wet[cell].clone();
    let [temperature, salinity] =
        water(input).map(|values| values.filter(|_| !wet.is_empty()).map_or(0.0, |values| values[[cell, wet.start]]));
    let volume = REFERENCE_DENSITY * settings.eos.specific_volume_of(temperature, salinity, 0.0);
    volume * wet.map(|layer| state.thickness[[cell, layer]]).sum::<f64>()
}

/// The rate at which a wave of this squared wavenumber decays, if ν₄ has the `share`.
fn friction(settings: &Settings, share: f64, k2: f64) -> f64 {
    // After substeps, the second pass takes the friction of the mean flow at the end of the step, which halves its limit.
    let is_subcycled =
        settings.splits() && matches!(settings.splitting.barotropic, BarotropicStepper::Subcycled { .. });
    let weight = f64::from(u8::from(settings.prescribed.velocity.is_none()) + u8::from(is_subcycled));
    weight * (settings.momentum.viscosity + share * settings.momentum.hyperviscosity * k2) * k2
}

fn greatest_vertex_friction(Input { mesh, vertical, .. }: &Input, settings: &Settings) -> f64 {
    let owned = mesh.vertices.edges.rows().zip(&mesh.vertices.area).take(mesh.vertices.points.owned);
    let rates = owned.map(|(sides, area)| {
        let wet = |edge: &usize| !vertical.wet_in_all(mesh.edges.cells[*edge]).is_empty();
        let sides = sides.iter().flatten().map(|e| e.index()).filter(wet);
        friction(settings, 1.0, 2.0 * sides.map(|e| mesh.edges.spacing[e] / mesh.edges.length[e]).sum::<f64>() / area)
    });
    rates.fold(0.0, f64::max)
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
    let turns = settings.momentum.vorticity_flux && settings.prescribed.velocity.is_none();
    let wet = mesh.edges.cells.iter().map(|&sides| turns && !vertical.wet_in_all(sides).is_empty());
    wet.zip(&mesh.edges.points.coriolis).filter(|(wet, _)| *wet).fold(0.0, |greatest, (_, f)| f.abs().max(greatest))
}
