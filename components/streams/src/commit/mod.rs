//! The commit protocol: how a file changes so that no kill, full disk or second job can harm it.
//!
//! Every file that the program publishes goes through this module, except the log.
//!
//! 1. **A new file** is written as a [`TempFile`] in the folder of its target, synced, and renamed. A reader sees the
//!    old file or the new one. Unless the file is meant to replace another, the rename fails if the name is taken.
//! 2. **A file that is replaced but must not be lost** first gains the name `NAME.old`, by [`keep_old`].
//! 3. **A record in a classic file** is a [`PendingRecord`]. Its values go beyond the end of the file and are synced.
//!    Then one write of the header counts the record.
//! 4. **A record in a NetCDF-4 file** goes into a [`ShadowCopy`], which then replaces the file as in rule 1. HDF5
//!    updates a file in place and in no safe order, so the file that has the name is never opened for writing.
//! 5. **The [`Journal`] is a write-ahead log.** A file is logged before it changes, so a later job can always tell the
//!    run's files from others. A job locks the journal before it changes any other file.
//! 6. **Restarts are barriers.** The [`Committer`] syncs all earlier records before a restart is written. It then logs
//!    the restart, syncs its folder and the journal, and only then moves the pointer file.
//! 7. **A job appends only to the file that it left.** If the [`FileVersion`] has changed, another job has written the
//!    file, and this one stops.
//! 8. **Recovery** is [`RunHistory::recover`]. The name of a temporary file holds its owner, which is a stream or a
//!    run, so that a later job removes those that a kill has left and no others.

mod append;
mod committer;
mod entry;
mod history;
mod journal;
mod paths;
mod temp_file;

pub use append::{PendingRecord, ShadowCopy};
pub use committer::{Committer, Written};
pub use entry::{Restart, RunStart, WriteEntry, config_hash};
pub use history::RunHistory;
pub use journal::Journal;
pub use paths::{FileVersion, first_free, numbered, read_pointer, resolve};
pub use temp_file::{NO_RUN, TempFile, keep_old, replace_file, replace_run_file, set_aside};
