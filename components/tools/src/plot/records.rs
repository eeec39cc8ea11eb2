//! The records of one or more files in order of time, and the files that are meant if a user names none.

use crate::CommandLine;
use omega_driver::{Error, Result};
use omega_streams::inspect::{Dataset, Role, Timeline};
use omega_streams::refuse_if;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const MIDNIGHT: &str = " 00:00:00";

#[derive(Clone, Copy)]
struct Record {
    file: usize,
    /// The record's position in its file.
    position: usize,
    seconds: f64,
    /// The start and the end, if it is a mean.
    period: Option<[f64; 2]>,
}

pub struct Records {
    paths: Vec<PathBuf>,
    records: Vec<Record>,
    /// The timeline with the earliest origin, if every file gives times.
    timeline: Option<Timeline>,
    /// Whether every record is at midnight.
    is_daily: bool,
    /// Only one file is kept open, since a run may have thousands.
    open: RefCell<Option<(usize, Rc<Dataset>)>>,
}

impl Records {
    pub fn of(paths: Vec<PathBuf>) -> Result<Self> {
        let mut files = Vec::new();
        for path in &paths {
            let file = Dataset::open(path)?;
            // Mesh files often have a time dimension that nothing uses.
            let count = file.variables.iter().find_map(|variable| variable.length(Role::Time)).unwrap_or(1);
            files.push((count, file.timeline()?));
        }
        let timelines: Option<Vec<_>> = files.iter().map(|(_, timeline)| timeline.as_ref()).collect();
        let timeline = timelines.into_iter().flatten().min_by_key(|timeline| timeline.origin.map(|(_, start)| start));
        let mut records = Vec::new();
        for (file, (count, own)) in files.iter().enumerate() {
            let Some((timeline, own)) = timeline.zip(own.as_ref()) else {
                for position in 0..*count {
                    records.push(Record { file, position, seconds: (records.len() + 1) as f64, period: None });
                }
                continue;
            };
            let other_calendar = || Error::file(&paths[file], "the files' calendars differ");
            let offset = timeline.offset(own).ok_or_else(other_calendar)?;
            records.extend(own.seconds.iter().enumerate().map(|(position, seconds)| {
                let period = own.periods.as_ref().map(|periods| periods[position].map(|end| end + offset));
                Record { file, position, seconds: seconds + offset, period }
            }));
        }
        records.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        for [a, b] in records.array_windows().filter(|[a, b]| a.seconds == b.seconds) {
            let (are_apart, [a, b]) = (a.file != b.file, [a, b].map(|record| paths[record.file].display()));
            refuse_if!(are_apart, CommandLine, "{a} and {b} have a time in common; give the files of one stream");
        }
        refuse_if!(records.is_empty(), paths[0], "it has no records yet");
        let is_daily = timeline
            .is_some_and(|timeline| records.iter().all(|record| timeline.describe(record.seconds).ends_with(MIDNIGHT)));
        Ok(Self { timeline: timeline.cloned(), is_daily, paths, records, open: RefCell::default() })
    }

    pub fn count(&self) -> usize {
        self.records.len()
    }

    /// The file that holds a record, and the record's position there.
    pub fn locate(&self, record: usize) -> Result<(Rc<Dataset>, usize)> {
        let Record { file, position, .. } = self.records[record];
        let dataset = match self.open.take() {
            Some((open, dataset)) if open == file => dataset,
            _ => Dataset::open(&self.paths[file])?.into(),
        };
        self.open.replace(Some((file, dataset.clone())));
        Ok((dataset, position))
    }

