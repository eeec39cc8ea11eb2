//! Compares the built-in cases with exact solutions and published figures, and any machine with the serial CPU.

mod case_run;
mod columns;
mod convergence;
mod metric;
mod planar;
mod sphere;
mod stratified;
mod two_columns;
mod verifier;

use crate::init::catalogue::{Completions, position};
use crate::output::{print, unused_name};
use metric::{Criterion, Metric};
use omega_driver::{Error, Ranks, Result, Space};
use omega_plot::{Format, Picture};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::Instant;
use verifier::Conservation::{self, PerRun, PerStep, Unchecked};
use verifier::{Study, Verifier};

/// The exit status if a criterion is missed.
const NOT_MET: u8 = 1;

const EXAMPLES: &str = "\
Examples:
  omega verify --quick                    Every case at coarse resolutions, in seconds
  omega verify --device gpu               Every case at full resolution
  omega verify ekman geostrophic --json
  mpiexec -n 4 omega verify --quick       Do four ranks give the bits of one core?

The exit status is 0 if every criterion is met, 1 if one is missed, and 3 if the cases cannot be run.";

/// Each study is named after the config that it runs. The cheap ones come first.
const STUDIES: [(&str, Study, Conservation); 16] = [
    ("two_columns", two_columns::pressure_force, Unchecked),
    ("ekman", columns::ekman, PerStep),
    ("inertial", columns::inertial, PerStep),
    ("vmix_stable", columns::wind_mixing, PerStep),
    ("vmix_unstable", columns::convection, PerStep),
    ("baroclinic_channel", stratified::channel, PerRun),
    ("overflow", stratified::overflow, PerRun),
    ("seamount", stratified::seamount, PerRun),
    ("manufactured_solution", planar::manufactured, Unchecked),
    ("merry_go_round", planar::merry_go_round, PerRun),
    ("barotropic_gyre", planar::munk, PerRun),
    ("geostrophic", sphere::geostrophic, PerRun),
    ("cosine_bell", sphere::cosine_bell, PerRun),
    ("rotation_2d", sphere::rotation, PerRun),
    ("nondivergent_2d", sphere::nondivergent, PerRun),
    ("divergent_2d", sphere::divergent, PerRun),
];

#[derive(Clone, Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Cases of `omega init`, other than global_ocean [default: all]
    #[arg(value_name = "CASE", value_parser = Completions(STUDIES.map(|(name, ..)| name).into()), hide_possible_values = true)]
    pub cases: Vec<String>,
    /// Take coarse resolutions, with the criteria that hold for them
    #[arg(long)]
    pub quick: bool,
    /// Print JSON, and not a Markdown table
    #[arg(long)]
    pub json: bool,
    /// The folder for CASE.png, where they replace earlier ones [default: verify, or verify-2 if that exists, and so on]
    #[arg(long, value_name = "FOLDER")]
    pub plots: Option<PathBuf>,
    /// Draw nothing
    #[arg(long, conflicts_with = "plots")]
    pub no_plots: bool,
}

/// Prints each case's rows as it ends, and returns the rest of the report with the exit status. `overrides` go to
/// every run. Collective.
pub fn verify(options: &Options, overrides: &[String], space: Space, ranks: &Ranks) -> Result<(String, u8)> {
    let names = STUDIES.map(|(name, ..)| name);
    let chosen: Vec<_> = options.cases.iter().map(|case| position(case, &names)).collect::<Result<_>>()?;
    let chosen = if chosen.is_empty() { Vec::from_iter(0..STUDIES.len()) } else { chosen };
    let folder = options.plots.clone().unwrap_or_else(|| unused_name("verify", ""));
    let folder = (ranks.is_root() && !options.no_plots).then_some(folder);
    if let Some(folder) = &folder {
        // It is refused now, and not after the first case, if it cannot be written.
        omega_streams::FileRegistry::default().write(&folder.join("ekman.png"), "omega verify")?;
    }
    let others = if ranks.count() > 1 { format!("{} ranks, the first on ", ranks.count()) } else { String::new() };
    let device = others + &space.name();
    let show = |text: &str| {
        if ranks.is_root() && !options.json {
            // A pipe that has closed is no reason to stop; the closing line reports any other failure.
            let _ = print(text);
        }
    };

    let (started, mut metrics, mut seconds) = (Instant::now(), Vec::new(), serde_json::Map::new());
    let mut verifier = Verifier::new(space, ranks, overrides, options.quick, folder.is_some());
    for (name, study, conservation) in chosen.into_iter().map(|position| STUDIES[position]) {
        let begun = Instant::now();
        let (found, panels) = verifier.study(name, study, conservation)?;
        show(&if metrics.is_empty() { metric::heading() } else { String::new() });
        found.iter().for_each(|metric| show(&metric.row()));
        metrics.extend(found);
        if let Some(folder) = folder.as_ref().filter(|_| !panels.is_empty()) {
            let (path, columns) = (folder.join(format!("{name}.png")), if panels.len() % 3 == 0 { 3 } else { 2 });
            let bytes = Picture::grid(panels, columns).encode(Format::Png, None);
            omega_streams::replace_file(&path, bytes.map_err(|cause| cannot_write(&path, cause))?)?;
        }
        seconds.insert(name.into(), json!(begun.elapsed().as_secs_f64()));
    }
    let Verifier { runs, differing, .. } = verifier;
    let measure = format!("Runs, of {runs}, without the serial CPU's bits");
    metrics.push(Metric::new("all", measure, differing as f64, Criterion::AtMost(0.0)));
    show(&metrics[metrics.len() - 1].row());

    let missed = metrics.iter().filter(|metric| metric.is_met() == Some(false)).count();
    let report = if options.json {
        let report = json!({
            "device": device, "quick": options.quick, "passed": missed == 0, "same_bits": differing == 0,
            "findings": Value::from_iter(metrics.iter().map(Metric::json)), "seconds": seconds,
            "plots": folder.map(|folder| folder.display().to_string()),
        });
        format!("{report:#}\n")
    } else {
        let criteria = metrics.iter().filter_map(Metric::is_met).count();
        let verdict = match missed {
            0 => format!("All {criteria} criteria are met"),
            _ => format!("{missed} of {criteria} criteria FAIL"),
        };
        let plots =
            folder.filter(|folder| folder.exists()).map(|folder| format!(" The plots are in {}.", folder.display()));
        format!("\n{verdict}, in {:.0} s on {device}.{}\n", started.elapsed().as_secs_f64(), plots.unwrap_or_default())
    };
    Ok((report, if ranks.any(missed > 0) { NOT_MET } else { 0 }))
}

fn cannot_write(path: &Path, cause: std::io::Error) -> Error {
    Error::file(path, format!("cannot write: {cause}"))
}
