//! An ocean on some of the ranks of a host program, which starts and ends MPI itself.

use crate::{launch_this_test, on_processes};
use mpi::environment::Threading;
use mpi::ffi;
use mpi::topology::Color;
use mpi::traits::*;
use omega::arrays::Input;
use omega::{Config, Device, Interrupts, Job, Log, Precision, Ranks};
use std::path::Path;

const SETTINGS: &str = "
  TimeIntegration: {TimeStep: 10 min, RunDuration: 1 hour}
  Tendencies: {SfcStressForcingTendencyEnable: true}
  IOStreams:
    History: {Filename: history.nc, IfExists: append, Freq: 30, FreqUnits: minutes, Contents: [State, Tracers]}";

/// A global ocean with coasts, a sea floor and wind.
fn arrays() -> Input {
    let text = format!("Omega:\n  Case: {{Name: global_ocean, Subdivisions: 3, Layers: 6}}{SETTINGS}");
    omega::init::files::generate(&Config::parse("case", &text, &[]).unwrap(), &mut Log::silent()).unwrap()
}

fn run(input: Input, folder: &Path, ranks: &Ranks) -> omega::Result {
    std::env::set_current_dir(folder).unwrap();
    let (config, log) = (Config::with_arrays("host", &format!("Omega:{SETTINGS}"), &[], input)?, &mut Log::silent());
    let space = Device::Cpu.bind(Precision::F64, 1.try_into().ok(), ranks, log)?;
    omega::run(&config, space, ranks, &Interrupts::default(), log).map(drop)
}

/// The signals that the process blocks, ignores and catches.
fn signal_masks() -> Vec<String> {
    let status = std::fs::read_to_string("/proc/thread-self/status").unwrap();
    let is_mask = |line: &&str| ["SigBlk", "SigIgn", "SigCgt"].iter().any(|name| line.starts_with(name));
    status.lines().filter(is_mask).map(String::from).collect()
}

fn error_handler(communicator: ffi::MPI_Comm) -> ffi::MPI_Errhandler {
    // SAFETY: the communicator is alive.
    unsafe {
        let mut handler = ffi::RSMPI_ERRORS_ARE_FATAL;
        ffi::MPI_Comm_get_errhandler(communicator, &mut handler);
        handler
    }
}

#[test]
fn an_ocean_on_a_split_communicator_has_the_bits_of_one_rank() {
    on_processes(4, || {
        let (universe, _) = mpi::initialize_with_threading(Threading::Multiple).unwrap();
        let world = universe.world();
        // The ocean has the last three ranks, in reverse, so its root is not the world's.
        let is_ocean = world.rank() > 0;
        let own = world.split_by_color_with_key(Color::with_value(is_ocean.into()), -world.rank()).unwrap();
        // SAFETY: MPI is running, and the communicator is alive.
        let returns = unsafe {
            ffi::MPI_Comm_set_errhandler(own.as_raw(), ffi::RSMPI_ERRORS_RETURN);
            ffi::RSMPI_ERRORS_RETURN
        };
        if is_ocean {
            // A message of the host's is under way all the while, with the tag that the ocean's have.
            if own.rank() == 1 {
                own.process_at_rank(0).send(&42_u8);
            }
            let masks = signal_masks();
            // SAFETY: the communicator is alive, and the ranks are dropped before the universe.
            let ranks = unsafe { Ranks::join(own.as_raw()) }.unwrap();
            assert_eq!((ranks.count(), ranks.rank() as i32), (3, 3 - world.rank()));
            assert!(error_handler(ranks.handle().unwrap()) != returns);

            let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
            run(arrays(), &ranks.share(folders[0].path().to_owned())[0], &ranks).unwrap();
            assert!(error_handler(own.as_raw()) == returns && signal_masks() == masks);
            if ranks.is_root() {
                assert_eq!(own.process_at_rank(1).receive::<u8>().0, 42);
                run(arrays(), folders[1].path(), &Ranks::default()).unwrap();
                let [shared, alone] = folders.each_ref().map(|it| std::fs::read(it.path().join("history.nc")).unwrap());
                assert!(shared == alone && alone.len() > 100_000);
            }
        }
        world.barrier();
    });
}

#[test]
fn a_rank_with_other_arrays_is_refused() {
    if let Some(output) = launch_this_test(2) {
        let text = String::from_utf8_lossy(&output.stderr);
        return assert!(output.status.code() == Some(5) && text.contains("but this has \"initial state"), "{text}");
    }
    let job = Job::start_mpi(5, |message| eprintln!("{message}")).unwrap();
    let (mut input, rank) = (arrays(), job.ranks().rank());
    input.state.tracers[0].values += rank as f64 * 1e-9;
    let config = Config::with_arrays("host", &format!("Omega:{SETTINGS}"), &[], input).unwrap();
    let space = Device::Cpu.open(Precision::F64, 1.try_into().ok()).unwrap();
    let error = omega::check(&config, space, job.ranks(), &mut Log::silent()).unwrap_err();
    job.fail((rank, error), |message| eprintln!("{message}"));
}

#[test]
fn a_host_that_cannot_be_joined_is_told_why() {
    on_processes(1, || {
        // SAFETY: the handles are MPI's own.
        let refusal = |handle| unsafe { Ranks::join(handle) }.err().unwrap().to_string();
        assert!(refusal(unsafe { ffi::RSMPI_COMM_WORLD }).contains("MPI is not running"));
        let (universe, threading) = mpi::initialize_with_threading(Threading::Funneled).unwrap();
        assert_eq!(threading, Threading::Funneled);
        assert!(refusal(universe.world().as_raw()).contains("MPI_THREAD_MULTIPLE"));
    });
}
