//! The calls that go past NetCDF to the library beneath it.

use hdf5_metno_sys::LOCK;
use hdf5_metno_sys::h5e::{H5E_DEFAULT, H5Eset_auto2};

/// Stops HDF5 printing the errors that NetCDF provokes and handles, as when it looks for an attribute.
/// The setting belongs to each thread, and NetCDF makes it only on the first. Call this before opening a file.
#[allow(unsafe_code, reason = "no safe crate in use offers it")]
pub(crate) fn silence() {
    let _alone = LOCK.lock();
    // SAFETY: the default stack always exists, and no callback is given that could use the pointer.
    unsafe { H5Eset_auto2(H5E_DEFAULT, None, std::ptr::null_mut()) };
}

/// Lets records be appended to a NetCDF-4 file that another program has open for reading, unless the user has
/// chosen otherwise. HDF5 reads the variable as it starts, so call this before any file is opened.
/// It acts only while the process has one thread.
pub fn disable_file_locks() {
    const LOCKING: &str = "HDF5_USE_FILE_LOCKING";
    if std::env::var_os(LOCKING).is_none() {
        omega_decomp::set_variable_while_alone(LOCKING, "FALSE");
    }
}
