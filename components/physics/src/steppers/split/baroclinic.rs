//! The baroclinic velocity update of the two-pass steppers. ⟨a⟩ is the depth mean of a on an edge, weighted by h̄.

use super::barotropic::BarotropicResults;
use crate::FluxThickness;
use crate::fields::Flow;
use crate::grid::column_sums;
use exec_space::{At, Column, Field, Flat, Output, Real, Weights, device, kernel};
use omega_mesh::Edge;

#[derive(Clone, Copy)]
pub struct Rotation<'a> {
    /// The working state.
    pub flow: Flow<'a>,
    /// The TRiSK weights times the Coriolis parameter f.
    pub coriolis: Option<&'a Weights<Edge>>,
    /// vⁿ, the baroclinic velocity at the start of the step.
    pub start: &'a Field<Edge>,
    /// The latest iterate of the mid-step baroclinic velocity v*.
    pub guess: &'a Field<Edge>,
    /// R, the tendency of the whole velocity without the Coriolis force.
    pub tendency: &'a Field<Edge>,
    pub time_step: f64,
}

#[device]
impl Rotation<'_> {
    /// X = vⁿ + Δt (R + f v*⊥)
    fn unconstrained(&self, e: At<Edge>) -> Real {
        let mut tendency = self.tendency.at(e);
        if let Some(weights) = self.coriolis {
            tendency = tendency + self.flow.grid.edges_on_edge.sum(e, weights, |n| self.guess.at(n));
        }
        tendency.mul_add(self.time_step, self.start.at(e))
    }
}

/// v* = ½ (vⁿ + X − ⟨X⟩). With splitting, `totals` receive ⟨X⟩ = Δt G and H = Σ ĥ; without it, ⟨X⟩ stays in v*.
#[kernel]
pub fn apply_coriolis(
    column: Column<Edge>,
    rotation: &Rotation<'_>,
    next: &mut Field<Edge>,
    totals: Option<[&Output<Flat<Edge>>; 2]>,
) {
    let &Rotation { flow, start, .. } = rotation;
    let Some([change, depth]) = totals else {
        return column.for_layers(|e| next.set(e, 0.5 * (start.at(e) + rotation.unconstrained(e))));
    };
    let (twice, weight, moment) = (column.profile(), column.profile(), column.profile());
    column.for_layers(|e| {
        let (unconstrained, mean_thickness) = (rotation.unconstrained(e), flow.grid.mean(flow.thickness, e));
        twice.set(e, start.at(e) + unconstrained);
        weight.set(e, mean_thickness);
        moment.set(e, mean_thickness * unconstrained);
    });
    let [mean_depth, transport] = column_sums(column, [weight, moment]);
    let mut flux_depth = mean_depth;
    if flow.flux_thickness != FluxThickness::Center {
        column.for_layers(|e| weight.set(e, flow.edge_thickness(e)));
        [flux_depth] = column_sums(column, [weight]);
    }
    column.for_layers(|e| {
        let mean = transport.at(e) / mean_depth.at(e);
        next.set(e, 0.5 * (twice.at(e) - mean));
        change.set(e, mean);
        depth.set(e, flux_depth.at(e));
    });
}

/// Where a pass leaves the velocity.
#[derive(Clone, Copy)]
pub enum Destination<'a> {
    /// u* = U* + v*
    Working(&'a Output<Field<Edge>>),
    /// uⁿ⁺¹ = Uⁿ⁺¹ + 2 v* − vⁿ, and Uⁿ⁺¹ if it is kept.
    End { start: &'a Field<Edge>, velocity: &'a Output<Field<Edge>>, mean: Option<&'a Output<Flat<Edge>>> },
}

/// The layer fluxes ĥ (u* + (F − Σ ĥu*)/Σ ĥ), which add up to the barotropic flux F. The velocity of `flow` is v*.
#[kernel]
pub fn match_barotropic_flux(
    column: Column<Edge>,
    flow: &Flow<'_>,
    barotropic: Option<&BarotropicResults>,
    destination: &Destination<'_>,
    flux: &mut Field<Edge>,
) {
    let (weight, moment) = (column.profile(), column.profile());
    let barotropic = barotropic.map(|results| [results.flux.flat(), results.working.flat(), results.end.flat()]);
    column.for_layers(|e| {
        let baroclinic = flow.velocity.at(e);
        let (mut working, mut end) = (baroclinic, Real::zero());
        if let Some([_, mean_working, mean_end]) = barotropic {
            (working, end) = (mean_working.at(e) + baroclinic, mean_end.at(e));
        }
        match *destination {
            Destination::Working(velocity) => velocity.set(e, working),
            Destination::End { start, velocity, mean } => {
                velocity.set(e, end + baroclinic.mul_add(2.0, -start.at(e)));
                if let Some(mean) = mean {
                    mean.set(e, end);
                }
            }
        }
        let thickness = flow.flux_thickness.on_edge(flow.grid, flow.thickness, e, working);
        weight.set(e, thickness);
        moment.set(e, thickness * working);
    });
    let Some([total, ..]) = barotropic else { return column.for_layers(|e| flux.set(e, moment.at(e))) };
    let [depth, transport] = column_sums(column, [weight, moment]);
    column.for_layers(|e| {
        let shift = (total.at(e) - transport.at(e)) / depth.at(e);
        flux.set(e, weight.at(e).mul_add(shift, moment.at(e)));
    });
}
