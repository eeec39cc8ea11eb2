//! Reductions of fields.

use super::Space;
use crate::array::Storage;
use crate::domain::RangePolicy;
use crate::error::Result;
use crate::layout::Layout;
use crate::precision::Precision;
use crate::tally::Tally;
use crate::view::Field;
use std::ops::Range;

impl Space {
    /// Reduces the wet points of `field` in the policy's elements, where the field is, and waits for the result.
    ///
    /// An exact sum costs several times a load. For speed, let a column kernel reduce each column to a flat field.
    ///
    /// # Panics
    ///
    /// If the field is not on the policy's domain in this space.
    pub fn reduce<'a, L: 'a, const FLAT: bool>(
        &mut self,
        policy: impl Into<RangePolicy<'a, L>>,
        field: &Field<L, FLAT>,
    ) -> Result<Tally> {
        let policy = policy.into().erased();
        let bytes = self.bytes_reduced(&policy, &field.array);
        self.engine.tally(&policy, &field.array, self.profiler.timer("tally", bytes))
    }

    /// The largest magnitude among the points that [`Self::reduce`] would take, at the cost of a load: 0 if there are
    /// none, and NaN if any is. It waits and panics as `reduce` does.
    pub fn largest<'a, L: 'a, const FLAT: bool>(
        &mut self,
        policy: impl Into<RangePolicy<'a, L>>,
        field: &Field<L, FLAT>,
    ) -> Result<f64> {
        let policy = policy.into().erased();
        let bytes = self.bytes_reduced(&policy, &field.array);
        let bits = self.engine.largest(&policy, &field.array, self.profiler.timer("largest", bytes))?;
        Ok(if self.precision() == Precision::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) })
    }

    fn bytes_reduced(&self, policy: &RangePolicy<()>, field: &Storage) -> usize {
        self.assert_own(field);
        let Layout { contents, shape, .. } = *field.layout;
        assert!(contents == policy.domain.layout.contents, "`{}` is not on the policy's domain", field.name);
        policy.given().iter().map(Range::len).sum::<usize>() * shape.layers * self.precision().bytes()
    }
}
