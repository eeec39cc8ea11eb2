//! The oceans that are timed: a cellular flow on a doubly periodic f-plane with a flat bottom, and its variations.

use crate::hydrostatic::level_surface;
use crate::layer::{EVEN, Layer, STRETCHED};
use crate::{Error, field, irregular};
use libm::{cos, exp, sin};
use ndarray::{Array1, Axis};
use omega_mesh::{Mesh, Points, Surface, generate};
use omega_physics::{Eos, Forcing, Input, SALINITY, State, TEMPERATURE, Tracer, VerticalGrid};
use std::f64::consts::TAU;
use std::ops::Range;

/// The distance between cell centres, in m.
const SPACING: f64 = 30e3;
/// f, in 1/s.
const CORIOLIS: f64 = 1e-4;
/// M, in m: the depth of the mixed layer, if there is one. Convection needs weeks to undo so deep an instability.
const MIXED_DEPTH: f64 = 1500.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// 128 × 128 cells, 64 stretched layers in 4000 m.
    Layered,
    /// 128 × 128 cells, 96 even layers in 960 m, and three passive tracers.
    Stacked,
    /// 16 × 50 cells, 20 stretched layers in 4000 m.
    Tiny,
    /// 200 × 200 cells, one layer of 960 m.
    Single,
}

/// A workload's ocean, with the factors that a benchmark may vary.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorkloadOcean {
    /// The columns and rows of the plane. The irregular sphere has about as many cells.
    pub size: [usize; 2],
    pub layers: usize,
    pub passive_tracers: usize,
    /// A sphere with cells of many sizes and shapes in no order, coasts and a rough floor, in place of the plane.
    pub is_irregular: bool,
    /// The upper ocean is sheared, and unstable in patches. It also has a wind stress and restoring targets.
    pub is_mixing: bool,
    /// H, in m.
    depth: f64,
    surface_share: f64,
}

impl Workload {
    /// The workload on `size` × `size` cells, or at its own size.
    pub fn input(self, size: Option<usize>) -> Result<Input, Error> {
        let ocean = self.ocean(size);
        ocean.input_on(ocean.mesh()?, Eos::Teos10)
    }

    pub fn ocean(self, size: Option<usize>) -> WorkloadOcean {
        let (default_size, depth, layers, surface_share, passive_tracers) = match self {
            Self::Layered => ([128, 128], 4000.0, 64, STRETCHED, 0),
            Self::Stacked => ([128, 128], 960.0, 96, EVEN, 3),
            Self::Tiny => ([16, 50], 4000.0, 20, STRETCHED, 0),
            Self::Single => ([200, 200], 960.0, 1, EVEN, 0),
        };
        let size = size.map_or(default_size, |size| [size; 2]);
        WorkloadOcean { size, layers, passive_tracers, is_irregular: false, is_mixing: false, depth, surface_share }
    }
}

impl WorkloadOcean {
    pub fn cells(&self) -> f64 {
        self.size[0] as f64 * self.size[1] as f64
    }

    pub fn mesh(&self) -> Result<Mesh, Error> {
        if self.is_irregular {
            return irregular::mesh(self.cells());
        }
        let mut mesh = generate::hexagons(self.size[0], self.size[1], SPACING)?;
        mesh.set_coriolis(|_| CORIOLIS);
        Ok(mesh)
    }

    pub fn wet_layers(&self, mesh: &Mesh) -> Vec<Range<usize>> {
        let layers = Layer::stack(self.layers, self.depth, self.surface_share);
        let above = |share: f64| layers.partition_point(|layer| layer.depth < share * self.depth).max(1);
        let count = |at| if self.is_irregular { above(irregular::relative_depth(at)) } else { self.layers };
        mesh.cells.points.positions().map(|at| 0..count(at)).collect()
    }

