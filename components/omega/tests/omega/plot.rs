//! `omega plot`. What a picture shows is read from its SVG.

use crate::folder::{Folder, OMEGA, finish, stderr};

/// Returns what it prints.
#[track_caller]
fn plot(folder: &Folder, arguments: &str) -> String {
    let output = finish(folder.command(OMEGA).arg("plot").args(arguments.split_whitespace()), 0);
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn svg(folder: &Folder, arguments: &str) -> String {
    plot(folder, &format!("-o picture.svg {arguments}"));
    folder.text("picture.svg")
}

pub fn texts(svg: &str) -> Vec<&str> {
    svg.lines().filter_map(|line| Some(line.strip_suffix("</text>")?.split_once('>')?.1)).collect()
}

/// Without its text.
pub fn drawing(svg: &str) -> Vec<&str> {
    svg.lines().filter(|line| line.starts_with("<path")).collect()
}

/// A globe with coasts and a stepped floor after a day of wind, with a stream for each of `streams`.
fn globe(streams: &[(&str, &str)]) -> Folder {
    let stream = |(name, contents): &(&str, &str)| {
        format!("{name}: {{Filename: {name}.nc, FreqUnits: OnShutdown, Contents: [{contents}]}}")
    };
    let config = format!(
        "Omega:
          Case: {{Name: global_ocean, Subdivisions: 2, Layers: 5}}
          TimeIntegration: {{TimeStepper: RungeKutta4, TimeStep: 1 hour, RunDuration: 1 day}}
          Tendencies: {{SfcStressForcingTendencyEnable: true}}
          IOStreams: {{{}}}",
        Vec::from_iter(streams.iter().map(stream)).join(", ")
    );
    let folder = Folder::new();
    folder.write("omega.yml", config);
    folder.run(&[]);
    std::fs::remove_file(folder.path("omega.yml")).unwrap();
    folder
}

#[test]
fn with_no_arguments_it_draws_the_history_and_replaces_nothing() {
    let folder = Folder::after(&["Analysis.GlobalStats={Enable: true, SnapshotPeriod: [1Minute]}"]);
    assert_eq!(plot(&folder, ""), "history-Temperature.png\n");
    assert!(folder.read("history-Temperature.png").starts_with(b"\x89PNG"));
    assert_eq!(plot(&folder, ""), "history-Temperature-2.png\n");
    assert_eq!(plot(&Folder::empty(), folder.path("").to_str().unwrap()), "history-Temperature.png\n");
    assert_eq!(texts(&svg(&folder, ""))[1], "0001-01-01 00:03:00  ·  layer 1 of 20");

    let statistics = svg(&folder, "global.stats_1MinuteInstants.0001 -f salinity");
    for text in ["Max", "Mean", "Min", "Salinity_SpatialStdDev", "Time since 0001-01-01 (minutes)"] {
        assert!(texts(&statistics).contains(&text), "{text}");
    }
}

#[test]
fn a_stream_in_many_files_is_drawn_as_one() {
    let folder = Folder::after(&[]);
    folder.run(&["IOStreams.History.Filename=part.$Y-$M-$D_$h.$m", "IOStreams.History.IfExists=replace"]);
    for options in ["--series -f SshCell", "--profile --at 50,50", "--section -t 2", "-t 0001-01-01_00:01:10"] {
        assert!(svg(&folder, options) == svg(&folder, &format!("history.nc {options}")), "{options}");
    }
    plot(&folder, "-o film.gif --width 200");
    // Each frame begins with a graphic control extension.
    assert_eq!(folder.read("film.gif").windows(4).filter(|bytes| bytes == b"\x00\x21\xf9\x04").count(), 3);
}

#[test]
fn the_mesh_of_a_case_is_made_again_and_gives_the_same_picture() {
    let folder = globe(&[("whole", "Mesh, InitVertCoord, State, Tracers"), ("bare", "State, Tracers")]);
    for options in ["-f Temperature,NormalVelocity,Vorticity", "-f Speed --depth 2500", "--section lat=-20", "--series"]
    {
        assert!(
            svg(&folder, &format!("bare.nc {options}")) == svg(&folder, &format!("whole.nc {options}")),
            "{options}"
        );
    }
}

#[test]
fn places_may_have_the_letters_of_the_compass_and_depths_a_unit() {
    let folder = globe(&[("globe", "Mesh, Tracers, GeomZInterface")]);
    for (plain, lettered) in [
        ("--at -150,10", "--at 10N,150W"),
        ("--section=-170,-20:-100,5", "--section 170W,20S:5°n,100°w"),
        ("--section lon=-30", "--section lon=30W"),
        ("--region -60,20,-30,30 --depth 1500", "--region 60W,20E,30S,30N --depth 1.5km"),
        ("--projection globe --centre 0,-90", "--projection globe --centre 90S,0E"),
    ] {
        assert!(svg(&folder, &format!("globe.nc {plain}")) == svg(&folder, &format!("globe.nc {lettered}")), "{plain}");
    }
}

#[test]
fn what_is_derived_agrees_with_the_models_own() {
    let own = "State, Tracers, RelVortVertex, KineticEnergyCell, GeomZInterface";
    let folder = globe(&[("own", own), ("bare", "State, Tracers, SshCell")]);
    let picture = |file: &str, options: &str| svg(&folder, &format!("{file}.nc {options}"));
    for layer in ["1", "5", "bottom"] {
        let options = format!("-f Vorticity -l {layer} --range -3e-8,4e-8");
        assert!(picture("own", &options) == picture("bare", &options), "{options}");
    }
    // On a log scale √(2K) from 10⁻⁴ to 10⁻¹ has the colours of K from ½ 10⁻⁸ to ½ 10⁻².
    let speed = picture("bare", "-f Speed -l 5 --log --range 1e-4,1e-1");
    let energy = picture("own", "-f KineticEnergyCell -l 5 --log --range 5e-9,5e-3");
    let fills = |svg| {
        Vec::from_iter(
            drawing(svg).into_iter().filter(|path| path.ends_with("'0.5'/>")).map(|path| &path[path.len() - 46..]),
        )
    };
    assert!(fills(&speed).len() > 20 && fills(&speed) == fills(&energy));

    let heights = |file| {
        let profile = picture(file, "--profile -f Temperature --at -150,10");
        let line =
            drawing(&profile).into_iter().find(|path| path.contains("'1.8'")).unwrap().split('\'').nth(1).unwrap();
        Vec::from_iter(line.split(' ').skip(1).step_by(2).map(|height| height.parse::<f64>().unwrap()))
    };
    let (own, stretched) = (heights("own"), heights("bare"));
    assert!(own.len() == 5 && own.iter().zip(stretched).all(|(own, stretched)| (own - stretched).abs() < 1.0));
}

#[test]
fn bad_requests_are_refused_and_write_nothing() {
    let folder = Folder::after(&[]);
    folder.write("globe.nc", globe(&[("globe", "Mesh")]).read("globe.nc"));
    folder.write("cut.nc", &folder.read("history.nc")[..20_000]);
    let refusal = |arguments: &str| {
        let before = folder.files();
        let message = stderr(&finish(folder.command(OMEGA).arg("plot").args(arguments.split(' ')), 3));
        assert!(folder.files() == before);
        format!("{arguments}\n    {}\n", message.lines().next().unwrap())
    };
    let requests = [
        "omega.yml",
        "history.nc -o history.nc",
        "history.nc -f Heat",
        "history.nc --mesh globe.nc",
        "history.nc --mesh restart.nc",
        "history.nc restart.nc",
        "history.nc -t 4",
        "history.nc -t noon",
        "history.nc -l 21",
        "history.nc -f Salinity --depth 1e5",
        "history.nc -f SshCell --section",
        "history.nc --section lon=10",
        "history.nc --section x=1e6",
        "history.nc --projection globe",
        "history.nc --range 2,1",
        "history.nc --depth -500",
        "history.nc --at 90000,50000",
        "globe.nc -f areaCell --at 30,200",
        "globe.nc --section lon=30N",
        "globe.nc --region 0,400,0,10",
    ];
    let mut messages = requests.map(refusal).concat();
    assert!(refusal("cut.nc").contains("truncated"));
    for name in ["OmegaMesh.nc", "omega.yml"] {
        std::fs::remove_file(folder.path(name)).unwrap();
    }
    messages += &refusal("history.nc");
    insta::assert_snapshot!(messages);
}
