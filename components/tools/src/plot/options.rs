//! The options of `omega plot`.

use crate::coordinates::{Parsed, parse_coordinate, parse_place};
use omega_config::parse_length;
use omega_plot::{Palette, Region};
use std::num::NonZeroUsize;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Places are x and y in km on a plane, and degrees on a sphere: 35N,60W, or -60,35 with the longitude first.
Records and layers count from 1.

Examples:
  omega plot                                    the newest output in this folder
  omega plot history.nc -f Vorticity -o eddies.gif
  omega plot history.nc -f Temperature,Speed --depth 500 --time 0001-02-01
  omega plot history.nc --section lon=30W -o atlantic.svg
  omega plot history.nc --projection globe --centre 90S,0E
  omega plot history.nc --profile --at 80,250
  omega plot ocn.hist.* --series -f SshCell";

#[derive(Clone, Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Files of one run, or its folder [default: the newest output in this folder]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Fields of the file, Speed or Vorticity, each in a panel [default: one that varies]
    #[arg(short, long = "field", value_name = "NAME", value_delimiter = ',')]
    pub fields: Vec<String>,
    /// A .png, .svg or .gif to write or replace; a GIF has a frame for each record [default: a new PNG]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// A record's number, negative from the end, or a date in or near its time [default: the last]
    #[arg(short, long, value_name = "WHEN", allow_negative_numbers = true, conflicts_with = "series")]
    pub time: Option<String>,
    /// The mesh [default: the file's own, its config's, or one beside it]
    #[arg(long, value_name = "FILE")]
    pub mesh: Option<PathBuf>,

    /// A map, which is the default except in a narrow channel or a single column
    #[arg(long, group = "view", help_heading = "Kind of picture")]
    pub map: bool,
    /// A section along x=KM, y=KM, lon=DEGREES, lat=DEGREES or X,Y:X,Y [default: through the middle]
    #[arg(long, group = "view", value_name = "LINE", value_parser = line, help_heading = "Kind of picture")]
    pub section: Option<Option<Line>>,
    /// One column against height
    #[arg(long, group = "view", help_heading = "Kind of picture")]
    pub profile: bool,
    /// Against time: statistics as they are, and of a field the least, mean and greatest in a layer
    #[arg(long, group = "view", help_heading = "Kind of picture")]
    pub series: bool,

    /// A layer's number, or bottom, for a map or a series [default: 1]
    #[arg(short, long, value_parser = layer, conflicts_with_all = ["depth", "section", "profile"], help_heading = "Where")]
    pub layer: Option<Level>,
    /// The depth of a map or a series, or the greatest of a section or a profile
    #[arg(short, long, value_name = "M", value_parser = depth, allow_negative_numbers = true, help_heading = "Where")]
    pub depth: Option<f64>,
    /// The place of a profile or a series
    #[arg(long, value_name = "X,Y", value_parser = parse_place, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["map", "section"], help_heading = "Where")]
    pub at: Option<[f64; 2]>,
    /// The part to show of a map or a section
    #[arg(long, value_name = "WEST,EAST,SOUTH,NORTH", value_parser = region, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["projection", "centre", "profile", "series", "at"], help_heading = "Where")]
    pub region: Option<Region>,
    /// Which tracer, of a field that has one value for each
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Where")]
    pub tracer: NonZeroUsize,

    /// How a sphere is mapped [default: equal-earth, or lon-lat for a regional mesh]
    #[arg(long, value_enum, ignore_case = true, help_heading = "Look")]
    pub projection: Option<ProjectionName>,
    /// The middle of the map of a sphere [default: 200,20]
    #[arg(long, alias = "center", value_name = "LON[,LAT]", value_parser = centre, allow_hyphen_values = true)]
    #[arg(help_heading = "Look")]
    pub centre: Option<[f64; 2]>,
    /// The ends of the colour bar, or of the field's axis [default: those of all values shown]
    #[arg(long, value_name = "LOW,HIGH", value_parser = range, allow_hyphen_values = true, help_heading = "Look")]
    pub range: Option<[f64; 2]>,
    /// Give the field a logarithmic scale
    #[arg(long, help_heading = "Look")]
    pub log: bool,
    /// The colour map [default: blue-red for a signed field, magma for a speed, and viridis otherwise]
    #[arg(long, alias = "colors", value_name = "NAME", value_enum, help_heading = "Look")]
    pub colours: Option<Palette>,
    /// In place of the field's description
    #[arg(long, value_name = "TEXT", help_heading = "Look")]
    pub title: Option<String>,
    /// The width of the picture [default: about 1700 for a PNG of one panel, and half that for a GIF]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(100..=8000), help_heading = "Look")]
    pub width: Option<u32>,
    /// Frames per second of a GIF
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..=50))]
    #[arg(help_heading = "Look")]
    pub fps: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ProjectionName {
    EqualEarth,
    LonLat,
    Globe,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    /// From 0.
    Layer(usize),
    Bottom,
    Depth(f64),
}

