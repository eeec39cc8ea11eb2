//! What must hold of the input and the settings before a model is built. Cells and layers count from 1 in messages.

use crate::{BarotropicStepper, BottomDrag, Eos, Error, Input, PrescribedVelocity, PressureForce, Settings};
use crate::{SALINITY, TEMPERATURE};
use ndarray::{Array1, ArrayView2, Axis};
use omega_mesh::{Id, Points, Surface, is_number};
use std::ops::Range;

/// Each pass is a phase of a kernel.
const MAX_SMOOTHING_PASSES: usize = 100;

#[derive(Clone, Copy)]
enum Allowed {
    Any,
    NotNegative,
    Positive,
}

impl Allowed {
    fn admits(self, value: f64) -> bool {
        is_number(value)
            && match self {
                Self::Any => true,
                Self::NotNegative => value >= 0.0,
                Self::Positive => value > 0.0,
            }
    }

    fn refusal(self, value: f64, place: String) -> String {
        let need = match self {
            Self::Any => "a number",
            Self::NotNegative => "a number of at least 0",
            Self::Positive => "a positive number",
        };
        let fill = if value.is_finite() && !is_number(value) { " (a fill value)" } else { "" };
        format!("{place} holds {value:?}{fill}, but must hold {need}")
    }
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

    fn layered(&self, variable: &str, values: ArrayView2<f64>, allowed: Allowed) -> Result<(), Error> {
        expect_shape(variable, values.shape(), &[self.points.count(), self.layers])?;
        for (element, column) in values.axis_iter(Axis(0)).enumerate() {
            let wet = (self.range)(element);
            // Without an early exit this loop is vectorised. Most columns end here.
            let all_fine = |values: &[f64]| values.iter().fold(true, |fine, &value| fine & allowed.admits(value));
            if column.as_slice().and_then(|column| column.get(wet.clone())).is_some_and(all_fine) {
                continue;
            }
            if let Some(layer) = wet.into_iter().find(|&layer| !allowed.admits(column[layer])) {
                let place = format!("{}, layer {} is wet and", self.name(element), layer + 1);
                return Err(Error::input(variable, allowed.refusal(column[layer], place)));
            }
        }
        Ok(())
    }

