//! Statistics, time means and the initial state in files.

use crate::folder::{Folder, finish, test_device};
use omega_physics::{FILL, GRAVITY, REFERENCE_DENSITY};

const STATISTICS: &str = "Analysis.GlobalStats={Enable: true, SnapshotPeriod: [30Seconds], ReductionPeriod: [2Minutes],
    Filename: stats.$Y, Fields: [Temperature, NormalVelocity, SshCell, BottomGeomDepth],
    SpatialStats: [Max, Min, Mean, StdDev, VolumeMean], Totals: [Mass, Volume, Energy, Tracers]}";
const MEANS: &str =
    "IOStreams.Means={Filename: means.nc, IfExists: append, Freq: 2, FreqUnits: minutes, TimeMean: true,
    Contents: [State, SshCell, TracerTend]}";
const EVERY_STEP: &str = "IOStreams.History={Filename: history.nc, IfExists: append, Freq: 30, FreqUnits: seconds,
    Contents: [State, Tracers, SshCell, TracerTend, SpecVol, KineticEnergyCell, GeomZMid, AreaCell, BottomGeomDepth]}";
const SNAPSHOT_FILE: &str = "stats_30SecondsInstants.0001";
const MEAN_FILE: &str = "stats_2MinutesTimeStats.0001";
const CONTINUE: &str = "TimeIntegration.StartType=Continue";

impl Folder {
    /// A variable, record by record.
    pub fn variable(&self, file: &str, name: &str) -> Vec<Vec<f64>> {
        let file = netcdf::open(self.path(file)).unwrap();
        let variable = file.variable(name).unwrap_or_else(|| panic!("{name} is missing"));
        let (values, first) = (variable.get_values::<f64, _>(..).unwrap(), &variable.dimensions()[0]);
        values.chunks(values.len() / if first.is_unlimited() { first.len() } else { 1 }).map(Vec::from).collect()
    }

    fn series(&self, file: &str, name: &str) -> Vec<f64> {
        self.variable(file, name).concat()
    }
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}

#[track_caller]
fn assert_close(what: &str, found: f64, expected: f64, scale: f64) {
    assert!((found - expected).abs() <= 1e-13 * scale.abs(), "{what} is {found:e}, not {expected:e}");
}

#[test]
fn statistics_and_means_are_those_of_the_written_fields() {
    let folder = Folder::after(&[STATISTICS, MEANS, EVERY_STEP]);
    assert_eq!(folder.series(SNAPSHOT_FILE, "time"), [30.0, 60.0, 90.0, 120.0, 150.0, 180.0]);
    assert_eq!(folder.series(MEAN_FILE, "time_bnds"), [0.0, 120.0]);
    for field in ["Temperature", "NormalVelocity", "SshCell", "BottomGeomDepth"] {
        let statistics = Vec::from_iter(folder.variable("history.nc", field).into_iter().map(|values| {
            let centre = mean(values.iter().copied());
            let deviation = mean(values.iter().map(|value| (value - centre).powi(2))).sqrt();
            [
                values.iter().copied().fold(f64::MIN, f64::max),
                values.iter().copied().fold(f64::MAX, f64::min),
                centre,
                deviation,
            ]
        }));
        let scale = statistics[0][0].max(-statistics[0][1]);
        for (n, statistic) in ["Max", "Min", "Mean", "StdDev"].iter().enumerate() {
            let name = format!("{field}_Spatial{statistic}");
            for (found, expected) in folder.series(SNAPSHOT_FILE, &name).into_iter().zip(&statistics) {
                assert_close(&name, found, expected[n], scale);
            }
            let found = folder.series(MEAN_FILE, &format!("{name}_TimeMean2Minutes"))[0];
            assert_close(&name, found, mean(statistics[..4].iter().map(|step| step[n])), scale);
        }
    }
    for field in ["NormalVelocity", "PseudoThickness", "SshCell", "TracerTend"] {
        let steps = folder.variable("history.nc", field);
        let expected = Vec::from_iter((0..steps[0].len()).map(|at| mean(steps[..4].iter().map(|step| step[at]))));
        assert!(folder.variable("means.nc", &format!("{field}_TimeMean2Minute")) == [expected], "{field}");
    }

    let first = |name| folder.variable("history.nc", name).remove(0);
    let (area, thickness) = (first("AreaCell"), first("PseudoThickness"));
    let mass = |at: usize| REFERENCE_DENSITY * area[at / (thickness.len() / area.len())] * thickness[at];
    let integral = |names: &[&'static str]| {
        let factors = Vec::from_iter(names.iter().map(|&name| first(name)));
        (0..thickness.len()).map(|at| mass(at) * factors.iter().map(|it| it[at]).product::<f64>()).sum::<f64>()
    };
    for (name, expected) in [
        ("TotalMass", integral(&[])),
        ("TotalVolume", integral(&["SpecVol"])),
        ("TotalKineticEnergy", integral(&["KineticEnergyCell"])),
        ("TotalPotentialEnergy", GRAVITY * integral(&["GeomZMid"])),
        ("Salinity_TotalContent", integral(&["Salinity"])),
        ("Temperature_SpatialVolumeMean", integral(&["SpecVol", "Temperature"]) / integral(&["SpecVol"])),
    ] {
        assert_close(name, folder.series(SNAPSHOT_FILE, name)[0], expected, expected);
    }
}

