//! The rows as text and as a picture. Both come from the JSON, so a saved report gives the same.

use super::Suite;
use crate::kernels;
use omega_plot::{Bar, Picture, Title, bars};
use serde_json::{Value, json};

/// The title, the key and the width of each column.
const COLUMNS: [(&str, &str, usize); 10] = [
    ("cells", "cells", 8),
    ("layers", "layers", 7),
    ("ms/step", "ms_per_step", 10),
    ("ns/wet", "ns_per_wet_point_step", 8),
    ("SYPD", "simulated_years_per_day", 9),
    ("bytes", "bytes_per_wet_point_step", 8),
    ("% triad", "triad_percent", 9),
    ("memory", "bytes_per_cell_layer", 8),
    ("start, s", "startup_s", 10),
    ("ratio", "ratio_to_omega", 7),
];

/// The text of a table's cell. A real number has at least three significant digits.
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
    suite: Value,
    source: Value,
}

impl Table {
    pub fn lines(&mut self, row: &Value) -> String {
        let mut text = String::new();
        if std::mem::replace(&mut self.suite, row["suite"].clone()) != self.suite {
            let titles = COLUMNS.map(|(title, _, width)| format!("{title:>width$}"));
            text += &format!("\n{:29}{}\n", cell(&self.suite), titles.concat());
        }
        text += &format!("{:29}", cell(&row["name"]));
        if row["ms_per_step"].is_number() {
            text.extend(COLUMNS.map(|(_, key, width)| format!(" {:>1$}", cell(&row[key]), width - 1)));
        }
        let mut notes = Vec::new();
        let source = &row["omega_source"];
        if source.is_string() && std::mem::replace(&mut self.source, source.clone()) != *source {
            notes.push(format!("Omega: {}", cell(source)));
        }
        let remarks = [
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
            self.suite = Value::Null;
        }
        text
    }
}

/// A panel for each suite in each report, if any row has the figure that its suite draws.
pub fn picture(reports: &[Value], suites: &[Suite]) -> Option<Picture> {
    let panel = |(suite, report): (Suite, &Value)| {
        let (heading, label, key, unit) = match suite {
            Suite::Targets => ("Against Omega", "Omega's time over this model's", "ratio_to_omega", "×"),
            Suite::Width => ("One factor at a time", "Memory bandwidth, in % of the triad", "triad_percent", "%"),
        };
        let bar = |row: &Value| {
            let note = format!("{}{unit}, {} ns", cell(&row[key]), cell(&row["ns_per_wet_point_step"]));
            Some(Bar { label: cell(&row["name"]), value: row[key].as_f64()?, note })
        };
        let rows = report["rows"].as_array()?.iter().filter(|row| row["suite"] == json!(suite));
        let rows = Vec::from_iter(rows.filter_map(bar));
        (!rows.is_empty()).then(|| bars(Title::new(heading, machine(report)), label, &rows))
    };
    let pairs = suites.iter().flat_map(|&suite| reports.iter().map(move |report| (suite, report)));
    let panels = Vec::from_iter(pairs.filter_map(panel));
    (!panels.is_empty()).then(|| Picture::grid(panels, 1))
}
