//! Omega's YAML configs as checked settings.
//!
//! The keys of the clock, the job, the case and the streams are declared here, and those of the model beside its physics.

#![forbid(unsafe_code)]

mod analysis;
mod case;
mod check;
mod config;
mod coupled;
mod defaults;
mod document;
mod error;
mod input_streams;
mod kinds;
mod ocean;
mod physics;
mod portable;
mod render;
mod resume;
mod scaling;
mod sections;
mod state;
mod stored;
mod stream_keys;
mod streams;
mod time;
mod tracers;
mod yaml;

pub use config::{Config, field_tables};
pub use coupled::CoupledConfig;
pub use error::{Error, ErrorKind, Problem, Result};
pub use kinds::parse_length;
pub use ocean::{Global, Location, Ocean, Source};
pub use portable::FILES;
pub use render::{default_yaml, key_tables, with_setting};
pub use stored::{Difference, StoredConfig};
pub use stream_keys::{INITIAL_STATE, RESTART};
pub use time::{Coupling, StartFrom};
