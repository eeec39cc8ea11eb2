# `omega bench tiny`: Omega's default physics on 16 x 50 cells and 20 layers.
Omega:
  Case:
    Name: tiny
  TimeIntegration:
    TimeStepper: RungeKutta4
    TimeStep: 0000_00:01:00
    RunDuration: 0000_01:40:00
  Advection:
    HorzTracerFluxLimiterEnable: false
  Tendencies:
    PVWetAreaEnable: false
