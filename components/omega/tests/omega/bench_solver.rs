//! `omega bench solver`.

use crate::folder::{Folder, OMEGA, finish, stderr};
use serde_json::Value;

/// The JSON, and the table that goes with it.
fn bench(options: &[&str]) -> (Value, String) {
    let common = ["bench", "solver", "--json", "--size=24", "--courant=5", "--preconditioner=blockjacobi:5,Multigrid"];
    let output = finish(Folder::new().command(OMEGA).args(common).args(options), 0);
    (serde_json::from_slice(&output.stdout).unwrap(), stderr(&output))
}

#[test]
fn each_chosen_pair_is_timed() {
    let (report, table) = bench(&["--solver=pcg"]);
    let pairs = report["pairs"].as_array().unwrap();
    assert_eq!((pairs.len(), &pairs[0]["preconditioner"]), (2, &"BlockJacobi:5".into()));
    assert!(table.contains("5  PCG        Multigrid"), "{table}");
    assert!(pairs[1]["iterations"].as_u64() < pairs[0]["iterations"].as_u64());
    assert!(pairs.iter().all(|pair| pair["solve_ms"].as_f64() > Some(0.0) && pair["bytes_per_cell"].is_f64()));
}

#[test]
fn hypre_is_left_out_with_the_reason() {
    let (report, _) = bench(&["--solver=pcg,hypre", "--precision=single", "--tolerance=1e-4"]);
    assert_eq!(report["hypre"], "left out: it is compared on the CPU in double precision only");
    assert_eq!((report["pairs"].as_array().unwrap().len(), report["against_hypre"].as_array().unwrap().len()), (2, 0));
}

#[test]
#[cfg(feature = "mpi")]
fn hypre_solves_the_same_equation() {
    let (report, _) = bench(&["--solver=pcg,hypre"]);
    let pairs = report["pairs"].as_array().unwrap();
    assert_eq!((pairs.len(), report["against_hypre"].as_array().unwrap().len()), (4, 2), "{}", report["hypre"]);
    assert!(pairs.iter().all(|pair| pair["euclidean_reduction"].as_f64().unwrap() <= 1e-8), "{report}");
}

#[test]
fn bad_options_are_refused() {
    for (option, cause) in [
        ("--size=0", "must be from 1 to"),
        ("--size=4000000000", "must be from 1 to"),
        ("--courant=nan", "must be a number from"),
        ("--preconditioner=ISAI:4", "ISAI:1 to 3"),
        ("--set=Case.Size=4", "has no config"),
    ] {
        let output = finish(Folder::new().command(OMEGA).args(["bench", "solver", "--solver=PCG", option]), 3);
        assert!(stderr(&output).contains(cause), "{}", stderr(&output));
    }
}
