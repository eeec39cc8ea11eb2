//! The equation of state, against check values and against the GSW toolbox.

use crate::support::compare::assert_close;
use crate::support::random::Random;
use crate::support::rugged::{assert_quantity, field, stencils};
use crate::support::spaces::On;
use exec_space::{At, Field, Precision, Real, kernel};
use ndarray::Array2;
use omega_mesh::Cell;
use omega_physics::Quantity::*;
use omega_physics::eos::Parcel;
use omega_physics::eos::temperature::{conservative_from_potential, freezing_point, potential_from_conservative};
use omega_physics::{Eos, GRAVITY, REFERENCE_DENSITY};

const LINEAR: Eos = Eos::Linear { density: 1000.0, per_degree: -0.2, per_salinity: 0.8 };
const ROUND_OFF: f64 = 1e-14;
/// In Pa.
const DECIBAR: f64 = 1e4;

/// S, Θ, p and z.
type Water = [f64; 4];

/// The properties of the lower of two parcels.
struct Properties {
    specific_volume: f64,
    /// N² between the two.
    stratification: f64,
    /// With the parcel's temperature taken as ϑ.
    conservative: f64,
    potential: f64,
    air_free_freezing: f64,
    saturated_freezing: f64,
}

#[kernel]
fn find_properties(c: At<Cell>, eos: Eos, water: &[Field<Cell>; 4], results: &mut [Field<Cell>]) {
    let parcel = |c: At<Cell>| {
        let (salinity, temperature, pressure) = (water[0].at(c), water[1].at(c), water[2].at(c));
        let specific_volume = eos.specific_volume(temperature, salinity, pressure);
        Parcel { temperature, salinity, pressure, specific_volume, height: water[3].at(c) }
    };
    let own = parcel(c);
    let values = [
        own.specific_volume,
        c.is_top().select(0.0, eos.stratification(parcel(c.above()), own)),
        conservative_from_potential(own.salinity, own.temperature),
        potential_from_conservative(own.salinity, own.temperature),
        freezing_point(own.salinity, own.pressure, Real::zero()),
        freezing_point(own.salinity, own.pressure, Real::from(1.0)),
    ];
    for (result, value) in results.each().iter().zip(values) {
        result.set(c, value);
    }
}

fn properties<const N: usize>(eos: Eos, pairs: [[Water; 2]; N]) -> [Properties; N] {
    let found: [Array2<f64>; 6] = On::All.agree(Precision::F64, |mut space| {
        let columns = space.domain("columns", 2, pairs.map(|_| 0..2)).unwrap();
        let water = [0, 1, 2, 3].map(|n| space.field_from("water", &columns, |c, k| pairs[c][k][n]).unwrap());
        let results = [(); 6].map(|()| space.field("result", &columns).unwrap());
        space.parallel_for(&columns, find_properties(eos, &water, &results)).unwrap();
        results.map(|result| space.mirror(&result).unwrap())
    });
    std::array::from_fn(|column| {
        let [specific_volume, stratification, conservative, potential, air_free_freezing, saturated_freezing] =
            found.each_ref().map(|values| values[[column, 1]]);
        Properties { specific_volume, stratification, conservative, potential, air_free_freezing, saturated_freezing }
    })
}

const LAYERS: [Water; 2] = [[29.0, 25.0, 1e7, -992.117_389_019_845_1], [30.0, 20.0, 1.001e7, -993.107_137_905_312_5]];
const STANDARD: [Water; 2] = [LAYERS[0], [30.0, 10.0, 1e7, -1000.0]];

#[test]
fn teos10_check_values() {
    let [standard, layers, cold] =
        properties(Eos::Teos10, [STANDARD, LAYERS, [LAYERS[0], [32.0, 0.0, 500.0 * DECIBAR, 0.0]]]);
    assert_close("α", standard.specific_volume, 9.732819627722662e-4, ROUND_OFF);
    assert_close("N²", layers.stratification, 2.0913834194283325e-2, 1e-12);
    assert_close("Θ", standard.conservative, 10.083100766918447, ROUND_OFF);
    assert_close("ϑ", standard.potential, 9.917438532553858, ROUND_OFF);
    assert_close("freezing Θ", cold.air_free_freezing, -2.11978733480941, ROUND_OFF);
}

