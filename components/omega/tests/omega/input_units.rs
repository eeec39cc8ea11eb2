//! Files on a mesh mean what their attributes say, and what is no water is not taken for it.

use crate::folder::Folder;
use crate::input_files::WIND;
use crate::netcdf_file::{COASTAL, Format, NetCdf, SHORT};
use omega_physics::FILL;

pub type Edit<'a> = &'a dyn Fn(&mut NetCdf);

const LINEAR: &str = "Eos.EosType=linear";

pub fn folder(edit: Edit) -> Folder {
    let mut file = COASTAL.clone();
    edit(&mut file);
    Folder::holding(&file, Format::Cdf5)
}

/// Gives a variable other units, in which its values are `factor` times as large and then `offset` greater.
pub fn restate(file: &mut NetCdf, name: &str, units: &str, [factor, offset]: [f64; 2]) {
    let variable = file.variable(name).map(|value| if value == FILL { FILL } else { factor * value + offset });
    variable.set("units", units).attributes.remove("Units");
}

/// Sets a variable at all its wet points.
fn flood(file: &mut NetCdf, name: &str, value: f64) {
    file.variable(name).map(|old| if old == FILL { FILL } else { value });
}

#[track_caller]
fn history(edit: Edit) -> Vec<f64> {
    let folder = folder(edit);
    assert_eq!(folder.run(&WIND), "");
    ["NormalVelocity", "SshCell", "Temperature", "Salinity"].map(|name| folder.values("history.nc", name)).concat()
}

#[track_caller]
fn assert_close(edit: Edit, tolerance: f64) {
    let worst = history(edit).iter().zip(history(&|_| {})).fold(0.0, |worst, (a, b)| (a - b).abs().max(worst));
    assert!(worst <= tolerance, "{worst}");
}

#[test]
fn the_models_own_units_change_no_bit() {
    let spellings = [
        ("Temperature", "DEG C"),
        ("Salinity", "1.e-3"),
        ("NormalVelocity", "m s^{-1}"),
        ("PseudoThickness", "meters"),
        ("SfcStressZonal", "N/m^2"),
        ("areaCell", "m²"),
        ("fVertex", "radians s^-1"),
    ];
    assert_close(&|file| spellings.iter().for_each(|(name, units)| restate(file, name, units, [1.0, 0.0])), 0.0);
}

#[test]
fn other_units_and_signs_give_the_same_run() {
    let degrees = [1_f64.to_degrees(), 0.0];
    assert_close(
        &|file| {
            restate(file, "Temperature", "kelvin", [1.0, 273.15]);
            restate(file, "Salinity", "kg kg-1", [1e-3, 0.0]);
            restate(file, "NormalVelocity", "cm/s", [100.0, 0.0]);
            restate(file, "PseudoThickness", "centimetres", [100.0, 0.0]);
            restate(file, "BottomGeomDepth", "km", [-1e-3, 0.0]);
            file.variable("BottomGeomDepth").set("positive", "up");
            restate(file, "SfcStressZonal", "dyn cm-2", [-10.0, 0.0]);
            file.variable("SfcStressZonal").set("standard_name", "surface_upward_eastward_stress");
            file.variable("SfcStressMeridional").map(|stress| 10.0 * stress).set("Units", "0.1 Pa");
            restate(file, "dcEdge", "km", [1e-3, 0.0]);
            restate(file, "areaCell", "km2", [1e-6, 0.0]);
            restate(file, "latCell", "degrees_north", degrees);
            restate(file, "angleEdge", "degrees", degrees);
            restate(file, "fVertex", "1/day", [86400.0, 0.0]);
        },
        1e-11,
    );
}

#[test]
fn unsigned_integers_are_unpacked() {
    let pack = |file: &mut NetCdf| {
        let depth = file.variable("BottomGeomDepth").store_as(SHORT);
        depth.set("_Unsigned", "true").set("scale_factor", 1.0 / 128.0);
        depth.map(|depth| f64::from((128.0 * depth) as u16 as i16));
    };
    assert_close(&pack, 0.0);
}

