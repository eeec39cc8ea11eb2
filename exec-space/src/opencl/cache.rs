//! Compiled programs, kept on disk between runs.
//!
//! An entry is a checksum and then the driver's binary. It appears under its name only when it is whole,
//! so any number of processes can share a folder. No failure here is an error: the program is compiled.

use crate::devices::DeviceDescription;
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Once;
use std::time::SystemTime;

const VARIABLE: &str = "EXEC_SPACE_CACHE";
/// The suffix of entries and their temporary files. Nothing else in the folder is ever removed.
const SUFFIX: &str = ".exec-space";
const MOST_BYTES: u64 = 256 << 20;
/// Asked for a binary, PoCL compiles the program once more, for any work-group size. It has a cache of its own.
const POCL: &str = "Portable Computing Language";

type Hash = [u8; 32];

pub struct Cache {
    folder: PathBuf,
    /// All that a binary depends on but its source and options.
    target: String,
    /// Listing a folder is slow on a parallel file system, so only the first new entry makes room.
    trimmed: Once,
}

/// Each part is preceded by its length, so that no two lists give the same bytes.
fn hash(parts: &[&[u8]]) -> Hash {
    let add = |hasher: Sha256, part: &&[u8]| hasher.chain_update((part.len() as u64).to_le_bytes()).chain_update(part);
    parts.iter().fold(Sha256::new(), add).finalize().into()
}

impl Cache {
    pub fn for_device(device: &DeviceDescription) -> Option<Self> {
        let folder = match std::env::var_os(VARIABLE).filter(|value| !value.is_empty()) {
            Some(value) if value == "off" => return None,
            Some(folder) => folder.into(),
            None if device.platform == POCL => return None,
            None => dirs::cache_dir()?.join("exec-space"),
        };
        // A card and its tiles have one name, and differ in their compute units.
        let DeviceDescription { platform, vendor, name, driver, compute_units, largest_buffer_bytes, .. } = device;
        let target = format!("{:?}", (platform, vendor, name, driver, compute_units, largest_buffer_bytes));
        Some(Self { folder, target, trimmed: Once::new() })
    }

    pub fn key(&self, source: &str, options: &str) -> Hash {
        hash(&[&self.target, source, options].map(str::as_bytes))
    }

    fn path(&self, key: &Hash) -> PathBuf {
        self.folder.join(key.map(|byte| format!("{byte:02x}")).concat() + SUFFIX)
    }

    /// The checksum covers the key too, so it also fails for the sound entry of another program.
    pub fn load(&self, key: &Hash) -> Option<Vec<u8>> {
        let entry = fs::read(self.path(key)).ok()?;
        let (_, binary) = entry.split_first_chunk().filter(|&(checksum, binary)| *checksum == hash(&[key, binary]))?;
        File::open(self.path(key)).and_then(|file| file.set_modified(SystemTime::now())).ok();
        Some(binary.into())
    }

    pub fn store(&self, key: &Hash, binary: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        self.trimmed.call_once(|| self.trim());
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.folder)?;
        file.write_all(&[&hash(&[key, binary]), binary].concat())?;
        file.persist(self.path(key))?;
        Ok(())
    }

    /// Keeps the entries that were used last. Another process may be removing the same ones.
    fn trim(&self) {
        let describe = |entry: fs::DirEntry| {
            let facts = entry.file_name().to_str()?.ends_with(SUFFIX).then(|| entry.metadata())?.ok()?;
            Some((facts.modified().ok()?, facts.len(), entry.path()))
        };
        let mut entries: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(describe).collect();
        entries.sort();
        let mut total = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            total += bytes;
            if total > MOST_BYTES {
                fs::remove_file(path).ok();
            }
        }
    }
}