    /// The workload on its [`Self::mesh`], or on a part of that. With a = 2πx/Lx, b = 2πy/Ly, the depth z of a
    /// layer's middle and s = (k + ½)/K:
    ///
    /// ```text
    /// h = h⁰ (1 + 0.5 cos a cos b / H)
    /// u = (0.1 + 0.4 exp(−z/30)) (sin a cos b cos θ − cos a sin b sin θ)
    /// Θ = 2 + (18 + sin a cos b) exp(−z/1000)
    /// S = 35 − (0.5 + 0.1 cos a sin b) exp(−z/1000)
    /// Debug n = 1 + 0.5 sin na sin nb (1 − s/2)
    /// ```
    ///
    /// On the sphere a and b are the longitude and the latitude, and h⁰ makes the surface level under `eos`. If the
    /// ocean is mixing, then above z = M the tracers are those of that depth, and
    ///
    /// ```text
    /// Θ gains 0.01 sin 3a sin 3b (1 − z/M)
    /// the first factor of u gains 0.2 (1 − z/M) cos(z/100)
    /// ```
    pub fn input_on(&self, mesh: Mesh, eos: Eos) -> Result<Input, Error> {
        let Self { depth, passive_tracers, is_mixing, .. } = *self;
        let (cells, layers) = (mesh.cells.points.count(), Layer::stack(self.layers, depth, self.surface_share));
        let cell_phases = phases(&mesh.cells.points, mesh.surface)?;
        let pattern = |shape: &dyn Fn(f64, f64) -> f64| Vec::from_iter(cell_phases.iter().map(|&[a, b]| shape(a, b)));
        let profile = |shape: &dyn Fn(&Layer) -> f64| Vec::from_iter(layers.iter().map(shape));

        let mixed_depth = if is_mixing { MIXED_DEPTH } else { 0.0 };
        let mixing = |layer: &Layer| if layer.depth < mixed_depth { 1.0 - layer.depth / mixed_depth } else { 0.0 };

        let heights = profile(&|layer| layer.thickness);
        let thickness_factor = pattern(&|a, b| 1.0 + 0.5 * cos(a) * cos(b) / depth);
        let flow = (phases(&mesh.edges.points, mesh.surface)?.into_iter().zip(&mesh.edges.angle))
            .map(|([a, b], &angle)| sin(a) * cos(b) * cos(angle) - cos(a) * sin(b) * sin(angle));
        let shear =
            profile(&|layer| 0.1 + 0.4 * exp(-layer.depth / 30.0) + 0.2 * mixing(layer) * cos(layer.depth / 100.0));

        let thermocline = profile(&|layer| exp(-layer.depth.max(mixed_depth) / 1000.0));
        let warmth = pattern(&|a, b| 18.0 + sin(a) * cos(b));
        let freshness = pattern(&|a, b| 0.5 + 0.1 * cos(a) * sin(b));
        let mut temperature = field(&warmth, &thermocline, |warmth, decay| 2.0 + warmth * decay);
        let salinity = field(&freshness, &thermocline, |freshness, decay| 35.0 - freshness * decay);
        if is_mixing {
            let patches = pattern(&|a, b| 0.01 * sin(3.0 * a) * sin(3.0 * b));
            temperature += &field(&patches, &profile(&mixing), |patch, share| patch * share);
        }

        let mut vertical = VerticalGrid {
            bottom_depth: Array1::from_elem(cells, depth),
            reference_thickness: field(&thickness_factor, &heights, |_, height| height),
            movement_weights: Array1::ones(layers.len()),
            wet: self.wet_layers(&mesh),
        };
        if self.is_irregular {
            level_surface(&mut vertical, &heights, eos, [&temperature, &salinity]);
        }

        let active = [(TEMPERATURE.into(), temperature), (SALINITY.into(), salinity)];
        let decay = Vec::from_iter((0..self.layers).map(|layer| 1.0 - (layer as f64 + 0.5) / self.layers as f64 / 2.0));
        let passive = (1..=passive_tracers).map(|n| {
            let wave = pattern(&|a, b| 0.5 * sin(n as f64 * a) * sin(n as f64 * b));
            (format!("Debug{n}"), field(&wave, &decay, |wave, decay| 1.0 + wave * decay))
        });
        let tracers = active.into_iter().chain(passive).map(|(name, values)| Tracer {
            name,
            restoring_target: is_mixing.then(|| values.column(0).to_owned()),
            values,
        });

        let state = State {
            thickness: &vertical.reference_thickness * &Array1::from(thickness_factor).insert_axis(Axis(1)),
            velocity: field(&Vec::from_iter(flow), &shear, |flow, shear| flow * shear),
            tracers: tracers.collect(),
            surface_pressure: Array1::zeros(cells),
        };
        let wind_stress = is_mixing.then(|| [pattern(&|_, b| 0.1 * cos(b)).into(), Array1::zeros(cells)]);
        Ok(Input { mesh, vertical, state, forcing: wind_stress.map(Forcing::of_wind).unwrap_or_default() })
    }
}

/// [a, b] at each point.
fn phases<L>(points: &Points<L>, surface: Surface) -> Result<Vec<[f64; 2]>, Error> {
    Ok(match surface {
        Surface::Plane { x_period: Some(x_period), y_period: Some(y_period) } => {
            points.positions().map(|at| [TAU * at.x / x_period, TAU * at.y / y_period]).collect()
        }
        Surface::Sphere { .. } => points.longitude.iter().zip(&points.latitude).map(|(&a, &b)| [a, b]).collect(),
        _ => return Err(omega_mesh::Error::parameter("the mesh", "not periodic", "a workload's own").into()),
    })
}
