//! `omega run --resume`.

use crate::folder::{CONFIG, Folder, ONE_STEP, finish, signal, stderr, wait_until};
use crate::kills;
use insta::assert_snapshot;
use std::fs;
use std::process::Stdio;

/// It has passed by the end of the first step.
pub const CONTINUE: &str = "TimeIntegration.StartType=Continue";
pub const VISCOUS: &str = "Tendencies.ViscDel2=2e3";
const NO_RESTART: &str = "IOStreams.RestartWrite.FreqUnits=Never";
const EVERY_MINUTE: &str = "IOStreams.RestartWrite={Filename: restart.$m, FreqUnits: minutes}";
const FRAMES: &str = "IOStreams.Frames={Filename: frame.$m.$s, Freq: 30, FreqUnits: seconds, Contents: [SshCell]}";

impl Folder {
    /// Returns what it says on standard error.
    pub fn resume(&self, settings: &[&str]) -> String {
        stderr(&finish(self.omega(settings).arg("--resume"), 0))
    }

    pub fn refusal_to_resume(&self, settings: &[&str]) -> String {
        self.foretold_refusal(self.omega(settings).arg("--resume"))
    }

    /// Resumes for one step at a time, until the run is complete. Returns the number of jobs.
    fn resume_step_by_step(&self, settings: &[&str]) -> usize {
        let is_last = |_: &usize| {
            self.resume(&[settings, &[ONE_STEP]].concat());
            self.text("omega.log").ends_with("OMEGA successfully completed\n")
        };
        (1..20).find(is_last).unwrap()
    }

    /// Makes it look as if the job had been killed just before it entered the last line that has this text.
    fn cut_journal_at(&self, text: &str) {
        let journal = self.text("omega.journal");
        self.write("omega.journal", &journal[..journal.rfind(text).unwrap()]);
    }

