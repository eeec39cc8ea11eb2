//! What the ranks and their transport both need to know of a message.

/// MPI counts are 32-bit, so longer values go in several messages.
pub(crate) const LONGEST_MESSAGE: usize = 1 << 30;

#[derive(Clone, Copy)]
pub(crate) enum Reduction {
    Sum,
    Greatest,
}
