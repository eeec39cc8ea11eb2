//! The rows as text and as a picture. Both come from the JSON, so a saved report gives the same.

use super::Suite;
use super::judge::WIDEST_GAP;
use crate::kernels;
use omega_plot::{Bar, Picture, Title, bars};
use serde_json::Value;

/// The title, the key and the width of each column.
fn columns(suite: Suite) -> [(&'static str, &'static str, usize); 9] {
    let (step, years) = (("ms/step", "ms_per_step", 10), ("SYPD", "simulated_years_per_day", 9));
    let (bytes, triad) = (("bytes", "bytes_per_wet_point_step", 8), ("% triad", "triad_percent", 9));
    match suite {
        Suite::Targets => [
            ("ours", "value", 8),
            ("unit", "unit", 6),
            ("Omega", "reference", 8),
            ("ratio", "ratio", 7),
            ("target", "target", 8),
            step,
            years,
            bytes,
            triad,
        ],
        Suite::Width => [
            ("cells", "cells", 8),
            ("layers", "layers", 7),
            step,
            ("ns/wet", "ns_per_wet_point_step", 8),
            bytes,
            triad,
            years,
            ("ratio", "ratio_to_omega", 7),
            ("gap", "gap", 7),
        ],
    }
}

/// A real has at least three digits.
fn cell(value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::String(text), _) => text.clone(),
        (_, Some(real)) if value.is_f64() => {
            format!("{real:.*}", (2.0 - real.abs().log10().floor()).clamp(0.0, 5.0) as usize)
        }
        (_, Some(_)) => value.to_string(),
        _ => "-".into(),
    }
}

pub fn machine(report: &Value) -> String {
    format!("{}, triad {} GB/s", cell(&report["device"]), cell(&report["triad_gb_per_s"]))
}

/// Starts a table where the suite changes, and names the source of Omega's times where that does.
#[derive(Default)]
pub struct Table {
    suite: Option<Suite>,
    source: Value,
}

impl Table {
    pub fn lines(&mut self, suite: Suite, row: &Value) -> String {
        let (mut text, columns) = (String::new(), columns(suite));
        if self.suite.replace(suite) != Some(suite) {
            let titles = columns.map(|(title, _, width)| format!("{title:>width$}"));
            text += &format!("\n{:29}{}\n", suite.name(), titles.concat());
        }
        text += &format!("{:29}", cell(&row["name"]));
        if row["ms_per_step"].is_number() {
            text.extend(columns.map(|(_, key, width)| format!(" {:>1$}", cell(&row[key]), width - 1)));
        }
        let mut notes = Vec::new();
        if row["met"] == false {
            notes.push(if suite == Suite::Width { format!("ABOVE {WIDEST_GAP}") } else { "MISSED".into() });
        }
        let source = &row["omega_source"];
        if source.is_string() && std::mem::replace(&mut self.source, source.clone()) != *source {
            notes.push(format!("Omega: {}", cell(source)));
        }
        let remarks = [
            ("against ", "reference_is", ""),
            ("", "convecting_percent", "% convecting"),
            ("", "sheared_percent", "% sheared"),
            ("peer ", "peer", ""),
            ("skipped: ", "skipped", ""),
            ("FAILED: ", "error", ""),
        ];
        let present = remarks.iter().filter(|(_, key, _)| !row[key].is_null());
        notes.extend(present.map(|(before, key, after)| format!("{before}{}{after}", cell(&row[key]))));
        text = format!("{text}  {}", notes.join("; ")).trim_end().to_owned() + "\n";
        if let Some(rows) = row["kernels"].as_array() {
            text.extend(kernels::table(rows).lines().map(|line| format!("    {line}\n")));
            text += &format!("    idle {}%\n\n", cell(&row["idle_percent"]));
            self.suite = None;
        }
        text
    }
}

/// A panel for each suite in each report, if any has a ratio or a gap.
pub fn picture(reports: &[Value], suites: &[Suite]) -> Option<Picture> {
    let panel = |(suite, report): (Suite, &Value)| {
        let rows = report["rows"].as_array()?.iter().filter(|row| Suite::of(row) == Some(suite));
        let rows = Vec::from_iter(rows.filter_map(|row| bar(suite, row)));
        let (heading, label) = match suite {
            Suite::Targets => ("Against Omega", "Omega's figure over ours; a line marks the target"),
            Suite::Width => ("Away from the benchmark", "Cost over what is allowed; a line marks the limit"),
        };
        (!rows.is_empty()).then(|| bars(Title::new(heading, machine(report)), label, &rows))
    };
    let pairs = suites.iter().flat_map(|&suite| reports.iter().map(move |report| (suite, report)));
    let panels = Vec::from_iter(pairs.filter_map(panel));
    (!panels.is_empty()).then(|| Picture::grid(panels, 1))
}

fn bar(suite: Suite, row: &Value) -> Option<Bar> {
    let (key, mark, figure) = match suite {
        Suite::Targets => {
            let mark = row["reference"].as_f64().zip(row["target"].as_f64()).map(|(theirs, target)| theirs / target);
            let versus = row["reference_is"].as_str().map(|other| format!(", against {other}")).unwrap_or_default();
            ("ratio", mark, format!("{} {}{versus}", cell(&row["value"]), cell(&row["unit"])))
        }
        Suite::Width => ("gap", Some(WIDEST_GAP), format!("{} ns", cell(&row["ns_per_wet_point_step"]))),
    };
    let note = format!("{}×, {figure}", cell(&row[key]));
    Some(Bar { label: cell(&row["name"]), value: row[key].as_f64()?, mark, note, stands_out: row["met"] == false })
}
