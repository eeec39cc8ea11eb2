//! The attributes of `exec-space`.
