//! The speeds that the density of a state gives to waves and currents.

use crate::{Eos, GRAVITY, Input, REFERENCE_DENSITY, SALINITY, TEMPERATURE};
use ndarray::Array2;

/// The number of depths at which columns are compared.
pub const LEVELS: usize = 24;

/// The least and the greatest buoyancy at each of the [`LEVELS`], in m/s².
pub type Ranges = [[f64; 2]; LEVELS];

pub const NO_RANGES: Ranges = [[f64::INFINITY, f64::NEG_INFINITY]; LEVELS];

/// Θ and S.
pub fn water(Input { state, .. }: &Input) -> [Option<&Array2<f64>>; 2] {
    [TEMPERATURE, SALINITY].map(|name| state.tracer_position(name).map(|n| &state.tracers[n].values))
}

/// The depth at this position among the levels, in an ocean `deepest` deep. They crowd towards the surface.
fn level_depth(position: f64, deepest: f64) -> f64 {
    deepest * (position / LEVELS as f64).powi(2)
}

/// ½ √(g′H), the speed of the fronts of a lock exchange (Benjamin 1968), in m/s. Here g′H is the integral over depth of
/// the buoyancy between the lightest water of a level and the densest that is there or can sink there from above.
pub fn exchange_speed(ranges: &Ranges, deepest: f64) -> f64 {
    let (mut densest, mut integral) = (f64::INFINITY, 0.0);
    for (&[least, greatest], level) in ranges.iter().zip(0..) {
        let height = level_depth(f64::from(level + 1), deepest) - level_depth(f64::from(level), deepest);
        densest = densest.min(least);
        integral += (greatest - densest).max(0.0) * height;
    }
    0.5 * integral.sqrt()
}

pub struct Stratification<'a> {
    input: &'a Input,
    temperature: &'a Array2<f64>,
    salinity: &'a Array2<f64>,
    /// The change of buoyancy with Θ and with S, by depth and temperature. The equation of state itself, at every
    /// interface, would slow the start of a large run.
    slopes: Array2<[f64; 2]>,
}

impl<'a> Stratification<'a> {
    /// The bin widths of the table of slopes: depth in m and temperature in °C.
    const BINS: [f64; 2] = [500.0, 1.0];
    const COLDEST: f64 = -3.0;
    /// The temperature about which the buoyancy at the surface is linearised, to compare water of any depth.
    const TYPICAL: f64 = 10.0;

    /// `None` if the density is the same everywhere.
    pub fn new(input: &'a Input, eos: Eos) -> Option<Self> {
        let ([Some(temperature), Some(salinity)], false) = (water(input), eos == Eos::Constant) else { return None };
        let slopes = Array2::from_shape_fn((16, 40), |(row, column)| {
            let pressure = REFERENCE_DENSITY * GRAVITY * (row as f64 + 0.5) * Self::BINS[0];
            let temperature = Self::COLDEST + (column as f64 + 0.5) * Self::BINS[1];
            let buoyancy = |warmer: f64, saltier: f64| {
                GRAVITY * REFERENCE_DENSITY * eos.specific_volume_of(temperature + warmer, 35.0 + saltier, pressure)
            };
            [buoyancy(0.5, 0.0) - buoyancy(-0.5, 0.0), buoyancy(0.0, 0.5) - buoyancy(0.0, -0.5)]
        });
        Some(Self { input, temperature, salinity, slopes })
    }

    fn slopes(&self, depth: f64, temperature: f64) -> [f64; 2] {
        let [row, column] =
            [depth / Self::BINS[0], (temperature - Self::COLDEST) / Self::BINS[1]].map(|bin| bin as usize);
        self.slopes[[row.min(self.slopes.nrows() - 1), column.min(self.slopes.ncols() - 1)]]
    }

    /// The speed of the first baroclinic mode, in m/s. With the reduced gravity g′ of an interface at the depth z, the
    /// squared speeds are the eigenvalues of g′ⱼ zᵢ (H − zⱼ)/H, for zᵢ ≤ zⱼ. The trace of its square is Σ c⁴, whose
    /// fourth root is the speed itself for two layers, and 2% above it for a uniform N.
    pub fn internal_wave_speed(&self, cell: usize) -> f64 {
        let (temperature, salinity) = (self.temperature.row(cell), self.salinity.row(cell));
        let (wet, thickness) = (self.input.vertical.wet[cell].clone(), self.input.state.thickness.row(cell));
        let full: f64 = wet.clone().map(|layer| thickness[layer]).sum();
        let (mut depth, mut upper, mut trace) = (0.0, 0.0, 0.0);
        for below in wet.skip(1) {
            depth += thickness[below - 1];
            let [per_degree, per_salinity] = self.slopes(depth, 0.5 * (temperature[below - 1] + temperature[below]));
            let jump = per_degree * (temperature[below - 1] - temperature[below])
                + per_salinity * (salinity[below - 1] - salinity[below]);
            let (gravity, own) = (jump.max(0.0), jump.max(0.0) * depth * depth);
            trace += gravity * (1.0 - depth / full).powi(2) * (own + 2.0 * upper);
            upper += own;
        }
        trace.sqrt().sqrt()
    }

    /// Widens the `ranges` to the buoyancy of a column, at the levels that lie between the middles of its layers.
    pub fn widen(&self, ranges: &mut Ranges, cell: usize, deepest: f64) {
        let (Input { vertical, state, .. }, temperature, salinity) =
            (self.input, self.temperature.row(cell), self.salinity.row(cell));
        let (wet, thickness) = (vertical.wet[cell].clone(), state.thickness.row(cell));
        let mut levels = ranges
            .iter_mut()
            .zip(0..)
            .map(|(range, level)| (range, level_depth(f64::from(level) + 0.5, deepest)))
            .peekable();
        let [per_degree, per_salinity] = self.slopes(0.0, Self::TYPICAL);
        let of_layer = |layer: usize| per_degree * temperature[layer] + per_salinity * salinity[layer];
        let height: f64 = wet.clone().map(|layer| thickness[layer]).sum();
        let mut upper = vertical.bottom_depth[cell] - height + 0.5 * thickness[wet.start];
        while levels.next_if(|(_, depth)| *depth < upper).is_some() {}
        for below in wet.skip(1) {
            let lower = upper + 0.5 * (thickness[below - 1] + thickness[below]);
            while let Some((range, depth)) = levels.next_if(|(_, depth)| *depth < lower) {
                let share = (depth - upper) / (lower - upper);
                let buoyancy = (1.0 - share) * of_layer(below - 1) + share * of_layer(below);
                *range = [range[0].min(buoyancy), range[1].max(buoyancy)];
            }
            upper = lower;
        }
    }
}
