//! The terms that can limit the step.

/// What can limit the step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    SurfaceWaves,
    InternalWaves,
    /// Along coasts and bottom steps, in the semi-implicit barotropic step.
    CoastalWaves,
    Coriolis,
    HorizontalAdvection,
    VerticalAdvection,
    /// Without gravity waves, a steady flow piles any pattern of the thickness up where it converges.
    Convergence,
    /// Advection by the flow that the state's horizontal differences of density can drive.
    DensityCurrents,
    Friction,
    Diffusion,
    /// That of the process with this name.
    Damping(&'static str),
}

impl Term {
    pub(super) const CORE: [Self; 10] = [
        Self::SurfaceWaves,
        Self::InternalWaves,
        Self::CoastalWaves,
        Self::Coriolis,
        Self::HorizontalAdvection,
        Self::VerticalAdvection,
        Self::Convergence,
        Self::DensityCurrents,
        Self::Friction,
        Self::Diffusion,
    ];

    /// The factor by which its modes may grow. Inertial currents are among the strongest in the ocean, whereas the
    /// other modes that grow are near the scale of the grid, and start weak.
    pub fn tolerance(self) -> f64 {
        if self == Self::Coriolis { 2.0 } else { 10.0 }
    }
}

impl std::fmt::Display for Term {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::SurfaceWaves => "surface gravity waves",
            Self::InternalWaves => "internal waves",
            Self::CoastalWaves => "coastal waves",
            Self::Coriolis => "the Coriolis force",
            Self::HorizontalAdvection => "horizontal advection",
            Self::VerticalAdvection => "vertical advection",
            Self::Convergence => "the convergence of the flow",
            Self::DensityCurrents => "the currents that density can drive",
            Self::Friction => "lateral friction",
            Self::Diffusion => "lateral diffusion",
            Self::Damping(name) => name,
        })
    }
}
