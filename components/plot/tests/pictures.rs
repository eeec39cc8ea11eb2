//! Pictures are decoded again, and their pixels compared with the fields that they show.

use omega_mesh::{Mesh, generate};
use omega_plot::*;
use proptest::prelude::*;
use std::io::Cursor;

const LAND: [u8; 3] = [187; 3];

struct Image {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

impl Image {
    /// Inside the rule of the box: the rows and columns, left of the colour bar, that have colour.
    fn of_map(picture: &Picture) -> Self {
        let bytes = picture.encode(Format::Png, Some(500)).unwrap();
        let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        let rows = Vec::from_iter(bytes.as_chunks::<3>().0.chunks(width));
        let is_coloured = |[red, green, blue]: [u8; 3]| red.abs_diff(green).max(green.abs_diff(blue)) > 8;
        let has_colour = |&x: &usize| rows.iter().any(|row| is_coloured(row[x]));
        let columns = Vec::from_iter((0..width).skip_while(|x| !has_colour(x)).take_while(has_colour));
        let rows = rows.iter().map(|row| &row[columns[0]..][..columns.len()]);
        let pixels = rows.filter(|row| row.iter().copied().any(is_coloured)).flatten().copied().collect();
        Self { width: columns.len(), pixels }
    }

    /// At shares of the width and the height, from the bottom left.
    fn at(&self, x: f64, y: f64) -> [u8; 3] {
        let row = ((1.0 - y) * (self.pixels.len() / self.width) as f64) as usize;
        self.pixels[row * self.width + (x * self.width as f64) as usize]
    }

    /// The share of the colour bar.
    fn value(&self, x: f64, y: f64) -> f64 {
        let pixel = self.at(x, y);
        let distance = |&level: &u32| {
            let colour = Palette::Viridis.colour(f64::from(level) / 1000.0);
            (0..3).map(|channel| u32::from(colour[channel].abs_diff(pixel[channel]))).sum::<u32>()
        };
        f64::from((0..=1000).min_by_key(distance).unwrap()) / 1000.0
    }

    fn count(&self, colour: [u8; 3]) -> f64 {
        self.pixels.iter().filter(|&&pixel| pixel == colour).count() as f64
    }
}

fn cells(mesh: &Mesh) -> impl Iterator<Item = (usize, impl Iterator<Item = [f64; 3]>)> + Clone {
    let points = &mesh.vertices.points;
    let corner = |vertex: &omega_mesh::Id<_>| [&points.x, &points.y, &points.z].map(|axis| axis[vertex.index()]);
    mesh.cells.vertices.rows().map(move |row| row.iter().map(corner)).enumerate()
}

fn unit_colours() -> Colours {
    Colours::fitted("", [0.0, 1.0])
}

fn cases(cases: u32) -> ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn a_sphere_has_its_values_in_place_at_any_seam_and_at_the_poles(west in -360.0..360.0) {
        let mesh = generate::icosahedral(4, 1.0).unwrap();
        let field = |[x, y, z]: [f64; 3]| 0.5 + 0.3 * x + 0.2 * y + 0.3 * z;
        let values = Vec::from_iter(mesh.cells.points.positions().map(|point| field(point.to_array())));
        let map = Map::sphere(Projection::LonLat([[west, west + 360.0], [-90.0, 90.0]]), cells(&mesh));
        let image = Image::of_map(&map.draw("", &values, &unit_colours()));
        prop_assert_eq!(image.count(LAND), 0.0);
        for (x, y) in [0.006, 0.3, 0.5, 0.994].into_iter().flat_map(|x| [0.012, 0.2, 0.5, 0.988].map(|y| (x, y))) {
            let [longitude, latitude] = [west + 360.0 * x, 180.0 * y - 90.0].map(f64::to_radians);
            let exact = field([latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin()]);
            prop_assert!((image.value(x, y) - exact).abs() < 0.04, "at {x}, {y}");
        }
    }

    /// The six polygons of a cube have corners and sides at the poles as well as around them.
    #[test]
    fn large_polygons_cover_the_sphere(centre in -180.0..180.0, tilt in prop::sample::select(vec![0.0, 0.25, 0.304])) {
        let (sine, cosine) = f64::sin_cos(tilt * std::f64::consts::PI);
        let faces = (0..6).map(|face| {
            let corners = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].map(|[a, b]| {
                let mut corner = [a, b, if face < 3 { 1.0 } else { -1.0 }];
                corner.rotate_left(face % 3);
                [cosine * corner[0] - sine * corner[2], corner[1], sine * corner[0] + cosine * corner[2]]
            });
            (face, corners)
        });
        let map = Map::sphere(Projection::LonLat([[centre - 180.0, centre + 180.0], [-90.0, 90.0]]), faces);
        prop_assert_eq!(Image::of_map(&map.draw("", &[0.5; 6], &unit_colours())).count(LAND), 0.0);
    }

    #[test]
    fn any_numbers_can_be_drawn(points in prop::collection::vec([prop::num::f64::ANY; 2], 0..4)) {
        for axis in [Axis::linear(""), Axis::log("")] {
            let chart = Chart::new("", axis.clone(), axis).with(Series::marked_line("", points.clone()));
            let text = String::from_utf8(chart.with_slope("", 2.0).draw().encode(Format::Svg, None)?)?;
            prop_assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
        }
    }
}

