//! The check of the state after each step. The kernel aborts with a code; the host says what and where.

mod courant;
mod search;

pub use courant::CourantNumbers;

use crate::fields::Flow;
use crate::processes::transport::StepTransport;
use crate::steppers::Integrator;
use crate::{Error, Input, REFERENCE_DENSITY, SALINITY, Settings, TEMPERATURE, Tracer, Validation, Violation};
use exec_space::{At, Field, Param, Real, Space, device, kernel};
use omega_decomp::Ranks;
use omega_mesh::{Cell, Id};

/// The kinds of field. A kind's number is the code for a broken value, and that plus [`KINDS`] the
/// code for one out of range.
const THICKNESS: u8 = 0;
const KINETIC_ENERGY: u8 = 1;
const TEMPERATURE_KIND: u8 = 2;
const SALINITY_KIND: u8 = 3;
const PASSIVE: u8 = 4;
/// It is checked only if the tracers are bounded.
const COURANT_NUMBER: u8 = 5;
const KINDS: u8 = 6;
/// The ends are allowed.
const RANGES: [Option<[f64; 2]>; KINDS as usize] =
    [Some([1e-10, 1000.0]), Some([0.0, 10.0]), Some([-10.0, 50.0]), Some([-2.0, 60.0]), None, Some([0.0, 1.0])];

/// A value is broken beyond its limit. This one is in m.
const THICKNESS_LIMIT: f64 = 1e6;
/// In m/s. It outruns the surface wave over the deepest trench, so only unphysical input reaches it.
const SPEED_LIMIT: f64 = 450.0;
const COURANT_LIMIT: f64 = 1e30;
/// The limit of temperature and salinity, if they start at no more than [`LIQUID`].
const WATER_LIMIT: f64 = 500.0;
const LIQUID: f64 = 100.0;
/// Transport and mixing make no new extremum, but for overshoots. So another tracer may grow at least this many times.
const GROWTH_LIMIT: f64 = 1e3;
/// Once the Courant number has passed 1, a bounded tracer may leave its first range by this share of that, or of a
/// tenth of its magnitude.
const OVERSHOOT_LIMIT: f64 = 0.01;

/// The most tracers in one launch. Each is an argument of the kernel.
const BATCH: usize = 64;

/// For each code, whether it is still looked for. One that only warns is dropped once it has.
#[derive(Clone, Copy)]
struct Watched([bool; 2 * KINDS as usize]);

