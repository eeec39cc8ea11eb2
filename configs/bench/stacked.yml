# `omega bench stacked`: 96 shallow-water layers with five tracers on 128 x 128 cells, and no vertical terms.
Omega:
  Case:
    Name: stacked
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
    EddyDiff4: 1.0e10
    ThicknessVertAdvTendencyEnable: false
    VelocityVertAdvTendencyEnable: false
    TracerVertAdvTendencyEnable: false
    VelVertMixTendencyEnable: false
    TracerVertMixTendencyEnable: false
  Tracers:
    Debug: [Debug1, Debug2, Debug3]
  Eos:
    EosType: constant
  VertMix:
    Convective:
      Enable: false
    Shear:
      Enable: false
