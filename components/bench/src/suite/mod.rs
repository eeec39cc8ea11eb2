//! Many workloads in one table: those that are compared with Omega, and those that vary one factor at a time.

mod measure;
mod rows;
mod show;

use crate::peer::{Hardware, Peer, compare_with_omega};
use crate::workload::{Benchmark, Overhead};
use exec_space::{Precision, Space};
use omega_config::Ocean;
use omega_driver::{Error, ErrorKind, Ranks, Result, VERSION};
use omega_plot::Format;
use omega_streams::{refuse, refuse_if};
use omega_tools::{CommandLine, print, within};
use serde_json::{Value, json};
use show::Table;
use std::io::Write;
use std::num::NonZeroU16;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

/// What follows the last row of a report.
const JSON_END: &str = "]}\n";

#[derive(Clone, Copy, Debug, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Suite {
    Targets,
    Width,
}

#[derive(Clone, Debug, clap::Args)]
#[group(id = "suite")]
pub struct Options {
    /// Only these rows. A word that is no row's name takes all that start with it, such as layers
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub rows: Vec<String>,
    /// How long each row is timed, though for at least two steps
    #[arg(long, value_name = "S", default_value_t = 0.3, value_parser = within(0.0, f64::MAX))]
    pub seconds: f64,
    /// The most steps that are timed in a row
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub steps: u32,
    /// Cells along each side of every row of targets, and of the base of width [default: their own]
    #[arg(long, value_name = "N")]
    pub size: Option<NonZeroU16>,
    /// Skip the rows that have more cells
    #[arg(long, value_name = "N")]
    pub max_cells: Option<u64>,
    /// Also time each kernel of each row
    #[arg(long)]
    pub profile: bool,
    /// Also time this Omega executable on the same inputs
    #[arg(long, value_name = "PATH")]
    pub peer: Option<PathBuf>,
    /// Print JSON, and the table on standard error
    #[arg(long)]
    pub json: bool,
    /// Draw the table in a .png or .svg, which is replaced
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
    /// Time nothing, but print and draw what --json has saved; may be repeated
    #[arg(long, value_name = "FILE", conflicts_with_all = ["json", "peer", "size", "max_cells", "seconds", "steps"])]
    pub from: Vec<PathBuf>,
}

/// Where and how the rows run.
#[derive(Clone, Copy)]
pub struct Platform<'a> {
    /// Each row has a space of its own.
    pub open: &'a dyn Fn(Precision) -> Result<Space>,
    /// The precision of the rows of `width`. Each row of `targets` has its own.
    pub precision: Precision,
    /// As for [`omega_driver::Config::load`].
    pub overrides: &'a [String],
}

/// Prints each row as it ends. Returns whether all ran without failure, whatever their speed.
pub fn run(suites: &[Suite], options: &Options, platform: Platform, ranks: &Ranks) -> Result<bool> {
    refuse_if!(ranks.count() > 1, CommandLine, "the suites run in one process; time ranks with omega bench WORKLOAD");
    let plot =
        options.plot.as_deref().map(|path| Format::of(path).map_err(|cause| Error::file(path, cause))).transpose()?;
    let reports = if options.from.is_empty() {
        vec![time(suites, options, platform)?]
    } else {
        options.from.iter().map(|path| print_saved(path, suites, options)).collect::<Result<_>>()?
    };
    if let Some((path, format)) = options.plot.as_deref().zip(plot) {
        let picture = show::picture(&reports, suites).ok_or(Error::Usage("no row has a figure to draw".into()))?;
        omega_streams::replace_file(path, &picture.encode(format, None).map_err(|cause| Error::file(path, cause))?)?;
    }
    let has_failed =
        |report: &Value| report["rows"].as_array().into_iter().flatten().any(|row| row["error"].is_string());
    Ok(!options.from.is_empty() || !reports.iter().any(has_failed))
}

