//! What must hold of the input and the settings before a model is built. Cells and layers count from 1 in messages.

use crate::{Error, Input, PrescribedVelocity, Role, Settings, Tracer, declarations, needed_forcing};
use ndarray::{Array1, ArrayView2, Axis};
use omega_mesh::{Id, Points, Surface, is_number};
use std::ops::Range;

pub const MOST_LAYERS: usize = 10_000;

/// The finite numbers that are allowed.
#[derive(Clone, Copy, derive_more::Display)]
enum Bounds {
    #[display("a number")]
    Any,
    #[display("a number of at least 0")]
    NotNegative,
    #[display("a positive number")]
    Positive,
}

impl Bounds {
    fn admit(self, value: f64) -> bool {
        is_number(value)
            && match self {
                Self::Any => true,
                Self::NotNegative => value >= 0.0,
                Self::Positive => value > 0.0,
            }
    }
}

fn refusal(bounds: Bounds, value: f64, place: String) -> String {
    let fill = if value.is_finite() && !is_number(value) { " (a fill value)" } else { "" };
    format!("{place} holds {value:?}{fill}, but must hold {bounds}")
}

/// The wet points of one kind of element.
struct Wet<'a, L> {
    kind: &'static str,
    points: &'a Points<L>,
    layers: usize,
    range: &'a dyn Fn(usize) -> Range<usize>,
}

impl<L: Copy> Wet<'_, L> {
    fn name(&self, element: usize) -> String {
        format!("{} {}", self.kind, self.points.global[element].index() + 1)
    }

    fn layered(&self, variable: &str, values: ArrayView2<f64>, bounds: Bounds) -> Result<(), Error> {
        expect_shape(variable, values.shape(), &[self.points.count(), self.layers])?;
        for (element, column) in values.axis_iter(Axis(0)).enumerate() {
            let wet = (self.range)(element);
            // Without an early exit this loop is vectorised. Most columns end here.
            let all_fine = |values: &[f64]| values.iter().fold(true, |fine, &value| fine & bounds.admit(value));
            if column.as_slice().and_then(|column| column.get(wet.clone())).is_some_and(all_fine) {
                continue;
            }
            if let Some(layer) = wet.into_iter().find(|&layer| !bounds.admit(column[layer])) {
                let place = format!("{}, layer {} is wet and", self.name(element), layer + 1);
                return Err(Error::input(variable, refusal(bounds, column[layer], place)));
            }
        }
        Ok(())
    }

    fn flat(&self, variable: &str, values: &Array1<f64>, bounds: Bounds) -> Result<(), Error> {
        expect_shape(variable, values.shape(), &[self.points.count()])?;
        match (0..values.len()).find(|&element| !(self.range)(element).is_empty() && !bounds.admit(values[element])) {
            Some(element) => {
                let place = format!("{} is wet and", self.name(element));
                Err(Error::input(variable, refusal(bounds, values[element], place)))
            }
            None => Ok(()),
        }
    }
}

fn expect_shape(variable: &str, found: &[usize], expected: &[usize]) -> Result<(), Error> {
    if found == expected {
        return Ok(());
    }
    Err(Error::input(variable, format!("its shape is {found:?}, but must be {expected:?}")))
}

