//! Where a field is at its worst. The answer depends on neither the space nor the ranks.

use super::{COURANT_LIMIT, COURANT_NUMBER, KINDS, KINETIC_ENERGY, RANGES, THICKNESS, THICKNESS_LIMIT};
use super::{Inspection, Validator};
use crate::fields::Flow;
use crate::grid::Grid;
use crate::processes::transport::StepTransport;
use crate::steppers::{EarlyFlow, Integrator};
use crate::{Error, FILL, Violation};
use exec_space::{Arena, At, Field, Plan, Real, Space, device, kernel};
use ndarray::Array2;
use omega_decomp::Ranks;
use omega_mesh::{Cell, Edge};

/// Stands for a speed that is not finite, so that a cell with more such edges counts as faster.
const BOUNDLESS: f64 = 1e30;

/// The mean over a cell's edges of |uⁿ|, and of |Δt G| too if the stepper splits.
#[device]
fn predict_speed(c: At<Cell>, grid: &Grid, early: &EarlyFlow<'_>) -> Real {
    let speed = |e: At<Edge>| {
        let velocity = early.velocity.at(e) + early.barotropic.map(|[velocity, _]| velocity.at(e));
        let speed = velocity.abs() + early.barotropic.map(|[_, change]| change.at(e).abs());
        grid.edges.domain.contains(e).select(speed.le(BOUNDLESS).select(speed, BOUNDLESS), 0.0)
    };
    grid.edges_on_cell.sum(c, &grid.area_share, speed)
}

/// A field that is searched, but is no part of the state.
enum Derived<'a> {
    PredictedSpeed(EarlyFlow<'a>),
    KineticEnergy(Flow<'a>),
    CourantNumber(StepTransport<'a>),
}

#[kernel]
fn report_derived(c: At<Cell>, grid: &Grid, what: &Derived<'_>, out: &mut Field<Cell>) {
    let value = match what {
        Derived::PredictedSpeed(early) => predict_speed(c, grid, early),
        Derived::KineticEnergy(flow) => flow.kinetic_energy(c),
        Derived::CourantNumber(transport) => transport.courant_number(c),
    };
    out.set(c, value);
}

/// How bad a value is. The second number decides between equal first ones.
type Badness = [f64; 2];

/// Keeps the worst of the points visited. Ties go to the first in file order.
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
        space: &Space,
        grid: &Grid,
        name: &str,
        field: &Field<Cell>,
        badness: impl Fn(f64, [usize; 2]) -> Badness,
    ) -> exec_space::Result {
        space.read_columns(field, grid.cells.owned.clone(), |element, column| {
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

impl Derived<'_> {
    /// Computes the field in scratch memory, and passes it to `read`.
    fn show(
        &self,
        space: &mut Space,
        grid: &Grid,
        mut read: impl FnMut(&Space, &Field<Cell>) -> exec_space::Result,
    ) -> exec_space::Result {
        let arena = Arena::default();
        let mut plan = Plan::new(&arena);
        let field: &Field<Cell> = grid.cells.scratch(&plan, "inspected");
        plan.call(&[], &[field], |space| {
            space.parallel_for(&grid.cells, report_derived(grid, self, field))?;
            read(space, field)
        });
        space.run(plan)
    }
}

impl Inspection<'_> {
    pub fn predicted_speed(&mut self) -> Result<Array2<f64>, Error> {
        let (grid, mut values) = (&self.integrator.ocean.grid, Array2::default((0, 0)));
        let download =
            |space: &Space, speed: &_| grid.cells.download::<false>(space, speed, (FILL, 0)).map(|it| values = it);
        Derived::PredictedSpeed(self.integrator.early_flow()).show(self.space, grid, download)?;
        Ok(values)
    }

    /// The point of fastest flow, reported for a step that has failed although every value is sound.
    pub(super) fn fastest(&mut self) -> Result<Violation, Error> {
        let ocean = &self.integrator.ocean;
        let mut search = Search { validator: self.validator, ranks: &ocean.ranks, broken: true, worst: None };
        Derived::PredictedSpeed(self.integrator.early_flow()).show(self.space, &ocean.grid, |space, speed| {
            search.visit(space, &ocean.grid, "PredictedSpeed", speed, |speed, _| [speed, 0.0])
        })?;
        let violation = search.conclude();
        Ok(Violation {
            value: if violation.value > 1e-3 * BOUNDLESS { f64::NAN } else { violation.value },
            ..violation
        })
    }

    /// The value that is furthest beyond what the `code` allows. NaN spreads within a step, through substeps even over
    /// the whole ocean, so of values that are not finite it is the one where the flow was fastest.
    pub(super) fn worst(&mut self, code: u8) -> Result<Violation, Error> {
        let (kind, broken) = (code % KINDS, code < KINDS);
        let speeds = if broken { self.predicted_speed()? } else { Array2::zeros((0, 0)) };
        let (space, validator, Integrator { ocean, state, .. }) = (&mut *self.space, &*self.validator, self.integrator);
        let (grid, flow) = (&ocean.grid, ocean.flow(&state.thickness, &state.velocity));
        let mut search = Search { validator, ranks: &ocean.ranks, broken, worst: None };
        let mut visit = |space: &Space, name: &str, field: &Field<Cell>, sound: [f64; 2]| {
            let [least, greatest] = RANGES[usize::from(kind)].filter(|_| !broken).unwrap_or(sound);
            // Passive tracers share a code, but not a scale.
            let scale = (greatest - least).max(f64::MIN_POSITIVE);
            search.visit(space, grid, name, field, |value, point| match value.is_finite() {
                true => [(least - value).max(value - greatest) / scale, 0.0],
                false => [f64::INFINITY, speeds.get(point).copied().unwrap_or(0.0)],
            })
        };
        match kind {
            THICKNESS => visit(space, "PseudoThickness", flow.thickness, [0.0, THICKNESS_LIMIT]),
            KINETIC_ENERGY => Derived::KineticEnergy(flow).show(space, grid, |space, energy| {
                visit(space, "KineticEnergyCell", energy, [0.0, validator.energy_limit()])
            }),
            COURANT_NUMBER => {
                let transport = self.integrator.step_transport().expect("only bounded tracers have one");
                let name = "the Courant number, which must stay below 1 for tracers to be bounded,";
                Derived::CourantNumber(transport)
                    .show(space, grid, |space, number| visit(space, name, number, [-COURANT_LIMIT, COURANT_LIMIT]))
            }
            _ => (validator.tracers.iter().zip(&state.tracers))
                .filter(|(limits, _)| limits.kind == kind)
                .try_for_each(|(limits, tracer)| visit(space, &limits.name, tracer, limits.sound)),
        }?;
        Ok(search.conclude())
    }
}
