# A stratified global ocean, spun up from rest by its density and the wind.
# Its continents and its climate are idealised, unless Case names files for them.
Omega:
  Case:
    Name: global_ocean
    Subdivisions: 5    # 5 gives cells of 240 km. For others, omega init --resolution sets the viscosities and the step.
    Layers: 16
  TimeIntegration:
    TimeStepper: SplitExplicitRK2
    TimeStep: 1 hour    # An hour is stable down to cells of 60 km.
    RunDuration: 20 days
    ModeSplitShare:
      BtrTimeStepper: Implicit
  Advection:
    HorzTracerFluxLimiterEnable: true
  Tendencies:
    SfcStressForcingTendencyEnable: true
    ViscDel2: 1.6e5    # Makes the western boundary currents about a cell wide.
    ViscDel4: 2.5e14
    EddyDiff2: 1.0e3
  IOStreams:
    History:
      Filename: showcase.nc
      IfExists: append
      Precision: single
      Freq: 1
      FreqUnits: days
      Contents: [Mesh, State, Tracers, SshCell, KineticEnergyCell]
