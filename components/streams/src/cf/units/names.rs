//! The units of UDUNITS-2's database that can describe an ocean or its weather, and a few customary ones.

use super::{Exponents, Unit};
use std::f64::consts::{PI, TAU};

const NUMBER: Exponents = [0, 0, 0, 0];
const LENGTH: Exponents = [1, 0, 0, 0];
pub(super) const MASS: Exponents = [0, 1, 0, 0];
const TIME: Exponents = [0, 0, 1, 0];
const TEMPERATURE: Exponents = [0, 0, 0, 1];
const FORCE: Exponents = [1, 1, -2, 0];
const PRESSURE: Exponents = [-1, 1, -2, 0];
const ENERGY: Exponents = [2, 1, -2, 0];

const DEGREE: f64 = PI / 180.0;
const DAY: f64 = 86_400.0;
const YEAR: f64 = 3.155_692_597_47e7;
const POUND_FORCE: f64 = 4.448_221_615_260_5;
const MERCURY: f64 = 9.806_65 * 13_595.1;

/// The names, which may have any letter case and an `s` at their end, and the symbols.
#[rustfmt::skip]
const UNITS: &[(&str, &str, Unit)] = &[
    ("meter metre", "m", Unit::new(1.0, LENGTH)),
    ("micron", "", Unit::new(1e-6, LENGTH)),
    ("inch inches international_inch international_inches", "in", Unit::new(0.0254, LENGTH)),
    ("foot feet international_foot international_feet", "ft", Unit::new(0.3048, LENGTH)),
    ("us_survey_foot us_survey_feet", "", Unit::new(1200.0 / 3937.0, LENGTH)),
    ("yard international_yard", "yd", Unit::new(0.9144, LENGTH)),
    ("fathom", "", Unit::new(7200.0 / 3937.0, LENGTH)),
    ("mile international_mile", "mi", Unit::new(1609.344, LENGTH)),
    ("nautical_mile nmile", "", Unit::new(1852.0, LENGTH)),
    ("hectare", "ha", Unit::new(1e4, [2, 0, 0, 0])),
    ("liter litre", "L l", Unit::new(1e-3, [3, 0, 0, 0])),
    ("gram", "g gr gm", Unit::new(1e-3, MASS)),
    ("metric_ton tonne", "t", Unit::new(1e3, MASS)),
    ("pound avoirdupois_pound", "lb", Unit::new(0.453_592_37, MASS)),
    ("second sec", "s", Unit::new(1.0, TIME)),
    ("minute min", "", Unit::new(60.0, TIME)),
    ("hour hr", "h", Unit::new(3600.0, TIME)),
    ("day", "d", Unit::new(DAY, TIME)),
    ("week", "", Unit::new(7.0 * DAY, TIME)),
    ("month", "", Unit::new(YEAR / 12.0, TIME)),
    ("year tropical_year yr", "", Unit::new(YEAR, TIME)),
    ("common_year", "", Unit::new(365.0 * DAY, TIME)),
    ("julian_year", "", Unit::new(365.25 * DAY, TIME)),
    ("hertz", "Hz", Unit::new(1.0, [0, 0, -1, 0])),
    ("knot international_knot knot_international", "kt kts kn", Unit::new(1852.0 / 3600.0, [1, 0, -1, 0])),
    ("sverdrup", "", Unit::new(1e6, [3, 0, -1, 0])),
    ("kelvin degree_kelvin degree_k degreek deg_k degk", "K °K", Unit::new(1.0, TEMPERATURE)),
    ("celsius degree_celsius degree_c degreec deg_c degc", "°C ℃", Unit { zero: 273.15, ..Unit::new(1.0, TEMPERATURE) }),
    ("degree_rankine degree_r degreer deg_r degr", "°R", Unit::new(1.0 / 1.8, TEMPERATURE)),
    ("fahrenheit degree_fahrenheit degree_f degreef deg_f degf", "°F ℉", Unit { zero: 459.67 / 1.8, ..Unit::new(1.0 / 1.8, TEMPERATURE) }),
    ("newton", "N", Unit::new(1.0, FORCE)),
    ("dyne dyn", "", Unit::new(1e-5, FORCE)),
    ("kilogram_force force_kilogram", "kgf", Unit::new(9.806_65, FORCE)),
    ("pound_force force_pound", "lbf", Unit::new(POUND_FORCE, FORCE)),
    ("pascal", "Pa", Unit::new(1.0, PRESSURE)),
    ("bar", "", Unit::new(1e5, PRESSURE)),
    ("", "mb", Unit::new(100.0, PRESSURE)),
    ("", "db", Unit::new(1e4, PRESSURE)),
    ("barye barie", "", Unit::new(0.1, PRESSURE)),
    ("atmosphere standard_atmosphere", "atm", Unit::new(101_325.0, PRESSURE)),
    ("torr millimeter_hg", "mmHg mm_Hg", Unit::new(1e-3 * MERCURY, PRESSURE)),
    ("inch_hg", "inHg in_Hg", Unit::new(0.0254 * MERCURY, PRESSURE)),
    ("", "psi", Unit::new(POUND_FORCE / (0.0254 * 0.0254), PRESSURE)),
    ("joule", "J", Unit::new(1.0, ENERGY)),
    ("erg", "", Unit::new(1e-7, ENERGY)),
    ("calorie it_calorie", "cal", Unit::new(4.1868, ENERGY)),
    ("langley", "", Unit::new(41_840.0, [0, 1, -2, 0])),
    ("watt", "W", Unit::new(1.0, [2, 1, -3, 0])),
    ("radian rad count", "", Unit::ONE),
    ("degree arc_degree angular_degree arcdeg deg degree_north degree_east degree_true", "°", Unit::new(DEGREE, NUMBER)),
    ("degree_west degree_south", "", Unit::new(-DEGREE, NUMBER)),
    ("arc_minute angular_minute arcminute arcmin", "", Unit::new(DEGREE / 60.0, NUMBER)),
    ("arc_second angular_second arcsecond arcsec", "", Unit::new(DEGREE / 3600.0, NUMBER)),
    ("circle cycle turn revolution rotation", "", Unit::new(TAU, NUMBER)),
    ("pi", "π", Unit::new(PI, NUMBER)),
    ("percent", "%", Unit::new(0.01, NUMBER)),
    // To UDUNITS, ppt is parts per trillion. In ocean data it is parts per thousand.
    ("psu ppt", "", Unit::new(1e-3, NUMBER)),
    ("", "ppm", Unit::new(1e-6, NUMBER)),
];

