//! The calls that bypass the crate `netcdf` to the libraries beneath it.

use hdf5_metno_sys::LOCK;
use hdf5_metno_sys::h5::{H5close, H5dont_atexit, H5open};
use hdf5_metno_sys::h5e::{H5E_DEFAULT, H5Eset_auto2};
use hdf5_metno_sys::h5i::H5Iis_valid;
use hdf5_metno_sys::h5p::{H5P_CLS_FILE_CREATE, H5Pclose, H5Pcreate, H5Pisa_class};
use netcdf_sys::{NC_NOWRITE, nc_inq, nc_inq_var, nc_open};
use std::ffi::{CString, c_int};
use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
use std::path::Path;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};

/// Stops HDF5 printing the errors that NetCDF provokes and handles, as when it looks for an attribute.
/// The setting belongs to each thread, and NetCDF makes it only on the first. Call this before opening a file.
#[allow(unsafe_code, reason = "no safe crate in use offers it")]
pub(crate) fn silence() {
    let _alone = LOCK.lock();
    // SAFETY: the default stack always exists, and no callback is given that could use the pointer.
    unsafe { H5Eset_auto2(H5E_DEFAULT, None, null_mut()) };
}

/// Opens a file for reading, and reads the attributes and the dimensions of every variable. For NetCDF-4 the library
/// puts that off until they are asked for, and the crate then panics if they are damaged.
#[allow(unsafe_code, reason = "the crate unwraps these errors, and hides the number of its file")]
pub(crate) fn open_checked(path: &Path) -> netcdf::Result<netcdf::File> {
    let check = |status| {
        HAS_FAILED.fetch_or(status != 0, Ordering::Relaxed);
        if status == 0 { Ok(()) } else { Err(netcdf::Error::Netcdf(status)) }
    };
    let (path, _alone) = (CString::new(path.as_os_str().as_encoded_bytes())?, LOCK.lock());
    let (mut file, mut variables, mut attributes) = (0, 0, 0);
    silence();
    // SAFETY: the path ends in a null, and every other pointer is to an integer, or null for what is not wanted. After
    // an error the file stays open, as closing it would read the damaged parts again. `netcdf::File` is declared
    // `repr(transparent)` over the number that `nc_open` gives, and closes that file when it is dropped.
    unsafe {
        check(nc_open(path.as_ptr(), NC_NOWRITE, &mut file))?;
        check(nc_inq(file, null_mut(), &mut variables, &mut attributes, null_mut()))?;
        for variable in 0..variables {
            check(nc_inq_var(file, variable, null_mut(), null_mut(), null_mut(), null_mut(), &mut attributes))?;
        }
        Ok(std::mem::transmute::<c_int, netcdf::File>(file))
    }
}

/// Runs `work`, which must close every file that it opens. NetCDF 4.9.0 leaks a file's list of creation properties,
/// nearly 2 KB, each time that it opens the file. HDF5 numbers its lists in order, so the leaked ones lie between two that are made here.
#[allow(unsafe_code, reason = "no safe crate in use offers it")]
pub(crate) fn without_leak<T>(work: impl FnOnce() -> T) -> T {
    let _alone = LOCK.lock();
    // SAFETY: the class exists once the library is open.
    let new_list = || unsafe { (H5open() >= 0).then(|| H5Pcreate(*H5P_CLS_FILE_CREATE)).filter(|&list| list > 0) };
    let (first, outcome, last) = (new_list(), work(), new_list());
    for list in first.zip(last).into_iter().flat_map(|(first, last)| first..=last) {
        // SAFETY: HDF5 checks the number. The lock has kept other threads from making lists, and `work` has no file left.
        unsafe {
            if H5Iis_valid(list) > 0 && H5Pisa_class(list, *H5P_CLS_FILE_CREATE) > 0 {
                H5Pclose(list);
            }
        }
    }
    outcome
}

/// Adds the system's reason to a write that has just failed on this thread for want of room. NetCDF reports whatever
/// goes wrong in HDF5 as the same error. Every failed write must pass through here, to set [`HAS_FAILED`].
pub(crate) fn with_cause(error: netcdf::Error) -> netcdf::Error {
    let cause = std::io::Error::last_os_error();
    HAS_FAILED.store(true, Ordering::Relaxed);
    let is_full = matches!(cause.kind(), StorageFull | QuotaExceeded | FileTooLarge);
    if is_full && matches!(error, netcdf::Error::Netcdf(_)) { cause.to_string().into() } else { error }
}

/// Whether a failure may have left HDF5 with a file that it cannot close.
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// HDF5 closes all files as the process exits, and crashes on one whose write has failed. That can be switched off only
/// before HDF5's first use, which may be in a program that links this crate, so the loader runs this before `main`.
#[allow(unsafe_code, reason = "the loader calls each function in this section")]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
#[used]
static GUARD_EXIT: extern "C" fn() = {
    extern "C" fn close_unless_failed() {
        if let Some(_alone) = LOCK.try_lock().filter(|_| !HAS_FAILED.load(Ordering::Relaxed)) {
            // SAFETY: it is what HDF5 would do itself at this point, and the lock keeps other threads out.
            unsafe { H5close() };
        }
    }
    extern "C" fn guard() {
        // SAFETY: the first call only sets a flag, and the second is given a function that lives as long as the process.
        unsafe {
            H5dont_atexit();
            libc::atexit(close_unless_failed);
        }
    }
    guard
};

/// Lets records be appended to a NetCDF-4 file that another program has open for reading, unless the user has
/// chosen otherwise. HDF5 reads the variable as it starts, so call this before any file is opened.
/// It acts only while the process has one thread.
pub fn disable_file_locks() {
    const LOCKING: &str = "HDF5_USE_FILE_LOCKING";
    if std::env::var_os(LOCKING).is_none() {
        omega_decomp::set_variable_while_alone(LOCKING, "FALSE");
    }
}
