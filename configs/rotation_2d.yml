# A wave, bells and slotted cylinders go once round a tilted axis.
# Lauritzen et al. (2012), Geosci. Model Dev. 5, 887
Omega:
  Case:
    Name: rotation_2d
    Resolution: 240 km
    Layers: 1
    TimeStepPerKm: 3 s
  TimeIntegration:
    TimeStepper: RungeKutta4
    RunDuration: 12 days
  State:
    PrescribeVelocityType: Init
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
      Filename: rotation_2d.nc
      IfExists: append
      Precision: single
      WriteInitialState: true
      Freq: 12
      FreqUnits: hours
      Contents: [Mesh, Debug, PseudoThickness]
