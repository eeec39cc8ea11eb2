//! A run directory with a small ocean in it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{fs, iter};
use tempfile::TempDir;

pub const OMEGA: &str = env!("CARGO_BIN_EXE_omega");

/// Six steps, with a record after every second one and a restart at the end.
pub const CONFIG: &str = "\
Omega:
  TimeIntegration:
    TimeStepper: RungeKutta4
    TimeStep: 0000_00:00:30
    StopTime: 0001-01-01_00:03:00
  Tendencies:
    ViscDel2: 1.0e3
  IOStreams:
    History:
      Filename: history.nc
      IfExists: append
      Freq: 1
      FreqUnits: minutes
      Contents: [State, Tracers, SshCell]
    RestartWrite:
      Filename: restart.nc
      IfExists: replace
      FreqUnits: OnShutdown
";

/// Takes the input for a restart, which may hold what no initial state may.
pub const AS_RESTART: [&str; 2] = [
    "IOStreams.RestartRead={UsePointerFile: false, Filename: OmegaMesh.nc, FreqUnits: OnStartup}",
    "TimeIntegration.StartType=Hybrid",
];

/// Ends a job after its first step, with a restart.
pub const ONE_STEP: &str = "TimeIntegration.WallClockLimit=0.000001";

const CELLS: usize = 6 * 6;
const LAYERS: usize = 20;
/// One history record: thickness, two tracers and the velocity on three edges; pressure and height; the time.
const RECORD_BYTES: usize = 8 * (CELLS * (6 * LAYERS + 2) + 1);

/// The mesh, the vertical grid and the state in one file, as the program writes them for a built-in case.
static INPUT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = Folder(TempDir::new().unwrap());
    let config = "Omega:
      Case: {Name: tiny, Size: 6}
      TimeIntegration: {TimeStep: 30, RunDuration: 30}
      IOStreams:
        Input:
          Filename: input.nc
          FreqUnits: OnShutdown
          Contents: [Mesh, BottomGeomDepth, RefPseudoThickness, State, Tracers]";
    folder.write("omega.yml", config);
    folder.run(&[]);
    folder.read("input.nc")
});

