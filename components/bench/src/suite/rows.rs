//! The rows of the two suites.

use super::Suite;
use crate::Workload::{Layered, Single, Split, Stacked, Tiny};
use crate::recorded::{H100_BYTES, H100_STARTUP_SECONDS, Hardware};
use crate::trial::{Duty, FORWARD_BACKWARD, THIRD_ORDER, Trial};
use exec_space::Precision;

#[derive(Clone, Debug)]
pub struct Row {
    pub name: String,
    pub trial: Trial,
    pub aim: Aim,
}

#[derive(Clone, Debug)]
pub enum Aim {
    /// At most this many ns for each cell, layer and step.
    Nanoseconds(f64),
    /// At most this many ms for each step.
    Milliseconds(f64),
    /// At least this many times as fast as Omega.
    TimesOmega(f64),
    /// At least this many times as fast as the same trial in double precision.
    TimesDouble(f64),
    /// For each cell and layer.
    Bytes { omega: f64, most: f64 },
    /// In s.
    Startup { omega: f64, most: f64 },
    /// Close to the cost of this trial.
    Like(Box<Trial>),
}

impl Row {
    pub fn suite(&self) -> Suite {
        if matches!(self.aim, Aim::Like(_)) { Suite::Width } else { Suite::Targets }
    }
}

/// `size` replaces that of every row.
pub fn targets(hardware: Hardware, size: Option<usize>) -> Vec<Row> {
    let of = |workload, own| Trial::of(workload, size.or(own));
    let (large, mut rows) = match hardware {
        Hardware::Gpu => {
            let layered = of(Layered, Some(512));
            let rows = vec![
                ("layered-512", layered.clone(), Aim::Nanoseconds(1.24)),
                ("memory", layered.clone(), Aim::Bytes { omega: H100_BYTES, most: 350.0 }),
                ("start-up", layered.clone(), Aim::Startup { omega: H100_STARTUP_SECONDS, most: 3.0 }),
                ("stacked-512", of(Stacked, Some(512)), Aim::Nanoseconds(1.4)),
                ("layered-512-order-3", layered.clone().with(&[THIRD_ORDER]), Aim::Nanoseconds(1.4)),
                ("layered-512-forward-backward", layered.with(&[FORWARD_BACKWARD]), Aim::Nanoseconds(0.45)),
                ("layered-128", of(Layered, None), Aim::Nanoseconds(1.55)),
                ("tiny", of(Tiny, None), Aim::Milliseconds(0.3)),
                ("single", of(Single, None), Aim::Milliseconds(0.3)),
                ("split-512", of(Split, Some(512)), Aim::Nanoseconds(1.2)),
            ];
            (Some(512), rows)
        }
        Hardware::Cpu { cores, .. } => {
            let (count, factor) = if cores == 1 { (4, 5.0) } else { (2, 4.0) };
            let all = [("layered-128", Layered), ("stacked-128", Stacked), ("tiny", Tiny), ("single", Single)];
            let rows = all[..count].iter().map(|&(name, workload)| (name, of(workload, None), Aim::TimesOmega(factor)));
            (None, rows.collect())
        }
    };
    for (name, workload) in [("f32-layered", Layered), ("f32-stacked", Stacked)] {
        rows.push((name, Trial { precision: Precision::F32, ..of(workload, large) }, Aim::TimesDouble(1.8)));
    }
    rows.into_iter().map(|(name, trial, aim)| Row { name: name.into(), trial, aim }).collect()
}

/// The physics that the stirred ocean is run with.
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
pub fn width(hardware: Hardware, size: Option<usize>, precision: Precision) -> Vec<Row> {
    let size = size.unwrap_or(if hardware == Hardware::Gpu { 256 } else { 128 });
    let base = || Trial { precision, ..Trial::of(Layered, Some(size)) };
    let stirred = || Trial { is_stirred: true, ..base() };
    let mut rows = vec![("base".to_owned(), base()), ("sphere".into(), Trial { is_rough: true, ..base() })];

    for layers in [1, 3, 10, 37, 60, 80, 128] {
        // A few layers need more cells to fill the device.
        let size = Some(if layers <= 10 { 2 * size } else { size });
        rows.push((format!("layers-{layers}"), Trial { layers: Some(layers), size, ..base() }));
    }
    for tracers in [5, 12, 30] {
        rows.push((format!("tracers-{tracers}"), Trial { passive_tracers: Some(tracers - 2), ..base() }));
    }
    let options = OPTIONS.map(|(name, settings)| (name, stirred().with(settings)));
    let split = [("stepper-split-explicit", "Predictor-Corrector"), ("stepper-split-implicit", "Implicit")];
    let split = split.map(|(name, stepper)| {
        let setting = format!("TimeIntegration.ModeSplitShare.BtrTimeStepper={stepper}");
        (name, Trial { workload: Split, ..stirred().with(&[&setting]) })
    });
    let duties = [
        ("output-history", Duty::History),
        ("output-restarts", Duty::Restarts),
        ("output-statistics", Duty::Statistics),
        ("library-1", Duty::Coupling(1)),
        ("library-10", Duty::Coupling(10)),
    ];
    let duties = duties.map(|(name, duty)| (name, Trial { duty, ..base() }));
    let cells =
        [("cells-1k", 32, None), ("cells-10k", 100, None), ("cells-1m", 1000, Some(10)), ("cells-4m", 2000, Some(10))];
    let cells = cells.map(|(name, size, layers)| (name, Trial { size: Some(size), layers, ..base() }));
    let rest = options[..4].iter().chain(&split).chain(&options[4..]).chain(&duties).chain(&cells);
    rows.extend(rest.map(|(name, trial)| (name.to_string(), trial.clone())));
    rows.into_iter().map(|(name, trial)| Row { name, trial, aim: Aim::Like(base().into()) }).collect()
}
