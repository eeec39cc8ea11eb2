//! All that a file of MPAS-Ocean gives is used or refused.

use crate::folder::Folder;
use crate::input_units::Edit;
use crate::netcdf_file::{Format, NetCdf};
use netcdf::types::NcVariableType;

const LAYERED: [&str; 3] = ["time", "nCells", "nVertLevels"];

/// With `state.nc`: an ocean at rest in three layers of 100 m.
pub fn folder(edit: Edit) -> Folder {
    let folder = Folder::empty();
    folder.mesh("plane --resolution 16km --cells 4,4 -o state.nc");
    let mut file = NetCdf::load(&folder.path("state.nc"));
    file.dimensions.retain(|_, length| *length > 0);
    file.dimensions.extend([("time".into(), 1), ("nVertLevels".into(), 3)]);
    for (name, value) in [("layerThickness", 100.0), ("temperature", 20.0), ("salinity", 35.0)] {
        file.add(name, &LAYERED, |_| value);
    }
    file.add("bottomDepth", &["nCells"], |_| 300.0);
    edit(&mut file);
    file.save(&folder.path("state.nc"), Format::Cdf5).unwrap();
    folder
}

fn at_surface(name: &'static str, value: f64) -> impl Fn(&mut NetCdf) {
    move |file| _ = file.add(name, &LAYERED[..2], |_| value)
}

impl Folder {
    pub fn convert(&self, options: &[&str], status: i32) -> String {
        self.init(&[&["--from-mpas", "state.nc"], options].concat(), status)
    }

    /// The first value of each field after the converted run's first six hours.
    fn converted<const N: usize>(&self, names: [&str; N]) -> [f64; N] {
        self.convert(&[], 0);
        self.run(&["TimeIntegration.RunDuration=6 hours"]);
        names.map(|name| self.values("history.nc", name)[0])
    }
}

#[test]
fn the_run_goes_on_from_the_date_in_the_calendar_of_the_file() {
    let folder = folder(&|file| _ = file.attributes.insert("config_calendar_type".into(), "gregorian".into()));
    let mut file = netcdf::append(folder.path("state.nc")).unwrap();
    file.redef().unwrap();
    file.add_dimension("StrLen", 20).unwrap();
    file.add_variable_with_type("xtime", &["time", "StrLen"], &NcVariableType::Char).unwrap();
    file.close().unwrap();
    // It is the last variable of the only record.
    let mut bytes = folder.read("state.nc");
    bytes.splice(bytes.len() - 20.., *b"2000-02-28_21:00:00 ");
    folder.write("state.nc", bytes);
    folder.converted([]);
    let history = NetCdf::load(&folder.path("history.nc"));
    assert_eq!(history.attributes["SimulationTime"], "2000-02-29_03:00:00".into());
}

#[test]
fn the_date_may_be_a_string_or_a_time_without_a_dimension() {
    let with_time = |file: &mut NetCdf| {
        file.variables.values_mut().for_each(|variable| variable.dimensions.retain(|name| name != "time"));
        file.add("Time", &[], |_| 31.0).set("units", "days since 1990-01-01");
    };
    let with_string = |edit: Edit, date: &str| {
        let folder = folder(edit);
        let mut file = NetCdf::load(&folder.path("state.nc"));
        file.add("xtime", &[], |_| 0.0).store_as(NcVariableType::String).values = date.bytes().map(f64::from).collect();
        file.save(&folder.path("state.nc"), Format::NetCdf4).unwrap();
        folder
    };
    for folder in [folder(&with_time), with_string(&|_| {}, "1990-02-01_00:00:00")] {
        folder.convert(&[], 0);
        assert!(folder.text("omega.yml").contains("StartTime: 1990-02-01_00:00:00"));
    }
    assert!(with_string(&with_time, "0051-07-01_00:00:00").convert(&[], 3).contains("but Time is 1990-02-01"));
}