    /// Finds a record by its number or by a date. A date takes the mean whose period holds it, or else the nearest record.
    pub fn find(&self, when: &str) -> Result<usize> {
        let (count, refusal) = (self.count(), |problem: String| Error::Usage(format!("--time {when}: {problem}")));
        if let Ok(number) = when.parse::<isize>() {
            let record = if number < 0 { count.checked_add_signed(number) } else { (number as usize).checked_sub(1) };
            let record = record.filter(|&record| record < count);
            return record.ok_or_else(|| refusal(format!("the records are 1 to {count}")));
        }
        let origin = self.timeline.as_ref().and_then(|timeline| timeline.origin);
        let (calendar, origin) =
            origin.ok_or_else(|| refusal("the file has no dates; give a record's number".into()))?;
        let seconds = (calendar.parse(when).map_err(|problem| refusal(problem.to_string()))? - origin).seconds();
        let distance = |record: &usize| match self.records[*record] {
            Record { period: Some([start, end]), .. } if (start..end).contains(&seconds) => -1.0,
            Record { period: Some([start, end]), .. } => (start - seconds).max(seconds - end),
            Record { seconds: own, .. } => (own - seconds).abs(),
        };
        Ok((0..count).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0))
    }

    /// The record's time in words, or nothing for a lone record with no time.
    pub fn describe(&self, record: usize) -> String {
        match (&self.timeline, self.records[record]) {
            (Some(times), Record { period: Some(period), .. }) => format!("Mean of {}", times.describe_period(period)),
            (Some(times), Record { seconds, .. }) if self.is_daily => times.describe(seconds).replace(MIDNIGHT, ""),
            (Some(times), Record { seconds, .. }) => times.describe(seconds),
            (None, _) if self.count() > 1 => format!("Record {}", record + 1),
            (None, _) => String::new(),
        }
    }

    /// The label of a time axis, and each record's place on it.
    pub fn axis(&self) -> (String, Vec<f64>) {
        let times = self.records.iter().map(|record| record.seconds);
        let Some(timeline) = &self.timeline else { return ("Record".into(), times.collect()) };
        let last = self.records[self.count() - 1].seconds;
        let units = [("days", 86400.0), ("hours", 3600.0), ("minutes", 60.0)];
        let (unit, length) = units.into_iter().find(|(_, length)| last >= 3.0 * length).unwrap_or(("s", 1.0));
        let since = timeline.date(0.0).map(|date| format!(" since {date:#}").replace(MIDNIGHT, ""));
        (format!("Time{} ({unit})", since.unwrap_or_default()), times.map(|seconds| seconds / length).collect())
    }
}

/// The newest output in a folder: fields before statistics, and those before restarts and input. With it come
/// the files whose names differ from its name in their date alone.
pub fn newest_output(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = Path::new(".").join(folder).read_dir().map_err(|cause| Error::file(folder, cause))?;
    let mut files = Vec::from_iter(entries.flatten().filter_map(|entry| {
        let (name, modified) = (entry.file_name(), entry.path().metadata().ok()?.modified().ok()?);
        let is_aside = name.to_string_lossy().starts_with('.') || name.to_string_lossy().contains(".old");
        (!is_aside).then(|| (modified, PathBuf::from(name)))
    }));
    files.sort();
    let mut best: Option<(u8, &PathBuf)> = None;
    for (_, path) in files.iter().rev() {
        let Some(rank) = Dataset::open(&folder.join(path)).ok().and_then(|file| rank(&file)) else { continue };
        best = best.filter(|&(best, _)| best <= rank).or(Some((rank, path)));
        if rank == 0 {
            break;
        }
    }
    let (_, newest) = best.ok_or_else(|| Error::Usage("no model output is in the folder; name a file".into()))?;
    let pattern = |path: &Path| path.to_string_lossy().replace(|letter: char| letter.is_ascii_digit(), "0");
    // What precedes the year is part of the stream's name, digits too.
    let stream = |path: &Path| Some((path.to_str()?.get(..pattern(path).find("0000")?)?.to_owned(), pattern(path)));
    let is_taken = |path: &PathBuf| path == newest || stream(path).is_some() && stream(path) == stream(newest);
    Ok(files.iter().map(|(_, path)| path.clone()).filter(is_taken).map(|name| folder.join(name)).collect())
}

/// The file of the lowest rank is the likeliest to be meant.
fn rank(file: &Dataset) -> Option<u8> {
    let changing =
        || file.variables.iter().filter(|variable| variable.length(Role::Time).is_some_and(|count| count > 0));
    let has_fields = changing().any(|variable| variable.place().is_some());
    match file.is_output() {
        true if file.is_restart() => Some(3),
        true if has_fields => Some(0),
        true if changing().count() > 1 => Some(2),
        _ if has_fields && file.timeline().is_ok_and(|timeline| timeline.is_some()) => Some(1),
        _ if file.variable("PseudoThickness").is_some() => Some(4),
        _ => file.length(Role::Cells).map(|_| 5),
    }
}
