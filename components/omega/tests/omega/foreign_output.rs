//! `omega plot` and `omega compare` on files that are written in other ways than this model's.

use crate::compare::compare;
use crate::folder::Folder;
use crate::input_units::{Edit, folder, restate};
use crate::netcdf_file::{Format, NetCdf};
use crate::plot::{drawing, svg, texts};
use omega_physics::FILL;

const DAY: f64 = 86400.0;

impl Folder {
    pub fn copy_edited(&self, from: &str, to: &str, edit: Edit) {
        let mut file = NetCdf::load(&self.path(from));
        edit(&mut file);
        file.save(&self.path(to), Format::Cdf5).unwrap();
    }
}

/// With the history of a coastal ocean.
fn after_run(contents: &str) -> Folder {
    let folder = folder(&|_| {});
    folder.run(&[&format!("IOStreams.History.Contents=[{contents}]")]);
    folder
}

fn mark_dry_points(file: &mut NetCdf, mark: f64) {
    file.variables.values_mut().for_each(|variable| _ = variable.map(|value| if value == FILL { mark } else { value }));
}

#[test]
fn dry_points_are_dry_whatever_they_hold() {
    for contents in ["State, Tracers, SshCell", "Tracers"] {
        let folder = after_run(contents);
        let picture = |name: &str| svg(&folder, &format!("{name} -f Salinity -l 3")).replace(name, "");
        for mark in [0.0, -99.0, -999.0, -1e34] {
            folder.copy_edited("history.nc", "other.nc", &|file| mark_dry_points(file, mark));
            compare(&folder, "other.nc history.nc", 0);
            assert!(picture("other.nc") == picture("history.nc"), "{contents}: {mark}");
        }
        folder.copy_edited("history.nc", "other.nc", &|file| file.variable("Salinity").values[2] = 0.0);
        assert!(compare(&folder, "other.nc history.nc", 1).to_string().contains("\"layer\":3"));
    }
}

#[test]
fn dry_points_of_a_temperature_are_not_drawn() {
    for (contents, marks) in [("State, Tracers", &[0.0, 250.0][..]), ("Temperature", &[0.0])] {
        let folder = after_run(contents);
        std::fs::rename(folder.path("OmegaMesh.nc"), folder.path("whole.nc")).unwrap();
        folder.copy_edited("whole.nc", "OmegaMesh.nc", &|file| _ = file.variables.remove("BottomGeomDepth"));
        let picture = |name: &str| drawing(&svg(&folder, &format!("{name} -f Temperature -l 3 --range 0,20"))).join("");
        for &mark in marks {
            folder.copy_edited("history.nc", "other.nc", &|file| {
                restate(file, "Temperature", "K", [1.0, 273.15]);
                file.variable("Temperature").map(|value| if value == FILL { mark } else { value });
            });
            assert!(picture("other.nc") == picture("history.nc"), "{contents}: {mark}");
        }
    }
}

#[test]
fn fields_are_drawn_and_compared_in_the_units_of_the_model() {
    let folder = after_run("State, Tracers");
    folder.copy_edited("history.nc", "other.nc", &|file| restate(file, "Temperature", "K", [1.0, 273.15]));
    compare(&folder, "history.nc other.nc -t 1e-14", 0);
    assert_eq!(drawing(&svg(&folder, "other.nc --range 10,20")), drawing(&svg(&folder, "history.nc --range 10,20")));
    folder.copy_edited("history.nc", "other.nc", &|file| restate(file, "Temperature", "K", [1.0, 0.0]));
    compare(&folder, "history.nc other.nc -t 1e-3", 1);
    folder.copy_edited("history.nc", "other.nc", &|file| restate(file, "Temperature", "m", [1.0, 0.0]));
    assert!(compare(&folder, "history.nc other.nc", 1)["conflicts"][0].to_string().contains("cannot be converted"));
}

#[test]
fn a_run_of_omega_that_agrees_is_the_same() {
    let folder = after_run("State, Tracers, SshCell, KineticEnergyCell");
    let as_omega = |file: &mut NetCdf| {
        file.attributes.retain(|name, _| name == "SimulationTime");
        file.variable("KineticEnergyCell").map(|energy| if energy == FILL { FILL } else { 1.01 * energy });
        file.variable("SshCell").map(|height| if height == FILL { FILL } else { height + 1e-3 });
        mark_dry_points(file, 0.0);
    };
    let recommended = "theirs.nc history.nc --common --tolerance 1e-10";
    folder.copy_edited("history.nc", "theirs.nc", &as_omega);
    assert_eq!(compare(&folder, recommended, 0)["passed_over"], serde_json::json!(["KineticEnergyCell", "SshCell"]));
    compare(&folder, &format!("{recommended} -f SshCell"), 1);
    for name in ["Temperature", "PseudoThickness", "NormalVelocity"] {
        folder.copy_edited("history.nc", "theirs.nc", &|file| {
            as_omega(file);
            file.variable(name).map(|value| value * (1.0 + 1e-8));
        });
        compare(&folder, recommended, 1);
    }
}

