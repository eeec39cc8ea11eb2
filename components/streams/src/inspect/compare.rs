//! Two files, variable by variable and a block at a time.

use super::{Archive, Axis, Difference, Role, Storage, Variable};
use crate::Result;
use crate::field::mpas_name;
use std::ops::Range;

/// How many values of a file are held at once: the first figure, or as many more as take in whole chunks.
const BLOCK: [usize; 2] = [1 << 17, 1 << 24];

/// Records this close, in s, have the same time; Omega uses the same figure when it appends.
const SAME_TIME: f64 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    /// If both files give times, and otherwise by position.
    ByTime,
    ByPosition,
}

pub struct FieldDifference {
    /// As A has it.
    pub variable: Variable,
    /// Whether just one file has it in single precision, to which the other's values were rounded.
    pub is_rounded: bool,
    /// A place is an index along each axis of `variable`.
    pub difference: Difference<Vec<usize>>,
}

#[derive(Default)]
pub struct Comparison {
    pub fields: Vec<FieldDifference>,
    /// The positions in A and in B of the records that both have.
    pub records: Vec<[usize; 2]>,
    /// The fields that only A has, and those that only B has.
    pub lone_fields: [Vec<String>; 2],
    pub lone_records: [Vec<usize>; 2],
    /// What both have, but in forms that cannot be compared.
    pub conflicts: Vec<String>,
    /// Strings, user-defined types and groups.
    pub unread: Vec<String>,
}

impl Comparison {
    /// Of the variables that are `wanted`.
    pub fn new(files: [&Archive; 2], pairing: Pairing, wanted: impl Fn(&Variable) -> bool) -> Result<Self> {
        let mut comparison = Self::default();
        let clocks = comparison.pair_records(files, pairing)?;
        let [a, mut b] = [0, 1].map(|side| {
            let variables =
                files[side].variables.iter().filter(|variable| Some(&variable.name) != clocks[side].as_ref());
            Vec::from_iter(variables.filter(|variable| wanted(variable)))
        });
        for own in &a {
            let is_free = |other: &Variable| a.iter().all(|own| own.name != other.name);
            let respelt =
                || b.iter().position(|other| mpas_name(&other.name) == mpas_name(&own.name) && is_free(other));
            match b.iter().position(|other| other.name == own.name).or_else(respelt) {
                Some(position) => comparison.add(files, [own, b.remove(position)])?,
                None => comparison.lone_fields[0].push(own.name.clone()),
            }
        }
        comparison.lone_fields[1] = b.iter().map(|variable| variable.name.clone()).collect();
        let groups = files.iter().flat_map(|file| file.dataset.file.groups().into_iter().flatten());
        comparison.unread.extend(groups.map(|group| format!("{}/", group.name())));
        Ok(comparison)
    }

    /// Returns the names of the variables that give the times, which are no fields.
    fn pair_records(&mut self, files: [&Archive; 2], pairing: Pairing) -> Result<[Option<String>; 2]> {
        let timelines = [files[0].timeline()?, files[1].timeline()?];
        let mut times = files.map(|file| Vec::from_iter((0..file.length(Role::Time).unwrap_or(0)).map(|n| n as f64)));
        if let ([Some(a), Some(b)], Pairing::ByTime) = (&timelines, pairing) {
            let offset = a.offset(b);
            self.conflicts.extend(offset.is_none().then(|| "the calendars differ".into()));
            times = [a.seconds.clone(), b.seconds.iter().map(|seconds| seconds + offset.unwrap_or(0.0)).collect()];
        }
        let [a, b] = times.map(|times| {
            let mut records = Vec::from_iter(times.into_iter().zip(0..));
            records.sort_by(|a, b| a.0.total_cmp(&b.0));
            records
        });
        let mut b = b.into_iter().peekable();
        for (time, record) in a {
            while let Some((_, earlier)) = b.next_if(|&(other, _)| other < time - SAME_TIME) {
                self.lone_records[1].push(earlier);
            }
            match b.next_if(|&(other, _)| other <= time + SAME_TIME) {
                Some((_, other)) => self.records.push([record, other]),
                None => self.lone_records[0].push(record),
            }
        }
        self.lone_records[1].extend(b.map(|(_, record)| record));
        // A file with no time dimension, as input may be, stands for one record.
        if matches!(files.map(|file| file.length(Role::Time)), [None, Some(1)] | [Some(1), None]) {
            (self.records, self.lone_records) = (vec![[0, 0]], Default::default());
        }
        Ok(timelines.map(|timeline| timeline.map(|timeline| timeline.name)))
    }

