//! The momentum equation. A term that is switched off returns `None`.

use crate::auxiliary::Auxiliary;
use crate::band::Band;
use crate::manufactured::Sources;
use crate::operators::Flow;
use crate::stage::Target;
use crate::{BottomDrag, MomentumTerms, PressureForce, REFERENCE_DENSITY};
use exec_space::{At, Column, Flat, Param, Profile, Real, Result, Space, device, kernel};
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
    /// ∂u/∂t = q F⊥ − ∇(K + gz) − α∇p + ν₂∇²u − ν₄∇⁴u − W ∂u/∂z + τ/(ρ₀h) − C_D |u| u/h
    fn tendency(&self, e: At<Edge>, advected_shear: Option<Profile>) -> Real {
        Real::zero()
            + self.vorticity_flux(e)
            + self.bernoulli_gradient(e)
            + self.pressure_gradient(e)
            + self.lateral_friction(e)
            + Self::vertical_advection(e, advected_shear)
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

    /// −∇(K + gz), or −∇(K + gη) in shallow water.
    fn bernoulli_gradient(&self, e: At<Edge>) -> Option<Real> {
        let is_on = self.terms.kinetic_energy_gradient || self.terms.pressure.is_some();
        is_on.then(|| -self.flow.grid.grad(&self.fields.bernoulli, e))
    }

    /// −α ∇p
    fn pressure_gradient(&self, e: At<Edge>) -> Option<Real> {
        let (grid, Auxiliary { pressure, specific_volume, .. }) = (self.flow.grid, self.fields);
        let is_on = self.terms.pressure == Some(PressureForce::Centered);
        is_on.then(|| -grid.mean(specific_volume, e) * grid.grad(pressure, e))
    }

    /// ν₂∇²u − ν₄∇⁴u, which is ∇χ + ẑ×∇ψ, or ν₂ (∇δ + ẑ×∇ζ) without ν₄.
    fn lateral_friction(&self, e: At<Edge>) -> Option<Real> {
        let (grid, fields, MomentumTerms { viscosity, hyperviscosity, .. }) = (self.flow.grid, self.fields, self.terms);
        let force = |divergent, rotational| grid.grad(divergent, e) - grid.tangential_grad(rotational, e);
        if hyperviscosity != 0.0 {
            return Some(force(&fields.divergent_stress, &fields.rotational_stress));
        }
        (viscosity != 0.0).then(|| viscosity * force(&fields.divergence, &fields.vorticity))
    }

    /// −W ∂u/∂z, as the mean of the layer's two interfaces.
    fn vertical_advection(e: At<Edge>, advected_shear: Option<Profile>) -> Option<Real> {
        let half = advected_shear?;
        Some(-(half.at(e) + e.is_bottom().select(0.0, half.at(e.below()))))
    }

    /// ½ W ∂u/∂z at the top of a layer.
    fn half_advected_shear(&self, e: At<Edge>) -> Real {
        let Flow { grid, velocity, .. } = self.flow;
        let twice_distance = self.flow.edge_thickness(e.above()) + self.flow.edge_thickness(e);
        let shear = (velocity.at(e.above()) - velocity.at(e)) / twice_distance;
        e.is_top().select(0.0, grid.mean(&self.fields.ascent, e) * shear)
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
fn advance_velocity(column: Column<Edge>, momentum: &Momentum<'_>, target: &Target<'_, Edge>, step: Param) {
    // Each interface serves the layers on both its sides.
    let advected_shear =
        (momentum.terms.vertical_advection && momentum.flow.grid.layers() > 1).then(|| column.profile());
    if let Some(half) = advected_shear {
        column.for_layers(|e| half.set(e, momentum.half_advected_shear(e)));
    }
    column.for_layers(|e| target.store(e, target.advance(e, step, momentum.tendency(e, advected_shear))));
}

impl Momentum<'_> {
    /// Evaluates the tendency and moves the target on by `step` seconds of it, in one sweep.
    pub fn advance(&self, space: &mut Space, target: &Target<Edge>, step: f64, band: Band) -> Result {
        space.for_columns(self.flow.grid.edges.within(band), advance_velocity(self, target, Param(step)))
    }
}
