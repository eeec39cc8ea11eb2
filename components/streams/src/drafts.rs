//! Makes each new file appear whole or not at all.

use crate::files::{first_free, numbered, resolve};
use crate::{Context, Result};
use std::fs::{self, File, Permissions};
use std::hash::Hasher;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// The owner of the drafts that belong to no run.
const NO_RUN: &str = "";

/// The same in every version of the program.
pub fn hash(text: &str) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}

/// It names the owner, so that a job can tell what a killed one has left from the drafts of another run in the folder.
fn prefix(owner: &str) -> String {
    format!(".omega-{:016x}-", hash(owner))
}

/// The folder that a file really is in.
pub(crate) fn folder_of(path: &Path) -> PathBuf {
    let mut folder = resolve(path);
    folder.pop();
    folder
}

/// A file under a temporary name beside its target. It is removed unless it is published.
pub(crate) struct Draft {
    temporary: TempPath,
    target: PathBuf,
    prefix: String,
}

impl Draft {
    pub fn new(path: &Path) -> io::Result<Self> {
        Self::owned_by(NO_RUN, path)
    }

    pub fn owned_by(owner: &str, path: &Path) -> io::Result<Self> {
        let (target, prefix) = (resolve(path), prefix(owner));
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        // As for any new file, the umask narrows these permissions.
        let file =
            tempfile::Builder::new().prefix(&prefix).permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        Ok(Self { temporary: file.into_temp_path(), target, prefix })
    }

    pub fn path(&self) -> &Path {
        &self.temporary
    }

    /// The contents are on the disk before they have the name. The name is, after [`sync`] of the folder.
    pub fn publish(self) -> io::Result<()> {
        File::open(&self.temporary)?.sync_all()?;
        Ok(self.temporary.persist(&self.target)?)
    }

    /// Publishes this under a `name` in its folder, or comes back if a file has that name. Another job may take it at
    /// any moment, so the system is left to decide.
    pub fn publish_new(self, name: &Path) -> io::Result<Option<Self>> {
        File::open(&self.temporary)?.sync_all()?;
        let (target, prefix) = (resolve(name), self.prefix);
        match self.temporary.persist_noclobber(&target) {
            Ok(()) => Ok(None),
            Err(refusal) if refusal.error.kind() == io::ErrorKind::AlreadyExists || target.exists() => {
                Ok(Some(Self { temporary: refusal.path, target, prefix }))
            }
            // Not every file system can rename on that condition.
            Err(refusal) => Ok(refusal.path.persist(&target).map(|()| None)?),
        }
    }

    /// Publishes this under the first of `name`, `name.2` and so on that is free, and returns that. `announce` is
    /// given each name before it is tried.
    pub fn publish_numbered(mut self, name: &Path, mut announce: impl FnMut(&Path) -> Result) -> Result<PathBuf> {
        for free in numbered(name).filter(|name| name.symlink_metadata().is_err()) {
            announce(&free)?;
            match self.publish_new(&free).context(&free, "cannot write")? {
                Some(unpublished) => self = unpublished,
                None => return Ok(free),
            }
        }
        unreachable!("the numbers have no end")
    }

    /// Publishes this, and returns the file that it replaces as a draft, unless that has a further name or the file
    /// system has no hard links.
    pub fn exchange(self) -> io::Result<Option<Self>> {
        let (target, prefix) = (self.target.clone(), self.prefix.clone());
        let link = || {
            let folder = target.parent().filter(|_| target.metadata().is_ok_and(|file| file.nlink() == 1))?;
            tempfile::Builder::new().prefix(&prefix).make_in(folder, |name| fs::hard_link(&target, name)).ok()
        };
        let replaced = link();
        self.publish()?;
        Ok(replaced.map(|link| Self { temporary: link.into_temp_path(), target, prefix }))
    }
}

/// Waits until a file, or the names in a folder, are on the disk. What is gone or cannot be synced is left alone.
pub(crate) fn sync(path: &Path) -> Result {
    use io::ErrorKind::{InvalidInput, NotFound, PermissionDenied, Unsupported};
    match File::open(path).and_then(|file| file.sync_all()) {
        Err(cause) if matches!(cause.kind(), InvalidInput | NotFound | PermissionDenied | Unsupported) => Ok(()),
        synced => synced.context(path, "cannot write"),
    }
}

/// Removes what killed jobs have left of the drafts of these `owners`. One that stays does no harm.
pub(crate) fn remove_drafts(folder: &Path, owners: &[String]) {
    let prefixes = Vec::from_iter(owners.iter().map(|owner| prefix(owner)));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if prefixes.iter().any(|prefix| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes())) {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// Writes a text file under a temporary name, then renames it.
pub fn replace_text(path: &Path, text: &str) -> Result {
    replace_file(path, text.as_bytes())
}

pub fn replace_file(path: &Path, bytes: &[u8]) -> Result {
    replace(NO_RUN, path, bytes)
}

/// As [`replace_text`], for a file of the run of this [name](crate::RunContext::name).
pub fn replace_run_text(run: &str, path: &Path, text: &str) -> Result {
    replace(run, path, text.as_bytes())
}

/// Makes the `pointer` name `file`.
pub(crate) fn point(owner: &str, pointer: &Path, file: &Path) -> Result {
    replace(owner, pointer, format!("{}\n", file.display()).as_bytes())
}

fn replace(owner: &str, path: &Path, bytes: &[u8]) -> Result {
    let write = || {
        let draft = Draft::owned_by(owner, path)?;
        fs::write(draft.path(), bytes)?;
        draft.publish()
    };
    write().context(path, "cannot write")
}

/// Gives a file a second name, the first free one of `NAME.old`, `NAME.old.2` and so on, unless it has one of them.
pub(crate) fn keep_old(owner: &str, path: &Path) -> Result<PathBuf> {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let is_taken = |name: &Path| name.symlink_metadata().is_ok() && identity(name) != identity(path);
    let old = first_free(Path::new(&format!("{}.old", path.display())), is_taken);
    let copy = |_| {
        let draft = Draft::owned_by(owner, &old)?;
        fs::copy(path, draft.path()).and_then(|_| draft.publish())
    };
    if !old.exists() {
        // Not every file system has hard links.
        fs::hard_link(resolve(path), &old).or_else(copy).context(&old, "cannot write")?;
    }
    Ok(old)
}

/// Takes its name from a file, which [stays](keep_old) under another.
pub(crate) fn set_aside(owner: &str, path: &Path) -> Result<PathBuf> {
    let old = keep_old(owner, path)?;
    fs::remove_file(resolve(path)).context(path, "cannot rename").map(|()| old)
}
