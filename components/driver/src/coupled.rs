//! The ocean as a component of a coupled model.

use crate::run::reserve_config_and_log;
use crate::{Error, Log, Ranks, Result, Simulation, Space};
use omega_calendar::{Instant, Interval};
use omega_config::CoupledConfig;
use omega_decomp::HostHalo;
use omega_mesh::EARTH_RADIUS;
use omega_physics::{Quantity, SurfaceSums};

/// 0 °C, in K.
const ICE_POINT: f64 = 273.15;

/// This rank's owned cells, in the order that imports and exports have.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnedCells {
    /// The cells of all ranks together.
    pub global_count: usize,
    /// Each cell's position in the mesh file, counted from 1, in ascending order.
    pub numbers: Vec<usize>,
    /// In degrees.
    pub longitude: Vec<f64>,
    pub latitude: Vec<f64>,
    /// The area over the squared radius of the sphere, or of the Earth if the mesh is a plane.
    pub area: Vec<f64>,
    /// Whether the cell has a wet layer. A dry one ignores its imports and exports zero.
    pub is_wet: Vec<bool>,
}

/// What the coupler gives the ocean, on the owned cells.
#[derive(Clone, Copy, Debug)]
pub struct Imports<'a> {
    /// `Foxx_taux`, in Pa.
    pub eastward_stress: &'a [f64],
    /// `Foxx_tauy`, in Pa.
    pub northward_stress: &'a [f64],
}

/// What the ocean gives the coupler, on the owned cells. All but the height are values of the top layer, averaged
/// over the ends of the last interval's steps; before the first interval they are those of the starting state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exports {
    /// `So_t`, in K. Under TEOS-10 it is the potential temperature.
    pub temperature: Vec<f64>,
    /// `So_s`, the absolute salinity, in g/kg.
    pub salinity: Vec<f64>,
    /// `So_u`, in m/s.
    pub eastward_velocity: Vec<f64>,
    /// `So_v`, in m/s.
    pub northward_velocity: Vec<f64>,
    /// `So_ssh` at the present time, in m.
    pub surface_height: Vec<f64>,
}

/// One rank's share of an ocean that a coupler drives. The methods that change it are collective.
///
/// ```
/// # use omega_driver as omega;
/// use omega::{Calendar, CoupledConfig, CoupledOcean, Coupling, Device, Imports, Log, Precision, Ranks, StartFrom};
///
/// let calendar = Calendar::NoLeap;
/// let (start, stop) = (calendar.parse("1850-01-01")?, calendar.parse("1850-01-02")?);
/// let coupling = Coupling { calendar, start, stop, interval: "1 h".parse()?, start_from: StartFrom::InitialState };
/// let text = "Omega: {Case: {Name: global_ocean, Subdivisions: 2}}";
/// let config = CoupledConfig::parse("example", text, &[], coupling)?;
/// let space = Device::Cpu.open(Precision::F64, None)?;
/// let mut ocean = CoupledOcean::new(&config, space, &Ranks::default(), Log::silent())?;
///
/// let (westerly, calm) = (vec![0.1; ocean.cells().numbers.len()], vec![0.0; ocean.cells().numbers.len()]);
/// ocean.import(Imports { eastward_stress: &westerly, northward_stress: &calm })?;
/// ocean.advance()?;
/// assert!(ocean.exports().eastward_velocity.iter().sum::<f64>() > 0.0);
/// ocean.finish()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct CoupledOcean {
    simulation: Simulation,
    log: Log,
    steps_per_interval: u64,
    cells: OwnedCells,
    halo: HostHalo,
    stress_refusal: Option<String>,
    sums: SurfaceSums,
    exports: Exports,
    has_failed: bool,
}

impl CoupledOcean {
    /// Reads the input, builds the model on `space`, checks what the streams will write, and then starts the log.
    pub fn new(coupled: &CoupledConfig, space: Space, ranks: &Ranks, mut log: Log) -> Result<Self> {
        let CoupledConfig { config, coupling } = coupled;
        let registry = reserve_config_and_log(config, &log)?;
        let mut simulation = Simulation::on_ranks(config, space, ranks, registry, &mut log)?;
        let clock = *simulation.clock();
        if (coupling.stop - clock.start).split(coupling.interval).1 != Interval::ZERO {
            let (start, stop) = (clock.date(0), clock.calendar.date(coupling.stop));
            let problem = format!("from {start} to {stop} is not a whole number of intervals of {}", coupling.interval);
            return Err(Error::Coupling(problem));
        }
        simulation.output.check_demands(clock.steps)?;
        simulation.output.check_restarts()?.iter().try_for_each(|warning| log.warn(warning))?;
        let mut sums = simulation.model.surface_sums(&simulation.local.input)?;
        simulation.model.add_surface(&mut sums)?;
        log.begin(clock.steps)?;
        let mut ocean = Self {
            steps_per_interval: coupling.interval.div_ceil(clock.step) as u64,
            cells: OwnedCells::of(&simulation),
            halo: HostHalo::new(&simulation.local.part, &simulation.input().mesh.cells.points),
            stress_refusal: coupled.stress_refusal(),
            exports: Exports::default(),
            has_failed: false,
            simulation,
            log,
            sums,
        };
        ocean.export()?;
        Ok(ocean)
    }

    pub fn cells(&self) -> &OwnedCells {
        &self.cells
    }

