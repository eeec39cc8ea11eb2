//! The commands, their options and their surroundings.

use crate::folder::{Folder, OMEGA, finish, stderr};
use serde_json::Value;

#[test]
fn omega_exe_runs_without_arguments() {
    let folder = Folder::new();
    std::os::unix::fs::symlink(OMEGA, folder.path("omega.exe")).unwrap();
    let output = finish(&mut folder.command(folder.path("omega.exe")), 0);
    assert_eq!(folder.times("history.nc").len(), 3);
    let summary = String::from_utf8(output.stdout).unwrap();
    let drifts = summary.split_once("Relative drift").unwrap().1.split(',');
    let drifts = Vec::from_iter(drifts.map(|drift| drift.split_whitespace().last().unwrap().parse::<f64>().unwrap()));
    assert!(drifts.len() == 3 && drifts.iter().all(|drift| drift.abs() < 1e-14), "{summary}");
}

#[test]
fn threads_follow_openmp_unless_they_are_named() {
    let folder = Folder::new();
    let threads = |variables: &[(&str, &str)], options: &[&str]| -> usize {
        let mut command = folder.omega(&["IOStreams.History.IfExists=replace"]);
        command.env_remove("OMEGA_THREADS").env_remove("OMP_NUM_THREADS").envs(variables.iter().copied());
        let summary = String::from_utf8(finish(command.args(options), 0).stdout).unwrap();
        summary.split_once("CPU, ").unwrap().1.split(' ').next().unwrap().parse().unwrap()
    };
    let all = threads(&[], &[]);
    for (value, expected) in [("1", 1), ("3", 3), (" 5, 2", 5), ("", all), ("0", all), ("many", all)] {
        assert_eq!(threads(&[("OMP_NUM_THREADS", value)], &[]), expected, "{value:?}");
    }
    assert_eq!(threads(&[("OMP_NUM_THREADS", "3"), ("OMEGA_THREADS", "2")], &[]), 2);
    assert_eq!(threads(&[("OMP_NUM_THREADS", "3")], &["--threads=1"]), 1);
}

#[test]
fn closed_pipes_do_not_fail_a_run() {
    let (folder, (reader, writer)) = (Folder::new(), std::io::pipe().unwrap());
    drop(reader);
    let warns = "Analysis.GlobalStats={Enable: true, ReductionPeriod: [], SnapshotPeriod: []}";
    finish(folder.omega(&[warns]).stdout(writer.try_clone().unwrap()).stderr(writer), 0);
    assert_eq!(folder.times("history.nc").len(), 3);
}

#[test]
fn the_log_goes_where_it_is_sent_but_not_over_an_input() {
    let folder = Folder::new();
    let before = folder.files();
    let message = stderr(&finish(folder.omega(&[]).env("OMEGA_LOG_FILE", "OmegaMesh.nc"), 3));
    assert_eq!(message, "error: OmegaMesh.nc: the log would write over this NetCDF file\n");
    assert!(folder.files() == before);
    finish(folder.omega(&[]).env("OMEGA_LOG_FILE", "logs/ocean.log"), 0);
    assert!(folder.text("logs/ocean.log").ends_with("OMEGA successfully completed\n"));
}

#[test]
fn bad_options_are_refused() {
    let folder = Folder::new();
    for (options, cause) in
        [(["--device", "tpu"], "opencl:N"), (["--threads", "0"], "--threads"), (["--device", "opencl:99"], "99")]
    {
        assert!(stderr(&finish(folder.omega(&[]).args(options), 3)).contains(cause));
    }
}

#[test]
fn bench_reports_a_workload_and_writes_nothing() {
    let folder = Folder::new();
    let before = folder.files();
    let bench = |options: &[&str]| -> Value {
        let output = finish(
            folder.command(OMEGA).args(["bench", "stacked", "--size=8", "--steps=3", "--json"]).args(options),
            0,
        );
        serde_json::from_slice(&output.stdout).unwrap()
    };
    let (plain, profiled) = (bench(&[]), bench(&["--profile", "--threads=2"]));
    for figure in ["ms_per_step", "ns_per_cell_layer_step", "triad_gb_per_s", "bytes_per_cell_layer", "startup_s"] {
        assert!(plain[figure].as_f64().unwrap() > 0.0, "{figure}");
    }
    assert_eq!((plain["cells"].as_u64(), plain["ranges"].as_object().unwrap().len()), (Some(64), 7));
    assert_eq!(plain["state_hash"], profiled["state_hash"]);
    assert_ne!(plain["state_hash"], bench(&["--precision=single"])["state_hash"]);
    let shares = profiled["kernels"].as_array().unwrap().iter().map(|kernel| kernel["percent"].as_f64().unwrap());
    assert!((shares.sum::<f64>() - 100.0).abs() < 1e-9);
    assert!(folder.files() == before);
}

/// Each example of each command must get as far as that command's `--help`, which an unknown option would prevent.
#[test]
fn every_command_has_examples_with_options_that_it_takes() {
    let (folder, mut commands) = (Folder::new(), vec![Vec::<String>::new()]);
    let help = |words: &[String]| {
        String::from_utf8(finish(folder.command(OMEGA).args(words).arg("--help"), 0).stdout).unwrap()
    };
    while let Some(command) = commands.pop() {
        let text = help(&command);
        let section =
            |title| text.lines().skip_while(move |&line| line != title).skip(1).take_while(|line| !line.is_empty());
        let names =
            section("Commands:").filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help");
        commands.extend(names.map(|name| [&command[..], &[name.into()]].concat()));
        let examples = Vec::from_iter(
            section("Examples:").filter_map(|line| line.trim().split("  ").next()?.strip_prefix("omega ")),
        );
        assert!(!examples.is_empty(), "omega {command:?} has no examples");
        for example in examples.iter().filter(|example| !example.starts_with("help")) {
            help(&Vec::from_iter(
                example.split(' ').take_while(|&word| word != ">").map(|word| word.trim_matches(['"', '\'']).into()),
            ));
        }
    }
}

#[test]
fn bash_completes_commands_and_their_options() {
    let script = r#"source <("$0" completions bash)
        COMP_WORDS=(omega mesh sphere --topo) COMP_CWORD=3
        _omega omega --topo sphere
        echo "${COMPREPLY[@]}""#;
    assert_eq!(finish(Folder::new().command("bash").args(["-c", script, OMEGA]), 0).stdout, b"--topography\n");
}

#[test]
fn more_threads_than_any_machine_could_use_are_refused() {
    let message = stderr(&finish(Folder::new().check(&[]).arg("--threads=100000"), 3));
    assert!(message.contains("100000 are asked for, but the most is"), "{message}");
}
