//! `omega verify`: its verdicts and its reports. The cases themselves are judged by `omega verify --quick`.

use crate::folder::{Folder, OMEGA, finish, stderr};
use serde_json::Value;

fn verify(folder: &Folder, arguments: &[&str], status: i32) -> String {
    let output = finish(folder.command(OMEGA).args(["verify", "--quick"]).args(arguments), status);
    String::from_utf8_lossy(&output.stdout).into_owned() + &stderr(&output)
}

#[test]
fn a_case_is_tabled_and_drawn_and_earlier_plots_stay() {
    let folder = Folder::empty();
    for plots in ["verify", "verify-2"] {
        let report = verify(&folder, &["vmix-unstable", "--threads=2"], 0);
        let rows = Vec::from_iter(report.lines().take_while(|line| !line.is_empty()));
        assert!(rows.len() == 5 && rows.iter().all(|row| row.matches('|').count() == 7), "{report}");
        assert!(rows[4].contains("serial CPU's bits") && report.contains("All 3 criteria are met"), "{report}");
        assert!(folder.read(&format!("{plots}/vmix_unstable.png")).starts_with(b"\x89PNG"));
    }
}

#[test]
fn a_wrong_answer_and_a_blow_up_fail_their_case_alone() {
    let folder = Folder::empty();
    let failures = |setting: &str| {
        let report = verify(&folder, &["geostrophic", "two_columns", "--no-plots", "--json", "--set", setting], 1);
        let report: Value = serde_json::from_str(&report).unwrap();
        assert_eq!((&report["passed"], &report["same_bits"]), (&false.into(), &true.into()));
        let findings = report["findings"].as_array().unwrap();
        assert!(findings.iter().any(|finding| finding["case"] == "two_columns" && finding["passed"] == true));
        let failed = findings.iter().filter(|finding| finding["passed"] == false);
        Vec::from_iter(failed.map(|finding| format!("{} {}", finding["case"], finding["measure"])))
    };
    let unbalanced = failures("Tendencies.KETendencyEnable=false");
    assert!(unbalanced.contains(&r#""geostrophic" "Order of the column's thickness""#.into()), "{unbalanced:?}");
    assert_eq!(failures("Case.TimeStepPerKm=20 s"), [r#""geostrophic" "Runs that stopped""#]);
    assert!(folder.files().is_empty());
}

#[test]
fn mistakes_are_refused_before_any_run() {
    let folder = Folder::empty();
    folder.write("file", "");
    assert_eq!(verify(&folder, &["ekmann"], 3), "error: there is no case ekmann; did you mean ekman?\n");
    assert!(verify(&folder, &["--plots", "file"], 3).starts_with("error: file/"));
    assert!(verify(&folder, &["--set", "Case.Layers=none at all"], 3).starts_with("error: --set"));
    assert_eq!(folder.files().len(), 1);
}
