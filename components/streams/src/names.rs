//! The names of global attributes and of the time axis, and MPAS's spelling of Omega's names.

/// The time of a file's latest record, to the nearest second.
pub const SIMULATION_TIME: &str = "SimulationTime";
/// The resolved config of the job that made the file.
pub const CONFIG: &str = "Config";
pub const LINEAGE: &str = "Lineage";
pub const INPUTS: &str = "Inputs";
/// Says that a mesh's Coriolis parameter differs from the Earth's on purpose.
pub const CUSTOM_CORIOLIS: &str = "custom_coriolis";
/// The attribute that gives the format of a restart, and its value. Omega's own restarts lack it.
pub const RESTART_VERSION: (&str, i32) = ("RestartFormatVersion", 1);

/// The record dimension of output, and its coordinate.
pub const TIME: &str = "time";
/// The variable that holds the start and the end of each time mean, and its last dimension.
pub const TIME_BOUNDS: &str = "time_bnds";
pub const BOUNDS_DIMENSION: &str = "bnds";

/// MPAS's spelling of one of Omega's names: `MaxLayerCell` is `maxLevelCell`.
pub fn mpas_name(name: &str) -> String {
    with_either_initial(name)[1].replacen("Layer", "Level", 1)
}

/// The name with its first letter in upper case, and in lower case.
pub fn with_either_initial(name: &str) -> [String; 2] {
    let (initial, rest) = name.split_at_checked(1).unwrap_or(("", name));
    [initial.to_ascii_uppercase() + rest, initial.to_ascii_lowercase() + rest]
}
