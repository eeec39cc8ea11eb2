//! The command line of `omega mesh`.

use crate::coordinates::{Parsed, parse_coordinate, parse_place_on_earth};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Subcommand};
use omega_mesh::{Region, Transect};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  omega mesh sphere --resolution 120km --topography GEBCO_2024.nc
  omega mesh plane --resolution 4km --size 160km,500km --periodic x
  omega mesh info mesh.nc";

const PLANE_EXAMPLES: &str = "\
Examples:
  omega mesh plane --resolution 10km --cells 48,48                      Doubly periodic
  omega mesh plane --resolution 4km --size 160km,500km --periodic x     A channel
  omega mesh plane --resolution 10km --size 1000km,1000km --periodic none --coriolis 1e-4 --beta 2e-11";

const SPHERE_EXAMPLES: &str = "\
Examples:
  omega mesh sphere --resolution 100km                                  Icosahedral
  omega mesh sphere --resolution 60km --topography GEBCO_2024.nc --layers 64
  omega mesh sphere --resolution 120km --refine 35N,60W,1500km,15km     Fine cells over the Gulf Stream
  omega mesh sphere --resolution 240km --topography GEBCO_2024.nc --channel 300m:36N,8W:36N,1W    With Gibraltar
  omega mesh sphere --latitudes 0:30km,30:60km,70:35km
  omega mesh sphere --cell-widths cellWidthVsLatLon.nc";

const CONVERT_EXAMPLES: &str = "\
Examples:
  omega mesh convert x1.40962.grid.nc                                   From a unit sphere to the Earth
  omega mesh convert base_mesh.nc --topography ETOPO_2022_v1_60s_N90W180_surface.nc -o ocean.nc";

#[derive(Clone, Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    #[command(subcommand)]
    pub(super) command: Command,
}

#[derive(Clone, Debug, Subcommand)]
pub(super) enum Command {
    /// Make a plane of regular hexagons
    #[command(after_help = PLANE_EXAMPLES)]
    Plane {
        #[command(flatten)]
        plane: Plane,
        #[command(flatten)]
        rotation: Rotation,
        #[command(flatten)]
        target: Target,
    },
    /// Make a centroidal Voronoi mesh of the Earth, of even or varying resolution
    #[command(after_help = SPHERE_EXAMPLES)]
    Sphere {
        #[command(flatten)]
        sphere: Sphere,
        #[command(flatten)]
        topography: Topography,
        #[command(flatten)]
        target: Target,
    },
    /// Make any MPAS mesh fit to run: scale it to the Earth, add the Coriolis parameter, and cull it
    #[command(visible_alias = "cull", after_help = CONVERT_EXAMPLES)]
    Convert {
        /// An MPAS file; its other variables are copied, unless --topography culls it
        file: PathBuf,
        #[command(flatten)]
        rotation: Rotation,
        #[command(flatten)]
        topography: Topography,
        #[command(flatten)]
        target: Target,
    },
    /// Describe a mesh and its quality, and say whether a run can use it
    #[command(after_help = "Examples:\n  omega mesh info mesh.nc")]
    Info {
        /// Any file that holds an MPAS mesh
        #[arg(default_value = "mesh.nc")]
        file: PathBuf,
    },
}

#[derive(Clone, Debug, Args)]
#[group(skip)]
#[command(group(ArgGroup::new("extent").args(["cells", "size"]).required(true)))]
pub(super) struct Plane {
    /// The distance between cell centres, such as 4km or 500m
    #[arg(long, value_name = "LENGTH", value_parser = length)]
    pub resolution: f64,
    /// The cells in a row, and the rows
    #[arg(long, value_name = "NX,NY", value_parser = counts)]
    pub cells: Option<[usize; 2]>,
    /// The lengths along x and y, which are met as nearly as even numbers of cells can
    #[arg(long, value_name = "LENGTH,LENGTH", value_parser = size)]
    pub size: Option<[f64; 2]>,
    /// The directions that have no walls
    #[arg(long, value_parser = axes(), default_value = "xy", ignore_case = true)]
    pub periodic: [bool; 2],
}

#[derive(Clone, Debug, Args)]
pub(super) struct Rotation {
    /// The Coriolis parameter of a plane at y = 0, in 1/s [default: 0]
    #[arg(long, value_name = "F", allow_hyphen_values = true)]
    pub coriolis: Option<f64>,
    /// Its gradient along y, in 1/(m s) [default: 0]
    #[arg(long, allow_hyphen_values = true)]
    pub beta: Option<f64>,
}

