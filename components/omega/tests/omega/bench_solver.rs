use crate::folder::{Folder, OMEGA, finish, stderr};
use serde_json::Value;

#[test]
fn each_chosen_pair_is_timed_and_hypre_solves_the_same_equation() {
    let folder = Folder::new();
    let options = ["--size=24", "--courant=5", "--solver=pcg,hypre", "--preconditioner=blockjacobi:5,Multigrid"];
    let output = finish(folder.command(OMEGA).args(["bench", "solver", "--device=cpu", "--json"]).args(options), 0);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let (pairs, has_hypre) = (report["pairs"].as_array().unwrap(), !report["hypre"].to_string().contains("left out"));
    assert_eq!((pairs.len(), &pairs[0]["preconditioner"]), (if has_hypre { 4 } else { 2 }, &"BlockJacobi:5".into()));
    assert!(stderr(&output).contains("5  PCG        Multigrid"), "{}", stderr(&output));
    assert!(pairs[1]["iterations"].as_u64() < pairs[0]["iterations"].as_u64());
    assert!(pairs[..2].iter().all(|pair| pair["solve_ms"].as_f64() > Some(0.0) && pair["bytes_per_cell"].is_f64()));
    assert!(!has_hypre || pairs.iter().all(|pair| pair["euclidean_reduction"].as_f64().unwrap() <= 1e-8));
    assert_eq!(report["against_hypre"].as_array().unwrap().len(), 2 * usize::from(has_hypre));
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
