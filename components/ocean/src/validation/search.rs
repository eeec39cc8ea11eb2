//! Where a field is at its worst. The answer depends on neither the space nor the ranks.

use super::{COURANT_LIMIT, COURANT_NUMBER, KINDS, KINETIC_ENERGY, RANGES, THICKNESS, THICKNESS_LIMIT};
use super::{Validator, Violation};
use crate::auxiliary::Needs;
use crate::band::Band;
use crate::grid::Grid;
use crate::model::Ocean;
use crate::operators::Flow;
use crate::stage::Stage;
use crate::transport::correction::Throughflow;
use crate::{Error, FILL, Model, Settings, Stepper};
use exec_space::{At, Field, Flat, Space, kernel};
use ndarray::Array2;
use omega_decomp::Ranks;
use omega_mesh::{Cell, Edge};

/// The stage whose copies hold the earliest state that is left of a step: that of its start, or of its middle.
pub(super) fn earliest(settings: &Settings) -> Stage {
    if settings.stepper == Stepper::RungeKutta4 { Stage::Third } else { Stage::Second }
}

/// Stands for a speed that is not finite, so that a cell with more such edges counts as faster.
const BOUNDLESS: f64 = 1e30;

/// The mean over a cell's edges of |uⁿ| + |Δt G|, where `push` is Δt G if the stepper splits.
#[kernel]
fn predict_speed(c: At<Cell>, grid: &Grid, earlier: &Field<Edge>, push: Option<&Flat<Edge>>, out: &mut Field<Cell>) {
    let speed = |e: At<Edge>| {
        let speed = earlier.at(e).abs() + push.map(|push| push.at(e).abs());
        grid.edges.domain.contains(e).select(speed.le(BOUNDLESS).select(speed, BOUNDLESS), 0.0)
    };
    out.set(c, grid.edges_on_cell.sum(c, &grid.area_share, speed));
}

#[kernel]
fn report_courant_number(c: At<Cell>, throughflow: Throughflow<'_>, out: &mut Field<Cell>) {
    out.set(c, throughflow.courant_number(c));
}

/// How bad a value is. The second number decides between equal first ones.
type Badness = [f64; 2];

/// Keeps the worst of the points that it is shown. Of equally bad ones, that is the first in the files.
struct Search<'a> {
    validator: &'a Validator,
    ranks: &'a Ranks,
    broken: bool,
    worst: Option<(Badness, Violation)>,
}

impl Search<'_> {
    fn is_worse(&self, badness: Badness, cell: usize) -> bool {
        self.worst.as_ref().is_none_or(|(worst, at)| badness > *worst || badness == *worst && cell < at.cell)
    }

    /// `badness` is given a value, and its cell in this rank's mesh and its layer.
    fn visit(
        &mut self,
        (space, grid): (&Space, &Grid),
        (name, field): (&str, &Field<Cell>),
        badness: impl Fn(f64, [usize; 2]) -> Badness,
    ) -> exec_space::Result {
        space.read_columns(field, grid.cells.span(Band::up_to(0)), |element, column| {
            let index = grid.cells.index(element);
            let cell = self.validator.global_cells[index].index() + 1;
            for layer in field.wet_layers(element) {
                let (value, badness) = (column[layer], badness(column[layer], [index, layer]));
                if self.is_worse(badness, cell) {
                    let (step, broken, rank) = (self.validator.steps, self.broken, self.ranks.rank());
                    let violation = Violation { field: name.into(), value, cell, layer: layer + 1, step, broken, rank };
                    self.worst = Some((badness, violation));
                }
            }
        })
    }

    /// Collective.
    fn conclude(mut self) -> Violation {
        for (badness, violation) in self.ranks.share(self.worst.take()).into_iter().flatten() {
            if self.is_worse(badness, violation.cell) {
                self.worst = Some((badness, violation));
            }
        }
        self.worst.expect("an ocean that goes wrong has a wet point").1
    }
}

