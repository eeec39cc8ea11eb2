//! The 75-term polynomial for the specific volume of seawater in TEOS-10:
//! Roquet et al. (2015), Ocean Modelling 90, 29–43.

use exec_space::{Real, device};

/// The unit of salinity in the polynomial, in g/kg.
pub const SALINITY_UNIT: f64 = 40.0 * 35.16504 / 35.0;
/// The unit of temperature, in K.
pub const TEMPERATURE_UNIT: f64 = 40.0;
/// The unit of pressure, in Pa.
const PRESSURE_UNIT: f64 = 1e8;

/// The part that depends on pressure alone is z times this polynomial in z.
#[rustfmt::skip]
const PROFILE: [f64; 6] = [-4.4015007269e-05, 6.9232335784e-06, -7.5004675975e-07, 1.7009109288e-08, -1.6884162004e-08, 1.9613503930e-09];

/// `ANOMALY[k][j][i]` multiplies xⁱ yʲ zᵏ.
#[rustfmt::skip]
const ANOMALY: [&[&[f64]]; 6] = [
    &[
        &[1.0769995862e-03, -3.1038981976e-04, 6.6928067038e-04, -8.5047933937e-04, 5.8086069943e-04, -2.1092370507e-04, 3.1932457305e-05],
        &[-1.5649734675e-05, 3.5009599764e-05, -4.3592678561e-05, 3.4532461828e-05, -1.1959409788e-05, 1.3864594581e-06],
        &[2.7762106484e-05, -3.7435842344e-05, 3.5907822760e-05, -1.8698584187e-05, 3.8595339244e-06],
        &[-1.6521159259e-05, 2.4141479483e-05, -1.4353633048e-05, 2.2863324556e-06],
        &[6.9111322702e-06, -8.7595873154e-06, 4.3703680598e-06],
        &[-8.0539615540e-07, -3.3052758900e-07],
        &[2.0543094268e-07],
    ],
    &[
        &[-1.6784136540e-05, 2.4262468747e-05, -3.4792460974e-05, 3.7470777305e-05, -1.7322218612e-05, 3.0927427253e-06],
        &[1.8505765429e-05, -9.5677088156e-06, 1.1100834765e-05, -9.8447117844e-06, 2.5909225260e-06],
        &[-1.1716606853e-05, -2.3678308361e-07, 2.9283346295e-06, -4.8826139200e-07],
        &[7.9279656173e-06, -3.4558773655e-06, 3.1655306078e-07],
        &[-3.4102187482e-06, 1.2956717783e-06],
        &[5.0736766814e-07],
    ],
    &[
        &[3.0623833435e-06, -5.8484432984e-07, -4.8122251597e-06, 4.9263106998e-06, -1.7811974727e-06],
        &[-1.1736386731e-06, -5.5699154557e-06, 5.4620748834e-06, -1.3544185627e-06],
        &[2.1305028740e-06, 3.9137387080e-07, -6.5731104067e-07],
        &[-4.6132540037e-07, 7.7618888092e-09],
        &[-6.3352916514e-08],
    ],
    &[
        &[-3.8088938393e-07, 3.6310188515e-07, 1.6746303780e-08],
        &[-3.6527006553e-07, -2.7295696237e-07],
        &[2.8695905159e-07],
    ],
    &[
        &[8.8302421514e-08, -1.1147125423e-07],
        &[3.1454099902e-07],
    ],
    &[
        &[4.2369007180e-09],
    ],
];

/// x, y and z: the polynomial's measures of salinity, temperature and pressure.
#[device]
fn variables(temperature: Real, salinity: Real, pressure: Real) -> [Real; 3] {
    let x = ((salinity + 24.0) * (1.0 / SALINITY_UNIT)).sqrt();
    [x, temperature * (1.0 / TEMPERATURE_UNIT), pressure * (1.0 / PRESSURE_UNIT)]
}

/// One step of Horner's rule.
#[device]
fn horner(higher: Option<Real>, x: Real, term: Real) -> Option<Real> {
    Some(if let Some(higher) = higher { higher.mul_add(x, term) } else { term })
}

/// The terms of the anomaly in zᴷ, differentiated `DX` times by x and `DY` times by y (at most once).
///
/// The powers are constants so that the compiler unrolls the loops and folds the table into the code.
#[device]
fn terms_in_z<const K: usize, const DX: usize, const DY: usize>(x: Real, y: Real) -> Real {
    let mut in_y = None;
    for j in (DY..ANOMALY[K].len()).rev() {
        let mut in_x = None;
        for i in (0..7).rev() {
            if DX <= i && i < ANOMALY[K][j].len() {
                let factor = if DX == 1 { i } else { 1 } * if DY == 1 { j } else { 1 };
                in_x = horner(in_x, x, Real::from(factor as f64 * ANOMALY[K][j][i]));
            }
        }
        in_y = horner(in_y, y, in_x.unwrap_or(Real::zero()));
    }
    in_y.unwrap_or(Real::zero())
}

#[device]
fn anomaly<const DX: usize, const DY: usize>([x, y, z]: [Real; 3]) -> Real {
    terms_in_z::<5, DX, DY, _>(x, y)
        .mul_add(z, terms_in_z::<4, DX, DY, _>(x, y))
        .mul_add(z, terms_in_z::<3, DX, DY, _>(x, y))
        .mul_add(z, terms_in_z::<2, DX, DY, _>(x, y))
        .mul_add(z, terms_in_z::<1, DX, DY, _>(x, y))
        .mul_add(z, terms_in_z::<0, DX, DY, _>(x, y))
}

/// α, in m³/kg.
#[device]
pub fn specific_volume(temperature: Real, salinity: Real, pressure: Real) -> Real {
    let [x, y, z] = variables(temperature, salinity, pressure);
    z.polynomial(&PROFILE).mul_add(z, anomaly::<0, 0, _>([x, y, z]))
}

/// ∂α/∂Θ and ∂α/∂S.
#[device]
pub fn slopes(temperature: Real, salinity: Real, pressure: Real) -> [Real; 2] {
    let point = variables(temperature, salinity, pressure);
    [anomaly::<0, 1, _>(point) * (1.0 / TEMPERATURE_UNIT), anomaly::<1, 0, _>(point) * (0.5 / SALINITY_UNIT) / point[0]]
}
