//! What a process declares, and how a list of processes becomes a set.

use super::{Declaration, Settings};
use crate::grid::Grid;
use crate::{Error, Input};
use exec_space::{Flat, Space};
use omega_decomp::Ranks;
use omega_keys::{Conflicts, Keys, Reader};
use omega_mesh::Cell;

/// A piece of the physics that can be switched on by itself.
pub trait Process: Sized {
    const KEYS: Keys = &[];

    /// The values of the process's keys. They become a member of the model's [`Settings`].
    type Settings;

    fn read(config: &mut Reader) -> Self::Settings;

    /// Reports any conflict between this process's settings and the other settings or the run's tracers.
    fn check(_settings: &Settings, _tracers: &[&str], _conflicts: &mut Conflicts) {}

    /// The process's forcing, state and diagnostic fields.
    fn fields() -> Vec<Declaration> {
        Vec::new()
    }

    /// The damping rate in the input's state, if the process is explicit and so limits the time step.
    fn damping(_own: &Self::Settings, _input: &Input) -> Option<Damping> {
        None
    }

    /// `None` if the process is switched off. Collective.
    fn new(own: &Self::Settings, setup: &mut Setup) -> Result<Option<Self>, Error>;

    /// Reloads the forcing from an `input` with the same mesh and layers. A process whose forcing a coupler can change
    /// must implement this.
    fn set_forcing(&mut self, _space: &mut Space, _grid: &Grid, _input: &Input) -> exec_space::Result {
        Ok(())
    }
}

/// What a process is set up from.
pub struct Setup<'a> {
    pub space: &'a mut Space,
    pub grid: &'a Grid,
    pub input: &'a Input,
    pub settings: &'a Settings,
    pub ranks: &'a Ranks,
}

impl Setup<'_> {
    /// A field of the forcing that the process has declared, on the space.
    pub fn forcing(&self, name: &'static str) -> exec_space::Result<Flat<Cell>> {
        let values = self.input.forcing_or_zeros(name);
        self.grid.cells.flat(self.space, name, |cell| values[cell])
    }
}

/// A term of the form −r x. Too long a step makes x grow.
#[derive(Clone, Copy, Debug)]
pub struct Damping {
    /// What messages call the term.
    pub name: &'static str,
    /// The greatest r, in 1/s.
    pub rate: f64,
    /// Whether r changes with the flow. The `rate` is then a bound, which may be twice the true one.
    pub follows_the_flow: bool,
}

impl Damping {
    /// From the `rate` in each cell that has water.
    pub fn new(name: &'static str, input: &Input, rate: impl Fn(usize) -> f64) -> Self {
        let wet = (0..input.mesh.cells.points.owned).filter(|&cell| !input.vertical.wet[cell].is_empty());
        Self { name, rate: wet.map(rate).fold(0.0, f64::max), follows_the_flow: false }
    }
}

/// Declares the module of each process, a struct of their settings, and one of those that are on.
macro_rules! processes {
    ($Set:ident, $Settings:ident: $($name:ident::$Process:ident)*) => {
        $(pub mod $name;)*

        #[derive(Clone, Debug, PartialEq)]
        pub struct $Settings {
            $(pub $name: <$name::$Process as Process>::Settings,)*
        }

        impl $Settings {
            pub(crate) const KEYS: &[omega_keys::Keys] = &[$($name::$Process::KEYS,)*];

            pub(crate) fn read(config: &mut omega_keys::Reader) -> Self {
                Self { $($name: $name::$Process::read(config),)* }
            }

            pub(crate) fn check(settings: &super::Settings, tracers: &[&str], conflicts: &mut omega_keys::Conflicts) {
                $($name::$Process::check(settings, tracers, conflicts);)*
            }

            pub(crate) fn fields() -> Vec<super::Declaration> {
                [$($name::$Process::fields(),)*].concat()
            }

            pub(crate) fn dampings(&self, input: &crate::Input) -> Vec<super::Damping> {
                [$($name::$Process::damping(&self.$name, input),)*].into_iter().flatten().collect()
            }
        }

        pub struct $Set {
            $(pub $name: Option<$name::$Process>,)*
        }

        impl $Set {
            pub(crate) fn new(settings: &$Settings, setup: &mut super::Setup) -> Result<Self, crate::Error> {
                Ok(Self { $($name: $name::$Process::new(&settings.$name, setup)?,)* })
            }

            pub(crate) fn set_forcing(
                &mut self,
                space: &mut exec_space::Space,
                grid: &crate::grid::Grid,
                input: &crate::Input,
            ) -> exec_space::Result {
                $(self.$name.iter_mut().try_for_each(|process| process.set_forcing(space, grid, input))?;)*
                Ok(())
            }
        }
    };
}
pub(super) use processes;
