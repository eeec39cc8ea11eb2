//! The one declaration of every key outside `IOStreams`.

use crate::analysis::{CountAndUnit, STATISTICS, TOTALS};
use crate::kinds::Real::{Any, Fraction, NonNegative, Positive};
use crate::kinds::*;
use crate::paths::{PATH, TEMPLATE};
use crate::splitting::{ALGORITHMS, PRECONDITIONERS};
use crate::stream_keys as stream;
use omega_calendar::{Calendar, Interval, Unit};
use omega_cases::{Coordinate, Gradient, Kind as Case, Workload};
use omega_physics::{
    Algorithm, FluxThickness, Interpolation, MOST_LAYERS, MOST_SMOOTHING_PASSES, Order, Preconditioner,
    PrescribedVelocity, Statistic, Stepper,
};
use omega_streams::{Format, IfExists, NamedPeriod, Precision, Total};
use std::num::NonZeroU32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartType {
    StartUp,
    Continue,
    Branch,
    Hybrid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopType {
    AtTime,
    AfterDuration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DragMode {
    Implicit,
    Explicit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EosType {
    Teos10,
    Linear,
    Constant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseName {
    None,
    GlobalOcean,
    Idealised(Case),
    Workload(Workload),
}

const fn named(calendar: Calendar) -> (&'static str, Calendar) {
    (calendar.name(), calendar)
}

const CALENDARS: Choice<Calendar> = Choice(&[
    named(Calendar::NoLeap),
    named(Calendar::Gregorian),
    named(Calendar::Julian),
    named(Calendar::Day360),
    named(Calendar::JulianDay),
    named(Calendar::ModifiedJulianDay),
    named(Calendar::Seconds),
]);
pub const STEPPERS: Choice<Stepper> = Choice(&[
    ("Forward-Backward", Stepper::ForwardBackward),
    ("RungeKutta2", Stepper::RungeKutta2),
    ("RungeKutta4", Stepper::RungeKutta4),
    ("SplitExplicitRK2", Stepper::SplitExplicitRK2),
    ("UnsplitRK2", Stepper::UnsplitRK2),
]);
const START_TYPES: Choice<StartType> = Choice(&[
    ("StartUp", StartType::StartUp),
    ("Continue", StartType::Continue),
    ("Branch", StartType::Branch),
    ("Hybrid", StartType::Hybrid),
]);
const VELOCITIES: Choice<Option<PrescribedVelocity>> = Choice(&[
    ("None", None),
    ("Init", Some(PrescribedVelocity::Initial)),
    ("NonDivergent", Some(PrescribedVelocity::NonDivergent)),
    ("Divergent", Some(PrescribedVelocity::Divergent)),
]);
const ORDERS: Choice<Order> = Choice(&[("2", Order::Second), ("3", Order::Third), ("4", Order::Fourth)]);
const EOS_TYPES: Choice<EosType> = Choice(&[
    ("teos10", EosType::Teos10),
    ("teos-10", EosType::Teos10),
    ("linear", EosType::Linear),
    ("constant", EosType::Constant),
]);
const CASES: Choice<CaseName> = Choice(&[
    ("none", CaseName::None),
    ("global_ocean", CaseName::GlobalOcean),
    ("baroclinic_channel", CaseName::Idealised(Case::BaroclinicChannel)),
    ("overflow", CaseName::Idealised(Case::Overflow)),
    ("seamount", CaseName::Idealised(Case::Seamount)),
    ("barotropic_gyre", CaseName::Idealised(Case::BarotropicGyre)),
    ("manufactured_solution", CaseName::Idealised(Case::ManufacturedSolution)),
    ("merry_go_round", CaseName::Idealised(Case::MerryGoRound)),
    ("vmix_stable", CaseName::Idealised(Case::StableColumn)),
    ("vmix_unstable", CaseName::Idealised(Case::UnstableColumn)),
    ("ekman", CaseName::Idealised(Case::Ekman)),
    ("inertial", CaseName::Idealised(Case::Inertial)),
    ("temperature_gradient", CaseName::Idealised(Case::TwoColumns(Gradient::Temperature))),
    ("salinity_gradient", CaseName::Idealised(Case::TwoColumns(Gradient::Salinity))),
    ("surface_pressure_gradient", CaseName::Idealised(Case::TwoColumns(Gradient::SurfacePressure))),
    ("ztilde_gradient", CaseName::Idealised(Case::TwoColumns(Gradient::Layers))),
    ("cosine_bell", CaseName::Idealised(Case::CosineBell)),
    ("rotation_2d", CaseName::Idealised(Case::Rotation)),
    ("deformation_2d", CaseName::Idealised(Case::Deformation)),
    ("geostrophic", CaseName::Idealised(Case::Geostrophic)),
    ("layered", CaseName::Workload(Workload::Layered)),
    ("stacked", CaseName::Workload(Workload::Stacked)),
    ("tiny", CaseName::Workload(Workload::Tiny)),
    ("single", CaseName::Workload(Workload::Single)),
]);
const COORDINATES: Choice<Coordinate> =
    Choice(&[("z-star", Coordinate::ZStar), ("sigma", Coordinate::Sigma), ("p-star", Coordinate::PStar)]);
pub const SUBDIVISIONS: Whole = Whole(2, 12);

keys! { KEYS;
    TIMING_LEVEL: u32 = "Timing.Level", Whole(0, u32::MAX), ["2"], "0 times the start, the loop and the end; 1 adds their parts; 2 or more adds each kernel";
    AUTO_FENCE: bool = "Timing.AutoFence", Flag, ["true"], "No effect: a timer always waits for the device";
    TIMING_BARRIERS: bool = "Timing.TimingBarriers", Flag, ["false"], "No effect: no timer makes a rank wait for the others";
    PRINT_ALL_RANKS: bool = "Timing.PrintAllRanks", Flag, ["false"], "Every rank writes its own omega.timing file, and not only the first";

    CALENDAR: Calendar = "TimeIntegration.CalendarType", Lacking(CALENDARS, &["Custom"]), ["No Leap"], "The calendar of every date";
    STEPPER: Stepper = "TimeIntegration.TimeStepper", STEPPERS, ["RungeKutta4"], "The time-stepping scheme. SplitExplicitRK2 allows far longer steps than the others";
    TIME_STEP: Interval = "TimeIntegration.TimeStep", Duration, ["0000_00:10:00"], "The length of every step";
    START_TIME: String = "TimeIntegration.StartTime", INSTANT, ["0001-01-01_00:00:00"], "The origin of the time axis and of all periodic output";
    STOP_TIME: Option<String> = "TimeIntegration.StopTime", OrNone(INSTANT), ["0001-01-01_02:00:00"], "The run ends with the first step that reaches this";
    RUN_DURATION: Option<String> = "TimeIntegration.RunDuration", OrNone(Text("a duration above 0")), ["none"], "Overrides StopTime; counts from StartTime, even after a restart. It may be in years or months where the calendar's are all alike";
    WALL_CLOCK_LIMIT: Option<Interval> = "TimeIntegration.WallClockLimit", OrNone(Duration), ["none"], "The first step that ends this long after the program started writes a restart and ends the job";
    START_TYPE: StartType = "TimeIntegration.StartType", START_TYPES, [], "StartUp reads InitialState, and the others RestartRead. Continue keeps to the run's own ocean, Branch takes any, and Hybrid also ignores its time";
    STOP_TYPE: StopType = "TimeIntegration.StopType", Choice(&[("AtTime", StopType::AtTime), ("AfterDuration", StopType::AfterDuration)]), [], "With StopCriterion, in place of StopTime and RunDuration";
    STOP_CRITERION: String = "TimeIntegration.StopCriterion", Text("an instant or a duration"), [], "When to stop; a duration counts from the start of this job";
    BAROTROPIC_STEPPER: String = "TimeIntegration.ModeSplitShare.BtrTimeStepper", Text("Predictor-Corrector or Implicit"), ["Predictor-Corrector"], "The barotropic step of SplitExplicitRK2: by substeps, or semi-implicit, which is faster and damps less";
    BAROTROPIC_STEP: Option<Interval> = "TimeIntegration.ModeSplitShare.BtrTimeStep", OrNone(Duration), ["none"], "The longest substep, which must be stable and below TimeStep. With none, each step takes the fewest that are stable";
    SPLIT_PASSES: NonZeroU32 = "TimeIntegration.ModeSplitShare.NTimeStepIteration", CountTo(100), ["2"], "The passes in a step of SplitExplicitRK2 or UnsplitRK2";
    CORIOLIS_PASSES: NonZeroU32 = "TimeIntegration.ModeSplitShare.NBclCoriolisIteration", CountTo(100), ["2"], "How often a split pass evaluates the Coriolis force on the layers";
    SPLIT_ANEW: bool = "TimeIntegration.ModeSplitShare.ReinitSplitVelocity", Flag, ["false"], "Starts each step's substeps from the mean of the layers' velocities, as Implicit always does";
    THETA: f64 = "TimeIntegration.ModeSplitShare.Barotropic.Theta", Fraction, ["0.55"], "The weight of the new time, at least 0.5. That is second order, but damps nothing";
    LINEAR_SOLVER: Algorithm = "TimeIntegration.ModeSplitShare.Barotropic.LinearSolver", ALGORITHMS, ["Chebyshev"], "The solver of the implicit step";
    PRECONDITIONER: Preconditioner = "TimeIntegration.ModeSplitShare.Barotropic.Preconditioner", PRECONDITIONERS, ["Jacobi"], "Its preconditioner. Only None and Jacobi give the same bits on any number of ranks";
    BLOCK_SIZE: u32 = "TimeIntegration.ModeSplitShare.Barotropic.BlockSize", Whole(2, 32), ["8"], "The cells in a block of BlockJacobi";
    SPARSITY_POWER: u32 = "TimeIntegration.ModeSplitShare.Barotropic.SparsityPower", Whole(1, 3), ["1"], "The rings of neighbours in the pattern of ISAI";
    RELATIVE_TOLERANCE: Option<f64> = "TimeIntegration.ModeSplitShare.Barotropic.RelTolerance", OrNone(Positive("")), ["none"], "The fraction of its residual that a solve may leave. One too loose to be stable is refused, and with none a stable one is chosen";
    ABSOLUTE_TOLERANCE: f64 = "TimeIntegration.ModeSplitShare.Barotropic.AbsTolerance", NonNegative("m"), ["0.0"], "A solve also ends once its residual, as a height of the surface, is below this. At most 0.01";
    MAX_ITERATIONS: Option<NonZeroU32> = "TimeIntegration.ModeSplitShare.Barotropic.MaxIterations", OrNone(ANY_COUNT), ["none"], "A solve that needs more stops the run. With none, the cap grows with the Courant number";

    HALO_WIDTH: u32 = "Decomp.HaloWidth", Whole(0, 64), ["3"], "The least width of the halo, in cells. It is widened as the terms need, and a wider one is exchanged less often";
    DECOMP_METHOD: () = "Decomp.DecompMethod", Choice(&[("MetisKWay", ()), ("ParMetisKWay", ())]), ["MetisKWay"], "Both mean k-way METIS, weighted by wet layers";

    IO_TASKS: NonZeroU32 = "IO.IOTasks", ANY_COUNT, ["1"], "No effect: it steers Omega's I/O library";
    IO_STRIDE: NonZeroU32 = "IO.IOStride", ANY_COUNT, ["1"], "No effect: it steers Omega's I/O library";
    IO_BASE_TASK: u32 = "IO.IOBaseTask", Whole(0, u32::MAX), ["0"], "No effect: it steers Omega's I/O library";
    IO_REARRANGER: () = "IO.IORearranger", Choice(&[("box", ()), ("subset", ()), ("default", ())]), ["box"], "No effect: it steers Omega's I/O library";
    IO_DEFAULT_FORMAT: String = "IO.IODefaultFormat", Text("a name"), ["pnetcdf"], "No effect, as in Omega: each stream has its own FileFormat";

    TIME_LEVELS: NonZeroU32 = "State.NTimeLevels", ANY_COUNT, ["2"], "No effect, as in Omega";
    PRESCRIBE_THICKNESS: bool = "State.PrescribeThicknessType", Choice(&[("None", false), ("Init", true)]), ["None"], "Init holds the thickness at its initial value";
    PRESCRIBE_VELOCITY: Option<PrescribedVelocity> = "State.PrescribeVelocityType", VELOCITIES, ["None"], "Holds the velocity at its initial value, or sets it to a deformational flow on the sphere";
    ABORT_ON_RANGE: bool = "State.Validation.AbortOnOOB", Flag, ["false"], "Stop, rather than warn, when thickness, kinetic energy, temperature, salinity or the Courant number of bounded tracers leaves its range";
    ABORT_ON_NAN: bool = "State.Validation.AbortOnNan", Flag, ["true"], "Stop, rather than warn, on NaN, infinity or a negative thickness";

    UPWIND_WEIGHT: f64 = "Advection.Coef3rdOrder", Fraction, ["0.25"], "The upwind weight of both third-order schemes";
    FLUX_THICKNESS: FluxThickness = "Advection.FluxThicknessType", Choice(&[("Center", FluxThickness::Center), ("Upwind", FluxThickness::Upwind)]), ["Center"], "The thickness that the velocity carries across an edge";
    HORIZONTAL_ORDER: Order = "Advection.HorzTracerFluxOrder", ORDERS, ["2"], "The order of horizontal tracer advection";
    HORIZONTAL_LIMITER: bool = "Advection.HorzTracerFluxLimiterEnable", Flag, ["true"], "Keeps tracers within their bounds, by flux-corrected transport of the whole step in three dimensions. Its default is false in a config that gives VerticalTracerFluxLimiterEnable";
    VERTICAL_LIMITER: bool = "Advection.VerticalTracerFluxLimiterEnable", Flag, ["true"], "Flux-corrected transport of each stage in the vertical, unless HorzTracerFluxLimiterEnable takes its place";
    VERTICAL_ORDER: Order = "Advection.VerticalTracerFluxOrder", ORDERS, ["3"], "The order of vertical tracer advection";

    STRESS_INTERPOLATION: Interpolation = "SfcStress.InterpType", Choice(&[("Isotropic", Interpolation::Isotropic), ("Anisotropic", Interpolation::Anisotropic)]), ["Isotropic"], "Takes the stress to an edge from the cells around its ends, or from its own two";
    PROJECT_STRESS: bool = "SfcStress.ProjectVectors", Flag, ["true"], "Takes the stress to an edge as a vector. With false its two components are averaged as in Omega, which is wrong near a pole";

    RESTORED_TRACERS: Vec<String> = "SurfaceRestoring.TracersToRestore", Names, ["[Temperature, Salinity]"], "The tracers that SurfaceTracerRestoringEnable acts on";
    PISTON_VELOCITY: f64 = "SurfaceRestoring.PistonVelocity", NonNegative("m/s"), ["1.585e-5"], "The strength of surface restoring";

    PRESSURE_GRADIENT_TYPE: () = "PressureGrad.PressureGradType", Lacking(Choice(&[("Centered", ())]), &["HighOrder1", "HighOrder2"]), ["Centered"], "The scheme of the pressure gradient";

    THICKNESS_ADVECTION: bool = "Tendencies.ThicknessFluxTendencyEnable", Flag, ["true"], "Horizontal transport of thickness";
    VORTICITY_FLUX: bool = "Tendencies.PVTendencyEnable", Flag, ["true"], "The flux of relative and planetary vorticity";
    WET_AREA: bool = "Tendencies.PVWetAreaEnable", Flag, ["true"], "The thickness in the potential vorticity is a mean over wet cells. With false dry ones count as zero as in Omega, which makes the Coriolis force too large beside bottom steps";
    KINETIC_ENERGY_GRADIENT: bool = "Tendencies.KETendencyEnable", Flag, ["true"], "The gradient of kinetic energy";
    SURFACE_SLOPE: bool = "Tendencies.SSHTendencyEnable", Flag, ["false"], "The shallow-water force of the surface slope, in place of the pressure gradient";
    FRICTION: bool = "Tendencies.VelDiffTendencyEnable", Flag, ["true"], "Laplacian friction";
    VISCOSITY: f64 = "Tendencies.ViscDel2", NonNegative("m²/s"), ["1.0e3"], "The Laplacian viscosity";
    HYPERFRICTION: bool = "Tendencies.VelHyperDiffTendencyEnable", Flag, ["true"], "Biharmonic friction";
    HYPERVISCOSITY: f64 = "Tendencies.ViscDel4", NonNegative("m⁴/s"), ["1.2e11"], "The biharmonic viscosity";
    DIVERGENCE_FACTOR: f64 = "Tendencies.DivFactor", NonNegative(""), ["1.0"], "The weight of the divergent part of biharmonic friction";
    WIND_STRESS: bool = "Tendencies.SfcStressForcingTendencyEnable", Flag, ["false"], "The surface stress of the stream Forcing";
    RESTORING: bool = "Tendencies.SurfaceTracerRestoringEnable", Flag, ["false"], "Restores the top layer towards TracersMonthlySurfClimoCell";
    DRAG: bool = "Tendencies.BottomDragTendency.Enable", Flag, ["true"], "Quadratic bottom drag";
    DRAG_MODE: DragMode = "Tendencies.BottomDragTendency.Mode", Choice(&[("Implicit", DragMode::Implicit), ("Explicit", DragMode::Explicit)]), ["Implicit"], "Implicit drag is part of vertical mixing, and needs VelVertMixTendencyEnable";
    DRAG_TYPE: () = "Tendencies.BottomDragTendency.Type", Choice(&[("Constant", ())]), ["Constant"], "How the drag coefficient varies";
    DRAG_COEFFICIENT: f64 = "Tendencies.BottomDragTendency.BottomDragCoeff", NonNegative(""), ["1.0e-3"], "The drag coefficient";
    TRACER_ADVECTION: bool = "Tendencies.TracerHorzAdvTendencyEnable", Flag, ["true"], "Horizontal advection of tracers";
    DIFFUSION: bool = "Tendencies.TracerDiffTendencyEnable", Flag, ["true"], "Laplacian diffusion of tracers";
    DIFFUSIVITY: f64 = "Tendencies.EddyDiff2", NonNegative("m²/s"), ["10.0"], "The Laplacian diffusivity";
    HYPERDIFFUSION: bool = "Tendencies.TracerHyperDiffTendencyEnable", Flag, ["true"], "Biharmonic diffusion of tracers";
    HYPERDIFFUSIVITY: f64 = "Tendencies.EddyDiff4", NonNegative("m⁴/s"), ["0.0"], "The biharmonic diffusivity";
    CUSTOM_TENDENCY: bool = "Tendencies.UseCustomTendency", Flag, ["false"], "Allows ManufacturedSolutionTendency";
    MANUFACTURED: bool = "Tendencies.ManufacturedSolutionTendency", Flag, ["false"], "The sources that sustain the wave of ManufacturedSolution";
    THICKNESS_VERTICAL_ADVECTION: bool = "Tendencies.ThicknessVertAdvTendencyEnable", Flag, ["true"], "Vertical transport of thickness";
    VELOCITY_VERTICAL_ADVECTION: bool = "Tendencies.VelocityVertAdvTendencyEnable", Flag, ["true"], "Vertical advection of velocity";
    TRACER_VERTICAL_ADVECTION: bool = "Tendencies.TracerVertAdvTendencyEnable", Flag, ["true"], "Vertical advection of tracers";
    PRESSURE_GRADIENT: bool = "Tendencies.PressureGradTendencyEnable", Flag, ["true"], "The pressure gradient, which includes the surface slope";
    VELOCITY_MIXING: bool = "Tendencies.VelVertMixTendencyEnable", Flag, ["true"], "Implicit vertical mixing of velocity";
    TRACER_MIXING: bool = "Tendencies.TracerVertMixTendencyEnable", Flag, ["true"], "Implicit vertical mixing of tracers";

    WAVELENGTH_X: f64 = "ManufacturedSolution.WavelengthX", Positive("m"), ["5.0e6"], "The wavelength along x";
    WAVELENGTH_Y: f64 = "ManufacturedSolution.WavelengthY", Positive("m"), ["4.33013e6"], "The wavelength along y";
    AMPLITUDE: f64 = "ManufacturedSolution.Amplitude", Any("m"), ["1.0"], "The amplitude of the surface height";

    BASE_TRACERS: Vec<String> = "Tracers.Base", Names, ["[Temperature, Salinity]"], "A group of tracers; add any groups, with any names in them";
    DEBUG_TRACERS: Vec<String> = "Tracers.Debug", Names, ["[]"], "A second group, for passive tracers";

    EOS_TYPE: EosType = "Eos.EosType", EOS_TYPES, ["teos10"], "The equation of state; constant is 1026 kg/m³";
    DENSITY_PER_DEGREE: f64 = "Eos.Linear.DRhoDT", Any("kg/m³ per °C"), ["-0.2"], "The change of density with temperature";
    DENSITY_PER_SALINITY: f64 = "Eos.Linear.DRhoDS", Any("kg/m³ per g/kg"), ["0.8"], "The change of density with salinity";
    DENSITY_AT_ZERO: f64 = "Eos.Linear.RhoT0S0", Positive("kg/m³"), ["1000.0"], "The density at zero temperature and salinity";

    BACKGROUND_DIFFUSIVITY: f64 = "VertMix.Background.Diffusivity", NonNegative("m²/s"), ["1.0e-5"], "The vertical diffusivity everywhere";
    BACKGROUND_VISCOSITY: f64 = "VertMix.Background.Viscosity", NonNegative("m²/s"), ["1.0e-4"], "The vertical viscosity everywhere";
    CONVECTION: bool = "VertMix.Convective.Enable", Flag, ["true"], "Mixing where the column is unstable";
    CONVECTIVE_DIFFUSIVITY: f64 = "VertMix.Convective.Diffusivity", NonNegative("m²/s"), ["1.0"], "What convection adds to the diffusivity and the viscosity";
    CONVECTIVE_TRIGGER: f64 = "VertMix.Convective.TriggerBVF", Any("1/s²"), ["0.0"], "Convection acts where the squared buoyancy frequency is below this";
    SHEAR: bool = "VertMix.Shear.Enable", Flag, ["true"], "Mixing where the Richardson number is small";
    SHEAR_DIFFUSIVITY: f64 = "VertMix.Shear.BaseShearValue", NonNegative("m²/s"), ["0.005"], "What shear adds at a Richardson number of 0";
    CRITICAL_RICHARDSON: f64 = "VertMix.Shear.RiCrit", Positive(""), ["0.7"], "The Richardson number at which shear mixing ends";
    SHEAR_EXPONENT: f64 = "VertMix.Shear.Exponent", NonNegative(""), ["3.0"], "The power of 1 - (Ri/RiCrit)²";
    SMOOTHING_PASSES: u32 = "VertMix.Shear.RiSmoothLoops", Whole(0, MOST_SMOOTHING_PASSES as u32), ["2"], "How often the Richardson number goes through a 1-2-1 filter";

    GLOBAL_STATS: bool = "Analysis.GlobalStats.Enable", Flag, ["false"], "Writes statistics of the whole ocean";
    STATS_FIELDS: Vec<String> = "Analysis.GlobalStats.Fields", Names, ["[NormalVelocity, PseudoThickness, Temperature, Salinity]"], "Fields on cells, edges or vertices";
    STATS_KINDS: Vec<Statistic> = "Analysis.GlobalStats.SpatialStats", Each(STATISTICS), ["[Max, Min, Mean, StdDev]"], "The statistics of each field; Mean and StdDev are not weighted";
    STATS_TOTALS: Vec<Total> = "Analysis.GlobalStats.Totals", Each(TOTALS), ["[]"], "Integrals over the ocean: Mass, Volume, Energy, Tracers";
    STATS_MEAN_PERIODS: Vec<NamedPeriod> = "Analysis.GlobalStats.ReductionPeriod", Each(CountAndUnit), ["[1Day, 1Month]"], "The periods of time means, each with a file";
    STATS_SNAPSHOT_PERIODS: Vec<NamedPeriod> = "Analysis.GlobalStats.SnapshotPeriod", Each(CountAndUnit), ["[6Hours]"], "The periods of snapshots, each with a file";
    STATS_FILENAME: String = "Analysis.GlobalStats.Filename", TEMPLATE, ["global.stats.$Y"], "The period and Instants or TimeStats go before the first token";
    STATS_FILE_COUNT: NonZeroU32 = "Analysis.GlobalStats.Stream.FileFreq", ANY_COUNT, ["1"], "How many FileFreqUnits each file covers";
    STATS_FILE_UNIT: Unit = "Analysis.GlobalStats.Stream.FileFreqUnits", PeriodUnit, ["years"], "The unit of FileFreq";
    STATS_MODE: stream::Mode = "Analysis.GlobalStats.Stream.Mode", As(stream::MODE), [], "Can only be write";
    STATS_IF_EXISTS: IfExists = "Analysis.GlobalStats.Stream.IfExists", As(stream::IF_EXISTS), [], "As for a stream, but keep if it is not given";
    STATS_FORMAT: Format = "Analysis.GlobalStats.Stream.FileFormat", As(stream::FORMAT), [], "As for a stream";
    STATS_PRECISION: Precision = "Analysis.GlobalStats.Stream.Precision", As(stream::PRECISION), [], "As for a stream";
    STATS_USE_POINTER: bool = "Analysis.GlobalStats.Stream.UsePointerFile", Flag, [], "As for a stream; it needs a single period";
    STATS_POINTER: String = "Analysis.GlobalStats.Stream.PointerFilename", PATH, [], "As for a stream";
    STATS_USE_WINDOW: bool = "Analysis.GlobalStats.Stream.UseStartEnd", Flag, [], "As for a stream";
    STATS_WINDOW_START: String = "Analysis.GlobalStats.Stream.StartTime", INSTANT, [], "As for a stream";
    STATS_WINDOW_END: String = "Analysis.GlobalStats.Stream.EndTime", INSTANT, [], "As for a stream";
    STATS_INITIAL_STATE: bool = "Analysis.GlobalStats.Stream.WriteInitialState", Flag, [], "As for a stream, in the files of snapshots";

    CASE: CaseName = "Case.Name", CASES, ["none"], "A built-in ocean, in place of HorzMeshIn, InitialVertCoord, InitialState and Forcing";
    CASE_RESOLUTION: Option<f64> = "Case.Resolution", OrNone(Length), ["none"], "The distance between cell centres, if not the case's own; an icosahedral sphere comes as close to it as it can";
    CASE_SUBDIVISIONS: Option<u32> = "Case.Subdivisions", OrNone(SUBDIVISIONS), ["none"], "Of a sphere's icosahedron, in place of Resolution: 4 gives cells of 480 km, and each one more halves them";
    CASE_QUASI_UNIFORM: Option<bool> = "Case.Sphere", OrNone(Choice(&[("icos", false), ("qu", true)])), ["none"], "The cells of a test case on the sphere: icosahedral, unless qu makes them quasi-uniform";
    CASE_LAYERS: Option<u32> = "Case.Layers", OrNone(Whole(1, MOST_LAYERS as u32)), ["none"], "The number of layers, if not the case's own";
    CASE_STEP: Option<Interval> = "Case.TimeStepPerKm", OrNone(Duration), ["none"], "Unless TimeStep is given, it is this for each km of the resolution";
    CASE_LONGEST_STEP: Option<Interval> = "Case.MaxTimeStep", OrNone(Duration), ["none"], "The most that TimeStepPerKm may give, since coarse cells do not ease the limits of rotation and of vertical flow";
    CASE_COORDINATE: Option<Coordinate> = "Case.Coordinate", OrNone(COORDINATES), ["none"], "The initial layers of overflow or seamount, if not its own";
    CASE_LENGTH: Option<f64> = "Case.Length", OrNone(Length), ["none"], "The size along x of baroclinic_channel, overflow, seamount or barotropic_gyre, if not its own";
    CASE_WIDTH: Option<f64> = "Case.Width", OrNone(Length), ["none"], "The same along y";
    CASE_CORIOLIS: Option<f64> = "Case.Coriolis", OrNone(Any("1/s")), ["none"], "The Coriolis parameter of a plane at y = 0, if not the case's own";
    CASE_TOPOGRAPHY: Option<String> = "Case.Topography", OrNone(PATH), ["none"], "A latitude-longitude file, or FILE:VARIABLE, with the coasts and the sea floor of global_ocean";
    CASE_MESH: Option<String> = "Case.Mesh", OrNone(PATH), ["none"], "The mesh of global_ocean, in place of Resolution. Without Topography it must have layers";
    CASE_TEMPERATURE: Option<String> = "Case.Temperature", OrNone(PATH), ["none"], "As Topography, for its temperature on depth levels";
    CASE_SALINITY: Option<String> = "Case.Salinity", OrNone(PATH), ["none"], "The same for its salinity";
    CASE_ZONAL_STRESS: Option<String> = "Case.WindStressZonal", OrNone(PATH), ["none"], "The same for its eastward wind stress";
    CASE_MERIDIONAL_STRESS: Option<String> = "Case.WindStressMeridional", OrNone(PATH), ["none"], "The same for the northward one, if that is not in the same file";
    CASE_SIZE: Option<NonZeroU32> = "Case.Size", OrNone(ANY_COUNT), ["none"], "The cells along each side of layered, stacked, tiny or single, if not its own number";
}
