//! Pictures as pixels.

use crate::picture::{Anchor, DASHES, INK, Mark, Picture};
use crate::{Point, Rgb, font};
use std::io;
use tiny_skia::{Color, FillRule, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

const MAX_PIXELS: f64 = 1e8;

pub fn blank(size: Point, scale: f64) -> io::Result<Pixmap> {
    let [width, height] = size.map(|length| (length * scale).round().max(1.0));
    let pixmap = (width * height <= MAX_PIXELS).then(|| Pixmap::new(width as u32, height as u32)).flatten();
    let mut pixmap = pixmap.ok_or_else(|| io::Error::other(format!("{width} × {height} pixels are too many")))?;
    pixmap.fill(Color::WHITE);
    Ok(pixmap)
}

pub fn render(picture: &Picture, scale: f64) -> io::Result<Pixmap> {
    let mut pixmap = blank(picture.size, scale)?;
    for ([x, y], mark) in &picture.marks {
        let place = Transform::from_scale(scale as f32, scale as f32).pre_translate(*x as f32, *y as f32);
        let mut fill = |path: Option<Path>, colour, place| {
            path.inspect(|path| pixmap.fill_path(path, &paint(colour), FillRule::Winding, place, None));
        };
        match mark {
            Mark::Area { corners, colour } => fill(path(corners), *colour, place),
            Mark::Text(text) => {
                let before = match text.anchor {
                    Anchor::Start => 0.0,
                    Anchor::Middle => 0.5,
                    Anchor::End => 1.0,
                };
                let turned = place.pre_rotate(if text.reads_upward { -90.0 } else { 0.0 });
                let start = turned.pre_translate(-before * font::width(&text.words, text.size) as f32, 0.0);
                fill(font::outline(&text.words, text.size), INK, start);
            }
            Mark::Line { points, pen } => {
                let dash = StrokeDash::new(DASHES.into(), 0.0).filter(|_| pen.is_dashed);
                let stroke = Stroke { width: pen.width as f32, line_join: LineJoin::Round, dash, ..Stroke::default() };
                path(points).inspect(|path| pixmap.stroke_path(path, &paint(pen.colour), &stroke, place, None));
            }
            Mark::Tiles { size, tiles, colours } => {
                let [left, top, right, bottom] =
                    [*x, *y, x + size[0], y + size[1]].map(|length| (length * scale).round() as usize);
                tiles.paint(colours, &mut pixmap, [left, top], [right - left, bottom - top]);
            }
        }
    }
    Ok(pixmap)
}

fn paint(colour: Rgb) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(colour[0], colour[1], colour[2], u8::MAX);
    paint
}

fn path(points: &[Point]) -> Option<Path> {
    let (mut path, ([x, y], rest)) = (PathBuilder::new(), points.split_first()?);
    path.move_to(*x as f32, *y as f32);
    rest.iter().for_each(|&[x, y]| path.line_to(x as f32, y as f32));
    path.finish()
}

/// Every pixel is opaque, so its colour is not premultiplied.
pub fn colours(pixmap: &Pixmap) -> impl Iterator<Item = Rgb> {
    pixmap.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()])
}

pub fn png(pixmap: &Pixmap) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(Vec::from_iter(colours(pixmap)).as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
