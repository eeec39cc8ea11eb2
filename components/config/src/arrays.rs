//! What must hold of an ocean that is given as arrays, before any rank takes its rows. The model checks the values.

use crate::Result;
use crate::document::{Document, TRACERS};
use crate::problems::all;
use omega_mesh::Points;
use omega_physics::{Error, Input, MOST_LAYERS, Settings};

/// Refuses a mesh that is not whole and valid, and an array that does not fit it. Arrays are named as in Omega's files.
pub fn check_shapes(Input { mesh, vertical, state, forcing }: &Input) -> Result {
    let refusal = |variable: &str, problem| Err(Error::Input { variable: variable.into(), problem }.into());
    mesh.validate()?;
    let (cells, edges, layers) = (mesh.cells.points.count(), mesh.edges.points.count(), vertical.layers());
    if !(is_whole(&mesh.cells.points) && is_whole(&mesh.edges.points) && is_whole(&mesh.vertices.points)) {
        return refusal("IndexToCellID", "the mesh must be whole, with its elements numbered in order".into());
    }
    if !(1..=MOST_LAYERS).contains(&layers) {
        return refusal("RefPseudoThickness", format!("it has {layers} layers, but must have 1 to {MOST_LAYERS}"));
    }
    if let Some(cell) = vertical.wet.iter().position(|wet| wet.end > layers) {
        let last = vertical.wet[cell].end;
        return refusal("MaxLayerCell", format!("cell {} holds {last}, but there are {layers} layers", cell + 1));
    }
    let (by_cell, in_layers, on_edges, by_layer, wet) =
        ([cells], [cells, layers], [edges, layers], [layers], [vertical.wet.len()]);
    let mut shapes: Vec<(&str, &[usize], &[usize])> = vec![
        ("MaxLayerCell", &wet, &by_cell),
        ("BottomGeomDepth", vertical.bottom_depth.shape(), &by_cell),
        ("RefPseudoThickness", vertical.reference_thickness.shape(), &in_layers),
        ("VertCoordMovementWeights", vertical.movement_weights.shape(), &by_layer),
        ("PseudoThickness", state.thickness.shape(), &in_layers),
        ("NormalVelocity", state.velocity.shape(), &on_edges),
        ("SurfacePressure", state.surface_pressure.shape(), &by_cell),
    ];
    for tracer in &state.tracers {
        shapes.push((&tracer.name, tracer.values.shape(), &in_layers));
        shapes.extend(tracer.restoring_target.iter().map(|it| (crate::RESTORING_TARGET, it.shape(), &by_cell[..])));
    }
    let stresses = ["SfcStressZonal", "SfcStressMeridional"].into_iter().zip(forcing.wind_stress.iter().flatten());
    shapes.extend(stresses.map(|(name, stress)| (name, stress.shape(), &by_cell[..])));
    match shapes.into_iter().find(|(_, found, expected)| found != expected) {
        Some((name, found, expected)) => refusal(name, format!("its shape is {found:?}, but must be {expected:?}")),
        None => Ok(()),
    }
}

fn is_whole<L: Copy>(points: &Points<L>) -> bool {
    points.owned == points.count() && points.global.iter().map(|id| id.index()).eq(0..points.count())
}

/// Refuses a tracer of the arrays that would be ignored, and one that the config `lists` and they lack.
pub fn check_tracers(
    document: &Document,
    Input { state, .. }: &Input,
    lists: &[String],
    settings: &Settings,
) -> Result {
    let given = state.tracers.iter().enumerate().filter_map(|(position, tracer)| match &tracer.name {
        name if state.tracer_position(name) != Some(position) => Some(format!("the arrays have {name} twice")),
        name if !lists.contains(name) => Some(format!("the arrays have {name}, but no group lists it")),
        name if tracer.restoring_target.is_none() && crate::restored_tracers(settings).contains(name) => {
            Some(format!("{name} is restored, but the arrays have no target for it"))
        }
        _ => None,
    });
    let lacking = lists.iter().filter(|name| state.tracer_position(name).is_none());
    let problems = given.chain(lacking.map(|name| format!("{name} is listed, but the arrays lack it")));
    all(problems.map(|problem| Err::<(), _>(document.blame(TRACERS, problem).into()))).map(drop)
}
