//! Damaged input never makes the program panic, crash or hang. `scripts/fuzz` runs these for longer.

mod configs;
mod files;
mod times;

use crate::folder::{Folder, OMEGA, stderr};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use std::process::Output;

/// Each try at a simpler case may run the program, so there are few of them.
fn fuzzing(cases: u32) -> ProptestConfig {
    ProptestConfig { max_shrink_iters: 40, ..crate::quick::quick(cases) }
}

/// The program is killed after 20 s of processor time or 10 minutes.
fn launch(folder: &Folder, arguments: &[&str]) -> Output {
    let script = "ulimit -t 20; ulimit -c 0; exec timeout -s KILL 600 \"$0\" \"$@\"";
    folder.command("sh").args(["-c", script, OMEGA]).args(arguments).output().unwrap()
}

/// Fails unless the command has ended in order. Returns its message if it has refused.
fn refusal(arguments: &[&str], output: &Output) -> Result<Option<String>, TestCaseError> {
    let (status, message) = (output.status.code(), stderr(output));
    let is_orderly = match status {
        Some(0) => true,
        Some(1) => arguments[0] == "compare",
        Some(3) => message.contains("error: "),
        _ => false,
    };
    prop_assert!(is_orderly && !message.contains("panicked"), "omega {arguments:?}: {}: {message}", output.status);
    println!("outcome: omega {} exits with {}", arguments[0], status.unwrap_or_default());
    Ok((status == Some(3)).then_some(message))
}

/// Numbers at the ends of each type, and around zero.
#[rustfmt::skip]
fn extreme() -> impl Strategy<Value = f64> + Clone {
    select(&[
        0.0, -0.0, 1.0, -1.0, 2.0, 3.0, 0.5, 0.999_999_999_999, 1e-9, 1e-30, 1e-45, 1e-300, 5e-324,
        2_147_483_647.0, -2_147_483_648.0, 4_294_967_295.0, 4_294_967_296.0, 1e12, 9.3e18, 1.9e19, 1e29, -1e29,
        omega_physics::FILL, 1e39, 1e154, 1e308, -1e308, f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
    ][..])
}

/// Replaces some characters of a text.
#[derive(Clone, Debug)]
struct Slip(Index, usize, String);

impl Slip {
    /// With no slash, so that a damaged path stays in its folder.
    fn any() -> impl Strategy<Value = Self> {
        (any::<Index>(), 0..6_usize, "[-+a-zA-Z0-9 :.,_&*!|>$%?@~<\\\\'\"\\[\\]{}#\t\r\n\0é\u{feff}𝄞]{0,4}")
            .prop_map(|(place, length, junk)| Self(place, length, junk))
    }

    fn apply(&self, text: &str) -> String {
        let (Self(place, length, junk), letters) = (self, text.chars());
        let start = place.index(letters.clone().count() + 1);
        letters.clone().take(start).chain(junk.chars()).chain(letters.skip(start + length)).collect()
    }
}
