//! The test cases of Polaris, the test framework of E3SM's Omega, at any resolution.
//!
//! Θ is in °C and z is up. Unless a case says otherwise, the water is at rest under a level surface, with S = 35.

mod channel;
mod column;
mod geostrophic;
mod gyre;
mod manufactured;
mod merry_go_round;
mod overflow;
mod parameters;
mod plane;
mod seamount;
mod setup;
mod transport;
mod two_columns;
mod vertical;

pub use column::SINGLE_COLUMN_EOS;
pub use parameters::{Kind, Parameters, sphere_spacing};
pub use two_columns::Gradient;
pub use vertical::{Coordinate, PASCALS_PER_METRE};

/// The solutions that the cases are compared with, where that is not their initial state.
pub mod exact {
    pub use super::column::ekman_spiral;
    pub use super::gyre::munk_streamfunction;
    pub use super::manufactured::wave_height;
    pub use super::two_columns::layer_accelerations;
}

use crate::{Error, restored};
use ndarray::{Array1, Array2};
use omega_mesh::{EARTH_RADIUS, Mesh, Spacing, generate};
use omega_physics::{Forcing, Input, SALINITY, Settings, State, TEMPERATURE, VerticalGrid};
use plane::Plane;
use setup::{PASSIVE_TRACERS, Position, Setup};
use std::f64::consts::PI;
use std::ops::Range;
use vertical::Layering;

/// A case with all its parameters settled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Idealised {
    pub kind: Kind,
    /// The nominal distance between cell centres, in m.
    pub spacing: f64,
    domain: Domain,
    layering: Layering,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Domain {
    Plane(Plane),
    /// The sphere, with the parts of each side of its icosahedron.
    Icosahedral(usize),
    /// The sphere in scattered cells of one size.
    QuasiUniform,
}

impl Idealised {
    pub fn layers(&self) -> usize {
        self.layering.layers
    }

    /// The number of cells, which for a quasi-uniform sphere is an estimate.
    pub fn cells(&self) -> f64 {
        match self.domain {
            Domain::Plane(plane) => plane.counts[0] as f64 * plane.counts[1] as f64,
            Domain::Icosahedral(parts) => generate::geodesic_cells(parts),
            Domain::QuasiUniform => 4.0 * PI * (EARTH_RADIUS / self.spacing).powi(2) / plane::ROW_HEIGHT,
        }
    }

    pub fn input(&self, settings: &Settings) -> Result<Input, Error> {
        self.input_on(self.mesh()?, settings)
    }

    pub fn mesh(&self) -> Result<Mesh, Error> {
        let mut sphere = match self.domain {
            Domain::Plane(plane) => return Ok(plane.mesh()?),
            Domain::Icosahedral(parts) => generate::geodesic(parts, EARTH_RADIUS)?,
            Domain::QuasiUniform => generate::variable(&Spacing::new(self.spacing, Spacing::STEEPEST_GROWTH)?)?,
        };
        if self.kind != Kind::Geostrophic {
            sphere.set_coriolis(|_| 0.0);
        }
        Ok(sphere)
    }

    /// The wet layers, closely enough to share the work among ranks. Under p-star, the density may move a column's end by a layer.
    pub fn wet_layers(&self, mesh: &Mesh, settings: &Settings) -> Result<Vec<Range<usize>>, Error> {
        let setup = self.setup(settings)?;
        Ok(Position::all(&mesh.cells.points).map(|at| 0..self.layering.at_rest((setup.column)(at)).len()).collect())
    }

    /// The case on its [`Self::mesh`], or on a part of that. The restoring targets are the initial top layer.
    pub fn input_on(&self, mesh: Mesh, settings: &Settings) -> Result<Input, Error> {
        let (setup, cells, layers) = (self.setup(settings)?, mesh.cells.points.count(), self.layers());
        let names = [&[TEMPERATURE, SALINITY], &PASSIVE_TRACERS[..setup.passive_tracers.len()]].concat();
        let (eos, zeros) = (setup.eos.unwrap_or(settings.eos), || Array2::zeros((cells, layers)));
        let (mut thickness, mut reference_thickness, mut tracers) = (zeros(), zeros(), vec![zeros(); names.len()]);
        let (mut wet, mut bottom_depth, mut surface_pressure) = (Vec::new(), Vec::new(), Vec::new());
        for (cell, at) in Position::all(&mesh.cells.points).enumerate() {
            let column = (setup.column)(at);
            let (filled, depth) = self.layering.fill(column, eos, |level| (setup.active_tracers)(at, level));
            for (layer, wet) in filled.iter().enumerate() {
                thickness[[cell, layer]] = wet.thickness;
                reference_thickness[[cell, layer]] = wet.reference_thickness;
                let passive = setup.passive_tracers.iter().map(|tracer| tracer(at, wet.height));
                for (tracer, value) in tracers.iter_mut().zip(wet.water.into_iter().chain(passive)) {
                    tracer[[cell, layer]] = value;
                }
            }
            wet.push(0..filled.len());
            bottom_depth.push(depth);
            surface_pressure.push(column.surface_pressure);
        }

        let mut velocity = Array2::zeros((mesh.edges.points.count(), layers));
        for (edge, at) in Position::all(&mesh.edges.points).enumerate() {
            let (sine, cosine) = libm::sincos(mesh.edges.angle[edge]);
            for (layer, velocity) in velocity.row_mut(edge).iter_mut().enumerate() {
                let [eastward, northward] = (setup.flow)(at, self.layering.middle(layer));
                *velocity = eastward * cosine + northward * sine;
            }
        }

        let wind = Position::all(&mesh.cells.points).map(&setup.zonal_wind_stress).collect();
        Ok(Input {
            vertical: VerticalGrid {
                wet,
                bottom_depth: bottom_depth.into(),
                reference_thickness,
                movement_weights: (0..layers)
                    .map(|layer| if layer == 0 { 1.0 } else { setup.deep_movement_weight })
                    .collect(),
            },
            state: State {
                thickness,
                velocity,
                tracers: names.iter().zip(tracers).map(|(name, values)| restored(name, values)).collect(),
                surface_pressure: surface_pressure.into(),
            },
            forcing: Forcing::of_wind([wind, Array1::zeros(cells)]),
            mesh,
        })
    }

    fn setup(&self, settings: &Settings) -> Result<Setup, Error> {
        let plane = || match self.domain {
            Domain::Plane(plane) => plane,
            _ => unreachable!("a planar case has a plane"),
        };
        Ok(match self.kind {
            Kind::BaroclinicChannel => channel::setup(plane()),
            Kind::Overflow => overflow::setup(plane()),
            Kind::Seamount => seamount::setup(plane(), settings.eos)?,
            Kind::BarotropicGyre => gyre::setup(plane()),
            Kind::ManufacturedSolution => manufactured::setup(settings.momentum.manufactured),
            Kind::MerryGoRound => merry_go_round::setup(plane()),
            Kind::StableColumn => column::stable(),
            Kind::UnstableColumn => column::unstable(),
            Kind::Ekman => column::ekman(),
            Kind::Inertial => column::inertial(),
            Kind::TwoColumns(gradient) => two_columns::setup(plane(), gradient),
            Kind::CosineBell => transport::cosine_bell(),
            Kind::Rotation => transport::shapes(transport::rotation_speed(12.0)),
            Kind::Deformation => transport::shapes(0.0),
            Kind::Geostrophic => geostrophic::setup(),
        })
    }
}
