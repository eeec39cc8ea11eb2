//! Checks that the input has physical values, and converts its temperature and salinity to the model's kinds.

use super::{Start, refusal};
use crate::global::GREATEST_FRACTION;
use ndarray::{Array1, Array2};
use omega_decomp::Ranks;
use omega_mesh::{Cell, Points};
use omega_physics::*;
use omega_streams::{Scales, is_certain_marker, is_marker};
use std::ops::Range;

/// In g/kg. In an ocean that is saltier than this, fresh water of exactly 0 °C is land.
const SEA_WATER: f64 = 20.0;
/// The strongest wind stress that is taken, in Pa. A hurricane exerts a fifth of it.
const STRONGEST_STRESS: f64 = 50.0;
/// In Pa. A stronger stress that equals a mark of missing values, such as −9.99, is one.
const HURRICANE: f64 = 9.95;

type Result<T = ()> = std::result::Result<T, Error>;
/// The least and the greatest value that is taken, with the unit.
type Bounds = ([f64; 2], &'static str);
const ANY: Bounds = ([f64::NEG_INFINITY, f64::INFINITY], "");

/// TEOS-10 is a fit to sea water. With another equation of state the two may be any tracers of an idealised case, and
/// a run may have overshot, so there the bounds only keep out kelvins and the marks of missing values.
fn bounds(tracer: &str, eos: Eos, start: Start) -> Bounds {
    match (tracer, eos == Eos::Teos10 && start == Start::Initial) {
        (TEMPERATURE, true) => ([-10.0, 50.0], "°C"),
        (TEMPERATURE, false) => ([-90.0, 150.0], "°C"),
        (SALINITY, true) => ([-2.0, 60.0], "g/kg"),
        (SALINITY, false) => ([-90.0, 500.0], "g/kg"),
        _ => ANY,
    }
}

/// The wet points of one kind of element.
struct Wet<'a, L> {
    kind: &'static str,
    points: &'a Points<L>,
    layers: &'a dyn Fn(usize) -> Range<usize>,
}

impl<L: Copy> Wet<'_, L> {
    /// Returns the least and the greatest value. What is no number at all is left for the model to refuse.
    fn layered(&self, variable: &str, values: &Array2<f64>, bounds: Bounds) -> Result<[f64; 2]> {
        let [mut least, mut greatest] = [f64::INFINITY, f64::NEG_INFINITY];
        for (element, column) in values.outer_iter().enumerate() {
            let (wet, column) = ((self.layers)(element), column.to_slice().expect("its layers are contiguous"));
            let [mut low, mut high] = [f64::INFINITY, f64::NEG_INFINITY];
            for &value in column.get(wet.clone()).unwrap_or_default() {
                [low, high] = [if value < low { value } else { low }, if value > high { value } else { high }];
            }
            [least, greatest] = [least.min(low), greatest.max(high)];
            if low < bounds.0[0].max(-998.0) || high > bounds.0[1].min(1e19) {
                let place = |layer: usize| format!("{}, layer {}", self.name(element), layer + 1);
                wet.into_iter().try_for_each(|layer| check_value(variable, column[layer], bounds, || place(layer)))?;
            }
        }
        Ok([least, greatest])
    }

    fn flat(&self, variable: &str, values: &Array1<f64>, bounds: Bounds) -> Result {
        let mut wet = (0..values.len()).filter(|&element| !(self.layers)(element).is_empty());
        wet.try_for_each(|element| check_value(variable, values[element], bounds, || self.name(element)))
    }

    fn name(&self, element: usize) -> String {
        format!("{} {}", self.kind, self.points.global[element].index() + 1)
    }
}

fn check_value(variable: &str, value: f64, ([least, most], unit): Bounds, place: impl Fn() -> String) -> Result {
    let problem = match value {
        _ if !is_number(value) => return Ok(()),
        _ if is_certain_marker(value) || unit == "Pa" && value.abs() > HURRICANE && is_marker(value) => {
            "which marks a missing value".into()
        }
        _ if (least..=most).contains(&value) => return Ok(()),
        260.0..=320.0 if unit == "°C" => "as if in kelvin; if so, give it the attribute units = \"K\"".into(),
        _ => format!("but must be from {least} to {most} {unit}; see its units and its _FillValue"),
    };
    Err(refusal(variable, format!("{} is wet and holds {value:?}, {problem}", place())))
}

