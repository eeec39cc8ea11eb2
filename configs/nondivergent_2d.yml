# A flow on the sphere draws tracers into filaments, and brings them back.
# Lauritzen et al. (2012), Geosci. Model Dev. 5, 887
Omega:
  Case:
    Name: deformation_2d
    Resolution: 240 km
    Layers: 1
    TimeStepPerKm: 3 s
  TimeIntegration:
    TimeStepper: RungeKutta4
    RunDuration: 12 days
  State:
    PrescribeVelocityType: NonDivergent
  Advection:
    HorzTracerFluxLimiterEnable: true
    HorzTracerFluxOrder: 3
  Tendencies:
    PressureGradTendencyEnable: false
    TracerDiffTendencyEnable: false
    VelVertMixTendencyEnable: false
    TracerVertMixTendencyEnable: false
    BottomDragTendency:
      Enable: false
  Tracers:
    Debug: [Debug1, Debug2, Debug3]
  Eos:
    EosType: constant
  IOStreams:
    History:
      Filename: nondivergent_2d.nc
      IfExists: append
      Precision: single
      WriteInitialState: true
      Freq: 12
      FreqUnits: hours
      Contents: [Mesh, Debug, PseudoThickness]
