//! What the writers of a job know of its run, and of the other runs in the folder.

use crate::{Fingerprints, Inputs, Lineage, RunHistory};
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

/// The default suits a job that knows of no run.
#[derive(Debug, Default)]
pub struct RunContext {
    /// The owner of the run's temporary files. Another run in the folder may be writing the same pointer file.
    pub name: String,
    /// On the root, what the earlier jobs have written, if this one resumes a run.
    pub history: Option<Arc<RunHistory>>,
    /// Whether the clock continues from a restart.
    pub is_continued: bool,
    pub lineage: Option<Lineage>,
    /// What restarts say of the run's inputs, once the checksums of the `initial_files` are added.
    pub inputs: Inputs,
    pub initial_files: Vec<PathBuf>,
    pub fingerprints: Fingerprints,
    /// The [key](crate::Template::key) of each stream of the job that wrote the restart, if that is known.
    pub earlier_streams: Option<BTreeSet<String>>,
    /// The key of each stream that another run in the folder writes and this one has not, with that run's journal.
    pub other_runs: HashMap<String, PathBuf>,
}

impl RunContext {
    /// The attribute `Inputs` of a restart. The first call may have to wait for the checksums.
    pub(crate) fn describe_inputs(&self) -> String {
        let mut inputs = self.inputs.clone();
        let checksum = |path: &PathBuf| Some((path.clone(), self.fingerprints.checksum(path)?));
        inputs.initial_files.extend(self.initial_files.iter().filter_map(checksum));
        serde_json::to_string(&inputs).expect("the paths come from a config, which is text")
    }
}
