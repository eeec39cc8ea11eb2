//! The log file, and what of it reaches the terminal.

use crate::{Error, Ranks, Result};
use indicatif::{ProgressBar, ProgressStyle};
use omega_calendar::{Date, Interval};
use omega_streams::numbered;
use std::fmt::Display;
use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// Lines are held back until [`Self::begin`], so that a run that is refused leaves an earlier log whole.
pub struct Log {
    /// `None` if there is to be no file.
    path: Option<PathBuf>,
    file: Option<File>,
    /// The position of the file among the [`numbered`] names of the path.
    number: usize,
    buffered: String,
    has_terminal: bool,
    progress: ProgressBar,
}

/// How every log starts.
const FIRST_WORDS: &str = "[info] ";
/// The last line of a job that has reached its stop time, which scripts look for.
pub(crate) const COMPLETED: &str = "OMEGA successfully completed";

/// The path of the log that this process began last, and the name that its file has. The failure of another rank is
/// reported through a second [`Log`], which must not take the first for another job's.
static BEGUN: Mutex<Option<(PathBuf, PathBuf)>> = Mutex::new(None);

impl Log {
    /// Writes to `path`, if there is one, and shows warnings on standard error.
    pub fn new(path: Option<PathBuf>) -> Self {
        let buffered = entry("info", crate::VERSION);
        Self { path, file: None, number: 0, buffered, has_terminal: true, progress: ProgressBar::hidden() }
    }

    /// One rank's log. `tasks` says which ranks keep one, as Omega's `OMEGA_LOG_TASKS` does: `master`, `*`, or a
    /// list such as `0,2,4-7`. Where several do, each has its rank in the file's name. The root alone has the terminal.
    pub fn of_rank(path: Option<PathBuf>, tasks: &str, ranks: &Ranks) -> Result<Self> {
        let bad =
            || Error::Usage(format!("OMEGA_LOG_TASKS is \"{tasks}\", but must be master, * or ranks such as 0,2,4-7"));
        let span = |item: &str| match item.trim().to_ascii_lowercase().as_str() {
            "" | "m" | "master" => Some(0..=0),
            "*" => Some(0..=usize::MAX),
            item => {
                let (first, last) = item.split_once('-').unwrap_or((item, item));
                Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
            }
        };
        let spans: Vec<_> = tasks.split(',').map(span).collect::<Option<_>>().ok_or_else(bad)?;
        let logs = |rank: &usize| spans.iter().any(|span| span.contains(rank));
        let several = (0..ranks.count()).filter(logs).count() > 1;
        let path = path.filter(|_| logs(&ranks.rank())).map(|path| {
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("_{}", ranks.rank()));
            path.extension().into_iter().for_each(|extension| name.extend([".".as_ref(), extension]));
            if several { path.with_file_name(name) } else { path }
        });
        Ok(Self { has_terminal: ranks.is_root(), ..Self::new(path) })
    }

    pub fn silent() -> Self {
        Self { has_terminal: false, ..Self::new(None) }
    }

    /// The log's path, unless it has none or goes to a device or a pipe, such as `/dev/stdout`.
    pub(crate) fn file_path(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| !path.exists() || path.is_file() || path.is_dir())
    }

    /// Empties the file and starts to write it. If another job is writing that, the log takes the name `NAME.2` or the
    /// like. If standard error is a terminal, it gets a bar for the `steps`.
    pub fn begin(&mut self, steps: u64) -> Result {
        if let Some(path) = self.path.clone() {
            let create = || {
                path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
                let (number, mut file) = match self.file_path() {
                    Some(path) => open_unshared(path).and_then(|opened| opened.1.set_len(0).map(|()| opened))?,
                    None => (0, File::create(&path)?),
                };
                file.write_all(self.buffered.as_bytes()).map(|()| (number, Some(file)))
            };
            // A log that begins again must not take its own lock for another job's.
            self.release();
            (self.number, self.file) = create().map_err(|cause| cannot_write(&path, cause))?;
            let name = self.numbered_alike(&path);
            if self.number > 0 {
                let (path, name) = (path.display(), name.display());
                self.note(format_args!("another job is writing {path}, so this log is {name}"))?;
            }
            BEGUN.lock().into_iter().for_each(|mut begun| *begun = Some((path.clone(), name.clone())));
        }
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} steps, {eta} left");
        if self.has_terminal {
            self.progress = ProgressBar::new(steps).with_style(style.expect("the template is valid"));
        }
        Ok(())
    }

    /// The name for a file that goes with the log: `NAME.2` if the log has had to take such a name.
    pub(crate) fn numbered_alike(&self, path: &Path) -> PathBuf {
        numbered(path).nth(self.number).expect("the numbers have no end")
    }

    /// Lets the next job have the file.
    pub(crate) fn release(&self) {
        self.file.iter().for_each(|file| _ = file.unlock());
    }

    #[track_caller]
    fn line(&mut self, level: &str, text: impl Display) -> Result {
        let Some(path) = &self.path else { return Ok(()) };
        let lines = entry(level, text);
        match &mut self.file {
            Some(file) => file.write_all(lines.as_bytes()).map_err(|cause| cannot_write(path, cause))?,
            None => self.buffered += &lines,
        }
        Ok(())
    }

    #[track_caller]
    pub fn info(&mut self, text: impl Display) -> Result {
        self.line("info", text)
    }

    /// As [`Self::info`], and on the terminal too.
    #[track_caller]
    pub fn note(&mut self, text: impl Display) -> Result {
        self.show("note", &text);
        self.line("info", text)
    }

    #[track_caller]
    pub fn warn(&mut self, text: impl Display) -> Result {
        self.show("warning", &text);
        self.line("warning", text)
    }

    /// Records the end of a step, counted from 1.
    #[track_caller]
    pub(crate) fn step(&mut self, step: u64, date: Date) -> Result {
        if !self.progress.is_hidden() {
            self.progress.set_message(date.to_string());
            self.progress.set_position(step);
        }
        let Date { year, month, day, hour, minute, second } = date;
        let (whole, rest) = second.split(Interval::SECOND);
        let fraction = (rest * 10_000).split(Interval::SECOND).0;
        self.info(format_args!(
            "ocnRun: Time step {} complete, clock time: {year:04}-{month:02}-{day:02}-{hour:02}:{minute:02}:{whole:02}.{fraction:04}",
            step - 1
        ))
    }

    /// For a job that finds its run finished: adds the line [`COMPLETED`] to the earlier log, unless it ends so.
    pub(crate) fn confirm_completion(&mut self) -> Result {
        self.info(COMPLETED)?;
        let is_complete = |log: Vec<u8>| log.trim_ascii_end().ends_with(COMPLETED.as_bytes());
        match self.file_path() {
            Some(path) if std::fs::read(path).is_ok_and(is_complete) => Ok(()),
            Some(path) if path.exists() => open_unshared(path)
                .and_then(|(_, file)| append_to_log(file, &self.buffered))
                .map_err(|cause| cannot_write(path, cause)),
            _ => self.begin(0),
        }
    }

    pub(crate) fn end_progress(&self) {
        self.progress.finish_and_clear();
    }

    /// Reports why the run has ended, on standard error and as far as possible in the file.
    #[track_caller]
    pub fn fail(mut self, error: &str) {
        self.end_progress();
        self.has_terminal = true;
        self.show("error", &error);
        // Standard error has the cause, and a failure to log it has nowhere else to go.
        let _ = self.line("critical", error);
        if let (Some(path), None) = (self.file_path(), &self.file) {
            let begun = BEGUN.lock().ok().and_then(|begun| begun.clone()).filter(|(begun, _)| begun == path);
            let file = begun.map_or_else(|| open_unshared(path).map(|(_, file)| file), |(_, name)| open(&name));
            let _ = file.and_then(|file| append_to_log(file, &self.buffered));
        }
    }

    fn show(&self, level: &str, text: &impl Display) {
        // In one write, which a launcher's own messages cannot cut. Unlike `eprintln!`, it survives a closed pipe.
        let lines = String::from_iter(text.to_string().lines().map(|line| format!("{level}: {line}\n")));
        if self.has_terminal {
            self.progress.suspend(|| drop(std::io::stderr().write_all(lines.as_bytes())));
        }
    }
}

