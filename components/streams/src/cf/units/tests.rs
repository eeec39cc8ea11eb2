use super::{Conversion, Unit};
use proptest::prelude::*;

fn conversion(from: &str, to: &str) -> Option<Conversion> {
    Unit::parse(from)?.conversion_to(Unit::parse(to)?)
}

#[test]
fn every_spelling_of_a_unit_keeps_the_bits() {
    for spellings in [
        "m|meter|METERS|Metres|M|meters below sea level|1 m|1000 mm|0.001 km|m2/m|[m]|m a.s.l.",
        "m2|m^2|m**2|m²|m^{2}|m m|m.m|m*m|m-m|m·m|meters2|(m)2|m^(2)|1e-4 hectare",
        "m/s|m s-1|m s^-1|m s^{-1}|m s**-1|m.s-1|m·s⁻¹|meter per second|meters/sec|M/S|ms-1|m Hz|100 cm/s",
        "s-1|1/s|radians s-1|radians s^-1|rad/s|s^{-1}|Hz|second^-1",
        "Pa|pascal|Pascals|N m-2|N/m2|N/M2|N m^{-2}|Nm-2|kg m-1 s-2|kg/m/s2|kg/(m s2)|10 dyne/centimeter^2|0.01 hPa|J/m3",
        "degC|degree_C|degrees_C|degrees Celsius|degree_Celsius|DEG C|Deg. C|celsius|°C|℃|C|K @ 273.15|kelvin from 273.15",
        "degC|degrees_celcius|Celcius|^\\circ C|$^{\\circ}$C|degC (degrees Celsius)",
        "psu|p.s.u.|psu (1e-3)|1e-3 (PSU)|psu (g/kg)",
        "K|kelvin|Kelvin|degree_K|degrees_kelvin|degK|DEG K|°K|k|1000 mK",
        "g/kg|g kg-1|gram/kilogram|1e-3|1.e-3|0.001|10^-3|psu|PSU|PSS-78|PPT|‰|G/KG|grams salt per kilogram seawater",
        "1|kg/kg|g/g|msu|radians|100 %",
        "degree|degrees_north|degree_N|degreesN|degrees east|DEG E|deg|°|arc_degree|60 arcminutes",
    ] {
        let (first, _) = spellings.split_once('|').unwrap();
        for spelling in spellings.split('|') {
            assert_eq!(conversion(spelling, first), Some(Conversion::NONE), "{spelling} as {first}");
        }
    }
}

#[test]
fn values_are_converted() {
    for (value, from, to, expected) in [
        (283.15, "K", "degC", 10.0),
        (50.0, "degF", "degC", 10.0),
        (100.0, "0.1 degC", "degC", 10.0),
        (0.035, "kg kg-1", "g/kg", 35.0),
        (3.5, "percent", "g/kg", 35.0),
        (4.2, "kilometres", "m", 4200.0),
        (1.0, "Mm", "m", 1e6),
        (1000.0, "feet", "m", 304.8),
        (2.0, "km2", "m2", 2e6),
        (3600.0, "knots", "m/s", 1852.0),
        (86.4, "km/day", "m/s", 1.0),
        (1.0, "dynes/cm**2", "Pa", 0.1),
        (10.0, "decibars", "Pa", 1e5),
        (1013.25, "MB", "atm", 1.0),
        (180.0, "degrees_east", "rad", std::f64::consts::PI),
        (30.0, "degrees_west", "degree", -30.0),
        (30.0, "degree_S", "degree", -30.0),
        (2.0, "m (s)", "m s", 2.0),
        (2.0, "kg/m s", "kg s m-1", 2.0),
    ] {
        let found = conversion(from, to).unwrap_or_else(|| panic!("{from} to {to}")).of(value);
        assert!((found - expected).abs() <= 1e-14 * f64::abs(expected), "{value} {from} is {found} {to}");
    }
}

#[test]
fn other_dimensions_and_nonsense_have_no_conversion() {
    for (from, to) in [("m/s", "Pa"), ("m2 s-2", "m"), ("N m-2 s", "Pa"), ("1", "m"), ("degrees", "degC"), ("ms", "m")]
    {
        assert!(Unit::parse(from).is_some() && conversion(from, to).is_none(), "{from} to {to}");
    }
    let deep = "(".repeat(100_000);
    for text in ["", "furlongs of rope", "m/", "m^", "(m", "m)", "0 m", "1e999 m", "m999", "m @", "lg(re 1 m)", &deep] {
        assert_eq!(Unit::parse(text), None, "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_unit_converts_to_itself_unchanged(text in "([mskgµ°]|deg|Pa|[-+./*^()@ ²⁻]|[0-9]{1,3}|e|per ){1,9}") {
        prop_assert_eq!(conversion(&text, &text), Unit::parse(&text).map(|_| Conversion::NONE));
    }
}
