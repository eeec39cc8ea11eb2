//! `omega init`, and the configs that it writes.

use crate::folder::{Folder, OMEGA, finish, stderr};
use omega::Config;

impl Folder {
    pub fn empty() -> Self {
        let folder = Self::new();
        folder.files().keys().for_each(|name| std::fs::remove_file(folder.path(name)).unwrap());
        folder
    }

    /// Returns standard output and standard error together.
    pub fn init(&self, arguments: &[&str], status: i32) -> String {
        let output = finish(self.command(OMEGA).arg("init").args(arguments), status);
        String::from_utf8_lossy(&output.stdout).into_owned() + &stderr(&output)
    }

    pub fn values(&self, file: &str, name: &str) -> Vec<f64> {
        netcdf::open(self.path(file)).unwrap().variable(name).unwrap().get_values(..).unwrap()
    }
}

fn listed(folder: &Folder) -> Vec<String> {
    let listing = folder.init(&[], 0);
    listing.lines().map_while(|line| Some(line.split_once(' ')?.0.to_owned())).collect()
}

fn coarse(case: &str) -> &'static str {
    match case {
        "overflow" => "10km",
        "baroclinic_channel" => "20km",
        "seamount" | "barotropic_gyre" => "40km",
        "merry_go_round" => "50m",
        "two_columns" => "8km",
        _ => "1920km",
    }
}

/// Settings that end the run after two steps, with the state in `end.nc`.
fn two_steps(folder: &Folder) -> [String; 2] {
    let step = Config::load(&folder.path("omega.yml"), &[]).unwrap().settings.time_step;
    let stream = "IOStreams.End={Filename: end.nc, FreqUnits: OnShutdown, Contents: [State, Tracers]}";
    [format!("TimeIntegration.RunDuration={}", 2.0 * step), stream.into()]
}

#[test]
fn every_case_runs_and_gives_the_same_bits_from_its_files() {
    let cases = listed(&Folder::empty());
    assert!(cases.len() > 15 && cases.contains(&"global_ocean".into()), "{cases:?}");
    for case in cases {
        let (built_in, from_files) = (Folder::empty(), Folder::empty());
        let arguments = [&case, "--resolution", coarse(&case), "--files"];
        built_in.init(&arguments[..3], 0);
        from_files.init(&arguments, 0);
        assert_eq!(Config::load(&built_in.path("omega.yml"), &[]).unwrap().warnings, [""; 0], "{case}");
        let own = two_steps(&built_in);
        let history = ["IOStreams.History.Filename=own.nc", "IOStreams.History.WriteInitialState=true"];
        assert_eq!(built_in.run(&[&own[0], history[0], history[1]]), "", "{case}");
        assert!(!built_in.values("own.nc", "CellsOnEdge").is_empty());

        let step = Config::load(&from_files.path("omega.yml"), &[]).unwrap().settings.time_step;
        let (step, [length, stream]) = (format!("TimeIntegration.TimeStep={step}"), two_steps(&from_files));
        let stepper = "TimeIntegration.TimeStepper=RungeKutta4";
        for folder in [&built_in, &from_files] {
            folder.run(&[&length, &stream, &step, stepper, "Advection.HorzTracerFluxLimiterEnable=false"]);
        }
        for field in ["PseudoThickness", "NormalVelocity", "Temperature", "Salinity"] {
            assert!(built_in.values("end.nc", field) == from_files.values("end.nc", field), "{case}: {field}");
        }
    }
}

