//! Makes, culls and describes mesh files.

mod options;
mod report;

pub use options::Options;

use crate::CommandLine;
use omega_driver::global::basin;
use omega_driver::{Error, Log, Result};
use omega_mesh::{EARTH_RADIUS, Floor, Mesh, Spacing, Surface, generate};
use omega_streams::inspect::Dataset;
use omega_streams::{
    FileRegistry, Format, Inspection, LatLonField, MeshFile, TOPOGRAPHY, inspect_mesh, read_cell_widths, read_floor,
    refuse_if,
};
use options::{Command, Plane, Rotation, Sphere, Target, Topography};
use report::Report;
use std::path::Path;

/// Returns what to tell the user.
pub fn mesh(options: &Options, log: &mut Log) -> Result<String> {
    match &options.command {
        Command::Plane { plane, rotation, target } => {
            target.check(&[])?;
            target.write(&rotation.apply(plane.mesh()?)?, None, None)
        }
        Command::Sphere { sphere, topography, target } => {
            target.check(&[sphere.cell_widths.as_deref(), topography.topography.as_deref()])?;
            topography.apply(|| sphere.mesh(), None, target)
        }
        Command::Convert { file, rotation, topography, target } => {
            target.check(&[Some(file), topography.topography.as_deref()])?;
            let source = Dataset::open(file)?;
            topography.apply(|| rotation.apply(on_earth(file, log)?), Some(&source), target)
        }
        Command::Info { file } => {
            let Inspection { mesh, obstacles, .. } = &inspect(file, log)?;
            Ok(Report { mesh, floor: read_floor(file, mesh)?.as_ref(), obstacles }.to_string())
        }
    }
}

fn inspect(file: &Path, log: &mut Log) -> Result<Inspection> {
    let inspection = inspect_mesh(file)?;
    inspection.notes.iter().try_for_each(|note| log.note(note)).map(|()| inspection)
}

/// A sphere is scaled to the Earth, and given its rotation unless the file has one. Tools that make meshes leave 0 in
/// the place of that.
fn on_earth(file: &Path, log: &mut Log) -> Result<Mesh> {
    let Inspection { mut mesh, has_coriolis, .. } = inspect(file, log)?;
    if let Surface::Sphere { .. } = mesh.surface {
        mesh.set_radius(EARTH_RADIUS);
        let is_zero = mesh.vertices.points.coriolis.iter().all(|&f| f == 0.0);
        if is_zero || !has_coriolis {
            mesh.rotate_with_earth();
        }
        if is_zero == has_coriolis {
            log.note(format!("{}: its Coriolis parameter is not the Earth's, and is derived anew", file.display()))?;
        }
    }
    Ok(mesh)
}

impl Plane {
    fn mesh(&self) -> Result<Mesh> {
        let counts = self.cells.or(self.size.map(|size| generate::hexagons_across(size, self.resolution)));
        Ok(generate::plane(counts.expect("one of the two is required"), self.resolution, self.periodic)?)
    }
}

impl Rotation {
    fn apply(&self, mut mesh: Mesh) -> Result<Mesh> {
        if self.coriolis.or(self.beta).is_some() {
            refuse_if!(mesh.surface.radius().is_some(), CommandLine, "--coriolis and --beta are for planes");
            mesh.set_coriolis(|at| self.coriolis.unwrap_or(0.0) + self.beta.unwrap_or(0.0) * at.y);
        }
        Ok(mesh)
    }
}

