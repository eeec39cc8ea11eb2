//! Tests of the binary and its configs, as one program so that it is linked once.

mod command_line;
mod config;
mod faults;
mod folder;
mod manual;
mod output;
mod polaris;
mod refusals;
mod restart;