#[derive(Clone, Debug, Args)]
#[group(skip)]
#[command(group(ArgGroup::new("spacing").args(["resolution", "latitudes", "cell_widths"]).required(true).multiple(true)))]
pub(super) struct Sphere {
    /// The distance between cell centres, such as 120km, wherever nothing asks for less
    #[arg(long, value_name = "LENGTH", value_parser = length)]
    pub resolution: Option<f64>,
    /// A disc of finer cells, such as 35N,60W,1500km,15km; may be repeated
    #[arg(long, value_name = "LAT,LON,RADIUS,RESOLUTION", value_parser = region, allow_hyphen_values = true)]
    pub refine: Vec<Region>,
    /// The resolution at some latitudes; the south mirrors the north unless one is southern
    #[arg(long, value_name = "LAT:LENGTH,...", value_parser = at_latitude, value_delimiter = ',', allow_hyphen_values = true)]
    pub latitudes: Vec<(f64, f64)>,
    /// A global latitude-longitude map of the resolution, in km unless its units say otherwise
    #[arg(long, value_name = "FILE[:VARIABLE]")]
    pub cell_widths: Option<PathBuf>,
    /// The most by which the resolution changes from cell to cell, up to 0.15
    #[arg(long, value_name = "SHARE", default_value_t = 0.1)]
    pub growth: f64,
}

#[derive(Clone, Debug, Args)]
pub(super) struct Topography {
    /// Remove the land and the isolated seas of a latitude-longitude topography, and add layers down to its floor
    #[arg(long, value_name = "FILE[:VARIABLE]")]
    pub topography: Option<PathBuf>,
    /// The number of layers, which thicken downwards
    #[arg(long, value_name = "N", default_value_t = 32, requires = "topography")]
    pub layers: usize,
    /// Shallower seas are deepened [default: 30m]
    #[arg(long, value_name = "LENGTH", value_parser = depth, requires = "topography")]
    pub min_depth: Option<f64>,
    /// The bottom of the last layer [default: 5500m, or 500m for each layer if that is less]
    #[arg(long, value_name = "LENGTH", value_parser = depth, requires = "topography")]
    pub max_depth: Option<f64>,
    /// Make land of the cells along a line, such as 17N,95W:7N,76W, to close an isthmus; may be repeated
    #[arg(long, value_name = "LAT,LON:LAT,LON...", value_parser = dam, allow_hyphen_values = true, requires = "topography")]
    pub dam: Vec<Transect>,
    /// Make sea of them, at least so deep, to open a strait; may be repeated
    #[arg(long, value_name = "DEPTH:LAT,LON:LAT,LON...", value_parser = channel, requires = "topography")]
    pub channel: Vec<Transect>,
}

#[derive(Clone, Debug, Args)]
pub(super) struct Target {
    /// The file to write
    #[arg(short, long, value_name = "FILE", default_value = "mesh.nc")]
    pub output: PathBuf,
    /// Replace the file if it is there
    #[arg(long)]
    pub force: bool,
}

/// Whether x and y are named.
fn axes() -> impl TypedValueParser<Value = [bool; 2]> {
    PossibleValuesParser::new(["xy", "x", "y", "none"])
        .map(|name| ['x', 'y'].map(|axis| name.to_lowercase().contains(axis)))
}

fn length(text: &str) -> Parsed<f64> {
    omega_config::parse_length(text.trim())
}

fn depth(text: &str) -> Parsed<f64> {
    Some(length(text)?).filter(|&metres| metres <= 12e3).ok_or("no sea is deeper than 12 km".into())
}

fn parts<const N: usize>(text: &str, separator: char) -> Parsed<[&str; N]> {
    let parts = Vec::from_iter(text.split(separator));
    parts.try_into().map_err(|_| format!("give {N} values with \"{separator}\" between them"))
}

fn counts(text: &str) -> Parsed<[usize; 2]> {
    let [nx, ny] = parts(text, ',')?.map(|part| part.trim().parse().map_err(|_| format!("\"{part}\" is not a count")));
    Ok([nx?, ny?])
}

fn size(text: &str) -> Parsed<[f64; 2]> {
    let [x, y] = parts(text, ',')?;
    Ok([length(x)?, length(y)?])
}

fn region(text: &str) -> Parsed<Region> {
    let [first, second, radius, spacing] = parts(text, ',')?;
    let [longitude, latitude] = parse_place_on_earth(&format!("{first},{second}"))?;
    Ok(Region { latitude, longitude, radius: length(radius)?, spacing: length(spacing)? })
}

fn at_latitude(text: &str) -> Parsed<(f64, f64)> {
    let [latitude, spacing] = parts(text, ':')?;
    Ok((parse_coordinate(1, latitude)?, length(spacing)?))
}

fn dam(text: &str) -> Parsed<Transect> {
    let place = |text| parse_place_on_earth(text).map(|[east, north]| (north, east));
    let places = text.split(':').map(place).collect::<Parsed<Vec<_>>>()?;
    if places.len() > 1 { Ok(Transect { places, depth: None }) } else { Err("give two or more places".into()) }
}

fn channel(text: &str) -> Parsed<Transect> {
    let (least, places) = text.split_once(':').unwrap_or_default();
    Ok(Transect { depth: Some(depth(least)?), ..dam(places)? })
}
