//! Which file a path or a pointer file names.

use crate::{Context, Error, Result};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

/// The absolute path with symbolic links followed, even those to what does not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    // Linux follows at most this many links.
    let mut links = 40;
    follow(&Path::new(".").join(path), &mut links)
}

fn follow(path: &Path, links: &mut u32) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            resolved.pop();
            continue;
        }
        let next = resolved.join(part);
        resolved = next.canonicalize().unwrap_or_else(|_| match next.read_link() {
            Ok(target) if *links > 0 => {
                *links -= 1;
                follow(&resolved.join(target), links)
            }
            _ => next,
        });
    }
    resolved
}

/// The folder that holds a file, with symbolic links followed.
pub fn folder_of(path: &Path) -> PathBuf {
    let mut folder = resolve(path);
    folder.pop();
    folder
}

/// `NAME`, `NAME.2`, `NAME.3` and so on.
pub fn numbered(path: &Path) -> impl Iterator<Item = PathBuf> {
    (1_u64..).map(move |number| if number == 1 { path.into() } else { path.with_added_extension(number.to_string()) })
}

/// The first of the [`numbered`] names that is not taken.
pub fn first_free(path: &Path, is_taken: impl Fn(&Path) -> bool) -> PathBuf {
    numbered(path).find(|name| !is_taken(name)).expect("the numbers have no end")
}

/// The file that a pointer file names: its first line if that is a file, or else its first word, as Omega takes it.
pub fn read_pointer(path: &Path) -> Result<PathBuf> {
    let text = std::fs::read_to_string(path).context(path, "cannot read the pointer file")?;
    let line = text.trim_start().lines().next().unwrap_or_default().trim_end();
    let name = if Path::new(line).is_file() { Some(line) } else { line.split_whitespace().next() };
    name.map(PathBuf::from).ok_or_else(|| Error::new(path, "the pointer file is empty"))
}

/// Changes when a file is replaced or gains a record, but not when it is only touched.
#[derive(Clone, Copy, PartialEq)]
pub struct FileVersion {
    inode: u64,
    length: u64,
}

impl FileVersion {
    pub fn of(path: &Path) -> Result<Self> {
        path.metadata().map(|file| Self { inode: file.ino(), length: file.len() }).context(path, "cannot write")
    }

    /// Fails unless the file at `path` still has this version. Only its inode counts if this job `has_appended` since.
    pub fn require(self, path: &Path, has_appended: bool) -> Result<Self> {
        let found = Self::of(path)?;
        let is_same = found == self || has_appended && found.inode == self.inode;
        refuse_if!(!is_same, path, "cannot append: another job or program is writing this file");
        Ok(found)
    }
}
