# A stratified global ocean with idealised continents, spun up from rest by the wind.
# It needs no input files, and writes the mesh and one record a day to showcase.nc.
Omega:
  Case:
    Name: global_ocean
    Subdivisions: 4    # Cells of 480 km. For one more, halve TimeStep and ViscDel2, and divide ViscDel4 by 8.
    Layers: 16
  TimeIntegration:
    TimeStepper: RungeKutta4
    TimeStep: 30 min
    RunDuration: 20 days
  Tendencies:
    SfcStressForcingTendencyEnable: true
    ViscDel2: 5.0e5    # Makes the western boundary currents about a cell wide.
    ViscDel4: 2.0e15
    EddyDiff2: 2.0e3
  IOStreams:
    History:
      Filename: showcase.nc
      IfExists: append
      Precision: single
      Freq: 1
      FreqUnits: days
      Contents: [Mesh, State, Tracers, SshCell, KineticEnergyCell]
