//! The C library's heap.

/// Gives the system the pages of what has been freed. glibc would keep those of all blocks under 32 MiB that lie below
/// one in use, which after set-up can be a fifth of a rank's memory.
pub fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes the heap's locks, and touches only free blocks.
    unsafe {
        libc::malloc_trim(0)
    };
}
