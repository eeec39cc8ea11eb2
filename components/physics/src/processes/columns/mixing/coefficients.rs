//! The diffusivity κ and the viscosity ν at the top of each layer.

use super::{Convection, Mixing, Shear};
use crate::fields::Flow;
use crate::grid::Grid;
use exec_space::{At, Column, Field, Output, Profile, Real, device, kernel};
use omega_mesh::{Cell, Edge};

/// Ri where there is no shear to measure, as in a pit.
pub const CALM: f64 = 100.0;
/// Added to the squared shear, in 1/s².
const LEAST_SHEAR: f64 = 1e-12;

/// Ri = max(0, N²) / |∂u/∂z|² on edges, and zero at the top of each.
#[kernel]
pub fn diagnose_richardson(
    column: Column<Edge>,
    flow: &Flow<'_>,
    height: &Field<Cell>,
    stratification: &Field<Cell>,
    richardson: &mut Field<Edge>,
) {
    let (&Flow { grid, velocity, .. }, tangential) = (flow, column.profile());
    column.for_layers(|e| tangential.set(e, grid.tangential(velocity, e)));
    column.for_layers(|e| {
        let distance = (grid.mean(height, e.above()) - grid.mean(height, e)).square();
        let jump =
            (velocity.at(e.above()) - velocity.at(e)).square() + (tangential.at(e.above()) - tangential.at(e)).square();
        let ratio = grid.mean(stratification, e).max(0.0) * distance / distance.mul_add(LEAST_SHEAR, jump);
        richardson.set(e, e.is_top().select(0.0, ratio));
    });
}

#[derive(Clone, Copy)]
pub struct Coefficients<'a> {
    pub settings: Mixing,
    pub grid: &'a Grid,
    /// N², unless neither convection nor shear needs it.
    pub stratification: Option<&'a Field<Cell>>,
    /// Ri, with shear mixing.
    pub richardson: Option<&'a Field<Edge>>,
}

#[device]
impl Coefficients<'_> {
    /// The mean of Ri over the edges that are wet on both sides of the interface.
    fn cell_richardson(&self, on_edges: &Field<Edge>, c: At<Cell>) -> Real {
        let (grid, mut sums) = (self.grid, [Real::zero(); 2]);
        grid.edges_on_cell.fold(c, &mut sums, |[total, area], face| {
            let (e, share) = (grid.edges_on_cell.at(face), grid.area_share.at(face));
            *total = share.mul_add(on_edges.at(e), *total);
            *area = *area + (grid.edges.domain.contains(e) & grid.edges.domain.contains(e.above())).select(share, 0.0);
        });
        sums[1].gt(0.0).select(sums[0] / sums[1], CALM)
    }

    /// Ri before and after `passes` of a 1-2-1 filter. The surface and the sea floor hold the
    /// unfiltered value of the interface next to them.
    fn richardson_profiles(&self, column: Column<Cell>, on_edges: &Field<Edge>, passes: usize) -> [Profile; 2] {
        let (raw, spare) = (column.profile(), [column.profile(), column.profile()]);
        column.for_layers(|c| raw.set(c, self.cell_richardson(on_edges, c)));
        let mut smooth = raw;
        for pass in 0..passes {
            column.for_layers(|c| {
                let above = c.above().is_top().select(raw.at(c), smooth.at(c.above()));
                let below = c.is_bottom().select(raw.at(c), smooth.at(c.below()));
                spare[pass % 2].set(c, 0.25 * (smooth.at(c).mul_add(2.0, above) + below));
            });
            smooth = spare[pass % 2];
        }
        [raw, smooth]
    }

    fn convective_part(&self, c: At<Cell>) -> Option<Real> {
        let Convection { diffusivity, trigger } = self.settings.convection?;
        Some(self.stratification?.at(c).lt(trigger).select(diffusivity, 0.0))
    }
}

#[device]
impl Shear {
    /// ν₀ (1 − (Ri/Ri_c)²)ⁿ below the critical Ri (Large et al. 1994).
    pub fn coefficient(self, richardson: Real) -> Real {
        richardson.lt(self.critical_richardson).then(|| {
            let ratio = richardson.max(0.0) / self.critical_richardson;
            self.diffusivity * (1.0 - ratio.square()).pow(self.exponent)
        })
    }
}

#[kernel]
pub fn mixing_coefficients(
    column: Column<Cell>,
    inputs: &Coefficients<'_>,
    diffusivity: &mut Field<Cell>,
    viscosity: &mut Field<Cell>,
    richardson_out: Option<[&Output<Field<Cell>>; 2]>,
) {
    let settings = inputs.settings;
    let mut shear = None;
    if let (Some(scheme), Some(on_edges)) = (settings.shear, inputs.richardson) {
        shear = Some((scheme, inputs.richardson_profiles(column, on_edges, scheme.smoothing_passes)));
    }
    column.for_layers(|c| {
        let mut shear_part = None;
        if let Some((scheme, [raw, smooth])) = shear {
            shear_part = Some(scheme.coefficient(smooth.at(c)));
            if let Some([raw_out, smooth_out]) = richardson_out {
                raw_out.set(c, raw.at(c));
                smooth_out.set(c, smooth.at(c));
            }
        }
        let convective_part = inputs.convective_part(c);
        let total = |background: f64| c.is_top().select(0.0, Real::from(background) + shear_part + convective_part);
        diffusivity.set(c, total(settings.background_diffusivity));
        viscosity.set(c, total(settings.background_viscosity));
    });
}
