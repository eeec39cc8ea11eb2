//! What must hold of an ocean that is given as arrays, before any rank takes its rows.

use crate::Result;
use crate::document::{Document, TRACERS};
use crate::problems::all;
use omega_mesh::Points;
use omega_physics::{Error, Input, Settings, check_input};

/// Refuses a mesh that is not whole and valid, and an array that does not fit it or that the model would refuse.
pub fn check_values(input: &Input, settings: &Settings) -> Result {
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
    all(problems.map(|problem| Err::<(), _>(document.blame(TRACERS, problem).into()))).map(drop)
}
