//! Times a built-in workload in the loop of an ordinary run.

pub mod solver;
mod wrap;

pub(crate) use wrap::wrap;

use crate::{Config, Log, Ranks, Result, Simulation};
use exec_space::{Space, Tally};
use ndarray::Array2;
use omega_decomp::gather_rows;
use omega_physics::{FILL, Input, Quantity};
use serde_json::{Map, Value, json};
use std::hash::Hasher;
use std::num::NonZeroU32;
use std::time::Instant;

/// How many further steps `--profile` takes.
const PROFILED_STEPS: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Workload {
    /// 64 layers and the default physics
    Layered,
    /// As layered, with the split stepper and a step of 30 minutes
    Split,
    /// 96 shallow-water layers and five tracers
    Stacked,
    /// As layered, on 800 cells and 20 layers
    Tiny,
    /// One shallow-water layer
    Single,
}

#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    #[arg(value_enum, default_value_t = Workload::Layered, ignore_case = true)]
    pub workload: Workload,
    /// Cells along each side of the mesh [default: the workload's own]
    #[arg(long, value_name = "N")]
    pub size: Option<NonZeroU32>,
    /// Steps to take; the first is not timed
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(2..))]
    pub steps: u32,
    /// Also time each kernel, in a few further steps
    #[arg(long)]
    pub profile: bool,
    /// On one rank, exchange halos with itself through MPI across the periodic boundary
    #[arg(long)]
    pub halo: bool,
}

impl Workload {
    /// The name, and the config.
    fn source(self) -> (&'static str, &'static str) {
        match self {
            Self::Layered => ("layered", include_str!("../../configs/bench/layered.yml")),
            Self::Split => ("split", include_str!("../../configs/bench/split.yml")),
            Self::Stacked => ("stacked", include_str!("../../configs/bench/stacked.yml")),
            Self::Tiny => ("tiny", include_str!("../../configs/bench/tiny.yml")),
            Self::Single => ("single", include_str!("../../configs/bench/single.yml")),
        }
    }
}

/// The figures of one benchmark, in the order in which they are printed.
#[derive(Clone, Debug)]
pub struct Report(pub Value);

/// Runs the workload, with `overrides` as for [`Config::load`]. It writes no files.
pub fn bench(
    options: &Options,
    overrides: &[String],
    space: impl FnOnce(&mut Log) -> Result<Space>,
    ranks: &Ranks,
    log: &mut Log,
) -> Result<Report> {
    let started = Instant::now();
    let (name, text) = options.workload.source();
    let overrides =
        Vec::from_iter(options.size.map(|size| format!("Case.Size={size}")).into_iter().chain(overrides.to_vec()));
    let mut config = Config::parse(name, text, &overrides)?;
    config.outputs.clear();
    config.wraps_around = options.halo;
    config.stop_after(options.steps);
    let mut simulation = Simulation::on_ranks(&config, space(log)?, ranks, Default::default(), log)?;
    let startup = started.elapsed();
    log.begin(options.steps.into())?;
    simulation.finish(log)?;

    let (cells, layers) = simulation.size();
    let (points, seconds) = ((cells * layers) as f64, simulation.time_per_step().as_secs_f64());
    let first_step = simulation.timers().first_step;
    // Before reading the state and the triad, which both allocate.
    let peak_bytes = ranks.tally(simulation.model().space().peak_bytes() as f64).sum();
    let traffic = simulation.model().traffic();
    let (ranges, hash) = final_state(&mut simulation)?;
    let kernels = options.profile.then(|| profile(&mut simulation, log)).transpose()?;
    // The other ranks are idle meanwhile.
    let triad = ranks.is_root().then(|| simulation.model().space().triad_bandwidth()).transpose()?;
    let mut report = json!({
        "workload": name,
        "device": simulation.device(),
        "cells": cells,
        "layers": layers,
        "steps": options.steps,
        "ms_per_step": 1e3 * seconds,
        "ns_per_cell_layer_step": 1e9 * seconds / points,
        "triad_gb_per_s": triad,
        "bytes_per_cell_layer": peak_bytes / points,
        "startup_s": startup.as_secs_f64(),
        "first_step_s": first_step.as_secs_f64(),
        "state_hash": hash,
        "ranges": ranges,
    });
    if traffic.depth > 0 {
        report["exchanges_per_step"] = json!(traffic.exchanges as f64 / f64::from(options.steps));
        report["messages_per_exchange"] = json!(traffic.messages);
        report["bytes_per_exchange"] = json!(traffic.bytes);
    }
    if let Some((kernels, idle)) = kernels {
        report["idle_percent"] = json!(100.0 * idle);
        report["kernels"] = kernels;
    }
    Ok(Report(report))
}

