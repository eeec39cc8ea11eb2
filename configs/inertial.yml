# In a single column, a current turns with the inertial period.
Omega:
  Case:
    Name: inertial
    Layers: 100
  TimeIntegration:
    TimeStepper: RungeKutta4
    TimeStep: 10 min
    RunDuration: 10 days
  Tendencies:
    VelDiffTendencyEnable: false
    TracerDiffTendencyEnable: false
  Eos:
    EosType: linear
    Linear:
      DRhoDS: 0.01
  IOStreams:
    History:
      Filename: inertial.nc
      IfExists: append
      Precision: single
      WriteInitialState: true
      Freq: 1
      FreqUnits: hours
      Contents: [Mesh, Tracers, State, CellVelocity, GeomZMid]