impl Sphere {
    fn mesh(&self) -> Result<Mesh> {
        if let (Some(resolution), None, [], []) =
            (self.resolution, &self.cell_widths, &self.latitudes[..], &self.refine[..])
        {
            return Ok(generate::geodesic(generate::geodesic_parts(resolution, EARTH_RADIUS)?, EARTH_RADIUS)?);
        }
        let widest = self.resolution.unwrap_or(Spacing::COARSEST);
        let (is_wider, order) =
            (self.refine.iter().any(|it| it.spacing > widest), "the radius comes before the resolution");
        refuse_if!(is_wider, CommandLine, "--refine asks for wider cells than --resolution does; {order}");
        let mut spacing = Spacing::new(widest, self.growth)?;
        spacing.follow_latitudes(&self.latitudes)?;
        self.refine.iter().try_for_each(|&region| spacing.refine(region))?;
        if let Some(source) = &self.cell_widths {
            spacing.follow_map(read_cell_widths(source)?).map_err(|cause| Error::file(source, cause))?;
        }
        Ok(generate::variable(&spacing)?)
    }
}

impl Topography {
    /// The other variables of the globe's `source` go with it, unless it is culled.
    fn apply(&self, globe: impl FnOnce() -> Result<Mesh>, source: Option<&Dataset>, target: &Target) -> Result<String> {
        let Some(topography) = &self.topography else { return target.write(&globe()?, None, source) };
        // The globe is made only if the file can be opened.
        let (bottoms, field) = (self.bottoms()?, LatLonField::open(topography, &TOPOGRAPHY)?);
        let basin = basin(&field, &[&self.dam[..], &self.channel].concat(), &globe()?)?;
        let floor = Floor::new(&basin, bottoms, self.min_depth.unwrap_or(Floor::SHALLOWEST));
        let (seas, cells) = (basin.isolated_seas.len(), basin.isolated_seas.iter().sum::<usize>());
        let report = target.write(&basin.mesh, Some(&floor), None)?;
        let replaced = source.into_iter().flat_map(Dataset::non_mesh_variables).map(|variable| variable.name.clone());
        Ok(format!("Isolated seas removed: {seas}, and their cells: {cells}\n{}{report}", left_out(replaced.collect())))
    }

    /// The depths of the layers' bottoms, in m. A depth that was asked for is met or refused.
    fn bottoms(&self) -> Result<Vec<f64>> {
        let bottoms = omega_cases::layer_bottoms(self.layers, self.max_depth.unwrap_or(Floor::DEEPEST))
            .map_err(|cause| Error::Usage(format!("--layers: {cause}, so that none is under 10 m")))?;
        let reach = bottoms[bottoms.len() - 1];
        let [misses_max, misses_min] = [self.max_depth, self.min_depth].map(|depth| depth > Some(reach + 1e-6));
        refuse_if!(
            misses_max,
            CommandLine,
            "--max-depth: the layers reach only {reach:.0} m; ask for more with --layers"
        );
        refuse_if!(misses_min, CommandLine, "--min-depth is below the last layer, which ends at {reach:.0} m");
        Ok(bottoms)
    }
}

fn left_out(names: Vec<String>) -> String {
    let list = names.join(", ");
    if names.is_empty() { list } else { format!("Left out, as they do not fit the new mesh: {list}\n") }
}

impl Target {
    /// Refuses, before any work is done, a file that cannot or must not be written.
    fn check(&self, inputs: &[Option<&Path>]) -> Result {
        let mut registry = FileRegistry::default();
        inputs.iter().flatten().try_for_each(|source| registry.read(LatLonField::split(source).0, "an input"))?;
        registry.write(&self.output, "the new mesh")?;
        let is_taken = self.output.symlink_metadata().is_ok() && !self.force;
        refuse_if!(is_taken, self.output, "the file exists; name another with --output, or replace it with --force");
        Ok(())
    }

    fn write(&self, mesh: &Mesh, floor: Option<&Floor>, source: Option<&Dataset>) -> Result<String> {
        mesh.validate()?;
        let arguments = Vec::from_iter(std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()));
        let history = &format!("omega {}", arguments.join(" "));
        let left_out = left_out(MeshFile { mesh, floor, history, source }.write(&self.output, Format::Cdf5)?);
        Ok(format!("{}{left_out}Wrote {}\n", Report { mesh, floor, obstacles: &[] }, self.output.display()))
    }
}
