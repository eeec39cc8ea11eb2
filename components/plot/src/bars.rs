//! Bar charts.

use crate::axis::Ticks;
use crate::chart::{COLOURS, GRID};
use crate::frame::{Frame, HALF_DIGIT, TICK_SIZE};
use crate::picture::Anchor;
use crate::{Axis, Picture, Title, font};

const WIDTH: f64 = 440.0;
const ROW_HEIGHT: f64 = 20.0;

#[derive(Clone, Debug)]
pub struct Bar {
    pub label: String,
    /// At least 0.
    pub value: f64,
    /// Text to the right of the box.
    pub note: String,
}

/// Horizontal bars from 0, the first at the top.
pub fn bars(title: impl Into<Title>, label: &str, bars: &[Bar]) -> Picture {
    let longest = bars.iter().map(|bar| bar.value).fold(0.0, f64::max);
    let scale = Axis::linear(label).scale(Some([0.0, 1.05 * longest]), 0.0);
    let rows = bars.len().max(1) as f64;
    let height = |row: usize, offset: f64| 1.0 - (row as f64 + 0.5 + offset) / rows;
    let names = bars.iter().enumerate().map(|(row, bar)| (height(row, 0.0), bar.label.clone()));
    let ticks = [scale.ticks(7.0), Ticks { label: String::new(), marks: names.collect() }];
    let beside = font::widest(bars.iter().map(|bar| &bar.note), TICK_SIZE) + 10.0;
    let (frame, mut picture) = Frame::lay_out(&title.into(), [WIDTH, ROW_HEIGHT * rows], &ticks, beside);
    for &(share, _) in ticks[0].marks.iter().filter(|(_, text)| !text.is_empty()) {
        picture.line([0.0, 1.0].map(|end| frame.at([share, end])), GRID);
    }
    for (row, bar) in bars.iter().enumerate() {
        let at = |(value, offset): (f64, f64)| frame.at([scale.share(value.max(0.0)), height(row, offset)]);
        let colour = COLOURS[0];
        picture.palette.push(colour);
        picture.area([(0.0, -0.3), (bar.value, -0.3), (bar.value, 0.3), (0.0, 0.3)].map(at), colour);
        let [right, middle] = frame.at([1.0, height(row, 0.0)]);
        picture.text([right + 8.0, middle + HALF_DIGIT], &bar.note, TICK_SIZE, Anchor::Start);
    }
    frame.rule(&mut picture, &ticks);
    picture
}
