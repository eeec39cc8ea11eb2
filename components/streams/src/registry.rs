//! Keeps the outputs of a job from overwriting its inputs or each other.

use crate::commit::resolve;
use crate::{Context, Result, RunContext};
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

/// Who reads or writes each file of a job, whatever the spelling of its path.
#[derive(Debug, Default)]
pub struct FileRegistry {
    readers: HashMap<PathBuf, String>,
    writers: HashMap<PathBuf, String>,
    /// The restart and the pointer that the run starts from, which a later restart may take over.
    restart_files: HashSet<PathBuf>,
    writable_folders: HashSet<PathBuf>,
    pub run: RunContext,
}

impl FileRegistry {
    /// Protects an input. Messages call it "the file of `user`". Readers may share a file.
    pub fn read(&mut self, path: &Path, user: &str) -> Result {
        let resolved = resolve(path);
        if let Some(writer) = self.writers.get(&resolved) {
            refuse!(path, "{writer} would write over the file of {user}");
        }
        self.restart_files.remove(&resolved);
        self.readers.insert(resolved, user.to_owned());
        Ok(())
    }

    /// Protects an input from all but the streams that write restarts.
    pub fn read_restart(&mut self, path: &Path, user: &str) -> Result {
        if !self.readers.contains_key(&resolve(path)) {
            self.read(path, user)?;
            self.restart_files.insert(resolve(path));
        }
        Ok(())
    }

    pub fn is_read(&self, path: &Path) -> bool {
        self.readers.contains_key(&resolve(path))
    }

    pub(crate) fn is_written(&self, path: &Path) -> bool {
        self.writers.contains_key(&resolve(path))
    }

    /// Reserves a file for `user`, and checks that it can be written, without touching it.
    pub fn write(&mut self, path: &Path, user: &str) -> Result {
        let resolved = resolve(path);
        match self.writers.get(&resolved).or(self.readers.get(&resolved)) {
            Some(other) if other == user => return Ok(()),
            Some(other) => refuse!(path, "{user} would write over the file of {other}"),
            None => {}
        }
        match fs::metadata(&resolved) {
            Ok(file) if !file.is_file() => refuse!(path, "{user} cannot write here: not a regular file"),
            Ok(file) if file.permissions().readonly() => {
                refuse!(path, "{user} cannot write here: the file is read-only")
            }
            Err(cause) if cause.kind() != ErrorKind::NotFound => refuse!(path, "{user} cannot write here: {cause}"),
            _ => {}
        }
        let folder = resolved.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&resolved);
        if self.writable_folders.insert(folder.to_owned()) {
            tempfile::tempfile_in(folder).context(path, format_args!("{user} cannot write in this folder"))?;
        }
        self.writers.insert(resolved, user.to_owned());
        Ok(())
    }

    /// As [`Self::write`], for a log, a pointer or other text, which never takes the place of a NetCDF file.
    pub fn write_text(&mut self, path: &Path, user: &str) -> Result {
        let (is_reserved, mut start) = (self.is_written(path), [0; 4]);
        self.write(path, user)?;
        let is_read = !is_reserved && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
        let is_netcdf = is_read && matches!(&start, b"CDF\x01" | b"CDF\x02" | b"CDF\x05" | b"\x89HDF");
        refuse_if!(is_netcdf, path, "{user} would write over this NetCDF file");
        Ok(())
    }

    /// Lets a stream that writes restarts reserve the file, if that is the restart or the pointer that the run starts from.
    pub(crate) fn release_restart(&mut self, path: &Path) {
        let resolved = resolve(path);
        if self.restart_files.remove(&resolved) {
            self.readers.remove(&resolved);
        }
    }
}
