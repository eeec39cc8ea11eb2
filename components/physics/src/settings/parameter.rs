//! The numbers that a process declares for itself. Their keys, defaults and entries in the manual follow.

use super::Settings;
use omega_mesh::is_number;

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// `Section.Key` in a config.
    pub key: &'static str,
    /// As a config would spell it.
    pub default: &'static str,
    pub bounds: Bounds,
    pub units: &'static str,
    pub help: &'static str,
}

/// The finite numbers that are allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bounds {
    Any,
    NotNegative,
    Positive,
}

impl Bounds {
    pub fn admit(self, value: f64) -> bool {
        is_number(value)
            && match self {
                Self::Any => true,
                Self::NotNegative => value >= 0.0,
                Self::Positive => value > 0.0,
            }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Any => "a number",
            Self::NotNegative => "a number of at least 0",
            Self::Positive => "a positive number",
        }
    }
}

impl Parameter {
    fn default_value(&self) -> f64 {
        self.default.parse().unwrap_or_else(|_| panic!("the default of {} is no number", self.key))
    }
}

impl Settings {
    pub fn value(&self, parameter: &Parameter) -> f64 {
        self.parameters.get(parameter.key).copied().unwrap_or_else(|| parameter.default_value())
    }

    pub fn set(&mut self, parameter: &Parameter, value: f64) {
        self.parameters.insert(parameter.key, value);
        self.parameters.retain(|&key, value| key != parameter.key || *value != parameter.default_value());
    }
}
