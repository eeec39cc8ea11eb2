//! No run replaces a file of another, or the restart that it starts from, unless its config says `replace`.

use crate::folder::{Folder, finish, stderr};
use crate::resume::{CONTINUE, VISCOUS};
use std::fs;

/// The default streams, with a record each minute and a restart every second one.
const DEFAULT_STREAMS: [&str; 5] = [
    "TimeIntegration={TimeStep: 30, RunDuration: 120}",
    "IOStreams.History.FreqUnits=minutes",
    "IOStreams.RestartWrite.Freq=2",
    "IOStreams.RestartWrite.FreqUnits=minutes",
    "Analysis.GlobalStats={Enable: true, SnapshotPeriod: [2Minutes], ReductionPeriod: []}",
];
const FILES: [&str; 4] = [
    "global.stats_2MinutesInstants.0001",
    "ocn.hist.0001-01-01_00.01.00",
    "ocn.hist.0001-01-01_00.02.00",
    "ocn.restart.0001-01-01_00.02.00",
];

fn with<'a>(settings: &[&'a str]) -> Vec<&'a str> {
    [&DEFAULT_STREAMS, settings].concat()
}

fn after_run_of(config: &str, settings: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.write("omega.yml", config);
    folder.run(&with(settings));
    folder
}

fn old_files(folder: &Folder) -> Vec<String> {
    folder.names().into_iter().filter(|name| name.contains(".old")).collect()
}

#[test]
fn an_edited_config_keeps_the_files_of_its_last_run_and_a_repeated_one_needs_no_copies() {
    let resolved = after_run_of("Omega:", &[]).text("omega.resolved.yml");
    for config in ["Omega:", include_str!("../../../../configs/Default.yml"), &resolved] {
        let folder = after_run_of(config, &[]);
        let first = FILES.map(|name| folder.read(name));
        assert_eq!(folder.run(&with(&[])), "");
        assert_eq!(old_files(&folder), [""; 0]);

        folder.run(&with(&[VISCOUS]));
        assert!(FILES.map(|name| folder.read(&format!("{name}.old"))) == first);
        let alone = after_run_of(config, &[VISCOUS]);
        assert!(FILES.iter().all(|name| folder.read(name) == alone.read(name)));
    }
}

#[test]
fn another_config_is_refused_unless_it_says_replace_or_repeats_the_run() {
    let folder = after_run_of("Omega:", &[]);
    folder.write("b.yml", "Omega: {Tendencies: {ViscDel2: 2e3}}");
    for stream in ["GlobalStats_2MinutesInstants", "History", "RestartWrite"] {
        let others = [
            ("Analysis.GlobalStats.Stream", "GlobalStats_2MinutesInstants"),
            ("IOStreams.History", "History"),
            ("IOStreams.RestartWrite", "RestartWrite"),
        ];
        let replace =
            others.iter().filter(|(_, name)| *name != stream).map(|(key, _)| format!("{key}.IfExists=replace"));
        let replace = Vec::from_iter(replace);
        let settings = with(&Vec::from_iter(replace.iter().map(String::as_str)));
        let refusal = folder.foretold_refusal(folder.omega(&settings).arg("b.yml"));
        assert!(refusal.contains(&format!("stream {stream} would write over this file of the run in omega.journal")));
    }
    finish(folder.omega(&[]).arg("omega.resolved.yml"), 0);
    assert_eq!(old_files(&folder), [""; 0]);
}

#[test]
fn replace_in_so_many_words_replaces() {
    let settings = ["IOStreams.History.IfExists=replace", "IOStreams.RestartWrite.IfExists=replace", "Analysis={}"];
    let folder = after_run_of("Omega:", &settings);
    let first = folder.read(FILES[3]);
    folder.run(&with(&[&settings[..], &[VISCOUS]].concat()));
    assert!(folder.read(FILES[3]) != first && old_files(&folder).is_empty());
}

