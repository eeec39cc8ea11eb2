//! Finds the mesh and the vertical grid that belong to a file.

use omega_config::{Ocean, StoredConfig};
use omega_driver::input::{case_on, whole_case};
use omega_driver::{Config, Error, Log, Result};
use omega_physics::{Eos, VerticalGrid};
use omega_streams::inspect::{Dataset, Geometry, Role, WetLayers};
use omega_streams::refuse;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

/// What Omega, Polaris and MPAS-Tools call the files.
const USUAL_NAMES: [&str; 7] =
    ["mesh.nc", "OmegaMesh.nc", "culled_mesh.nc", "vert_coord.nc", "init.nc", "initial_state.nc", "base_mesh.nc"];

/// How many folders above a file the run may have started.
const FOLDERS_ABOVE: usize = 2;

/// A built-in case with more cells than this takes long to generate.
const LARGE_CASE: usize = 100_000;

enum Candidate {
    File(PathBuf),
    Case(Box<Config>),
}

pub(crate) enum GridSource {
    File(Box<Dataset>),
    Generated(VerticalGrid),
}

pub(crate) struct MeshSources {
    path: PathBuf,
    /// The file's numbers of cells, edges and vertices.
    counts: [Option<usize>; 3],
    layers: Option<usize>,
    is_mesh_given: bool,
    /// Where the mesh and the grid may be, with the likeliest first.
    candidates: Vec<Candidate>,
    /// The wet layers of the cells, the edges and the vertices.
    wet: [OnceCell<Option<WetLayers>>; 3],
}

impl MeshSources {
    pub fn of(file: &Dataset, mesh: Option<&Path>) -> Self {
        let path = file.path().to_owned();
        let absolute = std::path::absolute(&path).unwrap_or(path.clone());
        let folders = Vec::from_iter(absolute.ancestors().skip(1).take(1 + FOLDERS_ABOVE).chain([Path::new("")]));
        let mut candidates = Vec::from_iter(mesh.into_iter().chain([&*path]).map(|path| Candidate::File(path.into())));
        let mut follow = |config: Result<Config>, folders: &[&Path]| match config {
            Ok(Config { ocean: Ocean::Files { mesh, vertical_grid, .. }, .. }) => {
                let streams = Vec::from_iter([mesh, vertical_grid].iter().flat_map(|source| source.locate()));
                let paths = folders.iter().flat_map(|folder| streams.iter().map(|stream| folder.join(&stream.path)));
                candidates.extend(paths.map(Candidate::File));
            }
            config => candidates.extend(config.map(|config| Candidate::Case(config.into()))),
        };
        if let Some(text) = file.attribute("Config") {
            follow(StoredConfig::parse(&text).and_then(|config| config.without_streams()), &folders);
        }
        for &folder in folders.iter().take(2) {
            follow(Config::load(&folder.join("omega.yml"), &[]), &[folder]);
        }
        candidates.extend(USUAL_NAMES.map(|name| Candidate::File(absolute.with_file_name(name))));
        let (counts, layers) = (Role::HORIZONTAL.map(|place| file.length(place)), file.length(Role::Layers));
        Self { path, counts, layers, is_mesh_given: mesh.is_some(), candidates, wet: Default::default() }
    }

    /// The first size of `geometry` that is not the file's, in words.
    fn misfit(&self, geometry: &Geometry) -> Option<String> {
        Role::HORIZONTAL.into_iter().zip(self.counts).find_map(|(place, count)| {
            let (count, found) = (count?, geometry.count(place));
            (count != found)
                .then(|| format!("its {} count is {found}, but {count} in {}", place.noun(), self.path.display()))
        })
    }

    pub fn geometry(&self) -> Result<Geometry> {
        let open = |path: &Path| -> Result<Geometry> {
            let geometry = Geometry::open(path)?;
            let misfit = self.misfit(&geometry);
            misfit.map_or(Ok(geometry), |misfit| Err(Error::file(path, format!("not the right mesh: {misfit}"))))
        };
        let found = self.candidates.iter().find_map(|candidate| match candidate {
            Candidate::File(path) if self.is_mesh_given => Some(open(path)),
            Candidate::File(path) => open(path).ok().map(Ok),
            Candidate::Case(config) => {
                let geometry = Geometry::Generated(whole_case(config, 1, Some(&self.path)).ok()??.0.mesh.into());
                self.misfit(&geometry).is_none().then_some(Ok(geometry))
            }
        });
        found.unwrap_or_else(|| {
            refuse!(self.path, "no mesh of its size is in it, in its config or beside it; name one with --mesh")
        })
    }

    /// The wet layers of each cell, edge or vertex of the `file`, if they can be found. Edges and vertices need the
    /// `mesh`. A file that cannot be read is refused later, where its fields are read.
    pub fn wet<'a>(&self, file: &Dataset, place: Role, mesh: &dyn Fn() -> Option<&'a Geometry>) -> Option<&WetLayers> {
        let around =
            || Some(self.wet(file, Role::Cells, mesh)?.around(&mesh()?.connectivity(Role::Cells, place).ok()?));
        let wet = match place {
            Role::Edges => self.wet[1].get_or_init(around),
            Role::Vertices => self.wet[2].get_or_init(around),
            _ => self.wet[0].get_or_init(|| self.wet_cells(file).ok().flatten()),
        };
        wet.as_ref()
    }

    /// The wet layers come from the file itself, or else from its vertical grid, or else from the values of its tracers.
    fn wet_cells(&self, file: &Dataset) -> Result<Option<WetLayers>> {
        let mut wet = file.wet_layers()?;
        match wet.is_none().then(|| self.vertical(false)).flatten() {
            Some(GridSource::File(grid)) => wet = grid.wet_layers()?,
            Some(GridSource::Generated(grid)) => wet = Some(WetLayers(grid.wet)),
            None => {}
        }
        if wet.is_some() { Ok(wet) } else { Ok(file.wet_layers_by_tracers()?) }
    }

    /// The equation of state of a built-in case.
    pub fn eos(&self) -> Option<Eos> {
        self.candidates.iter().find_map(|candidate| match candidate {
            Candidate::Case(config) => Some(config.settings.eos),
            Candidate::File(_) => None,
        })
    }

    /// A large case is generated again only if its grid `is_needed`, and not just to refine what the file has.
    pub fn vertical(&self, is_needed: bool) -> Option<GridSource> {
        let fits =
            |cells, layers: Option<usize>| cells == self.counts[0] && layers.is_none_or(|_| layers == self.layers);
        self.candidates.iter().find_map(|candidate| match candidate {
            Candidate::File(path) => {
                let file = Dataset::open(path).ok()?;
                let cells = file.variable("BottomGeomDepth")?.length(Role::Cells);
                fits(cells, file.length(Role::Layers)).then(|| GridSource::File(file.into()))
            }
            Candidate::Case(_) if !is_needed && self.counts[0] > Some(LARGE_CASE) => None,
            Candidate::Case(config) => {
                let (whole, bathymetry) = whole_case(config, 1, Some(&self.path)).ok()??;
                let input = fits(Some(whole.wet.len()), Some(whole.layers))
                    .then(|| case_on(config, whole.mesh, bathymetry, &mut Log::silent()))?;
                Some(GridSource::Generated(input.ok()?.vertical))
            }
        })
    }
}
