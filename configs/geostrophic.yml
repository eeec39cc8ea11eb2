# A steady zonal flow on the sphere, in geostrophic balance.
# Williamson et al. (1992), case 2, doi:10.1016/S0021-9991(05)80016-6
Omega:
  Case:
    Name: geostrophic
    Resolution: 240 km
    Layers: 1
    TimeStepPerKm: 2 s
  TimeIntegration:
    TimeStepper: RungeKutta4
    RunDuration: 5 days
  Tendencies:
    VelDiffTendencyEnable: false
    VelHyperDiffTendencyEnable: false
    TracerDiffTendencyEnable: false
    ThicknessVertAdvTendencyEnable: false
    VelocityVertAdvTendencyEnable: false
    TracerVertAdvTendencyEnable: false
    VelVertMixTendencyEnable: false
    TracerVertMixTendencyEnable: false
    BottomDragTendency:
      Enable: false
  Eos:
    EosType: constant
  IOStreams:
    History:
      Filename: geostrophic.nc
      IfExists: append
      WriteInitialState: true
      Freq: 1
      FreqUnits: days
      Contents: [Mesh, State, SshCell, CellVelocity]
