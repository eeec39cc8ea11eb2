//! The options that only the global ocean takes.

use super::catalogue::Entry;
use omega_config::parse_length;
use omega_driver::{Config, Error, Result};
use omega_mesh::Quality;
use omega_streams::read_mesh;

/// The resolution for which the case's own viscosities are set, and the finest at which its step is stable, in m.
const OWN_RESOLUTION: f64 = 240e3;
const FINEST_FOR_STEP: f64 = 60e3;
/// The least `dcEdge` of an icosahedral mesh, as a share of its resolution.
const CLOSEST_CELLS: f64 = 0.83;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Latitude-longitude files for global_ocean")]
#[group(requires = "case", conflicts_with = "from_mpas")]
pub struct Sources {
    /// The height of the land and the sea floor, as in GEBCO and ETOPO
    #[arg(long, value_name = "FILE[:VARIABLE]")]
    pub topography: Option<String>,
    /// On depth levels, as in the World Ocean Atlas
    #[arg(long, value_name = "FILE[:VARIABLE]")]
    pub temperature: Option<String>,
    /// On depth levels, as in the World Ocean Atlas
    #[arg(long, value_name = "FILE[:VARIABLE]")]
    pub salinity: Option<String>,
    /// One file with both components, or the eastward and the northward one
    #[arg(long, value_name = "FILE[:VARIABLE]", num_args = 1..=2)]
    pub wind_stress: Vec<String>,
}

/// The settings that the options stand for.
pub fn settings(options: &super::Options) -> Vec<String> {
    let Sources { topography, temperature, salinity, wind_stress } = &options.sources;
    let mesh = options.mesh.as_ref().map(|path| path.to_string_lossy().into_owned());
    let files = [
        ("Mesh", mesh.as_ref()),
        ("Topography", topography.as_ref()),
        ("Temperature", temperature.as_ref()),
        ("Salinity", salinity.as_ref()),
        ("WindStressZonal", wind_stress.first()),
        ("WindStressMeridional", wind_stress.get(1)),
    ];
    // JSON's strings are YAML's too.
    let quoted = |(key, file): (&str, Option<&String>)| Some(format!("Case.{key}={}", serde_json::json!(file?)));
    files.into_iter().filter_map(quoted).collect()
}

/// The case's config without the keys whose place the options take.
pub fn template(text: &str, options: &super::Options) -> String {
    let is_replaced = |line: &str| match line.trim().split(':').next() {
        Some("Subdivisions") => options.mesh.is_some() || options.resolution.is_some(),
        Some("Layers") => options.mesh.is_some() && options.sources.topography.is_none(),
        _ => false,
    };
    text.split_inclusive('\n').filter(|line| !is_replaced(line)).collect()
}

/// What the case's config must change to suit another resolution or mesh.
pub fn adjustments(options: &super::Options, entry: Entry) -> Result<Vec<String>> {
    let resolution = match (&options.mesh, &options.resolution) {
        (Some(path), _) => Quality::of(&read_mesh(path)?).spacing.least / CLOSEST_CELLS,
        (None, Some(length)) => parse_length(length).map_err(Error::Usage)?,
        (None, None) => return Ok(Vec::new()),
    };
    let scale = (resolution / OWN_RESOLUTION).min(4.0);
    Config::parse(entry.name, entry.text, &[])?.settings_at_scale(scale, (resolution / FINEST_FOR_STEP).min(1.0))
}
