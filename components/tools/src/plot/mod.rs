//! `omega plot`.

mod data;
mod field;
mod lines;
mod options;
mod records;
mod shaded;

pub use options::Options;

use crate::CommandLine;
use crate::output::unused_name;
use data::PlotData;
use field::Field;
use omega_driver::{Error, Result};
use omega_plot::{Animation, Format, Picture, Title, bounds};
use omega_streams::inspect::Role;
use omega_streams::{refuse, refuse_if};
use records::{Records, newest_output};
use std::path::{Path, PathBuf};

/// A layered plane with no more cells than this stands for a single column.
const COLUMN_CELLS: usize = 32;

/// A plane that is this many times longer than wide stands for a vertical slice.
const SLICE_ASPECT: f64 = 4.5;

/// Draws one field at each of the records that it was made for, in their order.
type Panel<'a> = Box<dyn Fn(usize) -> Result<Picture> + 'a>;

#[derive(Clone, Copy, PartialEq)]
enum View {
    Map,
    Section,
    Profile,
    Series,
}

/// Returns the picture's name.
pub fn plot(options: &Options) -> Result<PathBuf> {
    let named = options.output.as_deref().unwrap_or(Path::new("picture.png"));
    let refusal = |cause| Error::file(named, cause);
    let format = Format::of(named).map_err(refusal)?;
    let reaches_zero = options.range.is_some_and(|[low, _]| low <= 0.0);
    refuse_if!(options.log && reaches_zero, CommandLine, "with --log, --range must be above 0");
    let records = Records::of(match &options.files[..] {
        [] => newest_output(Path::new(""))?,
        [folder] if folder.is_dir() => newest_output(folder)?,
        files => files.to_vec(),
    })?;
    let last = options.time.as_ref().map_or(Ok(records.count() - 1), |when| records.find(when))?;
    let shown = Vec::from_iter(if format == Format::Gif && options.time.is_none() { 0..=last } else { last..=last });
    let (file, _) = records.locate(last)?;

    let is_statistic = |name: &String| file.variable(name).is_some_and(lines::is_statistic);
    let has_fields = file.variables.iter().any(field::is_on_mesh);
    let (bytes, what) = if !has_fields || !options.fields.is_empty() && options.fields.iter().all(is_statistic) {
        let has_statistics = file.variables.iter().any(lines::is_statistic);
        refuse_if!(!has_statistics, file, "it has no field on an MPAS mesh, and no statistics");
        let is_spatial = options.map || options.profile || options.section.is_some();
        refuse_if!(is_spatial, file, "statistics can only be drawn against time");
        (arrange(lines::statistics(&records, options)?).encode(format, options.width), "series".into())
    } else {
        let data = PlotData::new(&records, options)?;
        let (view, fields) = choose(&data, last)?;
        let panels = fields.iter().map(|field| match view {
            View::Map => shaded::map_panel(&data, field, &shown),
            View::Section => shaded::section_panel(&data, field, &shown),
            View::Profile => lines::profile_panel(&data, field, &shown),
            View::Series => Ok(Box::new(|_| lines::field_series(&data, field)) as Panel),
        });
        let panels = panels.collect::<Result<Vec<_>>>()?;
        let frame = |record| panels.iter().map(|panel| panel(record)).collect::<Result<_>>().map(arrange);
        let bytes = if shown.len() > 1 && view != View::Series {
            let mut animation = Animation::new(&frame(0)?, options.width, options.fps.into()).map_err(refusal)?;
            for &record in &shown[1..] {
                animation.push(&frame(record)?).map_err(refusal)?;
            }
            animation.finish()
        } else {
            frame(last)?.encode(format, options.width)
        };
        let names = Vec::from_iter(fields.iter().take(3).map(|field| &field.name[..])).join("-");
        (bytes, names + ["", "-section", "-profile", "-series"][view as usize])
    };
    let source = file.path().file_name().unwrap_or_default().to_string_lossy();
    let stem = format!("{}-{what}", source.strip_suffix(".nc").unwrap_or(&source)).replace('/', "_");
    let path = options.output.clone().unwrap_or_else(|| unused_name(&stem, ".png"));
    omega_streams::replace_file(&path, &bytes.map_err(refusal)?)?;
    Ok(path)
}

fn choose(data @ PlotData { options, .. }: &PlotData, record: usize) -> Result<(View, Vec<Field>)> {
    let fields = options.fields.iter().map(|name| Field::named(data, name)).collect::<Result<Vec<_>>>()?;
    let flat = fields.iter().find(|field| field.vertical.is_none());
    let is_layered = flat.is_none() && data.layers > 1 && options.layer.is_none();
    let view = match options {
        Options { map: true, .. } => View::Map,
        Options { section: Some(_), .. } => View::Section,
        Options { profile: true, .. } => View::Profile,
        Options { series: true, .. } => View::Series,
        Options { at: Some(_), .. } if is_layered => View::Profile,
        Options { at: Some(_), .. } => View::Series,
        Options { depth: None, region: None, .. } if is_layered => natural_view(data)?,
        _ => View::Map,
    };
    let is_vertical = matches!(view, View::Section | View::Profile);
    if let Some(field) = flat.filter(|_| is_vertical) {
        refuse!(data.file, "{} has no layers, so it has no section or profile", field.name);
    } else if !fields.is_empty() {
        return Ok((view, fields));
    }
    let (level, count) = ((!is_vertical).then(|| options.level()), if view == View::Profile { 3 } else { 1 });
    Ok((view, Field::varying(data, record, level, count)?))
}

fn natural_view(data: &PlotData) -> Result<View> {
    if data.surface.radius().is_some() || !data.file.is_output() && !data.has("PseudoThickness", Role::Cells) {
        return Ok(View::Map);
    }
    let points = data.geometry.points(Role::Cells)?;
    let [x, y] =
        [0, 1].map(|axis| bounds(points.iter().map(|point| point[axis])).map_or(0.0, |[low, high]| high - low));
    Ok(match points.len() {
        ..=COLUMN_CELLS => View::Profile,
        _ if x.max(y) >= SLICE_ASPECT * x.min(y) => View::Section,
        _ => View::Map,
    })
}

impl Options {
    fn heading(&self, field: &Field, details: [String; 2]) -> Title {
        let own = if (1..=64).contains(&field.description.len()) { &field.description } else { &field.name };
        let details = Vec::from_iter(details.into_iter().filter(|detail| !detail.is_empty()));
        Title::new(self.title.as_ref().unwrap_or(own), details.join("  ·  "))
    }
}

/// Arranges the panels in as many columns as bring the whole nearest to the shape of a screen.
fn arrange(panels: Vec<Picture>) -> Picture {
    let [width, height] = panels.first().map_or([1.0; 2], Picture::size);
    let misfit = |&columns: &usize| {
        let rows = panels.len().div_ceil(columns);
        let empty = (rows * columns - panels.len()) as f64 / panels.len() as f64;
        (columns as f64 * width / (rows as f64 * height) / 1.4).ln().abs() + 2.0 * empty
    };
    let columns = (1..=panels.len()).min_by(|a, b| misfit(a).total_cmp(&misfit(b))).unwrap_or(1);
    Picture::grid(panels, columns)
}
