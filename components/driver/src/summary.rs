//! What a finished run reports.

use crate::{Interruption, Result, Simulation};
use itertools::Itertools;
use omega_calendar::Date;
use omega_physics::Totals;
use std::fmt;
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Summary {
    pub device: String,
    pub cells: usize,
    pub layers: usize,
    pub steps: u64,
    pub start: Date,
    pub end: Date,
    /// Why the job ended before its stop time, if it did.
    pub interruption: Option<Interruption>,
    /// The wall-clock time of a step, without its output.
    pub time_per_step: Duration,
    /// Years of 365 days for each day of the run loop, output included.
    pub simulated_years_per_day: f64,
    /// The relative change of the total mass, and of each tracer's content.
    pub drifts: Vec<(String, f64)>,
    /// The worst value of each field that is out of its range at the end.
    pub outliers: Vec<String>,
}

impl Summary {
    pub fn new(
        simulation: &mut Simulation,
        before: &Totals,
        run_loop: Duration,
        interruption: Option<Interruption>,
    ) -> Result<Self> {
        let after = simulation.model().totals()?;
        let relative = |change: f64, scale: f64| if change == 0.0 { 0.0 } else { change / scale };
        let contents = before.tracers.iter().zip(&after.tracers);
        let tracer_drifts = contents.map(|(before, after)| relative(after[0] - before[0], before[1].max(after[1])));
        let mut drifts = vec![("mass".to_owned(), relative(after.mass - before.mass, before.mass))];
        drifts.extend(simulation.tracers().map(str::to_owned).zip(tracer_drifts));
        let ((cells, layers), clock, steps) = (simulation.size(), *simulation.clock(), simulation.steps_taken());
        let model = simulation.model();
        let violations = if model.validator().has_warned() { model.violations()? } else { Vec::new() };
        let unexpected = violations.iter().filter(|violation| !simulation.is_expected(violation));
        Ok(Self {
            outliers: unexpected.map(|violation| simulation.describe(violation, steps)).collect(),
            device: simulation.device(),
            cells,
            layers,
            steps,
            start: clock.date(0),
            end: clock.date(steps),
            interruption,
            time_per_step: simulation.time_per_step(),
            simulated_years_per_day: (clock.time(steps) - clock.start).seconds() / run_loop.as_secs_f64() / 365.0,
            drifts,
        })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { device, cells, layers, steps, start, end, .. } = self;
        let seconds = self.time_per_step.as_secs_f64();
        let each = 1e9 * seconds / (cells * layers) as f64;
        let drifts = self.drifts.iter().map(|(name, drift)| format!("{name} {drift:.1e}")).join(", ");
        writeln!(out, "Device          {device}")?;
        writeln!(out, "Ocean           {cells} cells, {layers} layers")?;
        writeln!(out, "Steps           {steps}, from {start} to {end}")?;
        writeln!(out, "Time per step   {:.3} ms, or {each:.2} ns per cell and layer", 1e3 * seconds)?;
        writeln!(out, "Throughput      {:.2} simulated years per day", self.simulated_years_per_day)?;
        writeln!(out, "Relative drift  {drifts}")?;
        self.outliers.iter().try_for_each(|outlier| writeln!(out, "Out of range    {outlier}"))
    }
}
