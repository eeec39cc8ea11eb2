# Cold water runs off a shelf and down a slope.
# Petersen et al. (2015), doi:10.1016/j.ocemod.2014.12.004
Omega:
  Case:
    Name: overflow
    Resolution: 2 km
    Layers: 60
    Coordinate: z-star    # Or sigma, or p-star with 72 layers.
    TimeStepPerKm: 6 s    # Thinner layers need less.
  TimeIntegration:
    TimeStepper: RungeKutta4
    RunDuration: 9 hours
  Advection:
    HorzTracerFluxOrder: 3
  Tendencies:
    ViscDel2: 1000.0
    VelHyperDiffTendencyEnable: false
    TracerDiffTendencyEnable: false
  Eos:
    EosType: linear
    Linear:
      RhoT0S0: 973.0
  VertMix:
    Shear:
      Enable: false
  IOStreams:
    History:
      Filename: overflow.nc
      IfExists: append
      Precision: single
      WriteInitialState: true
      Freq: 1
      FreqUnits: hours
      Contents: [Mesh, Tracers, State, SshCell, CellVelocity, GeomZMid]
