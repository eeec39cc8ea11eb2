//! Input files as users have them. Each gives the bits of the clean file, or a message with file, variable and cause.

use crate::folder::{Folder, OMEGA, finish, stderr};
use crate::netcdf_file::{COASTAL, DOUBLE, FORMATS, Format, INT, NetCdf, SHORT, SINGLE, Variable};
use insta::assert_snapshot;
use netcdf::AttributeValue;
use netcdf::types::{IntType, NcVariableType};
use omega_physics::FILL;
use std::sync::LazyLock;

type Edit<'a> = &'a dyn Fn(&mut NetCdf);

/// Every stream is read.
pub const WIND: [&str; 2] = [
    "Tendencies.SfcStressForcingTendencyEnable=true",
    "IOStreams.Forcing={Filename: OmegaMesh.nc, FreqUnits: OnStartup}",
];

static CLEAN: LazyLock<Vec<u8>> = LazyLock::new(|| history(&COASTAL, Format::Cdf5));

fn edited(edit: Edit) -> NetCdf {
    let mut file = COASTAL.clone();
    edit(&mut file);
    file
}

#[track_caller]
fn history(input: &NetCdf, format: Format) -> Vec<u8> {
    let folder = Folder::holding(input, format);
    assert_eq!(folder.run(&WIND), "");
    folder.read("history.nc")
}

#[track_caller]
fn assert_same(edit: Edit) {
    assert!(history(&edited(edit), Format::NetCdf4) == *CLEAN);
}

/// A paragraph for each edit, whose file `other.nc` is given to the `stream`.
fn refusals(stream: &str, settings: &[&str], cases: &[(&str, Edit)]) -> String {
    let (folder, choice) = (Folder::holding(&COASTAL, Format::Cdf5), format!("IOStreams.{stream}.Filename=other.nc"));
    let refusal = |&(title, edit): &(&str, Edit)| {
        edited(edit).save(&folder.path("other.nc"), Format::Cdf5).unwrap();
        format!("# {title}\n{}\n", folder.refusal(&[&WIND, settings, &[&choice]].concat()))
    };
    cases.iter().map(refusal).collect()
}

fn put(name: &'static str, position: usize, value: f64) -> impl Fn(&mut NetCdf) {
    move |file| file.variable(name).values[position] = value
}

fn remove(name: &'static str) -> impl Fn(&mut NetCdf) {
    |file| drop(file.variables.remove(name))
}

fn rename(file: &mut NetCdf, old: &str, new: &str) {
    let variable = file.variables.remove(old).unwrap();
    file.variables.insert(new.into(), variable);
}

/// In 16 bits, from 10 to 138 in steps of 1/256, with `marker` in the place of fill.
fn pack(variable: &mut Variable, marker: f64) -> &mut Variable {
    variable.store_as(SHORT).set("scale_factor", 1.0 / 256.0).set("add_offset", 10.0_f32);
    variable.map(|value| if value == FILL { marker } else { (256.0 * (value - 10.0)).round() })
}

#[test]
fn file_missing_or_not_netcdf() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("folder.nc")).unwrap();
    std::os::unix::fs::symlink("gone.nc", folder.path("link.nc")).unwrap();
    let mut damaged = folder.read("OmegaMesh.nc");
    // In the name of the first dimension.
    damaged[33] = 0xff;
    folder.write("damaged.nc", damaged);
    let refusal = |name| folder.refusal(&[&format!("IOStreams.InitialState.Filename={name}")]);
    assert_snapshot!(["missing.nc", "link.nc", "folder.nc", "omega.yml", "damaged.nc"].map(refusal).concat());
}

#[test]
fn file_cut_short() {
    let mut report = String::new();
    for format in FORMATS {
        let folder = Folder::holding(&COASTAL, format);
        let whole = folder.read("OmegaMesh.nc");
        for length in [0, 6, 20, 1000, whole.len() / 2, whole.len() - 1] {
            folder.write("OmegaMesh.nc", &whole[..length]);
            let message = folder.refusal(&[]);
            assert!(
                message.starts_with("error: OmegaMesh.nc: ") && message.contains("truncated"),
                "{format:?} {length}: {message}"
            );
            if length == 1000 {
                report += &format!("{format:?}: {message}");
            }
        }
    }
    assert_snapshot!(report);
}