    /// The folder of a job that was killed just after it wrote its last restart but one.
    fn killed_after_two_minutes(settings: &[&str]) -> Self {
        let folder = Self::after(settings);
        folder.cut_journal_at(r#"{"writes":["restart.03""#);
        fs::remove_file(folder.path("restart.03")).unwrap();
        folder.write("ocn.pointer", "restart.02\n");
        folder
    }

    #[track_caller]
    fn assert_same_as(&self, unbroken: &Self) {
        assert_eq!(self.names(), unbroken.names());
        assert!(self.contents() == unbroken.contents());
    }
}

#[test]
fn after_kills_at_random_moments() {
    kills::report(kills::seeds(4).map(|seed| kills::kill_and_resume(seed, |folder| folder.command("env"))));
}

#[test]
fn a_job_script_can_always_ask_to_resume() {
    let folder = Folder::new();
    let mut transcript = folder.resume(&[ONE_STEP]) + &folder.resume(&[]);
    assert_eq!(folder.steps_logged("omega.log"), 5);
    folder.assert_same_as(&Folder::after(&[]));

    let before = folder.files();
    transcript += &String::from_utf8(finish(folder.omega(&[]).arg("--resume"), 0).stdout).unwrap();
    assert!(folder.files() == before);
    assert_snapshot!(transcript);

    let longer = ["TimeIntegration.RunDuration=300"];
    folder.resume(&longer);
    folder.assert_same_as(&Folder::after(&longer));
}

#[test]
fn a_run_that_ends_without_a_restart_is_finished_too() {
    let settings = ["IOStreams.RestartWrite.FreqUnits=Never"];
    let folder = Folder::after(&settings);
    let before = folder.files();
    assert_eq!(folder.resume(&settings), "");
    assert!(folder.files() == before);
}

#[test]
fn to_the_end_of_the_unbroken_run_however_that_began() {
    let duration = "TimeIntegration={TimeStep: 30, StopType: AfterDuration, StopCriterion: 90}";
    let once =
        "IOStreams.Once={Filename: once.$m.$s, FreqUnits: OnStartup, WriteInitialState: true, Contents: [State]}";
    let runs: [&[&str]; 5] = [
        &["TimeIntegration.StartType=StartUp"],
        &["Case={Name: tiny, Size: 6}"],
        &[CONTINUE],
        &["TimeIntegration.StartType=Hybrid"],
        &["IOStreams.RestartRead={Filename: branch.nc}"],
    ];
    for start in runs {
        let [unbroken, in_pieces] = [(); 2].map(|()| {
            let folder = Folder::after(&["TimeIntegration.RunDuration=60", "IOStreams.History.FreqUnits=Never"]);
            fs::copy(folder.path("restart.nc"), folder.path("branch.nc")).unwrap();
            folder
        });
        let settings = [&[duration, once], start].concat();
        unbroken.run(&settings);
        in_pieces.run(&[&settings[..], &[ONE_STEP]].concat());
        assert_eq!(in_pieces.resume_step_by_step(&settings), 2, "{start:?}");
        in_pieces.assert_same_as(&unbroken);
    }
}

#[test]
fn whatever_the_config_says_of_reading_restarts() {
    let unbroken = Folder::after(&[]);
    for settings in [
        "IOStreams.RestartWrite.UsePointerFile=false",
        "IOStreams.RestartWrite.PointerFilename=elsewhere",
        "IOStreams.RestartRead.FreqUnits=Never",
        "IOStreams.RestartRead.Contents=[State]",
    ] {
        let settings = [settings, "IOStreams.InitialState={}", "TimeIntegration.StartType=StartUp"];
        let folder = Folder::after(&[&settings[..], &[ONE_STEP]].concat());
        folder.resume(&settings);
        assert_eq!(folder.steps_logged("omega.log"), 5);
        assert!(folder.contents() == unbroken.contents(), "{settings:?}");
    }
}

#[test]
fn what_the_run_wrote_after_its_restart_is_written_again() {
    let settings = [EVERY_MINUTE, FRAMES];
    let folder = Folder::killed_after_two_minutes(&settings);
    assert_eq!(folder.resume(&settings), "note: resuming from restart.02\n");
    folder.assert_same_as(&Folder::after(&settings));
}

#[test]
fn a_name_with_the_wall_time_does_not_double_a_record() {
    let stream = "IOStreams.Last={Filename: last.$WallTime, FreqUnits: OnShutdown, Contents: [SshCell]}";
    let folder = Folder::killed_after_two_minutes(&[EVERY_MINUTE, stream]);
    let written = || Vec::from_iter(folder.names().into_iter().filter(|name| name.starts_with("last.")));
    let first = written().remove(0);
    fs::rename(folder.path(&first), folder.path("last.earlier")).unwrap();
    folder.patch("omega.journal", first.as_bytes(), b"last.earlier");
    folder.resume(&[EVERY_MINUTE, stream]);
    assert!(matches!(&written()[..], [only] if only != "last.earlier"));
}

#[test]
fn a_kill_between_a_restart_and_its_pointer() {
    let (unbroken, folder) = (Folder::after(&[EVERY_MINUTE]), Folder::after(&[EVERY_MINUTE]));
    for (lost_entry, message) in [("finished", ""), ("saved", "note: resuming from restart.02\n")] {
        folder.cut_journal_at(lost_entry);
        folder.write("ocn.pointer", "restart.02\n");
        assert_eq!(folder.resume(&[EVERY_MINUTE]), message);
        assert_eq!(folder.text("ocn.pointer"), "restart.03\n");
        folder.assert_same_as(&unbroken);
    }
}

#[test]
fn a_damaged_restart_is_passed_over() {
    let (unbroken, mut transcript) = (Folder::after(&[EVERY_MINUTE]), String::new());
    let damages: [fn(&mut Vec<u8>); 2] =
        [|bytes| bytes.truncate(100), |bytes| *bytes.iter_mut().nth_back(999).unwrap() ^= 1];
    for damage in damages {
        let folder = Folder::killed_after_two_minutes(&[EVERY_MINUTE]);
        let mut bytes = folder.read("restart.02");
        damage(&mut bytes);
        folder.write("restart.02", bytes);
        transcript += &folder.resume(&[EVERY_MINUTE]);
        _ = fs::remove_file(folder.path("restart.02.old"));
        folder.assert_same_as(&unbroken);
    }
    let folder = Folder::after(&[ONE_STEP]);
    folder.write("restart.nc", "");
    assert_snapshot!(transcript + &folder.refusal_to_resume(&[]));
}

#[test]
fn a_restart_in_double_precision_is_preferred() {
    let small = "IOStreams.Small={Filename: small.nc, IfExists: replace, Precision: single, FreqUnits: OnShutdown, Contents: [Restart]}";
    let folder = Folder::after(&[small, ONE_STEP]);
    let mut transcript = folder.resume(&[small, ONE_STEP]);
    fs::remove_file(folder.path("restart.nc")).unwrap();
    transcript += &folder.resume(&[small]);
    assert_snapshot!(transcript);
}

#[test]
fn another_runs_restart_is_not_taken() {
    let (folder, viscous) = (Folder::after(&[ONE_STEP]), "Tendencies.ViscDel2=2e3");
    let mut transcript = folder.refusal_to_resume(&[viscous]);
    transcript += &folder.refusal_of(folder.omega(&[]).args(["--resume", "--precision", "single"]));
    folder.write("other.yml", CONFIG.replace("RungeKutta4", "RungeKutta2"));
    fs::rename(folder.path("omega.journal"), folder.path("aside")).unwrap();
    transcript += &folder.refusal_of(folder.omega(&[]).args(["--resume", "other.yml"]));
    fs::rename(folder.path("aside"), folder.path("omega.journal")).unwrap();
    finish(folder.omega(&[ONE_STEP]).arg("other.yml"), 0);
    transcript += &folder.refusal_to_resume(&[]);
    transcript += &folder.refusal(&[viscous, CONTINUE]);
    transcript += &folder.resume(&[viscous, "TimeIntegration.StartType=Branch"]);
    assert_snapshot!(transcript);
}

#[test]
fn a_restart_of_an_earlier_run_of_the_same_config_is_not_taken() {
    let folder = Folder::after(&["IOStreams.History.FreqUnits=Never"]);
    folder.run(&["IOStreams.RestartWrite.FreqUnits=Never", "TimeIntegration.RunDuration=60"]);
    folder.resume(&["Tendencies.ViscDel2=1000"]);
    assert_eq!(folder.steps_logged("omega.log"), 6);
    ["history.nc.old", "omega.journal.2"].iter().for_each(|name| fs::remove_file(folder.path(name)).unwrap());
    folder.assert_same_as(&Folder::after(&[]));
}

#[test]
fn from_a_restart_that_was_brought_without_its_journal() {
    let folder = Folder::after(&[ONE_STEP]);
    fs::remove_file(folder.path("omega.journal")).unwrap();
    assert_eq!(folder.resume_step_by_step(&[]), 5);
    folder.assert_same_as(&Folder::after(&[]));
}

#[test]
fn no_file_of_another_is_destroyed() {
    let settings =
        [FRAMES, "IOStreams.History={Filename: h.$m, IfExists: append, FreqUnits: minutes, Contents: [State]}"];
    let folder = Folder::after(&settings[1..]);
    let earlier = folder.read("h.03");
    folder.run(&[settings[0], settings[1], ONE_STEP]);
    folder.write("frame.02.00", "notes");
    let mut transcript = folder.refusal_to_resume(&settings);
    fs::remove_file(folder.path("frame.02.00")).unwrap();
    transcript += &folder.resume(&settings);
    assert!(folder.read("h.03.old") == earlier);

    let folder = Folder::killed_after_two_minutes(&[EVERY_MINUTE]);
    folder.write("history.nc", Folder::after(&["Tendencies.ViscDel2=2e3"]).read("history.nc"));
    assert_snapshot!(transcript + &folder.refusal_to_resume(&[EVERY_MINUTE]));
}

#[test]
fn two_configs_in_one_folder_each_keep_their_own_restart() {
    let unbroken = Folder::after(&[]).records("history.nc");
    for restarts in [NO_RESTART, "IOStreams.RestartWrite={Filename: r.$m, IfExists: replace, FreqUnits: days}"] {
        let folder = Folder::after(&[restarts, ONE_STEP]);
        folder.write("other.yml", CONFIG.replace("history.nc", "other.nc"));
        let first = folder.text("ocn.pointer");
        let message = stderr(&finish(folder.omega(&[restarts, ONE_STEP]).args(["--resume", "other.yml"]), 0));
        assert!(message.contains("starts from the beginning"), "{message}");
        assert_eq!(folder.text("ocn.pointer"), first.replace('\n', ".2\n"));
        assert_eq!(folder.resume(&[restarts]), format!("note: resuming from {first}"));
        finish(folder.omega(&[restarts]).args(["--resume", "other.yml"]), 0);
        assert!(folder.records("history.nc") == unbroken && folder.records("other.nc") == unbroken);
    }
}

#[test]
fn a_new_run_is_refused_while_a_job_has_the_journal() {
    let folder = Folder::after(&[]);
    let journal = fs::File::open(folder.path("omega.journal")).unwrap();
    journal.lock().unwrap();
    assert_eq!(folder.refusal(&[]), "error: omega.journal: another job of this config is still going in this folder\n");
}

#[test]
fn a_job_stops_if_another_writes_its_history() {
    for format in ["IOStreams.History.FileFormat=pnetcdf", "IOStreams.History.FileFormat=netcdf4"] {
        let folder = Folder::new();
        let mut command = folder.omega(&[format, "TimeIntegration.StopTime=0002-01-01"]);
        let mut first = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| folder.steps_logged("omega.log") > 4);
        folder.write("other.yml", CONFIG);
        signal(first.id(), &["STOP"]);
        // A job in another folder would not see the journal.
        fs::remove_file(folder.path("omega.journal")).unwrap();
        let second = folder.omega(&[format]).arg("other.yml").env("OMEGA_LOG_FILE", "other.log").output();
        let steps = folder.steps_logged("omega.log");
        signal(first.id(), &["CONT"]);
        wait_until(|| first.try_wait().unwrap().is_some() || folder.steps_logged("omega.log") > steps + 20);
        _ = first.kill();
        assert!(first.wait().unwrap().code() == Some(3) && second.unwrap().status.success(), "{format}");
        assert!(folder.text("omega.log").contains("history.nc: cannot append: another job or program is writing"));
    }
}

