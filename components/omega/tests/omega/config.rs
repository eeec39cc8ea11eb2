//! What a config's text means.

use crate::folder::CONFIG;
use omega::Config;
use omega_physics::{BottomDrag, Settings};
use proptest::prelude::*;

fn parse(text: &str) -> Config {
    Config::parse("omega.yml", text, &[]).unwrap()
}

fn with(settings: &[&str]) -> Config {
    Config::parse("omega.yml", "Omega:", &Vec::from_iter(settings.iter().map(|&setting| setting.into()))).unwrap()
}

#[test]
fn the_defaults_are_the_models() {
    let (empty, default) = (parse("Omega:"), parse(include_str!("../../../../configs/Default.yml")));
    assert_eq!(empty.settings, Settings::default());
    assert_eq!(default.resolved(), empty.resolved());
    assert_eq!(default.warnings, [""; 0]);
}

/// Files hold a hash of this text. If it changed, a run would take its own earlier files for those of another.
#[test]
fn the_physics_of_a_run_has_one_text_in_every_release() {
    // This config gives every key, so its text shows whether any default has moved.
    let journal = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/first_release/stopped/omega.journal");
    let first_release = parse(&omega_streams::RunHistory::of(journal.as_ref()).unwrap().beginning.config);
    let expected = "Advection.HorzTracerFluxLimiterEnable=false\nSfcStress.ProjectVectors=true\n\
        Tendencies.PVWetAreaEnable=true\nTendencies.SfcStressForcingTendencyEnable=true\n\
        TimeIntegration.TimeStepper=forwardbackward\n";
    assert_eq!(first_release.canonical_physics(), expected);

    let expected = "SfcStress.ProjectVectors=true\nSurfaceRestoring.TracersToRestore=salinity\n\
        Tendencies.PVTendencyEnable=false\nTendencies.PVWetAreaEnable=true\nTendencies.ViscDel2=2e3\n\
        TimeIntegration.TimeStep=3e1\nTimeIntegration.TimeStepper=forwardbackward\n";
    let spellings: [&[&str]; 2] = [
        &[
            "TimeIntegration={TimeStepper: Forward-Backward, TimeStep: 30}",
            "Tendencies={ViscDel2: 2000, PVTendencyEnable: false}",
            "SurfaceRestoring.TracersToRestore=Salinity",
            "Eos.EosType=teos-10",
        ],
        &[
            "TimeIntegration={TimeStepper: forward_backward, TimeStep: '0000_00:00:30', RunDuration: 1 h}",
            "Tendencies={ViscDel2: 2.0d3, PVTendencyEnable: no, EddyDiff2: 1e1}",
            "SurfaceRestoring.TracersToRestore=[salinity, Salinity]",
            "Decomp.HaloWidth=5",
            "State.NTimeLevels=3",
        ],
    ];
    for settings in spellings {
        assert_eq!(with(settings).canonical_physics(), expected);
    }
}

#[test]
fn the_showcase_is_a_clean_config() {
    assert_eq!(parse(include_str!("../../../../configs/showcase.yml")).warnings, [""; 0]);
}

#[test]
fn a_resolved_config_resolves_to_itself() {
    let config = with(&[
        "TimeIntegration={StopType: AfterDuration, StopCriterion: 2 h}",
        "Tracers={Dyes: [red, 'a: b'], Active: [Salinity]}",
        "IOStreams.InitialState.Contents=[State, Tracers]",
        "IOStreams.History.Filename='out #1.nc'",
    ]);
    let again = parse(&config.resolved());
    assert_eq!(again.resolved(), config.resolved());
    assert_eq!(again.tracers, ["Temperature", "red", "a: b", "Salinity"]);
}

#[test]
fn a_term_that_is_off_has_no_coefficient() {
    let settings = with(&["Tendencies.VelDiffTendencyEnable=no", "Tendencies.BottomDragTendency.Enable=OFF"]).settings;
    assert_eq!((settings.momentum.friction.harmonic, settings.momentum.bottom_drag), (0.0, None));
    let settings = with(&["omega.tendencies.bottomdragtendency={mode: explicit, BottomDragCoeff: 2.e-3}"]).settings;
    assert_eq!(settings.momentum.bottom_drag, Some(BottomDrag::Explicit(2e-3)));
}

#[test]
fn integers_are_decimal() {
    assert_eq!(with(&["VertMix.Shear.RiSmoothLoops=020"]).settings.columns.mixing.shear.unwrap().smoothing_passes, 20);
}

#[test]
fn an_exponent_may_be_fortrans_and_a_tab_may_follow_a_colon() {
    assert_eq!(parse("Omega:\n  Tendencies:\n    ViscDel2:\t2.0d3").settings.momentum.friction.harmonic, 2e3);
}

