//! Runs that share a folder, with its pointer and its log.

use crate::folder::{CONFIG, Folder, ONE_STEP, finish, signal, stderr, wait_until};
use crate::resume::CONTINUE;
use std::fs;
use std::process::{Command, Stdio};

const VISCOSITIES: [u32; 3] = [1000, 2000, 3000];

/// How the members differ, apart from their viscosity and the name of their history.
#[derive(Clone, Copy, Debug)]
struct Sweep {
    has_own_configs: bool,
    /// Without them, all take the spare restart, and ask for the same name.
    has_own_restarts: bool,
}

const SWEEPS: [Sweep; 3] = [
    Sweep { has_own_configs: true, has_own_restarts: true },
    Sweep { has_own_configs: false, has_own_restarts: true },
    Sweep { has_own_configs: false, has_own_restarts: false },
];

impl Sweep {
    fn job(self, folder: &Folder, viscosity: u32, more: &[&str]) -> Command {
        let restart =
            if self.has_own_restarts { format!("Filename=r{viscosity}.nc") } else { "FreqUnits=Never".into() };
        let own = [
            format!("Tendencies.ViscDel2={viscosity}"),
            format!("IOStreams.History.Filename=h{viscosity}.nc"),
            format!("IOStreams.RestartWrite.{restart}"),
        ];
        let mut command = folder.omega(&[&own.each_ref().map(String::as_str)[..], more].concat());
        if self.has_own_configs {
            folder.write(&format!("{viscosity}.yml"), CONFIG);
            command.arg(format!("{viscosity}.yml"));
        }
        command
    }

    /// Each member has taken a step.
    fn stopped(self) -> Folder {
        let folder = Folder::new();
        VISCOSITIES.iter().for_each(|&viscosity| _ = finish(&mut self.job(&folder, viscosity, &[ONE_STEP]), 0));
        folder
    }
}

/// The history of each member when it runs alone.
fn histories() -> [Vec<Vec<u8>>; 3] {
    VISCOSITIES.map(|viscosity| Folder::after(&[&format!("Tendencies.ViscDel2={viscosity}")]).records("history.nc"))
}

fn histories_in(folder: &Folder) -> [Vec<Vec<u8>>; 3] {
    VISCOSITIES.map(|viscosity| folder.records(&format!("h{viscosity}.nc")))
}

#[test]
fn each_member_resumes_and_continues_its_own_ocean() {
    let alone = histories();
    assert!(alone[0] != alone[1]);
    for sweep in SWEEPS {
        let folder = sweep.stopped();
        for (settings, options) in
            [(&[ONE_STEP][..], &["--resume"][..]), (&[CONTINUE, ONE_STEP], &[]), (&[], &["--resume"])]
        {
            for viscosity in VISCOSITIES {
                finish(sweep.job(&folder, viscosity, settings).args(options), 0);
            }
        }
        assert!(histories_in(&folder) == alone && folder.steps_logged("omega.log") == 3, "{sweep:?}");
        assert!(!folder.names().iter().any(|name| name.contains(".old")), "{sweep:?}");
    }
}

#[test]
fn members_may_run_at_once() {
    let (sweep, folder) = (SWEEPS[2], Folder::new());
    for settings in [&[ONE_STEP][..], &[ONE_STEP], &[ONE_STEP], &[]] {
        let start = |viscosity| {
            sweep.job(&folder, viscosity, settings).arg("--resume").stdout(Stdio::null()).stderr(Stdio::piped()).spawn()
        };
        for output in VISCOSITIES.map(start).map(|job| job.unwrap().wait_with_output().unwrap()) {
            assert!(output.status.success(), "{}", stderr(&output));
        }
    }
    assert!(histories_in(&folder) == histories());
    assert_eq!(folder.names().iter().filter(|name| name.starts_with("ocn.restart")).count(), 9);
}

#[test]
fn a_job_leaves_the_log_and_the_files_of_one_that_is_going_alone() {
    let (sweep, folder) = (SWEEPS[1], Folder::new());
    let mut endless = sweep.job(&folder, 1000, &["TimeIntegration.StopTime=0002-01-01"]);
    let mut first = endless.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| folder.steps_logged("omega.log") > 0);
    signal(first.id(), &["STOP"]);
    let before = ["omega.log", "omega.resolved.yml"].map(|name| folder.read(name));
    let second = sweep.job(&folder, 2000, &[]).output().unwrap();
    let rival = SWEEPS[0].job(&folder, 1000, &[]).output().unwrap();
    first.kill().and_then(|()| first.wait()).unwrap();
    assert!(second.status.success() && stderr(&rival).contains("omega.journal: a job of this run is still going"));
    assert!(["omega.log", "omega.resolved.yml"].map(|name| folder.read(name)) == before);
    assert!(folder.steps_logged("omega.log.2") == 6 && folder.text("omega.resolved.yml.2").contains("ViscDel2: 2000"));
}

