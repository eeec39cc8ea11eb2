//! A run that the first release stopped goes on. Its files are in `tests/first_release`.

use crate::folder::{Folder, ONE_STEP};
use crate::input_units::restate;
use crate::resume::CONTINUE;
use std::fs;

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/first_release");
const FORMER_DEFAULTS: [&str; 4] = [
    "TimeIntegration.TimeStepper=Forward-Backward",
    "Advection.HorzTracerFluxLimiterEnable=false",
    "SfcStress.ProjectVectors=false",
    "Tendencies.PVWetAreaEnable=false",
];
const STATISTICS: &str = "global.stats_40MinutesTimeStats.0001";

fn copy_of(name: &str) -> Folder {
    let folder = Folder::empty();
    for entry in fs::read_dir(format!("{FILES}/{name}")).unwrap().map(Result::unwrap) {
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    folder
}

/// Every value but the time of a mean is that of the first release's unbroken run, under the same file name.
#[track_caller]
fn assert_unbroken(folder: &Folder) {
    let found = folder.contents();
    for (name, values) in
        copy_of("unbroken").contents().into_iter().filter(|([file, name], _)| name != "time" || file == "history.nc")
    {
        assert!(found.get(&name) == Some(&values), "{name:?}");
    }
    assert_coherent(folder);
}

/// The files that were appended to have bounds throughout, and none has had to make way.
#[track_caller]
fn assert_coherent(folder: &Folder) {
    for (file, ends) in [(STATISTICS, &[0, 40, 80, 120, 160][..]), ("means.nc", &[0, 30, 50, 80, 100, 130, 150, 180])] {
        let bounds =
            Vec::from_iter(ends.windows(2).map(|ends| [ends[0], ends[1]].map(|minutes| f64::from(60 * minutes))));
        assert_eq!(folder.variable(file, "time_bnds"), bounds);
        assert_eq!(
            folder.variable(file, "time"),
            Vec::from_iter(bounds.iter().map(|[start, end]| [(start + end) / 2.0]))
        );
    }
    assert_eq!(folder.variable("history.nc", "time"), [[3600.0], [7200.0], [10_800.0]]);
    assert!(
        folder.variable("restart.nc", "NormalVelocityProvisDefault") == folder.variable("restart.nc", "NormalVelocity")
    );
    assert!(!folder.names().iter().any(|name| name.contains(".old")));
}

#[test]
fn it_resumes_with_its_own_physics_through_every_later_job() {
    let folder = copy_of("stopped");
    let notes = folder.resume(&[ONE_STEP]);
    assert!(FORMER_DEFAULTS.iter().all(|setting| notes.contains(&setting.replace('=', ": "))), "{notes}");
    folder.resume(&["TimeIntegration.RunDuration=2h"]);
    folder.resume(&[]);
    assert_unbroken(&folder);
    assert!(folder.refusal_to_resume(&["Tendencies.PVWetAreaEnable=true"]).contains("PVWetAreaEnable was false"));
}

#[test]
fn it_resumes_without_its_journal() {
    let folder = copy_of("stopped");
    fs::remove_file(folder.path("omega.journal")).unwrap();
    folder.resume(&[ONE_STEP]);
    folder.resume(&[]);
    assert_unbroken(&folder);
}

#[test]
fn it_is_finished_if_it_has_reached_its_stop_time() {
    let folder = copy_of("stopped");
    let journal = folder.text("omega.journal");
    folder.write("omega.journal", &journal[..journal.rfind("\n{\"job\"").unwrap()]);
    fs::remove_file(folder.path("restart.nc")).unwrap();
    let before = folder.contents();
    assert_eq!(folder.resume(&["TimeIntegration.RunDuration=80min"]), "");
    assert!(folder.contents() == before);
}

#[test]
fn it_continues_with_the_present_defaults_unless_the_config_gives_the_former() {
    let [present, former] = [&[][..], &FORMER_DEFAULTS].map(|settings| {
        let folder = copy_of("stopped");
        folder.run(&[settings, &[CONTINUE, ONE_STEP]].concat());
        folder.resume(settings);
        folder
    });
    assert_unbroken(&former);
    assert_coherent(&present);
    assert!(present.text("omega.resolved.yml").contains("TimeStepper: RungeKutta4"));
    let [present, former] =
        [present, former].map(|folder| folder.variable("mean.02.nc", "SshCell_TimeMean1Hour").concat());
    let size = |values: &mut dyn Iterator<Item = f64>| values.map(f64::abs).fold(0.0, f64::max);
    let change = size(&mut present.iter().zip(&former).map(|(new, old)| new - old));
    assert!(0.0 < change && change < 0.1 * size(&mut former.into_iter()), "{change}");
}

#[test]
fn its_journal_tells_whether_its_inputs_have_changed() {
    let folder = copy_of("stopped");
    let mut forcing = netcdf::append(folder.path("forcing.nc")).unwrap();
    forcing.variable_mut("SfcStressZonal").unwrap().put_value(0.125, (0, 7)).unwrap();
    drop(forcing);
    for refusal in [folder.refusal_to_resume(&[]), folder.refusal(&[CONTINUE])] {
        assert!(refusal.contains("forcing.nc has changed"), "{refusal}");
    }
}

#[test]
fn it_reads_its_files_as_it_did_when_it_began() {
    let folder = copy_of("stopped");
    fs::remove_file(folder.path("omega.journal")).unwrap();
    folder.copy_edited("forcing.nc", "forcing.nc", &|file| restate(file, "SfcStressZonal", "dyn cm-2", [1.0, 0.0]));
    folder.copy_edited("mesh.nc", "mesh.nc", &|file| _ = file.variable("latCell").map(|latitude| 0.9 * latitude));
    assert!(folder.refusal(&[CONTINUE]).contains("latCell"));
    folder.resume(&[]);
    assert_unbroken(&folder);
}

#[test]
fn a_case_keeps_its_coast_its_rotation_and_its_climate() {
    let folder = copy_of("from_maps");
    folder.resume(&[ONE_STEP]);
    folder.resume(&[]);
    for name in ["NormalVelocity", "PseudoThickness", "Temperature", "Salinity"] {
        assert!(folder.values("history.nc", name) == folder.values("unbroken.nc", name), "{name}");
    }
    let notes = copy_of("from_maps").run(&[CONTINUE]);
    assert!(notes.contains("the Earth's is taken") && notes.contains("its zeros are taken for land"), "{notes}");
}
