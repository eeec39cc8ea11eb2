# In a single column, a salty surface layer convects.
Omega:
  Case:
    Name: vmix_unstable
    Layers: 100
  TimeIntegration:
    TimeStepper: RungeKutta4
    TimeStep: 10 min
    RunDuration: 10 days
  Tendencies:
    PressureGradTendencyEnable: false
    VelDiffTendencyEnable: false
    VelHyperDiffTendencyEnable: false
    TracerDiffTendencyEnable: false
    BottomDragTendency:
      Enable: false
  Eos:
    EosType: linear
    Linear:
      RhoT0S0: 1000.65
      DRhoDS: 0.01
  IOStreams:
    History:
      Filename: vmix_unstable.nc
      IfExists: append
      Precision: single
      WriteInitialState: true
      Freq: 6
      FreqUnits: hours
      Contents: [Mesh, Tracers, State, CellVelocity, GeomZMid, BruntVaisalaFreqSq, VertDiff]
