//! Measures a row, and sets it against its aim.

use super::measure::{Budget, Measurement, disk_seconds, measure};
use super::rows::{Aim, Row};
use super::{Options, Rig};
use crate::peer::Peer;
use crate::recorded::{self, Hardware, Yardstick};
use crate::trial::{Duty, Trial};
use exec_space::Precision;
use omega_config::Ocean;
use omega_driver::{Error, Result};
use serde_json::{Value, json};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The widest gap that is no slow corner.
pub const WIDEST_GAP: f64 = 1.5;
/// No step on a GPU need be quicker, in s.
const GPU_FLOOR: f64 = 0.3e-3;

pub struct Judge<'a> {
    pub options: &'a Options,
    pub rig: Rig<'a>,
    pub hardware: Hardware,
    /// In GB/s.
    pub triad: f64,
    /// Of an OpenCL device.
    pub device_bytes: Option<u64>,
    pub peer: Option<Peer>,
    /// Several rows may rest on one trial.
    pub done: Vec<(Trial, std::result::Result<Measurement, String>)>,
}

impl Judge<'_> {
    /// A row that fails says so, and keeps the figures that it has.
    pub fn row(&mut self, row: &Row) -> Value {
        let mut figures = json!({"suite": row.suite().name(), "name": row.name});
        let outcome = catch_unwind(AssertUnwindSafe(|| self.fill(row, &mut figures)));
        if let Err(cause) = outcome.map_or(Err("it panicked".into()), |ended| ended.map_err(|error| error.to_string()))
        {
            figures["error"] = json!(cause);
        }
        figures
    }

    fn fill(&mut self, Row { trial, aim, .. }: &Row, figures: &mut Value) -> Result {
        if let Some(reason) = self.excess(trial)? {
            figures["skipped"] = json!(reason);
            return Ok(());
        }
        let ours = self.measure(trial)?;
        let points = (ours.cells * ours.layers) as f64;
        let own = json!({
            "cells": ours.cells,
            "layers": ours.layers,
            "wet_points": ours.wet_points,
            "steps": ours.steps,
            "ms_per_step": 1e3 * ours.seconds,
            "ns_per_wet_point_step": 1e9 * ours.seconds / ours.wet_points as f64,
            "bytes_per_wet_point_step": ours.bytes_per_point(),
            "triad_percent": 1e-7 * ours.bytes_per_point() * ours.wet_points as f64 / ours.seconds / self.triad,
            "simulated_years_per_day": ours.years_per_day,
            "bytes_per_cell_layer": ours.peak_bytes / points,
            "startup_s": ours.startup_seconds,
            "warm_up_s": ours.warm_up_seconds,
        });
        merge(figures, own);
        if let Some([convecting, sheared]) = ours.mixing {
            merge(figures, json!({"convecting_percent": 100.0 * convecting, "sheared_percent": 100.0 * sheared}));
        }

        // The peer's failure leaves the row its own figures.
        let is_timed = !matches!(aim, Aim::Bytes { .. } | Aim::Startup { .. } | Aim::TimesDouble(_));
        let yardstick = if is_timed { self.yardstick(trial, ours.steps, figures) } else { Ok(None) };
        let omega = yardstick.as_ref().ok().and_then(Option::as_ref).map(|Yardstick { seconds, source }| {
            let ratio = seconds / ours.seconds;
            merge(
                figures,
                json!({"omega_ms_per_step": 1e3 * seconds, "ratio_to_omega": ratio, "omega_source": source}),
            );
            *seconds
        });
        let in_ns = |seconds: f64| 1e9 * seconds / points;
        let (ns, in_ms) = (in_ns(ours.seconds), |seconds: f64| 1e3 * seconds);
        let verdict = match *aim {
            Aim::Nanoseconds(most) => against("ns", ns, omega.map(in_ns), Some(most)),
            Aim::Milliseconds(most) => against("ms", in_ms(ours.seconds), omega.map(in_ms), Some(most)),
            Aim::TimesOmega(factor) => against("ns", ns, omega.map(in_ns), omega.map(|theirs| in_ns(theirs) / factor)),
            Aim::Bytes { omega, most } => against("bytes", ours.peak_bytes / points, Some(omega), Some(most)),
            Aim::Startup { omega, most } => against("s", ours.startup_seconds, Some(omega), Some(most)),
            Aim::TimesDouble(factor) => {
                let double = in_ns(self.measure(&Trial { precision: Precision::F64, ..trial.clone() })?.seconds);
                figures["reference_is"] = json!("our double");
                against("ns", ns, Some(double), Some(double / factor))
            }
            Aim::Like(ref base) => {
                let base = self.measure(base)?;
                self.gap(&ours, &base, trial.duty)?
            }
        };
        merge(figures, verdict);
        if self.options.profile && (is_timed || matches!(aim, Aim::TimesDouble(_))) {
            ours.profile.describe(figures, points, Some(self.triad));
        }
        yardstick.map(drop)
    }

    /// Why the trial is too large, if it is.
    fn excess(&self, trial: &Trial) -> Result<Option<String>> {
        let config = trial.config(self.rig.overrides)?;
        let Ocean::Workload(specimen) = &config.ocean else {
            return Err(config.error("Case.Name", "the suites run only their own oceans"));
        };
        if self.options.max_cells.is_some_and(|most| specimen.cells() > most as f64) {
            return Ok(Some("more cells than --max-cells".into()));
        }
        // Generous counts of the fields and of a cell's share of the mesh's tables.
        let fields = 40 + 6 * config.tracers.len();
        let bytes =
            specimen.cells() * (fields * specimen.layers.next_multiple_of(8) * trial.precision.bytes() + 2000) as f64;
        let fits = match self.device_bytes {
            Some(free) => bytes <= free as f64,
            None => omega_mesh::require_memory("the model", bytes).is_ok(),
        };
        Ok((!fits).then(|| format!("it may need {:.0} GB", bytes / 1e9)))
    }

    fn measure(&mut self, trial: &Trial) -> Result<Measurement> {
        let position = self.done.iter().position(|(other, _)| other == trial).unwrap_or_else(|| {
            let budget = Budget { seconds: self.options.seconds, steps: self.options.steps };
            let outcome = measure(trial, self.rig, budget, self.options.profile);
            self.done.push((trial.clone(), outcome.map_err(|error| error.to_string())));
            self.done.len() - 1
        });
        self.done[position].1.clone().map_err(Error::Usage)
    }

    fn yardstick(&self, trial: &Trial, steps: u32, figures: &mut Value) -> Result<Option<Yardstick>> {
        let (config, is_plain) = (trial.config(self.rig.overrides)?, trial.duty == Duty::None);
        let timed = match &self.peer {
            None => return Ok(recorded::find(&config, trial.precision, self.hardware, self.triad).filter(|_| is_plain)),
            Some(peer) if is_plain => peer.time(&config, steps)?,
            Some(_) => Err("the peer is timed without output or coupler".into()),
        };
        Ok(timed.map_err(|lack| figures["peer"] = json!(format!("skipped: {lack}"))).ok())
    }

    /// The time of a step over what it is allowed: the base's time for as many bytes, and the disk's.
    fn gap(&self, ours: &Measurement, base: &Measurement, duty: Duty) -> Result<Value> {
        let bytes = |run: &Measurement| run.bytes_per_point() * run.wet_points as f64;
        let floor = if self.hardware == Hardware::Gpu { GPU_FLOOR } else { 0.0 };
        let period = f64::from(duty.period());
        let disk = if ours.written_bytes > 0.0 { disk_seconds(period * ours.written_bytes)? / period } else { 0.0 };
        let allowed = (base.seconds * (bytes(ours) / bytes(base))).max(floor) + disk;
        Ok(json!({
            "written_bytes_per_step": ours.written_bytes,
            "disk_ms_per_step": 1e3 * disk,
            "allowed_ms_per_step": 1e3 * allowed,
            "gap": ours.seconds / allowed,
            "met": ours.seconds / allowed <= WIDEST_GAP,
        }))
    }
}

impl Measurement {
    /// What the kernels must move in a step for each wet point: nothing for dry points or for padding.
    fn bytes_per_point(&self) -> f64 {
        self.profile.bytes_per_step() / (self.cells * self.layers) as f64
    }
}

/// In every unit, less is better.
fn against(unit: &str, value: f64, reference: Option<f64>, target: Option<f64>) -> Value {
    json!({
        "unit": unit,
        "value": value,
        "reference": reference,
        "ratio": reference.map(|reference| reference / value),
        "target": target,
        "met": target.map(|target| value <= target),
    })
}

fn merge(figures: &mut Value, more: Value) {
    if let (Value::Object(figures), Value::Object(more)) = (figures, more) {
        figures.extend(more);
    }
}
