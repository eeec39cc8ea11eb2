//! The estimate of memory, against what runs then take.

use crate::folder::{Folder, finish, peak_memory, stderr};
use omega::{Config, Device, Log, Precision, Ranks, Simulation};
use std::process::{Command, Stdio};

const SPLIT: &str = "TimeIntegration.TimeStepper=SplitExplicitRK2";
const BOUNDED: &str = "Advection={HorzTracerFluxOrder: 3, HorzTracerFluxLimiterEnable: true}";
const TWO_STEPS: &str = "Omega: {TimeIntegration: {TimeStep: 10, RunDuration: 20}}";

#[test]
fn the_arrays_of_a_space_are_foreseen() {
    let folder = Folder::new();
    let output =
        |keys: &str| format!("IOStreams.Out={{Filename: {:?}, IfExists: replace, {keys}}}", folder.path("out.nc"));
    let diagnostics = output("FreqUnits: OnShutdown, Contents: [Tracers, AuxState, NormalVelocityTend, VertDiff]");
    let means = output("Freq: 20, FreqUnits: seconds, TimeMean: true, Contents: [State, Tracers]");
    let implicit = "TimeIntegration.ModeSplitShare.BtrTimeStepper=Implicit";
    let cases: [(Precision, &[&str]); 6] = [
        (Precision::F64, &["Case={Name: tiny, Size: 40}"]),
        (Precision::F64, &["Case={Name: tiny, Size: 40}", "TimeIntegration.TimeStepper=RungeKutta4", &diagnostics]),
        (Precision::F32, &["Case={Name: tiny, Size: 40}", SPLIT, &means]),
        (Precision::F64, &["Case={Name: global_ocean, Subdivisions: 4, Layers: 9}", SPLIT, implicit, BOUNDED]),
        (Precision::F64, &["Case={Name: single, Size: 60}", SPLIT, implicit]),
        (Precision::F64, &["Case={Name: barotropic_gyre, Resolution: 20 km}", BOUNDED]),
    ];
    for (precision, settings) in cases {
        let overrides = Vec::from_iter(settings.iter().map(|&setting| setting.to_owned()));
        let (config, log) = (Config::parse("omega.yml", TWO_STEPS, &overrides).unwrap(), &mut Log::silent());
        let space = || Device::Cpu.open(precision, 1.try_into().ok()).unwrap();
        let foreseen = omega::check(&config, space(), &Ranks::default(), log).unwrap().memory.arrays;
        let mut simulation = Simulation::new(&config, space(), Default::default(), log).unwrap();
        simulation.model().totals().unwrap();
        simulation.finish(log).unwrap();
        let taken = simulation.model().space().peak_bytes() as f64;
        assert!((foreseen / taken - 1.0).abs() < 0.03, "{settings:?}: {foreseen} for {taken}");
    }
}

/// The most bytes that the process had resident, as of shortly before its end.
#[cfg(target_os = "linux")]
fn peak(command: &mut Command) -> f64 {
    let (mut child, mut peak) = (command.stdout(Stdio::null()).spawn().unwrap(), 0.0);
    while child.try_wait().unwrap().is_none() {
        peak = peak_memory(child.id()).map_or(peak, |kibibytes| 1024.0 * kibibytes as f64);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    assert!(child.wait().unwrap().success());
    peak
}

#[test]
#[cfg(target_os = "linux")]
fn the_peak_of_a_process_is_foreseen_and_a_check_takes_far_less() {
    let folder = Folder::new();
    folder.write("omega.yml", TWO_STEPS);
    let history = "IOStreams.History={Filename: out.nc, IfExists: replace, Freq: 10, FreqUnits: seconds, Contents: [Mesh, State, Tracers]}";
    for settings in [&["Case={Name: layered, Size: 90}", history][..], &["Case={Name: single, Size: 200}", SPLIT]] {
        let report = String::from_utf8(finish(&mut folder.check(settings), 0).stdout).unwrap();
        let (_, figure) = report.split_once(" MB needed").unwrap().0.rsplit_once(' ').unwrap();
        let (foreseen, taken) = (1e6 * figure.parse::<f64>().unwrap(), peak(&mut folder.omega(settings)));
        assert!((foreseen / taken - 1.0).abs() < 0.1, "{settings:?}: {foreseen} for {taken}");
        assert!(!settings.contains(&history) || peak(&mut folder.check(settings)) < 0.5 * taken);
    }
}

#[test]
fn a_run_too_large_for_the_host_is_refused_before_its_mesh_is_made() {
    let folder = Folder::new();
    for mut command in [Folder::omega, Folder::check].map(|verb| {
        verb(&folder, &["Case={Name: seamount, Resolution: 200 m, Layers: 10000}", "TimeIntegration.TimeStep=0.1"])
    }) {
        let message = stderr(&finish(&mut command, 3));
        assert!(message.starts_with("error: the run does not fit in the host's memory: "), "{message}");
        assert!(message.contains(" TB needed, ") && message.contains("; it would fit on "), "{message}");
    }
    let message = stderr(&finish(&mut folder.omega(&["Case={Name: single, Size: 4000000000}"]), 3));
    assert!(message.contains("; no number of ranks would fit, since the first needs "), "{message}");
}
