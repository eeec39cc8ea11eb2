//! The quantities that the scheme conserves.

use crate::REFERENCE_DENSITY;
use crate::model::Ocean;
use exec_space::{Column, Field, Flat, Result, Space, kernel};
use omega_decomp::Ranks;
use omega_mesh::Cell;

/// Sums over the whole ocean. They have the same bits on every space and for any number of ranks.
#[derive(Clone, Debug, PartialEq)]
pub struct Totals {
    /// ρ₀ Σ A h, in kg.
    pub mass: f64,
    /// For each tracer ρ₀ Σ A h φ, and ρ₀ Σ A h |φ| as the scale of its drift.
    pub tracers: Vec<[f64; 2]>,
}

#[kernel]
fn column_content(
    column: Column<Cell>,
    area: &Flat<Cell>,
    thickness: &Field<Cell>,
    tracer: Option<&Field<Cell>>,
    sums: &mut [Flat<Cell>],
) {
    let content = column.profile();
    column.for_layers(|c| {
        content.set(c, if let Some(tracer) = tracer { thickness.at(c) * tracer.at(c) } else { thickness.at(c) })
    });
    let totals =
        column.down(|level, [signed, absolute]| [signed + content.at(level), absolute + content.at(level).abs()]);
    column.for_layers(|c| {
        for (sum, total) in sums.each().iter().zip(totals) {
            sum.set(c, area.at(c) * total.at(c));
        }
    });
}

impl Ocean {
    pub fn totals(&self, space: &mut Space, ranks: &Ranks) -> Result<Totals> {
        let (grid, thickness) = (&self.fixed.grid, self.state.thickness.state());
        let mut sums = [grid.cells.zeros(space, "signed")?, grid.cells.zeros(space, "absolute")?];
        let mut content = |tracer| -> Result<[f64; 2]> {
            space.for_columns(grid.cells.owned(), column_content(&grid.area, thickness, tracer, &mut sums))?;
            let [signed, absolute] = sums.each_ref().map(|sum| space.reduce(grid.cells.owned(), sum));
            let mut tallies = [signed?, absolute?];
            ranks.merge(&mut tallies);
            Ok(tallies.map(|tally| REFERENCE_DENSITY * tally.sum()))
        };
        let mass = content(None)?[0];
        let tracers = self.state.tracers.iter().map(|copies| content(Some(copies.state())));
        Ok(Totals { mass, tracers: tracers.collect::<Result<_>>()? })
    }
}
