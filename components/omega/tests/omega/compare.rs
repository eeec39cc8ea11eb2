//! `omega compare`, on files whose differences are known.

use crate::folder::{Folder, OMEGA, finish, stderr};
use omega_physics::FILL;
use serde_json::{Value, json};

/// The field `Heat` on (time, cells, 2 layers), with records at these times.
fn write<T: netcdf::NcTypeDescriptor>(folder: &Folder, name: &str, times: &[f64], values: &[T]) {
    let mut file = netcdf::create(folder.path(name)).unwrap();
    for (name, length) in [("time", times.len()), ("NCells", values.len() / times.len() / 2), ("NVertLayers", 2)] {
        file.add_dimension(name, length).unwrap();
    }
    file.add_variable::<f64>("time", &["time"]).unwrap().put_values(times, ..).unwrap();
    file.add_variable::<T>("Heat", &["time", "NCells", "NVertLayers"]).unwrap().put_values(values, ..).unwrap();
}

#[track_caller]
pub fn compare(folder: &Folder, arguments: &str, status: i32) -> Value {
    let output = finish(folder.command(OMEGA).args(["compare", "--json"]).args(arguments.split(' ')), status);
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| stderr(&output).into())
}

#[test]
fn norms_and_the_worst_place_are_exact_across_blocks() {
    let (folder, count) = (Folder::new(), 400_000);
    let mut values = vec![-2.0; count];
    write(&folder, "a.nc", &[0.0, 60.0], &values);
    (values[7], values[count - 3]) = (1.0, 2.0);
    write(&folder, "b.nc", &[0.0, 60.0], &values);
    let (field, count) = (&compare(&folder, "a.nc b.nc", 1)["fields"][0], count as f64);
    assert_eq!(field["absolute"], json!({"l1": 7.0 / count, "l2": (25.0 / count).sqrt(), "linf": 4.0}));
    assert_eq!(field["relative"], json!({"l1": 3.5 / count, "l2": (6.25 / count).sqrt(), "linf": 2.0}));
    assert_eq!(field["worst"], json!({"record": 2, "cell": 99_999, "layer": 2, "time": "60 s", "a": -2.0, "b": 2.0}));
    for (options, status) in
        [("-t 2", 0), ("-t 1.99", 1), ("--absolute 4", 0), ("-t 1 --absolute 1.9", 1), ("-t nan", 3)]
    {
        compare(&folder, &format!("a.nc b.nc {options}"), status);
    }
}

#[test]
fn no_tolerance_passes_a_hole_in_one_file() {
    let folder = Folder::new();
    let odd = [2.0, FILL, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
    for (number, value) in odd.iter().enumerate() {
        write(&folder, &format!("{number}.nc"), &[0.0], &[1.0, *value]);
    }
    for (a, b) in (0..odd.len()).flat_map(|a| (a..odd.len()).map(move |b| (a, b))) {
        let report = compare(&folder, &format!("{a}.nc {b}.nc --absolute 1e300"), i32::from(a != b));
        assert_eq!(report["fields"][0]["unlike"], usize::from(a != b));
    }
}

#[test]
fn single_precision_equals_the_double_that_it_was_rounded_from() {
    let folder = Folder::new();
    write(&folder, "double.nc", &[0.0], &[0.1, FILL]);
    write(&folder, "single.nc", &[0.0], &[0.1, FILL as f32]);
    write(&folder, "next.nc", &[0.0], &[0.1_f32.next_up(), FILL as f32]);
    assert_eq!(compare(&folder, "double.nc single.nc", 0)["fields"][0]["rounded_to_single"], true);
    compare(&folder, "next.nc double.nc", 1);
}

#[test]
fn records_pair_by_time_and_what_one_file_lacks_is_a_difference() {
    let folder = Folder::new();
    write(&folder, "early.nc", &[0.0, 60.0], &[1.0, 1.0, 2.0, 2.0]);
    write(&folder, "late.nc", &[60.0, 120.0], &[2.0, 2.0, 3.0, 3.0]);
    write(&folder, "wide.nc", &[60.0], &[2.0; 4]);
    let report = compare(&folder, "early.nc late.nc", 1);
    assert_eq!([&report["only_in_a"]["records"], &report["only_in_b"]["records"]], [&json!([1]), &json!([2])]);
    assert_eq!(compare(&folder, "early.nc late.nc --common", 0)["fields"][0]["compared"], 2);
    assert_eq!(compare(&folder, "early.nc late.nc --ignore-time", 1)["fields"][0]["unequal"], 4);
    assert!(compare(&folder, "early.nc wide.nc --common", 1)["conflicts"][0].to_string().contains("NCells = 2"));
    assert_eq!(compare(&folder, "OmegaMesh.nc early.nc", 1)["only_in_b"]["fields"], json!(["Heat"]));
}

#[test]
fn files_are_never_the_same_for_want_of_anything_to_compare() {
    let folder = Folder::after(&["IOStreams.History.Contents=[Mesh, State]"]);
    write(&folder, "dry.nc", &[0.0], &[FILL, f64::NAN]);
    // The input has the history's mesh, but another time.
    for arguments in ["dry.nc dry.nc", "dry.nc history.nc --common", "OmegaMesh.nc history.nc --common"] {
        assert!(compare(&folder, arguments, 3).to_string().contains("nothing was compared"), "{arguments}");
    }
    assert_eq!(compare(&folder, "history.nc history.nc -f Heat", 3), "error: history.nc: no variable Heat\n");
}

#[test]
fn the_table_says_where_two_runs_differ() {
    let folder = Folder::after(&[]);
    folder.run(&["IOStreams.History.Filename=viscous.nc", "Tendencies.ViscDel2=2.0e3"]);
    let output = finish(folder.command(OMEGA).args(["compare", "history.nc", "viscous.nc"]), 1);
    let text = String::from_utf8(output.stdout).unwrap();
    let place = text.lines().nth(3).unwrap();
    assert!(place.starts_with("    at record 3, edge ") && place.contains("; 0001-01-01 00:03:00; x = "), "{text}");
    assert!(text.contains("Identical: SurfacePressure\nDifferent."), "{text}");
}
