//! A picture as the bytes of a file.

use crate::{Animation, Picture, raster, svg};
use std::io;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Svg,
    Gif,
}

impl Format {
    /// The format that the extension names, in any letter case.
    pub fn of(path: &Path) -> io::Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("svg") => Ok(Self::Svg),
            Some("gif") => Ok(Self::Gif),
            _ => Err(io::Error::new(io::ErrorKind::InvalidInput, "a picture's name must end in .png, .svg or .gif")),
        }
    }
}

impl Picture {
    /// The bytes of a file. `width` is in pixels; without it a PNG has twice the resolution of a screen.
    pub fn encode(&self, format: Format, width: Option<u32>) -> io::Result<Vec<u8>> {
        match format {
            Format::Png => raster::png(&raster::render(self, self.scale(width, 2.0))?),
            Format::Svg => svg::document(self, self.scale(width, 2.0)).map(String::into_bytes),
            Format::Gif => Animation::new(self, width, 1.0)?.finish(),
        }
    }
}
