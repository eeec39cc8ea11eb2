//! Input that is past a limit, and names that are meant to harm.

use crate::folder::{Folder, OMEGA, finish, stderr, test_device};
use omega::{Config, Device, Log, Precision, Simulation};

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(", ")
}

#[test]
fn a_config_past_a_limit_is_refused() {
    let doubling = String::from_iter((1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)));
    let sections =
        numbered(40, |section| format!("Section{section}: {{{}}}", numbered(1000, |key| format!("Key{key}: 1"))));
    let groups = numbered(40, |group| format!("G{group}: [{}]", numbered(1000, |n| format!("T{group}_{n}"))));
    let configs = [
        format!("Omega:\n{}", "# comment\n".repeat(500_000)),
        format!("Omega: {}", "[".repeat(200)),
        format!("Omega:\n{}", "- ".repeat(100_000)),
        format!("a0: &a0 x\n{doubling}Omega:"),
        format!("a: &a {}\nOmega: [{}]", "x".repeat(100_000), numbered(1000, |_| "*a".into())),
        format!("Omega: {{Tracers: {{Dyes: [{}]}}}}", numbered(2001, |n| format!("T{n}"))),
        format!("Omega: {{{sections}}}"),
        format!("Omega: {{Tracers: {{{groups}}}}}"),
        format!("Omega: {{IOStreams: {{{}}}}}", numbered(257, |n| format!("S{n}: {{FreqUnits: never}}"))),
        "Omega: {Case: {Name: overflow, Layers: 10001}}".into(),
        "Omega: {Case: {Name: merry_go_round, Resolution: 1e-2 m}}".into(),
        "Omega: {TimeIntegration: {ModeSplitShare: {NTimeStepIteration: 101}}}".into(),
    ];
    let folder = Folder::new();
    let mut report = String::from_iter(configs.map(|config| {
        folder.write("omega.yml", config);
        stderr(&finish(&mut folder.check(&[]), 3))
    }));
    report += &stderr(&finish(&mut folder.check(&[&format!("{}a=1", "a.".repeat(32))]), 3));
    insta::assert_snapshot!(report);
}

#[test]
fn a_mesh_past_the_limit_is_not_made() {
    let folder = Folder::new();
    let options = [
        "plane --resolution 1km --cells 30000,30000",
        "plane --resolution 1m --size 100000km,100000km",
        "sphere --resolution 100m",
        "sphere --resolution 100km --refine 0N,0E,3000km,10m",
        "sphere --resolution 500km --topography OmegaMesh.nc --layers 100000",
    ];
    let refusal = |options: &str| stderr(&finish(folder.command(OMEGA).arg("mesh").args(options.split(' ')), 3));
    insta::assert_snapshot!(String::from_iter(options.map(refusal)));
}

#[test]
fn a_header_past_a_limit_is_refused_before_any_variable_is_read() {
    let folder = Folder::new();
    let mut file = netcdf::create(folder.path("deep.nc")).unwrap();
    file.add_dimension("NVertLayers", 10_001).unwrap();
    file.close().unwrap();
    let message = folder.refusal(&["IOStreams.InitialVertCoord.Filename=deep.nc"]);
    assert_eq!(message, "error: deep.nc: the dimension NVertLayers is 10001, but may be at most 10000\n");
}

#[test]
fn names_never_reach_a_kernel() {
    const HOSTILE: &str = r#"a"){}#"#;
    let (folder, stream) = (Folder::new(), r#""*/ }\n#error \"stream\"\n{""#);
    let terms = "Eos: {EosType: constant}, State: {PrescribeVelocityType: Init}, \
        Tendencies: {TracerVertMixTendencyEnable: false}, TimeIntegration: {TimeStep: 30, RunDuration: 30}";
    let contents = "[Mesh, BottomGeomDepth, RefPseudoThickness, State, Debug1]";
    folder.write(
        "omega.yml",
        format!(
            "Omega: {{{terms}, Case: {{Name: stacked, Size: 4}}, Tracers: {{Base: [Debug1]}},
              IOStreams: {{Input: {{Filename: OmegaMesh.nc, IfExists: replace, FreqUnits: OnShutdown, Contents: {contents}}}}}}}"
        ),
    );
    folder.run(&[]);
    let device: Device = test_device().parse().unwrap();
    let sources = |tracer: &str| {
        let (input, output) = (folder.path("OmegaMesh.nc"), folder.path("out.nc"));
        let text = format!(
            "Omega: {{{terms}, Tracers: {{Base: ['{tracer}']}}, IOStreams: {{
              HorzMeshIn: &input {{Filename: {input:?}}}, InitialVertCoord: *input, InitialState: *input,
              {stream}: {{Filename: {output:?}, IfExists: replace, FreqUnits: OnShutdown, Contents: Base}}}}}}"
        );
        let (config, log) = (Config::parse("omega.yml", &text, &[]).unwrap(), &mut Log::silent());
        let mut space = device.open(Precision::F64, None).unwrap();
        space.start_profile();
        let mut simulation = Simulation::new(&config, space, Default::default(), log).unwrap();
        simulation.finish(log).unwrap();
        assert!(simulation.tracers().eq([tracer]) && netcdf::open(output).unwrap().variable(tracer).is_some());
        let space = simulation.model().space();
        let mut sources =
            Vec::from_iter(space.profile().iter().filter_map(|it| space.source(it.name).map(str::to_owned)));
        sources.sort();
        sources
    };
    let plain = sources("Debug1");
    assert!(plain.len() > 2 && !plain.concat().contains("Debug1") && !plain.concat().contains("#error"));
    let bytes = folder.read("OmegaMesh.nc");
    for _ in bytes.windows(HOSTILE.len()).filter(|window| window == b"Debug1") {
        folder.patch("OmegaMesh.nc", b"Debug1", HOSTILE.as_bytes());
    }
    assert_eq!(sources(HOSTILE), plain);

    let error = Config::parse("omega.yml", r#"Omega: {Tracers: {Dyes: ["a\n}"]}}"#, &[]).unwrap_err();
    assert_eq!(error.to_string(), r#"omega.yml:1: Tracers.Dyes is ["a\n}"]: must be a list of names"#);
}
