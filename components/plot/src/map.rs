//! Maps of polygons on a plane or a sphere. Places are x and y in km, or longitude and latitude in degrees.

use crate::axis::{Ticks, degrees};
use crate::frame::{Frame, RULE, TICK_SIZE, tick_counts};
use crate::picture::{Anchor, Mark, Pen};
use crate::polygon::{NOWHERE, Window, enclose, sides, unwrapped};
use crate::projection::rectangle;
use crate::tiles::{NO_VALUE, Tiles};
use crate::{Axis, Colours, Picture, Point, Projection, Region, Title, bounds};
use std::rc::Rc;

const GRATICULE: Pen = Pen::solid([102; 3], 0.35);

/// The box is no larger than this, and no narrower than `NARROWEST`; so only a very long domain is stretched.
const LARGEST: Point = [680.0, 560.0];
const NARROWEST: Point = [120.0, 160.0];

/// Whatever no polygon covers is land.
pub struct Map {
    tiles: Rc<Tiles>,
    size: Point,
    ticks: [Ticks; 2],
    /// Set for a map of a whole sphere, which has a graticule in place of axes.
    projection: Option<Projection>,
}

/// A polygon's part of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    /// The position of the polygon's value.
    pub owner: usize,
    /// As shares of the line's length.
    pub span: [f64; 2],
}

impl Map {
    pub(crate) fn new(tiles: Tiles, size: Point, axes: [Axis; 2]) -> Self {
        let ticks = [0, 1].map(|i| axes[i].scale(Some(tiles.region[i]), 0.0).ticks(tick_counts(size)[i]));
        Self { tiles: Rc::new(tiles), size, ticks, projection: None }
    }

    /// Each polygon has the position of its value and its corners (x, y, z). Those and the `periods` of x and y are
    /// in m. Without a `region`, the map shows the whole domain.
    pub fn plane<Corners: IntoIterator<Item = [f64; 3]>>(
        periods: [Option<f64>; 2],
        region: Option<Region>,
        polygons: impl Iterator<Item = (usize, Corners)> + Clone,
    ) -> Self {
        let periods = periods.map(|period| period.map(|period| period / 1e3));
        let region = region.unwrap_or_else(|| {
            let corners = polygons.clone().flat_map(|(_, corners)| corners);
            let extent = corners.fold(NOWHERE, |extent, [x, y, _]| enclose(extent, &[x / 1e3, y / 1e3]));
            [0, 1].map(|axis| match (extent[axis], periods[axis]) {
                ([low, _], Some(period)) if low.abs() < 0.3 * period => [0.0, period],
                ([low, _], Some(period)) => [low, low + period],
                (ends, None) => ends,
            })
        });
        let (mut tiles, mut window, mut ring) = (Tiles::new(region), Window::new(region, periods), Vec::new());
        tiles.push(NO_VALUE, &rectangle(region));
        for (owner, corners) in polygons {
            ring.clear();
            for [x, y, _] in corners {
                let corner = [x / 1e3, y / 1e3];
                let last: Point = ring.last().copied().unwrap_or(corner);
                ring.push([0, 1].map(|i| periods[i].map_or(corner[i], |period| unwrapped(corner[i], last[i], period))));
            }
            window.pieces(&ring, |piece| tiles.push(owner, piece));
        }
        Self::new(tiles, size(region), ["x (km)", "y (km)"].map(Axis::linear))
    }

    /// Each polygon has the position of its value and its corners (x, y, z), on a sphere of any radius.
    pub fn sphere<Corners: IntoIterator<Item = [f64; 3]>>(
        projection: Projection,
        polygons: impl Iterator<Item = (usize, Corners)>,
    ) -> Self {
        let outline = projection.outline();
        let region = outline.iter().fold(NOWHERE, enclose);
        let mut tiles = Tiles::new(region);
        tiles.push(NO_VALUE, &outline);
        projection.flatten(polygons, |owner, piece| tiles.push(owner, piece));
        // Shapes are true at the middle latitude of a region.
        let is_lon_lat = matches!(projection, Projection::LonLat(_));
        let narrowing = if is_lon_lat { region[1][0].midpoint(region[1][1]).to_radians().cos() } else { 1.0 };
        let size = size([region[0].map(|x| x * narrowing), region[1]]);
        let map = Self::new(tiles, size, [Axis::longitude(), Axis::latitude()]);
        if is_lon_lat { map } else { Self { ticks: Default::default(), projection: Some(projection), ..map } }
    }

    /// The ends of the axes.
    pub fn region(&self) -> Region {
        self.tiles.region
    }

    /// The position of the value of each polygon that shows, at least once.
    pub fn owners(&self) -> impl Iterator<Item = usize> {
        self.tiles.polygons().map(|(owner, _)| owner).filter(|&owner| owner != NO_VALUE)
    }

