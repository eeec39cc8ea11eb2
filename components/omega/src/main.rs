//! The command line.

mod examples;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser};
use omega::bench::suite::Suite;
use omega::{
    Config, Device, Error, Interruption, Interrupts, Job, Log, Precision, Ranks, Resumed, Space, bench, init, verify,
};
use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// The exit status of every refusal and failure, which is Omega's for its own checks.
const FAILURE: u8 = 3;

/// An ocean dynamical core for CPUs and GPUs that takes the configs and files of E3SM's Omega
#[derive(Parser)]
#[command(name = "omega", version, after_help = examples::OMEGA)]
enum Command {
    /// Run a config
    #[command(after_help = examples::RUN)]
    Run(RunArguments),
    /// Make every check of a run without running: what it reads and writes, its memory and its longest stable step
    #[command(after_help = examples::CHECK)]
    Check(RunArguments),
    /// Write the config of a built-in case, or list the cases
    Init(init::Options),
    /// Hold the built-in cases against exact solutions, and this machine's bits against the serial CPU's
    Verify {
        #[command(flatten)]
        options: verify::Options,
        #[command(flatten)]
        common: Common,
    },
    /// Time a built-in workload, writing no files
    #[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true, after_help = examples::BENCH)]
    Bench {
        #[command(subcommand)]
        benchmark: Option<Benchmark>,
        #[command(flatten)]
        options: bench::Options,
        #[command(flatten)]
        common: Common,
    },
    /// Draw output as maps, sections, profiles, time series and animations
    Plot(Box<omega::plot::Options>),
    /// Say how two files differ, field by field
    Compare(omega::compare::Options),
    /// Make, cull and describe MPAS meshes
    Mesh(omega::mesh::Options),
    /// List the devices with their limits, and which rank would take which
    #[command(after_help = examples::DEVICES)]
    Devices {
        /// The precision that a device must have to be taken
        #[arg(long, value_parser = precision(), default_value = "double", ignore_case = true)]
        precision: Precision,
    },
    /// Print the script with which a shell completes commands and options
    #[command(after_help = examples::COMPLETIONS)]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// A benchmark of something other than a whole run.
#[derive(clap::Subcommand)]
enum Benchmark {
    /// Time each linear solver with each preconditioner, beside hypre
    #[command(after_help = examples::SOLVER)]
    Solver {
        #[command(flatten)]
        options: bench::solver::Options,
        #[command(flatten)]
        common: Common,
    },
    /// Time the standard workloads for this device, beside Omega
    Targets(SuiteArguments),
    /// Time a base workload with one factor varied at a time
    Width(SuiteArguments),
    /// Both targets and width
    All(SuiteArguments),
}

#[derive(Args)]
#[command(after_help = examples::SUITES)]
struct SuiteArguments {
    #[command(flatten)]
    options: bench::suite::Options,
    #[command(flatten)]
    common: Common,
}

impl SuiteArguments {
    /// Prints as it goes, and returns the exit status.
    fn run(&self, suites: &[Suite], ranks: &Ranks) -> omega::Result<u8> {
        let Common { device, threads, precision, set } = &self.common;
        let open = |precision| device.open(precision, threads.or_else(openmp_threads));
        let platform = bench::suite::Platform { open: &open, precision: *precision, overrides: set };
        Ok(if bench::suite::run(suites, &self.options, platform, ranks)? { 0 } else { FAILURE })
    }
}

#[derive(Args)]
struct RunArguments {
    #[arg(default_value = "omega.yml")]
    config: PathBuf,
    /// Go on from the run's newest whole restart, or from its beginning if it has none yet
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
struct Common {
    /// auto, cpu, gpu, opencl or opencl:N; auto takes a GPU if there is one, and opencl any OpenCL device
    #[arg(long, env = "OMEGA_DEVICE", default_value = "auto")]
    device: Device,
    /// CPU threads [default: OMP_NUM_THREADS, or else this rank's share of the cores that it may use]
    #[arg(long, env = "OMEGA_THREADS", value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The precision of the model's arithmetic
    #[arg(long, value_parser = precision(), default_value = "double", ignore_case = true)]
    precision: Precision,
    /// Override a key of the config; may be repeated
    #[arg(long, value_name = "Section.Key=value")]
    set: Vec<String>,
}

fn precision() -> impl TypedValueParser<Value = Precision> {
    let named = |name: String| if name.eq_ignore_ascii_case("single") { Precision::F32 } else { Precision::F64 };
    PossibleValuesParser::new(["double", "single"]).map(named)
}

/// Where `omega run` writes its log. No other command writes one.
fn log_path() -> PathBuf {
    std::env::var_os("OMEGA_LOG_FILE").filter(|path| !path.is_empty()).unwrap_or("omega.log".into()).into()
}

impl Common {
    fn space(&self, ranks: &Ranks, log: &mut Log) -> omega::Result<Space> {
        self.device.bind(self.precision, self.threads.or_else(openmp_threads), ranks, log)
    }
}

/// The threads that a job script written for Omega asks for: the first of a list is the outermost level of
/// parallelism. Other programs read the variable too, so a value that names no count is passed over, not refused.
fn openmp_threads() -> Option<NonZeroUsize> {
    std::env::var("OMP_NUM_THREADS").ok()?.split(',').next()?.trim().parse().ok()
}

/// Under Omega's name for its executable, no arguments mean `run`.
fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    if matches!(&arguments[..], [program] if Path::new(program).ends_with("omega.exe")) {
        arguments.push("run".into());
    }
    arguments
}

/// Returns the exit status.
fn execute(command: &Command, ranks: &Ranks, interrupts: &Interrupts, log: &mut Log) -> omega::Result<u8> {
    let tasks = std::env::var("OMEGA_LOG_TASKS").unwrap_or_default();
    *log = Log::of_rank(matches!(command, Command::Run(_)).then(log_path), &tasks, ranks)?;
    let (text, status) = match command {
        Command::Run(RunArguments { config, resume, common }) => {
            let (config, space) = (Config::load(config, &common.set)?, common.space(ranks, log)?);
            let outcome = match resume {
                true => omega::resume(&config, space, ranks, interrupts, log)?,
                false => Resumed::Ran(omega::run(&config, space, ranks, interrupts, log)?.into()),
            };
            let interruption = if let Resumed::Ran(summary) = &outcome { summary.interruption } else { None };
            (outcome.to_string(), interruption.map_or(0, Interruption::exit_status))
        }
        Command::Check(RunArguments { config, resume, common }) => {
            // It reserves the file of a run's log. A failure goes to the other log, which has no file.
            let log = &mut Log::of_rank(Some(log_path()), &tasks, ranks)?;
            let (config, space) = (Config::load(config, &common.set)?, common.space(ranks, log)?);
            match resume {
                true => (omega::check_resume(&config, space, ranks, log)?.to_string(), 0),
                false => (omega::check(&config, space, ranks, log)?.to_string(), 0),
            }
        }
        Command::Bench { benchmark: Some(benchmark), .. } => match benchmark {
            Benchmark::Solver { common, .. } if !common.set.is_empty() => {
                return Err(Error::Usage("--set does not apply: this benchmark has no config".into()));
            }
            Benchmark::Solver { options, common } => {
                (bench::solver::bench(options, common.space(ranks, log)?, ranks)?, 0)
            }
            Benchmark::Targets(suite) => return suite.run(&[Suite::Targets], ranks),
            Benchmark::Width(suite) => return suite.run(&[Suite::Width], ranks),
            Benchmark::All(suite) => return suite.run(&[Suite::Targets, Suite::Width], ranks),
        },
        Command::Bench { options, common, .. } => {
            (bench::bench(options, &common.set, |log| common.space(ranks, log), ranks, log)?, 0)
        }
        Command::Verify { options, common } => verify::verify(options, &common.set, common.space(ranks, log)?, ranks)?,
        Command::Devices { precision } => (omega::describe_devices(*precision, ranks), 0),
        // The other commands are the root's alone.
        _ if !ranks.is_root() => return Ok(0),
        Command::Init(options) => (init::init(options, log)?, 0),
        Command::Mesh(options) => (omega::mesh::mesh(options, log)?, 0),
        Command::Plot(options) => (format!("{}\n", omega::plot::plot(options)?.display()), 0),
        Command::Compare(options) => omega::compare::compare(options)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Command::command(), "omega", &mut script);
            (String::from_utf8_lossy(&script).into_owned(), 0)
        }
    };
    if ranks.is_root() {
        omega_tools::print(&text)?;
    }
    Ok(status)
}

