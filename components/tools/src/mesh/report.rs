//! The description of a mesh.

use omega_mesh::{Floor, Mesh, Quality, Statistics, Surface};
use std::f64::consts::PI;
use std::fmt::{Display, Formatter, Result};

pub struct Report<'a> {
    pub mesh: &'a Mesh,
    pub floor: Option<&'a Floor>,
    /// What keeps a run from using the file.
    pub obstacles: &'a [String],
}

impl Display for Report<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let (mesh, quality) = (self.mesh, Quality::of(self.mesh));
        let (unit, metres) = if quality.area.mean() >= 1e6 { ("km", 1e3) } else { ("m", 1.0) };
        let length = |length: f64| format!("{} {unit}", digits(length / metres));
        let mut line = |name: &str, text: String| writeln!(out, "{name:<12}{text}");

        let surface = match mesh.surface {
            Surface::Sphere { radius } => {
                let covered = 100.0 * quality.area.sum / (4.0 * PI * radius * radius);
                format!("sphere of radius {}, {covered:.1}% covered", length(radius))
            }
            Surface::Plane { x_period, y_period } => {
                let [x, y] = [x_period, y_period].map(|period| period.map_or("none".into(), length));
                format!("plane; period along x {x}, along y {y}")
            }
        };
        line("Surface", surface)?;
        let polygons =
            Vec::from_iter(quality.polygons.iter().map(|(sides, count)| format!("{count} with {sides} sides")));
        line("Cells", format!("{}: {}", mesh.cells.points.count(), polygons.join(", ")))?;
        line("Edges", format!("{}, {} on the coast", mesh.edges.points.count(), quality.coastal_edges))?;
        let obtuse = quality.obtuse_triangles;
        line("Vertices", format!("{}, {obtuse} outside their triangles", mesh.vertices.points.count()))?;
        line(
            "Seas",
            format!("{}; the largest has {} cells", quality.seas.len(), quality.seas.iter().max().unwrap_or(&0)),
        )?;
        if let Some(floor) = self.floor {
            let (thickness, wet) = (Statistics::from_iter(floor.thicknesses()), floor.wet_layers.iter().sum::<usize>());
            let [thinnest, thickest] = [thickness.least, thickness.most].map(digits);
            line("Layers", format!("{}, from {thinnest} to {thickest} m thick; {wet} wet points", thickness.count))?;
        }
        let [kites, weights] = [quality.kite_error, quality.weight_error]
            .map(|error| if error == 0.0 { "exactly".into() } else { format!("within {error:.0e}") });
        line("Identities", format!("kites sum to cell areas {kites}; TRiSK weights are antisymmetric {weights}"))?;
        for obstacle in self.obstacles {
            line("Cannot run", obstacle.clone())?;
        }
        if !self.obstacles.is_empty() {
            line("Remedy", "omega mesh convert".into())?;
        }

        writeln!(out, "\n{:<36}{:>11}{:>11}{:>11}", "", "least", "mean", "most")?;
        let rows = [
            (format!("dcEdge, {unit}"), quality.spacing, metres),
            (format!("dvEdge, {unit}"), quality.length, metres),
            (format!("areaCell, {unit}²"), quality.area, metres * metres),
            ("dvEdge / dcEdge".into(), quality.aspect, 1.0),
            ("Size of a cell over its neighbour's".into(), quality.growth, 1.0),
            ("Widest angle of a triangle, °".into(), quality.widest_angle, 1.0),
            ("Centre to centroid, % of the size".into(), quality.off_centre, 0.01),
            ("Skew of an edge, °".into(), quality.skew, 1.0),
            ("Depth, m".into(), self.floor.into_iter().flat_map(Floor::depths).collect(), 1.0),
        ];
        for (name, measure, unit) in rows.into_iter().filter(|(_, measure, _)| measure.count > 0) {
            let [least, mean, most] = [measure.least, measure.mean(), measure.most].map(|value| digits(value / unit));
            writeln!(out, "{name:<36}{least:>11}{mean:>11}{most:>11}")?;
        }
        Ok(())
    }
}

/// Four significant digits, but no more than four decimals.
fn digits(value: f64) -> String {
    let decimals = (3.0 - value.abs().log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}
