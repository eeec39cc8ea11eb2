//! The suites of `omega bench`, and its peer.

use crate::folder::{Folder, OMEGA, finish, stderr};
use serde_json::Value;
use std::os::unix::fs::{PermissionsExt, symlink};

fn bench(folder: &Folder, arguments: &str, status: i32) -> Value {
    let output = finish(folder.command(OMEGA).arg("bench").args(arguments.split(' ')).arg("--json"), status);
    serde_json::from_slice(&output.stdout).unwrap()
}

fn row<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["rows"].as_array().unwrap().iter().find(|row| row["name"] == name).expect(name)
}

fn real(row: &Value, key: &str) -> f64 {
    row[key].as_f64().unwrap_or_else(|| panic!("no {key} in {row}"))
}

fn assert_close(value: f64, exact: f64) {
    assert!((value / exact - 1.0).abs() < 1e-9, "{value} is not {exact}");
}

fn script(folder: &Folder, name: &str, text: &str) {
    folder.write(name, format!("#!/bin/sh\n{text}\n"));
    std::fs::set_permissions(folder.path(name), std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn every_row_runs_and_its_figures_agree() {
    let folder = Folder::new();
    let before = folder.files();
    let report = bench(&folder, "all --size=8 --steps=2 --max-cells=1024 --profile", 0);
    assert!(folder.files() == before);
    let base = row(&report, "base");
    let bytes = |row: &Value| real(row, "bytes_per_wet_point_step") * real(row, "wet_points");
    for row in report["rows"].as_array().unwrap() {
        let name = row["name"].as_str().unwrap();
        assert_eq!(row["skipped"].is_string(), ["cells-10k", "cells-1m", "cells-4m"].contains(&name));
        if row["skipped"].is_string() {
            continue;
        }
        let step = real(row, "ms_per_step");
        assert_close(real(row, "ns_per_wet_point_step") * real(row, "wet_points"), 1e6 * step);
        assert!(!row["kernels"].as_array().unwrap().is_empty());
        assert_eq!(real(row, "written_bytes_per_step") > 0.0, name.starts_with("output"), "{name}");
    }
    let kernels = base["kernels"].as_array().unwrap().iter().map(|kernel| real(kernel, "bytes_per_cell_layer_step"));
    assert_close(kernels.sum(), real(base, "bytes_per_wet_point_step"));
    let memory = |name| real(row(&report, name), "bytes_per_cell_layer");
    assert!(memory("f32-layered") < 0.7 * memory("layered-128"));
    assert!(bytes(row(&report, "tracers-30")) > 2.0 * bytes(base));
    let odd = row(&report, "layers-37");
    let bytes_per_point = real(odd, "bytes_per_wet_point_step") / real(base, "bytes_per_wet_point_step");
    assert!(odd["layers"] == 37 && (0.98..1.1).contains(&bytes_per_point), "{odd}");
    let (sphere, mixing) = (row(&report, "sphere"), row(&report, "mixing"));
    assert!(real(sphere, "wet_points") < 0.9 * real(sphere, "cells") * real(sphere, "layers"));
    assert!(real(mixing, "convecting_percent") > 10.0 && real(mixing, "sheared_percent") > 10.0, "{mixing}");

    // Saved whole, or cut short after a row.
    folder.write("whole.json", report.to_string());
    folder.write("cut.json", report.to_string().strip_suffix("]}").unwrap());
    let arguments = ["bench", "width", "--from=whole.json", "--from=cut.json", "--rows=layers", "--plot=width.svg"];
    let table = String::from_utf8(finish(folder.command(OMEGA).args(arguments), 0).stdout).unwrap();
    assert_eq!(table.lines().filter(|line| line.starts_with("layers-")).count(), 14);
    let picture = folder.text("width.svg");
    assert!(picture.contains("layers-37") && !picture.contains("sphere"));
}

#[test]
fn a_recorded_time_is_the_same_in_every_run_and_names_its_machine() {
    let (alone, suite) =
        (bench(&Folder::new(), "tiny --steps=2", 0), bench(&Folder::new(), "targets --rows=tiny --steps=2", 0));
    assert_eq!(alone["omega_ms_per_step"], row(&suite, "tiny")["omega_ms_per_step"]);
    assert!(alone["omega_source"].as_str().unwrap().starts_with("recorded on one "), "{alone}");
    assert_close(real(&alone, "ratio_to_omega") * real(&alone, "ms_per_step"), real(&alone, "omega_ms_per_step"));
}

#[test]
fn a_row_that_does_not_fit_in_memory_is_skipped() {
    let report = bench(&Folder::new(), "width --size=60000 --rows=base", 0);
    assert!(row(&report, "base")["skipped"].as_str().unwrap().contains("does not fit"), "{report}");
}

#[test]
fn a_peer_runs_the_same_inputs_and_its_timer_counts() {
    let folder = Folder::new();
    symlink(OMEGA, folder.path("omega.exe")).unwrap();
    // A real run, and then a table in GPTL's form with 5 s and a further 2 s for each step.
    let timer = r#"echo "  \"Omega:RunLoop\"  -  1  -  $((5 + 2 * $(grep -c 'Time step' omega.log))).000  9.0  9.0""#;
    script(&folder, "peer", &format!("\"$(dirname \"$0\")/omega.exe\" && {timer} > omega.timing.0"));
    let rows = "stacked-128,option-forced,option-bounded,stepper-unsplit,tracers-12,library-1";
    let report = bench(&folder, &format!("all --size=4 --steps=2 --peer=peer --rows={rows}"), 0);
    for (number, name) in rows.split(',').enumerate() {
        let row = row(&report, name);
        assert_eq!((row["omega_ms_per_step"] == 2000.0, row["peer"].is_string()), (number < 2, number >= 2), "{row}");
    }
    let stacked = row(&report, "stacked-128");
    assert_close(real(stacked, "ratio_to_omega"), 2000.0 / real(stacked, "ms_per_step"));
}

#[test]
fn a_failure_names_its_cause_and_spares_the_other_rows() {
    let folder = Folder::new();
    script(&folder, "peer", "echo no licence >&2; echo bad mesh > omega.log; exit 7");
    let report = bench(&folder, "width --size=4 --steps=2 --peer=peer --rows=base,stepper-unsplit", 3);
    let error = row(&report, "base")["error"].as_str().unwrap();
    assert!(["status: 7", "no licence", "bad mesh"].iter().all(|part| error.contains(part)), "{error}");
    assert!(["base", "stepper-unsplit"].iter().all(|name| real(row(&report, name), "ms_per_step") > 0.0));

    folder.write("other.json", "[1]");
    for (arguments, cause) in [
        ("width --rows=lairs", "no row lairs"),
        ("all --plot=table.txt", "must end in"),
        ("all --seconds=nan", "0 or more"),
        ("all --from=other.json", "it has no rows"),
        ("all --set=Tendencies.ViscDell2=1", "did you mean"),
        ("tiny --peer=absent", "--peer absent"),
    ] {
        let output = finish(folder.command(OMEGA).arg("bench").args(arguments.split(' ')), 3);
        assert!(stderr(&output).contains(cause), "{arguments}: {}", stderr(&output));
    }
}