#[test]
fn anchors_and_merges_are_followed() {
    let config = parse(
        "Omega:
          VertMix: {Background: {Diffusivity: &both 0.5, Viscosity: *both}}
          IOStreams:
            A: &daily {Filename: a.$D, FreqUnits: days, Contents: State}
            B: {<<: *daily, Filename: b.$D}",
    );
    assert_eq!(config.settings.columns.mixing.background_viscosity, 0.5);
    let [a, b] = &config.outputs[..] else { panic!("only the streams that are named are written") };
    assert_eq!((a.timing, b.filename.0.as_str()), (b.timing, "b.$D"));
}

#[test]
fn what_cannot_change_the_answer_is_only_warned_of() {
    let config = parse(
        "Omega:
          VertCoord: {Density0: 1026.0}
          Tendencies: {BottomDragCoeff: 0.01, TracerHorzAdvTendencyEnable: false, ManufacturedSolutionTendency: true,
            SfcStressForcingTendencyEnable: false}
          Analysis: {GlobalStats: {Enable: true, ReductionPeriod: [], SnapshotPeriod: []}}
          IOStreams:
            Off: {FreqUnits: never, Contents: [NoSuchField], IfExists: whatever}
            Forcing: {FreqUnits: OnStartup}
            Coupled: {FreqUnits: OnDemand}",
    );
    insta::assert_snapshot!(config.warnings.join("\n"));
}

#[test]
fn a_known_name_in_the_wrong_place_is_refused() {
    for (text, place) in [
        ("ViscDel2: 2.0e3", "Tendencies.ViscDel2"),
        ("PVTendencyEnable: false", "Tendencies.PVTendencyEnable"),
        ("Tendencies: {VertMix: {Shear: {Enable: false}}}", "VertMix"),
        ("VertMix: {Shear: {Background: {Viscosity: 1}}}", "VertMix.Background"),
        ("History: {Freq: 2}", "IOStreams.History"),
        ("Freq: 2", "IOStreams.<stream>.Freq"),
    ] {
        let message = Config::parse("omega.yml", &format!("Omega: {{{text}}}"), &[]).unwrap_err().to_string();
        assert!(message.ends_with(&format!(": is misplaced; did you mean {place}?")), "{message}");
    }
    assert_eq!(parse("Omega: {Analysis: {Moc: {Enable: false, Filename: moc}}}").warnings.len(), 2);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_damaged_config_is_read_or_refused_by_name(
        start in 0..CONFIG.len(), length in 0..8_usize, junk in "[-a-zA-Z0-9 :.,_&*!|>$'\"\\[\\]{}#\t\né]{0,6}",
    ) {
        let text = format!("{}{junk}{}", &CONFIG[..start], &CONFIG[(start + length).min(CONFIG.len())..]);
        match Config::parse("omega.yml", &text, &[]) {
            Ok(config) => prop_assert_eq!(parse(&config.resolved()).settings, config.settings),
            Err(error) => prop_assert!(error.to_string().starts_with("omega.yml"), "{}", error),
        }
    }
}

#[test]
fn a_setting_is_text_unless_it_is_quoted_a_list_or_a_section() {
    for name in ["run #2.nc", "&a b.nc", "*.nc", "!x.nc", "#1.nc", "@home.nc", "50% ice.nc"] {
        let resolved = with(&[&format!("IOStreams.History.Filename={name}")]).resolved();
        assert!(resolved.contains(&format!("Filename: {name:?}\n")), "{name}");
    }
    assert_eq!(with(&["Tracers.Debug=['a #1', b]", "Eos.EosType=constant"]).tracers[2..], ["a #1", "b"]);
}

#[test]
fn a_tab_is_reported_on_its_own_line() {
    for (text, line) in [
        ("Omega:\n  Case:\n    Name: inertial\n\tLayers: 2", 4),
        ("Omega:\n  Case:\n    Name: inertial\n\t\n\n  \tLayers: 2", 6),
        ("Omega:\n  Case:\n\tName: inertial", 3),
        ("Omega:\n  Tracers:\n    Debug:\n      - A\n\t- B", 5),
    ] {
        let message = Config::parse("omega.yml", text, &[]).unwrap_err().to_string();
        assert!(message.starts_with(&format!("omega.yml:{line}: this line is indented with a tab")), "{message}");
    }
}

#[test]
fn a_run_may_last_years_where_they_are_all_alike() {
    for (calendar, length, is_alike) in [
        ("No Leap", "RunDuration: 5 years", true),
        ("360 Day", "StopType: AfterDuration, StopCriterion: 18 months", true),
        ("No Leap", "RunDuration: 6 months", false),
        ("Gregorian", "RunDuration: 5 years", false),
    ] {
        let clock = format!("TimeIntegration={{CalendarType: {calendar}, {length}}}");
        assert_eq!(Config::parse("omega.yml", "Omega:", &[clock]).is_ok(), is_alike, "{calendar}, {length}");
    }
}
