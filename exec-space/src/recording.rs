//! Launches that are prepared once and repeated, like a CUDA graph.

use crate::error::Result;
use crate::opencl::Prepared;
use crate::space::{Engine, Space};

/// Some launches on a device, with their arguments. It keeps their arrays alive.
pub struct Recording(Vec<Prepared>);

impl Space {
    /// Runs `work`, and on a device records its kernels, unless one can abort or has too long a column for local
    /// memory. Copies, reductions and fences are not recorded.
    pub fn record(&mut self, work: impl FnOnce(&mut Self) -> Result) -> Result<Option<Recording>> {
        if let Engine::OpenCl(engine) = &mut self.engine {
            engine.recorded = Some(Vec::new());
        }
        let outcome = work(self);
        let recorded = if let Engine::OpenCl(engine) = &mut self.engine { engine.recorded.take() } else { None };
        outcome.map(|()| recorded.map(Recording))
    }

    /// Launches the same kernels on the same arrays with the same [`crate::Param`]s, and traces nothing.
    ///
    /// # Panics
    ///
    /// If the recording is another space's.
    pub fn replay(&mut self, recording: &Recording) -> Result {
        recording.0.iter().try_for_each(|launch| {
            self.timed(launch.name, launch.bytes, |space| match &mut space.engine {
                Engine::OpenCl(engine) if launch.is_on(&space.heap) => engine.repeat(launch),
                _ => panic!("`{}` was recorded on another space", launch.name),
            })
        })
    }
}