/// Fails if a model cannot be built from these.
pub fn check_input(input: &Input, settings: &Settings) -> Result<(), Error> {
    let Input { mesh, vertical, state, forcing } = input;
    let tracers = Vec::from_iter(state.tracers.iter().map(|tracer| tracer.name.as_str()));
    if let Some(conflict) = settings.conflicts(&tracers).into_iter().next() {
        return Err(Error::settings(conflict.keys[0], conflict.problem));
    }
    let layers = vertical.layers();
    expect_shape("MaxLayerCell", &[vertical.wet.len()], &[mesh.cells.points.count()])?;
    let cells = Wet { kind: "cell", points: &mesh.cells.points, layers, range: &|cell| vertical.wet[cell].clone() };
    let edge_range = |edge: usize| vertical.wet_in_all(mesh.edges.cells[edge]);
    let edges = Wet { kind: "edge", points: &mesh.edges.points, layers, range: &edge_range };

    check_vertical_grid(input, &cells)?;
    if reads_coordinates(mesh.surface, settings) {
        mesh.validate_coordinates()?;
    }
    if settings.takes_passes() {
        edges.flat("FEdge", &mesh.edges.points.coriolis, Bounds::Any)?;
    }
    cells.layered("PseudoThickness", state.thickness.view(), Bounds::Positive)?;
    edges.layered("NormalVelocity", state.velocity.view(), Bounds::Any)?;
    cells.flat("SurfacePressure", &state.surface_pressure, Bounds::Any)?;
    for (position, tracer) in state.tracers.iter().enumerate() {
        if state.tracer_position(&tracer.name) != Some(position) {
            return Err(Error::settings("Tracers", format!("there are two tracers named {}", tracer.name)));
        }
        cells.layered(&tracer.name, tracer.values.view(), Bounds::Any)?;
    }

    let restored = settings.restored_tracers();
    for Tracer { name, restoring_target: target, .. } in state.tracers.iter().filter(|it| restored.contains(&it.name)) {
        let missing = || Error::input(crate::RESTORING_TARGET, format!("{name} is restored, but has no target"));
        cells.flat(crate::RESTORING_TARGET, target.as_ref().ok_or_else(missing)?, Bounds::Any)?;
    }
    for name in needed_forcing(settings) {
        let missing = || Error::input(name, "a term that is on needs this forcing, but it is not given");
        cells.flat(name, forcing.fields.get(name).ok_or_else(missing)?, Bounds::Any)?;
    }
    let is_declared =
        |name: &str| declarations().iter().any(|it| it.name == name && matches!(it.role, Role::Forcing(_)));
    if let Some(name) = forcing.fields.keys().find(|name| !is_declared(name)) {
        return Err(Error::input(name, "the model has no forcing of this name"));
    }
    Ok(())
}

pub fn check_on_cells(Input { mesh, vertical, .. }: &Input, name: &str, values: &Array1<f64>) -> Result<(), Error> {
    let range = |cell: usize| vertical.wet[cell].clone();
    Wet { kind: "cell", points: &mesh.cells.points, layers: 1, range: &range }.flat(name, values, Bounds::Any)
}

pub fn check_on_edges(Input { mesh, vertical, .. }: &Input, name: &str, values: &Array1<f64>) -> Result<(), Error> {
    let range = |edge: usize| vertical.wet_in_all(mesh.edges.cells[edge]);
    Wet { kind: "edge", points: &mesh.edges.points, layers: 1, range: &range }.flat(name, values, Bounds::Any)
}

fn reads_coordinates(surface: Surface, settings: &Settings) -> bool {
    let projects_stress = settings.momentum.wind.is_on && settings.momentum.wind.projects_stress;
    (settings.tracers.is_high_order() || projects_stress) && matches!(surface, Surface::Sphere { .. })
        || settings.momentum.manufactured.is_some()
        || settings.prescribed.velocity.is_some_and(|flow| flow != PrescribedVelocity::Initial)
}

fn check_vertical_grid(Input { vertical, .. }: &Input, cells: &Wet<omega_mesh::Cell>) -> Result<(), Error> {
    let layers = vertical.layers();
    if layers == 0 {
        return Err(Error::input("RefPseudoThickness", "it has no layer"));
    }
    if layers > MOST_LAYERS {
        let problem = format!("it has {layers} layers, but the most is {MOST_LAYERS}");
        return Err(Error::input("RefPseudoThickness", problem));
    }
    if let Some(cell) = vertical.wet.iter().position(|wet| !wet.is_empty() && wet.end > layers) {
        let problem = format!("{} holds {}, but there are {layers} layers", cells.name(cell), vertical.wet[cell].end);
        return Err(Error::input("MaxLayerCell", problem));
    }
    cells.flat("BottomGeomDepth", &vertical.bottom_depth, Bounds::Positive)?;
    cells.layered("RefPseudoThickness", vertical.reference_thickness.view(), Bounds::NotNegative)?;

    let (variable, weights) = ("VertCoordMovementWeights", &vertical.movement_weights);
    expect_shape(variable, weights.shape(), &[layers])?;
    if let Some(layer) = weights.iter().position(|&weight| !Bounds::NotNegative.admit(weight)) {
        let problem = refusal(Bounds::NotNegative, weights[layer], format!("layer {}", layer + 1));
        return Err(Error::input(variable, problem));
    }
    let weight = vertical.movement_weight();
    let rigid = |cell: &usize| {
        let mut wet = vertical.wet_cell(Some(Id::new(*cell)));
        !wet.is_empty() && wet.all(|layer| weight(layer) * vertical.reference_thickness[[*cell, layer]] == 0.0)
    };
    (0..vertical.wet.len()).find(rigid).map_or(Ok(()), |cell| {
        let problem = format!("no wet layer of {} has both a weight and a RefPseudoThickness", cells.name(cell));
        Err(Error::input(variable, problem))
    })
}
