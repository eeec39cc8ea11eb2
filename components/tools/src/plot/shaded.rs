//! Maps and sections.

use super::data::PlotData;
use super::field::Field;
use super::options::{Line, ProjectionName};
use super::polygons::{Window, map};
use super::{Options, Panel};
use crate::CommandLine;
use omega_driver::Result;
use omega_driver::places::{coordinate, describe_place, place};
use omega_mesh::Surface;
use omega_plot::{Axis, Colours, Column, Map, Palette, Projection, bounds};
use omega_streams::inspect::Role;
use omega_streams::{refuse, refuse_if};
use std::cell::Cell;

/// The seam of a map about this longitude runs through Africa, and cuts no basin.
const CENTRE: [f64; 2] = [200.0, 20.0];

fn whole_sphere(middle: f64) -> Projection {
    Projection::LonLat([[middle - 180.0, middle + 180.0], [-90.0, 90.0]])
}

pub fn map_panel<'a>(data: &'a PlotData, field: &'a Field, shown: &[usize]) -> Result<Panel<'a>> {
    let (options, window, level) = (data.options, window(data)?, data.options.level());
    let (map, mut location) = (map(data, field.place, window)?, field.describe(level));
    if let Window::Sphere(Projection::Globe(centre)) = window {
        location += if location.is_empty() { "" } else { ", " };
        location += &format!("seen from above {}", describe_place(data.surface, centre));
    }
    let read = move |record| field.at_level(data, record, None, level);
    let (mut extremes, mut first) = (Vec::new(), Vec::new());
    for &record in shown.iter().rev() {
        first = read(record)?;
        extremes.extend(scaled_bounds(map.owners().filter_map(|owner| first.get(owner).copied()), options));
    }
    let (colours, first) = (colours(data, field, &extremes)?, Cell::new(Some(first)));
    Ok(Box::new(move |record| {
        let values = first.take().map_or_else(|| read(record), Ok)?;
        Ok(map.draw(options.heading(field, [data.records.describe(record), location.clone()]), &values, &colours))
    }))
}

fn window(data @ PlotData { options, .. }: &PlotData) -> Result<Window> {
    if let Surface::Plane { .. } = data.surface {
        let is_projected = options.projection.is_some() || options.centre.is_some();
        refuse_if!(is_projected, CommandLine, "--projection and --centre are for a sphere, and this mesh is a plane");
        return Ok(Window::Plane(options.region));
    }
    let centre = options.centre.unwrap_or(CENTRE);
    Ok(Window::Sphere(match (options.region, options.projection) {
        (Some([[west, east], [south, north]]), _) if east - west > 360.0 || south < -90.0 || north > 90.0 => {
            refuse!(CommandLine, "--region is larger than the sphere; it is in degrees")
        }
        (Some(region), _) => Projection::LonLat(region),
        (_, Some(ProjectionName::LonLat)) => whole_sphere(centre[0]),
        (_, Some(ProjectionName::Globe)) => Projection::Globe(centre),
        (_, None) if options.centre.is_none() => regional(data)?.unwrap_or(Projection::EqualEarth(centre[0])),
        _ => Projection::EqualEarth(centre[0]),
    }))
}

/// Around a mesh that spans less than half of the longitudes.
fn regional(data: &PlotData) -> Result<Option<Projection>> {
    let (mut region, mut first) = ([[f64::INFINITY, f64::NEG_INFINITY]; 2], None);
    for point in data.geometry.points(Role::Vertices)? {
        let [longitude, latitude] = place(data.surface, point);
        let seam = *first.get_or_insert(longitude) - 180.0;
        for ([low, high], angle) in region.iter_mut().zip([seam + (longitude - seam).rem_euclid(360.0), latitude]) {
            (*low, *high) = (low.min(angle), high.max(angle));
        }
        if region[0][1] - region[0][0] >= 180.0 {
            return Ok(None);
        }
    }
    Ok(Some(Projection::LonLat(region)))
}

