//! Omega's recorded times. `docs/benchmarks.md` says how they were measured.

use crate::workload::{Benchmark, Workload};
use exec_space::{DeviceKind, Precision, Space};
use omega_config::{Config, Ocean};
use serde::Deserialize;

const TIMES: &str = include_str!("../omega_times.json");

/// What decides which workloads suit a device, and which recorded machine is most like it.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hardware {
    pub gpu: bool,
    pub threads: usize,
    avx512: bool,
}

impl Hardware {
    pub fn of(space: &Space) -> Self {
        let (name, device) = (space.name(), space.assignment().map(|taken| &taken.device));
        let threads = match device {
            Some(device) => device.compute_units.map(|units| units as usize),
            None => name.split(' ').find_map(|word| word.parse().ok()),
        };
        let gpu = device.is_some_and(|device| device.kind == DeviceKind::Gpu);
        Self { gpu, threads: threads.unwrap_or(1), avx512: name.contains("AVX-512") }
    }
}

#[derive(Deserialize)]
struct Machine {
    machine: String,
    /// The least hardware that is compared with this machine. The first machine in the file that fits is taken.
    stands_for: Hardware,
    runs: Vec<Run>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Run {
    workload: Workload,
    size: Option<usize>,
    #[serde(default)]
    settings: Vec<String>,
    ms_per_step: f64,
}

/// The seconds of Omega's step for the same ocean and physics, and the machine that they were recorded on.
pub fn find(config: &Config, precision: Precision, own: Hardware) -> Option<(f64, String)> {
    let machines: Vec<Machine> = serde_json::from_str(TIMES).expect("the file of times is valid");
    let Machine { machine, runs, .. } = machines.into_iter().find(|Machine { stands_for: least, .. }| {
        own.gpu == least.gpu && own.threads >= least.threads && own.avx512 >= least.avx512
    })?;
    let is_same = |other: Config| {
        matches!((&config.ocean, &other.ocean), (Ocean::Workload(ours), Ocean::Workload(theirs)) if ours == theirs)
            && (&config.settings, &config.tracers) == (&other.settings, &other.tracers)
    };
    let run = runs.iter().find(|run| {
        precision == Precision::F64 && Benchmark::of(run.workload, run.size).config(&run.settings).is_ok_and(is_same)
    })?;
    Some((1e-3 * run.ms_per_step, machine))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_serves_only_its_own_run_on_like_hardware() {
        let find = |size, settings: &[&str], precision, hardware| {
            find(&Benchmark::of(Workload::Layered, Some(size)).with(settings).config(&[]).unwrap(), precision, hardware)
        };
        let gpu = Hardware { gpu: true, threads: 132, avx512: false };
        let [second, third] = ["2", "3"]
            .map(|order| find(512, &[&format!("Advection.HorzTracerFluxOrder={order}")], Precision::F64, gpu).unwrap());
        assert!(second.0 < third.0 && second.1 == third.1);
        assert_eq!(find(256, &[], Precision::F64, gpu), None);
        assert_eq!(find(512, &["Eos.EosType=linear"], Precision::F64, gpu), None);
        assert_eq!(find(512, &[], Precision::F32, gpu), None);

        let [one, three, many] = [1, 3, 64].map(|threads| {
            let hardware = Hardware::of(&Space::threads(Precision::F64, threads.try_into().ok()).unwrap());
            assert!(hardware.threads == threads && !hardware.gpu);
            find(128, &[], Precision::F64, hardware).unwrap().0
        });
        assert!(one > three && three > many);
    }
}
