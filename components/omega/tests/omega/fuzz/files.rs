//! Meshes, states, restarts and history with damaged values, shapes, attributes and bytes.

use super::{extreme, fuzzing, launch, refusal, times};
use crate::folder::Folder;
use crate::input_files::WIND;
use crate::netcdf_file::{COASTAL, DOUBLE, FORMATS, Format, INT, NetCdf, SHORT, SINGLE};
use netcdf::AttributeValue;
use netcdf::types::{IntType, NcVariableType};
use omega_physics::is_number;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// Options that between them read every variable.
const OPTIONS: [&str; 4] = [
    "TimeIntegration.TimeStepper=RungeKutta4",
    "TimeIntegration.TimeStepper=SplitExplicitRK2",
    "TimeIntegration={TimeStepper: SplitExplicitRK2, ModeSplitShare: {BtrTimeStepper: Implicit}}",
    "Advection={HorzTracerFluxOrder: 3, HorzTracerFluxLimiterEnable: true}",
];

/// The restart then holds the mesh, the barotropic velocity and running sums.
const FULL_OUTPUT: [&str; 3] = [
    "IOStreams.History.Contents=[Mesh, State, Tracers, SshCell, GeomZMid, BottomGeomDepth, MaxLayerCell]",
    "IOStreams.Means={Filename: means.nc, IfExists: append, Freq: 2, FreqUnits: minutes, TimeMean: true, Contents: [State]}",
    "IOStreams.RestartWrite.Contents=[Restart, Mesh]",
];

const TOOLS: [&str; 9] = [
    "mesh info FILE",
    "mesh convert FILE --output converted.nc",
    "compare FILE clean.nc",
    "compare FILE FILE",
    "plot FILE --width 100",
    "plot FILE --width 100 --field Vorticity,Speed --projection globe --output a.svg",
    "plot FILE --width 100 --field Temperature --section lat=0",
    "plot FILE --width 100 --field Salinity --profile --at 10,10",
    "plot FILE --width 100 --field Temperature --series --depth 150",
];

/// The files after the first third of a run.
static EARLIER_JOB: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let folder = Folder::holding(&COASTAL, Format::Cdf5);
    folder.run(&[&WIND[..], &FULL_OUTPUT, &[OPTIONS[1], "TimeIntegration.RunDuration=60"]].concat());
    folder.files()
});

