//! A long run needs no more than a short one.

use crate::folder::{Folder, peak_memory};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

/// The log is a pipe of 64 KiB, so the job is never this many steps ahead of the test.
const LEAD: usize = 1000;

/// The peak of the resident memory so far in KiB, and the open files.
fn usage(process: u32) -> [usize; 2] {
    [peak_memory(process).unwrap(), std::fs::read_dir(format!("/proc/{process}/fd")).unwrap().count()]
}

/// `OMEGA_TEST_STEPS` sets its length.
#[test]
#[cfg(target_os = "linux")]
fn memory_and_open_files_stay_steady() {
    let steps = std::env::var("OMEGA_TEST_STEPS").map_or(4000, |steps| steps.parse().unwrap());
    let every = |steps: usize| format!("Freq: {}, FreqUnits: seconds", 30 * steps);
    let settings = [
        "Case={Name: single, Size: 4}".into(),
        format!("TimeIntegration.RunDuration={}", 30 * (steps + LEAD)),
        format!("IOStreams.History={{Filename: history.nc, IfExists: append, {}, Contents: [State]}}", every(20)),
        format!("IOStreams.Frames={{Filename: frames/$SimTime, {}, Contents: [State]}}", every(50)),
        format!("IOStreams.RestartWrite={{Filename: restart.nc, IfExists: replace, {}}}", every(100)),
        format!(
            "IOStreams.Means={{Filename: means.nc, IfExists: append, FileFormat: netcdf4c, {}, TimeMean: true, Contents: [State]}}",
            every(50)
        ),
        "Analysis.GlobalStats={Enable: true, SnapshotPeriod: [1Hour], ReductionPeriod: [1Hour]}".into(),
    ];
    let folder = Folder::new();
    let mut command = folder.omega(&settings.each_ref().map(String::as_str));
    let mut child = command.env("OMEGA_LOG_FILE", "/dev/stdout").stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let sampled = (1..)
        .zip(lines.filter(|line| line.contains("Time step")))
        .filter(|(n, _)| *n <= steps && n % (steps / 10) == 0);
    let samples = Vec::from_iter(sampled.map(|_| usage(child.id())));
    assert!(child.wait().unwrap().success());
    println!("KiB and open files after each tenth of {steps} steps: {samples:?}");
    assert!(samples[9][0] - samples[1][0] < 2048 && samples.iter().all(|[_, files]| *files < 12));
}
