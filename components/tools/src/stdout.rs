//! Standard output, whose reader may have gone.

use omega_driver::{Error, Result};
use std::io::{ErrorKind, Write};
use std::path::Path;

/// Returns whether anyone still reads. A pipe that has closed is no error.
pub fn print(text: &str) -> Result<bool> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::file(Path::new("standard output"), cause)),
        written => Ok(written.is_ok()),
    }
}
