//! The time axis of means, and other things that CF asks of a file.

use crate::folder::Folder;

const DAY: f64 = 86_400.0;

/// Only the clock matters, so nothing moves and the step may be long.
fn after_days(start: &str, days: u32, streams: &str) -> Folder {
    let folder = Folder::empty();
    let config = format!(
        "Omega:
          Case: {{Name: vmix_stable, Layers: 2}}
          TimeIntegration: {{TimeStep: 1 day, CalendarType: Gregorian, StartTime: {start}, RunDuration: {days} days}}
          State: {{PrescribeThicknessType: Init, PrescribeVelocityType: Init}}
          Tendencies: {{PressureGradTendencyEnable: false, PVTendencyEnable: false}}
          {streams}"
    );
    folder.write("omega.yml", config);
    folder.run(&[]);
    folder
}

fn attribute(folder: &Folder, file: &str, variable: &str, name: &str) -> Option<String> {
    let file = netcdf::open(folder.path(file)).unwrap();
    file.variable(variable).unwrap().attribute_value(name).map(|value| value.unwrap().try_into().unwrap())
}

#[test]
fn a_mean_has_bounds_the_time_of_its_middle_and_the_file_of_its_start() {
    let streams = "Analysis: {GlobalStats: {Enable: true, SnapshotPeriod: [], ReductionPeriod: [1Month]}}
          IOStreams: {Monthly: {Filename: m.$Y-$M.nc, FreqUnits: months, TimeMean: true, Contents: [SshCell]}}";
    let folder = after_days("2000-12-01", 90, streams);
    for (month, [start, end]) in [("2000-12", [0.0, 31.0]), ("2001-01", [31.0, 62.0]), ("2001-02", [62.0, 90.0])] {
        let file = format!("m.{month}.nc");
        assert_eq!(folder.variable(&file, "time_bnds"), [[start * DAY, end * DAY]]);
        assert_eq!(folder.variable(&file, "time"), [[0.5 * (start + end) * DAY]]);
        assert_eq!(attribute(&folder, &file, "time", "bounds").as_deref(), Some("time_bnds"));
    }
    assert_eq!(
        folder.variable("global.stats_1MonthTimeStats.2000", "time"),
        [[15.5 * DAY], [46.5 * DAY], [76.0 * DAY]]
    );
}

#[test]
fn each_monthly_mean_has_its_own_file_whatever_day_the_run_starts_on() {
    let streams =
        "IOStreams: {Monthly: {Filename: m.$Y-$M.nc, FreqUnits: months, TimeMean: true, Contents: [SshCell]}}";
    for day in [15, 16, 17, 31] {
        let names = after_days(&format!("2001-01-{day}"), 155, streams).names();
        let months = Vec::from_iter(names.iter().filter_map(|name| name.strip_prefix("m.2001-")));
        assert_eq!(months, ["01.nc", "02.nc", "03.nc", "04.nc", "05.nc"], "{day}");
    }
}

#[test]
fn decembers_mean_is_in_its_own_years_file() {
    let statistics = "Analysis: {GlobalStats: {Enable: true, SnapshotPeriod: [], ReductionPeriod: [1Month]}}";
    let folder = after_days("2001-01-01", 396, statistics);
    let records = |year| folder.variable(&format!("global.stats_1MonthTimeStats.{year}"), "time").len();
    assert_eq!([records(2001), records(2002)], [12, 1]);
}

#[test]
fn the_bounds_are_those_of_the_steps_in_the_mean_whatever_their_length() {
    let means = "IOStreams.Means={Filename: means.nc, IfExists: append, Freq: 50, FreqUnits: seconds, TimeMean: true, Contents: [SshCell]}";
    let folder = Folder::after(&[means, "TimeIntegration.RunDuration=90"]);
    folder.run(&[means, "TimeIntegration.StartType=Continue", "TimeIntegration.TimeStep=22.5"]);
    assert_eq!(folder.variable("means.nc", "time_bnds"), [[0.0, 60.0], [60.0, 112.5], [112.5, 157.5]]);
}

#[test]
fn a_run_may_start_at_the_end_of_a_month() {
    let history = |folder: Folder| {
        Vec::from_iter(folder.names().iter().filter_map(|name| Some(name.strip_prefix("ocn.hist.")?[..10].to_owned())))
    };
    assert_eq!(history(after_days("2000-01-31", 91, "")), ["2000-02-29", "2000-03-31", "2000-04-30"]);
    let yearly = "IOStreams: {History: {FreqUnits: years}}";
    assert_eq!(history(after_days("2000-02-29", 366, yearly)), ["2001-02-28"]);
}

#[test]
fn the_default_streams_suit_every_calendar_with_months() {
    for calendar in ["No Leap", "Gregorian", "Julian", "360 Day"] {
        let text = format!("Omega: {{TimeIntegration: {{CalendarType: {calendar}}}}}");
        assert_eq!(omega::Config::parse("omega.yml", &text, &[]).unwrap().outputs.len(), 3);
    }
}

#[test]
fn heights_have_a_direction_and_a_classic_file_ends_with_its_last_value() {
    let streams = "Analysis: {GlobalStats: {Enable: true, SnapshotPeriod: [1Day], ReductionPeriod: [], Fields: [SshCell], SpatialStats: [Max]}}
          IOStreams: {History: {Filename: h.nc, FreqUnits: days, Contents: [GeomZMid, GeomZInterface, BottomGeomDepth]}}";
    let folder = after_days("2001-01-01", 1, streams);
    let directions = ["GeomZMid", "GeomZInterface", "BottomGeomDepth"]
        .map(|name| attribute(&folder, "h.nc", name, "positive").unwrap());
    assert_eq!(directions, ["up", "up", "down"]);
    assert!(
        ["h.nc", "global.stats_1DayInstants.2001"].iter().all(|name| folder.read(name).ends_with(&DAY.to_be_bytes()))
    );
}
