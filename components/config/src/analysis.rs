//! The section `Analysis`, as the streams that it writes.

use crate::Result;
use crate::document::Scope;
use crate::kinds::*;
use crate::stream_keys::{self as stream, MODE, Mode};
use crate::streams::Streams;
use omega_calendar::{Alarm, Clock, Period, Unit};
use omega_keys::*;
use omega_physics::Statistic;
use omega_streams::{Field, Format, IfExists, NamedPeriod, Precision, Template, Timing, Total, WriteStream};
use std::num::NonZeroU32;

keys! { KEYS;
    GLOBAL_STATS: bool = "Analysis.GlobalStats.Enable", Flag, ["false"], "Writes statistics of the whole ocean";
    STATS_FIELDS: Vec<String> = "Analysis.GlobalStats.Fields", Names, ["[NormalVelocity, PseudoThickness, Temperature, Salinity]"], "Fields on cells, edges or vertices";
    STATS_KINDS: Vec<Statistic> = "Analysis.GlobalStats.SpatialStats", Each(STATISTICS), ["[Max, Min, Mean, StdDev]"], "The statistics of each field; Mean and StdDev are not weighted";
    STATS_TOTALS: Vec<Total> = "Analysis.GlobalStats.Totals", Each(TOTALS), ["[]"], "Integrals over the ocean: Mass, Volume, Energy, Tracers";
    STATS_MEAN_PERIODS: Vec<NamedPeriod> = "Analysis.GlobalStats.ReductionPeriod", Each(PERIOD), ["[1Day, 1Month]"], "The periods of time means, each with a file";
    STATS_SNAPSHOT_PERIODS: Vec<NamedPeriod> = "Analysis.GlobalStats.SnapshotPeriod", Each(PERIOD), ["[6Hours]"], "The periods of snapshots, each with a file";
    STATS_FILENAME: String = "Analysis.GlobalStats.Filename", TEMPLATE, ["global.stats.$Y"], "The name of the files. Their period, and Instants or TimeStats, are put before its first time token";
    STATS_FILE_COUNT: NonZeroU32 = "Analysis.GlobalStats.Stream.FileFreq", ANY_COUNT, ["1"], "How many FileFreqUnits each file covers";
    STATS_FILE_UNIT: Unit = "Analysis.GlobalStats.Stream.FileFreqUnits", UNIT, ["years"], "The unit of FileFreq";
    STATS_MODE: stream::Mode = "Analysis.GlobalStats.Stream.Mode", *stream::MODE.kind, [], "Can only be write";
    STATS_IF_EXISTS: IfExists = "Analysis.GlobalStats.Stream.IfExists", *stream::IF_EXISTS.kind, [], "As for a stream, but keep if it is not given";
    STATS_FORMAT: Format = "Analysis.GlobalStats.Stream.FileFormat", *stream::FORMAT.kind, [], "As for a stream";
    STATS_PRECISION: Precision = "Analysis.GlobalStats.Stream.Precision", *stream::PRECISION.kind, [], "As for a stream";
    STATS_USE_POINTER: bool = "Analysis.GlobalStats.Stream.UsePointerFile", Flag, [], "As for a stream; it needs a single period";
    STATS_POINTER: String = "Analysis.GlobalStats.Stream.PointerFilename", PATH, [], "As for a stream";
    STATS_USE_WINDOW: bool = "Analysis.GlobalStats.Stream.UseStartEnd", Flag, [], "As for a stream";
    STATS_WINDOW_START: String = "Analysis.GlobalStats.Stream.StartTime", INSTANT, [], "As for a stream";
    STATS_WINDOW_END: String = "Analysis.GlobalStats.Stream.EndTime", INSTANT, [], "As for a stream";
    STATS_INITIAL_STATE: bool = "Analysis.GlobalStats.Stream.WriteInitialState", Flag, [], "As for a stream, in the files of snapshots";
}

const STATISTICS: Choice<Statistic> = Choice(&[
    ("Max", Statistic::Max),
    ("Min", Statistic::Min),
    ("Mean", Statistic::Mean),
    ("StdDev", Statistic::StdDev),
    ("AreaMean", Statistic::AreaMean),
    ("VolumeMean", Statistic::VolumeMean),
    ("MassMean", Statistic::MassMean),
]);

const TOTALS: Choice<Total> =
    Choice(&[("Mass", Total::Mass), ("Volume", Total::Volume), ("Energy", Total::Energy), ("Tracers", Total::Tracers)]);

const PERIOD: Parsed<NamedPeriod> = Parsed("a count and a unit from seconds to years, such as 6Hours", &[], |text| {
    Some(NamedPeriod { period: Period::named(text)?, name: text.into() })
});

