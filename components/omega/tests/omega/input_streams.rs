//! Whatever a config says of its streams is used or refused.

use omega::Config;

const CASE: &str = "Case.Name=inertial";
const WIND: &str = "Tendencies.SfcStressForcingTendencyEnable=true";

fn parse(text: &str, settings: &[&str]) -> omega::Result<Config> {
    Config::parse("omega.yml", text, &Vec::from_iter(settings.iter().map(ToString::to_string)))
}

#[test]
fn what_would_be_ignored_is_refused() {
    let cases: &[&[&str]] = &[
        &[CASE, "IOStreams.Forcing={Filename: wind.nc, FreqUnits: OnStartup}"],
        &[CASE, "IOStreams.Forcing.FreqUnits=OnStartup"],
        &[CASE, "IOStreams.Forcing.Filename=wind.nc"],
        &[CASE, "IOStreams.HorzMeshIn.Filename=mesh.nc", "IOStreams.InitialVertCoord.Filename=grid.nc"],
        &[CASE, "IOStreams.InitialState={UsePointerFile: true, PointerFilename: p}"],
        &[CASE, "IOStreams.InitialState.Contents=[State]"],
        &["IOStreams.Forcing.Filename=wind.nc"],
        &["IOStreams.Forcing.FreqUnits=OnStartup"],
        &[WIND, "IOStreams.Forcing.FreqUnits=hours"],
        &[WIND, "IOStreams.Forcing={FreqUnits: AtTime, StartTime: 1-1-2}"],
        &[WIND, "IOStreams.Forcing={FreqUnits: OnStartup, FileFreq: 1, FileFreqUnits: months}"],
        &[WIND, "IOStreams.Forcing={FreqUnits: OnStartup, TimeMean: true}"],
        &[WIND, "IOStreams.Forcing={FreqUnits: OnStartup, Contents: [Forcing, Temperature]}"],
        &["IOStreams.HorzMeshIn.FreqUnits=OnShutdown", "IOStreams.RestartRead.FreqUnits=days"],
        &["IOStreams.InitialState.Contents=[State, Base, SfcStressZonal, SshCell]"],
        &[
            "IOStreams.InitialState={UseStartEnd: true, StartTime: 1-1-2, EndTime: 1-1-3}",
            "IOStreams.RestartRead.FreqUnits=Never",
        ],
        &["IOStreams.RestartRead={UsePointerFile: true, Filename: mine.nc}"],
        &["IOStreams.RestartRead={Filename: mine.nc, UseStartEnd: true, StartTime: 1-1-1, EndTime: 2-1-1}"],
        &["IOStreams.Tides={Mode: read, FreqUnits: OnStartup}"],
        &["IOStreams.History.EndTime=1-1-2"],
    ];
    let refusal =
        |settings: &&[&str]| format!("# {}\n{}\n\n", settings.join("  "), parse("Omega:", settings).unwrap_err());
    insta::assert_snapshot!(String::from_iter(cases.iter().map(refusal)));
}

#[test]
fn the_window_and_the_name_of_the_forcing_must_hold_the_whole_job() {
    let folder = crate::folder::Folder::holding(&crate::netcdf_file::COASTAL, crate::netcdf_file::Format::Cdf5);
    let forcing = |start, end| {
        format!(
            "IOStreams.Forcing={{Filename: OmegaMesh.nc, FreqUnits: OnStartup, UseStartEnd: true, StartTime: 1-1-1_0:{start}, EndTime: 1-1-1_0:{end}}}"
        )
    };
    assert!(folder.refusal(&[WIND, &forcing(1, 3)]).contains("but this job starts at 0001-01-01_00:00:00"));
    assert!(folder.refusal(&[WIND, &forcing(0, 2)]).contains("but this job ends at 0001-01-01_00:03:00"));
    folder.run(&[WIND, &forcing(0, 3)]);
    folder.write("wind.00.nc", folder.read("OmegaMesh.nc"));
    let by_minute = "IOStreams.Forcing={Filename: wind.$m.nc, FreqUnits: OnStartup}";
    assert!(folder.refusal(&[WIND, by_minute]).contains("wind.02.nc would not be read"));
    folder.run(&[WIND, by_minute, "TimeIntegration.RunDuration=60"]);
}

#[test]
fn streams_as_the_defaults_have_them_may_stand_beside_a_case() {
    let resolved = parse("Omega:", &[CASE]).unwrap().resolved();
    for text in [include_str!("../../../../configs/Default.yml"), &resolved] {
        for more in [
            "TimeIntegration={StartTime: 2001-1-1, RunDuration: 1h}",
            "IOStreams.InitialState={FreqUnits: Never, Filename: init.nc}",
        ] {
            assert_eq!(parse(text, &[CASE, more]).unwrap().warnings, [""; 0]);
        }
    }
}
