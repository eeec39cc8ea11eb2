//! The program under a launcher.

use crate::folder::{Folder, OMEGA, ONE_STEP, finish, signal, stderr, wait_until};
use crate::{kills, launcher, permit};
use std::process::{Command, Stdio};

fn launch(folder: &Folder, ranks: usize, arguments: &[&str]) -> Command {
    let launcher = launcher(ranks);
    let mut command = folder.command(&launcher[0]);
    permit(command.args(&launcher[1..]).arg(OMEGA).args(arguments));
    command
}

fn run(folder: &Folder, ranks: usize, settings: &[&str]) -> Command {
    let settings = settings.iter().flat_map(|&setting| ["--set", setting]);
    launch(folder, ranks, &Vec::from_iter(["run"].into_iter().chain(settings)))
}

/// Two ranks of a plain run, and a third that runs `odd`.
fn with_odd_rank(folder: &Folder, odd: &[&str]) -> Command {
    launch(folder, 2, &[&["run", ":", "-n", "1"], odd].concat())
}

/// The one message of a run that must fail.
fn failure(command: &mut Command) -> String {
    let text = stderr(&finish(command, 3));
    let messages = Vec::from_iter(text.lines().filter(|line| line.starts_with("error: ")));
    assert_eq!(messages.len(), 1, "{text}");
    messages[0].into()
}

#[test]
fn files_do_not_depend_on_the_number_of_ranks() {
    let contents = [
        "IOStreams.History.Contents=[Mesh, InitVertCoord, State, Tracers, AuxiliaryState, VertAdv, VertMix, Tendencies]",
    ];
    let (alone, shared) = (Folder::after(&contents), Folder::new());
    let output = finish(run(&shared, 7, &contents).env("OMEGA_LOG_TASKS", "0,5-6"), 0);
    assert!(["history.nc", "restart.nc"].iter().all(|name| alone.read(name) == shared.read(name)));
    assert_eq!(String::from_utf8_lossy(&output.stdout).matches("Relative drift").count(), 1);
    let logs = Vec::from_iter(shared.files().into_keys().filter(|name| name.ends_with(".log")));
    assert_eq!(logs, ["omega_0.log", "omega_5.log", "omega_6.log"]);
    assert!(shared.text("omega_0.log").contains("Rank 6: "));
}

#[test]
fn a_check_adds_up_the_ranks_of_a_node_and_changes_no_file() {
    let folder = Folder::new();
    let (before, split) = (folder.files(), "TimeIntegration.TimeStepper=SplitExplicitRK2");
    let report = String::from_utf8(finish(&mut launch(&folder, 3, &["check", "--set", split]), 0).stdout).unwrap();
    assert_eq!(report.matches(" MB needed by 3 ranks, ").count(), 1, "{report}");
    let alone = String::from_utf8(finish(&mut folder.check(&[split]), 0).stdout).unwrap();
    assert_eq!(report.split_once("Stable step").unwrap().1, alone.split_once("Stable step").unwrap().1);
    let huge = "Case={Name: seamount, Resolution: 200 m, Layers: 10000}";
    let message = failure(&mut launch(&folder, 2, &["check", "--set", huge]));
    assert!(message.contains(" TB needed by 2 ranks, ") && message.contains(" ranks, 2 on each of "), "{message}");
    assert!(before == folder.files());
}

#[test]
fn a_restart_continues_on_another_number_of_ranks() {
    let (unbroken, broken) = (Folder::after(&[]), Folder::new());
    finish(&mut run(&broken, 3, &["TimeIntegration.StopTime=0001-01-01_00:01:30"]), 0);
    finish(&mut run(&broken, 2, &["TimeIntegration.StartType=Continue"]), 0);
    assert!(unbroken.records("history.nc") == broken.records("history.nc"));
}

#[test]
fn statistics_and_running_means_continue_on_another_number_of_ranks() {
    let analysis = [
        "Analysis.GlobalStats={Enable: true, Filename: stats, SnapshotPeriod: [], ReductionPeriod: [2Minutes],
            Fields: [State, SshCell, RelVortVertex, VertDiff], SpatialStats: [Min, StdDev, VolumeMean], Totals: [Energy]}",
        "IOStreams.Means={Filename: means, Freq: 2, FreqUnits: minutes, TimeMean: true, Contents: [State, VertAdv]}",
    ];
    let (unbroken, broken) = (Folder::after(&analysis), Folder::new());
    finish(&mut run(&broken, 3, &[analysis[0], analysis[1], "TimeIntegration.RunDuration=90"]), 0);
    finish(&mut run(&broken, 2, &[analysis[0], analysis[1], "TimeIntegration.StartType=Continue"]), 0);
    let values = |folder: &Folder, name| {
        let file = netcdf::open(folder.path(name)).unwrap();
        Vec::from_iter(file.variables().map(|variable| variable.get_values::<f64, _>(..).unwrap()))
    };
    assert!(["stats_2MinutesTimeStats", "means"].iter().all(|name| values(&unbroken, name) == values(&broken, name)));
}

