//! What the tests of each format share.

use ndarray::Array2;
use omega_calendar::{Calendar, Clock, Interval, Period, Unit};
use omega_cases::Workload;
use omega_physics::{FILL, Quantity, Settings};
use omega_streams::*;
use std::path::Path;

/// Writes a record at each of `steps` on 16 cells. Each quantity holds the step's number, plus 100 for each tracer before it.
pub fn write(path: &Path, contents: &[&str], encoding: Encoding, steps: std::ops::Range<u64>) -> netcdf::File {
    let input = Workload::Single.input(Some(4)).unwrap();
    let tracers = Vec::from(["Temperature", "Dye", "Salinity"].map(String::from));
    let catalogue =
        Catalogue::new(&[TracerGroup { name: "Base".into(), tracers: tracers.clone() }], &Settings::default());
    let stream = WriteStream {
        name: "History".into(),
        filename: Template(path.display().to_string()),
        pointer: None,
        if_exists: IfExists::Append,
        encoding,
        timing: Timing::Every(Period { count: 1.try_into().unwrap(), unit: Unit::Hour }),
        file_period: None,
        window: None,
        writes_initial_state: false,
        contents: catalogue.select(&Vec::from_iter(contents.iter().map(|&name| name.into()))).unwrap(),
        is_restart: false,
        names_means_by_end: false,
    };
    let origin = Calendar::NoLeap.parse("9999-12-31_21:00:00").unwrap();
    let start = origin + Interval::HOUR * steps.start.into();
    let clock =
        Clock { calendar: Calendar::NoLeap, origin, start, step: Interval::HOUR, steps: steps.end - steps.start };
    let context = OutputContext {
        clock,
        decomposition: Shape::new(&input.mesh, 1, 3).into(),
        mesh: Some(input.mesh.clone()),
        tracers,
        attributes: vec![("source", "test".into())],
        run: RunContext::default(),
    };
    let mut output = Output::plan(vec![stream], context, FileRegistry::default()).unwrap();
    for step in 1..=clock.steps {
        let value = |request: &Request| {
            let tracer =
                if let Request::Model(Quantity::Tracer(n) | Quantity::TracerTend(n)) = *request { n } else { 0 };
            Array2::from_elem((16, 1), (steps.start + step) as f64 + 100.0 * tracer as f64)
        };
        output.write_due(step, &input, |requests| Ok::<_, Error>(requests.iter().map(value).collect())).unwrap();
    }
    output.flush().unwrap();
    netcdf::open(path).unwrap()
}

pub fn values(file: &netcdf::File, name: &str) -> Vec<f64> {
    file.variable(name).unwrap().get_values(..).unwrap()
}

pub fn assert_appends_and_drops_later_records(format: Format) {
    for precision in [Precision::Single, Precision::Double] {
        let (folder, encoding) = (tempfile::tempdir().unwrap(), Encoding { format, precision });
        let job = |steps| write(&folder.path().join("out.nc"), &["SshCell", "Dye", "AreaCell"], encoding, steps);
        // The year gains a digit at the third record.
        assert_eq!(values(&job(0..5), "time"), [3600.0, 7200.0, 10800.0, 14400.0, 18000.0]);
        let file = job(2..4);
        assert_eq!(values(&file, "SshCell"), [[1.0; 16], [2.0; 16], [3.0; 16], [4.0; 16]].concat());
        assert_eq!(values(&file, "Dye"), [FILL; 64]);
        assert_eq!(file.attribute("SimulationTime").unwrap().value().unwrap(), "10000-01-01_01:00:00".into());
    }
}
