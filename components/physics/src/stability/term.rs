//! The terms that can limit the step.

#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Term {
    #[display("surface gravity waves")]
    SurfaceWaves,
    #[display("internal waves")]
    InternalWaves,
    /// Along coasts and bottom steps, in the semi-implicit barotropic step.
    #[display("coastal waves")]
    CoastalWaves,
    #[display("the Coriolis force")]
    Coriolis,
    #[display("horizontal advection")]
    HorizontalAdvection,
    #[display("vertical advection")]
    VerticalAdvection,
    /// Without gravity waves, a steady flow piles any pattern of the thickness up where it converges.
    #[display("the convergence of the flow")]
    Convergence,
    /// Advection by the flow that the state's horizontal differences of density can drive.
    #[display("the currents that density can drive")]
    DensityCurrents,
    #[display("lateral friction")]
    Friction,
    #[display("lateral diffusion")]
    Diffusion,
    /// The explicit damping of the process with this name.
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

    /// The factor by which the term's modes may grow. Inertial currents are among the strongest in the ocean, whereas
    /// the other modes that grow are near the scale of the grid, and start weak.
    pub fn tolerance(self) -> f64 {
        if self == Self::Coriolis { 2.0 } else { 10.0 }
    }
}
