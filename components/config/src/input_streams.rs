//! The streams that are read. Whatever a config says of them is either used or refused.

use crate::document::{Document, STREAMS, Scope};
use crate::error::{both, refuse_all};
use crate::ocean::{Location, Ocean, Source};
use crate::state::{check_tracers, is_listed, require_state};
use crate::stream_keys::*;
use crate::streams::Streams;
use crate::time::{START_TYPE, StartType, instant};
use crate::yaml::Node;
use crate::{Error, Result};
use omega_calendar::Clock;
use omega_keys::AnyKey;
use omega_physics::keys::WIND;
use omega_physics::{RESTORING_TARGET, Settings, needed_forcing};
use omega_streams::{Field, Template};

/// Whether the key of an input stream has the value that it has by default, as it does in `Default.yml`.
pub(crate) fn is_as_default(document: &Document, stream: &str, key: &dyn AnyKey) -> bool {
    let (defaults, path) = (Node::builtin(DEFAULT_STREAMS), format!("{stream}.{}", key.path()));
    match (document.root.at(&format!("{STREAMS}.{path}")), defaults.at(&path)) {
        (Some(given), Some(default)) => key.is_same([&given.written(), &default.written()]),
        (given, _) => given.is_none(),
    }
}

/// To name the file of RestartRead is to ask for it, so the stream's default pointer and window then give way.
pub fn prefer_named_restart(document: &mut Document) {
    let is_named = document.stream(RESTART).chooses(&FILENAME);
    for path in [USE_POINTER.path, USE_WINDOW.path].map(|key| format!("{STREAMS}.{RESTART}.{key}")) {
        if is_named && document.root.at(&path).is_some() && !document.root.chooses(&path) {
            document.root.set(&path, Node::builtin("false"));
        }
    }
}

/// The mesh, the vertical grid and the forcing are read once. So their windows must span the job, and the name of the
/// forcing's file may not change with the time.
pub fn require_whole_job(document: &Document, clock: &Clock) -> Result {
    for stream in [MESH, VERTICAL_GRID, FORCING].map(|name| document.stream(name)) {
        if stream.get(&FREQUENCY)? == Frequency::Never || !stream.get(&USE_WINDOW)? {
            continue;
        }
        let problem =
            |edge, date| format!("the stream is read once and holds throughout, but this job {edge} at {date}");
        let has_begun = instant(&stream, clock.calendar, &WINDOW_START)? <= clock.start;
        stream.require(has_begun, &WINDOW_START, problem("starts", clock.date(0)))?;
        let lasts = instant(&stream, clock.calendar, &WINDOW_END)? > clock.time(clock.steps - 1);
        stream.require(lasts, &WINDOW_END, problem("ends", clock.date(clock.steps)))?;
    }
    let forcing = document.stream(FORCING);
    if forcing.get(&FREQUENCY)? == Frequency::Never || forcing.get(&USE_POINTER)? {
        return Ok(());
    }
    let name = Template(forcing.get(&FILENAME)?);
    let [read, due] = [clock.origin, clock.time(clock.steps - 1)].map(|time| name.expand(clock.calendar, time));
    let problem =
        format!("the forcing is that of {} throughout, and {} would not be read", read.display(), due.display());
    forcing.require(read == due, &FILENAME, problem)
}

/// Whether the input stream of this name takes the field from its file.
fn is_read_by(stream: &str, field: &Field) -> bool {
    match stream {
        MESH => field.is_in("Mesh"),
        VERTICAL_GRID => field.is_in("InitVertCoord"),
        FORCING => field.is_in("Forcing"),
        _ => field.is_in("Restart") || field.is_in("ModeSplit") || field.name() == RESTORING_TARGET,
    }
}

