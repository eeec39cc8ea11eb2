//! The check of the state after each step. The kernel aborts with a code; the host says what and where.

mod courant;
mod search;

pub use courant::CourantNumbers;

use crate::model::Ocean;
use crate::operators::Flow;
use crate::stage::Stage;
use crate::transport::correction::Throughflow;
use crate::{Error, Input, Model, SALINITY, TEMPERATURE, Tracer, Validation};
use exec_space::{At, Field, Real, Space, device, kernel};
use omega_decomp::Ranks;
use omega_mesh::{Cell, Id};
use serde::{Deserialize, Serialize};

/// The worst value of its kind that a check found. Cells and layers count from 1, as in files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{field} is {value:?} at cell {cell}, layer {layer}, after step {step}")]
pub struct Violation {
    pub field: String,
    pub value: f64,
    pub cell: usize,
    pub layer: usize,
    pub step: u64,
    /// NaN, a negative thickness or larger than any ocean can have, as against merely out of range.
    pub broken: bool,
    /// The rank that owns the cell.
    pub rank: usize,
}

/// The kinds of field. A kind's number is the code for a broken value, and that plus [`KINDS`] the
/// code for one out of range.
const THICKNESS: u8 = 0;
const KINETIC_ENERGY: u8 = 1;
const TEMPERATURE_KIND: u8 = 2;
const SALINITY_KIND: u8 = 3;
const PASSIVE: u8 = 4;
/// That of bounded tracers.
const COURANT_NUMBER: u8 = 5;
const KINDS: u8 = 6;
/// The ends are allowed.
const RANGES: [Option<[f64; 2]>; KINDS as usize] =
    [Some([1e-10, 1000.0]), Some([0.0, 10.0]), Some([-10.0, 50.0]), Some([-2.0, 60.0]), None, Some([0.0, 1.0])];

/// A value is broken beyond its limit. That of the thickness is in m.
const THICKNESS_LIMIT: f64 = 1e6;
/// That of 450 m/s, which outruns the surface wave over the deepest trench.
const ENERGY_LIMIT: f64 = 1e5;
const COURANT_LIMIT: f64 = 1e30;
/// Of temperature and salinity, if they start at no more than [`LIQUID`].
const WATER_LIMIT: f64 = 500.0;
const LIQUID: f64 = 100.0;
/// Transport and mixing make no new extremum, but for overshoots. So another tracer may grow at least this many times.
const GROWTH_LIMIT: f64 = 1e3;

/// The most tracers in one launch. Each is an argument of the kernel.
const BATCH: usize = 64;

/// For each code, whether it is still looked for. One that only warns is dropped once it has.
#[derive(Clone, Copy)]
struct Watched([bool; 2 * KINDS as usize]);

#[device]
impl Watched {
    fn examine(&self, c: At<Cell>, (kind, limit): (u8, f64), value: Real) {
        let sound = if kind == THICKNESS { value.le(limit) & value.ge(0.0) } else { value.abs().le(limit) };
        if self.0[usize::from(kind)] {
            c.abort_if(!sound, kind);
        }
        if let (Some([least, greatest]), true) = (RANGES[usize::from(kind)], self.0[usize::from(kind + KINDS)]) {
            c.abort_if(value.lt(least) | value.gt(greatest), kind + KINDS);
        }
    }
}

#[kernel]
fn validate(
    c: At<Cell>,
    watched: &Watched,
    flow: Option<(&Flow<'_>, Option<Throughflow<'_>>)>,
    tracers: &[((u8, f64), &Field<Cell>)],
) {
    if let Some((flow, throughflow)) = flow {
        let mut energy = [Real::zero()];
        flow.grid.edges_on_cell.fold(c, &mut energy, |[energy], face| *energy = flow.add_energy(face, *energy));
        watched.examine(c, (THICKNESS, THICKNESS_LIMIT), flow.thickness.at(c));
        watched.examine(c, (KINETIC_ENERGY, ENERGY_LIMIT), energy[0]);
        if let Some(throughflow) = throughflow {
            watched.examine(c, (COURANT_NUMBER, COURANT_LIMIT), throughflow.courant_number(c));
        }
    }
    for &(standard, tracer) in tracers {
        watched.examine(c, standard, tracer.at(c));
    }
}

pub(crate) struct Validator {
    policy: Validation,
    watched: Watched,
    /// Each tracer's name, with its kind and its limit.
    tracers: Vec<(String, (u8, f64))>,
    global_cells: Vec<Id<Cell>>,
    steps: u64,
}

/// A tracer's kind and limit. Collective.
fn standard(tracer: &Tracer, input: &Input, ranks: &Ranks) -> (u8, f64) {
    let of_column = |(cell, wet): (usize, &std::ops::Range<usize>)| {
        let target = tracer.restoring_target.as_ref().filter(|_| !wet.is_empty()).map(|target| target[cell].abs());
        let (column, start) = (tracer.values.row(cell), target.filter(|&size| crate::is_number(size)).unwrap_or(0.0));
        wet.clone().fold(start, |greatest, layer| greatest.max(column[layer].abs()))
    };
    let greatest = ranks.largest(input.vertical.wet.iter().enumerate().map(of_column).fold(0.0, f64::max));
    let kind = match &tracer.name[..] {
        TEMPERATURE => TEMPERATURE_KIND,
        SALINITY => SALINITY_KIND,
        _ => PASSIVE,
    };
    // The limit is a constant of the kernel, and with a power of ten the next job finds that kernel in its cache.
    let grown = libm::exp10(libm::log10(GROWTH_LIMIT * greatest).ceil());
    (kind, if kind != PASSIVE && greatest <= LIQUID { WATER_LIMIT } else { grown })
}