#[test]
fn round_off_about_zero_is_no_difference() {
    let folder = after_run("State");
    for (name, speed) in [("a.nc", 1e-17), ("b.nc", -3e-16), ("c.nc", 1e-9)] {
        folder.copy_edited("history.nc", name, &|file| _ = file.variable("NormalVelocity").map(|_| speed));
    }
    for (arguments, status) in [("a.nc b.nc -t 1e-10", 0), ("a.nc b.nc", 1), ("a.nc c.nc -t 1e-3", 1)] {
        compare(&folder, arguments, status);
    }
}

#[test]
fn the_mean_of_a_month_is_in_that_month_however_it_is_stamped() {
    let folder = folder(&|_| {});
    let ends = [0.0, 31.0, 59.0, 90.0];
    let means = |file: &mut NetCdf| {
        file.variables.retain(|_, variable| !variable.dimensions.contains(&"time".into()));
        file.dimensions.extend([("time".into(), 3), ("ends".into(), 2)]);
        let cells = file.dimensions["nCells"];
        file.add("SshCell_TimeMean1Month", &["time", "nCells"], |at| (at / cells * at) as f64)
            .set("cell_methods", "time: mean");
        let time = file.add("time", &["time"], |record| DAY * ends[record + 1]);
        time.set("units", "seconds since 2001-01-01 00:00:00").set("calendar", "noleap");
    };
    folder.copy_edited("OmegaMesh.nc", "ends.nc", &means);
    folder.copy_edited("ends.nc", "middles.nc", &|file| {
        let time = file.add("time", &["time"], |record| ends[record].midpoint(ends[record + 1]));
        time.set("units", "days since 2001-1-1").set("calendar", "365_day").set("bounds", "time_bnds");
        file.add("time_bnds", &["time", "ends"], |at| ends[at.div_ceil(2)]);
    });
    folder.copy_edited("middles.nc", "cut.nc", &|file| _ = file.variables.remove("time_bnds"));
    folder.copy_edited("cut.nc", "bare.nc", &|file| _ = file.variable("time").attributes.remove("bounds"));
    folder.copy_edited("middles.nc", "units.nc", &|file| {
        file.variable("time_bnds").map(|days| 24.0 * (days + 365.0)).set("units", "hours since 2000-01-01");
    });
    for file in ["ends.nc", "middles.nc", "cut.nc", "bare.nc", "units.nc"] {
        compare(&folder, &format!("ends.nc {file}"), 0);
        for (date, month) in [("2001-01-31", 1), ("2001-02-01", 2), ("2001-02-10", 2), ("2001-04-01", 3)] {
            let picture = svg(&folder, &format!("{file} -f SshCell -t {date}"));
            assert!(texts(&picture).contains(&format!("Mean of 2001-0{month}").as_str()), "{file} {date}");
        }
    }
    let series = |file| svg(&folder, &format!("{file} -f SshCell --series"));
    assert_eq!(drawing(&series("ends.nc")), drawing(&series("middles.nc")));
}

#[test]
fn a_mesh_of_latitudes_and_longitudes_alone_is_drawn() {
    let folder = folder(&|_| {});
    let kept = "areaCell latCell lonCell latVertex lonVertex nEdgesOnCell verticesOnCell Temperature MaxLayerCell";
    folder.copy_edited("OmegaMesh.nc", "cut.nc", &|file| {
        file.variables.retain(|name, _| kept.split(' ').any(|kept| kept == name));
        restate(file, "lonVertex", "degrees_east", [1_f64.to_degrees(), 0.0]);
    });
    let colours = |arguments| {
        let picture = svg(&folder, arguments);
        Vec::from_iter(drawing(&picture).iter().filter_map(|path| Some(path.split_once("fill='")?.1[..7].to_owned())))
    };
    let whole = colours("OmegaMesh.nc -f Temperature");
    assert!(whole.len() > 20 && colours("cut.nc --mesh cut.nc -f Temperature") == whole);
}