fn time(suites: &[Suite], options: &Options, platform: Platform) -> Result<Value> {
    let peer = options.peer.as_deref().map(Peer::at).transpose()?;
    let mut space = (platform.open)(platform.precision)?;
    let (hardware, size) = (Hardware::of(&space), options.size.map(|size| size.get().into()));
    let rows = suites.iter().flat_map(|&suite| {
        let rows = match suite {
            Suite::Targets => rows::targets(hardware, size),
            Suite::Width => rows::width(hardware, size, platform.precision),
        };
        rows.into_iter().map(move |(name, benchmark)| (suite, name, benchmark))
    });
    let rows = select(rows.collect(), &options.rows, |(_, name, _)| name)?;
    // A mistake in --set is reported once, not in every row.
    rows.iter().take(1).try_for_each(|(.., benchmark)| benchmark.config(platform.overrides).map(drop))?;

    let triad = space.triad_bandwidth()?;
    let mut report = json!({"version": VERSION, "device": space.name(), "triad_gb_per_s": triad, "rows": []});
    drop(space);
    let emit = |json: &str, text: &str| {
        if options.json {
            // The JSON matters more than its echo.
            let _ = std::io::stderr().write_all(text.as_bytes());
        }
        print(if options.json { json } else { text })
    };
    emit(&format!("{}\n", report.to_string().trim_end_matches(JSON_END.trim())), &(show::machine(&report) + "\n"))?;
    let fill = |figures: &mut Value, benchmark: &Benchmark| {
        let config = benchmark.config(platform.overrides)?;
        let Ocean::Workload(ocean) = &config.ocean else {
            return Err(config.error("Case.Name", "the suites run only their own oceans"));
        };
        if options.max_cells.is_some_and(|most| ocean.cells() > most as f64) {
            figures["skipped"] = json!("more cells than --max-cells");
            return Ok(());
        }
        let steps = measure::measure(figures, benchmark, platform, options, triad)?;
        if benchmark.overhead == Overhead::None {
            compare_with_omega(figures, &config, benchmark.precision, hardware, peer.as_ref(), steps)?;
        } else if peer.is_some() {
            figures["peer"] = json!("skipped: the peer is timed without output or coupler");
        }
        Ok(())
    };
    let (mut table, mut finished) = (Table::default(), Vec::new());
    for (suite, name, benchmark) in &rows {
        // A row that fails keeps the figures that it has, and the other rows go on.
        let mut figures = json!({"suite": suite, "name": name});
        match catch_unwind(AssertUnwindSafe(|| fill(&mut figures, benchmark))) {
            Ok(Ok(())) => {}
            Ok(Err(error)) if error.kind() == ErrorKind::Memory => figures["skipped"] = json!(error.to_string()),
            Ok(Err(error)) => figures["error"] = json!(error.to_string()),
            Err(_) => figures["error"] = json!("it panicked"),
        }
        let comma = if finished.is_empty() { ' ' } else { ',' };
        if !emit(&format!("{comma}{figures}\n"), &table.lines(&figures))? {
            break;
        }
        finished.push(figures);
    }
    report["rows"] = finished.into();
    emit(JSON_END, "").map(|_| report)
}

/// Prints a saved report, also that of a run that was cut short.
fn print_saved(path: &Path, suites: &[Suite], options: &Options) -> Result<Value> {
    let refusal = |problem: &dyn std::fmt::Display| Error::file(path, problem);
    let text = std::fs::read_to_string(path).map_err(|cause| refusal(&cause))?;
    let parsed = serde_json::from_str(&text).or_else(|cause| serde_json::from_str(&(text + JSON_END)).or(Err(cause)));
    let mut report: Value = parsed.map_err(|cause| refusal(&format!("not JSON: {cause}")))?;
    let rows = report["rows"].as_array().ok_or_else(|| refusal(&"not the report of a suite: it has no rows"))?;
    let rows = rows.iter().filter(|row| suites.iter().any(|suite| row["suite"] == json!(suite)));
    let mut rows = select(rows.cloned().collect(), &options.rows, |row| row["name"].as_str().unwrap_or_default())?;
    let (mut table, mut text) = (Table::default(), show::machine(&report) + "\n");
    for row in &mut rows {
        if !options.profile {
            row["kernels"].take();
        }
        text += &table.lines(row);
    }
    report["rows"] = rows.into();
    print(&text).map(|_| report)
}

fn select<T>(mut rows: Vec<T>, words: &[String], name: impl Fn(&T) -> &str) -> Result<Vec<T>> {
    let names = Vec::from_iter(rows.iter().map(|row| name(row).to_owned()));
    let takes = |word: &String, name: &str| if names.contains(word) { name == word } else { name.starts_with(word) };
    if let Some(word) = words.iter().find(|word| !names.iter().any(|name| takes(word, name))) {
        refuse!(CommandLine, "there is no row {word} here, only {}", names.join(", "));
    }
    rows.retain(|row| words.is_empty() || words.iter().any(|word| takes(word, name(row))));
    Ok(rows)
}
