//! Checks that a file's own coordinates, where it has any, put its values where the run takes them to be.

use super::FieldReader;
use crate::cf::{Axis, Coordinate, Direction, Role, Variable};
use crate::dimension::Dimension;
use crate::{IoDecomposition, Result};
use ndarray::Array1;
use omega_mesh::{Mesh, Points, Surface};
use omega_physics::is_number;
use std::f64::consts::{PI, TAU};
use std::path::Path;

/// How far a position may be off: this share of the distance between cells, and this share of the coordinate. The second
/// allows for single precision and for the several radii that the Earth is given.
const TOLERANCE: [f64; 2] = [0.25, 1e-4];

/// The depths or heights of the layers in MPAS-Ocean, which no attribute marks as vertical.
const LEVELS: [&str; 3] = ["refBottomDepth", "refTopDepth", "refZMid"];

/// Refuses the file at `path` if it has its cells, edges or layers in another order than the run. The `mesh` is the part
/// of it that has this rank's `rows`, and may come from a `mesh_file`.
pub fn require_same_order(path: &Path, rows: &IoDecomposition, mesh: &Mesh, mesh_file: Option<&Path>) -> Result {
    let open = |path| FieldReader::open(path, rows.clone());
    open(path)?.require_order_of(mesh, mesh_file.map(open).transpose()?.as_ref())
}

/// The cells or the edges of a mesh.
struct Elements<'a, L> {
    /// `Cell` or `Edge`, as in the names of their variables.
    kind: &'static str,
    dimension: Dimension,
    points: &'a Points<L>,
    surface: Surface,
    /// The distance from each to the next, in m.
    spacing: &'a dyn Fn(usize) -> f64,
}

impl FieldReader {
    pub(super) fn require_order_of(&self, mesh: &Mesh, mesh_file: Option<&Self>) -> Result {
        self.require_layers_downward()?;
        if mesh_file.is_some_and(|mesh_file| mesh_file.path() == self.path()) {
            return Ok(());
        }
        self.require_connectivity_of(mesh)?;
        let (Mesh { cells, edges, .. }, surface) = (mesh, mesh.surface);
        let spacing = &|cell: usize| cells.area[cell].sqrt();
        let elements = Elements { kind: "Cell", dimension: Dimension::Cells, points: &cells.points, surface, spacing };
        self.require_elements(&elements, mesh_file)?;
        let spacing = &|edge: usize| edges.spacing[edge].max(edges.length[edge]);
        let elements = Elements { kind: "Edge", dimension: Dimension::Edges, points: &edges.points, surface, spacing };
        self.require_elements(&elements, mesh_file)
    }

    fn require_elements<L: Copy>(&self, elements: &Elements<L>, mesh_file: Option<&Self>) -> Result {
        let refusal = |name: &str, element: usize| {
            let (row, kind) = (elements.points.global[element].index() + 1, elements.kind.to_lowercase());
            Err(self.error(format!("it is not in the order of the mesh: row {row} of {name} is of another {kind}")))
        };
        let (mut is_placed, Elements { kind, points, .. }) = (false, elements);
        let read = |file: &Self, name: &str| file.reals(name, &[elements.dimension]).ok().filter(|it| varies(it));
        for (prefix, own) in [("X", &points.x), ("Y", &points.y), ("Z", &points.z)] {
            let name = format!("{prefix}{kind}");
            let Some(found) = read(self, &name).filter(|_| varies(own)) else { continue };
            elements.misplaced(own, &found).map_or(Ok(()), |element| refusal(&name, element))?;
            is_placed = true;
        }
        for (axis, name) in self.angles(elements).into_iter().filter(|_| !is_placed) {
            let Some(found) = read(self, name) else { continue };
            elements.wrong_angle(axis, &found).map_or(Ok(()), |element| refusal(name, element))?;
        }
        // Numbers need only ascend, since those of a mesh that was cut out of another have gaps.
        let [omega, mpas] = elements.dimension.names();
        for name in [&format!("IndexTo{kind}ID"), omega, mpas] {
            let Some(numbers) = read(self, name) else { continue };
            let mut rows = Vec::from_iter(0..points.count());
            rows.sort_by_key(|&element| points.global[element].index());
            let Some(pair) = rows.windows(2).find(|pair| numbers[pair[1]] < numbers[pair[0]]) else { continue };
            if mesh_file.and_then(|file| read(file, name)).is_none_or(|own| own != numbers) {
                return refusal(&self.needed(name)?.name, pair[0]);
            }
        }
        Ok(())
    }

