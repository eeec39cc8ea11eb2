//! What the model can report.

/// Something that the model can report. A number is the position of a tracer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    NormalVelocity,
    /// The depth-mean velocity U, which has no layers.
    NormalBarotropicVelocity,
    /// u − U
    NormalBaroclinicVelocity,
    BarotropicPressureAnomaly,
    /// Eastward, or along x on a plane, at cell centres.
    VelocityZonal,
    /// Northward, or along y on a plane, at cell centres.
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
    /// The field that a process declares under this name.
    Named(&'static str),
    /// What [`crate::Model::store`] or [`crate::RunningSum::terms`] gives.
    Stored(usize, usize),
}
