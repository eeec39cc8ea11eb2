//! Which terms move the thickness and the tracers. One with a coefficient is off when that is zero.

use crate::fields::FluxThickness;
use omega_keys::Real::{Fraction, NonNegative};
use omega_keys::{Choice, Flag, Reader, keys};

keys! { KEYS;
    UPWIND_WEIGHT: f64 = "Advection.Coef3rdOrder", Fraction, ["0.25"], "The upwind weight of both third-order schemes";
    FLUX_THICKNESS: FluxThickness = "Advection.FluxThicknessType", Choice(&[("Center", FluxThickness::Center), ("Upwind", FluxThickness::Upwind)]), ["Center"], "The thickness that the velocity carries across an edge";
    HORIZONTAL_ORDER: Order = "Advection.HorzTracerFluxOrder", ORDERS, ["2"], "The order of horizontal tracer advection";
    HORIZONTAL_LIMITER: bool = "Advection.HorzTracerFluxLimiterEnable", Flag, ["true"], "Keeps tracers within their bounds, by flux-corrected transport of the whole step in three dimensions. Its default is false in a config that gives VerticalTracerFluxLimiterEnable";
    VERTICAL_LIMITER: bool = "Advection.VerticalTracerFluxLimiterEnable", Flag, ["true"], "Flux-corrected transport of each stage in the vertical, unless HorzTracerFluxLimiterEnable takes its place";
    VERTICAL_ORDER: Order = "Advection.VerticalTracerFluxOrder", ORDERS, ["3"], "The order of vertical tracer advection";

    THICKNESS_ADVECTION: bool = "Tendencies.ThicknessFluxTendencyEnable", Flag, ["true"], "Horizontal transport of thickness";
    THICKNESS_VERTICAL_ADVECTION: bool = "Tendencies.ThicknessVertAdvTendencyEnable", Flag, ["true"], "Vertical transport of thickness";
    TRACER_ADVECTION: bool = "Tendencies.TracerHorzAdvTendencyEnable", Flag, ["true"], "Horizontal advection of tracers";
    TRACER_VERTICAL_ADVECTION: bool = "Tendencies.TracerVertAdvTendencyEnable", Flag, ["true"], "Vertical advection of tracers";
    DIFFUSION: bool = "Tendencies.TracerDiffTendencyEnable", Flag, ["true"], "Laplacian diffusion of tracers";
    DIFFUSIVITY: f64 = "Tendencies.EddyDiff2", NonNegative("m²/s"), ["10.0"], "The Laplacian diffusivity";
    HYPERDIFFUSION: bool = "Tendencies.TracerHyperDiffTendencyEnable", Flag, ["true"], "Biharmonic diffusion of tracers";
    HYPERDIFFUSIVITY: f64 = "Tendencies.EddyDiff4", NonNegative("m⁴/s"), ["0.0"], "The biharmonic diffusivity";
}

const ORDERS: Choice<Order> = Choice(&[("2", Order::Second), ("3", Order::Third), ("4", Order::Fourth)]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ThicknessTerms {
    pub horizontal_advection: bool,
    pub vertical_advection: bool,
    pub flux_thickness: FluxThickness,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TracerTerms {
    pub horizontal_advection: bool,
    pub horizontal_order: Order,
    pub vertical_advection: bool,
    pub vertical_order: Order,
    /// Flux-corrected transport in the vertical.
    pub vertical_limiter: bool,
    /// Flux-corrected transport of the whole step in three dimensions. It replaces the vertical limiter.
    pub bounded: bool,
    /// β, the upwind weight of both third-order schemes.
    pub upwind_weight: f64,
    /// κ₂, in m²/s.
    pub diffusivity: f64,
    /// κ₄, in m⁴/s.
    pub hyperdiffusivity: f64,
}

/// The order of accuracy of an advective flux.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Second,
    Third,
    Fourth,
}

impl ThicknessTerms {
    pub(crate) fn read(config: &mut Reader) -> Self {
        for (of_thickness, of_tracers) in
            [(&THICKNESS_ADVECTION, &TRACER_ADVECTION), (&THICKNESS_VERTICAL_ADVECTION, &TRACER_VERTICAL_ADVECTION)]
        {
            let remark = format!("{} is not, so a uniform tracer may not stay uniform", of_thickness.path);
            config.warnings.require(config.get(of_thickness) == config.get(of_tracers), &[of_tracers.path], remark);
        }
        Self {
            horizontal_advection: config.get(&THICKNESS_ADVECTION),
            vertical_advection: config.get(&THICKNESS_VERTICAL_ADVECTION),
            flux_thickness: config.get(&FLUX_THICKNESS),
        }
    }
}

impl TracerTerms {
    pub(crate) fn read(config: &Reader) -> Self {
        Self {
            horizontal_advection: config.get(&TRACER_ADVECTION),
            horizontal_order: config.get(&HORIZONTAL_ORDER),
            vertical_advection: config.get(&TRACER_VERTICAL_ADVECTION),
            vertical_order: config.get(&VERTICAL_ORDER),
            vertical_limiter: config.get(&VERTICAL_LIMITER),
            bounded: config.get(&HORIZONTAL_LIMITER),
            upwind_weight: config.get(&UPWIND_WEIGHT),
            diffusivity: config.coefficient(&DIFFUSION, &DIFFUSIVITY),
            hyperdiffusivity: config.coefficient(&HYPERDIFFUSION, &HYPERDIFFUSIVITY),
        }
    }

    /// Whether horizontal advection reaches beyond an edge's two cells.
    pub(crate) fn is_high_order(&self) -> bool {
        self.horizontal_advection && self.horizontal_order != Order::Second
    }
}
