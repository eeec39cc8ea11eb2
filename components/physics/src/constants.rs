//! The constants of the ocean.

/// g, in m/s².
pub const GRAVITY: f64 = 9.80665;
/// ρ₀, in kg/m³. A layer's pseudo-thickness is its mass per area over this.
pub const REFERENCE_DENSITY: f64 = 1026.0;
/// The reference salinity, in g/kg, for each unit of practical salinity (TEOS-10).
pub const GRAMS_PER_PRACTICAL_UNIT: f64 = 35.16504 / 35.0;

/// The name of conservative temperature, in °C.
pub const TEMPERATURE: &str = "Temperature";
/// The name of absolute salinity, in g/kg.
pub const SALINITY: &str = "Salinity";

/// The names of the eastward and the northward stress on the surface, in Pa.
pub const WIND_STRESS: [&str; 2] = ["SfcStressZonal", "SfcStressMeridional"];

/// What output holds where a field is not defined: NetCDF's default.
pub const FILL: f64 = 9.969_209_968_386_869e36;
