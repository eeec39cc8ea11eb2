//! What a failure on another rank does to a write on the root.

use crate::launch_this_test;
use omega::{Job, Ranks};
use omega_decomp::{WriteGuard, gather_rows};
use std::time::Duration;

/// What the job prints if rank 1 fails while the root does `write`. `None` in the ranks themselves.
fn fail_during(write: impl FnOnce(&Ranks)) -> Option<String> {
    if let Some(output) = launch_this_test(2) {
        assert_eq!(output.status.code(), Some(5));
        return Some(String::from_utf8_lossy(&output.stderr).into_owned());
    }
    let job = Job::start_mpi(5, |message| eprintln!("{message}")).unwrap();
    let writing = WriteGuard::begin();
    job.ranks().any(true);
    if job.ranks().is_root() {
        write(job.ranks());
        eprintln!("the file is whole");
        drop(writing);
        job.finish();
    } else {
        job.fail((1, "no memory"), |_| ());
    }
    None
}

#[test]
fn a_slow_write_is_finished_before_the_job_ends() {
    let Some(text) = fail_during(|_| std::thread::sleep(Duration::from_secs(3))) else { return };
    assert!(text.contains("the file is whole") && text.contains("rank 1 of 2: no memory"), "{text}");
}

#[test]
fn a_write_that_needs_the_failed_rank_is_given_up() {
    let write = |ranks: &Ranks| gather_rows(ranks, (&[0], 2), (&[1.0], 1), |_, _| Ok::<_, ()>(())).unwrap();
    let Some(text) = fail_during(write) else { return };
    assert!(text.contains("rank 1 of 2: no memory") && !text.contains("whole"), "{text}");
}