    /// The time of the state. After a restart, compare it with the coupler's.
    pub fn time(&self) -> Instant {
        self.simulation.clock().time(self.simulation.steps_taken())
    }

    /// Whether the stop time has been reached.
    pub fn is_finished(&self) -> bool {
        self.simulation.steps_taken() == self.simulation.clock().steps
    }

    /// Sets the forcing until the next import. Until the first, the stress is that of the stream Forcing or of the
    /// built-in case, or else zero. If any rank's values are refused, all ranks return the error and nothing changes.
    pub fn import(&mut self, imports: Imports) -> Result {
        let fields = [("Foxx_taux", imports.eastward_stress), ("Foxx_tauy", imports.northward_stress)];
        let refusal =
            self.stress_refusal.clone().or_else(|| fields.iter().find_map(|&field| self.cells.refusal(field)));
        let ranks = &self.simulation.local.part.ranks;
        if ranks.any(refusal.is_some()) {
            return Err(Error::Coupling(ranks.share(refusal).into_iter().flatten().next().unwrap_or_default()));
        }
        let (input, stress) = (&mut self.simulation.local.input, fields.map(|(_, own)| self.halo.extend(own).into()));
        input.forcing.fields.extend(omega_physics::WIND_STRESS.into_iter().zip(stress));
        Ok(self.simulation.model.set_forcing(input)?)
    }

    /// Steps through one coupling interval, and writes the streams that fall due in it.
    pub fn advance(&mut self) -> Result<&Exports> {
        self.run_interval(false)
    }

    /// As [`Self::advance`], and then writes a restart and every `OnDemand` stream. They are whole when it returns.
    pub fn advance_and_save(&mut self) -> Result<&Exports> {
        self.run_interval(true)
    }

    pub fn exports(&self) -> &Exports {
        &self.exports
    }

    /// Any quantities of the present state, by element of this rank's mesh and by layer. Owned elements come first.
    pub fn read(&mut self, quantities: &[Quantity]) -> Result<Vec<ndarray::Array2<f64>>> {
        self.simulation.read(quantities)
    }

    /// Waits for the last records. Dropping the ocean waits too, but cannot report that a write failed.
    pub fn finish(mut self) -> Result {
        self.log.end_progress();
        self.simulation.flush(&mut self.log)?;
        if self.is_finished() && !self.has_failed { self.log.info(crate::log::COMPLETED) } else { Ok(()) }
    }

    pub fn simulation(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    fn run_interval(&mut self, saves: bool) -> Result<&Exports> {
        if self.has_failed || self.is_finished() {
            let date = self.simulation.clock.calendar.date(self.time());
            let reason = if self.has_failed { "an earlier interval failed" } else { "that is the stop time" };
            return Err(Error::Coupling(format!("the ocean cannot advance beyond {date}: {reason}")));
        }
        self.has_failed = true;
        for step in 1..=self.steps_per_interval {
            self.simulation.advance_and(&mut self.log, |simulation| {
                simulation.model.add_surface(&mut self.sums)?;
                Ok(saves && step == self.steps_per_interval)
            })?;
        }
        self.export()?;
        if saves {
            self.simulation.flush(&mut self.log)?;
            // The other ranks wait here until the root has closed the files.
            self.simulation.local.part.ranks.any(false);
        }
        self.has_failed = false;
        Ok(&self.exports)
    }

    fn export(&mut self) -> Result {
        let means = self.simulation.model().take_surface_means(&mut self.sums)?;
        let kelvin = |(celsius, &is_wet): (f64, &bool)| if is_wet { celsius + ICE_POINT } else { 0.0 };
        self.exports = Exports {
            temperature: means.temperature.into_iter().zip(&self.cells.is_wet).map(kelvin).collect(),
            salinity: means.salinity,
            eastward_velocity: means.eastward_velocity,
            northward_velocity: means.northward_velocity,
            surface_height: means.height,
        };
        Ok(())
    }
}

impl OwnedCells {
    fn of(simulation: &Simulation) -> Self {
        let (mesh, wet) = (&simulation.input().mesh, &simulation.input().vertical.wet);
        let (points, owned) = (&mesh.cells.points, 0..mesh.cells.points.owned);
        let radius = mesh.surface.radius().unwrap_or(EARTH_RADIUS);
        Self {
            global_count: simulation.size().0,
            numbers: owned.clone().map(|cell| points.global[cell].index() + 1).collect(),
            longitude: owned.clone().map(|cell| points.longitude[cell].to_degrees()).collect(),
            latitude: owned.clone().map(|cell| points.latitude[cell].to_degrees()).collect(),
            area: owned.clone().map(|cell| mesh.cells.area[cell] / (radius * radius)).collect(),
            is_wet: owned.map(|cell| !wet[cell].is_empty()).collect(),
        }
    }

    /// What is wrong with an imported field.
    fn refusal(&self, (name, values): (&str, &[f64])) -> Option<String> {
        if values.len() != self.numbers.len() {
            return Some(format!("{name} has {} values for {} owned cells", values.len(), self.numbers.len()));
        }
        let cell =
            values.iter().zip(&self.is_wet).position(|(&value, &is_wet)| !omega_mesh::is_number(value) && is_wet)?;
        Some(format!("{name} is {:?} at cell {}, which is wet", values[cell], self.numbers[cell]))
    }
}
