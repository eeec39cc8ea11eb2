//! What a run writes.

use crate::folder::{CONFIG, Folder, finish, test_device};

#[test]
fn files_are_the_same_for_any_threads_and_on_opencl() {
    let contents =
        "IOStreams.History.Contents=[State, Tracers, VertCoord, Eos, AuxiliaryState, VertAdv, VertMix, Tendencies]";
    let files = |options: [&str; 2]| {
        let folder = Folder::new();
        finish(folder.omega(&[contents]).args(options), 0);
        [folder.read("history.nc"), folder.read("restart.nc")]
    };
    let one_thread = files(["--threads", "1"]);
    assert!(files(["--threads", "2"]) == one_thread);
    assert!(files(["--device", &test_device()]) == one_thread);
}

#[test]
fn a_config_gives_the_same_records_however_it_is_saved_or_spelt() {
    let clean = Folder::after(&[]).records("history.nc");
    let utf16 = format!("\u{feff}{CONFIG}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let respelt = CONFIG.replace("0000_00:00:30", "0.5 min").replace("_00:03", " 00:03").replace("1.0e3", "1000");
    let others = [
        format!("\u{feff}{}", CONFIG.replace('\n', "\r\n")),
        CONFIG.to_lowercase(),
        CONFIG.replace(": ", ":\u{a0}"),
        respelt,
    ];
    for text in others.map(String::into_bytes).into_iter().chain([utf16]) {
        let folder = Folder::new();
        folder.write("omega.yml", text);
        assert_eq!(folder.run(&[]), "");
        assert!(folder.records("history.nc") == clean);
    }
}

#[test]
fn a_run_leaves_its_files_and_no_others() {
    let folder = Folder::after(&[]);
    assert_eq!(folder.times("history.nc"), [60.0, 120.0, 180.0]);
    assert_eq!(folder.text("ocn.pointer"), "restart.nc\n");
    assert_eq!(
        Vec::from_iter(folder.files().into_keys()).join(" "),
        "OmegaMesh.nc history.nc ocn.pointer omega.journal omega.log omega.resolved.yml omega.summary omega.timing.0 omega.yml restart.nc"
    );
    let log = folder.text("omega.log");
    assert!(log.contains("ocnRun: Time step 0 complete, clock time: 0001-01-01-00:00:30.0000\n"));
    assert!(log.ends_with("OMEGA successfully completed\n"));
}

#[test]
fn the_resolved_config_repeats_the_run() {
    let (first, second) = (Folder::after(&["Tendencies.ViscDel2=5e4"]), Folder::new());
    second.write("omega.resolved.yml", first.read("omega.resolved.yml"));
    finish(second.omega(&[]).arg("omega.resolved.yml"), 0);
    assert!(second.read("history.nc") == first.read("history.nc"));
    assert!(second.records("history.nc") != Folder::after(&[]).records("history.nc"));
}

#[test]
fn files_change_with_their_period_in_folders_that_are_made() {
    let stream = "IOStreams.History={Filename: out/h.$m, IfExists: append, Freq: 30, FreqUnits: seconds, FileFreq: 2, FileFreqUnits: minutes, Contents: [State, Tracers, SshCell]}";
    let folder = Folder::after(&[stream]);
    assert_eq!(folder.times("out/h.00"), [30.0, 60.0, 90.0]);
    assert_eq!(folder.times("out/h.02"), [120.0, 150.0, 180.0]);
}

#[test]
fn a_record_is_written_at_the_first_step_past_its_time() {
    let folder = Folder::after(&["IOStreams.History.Freq=50", "IOStreams.History.FreqUnits=seconds"]);
    assert_eq!(folder.times("history.nc"), [60.0, 120.0, 150.0]);
}

#[test]
fn replace_keeps_only_the_latest_record() {
    assert_eq!(Folder::after(&["IOStreams.History.IfExists=replace"]).times("history.nc"), [180.0]);
}

#[test]
fn a_new_run_sets_earlier_ones_aside() {
    let folder = Folder::after(&[]);
    let first = folder.read("history.nc");
    assert!(folder.run(&["TimeIntegration.RunDuration=120"]).contains("it is kept as history.nc.old"));
    folder.run(&["TimeIntegration.RunDuration=60"]);
    assert!(folder.read("history.nc.old") == first);
    assert_eq!(folder.times("history.nc.old.2"), [60.0, 120.0]);
    assert_eq!(folder.times("history.nc"), [60.0]);
}

#[test]
fn a_new_run_keeps_no_initial_record_of_an_earlier_one() {
    let folder = Folder::after(&["IOStreams.History.WriteInitialState=true"]);
    folder.run(&[]);
    assert_eq!(folder.times("history.nc"), [60.0, 120.0, 180.0]);
    assert_eq!(folder.times("history.nc.old"), [0.0, 60.0, 120.0, 180.0]);
}

#[test]
fn a_shorter_run_names_the_later_files_of_an_earlier_one() {
    let files = ["IOStreams.History.Filename=h.$m.nc", "IOStreams.History.IfExists=replace"];
    let folder = Folder::after(&files);
    assert_eq!(folder.run(&files), "");
    assert_eq!(
        folder.run(&[files[0], files[1], "TimeIntegration.RunDuration=60"]),
        "warning: an earlier run's files will stay among those of this run: h.02.nc, h.03.nc\n"
    );
}

#[test]
fn a_link_to_what_does_not_exist_yet_is_written_through() {
    let folder = Folder::new();
    for (link, target) in [("history.nc", "next"), ("next", "scratch/h.nc"), ("out", "scratch/out"), ("loop", "loop")] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    folder.run(&["IOStreams.RestartWrite.Filename=out/r.nc"]);
    assert_eq!(folder.times("scratch/h.nc"), [60.0, 120.0, 180.0]);
    assert!(folder.path("history.nc").is_symlink() && folder.path("scratch/out/r.nc").is_file());
    assert!(folder.refusal(&["IOStreams.History.Filename=loop"]).contains("cannot write here"));
}