#[test]
fn a_member_continues_with_a_shorter_step() {
    let shorter = [CONTINUE, "TimeIntegration.TimeStep=15"];
    let alone = Folder::after(&[ONE_STEP]);
    alone.run(&shorter);
    for sweep in SWEEPS {
        let folder = sweep.stopped();
        finish(&mut sweep.job(&folder, 1000, &shorter), 0);
        assert!(folder.records("h1000.nc") == alone.records("history.nc"), "{sweep:?}");
    }
}

#[test]
fn a_member_without_a_restart_does_not_continue_from_another_unless_it_branches() {
    for sweep in SWEEPS {
        let folder = sweep.stopped();
        let refusal = folder.foretold_refusal(&mut sweep.job(&folder, 4000, &[CONTINUE]));
        assert!(
            refusal.contains("a restart of another run (Tendencies.ViscDel2 was 3000, and is now 4000)"),
            "{refusal}"
        );
        finish(&mut sweep.job(&folder, 4000, &["TimeIntegration.StartType=Branch"]), 0);
    }
    let (sweep, folder) = (SWEEPS[2], Folder::new());
    finish(&mut sweep.job(&folder, 1000, &["TimeIntegration.RunDuration=60"]), 0);
    finish(&mut sweep.job(&folder, 2000, &[ONE_STEP]), 0);
    assert!(folder.refusal_of(&mut sweep.job(&folder, 1000, &[CONTINUE])).contains("omega.journal has written none"));
}

#[test]
fn members_find_their_restarts_without_journals_and_in_another_folder() {
    let alone = histories();
    for (sweep, option) in [(SWEEPS[1], &["--set", CONTINUE][..]), (SWEEPS[2], &["--resume"])] {
        let (stopped, folder) = (sweep.stopped(), Folder::new());
        for name in stopped.names().iter().filter(|name| !name.contains(".journal")) {
            fs::copy(stopped.path(name), folder.path(name)).unwrap();
        }
        VISCOSITIES.iter().for_each(|&viscosity| _ = finish(sweep.job(&folder, viscosity, &[]).args(option), 0));
        assert!(histories_in(&folder) == alone && folder.steps_logged("omega.log") == 5, "{sweep:?}");
    }
}

#[test]
fn members_may_differ_in_the_dates_of_their_files_alone() {
    let folder = Folder::new();
    let job = |year: u32, more: &[&str]| {
        let start = format!("TimeIntegration={{TimeStep: 30, StartTime: {year}-1-1, RunDuration: 180}}");
        let names = ["IOStreams.History.Filename=h.$Y.nc", "IOStreams.RestartWrite.Filename=r.$Y.nc"];
        folder.resume(&[&[&start[..]][..], &names, more].concat())
    };
    [1, 2].iter().for_each(|&year| _ = job(year, &[ONE_STEP]));
    assert_eq!(
        [1, 2].map(|year| job(year, &[])),
        [1, 2].map(|year| format!("note: resuming from r.000{year}.000{year}-01-01_00.00.30.nc\n"))
    );
}

#[test]
fn a_second_member_does_not_continue_from_the_first() {
    let (sweep, folder) = (SWEEPS[1], Folder::new());
    finish(&mut sweep.job(&folder, 1000, &[ONE_STEP]), 0);
    assert!(folder.refusal_of(&mut sweep.job(&folder, 2000, &[CONTINUE])).contains("a restart of another run"));
}

#[test]
fn a_restart_of_another_folders_run_is_not_taken_for_the_runs_own() {
    for name in ["r.$m.$s.nc", "later.nc"] {
        let (own, other) = (Folder::new(), Folder::new());
        let restart = format!(
            "IOStreams.RestartWrite={{Filename: '{}', IfExists: keep, FreqUnits: OnShutdown}}",
            own.path("r.$m.$s.nc").display()
        );
        own.run(&[&restart, "TimeIntegration.RunDuration=60"]);
        other.run(&[&restart, "Tendencies.ViscDel2=5000", "TimeIntegration.RunDuration=60"]);
        if name == "later.nc" {
            fs::rename(own.path("r.01.00.nc"), own.path(name)).unwrap();
            fs::rename(own.path("r.01.00.nc.old"), own.path("r.01.00.nc")).unwrap();
            own.write("ocn.pointer", name);
        }
        let refusal = own.refusal(&[&restart, CONTINUE]);
        assert!(refusal.contains("a restart of another run"), "{refusal}");
    }
}