#[test]
fn netcdf4_with_damaged_attributes() {
    let folder = Folder::holding(&COASTAL, Format::NetCdf4);
    let whole = folder.read("OmegaMesh.nc");
    for name in [&b"on_a_sphere"[..], b"cell_area"] {
        folder.write("OmegaMesh.nc", &whole);
        folder.patch("OmegaMesh.nc", name, &name.to_ascii_uppercase());
        assert!(folder.refusal(&[]).starts_with("error: OmegaMesh.nc: HDF5 cannot open the file"));
    }
}

/// Deflated values that were never written take no room.
#[test]
fn header_that_promises_too_much() {
    let (folder, mut report) = (Folder::new(), String::new());
    for (name, length) in [("nCells", 1 << 30), ("nVertLevels", 1 << 20), ("Time", 1 << 30)] {
        let mut file = netcdf::create(folder.path("huge.nc")).unwrap();
        file.add_dimension(name, length).unwrap();
        file.add_variable::<f64>("Temperature", &[name]).unwrap().set_compression(1, false).unwrap();
        file.close().unwrap();
        let [plot, compare] = [&["plot", "huge.nc"][..], &["compare", "huge.nc", "huge.nc"]]
            .map(|arguments| stderr(&finish(folder.command(OMEGA).args(arguments), 3)));
        assert_eq!(plot, compare);
        report += &plot;
    }
    assert_snapshot!(report);
}

#[test]
fn every_format() {
    for format in FORMATS {
        assert!(history(&COASTAL, format) == *CLEAN, "{format:?}");
    }
}

#[test]
fn names_with_either_first_letter() {
    for (recase, layer) in [str::to_lowercase, str::to_uppercase].into_iter().flat_map(|f| [(f, "Layer"), (f, "Level")])
    {
        let respelt = |name: &str| (recase(&name[..1]) + &name[1..]).replace("Layer", layer).replace("Level", layer);
        assert_same(&|file| {
            // Dry points then pass for wet ones, unless the layer numbers are found.
            file.of_kind(DOUBLE).for_each(|reals| _ = reals.map(|value| if value == FILL { 10.0 } else { value }));
            COASTAL.variables.keys().for_each(|old| rename(file, old, &respelt(old)));
            file.dimensions = file.dimensions.iter().map(|(name, &length)| (respelt(name), length)).collect();
            file.variables
                .values_mut()
                .flat_map(|variable| &mut variable.dimensions)
                .for_each(|name| *name = respelt(name));
        });
    }
}

#[test]
fn reals_as_float32() {
    let rounded = edited(&|file| file.of_kind(DOUBLE).for_each(|reals| _ = reals.map(|value| f64::from(value as f32))));
    let single = edited(&|file| file.of_kind(DOUBLE).for_each(|reals| _ = reals.store_as(SINGLE)));
    let expected = history(&rounded, Format::Cdf5);
    assert!(history(&single, Format::Cdf2) == expected && expected != *CLEAN);
}

#[test]
fn reals_packed() {
    let each = |file: &mut NetCdf, change: fn(&mut Variable) -> &mut Variable| {
        ["PseudoThickness", "Temperature", "Salinity"].into_iter().for_each(|name| _ = change(file.variable(name)))
    };
    let rounded = edited(&|file| each(file, |reals| reals.map(|value| (256.0 * value).round() / 256.0)));
    let expected = history(&rounded, Format::Cdf5);
    assert!(history(&edited(&|file| each(file, |reals| pack(reals, -32767.0))), Format::Cdf1) == expected);

    // The thickness then passes 2¹⁵, and is stored as a negative number.
    let unsigned = |file: &mut NetCdf| {
        each(file, |reals| {
            pack(reals, FILL).set("add_offset", -54.0).set("_Unsigned", "true").set("_FillValue", -1_i16);
            reals.map(|value| if value == FILL { -1.0 } else { f64::from((value + 16384.0) as u16 as i16) })
        })
    };
    assert!(history(&edited(&unsigned), Format::Cdf1) == expected);
}

#[test]
fn indices_of_any_type() {
    let integers = [IntType::I16, IntType::U16, IntType::U32, IntType::I64, IntType::U64].map(NcVariableType::Int);
    for kind in integers.into_iter().chain([SINGLE, DOUBLE]) {
        assert_same(&|file| file.of_kind(INT).for_each(|indices| _ = indices.store_as(kind.clone())));
    }
    // A mask in xarray makes reals of them, with NaN in the padding and on land.
    assert_same(&|file| {
        for name in ["edgesOnCell", "verticesOnCell", "edgesOnEdge", "MaxLayerCell"] {
            file.variable(name).store_as(DOUBLE).map(|index| if index == 0.0 { f64::NAN } else { index });
        }
    });
    assert_same(&|file| file.of_kind(INT).for_each(|indices| _ = indices.set("_FillValue", 0)));
}

