//! What the suites share.

pub mod case;
pub mod compare;
pub mod operators;
pub mod plane;
pub mod quick;
pub mod random;
pub mod rugged;
pub mod spaces;
pub mod sphere;
pub mod stencils;
pub mod terms;
