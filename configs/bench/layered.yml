# `omega bench layered`: Omega's default physics on 128 x 128 cells and 64 layers.
Omega:
  Case:
    Name: layered
  TimeIntegration:
    TimeStepper: RungeKutta4
    TimeStep: 0000_00:01:00
    RunDuration: 0000_01:40:00
  Advection:
    HorzTracerFluxLimiterEnable: false
  Tendencies:
    PVWetAreaEnable: false