#[test]
fn the_files_are_the_same_on_opencl() {
    let files = |device: &str| {
        let folder = Folder::new();
        finish(folder.omega(&[STATISTICS, MEANS]).args(["--device", device]), 0);
        [SNAPSHOT_FILE, MEAN_FILE, "means.nc", "restart.nc"].map(|name| folder.read(name))
    };
    assert!(files(&test_device()) == files("cpu"));
}

#[test]
fn a_restart_without_sums_gives_fill_for_its_period_and_then_true_means() {
    let (folder, longer) = (Folder::after(&["TimeIntegration.RunDuration=60"]), "TimeIntegration.RunDuration=240");
    let warnings = folder.run(&[STATISTICS, MEANS, CONTINUE, "TimeIntegration.RunDuration=90"]);
    assert!(warnings.contains("restart.nc lacks the running sums of"), "{warnings}");
    assert!(!folder.run(&[STATISTICS, MEANS, CONTINUE, longer]).contains("running sums"));
    let unbroken = Folder::after(&[STATISTICS, MEANS, longer]);
    for (file, name) in [(MEAN_FILE, "TotalMass_TimeMean2Minutes"), ("means.nc", "SshCell_TimeMean2Minute")] {
        let records = folder.variable(file, name);
        assert!(records[0].iter().all(|&value| value == FILL), "{name}");
        assert_eq!(records[1], unbroken.variable(file, name)[1], "{name}");
    }
}

#[test]
fn a_restart_at_the_end_of_a_period_needs_no_sums() {
    let (folder, longer) = (Folder::after(&["TimeIntegration.RunDuration=120"]), "TimeIntegration.RunDuration=240");
    assert!(!folder.run(&[STATISTICS, CONTINUE, longer]).contains("running sums"));
    let name = "Temperature_SpatialMax_TimeMean2Minutes";
    assert_eq!(folder.series(MEAN_FILE, name), Folder::after(&[STATISTICS, longer]).series(MEAN_FILE, name)[1..]);
}

#[test]
fn steps_count_by_their_length_when_a_restart_changes_it() {
    let folder = Folder::after(&[STATISTICS, "TimeIntegration.RunDuration=60"]);
    let name = "SshCell_SpatialMax";
    let long_steps = folder.series(SNAPSHOT_FILE, name);
    let short = ["TimeIntegration.TimeStep=15", "Analysis.GlobalStats.SnapshotPeriod=[15Seconds]"];
    folder.run(&[STATISTICS, CONTINUE, short[0], short[1], "TimeIntegration.RunDuration=120"]);
    let expected = 0.5 * (mean(long_steps) + mean(folder.series("stats_15SecondsInstants.0001", name)));
    assert_close(name, folder.series(MEAN_FILE, &format!("{name}_TimeMean2Minutes"))[0], expected, expected);
}

