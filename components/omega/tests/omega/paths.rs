//! What the paths of a config mean, and a limit on the size of files.

use crate::folder::{Folder, OMEGA, finish, stderr};
use omega::{Config, Device, Log, Precision, Simulation};

#[test]
fn a_leading_tilde_is_the_home_folder() {
    let (folder, home) = (Folder::new(), Folder::new());
    std::fs::remove_file(folder.path("OmegaMesh.nc")).unwrap();
    let inputs = ["HorzMeshIn", "InitialVertCoord", "InitialState"]
        .map(|name| format!("IOStreams.{name}.Filename=~/OmegaMesh.nc"));
    let outputs = [
        "IOStreams.History.Filename=~/h.nc",
        "IOStreams.RestartWrite.PointerFilename=~/pointer",
        "Analysis.GlobalStats={Enable: true, Filename: ~/s, SnapshotPeriod: [1Minute]}",
    ];
    finish(folder.omega(&[inputs.each_ref().map(String::as_str), outputs].concat()).env("HOME", home.path("")), 0);
    assert!(
        ["h.nc", "pointer", "s_1MinuteInstants"].iter().all(|name| home.path(name).exists())
            && !folder.path("~").exists()
    );
}

#[test]
fn a_variable_of_the_shell_is_refused_in_every_path() {
    let keys = [
        "IOStreams.History.Filename",
        "IOStreams.HorzMeshIn.Filename",
        "IOStreams.RestartWrite.PointerFilename",
        "Analysis.GlobalStats.Filename",
        "Case.Topography",
    ];
    for (path, cause) in [
        ("$scratch/x", "$scratch is not replaced"),
        ("${HOME}/x", "${HOME} is not replaced"),
        ("~me/x", "only ~/ stands"),
    ] {
        for key in keys {
            let refusal = Config::parse("omega.yml", "Omega:", &[format!("{key}={path}")]).unwrap_err().to_string();
            assert!(refusal.contains(key) && refusal.contains(cause), "{refusal}");
        }
    }
    assert!(Config::parse("omega.yml", "Omega:", &["IOStreams.RestartWrite.PointerFilename=p.$Y".into()]).is_err());
}

#[test]
fn a_limit_on_the_size_of_files_is_a_failure_with_its_cause() {
    for (arguments, file) in [
        ("run", "history.nc"),
        ("run --set IOStreams.History.FileFormat=netcdf4", "history.nc"),
        ("mesh sphere --resolution 2000km", "mesh.nc"),
    ] {
        let folder = Folder::new();
        let script = format!("ulimit -f 64; exec \"$0\" {arguments}");
        let message = stderr(&finish(folder.command("sh").args(["-c", &script, OMEGA]), 3));
        assert!(
            message.contains(&format!("{file}: cannot write: ")) && message.contains("File too large"),
            "{message}"
        );
    }
}

/// The test starts itself again as a program that uses HDF5 before it uses the library, and whose write then fails.
#[test]
fn a_program_that_links_the_library_ends_cleanly_after_a_failed_write() {
    const IS_CHILD: &str = "OMEGA_TEST_IS_CHILD";
    if std::env::var_os(IS_CHILD).is_none() {
        let (folder, name) = (Folder::new(), std::thread::current().name().unwrap().to_owned());
        let mut command = folder.command("sh");
        command.args(["-c", "trap '' XFSZ; ulimit -f 100; exec \"$@\"", "sh"]).arg(std::env::current_exe().unwrap());
        let output = finish(command.args(["--exact", &name]).env(IS_CHILD, ""), 0);
        return assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"));
    }
    netcdf::create("own.nc").unwrap().close().unwrap();
    let config = Config::load("omega.yml".as_ref(), &["IOStreams.History.FileFormat=netcdf4".into()]).unwrap();
    let (space, log) = (Device::Cpu.open(Precision::F64, 1.try_into().ok()).unwrap(), &mut Log::silent());
    let error = Simulation::new(&config, space, Default::default(), log).unwrap().finish(log).unwrap_err();
    assert!(error.to_string().contains("File too large"), "{error}");
}