pub fn section_panel<'a>(data: &'a PlotData, field: &'a Field, shown: &[usize]) -> Result<Panel<'a>> {
    let (options, surface, line) = (data.options, data.surface, data.options.section.flatten());
    let is_sphere = matches!(surface, Surface::Sphere { .. });
    let is_misnamed = matches!(line, Some(Line::Constant { is_angle, .. }) if is_angle != is_sphere);
    let names = if is_sphere { "a sphere, with lon and lat" } else { "a plane, with x and y" };
    refuse_if!(is_misnamed, CommandLine, "--section: this mesh is {names}");
    let middle = match line {
        Some(Line::Constant { axis: 0, value, .. }) => value,
        Some(Line::Between([[from, _], [to, _]])) => from.midpoint(to),
        _ => CENTRE[0],
    };
    let window = match window(data)? {
        Window::Sphere(_) if options.region.is_none() => Window::Sphere(whole_sphere(middle)),
        window => window,
    };
    let map = map(data, field.place, window)?;
    let region = map.region();
    let line = line.unwrap_or_else(|| {
        let axis = usize::from(!is_sphere && region[0][1] - region[0][0] >= region[1][1] - region[1][0]);
        Line::Constant { axis, value: region[axis][0].midpoint(region[axis][1]), is_angle: is_sphere }
    });
    let (ends, location) = match line {
        Line::Constant { axis, value, .. } => {
            let at =
                if is_sphere && axis == 0 { region[0][0] + (value - region[0][0]).rem_euclid(360.0) } else { value };
            let ends = region[1 - axis].map(|end| if axis == 0 { [at, end] } else { [end, at] });
            (ends, format!("along {}", coordinate(surface, axis, value)))
        }
        Line::Between(ends) => (ends, ends.map(|end| describe_place(surface, end)).join(" to ")),
    };
    let along = usize::from((ends[1][0] - ends[0][0]).abs() < (ends[1][1] - ends[0][1]).abs());
    let [from, to] = if ends[0][along] <= ends[1][along] { ends } else { [ends[1], ends[0]] };
    let axis = match is_sphere {
        true => [Axis::longitude, Axis::latitude][along](),
        false => Axis::linear(["x (km)", "y (km)"][along]),
    };
    let crossings = map.crossings([from, to]);
    refuse_if!(crossings.is_empty(), data.file, "the section {location} crosses no cell");
    let (rows, cells_of) =
        (Vec::from_iter(crossings.iter().map(|crossing| crossing.owner)), data.cells_of(field.place)?);
    let cells = Vec::from_iter(rows.iter().map(|&row| cells_of[row]));
    let lowest = options.depth.map_or(f64::NEG_INFINITY, |depth| -depth);

    // The columns, and the values that show.
    let read = move |record| -> Result<(Vec<Column>, Vec<f64>)> {
        let (heights, stored) =
            (data.heights(record, &cells)?, field.read(data, record, Some(&rows), 0..field.levels)?);
        let (heights, mut values) = (heights.chunks(data.layers + 1), Vec::new());
        for (column, heights) in stored.chunks(field.levels).zip(heights.clone()) {
            let value = |layer| if heights[layer] > lowest { field.in_layer(column, layer) } else { f64::NAN };
            values.extend((0..data.layers).map(value));
        }
        let span = |shares: [f64; 2]| shares.map(|share| from[along] + share * (to[along] - from[along]));
        let columns = crossings
            .iter()
            .zip(heights)
            .map(|(crossing, heights)| Column { span: span(crossing.span), interfaces: heights.into() });
        Ok((columns.collect(), values))
    };
    let (mut extremes, mut heights) = (Vec::new(), Vec::new());
    for &record in shown {
        let (columns, values) = read(record)?;
        extremes.extend(scaled_bounds(values.into_iter(), options));
        heights.extend(bounds(columns.into_iter().flat_map(|column| column.interfaces)).into_iter().flatten());
    }
    let colours = colours(data, field, &extremes)?;
    let heights = bounds(heights).map(|[floor, top]| [lowest.max(floor - 0.03 * (top - floor)), top]);
    Ok(Box::new(move |record| {
        let ((columns, values), details) = (read(record)?, [data.records.describe(record), location.clone()]);
        Ok(Map::section(axis.clone(), heights, &columns).draw(options.heading(field, details), &values, &colours))
    }))
}

/// The least and the greatest of the values that the scale can show.
fn scaled_bounds(values: impl Iterator<Item = f64>, options: &Options) -> Option<[f64; 2]> {
    bounds(values.filter(|&value| !options.log || value > 0.0))
}

fn colours(PlotData { file, options, .. }: &PlotData, field: &Field, extremes: &[[f64; 2]]) -> Result<Colours> {
    let Some(extremes) = bounds(extremes.as_flattened().iter().copied()) else {
        let kind = if options.log { "positive" } else { "finite" };
        refuse!(file, "{} has no {kind} value there", field.name);
    };
    let range = options.range.unwrap_or(extremes);
    let fitted = Colours::fitted(field.label(), range);
    // The zero of a temperature means nothing, and a range that is given need not have its middle at zero.
    let diverges = fitted.palette == Palette::BlueRed
        && !field.name.to_lowercase().contains("temperature")
        && options.range.is_none_or(|range| range == fitted.range);
    let palette = match field.name.as_str() {
        _ if diverges => Palette::BlueRed,
        "Speed" | "KineticEnergyCell" => Palette::Magma,
        _ => Palette::Viridis,
    };
    let range = if diverges { fitted.range } else { range };
    Ok(Colours { palette: options.colours.unwrap_or(palette), range, is_log: options.log, ..fitted })
}
