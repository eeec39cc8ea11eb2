//! Numbers and units with superscripts and true minus signs.

/// `text` must be digits and hyphens.
fn superscript(text: &str) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    text.chars().map(|letter| letter.to_digit(10).map_or('⁻', |digit| DIGITS[digit as usize])).collect()
}

pub(crate) fn power_of_ten(exponent: i32) -> String {
    format!("10{}", superscript(&exponent.to_string()))
}

/// Scientific notation with all the digits that the value needs.
pub(crate) fn scientific(value: f64) -> String {
    let digits = format!("{value:e}");
    digits.split_once('e').map_or(digits.clone(), |(mantissa, power)| format!("{mantissa}×10{}", superscript(power)))
}

/// Fixed notation with a minus sign in place of a hyphen, and none before zero.
pub(crate) fn decimal(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    if value < 0.0 && digits.contains(|digit| ('1'..='9').contains(&digit)) { format!("−{digits}") } else { digits }
}

/// A label such as "Speed (m s⁻¹)", from units as NetCDF files spell them: `m s-1`, `m s^-1` or `m s^{-1}`.
pub fn with_units(name: &str, units: &str) -> String {
    let words = units.split_whitespace().map(|word| {
        let word = word.replace(['^', '{', '}'], "");
        let (base, exponent) = word.split_at(word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-').len());
        match base {
            "degree_C" | "degrees_C" | "degC" => "°C".into(),
            _ if base.ends_with(char::is_alphabetic) => format!("{base}{}", superscript(exponent)),
            _ => word.clone(),
        }
    });
    match Vec::from_iter(words).join(" ").as_str() {
        "" | "1" | "none" | "dimensionless" | "unitless" => name.into(),
        units => format!("{name} ({units})"),
    }
}
