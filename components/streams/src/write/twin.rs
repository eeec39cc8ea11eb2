//! Appending to NetCDF-4.
//!
//! HDF5 changes its superblock, indices and headers in place and in no safe order, so a file that is open for writing
//! may not survive a kill or a full disk. The file that has the name is therefore never opened for writing. A hidden
//! twin takes the record, and the two then change places. Each record is so written twice, whatever the file's size.

use super::append::{Footprint, Series};
use super::layout::{Layout, close};
use crate::drafts::Draft;
use crate::{Context, Error, Result};
use netcdf::FileMut;
use std::fs::{File, TryLockError};

/// An earlier state of a [`Series`]. Dropping it removes its file.
pub(super) struct Twin {
    draft: Draft,
    records: usize,
}

impl Twin {
    pub fn copy_of(series: &Series, owner: &str) -> Result<Self> {
        let copy = |draft: Draft| std::fs::copy(&series.path, draft.path()).map(|_| draft);
        let draft = Draft::owned_by(owner, &series.path).and_then(copy).context(&series.path, "cannot append")?;
        Ok(Self { draft, records: series.records })
    }

    /// Whether a reader opened it while it had the name, and holds HDF5's lock on it. It must then stay as it is.
    pub fn is_being_read(&self) -> bool {
        File::open(self.draft.path()).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
    }

    /// Catches up with the `series`, lets `write` add a record, and becomes the series. Returns its next twin.
    pub fn overtake(
        self,
        series: &Series,
        layout: &Layout,
        write: impl FnOnce(&mut FileMut) -> netcdf::Result<()>,
    ) -> Result<(Footprint, Option<Self>)> {
        crate::hdf5::silence();
        let append = || {
            let mut file = netcdf::append(self.draft.path())?;
            series.copy_to(&mut file, layout, self.records)?;
            write(&mut file)?;
            close(file)
        };
        crate::hdf5::without_leak(append).map_err(crate::hdf5::with_cause).context(&series.path, "cannot append")?;
        series.require_undisturbed(false)?;
        let footprint = Footprint::of(self.draft.path()).map_err(|fault| Error::new(&series.path, fault.problem))?;
        let replaced = self.draft.exchange().context(&series.path, "cannot append")?;
        Ok((footprint, replaced.map(|draft| Self { draft, records: series.records })))
    }
}
