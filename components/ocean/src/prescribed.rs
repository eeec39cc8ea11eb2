//! The deformational flows on the sphere of Lauritzen et al. (2012), Geosci. Model Dev. 5, 887.

use crate::angle::{Angles, Turn};
use crate::grid::Grid;
use exec_space::{At, Field, Param, Result, Space, kernel};
use omega_mesh::{EARTH_RADIUS, Edge, Mesh};
use std::f64::consts::{PI, TAU};

/// T, after which the flow has brought everything back, in s.
const PERIOD: f64 = 12.0 * 86400.0;

pub struct Deformation {
    divergent: bool,
    longitude: Angles<Edge>,
    latitude: Angles<Edge>,
    normal: Angles<Edge>,
}

impl Deformation {
    pub fn new(space: &Space, Grid { edges, .. }: &Grid, mesh: &Mesh, divergent: bool) -> Result<Self> {
        Ok(Self {
            divergent,
            longitude: Angles::new(space, edges, |e| mesh.edges.points.longitude[e])?,
            latitude: Angles::new(space, edges, |e| mesh.edges.points.latitude[e])?,
            normal: Angles::new(space, edges, |e| mesh.edges.angle[e])?,
        })
    }

    pub fn impose(&self, space: &mut Space, grid: &Grid, time: f64, velocity: &mut Field<Edge>) -> Result {
        let (turn, strength) = (Turn::new(TAU * time / PERIOD), Param(libm::cos(PI * time / PERIOD)));
        space.parallel_for(&grid.edges.domain, prescribe_flow(self, turn, strength, velocity))
    }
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
