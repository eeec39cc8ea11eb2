//! Writes an icosahedral mesh of the whole globe as an MPAS mesh file.

use omega_mesh::{EARTH_RADIUS, generate};
use omega_streams::{Format, write_mesh};
use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [subdivisions, path] = &arguments[..] else { return Err("usage: icosahedral_mesh SUBDIVISIONS FILE".into()) };
    let path = Path::new(path);
    if path.exists() {
        return Err(format!("{} exists", path.display()).into());
    }
    let mesh = generate::icosahedral(subdivisions.parse()?, EARTH_RADIUS)?;
    Ok(write_mesh(path, &mesh, Format::Cdf5)?)
}
