//! The order in which the records, the restarts, the journal and the pointer files of a job reach the disk.

use super::entry::{Entry, Restart, WriteEntry};
use super::paths::folder_of;
use super::temp_file::{remove_leftovers, write_pointer};
use super::{Journal, TempFile};
use crate::{Context, Precision, Result, WriteStream};
use itertools::Itertools;
use std::collections::HashSet;
use std::fs::File;
use std::io::ErrorKind::{InvalidInput, NotFound, PermissionDenied, Unsupported};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Bounds the list of unsynced paths in a run that writes many files between two restarts.
const MOST_UNSYNCED: usize = 100;

#[derive(Default)]
pub struct Committer {
    pub journal: Option<Arc<Journal>>,
    /// Each owner with each folder from which its leftover temporary files have been removed.
    cleaned: HashSet<(String, PathBuf)>,
    /// The folders with new names, and the files with new counts of records, that may not be on the disk yet.
    unsynced: HashSet<PathBuf>,
}

/// A record that is now in its file.
#[derive(Debug)]
pub struct Written {
    pub stream: Arc<WriteStream>,
    pub path: PathBuf,
    /// The name under which the file's earlier version is kept, if it is, and why.
    pub old_version: Option<(PathBuf, &'static str)>,
}

impl Committer {
    /// Call this before each record is written to `path`.
    pub fn begin(&mut self, owner: &str, path: &Path, is_restart: bool) -> Result {
        if is_restart || self.unsynced.len() > MOST_UNSYNCED {
            self.sync()?;
        }
        let folder = self.clean_folder(owner, path);
        self.unsynced.insert(folder);
        Ok(())
    }

    /// Logs a write that is about to happen.
    pub fn log(&self, path: &Path, entry: &WriteEntry) -> Result {
        self.journal.iter().try_for_each(|journal| journal.log(&Entry::Writes(path.into(), entry.clone())))
    }

    /// Notes a file whose count of records must be synced before the next restart.
    pub fn will_append(&mut self, path: &Path) {
        self.unsynced.insert(path.into());
    }

    /// Gives a new file the name `path`. Unless it `may_replace` a file, it fails if another job has taken that name.
    pub fn commit(&self, file: TempFile, path: &Path, may_replace: bool) -> Result {
        let refused = if may_replace { file.commit().map(|()| None) } else { file.commit_new(path) };
        let is_taken = refused.context(path, "cannot write")?.is_some();
        refuse_if!(is_taken, path, "cannot write: another job or program is writing this file");
        Ok(())
    }

    /// Makes the restarts among the `files` of a step durable, and then moves the pointer files of the `run`.
    pub fn end_step(&mut self, run: &str, files: &[Written]) -> Result {
        // Of the restarts of one time, a job resumes from the one that is logged last.
        let files =
            files.iter().sorted_by_key(|file| file.stream.encoding.precision == Precision::Double).collect_vec();
        let journal = self.journal.clone().filter(|_| files.iter().any(|file| file.stream.is_restart));
        for Written { stream, path, .. } in files.iter().filter(|file| file.stream.is_restart) {
            let (pointer, is_single) = (stream.pointer.clone(), stream.encoding.precision == Precision::Single);
            let entry = Entry::Saved(Restart { path: path.clone(), pointer, is_single });
            journal.iter().try_for_each(|journal| journal.log(&entry))?;
        }
        if files.iter().any(|file| file.stream.is_restart || file.stream.pointer.is_some()) {
            self.sync()?;
        }
        journal.iter().try_for_each(|journal| journal.sync())?;
        for (pointer, path) in files.iter().filter_map(|file| Some((file.stream.pointer.as_ref()?, &file.path))) {
            self.clean_folder(run, pointer);
            write_pointer(run, pointer, path)?;
        }
        Ok(())
    }

    /// Returns the folder of `path`.
    fn clean_folder(&mut self, owner: &str, path: &Path) -> PathBuf {
        let folder = folder_of(path);
        if self.cleaned.insert((owner.into(), folder.clone())) {
            remove_leftovers(&[owner], &folder);
        }
        folder
    }

    /// A path that is gone, or that the file system cannot sync, is passed over.
    fn sync(&mut self) -> Result {
        self.unsynced.drain().try_for_each(|path| match File::open(&path).and_then(|file| file.sync_all()) {
            Err(cause) if matches!(cause.kind(), InvalidInput | NotFound | PermissionDenied | Unsupported) => Ok(()),
            synced => synced.context(&path, "cannot write"),
        })
    }
}
