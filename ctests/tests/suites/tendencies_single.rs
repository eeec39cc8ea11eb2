//! The error norms of the tendencies on the plane, in single precision.

use crate::support::terms::{Terms, test_terms};
use exec_space::Precision;

// A second difference over 48 cells makes 10⁻⁵ of an input's rounding, which is up to 1% of these norms.
test_terms!(Terms { precision: Precision::F32, tolerance: 1e-2 });
