# Every key with its default. A config need hold only what differs; docs/config.md has the units and ranges.
# Generated from components/config/src by `OMEGA_UPDATE_DOCS=1 cargo test -p omega-ocean manual`.
Omega:
  Timing:
    Level: 2                                 # 0 times the start, the loop and the end; 1 adds their parts; 2 or more adds each kernel
    AutoFence: true                          # No effect: a timer always waits for the device
    TimingBarriers: false                    # No effect: no timer makes a rank wait for the others
    PrintAllRanks: false                     # Every rank writes its own omega.timing file, and not only the first
  TimeIntegration:
    CalendarType: No Leap                    # The calendar of every date
    StartTime: 0001-01-01_00:00:00           # The origin of the time axis and of all periodic output
    StopTime: 0001-01-01_02:00:00            # The run ends with the first step that reaches this
    RunDuration: none                        # Overrides StopTime; counts from StartTime, even after a restart. It may be in years with No Leap or 360 Day, and in months with 360 Day
    WallClockLimit: none                     # The first step that ends this long after the program started writes a restart and ends the job
    # StartType:                             # StartUp reads InitialState, and the others RestartRead. Continue takes only a restart of the same run, Branch takes any restart, and Hybrid takes any and starts the clock at StartTime
    # StopType:                              # With StopCriterion, in place of StopTime and RunDuration
    # StopCriterion:                         # When to stop; a duration counts from the start of this job, or with --resume from that of the job it resumes
    TimeStepper: RungeKutta4                 # The time-stepping scheme. SplitExplicitRK2 allows far longer steps than the others
    TimeStep: 0000_00:10:00                  # The length of every step
    ModeSplitShare:
      BtrTimeStepper: Predictor-Corrector    # The barotropic step of SplitExplicitRK2: by substeps, or semi-implicit, which is faster and damps less
      BtrTimeStep: none                      # The longest substep, which must be stable and below TimeStep. With none, each step takes as few substeps as are stable
      NTimeStepIteration: 2                  # The passes in a step of SplitExplicitRK2 or UnsplitRK2
      NBclCoriolisIteration: 2               # How often a split pass evaluates the Coriolis force on the layers
      ReinitSplitVelocity: false             # Starts each step's substeps from the mean of the layers' velocities, as Implicit always does
      Barotropic:
        Theta: 0.55                          # The weight of the new time, which must be at least 0.5. With 0.5 the step is of second order, but damps nothing
        LinearSolver: Chebyshev              # The solver of the implicit step
        Preconditioner: Jacobi               # Its preconditioner. Only None and Jacobi give the same bits on any number of ranks
        BlockSize: 8                         # The cells in a block of BlockJacobi
        SparsityPower: 1                     # The rings of neighbours in the pattern of ISAI
        RelTolerance: none                   # The fraction of its residual that a solve may leave. One too loose to be stable is refused, and with none a stable one is chosen
        AbsTolerance: 0.0                    # A solve also ends once its residual, as a height of the surface, is below this. At most 0.01
        MaxIterations: none                  # A solve that needs more stops the run. With none, the cap grows with the Courant number
  Decomp:
    DecompMethod: MetisKWay                  # Both mean k-way METIS, weighted by wet layers
    HaloWidth: 3                             # The width of the halo, in cells. A value below 3 counts as 3, and a wider halo is exchanged less often
  IO:
    IOTasks: 1                               # No effect: it steers Omega's I/O library
    IOStride: 1                              # No effect: it steers Omega's I/O library
    IOBaseTask: 0                            # No effect: it steers Omega's I/O library
    IORearranger: box                        # No effect: it steers Omega's I/O library
    IODefaultFormat: pnetcdf                 # No effect, as in Omega: each stream has its own FileFormat
  State:
    NTimeLevels: 2                           # No effect, as in Omega
    Validation:
      AbortOnOOB: false                      # Stop, rather than warn, when thickness, kinetic energy, temperature, salinity or the Courant number of bounded tracers leaves its range
      AbortOnNan: true                       # Stop, rather than warn, on NaN, infinity or a negative thickness
    PrescribeThicknessType: None             # Init holds the thickness at its initial value
    PrescribeVelocityType: None              # Holds the velocity at its initial value, or sets it to a deformational flow on the sphere
  Advection:
    Coef3rdOrder: 0.25                       # The upwind weight of both third-order schemes
    FluxThicknessType: Center                # The thickness that the velocity carries across an edge
    HorzTracerFluxOrder: 2                   # The order of horizontal tracer advection
    HorzTracerFluxLimiterEnable: true        # Keeps tracers within their bounds, by flux-corrected transport of the whole step in three dimensions. Its default is false in a config that gives VerticalTracerFluxLimiterEnable
    VerticalTracerFluxLimiterEnable: true    # Flux-corrected transport of each stage in the vertical, unless HorzTracerFluxLimiterEnable takes its place
    VerticalTracerFluxOrder: 3               # The order of vertical tracer advection
  Tendencies:
    ThicknessFluxTendencyEnable: true        # Horizontal transport of thickness
    ThicknessVertAdvTendencyEnable: true     # Vertical transport of thickness
    TracerHorzAdvTendencyEnable: true        # Horizontal advection of tracers
    TracerVertAdvTendencyEnable: true        # Vertical advection of tracers
    TracerDiffTendencyEnable: true           # Laplacian diffusion of tracers
    EddyDiff2: 10.0                          # The Laplacian diffusivity
    TracerHyperDiffTendencyEnable: true      # Biharmonic diffusion of tracers
    EddyDiff4: 0.0                           # The biharmonic diffusivity
    PVTendencyEnable: true                   # The flux of relative and planetary vorticity
    PVWetAreaEnable: true                    # The thickness in the potential vorticity is a mean over wet cells. With false dry ones count as zero as in Omega, which makes the Coriolis force too large beside bottom steps
    KETendencyEnable: true                   # The gradient of kinetic energy
    PressureGradTendencyEnable: true         # The pressure gradient, which includes the surface slope
    SSHTendencyEnable: false                 # The shallow-water force of the surface slope, in place of the pressure gradient
    VelDiffTendencyEnable: true              # Laplacian friction
    ViscDel2: 1.0e3                          # The Laplacian viscosity
    VelHyperDiffTendencyEnable: true         # Biharmonic friction
    ViscDel4: 1.2e11                         # The biharmonic viscosity
    DivFactor: 1.0                           # The weight of the divergent part of biharmonic friction
    VelocityVertAdvTendencyEnable: true      # Vertical advection of velocity
    SfcStressForcingTendencyEnable: false    # The surface stress of the stream Forcing
    BottomDragTendency:
      Enable: true                           # Quadratic bottom drag
      Mode: Implicit                         # Implicit drag is part of vertical mixing, and needs VelVertMixTendencyEnable
      Type: Constant                         # How the drag coefficient varies
      BottomDragCoeff: 1.0e-3                # The drag coefficient
    UseCustomTendency: false                 # Allows ManufacturedSolutionTendency
    ManufacturedSolutionTendency: false      # The sources that sustain the wave of ManufacturedSolution
    SurfaceTracerRestoringEnable: false      # Restores the top layer towards TracersMonthlySurfClimoCell
    VelVertMixTendencyEnable: true           # Implicit vertical mixing of velocity
    TracerVertMixTendencyEnable: true        # Implicit vertical mixing of tracers
  PressureGrad:
    PressureGradType: Centered               # The scheme of the pressure gradient
  SfcStress:
    InterpType: Isotropic                    # Takes the stress to an edge from the cells around its ends, or from its own two
    ProjectVectors: true                     # Takes the stress to an edge as a vector. With false its two components are averaged as in Omega, which is wrong near a pole
  ManufacturedSolution:
    WavelengthX: 5.0e6                       # The wavelength along x
    WavelengthY: 4.33013e6                   # The wavelength along y
    Amplitude: 1.0                           # The amplitude of the surface height
  SurfaceRestoring:
    TracersToRestore: [Temperature, Salinity] # The tracers that SurfaceTracerRestoringEnable acts on
    PistonVelocity: 1.585e-5                 # The strength of surface restoring
  Eos:
    EosType: teos10                          # The equation of state; constant is 1026 kg/m³
    Linear:
      DRhoDT: -0.2                           # The change of density with temperature
      DRhoDS: 0.8                            # The change of density with salinity
      RhoT0S0: 1000.0                        # The density at zero temperature and salinity
  VertMix:
    Background:
      Diffusivity: 1.0e-5                    # The vertical diffusivity everywhere
      Viscosity: 1.0e-4                      # The vertical viscosity everywhere
    Convective:
      Enable: true                           # Mixing where the column is unstable
      Diffusivity: 1.0                       # What convection adds to the diffusivity and the viscosity
      TriggerBVF: 0.0                        # Convection acts where the squared buoyancy frequency is below this
    Shear:
      Enable: true                           # Mixing where the Richardson number is small
      BaseShearValue: 0.005                  # What shear adds at a Richardson number of 0
      RiCrit: 0.7                            # The Richardson number at which shear mixing ends
      Exponent: 3.0                          # The power of 1 - (Ri/RiCrit)²
      RiSmoothLoops: 2                       # How often the Richardson number goes through a 1-2-1 filter
  Tracers:
    Base: [Temperature, Salinity]            # A group of tracers; add any groups, with any names in them
    Debug: []                                # A second group, for passive tracers
  Analysis:
    GlobalStats:
      Enable: false                          # Writes statistics of the whole ocean
      Fields: [NormalVelocity, PseudoThickness, Temperature, Salinity] # Fields on cells, edges or vertices
      SpatialStats: [Max, Min, Mean, StdDev] # The statistics of each field; Mean and StdDev are not weighted
      Totals: []                             # Integrals over the ocean: Mass, Volume, Energy, Tracers
      ReductionPeriod: [1Day, 1Month]        # The periods of time means, each with a file
      SnapshotPeriod: [6Hours]               # The periods of snapshots, each with a file
      Filename: global.stats.$Y              # The name of the files. Their period, and Instants or TimeStats, are put before its first time token
      Stream:
        FileFreq: 1                          # How many FileFreqUnits each file covers
        FileFreqUnits: years                 # The unit of FileFreq
        # Mode:                              # Can only be write
        # IfExists:                          # As for a stream, but keep if it is not given
        # FileFormat:                        # As for a stream
        # Precision:                         # As for a stream
        # UsePointerFile:                    # As for a stream; it needs a single period
        # PointerFilename:                   # As for a stream
        # UseStartEnd:                       # As for a stream
        # StartTime:                         # As for a stream
        # EndTime:                           # As for a stream
        # WriteInitialState:                 # As for a stream, in the files of snapshots
  Case:
    Name: none                               # A built-in ocean, in place of HorzMeshIn, InitialVertCoord, InitialState and Forcing
    Resolution: none                         # The distance between cell centres, if not the case's own; an icosahedral sphere comes as close to it as it can
    Subdivisions: none                       # How often the icosahedron of a sphere is subdivided, in place of Resolution: 4 gives cells of 480 km, and each one more halves them
    Sphere: none                             # The cells of a test case on the sphere: icosahedral, unless qu makes them quasi-uniform
    Layers: none                             # The number of layers, if not the case's own
    TimeStepPerKm: none                      # Unless TimeStep is given, it is this for each km of the resolution
    MaxTimeStep: none                        # The longest step that TimeStepPerKm may give. Rotation and vertical flow limit the step however coarse the cells are
    Coordinate: none                         # The initial layers of overflow or seamount. With none it is the case's own
    Length: none                             # The size along x of baroclinic_channel, overflow, seamount or barotropic_gyre. With none it is the case's own
    Width: none                              # The size along y of the same cases
    Coriolis: none                           # The Coriolis parameter of a plane at y = 0, if not the case's own
    Topography: none                         # A latitude-longitude file, or FILE:VARIABLE, with the coasts and the sea floor of global_ocean
    Mesh: none                               # The mesh of global_ocean, in place of Resolution. Without Topography it must have layers
    Temperature: none                        # A file with global_ocean's temperature on depth levels, named like Topography
    Salinity: none                           # A file with its salinity on depth levels
    WindStressZonal: none                    # A file with its eastward wind stress
    WindStressMeridional: none               # A file with its northward wind stress, if that is not in the same file
    Size: none                               # The cells along each side of layered, stacked, tiny or single. With none it is the case's own
  IOStreams:
    HorzMeshIn:
      UsePointerFile: false
      Filename: OmegaMesh.nc
      Mode: read
      Precision: double
      Freq: 1
      FreqUnits: OnStartup
      UseStartEnd: false
      Contents: [HorzMeshIn]
    InitialVertCoord:
      UsePointerFile: false
      Filename: OmegaMesh.nc
      Mode: read
      Precision: double
      Freq: 1
      FreqUnits: OnStartup
      UseStartEnd: false
      Contents: [InitVertCoord]
    InitialState:
      UsePointerFile: false
      Filename: OmegaMesh.nc
      Mode: read
      Precision: double
      Freq: 1
      FreqUnits: OnStartup
      UseStartEnd: false
      Contents: [State, Base]
    Forcing:
      UsePointerFile: false
      Filename: forcing.nc
      Mode: read
      Precision: double
      Freq: 1
      FreqUnits: Never
      UseStartEnd: false
      Contents: [Forcing]
    RestartRead:
      UsePointerFile: true
      PointerFilename: ocn.pointer
      Mode: read
      Precision: double
      Freq: 1
      FreqUnits: OnStartup
      UseStartEnd: true
      StartTime: 0001-01-01_00:00:01
      EndTime: 99999-12-31_00:00:00
      Contents: [Restart]
    RestartWrite:
      UsePointerFile: true
      PointerFilename: ocn.pointer
      Filename: ocn.restart.$Y-$M-$D_$h.$m.$s
      Mode: write
      IfExists: keep
      Precision: double
      Freq: 6
      FreqUnits: months
      UseStartEnd: false
      Contents: [Restart]
    History:
      UsePointerFile: false
      Filename: ocn.hist.$Y-$M-$D_$h.$m.$s
      Mode: write
      IfExists: keep
      Precision: double
      Freq: 1
      FreqUnits: months
      UseStartEnd: false
      Contents: [Tracers, State, SshCell]
    Highfreq:
      UsePointerFile: false
      Filename: ocn.hifreq.$Y-$M
      Mode: write
      IfExists: keep
      Precision: single
      Freq: 10
      FreqUnits: days
      FileFreq: 1
      FileFreqUnits: months
      UseStartEnd: true
      StartTime: 0001-06-01_00:00:00
      EndTime: 0001-07-30_24:00:00
      Contents: [Tracers]