impl Model {
    /// Leaves the speed that the step was heading for in the room of the kinetic energy.
    fn predict_speed(&mut self) -> exec_space::Result {
        let Self { space, ocean, two_pass, .. } = self;
        let stage = earliest(&ocean.fixed.settings);
        let stepper = two_pass.as_ref().filter(|_| ocean.computes_velocity());
        stepper.map_or(Ok(()), |stepper| stepper.recall_velocity(space, ocean, stage.current()))?;
        let Ocean { fixed, state, auxiliary, .. } = ocean;
        let (earlier, push) = (fixed.velocity(&state.velocity, stage), stepper.and_then(|it| it.push()));
        let kernel = predict_speed(&fixed.grid, earlier, push, &mut auxiliary.kinetic_energy);
        space.parallel_for(fixed.grid.cells.owned(), kernel)
    }

    /// By cell and layer, the mean over the cell's edges of the speed early in the latest step, and of what the split
    /// stepper's slow forcing then added to it. It is finite even if that step has filled the ocean with NaN.
    pub fn predicted_speed(&mut self) -> Result<Array2<f64>, Error> {
        self.predict_speed()?;
        let Ocean { fixed, auxiliary, .. } = &self.ocean;
        Ok(fixed.grid.cells.download(&self.space, &auxiliary.kinetic_energy, (FILL, 0))?)
    }

    /// For a step that has failed although every value is sound. Collective.
    pub(super) fn fastest(&mut self) -> Result<Violation, Error> {
        self.predict_speed()?;
        let mut search = Search { validator: &self.validator, ranks: &self.exchange.ranks, broken: true, worst: None };
        let speed = ("PredictedSpeed", &self.ocean.auxiliary.kinetic_energy);
        search.visit((&self.space, &self.ocean.fixed.grid), speed, |speed, _| [speed, 0.0])?;
        let violation = search.conclude();
        Ok(Violation {
            value: if violation.value > 1e-3 * BOUNDLESS { f64::NAN } else { violation.value },
            ..violation
        })
    }

    /// The value that is furthest beyond what the `code` allows. NaN spreads within a step, through substeps even over
    /// the whole ocean, so of values that are not finite it is the one where the flow was fastest. Collective.
    pub(super) fn worst(&mut self, code: u8) -> Result<Violation, Error> {
        let (kind, broken) = (code % KINDS, code < KINDS);
        let speeds = if broken { self.predicted_speed()? } else { Array2::zeros((0, 0)) };
        let Self { space, ocean: Ocean { fixed, state, auxiliary, bounds, .. }, validator, exchange, .. } = self;
        let snapshot = fixed.snapshot(state, Stage::First);
        let Flow { grid, thickness, .. } = snapshot.flow;
        let candidates: Vec<(&str, _, _)> = match kind {
            THICKNESS => vec![("PseudoThickness", thickness, [0.0, THICKNESS_LIMIT])],
            KINETIC_ENERGY => {
                let needs = Needs { kinetic_energy: true, ..Needs::default() };
                auxiliary.evaluate(space, &snapshot, needs, Band::ALL)?;
                vec![("KineticEnergyCell", &auxiliary.kinetic_energy, [0.0, validator.energy_limit()])]
            }
            COURANT_NUMBER => {
                let bounds = bounds.as_ref().expect("only bounded tracers have one");
                let throughflow = bounds.throughflow(&fixed.settings, grid, thickness);
                let spare = &mut auxiliary.kinetic_energy;
                space.parallel_for(grid.cells.owned(), report_courant_number(throughflow, spare))?;
                let name = "the Courant number, which must stay below 1 for tracers to be bounded,";
                vec![(name, spare, [-COURANT_LIMIT, COURANT_LIMIT])]
            }
            _ => (validator.tracers.iter().zip(&state.tracers))
                .filter(|(standard, _)| standard.kind == kind)
                .map(|(standard, copies)| (standard.name.as_str(), copies.state(), standard.sound))
                .collect(),
        };
        let mut search = Search { validator, ranks: &exchange.ranks, broken, worst: None };
        for (name, field, sound) in candidates {
            let [least, greatest] = RANGES[usize::from(kind)].filter(|_| !broken).unwrap_or(sound);
            // Passive tracers share a code, but not a scale.
            let scale = (greatest - least).max(f64::MIN_POSITIVE);
            search.visit((space, grid), (name, field), |value, point| match value.is_finite() {
                true => [(least - value).max(value - greatest) / scale, 0.0],
                false => [f64::INFINITY, speeds.get(point).copied().unwrap_or(0.0)],
            })?;
        }
        Ok(search.conclude())
    }
}
