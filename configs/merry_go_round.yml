# Tracers in a fixed overturning; Debug1 should not change.
Omega:
  Case:
    Name: merry_go_round
    Resolution: 5 m    # Unless Layers is given, a layer is twice as thick.
    TimeStepPerKm: 18000 s    # If you add layers, shorten this and the next in proportion.
    MaxTimeStep: 30 min
  TimeIntegration:
    TimeStepper: RungeKutta4
    RunDuration: 6 hours
  State:
    PrescribeThicknessType: Init    # No pressure would spread the water that piles up where the flow sinks.
  Advection:
    HorzTracerFluxLimiterEnable: true
  Tendencies:
    PVTendencyEnable: false
    KETendencyEnable: false
    PressureGradTendencyEnable: false
    VelDiffTendencyEnable: false
    VelHyperDiffTendencyEnable: false
    VelocityVertAdvTendencyEnable: false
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
      Filename: merry_go_round.nc
      IfExists: append
      Precision: single
      WriteInitialState: true
      Freq: 30
      FreqUnits: minutes
      Contents: [Mesh, Tracers, State, GeomZMid]