#[test]
fn a_fault_that_all_ranks_meet_is_reported_once() {
    let message = failure(&mut run(&Folder::new(), 3, &["Tendencies.ViscDell2=1"]));
    assert!(message.starts_with("error: rank ") && message.ends_with("did you mean ViscDel2?"), "{message}");
}

#[test]
fn a_fault_on_one_rank_ends_them_all() {
    let folder = Folder::new();
    let message = failure(&mut with_odd_rank(&folder, &[OMEGA, "run", "--device", "opencl:999"]));
    assert!(message.starts_with("error: rank 2 of 3: there is no OpenCL device 999"), "{message}");
    assert!(folder.text("omega.log").contains("rank 2 of 3") && !folder.path("history.nc").exists());
}

#[test]
fn a_blow_up_has_the_same_account_and_post_mortem_on_any_number_of_ranks() {
    // In the first, a source of water empties a layer.
    for (stepper, step, is_planted) in [("RungeKutta4", 30, false), ("SplitExplicitRK2", 3000, true)] {
        let clock = format!("TimeIntegration={{TimeStepper: {stepper}, TimeStep: {step}, RunDuration: 1 day}}");
        let source = format!("Tendencies={{UseCustomTendency: {0}, ManufacturedSolutionTendency: {0}}}", !is_planted);
        let settings = [
            &clock,
            &source,
            "ManufacturedSolution.Amplitude=300",
            crate::folder::AS_RESTART[0],
            crate::folder::AS_RESTART[1],
        ];
        let [alone, shared] = [1, 3].map(|ranks| {
            let folder = Folder::new();
            is_planted.then(|| folder.plant("Salinity", 22, -30.0));
            let mut command = if ranks == 1 { folder.omega(&settings) } else { run(&folder, ranks, &settings) };
            let text = stderr(&finish(&mut command, 3));
            let lines = Vec::from_iter(text.lines().filter(|line| line.starts_with("error: "))).join("\n");
            // The sign and the payload of NaN depend on the order of operands.
            let mut contents = folder.contents();
            contents.values_mut().flatten().filter(|bits| f64::from_bits(**bits).is_nan()).for_each(|bits| *bits = 0);
            (lines.split_once("the state blew up").unwrap().1.to_owned(), contents)
        });
        assert_eq!(alone.0, shared.0);
        assert!(alone.1 == shared.1 && alone.0.contains("post-mortem"));
    }
}

#[test]
fn more_ranks_than_cells_give_the_same_files() {
    let settings = ["Case={Name: salinity_gradient}", "TimeIntegration={TimeStep: 1, RunDuration: 2}"];
    let folder = Folder::new();
    finish(&mut run(&folder, 3, &settings), 0);
    assert!(folder.read("restart.nc") == Folder::after(&settings).read("restart.nc"));
}

#[test]
fn a_run_resumes_after_kills_at_random_moments() {
    kills::report(kills::seeds(1).map(|seed| {
        kills::kill_and_resume(seed, |folder| {
            let launcher = launcher(2 + seed as usize % 2);
            let mut command = folder.command(&launcher[0]);
            permit(command.args(&launcher[1..]));
            command
        })
    }));
}

#[test]
fn the_wall_clock_limit_ends_all_ranks_with_a_restart_that_resumes() {
    let folder = Folder::new();
    let text = stderr(&finish(run(&folder, 3, &[ONE_STEP]).arg("--resume"), 0));
    assert_eq!(text.matches("stopped at 0001-01-01_00:00:30 because of the wall-clock limit").count(), 1, "{text}");
    finish(run(&folder, 2, &[]).arg("--resume"), 0);
    assert!(folder.steps_logged("omega.log") == 5 && folder.contents() == Folder::after(&[]).contents());
}

#[test]
fn a_launcher_of_another_mpi_is_refused() {
    for (variable, value) in [("SLURM_STEP_NUM_TASKS", "4"), ("PALS_LOCAL_SIZE", "4"), ("PALS_RANKID", "3")] {
        let message = failure(permit(Folder::new().omega(&[]).env(variable, value)));
        assert!(
            message.contains(&format!("{variable} says that there are at least 4 ranks, but MPI has 1")),
            "{message}"
        );
    }
}

