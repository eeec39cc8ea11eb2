//! Adds a record to a file so that a failure leaves the file as it was.

use super::{FileVersion, TempFile};
use crate::formats::classic::{self, Layout};
use crate::names::SIMULATION_TIME;
use crate::{Context, Error, Result};
use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

/// The next record of a classic file, which the header does not count yet.
///
/// It is written without the NetCDF library, which would fill the record first, pass it through a buffer of 8 KiB that
/// it reads before it writes, and count it even after a failed write.
pub struct PendingRecord {
    file: File,
    layout: Layout,
    needs_sync: bool,
}

impl PendingRecord {
    /// Returns `None` if the file is NetCDF-4. A record in a [`TempFile`] `needs_sync` only with the whole file.
    pub fn begin(path: &Path, needs_sync: bool) -> io::Result<Option<Self>> {
        let file = File::options().read(true).write(true).open(path)?;
        Ok(classic::layout(&file)?.map(|layout| Self { file, layout, needs_sync }))
    }

    /// Writes at an `offset` in bytes within a variable's part of the record.
    pub fn write(&self, variable: &str, offset: usize, bytes: &[u8]) -> io::Result<()> {
        let Layout { records, record_size, begins, .. } = &self.layout;
        let begin = begins.get(variable).ok_or_else(|| io::Error::other(format!("it lacks {variable}")))?;
        self.file.write_all_at(bytes, begin + records * record_size + offset as u64)
    }

    /// Removes what has been written of the record.
    pub fn abort(self) {
        _ = self.file.set_len(self.layout.length);
    }

    /// Syncs the values. Then one write counts the record and sets `SimulationTime` to `stamp`, which must be as long as
    /// the old value.
    pub fn commit(self, stamp: &str) -> io::Result<()> {
        if self.needs_sync {
            self.file.sync_data()?;
        }
        let Layout { records, count_width, attributes, .. } = &self.layout;
        let place = *attributes.get(SIMULATION_TIME).ok_or_else(|| io::Error::other("it lacks its time"))? as usize;
        let mut header = vec![0; place];
        self.file.read_exact_at(&mut header, 0)?;
        // The count follows four bytes that name the format.
        header[4..][..*count_width].copy_from_slice(&(records + 1).to_be_bytes()[8 - count_width..]);
        header.extend(stamp.as_bytes());
        self.file.write_all_at(&header, 0)
    }
}

/// A hidden, earlier version of a NetCDF-4 file. It takes each new record and then changes places with the file, so
/// each record is written twice, whatever the file's size. Dropping it removes it.
pub struct ShadowCopy {
    file: TempFile,
    pub records: usize,
}

impl ShadowCopy {
    /// A copy of the file at `path`, which has so many `records`.
    pub fn new(owner: &str, path: &Path, records: usize) -> Result<Self> {
        let copy = |file: TempFile| std::fs::copy(path, file.path()).map(|_| Self { file, records });
        TempFile::new(owner, path).and_then(copy).context(path, "cannot append")
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Whether a reader opened it while it had the file's name, and still holds HDF5's lock. It must then not change.
    pub fn is_being_read(&self) -> bool {
        File::open(self.path()).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
    }

    /// Replaces the file at `path`, which must still have this `version` and so many `records`. Returns the new version,
    /// and the old file as the next shadow copy.
    pub fn commit(self, path: &Path, version: FileVersion, records: usize) -> Result<(FileVersion, Option<Self>)> {
        version.require(path, false)?;
        let version = FileVersion::of(self.path()).map_err(|fault| Error::new(path, fault.problem))?;
        let replaced = self.file.exchange().context(path, "cannot append")?;
        Ok((version, replaced.map(|file| Self { file, records })))
    }
}
