//! The configuration of the property tests. The tests of other crates include this file by its path.

use proptest::test_runner::{Config, RngSeed};

/// A few `cases`, and the same ones in every run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override both.
pub fn quick(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
