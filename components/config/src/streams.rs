//! The section `IOStreams`: the streams that are written, and what they have in common with those that are read.

use crate::Result;
use crate::defaults::default_document;
use crate::document::{Document, STREAMS, Scope};
use crate::error::{Problems, both, refuse_all};
use crate::stream_keys::*;
use crate::time::{Time, instant};
use omega_calendar::{Instant, Period};
use omega_keys::Key;
use omega_keys::spelling::{did_you_mean, misspelt};
use omega_physics::Settings;
use omega_streams::{Catalogue, Encoding, Field, NamedPeriod, Precision, Template, Timing, WriteStream};
use std::ops::Range;
use std::path::PathBuf;

/// The most unknown names that are reported for one list of fields.
const MOST_UNKNOWN_FIELDS: usize = 10;

pub struct Streams<'a> {
    pub document: &'a Document,
    pub settings: &'a Settings,
    pub tracers: &'a [String],
    pub time: Time,
    pub catalogue: Catalogue,
    pub is_coupled: bool,
}

impl Streams<'_> {
    /// The fields and groups that `key` lists.
    pub(crate) fn fields(&self, scope: &Scope, key: &Key<Vec<String>>) -> Result<Vec<Field>> {
        let names = scope.get(key)?;
        let is_unknown = |name: &&String| !self.catalogue.names().any(|known| known.eq_ignore_ascii_case(name));
        let refusals = names.iter().filter(is_unknown).take(MOST_UNKNOWN_FIELDS).map(|unknown| {
            let hint = did_you_mean(misspelt(unknown, self.catalogue.names()));
            scope.error(key, format!("{unknown} is no field or group of this run{hint}"))
        });
        self.catalogue.select(&names).or_else(|_| refuse_all(refusals).map(|()| Vec::new()))
    }

    pub(crate) fn window(&self, stream: &Scope) -> Result<Option<Range<Instant>>> {
        if !stream.get(&USE_WINDOW)? {
            // Configs for Omega keep the times of a window that they switch off.
            let has_own_time = stream.get(&FREQUENCY).is_ok_and(|frequency| frequency == Frequency::AtTime);
            let limits = [(!has_own_time).then_some(&WINDOW_START), Some(&WINDOW_END)];
            let idle = limits.into_iter().flatten().find(|key| stream.chooses(key) && !stream.chooses(&USE_WINDOW));
            return idle.map_or(Ok(None), |key| Err(stream.error(key, "it has no effect without UseStartEnd: true")));
        }
        let [start, end] = [&WINDOW_START, &WINDOW_END].map(|key| instant(stream, self.time.calendar, key));
        let (start, end) = both(start, end)?;
        stream.require(start <= end, &WINDOW_END, "that is before the stream's StartTime").map(|()| Some(start..end))
    }

    /// The streams of `IOStreams` that are written, but for those that have `problems`.
    pub fn outputs(&self, problems: &mut Problems, warnings: &mut Vec<String>) -> Vec<WriteStream> {
        let names = self.document.entries(STREAMS).iter().map(|it| &it.0).filter(|name| !is_input(name));
        names.filter_map(|name| problems.take(self.written(name, warnings))?).collect()
    }

    /// One of the streams that are not input, unless it writes nothing.
    fn written(&self, name: &str, warnings: &mut Vec<String>) -> Result<Option<WriteStream>> {
        let stream = self.document.stream(name);
        let frequency = stream.get(&FREQUENCY);
        if let Ok(Frequency::Never) = frequency {
            return Ok(None);
        }
        let (inputs, hint) = (READ_STREAMS.join(", "), did_you_mean(misspelt(name, READ_STREAMS)));
        stream.require(
            stream.get(&MODE)? == Mode::Write,
            &MODE,
            format!("only the streams {inputs} are read{hint}"),
        )?;
        let timing = match frequency {
            Ok(Frequency::Every(unit)) => stream.get(&COUNT).map(|count| Timing::Every(Period { count, unit })),
            Ok(Frequency::OnStartup) => Ok(Timing::OnStartup),
            Ok(Frequency::OnShutdown) => Ok(Timing::OnShutdown),
            Ok(Frequency::AtTime) => instant(&stream, self.time.calendar, &WINDOW_START).map(Timing::At),
            Ok(Frequency::OnDemand) if self.is_coupled => Ok(Timing::OnDemand),
            Ok(Frequency::OnDemand | Frequency::Never) => {
                warnings.push(stream.remark(&FREQUENCY, "only a coupler asks for such a stream, so it is not written"));
                return Ok(None);
            }
            Err(error) => Err(error),
        };
        // Building the stream stops at its first problem, so its independent parts are tried again for the others.
        let output = timing.and_then(|timing| self.output(name, &stream, timing)).map_err(|first| {
            let parts =
                [self.fields(&stream, &CONTENTS).err(), stream.get(&FILENAME).err(), self.window(&stream).err()];
            refuse_all(parts.into_iter().flatten().chain([first])).expect_err("the first is among them")
        })?;
        if output.is_restart && output.encoding.precision == Precision::Single {
            let remark = "a double-precision run will not continue exactly from this restart";
            warnings.push(stream.remark(&PRECISION, remark));
        }
        Ok(Some(output))
    }

    /// The default stream RestartWrite, written on demand only, unless one of the `outputs` can take a restart at any time.
    pub fn spare_restart(&self, outputs: &[WriteStream]) -> Result<Option<WriteStream>> {
        if outputs.iter().any(WriteStream::takes_any_restart) {
            return Ok(None);
        }
        let defaults = default_document();
        let mut spare = self.output(RESTART_OUTPUT, &defaults.stream(RESTART_OUTPUT), Timing::Never)?;
        // The next job looks there, even if this one has the stream switched off.
        let reader = self.document.stream(RESTART);
        if let (Ok(true), Ok(pointer)) = (reader.get(&USE_POINTER), reader.get(&POINTER)) {
            spare.pointer = Some(pointer.into());
        }
        // Only streams of one name may share a pointer.
        if let Some(other) = outputs.iter().find(|other| other.pointer == spare.pointer) {
            spare.name = other.name.clone();
        }
        Ok(Some(spare))
    }

    fn output(&self, name: &str, stream: &Scope, timing: Timing) -> Result<WriteStream> {
        let file_period = match (stream.given(&FILE_COUNT)?, stream.given(&FILE_UNIT)?) {
            (None, None) => None,
            _ => Some(Period { count: stream.get(&FILE_COUNT)?, unit: stream.get(&FILE_UNIT)? }),
        };
        let lists_restart = stream.get(&CONTENTS)?.iter().any(|name| name.eq_ignore_ascii_case("Restart"));
        let (filename, contents) = (Template(stream.get(&FILENAME)?), self.fields(stream, &CONTENTS)?);
        let is_restart = lists_restart || name.eq_ignore_ascii_case(RESTART_OUTPUT);
        let mut output = WriteStream { file_period, is_restart, ..WriteStream::new(name, filename, timing, contents) };
        self.read_output_keys(stream, &mut output)?;
        if is_restart {
            self.catalogue.complete_restart(&mut output.contents);
        }
        if stream.get(&TIME_MEAN)? {
            let period = match timing {
                _ if is_restart => Err("a restart holds the state, not its mean"),
                _ if output.writes_initial_state => Err("so is WriteInitialState, but the initial state has no mean"),
                Timing::Every(period) => Ok(NamedPeriod { period, name: format!("{}{:?}", period.count, period.unit) }),
                _ => Err("a mean needs a period; set FreqUnits to a unit of time"),
            };
            let period = period.map_err(|problem| stream.error(&TIME_MEAN, problem))?;
            output.contents.iter_mut().for_each(|field| *field = field.time_mean(&period));
            output.contents.sort_by(|a, b| a.name().cmp(b.name()));
        }
        Ok(output)
    }

    /// Completes an `output` from the keys that `IOStreams` and `Analysis` have in common.
    pub(crate) fn read_output_keys(&self, stream: &Scope, output: &mut WriteStream) -> Result {
        output.pointer = stream.get(&USE_POINTER)?.then(|| stream.get(&POINTER).map(PathBuf::from)).transpose()?;
        output.if_exists = stream.given(&IF_EXISTS)?.unwrap_or(output.if_exists);
        output.encoding = Encoding { format: stream.get(&FORMAT)?, precision: stream.get(&PRECISION)? };
        output.window = self.window(stream)?;
        output.writes_initial_state = stream.get(&WRITE_INITIAL_STATE)?;
        Ok(())
    }
}