impl Validator {
    /// Collective.
    pub fn new(input: &Input, policy: Validation, ranks: &Ranks) -> Self {
        let tracers = input.state.tracers.iter().map(|tracer| (tracer.name.clone(), standard(tracer, input, ranks)));
        Self {
            policy,
            watched: Watched([true; _]),
            tracers: tracers.collect(),
            global_cells: input.mesh.cells.points.global.clone(),
            steps: 0,
        }
    }

    pub fn begin_step(&mut self) {
        self.steps += 1;
    }

    /// Waits for the step, and gives in ascending order the codes with which any rank aborted. Collective.
    pub fn check(&self, space: &mut Space, ocean: &Ocean, ranks: &Ranks) -> Result<Vec<u8>, Error> {
        self.look_for(&self.watched, space, ocean, ranks)
    }

    fn look_for(&self, watched: &Watched, space: &mut Space, ocean: &Ocean, ranks: &Ranks) -> Result<Vec<u8>, Error> {
        let flow = ocean.fixed.snapshot(&ocean.state, Stage::First).flow;
        let tracers: Vec<_> =
            self.tracers.iter().zip(&ocean.state.tracers).map(|(t, copies)| (t.1, copies.state())).collect();
        let throughflow =
            ocean.bounds.as_ref().map(|bounds| bounds.throughflow(&ocean.fixed.settings, flow.grid, flow.thickness));
        let mut batches = tracers.chunks(BATCH);
        space.parallel_for(
            flow.grid.cells.owned(),
            validate(watched, Some((&flow, throughflow)), batches.next().unwrap_or(&[])),
        )?;
        batches.try_for_each(|batch| space.parallel_for(flow.grid.cells.owned(), validate(watched, None, batch)))?;

        let aborts = match space.fence() {
            Err(exec_space::Error::Aborted(aborts)) => aborts,
            other => other.map(|()| Vec::new())?,
        };
        if !ranks.any(!aborts.is_empty()) {
            return Ok(Vec::new());
        }
        let mut codes = ranks.share(Vec::from_iter(aborts.iter().map(|abort| abort.code))).concat();
        codes.sort_unstable();
        codes.dedup();
        Ok(codes)
    }
}

impl Model {
    /// Fails with the first finding that is to stop the run, and else returns them all. Collective.
    pub(crate) fn judge(&mut self, codes: Vec<u8>) -> Result<Vec<Violation>, Error> {
        let mut warnings = Vec::new();
        // What is broken is out of range too.
        for &code in codes.iter().filter(|&&code| code < KINDS || !codes.contains(&(code - KINDS))) {
            let (violation, policy) = (self.worst(code)?, self.validator.policy);
            if if violation.broken { policy.abort_on_nan } else { policy.abort_on_out_of_range } {
                return Err(Error::State(violation));
            }
            warnings.push(violation);
        }
        codes.into_iter().for_each(|code| self.validator.watched.0[usize::from(code)] = false);
        Ok(warnings)
    }

    /// All that is broken or out of range in the state that the last step left, whether or not it has been reported.
    /// What is broken comes first. Collective.
    pub fn violations(&mut self) -> Result<Vec<Violation>, Error> {
        let codes = self.codes(Watched([true; _]))?;
        codes.into_iter().map(|code| self.worst(code)).collect()
    }

    /// Whether a step has left a broken value, which did not stop the run.
    pub fn has_been_broken(&self) -> bool {
        self.validator.watched.0[..KINDS.into()].contains(&false)
    }

    /// Whether a step has returned any finding.
    pub fn has_warned(&self) -> bool {
        self.validator.watched.0.contains(&false)
    }

    fn codes(&mut self, watched: Watched) -> Result<Vec<u8>, Error> {
        self.space.batch(|space| self.validator.look_for(&watched, space, &self.ocean, &self.exchange.ranks))
    }

    /// Puts the place to an `error` with which a barotropic step has cut a step short. Collective.
    pub(crate) fn locate(&mut self, error: Error) -> Result<Error, Error> {
        use omega_solver::{Error::Unconverged, Failure};
        let is_blow_up = match &error {
            Error::Collapsed => true,
            Error::Solver(Unconverged(solve)) => solve.failure == Failure::NotFinite,
            _ => return Ok(error),
        };
        self.two_pass.iter().for_each(|stepper| stepper.expose_working_state(&mut self.ocean));
        let broken = Watched(std::array::from_fn(|code| code <= PASSIVE.into()));
        Ok(match self.codes(broken)?.first() {
            Some(&code) => Error::State(self.worst(code)?),
            None if is_blow_up => Error::State(self.fastest()?),
            None => error,
        })
    }
}
