//! Checks that latitudes, lengths, areas and angles fit the positions from which they follow.
//!
//! A missing position is NaN here, and so fails no comparison.

use super::{is_number, require};
use crate::{Cell, Edge, Error, Id, Mesh, Points, Surface, Vertex};
use glam::DVec3;
use std::f64::consts::PI;

/// How far a length or an area may be off, as a share of the distance between cells or of the area.
const TOLERANCE: f64 = 0.01;
/// The error of a coordinate in single precision, as a share of the largest, with room for a few operations.
const ROUNDING: f64 = 4e-7;
/// How far an angle may be off, in radians. MPAS's own tools approximate the angle to within a degree or two.
const ANGLE_TOLERANCE: f64 = 5.0 * PI / 180.0;

pub(super) struct Positions<'a> {
    mesh: &'a Mesh,
    /// The mesh's surface. If it declares no periods, this has those that its edges show.
    pub surface: Surface,
    pub cells: Coordinates<'a, Cell>,
    pub edges: Coordinates<'a, Edge>,
    pub vertices: Coordinates<'a, Vertex>,
    /// The round-off of a position, in m.
    rounding: f64,
}

pub(super) struct Coordinates<'a, L> {
    points: &'a Points<L>,
    are_given: bool,
}

impl<'a, L> Coordinates<'a, L> {
    /// A mesh that was made without positions has the same position for every element.
    fn of(points: &'a Points<L>) -> Self {
        Self { points, are_given: points.positions().any(|at| at != points.position(Id::new(0))) }
    }

    #[inline]
    pub fn at(&self, element: Id<L>) -> DVec3 {
        let at = self.points.position(element);
        if self.are_given && is_number(at.x.abs() + at.y.abs() + at.z.abs()) { at } else { DVec3::NAN }
    }
}

impl<'a> Positions<'a> {
    pub fn of(mesh: &'a Mesh) -> Self {
        let (cells, edges, vertices) = (
            Coordinates::of(&mesh.cells.points),
            Coordinates::of(&mesh.edges.points),
            Coordinates::of(&mesh.vertices.points),
        );
        let mut positions = Self { mesh, surface: mesh.surface, cells, edges, vertices, rounding: 0.0 };
        let centres = mesh.cells.points.ids().map(|cell| positions.cells.at(cell)).filter(|at| !at.is_nan());
        let [low, high] = centres.fold([DVec3::MAX, DVec3::MIN], |[low, high], at| [low.min(at), high.max(at)]);
        positions.rounding = if low.x <= high.x { ROUNDING * low.abs().max(high.abs()).length() } else { 0.0 };
        if let Surface::Plane { x_period, y_period } = mesh.surface {
            let period = |axis| positions.period_along(axis, high - low);
            let (x_period, y_period) = (x_period.or_else(|| period(0)), y_period.or_else(|| period(1)));
            positions.surface = Surface::Plane { x_period, y_period };
        }
        positions
    }

    /// The scheme needs no periods, and older files have none. An edge from one side to the other shows them.
    fn period_along(&self, axis: usize, extent: DVec3) -> Option<f64> {
        self.interior().find_map(|(row, [from, to])| {
            let (step, spacing) = ((to - from).abs(), self.mesh.edges.spacing[row]);
            let crosses = step[axis] > (0.5 * extent[axis]).max(1.5 * spacing) && step[1 - axis] < 0.99 * spacing;
            crosses.then(|| step[axis] + (spacing * spacing - step[1 - axis] * step[1 - axis]).sqrt())
        })
    }

    /// The row of each edge between two cells, with their centres.
    fn interior(&self) -> impl Iterator<Item = (usize, [DVec3; 2])> {
        let pairs = self.mesh.edges.cells.iter().enumerate();
        pairs.filter_map(|(row, &[first, second])| Some((row, [self.cells.at(first?), self.cells.at(second?)])))
    }

