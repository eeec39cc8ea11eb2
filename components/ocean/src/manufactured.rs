//! Sources that make a plane wave an exact solution (Bishnu et al. 2023).
//!
//! With ψ = kx x + ky y − ω t, it has h = H₀ + η₀ sin ψ, and η₀ cos ψ as both components of the velocity.

use crate::angle::{Angles, Turn};
use crate::grid::Grid;
use crate::{GRAVITY, Input, Manufactured, MomentumTerms};
use exec_space::{At, Flat, Real, Result, Space, device};
use omega_decomp::Ranks;
use omega_mesh::{Cell, Edge};
use std::f64::consts::TAU;

pub struct Wave {
    /// η₀
    amplitude: f64,
    /// H₀
    depth: f64,
    /// kx and ky
    wavenumbers: [f64; 2],
    /// ω
    frequency: f64,
    /// ν₂ k² + ν₄ k⁴
    damping: f64,
    cell_phase: Angles<Cell>,
    edge_phase: Angles<Edge>,
    normal: Angles<Edge>,
    coriolis: Flat<Edge>,
}

/// The sources at one time.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    wave: &'a Wave,
    /// ω t
    turn: Turn,
}

impl Wave {
    pub fn new(
        space: &Space,
        (grid, input, ranks): (&Grid, &Input, &Ranks),
        shape: Manufactured,
        terms: &MomentumTerms,
    ) -> Result<Self> {
        let (cells, edges) = (&input.mesh.cells.points, &input.mesh.edges.points);
        let (kx, ky) = (TAU / shape.wavelength_x, TAU / shape.wavelength_y);
        // The depth is meant to be uniform. That of a dry cell is arbitrary.
        let first_wet = input.vertical.wet[..cells.owned].iter().position(|wet| !wet.is_empty());
        let firsts = ranks.share(first_wet.map(|cell| (cells.global[cell], input.vertical.bottom_depth[cell])));
        let depth = firsts.into_iter().flatten().min_by_key(|first| first.0).map_or(0.0, |first| first.1);
        let squared = kx * kx + ky * ky;
        Ok(Self {
            amplitude: shape.amplitude,
            depth,
            wavenumbers: [kx, ky],
            frequency: (GRAVITY * depth * squared).sqrt(),
            damping: (terms.viscosity + terms.hyperviscosity * squared) * squared,
            cell_phase: Angles::new(space, &grid.cells, |c| kx * cells.x[c] + ky * cells.y[c])?,
            edge_phase: Angles::new(space, &grid.edges, |e| kx * edges.x[e] + ky * edges.y[e])?,
            normal: Angles::new(space, &grid.edges, |e| input.mesh.edges.angle[e])?,
            coriolis: grid.edges.flat(space, "coriolis", |e| edges.coriolis[e])?,
        })
    }

    pub fn at_time(&self, time: f64) -> Sources<'_> {
        Sources { wave: self, turn: Turn::new(self.frequency * time) }
    }
}

#[device]
impl Sources<'_> {
    /// η₀ [−H₀ (kx + ky) sin ψ − ω cos ψ + η₀ (kx + ky) cos 2ψ]
    pub fn thickness(&self, c: At<Cell>) -> Real {
        let &Wave { amplitude, depth, wavenumbers: [kx, ky], frequency, .. } = self.wave;
        let [sine, cosine] = self.wave.cell_phase.less(self.turn, c);
        let advection = (kx + ky) * (amplitude * (cosine.square() - sine.square()) - depth * sine);
        amplitude * (advection - frequency * cosine)
    }

    /// η₀ [(∓f + g k + ν₂k² + ν₄k⁴) cos ψ + ω sin ψ − ½ η₀ (kx + ky) sin 2ψ], along x and along y.
    pub fn velocity(&self, e: At<Edge>) -> Real {
        let &Wave { amplitude, wavenumbers: [kx, ky], frequency, damping, .. } = self.wave;
        let ([sine, cosine], coriolis) = (self.wave.edge_phase.less(self.turn, e), self.wave.coriolis.at(e));
        let both = (frequency - amplitude * (kx + ky) * cosine) * sine + damping * cosine;
        let (along_x, along_y) = ((GRAVITY * kx - coriolis) * cosine + both, (GRAVITY * ky + coriolis) * cosine + both);
        amplitude * self.wave.normal.component(along_x, along_y, e)
    }
}
