# The wind spins up a gyre with a western boundary current.
# Munk (1950), J. Meteorol. 7, 80
Omega:
  Case:
    Name: barotropic_gyre
    Resolution: 10 km    # The boundary current is (ViscDel2 / 1e-10)^(1/3) = 16 km wide.
    Layers: 1
    TimeStepPerKm: 3 min
    MaxTimeStep: 1 hour
  TimeIntegration:
    TimeStepper: SplitExplicitRK2
    ModeSplitShare:
      BtrTimeStepper: Implicit
    RunDuration: 30 days
  Tendencies:
    SfcStressForcingTendencyEnable: true
    ViscDel2: 400.0
    VelHyperDiffTendencyEnable: false
    TracerDiffTendencyEnable: false
    VelVertMixTendencyEnable: false
    TracerVertMixTendencyEnable: false
    BottomDragTendency:
      Enable: false
  Eos:
    EosType: constant
  IOStreams:
    History:
      Filename: barotropic_gyre.nc
      IfExists: append
      Precision: single
      WriteInitialState: true
      Freq: 2
      FreqUnits: days
      Contents: [Mesh, State, SshCell, CellVelocity]