    /// The names of its latitudes and longitudes of the elements of a sphere, which are MPAS's or CF's.
    fn angles<L>(&self, Elements { kind, dimension, surface, .. }: &Elements<L>) -> Vec<(Coordinate, &str)> {
        let listed = Vec::from_iter(self.variables.iter().map(|variable| variable.text("coordinates"))).join(" ");
        let axis_of = |variable: &Variable| {
            let name = variable.name.to_lowercase();
            match name.strip_suffix(&kind.to_lowercase()).unwrap_or(&name) {
                "lat" | "latitude" => Some(Coordinate::Latitude),
                "lon" | "longitude" => Some(Coordinate::Longitude),
                _ => Coordinate::of(variable).filter(|_| listed.split(' ').any(|name| name == variable.name)),
            }
        };
        let is_along = |variable: &&Variable| matches!(&variable.axes[..], [only] if Dimension::named(&only.name) == Some(*dimension));
        let all = self.variables.iter().filter(is_along).filter(|_| matches!(surface, Surface::Sphere { .. }));
        let all = all.filter_map(|variable| Some((axis_of(variable)?, variable.name.as_str())));
        all.filter(|(axis, _)| matches!(axis, Coordinate::Latitude | Coordinate::Longitude)).collect()
    }

    fn require_layers_downward(&self) -> Result {
        let problem = "its layers are not in order from the surface down; reverse or sort them";
        for levels in self.variables.iter().filter(|levels| levels.holds_numbers()) {
            let [axis] = &levels.axes[..] else { continue };
            let is_axis = levels.name == axis.name || LEVELS.contains(&levels.name.as_str());
            if axis.role == Role::Layers && (is_axis || Coordinate::of(levels) == Some(Coordinate::Vertical)) {
                let mut values = self.read_whole(levels)?;
                values.retain(|&value| is_number(value));
                let are_heights = levels.direction() == Some(Direction::Up) || values.iter().all(|&value| value <= 0.0);
                let descends = values.is_sorted_by(|a, b| if are_heights { a >= b } else { a <= b });
                refuse_if!(!descends, self, "by {}, {problem}", levels.name);
            }
        }
        // Dry points may hold anything, so the first column is evidence only if all its heights below sea level ascend.
        for heights in ["GeomZMid", "zMid"].into_iter().filter_map(|name| self.named(name)) {
            let first = |axis: &Axis| 0..if axis.role == Role::Layers { axis.length } else { 1 };
            let column = self.read_converted(heights, &Vec::from_iter(heights.axes.iter().map(first)));
            let column = Vec::from_iter(column.into_iter().flatten().filter(|&z| is_number(z) && z < 0.0));
            let ascends = column.len() > 2 && column.is_sorted_by(|upper, lower| upper < lower);
            refuse_if!(ascends, self, "by {}, {problem}", heights.name);
        }
        Ok(())
    }
}

impl<L: Copy> Elements<'_, L> {
    /// The first element whose coordinate is not its `own`. The origin may have moved, and a sphere may be one of radius 1.
    fn misplaced(&self, own: &Array1<f64>, found: &[f64]) -> Option<usize> {
        let mut known = (0..own.len()).filter(|&element| is_number(own[element]) && is_number(found[element]));
        let first = known.next()?;
        let misplaced = |scale: f64| {
            known.clone().find(|&element| {
                let error = scale * (found[element] - found[first]) - (own[element] - own[first]);
                let span = (own[element] - own[first]).abs() + 0.01 * own[first].abs();
                error.abs() > TOLERANCE[0] * (self.spacing)(element).max((self.spacing)(first)) + TOLERANCE[1] * span
            })
        };
        misplaced(1.0).filter(|_| misplaced(self.surface.radius().unwrap_or(1.0)).is_some())
    }

    /// The first element whose latitude or longitude is not as `found`, be that in radians or in degrees.
    fn wrong_angle(&self, axis: Coordinate, found: &[f64]) -> Option<usize> {
        let (Points { latitude, longitude, .. }, radius) = (self.points, self.surface.radius()?);
        let own = if axis == Coordinate::Latitude { latitude } else { longitude };
        let wrong_angle = |scale: f64| {
            (0..own.len()).filter(|&element| is_number(own[element]) && is_number(found[element])).find(|&element| {
                let error = (scale * found[element] - own[element] + PI).rem_euclid(TAU) - PI;
                let circle = if axis == Coordinate::Latitude { 1.0 } else { latitude[element].cos() };
                (error * circle).abs() > TOLERANCE[0] * (self.spacing)(element) / radius + 0.01 * TOLERANCE[1]
            })
        };
        wrong_angle(1.0).filter(|_| varies(own) && wrong_angle(PI / 180.0).is_some())
    }
}

/// A file that was made without positions has the same position for every element.
fn varies<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    let mut numbers = values.into_iter().filter(|&&value| is_number(value));
    numbers.next().is_some_and(|first| numbers.any(|other| other != first))
}
