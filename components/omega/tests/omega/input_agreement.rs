//! Inputs agree with each other, and none is ignored.

use crate::folder::{AS_RESTART, Folder, finish};
use crate::input_files::WIND;
use crate::input_units::{Edit, folder, restate};
use crate::netcdf_file::{Format, NetCdf};
use omega_physics::{FILL, GRAVITY, REFERENCE_DENSITY};

/// Takes 30 m from the top layer of the first cell.
fn dent(file: &mut NetCdf) {
    file.variable("PseudoThickness").values[0] -= 30.0;
}

#[test]
fn layers_that_miss_their_depth_are_refused() {
    let faults: [(Edit, &str); 4] = [
        (&|file| file.variable("MaxLayerCell").values[3] = 2.0, "BottomGeomDepth: cell 4 is 300.00 m deep"),
        (&|file| file.variable("BottomGeomDepth").values[3] = 310.0, "BottomGeomDepth: cell 4 is 310.00 m deep"),
        (&|file| restate(file, "PseudoThickness", "m", [1.1, 0.0]), "PseudoThickness: cell"),
        (&dent, "neither SurfacePressure nor the flow accounts for that"),
    ];
    for (edit, cause) in faults {
        let message = folder(edit).refusal(&[]);
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn a_load_or_a_restart_accounts_for_a_low_surface() {
    let load = |file: &mut NetCdf| {
        dent(file);
        file.add("SurfacePressure", &["time", "nCells"], |cell| {
            f64::from(cell == 0) * 30.0 * REFERENCE_DENSITY * GRAVITY
        });
    };
    assert_eq!(folder(&load).run(&[]), "");
    folder(&dent).run(&AS_RESTART);
}

#[test]
fn a_surface_under_ice_must_be_where_its_weight_puts_it() {
    let under_ice = |draft: f64, air: f64| {
        folder(&|file| {
            let load = |cell| (air + f64::from(cell == 0) * draft) * REFERENCE_DENSITY * GRAVITY;
            file.add("SurfacePressure", &["time", "nCells"], load);
            file.variable("MinLayerCell").values[0] = 2.0;
        })
    };
    assert_eq!(under_ice(100.0, 0.0).run(&[]) + &under_ice(100.0, 10.0).run(&[]), "");
    assert!(
        under_ice(110.0, 0.0).refusal(&[]).contains("bears the weight of 110.00 m of water, but its layers 2 to 3")
    );
}

#[test]
fn the_resting_layers_must_fit_the_depth_and_the_state() {
    let resting =
        |layers: [f64; 3]| folder(&|file| file.variable("RefPseudoThickness").values[..3].copy_from_slice(&layers));
    for layers in [[1.0; 3], [120.0, 100.0, 100.0]] {
        assert!(resting(layers).refusal(&[]).contains("RefPseudoThickness: cell 1 is 300.00 m deep"));
    }
    assert!(resting([260.0, 20.0, 20.0]).refusal(&[]).contains("so they are of two grids"));
    // Layers that were weighed with another density have the same target.
    assert_eq!(resting([102.5; 3]).run(&[]), "");
}

#[test]
fn a_thickness_of_another_equation_of_state_is_refused() {
    let folder = Folder::empty();
    folder.init(&["global_ocean", "--resolution", "1900km", "--layers", "6", "--files"], 0);
    assert!(folder.refusal(&["Eos.EosType=linear"]).contains("Eos must be the one that the pseudo-thickness was made"));
}

#[test]
fn the_single_columns_of_polaris_run_with_any_equation_of_state() {
    let folder = Folder::empty();
    folder.init(&["ekman", "--layers", "40", "--files"], 0);
    for eos in ["Eos.EosType=teos10", "Eos.Linear.DRhoDS=0.01"] {
        finish(&mut folder.check(&[eos]), 0);
    }
    let mut grid = NetCdf::load(&folder.path("vert_coord.nc"));
    grid.variable("MaxLayerCell").map(|layer| layer - 1.0);
    grid.save(&folder.path("vert_coord.nc"), Format::Cdf5).unwrap();
    assert!(folder.refusal(&[]).contains("its layers 1 to 39 add up to"));
}

#[test]
fn a_slope_must_be_balanced_by_the_flow() {
    let folder = Folder::empty();
    folder.init(&["geostrophic", "--resolution", "1900km", "--files"], 0);
    folder.run(&["TimeIntegration.RunDuration=4 hours"]);
    let mut state = NetCdf::load(&folder.path("init.nc"));
    state.variable("NormalVelocity").map(|velocity| -velocity);
    state.save(&folder.path("init.nc"), Format::Cdf5).unwrap();
    assert!(folder.refusal(&[]).contains("nor the flow accounts for that"));
}

#[test]
fn angles_that_are_far_off_are_derived_anew() {
    let flow = |edit: Edit| {
        let folder = folder(edit);
        (
            folder.run(&[WIND[0], WIND[1], "SfcStress.ProjectVectors=false"]),
            folder.values("history.nc", "NormalVelocity"),
        )
    };
    let ((_, right), (note, mended)) =
        (flow(&|_| {}), flow(&|file| _ = file.variable("angleEdge").map(|angle| angle + 0.1)));
    assert!(note.contains("angleEdge is derived anew"), "{note}");
    assert!(right.iter().zip(mended).all(|(&a, b)| a == FILL && b == FILL || (a - b).abs() < 1e-12));
    let (note, kept) = flow(&|file| _ = file.variable("angleEdge").map(|angle| angle + 0.05));
    assert!(note.is_empty() && kept != right);
}

#[test]
fn a_sphere_turns_as_the_earth_does_unless_it_says_otherwise() {
    let faster =
        |file: &mut NetCdf| _ = ["fCell", "fEdge", "fVertex"].map(|name| restate(file, name, "1/s", [2.0, 0.0]));
    assert!(folder(&faster).refusal(&[]).contains("where the Earth has"));
    let meant = |file: &mut NetCdf| {
        faster(file);
        file.attributes.insert("custom_coriolis".into(), "YES".into());
    };
    assert_eq!(folder(&meant).run(&[]), "");
}

#[test]
fn a_converted_mesh_keeps_the_other_variables_of_its_file() {
    let folder = folder(&|file| restate(file, "Temperature", "K", [1.0, 273.15]));
    folder.mesh("convert OmegaMesh.nc -o converted.nc");
    folder.run(&[]);
    std::fs::rename(folder.path("converted.nc"), folder.path("OmegaMesh.nc")).unwrap();
    folder.run(&["IOStreams.History.Filename=other.nc", "IOStreams.RestartWrite.FreqUnits=never"]);
    assert!(folder.values("other.nc", "Temperature") == folder.values("history.nc", "Temperature"));
}

#[test]
fn keys_of_a_case_that_would_be_ignored_are_refused() {
    let folder = Folder::new();
    for key in ["Case.Layers=3", "Case.Subdivisions=3", "Case.Size=8", "Case.MaxTimeStep=60"] {
        assert!(folder.refusal(&[key]).contains(key.split_once('=').unwrap().0), "{key}");
    }
    let calm = "global_ocean --wind-stress OmegaMesh.nc --set Tendencies.SfcStressForcingTendencyEnable=false --force";
    assert!(folder.init(&Vec::from_iter(calm.split(' ')), 3).contains("the wind would not blow"));
}

#[test]
fn a_wind_that_changes_is_refused_unless_the_run_has_begun_with_it() {
    let with_gust = |gust: f64| {
        folder(&|file| {
            let cells = file.dimensions["nCells"];
            file.dimensions.insert("month".into(), 3);
            file.add("SfcStressZonal", &["month", "nCells"], |at| if at == 2 * cells { gust } else { 0.1 });
        })
    };
    assert_eq!(with_gust(0.1).run(&WIND), "");
    let (folder, cause) = (with_gust(0.2), "the forcing changes from record to record");
    assert!(folder.refusal(&WIND).contains(cause));
    assert!(folder.run(&[&WIND[..], &[AS_RESTART[0], "TimeIntegration.StartType=Branch"]].concat()).contains(cause));
}
