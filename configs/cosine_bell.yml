# A bell of tracer goes once round the equator.
# Williamson et al. (1992), case 1, doi:10.1016/S0021-9991(05)80016-6
Omega:
  Case:
    Name: cosine_bell
    Resolution: 240 km
    Layers: 1
    TimeStepPerKm: 3 s
  TimeIntegration:
    TimeStepper: RungeKutta4
    RunDuration: 24 days
  Advection:
    HorzTracerFluxOrder: 3
  Tendencies:
    PVTendencyEnable: false
    KETendencyEnable: false
    PressureGradTendencyEnable: false
    VelDiffTendencyEnable: false
    VelHyperDiffTendencyEnable: false
    VelocityVertAdvTendencyEnable: false
    TracerDiffTendencyEnable: false
    VelVertMixTendencyEnable: false
    TracerVertMixTendencyEnable: false
    BottomDragTendency:
      Enable: false
  Tracers:
    Debug: [Debug1]
  Eos:
    EosType: constant
  IOStreams:
    History:
      Filename: cosine_bell.nc
      IfExists: append
      Precision: single
      WriteInitialState: true
      Freq: 1
      FreqUnits: days
      Contents: [Mesh, Debug1]
