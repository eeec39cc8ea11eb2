//! Two files, variable by variable and a block at a time.

use super::{Axis, Dataset, Difference, Role, Storage, Variable, WetLayers};
use crate::cf::{Conversion, SAME_TIME, Unit, blocks, indices};
use crate::field::{PROVISIONAL, Source};
use crate::names::mpas_name;
use crate::{Result, fields};
use itertools::{EitherOrBoth, Itertools};
use omega_physics::{FILL, SALINITY, TEMPERATURE};
use std::cmp::Ordering;
use std::ops::Range;

/// How many values of a file are held at once: the first figure, or as many more as take in whole chunks.
const BLOCK: [usize; 2] = [1 << 17, 1 << 24];

/// The fields that may be 0 but for round-off, as in an ocean at rest. Their round-off is taken relative to 1 unit.
const OF_SIZE_ONE: [&str; 8] = [
    "NormalVelocity",
    "NormalBarotropicVelocity",
    "NormalBaroclinicVelocity",
    "VelocityZonal",
    "VelocityMeridional",
    "SshCell",
    TEMPERATURE,
    SALINITY,
];

/// The wet layers of each file's cells, edges or vertices, where they are known.
pub type WetLookup<'a> = &'a dyn Fn(Role) -> [Option<&'a WetLayers>; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    /// If both files give times, and otherwise by position.
    ByTime,
    ByPosition,
}

pub struct FieldDifference {
    /// The variable as file A has it.
    pub variable: Variable,
    /// Whether just one file has it in single precision, to which the other's values were rounded.
    pub is_rounded: bool,
    /// A place is an index along each axis of `variable`.
    pub difference: Difference<Vec<usize>>,
    /// The size that its round-off is relative to, if that is not its own.
    pub scale: f64,
}

impl Variable {
    /// The field that it is, or that it is a statistic or a time mean of.
    fn base_field(&self) -> &str {
        ["_Spatial", "_TimeMean"].iter().fold(&self.name, |name, suffix| name.split(suffix).next().unwrap_or(name))
    }

    /// Whether Omega's values are other than this model's even where the runs agree. Its diagnostics are left over from
    /// inside the step, and its rows of weights keep the places of missing edges.
    pub fn differs_in_omega(&self) -> bool {
        let is_diagnostic = |field: &crate::Field| {
            let is_computed = matches!(field.source, Source::Model(_) | Source::ModelByTracer(_) | Source::Undefined);
            field.name == self.base_field() && is_computed && !field.is_in("State")
        };
        self.name.ends_with(PROVISIONAL)
            || self.name == "WeightsOnEdge"
            || fields::model::fields().iter().any(is_diagnostic)
    }
}

#[derive(Default)]
pub struct Comparison {
    pub fields: Vec<FieldDifference>,
    /// The positions in A and in B of the records that both have.
    pub records: Vec<[usize; 2]>,
    /// The fields that only A has, and those that only B has.
    pub unmatched_fields: [Vec<String>; 2],
    pub unmatched_records: [Vec<usize>; 2],
    /// A message for each variable that both files have, but in forms that cannot be compared.
    pub conflicts: Vec<String>,
    /// Strings, user-defined types and groups.
    pub unread: Vec<String>,
}

impl Comparison {
    /// Compares the variables that are `wanted`.
    pub fn new(
        files: [&Dataset; 2],
        pairing: Pairing,
        water: WetLookup,
        wanted: impl Fn(&Variable) -> bool,
    ) -> Result<Self> {
        let mut comparison = Self::default();
        let time_names = comparison.pair_records(files, pairing)?;
        let [a, mut b] = [0, 1].map(|side| {
            let variables = files[side].variables.iter().filter(|variable| !time_names[side].contains(&variable.name));
            Vec::from_iter(variables.filter(|variable| wanted(variable)))
        });
        for own in &a {
            let is_free = |other: &Variable| a.iter().all(|own| own.name != other.name);
            let respelt =
                || b.iter().position(|other| mpas_name(&other.name) == mpas_name(&own.name) && is_free(other));
            match b.iter().position(|other| other.name == own.name).or_else(respelt) {
                Some(position) => comparison.add(files, [own, b.remove(position)], water)?,
                None => comparison.unmatched_fields[0].push(own.name.clone()),
            }
        }
        comparison.unmatched_fields[1] = b.iter().map(|variable| variable.name.clone()).collect();
        comparison.unread.extend(files.iter().flat_map(|file| file.groups()).map(|group| group + "/"));
        comparison.set_scales();
        Ok(comparison)
    }

