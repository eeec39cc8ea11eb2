//! Pictures as SVG, in which text stays text.

use crate::picture::{Anchor, DASHES, INK, Mark, Picture};
use crate::tiles::{LAND, Tiles};
use crate::{Point, Rgb, font, raster};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::collections::BTreeMap;
use std::io;

/// About 25,000 cells and 2 MB. More polygons than that become an embedded image.
const MAX_CORNERS: usize = 150_000;

/// `scale` is the resolution of embedded images.
pub fn document(picture: &Picture, scale: f64) -> io::Result<String> {
    let [width, height] = picture.size.map(f64::ceil);
    let mut text = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink' width='{width}' \
         height='{height}' viewBox='0 0 {width} {height}' font-family='{}, Verdana, sans-serif' fill='{}' \
         stroke-linejoin='round'>\n<rect width='{width}' height='{height}' fill='#ffffff'/>\n",
        font::FAMILY,
        hex(INK)
    );
    for (origin, mark) in &picture.marks {
        text += &element(*origin, mark, scale)?;
    }
    Ok(text + "</svg>\n")
}

fn element(origin: Point, mark: &Mark, scale: f64) -> io::Result<String> {
    let [x, y] = origin;
    Ok(match mark {
        Mark::Line { points, pen } => {
            let (steps, colour, width) = (steps(origin, points.iter().copied()), hex(pen.colour), pen.width);
            let dash = if pen.is_dashed { &format!(" stroke-dasharray='{} {}'", DASHES[0], DASHES[1]) } else { "" };
            format!("<path d='{steps}' fill='none' stroke='{colour}' stroke-width='{width}'{dash}/>\n")
        }
        Mark::Area { corners, colour } => {
            format!("<path d='{}Z' fill='{}'/>\n", steps(origin, corners.iter().copied()), hex(*colour))
        }
        Mark::Text(text) => {
            let anchor = match text.anchor {
                Anchor::Start => "start",
                Anchor::Middle => "middle",
                Anchor::End => "end",
            };
            let (size, turn) = (text.size, if text.reads_upward { " rotate(-90)" } else { "" });
            let words = text.words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            let place = format!("translate({x:.2} {y:.2}){turn}");
            format!("<text transform='{place}' font-size='{size:.1}' text-anchor='{anchor}'>{words}</text>\n")
        }
        Mark::Tiles { size, tiles, colours } if tiles.corners.len() <= MAX_CORNERS => {
            polygons(origin, *size, tiles, colours)
        }
        Mark::Tiles { size: size @ [width, height], tiles, colours } => {
            let mut pixmap = raster::blank(*size, scale)?;
            let pixels = [pixmap.width() as usize, pixmap.height() as usize];
            tiles.paint(colours, &mut pixmap, [0, 0], pixels);
            format!(
                "<image x='{x:.2}' y='{y:.2}' width='{width:.2}' height='{height:.2}' preserveAspectRatio='none' \
                 xlink:href='data:image/png;base64,{}'/>\n",
                BASE64_STANDARD.encode(raster::png(&pixmap)?)
            )
        }
    })
}

/// One path for each colour, with land beneath the rest. Its stroke hides the seams that smoothing leaves.
fn polygons(origin: Point, [width, height]: Point, tiles: &Tiles, colours: &[Rgb]) -> String {
    let mut paths = BTreeMap::<_, String>::new();
    for (owner, corners) in tiles.polygons() {
        let colour = colours.get(owner).copied();
        let corners = corners.iter().map(|&[x, y]| [f64::from(x) * width, f64::from(y) * height]);
        *paths.entry(colour).or_default() += &(steps(origin, corners) + "Z");
    }
    let path = |(colour, steps): (Option<Rgb>, String)| {
        format!("<path d='{steps}' fill='{0}' stroke='{0}' stroke-width='0.5'/>\n", hex(colour.unwrap_or(LAND)))
    };
    paths.into_iter().map(path).collect()
}

fn steps([left, top]: Point, points: impl Iterator<Item = Point>) -> String {
    format!("M{}", Vec::from_iter(points.map(|[x, y]| format!("{:.2} {:.2}", left + x, top + y))).join(" "))
}

fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