#[test]
fn a_window_holds_whole_means_only() {
    let window = "Analysis.GlobalStats.Stream={UseStartEnd: true, StartTime: 1-1-1_0:2:30, EndTime: 1-1-2}";
    let folder = Folder::after(&[STATISTICS, window, "TimeIntegration.RunDuration=240"]);
    assert_eq!(folder.series(MEAN_FILE, "time_bnds"), [120.0, 240.0]);
}

#[test]
fn the_initial_state_is_written_once() {
    let initial = "IOStreams.History.WriteInitialState=true";
    let folder = Folder::after(&[initial]);
    assert_eq!(folder.variable("history.nc", "Temperature")[0], folder.variable("OmegaMesh.nc", "Temperature")[0]);
    folder.run(&[initial, "TimeIntegration.RunDuration=60"]);
    folder.run(&[initial, CONTINUE, "TimeIntegration.StartTime=1-1-1_0:1:0"]);
    assert_eq!(folder.times("history.nc"), [0.0, 60.0, 120.0, 180.0]);
}

#[test]
fn bad_analysis_is_refused() {
    let folder = Folder::after(&[]);
    let refusals = [
        "Analysis.GlobalStats.Fields=[Temperatur]",
        "Analysis.GlobalStats.Fields=[TracerTend]",
        "Analysis.GlobalStats.SpatialStats=[Median]",
        "Analysis.GlobalStats.ReductionPeriod=[0Days]",
        "Analysis.GlobalStats.Stream.Mode=read",
        "Analysis.Moc.Enable=true",
        "IOStreams.RestartWrite.TimeMean=true",
        "IOStreams.Means.FreqUnits=OnShutdown",
        "IOStreams.Means.WriteInitialState=true",
    ];
    insta::assert_snapshot!(refusals.map(|setting| folder.refusal(&[STATISTICS, MEANS, setting])).concat());
}

#[test]
fn a_group_gives_those_of_its_fields_that_can_have_statistics() {
    let with = |fields| Folder::after(&[STATISTICS, &format!("Analysis.GlobalStats.Fields=[{fields}]")]);
    let (group, name) = (with("AuxiliaryState"), "KineticEnergyCell_SpatialMax");
    assert_eq!(group.series(SNAPSHOT_FILE, name), with("KineticEnergyCell").series(SNAPSHOT_FILE, name));
    assert!(netcdf::open(group.path(SNAPSHOT_FILE)).unwrap().variable("Del2TracerCell_SpatialMax").is_none());
}

#[test]
fn a_period_that_the_calendar_cannot_keep_is_refused_by_its_key() {
    let clock = "TimeIntegration={TimeStep: 30, CalendarType: Julian Day, StartTime: 0-0-31, RunDuration: 60}";
    let message = Folder::new().refusal(&[STATISTICS, clock, "Analysis.GlobalStats.ReductionPeriod=[1Month]"]);
    assert!(message.starts_with("error: --set: Analysis.GlobalStats.ReductionPeriod is [1Month]: "), "{message}");
}

#[test]
fn statistics_of_the_forcing_are_those_of_the_written_field() {
    let folder = Folder::new();
    let config = "Omega:
      Case: {Name: global_ocean, Subdivisions: 3, Layers: 2}
      TimeIntegration: {TimeStep: 30, RunDuration: 30}
      Tendencies: {SfcStressForcingTendencyEnable: true}
      Analysis:
        GlobalStats: {Enable: true, SnapshotPeriod: [30Seconds], ReductionPeriod: [], Filename: stats.$Y,
          Fields: [SfcStressZonal], SpatialStats: [Max]}
      IOStreams:
        History: {Filename: history.nc, FreqUnits: OnShutdown, Contents: [SfcStressZonal]}";
    folder.write("omega.yml", config);
    folder.run(&[]);
    let strongest = folder.series("history.nc", "SfcStressZonal").into_iter().fold(0.0, f64::max);
    assert!(strongest > 0.0);
    assert_eq!(folder.series(SNAPSHOT_FILE, "SfcStressZonal_SpatialMax"), [strongest]);
}
