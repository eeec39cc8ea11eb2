//! Finds the output that a user means who names no file.

use omega_driver::{Error, Result};
use omega_streams::inspect::{Dataset, Role};
use std::path::{Path, PathBuf};

/// The newest output in a folder: fields before statistics, and those before restarts and input. With it come
/// the files whose names differ from its name in their date alone.
pub fn output_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = Path::new(".").join(folder).read_dir().map_err(|cause| Error::file(folder, cause))?;
    let mut files = Vec::from_iter(entries.flatten().filter_map(|entry| {
        let (name, modified) = (entry.file_name(), entry.path().metadata().ok()?.modified().ok()?);
        let is_aside = name.to_string_lossy().starts_with('.') || name.to_string_lossy().contains(".old");
        (!is_aside).then(|| (modified, PathBuf::from(name)))
    }));
    files.sort();
    let mut best: Option<(u8, &PathBuf)> = None;
    for (_, path) in files.iter().rev() {
        let Some(rank) = Dataset::open(&folder.join(path)).ok().and_then(|file| rank(&file)) else { continue };
        best = best.filter(|&(best, _)| best <= rank).or(Some((rank, path)));
        if rank == 0 {
            break;
        }
    }
    let (_, newest) = best.ok_or_else(|| Error::Usage("no model output is in the folder; name a file".into()))?;
    let pattern = |path: &Path| path.to_string_lossy().replace(|letter: char| letter.is_ascii_digit(), "0");
    // What precedes the year is part of the stream's name, digits too.
    let stream = |path: &Path| Some((path.to_str()?.get(..pattern(path).find("0000")?)?.to_owned(), pattern(path)));
    let is_taken = |path: &PathBuf| path == newest || stream(path).is_some() && stream(path) == stream(newest);
    Ok(files.iter().map(|(_, path)| path.clone()).filter(is_taken).map(|name| folder.join(name)).collect())
}

/// The lower, the likelier that it is meant.
fn rank(file: &Dataset) -> Option<u8> {
    let changing =
        || file.variables.iter().filter(|variable| variable.length(Role::Time).is_some_and(|count| count > 0));
    let has_fields = changing().any(|variable| variable.place().is_some());
    match file.is_output() {
        true if file.is_restart() => Some(3),
        true if has_fields => Some(0),
        true if changing().count() > 1 => Some(2),
        _ if has_fields && file.timeline().is_ok_and(|timeline| timeline.is_some()) => Some(1),
        _ if file.variable("PseudoThickness").is_some() => Some(4),
        _ => file.length(Role::Cells).map(|_| 5),
    }
}