/// The statistics of one period, which have files of their own.
struct Product {
    period: NamedPeriod,
    /// The key that lists the period.
    key: &'static Key<Vec<NamedPeriod>>,
    /// The period and a word that tells snapshots from time means, as in `1DayTimeStats`.
    label: String,
    filename: Template,
}

/// The snapshots and then the time means, unless the statistics are off.
fn products(config: &Scope) -> Result<Vec<Product>> {
    let mut products = Vec::new();
    if config.get(&GLOBAL_STATS)? {
        let name = config.get(&STATS_FILENAME)?;
        let prefix = name.split_once('$').map_or(&name[..], |(text, _)| text.strip_suffix(['.', '_']).unwrap_or(text));
        for (key, kind) in [(&STATS_SNAPSHOT_PERIODS, "Instants"), (&STATS_MEAN_PERIODS, "TimeStats")] {
            for period in config.get(key)? {
                let label = format!("{}{kind}", period.name);
                let filename = Template(format!("{prefix}_{label}{}", &name[prefix.len()..]));
                products.push(Product { period, key, label, filename });
            }
        }
    }
    Ok(products)
}

/// The file names of all the streams of statistics.
pub fn filenames(config: &Scope) -> impl Iterator<Item = Template> + use<> {
    products(config).into_iter().flatten().map(|product| product.filename)
}

fn file_period(config: &Scope) -> Result<Period> {
    Ok(Period { count: config.get(&STATS_FILE_COUNT)?, unit: config.get(&STATS_FILE_UNIT)? })
}

/// Refuses a period whose unit the calendar lacks.
pub fn check_periods(config: &Scope, clock: &Clock) -> Result {
    let alarm = |period| Alarm::new(clock.calendar, clock.origin, period);
    for Product { period, key, .. } in products(config)? {
        alarm(period.period).map_err(|cause| config.error(key, cause))?;
    }
    if config.get(&GLOBAL_STATS)? {
        alarm(file_period(config)?).map_err(|cause| config.error(&STATS_FILE_UNIT, cause))?;
    }
    Ok(())
}

impl Streams<'_> {
    /// One stream for each period of snapshots and of time means.
    pub fn global_stats(&self, warnings: &mut Vec<String>) -> Result<Vec<WriteStream>> {
        let (config, keys) = (self.document.scope(), self.document.section("Analysis.GlobalStats.Stream"));
        if !config.get(&GLOBAL_STATS)? {
            return Ok(Vec::new());
        }
        let (statistics, mut streams) = (self.statistics(&config)?, Vec::new());
        for Product { period, key, label, filename } in products(&config)? {
            keys.require(keys.get(&MODE)? == Mode::Write, &MODE, "statistics are output")?;
            let (is_mean, timing) = (key.path == STATS_MEAN_PERIODS.path, Timing::Every(period.period));
            let mut stream = WriteStream::new(&format!("GlobalStats_{label}"), filename, timing, statistics.clone());
            (stream.if_exists, stream.file_period) = (IfExists::Keep, Some(file_period(&config)?));
            self.read_output_keys(&keys, &mut stream)?;
            stream.contents.iter_mut().filter(|_| is_mean).for_each(|field| *field = field.time_mean(&period));
            stream.contents.sort_by(|a, b| a.name().cmp(b.name()));
            stream.writes_initial_state &= !is_mean;
            streams.push(stream);
        }
        let idle = "so is ReductionPeriod, and no statistics are written";
        warnings.extend(streams.is_empty().then(|| config.remark(&STATS_SNAPSHOT_PERIODS, idle)));
        Ok(streams)
    }

    fn statistics(&self, config: &Scope) -> Result<Vec<Field>> {
        let mut fields =
            Vec::from_iter(config.get(&STATS_TOTALS)?.into_iter().flat_map(|it| self.catalogue.totals(it)));
        let names = config.get(&STATS_FIELDS)?;
        for field in self.fields(config, &STATS_FIELDS)? {
            // A member of a group that has no statistics is passed over.
            let is_named = names.iter().any(|name| name.eq_ignore_ascii_case(field.name()));
            let problem = format!("{} is not one field on cells, edges or vertices", field.name());
            for statistic in config.get(&STATS_KINDS)?.into_iter().map(|kind| field.statistic(kind)) {
                config.require(statistic.is_some() || !is_named, &STATS_FIELDS, &problem)?;
                fields.extend(statistic);
            }
        }
        config.require(!fields.is_empty(), &GLOBAL_STATS, "it needs Fields and SpatialStats, or Totals")?;
        Ok(fields)
    }
}
