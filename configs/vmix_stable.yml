# In a single column, the wind mixes a thermocline.
Omega:
  Case:
    Name: vmix_stable
    Layers: 100
  TimeIntegration:
    TimeStepper: RungeKutta4
    TimeStep: 10 min
    RunDuration: 10 days
  Tendencies:
    SfcStressForcingTendencyEnable: true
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
      Filename: vmix_stable.nc
      IfExists: append
      Precision: single
      WriteInitialState: true
      Freq: 6
      FreqUnits: hours
      Contents: [Mesh, Tracers, State, CellVelocity, GeomZMid, BruntVaisalaFreqSq, VertDiff]
