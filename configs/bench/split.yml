# `omega bench split`: the ocean of `layered`, with a semi-implicit barotropic step and a step 30 times as long.
Omega:
  Case:
    Name: layered
  TimeIntegration:
    TimeStepper: SplitExplicitRK2
    TimeStep: 0000_00:30:00
    RunDuration: 0002_02:00:00
    ModeSplitShare:
      BtrTimeStepper: Implicit
  Advection:
    HorzTracerFluxLimiterEnable: false
  Tendencies:
    PVWetAreaEnable: false
