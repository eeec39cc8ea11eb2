# In a single column, a steady wind builds the Ekman spiral.
Omega:
  Case:
    Name: ekman
    Layers: 100
  TimeIntegration:
    TimeStepper: RungeKutta4
    TimeStep: 10 min
    RunDuration: 5 days
  Tendencies:
    SfcStressForcingTendencyEnable: true
    VelDiffTendencyEnable: false
    VelHyperDiffTendencyEnable: false
    TracerDiffTendencyEnable: false
  Eos:
    EosType: linear
    Linear:
      DRhoDS: 0.01
  VertMix:
    Background:
      Diffusivity: 0.0
      Viscosity: 1.0e-3
    Convective:
      Enable: false
    Shear:
      Enable: false
  IOStreams:
    History:
      Filename: ekman.nc
      IfExists: append
      Precision: single
      WriteInitialState: true
      Freq: 2
      FreqUnits: hours
      Contents: [Mesh, Tracers, State, CellVelocity, GeomZMid]