#[test]
fn default_streams_with_one_name_lose_no_record_and_not_the_restart_that_the_run_began_from() {
    let names = ["IOStreams.History.Filename=h.nc", "IOStreams.RestartWrite.Filename=r.nc"];
    let folder = after_run_of("Omega:", &names);
    let began_from = folder.read("r.nc");
    folder.run(&with(&[names[0], names[1], CONTINUE, "TimeIntegration.RunDuration=360"]));
    folder.resume(&with(&[names[0], names[1], CONTINUE, "TimeIntegration.RunDuration=480"]));
    assert_eq!(folder.times("h.nc"), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0].map(|minutes| 60.0 * minutes));
    assert_eq!(folder.variable("r.nc", "time"), [[480.0]]);
    assert!(old_files(&folder) == ["r.nc.old"] && folder.read("r.nc.old") == began_from);
}

#[test]
fn a_file_that_is_no_output_is_kept_too() {
    let folder = Folder::new();
    folder.write("omega.yml", "Omega:");
    [FILES[1], FILES[3]].iter().for_each(|name| folder.write(name, "notes"));
    folder.run(&with(&[]));
    assert_eq!([FILES[1], FILES[3]].map(|name| folder.text(&format!("{name}.old"))), ["notes"; 2]);
}

#[test]
fn the_later_files_of_another_ocean_do_not_stay_among_those_of_a_shorter_run() {
    let folder = after_run_of("Omega:", &[]);
    let later = folder.read(FILES[2]);
    let warnings = folder.run(&with(&[VISCOUS, "TimeIntegration.RunDuration=60"]));
    assert!(warnings.contains(&format!("files will be kept as NAME.old: {}, {}", FILES[0], FILES[2])), "{warnings}");
    assert!(!folder.path(FILES[2]).exists() && folder.read(&format!("{}.old", FILES[2])) == later);
}

#[test]
fn no_pointer_or_log_takes_the_place_of_a_netcdf_file() {
    let folder = Folder::after(&[]);
    fs::rename(folder.path("history.nc"), folder.path("earlier.nc")).unwrap();
    let earlier = folder.read("earlier.nc");
    let refusal = folder.refusal(&["IOStreams.RestartWrite.PointerFilename=earlier.nc"]);
    assert_eq!(refusal, "error: earlier.nc: the pointer of stream RestartWrite would write over this NetCDF file\n");
    let refusal = stderr(&finish(folder.omega(&[]).env("OMEGA_LOG_FILE", "earlier.nc"), 3));
    assert!(refusal.contains("the log would write over") && folder.read("earlier.nc") == earlier);
}

#[test]
fn every_restart_has_what_omegas_runge_kutta_4_needs() {
    for (stepper, contents) in
        [("Forward-Backward", "Restart"), ("SplitExplicitRK2", "Restart"), ("RungeKutta2", "State, Base")]
    {
        let settings =
            [format!("TimeIntegration.TimeStepper={stepper}"), format!("IOStreams.RestartWrite.Contents=[{contents}]")];
        let folder = Folder::after(&[&settings[0], &settings[1]]);
        for name in ["NormalVelocity", "PseudoThickness"] {
            assert!(
                folder.variable("restart.nc", &format!("{name}ProvisDefault")) == folder.variable("restart.nc", name)
            );
        }
    }
}

#[test]
fn a_netcdf4_file_that_a_reader_has_locked_stays_as_it_was() {
    let settings = ["IOStreams.History.FileFormat=netcdf4", CONTINUE];
    let folder = Folder::after(&[settings[0], "TimeIntegration.RunDuration=60"]);
    let (before, mut reader) = (folder.read("history.nc"), fs::File::open(folder.path("history.nc")).unwrap());
    reader.lock_shared().unwrap();
    finish(folder.omega(&settings).env("HDF5_USE_FILE_LOCKING", "TRUE"), 0);
    let mut after = Vec::new();
    std::io::Read::read_to_end(&mut reader, &mut after).unwrap();
    assert!(after == before && folder.variable("history.nc", "time") == [[60.0], [120.0], [180.0]]);
}
