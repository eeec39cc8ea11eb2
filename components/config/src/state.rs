//! Whether the streams, the case or the arrays hold all of the state that a run needs.

use crate::Result;
use crate::case::CASE;
use crate::document::{Document, TRACERS};
use crate::error::refuse_all;
use crate::ocean::Source;
use crate::stream_keys::CONTENTS;
use omega_mesh::Points;
use omega_physics::keys::EOS_TYPE;
use omega_physics::{Eos, Error, Input, RESTORING_TARGET, Settings, check_input};

/// Whether the Contents of a stream, if that is read, have this field.
pub fn is_listed(source: &Option<Source>, name: &str) -> bool {
    source.iter().flat_map(|source| &source.contents).any(|field| field.name() == name)
}

/// Refuses each field that is needed, and of which `has` says no. It blames the `last` stream that is read, or the case.
pub fn require_state(
    document: &Document,
    settings: &Settings,
    tracers: &[String],
    last: Option<&Source>,
    has: impl Fn(&str) -> bool,
) -> Result {
    let restored = settings.restored_tracers();
    // A refused equation of state may have been meant as the constant one.
    let may_be_absent = settings.eos == Eos::Constant || document.scope().get(&EOS_TYPE).is_err();
    let mut needed = vec![("PseudoThickness", ""), ("NormalVelocity", "")];
    needed.extend(tracers.iter().filter_map(|name| match restored.contains(name) {
        true => Some((name.as_str(), ", which is to be restored")),
        false => (!may_be_absent).then_some((name, "; a tracer may be left out only if EosType is constant")),
    }));
    needed.extend((!restored.is_empty()).then_some((RESTORING_TARGET, ", which surface restoring needs")));
    refuse_all(needed.into_iter().filter(|(name, _)| !has(name)).map(|(name, reason)| match last {
        Some(source) => document.stream(source.name).error(&CONTENTS, format!("no stream supplies {name}{reason}")),
        None => document.scope().error(&CASE, format!("this case has no {name}{reason}")),
    }))
}

/// Refuses a mesh that is not whole and valid, and an array that does not fit it or that the model would refuse.
pub fn check_arrays(input: &Input, settings: &Settings) -> Result {
    let mesh = &input.mesh;
    mesh.validate()?;
    if !(is_whole(&mesh.cells.points) && is_whole(&mesh.edges.points) && is_whole(&mesh.vertices.points)) {
        let problem = "the mesh must be whole, with its elements numbered in order".into();
        return Err(Error::Input { variable: "IndexToCellID".into(), problem }.into());
    }
    Ok(check_input(input, settings)?)
}

fn is_whole<L: Copy>(points: &Points<L>) -> bool {
    points.owned == points.count() && points.global.iter().map(|id| id.index()).eq(0..points.count())
}

/// Refuses a tracer of the arrays that would be ignored, and one that the config `lists` and they lack.
pub fn check_tracers(document: &Document, Input { state, .. }: &Input, lists: &[String]) -> Result {
    let unlisted = state.tracers.iter().map(|tracer| &tracer.name).filter(|name| !lists.contains(name));
    let lacking = lists.iter().filter(|name| state.tracer_position(name).is_none());
    let problems = unlisted.map(|name| format!("the arrays have {name}, but no group lists it"));
    let problems = problems.chain(lacking.map(|name| format!("{name} is listed, but the arrays lack it")));
    refuse_all(problems.map(|problem| document.blame(TRACERS, problem)))
}