#[test]
fn linear_check_values() {
    let [standard, layers] = properties(LINEAR, [STANDARD, LAYERS]);
    assert_close("α", standard.specific_volume, 9.784735812133072e-4, ROUND_OFF);
    assert_close("N²", layers.stratification, 1.7382842633545097e-2, 1e-12);
}

#[test]
fn constant_density_is_neutral() {
    let [layers] = properties(Eos::Constant, [LAYERS]);
    assert_eq!((layers.specific_volume, layers.stratification), (1.0 / REFERENCE_DENSITY, 0.0));
}

#[test]
fn teos10_agrees_with_gsw() {
    let mut random = Random(0);
    let pairs = [(); 500].map(|()| {
        let (salinity, temperature, pressure) =
            (41.0 * random.fraction(), 42.0 * random.fraction() - 2.0, 8e7 * random.fraction());
        [[salinity, temperature, pressure, 0.0], [salinity + 1.0, temperature - 0.1, pressure + 1e5, 0.0]]
    });
    for ([above, below], found) in pairs.into_iter().zip(properties(Eos::Teos10, pairs)) {
        let volume = |[salinity, temperature, pressure, _]: Water| {
            gsw::volume::specvol(salinity, temperature, pressure / DECIBAR).unwrap()
        };
        // The toolbox adds the reference profile to the anomaly and rounds to 11 digits, which moves α by 2e-17 z³.
        assert_close("α", found.specific_volume, volume(below), ROUND_OFF + 2.2e-14 * (1e-8 * below[2]).powi(3));

        let [salinity, temperature, pressure] = [0, 1, 2].map(|n| 0.5 * (above[n] + below[n]));
        let (middle, expansion, contraction) =
            gsw::volume::specvol_alpha_beta(salinity, temperature, pressure / DECIBAR).unwrap();
        let jump = middle * (contraction * (below[0] - above[0]) - expansion * (below[1] - above[1]));
        let expected = (2.0 * GRAVITY / (volume(above) + volume(below))).powi(2) * jump / (below[2] - above[2]);
        // The toolbox's derivatives have coefficients of their own, rounded to 11 digits.
        assert_close("N²", found.stratification, expected, 1e-8);

        let in_kelvin = |potential| 273.15 + gsw::conversions::ct_from_pt(below[0], potential).unwrap();
        assert_close("Θ", 273.15 + found.conservative, in_kelvin(below[1]), ROUND_OFF);
        assert_close("Θ of ϑ", in_kelvin(found.potential), 273.15 + below[1], ROUND_OFF);

        let air = (2.4 - 0.014289763856964 * below[0]) * (1.0 + 0.05700064989972 * (1.0 - below[0] / 35.16504));
        assert_close("the effect of air", found.air_free_freezing - found.saturated_freezing, 1e-3 * air, 1e-11);
    }
}

#[test]
fn model_takes_the_middle_of_each_layer() {
    let water = |c, k| [Tracer(0), Tracer(1), PressureMid, SpecVol, GeomZMid].map(|quantity| field(quantity)(c, k));
    assert_quantity(SpecVol, |c, k| {
        let [temperature, salinity, pressure, ..] = water(c, k);
        gsw::volume::specvol(salinity, temperature, pressure / DECIBAR).unwrap()
    });
    let parcel = |c, k| {
        let [temperature, salinity, pressure, specific_volume, height] = water(c, k).map(Real::<f64>::from);
        Parcel { temperature, salinity, pressure, specific_volume, height }
    };
    assert_quantity(BruntVaisalaFreqSq, |c, k| {
        let k = stencils().nearest_inner(c, k);
        Eos::Teos10.stratification(parcel(c, k - 1), parcel(c, k)).to_f64()
    });
}