#[test]
fn the_restart_of_an_interruption_is_checked_before_the_first_step() {
    let folder = Folder::new();
    folder.write("rst", "");
    let refusal = folder.refusal(&["IOStreams.RestartWrite={Filename: rst/r.$m.$s, FreqUnits: days}"]);
    assert!(refusal.contains("stream RestartWrite cannot write here"), "{refusal}");

    let settings = [NO_RESTART, "IOStreams.History.Filename=ocn.pointer"];
    assert!(folder.run(&[settings[0], settings[1], ONE_STEP]).contains("will not name its restart there"));
    assert!(folder.resume(&settings).starts_with("note: resuming from ocn.restart.0001-01-01_00.00.30\n"));
    assert_eq!(folder.times("ocn.pointer"), [60.0, 120.0, 180.0]);
}

#[test]
fn a_finished_run_that_is_begun_again_keeps_its_records_and_is_no_longer_finished() {
    let folder = Folder::after(&[NO_RESTART]);
    let finished = folder.read("history.nc");
    for _ in 0..2 {
        folder.resume(&[NO_RESTART, ONE_STEP, "TimeIntegration.RunDuration=600"]);
    }
    assert!(folder.read("history.nc.old") == finished);
    folder.resume(&[NO_RESTART]);
    assert_eq!(folder.times("history.nc"), [60.0, 120.0, 180.0]);
}

