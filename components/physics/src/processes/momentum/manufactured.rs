//! Sources that make a plane wave an exact solution (Bishnu et al. 2023).
//!
//! With ψ = kx x + ky y − ω t, it has h = H₀ + η₀ sin ψ, and η₀ cos ψ as both components of the velocity.

use super::MomentumTerm;
use crate::fields::{Flow, Time};
use crate::grid::{Angles, Turn};
use crate::processes::{Diagnosis, Process, Setup};
use crate::{Bounds, Error, GRAVITY, Parameter, Settings};
use exec_space::{At, Flat, Real, device};
use omega_mesh::{Cell, Edge};
use std::f64::consts::TAU;

#[rustfmt::skip]
const SHAPE: [Parameter; 3] = [
    Parameter { key: "ManufacturedSolution.WavelengthX", default: "5.0e6", bounds: Bounds::Positive, units: "m", help: "The wavelength along x" },
    Parameter { key: "ManufacturedSolution.WavelengthY", default: "4.33013e6", bounds: Bounds::Positive, units: "m", help: "The wavelength along y" },
    Parameter { key: "ManufacturedSolution.Amplitude", default: "1.0", bounds: Bounds::Any, units: "m", help: "The amplitude of the surface height" },
];

/// The travelling wave that the manufactured sources sustain. Lengths are in m.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Manufactured {
    pub wavelength_x: f64,
    pub wavelength_y: f64,
    pub amplitude: f64,
}

impl Manufactured {
    /// That of the `settings`, if their sources are on.
    pub fn of(settings: &Settings) -> Option<Self> {
        let [wavelength_x, wavelength_y, amplitude] = SHAPE.map(|parameter| settings.value(&parameter));
        settings.manufactured.then_some(Self { wavelength_x, wavelength_y, amplitude })
    }

    pub fn switch_on(self, settings: &mut Settings) {
        settings.manufactured = true;
        let values = [self.wavelength_x, self.wavelength_y, self.amplitude];
        SHAPE.iter().zip(values).for_each(|(parameter, value)| settings.set(parameter, value));
    }
}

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

impl Process for Wave {
    const PARAMETERS: &[Parameter] = &SHAPE;

    fn new(Setup { space, grid, input, settings, ranks }: &mut Setup) -> Result<Option<Self>, Error> {
        let (Some(shape), terms) = (Manufactured::of(settings), &settings.momentum) else { return Ok(None) };
        let (cells, edges) = (&input.mesh.cells.points, &input.mesh.edges.points);
        let (kx, ky) = (TAU / shape.wavelength_x, TAU / shape.wavelength_y);
        // The depth is meant to be uniform. That of a dry cell is arbitrary.
        let first_wet = input.vertical.wet[..cells.owned].iter().position(|wet| !wet.is_empty());
        let firsts = ranks.share(first_wet.map(|cell| (cells.global[cell], input.vertical.bottom_depth[cell])));
        let depth = firsts.into_iter().flatten().min_by_key(|first| first.0).map_or(0.0, |first| first.1);
        let squared = kx * kx + ky * ky;
        Ok(Some(Self {
            amplitude: shape.amplitude,
            depth,
            wavenumbers: [kx, ky],
            frequency: (GRAVITY * depth * squared).sqrt(),
            damping: (terms.viscosity + terms.hyperviscosity * squared) * squared,
            cell_phase: Angles::new(space, &grid.cells, |c| kx * cells.x[c] + ky * cells.y[c])?,
            edge_phase: Angles::new(space, &grid.edges, |e| kx * edges.x[e] + ky * edges.y[e])?,
            normal: Angles::new(space, &grid.edges, |e| input.mesh.edges.angle[e])?,
            coriolis: grid.edges.flat(space, "coriolis", |e| edges.coriolis[e])?,
        }))
    }
}

impl MomentumTerm for Wave {
    type Inputs<'a> = Sources<'a>;

    fn inputs<'a>(&'a self, diagnosis: &mut Diagnosis<'a>) -> Sources<'a> {
        self.at_time(diagnosis.time)
    }

    #[device]
    fn at(&self, sources: &Sources<'_>, _: &Flow, e: At<Edge>) -> Real {
        sources.velocity(e)
    }
}

impl Wave {
    pub fn at_time(&self, time: Time) -> Sources<'_> {
        Sources { wave: self, turn: Turn::new(self.frequency * time.seconds()) }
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
