//! What the commands share: their arguments, their refusals and where their results go.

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

/// The parser of an argument that is a number in a range.
pub fn within(least: f64, most: f64) -> impl Fn(&str) -> std::result::Result<f64, String> + Clone {
    let range = if most < f64::MAX { format!(" from {least:?} to {most:?}") } else { format!(", {least} or more") };
    move |text| text.parse().ok().filter(|x| (least..=most).contains(x)).ok_or(format!("must be a number{range}"))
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
