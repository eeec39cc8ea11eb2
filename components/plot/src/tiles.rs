//! Polygons that each take the colour of one value.

use crate::polygon::sides;
use crate::{Point, Region, Rgb};
use std::cell::RefCell;
use tiny_skia::Pixmap;

const WHITE: Rgb = [255; 3];
pub const LAND: Rgb = [187; 3];

/// A polygon's owner is the index of its value. This is the owner of one that has none.
pub const NO_VALUE: usize = u32::MAX as usize - 1;
const NO_POLYGON: u32 = u32::MAX;

/// The number of samples along each side of a pixel.
const SAMPLES: usize = 2;

pub struct Tiles {
    pub region: Region,
    /// The corners as shares of the region, from its top left.
    pub(crate) corners: Vec<[f32; 2]>,
    /// The position of each polygon's value, and the number of its corners.
    polygons: Vec<[u32; 2]>,
    /// The owner of each sample at the latest size, which all frames of an animation share.
    owners: RefCell<([usize; 2], Vec<u32>)>,
}

impl Tiles {
    pub fn new(region: Region) -> Self {
        Self { region, corners: Vec::new(), polygons: Vec::new(), owners: RefCell::default() }
    }

    /// A point as shares of the region, from its bottom left.
    pub fn share(&self, point: Point) -> Point {
        [0, 1].map(|axis| (point[axis] - self.region[axis][0]) / (self.region[axis][1] - self.region[axis][0]))
    }

    /// Adds a polygon, which covers the earlier ones.
    pub fn push(&mut self, owner: usize, corners: &[Point]) {
        if corners.len() < 3 || !corners.as_flattened().iter().all(|coordinate| coordinate.is_finite()) {
            return;
        }
        for &corner in corners {
            let [x, y] = self.share(corner);
            self.corners.push([x as f32, (1.0 - y) as f32]);
        }
        self.polygons.push([owner as u32, corners.len() as u32]);
    }

    pub fn polygons(&self) -> impl Iterator<Item = (usize, &[[f32; 2]])> {
        let mut rest = &self.corners[..];
        self.polygons
            .iter()
            .filter_map(move |&[owner, count]| Some((owner as usize, rest.split_off(..count as usize)?)))
    }

    /// A sample belongs to the polygon that holds its centre, so neighbours leave no gap and the cost is bounded by
    /// the number of corners plus the number of samples.
    fn scan(&self, [width, height]: [usize; 2]) -> Vec<u32> {
        let (mut owners, mut crossings) = (vec![NO_POLYGON; width * height], Vec::new());
        let first_beyond = |share: f32, count: usize| ((f64::from(share) * count as f64 + 0.5) as usize).min(count);
        for (owner, corners) in self.polygons() {
            crossings.clear();
            for (a, b) in sides(corners) {
                let ([x0, y0], [x1, y1]) = if a[1] < b[1] { (a, b) } else { (b, a) };
                for row in first_beyond(y0, height)..first_beyond(y1, height) {
                    let along = ((row as f32 + 0.5) / height as f32 - y0) / (y1 - y0);
                    crossings.push(row * width + first_beyond(x0 + along.clamp(0.0, 1.0) * (x1 - x0), width));
                }
            }
            crossings.sort_unstable();
            crossings.chunks_exact(2).for_each(|span| owners[span[0]..span[1]].fill(owner as u32));
        }
        owners
    }

    /// Fills a rectangle of pixels.
    pub fn paint(&self, colours: &[Rgb], pixmap: &mut Pixmap, [left, top]: [usize; 2], size: [usize; 2]) {
        let mut kept = self.owners.borrow_mut();
        if kept.0 != size {
            *kept = (size, self.scan(size.map(|pixels| pixels * SAMPLES)));
        }
        let (stride, samples) = (4 * pixmap.width() as usize, size[0] * SAMPLES);
        let rows = pixmap.data_mut().chunks_mut(stride).skip(top);
        for (row, owners) in rows.zip(kept.1.chunks((samples * SAMPLES).max(1))) {
            for (x, pixel) in row.chunks_mut(4).skip(left).take(size[0]).enumerate() {
                let mut sum = [0; 3];
                for sample in 0..SAMPLES * SAMPLES {
                    let owner = owners[sample / SAMPLES * samples + x * SAMPLES + sample % SAMPLES];
                    let colour =
                        colours.get(owner as usize).unwrap_or(if owner == NO_POLYGON { &WHITE } else { &LAND });
                    (0..3).for_each(|channel| sum[channel] += usize::from(colour[channel]));
                }
                pixel[..3].copy_from_slice(&sum.map(|sum| (sum / (SAMPLES * SAMPLES)) as u8));
            }
        }
    }
}
