//! Ending a job early, with a restart: on a signal, or at a wall-clock limit.

use crate::{Error, Ranks, Result};
use omega_decomp::{STOP_SIGNALS, catch_stop_signals};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// `timeout` and some launchers send one signal both to a process and to its group. A repeat this soon is ignored.
const REPEAT_DELAY: Duration = Duration::from_millis(500);

/// Why a job ended before its stop time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Interruption {
    #[display("{}", STOP_SIGNALS.iter().find(|known| known.0 == *_0).map_or("a signal", |known| known.1))]
    Signal(i32),
    #[display("the wall-clock limit")]
    WallClockLimit,
}

impl Interruption {
    pub fn exit_status(self) -> u8 {
        match self {
            Self::Signal(number) => 128 + number as u8,
            Self::WallClockLimit => 0,
        }
    }
}

/// What may interrupt a job. The wall clock counts from when this is made. The default leaves signals alone.
pub struct Interrupts {
    started: Instant,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    is_stepping: AtomicBool,
    first_signal: OnceLock<(i32, Instant)>,
}

impl Default for Interrupts {
    fn default() -> Self {
        Self { started: Instant::now(), shared: Arc::default() }
    }
}

impl Interrupts {
    /// Takes over SIGTERM, SIGINT and SIGUSR1 for the rest of the process's life. During start-up, when there is
    /// nothing to save, one of them ends the process at once. So does a second one at any time.
    /// Call this before the process has other threads, and so before MPI starts.
    pub fn with_signals() -> Result<Self> {
        let this = Self::default();
        let shared = this.shared.clone();
        catch_stop_signals(move |number| {
            let (_, arrival) = shared.first_signal.get_or_init(|| (number, Instant::now()));
            let is_urgent = !shared.is_stepping.load(Ordering::Relaxed) || arrival.elapsed() > REPEAT_DELAY;
            let signal = Interruption::Signal(number);
            // SIGTERM and SIGINT get no message, since launchers send them to every rank once one has failed.
            if is_urgent && signal.to_string() == "SIGUSR1" {
                _ = writeln!(std::io::stderr(), "error: {signal} ends process {} with no restart", std::process::id());
            }
            is_urgent.then(|| signal.exit_status())
        })
        .map_err(Error::Signals)?;
        Ok(this)
    }

    pub(crate) fn begin_stepping(&self) {
        self.shared.is_stepping.store(true, Ordering::Relaxed);
    }

    /// Whether any rank has had a signal or has passed the `limit`. All get the same answer. Collective.
    pub(crate) fn poll(&self, limit: Option<Duration>, ranks: &Ranks) -> Option<Interruption> {
        let signal = self.shared.first_signal.get().map(|&(number, _)| number);
        let is_late = limit.is_some_and(|limit| self.started.elapsed() >= limit);
        ranks.any(signal.is_some() || is_late).then(|| {
            ranks.share(signal).into_iter().flatten().next().map_or(Interruption::WallClockLimit, Interruption::Signal)
        })
    }
}