#[test]
fn equal_earth_keeps_areas() {
    let mesh = generate::icosahedral(4, 1.0).unwrap();
    let values = Vec::from_iter(mesh.cells.points.z.iter().map(|&z| f64::from(z > 0.5)));
    let image =
        Image::of_map(&Map::sphere(Projection::EqualEarth(20.0), cells(&mesh)).draw("", &values, &unit_colours()));
    let [rest, cap] = [0.0, 1.0].map(|share| image.count(Palette::Viridis.colour(share)));
    assert!((cap / (cap + rest) - 0.25).abs() < 0.02, "{cap} and {rest}");
}

/// Eight squares of 1 km in a period, of which the last straddles the seam.
fn ring() -> Map {
    let square = |i: usize| [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[x, y]| [((i + x) % 8) as f64 + 0.5, y as f64, 0.0]);
    Map::plane([Some(8e3), None], None, (0..8).map(|i| (i, square(i).map(|corner| corner.map(|km| 1e3 * km)))))
}

#[test]
fn a_polygon_across_a_periodic_seam_shows_at_both_ends() {
    let values = Vec::from_iter((0..8).map(|i| f64::from(i) / 7.0));
    let image = Image::of_map(&ring().draw("", &values, &unit_colours()));
    for (km, square) in [(0.2, 7), (1.0, 0), (4.0, 3), (7.8, 7)] {
        assert!((image.value(km / 8.0, 0.5) - values[square]).abs() < 0.01, "at {km} km");
    }
}

#[test]
fn a_line_crosses_polygons_in_order_even_along_their_sides() {
    for y in [0.0, 0.5, 1.0] {
        let crossings = ring().crossings([[0.0, y], [8.0, y]]);
        let ends = Vec::from_iter(crossings.iter().map(|crossing| (crossing.owner, 16.0 * crossing.span[1])));
        assert_eq!(ends[..3], [(7, 1.0), (0, 3.0), (1, 5.0)]);
        assert_eq!(ends[8..], [(7, 16.0)]);
    }
}

#[test]
fn a_section_has_layers_at_their_heights_and_land_below() {
    let columns = [
        Column { span: [0.0, 1.0], interfaces: vec![0.0, -20.0, -100.0] },
        Column { span: [1.0, 2.0], interfaces: vec![0.0, -20.0, f64::NAN] },
    ];
    let section = Map::section(Axis::linear(""), Some([-100.0, 0.0]), &columns);
    let image = Image::of_map(&section.draw("", &[0.9, 0.1, 0.6, f64::NAN], &unit_colours()));
    for (x, y, value) in [(0.25, 0.83, 0.9), (0.25, 0.77, 0.1), (0.75, 0.83, 0.6)] {
        assert!((image.value(x, y) - value).abs() < 0.01, "at {x}, {y}");
    }
    assert_eq!(image.at(0.75, 0.77), LAND);
}

fn texts(chart: Chart) -> Vec<String> {
    let document = String::from_utf8(chart.draw().encode(Format::Svg, None).unwrap()).unwrap();
    document.lines().filter_map(|line| Some(line.strip_suffix("</text>")?.split_once('>')?.1.into())).collect()
}

#[test]
fn ticks_with_their_label_give_the_value() {
    let labels = |axis, low, high| {
        let chart = Chart::new("", axis, Axis::linear("")).with(Series::line("", [[low, 0.0], [high, 0.0]]));
        let texts = texts(chart);
        format!("{} {} {}", texts[0], texts[1], texts[texts.len() - 2])
    };
    assert_eq!(labels(Axis::linear("u"), -0.3, 0.3), "−0.3 −0.2 u");
    assert_eq!(labels(Axis::linear("ζ"), 0.0, 3e-5), "0.0 0.5 ζ  [×10⁻⁵]");
    assert_eq!(labels(Axis::linear("S"), 35.0, 35.0 + 6e-9), "0 1 S − 35  [×10⁻⁹]");
    assert_eq!(labels(Axis::log("e"), 1e-8, 1e-4), "10⁻⁸ 10⁻⁷ e");
    assert_eq!(labels(Axis::longitude(), 120.0, 300.0), "120°E 150°E Longitude");
    assert_eq!(with_units("Stress", "N m^{-2}"), "Stress (N m⁻²)");
}

#[test]
fn markup_in_a_title_stays_text() {
    let chart = Chart::new("<script>a & b\u{1}</script>", Axis::linear(""), Axis::linear(""));
    assert_eq!(texts(chart)[0], "&lt;script&gt;a &amp; b &lt;/script&gt;");
}

#[test]
fn frames_of_an_animation_keep_the_exact_colours() {
    let (map, colours) = (ring(), unit_colours());
    let mut animation = Animation::new(&map.draw("", &[0.0; 8], &colours), Some(300), 5.0).unwrap();
    animation.push(&map.draw("", &[1.0; 8], &colours)).unwrap();
    let mut decoder = gif::DecodeOptions::new().read_info(Cursor::new(animation.finish().unwrap())).unwrap();
    let palette = decoder.global_palette().unwrap().as_chunks::<3>().0.to_vec();
    for share in [0.0, 1.0] {
        let frame = decoder.read_next_frame().unwrap().unwrap();
        let middle = frame.buffer[usize::from(frame.height / 2) * 300 + 150];
        assert_eq!((frame.delay, palette[usize::from(middle)]), (20, Palette::Viridis.colour(share)));
    }
    assert!(decoder.read_next_frame().unwrap().is_none());
}