#[test]
fn attributes_of_any_type() {
    assert_same(&|file| _ = file.attributes.insert("on_a_sphere".into(), AttributeValue::Strs(vec!["yes".into()])));
    assert_same(&|file| _ = file.attributes.insert("on_a_sphere".into(), "YES             ".into()));
    assert_same(&|file| _ = file.variable("Salinity").set("missing_value", "none"));
}

#[test]
fn dry_points_hold_anything() {
    for dry in [0.0, -1e34, f64::NAN, f64::INFINITY] {
        assert_same(&|file| {
            file.of_kind(DOUBLE).for_each(|reals| _ = reals.map(|value| if value == FILL { dry } else { value }))
        });
    }
}

#[test]
fn variable_missing() {
    let geometric = |file: &mut NetCdf| rename(file, "PseudoThickness", "layerThickness");
    let text = |file: &mut NetCdf| _ = file.variable("Salinity").store_as(NcVariableType::Char);
    let no_records = |file: &mut NetCdf| _ = file.dimensions.insert("time".into(), 0);
    let state: &[(&str, Edit)] = &[
        ("no salinity", &remove("Salinity")),
        ("MPAS-Ocean's thickness", &geometric),
        ("text", &text),
        ("a header alone", &no_records),
    ];
    assert_snapshot!(
        refusals("InitialState", &[], state)
            + &refusals("InitialVertCoord", &[], &[("no depth", &remove("BottomGeomDepth"))])
            + &refusals("HorzMeshIn", &[], &[("no weights", &remove("weightsOnEdge")), ("no f", &remove("fVertex"))])
    );
}

#[test]
fn forcing_without_its_variables() {
    let cases: &[(&str, Edit)] = &[
        ("no zonal stress", &remove("SfcStressZonal")),
        ("no meridional stress", &remove("SfcStressMeridional")),
        ("NaN", &put("SfcStressZonal", 3, f64::NAN)),
        ("fill", &put("SfcStressMeridional", 3, FILL)),
        ("on edges", &|file| _ = file.add("SfcStressZonal", &["time", "nEdges"], |_| 0.1)),
    ];
    assert_snapshot!(refusals("Forcing", &[], cases));
}

#[test]
fn state_with_other_cells_or_layers() {
    let resize = |name: &'static str, length| move |file: &mut NetCdf| _ = file.dimensions.insert(name.into(), length);
    let cases: &[(&str, Edit)] = &[
        ("fewer cells", &resize("nCells", 35)),
        ("more layers", &resize("nVertLevels", 4)),
        ("transposed", &|file| file.variable("Temperature").dimensions.swap(1, 2)),
        ("time last", &|file| {
            file.dimensions.insert("Time".into(), 1);
            file.add("Temperature", &["nCells", "nVertLevels", "Time"], |_| 10.0);
        }),
        ("the surface alone", &|file| _ = file.variable("Temperature").dimensions.pop()),
        ("as many cells, in another order", &|file| file.variable("cellsOnEdge").values.reverse()),
    ];
    assert_snapshot!(refusals("InitialState", &[], cases));
}

#[test]
fn index_out_of_range() {
    let real = |value| move |file: &mut NetCdf| file.variable("cellsOnEdge").store_as(DOUBLE).values[8] = value;
    let cases: &[(&str, Edit)] = &[
        ("too large", &put("cellsOnEdge", 8, 9999.0)),
        ("negative", &put("edgesOnEdge", 13, -1.0)),
        ("never written", &put("cellsOnVertex", 8, -2_147_483_647.0)),
        ("counted from 0", &|file| _ = file.variable("verticesOnEdge").map(|index| index - 1.0)),
        ("beyond 32 bits", &|file| {
            file.variable("edgesOnCell").store_as(NcVariableType::Int(IntType::I64)).values[8] += 2_f64.powi(32)
        }),
        ("a fraction", &real(3.5)),
        ("NaN", &real(f64::NAN)),
        ("a count", &put("nEdgesOnCell", 8, 7.0)),
    ];
    let from_0 = |file: &mut NetCdf| {
        file.attributes.insert("SimulationTime".into(), "0001-01-01_00:00:00".into());
        for name in ["MinLayerCell", "MaxLayerCell"] {
            file.variable(name).map(|layer| layer - 1.0).dimensions.insert(0, "time".into());
        }
    };
    let layers: &[(&str, Edit)] = &[
        ("below the bottom", &put("MaxLayerCell", 8, 4.0)),
        ("a fraction of a layer", &|file| file.variable("MaxLayerCell").store_as(SINGLE).values[8] = 2.5),
        ("no top layer", &put("MinLayerCell", 8, -2_147_483_647.0)),
        ("from output", &from_0),
        ("from output, without the top layers", &|file| {
            from_0(file);
            file.variables.remove("MinLayerCell");
        }),
    ];
    assert_snapshot!(refusals("HorzMeshIn", &[], cases) + &refusals("InitialVertCoord", &[], layers));
}

