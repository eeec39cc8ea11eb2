# A plane wave that source terms make an exact solution.
# Bishnu et al. (2023), doi:10.22541/essoar.167100170.03833124/v1
Omega:
  Case:
    Name: manufactured_solution
    Resolution: 200 km    # It is rounded so that an even number of cells fills 10,000 km.
    Layers: 1
    TimeStepPerKm: 1.5 s
  TimeIntegration:
    TimeStepper: RungeKutta4
    RunDuration: 10 hours
  Tendencies:
    UseCustomTendency: true
    ManufacturedSolutionTendency: true
    VelDiffTendencyEnable: false
    VelHyperDiffTendencyEnable: false
    ThicknessVertAdvTendencyEnable: false
    VelocityVertAdvTendencyEnable: false
    TracerVertAdvTendencyEnable: false
    VelVertMixTendencyEnable: false
    TracerVertMixTendencyEnable: false
    BottomDragTendency:
      Enable: false
  ManufacturedSolution:
    WavelengthY: 4330127.018922193
  Eos:
    EosType: constant
  IOStreams:
    History:
      Filename: manufactured_solution.nc
      IfExists: append
      WriteInitialState: true
      Freq: 1
      FreqUnits: hours
      Contents: [Mesh, State, SshCell]
