//! Signals that reach one thread of ours, whatever handlers a library installs.
//!
//! A handler would not do. The LLVM inside an OpenCL driver installs its own, which swallows SIGUSR1, and on SIGTERM
//! deletes the files of a build that is under way. A signal that is blocked in every thread reaches no handler.

use nix::sys::signal::{SigSet, Signal};
use std::io::Result;

/// The signals that ask a job to end, with their names.
pub const STOP_SIGNALS: [(i32, &str); 3] =
    [(libc::SIGTERM, "SIGTERM"), (libc::SIGINT, "SIGINT"), (libc::SIGUSR1, "SIGUSR1")];

/// Makes a write beyond `ulimit -f` fail with its cause, where SIGXFSZ would end the process without a word. Call this
/// before the process has other threads.
pub fn block_file_size_signal() {
    _ = SigSet::from(Signal::SIGXFSZ).thread_block();
}

/// From now on passes each of the [`STOP_SIGNALS`] to `respond`. If that returns a status, the process ends with it at
/// once. Call this before the process has other threads, and so before MPI starts: they inherit the blocking.
pub fn catch_stop_signals(mut respond: impl FnMut(i32) -> Option<u8> + Send + 'static) -> Result<()> {
    let set: SigSet = STOP_SIGNALS.iter().map(|&(number, _)| Signal::try_from(number)).collect::<nix::Result<_>>()?;
    set.thread_block()?;
    let listen = move || {
        while let Ok(signal) = set.wait() {
            if let Some(status) = respond(signal as i32) {
                // SAFETY: it has no precondition. Unlike `exit` it runs no library's clean-up, which may hang.
                unsafe { libc::_exit(status.into()) }
            }
        }
    };
    std::thread::Builder::new().name("signals".into()).spawn(listen).map(drop)
}
