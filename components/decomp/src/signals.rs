//! Signals that reach one thread of ours, whatever handlers a library installs.
//!
//! A handler would not do. The LLVM inside an OpenCL driver installs its own, which swallows SIGUSR1, and on SIGTERM
//! deletes the files of a build that is under way. A signal that is blocked in every thread reaches no handler.

use std::io::{Error, Result};
use std::mem::MaybeUninit;

/// The signals that ask a job to end, with their names.
pub const STOP_SIGNALS: [(i32, &str); 3] =
    [(libc::SIGTERM, "SIGTERM"), (libc::SIGINT, "SIGINT"), (libc::SIGUSR1, "SIGUSR1")];

/// Blocks these signals in this thread and in those that it starts, and returns their set.
fn block(numbers: &[i32]) -> Result<libc::sigset_t> {
    let mut set = MaybeUninit::uninit();
    // SAFETY: `sigemptyset` initialises the set, and the numbers are those of signals.
    let set = unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        numbers.iter().for_each(|&number| _ = libc::sigaddset(set.as_mut_ptr(), number));
        set.assume_init()
    };
    // SAFETY: the set is valid, and the earlier mask need not be asked for.
    let failure = unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &set, std::ptr::null_mut()) };
    if failure == 0 { Ok(set) } else { Err(Error::from_raw_os_error(failure)) }
}

/// Makes a write beyond `ulimit -f` fail with its cause, where SIGXFSZ would end the process without a word. Call this
/// before the process has other threads.
pub fn block_file_size_signal() {
    _ = block(&[libc::SIGXFSZ]);
}

/// From now on passes each of the [`STOP_SIGNALS`] to `respond`. If that returns a status, the process ends with it at
/// once. Call this before the process has other threads, and so before MPI starts: they inherit the blocking.
pub fn catch_stop_signals(mut respond: impl FnMut(i32) -> Option<u8> + Send + 'static) -> Result<()> {
    let set = block(&STOP_SIGNALS.map(|(number, _)| number))?;
    let listen = move || {
        let mut number = 0;
        // SAFETY: both pointers are to valid values.
        while unsafe { libc::sigwait(&set, &mut number) } == 0 {
            if let Some(status) = respond(number) {
                // SAFETY: it has no precondition. Unlike `exit` it runs no library's clean-up, which may hang.
                unsafe { libc::_exit(status.into()) }
            }
        }
    };
    std::thread::Builder::new().name("signals".into()).spawn(listen).map(drop)
}