#[test]
fn ranks_with_different_settings_are_refused() {
    for (odd, named) in [(["--set", "TimeIntegration.TimeStep=15"], "TimeStep"), (["--precision", "single"], "F32")] {
        let message = failure(&mut with_odd_rank(&Folder::new(), &[&[OMEGA, "run"], &odd[..]].concat()));
        assert!(
            message.starts_with("error: rank 2 of 3: all ranks need the same") && message.contains(named),
            "{message}"
        );
    }
}

#[test]
fn a_rank_whose_mask_hides_every_gpu_is_named() {
    let folder = Folder::new();
    let odd = [
        "env",
        "OMEGA_DEVICE=auto",
        "ZE_AFFINITY_MASK=9.9",
        "CUDA_VISIBLE_DEVICES=",
        "ROCR_VISIBLE_DEVICES=",
        OMEGA,
        "run",
    ];
    let text = stderr(&finish(with_odd_rank(&folder, &odd).env("OMEGA_DEVICE", "cpu"), 0));
    assert!(text.contains("rank(s) 2 running on the CPU") && text.contains("ZE_AFFINITY_MASK=9.9"), "{text}");
}

#[test]
fn a_rank_that_is_its_own_neighbour_gives_the_bits_of_the_periodic_mesh() {
    let folder = Folder::new();
    let bench = |ranks, extra: &[&str]| -> serde_json::Value {
        let arguments = [&["bench", "tiny", "--size", "10", "--steps", "3", "--json"], extra].concat();
        serde_json::from_slice(&finish(&mut launch(&folder, ranks, &arguments), 0).stdout).unwrap()
    };
    let (plain, wrapped, shared) = (bench(1, &[]), bench(1, &["--halo"]), bench(2, &[]));
    assert!(wrapped["exchanges_per_step"].as_f64().unwrap() > 4.0 && plain["exchanges_per_step"].is_null());
    for other in [wrapped, shared] {
        assert_eq!((&other["state_hash"], &other["ranges"]), (&plain["state_hash"], &plain["ranges"]));
    }
}

#[test]
fn devices_says_what_each_rank_would_take() {
    let text = String::from_utf8(finish(&mut launch(&Folder::new(), 2, &["devices"]), 0).stdout).unwrap();
    assert!(text.starts_with("CPU, ") && text.contains("ZE_AFFINITY_MASK"), "{text}");
    assert_eq!(text.matches("would take").count(), 2, "{text}");
}

#[test]
fn a_signal_to_one_rank_ends_them_all_at_one_step_with_their_timers() {
    let (folder, launcher) = (Folder::new(), launcher(2));
    let settings = ["run", "--set", "TimeIntegration.StopTime=0002-01-01", "--set", "Timing.PrintAllRanks=true"];
    let mut command = folder.command(&launcher[0]);
    command.args(&launcher[1..]).arg(OMEGA).args(settings);
    command.args([":", "-n", "1", "sh", "-c", r#"echo $$ >process && exec "$@""#, "sh", OMEGA]).args(settings);
    let child = permit(&mut command).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| folder.steps_logged("omega.log") > 0);
    signal(folder.text("process").trim().parse().unwrap(), &["USR1"]);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(138), "{}", stderr(&output));
    assert!((0..3).all(|rank| folder.text(&format!("omega.timing.{rank}")).contains("unpack")));
    assert!(folder.text("omega.summary").starts_with("Wall-clock seconds on 3 rank"));

    let stop = format!("TimeIntegration.RunDuration={}", 30 * (folder.steps_logged("omega.log") + 3));
    folder.run(&["TimeIntegration.StartType=Continue", &stop]);
    assert!(folder.records("history.nc") == Folder::after(&[&stop]).records("history.nc"));
}

/// Three ranks are more than two columns have cells.
#[test]
fn verification_finds_the_serial_bits_and_the_same_figures() {
    let (folder, arguments) = (Folder::new(), ["verify", "two_columns", "geostrophic", "--quick", "--no-plots"]);
    let table = |command: &mut Command| {
        let report = String::from_utf8(finish(command, 0).stdout).unwrap();
        report.split_once("\n\n").unwrap().0.to_owned()
    };
    assert_eq!(table(&mut launch(&folder, 3, &arguments)), table(folder.command(OMEGA).args(arguments)));
}

#[test]
fn an_unstable_scheme_has_the_same_refusal_on_any_number_of_ranks() {
    let settings = ["TimeIntegration={TimeStepper: RungeKutta2, TimeStep: 40, RunDuration: 3 hours}"];
    let folder = Folder::new();
    let [alone, shared] = [folder.omega(&settings), run(&folder, 3, &settings)].map(|mut command| {
        let text = stderr(&finish(&mut command, 3));
        text.split_once("surface gravity waves would grow").unwrap().1.lines().next().unwrap().to_owned()
    });
    assert!(alone == shared && !alone.contains("million"), "{alone}\n{shared}");
}