/// A section along which the coordinate `axis` has a `value`, or one between two places.
#[derive(Clone, Copy, Debug)]
pub enum Line {
    Constant { axis: usize, value: f64, is_angle: bool },
    Between([[f64; 2]; 2]),
}

impl Options {
    pub(super) fn level(&self) -> Level {
        self.layer.or(self.depth.map(Level::Depth)).unwrap_or(Level::Layer(0))
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// In m, unless it has a unit.
fn depth(text: &str) -> Parsed<f64> {
    let metres = number(text).map_or_else(|| parse_length(text), Ok)?;
    if metres > 0.0 { Ok(metres) } else { Err("depths are positive, and the surface is --layer 1".into()) }
}

fn range(text: &str) -> Parsed<[f64; 2]> {
    match text.split(',').map(number).collect::<Vec<_>>()[..] {
        [Some(low), Some(high)] if low < high => Ok([low, high]),
        [Some(_), Some(_)] => Err("LOW is not below HIGH".into()),
        _ => Err("not two numbers with a comma between".into()),
    }
}

fn centre(text: &str) -> Parsed<[f64; 2]> {
    let [longitude, latitude] = if text.contains(',') { parse_place(text)? } else { [parse_coordinate(0, text)?, 0.0] };
    if latitude.abs() <= 90.0 { Ok([longitude % 360.0, latitude]) } else { Err("LAT is beyond a pole".into()) }
}

fn region(text: &str) -> Parsed<Region> {
    let [west, east, south, north] = Vec::from_iter(text.split(','))[..] else {
        return Err("not four coordinates with commas between".into());
    };
    let ends = |axis, low, high| Ok::<_, String>([parse_coordinate(axis, low)?, parse_coordinate(axis, high)?]);
    let region = [ends(0, west, east)?, ends(1, south, north)?];
    match region.iter().all(|[low, high]| low < high) {
        true => Ok(region),
        false => Err("WEST must be below EAST, and SOUTH below NORTH; cross the dateline as in 120,290,-30,30".into()),
    }
}

fn layer(text: &str) -> Parsed<Level> {
    match text.parse::<NonZeroUsize>() {
        Ok(number) => Ok(Level::Layer(number.get() - 1)),
        Err(_) if text.eq_ignore_ascii_case("bottom") => Ok(Level::Bottom),
        Err(_) => Err("not bottom, or a number from 1".into()),
    }
}

fn line(text: &str) -> Parsed<Line> {
    if let Some((from, to)) = text.split_once(':') {
        let ends = [parse_place(from)?, parse_place(to)?];
        return if ends[0] == ends[1] { Err("its ends are the same".into()) } else { Ok(Line::Between(ends)) };
    }
    let (name, value) = text.split_once('=').unwrap_or_default();
    let found = ["x", "y", "lon", "lat"].iter().position(|known| known.eq_ignore_ascii_case(name));
    let found =
        found.ok_or("not x=KM, y=KM, lon=DEGREES, lat=DEGREES or X,Y:X,Y; put files before a bare --section")?;
    Ok(Line::Constant { axis: found % 2, value: parse_coordinate(found % 2, value)?, is_angle: found >= 2 })
}
