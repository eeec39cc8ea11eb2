//! Omega's YAML configs as checked settings.
//!
//! A key is declared once, with its kind, default and help, in the module of its section, which also reads it.
//! The checks, `configs/Default.yml` and the manual's tables follow from the declarations.

#![forbid(unsafe_code)]

mod analysis;
mod arrays;
mod case;
mod check;
mod config;
mod coupled;
mod defaults;
mod document;
mod edit;
mod eos;
mod error;
mod input_streams;
mod job;
mod key;
mod kinds;
mod mixing;
mod ocean;
mod physics;
mod portable;
mod problems;
mod render;
mod resume;
mod scaling;
mod sections;
mod spelling;
mod splitting;
mod stored;
mod stream_keys;
mod streams;
mod supply;
mod tendencies;
mod time;
mod tracers;
mod yaml;

pub use config::{Config, field_tables};
pub use coupled::CoupledConfig;
pub use edit::with_setting;
pub use error::{Error, ErrorKind, Problem, Result};
pub use job::Timing;
pub use kinds::parse_length;
pub use ocean::{Global, Location, Ocean, RESTORING_TARGET, Source};
pub use portable::FILES;
pub use render::{default_yaml, key_tables};
pub use stored::{Difference, StoredConfig};
pub use stream_keys::{INITIAL_STATE, RESTART};

pub use time::{Coupling, StartFrom};
