//! Times a built-in workload in the loop of an ordinary run.

use crate::kernels::{self, PROFILED_STEPS, Profile};
use crate::peer::{Hardware, Peer, compare_with_omega};
use crate::workload::{Benchmark, Workload, years_per_day};
use exec_space::{Space, Tally};
use omega_decomp::gather_rows;
use omega_driver::{Log, Ranks, Result, Simulation};
use omega_physics::{FILL, Quantity};
use omega_streams::refuse;
use omega_tools::CommandLine;
use serde_json::{Map, Value, json};
use std::hash::Hasher;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Instant;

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
    /// Also time this Omega executable on the same inputs
    #[arg(long, value_name = "PATH")]
    pub peer: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

/// Runs the workload, with `overrides` as for [`omega_driver::Config::load`]. It writes no files, and returns the report.
pub fn bench(
    options: &Options,
    overrides: &[String],
    space: impl FnOnce(&mut Log) -> Result<Space>,
    ranks: &Ranks,
    log: &mut Log,
) -> Result<String> {
    if options.peer.is_some() && ranks.count() > 1 {
        refuse!(CommandLine, "--peer needs one process; let a script of its own start the peer's ranks");
    }
    let peer = options.peer.as_deref().map(Peer::at).transpose()?;
    let (started, name) = (Instant::now(), options.workload.source().0);
    let mut config = Benchmark::of(options.workload, options.size.map(|size| size.get() as usize)).config(overrides)?;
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
    let traffic = simulation.model().space().traffic();
    let (ranges, hash) = final_state(&mut simulation)?;
    let profile = options.profile.then(|| profile(&mut simulation, log)).transpose()?;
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
        "simulated_years_per_day": years_per_day(&simulation, seconds),
    });
    let space = simulation.model().space();
    let (precision, hardware) = (space.precision(), Hardware::of(space));
    drop(simulation);
    if ranks.count() == 1 {
        compare_with_omega(&mut report, &config, precision, hardware, peer.as_ref(), options.steps - 1)?;
    }
    if traffic.exchanges > 0 {
        report["exchanges_per_step"] = json!(traffic.exchanges as f64 / f64::from(options.steps));
        report["messages_per_exchange"] = json!(traffic.messages as f64 / traffic.exchanges as f64);
        report["bytes_per_exchange"] = json!(traffic.bytes / traffic.exchanges);
    }
    if let Some(profile) = profile {
        profile.describe(&mut report, points, triad);
    }
    Ok(if options.json { format!("{report:#}\n") } else { text(&report) })
}

/// The least and the greatest wet value of each prognostic field, and an FNV-1a hash of all their bits.
fn final_state(simulation: &mut Simulation) -> Result<(Map<String, Value>, String)> {
    let (mut ranges, mut hash) = (Map::new(), fnv::FnvHasher::default());
    for (name, quantity) in simulation.prognostic_fields() {
        let values = simulation.read(&[quantity])?.remove(0);
        let (input, decomposition, layers) = (simulation.input(), simulation.decomposition(), values.ncols());
        let (owned, total) = simulation.owned_rows(quantity);
        let flat = values.as_slice().expect("the model's arrays are contiguous");
        gather_rows(&decomposition.ranks, (&owned, total), (flat, layers), |_, slab| -> Result {
            slab.iter().for_each(|value| hash.write(&value.to_le_bytes()));
            Ok(())
        })?;
        // The velocity at a wall is 0, and not the fill value.
        let is_wall = |(edge, layer): (usize, usize)| {
            quantity == Quantity::NormalVelocity
                && !input.vertical.wet_in_all(input.mesh.edges.cells[edge]).contains(&layer)
        };
        let points = values.indexed_iter().take(owned.len() * layers);
        let mut wet =
            [Tally::from_iter(points.filter(|&(at, &value)| value != FILL && !is_wall(at)).map(|(_, &value)| value))];
        decomposition.ranks.merge(&mut wet);
        ranges.insert(name, json!({"min": wet[0].min(), "max": wet[0].max()}));
    }
    Ok((ranges, format!("{:016x}", hash.finish())))
}

fn profile(simulation: &mut Simulation, log: &mut Log) -> Result<Profile> {
    let started = Profile::start(simulation.model().space());
    (0..PROFILED_STEPS).try_for_each(|_| simulation.advance(log))?;
    Profile::since(started, simulation.model().space(), PROFILED_STEPS)
}

/// The same figures as the JSON, for a person.
fn text(report: &Value) -> String {
    let range = |(field, range): (&String, &Value)| format!("{field:23} {} .. {}\n", range["min"], range["max"]);
    let lines = report.as_object().into_iter().flatten().map(|(key, value)| match value {
        Value::String(text) => format!("{key:24}{text}\n"),
        Value::Object(ranges) => ranges.iter().map(range).collect(),
        Value::Array(rows) => format!("\n{}", kernels::table(rows)),
        _ if value.is_f64() => format!("{key:24}{:.3}\n", value.as_f64().unwrap_or_default()),
        _ => format!("{key:24}{value}\n"),
    });
    lines.collect()
}
