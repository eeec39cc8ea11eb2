//! Maps and sections.

use super::data::PlotData;
use super::field::Field;
use super::options::{Line, ProjectionName};
use super::{Options, Panel};
use crate::CommandLine;
use omega_driver::Result;
use omega_driver::places::{coordinate, describe_place, place};
use omega_mesh::Surface;
use omega_plot::{Axis, Colours, Column, Map, Palette, Projection, Region, bounds};
use omega_streams::inspect::Role;
use omega_streams::{refuse, refuse_if};
use std::cell::Cell;

/// The seam of a map about this longitude runs through Africa, and cuts no basin.
const CENTRE: [f64; 2] = [200.0, 20.0];

fn whole_sphere(middle: f64) -> Projection {
    Projection::LonLat([[middle - 180.0, middle + 180.0], [-90.0, 90.0]])
}

pub fn map_panel<'a>(data: &'a PlotData, field: &'a Field, shown: &[usize]) -> Result<Panel<'a>> {
    let (options, viewport, level) = (data.options, viewport(data)?, data.options.level());
    let (map, mut location) = (map(data, field.place, viewport)?, field.describe(level));
    if let Viewport::Sphere(Projection::Globe(centre)) = viewport {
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

fn viewport(data @ PlotData { options, .. }: &PlotData) -> Result<Viewport> {
    if let Surface::Plane { .. } = data.surface {
        let is_projected = options.projection.is_some() || options.centre.is_some();
        refuse_if!(is_projected, CommandLine, "--projection and --centre are for a sphere, and this mesh is a plane");
        return Ok(Viewport::Plane(options.region));
    }
    let centre = options.centre.unwrap_or(CENTRE);
    Ok(Viewport::Sphere(match (options.region, options.projection) {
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
    let viewport = match viewport(data)? {
        Viewport::Sphere(_) if options.region.is_none() => Viewport::Sphere(whole_sphere(middle)),
        viewport => viewport,
    };
    let map = map(data, field.place, viewport)?;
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

type Corner = [f64; 3];

#[derive(Clone, Copy)]
enum Viewport {
    Plane(Option<Region>),
    Sphere(Projection),
}

/// A cell is its own polygon, an edge the diamond of its cells and its ends, and a vertex its dual cell.
fn map(data: &PlotData, place: Role, viewport: Viewport) -> Result<Map> {
    let geometry = &data.geometry;
    let periods =
        if let Surface::Plane { x_period, y_period } = data.surface { [x_period, y_period] } else { [None; 2] };
    let vertices = geometry.points(Role::Vertices)?;
    if place == Role::Cells {
        let corners = geometry.connectivity(Role::Vertices, Role::Cells)?;
        let polygons = corners.rows().map(|row| row.iter().map(|&vertex| vertices[vertex as usize]));
        return Ok(project(periods, viewport, polygons.enumerate()));
    }
    let (cells, sides, ends) = (
        geometry.points(Role::Cells)?,
        geometry.connectivity(Role::Cells, Role::Edges)?,
        geometry.connectivity(Role::Vertices, Role::Edges)?,
    );
    let (cell, vertex) = (|cell: &u32| cells[*cell as usize], |vertex: &u32| vertices[*vertex as usize]);
    let edges = sides.rows().zip(ends.rows());
    if place == Role::Edges {
        let diamonds = edges.map(|(sides, ends)| {
            [0, 1].into_iter().flat_map(move |i| [sides.get(i).map(cell), ends.get(i).map(vertex)]).flatten()
        });
        return Ok(project(periods, viewport, diamonds.enumerate()));
    }
    let around = geometry.connectivity(Role::Cells, Role::Vertices)?;
    let degree = around.width().max(3);
    let is_inside = |vertex: usize| around[vertex].len() == degree;
    // At a coast, only the parts of the dual cell that lie in cells: for each edge, a triangle in each of its cells.
    let mut coast = Vec::new();
    for (sides, ends) in edges {
        for end in ends.iter().filter(|&&end| !is_inside(end as usize)) {
            let middle = match (sides, ends) {
                ([a, b], _) => midpoint(cell(a), cell(b), periods),
                (_, [a, b]) => midpoint(vertex(a), vertex(b), periods),
                _ => continue,
            };
            coast.extend(sides.iter().map(|side| (*end as usize, [vertex(end), cell(side), middle])));
        }
    }
    let inside = around.rows().enumerate().filter(|&(vertex, _)| is_inside(vertex));
    let inside = inside.map(|(vertex, row)| (vertex, row.iter().map(cell).chain([].iter().copied())));
    let coast = coast.iter().map(|(vertex, corners)| (*vertex, [].iter().map(cell).chain(corners.iter().copied())));
    Ok(project(periods, viewport, inside.chain(coast)))
}

fn project(
    periods: [Option<f64>; 2],
    viewport: Viewport,
    polygons: impl Iterator<Item = (usize, impl Iterator<Item = Corner>)> + Clone,
) -> Map {
    match viewport {
        Viewport::Plane(region) => Map::plane(periods, region, polygons),
        Viewport::Sphere(projection) => Map::sphere(projection, polygons),
    }
}

fn midpoint(a: Corner, b: Corner, periods: [Option<f64>; 2]) -> Corner {
    std::array::from_fn(|axis| {
        let (step, period) = (b[axis] - a[axis], periods.get(axis).copied().flatten());
        a[axis] + 0.5 * period.map_or(step, |period| step - period * (step / period).round())
    })
}
