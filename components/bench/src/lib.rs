//! Times a built-in workload in the loop of an ordinary run.

#![forbid(unsafe_code)]

mod kernels;
mod peer;
mod recorded;
pub mod solver;
pub mod suite;
mod trial;

use exec_space::{Space, Tally};
use kernels::Profile;
use ndarray::Array2;
use omega_decomp::gather_rows;
use omega_driver::{Error, Log, Ranks, Result, Simulation, owned_rows};
use omega_physics::{FILL, Input, Quantity};
use peer::Peer;
use recorded::{Hardware, Yardstick};
use serde_json::{Map, Value, json};
use std::hash::Hasher;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Instant;
use trial::{Trial, years_per_day};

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
    /// Also time this Omega executable on the same inputs
    #[arg(long, value_name = "PATH")]
    pub peer: Option<PathBuf>,
}

impl Workload {
    /// The name, and the config.
    fn source(self) -> (&'static str, &'static str) {
        match self {
            Self::Layered => ("layered", include_str!("../configs/bench/layered.yml")),
            Self::Split => ("split", include_str!("../configs/bench/split.yml")),
            Self::Stacked => ("stacked", include_str!("../configs/bench/stacked.yml")),
            Self::Tiny => ("tiny", include_str!("../configs/bench/tiny.yml")),
            Self::Single => ("single", include_str!("../configs/bench/single.yml")),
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
    if options.peer.is_some() && ranks.count() > 1 {
        return Err(Error::Usage("--peer needs one process; let a script of its own start the peer's ranks".into()));
    }
    let peer = options.peer.as_deref().map(Peer::at).transpose()?;
    let (started, name) = (Instant::now(), options.workload.source().0);
    let mut config = Trial::of(options.workload, options.size.map(|size| size.get() as usize)).config(overrides)?;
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
    });
    report["simulated_years_per_day"] = json!(years_per_day(&simulation, seconds));
    // One rank's triad is not the machine's, so it scales no recorded time.
    let recorded = triad.filter(|_| ranks.count() == 1).and_then(|triad| {
        let space = simulation.model().space();
        recorded::find(&config, space.precision(), Hardware::of(space), triad)
    });
    drop(simulation);
    let timed = peer.map(|peer| peer.time(&config, options.steps - 1)).transpose()?;
    if let Some(Err(lack)) = &timed {
        report["peer"] = json!(format!("skipped: {lack}"));
    }
    if let Some(Yardstick { seconds: theirs, source, .. }) = timed.and_then(|timed| timed.ok()).or(recorded) {
        report["omega_ms_per_step"] = json!(1e3 * theirs);
        report["ratio_to_omega"] = json!(theirs / seconds);
        report["omega_source"] = json!(source);
    }
    if traffic.depth > 0 {
        report["exchanges_per_step"] = json!(traffic.exchanges as f64 / f64::from(options.steps));
        report["messages_per_exchange"] = json!(traffic.messages);
        report["bytes_per_exchange"] = json!(traffic.bytes);
    }
    if let Some(profile) = profile {
        profile.describe(&mut report, points, triad);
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
            if on_edges { (owned_rows(&mesh.edges.points), edges) } else { (owned_rows(&mesh.cells.points), cells) };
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

fn hide_walls(velocity: &mut Array2<f64>, input: &Input) {
    for ((edge, layer), value) in velocity.indexed_iter_mut() {
        if !input.vertical.wet_in_all(input.mesh.edges.cells[edge]).contains(&layer) {
            *value = FILL;
        }
    }
}

fn profile(simulation: &mut Simulation, log: &mut Log) -> Result<Profile> {
    let started = Profile::start(simulation.model().space());
    (0..PROFILED_STEPS).try_for_each(|_| simulation.advance(log))?;
    Profile::since(started, simulation.model().space(), PROFILED_STEPS)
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
                Value::Array(rows) => write!(out, "\n{}", kernels::table(rows))?,
                _ => match value.as_f64().filter(|_| value.is_f64()) {
                    Some(real) => writeln!(out, "{key:24}{real:.3}")?,
                    None => writeln!(out, "{key:24}{value}")?,
                },
            }
        }
        Ok(())
    }
}
