//! Tells whether a file still has the contents that it had.

use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    pub length: u64,
    /// The time of the last change, in s and ns.
    modified: (i64, i64),
    pub checksum: u32,
}

impl Fingerprint {
    /// The file is read for its checksum only if its length or its time differs from what is `known`.
    pub fn of(path: &Path, known: Option<&Self>) -> io::Result<Self> {
        let file = path.metadata()?;
        let (length, modified) = (file.len(), (file.mtime(), file.mtime_nsec()));
        match known {
            Some(known) if (known.length, known.modified) == (length, modified) => Ok(*known),
            _ => Ok(Self { length, modified, checksum: checksum(path)? }),
        }
    }
}

/// The input files of a job, each as the job first found it. Clones share what they have found.
#[derive(Clone, Debug, Default)]
pub struct Fingerprints {
    /// The fingerprints in the run's journal, which save reading a file that has not been touched.
    pub(crate) known: HashMap<PathBuf, Fingerprint>,
    pub(crate) found: Arc<Mutex<HashMap<PathBuf, Option<Fingerprint>>>>,
}

impl Fingerprints {
    /// `None` if the file cannot be read.
    pub(crate) fn of(&self, path: &Path) -> Option<Fingerprint> {
        let mut found = self.found.lock().expect("a panic ends the run");
        let find = || path.is_file().then(|| Fingerprint::of(path, self.known.get(path)).ok())?;
        *found.entry(path.into()).or_insert_with(find)
    }

    pub fn checksum(&self, path: &Path) -> Option<u32> {
        self.of(path).map(|fingerprint| fingerprint.checksum)
    }
}

/// The CRC-32 of a file.
pub(crate) fn checksum(path: &Path) -> io::Result<u32> {
    let (mut bytes, mut hasher) = (BufReader::with_capacity(1 << 18, File::open(path)?), crc32fast::Hasher::new());
    while let piece @ [_, ..] = bytes.fill_buf()? {
        hasher.update(piece);
        let length = piece.len();
        bytes.consume(length);
    }
    Ok(hasher.finalize())
}

/// FNV-1a, which is the same in every version of the program.
pub fn hash(text: &str) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}
