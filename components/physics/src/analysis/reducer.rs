//! Sums over the owned points of one kind of element. A kernel reduces each column from the top down, and
//! the columns' results are then added exactly.

use crate::FILL;
use crate::fields::Parts;
use crate::grid::Elements;
use exec_space::{At, Column, Field, Flat, Param, Precision, Real, Result, Space, Tally, device, kernel};
use omega_decomp::Ranks;

pub struct Reducer<L> {
    /// A, the horizontal area of each element, in m².
    area: Flat<L>,
    columns: [Flat<L>; 4],
}

pub struct Scope<'a, L> {
    pub space: &'a mut Space,
    pub ranks: &'a Ranks,
    pub elements: &'a Elements<L>,
}

/// The statistics of the points at which a quantity is defined.
#[derive(Clone, Copy)]
pub struct Moments {
    pub count: f64,
    pub mean: f64,
    pub least: f64,
    pub greatest: f64,
}

impl<L: Copy + Sync> Reducer<L> {
    pub fn new(space: &Space, on: &Elements<L>, area: impl Fn(usize) -> f64 + Sync) -> Result<Self> {
        let column = || on.zeros(space, "column");
        Ok(Self { area: on.flat(space, "area", area)?, columns: [column()?, column()?, column()?, column()?] })
    }

    /// Reduces the first `count` of the per-column results over all ranks.
    fn tally(&self, scope: &mut Scope<L>, count: usize) -> Result<Vec<Tally>> {
        let tallies = self.columns[..count].iter().map(|column| scope.space.reduce(scope.elements.owned(), column));
        let mut tallies = tallies.collect::<Result<Vec<_>>>()?;
        scope.ranks.merge(&mut tallies);
        Ok(tallies)
    }

    /// The `count` of a quantity's points never changes, so pass it once it is known.
    pub fn moments(&mut self, scope: &mut Scope<L>, parts: &Parts<L>, count: Option<f64>) -> Result<Moments> {
        scope.space.for_columns(scope.elements.owned(), column_moments(parts, &self.columns))?;
        let tallies = self.tally(scope, if count.is_some() { 3 } else { 4 })?;
        let (sum, count) = (tallies[0].sum(), count.unwrap_or_else(|| tallies[3].sum()));
        // A kernel's min and max ignore NaN, but the sum propagates it.
        let [least, greatest] = if sum.is_nan() { [sum; 2] } else { [tallies[1].min(), tallies[2].max()] };
        // The bounds make the mean of a uniform field exact, and so its deviation zero.
        Ok(Moments { count, mean: (sum / count).max(least).min(greatest), least, greatest })
    }

    /// √(Σ (φ − φ̄)² / n). A second pass about the mean avoids cancellation.
    pub fn deviation(
        &mut self,
        scope: &mut Scope<L>,
        parts: &Parts<L>,
        Moments { count, mean, .. }: Moments,
    ) -> Result<f64> {
        let centre = if scope.space.precision() == Precision::F32 { f64::from(mean as f32) } else { mean };
        scope.space.for_columns(scope.elements.owned(), column_squares(parts, Param(centre), &self.columns[0]))?;
        let variance = self.tally(scope, 1)?[0].sum() / count - (mean - centre) * (mean - centre);
        Ok(if variance < 0.0 { 0.0 } else { variance.sqrt() })
    }

    /// The first `N` of Σ A w, Σ A w φ and Σ A w |φ|. Without a `weight`, w is 1 for each value.
    pub fn integrals<const N: usize>(
        &mut self,
        scope: &mut Scope<L>,
        parts: &Parts<L>,
        weight: Option<&Field<L>>,
    ) -> Result<[f64; N]> {
        let kernel = column_integrals(parts, &self.area, weight, &self.columns[..N]);
        scope.space.for_columns(scope.elements.owned(), kernel)?;
        let tallies = self.tally(scope, N)?;
        Ok(std::array::from_fn(|n| tallies[n].sum()))
    }
}

#[device]
impl<L> Parts<'_, L> {
    fn layered(&self, point: At<L>) -> Real {
        if let Some(layers) = self.layers { layers.at(point) } else { Real::from(FILL) }
    }

    /// The value that stands for a whole layer: the mean of its interfaces, or that of its column.
    fn in_layer(&self, point: At<L>) -> Real {
        match (self.layers, self.flat) {
            (Some(tops), Some(floor)) => {
                0.5 * (tops.at(point) + point.is_bottom().select(floor.at(point), tops.at(point.below())))
            }
            (None, Some(flat)) => flat.at(point),
            (_, None) => self.layered(point),
        }
    }
}

#[device]
fn include(moments: [Real; 4], value: Real) -> [Real; 4] {
    let [sum, least, greatest, count] = moments;
    let (undefined, first) = (value.equals(FILL), count.equals(0.0));
    [
        undefined.select(sum, sum + value),
        undefined.select(least, first.select(value, least.min(value))),
        undefined.select(greatest, first.select(value, greatest.max(value))),
        undefined.select(count, count + 1.0),
    ]
}

/// The sum, the least and the greatest of a column's values, and their count.
#[kernel]
fn column_moments<L>(column: Column<L>, parts: &Parts<'_, L>, out: &mut [Flat<L>]) {
    let values = column.profile();
    column.for_layers(|point| values.set(point, parts.layered(point)));
    let [sum, least, greatest, count] = column.down(|level, moments| include(moments, values.at(level)));
    column.for_layers(|point| {
        let mut moments = [sum.at(point), least.at(point), greatest.at(point), count.at(point)];
        if let Some(flat) = parts.flat {
            moments = include(moments, flat.at(point));
        }
        let empty = moments[3].equals(0.0);
        (moments[1], moments[2]) = (empty.select(FILL, moments[1]), empty.select(-FILL, moments[2]));
        for (out, moment) in out.each().iter().zip(moments) {
            out.set(point, moment);
        }
    });
}

#[kernel]
fn column_squares<L>(column: Column<L>, parts: &Parts<'_, L>, centre: Param, out: &mut Flat<L>) {
    let squares = column.profile();
    column.for_layers(|point| squares.set(point, squared_distance(parts.layered(point), centre)));
    let [sum] = column.down(|level, [sum]| [sum + squares.at(level)]);
    column.for_layers(|point| {
        let last = if let Some(flat) = parts.flat { squared_distance(flat.at(point), centre) } else { Real::zero() };
        out.set(point, sum.at(point) + last);
    });
}

#[device]
fn squared_distance(value: Real, centre: Param) -> Real {
    value.equals(FILL).select(0.0, (value - centre).square())
}

#[kernel]
fn column_integrals<L>(
    column: Column<L>,
    parts: &Parts<'_, L>,
    area: &Flat<L>,
    weight: Option<&Field<L>>,
    out: &mut [Flat<L>],
) {
    let (weights, products) = (column.profile(), column.profile());
    column.for_layers(|point| {
        let weight = match (weight, parts.layers) {
            (Some(weight), _) => weight.at(point),
            (None, Some(_)) => Real::from(1.0),
            (None, None) => point.is_top().select(1.0, 0.0),
        };
        let value = parts.in_layer(point);
        weights.set(point, value.equals(FILL).select(0.0, weight));
        products.set(point, value.equals(FILL).select(0.0, weight * value));
    });
    let totals = column.down(|level, [weight, signed, absolute]| {
        [weight + weights.at(level), signed + products.at(level), absolute + products.at(level).abs()]
    });
    column.for_layers(|point| {
        for (out, total) in out.each().iter().zip(totals) {
            out.set(point, area.at(point) * total.at(point));
        }
    });
}