impl Streams<'_> {
    /// The input stream, unless it is absent or `Never`.
    fn enabled(&self, name: &str) -> Result<Option<Scope<'_>>> {
        if self.document.root.at(&format!("{STREAMS}.{name}")).is_none() {
            return Ok(None);
        }
        let stream = self.document.stream(name);
        match stream.get(&FREQUENCY)? {
            Frequency::Never if stream.chooses(&FREQUENCY) || is_as_default(self.document, name, &FILENAME) => Ok(None),
            Frequency::Never => Err(stream.error(&FREQUENCY, "so its Filename would not be read; set it to OnStartup")),
            Frequency::OnStartup => Ok(Some(stream)),
            // The coupler says which of the two it wants.
            Frequency::OnDemand if self.is_coupled && [INITIAL_STATE, RESTART].contains(&name) => Ok(Some(stream)),
            _ => Err(stream.error(&FREQUENCY, "an input stream is read only once, at start-up; set it to OnStartup")),
        }
    }

    /// One of the input streams, unless it is switched off.
    fn source(&self, name: &'static str) -> Result<Option<Source>> {
        let Some(stream) = self.enabled(name)? else { return Ok(None) };
        stream.require(stream.get(&MODE)? == Mode::Read, &MODE, format!("{name} is an input stream"))?;
        let (location, contents) = both(self.location(name), self.fields(&stream, &CONTENTS))?;
        both(self.refuse_unread_contents(name), both(refuse_keys_of_output(&stream), self.window(&stream)))?;
        Ok(Some(Source { name, location, contents }))
    }

    /// A group may have members that are not read.
    fn refuse_unread_contents(&self, name: &str) -> Result {
        let stream = self.document.stream(name);
        refuse_all(stream.get(&CONTENTS)?.into_iter().filter_map(|listed| {
            let fields = self.catalogue.select(std::slice::from_ref(&listed)).unwrap_or_default();
            let reads = |stream: &&str| fields.iter().any(|field| is_read_by(stream, field));
            let hint = READ_STREAMS.into_iter().find(reads).map(|reader| format!("; list it under {reader}"));
            let problem = format!("this stream does not read {listed}{}", hint.unwrap_or_default());
            (!fields.is_empty() && !reads(&name)).then(|| stream.error(&CONTENTS, problem))
        }))
    }

    pub(crate) fn location(&self, name: &str) -> Result<Location> {
        let stream = self.document.stream(name);
        if !stream.get(&USE_POINTER)? {
            return Ok(Location::File(Template(stream.get(&FILENAME)?).expand(self.time.calendar, self.time.origin)));
        }
        self.refuse_file_beside_pointer(name)?;
        Ok(Location::Pointer(stream.get(&POINTER)?.into()))
    }

    /// A reader may repeat the name that the writer of its pointer has.
    fn refuse_file_beside_pointer(&self, name: &str) -> Result {
        let [stream, writer] = [name, RESTART_OUTPUT].map(|name| self.document.stream(name));
        let repeats_writer = stream.given(&FILENAME).ok() == writer.given(&FILENAME).ok();
        let is_fine = !stream.get(&USE_POINTER)? || is_as_default(self.document, name, &FILENAME) || repeats_writer;
        stream.require(is_fine, &FILENAME, "UsePointerFile is true, so this would not be read; keep one of the two")
    }

    /// InitialState for the restoring target alone, if it lists that and the `restart` does not.
    /// The stream may be switched off, since that is one way to ask for a restart.
    fn restoring_target(&self, restart: &Source) -> Result<Option<Source>> {
        let is_target = |field: &Field| field.name() == RESTORING_TARGET;
        let listed = self.fields(&self.document.stream(INITIAL_STATE), &CONTENTS).unwrap_or_default();
        let target = listed.into_iter().find(is_target).filter(|_| !restart.contents.iter().any(is_target));
        let Some(target) = target else { return Ok(None) };
        Ok(Some(Source { name: INITIAL_STATE, location: self.location(INITIAL_STATE)?, contents: vec![target] }))
    }

    fn required(&self, name: &'static str, reason: &str) -> Result<Source> {
        self.source(name)?
            .ok_or_else(|| self.document.stream(name).error(&FREQUENCY, format!("{reason}; set it to OnStartup")))
    }

    /// The ocean of a `case` or of arrays, if the streams agree with it, or else the one that the input streams hold.
    pub fn ocean(&self, case: Option<Ocean>, warnings: &mut Vec<String>) -> Result<Ocean> {
        let Some(ocean) = case else {
            let reason = "every run without a Case needs this stream";
            let grids = both(self.required(MESH, reason), self.required(VERTICAL_GRID, reason));
            let ((mesh, vertical_grid), forcing) = both(grids, self.forcing(warnings))?;
            return Ok(Ocean::Files { mesh, vertical_grid, forcing });
        };
        let (mut errors, mut other) = (Vec::new(), "the Case takes");
        if let Ocean::Arrays(input) = &ocean {
            other = "the arrays take";
            errors.extend(check_tracers(self.document, input, self.tracers).err());
            if input.forcing.wind_stress().is_some() {
                errors.extend(self.check_stress_is_used("in the arrays", warnings).err());
            }
        }
        // The input streams but RestartRead are not read, and may only stand as `Default.yml` has them.
        let problem = format!("{other} the place of this stream, which would not be read; leave out one of the two");
        for name in [MESH, VERTICAL_GRID, INITIAL_STATE, FORCING] {
            let (document, stream) = (self.document, self.document.stream(name));
            let frequency = stream.chooses(&FREQUENCY).then(|| stream.get(&FREQUENCY));
            let is_off = matches!(frequency, Some(Ok(Frequency::Never) | Err(_)));
            let keys: [&dyn AnyKey; 5] = [&FILENAME, &USE_POINTER, &FREQUENCY, &USE_WINDOW, &CONTENTS];
            let key = keys.into_iter().find(|&key| !is_off && !is_as_default(document, name, key));
            errors.extend(key.map(|key| document.blame(&format!("{STREAMS}.{name}.{}", key.path()), &problem).into()));
        }
        refuse_all(errors).map(|()| ocean)
    }

    /// The stream Forcing, if it is read.
    fn forcing(&self, warnings: &mut Vec<String>) -> Result<Option<Source>> {
        let needed = own_forcing(self.settings, self.is_coupled);
        let is_wind = needed.iter().all(|name| omega_physics::WIND_STRESS.contains(name));
        let cause = if is_wind { format!("{} is true", WIND.path) } else { "a term with forcing is on".into() };
        let forcing = match needed.is_empty() {
            true => self.source(FORCING)?,
            false => Some(self.required(FORCING, &format!("{cause}, and needs this stream"))?),
        };
        let (stream, has_all) = (self.document.stream(FORCING), needed.iter().all(|name| is_listed(&forcing, name)));
        stream.require(has_all, &CONTENTS, format!("{cause}, so list {}", needed.join(" and ")))?;
        if forcing.is_some() && needed.is_empty() {
            self.check_stress_is_used("that the stream Forcing reads", warnings)?;
        }
        Ok(forcing)
    }

    /// A stress `of` some source that is not applied is an error, or a warning if the config switches it off itself.
    fn check_stress_is_used(&self, of: &str, warnings: &mut Vec<String>) -> Result {
        let (config, remark) = (self.document.scope(), format!("so the stress {of} has no effect"));
        let is_on = config.given(&WIND)?;
        warnings.extend((is_on == Some(false)).then(|| config.remark(&WIND, &remark)));
        config.require(is_on.is_some(), &WIND, remark + "; set this to true, or to false if that is meant")
    }

    /// The streams InitialState and RestartRead, each if it is read. A built-in case stands in for the first.
    pub fn state(&self, has_case: bool) -> Result<[Option<Source>; 2]> {
        let (initial, restart) = both(self.enabled(INITIAL_STATE), self.enabled(RESTART))?;
        let is_open = |stream: &Scope| Ok(self.window(stream)?.is_none_or(|window| window.contains(&self.time.origin)));
        let is_initial_due = initial.as_ref().map_or(Ok::<_, Error>(false), is_open)?;
        let (reads_initial, reads_restart) = match (self.document.scope().given(&START_TYPE)?, &restart) {
            (Some(StartType::StartUp), _) => (true, false),
            (Some(_), _) => (false, true),
            (None, Some(_)) if !is_initial_due => (false, true),
            // In Omega a window switches RestartRead off, whatever its times, and configs rely on that.
            (None, Some(restart)) if restart.get(&USE_WINDOW)? => {
                let is_chosen =
                    [&WINDOW_START, &FILENAME].iter().any(|&key| !is_as_default(self.document, RESTART, key));
                let problem = "the window holds the start of the run, but beside InitialState any window switches \
                               this stream off; set UseStartEnd to false, or FreqUnits to Never";
                restart.require(!is_chosen || !is_open(restart).unwrap_or(false), &WINDOW_START, problem)?;
                (true, false)
            }
            (None, None) if initial.is_none() && !has_case => {
                let problem = "neither this stream nor RestartRead is read at start-up, so the run has no state";
                return Err(self.document.stream(INITIAL_STATE).error(&FREQUENCY, problem));
            }
            (None, restart) => (true, restart.is_some()),
        };
        if restart.is_some() {
            self.refuse_file_beside_pointer(RESTART)?;
        }
        if let Some(stream) = initial.filter(|_| reads_initial && !is_initial_due) {
            return Err(stream.error(&USE_WINDOW, "the run starts from this stream, but outside its window"));
        }
        let source =
            |is_read: bool, name| is_read.then(|| self.required(name, "the run starts from this stream")).transpose();
        let (mut initial, restart) =
            both(source(reads_initial && !has_case, INITIAL_STATE), source(reads_restart, RESTART))?;
        let lacks_target = initial.is_none() && !has_case && self.settings.sources.restoring.is_some();
        if let Some(restart) = restart.as_ref().filter(|_| lacks_target) {
            initial = self.restoring_target(restart)?;
        }
        let has = |name: &str| has_case || is_listed(&initial, name) || is_listed(&restart, name);
        require_state(self.document, self.settings, self.tracers, restart.as_ref().or(initial.as_ref()), has)?;
        Ok([initial, restart])
    }
}

/// Configs for Omega give an input stream a Precision, which has no bearing on what is read. These keys would have.
fn refuse_keys_of_output(stream: &Scope) -> Result {
    let problem = "it applies only to output; an input stream reads one record of one file, at start-up";
    stream.require(stream.given(&FILE_UNIT)?.is_none(), &FILE_UNIT, problem)?;
    stream.require(stream.given(&FILE_COUNT)?.is_none(), &FILE_COUNT, problem)?;
    let set = [&TIME_MEAN, &WRITE_INITIAL_STATE].into_iter().filter(|key| stream.get(key).is_ok_and(|is_on| is_on));
    refuse_all(set.map(|key| stream.error(key, problem)))
}

/// The names of the forcing that the `settings` need, but for the stress if a coupler brings that.
pub fn own_forcing(settings: &Settings, is_coupled: bool) -> Vec<&'static str> {
    needed_forcing(settings).filter(|name| !is_coupled || !omega_physics::WIND_STRESS.contains(name)).collect()
}
