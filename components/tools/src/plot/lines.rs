//! Profiles and time series.

use super::data::PlotData;
use super::field::Field;
use super::records::Records;
use super::{Options, Panel};
use itertools::Itertools;
use omega_driver::places::{describe_place, place};
use omega_driver::{Error, Result};
use omega_mesh::Surface;
use omega_physics::FILL;
use omega_plot::{Axis, Chart, Picture, Region, Series, Title, bounds, with_units};
use omega_streams::inspect::{Role, Variable};
use omega_streams::refuse_if;

/// The most times in one chart of profiles.
const PROFILES: usize = 6;

/// A series with no more records than this has a marker at each.
const MARKED: usize = 30;

/// A name, and a value for each record.
type Curve = (String, Vec<f64>);

/// The element nearest to `--at`, or to the middle of the mesh, with its place in words.
fn nearest(data: &PlotData, field: &Field) -> Result<(usize, String)> {
    let surface = data.surface;
    let places = Vec::from_iter(data.geometry.points(field.place)?.into_iter().map(|point| place(surface, point)));
    let extent = [0, 1].map(|axis| bounds(places.iter().map(|place| place[axis])).unwrap_or_default());
    let [x, y] = data.options.at.unwrap_or(extent.map(|[low, high]| low.midpoint(high)));
    refuse_far_place(surface, extent, [x, y])?;
    let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let distances = places.iter().map(|&[other_x, other_y]| match surface {
        Surface::Plane { .. } => (other_x - x).hypot(other_y - y),
        _ => haversine(other_y - y) + y.to_radians().cos() * other_y.to_radians().cos() * haversine(other_x - x),
    });
    let nearest = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
    let (row, _) = nearest.ok_or_else(|| data.file.error("the mesh is empty"))?;
    Ok((row, format!("{} {} at {}", field.place.noun(), row + 1, describe_place(surface, places[row]))))
}

/// A place far off the mesh is probably in another unit, or has its coordinates swapped.
fn refuse_far_place(surface: Surface, extent: Region, at: [f64; 2]) -> Result {
    let [[west, east], [south, north]] = extent;
    let margin = 0.5 * (east - west).max(north - south);
    let is_near = |axis: usize| (extent[axis][0] - margin..=extent[axis][1] + margin).contains(&at[axis]);
    let problem = match surface {
        Surface::Sphere { .. } if at[1].abs() > 90.0 => "the longitude comes first, or write it as 35N,60W".into(),
        Surface::Plane { .. } if margin > 0.0 && !(is_near(0) && is_near(1)) => {
            let [from, to] = [[west, south], [east, north]].map(|corner| describe_place(surface, corner));
            format!("the mesh reaches from {from} to {to}")
        }
        _ => return Ok(()),
    };
    Err(Error::Usage(format!("--at is off the mesh; {problem}")))
}

fn value_axis(label: String, options: &Options) -> Axis {
    let axis = if options.log { Axis::log(label) } else { Axis::linear(label) };
    if let Some(range) = options.range { axis.between(range) } else { axis }
}

/// A single picture with no `--time` has the profiles of several records.
pub fn profile_panel<'a>(data: &'a PlotData, field: &'a Field, shown: &[usize]) -> Result<Panel<'a>> {
    let (row, location) = nearest(data, field)?;
    let (cell, records, options) = (data.cells_of(field.place)?[row], data.records, data.options);
    let read = move |record| -> Result<Vec<[f64; 2]>> {
        let (values, mut heights) =
            (field.read(data, record, Some(&[row]), 0..field.levels)?, data.heights(record, &[cell])?);
        if field.vertical == Some(Role::Layers) {
            heights = heights.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        }
        let is_shown = |[_, height]: &[f64; 2]| options.depth.is_none_or(|depth| *height >= -depth);
        Ok(values.into_iter().zip(heights).map(<[f64; 2]>::from).filter(is_shown).collect())
    };
    let (mut axes, size) = ([value_axis(field.label(), options), Axis::linear("z (m)")], [300.0, 420.0]);
    if let [last] = *shown {
        let count = if options.time.is_some() { 1 } else { PROFILES.min(last + 1) };
        let [x, y] = axes;
        let time = if count == 1 { records.describe(last) } else { String::new() };
        let mut chart = Chart::new(options.heading(field, [time, location]), x, y).sized(size);
        for share in (0..count).map(|number| if count == 1 { 1.0 } else { number as f64 / (count - 1) as f64 }) {
            let record = (share * last as f64).round() as usize;
            let label = if count == 1 { String::new() } else { records.describe(record) };
            chart = chart.with(Series::line(label, read(record)?).shaded(share));
        }
        return Ok(Box::new(move |_| Ok(chart.draw())));
    }
    let points = shown.iter().map(|&record| read(record)).collect::<Result<Vec<_>>>()?.concat();
    for axis in usize::from(options.range.is_some())..2 {
        let values = points.iter().map(|point| point[axis]).filter(|&value| axis == 1 || !options.log || value > 0.0);
        axes[axis] = bounds(values).into_iter().fold(axes[axis].clone(), Axis::between);
    }
    Ok(Box::new(move |record| {
        let (title, [x, y]) = (options.heading(field, [records.describe(record), location.clone()]), axes.clone());
        Ok(Chart::new(title, x, y).sized(size).with(Series::line("", read(record)?)).draw())
    }))
}