#[device]
impl Watched {
    fn examine(&self, c: At<Cell>, kind: u8, [least, greatest]: [Real; 2], value: Real) {
        let sound = value.ge(least) & value.le(greatest);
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
    flow: Option<(&Flow<'_>, Option<StepTransport<'_>>)>,
    energy_limit: Param,
    tracers: &[(&TracerLimits, &Field<Cell>)],
) {
    if let Some((flow, transport)) = flow {
        watched.examine(c, THICKNESS, [Real::zero(), THICKNESS_LIMIT.into()], flow.thickness.at(c));
        watched.examine(c, KINETIC_ENERGY, [Real::zero(), energy_limit.into()], flow.kinetic_energy(c));
        if let Some(transport) = transport {
            let sound = [(-COURANT_LIMIT).into(), COURANT_LIMIT.into()];
            watched.examine(c, COURANT_NUMBER, sound, transport.courant_number(c));
        }
    }
    for &(limits, tracer) in tracers {
        watched.examine(c, limits.kind, [limits.sound[0].into(), limits.sound[1].into()], tracer.at(c));
    }
}

/// What the check after each step looks for, and what it has found.
pub struct Validator {
    policy: Validation,
    watched: Watched,
    tracers: Vec<TracerLimits>,
    /// The speed beyond which the flow is broken, in m/s, and what the wind may add to it in each step.
    speed_limit: f64,
    speed_per_step: f64,
    /// Whether the limiter keeps each tracer within its first range, while the Courant number is below 1.
    has_bounds: bool,
    /// Whether it has passed 1, after which a tracer that leaves that range is broken.
    checks_bounds: bool,
    global_cells: Vec<Id<Cell>>,
    steps: u64,
}

/// What a tracer is held to.
struct TracerLimits {
    name: String,
    kind: u8,
    /// It is broken outside this range.
    sound: [f64; 2],
    /// The range of its first values and of its restoring target.
    first_range: [f64; 2],
}

impl TracerLimits {
    /// Collective.
    fn new(tracer: &Tracer, input: &Input, ranks: &Ranks) -> Self {
        let widen = |[least, greatest]: [f64; 2], value: f64| [least.min(value), greatest.max(value)];
        let mut range = [f64::MAX, f64::MIN];
        for (cell, wet) in input.vertical.wet.iter().enumerate().filter(|(_, wet)| !wet.is_empty()) {
            let target = tracer.restoring_target.as_ref().map(|target| target[cell]).filter(|&it| crate::is_number(it));
            let column = tracer.values.row(cell);
            range = wet.clone().map(|layer| column[layer]).chain(target).fold(range, widen);
        }
        let first_range = ranks.share(range).into_iter().filter(|own| own[0] <= own[1]).flatten().fold(range, widen);
        let kind = match &tracer.name[..] {
            TEMPERATURE => TEMPERATURE_KIND,
            SALINITY => SALINITY_KIND,
            _ => PASSIVE,
        };
        // The limit is a constant of the kernel, and with a power of ten the next job finds that kernel in its cache.
        let greatest = first_range[1].max(-first_range[0]).max(0.0);
        let grown = libm::exp10(libm::log10(GROWTH_LIMIT * greatest).ceil());
        let limit = if kind != PASSIVE && greatest <= LIQUID { WATER_LIMIT } else { grown };
        Self { name: tracer.name.clone(), kind, sound: [-limit, limit], first_range }
    }

    fn hold_to_first_range(&mut self) {
        let [least, greatest] = self.first_range;
        let slack = OVERSHOOT_LIMIT * (greatest - least).max(0.1 * greatest.max(-least));
        self.sound = [least - slack, greatest + slack];
    }
}

/// The greatest τ/(ρ₀h) of a top layer, in m/s².
fn wind_acceleration(Input { vertical, state, forcing, .. }: &Input) -> f64 {
    let Some([eastward, northward]) = forcing.wind_stress() else { return 0.0 };
    let tops = vertical.wet.iter().enumerate().filter(|(_, wet)| !wet.is_empty());
    let of_cell = |(cell, wet): (usize, &std::ops::Range<usize>)| {
        (eastward[cell].abs() + northward[cell].abs()) / (REFERENCE_DENSITY * state.thickness[[cell, wet.start]])
    };
    tops.map(of_cell).fold(0.0, f64::max)
}

impl Validator {
    /// Collective.
    pub(crate) fn new(
        space: &mut Space,
        Integrator { ocean, state, .. }: &Integrator,
        input: &Input,
    ) -> Result<Self, Error> {
        let ranks = &ocean.ranks;
        let Settings { time_step, thickness, momentum, tracers, validation, .. } = &ocean.settings;
        let first_speed = space.largest(ocean.grid.edges.owned(), &state.velocity)?;
        let acceleration = if momentum.wind.is_on { wind_acceleration(input) } else { 0.0 };
        let follows_thickness = [tracers.horizontal_advection, tracers.vertical_advection]
            == [thickness.horizontal_advection, thickness.vertical_advection];
        Ok(Self {
            policy: *validation,
            watched: Watched([true; _]),
            tracers: input.state.tracers.iter().map(|tracer| TracerLimits::new(tracer, input, ranks)).collect(),
            // Twice as much, since a cell's speed can exceed that across any of its edges.
            speed_limit: SPEED_LIMIT + 2.0 * ranks.largest(first_speed),
            speed_per_step: 2.0 * time_step * ranks.largest(acceleration),
            has_bounds: tracers.bounded && follows_thickness,
            checks_bounds: false,
            global_cells: input.mesh.cells.points.global.clone(),
            steps: 0,
        })
    }

