//! The section `Tracers`.

use crate::Result;
use crate::document::{Document, TRACERS};
use crate::error::Problems;
use omega_keys::{Kind, Names, keys};
use omega_physics::{MOST_TRACERS, SALINITY, TEMPERATURE};
use omega_streams::{Catalogue, TracerGroup};
use std::collections::HashSet;

keys! { KEYS;
    BASE_TRACERS: Vec<String> = "Tracers.Base", Names, ["[Temperature, Salinity]"], "A group of tracers; add any groups, with any names in them";
    DEBUG_TRACERS: Vec<String> = "Tracers.Debug", Names, ["[]"], "A second group, for passive tracers";
}

/// NetCDF's `NC_MAX_NAME`, in bytes.
const LONGEST_NAME: usize = 256;

/// The groups in the config's order, which is the order of the dimension NTracers.
pub fn groups(document: &Document, problems: &mut Problems) -> Result<Vec<TracerGroup>> {
    let is_reserved = Catalogue::reserved();
    let (mut groups, mut seen) = (Vec::new(), HashSet::new());
    for (name, node) in document.entries(TRACERS) {
        let mut refuse =
            |problem: String| problems.0.push(document.describe(&format!("{TRACERS}.{name}"), Some(node), problem));
        let mut tracers = Names.read(&node.written()).map_err(&mut refuse).unwrap_or_default();
        // The model refuses so many, and the rest would take long to check.
        if seen.len() > MOST_TRACERS {
            groups.push(TracerGroup { name: name.clone(), tracers });
            continue;
        }
        for taken in tracers.iter().chain([name]).filter(|name| is_reserved(name)) {
            refuse(format!("{taken} is already the name of a field, a group or a dimension"));
        }
        for tracer in &mut tracers {
            let active = [TEMPERATURE, SALINITY].into_iter().find(|active| active.eq_ignore_ascii_case(tracer));
            *tracer = active.unwrap_or(tracer).into();
            if !tracer.starts_with(char::is_alphanumeric) || tracer.contains('/') || tracer.len() > LONGEST_NAME {
                let rule = format!("begins with a letter or a digit, has no / and has at most {LONGEST_NAME} bytes");
                refuse(format!("NetCDF cannot store {tracer}; a name {rule}"));
            }
            if !seen.insert(tracer.to_ascii_lowercase()) {
                refuse(format!("{tracer} is listed twice under {TRACERS}"));
            }
        }
        groups.push(TracerGroup { name: name.clone(), tracers });
    }
    for key in [BASE_TRACERS, DEBUG_TRACERS].iter().filter(|key| document.root.at(key.path).is_none()) {
        groups.push(TracerGroup { name: key.path[TRACERS.len() + 1..].into(), tracers: document.scope().get(key)? });
    }
    Ok(groups)
}
