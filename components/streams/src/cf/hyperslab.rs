//! Rectangular parts of a variable, given as one range of each axis.

use itertools::Itertools;
use std::ops::Range;

/// The number of values in it.
pub fn size(ranges: &[Range<usize>]) -> usize {
    ranges.iter().map(Range::len).fold(1, usize::saturating_mul)
}

/// Covers it, in the order of its values, with blocks of at most `room` values.
pub fn blocks(ranges: &[Range<usize>], mut room: usize) -> impl Iterator<Item = Vec<Range<usize>>> {
    let mut lengths = vec![1; ranges.len()];
    for (length, range) in lengths.iter_mut().zip(ranges).rev() {
        *length = room.min(range.len()).max(1);
        room /= *length;
    }
    tiles(ranges, lengths)
}

/// Covers it with blocks that have these `lengths` along its axes, or less at its ends. The last axis is the fastest.
pub fn tiles(ranges: &[Range<usize>], lengths: Vec<usize>) -> impl Iterator<Item = Vec<Range<usize>>> {
    let axes = ranges
        .iter()
        .zip(lengths)
        .map(|(all, length)| all.clone().step_by(length).map(move |start| start..all.end.min(start + length)));
    axes.multi_cartesian_product()
}

/// The index along each axis of its value at this `position`.
pub fn indices(ranges: &[Range<usize>], mut position: usize) -> Vec<usize> {
    let mut indices = vec![0; ranges.len()];
    for (index, range) in indices.iter_mut().zip(ranges).rev() {
        (*index, position) = (range.start + position % range.len(), position / range.len());
    }
    indices
}
