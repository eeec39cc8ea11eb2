//! What a run may choose. `Default` gives the values of `configs/Default.yml`.
//!
//! A term with a coefficient is off when that is zero, and then costs nothing.

mod conflicts;
mod parameter;

pub use conflicts::{Conflict, MOST_SMOOTHING_PASSES, MOST_TRACERS};
pub use parameter::{Bounds, Parameter};

use omega_solver::Method;
use std::collections::BTreeMap;
use std::num::NonZeroU32;

/// Everything that decides the answer, apart from the input data.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub stepper: Stepper,
    /// Δt, in s.
    pub time_step: f64,
    pub splitting: Splitting,
    pub eos: Eos,
    pub thickness: ThicknessTerms,
    pub momentum: MomentumTerms,
    pub tracers: TracerTerms,
    pub mixing: Mixing,
    /// Whether sources sustain the wave of the manufactured solution.
    pub manufactured: bool,
    /// By key, each [`Parameter`] that differs from its default. See [`Self::value`] and [`Self::set`].
    pub parameters: BTreeMap<&'static str, f64>,
    pub prescribed: Prescribed,
    pub validation: Validation,
    /// The least width of the halo, in cells. A wider one is exchanged less often. It changes no answer.
    pub halo_width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stepper {
    ForwardBackward,
    RungeKutta2,
    RungeKutta4,
    /// Two passes, with the surface gravity wave in a barotropic step.
    SplitExplicitRK2,
    /// The same passes without that step.
    UnsplitRK2,
}

/// The choices of the two-pass steppers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Splitting {
    pub passes: NonZeroU32,
    /// How often a split pass evaluates the Coriolis force on the layers.
    pub coriolis_repeats: NonZeroU32,
    /// Whether subcycling starts each step from the mean of the layers' velocities, and not from where it ended.
    pub reinitialise: bool,
    pub barotropic: BarotropicStepper,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BarotropicStepper {
    /// With the longest substep in s, or else a stable one.
    Subcycled {
        step: Option<f64>,
    },
    Implicit(ImplicitStep),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImplicitStep {
    /// θ, the weight of the new time, from ½ to 1.
    pub theta: f64,
    pub method: Method,
    /// Without one, a stable one is chosen.
    pub relative_tolerance: Option<f64>,
    /// In m of the surface.
    pub absolute_tolerance: f64,
    /// Without one, there are enough for the Courant number.
    pub max_iterations: Option<usize>,
}

/// The equation of state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eos {
    /// ρ = ρ₀
    Constant,
    /// ρ = `density` + `per_degree` Θ + `per_salinity` S, in kg/m³.
    Linear { density: f64, per_degree: f64, per_salinity: f64 },
    /// The 75-term polynomial of Roquet et al. (2015).
    Teos10,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ThicknessTerms {
    pub horizontal_advection: bool,
    pub vertical_advection: bool,
    pub flux_thickness: FluxThickness,
}

/// The thickness that the velocity carries across an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FluxThickness {
    Center,
    Upwind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MomentumTerms {
    /// Relative and planetary vorticity together.
    pub vorticity_flux: bool,
    pub vertex_thickness: VertexThickness,
    pub kinetic_energy_gradient: bool,
    pub pressure: Option<PressureForce>,
    /// ν₂, in m²/s.
    pub viscosity: f64,
    /// ν₄, in m⁴/s.
    pub hyperviscosity: f64,
    /// γ, the weight of the divergent part of the hyperviscous term.
    pub divergence_factor: f64,
    pub vertical_advection: bool,
    pub wind_stress: Option<Interpolation>,
    /// Whether, on a sphere, each cell's stress is projected on an edge's normal before the mean is taken. Omega takes
    /// the means of the eastward and the northward components, whose directions differ greatly around a pole.
    pub projects_stress: bool,
    pub bottom_drag: Option<BottomDrag>,
}

/// The area over which the thickness in the potential vorticity is a mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexThickness {
    /// The kites of the vertex's wet cells.
    WetArea,
    /// Its whole triangle, as in Omega. Dry cells count as zero, which strengthens the Coriolis force beside them.
    WholeArea,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PressureForce {
    /// −g ∇η in every layer, for shallow-water runs.
    SurfaceSlope,
    /// −α ∇p − g ∇z
    Centered,
}

/// How a field on cells is taken to an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Weighted by the kite areas around the edge's two ends.
    Isotropic,
    /// The mean of the edge's two cells.
    Anisotropic,
}

