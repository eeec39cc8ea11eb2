//! Conversions between conservative and potential temperature, and the freezing point, in TEOS-10
//! (IOC, SCOR and IAPSO 2010). Temperatures are in °C and salinity in g/kg.

use super::teos10::{SALINITY_UNIT, TEMPERATURE_UNIT};
use exec_space::{Real, device};

/// c_p⁰, in J/(kg K).
const HEAT_CAPACITY: f64 = 3991.86795711963;
/// The salinity of the standard ocean.
const STANDARD_SALINITY: f64 = 35.16504;
/// Newton iterations from the first guess Θ: enough to reach round-off over the oceanic range.
const NEWTON_STEPS: usize = 4;

/// Potential enthalpy in J/kg. Row i holds the coefficients of xⁱ yʲ, with x² the salinity and y the
/// potential temperature, each in its unit.
#[rustfmt::skip]
const ENTHALPY: [&[f64]; 8] = [
    &[61.01362420681071, 168776.46138048015, -2735.2785605119625, 2574.2164453821433, -1536.6644434977543, 545.7340497931629, -50.91091728474331, -18.30489878927802],
    &[],
    &[268.5520265845071, -12019.028203559312, 3734.858026725145, -2046.7671145057618, 465.28655623826234, -0.6370820302376359, -10.650848542359153],
    &[937.2099110620707, 588.1802812170108, 248.39476522971285, -3.871557904936333, -2.6268019854268356],
    &[-1687.914374187449, 936.3206544460336, -942.7827304544439, 369.4389437509002, -33.83664947895248, -9.987880382780322],
    &[246.9598888781377],
    &[123.59576582457964],
    &[-48.5891069025409],
];

/// The freezing Θ of air-free water. Row i holds the coefficients of xⁱ yʲ, with x² = S / 100 and y = p / 10⁸ Pa.
#[rustfmt::skip]
const FREEZING: [&[f64]; 8] = [
    &[0.017947064327968738, -7.389420998107497, -2.110913185058476, 0.2295491578006229],
    &[],
    &[-6.076099099929818, -0.9891538123307282, 0.3831132432071728, -0.7997496801694032],
    &[4.883198653547851, -0.08987150128406496, 1.065556599652796, 0.8756340772729538],
    &[-11.88081601230542, 1.054318231187074, -2.078616693017569, 0.1338002171109174],
    &[13.34658511480257, 0.3850133554097069, 1.596435439942262],
    &[-8.722761043208607, -2.079022768390933],
    &[2.082038908808201, 1.242891021876471],
];

/// The polynomial with these rows of coefficients, and its derivative by y.
#[device]
fn evaluate(rows: &[&[f64]], x: Real, y: Real) -> [Real; 2] {
    let (mut value, mut slope) = (Real::zero(), Real::zero());
    for row in rows.iter().rev() {
        let (mut row_value, mut row_slope) = (Real::zero(), Real::zero());
        for &coefficient in row.iter().rev() {
            (row_value, row_slope) = (row_value.mul_add(y, coefficient), row_slope.mul_add(y, row_value));
        }
        (value, slope) = (value.mul_add(x, row_value), slope.mul_add(x, row_slope));
    }
    [value, slope]
}

/// Θ and ∂Θ/∂ϑ.
#[device]
fn conservative_with_slope(salinity: Real, potential: Real) -> [Real; 2] {
    let [enthalpy, slope] = evaluate(&ENTHALPY, (salinity / SALINITY_UNIT).sqrt(), potential / TEMPERATURE_UNIT);
    [enthalpy / HEAT_CAPACITY, slope / (HEAT_CAPACITY * TEMPERATURE_UNIT)]
}

#[device]
pub fn conservative_from_potential(salinity: Real, potential: Real) -> Real {
    conservative_with_slope(salinity, potential)[0]
}

/// Potential temperature ϑ from conservative temperature Θ, by Newton's method.
#[device]
pub fn potential_from_conservative(salinity: Real, conservative: Real) -> Real {
    let mut potential = conservative;
    for _ in 0..NEWTON_STEPS {
        let [value, slope] = conservative_with_slope(salinity, potential);
        potential = potential - (value - conservative) / slope;
    }
    potential
}

/// The Θ at which seawater freezes, at a pressure in Pa and with a fraction `saturation` of the air that it can hold.
#[device]
pub fn freezing_point(salinity: Real, pressure: Real, saturation: Real) -> Real {
    let air_free = evaluate(&FREEZING, (0.01 * salinity).sqrt(), 1e-8 * pressure)[0];
    let dissolved_air =
        (2.4 - 0.014289763856964 * salinity) * (1.0 + 0.05700064989972 * (1.0 - salinity / STANDARD_SALINITY));
    air_free - 1e-3 * saturation * dissolved_air
}

/// [`conservative_from_potential`] on the host.
pub fn conservative_of_potential(salinity: f64, potential: f64) -> f64 {
    conservative_from_potential(Real::<f64>::from(salinity), potential.into()).to_f64()
}

/// Θ from the temperature t at a pressure in Pa, to about 0.001 °C, on the host. TEOS-10's enthalpy gives
///
/// ```text
/// (T₀ + t) / (T₀ + ϑ) = 1 + ∫ ∂α/∂Θ dp / c_p⁰
/// ```
///
/// The integral is by two-point Gaussian quadrature. Each iteration shrinks the error thirtyfold or more.
pub fn conservative_of_in_situ(salinity: f64, in_situ: f64, pressure: f64) -> f64 {
    const KELVIN: f64 = 273.15;
    (0..2).fold(in_situ, |conservative, _| {
        let [upper, lower] = [-1.0, 1.0].map(|side| {
            let at = 0.5 * pressure * (1.0 + side / 3_f64.sqrt());
            super::teos10::slopes(Real::<f64>::from(conservative), salinity.into(), at.into())[0].to_f64()
        });
        let warming = 1.0 + 0.5 * pressure * (upper + lower) / HEAT_CAPACITY;
        conservative_of_potential(salinity, (KELVIN + in_situ) / warming - KELVIN)
    })
}

/// Which temperature a file holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TemperatureKind {
    InSitu,
    Potential,
    #[default]
    Conservative,
}

impl TemperatureKind {
    /// Θ from a temperature of this kind in °C, with the absolute salinity in g/kg and the pressure in Pa.
    pub fn to_conservative(self, temperature: f64, salinity: f64, pressure: f64) -> f64 {
        match self {
            Self::InSitu => conservative_of_in_situ(salinity, temperature, pressure),
            Self::Potential => conservative_of_potential(salinity, temperature),
            Self::Conservative => temperature,
        }
    }
}
