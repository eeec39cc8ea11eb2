//! Whatever a run writes, and wherever it is stopped, its files are those of an unbroken run.

use crate::folder::{Folder, finish};
use proptest::prelude::*;
use proptest::sample::select;

const STEPS: u32 = 12;
/// In s. The periods are drawn from all numbers, so most are no multiple of it.
const STEP: u32 = 30;

proptest! {
    #![proptest_config(crate::quick::quick(24))]

    #[test]
    fn a_run_in_pieces_writes_what_an_unbroken_one_does(
        stepper in select(&["Forward-Backward", "RungeKutta2", "RungeKutta4", "SplitExplicitRK2", "UnsplitRK2"][..]),
        precision in select(&["double", "single"][..]),
        [history, files, snapshots, statistics, fields] in prop::array::uniform5(20..200_u32),
        initial in any::<bool>(),
        stops in prop::collection::btree_map(1..STEPS, 1..3_u32, 1..3),
    ) {
        let settings = [
            format!("TimeIntegration.TimeStepper={stepper}"),
            format!("IOStreams.History={{Filename: history.$m.$s, IfExists: append, Freq: {history}, FreqUnits: seconds,
                FileFreq: {files}, FileFreqUnits: seconds, WriteInitialState: {initial}, Contents: [State, CellVelocity]}}"),
            format!("IOStreams.Means={{Filename: means.nc, IfExists: append, Freq: {fields}, FreqUnits: seconds,
                TimeMean: true, Contents: [NormalVelocity, ModeSplit, Temperature, SshCell, VertFlux, NormRelVortEdge, RelVortVertex]}}"),
            format!("Analysis.GlobalStats={{Enable: true, Totals: [Mass, Energy], SnapshotPeriod: [{snapshots}Seconds],
                ReductionPeriod: [{statistics}Seconds, 2Minutes], Stream: {{WriteInitialState: {initial}}}}}"),
        ];
        let job = |folder: &Folder, start: &str, (steps, threads): (u32, u32)| {
            let clock = [format!("TimeIntegration.StartType={start}"), format!("TimeIntegration.RunDuration={}", STEP * steps)];
            let mut command = folder.omega(&Vec::from_iter(settings.iter().chain(&clock).map(String::as_str)));
            finish(command.args(["--precision", precision, "--threads", &threads.to_string()]), 0);
        };
        let (unbroken, in_pieces) = (Folder::new(), Folder::new());
        job(&unbroken, "StartUp", (STEPS, 1));
        for (piece, stop) in stops.into_iter().chain([(STEPS, 2)]).enumerate() {
            job(&in_pieces, if piece == 0 { "StartUp" } else { "Continue" }, stop);
        }
        let (expected, found) = (unbroken.contents(), in_pieces.contents());
        prop_assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()));
        prop_assert_eq!(expected.keys().find(|&name| found[name] != expected[name]), None);
    }
}
