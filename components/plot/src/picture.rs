//! What is to be drawn, whatever the format. Lengths are in SVG's pixels, and y points down.

use crate::tiles::Tiles;
use crate::{Point, Rgb};
use std::rc::Rc;

pub(crate) const INK: Rgb = [32; 3];
pub(crate) const DASHES: [f32; 2] = [6.0, 4.0];

#[derive(Clone, Default)]
pub struct Picture {
    pub(crate) size: Point,
    /// What is drawn, each with the place of its origin.
    pub(crate) marks: Vec<(Point, Mark)>,
    /// The colours other than greys, from which a GIF takes its palette.
    pub(crate) palette: Vec<Rgb>,
}

#[derive(Clone)]
pub(crate) enum Mark {
    Line { points: Vec<Point>, pen: Pen },
    Area { corners: Vec<Point>, colour: Rgb },
    Text(Text),
    Tiles { size: Point, tiles: Rc<Tiles>, colours: Vec<Rgb> },
}

#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub colour: Rgb,
    pub width: f64,
    pub is_dashed: bool,
}

impl Pen {
    pub const fn solid(colour: Rgb, width: f64) -> Self {
        Self { colour, width, is_dashed: false }
    }
}

/// One line of text, whose origin is on its baseline.
#[derive(Clone)]
pub(crate) struct Text {
    pub words: String,
    pub size: f64,
    pub anchor: Anchor,
    pub reads_upward: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

impl Picture {
    /// Panels in rows of `columns`.
    pub fn grid(panels: impl IntoIterator<Item = Self>, columns: usize) -> Self {
        let (panels, mut whole) = (Vec::from_iter(panels), Self::default());
        let width = panels.iter().map(|panel| panel.size[0]).fold(0.0, f64::max);
        for row in panels.chunks(columns.max(1)) {
            let top = whole.size[1];
            for (column, panel) in row.iter().enumerate() {
                let left = width * column as f64;
                whole.marks.extend(panel.marks.iter().map(|([x, y], mark)| ([x + left, y + top], mark.clone())));
                whole.palette.extend(&panel.palette);
                whole.size = [whole.size[0].max(left + width), whole.size[1].max(top + panel.size[1])];
            }
        }
        whole
    }

    /// The width and the height, in SVG's pixels.
    pub fn size(&self) -> [f64; 2] {
        self.size
    }

    pub(crate) fn scale(&self, width: Option<u32>, default: f64) -> f64 {
        width.map_or(default, |width| f64::from(width) / self.size[0])
    }

    pub(crate) fn line(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen) {
        self.marks.push(([0.0; 2], Mark::Line { points: Vec::from_iter(points), pen }));
    }

    pub(crate) fn area(&mut self, corners: impl IntoIterator<Item = Point>, colour: Rgb) {
        self.marks.push(([0.0; 2], Mark::Area { corners: Vec::from_iter(corners), colour }));
    }

    pub(crate) fn text(&mut self, origin: Point, words: &str, size: f64, anchor: Anchor) {
        self.marks.push((origin, Mark::Text(Text { words: printable(words), size, anchor, reads_upward: false })));
    }

    pub(crate) fn upward_text(&mut self, middle: Point, words: &str, size: f64) {
        let text = Text { words: printable(words), size, anchor: Anchor::Middle, reads_upward: true };
        self.marks.push((middle, Mark::Text(text)));
    }
}

/// XML 1.0 has no way to write most control characters, or the last two code points of the first plane.
fn printable(words: &str) -> String {
    words.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ")
}