#[test]
fn what_the_namelist_has_switched_off_stays_off() {
    let folder = folder(&|file| {
        for name in ["salinitySurfaceRestoringValue", "salinityPistonVelocity", "windStressZonal"] {
            at_surface(name, 0.1)(file);
        }
        for switch in ["config_use_activeTracers_surface_restoring", "config_use_bulk_wind_stress"] {
            file.attributes.insert(switch.into(), "NO".into());
        }
    });
    let [salinity, velocity] = folder.converted(["Salinity", "NormalVelocity"]);
    assert!((salinity - 35.16504).abs() < 1e-9 && velocity.abs() < 1e-9, "{salinity} {velocity}");
}

#[test]
fn tracers_of_any_name_are_carried_and_the_water_is_that_of_teos_10() {
    let folder = folder(&|file| {
        for (name, value) in [("idealAge", 5.0), ("CFC-11", 2.0), ("tracer3", 3.0), ("density", 1026.0)] {
            file.add(name, &LAYERED, |_| value);
        }
        ["vertDye", "dyeRate"].iter().for_each(|name| _ = file.add(name, &LAYERED, |_| 1.0));
    });
    let found = folder.converted(["idealAge", "CFC-11", "Debug3", "Salinity", "Temperature", "SshCell"]);
    // The temperature is GSW's CT_from_pt.
    let expected = [5.0, 2.0, 3.0, 35.16504, 19.99286, 0.0];
    assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4), "{found:?}");
    assert!(!folder.text("omega.yml").contains("density"));
    assert_eq!(["vertDye", "dyeRate"].map(|name| folder.values("init.nc", name)[0]), [1.0; 2]);
}

#[test]
fn the_equation_of_state_the_restoring_and_the_air_pressure_are_taken() {
    let folder = folder(&|file| {
        file.attributes.insert("config_eos_type".into(), "linear".into());
        for (key, value) in [("densityref", 1000.0), ("alpha", 0.2), ("Tref", 5.0), ("beta", 0.8), ("Sref", 35.0)] {
            file.attributes.insert(format!("config_eos_linear_{key}"), value.into());
        }
        at_surface("salinitySurfaceRestoringValue", 36.0)(file);
        at_surface("salinityPistonVelocity", 1e-5)(file);
        at_surface("atmosphericPressure", 101_425.0)(file);
    });
    let [temperature, salinity, pressure] = folder.converted(["Temperature", "Salinity", "SurfacePressure"]);
    assert!((temperature - 20.0).abs() < 1e-12 && pressure == 100.0);
    let thickness = folder.values("init.nc", "PseudoThickness")[0];
    assert!((thickness - 100.0 * 997.0 / 1026.0).abs() < 1e-12);
    let salt: f64 =
        folder.values("history.nc", "Salinity")[..3].iter().map(|salinity| (salinity - 35.0) * thickness).sum();
    assert!(salinity > 35.0 && (salt / (1e-5 * 21600.0) - 1.0).abs() < 0.01, "{salt}");
}

#[test]
fn what_the_model_cannot_use_is_refused_until_it_is_left_out() {
    let twins = |file: &mut NetCdf| _ = ["Dye", "dye"].map(|name| _ = file.add(name, &LAYERED, |_| 1.0));
    let extras: [(Edit, &str); 8] = [
        (&at_surface("temperatureSurfaceFlux", 1e-5), "temperatureSurfaceFlux"),
        (&at_surface("surfaceThicknessFluxRunoff", 1e-5), "surfaceThicknessFluxRunoff"),
        (&|file| _ = file.add("dye", &["time", "nVertLevels", "nCells"], |_| 1.0), "dye"),
        (&at_surface("latentHeatFlux", -30.0), "latentHeatFlux"),
        (&at_surface("temperaturePistonVelocity", 1e-5), "temperaturePistonVelocity"),
        (&at_surface("ssh", 2.0), "ssh"),
        (&|file| _ = file.add("velocityZonal", &LAYERED, |_| 0.1), "velocityZonal"),
        (&twins, "dye"),
    ];
    for (edit, name) in extras {
        let folder = folder(edit);
        let message = folder.convert(&[], 3);
        assert!(
            message.contains(name) && message.contains("--leave-out") && folder.names() == ["state.nc"],
            "{message}"
        );
        folder.convert(&["--leave-out", name], 0);
    }
    folder(&at_surface("rainFlux", 0.0)).convert(&[], 0);
}
