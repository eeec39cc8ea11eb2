//! The usual mistakes and spellings in a config, one test for each kind. Each gives the clean config's records or a
//! refusal.

use crate::folder::{CONFIG, Folder};
use insta::assert_snapshot;
use std::sync::LazyLock;

static CLEAN: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| Folder::after(&[]).records("history.nc"));

fn edited(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(CONFIG.into(), |text: String, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

fn folder_with(config: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    folder.write("omega.yml", config);
    folder
}

/// Returns the warnings.
#[track_caller]
fn same(config: impl AsRef<[u8]>) -> String {
    let folder = folder_with(config);
    let warnings = folder.run(&[]);
    assert!(folder.records("history.nc") == *CLEAN);
    warnings
}

#[track_caller]
fn each_is_same(old: &str, spellings: &[&str]) {
    spellings.iter().for_each(|new| assert_eq!(same(edited(&[(old, new)])), "", "{new}"));
}

/// The message for each edit alone.
fn refusals(edits: &[(&str, &str)]) -> String {
    edits.iter().map(|&edit| folder_with(edited(&[edit])).refusal(&[])).collect()
}

const STEP: &str = "0000_00:00:30";
const STOP: &str = "0001-01-01_00:03:00";
const TENDENCIES: &str = "  Tendencies:\n";

#[test]
fn misspelt_key() {
    let validation = "  State: {Validation: {AbortOnOBB: false}}\n  Tendencies:\n";
    assert_snapshot!(refusals(&[("ViscDel2", "ViscDell2"), (TENDENCIES, validation), ("Tendencies", "Tendancies")]));
}

#[test]
fn unknown_key_unlike_any_other() {
    assert_snapshot!(same(edited(&[(TENDENCIES, "  VertCoord: {Density0: 1026.0}\n  Tendencies:\n")])));
}

#[test]
fn missing_section_key_or_precision() {
    each_is_same("  Tendencies:\n    ViscDel2: 1.0e3\n", &["", TENDENCIES]);
    each_is_same("      Freq: 1\n", &["", "      Precision: double\n"]);
}

#[test]
fn key_or_value_in_another_case() {
    assert_eq!(same(edited(&[("TimeStep:", "Timestep:"), ("RungeKutta4", "rungekutta4")])), "");
    assert_eq!(same(CONFIG.to_lowercase()), "");
    each_is_same("RungeKutta4", &["Runge-Kutta 4\n    CalendarType: noleap"]);
}

#[test]
fn unknown_value() {
    assert_snapshot!(refusals(&[
        ("RungeKutta4", "Leapfrog"),
        ("RungeKutta4", "RungeKuta4"),
        ("IfExists: append", "IfExists: overwrite"),
        ("minutes", "min"),
        (TENDENCIES, "  PressureGrad: {PressureGradType: HighOrder1}\n  Tendencies:\n"),
    ]));
}

#[test]
fn wrong_type() {
    let flag = ("ViscDel2: 1.0e3", "PVTendencyEnable: ture");
    assert_snapshot!(refusals(&[("1.0e3", "10 m2/s"), flag, ("Freq: 1", "Freq: 1.5"), ("history.nc", "“history.nc”")]));
}

#[test]
fn negative_viscosity() {
    assert_snapshot!(refusals(&[("1.0e3", "-1.0e3")]));
}

#[test]
fn number_without_a_point_crlf_or_byte_order_mark() {
    each_is_same("1.0e3", &["1e3", "+1000", "'1.0E+3'"]);
    each_is_same("Freq: 1", &["Freq: 1.0"]);
    each_is_same("\n", &["\r\n"]);
    each_is_same("Omega:", &["\u{feff}Omega:"]);
    let utf16 = format!("\u{feff}{CONFIG}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(same(utf16), "");
}

#[test]
fn tab_as_indentation() {
    assert_snapshot!(refusals(&[("    ViscDel2", "\tViscDel2")]));
}

#[test]
fn unknown_field_in_contents() {
    assert_snapshot!(refusals(&[("SshCell", "SshCel, Vorticity")]));
}

#[test]
fn time_step_without_days_or_in_seconds() {
    each_is_same(STEP, &["00:00:30", "30"]);
}

#[test]
fn time_step_with_a_unit_a_date_or_an_exponent() {
    each_is_same(STEP, &["0.5 min", "0000-00-00_00:00:30", "3e1", "PT30S"]);
}

#[test]
fn time_step_zero_or_negative() {
    assert_snapshot!(refusals(&[(STEP, "0"), (STEP, "-30")]));
}

#[test]
fn instant_with_a_blank_or_a_t() {
    for noon in ["0001-01-01 12:00:00", "0001-01-01T12:00:00"] {
        let config = edited(&[(STOP, &format!("0001-01-01_12:03:00\n    StartTime: {noon}"))]);
        assert_eq!(same(config), "");
    }
}

#[test]
fn stop_time_that_does_not_exist_or_is_before_the_start() {
    assert_snapshot!(refusals(&[(STOP, "0001-02-30_00:00:00"), (STOP, "0000-12-31_00:00:00")]));
}

#[test]
fn all_problems_come_at_once() {
    let config = "\
Omega:
  TimeIntegration:
    TimeStepper: SplitExplicitRK2
    TimeStep: 10 m
    StartTime: 0001-13-01
    StopTime: 0001-02-30
    ModeSplitShare:
      BtrTimeStepper: Implicit
      Barotropic: {Theta: 0.4, AbsTolerance: 1}
  Tendancies:
    viscdel2: -1
    VelVertMixTendencyEnable: false
    SurfaceTracerRestoringEnable: true
  SurfaceRestoring: {TracersToRestore: []}
  VertMix: {Shear: {RiSmoothLoops: 101}}
  Tracers: {Base: [Temperature], Dyes: [SshCell]}
  Case: {Name: tiny, Length: 3 km, Coriolis: 0}
  IOStreams:
    History: {IfExists: replce, Contents: [Stat, Tracer]}
    Extra: {FreqUnits: day, UseStartEnd: true, StartTime: 1-1-2, EndTime: 1-1-1, Contents: State}
";
    assert_snapshot!(folder_with(config).refusal(&[]));
}

#[test]
fn one_mistake_is_one_message() {
    for (old, new) in [
        ("StopTime: 0001-01-01_00:03:00", "StopTim: 0002-01-02\n    StartTime: 0002-01-01"),
        (TENDENCIES, "  Eos: {EosType: constnt}\n  Tracers: {Base: []}\n  Tendencies:\n"),
        (
            "RungeKutta4\n    TimeStep: 0000_00:00:30",
            "SplitExplicitRK2\n    TimeStep: 1 hh\n    ModeSplitShare: {BtrTimeStep: 900}",
        ),
        ("FreqUnits: minutes", "FreqUnit: minutes"),
    ] {
        assert_eq!(refusals(&[(old, new)]).lines().count(), 1, "{new}");
    }
}
