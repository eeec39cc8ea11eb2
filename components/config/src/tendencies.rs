//! The keys of the terms of the equations: the sections from `State` to `Tendencies`.

use crate::Result;
use crate::document::Scope;
use crate::key::{Key, keys};
use crate::kinds::Real::{Fraction, NonNegative};
use crate::kinds::*;
use omega_physics::*;
use std::num::NonZeroU32;

keys! { KEYS;
    TIME_LEVELS: NonZeroU32 = "State.NTimeLevels", ANY_COUNT, ["2"], "No effect, as in Omega";
    PRESCRIBE_THICKNESS: bool = "State.PrescribeThicknessType", Choice(&[("None", false), ("Init", true)]), ["None"], "Init holds the thickness at its initial value";
    PRESCRIBE_VELOCITY: Option<PrescribedVelocity> = "State.PrescribeVelocityType", VELOCITIES, ["None"], "Holds the velocity at its initial value, or sets it to a deformational flow on the sphere";
    ABORT_ON_RANGE: bool = "State.Validation.AbortOnOOB", Flag, ["false"], "Stop, rather than warn, when thickness, kinetic energy, temperature, salinity or the Courant number of bounded tracers leaves its range";
    ABORT_ON_NAN: bool = "State.Validation.AbortOnNan", Flag, ["true"], "Stop, rather than warn, on NaN, infinity or a negative thickness";

    UPWIND_WEIGHT: f64 = "Advection.Coef3rdOrder", Fraction, ["0.25"], "The upwind weight of both third-order schemes";
    FLUX_THICKNESS: FluxThickness = "Advection.FluxThicknessType", Choice(&[("Center", FluxThickness::Center), ("Upwind", FluxThickness::Upwind)]), ["Center"], "The thickness that the velocity carries across an edge";
    HORIZONTAL_ORDER: Order = "Advection.HorzTracerFluxOrder", ORDERS, ["2"], "The order of horizontal tracer advection";
    HORIZONTAL_LIMITER: bool = "Advection.HorzTracerFluxLimiterEnable", Flag, ["true"], "Keeps tracers within their bounds, by flux-corrected transport of the whole step in three dimensions. Its default is false in a config that gives VerticalTracerFluxLimiterEnable";
    VERTICAL_LIMITER: bool = "Advection.VerticalTracerFluxLimiterEnable", Flag, ["true"], "Flux-corrected transport of each stage in the vertical, unless HorzTracerFluxLimiterEnable takes its place";
    VERTICAL_ORDER: Order = "Advection.VerticalTracerFluxOrder", ORDERS, ["3"], "The order of vertical tracer advection";

    STRESS_INTERPOLATION: Interpolation = "SfcStress.InterpType", Choice(&[("Isotropic", Interpolation::Isotropic), ("Anisotropic", Interpolation::Anisotropic)]), ["Isotropic"], "Takes the stress to an edge from the cells around its ends, or from its own two";
    PROJECT_STRESS: bool = "SfcStress.ProjectVectors", Flag, ["true"], "Takes the stress to an edge as a vector. With false its two components are averaged as in Omega, which is wrong near a pole";

    RESTORED_TRACERS: Vec<String> = "SurfaceRestoring.TracersToRestore", Names, ["[Temperature, Salinity]"], "The tracers that SurfaceTracerRestoringEnable acts on";
    PISTON_VELOCITY: f64 = "SurfaceRestoring.PistonVelocity", NonNegative("m/s"), ["1.585e-5"], "The strength of surface restoring";

    PRESSURE_GRADIENT_TYPE: () = "PressureGrad.PressureGradType", Lacking(Choice(&[("Centered", ())]), &["HighOrder1", "HighOrder2"]), ["Centered"], "The scheme of the pressure gradient";

    THICKNESS_ADVECTION: bool = "Tendencies.ThicknessFluxTendencyEnable", Flag, ["true"], "Horizontal transport of thickness";
    VORTICITY_FLUX: bool = "Tendencies.PVTendencyEnable", Flag, ["true"], "The flux of relative and planetary vorticity";
    WET_AREA: bool = "Tendencies.PVWetAreaEnable", Flag, ["true"], "The thickness in the potential vorticity is a mean over wet cells. With false dry ones count as zero as in Omega, which makes the Coriolis force too large beside bottom steps";
    KINETIC_ENERGY_GRADIENT: bool = "Tendencies.KETendencyEnable", Flag, ["true"], "The gradient of kinetic energy";
    SURFACE_SLOPE: bool = "Tendencies.SSHTendencyEnable", Flag, ["false"], "The shallow-water force of the surface slope, in place of the pressure gradient";
    FRICTION: bool = "Tendencies.VelDiffTendencyEnable", Flag, ["true"], "Laplacian friction";
    VISCOSITY: f64 = "Tendencies.ViscDel2", NonNegative("m²/s"), ["1.0e3"], "The Laplacian viscosity";
    HYPERFRICTION: bool = "Tendencies.VelHyperDiffTendencyEnable", Flag, ["true"], "Biharmonic friction";
    HYPERVISCOSITY: f64 = "Tendencies.ViscDel4", NonNegative("m⁴/s"), ["1.2e11"], "The biharmonic viscosity";
    DIVERGENCE_FACTOR: f64 = "Tendencies.DivFactor", NonNegative(""), ["1.0"], "The weight of the divergent part of biharmonic friction";
    WIND_STRESS: bool = "Tendencies.SfcStressForcingTendencyEnable", Flag, ["false"], "The surface stress of the stream Forcing";
    RESTORING: bool = "Tendencies.SurfaceTracerRestoringEnable", Flag, ["false"], "Restores the top layer towards TracersMonthlySurfClimoCell";
    DRAG: bool = "Tendencies.BottomDragTendency.Enable", Flag, ["true"], "Quadratic bottom drag";
    DRAG_MODE: DragMode = "Tendencies.BottomDragTendency.Mode", Choice(&[("Implicit", DragMode::Implicit), ("Explicit", DragMode::Explicit)]), ["Implicit"], "Implicit drag is part of vertical mixing, and needs VelVertMixTendencyEnable";
    DRAG_TYPE: () = "Tendencies.BottomDragTendency.Type", Choice(&[("Constant", ())]), ["Constant"], "How the drag coefficient varies";
    DRAG_COEFFICIENT: f64 = "Tendencies.BottomDragTendency.BottomDragCoeff", NonNegative(""), ["1.0e-3"], "The drag coefficient";
    TRACER_ADVECTION: bool = "Tendencies.TracerHorzAdvTendencyEnable", Flag, ["true"], "Horizontal advection of tracers";
    DIFFUSION: bool = "Tendencies.TracerDiffTendencyEnable", Flag, ["true"], "Laplacian diffusion of tracers";
    DIFFUSIVITY: f64 = "Tendencies.EddyDiff2", NonNegative("m²/s"), ["10.0"], "The Laplacian diffusivity";
    HYPERDIFFUSION: bool = "Tendencies.TracerHyperDiffTendencyEnable", Flag, ["true"], "Biharmonic diffusion of tracers";
    HYPERDIFFUSIVITY: f64 = "Tendencies.EddyDiff4", NonNegative("m⁴/s"), ["0.0"], "The biharmonic diffusivity";
    CUSTOM_TENDENCY: bool = "Tendencies.UseCustomTendency", Flag, ["false"], "Allows ManufacturedSolutionTendency";
    MANUFACTURED: bool = "Tendencies.ManufacturedSolutionTendency", Flag, ["false"], "The sources that sustain the wave of ManufacturedSolution";
    THICKNESS_VERTICAL_ADVECTION: bool = "Tendencies.ThicknessVertAdvTendencyEnable", Flag, ["true"], "Vertical transport of thickness";
    VELOCITY_VERTICAL_ADVECTION: bool = "Tendencies.VelocityVertAdvTendencyEnable", Flag, ["true"], "Vertical advection of velocity";
    TRACER_VERTICAL_ADVECTION: bool = "Tendencies.TracerVertAdvTendencyEnable", Flag, ["true"], "Vertical advection of tracers";
    PRESSURE_GRADIENT: bool = "Tendencies.PressureGradTendencyEnable", Flag, ["true"], "The pressure gradient, which includes the surface slope";
    VELOCITY_MIXING: bool = "Tendencies.VelVertMixTendencyEnable", Flag, ["true"], "Implicit vertical mixing of velocity";
    TRACER_MIXING: bool = "Tendencies.TracerVertMixTendencyEnable", Flag, ["true"], "Implicit vertical mixing of tracers";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DragMode {
    Implicit,
    Explicit,
}

const VELOCITIES: Choice<Option<PrescribedVelocity>> = Choice(&[
    ("None", None),
    ("Init", Some(PrescribedVelocity::Initial)),
    ("NonDivergent", Some(PrescribedVelocity::NonDivergent)),
    ("Divergent", Some(PrescribedVelocity::Divergent)),
]);
const ORDERS: Choice<Order> = Choice(&[("2", Order::Second), ("3", Order::Third), ("4", Order::Fourth)]);

pub fn prescribed(config: &Scope) -> Result<Prescribed> {
    Ok(Prescribed { thickness: config.get(&PRESCRIBE_THICKNESS)?, velocity: config.get(&PRESCRIBE_VELOCITY)? })
}

pub fn validation(config: &Scope) -> Result<Validation> {
    Ok(Validation { abort_on_nan: config.get(&ABORT_ON_NAN)?, abort_on_out_of_range: config.get(&ABORT_ON_RANGE)? })
}

pub fn thickness(config: &Scope, warnings: &mut Vec<String>) -> Result<ThicknessTerms> {
    for (of_thickness, of_tracers) in
        [(&THICKNESS_ADVECTION, &TRACER_ADVECTION), (&THICKNESS_VERTICAL_ADVECTION, &TRACER_VERTICAL_ADVECTION)]
    {
        if config.get(of_thickness)? != config.get(of_tracers)? {
            let remark = format!("{} is not, so a uniform tracer may not stay uniform", of_thickness.path);
            warnings.push(config.remark(of_tracers, remark));
        }
    }
    Ok(ThicknessTerms {
        horizontal_advection: config.get(&THICKNESS_ADVECTION)?,
        vertical_advection: config.get(&THICKNESS_VERTICAL_ADVECTION)?,
        flux_thickness: config.get(&FLUX_THICKNESS)?,
    })
}

/// Zero if the term is switched off.
fn coefficient(config: &Scope, switch: &Key<bool>, value: &Key<f64>) -> Result<f64> {
    if config.get(switch)? { config.get(value) } else { Ok(0.0) }
}

pub fn momentum(config: &Scope) -> Result<MomentumTerms> {
    let pressure = match (config.get(&SURFACE_SLOPE)?, config.get(&PRESSURE_GRADIENT)?) {
        (true, false) => Some(PressureForce::SurfaceSlope),
        (_, true) => Some(PressureForce::Centered),
        (false, false) => None,
    };
    let drag = coefficient(config, &DRAG, &DRAG_COEFFICIENT)?;
    let bottom_drag = match config.get(&DRAG_MODE)? {
        _ if drag == 0.0 => None,
        DragMode::Explicit => Some(BottomDrag::Explicit(drag)),
        DragMode::Implicit => Some(BottomDrag::Implicit(drag)),
    };
    Ok(MomentumTerms {
        vorticity_flux: config.get(&VORTICITY_FLUX)?,
        vertex_thickness: if config.get(&WET_AREA)? { VertexThickness::WetArea } else { VertexThickness::WholeArea },
        kinetic_energy_gradient: config.get(&KINETIC_ENERGY_GRADIENT)?,
        pressure,
        viscosity: coefficient(config, &FRICTION, &VISCOSITY)?,
        hyperviscosity: coefficient(config, &HYPERFRICTION, &HYPERVISCOSITY)?,
        divergence_factor: config.get(&DIVERGENCE_FACTOR)?,
        vertical_advection: config.get(&VELOCITY_VERTICAL_ADVECTION)?,
        wind_stress: config.get(&WIND_STRESS)?.then_some(config.get(&STRESS_INTERPOLATION)?),
        projects_stress: config.get(&PROJECT_STRESS)?,
        bottom_drag,
    })
}

pub fn tracer_terms(config: &Scope, tracers: &[String]) -> Result<TracerTerms> {
    Ok(TracerTerms {
        horizontal_advection: config.get(&TRACER_ADVECTION)?,
        horizontal_order: config.get(&HORIZONTAL_ORDER)?,
        vertical_advection: config.get(&TRACER_VERTICAL_ADVECTION)?,
        vertical_order: config.get(&VERTICAL_ORDER)?,
        vertical_limiter: config.get(&VERTICAL_LIMITER)?,
        bounded: config.get(&HORIZONTAL_LIMITER)?,
        upwind_weight: config.get(&UPWIND_WEIGHT)?,
        diffusivity: coefficient(config, &DIFFUSION, &DIFFUSIVITY)?,
        hyperdiffusivity: coefficient(config, &HYPERDIFFUSION, &HYPERDIFFUSIVITY)?,
        restoring: config.get(&RESTORING)?.then(|| restoring(config, tracers)).transpose()?,
    })
}

fn restoring(config: &Scope, tracers: &[String]) -> Result<Restoring> {
    let as_declared =
        |name: String| tracers.iter().find(|tracer| tracer.eq_ignore_ascii_case(&name)).cloned().unwrap_or(name);
    let mut tracers = Vec::from_iter(config.get(&RESTORED_TRACERS)?.into_iter().map(as_declared));
    tracers.sort();
    tracers.dedup();
    Ok(Restoring { tracers, piston_velocity: config.get(&PISTON_VELOCITY)? })
}

pub fn manufactured(config: &Scope, warnings: &mut Vec<String>) -> Result<bool> {
    let (is_asked, is_allowed) = (config.get(&MANUFACTURED)?, config.get(&CUSTOM_TENDENCY)?);
    if is_asked && !is_allowed {
        warnings.push(config.remark(&MANUFACTURED, format_args!("it has no effect without {}", CUSTOM_TENDENCY.path)));
    }
    Ok(is_asked && is_allowed)
}