#[test]
fn a_potential_temperature_and_a_practical_salinity_are_converted_for_teos_10() {
    let folder = folder(&|file| {
        flood(file, "Temperature", 20.0);
        flood(file, "Salinity", 35.0);
        file.variable("Temperature").set("standard_name", "sea_water_potential_temperature");
        file.variable("Salinity").set("standard_name", "sea_water_practical_salinity");
    });
    folder.run(&[]);
    // GSW's CT_from_pt.
    assert!((folder.values("history.nc", "Temperature")[0] - 19.99286).abs() < 1e-4);
    assert!((folder.values("history.nc", "Salinity")[0] - 35.16504).abs() < 1e-9);
}

#[test]
fn wrong_units_and_values_that_no_sea_has_are_refused_by_name() {
    let units = |name, units| move |file: &mut NetCdf| restate(file, name, units, [1.0, 0.0]);
    let put = |name, value| move |file: &mut NetCdf| file.variable(name).values[2] = value;
    let faults: [(Edit, &str); 14] = [
        (&units("SfcStressZonal", "m/s"), "SfcStressZonal are \"m/s\", which cannot be converted"),
        (&units("dvEdge", "cubits"), "dvEdge are \"cubits\", which cannot be understood"),
        (&|file| _ = file.variable("Temperature").set("units", "degC").set("Units", "K"), "remove the wrong attribute"),
        (&|file| restate(file, "Temperature", "", [1.0, 273.15]), "as if in kelvin"),
        (&|file| restate(file, "Salinity", "1", [1e-3, 0.0]), "if it is a mass fraction"),
        (&put("Temperature", -999.0), "Temperature: cell 1, layer 3 is wet and holds -999.0, which marks"),
        (&put("Temperature", -99.0), "must be from -10 to 50 °C"),
        (&put("Salinity", 1e20), "which marks a missing value"),
        (&put("Salinity", 0.0), "cell 1, layer 3 is wet and holds 0, beneath sea water"),
        (&|file| ["Temperature", "Salinity"].iter().for_each(|name| file.variable(name).values[..3].fill(0.0)), "land"),
        (&|file| flood(file, "NormalVelocity", -9999.0), "NormalVelocity: edge"),
        (&put("SfcStressZonal", -9.99), "holds -9.99, which marks"),
        (&put("SfcStressZonal", -999.0), "SfcStressZonal: cell 3"),
        (
            &|file| _ = file.variable("SfcStressZonal").set("standard_name", "surface_downward_northward_stress"),
            "eastward",
        ),
    ];
    for (edit, cause) in faults {
        let message = folder(edit).refusal(&WIND);
        assert!(message.starts_with("error: OmegaMesh.nc: ") && message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn fresh_freezing_and_idealised_water_runs() {
    let constant = "Eos.EosType=constant";
    let oceans =
        [([0.0, 35.0], None), ([0.0, 0.0], None), ([4.0, 0.0], Some(LINEAR)), ([-40.0, 200.0], Some(constant))];
    for (water, eos) in oceans {
        let folder = folder(&|file| {
            ["Temperature", "Salinity"].into_iter().zip(water).for_each(|(name, value)| flood(file, name, value));
            // Fresh water is lighter, so that the same mass would stand higher.
            if water[1] == 0.0 {
                let stretch = if eos.is_some() { 999.2 / 1026.0 } else { 1000.5 / 1026.0 };
                _ = ["PseudoThickness", "RefPseudoThickness"].map(|name| restate(file, name, "m", [stretch, 0.0]));
            }
        });
        folder.run(eos.as_slice());
        let found = ["Temperature", "Salinity"].map(|name| folder.values("history.nc", name)[0]);
        assert!((found[0] - water[0]).abs() < 1e-9 && (found[1] - water[1]).abs() < 1e-9, "{found:?}");
    }
    // A river's water lies on the sea's.
    folder(&|file| file.variable("Salinity").values[0] = 0.0).run(&[
        "Eos.EosType=linear",
        "Eos.Linear.DRhoDS=0.1",
        "Eos.Linear.RhoT0S0=1025",
    ]);
}