/// `[level] [file:line] text` for each line of the text, as in Omega's logs.
#[track_caller]
fn entry(level: &str, text: impl Display) -> String {
    let caller = Location::caller();
    let (file, number) = (Path::new(caller.file()).file_name().unwrap_or_default().display(), caller.line());
    text.to_string().lines().map(|line| format!("[{level}] [{file}:{number}] {line}\n")).collect()
}

fn cannot_write(path: &Path, cause: std::io::Error) -> Error {
    Error::file(path, format!("cannot write the log: {cause}"))
}

fn open(path: &Path) -> std::io::Result<File> {
    File::options().read(true).append(true).create(true).open(path)
}

fn is_log_or_empty(file: &File) -> bool {
    let mut start = Vec::new();
    let length = file.take(FIRST_WORDS.len() as u64).read_to_end(&mut start);
    length.is_ok_and(|length| length == 0 || start == FIRST_WORDS.as_bytes())
}

/// Opens and locks the first of the [`numbered`] names of the log that no other job is writing, and returns its position.
/// A further name must be free or a log's.
fn open_unshared(path: &Path) -> std::io::Result<(usize, File)> {
    for (number, name) in numbered(path).enumerate() {
        let file = open(&name)?;
        let is_in_use = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        if !is_in_use && (number == 0 || is_log_or_empty(&open(&name)?)) {
            return Ok((number, file));
        }
    }
    unreachable!("the numbers have no end")
}

/// Leaves a file alone unless it is empty or a log: the run may have been refused for naming an input as its log.
fn append_to_log(mut file: File, text: &str) -> std::io::Result<()> {
    if is_log_or_empty(&file) { file.write_all(text.as_bytes()) } else { Ok(()) }
}
