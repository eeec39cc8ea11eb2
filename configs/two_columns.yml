# One step of the pressure force between two columns, where it is known exactly.
Omega:
  Case:
    Name: salinity_gradient    # Or temperature_gradient, surface_pressure_gradient or ztilde_gradient.
    Resolution: 4 km    # Unless Layers is given, a layer is a thousandth as thick.
  TimeIntegration:
    TimeStepper: Forward-Backward
    TimeStep: 1 s
    RunDuration: 1 s
  Tendencies:
    ThicknessFluxTendencyEnable: false
    PVTendencyEnable: false
    KETendencyEnable: false
    VelDiffTendencyEnable: false
    VelHyperDiffTendencyEnable: false
    TracerHorzAdvTendencyEnable: false
    TracerDiffTendencyEnable: false
    VelVertMixTendencyEnable: false
    TracerVertMixTendencyEnable: false
    BottomDragTendency:
      Enable: false
  IOStreams:
    History:
      Filename: two_columns.nc
      IfExists: append
      WriteInitialState: true
      Freq: 1
      FreqUnits: seconds
      Contents: [Mesh, Tracers, State, NormalVelocityTend, PressureMid, GeomZMid]