#[test]
fn options_go_into_the_config_and_the_step_follows_the_resolution() {
    let folder = Folder::empty();
    let set = ["--set", "vertmix.Background={Viscosity: 2}", "--set", "Omega.Case.Coordinate=p-star"];
    folder.init(&[&["Overflow", "--resolution", "500 m", "--layers=70"], &set[..]].concat(), 0);
    let text = folder.text("omega.yml");
    assert!(
        text.contains("    Resolution: 500 m\n    Layers: 70\n") && text.contains("Coordinate: p-star    # Or sigma"),
        "{text}"
    );
    let load = |settings: &[String]| Config::load(&folder.path("omega.yml"), settings).unwrap();
    let config = load(&[]);
    assert_eq!(config.settings.columns.mixing.background_viscosity, 2.0);
    assert_eq!(load(&["Case.Resolution=1km".into()]).settings.time_step, 2.0 * config.settings.time_step);
    assert_eq!(load(&["Case.Resolution=20km".into()]).settings.time_step, 15.0);
    assert_eq!(Config::parse("resolved", &config.resolved(), &[]).unwrap().settings, config.settings);
    assert!(load(&["TimeIntegration.TimeStep=1 h".into()]).warnings[0].contains("overrides Case.TimeStepPerKm"));
}

#[test]
fn a_sphere_takes_any_resolution_with_a_round_step() {
    for (case, step) in [("cosine_bell", 4500.0), ("global_ocean", 3600.0)] {
        let folder = Folder::empty();
        folder.init(&[case, "--resolution", "1500km", "--files"], 0);
        let cells = folder.values("mesh.nc", "areaCell").len();
        assert!(if case == "cosine_bell" { cells == 252 } else { (150..200).contains(&cells) }, "{cells}");
        folder.init(&[case, "--resolution", "1500km", "--force"], 0);
        assert_eq!(Config::load(&folder.path("omega.yml"), &[]).unwrap().settings.time_step, step);
        assert!(!folder.text("omega.yml").contains("Subdivisions"));
    }
}

#[test]
fn the_config_for_omega_keeps_time_means_and_says_that_omega_lacks_them() {
    let folder = Folder::empty();
    let mean = "IOStreams.History={TimeMean: true, WriteInitialState: false}";
    assert!(folder.init(&["ekman", "--files", "--set", mean], 0).contains("History will hold snapshots"));
    assert!(folder.text("omega.yml").contains("TimeMean: true"));
    finish(&mut folder.check(&[]), 0);
}

#[test]
fn finer_cells_and_thinner_layers_stay_stable() {
    let seamount = "seamount --resolution 1.6km --layers 2 --set Case.Length=16km --set Case.Width=16km";
    for arguments in [seamount, "merry_go_round --resolution 50m --layers 60"] {
        let folder = Folder::empty();
        folder.init(&Vec::from_iter(arguments.split(' ')), 0);
        let [length, stream] = two_steps(&folder);
        assert_eq!(folder.run(&[&length, &stream]), "", "{arguments}");
    }
}

#[test]
fn a_shell_completes_the_names_of_cases() {
    let script = finish(Folder::empty().command(OMEGA).args(["completions", "bash"]), 0).stdout;
    assert_eq!(String::from_utf8_lossy(&script).matches("baroclinic_channel").count(), 2);
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let folder = Folder::empty();
    folder.write("init.nc", "someone's work");
    let mut messages = String::new();
    for arguments in [
        &["baroclinic"][..],
        &["overflow", "--resolution", "2"],
        &["overflow", "--resolution", "0.001m", "--files", "--force"],
        &["overflow", "--layers", "0"],
        &["overflow", "--files"],
        &["overflow", "--set", "Case.Subdivisions=5"],
        &["overflow", "--topography", "init.nc"],
        &["global_ocean", "--layers", "1000"],
        &["geostrophic", "--set", "Case.Subdivisions=3"],
        &["geostrophic", "--set", "Case.Coordinate=sigma"],
        &["merry-go-round", "--resolution", "0.01m"],
        &["seamount", "--files", "--force", "--set", "Eos.EosType=constant"],
        &["divergent_2d", "--files", "--force", "--set", "Tracers.Debug=[Correlated]"],
    ] {
        messages += &format!("# {}\n{}", arguments.join(" "), folder.init(arguments, 3));
    }
    insta::assert_snapshot!(messages);
    assert_eq!(Vec::from_iter(folder.files()), [("init.nc".to_owned(), b"someone's work".to_vec())]);
    folder.init(&["ekman"], 0);
    assert!(folder.init(&["inertial"], 3).contains("omega.yml: it exists"));
    folder.init(&["inertial", "--force"], 0);
    assert!(folder.text("omega.yml").contains("Name: inertial"));
}