    /// The round-off of a statistic is relative to the largest statistic of its field, since a mean may be about 0.
    fn set_scales(&mut self) {
        let statistics =
            self.fields.iter().map(|field| (field.variable.base_field().to_owned(), field.difference.size()));
        let largest = statistics.into_grouping_map().reduce(|largest, _, size| largest.max(size));
        for FieldDifference { variable, scale, .. } in &mut self.fields {
            let own = if variable.name.contains("_Spatial") { largest[variable.base_field()] } else { 0.0 };
            *scale = own.max(f64::from(OF_SIZE_ONE.contains(&variable.base_field())));
        }
    }

    /// Returns the names of the variables that give the times, which are no fields.
    fn pair_records(&mut self, files: [&Dataset; 2], pairing: Pairing) -> Result<[Vec<String>; 2]> {
        // A time without a dimension is compared as a field.
        let timeline = |file: &Dataset| file.length(Role::Time).map_or(Ok(None), |_| file.timeline());
        let timelines = [timeline(files[0])?, timeline(files[1])?];
        let mut times = files.map(|file| Vec::from_iter((0..file.length(Role::Time).unwrap_or(0)).map(|n| n as f64)));
        if let ([Some(a), Some(b)], Pairing::ByTime) = (&timelines, pairing) {
            let offset = a.offset(b);
            self.conflicts.extend(offset.is_none().then(|| "the calendars differ".into()));
            // Some files give a mean the time of its period's middle, and some that of its end.
            times = [a.ends(), b.ends().iter().map(|seconds| seconds + offset.unwrap_or(0.0)).collect()];
        }
        let [a, b] = times.map(|times| times.into_iter().enumerate().sorted_by(|a, b| a.1.total_cmp(&b.1)));
        let order = |&(_, a): &(usize, f64), &(_, b): &(usize, f64)| {
            if (a - SAME_TIME..=a + SAME_TIME).contains(&b) { Ordering::Equal } else { a.total_cmp(&b) }
        };
        for pair in a.merge_join_by(b, order) {
            match pair {
                EitherOrBoth::Both((a, _), (b, _)) => self.records.push([a, b]),
                EitherOrBoth::Left((a, _)) => self.unmatched_records[0].push(a),
                EitherOrBoth::Right((b, _)) => self.unmatched_records[1].push(b),
            }
        }
        // A file with no time dimension, as input may be, stands for one record.
        if matches!(files.map(|file| file.length(Role::Time)), [None, Some(1)] | [Some(1), None]) {
            (self.records, self.unmatched_records) = (vec![[0, 0]], Default::default());
        }
        Ok(timelines.map(|timeline| timeline.map_or(Vec::new(), |timeline| timeline.names)))
    }

    fn add(&mut self, files: [&Dataset; 2], variables: [&Variable; 2], water: WetLookup) -> Result {
        let (name, storages) = (&variables[0].name, variables.map(|variable| variable.storage));
        if storages == [Storage::Other; 2] {
            self.unread.push(name.clone());
            return Ok(());
        }
        let [a, b] = variables.map(|variable| Vec::from_iter(variable.axes.iter().filter(|axis| is_extended(axis))));
        let is_alike = |(a, b): (&&Axis, &&Axis)| {
            a.length == b.length && (a.role == b.role || a.role == Role::Other || b.role == Role::Other)
        };
        let records = match variables.map(|variable| variable.length(Role::Time)) {
            [Some(_), Some(_)] => Some(self.records.clone()),
            [None | Some(1), None | Some(1)] => Some(vec![[0, 0]]),
            _ => None,
        };
        let is_readable = !storages.contains(&Storage::Other);
        let Some(records) = records.filter(|_| is_readable && a.len() == b.len() && a.iter().zip(&b).all(is_alike))
        else {
            let [a, b] = variables.map(|variable| {
                let axes = variable.axes.iter().map(|axis| format!("{} = {}", axis.name, axis.length)).join(", ");
                format!("{:?} ({axes})", variable.storage)
            });
            self.conflicts.push(format!("{name} is {a} in A, but {b} in B"));
            return Ok(());
        };
        let Ok(conversions) = common_unit(variables).map_err(|conflict| self.conflicts.push(conflict)) else {
            return Ok(());
        };

        let is_rounded = storages.contains(&Storage::Single) && storages.contains(&Storage::Double);
        let (shape, mut difference) = (Vec::from_iter(a.iter().map(|axis| 0..axis.length)), Difference::default());
        let chunk_rows = (0..2).filter_map(|side| {
            Some(files[side].chunk(variables[side])?[variables[side].axes.iter().position(is_extended)?])
        });
        let room =
            shape.iter().skip(1).fold(chunk_rows.max().unwrap_or(0), |room, axis| room.saturating_mul(axis.len()));
        let (shape, room, mut values) = (&shape, room.clamp(BLOCK[0], BLOCK[1]), [Vec::new(), Vec::new()]);
        for (records, block) in
            records.iter().flat_map(|records| blocks(shape, room).map(move |block| (records, block)))
        {
            let ranges = [0, 1].map(|side| ranges(variables[side], records[side], &block));
            for (side, values) in values.iter_mut().enumerate() {
                *values = files[side].read(variables[side], &ranges[side])?;
                variables[side].fill_undeclared(values);
                conversions[side].apply(values);
            }
            // To find the water of edges and vertices takes the mesh, which is sought only if it may matter.
            let may_matter =
                |&place: &Role| variables[0].is_of_water() && (place == Role::Cells || values[0] != values[1]);
            if let Some(place) = variables[0].place().filter(may_matter) {
                fill_dry(&mut values, variables[0], &ranges[0], water(place));
            }
            if is_rounded {
                values.iter_mut().flatten().for_each(|value| *value = f64::from(*value as f32));
            }
            let is_single = storages.contains(&Storage::Single);
            difference.add([&values[0], &values[1]], is_single, |position| indices(&ranges[0], position));
        }
        self.fields.push(FieldDifference { variable: variables[0].clone(), is_rounded, difference, scale: 0.0 });
        Ok(())
    }
}