    /// The length of a step along the surface. An arc of a chord c is c + c³/24R² + 3c⁵/640R⁴ long.
    fn distance(&self, step: DVec3) -> f64 {
        let Surface::Sphere { radius } = self.surface else { return step.length() };
        let square = step.length_squared() / (radius * radius);
        step.length() * (1.0 + square * (1.0 / 24.0 + square * 3.0 / 640.0))
    }

    /// Checks that the points lie on the surface, and on a sphere where their latitudes and longitudes put them.
    pub fn check_surface(&self) -> Result<(), Error> {
        let narrowest = self.mesh.cells.area.iter().copied().fold(f64::INFINITY, f64::min).sqrt();
        self.check_points(&self.cells, "Cell", narrowest)?;
        self.check_points(&self.edges, "Edge", narrowest)?;
        self.check_points(&self.vertices, "Vertex", narrowest)
    }

    fn check_points<L: Copy>(&self, found: &Coordinates<L>, kind: &str, narrowest: f64) -> Result<(), Error> {
        let points = found.points;
        let rows = points.ids().map(|element| (element.index(), found.at(element))).filter(|(_, at)| !at.is_nan());
        let Surface::Sphere { radius } = self.surface else {
            let mut level = None;
            for (row, DVec3 { z, .. }) in rows {
                let level = *level.get_or_insert(z);
                let is_level = (z - level).abs() <= TOLERANCE * narrowest;
                require!(is_level, format!("z{kind}"), row, "{z:.3e} after {level:.3e}, but on_a_sphere is NO");
            }
            return Ok(());
        };
        let margin = 0.05 * narrowest / radius + 5.0 * ROUNDING;
        for (row, at) in rows {
            let (length, latitude, longitude) = (at.length(), points.latitude[row], points.longitude[row]);
            require!(
                (length / radius - 1.0).abs() <= 1e-3,
                format!("x{kind}"),
                row,
                "with y{kind} and z{kind} it is {length:.4e} from the centre, but sphere_radius is {radius:.4e}"
            );
            // Single precision is enough, and several times as fast.
            let [(north, level), (east, ahead)] = [latitude, longitude].map(|angle| (angle as f32).sin_cos());
            let stated = DVec3::from([level * ahead, level * east, north].map(f64::from));
            if is_number(latitude) && is_number(longitude) && stated.distance_squared(at / length) > margin * margin {
                let found = crate::sphere::latitude(at);
                let (name, stated, found) = match (found - latitude).abs() > 0.5 * margin {
                    true => (format!("lat{kind}"), latitude, found),
                    false => (format!("lon{kind}"), longitude, crate::sphere::longitude(at)),
                };
                require!(false, name, row, "{stated:.5}, but x{kind}, y{kind} and z{kind} make it {found:.5} radians");
            }
        }
        Ok(())
    }

    pub fn check_lengths(&self) -> Result<(), Error> {
        let edges = &self.mesh.edges;
        for (row, [first, second]) in self.interior() {
            let (spacing, length) = (edges.spacing[row], edges.length[row]);
            let (start, end) = (self.vertices.at(edges.vertices[row][0]), self.vertices.at(edges.vertices[row][1]));
            let (across, along) = (self.surface.displacement(first, second), self.surface.displacement(start, end));
            let (apart, long, margin) =
                (self.distance(across), self.distance(along), TOLERANCE * spacing + self.rounding);
            let periods = if across == second - first { "" } else { ", with x_period and y_period," };
            let is_off = (apart - spacing).abs() > margin;
            require!(!is_off, "dcEdge", row, "{spacing:.4e}, but xCell, yCell and zCell{periods} make it {apart:.4e}");
            let is_off = (long - length).abs() > margin;
            require!(!is_off, "dvEdge", row, "{length:.4e}, but xVertex, yVertex and zVertex make it {long:.4e}");
            let is_mirrored = across.cross(along).dot(self.surface.up(first)) < -spacing * margin;
            let problem = "they run from left to right of the normal, so the positions are mirrored";
            require!(!is_mirrored, "verticesOnEdge", row, "{problem}");
            let aside = (self.surface.displacement(first, self.edges.at(Id::new(row))) - 0.5 * across).length();
            let is_off = aside > 0.5 * spacing.max(length) + margin;
            require!(
                !is_off,
                "xEdge",
                row,
                "with yEdge and zEdge it is {aside:.3e} from the middle of the edge's cells"
            );
        }
        Ok(())
    }

