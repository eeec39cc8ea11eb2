//! Every key outside `IOStreams`. Each is declared once, in the module or the process that reads it. Those that say how
//! a job runs, and have no bearing on its state, are declared here.

use crate::{analysis, case, time, tracers};
use omega_keys::*;
use omega_physics::Settings;
use std::num::NonZeroU32;
use std::sync::LazyLock;

keys! { TIMING_KEYS;
    TIMING_LEVEL: u32 = "Timing.Level", Whole(0, u32::MAX), ["2"], "0 times the start, the loop and the end; 1 adds their parts; 2 or more adds each kernel";
    AUTO_FENCE: bool = "Timing.AutoFence", Flag, ["true"], "No effect: a timer always waits for the device";
    TIMING_BARRIERS: bool = "Timing.TimingBarriers", Flag, ["false"], "No effect: no timer makes a rank wait for the others";
    PRINT_ALL_RANKS: bool = "Timing.PrintAllRanks", Flag, ["false"], "Every rank writes its own omega.timing file, and not only the first";
}

keys! { PARALLEL_KEYS;
    DECOMP_METHOD: () = "Decomp.DecompMethod", Choice(&[("MetisKWay", ()), ("ParMetisKWay", ())]), ["MetisKWay"], "Both mean k-way METIS, weighted by wet layers";

    IO_TASKS: NonZeroU32 = "IO.IOTasks", ANY_COUNT, ["1"], "No effect: it steers Omega's I/O library";
    IO_STRIDE: NonZeroU32 = "IO.IOStride", ANY_COUNT, ["1"], "No effect: it steers Omega's I/O library";
    IO_BASE_TASK: u32 = "IO.IOBaseTask", Whole(0, u32::MAX), ["0"], "No effect: it steers Omega's I/O library";
    IO_REARRANGER: () = "IO.IORearranger", Choice(&[("box", ()), ("subset", ()), ("default", ())]), ["box"], "No effect: it steers Omega's I/O library";
    IO_DEFAULT_FORMAT: String = "IO.IODefaultFormat", Text("a name"), ["pnetcdf"], "No effect, as in Omega: each stream has its own FileFormat";
}

/// In the order of `Default.yml`: the keys of each section stand together, where the first of them is declared.
static ALL: LazyLock<Vec<&dyn AnyKey>> = LazyLock::new(|| {
    let declared =
        [TIMING_KEYS, time::KEYS, PARALLEL_KEYS, &Settings::keys(), tracers::KEYS, analysis::KEYS, case::KEYS].concat();
    let first_under = |start: &str| declared.iter().position(|key| key.path().starts_with(start));
    let place = |path: &str| {
        let sections = path.match_indices('.').map(|(dot, _)| first_under(&path[..=dot]));
        Vec::from_iter(sections.chain([declared.iter().position(|key| key.path() == path)]))
    };
    let mut keys = declared.clone();
    keys.sort_by_cached_key(|key| place(key.path()));
    keys
});

pub fn all_keys() -> impl Iterator<Item = &'static dyn AnyKey> {
    ALL.iter().copied()
}
