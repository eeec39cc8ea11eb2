//! The markers of missing values that files use without declaring them.

use omega_physics::is_number;

/// The customary markers, each of which may have either sign.
#[rustfmt::skip]
const MARKERS: [f32; 26] = [
    9.0, 9.9, 9.99, 9.999, 99.0, 99.9, 99.99, 99.999, 999.0, 999.9, 999.99, 999.999, 8888.0, 9990.0, 9999.0, 9999.9,
    9999.99, 32767.0, 32768.0, 65535.0, 99999.0, 99999.9, 999999.0, 1e10, 1e20, 1e30,
];
/// A marker is more than this many times as frequent as the values beside it.
const PROMINENCE: usize = 10;
/// A marker of fewer than three digits must also fill this share of a map.
const SHARE: f64 = 0.01;
/// About how many values of a map are counted.
const SAMPLES: usize = 200_000;

/// Whether the value is one of those markers, in single or double precision. A quantity may take a small one by chance.
pub fn is_marker(value: f64) -> bool {
    MARKERS.contains(&(value.abs() as f32))
}

/// Whether it is a marker that no field of a state takes by chance.
pub fn is_certain_marker(value: f64) -> bool {
    (value <= -999.0 || value >= 1e10) && is_marker(value)
}

/// Tells a marker from a value of a map that happens to equal one, by how often each occurs.
pub struct MarkerSample {
    stride: usize,
    /// How many values are passed over before the next sample.
    skipped: usize,
    samples: Vec<f32>,
}

impl MarkerSample {
    /// An empty sample for a map of so many values.
    pub fn new(size: usize) -> Self {
        Self { stride: (size / SAMPLES) | 1, skipped: 0, samples: Vec::new() }
    }

    /// Takes the next values of the map, in the file's unit.
    pub fn add(&mut self, values: &[f64]) {
        let samples = values.iter().skip(self.skipped).step_by(self.stride).filter(|&&value| is_number(value));
        self.samples.extend(samples.map(|&value| value as f32));
        self.skipped = (self.skipped + self.stride - values.len() % self.stride) % self.stride;
    }

    /// Refuses a marker that stands out, unless it `is_harmless` to take it for a value.
    pub fn check(&self, is_harmless: impl Fn(f64) -> bool) -> Result<(), String> {
        let (Self { samples, .. }, total) = (self, self.samples.len());
        for marker in MARKERS.into_iter().flat_map(|size| [-size, size]).filter(|&it| !is_harmless(it.into())) {
            let count = samples.iter().filter(|&&value| value == marker).count();
            let (share, reach) = (count as f64 / total as f64, (0.005 * marker.abs()).max(1.5));
            let near = || samples.iter().filter(|&&value| value != marker && (value - marker).abs() <= reach).count();
            let is_frequent = count > PROMINENCE && (marker.abs() >= 999.0 || share > SHARE);
            if is_frequent && count < total && count > PROMINENCE * near() {
                return Err(format!(
                    "{:.1}% of its values are {marker}; if that marks a missing value, make it the attribute missing_value",
                    100.0 * share
                ));
            }
        }
        Ok(())
    }
}