/// Quadratic drag, with its coefficient C_D.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BottomDrag {
    Explicit(f64),
    /// Part of the vertical mixing of velocity, which must be on.
    Implicit(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TracerTerms {
    pub horizontal_advection: bool,
    pub horizontal_order: Order,
    pub vertical_advection: bool,
    pub vertical_order: Order,
    /// Flux-corrected transport in the vertical.
    pub vertical_limiter: bool,
    /// Flux-corrected transport of the whole step in three dimensions, which then takes the place of that.
    pub bounded: bool,
    /// β, the upwind weight of both third-order schemes.
    pub upwind_weight: f64,
    /// κ₂, in m²/s.
    pub diffusivity: f64,
    /// κ₄, in m⁴/s.
    pub hyperdiffusivity: f64,
    pub restoring: Option<Restoring>,
}

/// The order of accuracy of an advective flux.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Second,
    Third,
    Fourth,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Restoring {
    /// The names of the tracers to restore.
    pub tracers: Vec<String>,
    /// In m/s.
    pub piston_velocity: f64,
}

/// Implicit vertical mixing. Diffusivities and viscosities are in m²/s.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mixing {
    pub velocity: bool,
    pub tracers: bool,
    pub background_diffusivity: f64,
    pub background_viscosity: f64,
    pub convection: Option<Convection>,
    pub shear: Option<Shear>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convection {
    pub diffusivity: f64,
    /// Convection acts where N² is below this, in 1/s².
    pub trigger: f64,
}

/// ν₀ (1 − (Ri/Ri_c)²)ⁿ
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shear {
    /// ν₀
    pub diffusivity: f64,
    /// Ri_c
    pub critical_richardson: f64,
    /// n, which may not be negative.
    pub exponent: f64,
    /// How often Ri goes through a 1-2-1 filter.
    pub smoothing_passes: usize,
}

/// Variables that are given, not computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Prescribed {
    /// Holds the thickness at its initial value.
    pub thickness: bool,
    pub velocity: Option<PrescribedVelocity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrescribedVelocity {
    Initial,
    /// The deformational flows of Lauritzen et al. (2012).
    NonDivergent,
    Divergent,
}

/// Which findings of the check after each step stop the run. The others are returned as warnings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Validation {
    /// NaN, infinity or a negative thickness.
    pub abort_on_nan: bool,
    pub abort_on_out_of_range: bool,
}

impl Settings {
    /// The rings of cells that a rank's mesh needs around its own. The tendencies read two, and a third gives the edges
    /// of the second.
    pub fn halo_rings(&self) -> usize {
        self.halo_width.max(3)
    }

    /// The names of the tracers that surface restoring acts on.
    pub fn restored_tracers(&self) -> &[String] {
        self.tracers.restoring.as_ref().map_or(&[], |restoring| &restoring.tracers)
    }

    pub fn computes_velocity(&self) -> bool {
        self.prescribed.velocity.is_none()
    }

    pub(crate) fn takes_passes(&self) -> bool {
        matches!(self.stepper, Stepper::SplitExplicitRK2 | Stepper::UnsplitRK2)
    }

    /// Whether there is a barotropic step. A prescribed velocity needs none.
    pub fn splits(&self) -> bool {
        self.stepper == Stepper::SplitExplicitRK2 && self.computes_velocity()
    }

    /// Whether the depth-mean velocity is part of the state. It then differs from the mean of the layers by what the
    /// last vertical mixing did.
    pub fn keeps_barotropic_velocity(&self) -> bool {
        let Splitting { barotropic, reinitialise, .. } = self.splitting;
        self.splits() && matches!(barotropic, BarotropicStepper::Subcycled { .. }) && !reinitialise
    }

    /// Whether the surface both drives the flow and follows it.
    pub(crate) fn has_gravity_waves(&self) -> bool {
        let is_free = self.prescribed == Prescribed::default();
        is_free && self.momentum.pressure.is_some() && self.thickness.horizontal_advection
    }
}

impl ImplicitStep {
    /// The greatest f Δt at which the sweeps of the Coriolis force are stable.
    pub(crate) fn greatest_turn(&self) -> f64 {
        if self.theta > 0.6 { 0.5 } else { 1.0 }
    }
}

impl Default for ImplicitStep {
    fn default() -> Self {
        Self {
            theta: 0.55,
            method: Method::default(),
            relative_tolerance: None,
            absolute_tolerance: 0.0,
            max_iterations: None,
        }
    }
}

impl Default for Splitting {
    fn default() -> Self {
        let twice = NonZeroU32::MIN.saturating_add(1);
        let barotropic = BarotropicStepper::Subcycled { step: None };
        Self { passes: twice, coriolis_repeats: twice, reinitialise: false, barotropic }
    }
}

impl TracerTerms {
    /// Whether horizontal advection reaches beyond an edge's two cells.
    pub(crate) fn is_high_order(&self) -> bool {
        self.horizontal_advection && self.horizontal_order != Order::Second
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            stepper: Stepper::RungeKutta4,
            time_step: 600.0,
            splitting: Splitting::default(),
            eos: Eos::Teos10,
            thickness: ThicknessTerms {
                horizontal_advection: true,
                vertical_advection: true,
                flux_thickness: FluxThickness::Center,
            },
            momentum: MomentumTerms {
                vorticity_flux: true,
                vertex_thickness: VertexThickness::WetArea,
                kinetic_energy_gradient: true,
                pressure: Some(PressureForce::Centered),
                viscosity: 1e3,
                hyperviscosity: 1.2e11,
                divergence_factor: 1.0,
                vertical_advection: true,
                wind_stress: None,
                projects_stress: true,
                bottom_drag: Some(BottomDrag::Implicit(1e-3)),
            },
            tracers: TracerTerms {
                horizontal_advection: true,
                horizontal_order: Order::Second,
                vertical_advection: true,
                vertical_order: Order::Third,
                vertical_limiter: true,
                bounded: true,
                upwind_weight: 0.25,
                diffusivity: 10.0,
                hyperdiffusivity: 0.0,
                restoring: None,
            },
            mixing: Mixing {
                velocity: true,
                tracers: true,
                background_diffusivity: 1e-5,
                background_viscosity: 1e-4,
                convection: Some(Convection { diffusivity: 1.0, trigger: 0.0 }),
                shear: Some(Shear { diffusivity: 0.005, critical_richardson: 0.7, exponent: 3.0, smoothing_passes: 2 }),
            },
            manufactured: false,
            parameters: BTreeMap::new(),
            prescribed: Prescribed::default(),
            validation: Validation { abort_on_nan: true, abort_on_out_of_range: false },
            halo_width: 3,
        }
    }
}
