//! Runs that are killed at random moments, and resumed. They write so much that most kills land in a write.

use crate::folder::{Contents, Folder, finish, signal};
use std::process::{Command, Stdio};
use std::time::Duration;

const STEPS: usize = 16;

/// `OMEGA_TEST_KILLS` sets the number of runs.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("OMEGA_TEST_KILLS").map_or(usual, |count| count.parse().unwrap())
}

/// The first four seeds between them have every format and every kind of restart.
fn settings(seed: u64, random: &mut fastrand::Rng) -> Vec<String> {
    let format = ["netcdf4", "pnetcdf", "netcdf4c", "netcdf3"][seed as usize % 4];
    let restart = [
        "Filename: restart.nc, IfExists: replace",
        "Filename: restart.$m.$s, IfExists: fail",
        "Filename: restart.nc, IfExists: append",
        "Filename: restarts/$m.$s, IfExists: replace, UsePointerFile: false",
    ][(seed + seed / 4) as usize % 4];
    let stepper = random.choice(["Forward-Backward", "RungeKutta4", "SplitExplicitRK2"]).unwrap();
    let stop = random.choice(["RunDuration", "StopType: AfterDuration, StopCriterion"]).unwrap();
    let every = |steps: u32| format!("Freq: {}, FreqUnits: seconds, FileFormat: {format}", 30 * steps);
    vec![
        format!("TimeIntegration={{TimeStepper: {stepper}, TimeStep: 30, {stop}: {}}}", 30 * STEPS),
        format!("IOStreams.RestartWrite={{{restart}, {}}}", every(random.u32(1..6))),
        format!(
            "IOStreams.History={{Filename: history.$m, IfExists: append, {}, FileFreq: 5, FileFreqUnits: minutes,
                WriteInitialState: true, Contents: [State, Tracers, SshCell]}}",
            every(1)
        ),
        format!("IOStreams.Frames={{Filename: frame.$m.$s, IfExists: fail, {}, Contents: [SshCell]}}", every(2)),
        format!(
            "IOStreams.Means={{Filename: means.nc, IfExists: append, {}, TimeMean: true, Contents: [State]}}",
            every(3)
        ),
        "IOStreams.First={Filename: first.nc, FreqUnits: OnStartup, Contents: [Mesh, State]}".into(),
        "IOStreams.Last={Filename: last.nc, FreqUnits: OnShutdown, Contents: [State]}".into(),
    ]
}

/// Every record that a file counts is the unbroken run's, and the pointer names a file.
fn assert_whole(folder: &Folder, unbroken: &Contents, seed: u64) {
    for (name, values) in folder.contents() {
        let is_replaced = name[0] == "restart.nc" && !values.is_empty() && values.len() == unbroken[&name].len();
        assert!(is_replaced || unbroken[&name].starts_with(&values), "seed {seed}: {name:?}");
    }
    if let Ok(pointer) = std::fs::read_to_string(folder.path("ocn.pointer")) {
        assert!(folder.path(pointer.trim()).is_file(), "seed {seed}");
    }
}

/// Kills up to three jobs of a run, and lets the next one finish. Returns how many were killed, and how many of those
/// left a file unfinished under its temporary name. `launch` gives a command that runs its further arguments as the
/// ranks.
pub fn kill_and_resume(seed: u64, launch: impl Fn(&Folder) -> Command) -> [usize; 2] {
    let mut random = fastrand::Rng::with_seed(seed);
    let settings = settings(seed, &mut random);
    let settings = Vec::from_iter(settings.iter().map(String::as_str));
    let (unbroken, folder, mut counts) = (Folder::after(&settings), Folder::new(), [0, 0]);
    let expected = unbroken.contents();
    let job = || {
        _ = ["omega.log", "ranks"].map(|name| std::fs::remove_file(folder.path(name)));
        let (mut command, omega) = (launch(&folder), folder.omega(&settings));
        command.args(["sh", "-c", r#"echo $$ >>ranks && exec "$@" --resume"#, "sh"]);
        command.arg(omega.get_program()).args(omega.get_args());
        command
    };
    let jobs = random.usize(1..=3);
    for _ in 0..jobs {
        let mut child = job().stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let (steps, delay) = (random.usize(0..=STEPS / jobs), Duration::from_micros(random.u64(0..20_000)));
        let mut is_running = || child.try_wait().unwrap().is_none();
        while is_running() && !(folder.path("omega.log").exists() && folder.steps_logged("omega.log") >= steps) {
            std::thread::sleep(Duration::from_millis(1));
        }
        std::thread::sleep(delay);
        let mut ranks = Vec::from_iter(folder.text("ranks").lines().map(|rank| rank.parse().unwrap()));
        random.shuffle(&mut ranks);
        ranks.truncate(if random.bool() { 1 } else { ranks.len() });
        ranks.into_iter().filter(|_| is_running()).for_each(|rank| signal(rank, &["KILL"]));
        let status = child.wait().unwrap();
        assert_ne!(status.code(), Some(3), "seed {seed}: {}", folder.text("omega.log"));
        counts[0] += usize::from(!status.success());
        counts[1] += usize::from(folder.names().iter().any(|name| name.contains(".omega-")));
        assert_whole(&folder, &expected, seed);
    }
    finish(&mut job(), 0);
    _ = std::fs::remove_file(folder.path("ranks"));
    let names = |folder: &Folder| Vec::from_iter(folder.names().into_iter().filter(|name| !name.starts_with("omega.")));
    assert_eq!(names(&folder), names(&unbroken), "seed {seed}");
    let found = folder.contents();
    assert_eq!(expected.keys().find(|&name| found.get(name) != expected.get(name)), None, "seed {seed}");
    let pointer = |folder: &Folder| std::fs::read(folder.path("ocn.pointer")).ok();
    assert_eq!(pointer(&folder), pointer(&unbroken), "seed {seed}");
    counts
}

pub fn report(counts: impl Iterator<Item = [usize; 2]>) {
    let [runs, kills, drafts] =
        counts.fold([0; 3], |[runs, kills, drafts], new| [runs + 1, kills + new[0], drafts + new[1]]);
    println!("{runs} runs resumed to the same bits after {kills} kills, of which {drafts} left a temporary file");
}
