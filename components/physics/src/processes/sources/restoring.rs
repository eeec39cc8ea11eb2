//! V_p (φ_target − φ), which pulls the top layer of a tracer towards a climatology.

use super::Source;
use crate::fields::Time;
use crate::processes::{Damping, Declaration, Place, Process, Role, Settings, Setup};
use crate::{Error, Input, Tracer};
use exec_space::{At, Field, Flat, Real, device};
use omega_keys::Real::NonNegative;
use omega_keys::{Conflicts, Flag, Keys, Names, Reader, keys};
use omega_mesh::Cell;

keys! { KEYS;
    RESTORING: bool = "Tendencies.SurfaceTracerRestoringEnable", Flag, ["false"], "Restores the top layer towards TracersMonthlySurfClimoCell";
    RESTORED_TRACERS: Vec<String> = "SurfaceRestoring.TracersToRestore", Names, ["[Temperature, Salinity]"], "The tracers that SurfaceTracerRestoringEnable acts on";
    PISTON_VELOCITY: f64 = "SurfaceRestoring.PistonVelocity", NonNegative("m/s"), ["1.585e-5"], "The strength of surface restoring";
}

/// The field that holds φ_target.
pub const RESTORING_TARGET: &str = "TracersMonthlySurfClimoCell";

#[derive(Clone, Debug, PartialEq)]
pub struct Restoring {
    /// The names of the tracers to restore.
    pub tracers: Vec<String>,
    /// V_p, in m/s.
    pub piston_velocity: f64,
}

impl Settings {
    pub fn restored_tracers(&self) -> &[String] {
        self.sources.restoring.as_ref().map_or(&[], |own| &own.tracers)
    }
}

pub struct SurfaceRestoring {
    piston_velocity: f64,
    /// By tracer, if it is restored.
    targets: Vec<Option<Flat<Cell>>>,
}

impl Process for SurfaceRestoring {
    const KEYS: Keys = KEYS;
    type Settings = Option<Restoring>;

    fn read(config: &mut Reader) -> Self::Settings {
        let (tracers, piston_velocity) = (config.tracers(&RESTORED_TRACERS), config.get(&PISTON_VELOCITY));
        config.get(&RESTORING).then_some(Restoring { tracers, piston_velocity })
    }

    fn check(settings: &Settings, tracers: &[&str], conflicts: &mut Conflicts) {
        let Some(own) = &settings.sources.restoring else { return };
        let keys = &[RESTORED_TRACERS.path, RESTORING.path, "Tracers"];
        conflicts.require(!own.tracers.is_empty(), keys, "restoring is on, so the list may not be empty");
        for name in own.tracers.iter().filter(|name| !tracers.contains(&name.as_str())) {
            let problem = format!("{name} is to be restored, but is not among the tracers: {}", tracers.join(", "));
            conflicts.require(false, keys, problem);
        }
    }

    fn fields() -> Vec<Declaration> {
        let targets = Role::InputByTracer(|tracer| tracer.restoring_target.as_ref().map(|target| target.to_vec()));
        let description = "Surface value that restoring pulls each tracer towards";
        let field = Declaration::new(RESTORING_TARGET, Place::Cells, "tracer units", description, targets);
        vec![field.cf_units("").in_groups(&["AuxiliaryState", "AuxState"])]
    }

    fn damping(own: &Self::Settings, input: &Input) -> Option<Damping> {
        let piston_velocity = own.as_ref()?.piston_velocity;
        let rate = |cell: usize| piston_velocity / input.state.thickness[[cell, input.vertical.wet[cell].start]];
        Some(Damping::new("surface restoring", input, rate))
    }

    fn new(
        own: &Self::Settings,
        Setup { space, grid, input, settings, .. }: &mut Setup,
    ) -> Result<Option<Self>, Error> {
        let &Some(Restoring { piston_velocity, .. }) = own else { return Ok(None) };
        let target = |tracer: &Tracer| {
            let target =
                tracer.restoring_target.as_ref().filter(|_| settings.restored_tracers().contains(&tracer.name));
            target.map(|target| grid.cells.flat(space, "restoring_target", |cell| target[cell])).transpose()
        };
        Ok(Some(Self { piston_velocity, targets: input.state.tracers.iter().map(target).collect::<Result<_, _>>()? }))
    }
}

impl Source for SurfaceRestoring {
    type Inputs = ();

    fn inputs(&self, _: Time) {}

    #[device]
    fn surface_flux(&self, _: (), number: usize, tracer: &Field<Cell>, c: At<Cell>) -> Option<Real> {
        Some(self.piston_velocity * (self.targets[number].as_ref()?.at(c) - tracer.at(c)))
    }
}
