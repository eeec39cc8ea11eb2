//! The whole model with `--precision single`.

use crate::folder::{Folder, finish, test_device};

fn records(device: &str) -> Vec<Vec<u8>> {
    let folder = Folder::new();
    finish(folder.omega(&[]).args(["--precision", "single", "--device", device]), 0);
    folder.records("history.nc")
}

fn numbers(record: &[u8]) -> Vec<f64> {
    record.as_chunks().0.iter().map(|&bytes| f64::from_be_bytes(bytes)).collect()
}

#[test]
fn every_device_gives_the_same_bits_and_they_are_near_those_of_double() {
    let single = records("cpu");
    assert!(records(&test_device()) == single);
    let (single, double) = (numbers(&single[2]), numbers(&Folder::after(&[]).records("history.nc")[2]));
    assert!(single != double && single.iter().all(|&value| f64::from(value as f32) == value));
    // A height has the rounding error of the depth, about 0.1 mm. Thickness and velocity inherit that.
    let error = single.iter().zip(&double).map(|(single, double)| (single - double).abs()).max_by(f64::total_cmp);
    assert!(error.unwrap() < 2e-3, "{error:?}");
}

#[test]
fn a_restart_is_exact() {
    let folder = Folder::new();
    for setting in ["TimeIntegration.RunDuration=90", "TimeIntegration.StartType=Continue"] {
        finish(folder.omega(&[setting]).args(["--precision", "single"]), 0);
    }
    assert!(folder.records("history.nc") == records("cpu"));
}
