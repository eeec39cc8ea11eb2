//! The box that holds the data, with its title and axes.

use crate::axis::Ticks;
use crate::picture::{Anchor, INK, Pen, Picture};
use crate::{Point, font};

pub(crate) const TITLE_SIZE: f64 = 15.0;
pub(crate) const LABEL_SIZE: f64 = 13.0;
pub(crate) const TICK_SIZE: f64 = 12.0;
/// From the baseline of a tick's text to the middle of its digits.
pub(crate) const HALF_DIGIT: f64 = 0.36 * TICK_SIZE;
pub(crate) const TICK_LENGTH: f64 = 4.5;
pub(crate) const MARGIN: f64 = 14.0;
pub(crate) const RULE: Pen = Pen::solid(INK, 0.9);

/// A heading, and a line in smaller type beneath it.
#[derive(Clone, Debug, Default)]
pub struct Title {
    heading: String,
    detail: String,
}

impl Title {
    pub fn new(heading: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { heading: heading.into(), detail: detail.into() }
    }
}

impl<T: Into<String>> From<T> for Title {
    fn from(heading: T) -> Self {
        Self::new(heading, "")
    }
}

pub(crate) struct Frame {
    /// The top left corner.
    pub origin: Point,
    pub size: Point,
}

impl Frame {
    /// A picture with the title and the labels, and room for a box of `size` with `beside` to its right.
    pub fn lay_out(title: &Title, size: Point, [x, y]: &[Ticks; 2], beside: f64) -> (Self, Picture) {
        let mut picture = Picture::default();
        let numbers = font::widest(y.marks.iter().map(|(_, text)| text), TICK_SIZE).max(2.5 * TICK_SIZE);
        let left = (MARGIN + 1.7 * LABEL_SIZE + numbers + 2.0 * TICK_LENGTH).round();
        let (mut top, mut width) = (MARGIN, left + size[0] + beside + MARGIN);
        for (line, size) in [(&title.heading, TITLE_SIZE), (&title.detail, TICK_SIZE)] {
            if !line.is_empty() {
                picture.text([left, top + size], line, size, Anchor::Start);
                (top, width) = (top + 1.4 * size, width.max(left + font::width(line, size).min(1500.0) + MARGIN));
            }
        }
        let frame = Self { origin: [left, (top + 7.0).round()], size };
        let [middle, bottom] = frame.at([0.5, 0.0]);
        let baseline = bottom + TICK_LENGTH + 1.2 * TICK_SIZE;
        for (share, text) in x.marks.iter().filter(|(_, text)| !text.is_empty()) {
            picture.text([frame.at([*share, 0.0])[0], baseline], text, TICK_SIZE, Anchor::Middle);
        }
        for (share, text) in y.marks.iter().filter(|(_, text)| !text.is_empty()) {
            let place = [left - 1.8 * TICK_LENGTH, frame.at([0.0, *share])[1] + HALF_DIGIT];
            picture.text(place, text, TICK_SIZE, Anchor::End);
        }
        picture.text([middle, baseline + 1.7 * LABEL_SIZE], &x.label, LABEL_SIZE, Anchor::Middle);
        picture.upward_text([MARGIN + LABEL_SIZE, frame.at([0.0, 0.5])[1]], &y.label, frame.upward_size(&y.label));
        picture.size = [width.ceil(), (baseline + 1.7 * LABEL_SIZE + MARGIN).ceil()];
        (frame, picture)
    }

    /// The place of these shares of the width and of the height, from the bottom left.
    pub fn at(&self, [x, y]: Point) -> Point {
        [self.origin[0] + x * self.size[0], self.origin[1] + (1.0 - y) * self.size[1]]
    }

    /// The size of type at which a label beside the box stays in the picture.
    pub fn upward_size(&self, label: &str) -> f64 {
        LABEL_SIZE.min(LABEL_SIZE * (self.size[1] + 70.0) / font::width(label, LABEL_SIZE).max(1.0))
    }

    /// The box, and ticks outside it.
    pub fn rule(&self, picture: &mut Picture, [x, y]: &[Ticks; 2]) {
        let corners = [[0.5, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0], [0.5, 0.0]];
        picture.line(corners.map(|corner| self.at(corner)), RULE);
        for (share, text) in &x.marks {
            let [x, y] = self.at([*share, 0.0]);
            picture.line([[x, y], [x, y + tick_length(text)]], RULE);
        }
        for (share, text) in &y.marks {
            let [x, y] = self.at([0.0, *share]);
            picture.line([[x, y], [x - tick_length(text), y]], RULE);
        }
    }
}

pub(crate) fn tick_length(text: &str) -> f64 {
    if text.is_empty() { TICK_LENGTH / 2.0 } else { TICK_LENGTH }
}

/// How many steps between labels suit a box of this size, along x and along y.
pub(crate) fn tick_counts([width, height]: Point) -> [f64; 2] {
    [width / 62.0, height / 42.0]
}
