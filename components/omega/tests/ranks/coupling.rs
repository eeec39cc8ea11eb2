//! The example of a coupler, on several ranks and on one.

#[path = "../../examples/coupler.rs"]
#[allow(dead_code, reason = "its `main` starts MPI, which the test has done")]
mod example;

use crate::on_ranks;
use omega::{CoupledConfig, CoupledOcean, Coupling, Device, Imports, Interval, Log, Precision, Ranks, StartFrom};

fn couple(arguments: &[&str], ranks: &Ranks) -> String {
    let mut text = Vec::new();
    example::couple(&Vec::from_iter(arguments.iter().map(ToString::to_string)), ranks, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn the_example_gives_the_same_digits_and_restart_on_any_ranks_and_across_a_restart() {
    on_ranks(3, |ranks| {
        let folder = tempfile::tempdir().unwrap();
        std::env::set_current_dir(&ranks.share(folder.path().to_owned())[0]).unwrap();
        let shared = couple(&["2"], ranks) + &couple(&["3", "continue"], ranks);
        if ranks.is_root() {
            let restart = || std::fs::read("example.omega.r.1850-01-01_03.00.00").unwrap();
            let ends = |file: Vec<u8>| file[file.len() / 2..].to_vec();
            let of_ranks = restart();
            assert_eq!(couple(&["3"], &Ranks::default()), shared);
            assert_eq!(shared.lines().count(), 3);
            // The headers differ in the config that they hold.
            assert!(restart().ends_with(&ends(of_ranks)));
        }
    });
}

#[test]
fn all_ranks_refuse_the_import_that_is_bad_on_one() {
    on_ranks(2, |ranks| {
        let (calendar, interval) = (omega::Calendar::NoLeap, Interval::MINUTE);
        let start = calendar.parse("1-1-1").unwrap();
        let coupling =
            Coupling { calendar, start, stop: start + interval, interval, start_from: StartFrom::InitialState };
        let text = "Omega: {Case: {Name: tiny, Size: 6}, TimeIntegration: {TimeStep: 30}, IOStreams: {}}";
        let config = CoupledConfig::parse("test", text, &[], coupling).unwrap();
        let space = Device::Cpu.open(Precision::F64, 1.try_into().ok()).unwrap();
        let mut ocean = CoupledOcean::new(&config, space, ranks, Log::silent()).unwrap();
        let mut numbers = ranks.share(ocean.cells().numbers.clone()).concat();
        numbers.sort_unstable();
        assert_eq!(numbers, Vec::from_iter(1..=36));

        let stress = &Vec::from_iter(ocean.cells().numbers.iter().map(|&cell| if cell == 36 { f64::NAN } else { 0.1 }));
        let error = ocean.import(Imports { eastward_stress: stress, northward_stress: stress }).unwrap_err();
        assert_eq!(error.to_string(), "Foxx_taux is NaN at cell 36, which is wet");
        ocean.advance().unwrap();
    });
}
