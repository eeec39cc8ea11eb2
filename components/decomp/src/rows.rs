//! Bringing a distributed array to the root in the order of the file, a slab at a time.

use crate::Ranks;
use crate::writing::while_waiting;
use std::ops::Range;

/// About the most values that the root holds at once.
const SLAB: usize = 1 << 20;

/// Ranges that cover `total` rows of `width` values, each few enough to hold in one place.
pub fn slabs(total: usize, width: usize) -> impl Iterator<Item = Range<usize>> {
    let step = SLAB.div_ceil(width);
    (0..total).step_by(step).map(move |first| first..total.min(first + step))
}

/// Shows `visit`, on the root, consecutive ranges of all `total` rows with their values. Collective.
///
/// Each rank gives the ascending global numbers of its `owned` rows, and `values` that start with
/// those rows, `width` to a row. After an error the job must fail, since other ranks go on.
pub fn gather_rows<E>(
    ranks: &Ranks,
    (owned, total): (&[u32], usize),
    (values, width): (&[f64], usize),
    mut visit: impl FnMut(Range<usize>, &[f64]) -> Result<(), E>,
) -> Result<(), E> {
    if ranks.count() == 1 {
        return visit(0..total, &values[..total * width]);
    }
    let (mut sent, mut slab) = (0, Vec::new());
    for rows in slabs(total, width) {
        let count = owned[sent..].partition_point(|&row| (row as usize) < rows.end);
        let places: Vec<_> = owned[sent..][..count].iter().map(|row| row - rows.start as u32).collect();
        let own = &values[sent * width..][..count * width];
        let (places, gathered) = while_waiting(|| (ranks.gather(&places), ranks.gather(own)));
        sent += count;
        if ranks.is_root() {
            slab.resize(rows.len() * width, 0.0);
            for (place, row) in places.into_iter().zip(gathered.chunks(width)) {
                slab[place as usize * width..][..width].copy_from_slice(row);
            }
            visit(rows, &slab)?;
        }
    }
    Ok(())
}
