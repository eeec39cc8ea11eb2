//! How far apart cells should be, over the globe. Lengths are in m.

use crate::error::{ensure, require_length};
use crate::{EARTH_RADIUS, Error, Raster, sphere};
use glam::DVec3;
use ndarray::Array2;

/// The finest of several requested spacings. Away from a fine region, the spacing grows at a limited rate.
#[derive(Clone, Debug)]
pub struct Spacing {
    coarsest: f64,
    growth: f64,
    maps: Vec<Raster>,
    /// The regions, each with the direction of its centre.
    regions: Vec<(DVec3, Region)>,
}

/// A disc of fine cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// The latitude and the longitude of the centre, in degrees.
    pub latitude: f64,
    pub longitude: f64,
    pub radius: f64,
    pub spacing: f64,
}

impl Spacing {
    /// With wider cells a sphere has too few of them to vary their size.
    pub const COARSEST: f64 = 2e6;
    /// Round-off moves a vertex by 10⁻¹⁶ (radius / spacing)² of the spacing.
    pub const FINEST: f64 = 100.0;
    /// Steeper changes leave no room for well-shaped cells.
    pub const STEEPEST_GROWTH: f64 = 0.15;

    /// `growth` is the largest share by which a cell may be wider than its neighbour.
    pub fn new(coarsest: f64, growth: f64) -> Result<Self, Error> {
        require_spacing("the spacing", coarsest)?;
        let (km, most) = (format!("{} km", coarsest / 1e3), Self::COARSEST / 1e3);
        ensure(coarsest <= Self::COARSEST, "the spacing", km, format!("at most {most} km where it varies"))?;
        let most = Self::STEEPEST_GROWTH;
        ensure(growth > 0.0 && growth <= most, "the growth", growth, format!("above 0 and at most {most}"))?;
        Ok(Self { coarsest, growth, maps: Vec::new(), regions: Vec::new() })
    }

    pub fn refine(&mut self, region: Region) -> Result<(), Error> {
        require_latitude(region.latitude)?;
        require_spacing("the region's spacing", region.spacing)?;
        require_length("the region's radius", region.radius)?;
        ensure(region.longitude.is_finite(), "the longitude", region.longitude, "finite")?;
        self.regions.push((sphere::point(region.latitude.to_radians(), region.longitude.to_radians()), region));
        Ok(())
    }

    /// Pairs of a latitude in degrees and a spacing, which is linear between them and constant beyond them.
    /// If no latitude is negative, the south mirrors the north.
    pub fn follow_latitudes(&mut self, pairs: &[(f64, f64)]) -> Result<(), Error> {
        for &(latitude, spacing) in pairs {
            require_latitude(latitude)?;
            require_spacing("the spacing", spacing)?;
        }
        let mut pairs = pairs.to_vec();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(southmost, _)) = pairs.first() else { return Ok(()) };
        let spacing = |latitude: f64| {
            let latitude = if southmost < 0.0 { latitude } else { latitude.abs() };
            let above = pairs.partition_point(|pair| pair.0 < latitude);
            let ((south, from), (north, to)) = (pairs[above.max(1) - 1], pairs[above.min(pairs.len() - 1)]);
            if north > south { from + (to - from) * (latitude - south) / (north - south) } else { to }
        };
        let latitudes = Vec::from_iter((-9000..=9000).map(|hundredths| f64::from(hundredths) / 100.0));
        let values = Array2::from_shape_fn((latitudes.len(), 2), |(row, _)| spacing(latitudes[row]) as f32);
        self.follow_map(Raster::new(latitudes, vec![0.0, 180.0], values))
    }

    /// Adds a map of spacings. A missing value stands for the coarsest spacing.
    pub fn follow_map(&mut self, mut map: Raster) -> Result<(), Error> {
        ensure(map.is_global(), "the map of spacings", "regional", "global")?;
        map.values.mapv_inplace(|spacing| spacing.min(self.coarsest as f32));
        map.values.iter().try_for_each(|&spacing| require_spacing("a spacing in the map", spacing.into()))?;
        limit_growth(&mut map, self.growth * EARTH_RADIUS);
        self.maps.push(map);
        Ok(())
    }

    /// The spacing in a direction from the Earth's centre, which is a unit vector.
    pub fn at(&self, point: DVec3) -> f64 {
        let in_regions = self.regions.iter().map(|(centre, region)| {
            region.spacing + self.growth * (EARTH_RADIUS * sphere::arc(*centre, point) - region.radius).max(0.0)
        });
        self.maps.iter().filter_map(|map| map.at(point)).chain(in_regions).fold(self.coarsest, f64::min)
    }
}

fn require_spacing(name: &'static str, metres: f64) -> Result<(), Error> {
    let least = Spacing::FINEST;
    ensure(
        (least..f64::INFINITY).contains(&metres),
        name,
        format_args!("{metres} m"),
        format_args!("at least {least} m"),
    )
}

fn require_latitude(degrees: f64) -> Result<(), Error> {
    ensure(degrees.abs() <= 90.0, "the latitude", degrees, "from -90 to 90")
}

/// Lowers values until none is more above a neighbour than `slope` times the angle between them. Diagonal neighbours
/// count too, so that the limit is nearly the same in all directions.
fn limit_growth(Raster { latitudes, values, .. }: &mut Raster, slope: f64) {
    let (rows, columns) = values.dim();
    let across = slope * std::f64::consts::TAU / columns as f64;
    let mut previous = 0;
    for row in (0..rows).chain((0..rows).rev()).cycle().take(4 * rows) {
        let east = across * libm::cos(latitudes[row].to_radians());
        let north = slope * (latitudes[row] - latitudes[previous]).abs().to_radians();
        let [east, north, diagonal] = [east, north, libm::hypot(east, north)].map(|rise| rise as f32);
        for column in 0..columns {
            let [before, after] = [columns - 1, 1].map(|step| values[[previous, (column + step) % columns]]);
            let limit = (values[[previous, column]] + north).min(before.min(after) + diagonal);
            values[[row, column]] = values[[row, column]].min(limit);
        }
        let mut limit = f32::INFINITY;
        for column in (0..2 * columns).chain((0..2 * columns).rev()) {
            let value = &mut values[[row, column % columns]];
            *value = value.min(limit);
            limit = *value + east;
        }
        previous = row;
    }
}