    fn energy_limit(&self) -> f64 {
        0.5 * self.speed_limit * self.speed_limit
    }

    /// Whether a step has left a broken value, which did not stop the run.
    pub fn has_been_broken(&self) -> bool {
        self.watched.0[..KINDS.into()].contains(&false)
    }

    /// The range that a bounded tracer has left since its Courant number passed 1, if that is the `violation`.
    pub fn lost_bounds(&self, violation: &Violation) -> Option<[f64; 2]> {
        let tracer = self.tracers.iter().find(|tracer| tracer.name == violation.field);
        tracer.filter(|_| self.checks_bounds && violation.broken).map(|tracer| tracer.first_range)
    }

    /// Whether a step has returned any finding.
    pub fn has_warned(&self) -> bool {
        self.watched.0.contains(&false)
    }
}

/// A look at the state that the latest step has left. All its methods are collective.
pub(crate) struct Inspection<'a> {
    pub space: &'a mut Space,
    pub integrator: &'a Integrator,
    pub validator: &'a mut Validator,
}

impl Inspection<'_> {
    /// Waits for the step, and gives in ascending order the codes with which any rank aborted.
    fn codes(&mut self, watched: Watched) -> Result<Vec<u8>, Error> {
        let (Self { space, integrator, validator }, watched) = (self, &watched);
        let Integrator { ocean, state, .. } = integrator;
        let (flow, ranks, transport) =
            (ocean.flow(&state.thickness, &state.velocity), &ocean.ranks, integrator.step_transport());
        let tracers = Vec::from_iter(validator.tracers.iter().zip(&state.tracers));
        let (mut batches, energy_limit) = (tracers.chunks(BATCH), Param(validator.energy_limit()));
        let (cells, first) = (&flow.grid.cells, batches.next().unwrap_or(&[]));
        space.parallel_for(cells.owned(), validate(watched, Some((&flow, transport)), energy_limit, first))?;
        batches
            .try_for_each(|batch| space.parallel_for(cells.owned(), validate(watched, None, energy_limit, batch)))?;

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

    /// For a step with this `outcome`. Fails with the first finding that is to stop the run, and else returns them all.
    pub fn judge_step(&mut self, outcome: Result<(), Error>) -> Result<Vec<Violation>, Error> {
        self.validator.steps += 1;
        self.validator.speed_limit += self.validator.speed_per_step;
        if let Err(error) = outcome {
            return Err(self.locate(error)?);
        }
        let mut codes = self.codes(self.validator.watched)?;
        // The limiter no longer guarantees the bounds, so from this step on they are checked.
        if self.validator.has_bounds && codes.contains(&(COURANT_NUMBER + KINDS)) {
            self.validator.tracers.iter_mut().for_each(TracerLimits::hold_to_first_range);
            self.validator.checks_bounds = true;
            codes = self.codes(self.validator.watched)?;
        }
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

    pub fn violations(&mut self) -> Result<Vec<Violation>, Error> {
        let codes = self.codes(Watched([true; _]))?;
        codes.into_iter().map(|code| self.worst(code)).collect()
    }

    /// Adds the location to an `error` with which a barotropic step has cut a step short.
    fn locate(&mut self, error: Error) -> Result<Error, Error> {
        use omega_solver::{Error::Unconverged, Failure};
        let is_blow_up = match &error {
            Error::Collapsed => true,
            Error::Solver(Unconverged(solve)) => solve.failure == Failure::NotFinite,
            _ => return Ok(error),
        };
        let broken = Watched(std::array::from_fn(|code| code <= PASSIVE.into()));
        Ok(match self.codes(broken)?.first() {
            Some(&code) => Error::State(self.worst(code)?),
            None if is_blow_up => Error::State(self.fastest()?),
            None => error,
        })
    }
}
