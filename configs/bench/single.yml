# `omega bench single`: one shallow-water layer on 200 x 200 cells, and no tracer terms.
Omega:
  Case:
    Name: single
  TimeIntegration:
    TimeStepper: RungeKutta4
    TimeStep: 0000_00:01:00
    RunDuration: 0000_01:40:00
  Advection:
    VerticalTracerFluxLimiterEnable: false
  Tendencies:
    PVWetAreaEnable: false
    SSHTendencyEnable: true
    PressureGradTendencyEnable: false
    BottomDragTendency:
      Enable: false
    TracerHorzAdvTendencyEnable: false
    TracerDiffTendencyEnable: false
    TracerHyperDiffTendencyEnable: false
    ThicknessVertAdvTendencyEnable: false
    VelocityVertAdvTendencyEnable: false
    TracerVertAdvTendencyEnable: false
    VelVertMixTendencyEnable: false
    TracerVertMixTendencyEnable: false
  Eos:
    EosType: constant
  VertMix:
    Convective:
      Enable: false
    Shear:
      Enable: false
