//! What the model can report.

/// What output holds where a field is not defined: NetCDF's default.
pub const FILL: f64 = 9.969_209_968_386_869e36;

/// Something that the model can report. A number is the position of a tracer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    NormalVelocity,
    /// U, which has no layers.
    NormalBarotropicVelocity,
    /// u − U
    NormalBaroclinicVelocity,
    BarotropicPressureAnomaly,
    /// Eastward, or along x on a plane, at cell centres.
    VelocityZonal,
    /// Northward, or along y.
    VelocityMeridional,
    PseudoThickness,
    Tracer(usize),
    PressureInterface,
    PressureMid,
    GeomZInterface,
    GeomZMid,
    SshCell,
    PseudoThicknessTarget,
    SpecVol,
    BruntVaisalaFreqSq,
    KineticEnergyCell,
    VelocityDivCell,
    FluxPseudoThickEdge,
    MeanPseudoThickEdge,
    ProvPseudoThickness,
    RelVortVertex,
    NormRelVortVertex,
    NormPlanetVortVertex,
    NormRelVortEdge,
    NormPlanetVortEdge,
    VelDel2Edge,
    VelDel2DivCell,
    VelDel2RelVortVertex,
    Del2TracerCell(usize),
    VerticalPseudoVelocity,
    TotalVerticalPseudoVelocity,
    VertFlux(usize),
    LowOrderVertFlux(usize),
    VertDiff,
    VertVisc,
    GradRichNum,
    GradRichNumSmoothed,
    PseudoThicknessTend,
    NormalVelocityTend,
    TracerTend(usize),
    /// What [`crate::Model::store`] or [`crate::RunningSum::terms`] gives.
    Stored(usize, usize),
}
