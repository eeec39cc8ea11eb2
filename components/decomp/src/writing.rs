//! Whether this process is writing a file, which the end of a failed job must not cut short.

use std::sync::Mutex;
use std::time::{Duration, Instant};

/// The writes under way less those that wait for other ranks, and when that number last changed.
static ACTIVE: Mutex<(isize, Option<Instant>)> = Mutex::new((0, None));

fn change(by: isize) {
    let mut active = ACTIVE.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    *active = (active.0 + by, Some(Instant::now()));
}

/// While this lives on the root, another rank's failure does not end the job, unless the write waits for rows in vain.
pub struct WriteGuard(());

impl WriteGuard {
    pub fn begin() -> Self {
        change(1);
        Self(())
    }
}

impl Drop for WriteGuard {
    fn drop(&mut self) {
        change(-1);
    }
}

/// Runs `receive`, which never returns if a rank has failed before it sent its share.
pub(crate) fn while_waiting<T>(receive: impl FnOnce() -> T) -> T {
    change(-1);
    let received = receive();
    change(1);
    received
}

/// Whether a write is under way, or was within `span`.
pub(crate) fn was_writing_within(span: Duration) -> bool {
    let (writes, changed) = *ACTIVE.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    writes > 0 || changed.is_some_and(|changed| changed.elapsed() < span)
}
