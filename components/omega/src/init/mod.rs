//! Sets a run up in the working directory.

pub(crate) mod catalogue;
pub(crate) mod files;
mod global;
mod mpas;

use crate::config::with_setting;
use crate::{Config, Error, Log, Ranks, Result};
use omega_streams::replace_text;
use std::path::{Path, PathBuf};

const CONFIG: &str = "omega.yml";

const EXAMPLES: &str = "\
Examples:
  omega init                                          List the cases
  omega init baroclinic_channel                       Write omega.yml, for omega run
  omega init overflow --resolution 1km --layers 100   The time step follows the resolution
  omega init seamount --set Case.Coordinate=z-star
  omega init barotropic_gyre --files                  Also write input files, with a config that Omega takes
  omega init global_ocean --resolution 240km --topography GEBCO_2024.nc --temperature t.nc --salinity s.nc
  omega init --from-mpas initial_state.nc             Convert a state of MPAS-Ocean";

#[derive(Clone, Debug, clap::Args)]
#[command(after_help = EXAMPLES, group(clap::ArgGroup::new("source").args(["case", "from_mpas"])))]
pub struct Options {
    /// Without it, the cases are listed
    pub case: Option<String>,
    /// The distance between cell centres, such as 4km or 500m [default: the case's own]
    #[arg(long, value_name = "LENGTH", requires = "case", conflicts_with = "from_mpas")]
    pub resolution: Option<String>,
    /// The number of layers; where the step depends on them, it is shortened to match [default: the case's own]
    #[arg(long, value_name = "N", requires = "case", conflicts_with = "from_mpas")]
    pub layers: Option<u32>,
    /// Change a key of the config; may be repeated
    #[arg(long, value_name = "Section.Key=value", requires = "source")]
    pub set: Vec<String>,
    /// Write the mesh, the vertical grid, the state and the forcing too, and a config that Omega itself takes
    #[arg(long, requires = "source")]
    pub files: bool,
    /// Write such files from an initial condition or a restart of MPAS-Ocean
    #[arg(long, value_name = "FILE")]
    pub from_mpas: Option<PathBuf>,
    /// The mesh of that state, if it is in another file; or that of global_ocean
    #[arg(long, value_name = "FILE", requires = "source", conflicts_with = "resolution")]
    pub mesh: Option<PathBuf>,
    /// Replace files that are there
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub sources: global::Sources,
}

/// Returns what to tell the user. Only the root does anything.
pub fn init(options: &Options, ranks: &Ranks, log: &mut Log) -> Result<String> {
    let written = match (&options.case, &options.from_mpas) {
        _ if !ranks.is_root() => return Ok(String::new()),
        (Some(name), _) => case(name, options, log)?,
        (None, Some(path)) => mpas::convert(path, options, log)?,
        (None, None) => return Ok(catalogue::listing()),
    };
    Ok(format!("Wrote {}. Next: omega run\n", written.join(", ")))
}

/// Returns the files that were written.
fn case(name: &str, options: &Options, log: &mut Log) -> Result<Vec<&'static str>> {
    let entry = catalogue::find(name)?;
    let mut settings = global::settings(options);
    if entry.name == "global_ocean" {
        global::check(&options.sources)?;
        settings.extend(global::adjustments(options, &Config::parse(entry.name, entry.text, &[])?)?);
    }
    if let Some(length) = &options.resolution {
        // A sphere's config may give its resolution in the other way.
        settings.extend(entry.text.contains("Subdivisions:").then(|| "Case.Subdivisions=none".to_owned()));
        settings.push(format!("Case.Resolution={length}"));
    }
    if let Some(layers) = options.layers {
        settings.push(format!("Case.Layers={layers}"));
        settings.extend(Config::parse(entry.name, entry.text, &[])?.steps_for_layers(layers)?);
    }
    settings.extend_from_slice(&options.set);
    let config = Config::parse(entry.name, entry.text, &settings)?;
    if options.files {
        files::refuse_to_replace(&files::names(&config), options, &config.case_files())?;
        return files::write(&config, &files::generate(&config, log)?, false, log);
    }
    files::refuse_to_replace(&[CONFIG], options, &[])?;
    let text = settings.iter().fold(entry.text.to_owned(), |text, setting| with_setting(&text, setting));
    Config::parse(CONFIG, &text, &[]).map_err(|cause| Error::Config(format!("--set cannot be written: {cause}")))?;
    replace_text(Path::new(CONFIG), &text)?;
    Ok(vec![CONFIG])
}
