//! The configs that come with the program, with keys changed and text mistyped.

use super::{Slip, extreme, fuzzing, launch, refusal, times};
use crate::folder::{CONFIG, Folder};
use crate::netcdf_file::{COASTAL, Format};
use omega::Config;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use std::sync::LazyLock;
use yaml_rust2::{Yaml, YamlEmitter, YamlLoader};

/// Each with the resolution that makes it a few hundred cells.
const EXAMPLES: [(&str, &str); 14] = [
    ("baroclinic_channel", "Case.Resolution=20 km"),
    ("barotropic_gyre", "Case.Resolution=100 km"),
    ("cosine_bell", "Case.Resolution=1920 km"),
    ("divergent_2d", "Case.Resolution=1920 km"),
    ("ekman", "Case.Layers=10"),
    ("geostrophic", "Case.Resolution=1920 km"),
    ("manufactured_solution", "Case.Resolution=1000 km"),
    ("merry_go_round", "Case.Resolution=25 m"),
    ("overflow", "Case.Resolution=5 km"),
    ("seamount", "Case.Resolution=40 km"),
    ("showcase", "Case.Subdivisions=2"),
    ("two_columns", "Case.Resolution=4 km"),
    ("vmix_unstable", "Case.Layers=10"),
    ("bench/split", "Case.Size=6"),
];

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../configs/{name}.yml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Four steps of each example, each of them written; and as often, a config that reads files.
static SHORT_RUNS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let shorten = |text: &str, setting: &str| {
        let step = Config::parse("", text, &[setting.into()]).unwrap().settings.time_step;
        let end = format!("TimeIntegration.RunDuration={}", 4.0 * step);
        let history = "IOStreams.History={Filename: history.nc, IfExists: append, FreqUnits: seconds, Freq: 1}";
        let statistics = "Analysis.GlobalStats={ReductionPeriod: [1Day], SnapshotPeriod: [1Day], Totals: [Mass]}";
        Config::parse("", text, &[setting, &end, history, statistics].map(String::from)).unwrap().resolved()
    };
    let of_files = shorten(CONFIG, "TimeIntegration.TimeStepper=SplitExplicitRK2");
    let pair = |(name, setting)| [shorten(&example(name), setting), of_files.clone()];
    EXAMPLES.into_iter().flat_map(pair).collect()
});

/// The path of each key in the manual, and what the manual allows it.
static KEYS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let (mut keys, mut sections) = (Vec::new(), Vec::new());
    for line in omega::config::key_tables().lines() {
        if let Some(heading) = line.strip_prefix("## ") {
            sections = ["History", "RestartWrite", "InitialState"].map(|name| heading.replace("*Name*", name)).into();
            sections.dedup();
        } else if let ["", key, _, allowed, ..] = line.split('|').map(str::trim).collect::<Vec<_>>()[..]
            && key.starts_with('`')
        {
            keys.extend(
                sections.iter().map(|section| (format!("{section}.{}", key.trim_matches('`')), allowed.into())),
            );
        }
    }
    assert!(keys.len() > 150);
    keys
});

