//! The times of Omega's fastest build (develop of 2026-08-07, double precision). The manual gives their method.

use crate::Workload::{self, Layered, Single, Stacked, Tiny};
use crate::trial::{FORWARD_BACKWARD, THIRD_ORDER, Trial};
use exec_space::{DeviceKind, Precision, Space};
use omega_config::Ocean;
use omega_driver::Config;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hardware {
    Gpu,
    Cpu { cores: usize, has_avx512: bool },
}

impl Hardware {
    pub fn of(space: &Space) -> Self {
        let name = space.name();
        let cores = match space.assignment().map(|taken| &taken.device) {
            Some(device) if device.kind == DeviceKind::Gpu => return Self::Gpu,
            Some(device) => device.compute_units.map(|units| units as usize),
            None => name.split(' ').find_map(|word| word.parse().ok()),
        };
        Self::Cpu { cores: cores.unwrap_or(1), has_avx512: name.contains("AVX-512") }
    }

    /// The recorded machine that is most like this one.
    fn nearest(self) -> Machine {
        match self {
            Self::Gpu => H100,
            Self::Cpu { cores: 1, has_avx512: true } => XEON_CORE,
            Self::Cpu { cores: 1, has_avx512: false } => EPYC_CORE,
            Self::Cpu { cores: ..6, .. } => EPYC,
            Self::Cpu { .. } => XEON,
        }
    }
}

/// What Omega takes for the same run.
#[derive(Clone, Debug)]
pub struct Yardstick {
    /// For a step.
    pub seconds: f64,
    pub source: String,
}

struct Machine {
    name: &'static str,
    /// In GB/s, the middle of the recorded range. Without it the times are absolute.
    triad: Option<f64>,
    /// The workload, its size, its settings, and the ms for a step.
    times: &'static [(Workload, Option<usize>, &'static [&'static str], f64)],
}

const H100: Machine = Machine {
    name: "an H100",
    triad: None,
    times: &[
        (Layered, Some(512), &[], 124.6),
        (Layered, Some(512), &[THIRD_ORDER], 137.5),
        (Layered, Some(512), &[FORWARD_BACKWARD], 38.7),
        (Stacked, Some(512), &[], 229.4),
        (Layered, None, &[], 9.73),
        (Stacked, None, &[], 16.15),
        (Tiny, None, &[], 2.35),
        (Single, None, &[], 9.04),
    ],
};
/// Of layered 512 on the H100: the device's peak for each cell and layer, and the time before the first step.
pub const H100_BYTES: f64 = 850.0;
pub const H100_STARTUP_SECONDS: f64 = 33.0;

const XEON: Machine = Machine {
    name: "16 Xeon cores",
    triad: Some(93.5),
    times: &[(Layered, None, &[], 156.0), (Stacked, None, &[], 264.0)],
};
const XEON_CORE: Machine = Machine {
    name: "one Xeon core",
    triad: Some(11.5),
    times: &[
        (Layered, None, &[], 1472.0),
        (Stacked, None, &[], 2396.0),
        (Tiny, None, &[], 21.5),
        (Single, None, &[], 161.0),
    ],
};
const EPYC: Machine = Machine {
    name: "2 EPYC cores",
    triad: Some(28.5),
    times: &[
        (Layered, None, &[], 1107.0),
        (Stacked, None, &[], 1631.0),
        (Tiny, None, &[], 16.5),
        (Single, None, &[], 108.0),
    ],
};
const EPYC_CORE: Machine = Machine {
    name: "one EPYC core",
    triad: Some(19.0),
    times: &[
        (Layered, None, &[], 1767.0),
        (Stacked, None, &[], 2352.0),
        (Tiny, None, &[], 24.8),
        (Single, None, &[], 186.0),
    ],
};

/// The record of the same ocean with the same physics, if there is one. `triad` is this machine's, in GB/s.
pub fn find(config: &Config, precision: Precision, hardware: Hardware, triad: f64) -> Option<Yardstick> {
    let Machine { name, triad: their_triad, times } = hardware.nearest();
    let is_alike = |other: Config| {
        matches!((&config.ocean, &other.ocean), (Ocean::Workload(ours), Ocean::Workload(theirs)) if ours == theirs)
            && (&config.settings, &config.tracers) == (&other.settings, &other.tracers)
    };
    let (.., milliseconds) = times.iter().find(|&&(workload, size, settings, _)| {
        precision == Precision::F64 && Trial::of(workload, size).with(settings).config(&[]).is_ok_and(is_alike)
    })?;
    let (factor, manner) = match their_triad {
        Some(theirs) => (theirs / triad, format!("scaled by its triad of {theirs} GB/s")),
        None => (1.0, "not scaled".into()),
    };
    Some(Yardstick { seconds: 1e-3 * milliseconds * factor, source: format!("recorded on {name}, {manner}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_serves_only_its_own_run() {
        let seconds = |size, settings: &[&str], hardware| {
            let config = Trial::of(Layered, Some(size)).with(settings).config(&[]).unwrap();
            find(&config, Precision::F64, hardware, 187.0).map(|record| (1e4 * record.seconds).round() / 1e4)
        };
        assert_eq!(seconds(512, &[], Hardware::Gpu), Some(0.1246));
        assert_eq!(seconds(512, &[THIRD_ORDER], Hardware::Gpu), Some(0.1375));
        assert_eq!(seconds(256, &[], Hardware::Gpu), None);
        assert_eq!(seconds(512, &["Eos.EosType=linear"], Hardware::Gpu), None);
        // Twice the Xeon's triad halves its time.
        assert_eq!(seconds(128, &[], Hardware::Cpu { cores: 16, has_avx512: true }), Some(0.078));
    }

    #[test]
    fn the_threads_of_a_space_are_counted() {
        let space = Space::threads(Precision::F64, 3.try_into().ok()).unwrap();
        assert!(matches!(Hardware::of(&space), Hardware::Cpu { cores: 3, .. }));
    }
}
