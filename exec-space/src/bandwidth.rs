//! The yardstick for kernels that are bound by memory.

use crate::{At, Field, Param, Result, Space, kernel};
use std::time::Instant;

enum Row {}

const LAYERS: usize = 64;
/// The size of each of the triad's three arrays.
const BYTES: usize = 1 << 29;
const ROUNDS: usize = 5;

#[kernel]
fn triad(point: At<Row>, a: &mut Field<Row>, b: &Field<Row>, c: &Field<Row>, scale: Param) {
    a.set(point, b.at(point) + scale * c.at(point));
}

impl Space {
    /// Measures `a = b + s c` on arrays far larger than the caches, in GB/s, counting three values
    /// for each point. It is the best of a few rounds.
    pub fn triad_bandwidth(&mut self) -> Result<f64> {
        let rows =
            self.domain("rows", LAYERS, std::iter::repeat_n(0..LAYERS, BYTES / self.precision().bytes() / LAYERS))?;
        let a = self.field("a", &rows)?;
        let (b, c) = (self.field_from("b", &rows, |_, _| 1.0)?, self.field_from("c", &rows, |_, _| 2.0)?);
        let mut best = f64::INFINITY;
        for _ in 0..=ROUNDS {
            let start = Instant::now();
            self.parallel_for(&rows, triad(&a, &b, &c, Param(3.0)))?;
            self.fence()?;
            best = best.min(start.elapsed().as_secs_f64());
        }
        Ok((3 * BYTES) as f64 / best * 1e-9)
    }
}