    /// The polygons along a straight line on the page, in order. Its ends are in the units of the axes.
    pub fn crossings(&self, ends: [[f64; 2]; 2]) -> Vec<Crossing> {
        let [from, to] = ends.map(|end| self.tiles.share(end));
        let [dx, dy] = [to[0] - from[0], to[1] - from[1]];
        // A line along the sides of cells passes just beside them, towards the middle of the map.
        let nudge = 2e-6 * dx.hypot(dy) * (dx * (0.5 - from[1]) - dy * (0.5 - from[0])).signum();
        let turned = |[x, y]: [f32; 2]| {
            let [x, y] = [f64::from(x) - from[0], 1.0 - f64::from(y) - from[1]];
            [(x * dx + y * dy) / (dx * dx + dy * dy), dx * y - dy * x - nudge]
        };
        let (mut crossings, mut shares) = (Vec::new(), Vec::new());
        for (owner, corners) in self.tiles.polygons().filter(|&(owner, _)| owner != NO_VALUE) {
            let cut = sides(corners).map(|(a, b)| (turned(a), turned(b))).filter(|(a, b)| (a[1] > 0.0) != (b[1] > 0.0));
            shares.clear();
            shares.extend(cut.map(|(a, b)| (a[0] + a[1] / (a[1] - b[1]) * (b[0] - a[0])).clamp(0.0, 1.0)));
            shares.sort_by(f64::total_cmp);
            let spans = shares.chunks_exact(2).filter(|span| span[1] > span[0]);
            crossings.extend(spans.map(|span| Crossing { owner, span: [span[0], span[1]] }));
        }
        crossings.sort_by(|a, b| a.span[0].total_cmp(&b.span[0]));
        crossings
    }

    pub fn draw(&self, title: impl Into<Title>, values: &[f64], colours: &Colours) -> Picture {
        let (frame, mut picture) =
            Frame::lay_out(&title.into(), self.size, &self.ticks, colours.bar_width(self.size[1]));
        let tiles = Mark::Tiles { size: self.size, tiles: self.tiles.clone(), colours: colours.of(values) };
        picture.marks.insert(0, (frame.origin, tiles));
        colours.draw_bar(&mut picture, &frame, bounds(self.owners().filter_map(|owner| values.get(owner).copied())));
        match self.projection {
            Some(projection) => self.draw_graticule(&mut picture, &frame, projection),
            None => frame.rule(&mut picture, &self.ticks),
        }
        picture
    }

    fn draw_graticule(&self, picture: &mut Picture, frame: &Frame, projection: Projection) {
        let on_page = |point| frame.at(self.tiles.share(point));
        let place = |place| projection.project(place).map(on_page);
        let mut trace = |places: Vec<Option<Point>>| {
            for run in places.split(Option::is_none).filter(|run| run.len() > 1) {
                picture.line(run.iter().flatten().copied(), GRATICULE);
            }
        };
        let [[west, east], _] = projection.domain();
        let is_globe = matches!(projection, Projection::Globe(_));
        let meridians = degrees(west, east, if is_globe { 12.0 } else { 6.0 }, ['W', 'E']);
        let parallels = degrees(-60.0, 60.0, 4.0, ['S', 'N']);
        for &(longitude, _) in &meridians {
            trace((-90..=90).map(|latitude| place([longitude, latitude.into()])).collect());
        }
        for &(latitude, _) in &parallels {
            trace((0..=180).map(|step| place([west + 2.0 * f64::from(step), latitude])).collect());
        }
        let outline = projection.outline();
        picture.line(outline.iter().chain(&outline[..2]).copied().map(on_page), RULE);
        let mut label = |place: Option<Point>, [dx, dy]: Point, text: &str, anchor| {
            place.inspect(|[x, y]| picture.text([x + dx, y + dy], text, TICK_SIZE, anchor));
        };
        if let Projection::Globe([_, latitude]) = projection {
            // Seen from above a pole, the meridians end all around the rim.
            for (longitude, text) in meridians.iter().take(12).filter(|_| latitude.abs() >= 80.0) {
                let Some([x, y]) = projection.project([*longitude, 10_f64.copysign(latitude)]) else { continue };
                let [x, y] = [x, y].map(|coordinate| coordinate / x.hypot(y));
                if x < 0.9 && y < 0.9 {
                    label(Some(on_page([x, y])), [22.0 * x, 4.0 - 13.0 * y], text, Anchor::Middle);
                }
            }
            return;
        }
        for (latitude, text) in &parallels {
            label(place([west, *latitude]), [-7.0, 4.0 - latitude / 15.0], text, Anchor::End);
        }
        for (longitude, text) in &meridians {
            label(place([*longitude, -90.0]), [0.0, 1.4 * TICK_SIZE], text, Anchor::Middle);
        }
    }
}

fn size([[left, right], [bottom, top]]: Region) -> Point {
    let lengths = [right - left, top - bottom];
    let scale = (LARGEST[0] / lengths[0]).min(LARGEST[1] / lengths[1]);
    [0, 1].map(|axis| (lengths[axis] * scale).max(NARROWEST[axis]).min(LARGEST[axis]).round())
}
