//! `omega mesh`.

use crate::folder::{Folder, OMEGA, finish, stderr};
use omega_mesh::{EARTH_RADIUS, Surface, generate};
use omega_streams::{Format, read_floor, read_mesh, write_mesh};
use std::path::Path;

impl Folder {
    pub fn mesh(&self, arguments: &str) -> String {
        String::from_utf8(finish(self.command(OMEGA).arg("mesh").args(arguments.split_whitespace()), 0).stdout).unwrap()
    }

    fn mesh_refusal(&self, arguments: &str) -> String {
        let before = self.files();
        let message = stderr(&finish(self.command(OMEGA).arg("mesh").args(arguments.split(' ')), 3));
        assert!(self.files() == before, "{message}");
        message
    }

    /// Variables on a grid of 2°, at some depths if there are any. NaN is written as a fill value.
    pub fn lat_lon(&self, name: &str, variables: &[(&str, &str)], depths: &[f64], value: impl Fn([f64; 3]) -> f64) {
        let mut file = netcdf::create(self.path(name)).unwrap();
        let centres = |edge: i32| Vec::from_iter((1 - edge..edge).step_by(2).map(f64::from));
        let axes = [("depth", depths.to_vec()), ("lat", centres(90)), ("lon", centres(180))];
        let used = &axes[usize::from(depths.is_empty())..];
        for (axis, places) in used {
            file.add_dimension(axis, places.len()).unwrap();
            file.add_variable::<f32>(axis, &[axis]).unwrap().put_values(places, ..).unwrap();
        }
        let values = ndarray::Array3::from_shape_fn((depths.len().max(1), 90, 180), |(level, row, column)| {
            let value = value([axes[1].1[row], axes[2].1[column], depths.get(level).copied().unwrap_or(0.0)]);
            if value.is_nan() { -999.0 } else { value }
        });
        for (variable, units) in variables {
            let dimensions = Vec::from_iter(used.iter().map(|axis| axis.0));
            let mut variable = file.add_variable::<f32>(variable, &dimensions).unwrap();
            variable.set_fill_value(-999.0_f32).unwrap();
            variable.put_attribute("units", *units).unwrap();
            variable.put_values(values.as_slice().unwrap(), ..).unwrap();
        }
    }
}

/// An ocean that deepens southwards from a coast at 50° N, and a lake at the pole.
pub fn elevation([latitude, _, _]: [f64; 3]) -> f64 {
    if latitude > 75.0 { -50.0 } else { 40.0 * (latitude - 50.0) }
}

