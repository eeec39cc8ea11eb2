//! Where the commands put their results and their refusals.

use omega_driver::{Error, Result};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

/// The source of a mistake in a command's arguments, for [`omega_streams::refuse!`].
pub struct CommandLine;

impl CommandLine {
    pub fn error(&self, problem: String) -> Error {
        Error::Usage(problem)
    }
}

/// Returns whether anyone still reads. A pipe that has closed is no error.
pub fn print(text: &str) -> Result<bool> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::file(Path::new("standard output"), cause)),
        written => Ok(written.is_ok()),
    }
}

/// The first of `STEM`, `STEM-2`, `STEM-3` and so on, each with the `suffix`, that the working folder does not hold.
pub(crate) fn unused_name(stem: &str, suffix: &str) -> PathBuf {
    let names = (1..).map(|n| if n == 1 { format!("{stem}{suffix}") } else { format!("{stem}-{n}{suffix}") });
    names.map(PathBuf::from).find(|path| path.symlink_metadata().is_err()).expect("the numbers do not end")
}
