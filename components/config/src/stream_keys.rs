//! The one declaration of a stream's keys, and the streams of Omega's `Default.yml`.

use crate::kinds::*;
use omega_calendar::Unit;
use omega_keys::spelling::letters;
use omega_keys::*;
use omega_streams::{Format, IfExists, Precision};
use std::num::NonZeroU32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Frequency {
    #[strum(disabled)]
    Every(Unit),
    OnStartup,
    OnShutdown,
    #[strum(serialize = "attime", serialize = "ontime", serialize = "time", serialize = "timeinstant")]
    AtTime,
    OnDemand,
    Never,
}

const EVENTS: &[&str] = &["OnStartup", "OnShutdown", "AtTime", "OnDemand", "Never"];
const FREQUENCIES: Parsed<Frequency> = Parsed("one of ", &[UNITS, EVENTS], |text| {
    letters(text).parse().ok().or(Unit::named(&letters(text)).map(Frequency::Every))
});

const FORMATS: Choice<Format> = Choice(&[
    ("pnetcdf", Format::Cdf5),
    ("default", Format::Cdf5),
    ("netcdf3", Format::Cdf1),
    ("netcdf4", Format::NetCdf4),
    ("netcdf4p", Format::NetCdf4),
    ("hdf5", Format::NetCdf4),
    ("netcdf4c", Format::Compressed),
    ("netcdf4z", Format::Compressed),
    ("hdf5c", Format::Compressed),
]);

keys! { STREAM_KEYS;
    MODE: Mode = "Mode", Choice(&[("read", Mode::Read), ("write", Mode::Write)]), ["write"], "Whether the stream is input or output";
    USE_POINTER: bool = "UsePointerFile", Flag, ["false"], "Read the file's name from PointerFilename, or write it there";
    POINTER: String = "PointerFilename", PATH, [], "The pointer file";
    FILENAME: String = "Filename", TEMPLATE, [], "The file, with $Y, $M, $D, $h, $m, $s, $SimTime or $WallTime for the time";
    FORMAT: Format = "FileFormat", Lacking(FORMATS, &["adios", "adiosc"]), ["pnetcdf"], "The format of new files; input may have any";
    IF_EXISTS: IfExists = "IfExists", Choice(&[("fail", IfExists::Fail), ("replace", IfExists::Replace), ("append", IfExists::Append), ("keep", IfExists::Keep)]), ["fail"], "What a write does to a file that is there; keep renames another run's to NAME.old";
    PRECISION: Precision = "Precision", Choice(&[("double", Precision::Double), ("single", Precision::Single)]), ["double"], "The precision of real fields on output";
    COUNT: NonZeroU32 = "Freq", ANY_COUNT, ["1"], "How many FreqUnits lie between records";
    FREQUENCY: Frequency = "FreqUnits", FREQUENCIES, [], "When the stream is read or written";
    FILE_COUNT: NonZeroU32 = "FileFreq", ANY_COUNT, [], "How many FileFreqUnits each file covers";
    FILE_UNIT: Unit = "FileFreqUnits", UNIT, [], "The unit of FileFreq";
    USE_WINDOW: bool = "UseStartEnd", Flag, ["false"], "Limits the stream to the time from StartTime until before EndTime";
    WINDOW_START: String = "StartTime", INSTANT, [], "The start of that window, and the time of AtTime";
    WINDOW_END: String = "EndTime", INSTANT, [], "The end of that window";
    WRITE_INITIAL_STATE: bool = "WriteInitialState", Flag, ["false"], "Also writes the state before the first step, unless the job continues from a restart";
    TIME_MEAN: bool = "TimeMean", Flag, ["false"], "Writes each field's mean over the steps since the previous record";
    CONTENTS: Vec<String> = "Contents", Names, [], "Fields and groups";
}

pub const MESH: &str = "HorzMeshIn";
pub const VERTICAL_GRID: &str = "InitialVertCoord";
pub const INITIAL_STATE: &str = "InitialState";
pub const FORCING: &str = "Forcing";
pub const RESTART: &str = "RestartRead";
pub const RESTART_OUTPUT: &str = "RestartWrite";
/// No other stream is ever read.
pub const READ_STREAMS: [&str; 5] = [MESH, VERTICAL_GRID, INITIAL_STATE, FORCING, RESTART];

pub fn is_input(stream: &str) -> bool {
    READ_STREAMS.iter().any(|input| input.eq_ignore_ascii_case(stream))
}

/// Omega's default streams, except that none replaces a file, and Highfreq's window ends on a day of every calendar.
pub const DEFAULT_STREAMS: &str = "
HorzMeshIn: {UsePointerFile: false, Filename: OmegaMesh.nc, Mode: read, Precision: double,
  Freq: 1, FreqUnits: OnStartup, UseStartEnd: false, Contents: [HorzMeshIn]}
InitialVertCoord: {UsePointerFile: false, Filename: OmegaMesh.nc, Mode: read, Precision: double,
  Freq: 1, FreqUnits: OnStartup, UseStartEnd: false, Contents: [InitVertCoord]}
InitialState: {UsePointerFile: false, Filename: OmegaMesh.nc, Mode: read, Precision: double,
  Freq: 1, FreqUnits: OnStartup, UseStartEnd: false, Contents: [State, Base]}
Forcing: {UsePointerFile: false, Filename: forcing.nc, Mode: read, Precision: double,
  Freq: 1, FreqUnits: Never, UseStartEnd: false, Contents: [Forcing]}
RestartRead: {UsePointerFile: true, PointerFilename: ocn.pointer, Mode: read, Precision: double,
  Freq: 1, FreqUnits: OnStartup, UseStartEnd: true, StartTime: 0001-01-01_00:00:01, EndTime: 99999-12-31_00:00:00,
  Contents: [Restart]}
RestartWrite: {UsePointerFile: true, PointerFilename: ocn.pointer, Filename: ocn.restart.$Y-$M-$D_$h.$m.$s,
  Mode: write, IfExists: keep, Precision: double, Freq: 6, FreqUnits: months, UseStartEnd: false, Contents: [Restart]}
History: {UsePointerFile: false, Filename: ocn.hist.$Y-$M-$D_$h.$m.$s, Mode: write, IfExists: keep,
  Precision: double, Freq: 1, FreqUnits: months, UseStartEnd: false, Contents: [Tracers, State, SshCell]}
Highfreq: {UsePointerFile: false, Filename: ocn.hifreq.$Y-$M, Mode: write, IfExists: keep, Precision: single,
  Freq: 10, FreqUnits: days, FileFreq: 1, FileFreqUnits: months,
  UseStartEnd: true, StartTime: 0001-06-01_00:00:00, EndTime: 0001-07-30_24:00:00, Contents: [Tracers]}
";
