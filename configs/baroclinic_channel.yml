# A front in a periodic channel breaks up into eddies.
# Ilıcak et al. (2012), doi:10.1016/j.ocemod.2011.10.003
Omega:
  Case:
    Name: baroclinic_channel
    Resolution: 10 km
    Layers: 20
    TimeStepPerKm: 7.5 s
  TimeIntegration:
    TimeStepper: RungeKutta4
    RunDuration: 15 days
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
