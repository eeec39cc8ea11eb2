//! Signals and the wall-clock limit.

use crate::folder::{Folder, ONE_STEP, signal, test_device, wait_until};
use std::process::{Child, Stdio};

const ENDLESS: &str = "TimeIntegration.StopTime=0002-01-01";
const CONTINUE: &str = "TimeIntegration.StartType=Continue";

fn start(folder: &Folder, settings: &[&str], device: &str) -> Child {
    let child = folder.omega(settings).args(["--device", device]).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    wait_until(|| folder.steps_logged("omega.log") > 0);
    child.unwrap()
}

#[test]
fn a_signal_ends_the_job_with_a_restart_that_continues_exactly() {
    // An OpenCL compiler may install handlers of its own.
    let (cpu, device) = ("cpu", &*test_device());
    for (name, status, device) in [("INT", 130, cpu), ("TERM", 143, device), ("USR1", 138, device)] {
        let folder = Folder::new();
        let mut child = start(&folder, &[ENDLESS], device);
        signal(child.id(), &[name, name]);
        wait_until(|| child.try_wait().unwrap().is_some());
        assert_eq!(child.wait().unwrap().code(), Some(status), "{name}");
        assert!(
            folder.text("omega.log").ends_with(&format!("because of SIG{name}, with a restart; go on with --resume\n"))
        );

        let stop = format!("TimeIntegration.RunDuration={}", 30 * (folder.steps_logged("omega.log") + 3));
        folder.run(&[CONTINUE, &stop]);
        assert!(folder.records("history.nc") == Folder::after(&[&stop]).records("history.nc"), "{name}");
    }
}

/// With a restart at every step, one is being written nearly all the time.
#[test]
fn a_signal_while_the_only_restart_is_replaced() {
    for name in ["TERM", "KILL"] {
        let (folder, every_step) = (Folder::new(), "IOStreams.RestartWrite.FreqUnits=seconds");
        let mut child = start(&folder, &[ENDLESS, every_step], "cpu");
        wait_until(|| folder.path("ocn.pointer").exists() && folder.names()[0].starts_with(".omega-"));
        signal(child.id(), &[name]);
        assert!(!child.wait().unwrap().success());

        let stop = format!("TimeIntegration.RunDuration={}", 30 * (folder.steps_logged("omega.log") + 3));
        folder.run(&[CONTINUE, &stop]);
        assert!(folder.records("history.nc") == Folder::after(&[&stop]).records("history.nc"), "{name}");
        assert!(!folder.names()[0].starts_with(".omega-"));
    }
}

/// The log is a pipe that nobody opens, so the job cannot reach the end of a step.
#[test]
fn a_second_signal_ends_a_job_that_is_stuck() {
    let folder = Folder::new();
    assert!(folder.command("mkfifo").arg("omega.log").status().unwrap().success());
    let mut child = folder.omega(&[ENDLESS]).spawn().unwrap();
    // By now it waits to open its log, unless the machine is very busy; a signal during start-up ends it too.
    std::thread::sleep(std::time::Duration::from_secs(2));
    wait_until(|| {
        signal(child.id(), &["TERM"]);
        child.try_wait().unwrap().is_some()
    });
    assert!(child.wait().unwrap().code() == Some(143) && !folder.path("restart.nc").exists());
}

#[test]
fn jobs_that_end_at_their_limit_add_up_to_the_whole_run() {
    let (folder, last) =
        (Folder::new(), "IOStreams.Last={Filename: last.nc, FreqUnits: OnShutdown, Contents: [State]}");
    let warning = folder.run(&[ONE_STEP, last]);
    assert_eq!(
        warning,
        "warning: OMEGA stopped at 0001-01-01_00:00:30 because of the wall-clock limit, with a restart; go on with --resume\n"
    );
    for _ in 2..=6 {
        assert!(!folder.text("omega.log").contains("successfully") && !folder.path("last.nc").exists());
        folder.run(&[ONE_STEP, last, CONTINUE]);
    }
    assert!(folder.text("omega.log").ends_with("OMEGA successfully completed\n") && folder.path("last.nc").exists());
    assert!(folder.records("history.nc") == Folder::after(&[]).records("history.nc"));
}

#[test]
fn the_default_restart_is_written_if_no_stream_can_take_one() {
    let never = ["IOStreams.RestartWrite.FreqUnits=Never"];
    let later = ["IOStreams.RestartWrite.FreqUnits=AtTime", "IOStreams.RestartWrite.StartTime=1-1-1_0:2:0"];
    for settings in [&never[..], &later] {
        let folder = Folder::after(&[settings, &[ONE_STEP]].concat());
        assert_eq!(folder.text("ocn.pointer"), "ocn.restart.0001-01-01_00.00.30\n");
        assert!(!folder.path("restart.nc").exists());
        folder.run(&[settings, &[CONTINUE]].concat());
        assert!(folder.records("history.nc") == Folder::after(&[]).records("history.nc"));
    }
}
