//! The global ocean from a topography and a climatology.

use crate::folder::{Folder, OMEGA, finish, stderr};
use crate::mesh::elevation;

const SOURCES: &str = "--temperature t.nc --salinity s.nc --wind-stress wind.nc --set TimeIntegration.RunDuration=1day";

fn folder() -> Folder {
    let (folder, depths) = (Folder::new(), [0.0, 100.0, 1000.0, 3000.0, 5500.0]);
    let in_water = |at: [f64; 3], value: f64| if at[2] < -elevation(at) - 100.0 { value } else { f64::NAN };
    folder.lat_lon("topography.nc", &[("z", "m")], &[], elevation);
    folder.lat_lon("t.nc", &[("t_sd", "K"), ("t_an", "K")], &depths, |at| in_water(at, 283.15));
    folder.lat_lon("s.nc", &[("s_an", "1e-3")], &depths, |at| in_water(at, 35.0));
    folder.lat_lon("wind.nc", &[("taux", "dyn/cm^2"), ("tauy", "N m-2")], &[], |at| in_water(at, 0.125));
    folder
}

fn init(folder: &Folder, options: &str, status: i32) -> String {
    stderr(&finish(folder.command(OMEGA).args(["init", "global_ocean", "--force"]).args(options.split(' ')), status))
}

fn values(folder: &Folder, file: &str, name: &str) -> Vec<f64> {
    netcdf::open(folder.path(file)).unwrap().variable(name).unwrap().get_values(..).unwrap()
}

#[test]
fn files_become_a_running_ocean_in_two_commands() {
    let folder = folder();
    init(&folder, &format!("--resolution 1100km --layers 12 --topography topography.nc {SOURCES}"), 0);
    assert_eq!(folder.run(&[]), "");
    let direct = values(&folder, "showcase.nc", "NormalVelocity");
    assert!(direct.iter().any(|speed| (1e-3..1.0).contains(speed)));

    folder.mesh("sphere --resolution 1100km --layers 12 --topography topography.nc -o ocean.nc");
    let settings = ["Case.Topography=none", "Case.Resolution=none", "Case.Mesh=ocean.nc"];
    folder.run(&[&settings[..], &["IOStreams.History.Filename=other.nc"]].concat());
    assert!(values(&folder, "other.nc", "NormalVelocity") == direct);
    assert!(folder.refusal(&["IOStreams.History.Filename=t.nc"]).contains("the file of the section Case"));
}

#[test]
fn the_state_is_in_the_units_of_the_model() {
    let folder = folder();
    folder.mesh("sphere --resolution 1100km --layers 12 --topography topography.nc -o ocean.nc");
    init(&folder, &format!("--mesh ocean.nc --files {SOURCES}"), 0);
    assert!(values(&folder, "init.nc", "Salinity").iter().all(|salinity| (salinity - 35.16504).abs() < 1e-5));
    // Water of 10 °C at 5 km would cool by 0.75 °C on its way up.
    for column in values(&folder, "init.nc", "Temperature").chunks(12) {
        assert!(
            column.is_sorted_by(|a, b| a > b) && (column[0] - 9.98).abs() < 0.01 && (column[11] - 9.25).abs() < 0.05,
            "{column:?}"
        );
    }
    for (name, pascals) in [("SfcStressZonal", 0.0125), ("SfcStressMeridional", 0.125)] {
        assert!(values(&folder, "forcing.nc", name).iter().all(|stress| (stress - pascals).abs() < 1e-8));
    }
    // The mesh's own layers also serve a run from files.
    folder.run(&["IOStreams.HorzMeshIn.Filename=ocean.nc", "IOStreams.InitialVertCoord.Filename=ocean.nc"]);
}

#[test]
fn unfit_files_are_refused_by_name() {
    let folder = folder();
    folder.mesh("sphere --resolution 2000km -o bare.nc");
    folder.lat_lon("surface.nc", &[("temp", ""), ("taux", "m/s")], &[], |_| 10.0);
    folder.lat_lon("eastward.nc", &[("taux", "Pa")], &[], |_| 0.1);
    folder.lat_lon("marked.nc", &[("temp", "")], &[0.0, 10.0], |_| -99.0);
    folder.lat_lon("empty.nc", &[("salt", "")], &[0.0, 10.0], |_| f64::NAN);
    for (options, cause) in [
        ("--temperature s.nc", "cannot find the temperature among s_an"),
        ("--wind-stress surface.nc", "cannot be converted to Pa"),
        ("--files --temperature surface.nc", "two or more depth levels"),
        ("--files --temperature marked.nc", "it holds -99.0 °C"),
        ("--files --salinity empty.nc", "empty.nc: salt: it has no value at"),
        ("--mesh bare.nc", "has no layers"),
        ("--wind-stress eastward.nc", "cannot find the northward wind stress"),
        ("--set Case.Mesh=bare.nc", "its own resolution"),
    ] {
        let message = init(&folder, options, 3);
        assert!(message.contains(cause), "{message}");
    }
}