/// A sloping surface under ice, over a bottom step.
#[test]
fn a_state_of_mpas_ocean_is_converted_with_its_heights() {
    let folder = Folder::empty();
    let mesh = omega_mesh::generate::hexagons(4, 4, 30e3).unwrap();
    omega_streams::write_mesh(&folder.path("OmegaMesh.nc"), &mesh, omega_streams::Format::Cdf5).unwrap();
    let mut file = netcdf::append(folder.path("OmegaMesh.nc")).unwrap();
    file.redef().unwrap();
    file.add_dimension("nVertLevels", 3).unwrap();
    let surface = |cell: usize| -0.1 * cell as f64;
    let wet = |cell: usize| 2 + cell % 2;
    let layered: [(_, &dyn Fn(usize, usize) -> f64); 5] = [
        ("layerThickness", &|cell, _| 500.0 + surface(cell) / wet(cell) as f64),
        ("restingThickness", &|_, _| 500.0),
        ("temperature", &|_, layer| 20.0 - 8.0 * layer as f64),
        ("salinity", &|_, _| 34.0),
        ("tracer2", &|cell, _| cell as f64),
    ];
    let flat: [(_, &dyn Fn(usize) -> f64); 4] = [
        ("maxLevelCell", &|cell| wet(cell) as f64),
        ("bottomDepth", &|cell| 500.0 * wet(cell) as f64),
        ("landIcePressure", &|cell| -1e4 * surface(cell)),
        ("windStressZonal", &|_| 0.1),
    ];
    for (name, _) in layered {
        file.add_variable::<f64>(name, &["Time", "nCells", "nVertLevels"]).unwrap();
    }
    for (name, _) in flat {
        file.add_variable::<f64>(name, &["nCells"]).unwrap();
    }
    file.enddef().unwrap();
    for (name, value) in layered {
        let values = (0..48).map(|at| if at % 3 < wet(at / 3) { value(at / 3, at % 3) } else { -1e34 });
        file.variable_mut(name).unwrap().put_values(&Vec::from_iter(values), (0, .., ..)).unwrap();
    }
    for (name, value) in flat {
        file.variable_mut(name).unwrap().put_values(&Vec::from_iter((0..16).map(value)), ..).unwrap();
    }
    file.close().unwrap();

    folder.write("omega.yml", "Omega:");
    assert!(folder.refusal(&[]).contains("convert it with omega init --from-mpas FILE"));
    folder.init(&["--from-mpas", "OmegaMesh.nc", "--force"], 0);
    let warnings = folder.run(&["IOStreams.History.WriteInitialState=true", "TimeIntegration.RunDuration=10 min"]);
    assert!(!warnings.contains("stable"), "{warnings}");
    let (heights, dye) = (folder.values("history.nc", "SshCell"), folder.values("history.nc", "Debug2"));
    for cell in 0..16 {
        assert!((heights[cell] - surface(cell)).abs() < 1e-10, "{heights:?}");
        assert_eq!(dye[3 * cell], cell as f64);
    }
    assert_eq!(folder.values("forcing.nc", "SfcStressZonal"), [0.1; 16]);

    assert!(folder.init(&["--from-mpas", "init.nc", "--force"], 3).contains("not a state of MPAS-Ocean"));
    std::fs::rename(folder.path("OmegaMesh.nc"), folder.path("init.nc")).unwrap();
    assert!(folder.init(&["--from-mpas", "init.nc", "--force"], 3).contains("would write over"));
}
