//! The log's lines and the timing files.

use crate::folder::Folder;

#[test]
fn each_line_has_its_level_and_its_source() {
    let folder = Folder::after(&["TimeIntegration.TimeStep=60.25", "Tendencies.ManufacturedSolutionTendency=true"]);
    let (log, mut steps, mut others) = (folder.text("omega.log"), Vec::new(), Vec::new());
    for line in log.lines() {
        let [level, source, text] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let number = source.strip_prefix('[').and_then(|source| source.strip_suffix(']')?.split_once(".rs:"));
        assert!(number.is_some_and(|(_, number)| number.parse::<u32>().is_ok()), "{line}");
        // These depend on the machine or the version.
        let varies = ["omega ", "Device", "Host memory", "Time per step", "Throughput", "Relative drift"];
        if !varies.iter().any(|start| text.starts_with(start)) {
            // Records reach their files while the steps go on, so the two kinds of line mingle in any way.
            if text.starts_with("ocnRun") { &mut steps } else { &mut others }.push(format!("{level} {text}\n"));
        }
    }
    insta::assert_snapshot!([steps, others].concat().concat());
}

/// The rows of the table with this title, each as its name and its numbers.
fn table(text: &str, title: &str) -> Vec<(String, Vec<f64>)> {
    let lines = text.lines().skip_while(|line| !line.starts_with(title)).skip(1);
    let row = |line: &str| {
        let mut words = line.split_whitespace();
        Some((words.next()?.to_owned(), words.map(|word| word.parse().unwrap()).collect()))
    };
    lines.map_while(row).collect()
}

#[test]
fn the_level_chooses_the_timers() {
    for (level, phases, has_kernels) in [(0, 3, false), (1, 8, false), (2, 8, true)] {
        let folder = Folder::after(&[&format!("Timing.Level={level}")]);
        for text in ["omega.summary", "omega.timing.0"].map(|name| folder.text(name)) {
            let timers = table(&text, "Timer");
            let top = Vec::from_iter(timers.iter().map(|(name, _)| name).filter(|name| name.starts_with("Omega:")));
            assert_eq!(top, ["Omega:Init", "Omega:RunLoop", "Omega:Finalize"]);
            assert_eq!((timers.len(), !table(&text, "Kernel").is_empty()), (phases, has_kernels), "{text}");
        }
    }
}

#[test]
fn kernels_are_counted_and_fit_in_the_run_loop() {
    let text = Folder::after(&[]).text("omega.timing.0");
    let (timers, kernels) = (table(&text, "Timer"), table(&text, "Kernel"));
    let of = |rows: &[(String, Vec<f64>)], name: &str| rows.iter().find(|row| row.0 == name).unwrap().1.clone();
    assert_eq!(of(&kernels, "validate")[1], 6.0, "one launch for each step");
    let total = |column: usize| kernels.iter().map(|(_, numbers)| numbers[column]).sum::<f64>();
    assert!(0.0 < total(0) && total(0) < of(&timers, "Omega:RunLoop")[0] && (total(2) - 100.0).abs() < 1.0, "{text}");
}

#[test]
fn a_healthy_run_prints_nothing_on_standard_error_in_any_format() {
    for format in ["pnetcdf", "netcdf4", "netcdf4c"] {
        assert_eq!(Folder::new().run(&[&format!("IOStreams.History.FileFormat={format}")]), "");
    }
}
