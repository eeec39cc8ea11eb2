//! What an error tells a program: its kind, and the key, file and line of each problem.

use crate::folder::Folder;
use omega::{Config, Device, Error, ErrorKind, Log, Precision, Simulation};
use std::path::Path;

/// The key, the file and the line of each problem, after a check that their messages are the error's.
fn places(error: &Error) -> Vec<(String, String, Option<usize>)> {
    let problems = error.problems();
    assert_eq!(Vec::from_iter(problems.iter().map(ToString::to_string)).join("\n"), error.to_string());
    let file = |path: &Path| path.file_name().unwrap().display().to_string();
    let place =
        |it: omega::Problem| (it.key.unwrap_or_default(), it.file.as_deref().map(file).unwrap_or_default(), it.line);
    problems.into_iter().map(place).collect()
}

#[track_caller]
fn assert_error(error: Error, kind: ErrorKind, expected: &[(&str, &str, Option<usize>)]) {
    let expected = Vec::from_iter(expected.iter().map(|&(key, file, line)| (key.to_owned(), file.to_owned(), line)));
    assert_eq!((error.kind(), places(&error)), (kind, expected), "{error}");
}

#[test]
fn each_problem_of_a_config_has_its_key_and_its_line() {
    let text = "Omega:\n  Tendencies:\n    ViscDel2: -1\n  Eos:\n    EosTyp: linear\n";
    let error = Config::parse("a.yml", text, &["Decomp.HaloWidth=wide".into()]).unwrap_err();
    let expected =
        [("Tendencies.ViscDel2", "a.yml", Some(3)), ("Eos.EosTyp", "a.yml", Some(5)), ("Decomp.HaloWidth", "", None)];
    assert_error(error, ErrorKind::Config, &expected);

    let error = Config::parse("a.yml", "Omega:\n  Eos:\n\tEosType: linear", &[]).unwrap_err();
    assert_error(error, ErrorKind::Config, &[("", "a.yml", Some(3))]);
    let error = Config::load(&Folder::new().path("absent.yml"), &[]).unwrap_err();
    assert_error(error, ErrorKind::Config, &[("", "absent.yml", None)]);
}

/// Runs the folder's ocean without output. The `keys` stand on the config's second line.
fn failure(folder: &Folder, keys: &str) -> Error {
    let file = folder.path("OmegaMesh.nc").display().to_string();
    let inputs =
        ["HorzMeshIn", "InitialVertCoord", "InitialState"].map(|name| format!("{name}: {{Filename: '{file}'}}"));
    let text = format!("Omega:\n  {keys}\n  IOStreams: {{{}}}", inputs.join(", "));
    let (config, log) = (Config::parse("a.yml", &text, &[]).unwrap(), &mut Log::silent());
    let space = Device::Cpu.open(Precision::F64, 1.try_into().ok()).unwrap();
    Simulation::new(&config, space, Default::default(), log).and_then(|mut it| it.finish(log)).unwrap_err()
}

#[test]
fn each_failure_of_a_run_has_its_kind() {
    let (folder, short) = (Folder::new(), "TimeIntegration: {TimeStep: 30, RunDuration: 60}");
    let error = failure(&folder, "TimeIntegration: {TimeStep: 1 hour, RunDuration: 10 days}");
    assert_error(error, ErrorKind::Unstable, &[("TimeIntegration.TimeStep", "a.yml", Some(2))]);

    let solver = "{BtrTimeStepper: Implicit, Barotropic: {RelTolerance: 1e-12, MaxIterations: 1}}";
    let error =
        failure(&folder, &format!("TimeIntegration: {{TimeStepper: SplitExplicitRK2, ModeSplitShare: {solver}}}"));
    assert_error(error, ErrorKind::Stopped, &[("", "", None)]);

    folder.plant("Temperature", 3, f64::NAN);
    assert_error(failure(&folder, short), ErrorKind::Input, &[("Temperature", "OmegaMesh.nc", None)]);

    folder.write("OmegaMesh.nc", "not NetCDF");
    assert_error(failure(&folder, short), ErrorKind::File, &[("", "OmegaMesh.nc", None)]);

    let absent = "opencl:99".parse::<Device>().unwrap().open(Precision::F64, None).err().unwrap();
    assert_error(absent, ErrorKind::Device, &[("", "", None)]);
}
