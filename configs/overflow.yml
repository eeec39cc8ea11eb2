# Cold water runs off a shelf and down a slope.
# Petersen et al. (2015), doi:10.1016/j.ocemod.2014.12.004
Omega:
  Case:
    Name: overflow
    Resolution: 2 km
    Layers: 60
    Width: 7 km    # Nothing varies along y. Polaris has 40 km.
    Coordinate: z-star    # Or sigma, or p-star with 72 layers.
    TimeStepPerKm: 15 s    # If you add layers, shorten this and the next in proportion.
    MaxTimeStep: 30 s
  TimeIntegration:
    TimeStepper: SplitExplicitRK2
    ModeSplitShare:
      BtrTimeStepper: Implicit
    RunDuration: 9 hours
  Advection:
    HorzTracerFluxLimiterEnable: true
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
