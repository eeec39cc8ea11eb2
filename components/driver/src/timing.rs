//! The timing files: `omega.timing.N` for one rank, and `omega.summary` over all.

use crate::{Config, Ranks, Result};
use exec_space::KernelProfile;
use itertools::Itertools;
use omega_streams::replace_run_file;
use std::path::{Path, PathBuf};
use std::time::Duration;

const SUMMARY: &str = "omega.summary";
/// The level from which each kernel is timed.
pub const KERNEL_LEVEL: u32 = 2;

fn file_of(rank: usize) -> PathBuf {
    format!("omega.timing.{rank}").into()
}

/// The timing files of all ranks.
pub fn files(config: &Config, ranks: &Ranks) -> impl Iterator<Item = PathBuf> {
    (0..if config.times_all_ranks { ranks.count() } else { 1 }).map(file_of).chain([SUMMARY.into()])
}

/// Each of the `phases` is a timer's level, its name and its time. Collective.
pub fn write(config: &Config, phases: &[(u32, &str, Duration)], kernels: &[KernelProfile], ranks: &Ranks) -> Result {
    let (run, shown) = (&config.run_name(), phases.iter().filter(|(level, ..)| *level <= config.timing_level));
    let phases =
        Vec::from_iter(shown.map(|&(level, name, time)| ("  ".repeat(level as usize) + name, time.as_secs_f64())));
    let kernel_times = Vec::from_iter(kernels.iter().map(|kernel| (kernel.name.to_owned(), kernel.seconds)));
    let (all_phases, all_kernels) = (ranks.share(phases.clone()), ranks.share(kernel_times));
    if ranks.is_root() || config.times_all_ranks {
        replace_run_file(run, &file_of(ranks.rank()), own_tables(&phases, kernels))?;
    }
    if ranks.is_root() {
        let tables = spread_table("Timer", &all_phases) + &spread_table("Kernel", &all_kernels);
        let text = format!("Wall-clock seconds on {} rank(s)\n{tables}", ranks.count());
        replace_run_file(run, Path::new(SUMMARY), text)?;
    }
    Ok(())
}

fn own_tables(phases: &[(String, f64)], kernels: &[KernelProfile]) -> String {
    let mut text = format!("{:28}{:>14}\n", "Timer", "seconds");
    text.extend(phases.iter().map(|(name, seconds)| format!("{name:28}{seconds:14.6}\n")));
    if !kernels.is_empty() {
        text += &format!("\n{:28}{:>14}{:>12}{:>8}{:>10}\n", "Kernel", "seconds", "launches", "%", "GB/s");
    }
    let total: f64 = kernels.iter().map(|kernel| kernel.seconds).sum();
    text.extend(kernels.iter().map(|&KernelProfile { name, launches, seconds, bytes }| {
        let (share, bandwidth) = (100.0 * seconds / total, 1e-9 * bytes as f64 / seconds);
        format!("{name:28}{seconds:14.6}{launches:12}{share:8.1}{bandwidth:10.1}\n")
    }));
    text
}

/// Each timer's mean, least and greatest time over the ranks, in the root's order. One that a rank lacks counts as 0.
fn spread_table(title: &str, by_rank: &[Vec<(String, f64)>]) -> String {
    let heading = format!("\n{title:28}{:>14}{:>14}{:>14}{:>14}\n", "mean", "min", "max", "slowest rank");
    let lines = by_rank.iter().flatten().map(|(name, _)| name).unique().map(|name| {
        let times = by_rank.iter().map(|own| own.iter().rfind(|it| it.0 == *name).map_or(0.0, |it| it.1)).collect_vec();
        let slowest = (0..times.len()).max_by(|&a, &b| times[a].total_cmp(&times[b])).unwrap_or(0);
        let least = times.iter().copied().fold(f64::INFINITY, f64::min);
        let mean = times.iter().sum::<f64>() / times.len() as f64;
        format!("{name:28}{mean:14.6}{least:14.6}{:14.6}{slowest:14}\n", times[slowest])
    });
    by_rank.iter().any(|own| !own.is_empty()).then_some(heading).into_iter().chain(lines).collect()
}
