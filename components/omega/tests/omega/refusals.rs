//! Bad configs and files. Each is refused in a folder that holds an earlier run, which must stay as it is.

use crate::folder::{CONFIG, Folder};
use insta::assert_snapshot;

/// One paragraph for each list of settings.
fn refusals(folder: &Folder, cases: &[&[&str]]) -> String {
    cases.iter().map(|settings| format!("# {}\n{}\n", settings.join("  "), folder.refusal(settings))).collect()
}

#[test]
fn bad_text() {
    let folder = Folder::after(&[]);
    let edits = [
        ("1.0e3", "1.0e3\n    TidesEnable: true\n    DivFactor:"),
        ("1.0e3", "1.0e3\n    viscdel2: 5"),
        ("  Tendencies:\n  ", "Tendencies:\n"),
        ("0000_00:00:30", "1_12"),
        ("Omega:", "Ocean:"),
        ("Omega:", "```yaml\nOmega:"),
        ("  IOStreams", "\0 IOStreams"),
        ("OnShutdown", "OnShutdown\n---\nOmega: {}"),
    ];
    assert_snapshot!(String::from_iter(edits.map(|(old, new)| {
        folder.write("omega.yml", CONFIG.replace(old, new));
        format!("# {new:?}\n{}\n", folder.refusal(&[]))
    })));
}

#[test]
fn bad_settings() {
    let cases: &[&[&str]] = &[
        &["TimeStep=60"],
        &["TimeIntegration.TimeStep"],
        &["TimeIntegration.StopType=AfterDuration"],
        &["TimeIntegration.StopTime=none"],
        &["Tendencies.SSHTendencyEnable=true"],
        &["Tendencies.VelVertMixTendencyEnable=false"],
        &["Tendencies.SfcStressForcingTendencyEnable=true"],
        &["Tendencies.SurfaceTracerRestoringEnable=true"],
        &["Analysis.Overturning.Enable=true"],
        &["Tracers.Debug=[Dye]"],
        &["Tracers.Debug=[Dye, dye]"],
        &["Tracers.Debug=[SshCell]"],
        &["Tracers.Base=[Temperature]"],
        &["IOStreams.InitialState.Contents=[Tracers]"],
        &["IOStreams.InitialState.FreqUnits=Never", "IOStreams.RestartRead.FreqUnits=Never"],
        &["IOStreams.InitalState={Mode: read, FreqUnits: OnStartup}"],
        &["IOStreams.History.FileFreq=1"],
        &[
            "TimeIntegration={CalendarType: Julian Day, StartTime: 0-0-1, RunDuration: 60}",
            "IOStreams.History.FreqUnits=months",
        ],
        &["Case={Name: tiny, Size: 3}"],
    ];
    assert_snapshot!(refusals(&Folder::after(&[]), cases));
}

#[test]
fn bad_splitting() {
    let cases = [
        "{ModeSplitShare: {BtrTimeStepper: Explicit}}",
        "{ModeSplitShare: {BtrTimeStep: 10 min}}",
        "{ModeSplitShare: {BtrTimeStep: 0.0001}}",
        "{TimeStep: 1800, ModeSplitShare: {BtrTimeStep: 300}}",
        "{TimeStep: 3 hours, ModeSplitShare: {BtrTimeStepper: Implicit}}",
        "{TimeStep: 2 hours, ModeSplitShare: {BtrTimeStepper: Implicit, Barotropic: {Theta: 1}}}",
        "{ModeSplitShare: {BtrTimeStepper: Implicit, Barotropic: {Theta: 0.4}}}",
        "{TimeStep: 1800, ModeSplitShare: {BtrTimeStepper: Implicit, Barotropic: {RelTolerance: 0.01}}}",
        "{ModeSplitShare: {BtrTimeStepper: Implicit, Barotropic: {AbsTolerance: 1}}}",
        "{ModeSplitShare: {Barotropic: {Preconditioner: ILU, BlockSize: 33, SparsityPower: 0}}}",
    ]
    .map(|keys| format!("TimeIntegration={keys}"));
    let split = "TimeIntegration.TimeStepper=SplitExplicitRK2";
    let mut cases = Vec::from_iter(cases.iter().map(|keys| vec![keys, split]));
    cases.push(vec![split, "Tendencies={SSHTendencyEnable: true, PressureGradTendencyEnable: false}"]);
    assert_snapshot!(refusals(&Folder::after(&[]), &Vec::from_iter(cases.iter().map(Vec::as_slice))));
}

#[test]
fn bad_output() {
    let folder = Folder::after(&[]);
    std::os::unix::fs::symlink("OmegaMesh.nc", folder.path("link.nc")).unwrap();
    std::fs::create_dir(folder.path("folder")).unwrap();
    let cases: &[&[&str]] = &[
        &["IOStreams.History.IfExists=fail"],
        &["IOStreams.History.IfExists=fail", "IOStreams.History.Filename=new.nc"],
        &["IOStreams.History.Contents=[State]"],
        &["IOStreams.History.Contents=[State, Tracers, SshCell, SpecVol]"],
        &["IOStreams.History.Precision=single"],
        &["TimeIntegration.CalendarType=Julian"],
        &["IOStreams.RestartWrite.Filename=link.nc"],
        &["IOStreams.RestartWrite.Filename=missing/../history.nc"],
        &["IOStreams.RestartWrite.Filename=omega.yml"],
        &["IOStreams.RestartWrite.PointerFilename=omega.log"],
        &["IOStreams.RestartWrite.Filename=folder"],
        &["IOStreams.RestartWrite.Filename=omega.yml/restart.nc"],
    ];
    assert_snapshot!(refusals(&folder, cases));
}

#[test]
fn bad_input() {
    let folder = Folder::after(&[]);
    let whole = folder.read("OmegaMesh.nc");
    let mut report = refusals(
        &folder,
        &[
            &["IOStreams.HorzMeshIn.Filename=missing.nc"],
            &["IOStreams.HorzMeshIn.Filename=omega.yml"],
            &["IOStreams.InitialVertCoord.Filename=restart.nc"],
            &[
                "Tendencies.SfcStressForcingTendencyEnable=true",
                "IOStreams.Forcing={Filename: restart.nc, FreqUnits: OnStartup}",
            ],
            &["IOStreams.InitialState.FreqUnits=Never", "IOStreams.RestartRead.PointerFilename=missing"],
            &["IOStreams.InitialState.FreqUnits=Never"],
            &["Case={Name: tiny, Size: 8}", "TimeIntegration.StartType=Continue"],
        ],
    );

    // The last value before `time` is the temperature at the bottom of the last cell.
    let mut state = whole.clone();
    let end = state.len() - 8;
    state[end - 8..end].copy_from_slice(&f64::NAN.to_be_bytes());
    folder.write("state.nc", state);
    report += &refusals(&folder, &[&["IOStreams.InitialState.Filename=state.nc"]]);
    assert_snapshot!(report);

    for length in [0, 100, whole.len() / 2, whole.len() - 1] {
        folder.write("OmegaMesh.nc", &whole[..length]);
        assert!(folder.refusal(&[]).starts_with("error: OmegaMesh.nc: the file is truncated"));
    }
}