/// Refuses values that no water has, and makes the temperature and the salinity the model's. Collective.
pub fn accept(input: &mut Input, scales: Scales, settings: &Settings, start: Start, ranks: &Ranks) -> Result {
    let Input { mesh, vertical, state, forcing } = &*input;
    let cells = Wet { kind: "cell", points: &mesh.cells.points, layers: &|cell| vertical.wet[cell].clone() };
    let edges =
        Wet { kind: "edge", points: &mesh.edges.points, layers: &|edge| vertical.wet_in_all(mesh.edges.cells[edge]) };
    edges.layered("NormalVelocity", &state.velocity, ANY)?;
    cells.flat("SurfacePressure", &state.surface_pressure, ANY)?;
    let stresses = forcing.wind_stress().into_iter().flatten().filter(|_| settings.momentum.wind.is_on);
    for (name, stress) in omega_physics::WIND_STRESS.into_iter().zip(stresses) {
        cells.flat(name, stress, ([-STRONGEST_STRESS, STRONGEST_STRESS], "Pa"))?;
    }
    let restored = settings.restored_tracers();
    let (mut saltiest, mut has_fresh_water) = (0.0, false);
    for Tracer { name, values, restoring_target } in &state.tracers {
        let bounds = bounds(name, settings.eos, start);
        let [least, greatest] = cells.layered(name, values, bounds)?;
        let target = restoring_target.as_ref().filter(|_| restored.contains(name));
        target.into_iter().try_for_each(|target| cells.flat(RESTORING_TARGET, target, bounds))?;
        if name == SALINITY {
            (saltiest, has_fresh_water) = (ranks.largest(greatest.max(0.0)), ranks.any(least <= 0.0));
        }
    }
    if scales.is_salinity_bare && saltiest > 0.0 && saltiest < GREATEST_FRACTION {
        let advice = "give it the units \"kg/kg\" if it is a mass fraction, or \"g/kg\" if the water is fresh";
        return Err(refusal(SALINITY, format!("it has no unit and is at most {saltiest:.4}; {advice}")));
    }
    let may_hold_land = start == Start::Initial && settings.eos != Eos::Constant && saltiest > SEA_WATER;
    if may_hold_land && has_fresh_water {
        refuse_land_zeros(state, &cells, settings.eos, ranks)?;
    }
    convert(input, scales, settings.eos);
    Ok(())
}

/// A state that was interpolated from a map with 0 on land has such zeros at wet points. Collective.
fn refuse_land_zeros(state: &State, cells: &Wet<Cell>, eos: Eos, ranks: &Ranks) -> Result {
    let values = |name| state.tracer_position(name).map(|position| &state.tracers[position].values);
    let Some((temperature, salinity)) = values(TEMPERATURE).zip(values(SALINITY)) else { return Ok(()) };
    let points = |cell: usize| (cells.layers)(cell).map(move |layer| [cell, layer]);
    let all = || (0..cells.points.count()).flat_map(points);
    let has_temperature = ranks.any(all().any(|at| temperature[at] != 0.0));
    let cause = |at @ [cell, layer]: [usize; 2]| match salinity[at] {
        0.0 if has_temperature && temperature[at] == 0.0 => Some("as does its temperature"),
        0.0 if eos == Eos::Teos10 && layer > (cells.layers)(cell).start && salinity[[cell, layer - 1]] > SEA_WATER => {
            Some("beneath sea water")
        }
        _ => None,
    };
    let Some(([cell, layer], cause)) = all().find_map(|at| Some((at, cause(at)?))) else { return Ok(()) };
    let problem = format!("{}, layer {} is wet and holds 0, {cause}", cells.name(cell), layer + 1);
    Err(refusal(SALINITY, format!("{problem}, which marks land; fresh water needs some salt, such as 0.001")))
}

/// Converts to conservative temperature and reference salinity. Only TEOS-10 tells them from the other kinds.
fn convert(Input { vertical, state, .. }: &mut Input, scales: Scales, eos: Eos) {
    let is_done = scales.temperature == TemperatureKind::Conservative && !scales.is_salinity_practical;
    let positions = state.tracer_position(TEMPERATURE).zip(state.tracer_position(SALINITY));
    let Some(positions) = positions.filter(|_| eos == Eos::Teos10 && !is_done) else { return };
    let [temperature, salinity] = state.tracers.get_disjoint_mut(positions.into()).expect("they are two tracers");
    let grams = if scales.is_salinity_practical { GRAMS_PER_PRACTICAL_UNIT } else { 1.0 };
    let convert = |temperature: &mut f64, salinity: &mut f64, pressure: f64| {
        if is_number(*temperature) && is_number(*salinity) {
            *salinity *= grams;
            *temperature = scales.temperature.to_conservative(*temperature, salinity.max(0.0), pressure);
        }
    };
    for (cell, wet) in vertical.wet.iter().enumerate().filter(|(_, wet)| !wet.is_empty()) {
        let mut pressure = state.surface_pressure[cell];
        if let (Some(temperatures), Some(salinities)) =
            (&mut temperature.restoring_target, &mut salinity.restoring_target)
        {
            convert(&mut temperatures[cell], &mut salinities[cell], pressure);
        }
        for at in wet.clone().map(|layer| [cell, layer]) {
            let weight = REFERENCE_DENSITY * GRAVITY * state.thickness[at];
            convert(&mut temperature.values[at], &mut salinity.values[at], pressure + 0.5 * weight);
            pressure += weight;
        }
    }
}
