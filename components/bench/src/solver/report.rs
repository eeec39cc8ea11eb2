//! The figures of `omega bench solver`, as JSON and as a table.

use super::Measurement;
use exec_space::KernelProfile;
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Report {
    pub(super) device: String,
    pub(super) ranks: usize,
    pub(super) cells: usize,
    pub(super) tolerance: f64,
    /// hypre's version, or why it is left out.
    pub(super) hypre: Option<String>,
    pub(super) measurements: Vec<Measurement>,
}

impl Measurement {
    fn pair(&self) -> String {
        format!("{} with {}", self.solver, self.preconditioner)
    }

    fn total(&self) -> f64 {
        self.set_up + self.solve
    }
}

fn bandwidth(kernel: &KernelProfile) -> f64 {
    1e-9 * kernel.bytes as f64 / kernel.seconds
}

impl Report {
    /// Each of hypre's measurements, with our fastest pair that meets the tolerance in its norm, and how many times as
    /// long hypre takes. Set-up is included.
    fn leads(&self) -> impl Iterator<Item = (&Measurement, &Measurement, f64)> {
        let is_ours = |measurement: &Measurement| measurement.bytes.is_some();
        self.measurements.iter().filter(move |measurement| !is_ours(measurement)).filter_map(move |theirs| {
            let meets = |measurement: &Measurement| measurement.reduction.is_some_and(|found| found <= self.tolerance);
            let rivals =
                self.measurements.iter().filter(|ours| is_ours(ours) && ours.courant == theirs.courant && meets(ours));
            let ours = rivals.min_by(|a, b| a.total().total_cmp(&b.total()))?;
            Some((theirs, ours, theirs.total() / ours.total()))
        })
    }

    fn bytes_per_cell(&self, measurement: &Measurement) -> Option<f64> {
        Some(measurement.bytes? / self.cells as f64)
    }

    pub fn json(&self) -> Value {
        let kernel = |kernel: &KernelProfile| {
            let KernelProfile { name, launches, seconds, .. } = kernel;
            json!({"name": name, "launches": launches, "ms": 1e3 * seconds, "gb_per_s": bandwidth(kernel)})
        };
        let pair = |measurement: &Measurement| {
            json!({
                "courant": measurement.courant,
                "solver": measurement.solver,
                "preconditioner": measurement.preconditioner,
                "iterations": measurement.iterations,
                "set_up_ms": 1e3 * measurement.set_up,
                "solve_ms": 1e3 * measurement.solve,
                "bytes_per_cell": self.bytes_per_cell(measurement),
                "euclidean_reduction": measurement.reduction,
                "kernels": Value::from_iter(measurement.kernels.iter().map(kernel)),
            })
        };
        let lead = |(theirs, ours, ratio): (&Measurement, &Measurement, f64)| json!({"courant": ours.courant, "theirs": theirs.pair(), "ours": ours.pair(), "ratio": ratio});
        json!({
            "workload": "solver",
            "device": self.device,
            "ranks": self.ranks,
            "cells": self.cells,
            "tolerance": self.tolerance,
            "hypre": self.hypre,
            "pairs": Value::from_iter(self.measurements.iter().map(pair)),
            "against_hypre": Value::from_iter(self.leads().map(lead)),
        })
    }
}

impl Report {
    /// What comes before the rows.
    pub(super) fn heading(&self) -> String {
        let Self { device, ranks, cells, tolerance, hypre, .. } = self;
        let hypre = hypre.as_ref().map_or_else(String::new, |hypre| format!("hypre      {hypre}\n"));
        format!(
            "device     {device}\nranks      {ranks}\ncells      {cells}\ntolerance  {tolerance:e}\n{hypre}\n\
             Courant  solver     preconditioner      iterations   set-up, ms    solve, ms  bytes/cell\n"
        )
    }

    pub(super) fn row(&self, measurement: &Measurement) -> String {
        let Measurement { courant, solver, preconditioner, iterations, kernels, .. } = measurement;
        let (set_up, solve) = (1e3 * measurement.set_up, 1e3 * measurement.solve);
        let bytes = self.bytes_per_cell(measurement).map_or_else(String::new, |bytes| format!("{bytes:12.0}"));
        let kernels =
            String::from_iter(kernels.iter().map(|kernel @ KernelProfile { name, launches, seconds, .. }| {
                format!("{:20}{name:20}{launches:10}{:26.2}{:7.0} GB/s\n", "", 1e3 * seconds, bandwidth(kernel))
            }));
        format!("{courant:7}  {solver:11}{preconditioner:20}{iterations:10}{set_up:13.2}{solve:13.2}{bytes}\n{kernels}")
    }

    /// What comes after the rows.
    pub fn conclusion(&self) -> String {
        let lines = String::from_iter(self.leads().map(|(theirs, ours, ratio)| {
            let (courant, theirs, ours) = (ours.courant, theirs.pair(), ours.pair());
            format!("At Courant {courant}, {theirs} takes {ratio:.2} times as long as {ours}.\n")
        }));
        if lines.is_empty() { lines } else { format!("\n{lines}") }
    }
}
