//! The momentum equation. A term that is switched off returns `None`.

use crate::auxiliary::Auxiliary;
use crate::band::Band;
use crate::manufactured::Sources;
use crate::operators::Flow;
use crate::stage::Target;
use crate::{BottomDrag, GRAVITY, MomentumTerms, PressureForce, REFERENCE_DENSITY};
use exec_space::{At, Flat, Param, Real, Result, Space, device, kernel};
use omega_mesh::Edge;

pub struct Momentum<'a> {
    pub terms: MomentumTerms,
    pub flow: Flow<'a>,
    pub fields: &'a Auxiliary,
    /// τ along each edge's normal, if that term is on.
    pub wind_stress: Option<&'a Flat<Edge>>,
    pub sources: Option<Sources<'a>>,
}

#[device]
impl Momentum<'_> {
    /// ∂u/∂t = q F⊥ − ∇K + Π + ν₂∇²u − ν₄∇⁴u − W ∂u/∂z + τ/(ρ₀h) − C_D |u| u/h
    fn tendency(&self, e: At<Edge>) -> Real {
        Real::zero()
            + self.vorticity_flux(e)
            + self.kinetic_energy_gradient(e)
            + self.pressure_force(e)
            + self.lateral_friction(e)
            + self.lateral_hyperfriction(e)
            + self.vertical_advection(e)
            + self.wind_forcing(e)
            + self.bottom_drag(e)
            + self.manufactured_source(e)
    }

    /// q F⊥, which includes the Coriolis force, in the form that does no work.
    fn vorticity_flux(&self, e: At<Edge>) -> Option<Real> {
        let (grid, Auxiliary { flux, potential_vorticity: q, .. }) = (self.flow.grid, self.fields);
        self.terms.vorticity_flux.then(|| {
            let own = q.at(e);
            0.5 * grid.edges_on_edge.sum(e, &grid.tangential_weight, |n| flux.at(n) * (own + q.at(n)))
        })
    }

    /// −∇K
    fn kinetic_energy_gradient(&self, e: At<Edge>) -> Option<Real> {
        self.terms.kinetic_energy_gradient.then(|| -self.flow.grid.grad(&self.fields.kinetic_energy, e))
    }

    /// Π = −α ∇p − g ∇z, or −g ∇η in shallow water.
    fn pressure_force(&self, e: At<Edge>) -> Option<Real> {
        let (grid, Auxiliary { pressure, specific_volume, height, surface_height, .. }) = (self.flow.grid, self.fields);
        Some(match self.terms.pressure? {
            PressureForce::Centered => {
                -grid.mean(specific_volume, e) * grid.grad(pressure, e) - GRAVITY * grid.grad(height, e)
            }
            PressureForce::SurfaceSlope => {
                let [c1, c2] = grid.cells_on_edge.pair(e);
                -GRAVITY * (surface_height.at(c2) - surface_height.at(c1)) * grid.inverse_spacing.at(e)
            }
        })
    }

    /// ν₂ (∇δ + ẑ×∇ζ)
    fn lateral_friction(&self, e: At<Edge>) -> Option<Real> {
        let (grid, Auxiliary { divergence, vorticity, .. }) = (self.flow.grid, self.fields);
        let viscosity = self.terms.viscosity;
        (viscosity != 0.0).then(|| viscosity * (grid.grad(divergence, e) - grid.tangential_grad(vorticity, e)))
    }

    /// −ν₄ (γ ∇δ₂ + ẑ×∇ζ₂)
    fn lateral_hyperfriction(&self, e: At<Edge>) -> Option<Real> {
        let (grid, MomentumTerms { hyperviscosity, divergence_factor, .. }) = (self.flow.grid, self.terms);
        (hyperviscosity != 0.0).then(|| {
            let divergent = divergence_factor * grid.grad(&self.fields.laplacian_divergence, e);
            -hyperviscosity * (divergent - grid.tangential_grad(&self.fields.laplacian_vorticity, e))
        })
    }

    /// −W ∂u/∂z, as the mean of the layer's two interfaces.
    fn vertical_advection(&self, e: At<Edge>) -> Option<Real> {
        (self.terms.vertical_advection && self.flow.grid.layers() > 1).then(|| {
            let top = e.is_top().select(0.0, self.half_advected_shear(e));
            let bottom = e.is_bottom().select(0.0, self.half_advected_shear(e.below()));
            -(top + bottom)
        })
    }

    /// ½ W ∂u/∂z at the top of a layer.
    fn half_advected_shear(&self, e: At<Edge>) -> Real {
        let Flow { grid, velocity, .. } = self.flow;
        let twice_distance = self.flow.edge_thickness(e.above()) + self.flow.edge_thickness(e);
        grid.mean(&self.fields.ascent, e) * (velocity.at(e.above()) - velocity.at(e)) / twice_distance
    }

    /// τ/(ρ₀h) in the top layer.
    fn wind_forcing(&self, e: At<Edge>) -> Option<Real> {
        let (stress, Flow { grid, thickness, .. }) = (self.wind_stress?, self.flow);
        Some(e.is_top().then(|| stress.at(e) / (REFERENCE_DENSITY * grid.mean(thickness, e))))
    }

    /// −C_D |u| u/h in the bottom layer. Implicit drag is part of the vertical mixing.
    fn bottom_drag(&self, e: At<Edge>) -> Option<Real> {
        let BottomDrag::Explicit(coefficient) = self.terms.bottom_drag? else { return None };
        let Flow { grid, thickness, velocity, .. } = self.flow;
        Some(e.is_bottom().then(|| {
            -coefficient * grid.speed(&self.fields.kinetic_energy, e) * velocity.at(e) / grid.mean(thickness, e)
        }))
    }

    fn manufactured_source(&self, e: At<Edge>) -> Option<Real> {
        Some(self.sources.as_ref()?.velocity(e))
    }
}

#[kernel]
fn advance_velocity(e: At<Edge>, momentum: &Momentum<'_>, target: &Target<'_, Edge>, step: Param) {
    target.store(e, target.advance(e, step, momentum.tendency(e)));
}

impl Momentum<'_> {
    /// Evaluates the tendency and moves the target on by `step` seconds of it, in one sweep.
    pub fn advance(&self, space: &mut Space, target: &Target<Edge>, step: f64, band: Band) -> Result {
        space.parallel_for(self.flow.grid.edges.within(band), advance_velocity(self, target, Param(step)))
    }
}
