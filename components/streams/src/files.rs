//! Keeps writes from harming other files, and makes each new file appear whole or not at all.

use crate::{Context, Error, Result};
use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use tempfile::TempPath;

/// Who uses each file of a run, whatever the spelling of its path.
#[derive(Debug, Default)]
pub struct Claims {
    readers: HashMap<PathBuf, String>,
    writers: HashMap<PathBuf, String>,
    /// The restart and the pointer that the run starts from, which a later restart may take over.
    restart_files: HashSet<PathBuf>,
    writable_folders: HashSet<PathBuf>,
}

impl Claims {
    /// Protects an input. `user` completes "the file of". Readers may share a file.
    pub fn read(&mut self, path: &Path, user: &str) -> Result {
        let resolved = resolve(path);
        if let Some(writer) = self.writers.get(&resolved) {
            return Err(collision(path, writer, user));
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

    /// Reserves a file for `user`, and checks that it can be written, without touching it.
    pub fn write(&mut self, path: &Path, user: &str) -> Result {
        let resolved = resolve(path);
        match self.writers.get(&resolved).or(self.readers.get(&resolved)) {
            Some(other) if other == user => return Ok(()),
            Some(other) => return Err(collision(path, user, other)),
            None => {}
        }
        match fs::metadata(&resolved) {
            Ok(file) if !file.is_file() => {
                return Err(Error::new(path, format!("{user} cannot write here: not a regular file")));
            }
            Ok(file) if file.permissions().readonly() => {
                return Err(Error::new(path, format!("{user} cannot write here: the file is read-only")));
            }
            Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => {
                return Err(Error::new(path, format!("{user} cannot write here: {cause}")));
            }
            _ => {}
        }
        let folder = resolved.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&resolved);
        if self.writable_folders.insert(folder.to_owned()) {
            tempfile::tempfile_in(folder).context(path, format_args!("{user} cannot write in this folder"))?;
        }
        self.writers.insert(resolved, user.to_owned());
        Ok(())
    }

    /// As [`Self::write`], for a stream that writes restarts.
    pub(crate) fn write_restart(&mut self, path: &Path, user: &str) -> Result {
        let resolved = resolve(path);
        if self.restart_files.remove(&resolved) {
            self.readers.remove(&resolved);
        }
        self.write(path, user)
    }
}

fn collision(path: &Path, writer: &str, other: &str) -> Error {
    Error::new(path, format!("{writer} would write over the file of {other}"))
}

/// The absolute path with links followed, as far as it exists.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in Path::new(".").join(path).components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}

/// A file under a temporary name beside its target. It is removed unless it is published.
pub(crate) struct Draft {
    temporary: TempPath,
    target: PathBuf,
}

impl Draft {
    pub fn new(path: &Path) -> std::io::Result<Self> {
        let target = resolve(path);
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        // As for any new file, the umask narrows these permissions.
        let file = tempfile::Builder::new()
            .prefix(".omega-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        Ok(Self { temporary: file.into_temp_path(), target })
    }

    pub fn path(&self) -> &Path {
        &self.temporary
    }

    pub fn publish(self) -> std::io::Result<()> {
        File::open(&self.temporary)?.sync_all()?;
        Ok(self.temporary.persist(&self.target)?)
    }
}

/// Writes a text file under a temporary name, then renames it.
pub fn replace_text(path: &Path, text: &str) -> Result {
    replace_file(path, text.as_bytes())
}

pub fn replace_file(path: &Path, bytes: &[u8]) -> Result {
    let write = || {
        let draft = Draft::new(path)?;
        fs::write(draft.path(), bytes)?;
        draft.publish()
    };
    write().context(path, "cannot write")
}

/// The first of `NAME`, `NAME.2` and so on that no file has.
pub(crate) fn first_free(path: &Path) -> PathBuf {
    let (mut free, mut number) = (path.to_owned(), 1);
    while free.symlink_metadata().is_ok() {
        number += 1;
        free = format!("{}.{number}", path.display()).into();
    }
    free
}

/// Gives a file a second name, the first free one of `NAME.old`, `NAME.old.2` and so on.
pub(crate) fn keep_old(path: &Path) -> Result<PathBuf> {
    let old = first_free(Path::new(&format!("{}.old", path.display())));
    // Not every file system has hard links.
    fs::hard_link(resolve(path), &old).or_else(|_| fs::copy(path, &old).map(drop)).context(&old, "cannot write")?;
    Ok(old)
}
