//! Mesh files as other tools write them, which a run may not be able to use.

use super::{Dataset, mesh, text};
use crate::Result;
use crate::field::mpas_name;
use omega_mesh::{Cells, EARTH_RADIUS, Mesh, Surface};
use std::path::Path;

/// A consistent mesh, and what keeps a run from using its file.
pub struct Inspection {
    pub mesh: Mesh,
    /// If not, the mesh has f = 0 where the file has nothing.
    pub has_coriolis: bool,
    pub obstacles: Vec<String>,
}

/// Accepts a sphere of any radius, and does without the Coriolis parameter and the global attributes.
pub fn inspect_mesh(path: &Path) -> Result<Inspection> {
    let (file, mut obstacles) = (mesh::open(path)?, Vec::new());
    let mesh = mesh::elements(&file, |cells| surface(&file, cells, &mut obstacles))?;
    let missing = Vec::from_iter(["FCell", "FEdge", "FVertex"].into_iter().filter(|name| !file.has(name)));
    obstacles.extend(missing.iter().map(|name| format!("no variable {name} (or {})", mpas_name(name))));
    Ok(Inspection { mesh, has_coriolis: missing.is_empty(), obstacles })
}

fn surface(file: &Dataset, cells: &Cells, obstacles: &mut Vec<String>) -> Result<Surface> {
    let answer = |names: [&str; 2]| match file.text_attribute(&names)? {
        None => Ok(None),
        Some(text) if text.eq_ignore_ascii_case("yes") => Ok(Some(true)),
        Some(text) if text.eq_ignore_ascii_case("no") => Ok(Some(false)),
        Some(text) => Err(file.error(format!("the attribute {} is \"{text}\", but must be YES or NO", names[1]))),
    };
    let mut missing = |name| obstacles.push(format!("no global attribute {name}"));
    let is_sphere = answer(["OnSphere", "on_a_sphere"])?.unwrap_or_else(|| {
        missing("on_a_sphere");
        cells.points.z.iter().any(|&z| z != cells.points.z[0])
    });
    if is_sphere {
        let radius = file.real_attribute(&["SphereRadius", "sphere_radius"])?.unwrap_or_else(|| {
            missing("sphere_radius");
            cells.points.positions().map(|position| position.length()).sum::<f64>() / cells.points.count() as f64
        });
        if (radius / EARTH_RADIUS - 1.0).abs() > 1e-4 {
            obstacles.push(format!("sphere_radius is {radius} m, but must be within 0.01% of {EARTH_RADIUS} m"));
        }
        return Ok(Surface::Sphere { radius });
    }
    if answer(["IsPeriodic", "is_periodic"])? != Some(true) {
        return Ok(Surface::Plane { x_period: None, y_period: None });
    }
    let period = |names: [&str; 2]| file.real_attribute(&names).map(|period| period.filter(|&period| period > 0.0));
    match (period(["XPeriod", "x_period"])?, period(["YPeriod", "y_period"])?) {
        (None, None) => Err(file.error("is_periodic is YES, but neither x_period nor y_period is positive")),
        (x_period, y_period) => Ok(Surface::Plane { x_period, y_period }),
    }
}

/// What the scheme needs, and the name under which UGRID or uxarray would hold it, if either has one.
const UGRID_COUNTERPARTS: [(&str, &str); 15] = [
    ("verticesOnCell", "face_node_connectivity"),
    ("edgesOnCell", "face_edge_connectivity"),
    ("cellsOnCell", "face_face_connectivity"),
    ("verticesOnEdge", "edge_node_connectivity"),
    ("cellsOnEdge", "edge_face_connectivity"),
    ("cellsOnVertex", "node_face_connectivity"),
    ("edgesOnVertex", "node_edge_connectivity"),
    ("areaCell", "face_areas"),
    ("dcEdge", "edge_face_distances"),
    ("dvEdge", "edge_node_distances"),
    ("areaTriangle", ""),
    ("kiteAreasOnVertex", ""),
    ("angleEdge", ""),
    ("edgesOnEdge", ""),
    ("weightsOnEdge", ""),
];

/// Says what a file of the UGRID conventions lacks, unless it has MPAS's variables too.
pub(super) fn refuse_ugrid(file: &Dataset) -> Result {
    let attribute = |variable: &netcdf::Variable, name: &str| text(variable.attribute_value(name)?.ok()?);
    let is_topology = |variable: &_| attribute(variable, "cf_role").is_some_and(|role| role == "mesh_topology");
    let Some(topology) = file.file.variables().find(is_topology).filter(|_| !file.has("WeightsOnEdge")) else {
        return Ok(());
    };
    // The topology's attributes give the names of its variables.
    let counterpart = |role: &str| {
        let name = Some(role).filter(|role| !role.is_empty())?;
        file.file.variable(&attribute(&topology, name).unwrap_or(name.into()))
    };
    let faces = counterpart("face_node_connectivity").and_then(|faces| Some(faces.dimensions().first()?.len()));
    let lacking = UGRID_COUNTERPARTS.iter().filter(|(_, role)| counterpart(role).is_none()).map(|&(name, _)| name);
    Err(file.error(format!(
        "not an MPAS mesh, but a UGRID one of {} faces. It has nothing in the place of {}; \
         use the MPAS file that it was made from",
        faces.unwrap_or(0),
        Vec::from_iter(lacking).join(", ")
    )))
}
