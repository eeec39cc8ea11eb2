//! What the writers of a job know of its run, and of the other runs in the folder.

use crate::{Fingerprints, Inputs, Lineage, Past, Template};
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

/// The default suits a job that knows of no run.
#[derive(Debug, Default)]
pub struct RunContext {
    /// It tells the run's temporary files from those of another run, which may be writing the same pointer.
    pub name: String,
    /// On the root, what the earlier jobs have written, if this one resumes a run.
    pub past: Option<Arc<Past>>,
    /// Whether the clock continues from a restart.
    pub is_continued: bool,
    pub lineage: Option<Lineage>,
    /// Restarts hold these, with the checksums of the `initial_files` added.
    pub inputs: Inputs,
    pub initial_files: Vec<PathBuf>,
    pub fingerprints: Fingerprints,
    /// The [key](Template::key) of each stream of the job that wrote the restart, if that is known.
    pub earlier_streams: Option<BTreeSet<String>>,
    /// The same of each stream that another run in the folder writes and this one has not, with that run's journal.
    pub other_runs: HashMap<String, PathBuf>,
}

impl RunContext {
    /// The attribute of a restart. The first call may have to wait for the checksums.
    pub(crate) fn describe_inputs(&self) -> String {
        let mut inputs = self.inputs.clone();
        let checksum = |path: &PathBuf| Some((path.clone(), self.fingerprints.checksum(path)?));
        inputs.initial_files.extend(self.initial_files.iter().filter_map(checksum));
        serde_json::to_string(&inputs).expect("the paths come from a config, which is text")
    }

    /// Whether a file of this stream that has no lineage may hold the earlier records of this job's ocean.
    pub(crate) fn may_have_written(&self, stream: &Template) -> bool {
        self.lineage.as_ref().is_none_or(|lineage| !lineage.has_root())
            && self.earlier_streams.as_ref().is_none_or(|streams| streams.contains(stream.key()))
    }
}
