//! The options that only the global ocean takes.

use crate::config::parse_length;
use crate::{Config, Error, Result};
use omega_mesh::Quality;
use omega_streams::{LatLonField, Observed, TOPOGRAPHY, read_mesh};
use std::path::Path;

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

/// What the config `own` must change to suit another resolution or mesh.
pub fn adjustments(options: &super::Options, own: &Config) -> Result<Vec<String>> {
    let mut settings = Vec::new();
    let resolution = match (&options.mesh, &options.resolution) {
        (Some(path), _) => {
            settings.push("Case.Subdivisions=none".into());
            settings.extend(options.sources.topography.is_none().then(|| "Case.Layers=none".into()));
            Quality::of(&read_mesh(path)?).spacing.least / CLOSEST_CELLS
        }
        (None, Some(length)) => {
            parse_length(length).map_err(|cause| Error::Config(format!("--resolution: {cause}")))?
        }
        (None, None) => return Ok(settings),
    };
    let scale = (resolution / OWN_RESOLUTION).min(4.0);
    settings.extend(own.settings_at_scale(scale, (resolution / FINEST_FOR_STEP).min(1.0))?);
    Ok(settings)
}

/// Finds a mistyped name before the config is written.
pub fn check(Sources { topography, temperature, salinity, wind_stress }: &Sources) -> Result {
    topography.iter().try_for_each(|source| LatLonField::open(Path::new(source), &TOPOGRAPHY).map(drop))?;
    temperature.iter().try_for_each(|source| Observed::temperature(Path::new(source)).map(drop))?;
    salinity.iter().try_for_each(|source| Observed::salinity(Path::new(source)).map(drop))?;
    for (component, source) in wind_stress.iter().enumerate() {
        Observed::wind_stress(Path::new(source), component)?;
    }
    Ok(())
}