    pub fn check_areas(&self) -> Result<(), Error> {
        let Mesh { cells, edges, .. } = self.mesh;
        for cell in cells.points.ids() {
            let (row, centre, area) = (cell.index(), self.cells.at(cell), cells.area[cell.index()]);
            let slice = |edge: &Id<Edge>| {
                let [start, end] = edges.vertices[edge.index()];
                let spoke = |corner| self.surface.displacement(centre, self.vertices.at(corner));
                0.5 * spoke(start).cross(spoke(end)).length()
            };
            let polygon: f64 = cells.edges[row].iter().map(slice).sum();
            // Flat slices fall short of a cap of the sphere by a sixth of its solid angle.
            let margin = (2.0 * TOLERANCE + 0.2 * self.solid_angle(area)) * area + 4.0 * self.rounding * area.sqrt();
            let is_off = (polygon - area).abs() > margin && !self.spans_unknown_period(cell);
            require!(!is_off, "areaCell", row, "{area:.4e}, but the positions of its vertices make it {polygon:.4e}");
        }
        Ok(())
    }

    /// A plane that was cut from a periodic one may have left a coastal vertex on its far side.
    fn spans_unknown_period(&self, cell: Id<Cell>) -> bool {
        let Mesh { cells, .. } = self.mesh;
        let (centre, reach) = (self.cells.at(cell), 2.0 * cells.area[cell.index()].sqrt());
        let is_far = |&corner: &Id<_>| self.surface.displacement(centre, self.vertices.at(corner)).length() > reach;
        cells.neighbours[cell.index()].contains(&None) && cells.vertices[cell.index()].iter().any(is_far)
    }

    pub fn solid_angle(&self, area: f64) -> f64 {
        self.surface.radius().map_or(0.0, |radius| area / (radius * radius))
    }

    /// The row of each edge whose `angleEdge` is too far off, with the right angle and the error.
    pub fn wrong_angles(&self) -> Vec<(usize, f64, f64)> {
        let (edges, steepest) = (&self.mesh.edges, ANGLE_TOLERANCE.tan());
        let wrong = |row: usize| {
            let centre = |side: usize| edges.cells[row][side].map(|cell| self.cells.at(cell));
            let (first, second) = (centre(0), centre(1));
            let (at, normal, is_coastal) = match first.zip(second) {
                Some((first, second)) => (first + second, self.surface.displacement(first, second), false),
                // No water crosses the coast, so there the normal may point either way.
                None => {
                    let [start, end] = edges.vertices[row].map(|vertex| self.vertices.at(vertex));
                    let along = self.surface.displacement(start, end);
                    let fits = (self.distance(along) - edges.length[row]).abs() < 0.1 * edges.length[row];
                    let normal = along.cross(self.surface.up(start + end));
                    first.or(second).filter(|_| fits).map(|_| (start + end, normal, true))?
                }
            };
            let up = self.surface.up(at);
            // At a pole, east is a matter of convention.
            let east = self.surface.radius().map_or(DVec3::X, |_| DVec3::Z.cross(up));
            let (x, y) = (normal.dot(east), normal.dot(up.cross(east)));
            let (sine, cosine) = (edges.angle[row] as f32).sin_cos();
            let (along, aside) =
                (x * f64::from(cosine) + y * f64::from(sine), y * f64::from(cosine) - x * f64::from(sine));
            let along = if is_coastal { along.abs() } else { along };
            let is_resolved = || normal.length() > 30.0 * self.rounding && east.length() > 1e-5;
            let is_off = aside.abs() > steepest * along;
            (is_off && is_resolved()).then(|| (row, libm::atan2(y, x), libm::atan2(aside.abs(), along)))
        };
        (0..edges.points.count()).filter_map(wrong).collect()
    }
}