#[test]
fn a_run_is_not_finished_without_one_of_its_streams() {
    let refusal = Folder::after(&[]).refusal_to_resume(&["IOStreams.History.Filename=other.nc"]);
    assert!(refusal.contains("without writing stream History"), "{refusal}");

    let last = "IOStreams.Last={Filename: last.nc, IfExists: append, FreqUnits: OnShutdown, WriteInitialState: true, Contents: [State]}";
    let folder = Folder::after(&[last, ONE_STEP]);
    let refusal = folder.refusal_to_resume(&[last, "TimeIntegration.RunDuration=30"]);
    assert!(refusal.contains("without writing stream Last"), "{refusal}");
    assert_eq!(Folder::after(&[last]).resume(&[last]), "");
}

#[test]
fn an_input_may_be_copied_but_not_changed() {
    let folder = Folder::after(&[ONE_STEP]);
    folder.write("OmegaMesh.nc", folder.read("OmegaMesh.nc"));
    assert!(folder.resume(&[ONE_STEP]).starts_with("note: resuming from restart.nc\n"));
    let mut mesh = netcdf::append(folder.path("OmegaMesh.nc")).unwrap();
    mesh.variable_mut("BottomGeomDepth").unwrap().put_value(1234.5, (0, 7)).unwrap();
    drop(mesh);
    let refusal = folder.refusal_to_resume(&[]);
    assert!(refusal.contains("is of another run: OmegaMesh.nc has changed"), "{refusal}");
}

#[test]
fn a_file_with_the_name_of_the_journal_is_left_alone() {
    let folder = Folder::new();
    folder.write("omega.journal", "Monday: began the run\n");
    assert!(folder.refusal(&[]).contains("this is none; move it away"));
    assert!(folder.refusal_to_resume(&[]).contains("this is none; move it away"));
}

#[test]
fn a_history_that_ends_before_the_restart_is_refused() {
    let (folder, longer) = (Folder::after(&[]), "TimeIntegration.RunDuration=300");
    let mut history = folder.read("history.nc");
    // The last byte of the count of records.
    history[11] = 2;
    folder.write("history.nc", history);
    let refusal = folder.refusal_to_resume(&[longer]);
    assert!(refusal.contains("it ends at 0001-01-01_00:02:00, and lacks later records"), "{refusal}");
}

#[test]
fn a_value_may_be_spelt_in_another_way() {
    let folder = Folder::after(&[ONE_STEP]);
    folder.resume(&["TimeIntegration.TimeStep=0.5 min", "TimeIntegration.StartTime=1-1-1", "Tendencies.ViscDel2=1d3"]);
    assert_eq!(folder.steps_logged("omega.log"), 5);
}

#[test]
fn the_log_of_a_finished_run_always_ends_by_saying_so() {
    let folder = Folder::after(&[]);
    let says_so = || folder.resume(&[]).is_empty() && folder.text("omega.log").ends_with("successfully completed\n");
    folder.refusal_to_resume(&["Tendencies.ViscDel2=1"]);
    assert!(says_so() && folder.steps_logged("omega.log") == 6);
    ["omega.journal", "omega.log"].iter().for_each(|name| fs::remove_file(folder.path(name)).unwrap());
    assert!(says_so());
}
