//! Lines on the globe that close an isthmus or open a strait, where the cells are too wide to see one.

use crate::{Cell, Id, Mesh, sphere};
use glam::DVec3;
use itertools::Itertools;

#[derive(Clone, Debug, PartialEq)]
pub struct Transect {
    /// Latitudes and longitudes in degrees, joined by great circles.
    pub places: Vec<(f64, f64)>,
    /// The least depth of a channel, in m. Without one, the transect is a dam.
    pub depth: Option<f64>,
}

impl Transect {
    /// The cells that it crosses. Each is a neighbour of the one before, wherever the mesh has no gap.
    pub(crate) fn cells(&self, Mesh { cells, .. }: &Mesh) -> Vec<Id<Cell>> {
        let centre = |cell| cells.points.position(cell).normalize();
        let places = self.places.iter().map(|(north, east)| sphere::point(north.to_radians(), east.to_radians()));
        let mut crossed = Vec::new();
        for (from, to) in places.tuple_windows() {
            let nearest =
                |a: &_, b: &_| centre(*a).distance_squared(from).total_cmp(&centre(*b).distance_squared(from));
            let mut here = cells.points.ids().min_by(nearest);
            // The line from + t (to − from) leaves a cell where a neighbour's centre becomes as close as its own.
            while let Some(cell) = here {
                crossed.push(cell);
                let crossing = |&next: &Id<Cell>| {
                    let normal: DVec3 = centre(next) - centre(cell);
                    let approach = normal.dot(to - from);
                    (approach > 0.0 && normal.dot(to) > 0.0).then(|| (-normal.dot(from) / approach, next))
                };
                let crossings = cells.neighbours[cell.index()].iter().flatten().filter_map(crossing);
                here = crossings.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, next)| next);
            }
        }
        crossed
    }
}
