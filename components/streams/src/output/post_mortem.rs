//! The state in which a run has stopped. This is the only file that may hold values that are not finite.

use super::Output;
use super::context::WriteTask;
use super::record::{Request, StepValues};
use super::series::Series;
use crate::field::{Field, Source};
use crate::fields::CELL_LAYER;
use crate::{Catalogue, Error, Template, Timing, TracerGroup, WriteStream};
use omega_physics::{Input, Location, Model, Settings};
use std::path::PathBuf;

const FILENAME: &str = "omega.post-mortem.$Y-$M-$D_$h.$m.$s.nc";

/// None of these needs a halo, which a step that is cut short leaves in no known state.
const CONTENTS: [&str; 5] = ["State", "Tracers", "CellVelocity", "KineticEnergyCell", "SshCell"];

impl Output {
    /// Writes the state in which `step` has failed, whatever its values, under a name that no file has. Returns that
    /// name on the root. Call [`Self::flush`] first. Collective.
    pub fn write_post_mortem<E: From<Error> + From<omega_physics::Error>>(
        &self,
        step: u64,
        input: &Input,
        model: &mut Model,
    ) -> Result<PathBuf, E> {
        let (context, clock) = (&self.context, self.context.clock);
        let tracers = TracerGroup { name: "Base".into(), tracers: context.tracers.clone() };
        let catalogue = Catalogue::new(&[tracers], &Settings::default());
        let mut contents = catalogue.select(&CONTENTS.map(String::from)).expect("every run has these");
        let speed = model.predicted_speed()?;
        let (speed, description) = (model.store(Location::Cells, speed)?, "Speed that the last step was heading for");
        contents.push(Field::new("PredictedSpeed", CELL_LAYER, "m/s", description, Source::Model(speed)));
        let stream = WriteStream::new("PostMortem", Template(FILENAME.into()), Timing::OnDemand, contents);
        let compute = |requests: &[Request]| {
            let quantities =
                requests.iter().filter_map(|it| if let Request::Model(it) = it { Some(*it) } else { None });
            model.read(&Vec::from_iter(quantities), clock.seconds(step))
        };
        let mut record = StepValues::new([&stream].into_iter(), input, &context.tracers, compute)?.record(&stream);
        record.largest = None;
        let path = stream.filename.expand(clock.calendar, clock.time(step));
        let task = WriteTask { stream: stream.into(), path, takes_free_name: true, step, record };
        let _writing = omega_decomp::WriteGuard::begin();
        if context.decomposition.ranks.is_root() {
            return Ok(context.create(&task, &Series::empty(clock.origin))?.commit_numbered(&task.path, |_| Ok(()))?);
        }
        task.record.send(&task.stream.contents, &context.decomposition);
        Ok(task.path)
    }
}
