//! Vertical sections.

use crate::polygon::Window;
use crate::tiles::{NO_VALUE, Tiles};
use crate::{Axis, Map, bounds};

#[derive(Clone, Debug)]
pub struct Column {
    /// Where it begins and ends along the section.
    pub span: [f64; 2],
    /// The height in m of each interface from the top, which is NaN above and below the water.
    pub interfaces: Vec<f64>,
}

impl Map {
    /// A map of a vertical plane, whose values are each column's layers in turn.
    ///
    /// The columns are in rising order and have equally many interfaces. What lies between them is land.
    /// `heights` are the least and the greatest to show.
    pub fn section(along: Axis, heights: Option<[f64; 2]>, columns: &[Column]) -> Self {
        let [left, right] = along.scale(bounds(columns.iter().flat_map(|column| column.span)), 0.0).ends;
        let interfaces = columns.iter().flat_map(|column| column.interfaces.iter().copied());
        let heights = heights.or(bounds(interfaces).map(|[floor, top]| [floor - 0.03 * (top - floor), top]));
        let vertical = Axis::linear("z (m)");
        let [floor, top] = vertical.scale(heights, 0.0).ends;
        let region = [[left, right], [floor, top]];
        let (mut tiles, mut window) = (Tiles::new(region), Window::new(region, [None; 2]));
        let mut add = |owner, corners: &[_]| window.pieces(corners, |piece| tiles.push(owner, piece));

        let wet = Vec::from_iter(columns.iter().enumerate().filter_map(|(number, column)| {
            Some((number, column, column.interfaces.iter().position(|height| height.is_finite())?))
        }));
        let (mut shore, mut water) = (vec![[right, top], [right, floor], [left, floor], [left, top]], Vec::new());
        for (position, &(number, column, first)) in wet.iter().enumerate() {
            let [start, end] = column.span;
            let touches = |a: f64, b: f64| (a - b).abs() < 1e-5 * (right - left);
            let before = position.checked_sub(1).map(|i| wet[i].1).filter(|other| touches(other.span[1], start));
            let after = wet.get(position + 1).map(|next| next.1).filter(|other| touches(other.span[0], end));
            // An interface runs straight from the middle of one column to that of the next, if both have it.
            let interface = |k: usize| {
                let own = column.interfaces[k];
                let towards = |other: Option<&Column>| {
                    let share = |other: &Column| (end - start) / (end - start + other.span[1] - other.span[0]);
                    let height = other.map(|other| own + share(other) * (other.interfaces[k] - own));
                    height.filter(|height| height.is_finite()).unwrap_or(own)
                };
                [[start, towards(before)], [(start + end) / 2.0, own], [end, towards(after)]]
            };
            shore.extend(before.is_none().then_some([start, top]));
            shore.extend(interface(first));
            shore.extend(after.is_none().then_some([end, top]));
            let layers = column.interfaces.len() - 1;
            for k in (0..layers).filter(|&k| (column.interfaces[k] + column.interfaces[k + 1]).is_finite()) {
                let ([a, b, c], [d, e, f]) = (interface(k), interface(k + 1));
                water.push((number * layers + k, [a, b, c, f, e, d]));
            }
        }
        add(NO_VALUE, &shore);
        water.iter().for_each(|(owner, corners)| add(*owner, corners));
        Self::new(tiles, [640.0, 320.0], [along, vertical])
    }
}
