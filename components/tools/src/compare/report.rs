//! A comparison as a table, or as JSON.

use super::Options;
use omega_driver::places::{describe_place, place};
use omega_mesh::Surface;
use omega_physics::FILL;
use omega_streams::inspect::{Comparison, FieldDifference, Norms, Role, Storage, Timeline};
use serde_json::{Map, Value, json};
use std::collections::HashMap;

const SIDES: [&str; 2] = ["A", "B"];

/// A longer list is cut short in the table.
const LISTED: usize = 8;

pub struct Report<'a> {
    pub options: &'a Options,
    pub comparison: &'a Comparison,
    /// The diagnostics of Omega.
    pub passed_over: Vec<String>,
    pub is_same: bool,
    pub timelines: [Option<Timeline>; 2],
    pub surface: Option<Surface>,
    /// The positions of the cells, the edges and the vertices, if a field on them differs.
    pub points: HashMap<Role, Vec<[f64; 3]>>,
}

/// Where a field differs most.
struct Mismatch {
    /// What each index counts, and the index from 1.
    indices: Vec<(String, usize)>,
    time: Option<String>,
    place: Option<(Surface, [f64; 2])>,
    values: [f64; 2],
}

impl<'a> Report<'a> {
    fn time(&self, side: usize, record: usize) -> Option<String> {
        let timeline = self.timelines[side].as_ref()?;
        let period = timeline.periods.as_ref().and_then(|periods| periods.get(record));
        let instant = timeline.describe(*timeline.seconds.get(record)?);
        Some(period.map_or(instant, |&period| timeline.describe_period(period)))
    }

    fn worst(&self, field: &FieldDifference) -> Option<Mismatch> {
        let (indices, values) = field.difference.worst.as_ref()?;
        let axes = || field.variable.axes.iter().zip(indices.iter().copied());
        let named = axes().filter(|(axis, _)| axis.role != Role::Other || axis.length > 1).map(|(axis, index)| {
            (if axis.role == Role::Other { &axis.name } else { axis.role.noun() }.to_owned(), index + 1)
        });
        let point = axes().find_map(|(axis, index)| self.points.get(&axis.role)?.get(index));
        Some(Mismatch {
            indices: named.collect(),
            time: axes().find(|(axis, _)| axis.role == Role::Time).and_then(|(_, record)| self.time(0, record)),
            place: self.surface.zip(point).map(|(surface, &point)| (surface, place(surface, point))),
            values: *values,
        })
    }

