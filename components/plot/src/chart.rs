//! Line charts.

use crate::frame::{Frame, HALF_DIGIT, TICK_SIZE, tick_counts};
use crate::picture::{Anchor, Pen};
use crate::{Axis, Palette, Picture, Point, Rgb, Title, bounds, font};
use std::f64::consts::TAU;

pub(crate) const GRID: Pen = Pen::solid([230; 3], 0.7);
const REFERENCE: Rgb = [68; 3];

/// Okabe and Ito's colours, which stay apart with any kind of colour vision, less the yellow.
pub(crate) const COLOURS: [Rgb; 7] =
    [[0, 114, 178], [213, 94, 0], [0, 158, 115], [204, 121, 167], [230, 159, 0], [86, 180, 233], [0, 0, 0]];

/// The number of corners, the radius and the turn of a circle, a square, a triangle and a diamond.
const MARKERS: [(u32, f64, f64); 4] = [(20, 3.4, 0.0), (4, 4.3, 0.125), (3, 4.8, 0.0), (4, 4.4, 0.0)];

/// Points (x, y). One with an empty label stays out of the legend.
#[derive(Clone, Debug)]
pub struct Series {
    label: String,
    points: Vec<Point>,
    has_line: bool,
    has_markers: bool,
    is_reference: bool,
    shade: Option<f64>,
}

impl Series {
    pub fn line(label: impl Into<String>, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let (label, points) = (label.into(), Vec::from_iter(points));
        Self { label, points, has_line: true, has_markers: false, is_reference: false, shade: None }
    }

    pub fn marked_line(label: impl Into<String>, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self { has_markers: true, ..Self::line(label, points) }
    }

    pub fn markers(label: impl Into<String>, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self { has_line: false, ..Self::marked_line(label, points) }
    }

    /// A dashed grey line, for an exact solution.
    pub fn reference(label: impl Into<String>, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self { is_reference: true, ..Self::line(label, points) }
    }

    /// For one of a sequence, such as of times: from light at 0 to dark at 1.
    pub fn shaded(self, share: f64) -> Self {
        Self { shade: Some(share), ..self }
    }

    /// `number` chooses the colour and the marker. A point with no neighbour gets a marker, so that it shows.
    fn draw(&self, picture: &mut Picture, places: &[Option<Point>], number: usize) {
        let pen = match self.shade {
            _ if self.is_reference => Pen { colour: REFERENCE, width: 1.2, is_dashed: true },
            Some(share) => Pen::solid(Palette::Viridis.colour(0.85 * (1.0 - share)), 1.8),
            None => Pen { colour: COLOURS[number % COLOURS.len()], width: 1.8, is_dashed: number >= COLOURS.len() },
        };
        picture.palette.extend((1..=6).map(|part| pen.colour.map(|ink| 255 - (u32::from(255 - ink) * part / 6) as u8)));
        let (corners, radius, turn) = MARKERS[number % MARKERS.len()];
        for run in places.split(Option::is_none) {
            if self.has_line && run.len() > 1 {
                picture.line(run.iter().flatten().copied(), pen);
            }
            for [x, y] in run.iter().flatten().filter(|_| self.has_markers || run.len() == 1) {
                let angles = (0..corners).map(|corner| TAU * (turn + f64::from(corner) / f64::from(corners)));
                picture.area(angles.map(|angle| [x + radius * angle.sin(), y - radius * angle.cos()]), pen.colour);
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Chart {
    title: Title,
    axes: [Axis; 2],
    size: Point,
    series: Vec<Series>,
}

impl Chart {
    pub fn new(title: impl Into<Title>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), axes: [x, y], size: [520.0, 340.0], series: Vec::new() }
    }

    /// The width and height of the box, which are otherwise 520 and 340. Text is 12 high.
    pub fn sized(self, size: [f64; 2]) -> Self {
        Self { size, ..self }
    }

    pub fn with(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// For log axes: the line y ∝ xᵒʳᵈᵉʳ, from a little below the first series at its greatest x.
    pub fn with_slope(self, label: impl Into<String>, order: f64) -> Self {
        let points = self.series.iter().take(1).flat_map(|series| &series.points).filter(|point| self.admits(point));
        let (Some(ends), Some(&[x, y])) =
            (bounds(points.clone().map(|point| point[0])), points.max_by(|a, b| a[0].total_cmp(&b[0])))
        else {
            return self;
        };
        self.with(Series::reference(label, ends.map(|end| [end, 0.6 * y * (end / x).powf(order)])))
    }

    fn admits(&self, [x, y]: &Point) -> bool {
        self.axes[0].admits(*x) && self.axes[1].admits(*y)
    }

    pub fn draw(&self) -> Picture {
        let points = self.series.iter().flat_map(|series| &series.points).filter(|point| self.admits(point));
        let scales = [0, 1].map(|axis| self.axes[axis].scale(bounds(points.clone().map(|point| point[axis])), 0.05));
        let ticks = [0, 1].map(|axis| scales[axis].ticks(tick_counts(self.size)[axis]));
        let labels = font::widest(self.series.iter().map(|series| &series.label), TICK_SIZE);
        let beside = if labels > 0.0 { labels + 48.0 } else { 12.0 };
        let (frame, mut picture) = Frame::lay_out(&self.title, self.size, &ticks, beside);
        for (axis, ticks) in ticks.iter().enumerate() {
            for &(share, _) in ticks.marks.iter().filter(|(_, text)| !text.is_empty()) {
                picture.line([0.0, 1.0].map(|end| frame.at(if axis == 0 { [share, end] } else { [end, share] })), GRID);
            }
        }
        let ([right, mut row], mut number) = (frame.at([1.0, 1.0]), 0);
        for series in &self.series {
            let place = |point: &Point| frame.at([0, 1].map(|axis| scales[axis].share(point[axis])));
            let places = Vec::from_iter(series.points.iter().map(|point| self.admits(point).then(|| place(point))));
            series.draw(&mut picture, &places, number);
            if !series.label.is_empty() {
                let key = |x| Some([right + x, row + 9.0]);
                let unmarked = Series { has_markers: false, ..series.clone() };
                unmarked.draw(&mut picture, &[12.0, 40.0].map(key), number);
                series.draw(&mut picture, &[key(26.0).filter(|_| series.has_markers)], number);
                picture.text([right + 46.0, row + 9.0 + HALF_DIGIT], &series.label, TICK_SIZE, Anchor::Start);
                row += 19.0;
            }
            number += usize::from(!series.is_reference);
        }
        picture.size[1] = picture.size[1].max(row + 9.0);
        frame.rule(&mut picture, &ticks);
        picture
    }
}
