//! Tests of the binary and its configs, as one program so that it is linked once.

mod analysis;
mod any_restart;
mod bench;
mod bench_solver;
mod command_line;
mod compare;
mod config;
mod coupling;
mod faults;
mod folder;
mod global;
mod init;
mod interrupts;
mod logging;
mod manual;
mod mesh;
mod output;
mod plot;
mod polaris;
mod polaris_inputs;
mod refusals;
mod restart;
mod single_precision;
mod verify;