/// The least and the greatest wet value of each prognostic field, and an FNV-1a hash of all their bits.
fn final_state(simulation: &mut Simulation) -> Result<(Map<String, Value>, String)> {
    let mut fields = vec![
        ("PseudoThickness".to_owned(), Quantity::PseudoThickness),
        ("NormalVelocity".into(), Quantity::NormalVelocity),
    ];
    fields.extend(simulation.tracers().enumerate().map(|(index, name)| (name.to_owned(), Quantity::Tracer(index))));
    let (mut ranges, mut hash) = (Map::new(), fnv::FnvHasher::default());
    for (name, quantity) in fields {
        let mut values = simulation.read(&[quantity])?.remove(0);
        let (mesh, holding) = (&simulation.input().mesh, simulation.holding());
        let ([cells, edges, layers], on_edges) = (holding.shape.extents(), quantity == Quantity::NormalVelocity);
        let (owned, total) =
            if on_edges { (rows(&mesh.edges.points), edges) } else { (rows(&mesh.cells.points), cells) };
        let flat = values.as_slice().expect("the model's arrays are contiguous");
        gather_rows(&holding.ranks, (&owned, total), (flat, layers), |_, slab| -> Result {
            slab.iter().for_each(|value| hash.write(&value.to_le_bytes()));
            Ok(())
        })?;
        if on_edges {
            hide_walls(&mut values, simulation.input());
        }
        let mut wet =
            [Tally::from_iter(values.iter().take(owned.len() * layers).copied().filter(|&value| value != FILL))];
        holding.ranks.merge(&mut wet);
        ranges.insert(name, json!({"min": wet[0].min(), "max": wet[0].max()}));
    }
    Ok((ranges, format!("{:016x}", hash.finish())))
}

fn rows<L: Copy>(points: &omega_mesh::Points<L>) -> Vec<u32> {
    points.global[..points.owned].iter().map(|id| id.index() as u32).collect()
}

fn hide_walls(velocity: &mut Array2<f64>, input: &Input) {
    for ((edge, layer), value) in velocity.indexed_iter_mut() {
        let mut cells = input.mesh.edges.cells[edge].into_iter();
        if !cells.all(|cell| cell.is_some_and(|cell| input.vertical.wet[cell.index()].contains(&layer))) {
            *value = FILL;
        }
    }
}

/// The table of kernels, and the fraction of the time in which none ran.
fn profile(simulation: &mut Simulation, log: &mut Log) -> Result<(Value, f64)> {
    simulation.model().space().start_profile();
    let started = Instant::now();
    (0..PROFILED_STEPS).try_for_each(|_| simulation.advance(log))?;
    let (elapsed, kernels) = (started.elapsed().as_secs_f64(), simulation.model().space().profile());
    let (total, steps) = (kernels.iter().map(|kernel| kernel.seconds).sum::<f64>(), f64::from(PROFILED_STEPS));
    let rows = kernels.iter().map(|kernel| {
        json!({
            "name": kernel.name,
            "launches_per_step": kernel.launches as f64 / steps,
            "ms_per_step": 1e3 * kernel.seconds / steps,
            "percent": 100.0 * kernel.seconds / total,
            "gb_per_s": 1e-9 * kernel.bytes as f64 / kernel.seconds,
        })
    });
    Ok((rows.collect(), 1.0 - total / elapsed))
}

/// The same figures as the JSON, for a person.
impl std::fmt::Display for Report {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        for (key, value) in self.0.as_object().into_iter().flatten() {
            match value {
                Value::String(text) => writeln!(out, "{key:24}{text}")?,
                Value::Object(ranges) => {
                    ranges.iter().try_for_each(|(field, range)| {
                        writeln!(out, "{field:23} {} .. {}", range["min"], range["max"])
                    })?;
                }
                Value::Array(kernels) => {
                    writeln!(out, "\n{:32}{:>10}{:>10}{:>8}{:>10}", "kernel", "launches", "ms/step", "%", "GB/s")?;
                    for kernel in kernels {
                        let [launches, time, share, bandwidth] =
                            ["launches_per_step", "ms_per_step", "percent", "gb_per_s"]
                                .map(|column| kernel[column].as_f64().unwrap_or(f64::NAN));
                        let name = kernel["name"].as_str().unwrap_or_default();
                        writeln!(out, "{name:32}{launches:10}{time:10.3}{share:8.1}{bandwidth:10.1}")?;
                    }
                }
                _ => match value.as_f64().filter(|_| value.is_f64()) {
                    Some(real) => writeln!(out, "{key:24}{real:.3}")?,
                    None => writeln!(out, "{key:24}{value}")?,
                },
            }
        }
        Ok(())
    }
}