fn start(command: &Command, report: impl Fn(&str) + Send + 'static) -> omega::Result<(Interrupts, Job)> {
    omega_decomp::restore_opencl_drivers();
    omega_streams::disable_file_locks();
    omega_decomp::block_file_size_signal();
    let interrupts = if let Command::Run(_) = command { Interrupts::with_signals()? } else { Interrupts::default() };
    let needs_mpi = match command {
        Command::Bench { benchmark: Some(Benchmark::Solver { options, .. }), .. } => options.needs_mpi(),
        Command::Bench { options, .. } => options.halo,
        _ => false,
    };
    Ok((interrupts, if needs_mpi { Job::start_mpi(FAILURE, report)? } else { Job::start(FAILURE, report)? }))
}

fn main() -> ExitCode {
    let command = match Command::try_parse_from(arguments()) {
        Ok(command) => command,
        Err(message) => {
            let _ = message.print();
            return if message.use_stderr() { FAILURE.into() } else { ExitCode::SUCCESS };
        }
    };
    let path = matches!(command, Command::Run(_)).then(log_path);
    let mut log = Log::new(path.clone());
    let report = move |message: &str| Log::new(path.clone()).fail(message);
    let (interrupts, job) = match start(&command, report) {
        Ok(started) => started,
        Err(error) => {
            log.fail(&error.to_string());
            return FAILURE.into();
        }
    };
    let error = match execute(&command, job.ranks(), &interrupts, &mut log) {
        Ok(status) => {
            job.finish();
            return status.into();
        }
        Err(error) => error,
    };
    if let (Error::Unstable { report: Some(report), .. }, true) = (&error, job.ranks().is_root()) {
        let _ = write!(std::io::stdout(), "{report}");
    }
    let rank = if let Error::Stopped { rank, .. } = error { rank } else { job.ranks().rank() };
    job.fail((rank, error), |message| log.fail(message));
    FAILURE.into()
}