/// The conversions to the model's unit if they are one of its fields, and otherwise to that of A. An error says why they have none.
fn common_unit([a, b]: [&Variable; 2]) -> Result<[Conversion; 2], String> {
    let is_same = a.units == b.units && a.direction() == b.direction();
    let sign = if a.direction().zip(b.direction()).is_some_and(|(a, b)| a != b) { -1.0 } else { 1.0 };
    match a.model_unit() {
        _ if is_same || a.storage == Storage::Integer && a.attribute("scale_factor").is_none() => {
            Ok([Conversion::NONE; 2])
        }
        Some(_) => Ok([
            a.conversion_to_model().map_err(|why| format!("in A, {why}"))?,
            b.conversion_to_model().map_err(|why| format!("in B, {why}"))?,
        ]),
        None if Unit::is_unstated(&a.units) => Ok([Conversion::NONE, Conversion::NONE.times(sign)]),
        None => Ok([Conversion::NONE, b.conversion_to(&a.units).map_err(|why| format!("in B, {why}"))?.times(sign)]),
    }
}

/// Fills the points of a block that are dry in both files. A file whose wet layers are unknown must hold 0 or fill there.
fn fill_dry(values: &mut [Vec<f64>; 2], variable: &Variable, block: &[Range<usize>], wet: [Option<&WetLayers>; 2]) {
    let vertical = variable.vertical();
    let mut inner = variable.axes.iter().zip(block).rev();
    let mut next = |role: Role| inner.next().filter(|(axis, _)| axis.role == role).map(|(_, range)| range.clone());
    let (levels, elements) = (vertical.map_or(Some(0..1), &mut next), variable.place().and_then(next));
    let (Some(levels), Some(elements), true) = (levels, elements, wet != [None; 2]) else { return };
    let [a, b] = values.each_mut().map(|values| values.chunks_mut(levels.len()));
    for ((a, b), element) in a.zip(b).zip(elements.cycle()) {
        for ((a, b), level) in a.iter_mut().zip(b).zip(levels.clone()) {
            let is_dry_in = |side: usize, value: f64| {
                wet[side]
                    .map_or(value == 0.0 || value == FILL || value.is_nan(), |wet| wet.is_dry(element, vertical, level))
            };
            if is_dry_in(0, *a) && is_dry_in(1, *b) {
                (*a, *b) = (FILL, FILL);
            }
        }
    }
}

/// Whether an axis other than time is longer than 1. Only such axes count in a shape, so one layer equals none.
fn is_extended(axis: &Axis) -> bool {
    axis.role != Role::Time && axis.length != 1
}

/// A block of one record, as a range along every axis of `variable`.
fn ranges(variable: &Variable, record: usize, block: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut block = block.iter().cloned();
    let range = |axis: &Axis| match axis.role {
        Role::Time => Some(record..record + 1),
        _ if is_extended(axis) => block.next(),
        _ => Some(0..1),
    };
    variable.axes.iter().filter_map(range).collect()
}
