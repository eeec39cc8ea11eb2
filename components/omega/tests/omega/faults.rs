//! Faults of the machine. This table says where each fault in running, writing and restarting is tested.
//!
//! | Fault | Test |
//! |---|---|
//! | Step 100 times too long | `blow_up::a_step_that_is_far_too_long_stops_the_run_and_a_stable_one_is_named` |
//! | Output interval no multiple of the step | `output::a_record_is_written_at_the_first_step_past_its_time` |
//! | Output folder missing | `output::files_change_with_their_period_in_folders_that_are_made` |
//! | Output folder read-only | `a_folder_that_may_not_be_written_is_refused` |
//! | File exists under `IfExists: fail` | `refusals::bad_output` |
//! | Disk full during history | `a_full_disk_leaves_the_earlier_records_whole` |
//! | Disk full during restart | `a_full_disk_leaves_the_previous_restart_whole` |
//! | A shorter run appends to an earlier run's history | `output::a_new_run_sets_earlier_ones_aside` |
//! | Restart by pointer | `restart::with_any_barotropic_step` |
//! | Restart by changing only InitialState to `Never` | `restart::at_any_step_with_any_stepper` |
//! | History runs past the restart time | `restart::when_the_history_runs_past_the_restart` |
//! | StartTime moved to the restart time | `restart::with_the_start_time_moved_to_the_restart` |
//! | Restart file with several records | `restart::from_the_last_of_several_records` |
//! | Restart at a fraction of a second | `restart::at_a_fraction_of_a_second` |
//! | Another TimeStep | `restart::with_another_time_step_as_a_cold_start_from_that_state` |
//! | Pointer file missing | `restart::a_missing_pointer_and_a_duration_that_is_over_are_refused` |
//! | Restart time is already the end of RunDuration | The same |
//! | SIGTERM while the only restart is replaced | `interrupts::a_signal_while_the_only_restart_is_replaced` |
//! | SIGKILL while the only restart is replaced | The same, and `resume::after_kills_at_random_moments` |
//! | Another rank count | `a_restart_continues_on_another_number_of_ranks`, in `ranks/runs.rs` |
//! | More ranks than cells | `more_ranks_than_cells_give_the_same_files`, in `ranks/runs.rs` |

use crate::folder::{Folder, OMEGA, finish, stderr};
use insta::assert_snapshot;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

const FORMATS: [&str; 4] = ["pnetcdf", "netcdf3", "netcdf4", "netcdf4c"];

/// Runs with a limit on the size of any file, beyond which a write fails as it does on a full disk.
fn run_with_room(folder: &Folder, bytes: usize, settings: &[&str]) -> String {
    let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$@\"", bytes / 512);
    let mut command = folder.command("sh");
    let output = finish(command.args(["-c", &script, "sh", OMEGA]).args(folder.omega(settings).get_args()), 3);
    assert!(output.stdout.is_empty() && !folder.names().iter().any(|name| name.starts_with('.')));
    stderr(&output)
}

#[test]
fn a_full_disk_leaves_the_earlier_records_whole() {
    let mut messages = Vec::new();
    for format in FORMATS.map(|format| format!("IOStreams.History.FileFormat={format}")) {
        let settings = [&format, "IOStreams.RestartWrite.FreqUnits=Never"];
        let (unbroken, shorter) =
            (Folder::after(&settings), Folder::after(&[settings[0], settings[1], "TimeIntegration.RunDuration=120"]));
        for missing in [600, 5000, 15_000] {
            let folder = Folder::new();
            messages.push(run_with_room(&folder, unbroken.read("history.nc").len() - missing, &settings));
            assert!(folder.contents() == shorter.contents(), "{format} {missing}");
            finish(folder.omega(&settings).arg("--resume"), 0);
            assert!(folder.contents() == unbroken.contents() && folder.names() == unbroken.names());
        }
    }
    messages.dedup();
    assert_snapshot!(messages.concat());
}

#[test]
fn a_full_disk_leaves_the_previous_restart_whole() {
    let mut messages = Vec::new();
    for format in FORMATS.map(|format| format!("IOStreams.RestartWrite.FileFormat={format}")) {
        let folder = Folder::after(&[&format, "TimeIntegration.RunDuration=60"]);
        let before = folder.files();
        let settings = [&format, "TimeIntegration.StartType=Continue", "IOStreams.History.FreqUnits=Never"];
        messages.push(run_with_room(&folder, before["restart.nc"].len() - 5000, &settings));
        assert!(
            folder.read("restart.nc") == before["restart.nc"] && folder.read("ocn.pointer") == before["ocn.pointer"]
        );
        assert!(folder.files().keys().eq(before.keys()));
    }
    messages.dedup();
    assert_snapshot!(messages.concat());
}

#[test]
fn a_folder_that_may_not_be_written_is_refused() {
    let folder = Folder::new();
    fs::create_dir(folder.path("out")).unwrap();
    fs::set_permissions(folder.path("out"), Permissions::from_mode(0o555)).unwrap();
    let mut command = folder.command(OMEGA);
    // Root may write anywhere. Another user may not reach the program where it was built.
    if folder.path("out").metadata().unwrap().uid() == 0 {
        finish(folder.command("cp").args([OMEGA, "omega"]), 0);
        finish(folder.command("chown").args(["-R", "65534", "."]), 0);
        command = folder.command(folder.path("omega"));
        command.uid(65534).gid(65534);
    }
    assert_snapshot!(folder.refusal_of(command.args(["run", "--set", "IOStreams.History.Filename=out/history.nc"])));
}
