//! Lines on the globe that close an isthmus or open a strait, where the cells are too wide to see one.

use crate::{Cell, Id, Mesh, sphere};
use glam::DVec3;

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// Latitudes and longitudes in degrees, joined by great circles.
    pub places: Vec<(f64, f64)>,
    /// The least depth of a channel, in m. Without one, the route is a dam.
    pub depth: Option<f64>,
}

impl Route {
    /// The cells on the route. Each is a neighbour of the one before, wherever the mesh has no gap.
    pub(crate) fn cells(&self, Mesh { cells, .. }: &Mesh) -> Vec<Id<Cell>> {
        let centre = |cell| cells.points.position(cell).normalize();
        let places = Vec::from_iter(
            self.places.iter().map(|(north, east)| sphere::point(north.to_radians(), east.to_radians())),
        );
        let mut route = Vec::new();
        for (&from, &to) in places.iter().zip(places.iter().skip(1)) {
            let nearest =
                |a: &_, b: &_| centre(*a).distance_squared(from).total_cmp(&centre(*b).distance_squared(from));
            let mut here = cells.points.ids().min_by(nearest);
            // The line from + t (to − from) leaves a cell where a neighbour's centre becomes as close as its own.
            while let Some(cell) = here {
                route.push(cell);
                let crossing = |&next: &Id<Cell>| {
                    let normal: DVec3 = centre(next) - centre(cell);
                    let approach = normal.dot(to - from);
                    (approach > 0.0 && normal.dot(to) > 0.0).then(|| (-normal.dot(from) / approach, next))
                };
                let crossings = cells.neighbours[cell.index()].iter().flatten().filter_map(crossing);
                here = crossings.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, next)| next);
            }
        }
        route
    }
}
