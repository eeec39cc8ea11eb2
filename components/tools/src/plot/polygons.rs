//! The polygon that each cell, edge or vertex stands for.

use super::data::PlotData;
use omega_driver::Result;
use omega_mesh::Surface;
use omega_plot::{Map, Projection, Region};
use omega_streams::inspect::Role;

type Corner = [f64; 3];

#[derive(Clone, Copy)]
pub enum Window {
    Plane(Option<Region>),
    Sphere(Projection),
}

/// A cell is its own polygon, an edge the diamond of its cells and its ends, and a vertex its dual cell.
pub fn map(data: &PlotData, place: Role, window: Window) -> Result<Map> {
    let geometry = &data.geometry;
    let periods =
        if let Surface::Plane { x_period, y_period } = data.surface { [x_period, y_period] } else { [None; 2] };
    let vertices = geometry.points(Role::Vertices)?;
    if place == Role::Cells {
        let corners = geometry.connectivity(Role::Vertices, Role::Cells)?;
        let polygons = corners.rows().map(|row| row.iter().map(|&vertex| vertices[vertex as usize]));
        return Ok(flatten(periods, window, polygons.enumerate()));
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
        return Ok(flatten(periods, window, diamonds.enumerate()));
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
    Ok(flatten(periods, window, inside.chain(coast)))
}

fn flatten(
    periods: [Option<f64>; 2],
    window: Window,
    polygons: impl Iterator<Item = (usize, impl Iterator<Item = Corner>)> + Clone,
) -> Map {
    match window {
        Window::Plane(region) => Map::plane(periods, region, polygons),
        Window::Sphere(projection) => Map::sphere(projection, polygons),
    }
}

fn midpoint(a: Corner, b: Corner, periods: [Option<f64>; 2]) -> Corner {
    std::array::from_fn(|axis| {
        let (step, period) = (b[axis] - a[axis], periods.get(axis).copied().flatten());
        a[axis] + 0.5 * period.map_or(step, |period| step - period * (step / period).round())
    })
}
