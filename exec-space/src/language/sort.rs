//! Sorting in device code.

use super::Real;
use crate::device;

/// Sorts pairs of key and value by ascending key.
///
/// It is a stable insertion sort, so it needs no recursion. Which entries it compares does not
/// depend on the data, so all lanes keep in step.
#[device]
pub fn sort_by_key(entries: &mut [(Real, Real)]) {
    for sorted in 1..entries.len() {
        for j in (0..sorted).rev() {
            let (a, b) = (entries[j], entries[j + 1]);
            let swap = b.0.lt(a.0);
            entries[j] = (swap.select(b.0, a.0), swap.select(b.1, a.1));
            entries[j + 1] = (swap.select(a.0, b.0), swap.select(a.1, b.1));
        }
    }
}
