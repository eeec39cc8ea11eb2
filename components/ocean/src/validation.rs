//! The check of the state after each step. The kernel aborts with a code; the host says what and where.

use crate::auxiliary::Needs;
use crate::band::Band;
use crate::model::Ocean;
use crate::operators::Flow;
use crate::stage::Stage;
use crate::transport::correction::Throughflow;
use crate::{Error, Input, SALINITY, TEMPERATURE, Validation};
use exec_space::{Abort, At, Field, Real, Space, device, kernel};
use omega_decomp::Ranks;
use omega_mesh::{Cell, Id};
use serde::{Deserialize, Serialize};

/// A value that the check after a step found. Cells and layers count from 1, as in files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{field} is {value:?} at cell {cell}, layer {layer}, after step {step}")]
pub struct Violation {
    pub field: String,
    pub value: f64,
    pub cell: usize,
    pub layer: usize,
    pub step: u64,
    /// NaN, infinite or a negative thickness, as against merely out of range.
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

/// The most tracers in one launch. Each is an argument of the kernel.
const BATCH: usize = 64;

/// For each code, whether it is still looked for. One that only warns is dropped once it has.
#[derive(Clone, Copy)]
struct Watched([bool; 2 * KINDS as usize]);

#[device]
impl Watched {
    fn examine(&self, c: At<Cell>, kind: u8, value: Real) {
        let sound = if kind == THICKNESS { value.is_finite() & value.ge(0.0) } else { value.is_finite() };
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
    tracers: &[(u8, &Field<Cell>)],
) {
    if let Some((flow, throughflow)) = flow {
        let mut energy = [Real::zero()];
        flow.grid.edges_on_cell.fold(c, &mut energy, |[energy], face| *energy = flow.add_energy(face, *energy));
        watched.examine(c, THICKNESS, flow.thickness.at(c));
        watched.examine(c, KINETIC_ENERGY, energy[0]);
        if let Some(throughflow) = throughflow {
            watched.examine(c, COURANT_NUMBER, throughflow.courant_number(c));
        }
    }
    for &(kind, tracer) in tracers {
        watched.examine(c, kind, tracer.at(c));
    }
}

#[kernel]
fn report_courant_number(c: At<Cell>, throughflow: Throughflow<'_>, out: &mut Field<Cell>) {
    out.set(c, throughflow.courant_number(c));
}

pub(crate) struct Validator {
    policy: Validation,
    watched: Watched,
    /// Each tracer's kind and name.
    tracers: Vec<(u8, String)>,
    global_cells: Vec<Id<Cell>>,
    steps: u64,
}

impl Validator {
    pub fn new(input: &Input, policy: Validation) -> Self {
        let kind = |name: &str| match name {
            TEMPERATURE => TEMPERATURE_KIND,
            SALINITY => SALINITY_KIND,
            _ => PASSIVE,
        };
        Self {
            policy,
            watched: Watched([true; _]),
            tracers: input.state.tracers.iter().map(|tracer| (kind(&tracer.name), tracer.name.clone())).collect(),
            global_cells: input.mesh.cells.points.global.clone(),
            steps: 0,
        }
    }

    /// Waits for the step, and fails with the first finding that is to stop the run. All ranks have the same findings.
    pub fn check(&mut self, space: &mut Space, ocean: &mut Ocean, ranks: &Ranks) -> Result<Vec<Violation>, Error> {
        self.steps += 1;
        let flow = ocean.fixed.snapshot(&ocean.state, Stage::First).flow;
        let tracers: Vec<_> =
            self.tracers.iter().zip(&ocean.state.tracers).map(|(t, copies)| (t.0, copies.state())).collect();
        let throughflow =
            ocean.bounds.as_ref().map(|bounds| bounds.throughflow(&ocean.fixed.settings, flow.grid, flow.thickness));
        let mut batches = tracers.chunks(BATCH);
        space.parallel_for(
            flow.grid.cells.owned(),
            validate(&self.watched, Some((&flow, throughflow)), batches.next().unwrap_or(&[])),
        )?;
        batches
            .try_for_each(|batch| space.parallel_for(flow.grid.cells.owned(), validate(&self.watched, None, batch)))?;

        let aborts = match space.fence() {
            Err(exec_space::Error::Aborted(aborts)) => aborts,
            other => other.map(|()| Vec::new())?,
        };
        if !ranks.any(!aborts.is_empty()) {
            return Ok(Vec::new());
        }
        let describe = |abort: Abort| Ok((abort.code, self.describe(space, ocean, abort, ranks.rank())?));
        let mut findings = ranks.share(aborts.into_iter().map(describe).collect::<Result<Vec<_>, Error>>()?).concat();
        findings.sort_by_key(|(code, violation)| (*code, violation.cell));
        findings.dedup_by_key(|(code, _)| *code);
        let mut warnings = Vec::new();
        for (code, violation) in findings {
            if if violation.broken { self.policy.abort_on_nan } else { self.policy.abort_on_out_of_range } {
                return Err(Error::State(violation));
            }
            self.watched.0[usize::from(code)] = false;
            warnings.push(violation);
        }
        Ok(warnings)
    }

    fn describe(
        &self,
        space: &mut Space,
        ocean: &mut Ocean,
        abort: Abort,
        rank: usize,
    ) -> exec_space::Result<Violation> {
        let (Abort { code, element, layer }, kind) = (abort, abort.code % KINDS);
        let snapshot = ocean.fixed.snapshot(&ocean.state, Stage::First);
        let candidates: Vec<(&str, _)> = match kind {
            THICKNESS => vec![("PseudoThickness", snapshot.flow.thickness)],
            KINETIC_ENERGY => {
                ocean.auxiliary.evaluate(
                    space,
                    &snapshot,
                    Needs { kinetic_energy: true, ..Needs::default() },
                    Band::ALL,
                )?;
                vec![("KineticEnergyCell", &ocean.auxiliary.kinetic_energy)]
            }
            COURANT_NUMBER => {
                let (Flow { grid, thickness, .. }, spare) = (snapshot.flow, &mut ocean.auxiliary.kinetic_energy);
                let bounds = ocean.bounds.as_ref().expect("only bounded tracers have one");
                let throughflow = bounds.throughflow(&ocean.fixed.settings, grid, thickness);
                space.parallel_for(grid.cells.owned(), report_courant_number(throughflow, spare))?;
                vec![("the Courant number, which must stay below 1 for tracers to be bounded,", spare)]
            }
            _ => (self.tracers.iter().zip(&ocean.state.tracers))
                .filter_map(|((own, name), copies)| (*own == kind).then_some((name.as_str(), copies.state())))
                .collect(),
        };
        // Passive tracers share a code, so the value tells which it was.
        let (mut field, mut value) = ("", 0.0);
        for (name, values) in candidates {
            space.read_columns(values, element..element + 1, |_, column| (field, value) = (name, column[layer]))?;
            if !value.is_finite() {
                break;
            }
        }
        let cell = self.global_cells[ocean.fixed.grid.cells.index(element)].index() + 1;
        Ok(Violation {
            field: field.into(),
            value,
            cell,
            layer: layer + 1,
            step: self.steps,
            broken: code < KINDS,
            rank,
        })
    }
}
