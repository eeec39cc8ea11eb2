//! The sections `Timing`, `Decomp` and `IO`, which say how a job runs and have no bearing on its state.

use omega_keys::*;
use std::num::NonZeroU32;

keys! { TIMING_KEYS;
    TIMING_LEVEL: u32 = "Timing.Level", Whole(0, u32::MAX), ["2"], "0 times the start, the loop and the end; 1 adds their parts; 2 or more adds each kernel";
    AUTO_FENCE: bool = "Timing.AutoFence", Flag, ["true"], "No effect: a timer always waits for the device";
    TIMING_BARRIERS: bool = "Timing.TimingBarriers", Flag, ["false"], "No effect: no timer makes a rank wait for the others";
    PRINT_ALL_RANKS: bool = "Timing.PrintAllRanks", Flag, ["false"], "Every rank writes its own omega.timing file, and not only the first";
}

keys! { KEYS;
    DECOMP_METHOD: () = "Decomp.DecompMethod", Choice(&[("MetisKWay", ()), ("ParMetisKWay", ())]), ["MetisKWay"], "Both mean k-way METIS, weighted by wet layers";

    IO_TASKS: NonZeroU32 = "IO.IOTasks", ANY_COUNT, ["1"], "No effect: it steers Omega's I/O library";
    IO_STRIDE: NonZeroU32 = "IO.IOStride", ANY_COUNT, ["1"], "No effect: it steers Omega's I/O library";
    IO_BASE_TASK: u32 = "IO.IOBaseTask", Whole(0, u32::MAX), ["0"], "No effect: it steers Omega's I/O library";
    IO_REARRANGER: () = "IO.IORearranger", Choice(&[("box", ()), ("subset", ()), ("default", ())]), ["box"], "No effect: it steers Omega's I/O library";
    IO_DEFAULT_FORMAT: String = "IO.IODefaultFormat", Text("a name"), ["pnetcdf"], "No effect, as in Omega: each stream has its own FileFormat";
}

/// The section `Timing`.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub level: u32,
    pub all_ranks: bool,
}
