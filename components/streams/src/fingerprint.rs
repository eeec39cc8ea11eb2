//! Tells whether a file still has the contents that it had.

use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    length: u64,
    /// In s and ns.
    modified: (i64, i64),
    checksum: u32,
}

impl Fingerprint {
    /// The file is read only if its length or its time differs from what is `known`, as that of a copy does.
    pub fn of(path: &Path, known: Option<&Self>) -> io::Result<Self> {
        let file = path.metadata()?;
        let (length, modified) = (file.len(), (file.mtime(), file.mtime_nsec()));
        match known {
            Some(known) if (known.length, known.modified) == (length, modified) => Ok(*known),
            _ => Ok(Self { length, modified, checksum: checksum(path)? }),
        }
    }

    pub fn has_contents_of(&self, other: &Self) -> bool {
        (self.length, self.checksum) == (other.length, other.checksum)
    }
}

/// CRC-32
pub(crate) fn checksum(path: &Path) -> io::Result<u32> {
    let (mut bytes, mut hasher) = (BufReader::with_capacity(1 << 18, File::open(path)?), crc32fast::Hasher::new());
    while let piece @ [_, ..] = bytes.fill_buf()? {
        hasher.update(piece);
        let length = piece.len();
        bytes.consume(length);
    }
    Ok(hasher.finalize())
}