#[rustfmt::skip]
const PREFIXES: [(&str, &str, f64); 20] = [
    ("yotta", "Y", 1e24), ("zetta", "Z", 1e21), ("exa", "E", 1e18), ("peta", "P", 1e15), ("tera", "T", 1e12),
    ("giga", "G", 1e9), ("mega", "M", 1e6), ("kilo", "k", 1e3), ("hecto", "h", 1e2), ("deka deca", "da", 1e1),
    ("deci", "d", 1e-1), ("centi", "c", 1e-2), ("milli", "m", 1e-3), ("micro", "µ μ u", 1e-6), ("nano", "n", 1e-9),
    ("pico", "p", 1e-12), ("femto", "f", 1e-15), ("atto", "a", 1e-18), ("zepto", "z", 1e-21), ("yocto", "y", 1e-24),
];

/// Older files have these in capitals, or without them. In no other letter case is one a unit of its own.
const CASELESS: [&str; 16] = ["m", "km", "cm", "mm", "s", "g", "gr", "kg", "K", "N", "Pa", "hPa", "W", "J", "mb", "ft"];

pub(super) fn find(word: &str) -> Option<Unit> {
    with_any_prefix(word).or_else(|| with_any_prefix(CASELESS.into_iter().find(|it| it.eq_ignore_ascii_case(word))?))
}

fn with_any_prefix(word: &str) -> Option<Unit> {
    let lower = word.to_ascii_lowercase();
    let prefixed = |&(names, symbols, factor): &(&str, &str, f64)| {
        let by_name = names.split(' ').filter(|name| lower.starts_with(name));
        let mut prefixes = by_name.chain(symbols.split(' ').filter(|symbol| word.starts_with(symbol)));
        Some(prefixes.find_map(|prefix| unprefixed(&word[prefix.len()..]))?.times(Unit::new(factor, NUMBER)))
    };
    unprefixed(word).or_else(|| PREFIXES.iter().find_map(prefixed))
}

fn unprefixed(word: &str) -> Option<Unit> {
    let name =
        word.to_ascii_lowercase().replacen("degrees", "degree", 1).replacen("degs", "deg", 1).replacen("s_", "_", 1);
    let has = |list: &str, word: &str| list.split_whitespace().any(|listed| listed == word);
    let is_named = |names| has(names, &name) || name.strip_suffix('s').is_some_and(|singular| has(names, singular));
    UNITS.iter().find(|(names, symbols, _)| has(symbols, word) || is_named(names)).map(|&(.., unit)| unit)
}