/// The first index chooses the variable or the dimension.
#[derive(Clone, Debug)]
enum Damage {
    Value(Index, Index, f64),
    AllValues(Index, f64),
    Scale(Index, f64),
    Swap(Index, Index, Index),
    Remove(Index),
    Retype(Index, NcVariableType),
    Transpose(Index),
    /// It adds one, or with `None` takes one away.
    Axis(Index, Index, Option<Index>),
    Resize(Index, usize),
    /// Sets an attribute of a variable or of the file. A value of `None` removes it.
    Attribute(Option<Index>, &'static str, Option<AttributeValue>),
}

fn damage() -> impl Strategy<Value = Damage> {
    let index = any::<Index>;
    let kinds = [IntType::I8, IntType::U8, IntType::I64, IntType::U64].map(NcVariableType::Int);
    let kinds = [&kinds[..], &[SHORT, INT, SINGLE, DOUBLE, NcVariableType::Char]].concat();
    let value = || {
        prop::option::weighted(
            0.9,
            prop_oneof![
                3 => extreme().prop_map(AttributeValue::Double),
                1 => extreme().prop_map(|number| AttributeValue::Int(number as i32)),
                1 => vec(extreme(), 0..3).prop_map(AttributeValue::Doubles),
                2 => select(&["", "YES", "NO", "true", "360_day", "none", "é", "Omega: {Case: {Name: tiny}}"][..]).prop_map(Into::into),
                1 => times::text().prop_map(Into::into),
                1 => times::text().prop_map(|text| format!("days since {text}").into()),
            ],
        )
    };
    let own =
        ["_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned", "units", "calendar", "long_name"];
    let global =
        ["on_a_sphere", "sphere_radius", "is_periodic", "x_period", "SimulationTime", "RestartFormatVersion", "Config"];
    prop_oneof![
        4 => (index(), index(), extreme()).prop_map(|(of, at, value)| Damage::Value(of, at, value)),
        2 => (index(), extreme()).prop_map(|(of, value)| Damage::AllValues(of, value)),
        2 => (index(), extreme()).prop_map(|(of, factor)| Damage::Scale(of, factor)),
        2 => (index(), index(), index()).prop_map(|(of, one, other)| Damage::Swap(of, one, other)),
        1 => index().prop_map(Damage::Remove),
        1 => (index(), select(kinds)).prop_map(|(of, kind)| Damage::Retype(of, kind)),
        1 => index().prop_map(Damage::Transpose),
        2 => (index(), index(), prop::option::of(index())).prop_map(|(of, at, axis)| Damage::Axis(of, at, axis)),
        1 => (index(), select(&[0, 1, 2, 3, 4, 7, 40][..])).prop_map(|(of, length)| Damage::Resize(of, length)),
        2 => (index(), select(own.to_vec()), value()).prop_map(|(of, name, value)| Damage::Attribute(Some(of), name, value)),
        2 => (select(global.to_vec()), value()).prop_map(|(name, value)| Damage::Attribute(None, name, value)),
    ]
}

impl Damage {
    /// Returns the name of what it has damaged.
    fn apply(&self, file: &mut NetCdf) -> String {
        let (variables, dimensions) =
            (Vec::from_iter(file.variables.keys().cloned()), Vec::from_iter(file.dimensions.keys().cloned()));
        let name = match self {
            Self::Resize(of, _) => of.get(&dimensions),
            Self::Attribute(None, ..) => "the file",
            Self::Value(of, ..)
            | Self::AllValues(of, _)
            | Self::Scale(of, _)
            | Self::Swap(of, ..)
            | Self::Remove(of)
            | Self::Retype(of, _)
            | Self::Transpose(of)
            | Self::Axis(of, ..)
            | Self::Attribute(Some(of), ..) => of.get(&variables),
        };
        match self {
            Self::Value(_, at, value) => *at.get_mut(&mut file.variable(name).values) = *value,
            Self::AllValues(_, value) => file.variable(name).values.fill(*value),
            Self::Scale(_, factor) => _ = file.variable(name).map(|value| value * factor),
            Self::Swap(_, one, other) => {
                let values = &mut file.variable(name).values;
                let [one, other] = [one, other].map(|at| at.index(values.len()));
                values.swap(one, other);
            }
            Self::Remove(_) => _ = file.variables.remove(name),
            Self::Retype(_, kind) => _ = file.variable(name).store_as(kind.clone()),
            Self::Transpose(_) => file.variable(name).dimensions.reverse(),
            Self::Axis(_, at, added) => {
                let axes = &mut file.variable(name).dimensions;
                match added {
                    Some(axis) => axes.insert(at.index(axes.len() + 1), axis.get(&dimensions).clone()),
                    None if axes.is_empty() => {}
                    None => _ = axes.remove(at.index(axes.len())),
                }
            }
            Self::Resize(_, length) => _ = file.dimensions.insert(name.into(), *length),
            Self::Attribute(of, attribute, value) => {
                let attributes = if of.is_some() { &mut file.variable(name).attributes } else { &mut file.attributes };
                attributes.remove(*attribute);
                attributes.extend(value.clone().map(|value| (attribute.to_string(), value)));
            }
        }
        name.into()
    }
}

/// Which file is damaged, and what is then done with it.
#[derive(Clone, Debug)]
struct Trial {
    file: &'static str,
    format: Format,
    option: &'static str,
    tool: &'static str,
}

fn trial() -> impl Strategy<Value = Trial> {
    let files = &["OmegaMesh.nc", "OmegaMesh.nc", "restart.nc", "history.nc"][..];
    (select(files), select(&FORMATS[..]), select(&OPTIONS[..]), select(&TOOLS[..]))
        .prop_map(|(file, format, option, tool)| Trial { file, format, option, tool })
}

impl Trial {
    fn folder(&self) -> Folder {
        let folder = Folder::empty();
        EARLIER_JOB.iter().for_each(|(name, bytes)| folder.write(name, bytes));
        folder.write("clean.nc", &EARLIER_JOB[self.file]);
        folder
    }

