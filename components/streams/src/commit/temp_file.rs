//! Makes each new file appear whole or not at all.

use super::paths::{first_free, numbered, resolve};
use crate::{Context, Result, hash};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// The owner of the temporary files that belong to no run.
pub const NO_RUN: &str = "";

fn prefix(owner: &str) -> String {
    format!(".omega-{:016x}-", hash(owner))
}

/// A file under a temporary name beside its target. It is removed unless it is committed.
pub struct TempFile {
    path: TempPath,
    target: PathBuf,
    prefix: String,
}

impl TempFile {
    /// Also makes the folders that `target` needs.
    pub fn new(owner: &str, target: &Path) -> io::Result<Self> {
        let (target, prefix) = (resolve(target), prefix(owner));
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        // As for any new file, the umask narrows these permissions.
        let file =
            tempfile::Builder::new().prefix(&prefix).permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        Ok(Self { path: file.into_temp_path(), target, prefix })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Syncs the contents, and replaces the target. The new name is durable only once the folder is synced.
    pub fn commit(self) -> io::Result<()> {
        File::open(&self.path)?.sync_all()?;
        Ok(self.path.persist(&self.target)?)
    }

    /// Commits the file under a `name` in its folder, or returns it if that name is taken. The test and the rename are
    /// one call to the system, since another job may take the name at any moment.
    pub(super) fn commit_new(self, name: &Path) -> io::Result<Option<Self>> {
        File::open(&self.path)?.sync_all()?;
        let (target, prefix) = (resolve(name), self.prefix);
        match self.path.persist_noclobber(&target) {
            Ok(()) => Ok(None),
            Err(refusal) if refusal.error.kind() == io::ErrorKind::AlreadyExists || target.exists() => {
                Ok(Some(Self { path: refusal.path, target, prefix }))
            }
            // Not every file system has an exclusive rename.
            Err(refusal) => Ok(refusal.path.persist(&target).map(|()| None)?),
        }
    }

    /// Commits the file under the first free one of the [`numbered`] names, and returns that name. `log` is called with
    /// each name before it is tried.
    pub fn commit_numbered(mut self, name: &Path, mut log: impl FnMut(&Path) -> Result) -> Result<PathBuf> {
        for free in numbered(name).filter(|name| name.symlink_metadata().is_err()) {
            log(&free)?;
            match self.commit_new(&free).context(&free, "cannot write")? {
                Some(refused) => self = refused,
                None => return Ok(free),
            }
        }
        unreachable!("the numbers have no end")
    }

    /// Commits the file, and returns the one that it replaces under a temporary name. It returns `None` if that file has
    /// a further name, or if the file system has no hard links.
    pub(super) fn exchange(self) -> io::Result<Option<Self>> {
        let (target, prefix) = (self.target.clone(), self.prefix.clone());
        let folder = target.parent().filter(|_| target.metadata().is_ok_and(|file| file.nlink() == 1));
        let link = |folder| tempfile::Builder::new().prefix(&prefix).make_in(folder, |to| fs::hard_link(&target, to));
        let replaced = folder.and_then(|folder| link(folder).ok());
        self.commit()?;
        Ok(replaced.map(|link| Self { path: link.into_temp_path(), target, prefix }))
    }
}

/// Removes the temporary files of these `owners` that killed jobs have left. One that cannot be removed does no harm.
pub fn remove_leftovers(owners: &[&str], folder: &Path) {
    let prefixes = Vec::from_iter(owners.iter().map(|owner| prefix(owner)));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if prefixes.iter().any(|prefix| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes())) {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// Writes a file under a temporary name, then renames it.
pub fn replace_file(path: &Path, contents: impl AsRef<[u8]>) -> Result {
    replace_run_file(NO_RUN, path, contents)
}

/// As [`replace_file`], for a file of the run of this [name](crate::RunContext::name).
pub fn replace_run_file(run: &str, path: &Path, contents: impl AsRef<[u8]>) -> Result {
    let write = |temporary: TempFile| fs::write(temporary.path(), contents).and_then(|()| temporary.commit());
    TempFile::new(run, path).and_then(write).context(path, "cannot write")
}

pub fn write_pointer(run: &str, pointer: &Path, file: &Path) -> Result {
    replace_run_file(run, pointer, format!("{}\n", file.display()))
}

/// Gives a file a second name, the first free one of `NAME.old`, `NAME.old.2` and so on, unless it has one of them.
pub fn keep_old(owner: &str, path: &Path) -> Result<PathBuf> {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let is_taken = |name: &Path| name.symlink_metadata().is_ok() && identity(name) != identity(path);
    let old = first_free(Path::new(&format!("{}.old", path.display())), is_taken);
    let copy = |_| {
        let temporary = TempFile::new(owner, &old)?;
        fs::copy(path, temporary.path()).and_then(|_| temporary.commit())
    };
    if !old.exists() {
        // Not every file system has hard links.
        fs::hard_link(resolve(path), &old).or_else(copy).context(&old, "cannot write")?;
    }
    Ok(old)
}

/// Renames a file to the name that [`keep_old`] gives it.
pub fn set_aside(owner: &str, path: &Path) -> Result {
    keep_old(owner, path)?;
    fs::remove_file(resolve(path)).context(path, "cannot rename")
}
