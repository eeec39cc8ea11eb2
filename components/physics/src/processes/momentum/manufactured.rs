//! The acceleration that makes a plane wave an exact solution (Bishnu et al. 2023), with its source of thickness.
//!
//! With ψ = kx x + ky y − ω t, it has h = H₀ + η₀ sin ψ, and η₀ cos ψ as both components of the velocity.

use super::MomentumTerm;
use crate::fields::Flow;
use crate::grid::{Angles, Turn};
use crate::processes::{Diagnosis, Process, Setup};
use crate::{Error, GRAVITY};
use exec_space::{At, Flat, Real, device};
use omega_keys::Real::{Any, Positive};
use omega_keys::{Flag, Keys, Reader, keys};
use omega_mesh::Edge;
use std::f64::consts::TAU;

keys! { KEYS;
    CUSTOM_TENDENCY: bool = "Tendencies.UseCustomTendency", Flag, ["false"], "Allows ManufacturedSolutionTendency";
    MANUFACTURED: bool = "Tendencies.ManufacturedSolutionTendency", Flag, ["false"], "The sources that sustain the wave of ManufacturedSolution";
    WAVELENGTH_X: f64 = "ManufacturedSolution.WavelengthX", Positive("m"), ["5.0e6"], "The wavelength along x";
    WAVELENGTH_Y: f64 = "ManufacturedSolution.WavelengthY", Positive("m"), ["4.33013e6"], "The wavelength along y";
    AMPLITUDE: f64 = "ManufacturedSolution.Amplitude", Any("m"), ["1.0"], "The amplitude of the surface height";
}

/// The travelling wave that the manufactured sources sustain. Lengths are in m.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Manufactured {
    pub wavelength_x: f64,
    pub wavelength_y: f64,
    pub amplitude: f64,
}

/// The manufactured wave in an ocean of a given depth.
#[derive(Clone, Copy)]
pub struct Wave {
    /// η₀
    pub amplitude: f64,
    /// H₀
    pub depth: f64,
    /// kx and ky
    pub wavenumbers: [f64; 2],
    /// ω
    pub frequency: f64,
}

impl Wave {
    /// Collective.
    pub fn new(shape: Manufactured, Setup { input, ranks, .. }: &Setup) -> Self {
        let (cells, [kx, ky]) = (&input.mesh.cells.points, [TAU / shape.wavelength_x, TAU / shape.wavelength_y]);
        // The depth is assumed uniform. Take it from a wet cell, since a dry cell's is arbitrary.
        let first_wet = input.vertical.wet[..cells.owned].iter().position(|wet| !wet.is_empty());
        let firsts = ranks.share(first_wet.map(|cell| (cells.global[cell], input.vertical.bottom_depth[cell])));
        let depth = firsts.into_iter().flatten().min_by_key(|first| first.0).map_or(0.0, |first| first.1);
        let frequency = (GRAVITY * depth * (kx * kx + ky * ky)).sqrt();
        Self { amplitude: shape.amplitude, depth, wavenumbers: [kx, ky], frequency }
    }
}

pub struct WaveForce {
    wave: Wave,
    /// ν₂ k² + ν₄ k⁴
    damping: f64,
    phase: Angles<Edge>,
    normal: Angles<Edge>,
    coriolis: Flat<Edge>,
}

impl Process for WaveForce {
    const KEYS: Keys = KEYS;
    type Settings = Option<Manufactured>;

    fn read(config: &mut Reader) -> Self::Settings {
        let (is_asked, is_allowed) = (config.get(&MANUFACTURED), config.get(&CUSTOM_TENDENCY));
        let remark = format!("it has no effect without {}", CUSTOM_TENDENCY.path);
        config.warnings.require(is_allowed || !is_asked, &[MANUFACTURED.path], remark);
        let [wavelength_x, wavelength_y, amplitude] =
            [WAVELENGTH_X, WAVELENGTH_Y, AMPLITUDE].map(|key| config.get(&key));
        (is_asked && is_allowed).then_some(Manufactured { wavelength_x, wavelength_y, amplitude })
    }

    fn new(&shape: &Self::Settings, setup: &mut Setup) -> Result<Option<Self>, Error> {
        let Some(wave) = shape.map(|shape| Wave::new(shape, setup)) else { return Ok(None) };
        let (Setup { space, grid, input, settings, .. }, [kx, ky]) = (setup, wave.wavenumbers);
        let edges = &input.mesh.edges.points;
        Ok(Some(Self {
            wave,
            damping: settings.momentum.friction.decay_rate(kx * kx + ky * ky),
            phase: Angles::new(space, &grid.edges, |e| kx * edges.x[e] + ky * edges.y[e])?,
            normal: Angles::new(space, &grid.edges, |e| input.mesh.edges.angle[e])?,
            coriolis: grid.edges.flat(space, "coriolis", |e| edges.coriolis[e])?,
        }))
    }
}

impl MomentumTerm for WaveForce {
    /// ω t
    type Inputs<'a> = Turn;

    fn inputs(&self, diagnosis: &mut Diagnosis) -> Turn {
        Turn::new(self.wave.frequency * diagnosis.time.seconds())
    }

    /// η₀ [(∓f + g k + ν₂k² + ν₄k⁴) cos ψ + ω sin ψ − ½ η₀ (kx + ky) sin 2ψ], along x and along y.
    #[device]
    fn at(&self, &turn: &Turn, _: &Flow, e: At<Edge>) -> Real {
        let Wave { amplitude, wavenumbers: [kx, ky], frequency, .. } = self.wave;
        let ([sine, cosine], coriolis) = (self.phase.less(turn, e), self.coriolis.at(e));
        let both = (frequency - amplitude * (kx + ky) * cosine) * sine + self.damping * cosine;
        let (along_x, along_y) = ((GRAVITY * kx - coriolis) * cosine + both, (GRAVITY * ky + coriolis) * cosine + both);
        amplitude * self.normal.component(along_x, along_y, e)
    }
}
