//! Sets a run up in the working directory.

pub(crate) mod catalogue;
pub mod files;
mod global;
mod mpas;

use crate::CommandLine;
use omega_config::{Ocean, parse_length, with_setting};
use omega_driver::{Config, Error, Log, Result};
use omega_physics::MOST_LAYERS;
use omega_streams::{refuse, replace_file};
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
    #[arg(value_parser = catalogue::Completions(catalogue::names()), hide_possible_values = true)]
    pub case: Option<String>,
    /// The distance between cell centres, such as 4km or 500m [default: the case's own]
    #[arg(long, value_name = "LENGTH", value_parser = length, requires = "case", conflicts_with = "from_mpas")]
    pub resolution: Option<String>,
    /// The number of layers; where the step depends on them, it is shortened to match [default: the case's own]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_LAYERS as i64))]
    #[arg(requires = "case", conflicts_with = "from_mpas")]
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
    /// Variables of that state to do without
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "from_mpas", conflicts_with = "case")]
    pub leave_out: Vec<String>,
    /// The mesh of that state, if it is in another file; or that of global_ocean
    #[arg(long, value_name = "FILE", requires = "source", conflicts_with = "resolution")]
    pub mesh: Option<PathBuf>,
    /// Replace files that are there
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub sources: global::Sources,
}

/// Checks a length, which goes into the config as it was typed.
fn length(text: &str) -> std::result::Result<String, String> {
    parse_length(text).map(|_| text.to_owned())
}

/// Returns what to tell the user.
pub fn init(options: &Options, log: &mut Log) -> Result<String> {
    let written = match (&options.case, &options.from_mpas) {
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
    if entry.name != "global_ocean" && !settings.is_empty() {
        refuse!(CommandLine, "{} takes no input files; global_ocean does", entry.name);
    }
    settings.extend(options.resolution.iter().map(|length| format!("Case.Resolution={length}")));
    let (template, adjustments) = match entry.name {
        "global_ocean" => (global::template(entry.text, options), global::adjustments(options, entry)?),
        _ => {
            let own = Config::parse(entry.name, entry.text, &[])?;
            let resized = Config::parse(entry.name, entry.text, &settings)?;
            (entry.text.to_owned(), resized.adjustments(&own, options.layers)?)
        }
    };
    settings.extend(options.layers.map(|layers| format!("Case.Layers={layers}")));
    settings.extend(adjustments.into_iter().chain(options.set.iter().cloned()));
    let config = Config::parse(entry.name, &template, &settings)?;
    if let Ocean::Global(ocean) = &config.ocean {
        omega_driver::global::check(ocean, &config)?;
    }
    if options.files {
        config.require_omegas_tracers()?;
        files::refuse_to_replace(&files::names(&config), options, &config.case_files())?;
        return files::write(&config, &files::generate(&config, log)?, false, log);
    }
    files::refuse_to_replace(&[CONFIG], options, &[])?;
    let text = settings.iter().fold(template, |text, setting| with_setting(&text, setting));
    Config::parse(CONFIG, &text, &[]).map_err(|cause| Error::Usage(format!("--set cannot be written: {cause}")))?;
    replace_file(Path::new(CONFIG), &text)?;
    Ok(vec![CONFIG])
}
