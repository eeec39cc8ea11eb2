//! What maps and sections share: coloured polygons in a frame, beside a colour bar.

use crate::axis::Ticks;
use crate::frame::{Frame, tick_counts};
use crate::picture::Mark;
use crate::tiles::Tiles;
use crate::{Axis, Colours, Picture, Point, Title, bounds};
use std::rc::Rc;

pub struct Shading {
    pub tiles: Rc<Tiles>,
    pub size: Point,
    pub ticks: [Ticks; 2],
}

impl Shading {
    pub fn new(tiles: Tiles, size: Point, axes: [Axis; 2]) -> Self {
        let ticks = [0, 1].map(|i| axes[i].scale(Some(tiles.region[i]), 0.0).ticks(tick_counts(size)[i]));
        Self { tiles: Rc::new(tiles), size, ticks }
    }

    /// Draws everything but the lines of the frame.
    pub fn draw(&self, title: &Title, values: &[f64], colours: &Colours) -> (Frame, Picture) {
        let (frame, mut picture) = Frame::lay_out(title, self.size, &self.ticks, colours.bar_width(self.size[1]));
        let tiles = Mark::Tiles { size: self.size, tiles: self.tiles.clone(), colours: colours.of(values) };
        picture.marks.insert(0, (frame.origin, tiles));
        let shown = self.tiles.polygons().filter_map(|(owner, _)| values.get(owner).copied());
        colours.draw_bar(&mut picture, &frame, bounds(shown));
        (frame, picture)
    }
}