    fn add(&mut self, files: [&Archive; 2], variables: [&Variable; 2]) -> Result {
        let (name, storages) = (&variables[0].name, variables.map(|variable| variable.storage));
        if storages == [Storage::Other; 2] {
            self.unread.push(name.clone());
            return Ok(());
        }
        let [a, b] = variables.map(|variable| Vec::from_iter(variable.axes.iter().filter(|axis| is_spread(axis))));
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
                let axes = variable.axes.iter().map(|axis| format!("{} = {}", axis.name, axis.length));
                format!("{:?} ({})", variable.storage, Vec::from_iter(axes).join(", "))
            });
            self.conflicts.push(format!("{name} is {a} in A, but {b} in B"));
            return Ok(());
        };

        let is_rounded = storages.contains(&Storage::Single) && storages.contains(&Storage::Double);
        let (shape, mut difference) = (Vec::from_iter(a.iter().map(|axis| axis.length)), Difference::default());
        let chunk_rows = (0..2).filter_map(|side| {
            files[side].chunk_length(variables[side], variables[side].axes.iter().position(is_spread)?)
        });
        let room =
            shape.iter().skip(1).fold(chunk_rows.max().unwrap_or(0), |room, &length| room.saturating_mul(length));
        let (shape, room, mut values) = (&shape, room.clamp(BLOCK[0], BLOCK[1]), [Vec::new(), Vec::new()]);
        for (records, block) in
            records.iter().flat_map(|records| blocks(shape, room).map(move |block| (records, block)))
        {
            let ranges = [0, 1].map(|side| ranges(variables[side], records[side], &block));
            (0..2).try_for_each(|side| files[side].read_into(variables[side], &ranges[side], &mut values[side]))?;
            if is_rounded {
                values.iter_mut().flatten().for_each(|value| *value = f64::from(*value as f32));
            }
            difference.add(&values[0], &values[1], |position| indices(&ranges[0], position));
        }
        self.fields.push(FieldDifference { variable: variables[0].clone(), is_rounded, difference });
        Ok(())
    }
}

/// Shapes are compared along these axes alone, so one layer is as good as none.
fn is_spread(axis: &Axis) -> bool {
    axis.role != Role::Time && axis.length != 1
}

/// Covers an array, in its order, with blocks of at most `room` values.
fn blocks(shape: &[usize], mut room: usize) -> impl Iterator<Item = Vec<Range<usize>>> {
    let mut sizes = shape.to_vec();
    for size in sizes.iter_mut().rev() {
        *size = room.min(*size).max(1);
        room /= *size;
    }
    let counts = Vec::from_iter(shape.iter().zip(&sizes).map(|(length, &size)| 0..length.div_ceil(size)));
    (0..counts.iter().map(Range::len).fold(1, usize::saturating_mul)).map(move |block| {
        let axes = indices(&counts, block).into_iter().zip(&sizes).zip(shape);
        axes.map(|((index, size), &length)| index * size..length.min((index + 1) * size)).collect()
    })
}

/// Along every axis of `variable`.
fn ranges(variable: &Variable, record: usize, block: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut block = block.iter().cloned();
    let range = |axis: &Axis| match axis.role {
        Role::Time => Some(record..record + 1),
        _ if is_spread(axis) => block.next(),
        _ => Some(0..1),
    };
    variable.axes.iter().filter_map(range).collect()
}

/// Of the value at this position in a block.
fn indices(block: &[Range<usize>], mut position: usize) -> Vec<usize> {
    let mut indices = vec![0; block.len()];
    for (index, range) in indices.iter_mut().zip(block).rev() {
        (*index, position) = (range.start + position % range.len(), position / range.len());
    }
    indices
}
