//! The rows of the two suites.

use crate::peer::Hardware;
use crate::workload::Workload::{Layered, Single, Split, Stacked, Tiny};
use crate::workload::{Benchmark, Overhead};
use exec_space::Precision;

const THIRD_ORDER: &str = "Advection.HorzTracerFluxOrder=3";
const FORWARD_BACKWARD: &str = "TimeIntegration.TimeStepper=Forward-Backward";

/// Each row's name, and what it runs.
type Rows = Vec<(String, Benchmark)>;

/// The workloads that Omega has been timed on with such hardware, then the split stepper on a GPU, and single
/// precision. `size` replaces that of every row.
pub fn targets(hardware: Hardware, size: Option<usize>) -> Rows {
    let of = |workload, own| Benchmark::of(workload, size.or(own));
    let large = hardware.gpu.then_some(512);
    let mut rows = match hardware.gpu {
        true => vec![
            ("layered-512", of(Layered, large)),
            ("stacked-512", of(Stacked, large)),
            ("layered-512-order-3", of(Layered, large).with(&[THIRD_ORDER])),
            ("layered-512-forward-backward", of(Layered, large).with(&[FORWARD_BACKWARD])),
            ("layered-128", of(Layered, None)),
        ],
        false => vec![("layered-128", of(Layered, None)), ("stacked-128", of(Stacked, None))],
    };
    if hardware.gpu || hardware.threads == 1 {
        rows.extend([("tiny", of(Tiny, None)), ("single", of(Single, None))]);
    }
    rows.extend(hardware.gpu.then(|| ("split-512", of(Split, large))));
    for (name, workload) in [("f32-layered", Layered), ("f32-stacked", Stacked)] {
        rows.push((name, Benchmark { precision: Precision::F32, ..of(workload, large) }));
    }
    rows.into_iter().map(|(name, benchmark)| (name.into(), benchmark)).collect()
}

/// The physics that the ocean of the row `mixing` is run with.
const OPTIONS: [(&str, &[&str]); 12] = [
    ("mixing", &[]),
    ("stepper-forward-backward", &[FORWARD_BACKWARD]),
    ("stepper-rk2", &["TimeIntegration.TimeStepper=RungeKutta2"]),
    ("stepper-unsplit", &["TimeIntegration.TimeStepper=UnsplitRK2"]),
    ("option-order-3", &[THIRD_ORDER]),
    ("option-order-4", &["Advection.HorzTracerFluxOrder=4", "Advection.VerticalTracerFluxOrder=4"]),
    ("option-bounded", &[THIRD_ORDER, "Advection.HorzTracerFluxLimiterEnable=true"]),
    (
        "option-upwind",
        &[
            "Advection.FluxThicknessType=Upwind",
            "Advection.VerticalTracerFluxOrder=2",
            "Advection.VerticalTracerFluxLimiterEnable=false",
        ],
    ),
    ("option-linear", &["Eos.EosType=linear", "Tendencies.BottomDragTendency.Mode=Explicit"]),
    (
        "option-forced",
        &[
            "Tendencies.SfcStressForcingTendencyEnable=true",
            "Tendencies.SurfaceTracerRestoringEnable=true",
            "Tendencies.EddyDiff4=1e10",
        ],
    ),
    ("option-prescribed", &["State.PrescribeThicknessType=Init", "State.PrescribeVelocityType=Init"]),
    (
        "option-manufactured",
        &[
            "Tendencies.UseCustomTendency=true",
            "Tendencies.ManufacturedSolutionTendency=true",
            "ManufacturedSolution.Amplitude=1e-4",
        ],
    ),
];

/// `size` is that of the base, by default the least that fills the device. The largest rows come last.
pub fn width(hardware: Hardware, size: Option<usize>, precision: Precision) -> Rows {
    let size = size.unwrap_or(if hardware.gpu { 256 } else { 128 });
    let base = || Benchmark { precision, ..Benchmark::of(Layered, Some(size)) };
    let mixing = || Benchmark { is_mixing: true, ..base() };
    let mut rows = vec![("base".to_owned(), base()), ("sphere".into(), Benchmark { is_irregular: true, ..base() })];

    for layers in [1, 3, 10, 37, 60, 80, 128] {
        // A few layers need more cells to fill the device.
        let size = Some(if layers <= 10 { 2 * size } else { size });
        rows.push((format!("layers-{layers}"), Benchmark { layers: Some(layers), size, ..base() }));
    }
    for tracers in [5, 12, 30] {
        rows.push((format!("tracers-{tracers}"), Benchmark { passive_tracers: Some(tracers - 2), ..base() }));
    }
    let options = OPTIONS.map(|(name, settings)| (name, mixing().with(settings)));
    let split = [("stepper-split-explicit", "Predictor-Corrector"), ("stepper-split-implicit", "Implicit")];
    let split = split.map(|(name, stepper)| {
        let setting = format!("TimeIntegration.ModeSplitShare.BtrTimeStepper={stepper}");
        (name, Benchmark { workload: Split, ..mixing().with(&[&setting]) })
    });
    let overheads = [
        ("output-history", Overhead::History),
        ("output-restarts", Overhead::Restarts),
        ("output-statistics", Overhead::Statistics),
        ("library-1", Overhead::Coupling(1)),
        ("library-10", Overhead::Coupling(10)),
    ];
    let overheads = overheads.map(|(name, overhead)| (name, Benchmark { overhead, ..base() }));
    let cells =
        [("cells-1k", 32, None), ("cells-10k", 100, None), ("cells-1m", 1000, Some(10)), ("cells-4m", 2000, Some(10))];
    let cells = cells.map(|(name, size, layers)| (name, Benchmark { size: Some(size), layers, ..base() }));
    let rest = options[..4].iter().chain(&split).chain(&options[4..]).chain(&overheads).chain(&cells);
    rows.extend(rest.map(|(name, benchmark)| (name.to_string(), benchmark.clone())));
    rows
}
