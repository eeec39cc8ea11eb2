//! The settings that keep a built-in case stable with other cells or layers.

use crate::case::{CASE_LONGEST_STEP, CASE_STEP};
use crate::{Config, Ocean, Result};
use omega_calendar::Interval;
use omega_cases::Kind;
use omega_keys::Key;
use omega_physics::keys::{DIFFUSIVITY, HYPERVISCOSITY, TIME_STEP, VISCOSITY};

impl Config {
    /// The settings for an idealised case that has been given another resolution than its `own`, and is to have that many `layers`.
    pub fn adjustments(&self, own: &Self, layers: Option<u32>) -> Result<Vec<String>> {
        let (Ocean::Idealised(case), Ocean::Idealised(own)) = (&self.ocean, &own.ocean) else { return Ok(Vec::new()) };
        let (config, mut settings) = (self.document.scope(), Vec::new());
        // MaxTimeStep marks the cases whose step the vertical Courant number limits.
        if let (Some(per_km), Some(longest)) = (config.get(&CASE_STEP)?, config.get(&CASE_LONGEST_STEP)?)
            && let Some(layers) = layers.map(|layers| layers as usize)
            && (2..layers).contains(&case.layers())
        {
            // A power of two leaves a step that still divides the periods of output.
            let parts = layers.div_ceil(case.layers()).next_power_of_two() as f64;
            let shortened = |key: &Key<_>, step: Interval| format!("{}={} s", key.path, step.seconds() / parts);
            settings.extend([shortened(&CASE_STEP, per_km), shortened(&CASE_LONGEST_STEP, longest)]);
        }
        if case.kind == Kind::Seamount && case.spacing < own.spacing {
            let scaled = config.get(&HYPERVISCOSITY)? * (case.spacing / own.spacing).powi(3);
            settings.push(format!("{}={scaled:.2e}", HYPERVISCOSITY.path));
        }
        Ok(settings)
    }

    /// The settings for a global ocean whose cells are `scale` times as wide, with that `share` of the step.
    pub fn settings_at_scale(&self, scale: f64, share: f64) -> Result<Vec<String>> {
        const DAY: u32 = 864_000;
        let config = self.document.scope();
        // In tenths of a second. It divides a day, so that daily output falls on steps.
        let longest = 10.0 * share * config.get(&TIME_STEP)?.seconds();
        let step = (1..=DAY).rfind(|&step| DAY.is_multiple_of(step) && f64::from(step) <= longest).unwrap_or(1);
        let mut settings = vec![format!("{}={} s", TIME_STEP.path, f64::from(step) / 10.0)];
        for (key, power) in [(&VISCOSITY, 2), (&HYPERVISCOSITY, 3), (&DIFFUSIVITY, 1)] {
            settings.push(format!("{}={:.2e}", key.path, config.get(key)? * scale.powi(power)));
        }
        Ok(settings)
    }
}