/// A key, and a value that is mostly of its kind.
fn change() -> impl Strategy<Value = (String, Yaml)> {
    let text = |text: &str| Yaml::String(text.into());
    let number = extreme().prop_map(|number| Yaml::Real(format!("{number:?}")));
    let integer = extreme().prop_map(|number| Yaml::Integer(number as i64));
    let names = [
        "Temperature",
        "Salinity",
        "Dye",
        "State",
        "Tracers",
        "Restart",
        "Mesh",
        "Tendencies",
        "VertMix",
        "AuxiliaryState",
        "VertAdv",
        "SshCell",
        "time",
        "Max",
        "MassMean",
        "Energy",
        "1Second",
        "2Minutes",
        "4294967295Years",
        "",
        "a b",
        "é",
    ];
    let list = vec(select(names.to_vec()).prop_map(text), 0..4).prop_map(Yaml::Array);
    let time = || times::text().prop_map(Yaml::String);
    select(&KEYS[..]).prop_flat_map(move |(key, allowed)| {
        let fitting = match allowed.split(' ').take(2).collect::<Vec<_>>()[..] {
            ["an", "integer" | "integer,"] => integer.clone().boxed(),
            ["a", "number" | "number,"] => number.clone().boxed(),
            // A mesh that fits in memory, but only just, would be no fault and take long.
            ["a", "length"] => {
                select(&["1e-9 m", "1e-300 km", "1e5 km", "1e29 km", "1e308 km"][..]).prop_map(text).boxed()
            }
            ["an", "instant" | "instant,"] | ["a", "duration"] => time().boxed(),
            ["a", "list" | "list,"] => list.clone().boxed(),
            ["a", "path" | "path,"] => {
                select(&["history.nc", "OmegaMesh.nc", "$Y$s.$SimTime", "."][..]).prop_map(text).boxed()
            }
            _ => {
                let choices = allowed.trim_start_matches("one of ").replace(", or ", ", ").replace(" or ", ", ");
                select(Vec::from_iter(choices.split(", ").map(text))).boxed()
            }
        };
        let any = prop_oneof![list.clone(), Just(Yaml::Null), Just(text("none")), Just(Yaml::Integer(-1))];
        (Just(key), prop_oneof![12 => fitting, 1 => any])
    })
}

/// The slips spare the section Case, where one digit more or less would make a large ocean.
fn damaged(text: &str, changes: &[(String, Yaml)], slips: &[Slip]) -> String {
    let key = |name: &str| Yaml::String(name.into());
    let mut root = YamlLoader::load_from_str(text).unwrap().remove(0)["Omega"].clone();
    for (path, value) in changes {
        let slot = path.split('.').fold(&mut root, |node, name| {
            node.as_mut_hash().unwrap().entry(key(name)).or_insert_with(|| Yaml::Hash(Default::default()))
        });
        *slot = value.clone();
    }
    let case = root.as_mut_hash().unwrap().remove_entry(&key("Case"));
    let [rest, case] = [root, Yaml::Hash(case.into_iter().collect())].map(|node| {
        let mut text = String::new();
        YamlEmitter::new(&mut text).dump(&node).unwrap();
        text.trim_start_matches("---").replace('\n', "\n  ")
    });
    format!("Omega:{}{case}\n", slips.iter().fold(rest, |text, slip| slip.apply(&text)))
}

proptest! {
    #![proptest_config(fuzzing(300))]

    #[test]
    fn a_damaged_config_is_read_or_refused_by_name(
        base in any::<Index>(), changes in vec(change(), 0..4), slips in vec(Slip::any(), 0..3), is_raw in any::<bool>(),
    ) {
        let text = match is_raw {
            true => slips.iter().fold(example(base.get(&EXAMPLES).0), |text, slip| slip.apply(&text)),
            false => damaged(base.get::<String>(&SHORT_RUNS), &changes, &slips),
        };
        match Config::parse("omega.yml", &text, &[]) {
            Ok(config) => {
                let again = Config::parse("omega.yml", &config.resolved(), &[]).map_err(|error| error.to_string());
                prop_assert_eq!(again.map(|again| again.settings), Ok(config.settings));
            }
            Err(error) => prop_assert!(error.to_string().starts_with("omega.yml"), "{}", error),
        }
    }
}

proptest! {
    #![proptest_config(fuzzing(32))]

    #[test]
    fn a_damaged_config_runs_or_is_refused(
        base in any::<Index>(),
        changes in vec(change(), 1..5),
        slip in prop::option::weighted(0.1, Slip::any()),
        precision in select(&["double", "double", "single"][..]),
    ) {
        let folder = Folder::holding(&COASTAL, Format::Cdf5);
        folder.write("omega.yml", damaged(base.get::<String>(&SHORT_RUNS), &changes, slip.as_slice()));
        // A long run is no fault.
        let arguments = ["run", "--precision", precision, "--set", "TimeIntegration.WallClockLimit=0.5"];
        refusal(&arguments, &launch(&folder, &arguments))?;
    }
}
