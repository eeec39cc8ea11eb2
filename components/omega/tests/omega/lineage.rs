//! A job goes on only from its own ocean, on its own mesh and inputs.

use crate::folder::{Folder, ONE_STEP};
use crate::netcdf_file::{COASTAL, Format, NetCdf, SINGLE};
use crate::resume::{CONTINUE, VISCOUS};
use std::fs;

const BRANCH: &str = "TimeIntegration.StartType=Branch";
const NAMED: &str = "IOStreams.RestartRead={Filename: restart.nc}";

/// Each input stream has a file of its own.
const FILES: [&str; 4] = [
    "Tendencies.SfcStressForcingTendencyEnable=true",
    "IOStreams.Forcing={FreqUnits: OnStartup}",
    "IOStreams.InitialState={Filename: init.nc}",
    "IOStreams.InitialVertCoord={Filename: grid.nc}",
];

fn with<'a>(settings: &[&'a str]) -> Vec<&'a str> {
    [&FILES, settings].concat()
}

/// After a step, and then a change to one of its input files.
fn stopped(file: &str, change: impl Fn(&mut NetCdf)) -> Folder {
    let (folder, mut changed) = (Folder::holding(&COASTAL, Format::Cdf5), COASTAL.clone());
    ["forcing.nc", "init.nc", "grid.nc"].iter().for_each(|name| folder.write(name, folder.read("OmegaMesh.nc")));
    folder.run(&with(&[ONE_STEP]));
    change(&mut changed);
    changed.save(&folder.path(file), Format::Cdf5).unwrap();
    folder
}

#[test]
fn other_forcing_or_another_initial_state_is_refused_unless_the_job_branches() {
    for (file, variable, cause) in [
        ("init.nc", "Temperature", "another initial state than init.nc now holds"),
        ("forcing.nc", "SfcStressZonal", "another forcing SfcStressZonal"),
        ("OmegaMesh.nc", "fCell", "another Coriolis parameter"),
    ] {
        let folder = stopped(file, |input| input.variable(variable).values[0] *= 1.0001);
        assert!(folder.refusal_to_resume(&with(&[])).contains(&format!("{file} has changed")));
        assert!(folder.refusal(&with(&[CONTINUE])).contains(cause));
        fs::remove_file(folder.path("omega.journal")).unwrap();
        assert!(folder.refusal_to_resume(&with(&[])).contains(cause));
        folder.run(&with(&[BRANCH, ONE_STEP]));
        folder.run(&with(&[CONTINUE]));
    }
}

#[test]
fn a_finished_run_is_not_finished_for_another_initial_state() {
    let settings = with(&["IOStreams.RestartWrite.FreqUnits=Never", "IOStreams.History.Filename=whole.nc"]);
    let folder = stopped("init.nc", |_| {});
    folder.run(&settings);
    let mut warmer = COASTAL.clone();
    warmer.variable("Temperature").values[0] += 1.0;
    warmer.save(&folder.path("init.nc"), Format::Cdf5).unwrap();
    assert!(folder.resume(&settings).contains("init.nc has changed since that read it, so a new run begins"));
    assert_eq!(folder.steps_logged("omega.log"), 6);
}

#[test]
fn the_same_values_in_other_bytes_are_the_same_grid_and_a_missing_initial_state_is_not_missed() {
    let folder = stopped("grid.nc", |input| _ = input.variable("RefPseudoThickness").store_as(SINGLE));
    fs::remove_file(folder.path("init.nc")).unwrap();
    assert_eq!(folder.run(&with(&[CONTINUE])), "");
}

#[test]
fn no_job_starts_from_a_restart_of_another_grid_or_case_of_the_same_sizes() {
    let starts = [&[CONTINUE][..], &[BRANCH], &["TimeIntegration.StartType=Hybrid"], &[NAMED, CONTINUE]];
    let folder = stopped("grid.nc", |input| {
        let thickness = &mut input.variable("RefPseudoThickness").values;
        (thickness[0], thickness[1]) = (90.0, 110.0);
    });
    for start in starts {
        assert_eq!(
            folder.refusal(&with(start)),
            "error: restart.nc: this restart is of a run with another vertical grid\n"
        );
    }
    for (cases, cause) in [
        (["vmix_stable, Layers: 3", "vmix_unstable, Layers: 3"], "Case.Name was vmix_stable, and is now vmix_unstable"),
        (["inertial, Layers: 3, Resolution: 100 km", "inertial, Layers: 3, Resolution: 200 km"], "another mesh"),
    ] {
        let [first, second] = cases.map(|keys| format!("Case={{Name: {keys}}}"));
        let folder = Folder::after(&[&first, ONE_STEP]);
        for start in starts {
            let refusal = folder.refusal(&[&[&second[..]], start].concat());
            assert!(refusal.contains(cause), "{refusal}");
        }
        folder.run(&[&first, CONTINUE, "Eos.EosType=linear"]);
    }
}

