//! The suites that need an MPI launcher: `mpiexec`, or the command in `MPIEXEC`.

#![allow(non_snake_case, reason = "the suites have the names of Omega's")]

#[path = "messages.rs"]
mod BROADCAST_TEST;
#[path = "partition.rs"]
mod DECOMP_TEST;
#[path = "failure.rs"]
mod ERROR_TEST;
#[path = "halo.rs"]
mod HALO_TEST;
#[cfg(feature = "mpi")]
#[path = "host.rs"]
mod HOST_TEST;
#[path = "placement.rs"]
mod MACHINE_ENV_TEST;
#[path = "runs.rs"]
mod MPIEXEC_TEST;
#[path = "sums.rs"]
mod REDUCTIONS_TEST;
#[path = "coupling.rs"]
mod SFCCOUPLING_TEST;
#[path = "solver.rs"]
mod SOLVER_TEST;
#[path = "../omega/folder.rs"]
#[allow(dead_code, reason = "it also serves the tests on one rank")]
mod folder;
#[path = "../omega/kills.rs"]
mod kills;

use omega::{Job, Ranks};
use std::process::{Command, Output};

/// Tells a test that it is one of the ranks that it has launched.
const LAUNCHED: &str = "OMEGA_TEST_IS_RANK";

/// The launcher's name and arguments for `count` ranks.
fn launcher(count: usize) -> Vec<String> {
    let launcher = std::env::var("MPIEXEC").unwrap_or("mpiexec".into());
    launcher.split_whitespace().map(String::from).chain(["-n".into(), count.to_string()]).collect()
}

/// Lets Open MPI run in a container, with more ranks than cores.
fn permit(command: &mut Command) -> &mut Command {
    let permissions = ["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "OMPI_MCA_rmaps_base_oversubscribe"];
    command.envs(permissions.map(|name| (name, "1"))).env("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")
}

/// Launches this program on `count` ranks for the calling test alone. `None` in those ranks.
fn launch_this_test(count: usize) -> Option<Output> {
    std::env::var_os(LAUNCHED).is_none().then(|| {
        let (launcher, thread) = (launcher(count), std::thread::current());
        let mut command = Command::new(&launcher[0]);
        command.args(&launcher[1..]).arg(std::env::current_exe().unwrap());
        permit(command.args(["--exact", thread.name().unwrap(), "--nocapture"]).env(LAUNCHED, "1")).output().unwrap()
    })
}

/// Runs `body` on `count` ranks.
fn on_ranks(count: usize, body: impl FnOnce(&Ranks)) {
    on_processes(count, || {
        let job = Job::start_mpi(1, |message| eprintln!("{message}")).unwrap();
        assert_eq!(job.ranks().count(), count);
        body(job.ranks());
        job.finish();
    });
}

/// The same for a `body` that starts MPI itself.
fn on_processes(count: usize, body: impl FnOnce()) {
    let Some(output) = launch_this_test(count) else { return body() };
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && stdout.contains("1 passed"), "{stdout}{stderr}");
}