fn against_time(title: Title, label: String, lines: Vec<Curve>, records: &Records, options: &Options) -> Picture {
    let (time_label, times) = records.axis();
    let chart = Chart::new(title, Axis::linear(time_label), value_axis(label, options)).sized([520.0, 260.0]);
    let series = lines.into_iter().map(|(name, values)| {
        let points = times.iter().zip(values).map(|(&time, value)| [time, value]);
        if times.len() <= MARKED { Series::marked_line(name, points) } else { Series::line(name, points) }
    });
    series.fold(chart, Chart::with).draw()
}

pub fn field_series(data: &PlotData, field: &Field) -> Result<Picture> {
    let (options, level, records) = (data.options, data.options.level(), 0..data.records.count());
    let (location, lines) = if options.at.is_some() {
        let (row, location) = nearest(data, field)?;
        let values = records.map(|record| Ok(field.at_level(data, record, Some(&[row]), level)?[0]));
        (location, vec![(String::new(), values.collect::<Result<_>>()?)])
    } else {
        let areas = data.geometry.areas(field.place)?;
        let mut lines = ["Max", "AreaMean", "Min"].map(|name| (name.to_owned(), Vec::new()));
        for record in records {
            let values = field.at_level(data, record, None, level)?;
            let wet = values.iter().zip(&areas).filter(|(value, _)| !value.is_nan());
            let (sum, area) = wet.fold((0.0, 0.0), |(sum, total), (value, area)| (sum + value * area, total + area));
            let [least, most] = bounds(values).unwrap_or([f64::NAN; 2]);
            lines.iter_mut().zip([most, sum / area, least]).for_each(|((_, line), value)| line.push(value));
        }
        (String::new(), lines.into())
    };
    let title = options.heading(field, [location, field.describe(level)]);
    Ok(against_time(title, field.label(), lines, data.records, options))
}

/// Whether it has one number in each record.
pub fn is_statistic(variable: &Variable) -> bool {
    let is_scalar =
        variable.axes.iter().all(|axis| axis.role == Role::Time || axis.role == Role::Other && axis.length == 1);
    variable.holds_numbers()
        && is_scalar
        && variable.length(Role::Time).is_some()
        && !variable.name.eq_ignore_ascii_case("time")
}

/// The panel and the line of a statistic: the extremes and the means of a field share a panel.
fn panel_and_line(variable: &Variable) -> (&str, &str) {
    let name = variable.name.split("_TimeMean").next().unwrap_or_default();
    name.split_once("_Spatial").filter(|&(_, statistic)| statistic != "StdDev").unwrap_or((name, ""))
}

/// `--field` takes a statistic, or a field for all of its statistics.
pub fn statistics(records: &Records, options: &Options) -> Result<Vec<Picture>> {
    let (file, _) = records.locate(records.count() - 1)?;
    let all = Vec::from_iter(file.variables.iter().filter(|variable| is_statistic(variable)));
    let is_spread = |variable: &Variable| variable.name.contains("_SpatialStdDev");
    let mut chosen = Vec::from_iter(all.iter().filter(|variable| options.fields.is_empty() && !is_spread(variable)));
    for name in &options.fields {
        let (before, start) = (chosen.len(), format!("{}_", name.to_lowercase()));
        chosen.extend(all.iter().filter(|variable| format!("{}_", variable.name.to_lowercase()).starts_with(&start)));
        let names = all.iter().map(|variable| &variable.name).format(", ");
        refuse_if!(chosen.len() == before, file, "no statistic {name}; it has {names}");
    }
    if chosen.is_empty() {
        chosen.extend(&all);
    }
    let mut columns = vec![Vec::new(); chosen.len()];
    for record in 0..records.count() {
        let (file, position) = records.locate(record)?;
        for (column, variable) in columns.iter_mut().zip(&chosen) {
            let variable = file.required(&variable.name)?;
            let indices = variable.axes.iter().map(|axis| if axis.role == Role::Time { position } else { 0 });
            let values = file.read(variable, &Vec::from_iter(indices.map(|index| index..index + 1)))?;
            column.extend(values.into_iter().map(|value| if value == FILL { f64::NAN } else { value }));
        }
    }
    let mut panels: Vec<(&Variable, Vec<_>)> = Vec::new();
    for (variable, values) in chosen.into_iter().zip(columns) {
        let (panel, line) = panel_and_line(variable);
        match panels.iter_mut().find(|(first, _)| panel_and_line(first).0 == panel) {
            Some((_, lines)) => lines.push((line.to_owned(), values)),
            None => panels.push((variable, vec![(line.to_owned(), values)])),
        }
    }
    let draw = |(variable, lines): (&Variable, _)| {
        let (name, _) = panel_and_line(variable);
        let period = variable.name.split_once("_TimeMean").map(|(_, period)| format!("Means over {period}"));
        let title = Title::new(options.title.as_deref().unwrap_or(name), period.unwrap_or_default());
        let label = with_units(name.split('_').next().unwrap_or(name), &variable.units);
        against_time(title, label, lines, records, options)
    };
    Ok(panels.into_iter().map(draw).collect())
}
