//! Animated GIFs. All frames share one palette, so a value keeps its colour throughout.

use crate::{Picture, Point, Rgb, raster};
use gif::{Encoder, Frame, Repeat};
use std::collections::HashMap;
use std::io;

/// The number of greys, for text, land and the background. The step between them is 17.
const GREYS: u8 = 16;

pub struct Animation {
    encoder: Encoder<Vec<u8>>,
    size: Point,
    scale: f64,
    /// The time between frames, in hundredths of a second.
    delay: u16,
    palette: Vec<Rgb>,
    nearest: HashMap<Rgb, u8>,
}

impl Animation {
    /// The first frame sets the size and the palette. `width` is in pixels.
    pub fn new(first: &Picture, width: Option<u32>, frames_per_second: f64) -> io::Result<Self> {
        let scale = first.scale(width, 1.0);
        let [width, height] = first.size.map(|length| u16::try_from((length * scale).round().max(1.0) as u64));
        let (width, height) = (width.map_err(io::Error::other)?, height.map_err(io::Error::other)?);

        let mut palette = Vec::from_iter((0..GREYS).map(|level| [17 * level; 3]));
        let (colours, room) = (&first.palette, 256 - palette.len());
        let count = colours.len().min(room);
        palette.extend((0..count).map(|slot| colours[slot * (colours.len() - 1) / (count - 1).max(1)]));

        let mut encoder = Encoder::new(Vec::new(), width, height, palette.as_flattened()).map_err(io::Error::other)?;
        encoder.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
        let delay = (100.0 / frames_per_second).round() as u16;
        let mut animation = Self { encoder, size: first.size, scale, delay, palette, nearest: HashMap::new() };
        animation.push(first).map(|()| animation)
    }

    pub fn push(&mut self, picture: &Picture) -> io::Result<()> {
        let pixmap = raster::render(&Picture { size: self.size, ..picture.clone() }, self.scale)?;
        let mut last = (self.palette[0], 0);
        let indices = Vec::from_iter(raster::colours(&pixmap).map(|colour| {
            if colour != last.0 {
                last = (colour, *self.nearest.entry(colour).or_insert_with(|| nearest(&self.palette, colour)));
            }
            last.1
        }));
        let frame = Frame::from_indexed_pixels(pixmap.width() as u16, pixmap.height() as u16, indices, None);
        self.encoder.write_frame(&Frame { delay: self.delay, ..frame }).map_err(io::Error::other)
    }

    /// The bytes of the file.
    pub fn finish(self) -> io::Result<Vec<u8>> {
        self.encoder.into_inner().map_err(io::Error::other)
    }
}

fn nearest(palette: &[Rgb], colour: Rgb) -> u8 {
    let distance = |other: &Rgb| (0..3).map(|c| u32::from(colour[c].abs_diff(other[c])).pow(2)).sum::<u32>();
    (0..=u8::MAX).zip(palette).min_by_key(|(_, other)| distance(other)).map_or(0, |(index, _)| index)
}
