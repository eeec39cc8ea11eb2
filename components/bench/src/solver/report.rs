//! The figures of `omega bench solver`, as JSON and as a table.

use super::Trial;
use exec_space::KernelProfile;
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Report {
    pub(super) device: String,
    pub(super) ranks: usize,
    pub(super) cells: usize,
    pub(super) tolerance: f64,
    /// Its version, or why it is left out.
    pub(super) hypre: Option<String>,
    pub(super) trials: Vec<Trial>,
}

impl Trial {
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
    /// Each of hypre's trials, with our fastest pair that meets the tolerance in its norm, and how many times as
    /// long hypre takes. Set-up is included.
    fn leads(&self) -> impl Iterator<Item = (&Trial, &Trial, f64)> {
        let is_ours = |trial: &Trial| trial.bytes.is_some();
        self.trials.iter().filter(move |trial| !is_ours(trial)).filter_map(move |theirs| {
            let meets = |trial: &Trial| trial.reduction.is_some_and(|found| found <= self.tolerance);
            let rivals =
                self.trials.iter().filter(|ours| is_ours(ours) && ours.courant == theirs.courant && meets(ours));
            let ours = rivals.min_by(|a, b| a.total().total_cmp(&b.total()))?;
            Some((theirs, ours, theirs.total() / ours.total()))
        })
    }

    fn bytes_per_cell(&self, trial: &Trial) -> Option<f64> {
        Some(trial.bytes? / self.cells as f64)
    }

    pub fn json(&self) -> Value {
        let kernel = |kernel: &KernelProfile| {
            let KernelProfile { name, launches, seconds, .. } = kernel;
            json!({"name": name, "launches": launches, "ms": 1e3 * seconds, "gb_per_s": bandwidth(kernel)})
        };
        let pair = |trial: &Trial| {
            json!({
                "courant": trial.courant,
                "solver": trial.solver,
                "preconditioner": trial.preconditioner,
                "iterations": trial.iterations,
                "set_up_ms": 1e3 * trial.set_up,
                "solve_ms": 1e3 * trial.solve,
                "bytes_per_cell": self.bytes_per_cell(trial),
                "euclidean_reduction": trial.reduction,
                "kernels": Value::from_iter(trial.kernels.iter().map(kernel)),
            })
        };
        let lead = |(theirs, ours, ratio): (&Trial, &Trial, f64)| json!({"courant": ours.courant, "theirs": theirs.pair(), "ours": ours.pair(), "ratio": ratio});
        json!({
            "workload": "solver",
            "device": self.device,
            "ranks": self.ranks,
            "cells": self.cells,
            "tolerance": self.tolerance,
            "hypre": self.hypre,
            "pairs": Value::from_iter(self.trials.iter().map(pair)),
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

    pub(super) fn row(&self, trial: &Trial) -> String {
        let Trial { courant, solver, preconditioner, iterations, kernels, .. } = trial;
        let (set_up, solve) = (1e3 * trial.set_up, 1e3 * trial.solve);
        let bytes = self.bytes_per_cell(trial).map_or_else(String::new, |bytes| format!("{bytes:12.0}"));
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