#[test]
fn a_restart_without_our_attributes_continues_with_its_history() {
    let folder = Folder::after(&["TimeIntegration.RunDuration=60"]);
    for name in ["restart.nc", "history.nc"] {
        let mut file = NetCdf::load(&folder.path(name));
        file.attributes.retain(|name, _| name == "SimulationTime");
        file.save(&folder.path(name), Format::Cdf5).unwrap();
    }
    folder.run(&[CONTINUE, ONE_STEP]);
    folder.run(&[CONTINUE]);
    assert!(folder.records("history.nc") == Folder::after(&[]).records("history.nc"));
}

#[test]
fn no_file_joins_the_records_of_two_oceans() {
    let (folder, other) = (
        Folder::after(&["TimeIntegration.RunDuration=60"]),
        Folder::after(&[VISCOUS, "TimeIntegration.RunDuration=60"]),
    );
    folder.write("other.nc", other.read("restart.nc"));
    let refusal = folder.refusal(&["IOStreams.RestartRead={Filename: other.nc}"]);
    assert!(refusal.contains("history.nc: cannot append: its records are of another run"), "{refusal}");

    folder.run(&["TimeIntegration.StartTime=1-1-1_0:2:0"]);
    assert_eq!((folder.times("history.nc.old"), folder.times("history.nc")), (vec![60.0], vec![60.0]));
}

#[test]
fn a_file_knows_which_of_two_branches_has_added_to_it() {
    let [one, two] = [60, 120].map(|seconds| format!("TimeIntegration.RunDuration={seconds}"));
    let folder = Folder::after(&[&one]);
    folder.write("parent.nc", folder.read("restart.nc"));
    folder.run(&[CONTINUE, VISCOUS, &two]);
    folder.run(&["IOStreams.RestartRead={Filename: parent.nc}", "IOStreams.History.FreqUnits=Never", &two]);
    assert!(folder.refusal(&[NAMED]).contains("its records are of another run"));
    folder.run(&["IOStreams.RestartRead={Filename: parent.nc}"]);
    assert!(folder.records("history.nc") == Folder::after(&[]).records("history.nc"));
}

#[test]
fn the_restart_of_a_run_that_has_been_begun_anew_with_other_settings_is_not_continued() {
    let folder = Folder::after(&["IOStreams.RestartWrite.FreqUnits=days", ONE_STEP]);
    let settings = ["IOStreams.RestartWrite.FreqUnits=days", VISCOUS, "TimeIntegration.RunDuration=60"];
    folder.run(&settings);
    assert!(folder.refusal(&[settings[0], VISCOUS, CONTINUE]).contains("omega.journal has written none"));
}

#[test]
fn a_lone_run_continues_into_new_files_with_more_friction_and_from_the_restart_that_its_pointer_is_given() {
    let every_minute = "IOStreams.RestartWrite={Filename: r.$m, FreqUnits: minutes}";
    let folder = Folder::after(&[every_minute]);
    folder.write("ocn.pointer", "r.01\n");
    let same_restarts = "IOStreams.RestartWrite={Filename: r.$m, FreqUnits: minutes, IfExists: replace}";
    folder.run(&[CONTINUE, VISCOUS, "IOStreams.History.Filename=second.nc", same_restarts]);
    assert_eq!(folder.times("second.nc"), [120.0, 180.0]);
}

#[test]
fn a_restart_that_the_config_names_is_read_with_the_default_streams_too() {
    let folder = Folder::after(&[ONE_STEP]);
    folder.write("omega.yml", "Omega: {TimeIntegration: {TimeStep: 30, RunDuration: 60}}");
    folder.write("ocn.pointer", "missing\n");
    for start in [&[][..], &[CONTINUE]] {
        folder.run(&[&["IOStreams.RestartRead.Filename=restart.nc"], start].concat());
        assert_eq!(folder.steps_logged("omega.log"), 1);
    }
}
