//! Every kernel here runs on every space, and must give the same bits on all.

mod cache;
mod columns;
mod devices;
mod impure;
mod limits;
mod packing;
mod parts;
mod plans;
mod points;
mod profiles;
mod random_plans;
mod recorded;
mod reductions;
mod refusals;
mod teams;
mod weights;

use exec_space::{DeviceChoice, Instructions, Precision, Space, Tuning};
use std::ffi::OsString;
use std::fmt::Debug;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::process::Command;
use std::sync::LazyLock;

pub enum Node {}

pub fn cpu_spaces(precision: Precision) -> Vec<Space> {
    let threaded = |(set, threads)| Space::threads_with(precision, NonZeroUsize::new(threads), set).unwrap();
    let choices = Instructions::available().into_iter().flat_map(|set| [(set, 1), (set, 3)]);
    [Space::serial(precision)].into_iter().chain(choices.map(threaded)).collect()
}

/// One for each layout that a GPU or a CPU device takes, and one that no size divides.
pub fn opencl_spaces(precision: Precision) -> Vec<Space> {
    let index = std::env::var("OMEGA_TEST_DEVICE").ok().and_then(|name| name.strip_prefix("opencl:")?.parse().ok());
    let choice = index.map_or(DeviceChoice::Any, DeviceChoice::Index);
    let tuned = |(lanes, group, columns)| {
        let mut space = Space::opencl(precision, choice).expect("the tests need an OpenCL device");
        space.tune(Tuning { lanes, group, columns }).unwrap();
        space
    };
    [(1, 128, 8), (2, 128, 16), (4, 32, 5)].map(tuned).into()
}

/// The result of `run` on the serial space, once every other space has given the same.
pub fn everywhere<T: Debug>(precision: Precision, run: impl Fn(&mut Space) -> T) -> T {
    agreed(cpu_spaces(precision).into_iter().chain(opencl_spaces(precision)), run)
}

pub fn agreed<T: Debug>(spaces: impl IntoIterator<Item = Space>, run: impl Fn(&mut Space) -> T) -> T {
    let mut results = spaces.into_iter().map(|mut space| (run(&mut space), space.name()));
    let (expected, _) = results.next().unwrap();
    for (found, name) in results {
        // Debug prints the shortest digits that tell two floats apart; the alternate form elides nothing.
        assert!(format!("{found:#?}") == format!("{expected:#?}"), "{name} gives {found:?}, not {expected:?}");
    }
    expected
}

/// A process that runs one ignored test of this binary, for what depends on the environment.
pub fn child(test: &str) -> Command {
    // NVIDIA's loader shortens a variable of ours when another test first calls it. All children must see the same.
    static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> = LazyLock::new(|| std::env::vars_os().collect());
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.envs(ENVIRONMENT.clone()).args(["--ignored", "--exact", "--nocapture", test]);
    command
}

/// Columns that are dry, full, or start and end at any layer.
pub fn ragged(extent: usize, layers: usize) -> Vec<Range<usize>> {
    let column = |n: usize| match n % 5 {
        0 => 0..layers,
        1 => 0..(7 * n) % (layers + 1),
        2 => 0..0,
        _ => (3 * n) % layers..layers - (n / 5) % layers,
    };
    (0..extent).map(column).collect()
}

/// Between −1 and 1, and exact in single precision.
pub fn noise(element: usize, layer: usize) -> f64 {
    ((element * 7919 + layer * 104_729 + element * layer * 31) % 2039) as f64 / 1024.0 - 1.0
}
