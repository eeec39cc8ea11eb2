# A front in a periodic channel breaks up into eddies.
# Ilıcak et al. (2012), doi:10.1016/j.ocemod.2011.10.003
Omega:
  Case:
    Name: baroclinic_channel
    Resolution: 4 km
    Layers: 12
    TimeStepPerKm: 5 min    # If you add layers, shorten this and the next in proportion.
    MaxTimeStep: 20 min
  TimeIntegration:
    TimeStepper: SplitExplicitRK2
    ModeSplitShare:
      BtrTimeStepper: Implicit
    RunDuration: 10 days
  Advection:
    HorzTracerFluxLimiterEnable: true
  Tendencies:
    ViscDel2: 10.0
    VelHyperDiffTendencyEnable: false
    TracerDiffTendencyEnable: false
  Eos:
    EosType: linear
  IOStreams:
    History:
      Filename: baroclinic_channel.nc
      IfExists: append
      Precision: single
      WriteInitialState: true
      Freq: 1
      FreqUnits: days
      Contents: [Mesh, Tracers, State, SshCell, CellVelocity, RelVortVertex, GeomZMid]