#[test]
fn mesh_that_contradicts_itself() {
    let scale = |name, factor| move |file: &mut NetCdf| _ = file.variable(name).map(|value| value * factor);
    let cases: &[(&str, Edit)] = &[
        ("another neighbour", &put("cellsOnCell", 0, 30.0)),
        ("no length", &put("dvEdge", 8, 0.0)),
        ("fill", &put("areaCell", 8, FILL)),
        ("km²", &scale("areaCell", 1e-6)),
        ("km", &scale("dcEdge", 1e-3)),
        ("degrees", &|file| _ = file.variable("angleEdge").map(f64::to_degrees)),
        ("a stencil cut short", &put("nEdgesOnEdge", 8, 4.0)),
    ];
    let high_order = ["Advection.HorzTracerFluxOrder=3"];
    let split = ["TimeIntegration.TimeStepper=SplitExplicitRK2"];
    assert_snapshot!(
        refusals("HorzMeshIn", &[], cases)
            + &refusals("HorzMeshIn", &high_order, &[("no place, at order 3", &put("xCell", 8, f64::NAN))])
            + &refusals("HorzMeshIn", &split, &[("no f, with the split stepper", &scale("fEdge", f64::NAN))])
    );
}

/// Position 10 is layer 2 of cell 4.
#[test]
fn nan_fill_or_negative_thickness_at_a_wet_point() {
    fn salinity(file: &mut NetCdf, value: f64) -> &mut Variable {
        put("Salinity", 10, value)(file);
        file.variable("Salinity")
    }
    let cases: &[(&str, Edit)] = &[
        ("NaN", &put("PseudoThickness", 10, f64::NAN)),
        ("negative", &put("PseudoThickness", 10, -1.0)),
        ("infinite", &|file| _ = file.variable("NormalVelocity").map(|_| f64::INFINITY)),
        ("_FillValue", &|file| _ = salinity(file, -99.0).set("_FillValue", -99.0)),
        ("missing_value", &|file| _ = salinity(file, 1e20).set("missing_value", 1e20)),
        ("a list of them", &|file| _ = salinity(file, -9.0).set("missing_value", vec![-99, -9])),
        ("in double for single", &|file| _ = salinity(file, -99.9).store_as(SINGLE).set("missing_value", -99.9)),
        ("the default in single", &|file| _ = salinity(file, FILL).store_as(SINGLE)),
        ("the default, packed", &|file| _ = pack(salinity(file, FILL), -32767.0)),
        ("_FillValue, packed", &|file| _ = pack(salinity(file, FILL), 32767.0).set("_FillValue", 32767_i16)),
        ("no scale", &|file| _ = file.variable("Salinity").set("scale_factor", "none")),
    ];
    let grid: &[(&str, Edit)] =
        &[("a height", &put("BottomGeomDepth", 3, -300.0)), ("NaN", &put("RefPseudoThickness", 10, f64::NAN))];
    assert_snapshot!(refusals("InitialState", &[], cases) + &refusals("InitialVertCoord", &[], grid));
}

/// xarray and CDO choose the unit of time anew.
#[test]
fn restart_with_time_in_another_unit() {
    let folder = Folder::after(&["TimeIntegration.RunDuration=60"]);
    let mut restart = NetCdf::load(&folder.path("restart.nc"));
    restart.attributes.remove("SimulationTime");
    let time = restart.variable("time").map(|seconds| seconds / 86400.0);
    time.attributes.clear();
    time.set("units", "days since 0001-01-01").set("calendar", "365_day");
    restart.save(&folder.path("restart.nc"), Format::NetCdf4).unwrap();
    assert_eq!(folder.run(&["TimeIntegration.StartType=Continue"]), "");
    assert!(folder.records("history.nc") == Folder::after(&[]).records("history.nc"));
}
