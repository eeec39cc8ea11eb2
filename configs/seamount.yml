# A stratified ocean at rest over a seamount; all flow is error of the pressure gradient.
# Beckmann and Haidvogel (1993), J. Phys. Oceanogr. 23, 1736
Omega:
  Case:
    Name: seamount
    Resolution: 6.4 km
    Layers: 32
    Coordinate: sigma    # Or z-star, or p-star.
    TimeStepPerKm: 4 s
  TimeIntegration:
    TimeStepper: RungeKutta4
    RunDuration: 3 hours
  Advection:
    HorzTracerFluxOrder: 3
  Tendencies:
    ViscDel4: 1.2e11    # For finer cells, this goes as the cube of their size.
  Eos:
    EosType: teos10
    Linear:
      RhoT0S0: 1001.0
  VertMix:
    Background:
      Diffusivity: 0.0
      Viscosity: 0.0
    Convective:
      Enable: false
    Shear:
      Enable: false
  IOStreams:
    History:
      Filename: seamount.nc
      IfExists: append
      Precision: single
      WriteInitialState: true
      Freq: 1
      FreqUnits: hours
      Contents: [Mesh, Tracers, State, SshCell, CellVelocity, KineticEnergyCell, GeomZMid]