    fn survives(&self, folder: &Folder, damage: &str, library_may_crash: bool) -> Result<(), TestCaseError> {
        let refusal_of = |arguments: &[&str]| {
            let output = launch(folder, arguments);
            if library_may_crash && output.status.code().is_none_or(|status| status > 128) {
                println!("outcome: HDF5 crashes or spins");
                return Err(TestCaseError::reject("HDF5 itself gave way"));
            }
            refusal(arguments, &output).map_err(|failure| TestCaseError::fail(format!("{damage}: {failure}")))
        };
        refusal_of(&Vec::from_iter(self.tool.replace("FILE", self.file).split(' ')))?;

        let start = if self.file == "OmegaMesh.nc" {
            "TimeIntegration.StartType=StartUp"
        } else {
            "TimeIntegration.StartType=Continue"
        };
        let settings = WIND.into_iter().chain(FULL_OUTPUT).chain([self.option, start]);
        let arguments = Vec::from_iter(["run"].into_iter().chain(settings.flat_map(|setting| ["--set", setting])));
        match refusal_of(&arguments)? {
            Some(message) => {
                let is_named = [".nc: ", "omega.yml", "the state blew up", "in the step to"]
                    .iter()
                    .any(|cause| message.contains(cause));
                prop_assert!(is_named, "{damage}: {message}");
            }
            None => {
                let is_sound = |value: &f64| is_number(*value) || *value == omega_physics::FILL;
                for name in ["PseudoThickness", "NormalVelocity", "Temperature"] {
                    prop_assert!(
                        folder.values("restart.nc", name).iter().all(is_sound),
                        "{damage}: nonsense in {name}"
                    );
                }
            }
        }
        Ok(())
    }
}

proptest! {
    #![proptest_config(fuzzing(24))]

    #[test]
    fn a_file_with_damaged_contents_is_used_or_refused(trial in trial(), damage in vec(damage(), 1..3)) {
        let folder = trial.folder();
        let mut file = NetCdf::load(&folder.path(trial.file));
        let names = Vec::from_iter(damage.iter().map(|damage| damage.apply(&mut file)));
        prop_assume!(file.save(&folder.path(trial.file), trial.format).is_ok());
        trial.survives(&folder, &names.join(" and "), false)?;
    }

    /// Half of the places are in the first 2000 bytes, which are header.
    #[test]
    fn a_file_with_damaged_bytes_is_used_or_refused(
        trial in trial(),
        bytes in vec((any::<Index>(), select(&[2000, usize::MAX][..]), vec(any::<u8>(), 1..5)), 1..4),
    ) {
        let folder = trial.folder();
        NetCdf::load(&folder.path(trial.file)).save(&folder.path(trial.file), trial.format).unwrap();
        let mut file = folder.read(trial.file);
        let places = Vec::from_iter(bytes.iter().map(|(at, limit, junk)| {
            let start = at.index(file.len().min(*limit) - junk.len());
            file[start..][..junk.len()].copy_from_slice(junk);
            start
        }));
        folder.write(trial.file, file);
        // HDF5 1.10 frees what it has not allocated after a failed checksum, and loops in a damaged global heap.
        let is_hdf5 = !matches!(trial.format, Format::Cdf1 | Format::Cdf2 | Format::Cdf5);
        trial.survives(&folder, &format!("bytes at {places:?}"), is_hdf5)?;
    }
}