/// The bits of every variable of every NetCDF file, by the names of both.
pub type Contents = BTreeMap<[String; 2], Vec<u64>>;

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("omega.yml", CONFIG);
        folder.write("OmegaMesh.nc", &*INPUT);
        folder
    }

    /// A folder in which the config has been run.
    pub fn after(settings: &[&str]) -> Self {
        let folder = Self::new();
        folder.run(settings);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// Replaces the last occurrence of some bytes in a file.
    pub fn patch(&self, name: &str, old: &[u8], new: &[u8]) {
        let mut bytes = self.read(name);
        let start = bytes.windows(old.len()).rposition(|window| window == old).expect("the bytes are in the file");
        bytes.splice(start..start + old.len(), new.iter().copied());
        self.write(name, bytes);
    }

    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.0.path()).unwrap().map(Result::unwrap);
        let contents = |entry: fs::DirEntry| {
            (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap_or_default())
        };
        entries.map(contents).collect()
    }

    /// The sorted names of the files here and in the folders below.
    pub fn names(&self) -> Vec<String> {
        let (mut names, mut folders) = (Vec::new(), vec![self.0.path().to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                match path.is_dir() {
                    true => folders.push(path),
                    false => names.push(path.strip_prefix(self.0.path()).unwrap().display().to_string()),
                }
            }
        }
        names.sort();
        names
    }

    /// Temporary files are left out.
    pub fn contents(&self) -> Contents {
        let is_netcdf = |name: &String| matches!(self.read(name).first_chunk(), Some(b"CDF" | b"\x89HD"));
        let mut contents = BTreeMap::new();
        for name in self.names().into_iter().filter(|name| !name.contains(".omega-") && is_netcdf(name)) {
            // This refuses a file that is cut short, and keeps HDF5 on this thread from printing what it handles itself.
            omega_streams::config_of(&self.path(&name)).unwrap();
            for variable in netcdf::open(self.path(&name)).unwrap().variables() {
                let bits = variable.get_values::<f64, _>(..).unwrap().into_iter().map(f64::to_bits).collect();
                contents.insert([name.clone(), variable.name()], bits);
            }
        }
        contents
    }

    /// Sets a field of the input in all layers of a cell, which counts from 1.
    pub fn plant(&self, field: &str, cell: usize, value: f64) {
        let mut file = netcdf::append(self.path("OmegaMesh.nc")).unwrap();
        file.variable_mut(field).unwrap().put_values(&[value; LAYERS], (0, cell - 1, ..)).unwrap();
    }

    /// The records of a history file. They end a CDF-5 file, whose bytes 4 to 11 count them.
    pub fn records(&self, name: &str) -> Vec<Vec<u8>> {
        let bytes = self.read(name);
        let count = u64::from_be_bytes(bytes[4..12].try_into().unwrap()) as usize;
        bytes[bytes.len() - count * RECORD_BYTES..].chunks(RECORD_BYTES).map(<[u8]>::to_vec).collect()
    }

    /// The variable `time`, which ends each record.
    pub fn times(&self, name: &str) -> Vec<f64> {
        self.records(name).iter().map(|record| f64::from_be_bytes(*record.last_chunk().unwrap())).collect()
    }

    /// The steps in a log that may still be growing, or not have begun.
    pub fn steps_logged(&self, name: &str) -> usize {
        fs::read_to_string(self.path(name)).unwrap_or_default().matches("Time step").count()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("OMEGA_DEVICE", "cpu")
            .env("OMEGA_THREADS", "1")
            .env_remove("OMEGA_LOG_FILE");
        command
    }

    /// `omega run`, with `--set` before each of the settings.
    pub fn omega(&self, settings: &[&str]) -> Command {
        self.with_settings("run", settings)
    }

    /// `omega check`, likewise.
    pub fn check(&self, settings: &[&str]) -> Command {
        self.with_settings("check", settings)
    }

    fn with_settings(&self, verb: &str, settings: &[&str]) -> Command {
        let mut command = self.command(OMEGA);
        command.args(iter::once(verb).chain(settings.iter().flat_map(|setting| ["--set", setting])));
        command
    }

    /// Returns the warnings.
    pub fn run(&self, settings: &[&str]) -> String {
        stderr(&finish(&mut self.omega(settings), 0))
    }

    /// Checks that the run is refused and changes nothing but the end of the log, and returns the message.
    pub fn refusal(&self, settings: &[&str]) -> String {
        self.foretold_refusal(&mut self.omega(settings))
    }

    /// Also checks that `omega check`, with the options of the `run`, says the same and changes nothing.
    pub fn foretold_refusal(&self, run: &mut Command) -> String {
        let before = self.files();
        let foretold = stderr(&finish(self.check(&[]).args(run.get_args().skip(1)), 3));
        assert!(before == self.files(), "a check changed a file: {foretold}");
        assert_eq!(foretold, self.refusal_of(run));
        foretold
    }

    pub fn refusal_of(&self, command: &mut Command) -> String {
        let mut before = self.files();
        let message = stderr(&finish(command, 3));
        let mut after = self.files();
        let (old_log, log) = (before.remove("omega.log").unwrap_or_default(), after.remove("omega.log").unwrap());
        assert!(before == after, "a refused run changed a file: {message}");
        let added = String::from_utf8_lossy(log.strip_prefix(&old_log[..]).expect("the earlier log is kept"));
        assert!(added.contains(message.lines().last().unwrap().strip_prefix("error: ").unwrap()), "{added}");
        message
    }
}

/// The device that is compared with the CPU.
pub fn test_device() -> String {
    std::env::var("OMEGA_TEST_DEVICE").unwrap_or("opencl".into())
}

/// Sends a process the signals with these names, one right after another.
pub fn signal(process: u32, names: &[&str]) {
    let script = Vec::from_iter(names.iter().map(|name| format!("kill -s {name} {process}"))).join("; ");
    Command::new("sh").args(["-c", &script]).output().unwrap();
}

/// The peak of a process's resident memory so far, in KiB, while it runs.
pub fn peak_memory(process: u32) -> Option<usize> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(300), "waited in vain");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn finish(command: &mut Command, status: i32) -> Output {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{command:?}: {}", stderr(&output));
    output
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}