    fn flat(&self, variable: &str, values: &Array1<f64>, allowed: Allowed) -> Result<(), Error> {
        expect_shape(variable, values.shape(), &[self.points.count()])?;
        match (0..values.len()).find(|&element| !(self.range)(element).is_empty() && !allowed.admits(values[element])) {
            Some(element) => {
                let place = format!("{} is wet and", self.name(element));
                Err(Error::input(variable, allowed.refusal(values[element], place)))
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

pub fn check(input: &Input, settings: &Settings) -> Result<(), Error> {
    check_settings(input, settings)?;
    let Input { mesh, vertical, state, forcing } = input;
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
        edges.flat("FEdge", &mesh.edges.points.coriolis, Allowed::Any)?;
    }
    cells.layered("PseudoThickness", state.thickness.view(), Allowed::Positive)?;
    edges.layered("NormalVelocity", state.velocity.view(), Allowed::Any)?;
    cells.flat("SurfacePressure", &state.surface_pressure, Allowed::Any)?;
    for (position, tracer) in state.tracers.iter().enumerate() {
        if state.tracer_position(&tracer.name) != Some(position) {
            return Err(Error::settings("Tracers", format!("there are two tracers named {}", tracer.name)));
        }
        cells.layered(&tracer.name, tracer.values.view(), Allowed::Any)?;
    }

    for name in settings.tracers.restoring.iter().flat_map(|restoring| &restoring.tracers) {
        let unknown =
            || Error::settings("SurfaceRestoring.TracersToRestore", format!("{name} is not a tracer of this run"));
        let target = &state.tracers[state.tracer_position(name).ok_or_else(unknown)?].restoring_target;
        let missing = || Error::input("TracersMonthlySurfClimoCell", format!("{name} is restored, but has no target"));
        cells.flat("TracersMonthlySurfClimoCell", target.as_ref().ok_or_else(missing)?, Allowed::Any)?;
    }
    if settings.momentum.wind_stress.is_some() {
        let missing = || Error::input("SfcStressZonal", "the surface stress term is on, but no stress is given");
        let [eastward, northward] = forcing.wind_stress.as_ref().ok_or_else(missing)?;
        cells.flat("SfcStressZonal", eastward, Allowed::Any)?;
        cells.flat("SfcStressMeridional", northward, Allowed::Any)?;
    }
    Ok(())
}

pub fn check_mean_velocity(Input { mesh, vertical, .. }: &Input, values: &Array1<f64>) -> Result<(), Error> {
    let range = |edge: usize| vertical.wet_in_all(mesh.edges.cells[edge]);
    let edges = Wet { kind: "edge", points: &mesh.edges.points, layers: 1, range: &range };
    edges.flat("NormalBarotropicVelocity", values, Allowed::Any)
}

fn reads_coordinates(surface: Surface, settings: &Settings) -> bool {
    settings.tracers.is_high_order() && matches!(surface, Surface::Sphere { .. })
        || settings.manufactured.is_some()
        || settings.prescribed.velocity.is_some_and(|flow| flow != PrescribedVelocity::Initial)
}

fn check_vertical_grid(Input { vertical, .. }: &Input, cells: &Wet<omega_mesh::Cell>) -> Result<(), Error> {
    let layers = vertical.layers();
    if layers == 0 {
        return Err(Error::input("RefPseudoThickness", "it has no layer"));
    }
    if let Some(cell) = vertical.wet.iter().position(|wet| !wet.is_empty() && wet.end > layers) {
        let problem = format!("{} holds {}, but there are {layers} layers", cells.name(cell), vertical.wet[cell].end);
        return Err(Error::input("MaxLayerCell", problem));
    }
    cells.flat("BottomGeomDepth", &vertical.bottom_depth, Allowed::Positive)?;
    cells.layered("RefPseudoThickness", vertical.reference_thickness.view(), Allowed::NotNegative)?;

    let (variable, weights) = ("VertCoordMovementWeights", &vertical.movement_weights);
    expect_shape(variable, weights.shape(), &[layers])?;
    if let Some(layer) = weights.iter().position(|&weight| !Allowed::NotNegative.admits(weight)) {
        return Err(Error::input(
            variable,
            Allowed::NotNegative.refusal(weights[layer], format!("layer {}", layer + 1)),
        ));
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

fn check_settings(Input { state, .. }: &Input, settings: &Settings) -> Result<(), Error> {
    let require = |holds: bool, key, problem: &str| if holds { Ok(()) } else { Err(Error::settings(key, problem)) };
    let positive = |value: f64| Allowed::Positive.admits(value);
    require(positive(settings.time_step), "TimeIntegration.TimeStep", "it must be positive")?;
    require(
        settings.eos == Eos::Constant
            || [TEMPERATURE, SALINITY].iter().all(|name| state.tracer_position(name).is_some()),
        "Eos.EosType",
        "any but the constant one needs the tracers Temperature and Salinity",
    )?;
    require(
        settings.mixing.velocity || !matches!(settings.momentum.bottom_drag, Some(BottomDrag::Implicit(_))),
        "Tendencies.BottomDragTendency.Mode",
        "Implicit needs VelVertMixTendencyEnable; turn that on, choose Explicit, or turn the drag off",
    )?;
    if settings.splits() {
        require(
            settings.momentum.pressure != Some(PressureForce::SurfaceSlope),
            "Tendencies.SSHTendencyEnable",
            "SplitExplicitRK2 needs it to be false; PressureGradTendencyEnable includes the surface slope",
        )?;
        match settings.splitting.barotropic {
            BarotropicStepper::Subcycled { step } => require(
                step.is_none_or(|step| positive(step) && step < settings.time_step),
                "TimeIntegration.ModeSplitShare.BtrTimeStep",
                "it must be positive, and shorter than TimeStep",
            )?,
            BarotropicStepper::Implicit(step) => {
                require(
                    (0.5..=1.0).contains(&step.theta),
                    "TimeIntegration.ModeSplitShare.Barotropic.Theta",
                    "it must be from 0.5 to 1",
                )?;
                require(
                    step.absolute_tolerance <= 0.01,
                    "TimeIntegration.ModeSplitShare.Barotropic.AbsTolerance",
                    "it may be at most 0.01 m, since gravity waves grow unchecked until they exceed it",
                )?;
            }
        }
    }
    if let Some(restoring) = &settings.tracers.restoring {
        require(
            !restoring.tracers.is_empty(),
            "SurfaceRestoring.TracersToRestore",
            "it is empty, but restoring is on",
        )?;
    }
    if let Some(shear) = settings.mixing.shear {
        require(positive(shear.critical_richardson), "VertMix.Shear.RiCrit", "it must be positive")?;
        require(Allowed::NotNegative.admits(shear.exponent), "VertMix.Shear.Exponent", "it must be at least 0")?;
        let limit = format!("it may be at most {MAX_SMOOTHING_PASSES}");
        require(shear.smoothing_passes <= MAX_SMOOTHING_PASSES, "VertMix.Shear.RiSmoothLoops", &limit)?;
    }
    if let Some(wave) = settings.manufactured {
        require(positive(wave.wavelength_x), "ManufacturedSolution.WavelengthX", "it must be positive")?;
        require(positive(wave.wavelength_y), "ManufacturedSolution.WavelengthY", "it must be positive")?;
    }
    Ok(())
}
