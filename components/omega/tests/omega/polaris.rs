//! The script that lays out a build folder for Polaris.

use crate::folder::{Folder, OMEGA, finish, stderr};
use std::fs;
use std::process::Output;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/polaris-build");

fn lay_out(folder: &Folder, build: &str, status: i32) -> Output {
    finish(folder.command(SCRIPT).args(["--binary", OMEGA, build]), status)
}

#[test]
fn the_build_folder_runs_as_omega_and_can_be_refreshed() {
    let folder = Folder::new();
    lay_out(&folder, "a/new build", 0);
    lay_out(&folder, "a/new build", 0);
    finish(&mut folder.command(folder.path("a/new build/src/omega.exe")), 0);
    assert_eq!(folder.times("history.nc").len(), 3);
}

#[test]
fn the_defaults_that_polaris_inherits_are_omegas() {
    let folder = Folder::new();
    lay_out(&folder, "build", 0);
    let [ours, omegas] = ["Omega:", &folder.text("build/configs/Default.yml")]
        .map(|text| omega::Config::parse("Default.yml", text, &[]).unwrap().resolved());
    let changed = ours.lines().zip(omegas.lines()).filter(|(ours, omegas)| ours != omegas).map(|(_, line)| line.trim());
    let expected = [
        "TimeStepper: Forward-Backward",
        "HorzTracerFluxLimiterEnable: false",
        "IfExists: replace",
        "IfExists: replace",
        "IfExists: append",
        "EndTime: 0001-07-31_00:00:00",
    ];
    assert_eq!(Vec::from_iter(changed), expected);
}

#[test]
fn the_work_of_others_is_left_alone() {
    let folder = Folder::new();
    let before = folder.files();
    assert!(stderr(&lay_out(&folder, ".", 1)).contains("did not put there"));
    assert!(stderr(&lay_out(&folder, "omega.yml", 1)).contains("not a folder"));
    assert!(stderr(&finish(folder.command(SCRIPT).args(["--binary", "omega.yml", "build"]), 1)).contains("executable"));
    assert!(folder.files() == before);

    lay_out(&folder, "build", 0);
    for name in ["build/src/omega.exe", "build/configs/Default.yml"] {
        folder.write(name, "changed");
        assert!(stderr(&lay_out(&folder, "build", 1)).contains(&format!("{name} has changed")));
        assert_eq!(folder.text(name), "changed");
        fs::remove_file(folder.path(name)).unwrap();
        lay_out(&folder, "build", 0);
    }
}
