//! A thickness or a velocity that is given, not computed. The deformational flows on the sphere are those of
//! Lauritzen et al. (2012), Geosci. Model Dev. 5, 887.

use super::Setup;
use crate::fields::Time;
use crate::grid::{Angles, Grid, Turn};
use exec_space::{At, Field, Param, Plan, Result, kernel};
use omega_keys::{Choice, Reader, keys};
use omega_mesh::{Cell, EARTH_RADIUS, Edge};
use std::f64::consts::{PI, TAU};

keys! { KEYS;
    PRESCRIBE_THICKNESS: bool = "State.PrescribeThicknessType", Choice(&[("None", false), ("Init", true)]), ["None"], "Init holds the thickness at its initial value";
    PRESCRIBE_VELOCITY: Option<PrescribedVelocity> = "State.PrescribeVelocityType", VELOCITIES, ["None"], "Holds the velocity at its initial value, or sets it to a deformational flow on the sphere";
}

const VELOCITIES: Choice<Option<PrescribedVelocity>> = Choice(&[
    ("None", None),
    ("Init", Some(PrescribedVelocity::Initial)),
    ("NonDivergent", Some(PrescribedVelocity::NonDivergent)),
    ("Divergent", Some(PrescribedVelocity::Divergent)),
]);

/// The period T of the deformational flows, after which tracers return to their initial positions, in s.
pub const PERIOD: f64 = 12.0 * 86400.0;

/// Variables that are given, not computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Prescribed {
    /// Holds the thickness at its initial value.
    pub thickness: bool,
    pub velocity: Option<PrescribedVelocity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrescribedVelocity {
    Initial,
    /// The deformational flows of Lauritzen et al. (2012).
    NonDivergent,
    Divergent,
}

impl Prescribed {
    pub(super) fn read(config: &Reader) -> Self {
        Self { thickness: config.get(&PRESCRIBE_THICKNESS), velocity: config.get(&PRESCRIBE_VELOCITY) }
    }
}

pub struct PrescribedFields {
    /// The thickness that every evaluation sees, if it is prescribed.
    pub thickness: Option<Field<Cell>>,
    deformation: Option<Deformation>,
}

struct Deformation {
    divergent: bool,
    longitude: Angles<Edge>,
    latitude: Angles<Edge>,
    normal: Angles<Edge>,
}

impl PrescribedFields {
    pub fn new(Setup { space, grid: Grid { cells, edges, .. }, input, settings, .. }: &Setup) -> Result<Self> {
        let (mesh, prescribed) = (&input.mesh, settings.prescribed);
        let deformation = |flow| {
            Ok(Deformation {
                divergent: flow == PrescribedVelocity::Divergent,
                longitude: Angles::new(space, edges, |e| mesh.edges.points.longitude[e])?,
                latitude: Angles::new(space, edges, |e| mesh.edges.points.latitude[e])?,
                normal: Angles::new(space, edges, |e| mesh.edges.angle[e])?,
            })
        };
        let thickness = || cells.upload(space, "thickness", input.state.thickness.view());
        let flow = prescribed.velocity.filter(|&flow| flow != PrescribedVelocity::Initial);
        Ok(Self {
            thickness: prescribed.thickness.then(thickness).transpose()?,
            deformation: flow.map(deformation).transpose()?,
        })
    }

    pub fn impose_velocity<'a>(&'a self, plan: &mut Plan<'a>, grid: &'a Grid, time: Time, velocity: &'a Field<Edge>) {
        let Some(flow) = &self.deformation else { return };
        let time = time.seconds();
        let (turn, strength) = (Turn::new(TAU * time / PERIOD), Param(libm::cos(PI * time / PERIOD)));
        plan.parallel_for(&grid.edges, prescribe_flow(flow, turn, strength, velocity));
    }

    pub fn impose_thickness<'a>(&'a self, plan: &mut Plan<'a>, grid: &'a Grid, thickness: &'a Field<Cell>) {
        self.thickness.iter().for_each(|given| plan.parallel_for(&grid.cells, copy(given, thickness)));
    }
}

#[kernel]
fn copy(c: At<Cell>, from: &Field<Cell>, to: &mut Field<Cell>) {
    to.set(c, from.at(c));
}

/// The deformation has the given `strength`, and is carried round by a solid rotation.
#[kernel]
fn prescribe_flow(e: At<Edge>, flow: &Deformation, turn: Turn, strength: Param, velocity: &mut Field<Edge>) {
    let ([sin_lon, cos_lon], [sin_lat, cos_lat]) = (flow.longitude.less(turn, e), flow.latitude.at(e));
    let sin_twice_lat = 2.0 * sin_lat * cos_lat;
    let (eastward, northward) = if flow.divergent {
        (-2.5 * (1.0 - cos_lon) * sin_twice_lat * cos_lat.square(), 2.5 * sin_lon * cos_lat * cos_lat.square())
    } else {
        (10.0 * sin_lon.square() * sin_twice_lat, 20.0 * sin_lon * cos_lon * cos_lat)
    };
    let along_normal = flow.normal.component(eastward * strength + TAU * cos_lat, northward * strength, e);
    velocity.set(e, EARTH_RADIUS / PERIOD * along_normal);
}
