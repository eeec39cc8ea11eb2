//! The state in which a run has stopped. This is the only file that may hold values that are not finite.

use super::desk::{Desk, Due};
use super::record::{Moment, Request};
use super::{Encoding, Format, IfExists, Precision, Timing, WriteStream};
use crate::field::{Field, Source};
use crate::fields::CELL_LAYER;
use crate::{Catalogue, Error, Template, TracerGroup};
use omega_physics::{Input, Location, Model, Settings};
use std::path::PathBuf;

const FILENAME: &str = "omega.post-mortem.$Y-$M-$D_$h.$m.$s.nc";

/// None of these needs a halo, which a step that is cut short leaves in no known state.
const CONTENTS: [&str; 5] = ["State", "Tracers", "CellVelocity", "KineticEnergyCell", "SshCell"];

/// Returns the file's name on the root. Collective.
pub(super) fn write<E: From<Error> + From<omega_physics::Error>>(
    (desk, tracers): (&Desk, &[String]),
    step: u64,
    input: &Input,
    model: &mut Model,
) -> Result<PathBuf, E> {
    let catalogue =
        Catalogue::new(&[TracerGroup { name: "Base".into(), tracers: tracers.into() }], &Settings::default());
    let mut contents = catalogue.select(&CONTENTS.map(String::from)).expect("every run has these");
    let speed = model.predicted_speed()?;
    let speed = Source::Model(model.store(Location::Cells, speed)?);
    contents.push(Field::new("PredictedSpeed", CELL_LAYER, "m/s", "Speed that the last step was heading for", speed));
    let stream = WriteStream {
        name: "PostMortem".into(),
        filename: Template(FILENAME.into()),
        pointer: None,
        if_exists: IfExists::Fail,
        encoding: Encoding { format: Format::Cdf5, precision: Precision::Double },
        timing: Timing::OnDemand,
        file_period: None,
        window: None,
        writes_initial_state: false,
        contents,
        is_restart: false,
        names_means_by_end: false,
    };
    let compute = |requests: &[Request]| {
        let quantity = |request: &Request| if let Request::Model(quantity) = request { Some(*quantity) } else { None };
        model.read(&Vec::from_iter(requests.iter().filter_map(quantity)), desk.clock.seconds(step))
    };
    let record = Moment::new(stream.contents.iter(), input, tracers, compute)?.record(&stream).with_any_values();
    let path = stream.filename.expand(desk.clock.calendar, desk.clock.time(step));
    let due = Due { stream: stream.into(), path, takes_free_name: true, step, record };
    let _writing = omega_decomp::Writing::begin();
    if desk.holding.ranks.is_root() {
        return Ok(desk.draft(&due, None)?.publish_numbered(&due.path, |_| Ok(()))?);
    }
    desk.send(&due);
    Ok(due.path)
}
