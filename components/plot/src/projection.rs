//! From the sphere to the page. Angles are in degrees.

use crate::polygon::{Window, cut, sides, unwrapped};
use crate::{Point, Region};

type Vector = [f64; 3];

/// A side that spans more longitude or latitude than this is drawn as a curve.
const STEP: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Longitude and latitude as x and y, over a region. It may cross the dateline, as from 120 to 290.
    LonLat(Region),
    /// The whole sphere with true areas, about this longitude (Šavrič, Patterson and Jenny).
    EqualEarth(f64),
    /// The hemisphere that is seen from far above this longitude and latitude.
    Globe([f64; 2]),
}

impl Projection {
    pub const WORLD: Region = [[-180.0, 180.0], [-90.0, 90.0]];

    /// The longitudes and latitudes that it covers.
    pub(crate) fn domain(self) -> Region {
        match self {
            Self::LonLat(region) => region,
            Self::EqualEarth(centre) | Self::Globe([centre, _]) => [[centre - 180.0, centre + 180.0], [-90.0, 90.0]],
        }
    }

    /// `None` if the place is hidden.
    pub(crate) fn project(self, [longitude, latitude]: Point) -> Option<Point> {
        match self {
            Self::LonLat([[west, _], _]) => Some([west + (longitude - west).rem_euclid(360.0), latitude]),
            Self::EqualEarth(centre) => Some(equal_earth([unwrapped(longitude - centre, 0.0, 360.0), latitude])),
            Self::Globe(centre) => {
                let [x, y, depth] = view(centre).map(|axis| dot(axis, vector([longitude, latitude])));
                (depth >= 0.0).then_some([x, y])
            }
        }
    }

    pub(crate) fn outline(self) -> Vec<Point> {
        match self {
            Self::LonLat(region) => rectangle(region).into(),
            Self::EqualEarth(_) => curved(&rectangle(Self::WORLD)).map(equal_earth).collect(),
            Self::Globe(_) => (0..360).map(|angle| f64::from(angle).to_radians().sin_cos().into()).collect(),
        }
    }

    /// Calls `take` with each piece on the page of each polygon, whose sides are great circles.
    pub(crate) fn flatten(
        self,
        polygons: impl Iterator<Item = (usize, impl IntoIterator<Item = Vector>)>,
        mut take: impl FnMut(usize, &[Point]),
    ) {
        let mut window = Window::new(self.domain(), [Some(360.0), None]);
        let (mut corners, mut ring, mut flat) = (Vec::new(), Vec::new(), Vec::new());
        let axes = if let Self::Globe(centre) = self { Some(view(centre)) } else { None };
        for (owner, polygon) in polygons {
            corners.clear();
            corners.extend(polygon.into_iter().map(unit));
            if !corners.as_flattened().iter().all(|coordinate| coordinate.is_finite()) {
                continue;
            }
            if let Some(axes) = axes {
                corners.iter_mut().for_each(|corner| *corner = axes.map(|axis| dot(axis, *corner)));
                cut(&mut corners, |corner| corner[2]);
                flat.clear();
                for (from, to) in sides(&corners) {
                    let (from, to) = (unit(from), unit(to));
                    let steps = ((2.0 - 2.0 * dot(from, to)).sqrt().to_degrees() / STEP) as u32 + 1;
                    let points = (0..steps).map(|step| unit(between(from, to, f64::from(step) / f64::from(steps))));
                    flat.extend(points.map(|[x, y, _]| [x, y]));
                }
                take(owner, &flat);
                continue;
            }
            unroll(&corners, &mut ring);
            window.pieces(&ring, |piece| match self {
                Self::EqualEarth(centre) => {
                    flat.clear();
                    flat.extend(curved(piece).map(|[longitude, latitude]| equal_earth([longitude - centre, latitude])));
                    take(owner, &flat);
                }
                _ => take(owner, piece),
            });
        }
    }
}

pub(crate) fn rectangle([[left, right], [bottom, top]]: Region) -> [Point; 4] {
    [[left, bottom], [right, bottom], [right, top], [left, top]]
}

/// The polygon in longitude and latitude, with no jump at the dateline. One around a pole is closed along that pole.
fn unroll(corners: &[Vector], ring: &mut Vec<Point>) {
    ring.clear();
    ring.extend(corners.first().copied().map(angles));
    for (from, to) in sides(corners) {
        follow(from, to, ring, 14);
    }
    let (Some(&[first, latitude]), Some(&[last, _])) = (ring.first(), ring.last()) else { return };
    if (last - first).abs() > 180.0 {
        ring.extend([last, first].map(|longitude| [longitude, 90_f64.copysign(latitude)]));
    } else {
        ring.pop();
    }
}

/// Continues `ring` along the great circle, halving the way at most `depth` times.
fn follow(from: Vector, to: Vector, ring: &mut Vec<Point>, depth: u32) {
    let (last, [longitude, latitude]) = (ring[ring.len() - 1], angles(to));
    let longitude = unwrapped(longitude, last[0], 360.0);
    if depth > 0 && (longitude - last[0]).abs() > 2.0 * STEP {
        let middle = unit(between(from, to, 0.5));
        follow(from, middle, ring, depth - 1);
        follow(middle, to, ring, depth - 1);
    } else {
        ring.push([longitude, latitude]);
    }
}

/// The polygon with further corners along the sides that span much latitude.
fn curved(corners: &[Point]) -> impl Iterator<Item = Point> {
    sides(corners).flat_map(|(from, to)| {
        let steps = ((to[1] - from[1]).abs() / STEP) as u32 + 1;
        (0..steps).map(move |step| between(from, to, f64::from(step) / f64::from(steps)))
    })
}

/// y = A₁θ + A₂θ³ + A₃θ⁷ + A₄θ⁹ and x = λ cos θ / (m dy/dθ), with sin θ = m sin φ and m = √3/2.
fn equal_earth([longitude, latitude]: Point) -> Point {
    const A: [f64; 4] = [1.340264, -0.081106, 0.000893, 0.003796];
    let m = 0.75_f64.sqrt();
    let sine = m * latitude.to_radians().sin();
    let theta = sine.asin();
    let (square, sixth) = (theta * theta, theta.powi(6));
    let slope = A[0] + 3.0 * A[1] * square + sixth * (7.0 * A[2] + 9.0 * A[3] * square);
    let x = longitude.to_radians() * (1.0 - sine * sine).sqrt() / (m * slope);
    [x, theta * (A[0] + A[1] * square + sixth * (A[2] + A[3] * square))]
}

/// East, north and up at a place.
fn view([longitude, latitude]: Point) -> [Vector; 3] {
    [[longitude + 90.0, 0.0], [longitude, latitude + 90.0], [longitude, latitude]].map(vector)
}

fn vector(place: Point) -> Vector {
    let [(sin_longitude, cos_longitude), (sin_latitude, cos_latitude)] = place.map(|a| a.to_radians().sin_cos());
    [cos_latitude * cos_longitude, cos_latitude * sin_longitude, sin_latitude]
}

fn angles([x, y, z]: Vector) -> Point {
    [y.atan2(x).to_degrees(), z.clamp(-1.0, 1.0).asin().to_degrees()]
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn unit(vector: Vector) -> Vector {
    let scale = dot(vector, vector).sqrt().recip();
    vector.map(|component| component * scale)
}

fn between<const N: usize>(from: [f64; N], to: [f64; N], share: f64) -> [f64; N] {
    std::array::from_fn(|axis| from[axis] + share * (to[axis] - from[axis]))
}
