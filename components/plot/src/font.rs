//! DejaVu Sans, which is compiled in so that no machine needs fonts.

use std::sync::LazyLock;
use tiny_skia::{Path, PathBuilder, Transform};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

pub const FAMILY: &str = "DejaVu Sans";

static FACE: LazyLock<Face> = LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("a TrueType font"));

/// The glyphs with the advance of each, in the font's units.
fn glyphs(words: &str) -> impl Iterator<Item = (GlyphId, f32)> {
    let glyphs = words.chars().map(|letter| FACE.glyph_index(letter).unwrap_or_default());
    glyphs.map(|glyph| (glyph, FACE.glyph_hor_advance(glyph).unwrap_or(0).into()))
}

pub fn width(words: &str, size: f64) -> f64 {
    f64::from(glyphs(words).map(|(_, advance)| advance).sum::<f32>()) * size / f64::from(FACE.units_per_em())
}

pub fn widest<'a>(lines: impl IntoIterator<Item = &'a String>, size: f64) -> f64 {
    lines.into_iter().map(|words| width(words, size)).fold(0.0, f64::max)
}

/// The outline of a text, from the start of its baseline and with y down.
pub fn outline(words: &str, size: f64) -> Option<Path> {
    let mut glyph_path = GlyphPath { path: PathBuilder::new(), left: 0.0 };
    for (glyph, advance) in glyphs(words) {
        FACE.outline_glyph(glyph, &mut glyph_path);
        glyph_path.left += advance;
    }
    let scale = size as f32 / f32::from(FACE.units_per_em());
    glyph_path.path.finish()?.transform(Transform::from_scale(scale, -scale))
}

struct GlyphPath {
    path: PathBuilder,
    left: f32,
}

impl OutlineBuilder for GlyphPath {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.left + x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.left + x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.left + x1, y1, self.left + x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(self.left + x1, y1, self.left + x2, y2, self.left + x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
