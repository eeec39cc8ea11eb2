//! Starting MPI, and ending it: all together, or at once with one message when a rank fails.
//!
//! A rank that fails cannot wait for the others, which may be anywhere. It sends its message to a
//! thread on the root that does nothing but listen. That lets any write finish, reports the first
//! message to arrive, and aborts.

use super::World;
use crate::writing::was_writing_within;
use crate::{Error, launcher};
use mpi::environment::{Threading, Universe};
use mpi::traits::*;
use std::fmt::Display;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(50);
/// Where all ranks meet the same fault, this lets the root's own account of it come first.
const GRACE: Duration = Duration::from_millis(500);
/// How long a failed rank waits for the root before it reports by itself.
const ROOT_TIMEOUT: Duration = Duration::from_secs(10);
/// A write that has waited so long for other ranks' rows will not get them.
const GATHER_TIMEOUT: Duration = Duration::from_secs(2);
/// How long the root's write may delay the end, in case the file system hangs.
const LONGEST_WRITE: Duration = Duration::from_secs(300);

type Report = Box<dyn Fn(&str) + Send>;

pub struct Session {
    universe: Universe,
    failures: Arc<FailureChannel>,
    /// On the root: the thread that listens, which ends when the sender is dropped.
    listener: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

struct FailureChannel {
    /// A communicator of its own, so that no other message is taken for a failure.
    world: World,
    exit_status: i32,
    /// Whoever locks this reports, and never unlocks it.
    report: Mutex<Report>,
}

impl Session {
    pub fn start(exit_status: u8, report: impl Fn(&str) + Send + 'static) -> Result<(World, Self), Error> {
        let (universe, threading) = mpi::initialize_with_threading(Threading::Multiple).ok_or(Error::Started)?;
        let world = universe.world();
        if threading != Threading::Multiple {
            return Err(Error::Threads);
        }
        // Each process would run the whole ocean, and all would write the same files.
        if let Some((variable, launched)) = launcher::several_launched().filter(|_| world.size() == 1) {
            let version = mpi::environment::library_version().unwrap_or_default();
            let library = version.split([',', '\n', '\0']).next().unwrap_or_default().into();
            return Err(Error::WrongLauncher { variable, launched, library });
        }
        let (ranks, report) = (World::new(world.duplicate()), Mutex::new(Box::new(report) as Report));
        let failures = Arc::new(FailureChannel { world: ranks.duplicate(), exit_status: exit_status.into(), report });
        let listener = (ranks.rank() == 0 && ranks.count() > 1).then(|| {
            let (failures, (running, stopped)) = (failures.clone(), mpsc::channel());
            (running, thread::spawn(move || failures.listen(&stopped)))
        });
        Ok((ranks, Self { universe, failures, listener }))
    }

    pub fn finish(self) {
        self.universe.world().barrier();
        if let Some((running, thread)) = self.listener {
            drop(running);
            thread.join().ok();
        }
    }

    /// Reports the failure of `rank` through the root, and aborts the job.
    pub fn raise(&self, (rank, cause): (usize, impl Display), report: impl FnOnce(&str)) -> ! {
        let channel = &self.failures;
        let message = format!("rank {rank} of {}: {cause}", channel.world.count());
        if channel.world.rank() == 0 {
            channel.abort(|_| report(&message));
        }
        mpi::request::scope(|scope| {
            let (root, started) = (channel.world.peer(0), Instant::now());
            let mut pending = Some(root.immediate_synchronous_send(scope, message.as_bytes()));
            while started.elapsed() < if pending.is_some() { ROOT_TIMEOUT } else { ROOT_TIMEOUT + LONGEST_WRITE } {
                pending = pending.and_then(|request| request.test().err());
                thread::sleep(POLL);
            }
            channel.abort(|report| report(&message))
        })
    }
}

impl FailureChannel {
    fn abort(&self, announce: impl FnOnce(&Report)) -> ! {
        let report = self.report.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        announce(&report);
        self.world.0.abort(self.exit_status)
    }

    fn receive(&self) -> Option<String> {
        let (message, _) = self.world.0.any_process().immediate_matched_probe()?.matched_receive_vec::<u8>();
        Some(String::from_utf8_lossy(&message).into_owned())
    }

    fn listen(&self, stopped: &mpsc::Receiver<()>) {
        while stopped.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            let Some(message) = self.receive() else { continue };
            let heard = Instant::now();
            while heard.elapsed() < if was_writing_within(GATHER_TIMEOUT) { LONGEST_WRITE } else { GRACE } {
                // Ranks that are not heard would end the job themselves.
                while self.receive().is_some() {}
                thread::sleep(POLL);
            }
            self.abort(|report| report(&message));
        }
    }
}