    fn status(&self, field: &FieldDifference) -> &'static str {
        match &field.difference {
            _ if !self.options.passes(field) => "different",
            difference if difference.unequal > 0 => "close",
            difference if difference.compared > 0 => "identical",
            _ => "no values",
        }
    }

    pub fn json(&self) -> Value {
        let Comparison { fields, records, unmatched_fields, unmatched_records, conflicts, unread } = self.comparison;
        let norms = |Norms { l1, l2, linf }| json!({"l1": number(l1), "l2": number(l2), "linf": number(linf)});
        let worst = |Mismatch { indices, time, place, values: [a, b] }| {
            let mut worst = Map::from_iter(indices.into_iter().map(|(noun, index)| (noun, index.into())));
            worst.extend(time.map(|time| ("time".into(), time.into())));
            if let Some((surface, place)) = place {
                let is_plane = matches!(surface, Surface::Plane { .. });
                let names = if is_plane { ["x_km", "y_km"] } else { ["longitude", "latitude"] };
                worst.extend(names.map(String::from).into_iter().zip(place.map(Value::from)));
            }
            worst.extend([("a".into(), number(a)), ("b".into(), number(b))]);
            worst
        };
        let field = |field: &FieldDifference| {
            let difference = &field.difference;
            json!({
                "name": field.variable.name,
                "status": self.status(field),
                "rounded_to_single": field.is_rounded,
                "compared": difference.compared,
                "unequal": difference.unequal,
                "unlike": difference.unlike,
                "shared_non_finite": difference.shared_non_finite,
                "absolute": norms(difference.absolute()),
                "relative": norms(difference.relative()),
                "worst": self.worst(field).map(worst),
            })
        };
        let unmatched = |side: usize| json!({"fields": unmatched_fields[side], "records": Vec::from_iter(unmatched_records[side].iter().map(|n| n + 1))});
        json!({
            "same": self.is_same,
            "records": records.len(),
            "fields": Vec::from_iter(fields.iter().map(field)),
            "only_in_a": unmatched(0),
            "only_in_b": unmatched(1),
            "conflicts": conflicts,
            "unread": unread,
            "passed_over": self.passed_over,
        })
    }

    pub fn text(&self) -> String {
        let Comparison { fields, records, unmatched_fields, unmatched_records, conflicts, unread } = self.comparison;
        let mut lines = self.table();
        let mut note = |label: &str, names: Vec<String>| match names.len() {
            0 => {}
            1..=LISTED => lines.push(format!("{label}: {}", names.join(", "))),
            count => lines.push(format!("{label}: {} and {} more", names[..LISTED].join(", "), count - LISTED)),
        };
        let names = |test: &dyn Fn(&FieldDifference) -> bool| {
            Vec::from_iter(fields.iter().filter(|field| test(field)).map(|field| field.variable.name.clone()))
        };
        note("Identical", names(&|field| self.status(field) == "identical"));
        note("With no values to compare", names(&|field| self.status(field) == "no values"));
        note("With NaN or infinity in both", names(&|field| field.difference.shared_non_finite > 0));
        note("Compared in single precision", names(&|field| field.is_rounded));
        note("Passed over, as Omega does not compute them from the state that it writes", self.passed_over.clone());
        note("Not read", unread.clone());
        for (side, name) in SIDES.iter().enumerate() {
            let record = |&record: &usize| self.time(side, record).unwrap_or_else(|| (record + 1).to_string());
            note(&format!("Fields only in {name}"), unmatched_fields[side].clone());
            note(&format!("Records only in {name}"), unmatched_records[side].iter().map(record).collect());
        }
        lines.extend(conflicts.iter().map(|conflict| format!("Not comparable: {conflict}")));
        let verdict = match fields.iter().any(|field| field.difference.unequal > 0) {
            _ if !self.is_same => "Different",
            true => "The same within the tolerance",
            false => "The same",
        };
        let (all, failed) = (fields.len(), fields.iter().filter(|field| !self.options.passes(field)).count());
        let (records, values) = (records.len(), fields.iter().map(|field| field.difference.compared).sum::<u64>());
        lines.push(format!(
            "{verdict}. Fields compared: {all}, of which {failed} differ; records: {records}; values: {values}\n"
        ));
        lines.join("\n")
    }

    /// The table of the fields that are not identical.
    fn table(&self) -> Vec<String> {
        let rows = Vec::from_iter(self.comparison.fields.iter().filter_map(|field| Some((field, self.worst(field)?))));
        let Some(width) = rows.iter().map(|(field, _)| field.variable.name.len().max(5)).max() else {
            return Vec::new();
        };
        let row = |name: &str, status: &str, cells: [String; 6]| {
            format!("{name:width$}  {status:9}{}", cells.map(|cell| format!("{cell:>11}")).concat())
        };
        let mut lines = vec![row("Field", "", ["L1", "L2", "Linf", "Rel. L1", "Rel. L2", "Rel. Linf"].map(Into::into))];
        for (field, Mismatch { indices, time, place, values }) in rows {
            let (difference, a, r) = (&field.difference, field.difference.absolute(), field.difference.relative());
            let norms = [a.l1, a.l2, a.linf, r.l1, r.l2, r.linf].map(|norm| format!("{norm:.2e}"));
            lines.push(row(&field.variable.name, self.status(field), norms));
            let is_single = field.is_rounded || field.variable.storage == Storage::Single;
            let [a, b] = values.map(|value| match value {
                FILL => "fill".into(),
                _ if is_single => format!("{:?}", value as f32),
                _ => format!("{value:?}"),
            });
            let what = match difference.unlike {
                0 => format!("{} of {} values differ; at worst", difference.unequal, difference.compared),
                unlike => format!("{unlike} values are missing or not finite in just one file; first"),
            };
            let indices = Vec::from_iter(indices.iter().map(|(noun, index)| format!("{noun} {index}"))).join(", ");
            let place = place.map(|(surface, place)| describe_place(surface, place));
            let whereabouts = String::from_iter(time.iter().chain(&place).map(|words| format!("; {words}")));
            lines.push(format!("    {what} {a} against {b}\n    at {indices}{whereabouts}"));
        }
        lines.push(String::new());
        lines
    }
}

/// JSON has no number that is not finite.
fn number(value: f64) -> Value {
    match value {
        FILL => "fill".into(),
        _ if value.is_finite() => value.into(),
        _ => value.to_string().into(),
    }
}