#[test]
fn the_shipped_meshes_are_what_their_commands_make() {
    let (folder, shipped) = (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../meshes"));
    let page = std::fs::read_to_string(shipped.join("README.md")).unwrap();
    let commands = Vec::from_iter(page.lines().filter_map(|line| line.strip_prefix("    omega mesh ")));
    assert_eq!(commands.len() + 1, shipped.read_dir().unwrap().count());
    for command in commands {
        let (report, name) = (folder.mesh(command), command.rsplit(' ').next().unwrap());
        assert!(read_mesh(&folder.path(name)).unwrap() == read_mesh(&shipped.join(name)).unwrap(), "{name}");
        assert_eq!(report, format!("{}Wrote {name}\n", folder.mesh(&format!("info {name}"))));
    }
}

#[test]
fn a_topography_gives_a_coast_and_layers() {
    let folder = Folder::new();
    folder.lat_lon("topography.nc", &[("elevation", "m")], &[], elevation);
    let report = folder.mesh("sphere --resolution 700km --topography topography.nc --layers 12");
    assert!(report.starts_with("Isolated seas removed: 1,") && report.contains("Layers      12,"), "{report}");
    let mesh = read_mesh(&folder.path("mesh.nc")).unwrap();
    let floor = read_floor(&folder.path("mesh.nc"), &mesh).unwrap().unwrap();
    let thickest = floor.thicknesses()[11];
    for (depth, latitude) in floor.depths().zip(&mesh.cells.points.latitude) {
        let height = elevation([latitude.to_degrees(), 0.0, 0.0]);
        assert!(height < 40.0 && (depth + height).abs() < 0.55 * thickest, "{depth} {height}");
    }

    let joined =
        folder.mesh("sphere --resolution 700km --topography topography.nc --channel 90m:40N,0E:9W,85N -o lake.nc");
    assert!(joined.starts_with("Isolated seas removed: 0,"), "{joined}");

    folder.mesh("sphere --resolution 700km -o globe.nc");
    folder.mesh("cull globe.nc --topography topography.nc:elevation --layers 12 -o culled.nc");
    assert!(read_mesh(&folder.path("culled.nc")).unwrap() == mesh);
    assert!(folder.mesh("convert culled.nc -o copy.nc").ends_with("Wrote copy.nc\n"));
    assert!(read_floor(&folder.path("copy.nc"), &mesh).unwrap() == Some(floor));
}

#[test]
fn a_mesh_without_a_floor_is_described_whatever_its_dimension_of_layers() {
    let folder = Folder::new();
    folder.mesh("plane --resolution 10km --cells 4,4");
    let mut file = netcdf::append(folder.path("mesh.nc")).unwrap();
    file.redef().unwrap();
    file.add_dimension("nVertLevels", 3).unwrap();
    file.add_dimension("NVertLayers", 4).unwrap();
    drop(file);
    assert!(folder.mesh("info mesh.nc").contains("16 with 6 sides"));
}

#[test]
fn a_unit_sphere_is_described_and_converted() {
    let folder = Folder::new();
    write_mesh(&folder.path("unit.nc"), &generate::geodesic(3, 1.0).unwrap(), Format::Cdf1).unwrap();
    for (name, other) in [("on_a_sphere", "on_a_xphere"), ("sphere_radius", "xphere_radius")] {
        folder.patch("unit.nc", name.as_bytes(), other.as_bytes());
    }
    let bytes = folder.read("unit.nc");
    let renamed = |(at, &byte): (usize, &u8)| if bytes[at..].starts_with(b"fVertex") { b'g' } else { byte };
    folder.write("unit.nc", Vec::from_iter(bytes.iter().enumerate().map(renamed)));

    let report = folder.mesh("info unit.nc");
    for fact in [
        "radius 1.000 m, 100.0%",
        "12 with 5 sides, 80 with 6",
        "no global attribute on_a_sphere",
        "no variable FVertex",
    ] {
        assert!(report.contains(fact), "{report}");
    }
    assert!(folder.refusal(&["IOStreams.HorzMeshIn.Filename=unit.nc"]).contains("omega mesh convert"));
    folder.mesh("convert unit.nc");
    let (mesh, earth) = (read_mesh(&folder.path("mesh.nc")).unwrap(), generate::geodesic(3, EARTH_RADIUS).unwrap());
    assert_eq!(mesh.surface, Surface::Sphere { radius: EARTH_RADIUS });
    for (found, expected) in [
        (&mesh.cells.area, &earth.cells.area),
        (&mesh.edges.length, &earth.edges.length),
        (&mesh.vertices.points.coriolis, &earth.vertices.points.coriolis),
    ] {
        assert!((found - expected).abs().sum() < 1e-13 * expected.abs().sum());
    }
}

#[test]
fn a_ugrid_file_is_told_what_it_lacks() {
    let folder = Folder::new();
    let mut file = netcdf::create(folder.path("ugrid.nc")).unwrap();
    file.add_dimension("faces", 7).unwrap();
    file.add_variable::<i32>("corners", &["faces"]).unwrap();
    let mut topology = file.add_variable::<i32>("topology", &[]).unwrap();
    topology.put_attribute("cf_role", "mesh_topology").unwrap();
    topology.put_attribute("face_node_connectivity", "corners").unwrap();
    drop(file);
    let message = folder.mesh_refusal("info ugrid.nc");
    assert!(message.contains("UGRID one of 7 faces") && message.contains("weightsOnEdge"), "{message}");
    assert!(!message.contains("verticesOnCell"), "{message}");
}

#[test]
fn bad_requests_are_refused_and_change_no_file() {
    let folder = Folder::new();
    folder.lat_lon("land.nc", &[("z", "m")], &[], |_| 5.0);
    folder.lat_lon("widths.nc", &[("cellWidth", "km")], &[], |[latitude, ..]| latitude);
    folder.write("gebco.zip", b"PK\x03\x04".repeat(200));
    netcdf::create(folder.path("gdal.grd")).unwrap().add_variable::<f64>("x_range", &[]).unwrap();
    for (arguments, cause) in [
        ("sphere --resolution 900km --topography gebco.zip", "unpack it first"),
        ("sphere --resolution 900km --topography gdal.grd", "take the gmt4 file"),
        ("sphere --resolution 120", "such as 10 km"),
        ("sphere --resolution 1m", "number of cells"),
        ("sphere --resolution 900km -o OmegaMesh.nc", "--force"),
        ("sphere --resolution 900km --topography land.nc", "below sea level"),
        ("sphere --resolution 900km --topography land.nc:z -o land.nc --force", "would write over"),
        ("sphere --resolution 900km --topography land.nc --layers 0", "--layers"),
        ("sphere --resolution 900km --topography land.nc --layers 4 --max-depth 6km", "reach only 2000 m"),
        ("sphere --resolution 900km --topography land.nc --min-depth 6km", "ends at 5500 m"),
        ("sphere --resolution 900km --refine 95S,0E,1km,1km", "95S is not on the globe"),
        ("sphere --resolution 900km --refine 35,-60,1km,1km", "as in 35N,60W"),
        ("sphere --resolution 900km --refine 35N,60S,1km,1km", "60S is not a longitude"),
        ("sphere --resolution 900km --refine 35N,60W,30km,1500km", "the radius comes before"),
        ("sphere --resolution 900km --refine 0N,0E,9000km,100m", "memory"),
        ("sphere --cell-widths widths.nc", "widths.nc: a spacing in the map is -89000 m"),
        ("plane --resolution 1km --cells 4,5", "even"),
        ("plane --resolution 1km --cells 4,4 --coriolis nan", "not finite"),
        ("convert OmegaMesh.nc --topography land.nc", "the mesh is a plane"),
        ("info land.nc", "not an MPAS mesh"),
    ] {
        let message = folder.mesh_refusal(arguments);
        assert!(message.contains(cause), "{message}");
    }
}
