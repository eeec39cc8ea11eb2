//! The source of thickness that sustains the [manufactured wave](crate::processes::momentum::manufactured).

use super::Source;
use crate::Error;
use crate::fields::Time;
use crate::grid::{Angles, Turn};
use crate::processes::momentum::manufactured::Wave;
use crate::processes::{Process, Setup};
use exec_space::{At, Flat, Real, device};
use omega_keys::Reader;
use omega_mesh::Cell;

pub struct WaveInflow {
    wave: Wave,
    phase: Angles<Cell>,
    /// The number of wet layers, if there is a barotropic step.
    layers: Option<Flat<Cell>>,
}

impl Process for WaveInflow {
    type Settings = ();

    fn read(_: &mut Reader) {}

    fn new(_: &(), setup: &mut Setup) -> Result<Option<Self>, Error> {
        let Some(wave) = setup.settings.momentum.manufactured.map(|shape| Wave::new(shape, setup)) else {
            return Ok(None);
        };
        let (Setup { space, grid, input, settings, .. }, [kx, ky]) = (setup, wave.wavenumbers);
        let layers = || grid.cells.flat(space, "layers", |cell| input.vertical.wet[cell].len() as f64);
        let (cells, layers) = (&input.mesh.cells.points, settings.splits().then(layers).transpose()?);
        Ok(Some(Self { wave, phase: Angles::new(space, &grid.cells, |c| kx * cells.x[c] + ky * cells.y[c])?, layers }))
    }
}

impl Source for WaveInflow {
    /// ω t
    type Inputs = Turn;

    const ADDS_WATER: bool = true;

    fn inputs(&self, time: Time) -> Turn {
        Turn::new(self.wave.frequency * time.seconds())
    }

    /// η₀ [−H₀ (kx + ky) sin ψ − ω cos ψ + η₀ (kx + ky) cos 2ψ]
    #[device]
    fn thickness(&self, turn: Turn, c: At<Cell>) -> Option<Real> {
        let Wave { amplitude, depth, wavenumbers: [kx, ky], frequency } = self.wave;
        let [sine, cosine] = self.phase.less(turn, c);
        let advection = (kx + ky) * (amplitude * (cosine.square() - sine.square()) - depth * sine);
        Some(amplitude * (advection - frequency * cosine))
    }

    #[device]
    fn column_thickness(&self, turn: Turn, c: At<Cell>) -> Option<Real> {
        Some(self.layers.as_ref()?.at(c) * self.thickness(turn, c)?)
    }
}
