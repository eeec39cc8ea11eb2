//! Spellings that are common in ocean data, but that UDUNITS refuses or reads as something else.

use super::{Conversion, Unit};
use std::iter::zip;

/// Spellings in lower case and without blanks or punctuation, with the unit that they mean.
const PHRASES: [(&str, &str); 11] = [
    ("none unitless dimensionless nondimensional nondim unknown n/a na - tracerunits", ""),
    ("psu pss pss78 pss-78 pss1978 pss-1978", "psu"),
    ("practicalsalinity practicalsalinityunit practicalsalinityunits practicalsalinityscale", "psu"),
    ("ppth partsperthousand permil permill permille ‰ o/oo 0/00", "1e-3"),
    ("gramssaltperkilogramseawater gkg-1", "g/kg"),
    ("msu kgkg-1", "kg/kg"),
    ("c oc centigrade celcius its-90 its90", "degC"),
    ("ms-1", "m/s"),
    ("nm-2", "N/m2"),
    ("wm-2", "W/m2"),
    ("dyncm-2 dynecm-2 dynescm-2", "dyn/cm2"),
];

/// What may follow "degrees", in any of its spellings.
const DEGREES: [(&str, &str); 7] = [
    ("c celsius celcius centigrade", "degC"),
    ("k kelvin", "K"),
    ("f fahrenheit", "degF"),
    ("n north", "degree_north"),
    ("e east", "degree_east"),
    ("s south", "degree_south"),
    ("w west", "degree_west"),
];

/// What begins a remark, as in "meters below sea level".
const REMARKS: [&str; 10] =
    [" above ", " below ", " relative to ", " positive ", " (positive ", " (its", " (pss", " a.s.l", " asl", " msl"];

/// Superscripts and other signs of print, and the plain character for each.
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−º˚";
const PLAIN: &str = "0123456789-+-°°";

/// The unit in UDUNITS' spelling. It is empty if the text names no unit.
pub(super) fn respell(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let end = REMARKS.iter().filter_map(|remark| lower.find(remark)).min().unwrap_or(text.len());
    let text = without_restatement(text[..end].trim()).trim_matches(['[', ']']);
    let text = text.replace("^\\circ", "°").replace("^{\\circ}", "°");
    let plain =
        |letter: char| zip(RAISED.chars(), PLAIN.chars()).find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1);
    // MPAS writes degrees and powers as in TeX.
    let text = String::from_iter(text.chars().filter(|letter| !"{}$".contains(*letter)).map(plain));
    let lower = text.to_lowercase();
    let look_up = |table: &[(&str, &'static str)], text: &str| {
        let squeezed = text.replace([' ', '_', '^', '*', '.'], "");
        table.iter().find(|(list, _)| list.split(' ').any(|listed| listed == squeezed)).map(|&(_, unit)| unit)
    };
    let after_degrees = ["degrees", "degree", "degs", "deg", "°"].into_iter().find_map(|stem| lower.strip_prefix(stem));
    let found = look_up(&PHRASES, &lower).or_else(|| look_up(&DEGREES, after_degrees?));
    found.map_or(text, str::to_owned)
}

/// "psu (1e-3)" says one unit twice, where UDUNITS would multiply them.
fn without_restatement(text: &str) -> &str {
    let parts = text.strip_suffix(')').and_then(|text| text.split_once(" (")).filter(|(_, again)| !again.contains('('));
    let is_same = |(unit, again): &(&str, &str)| {
        let conversion = Unit::parse(unit).zip(Unit::parse(again)).and_then(|(unit, again)| unit.conversion_to(again));
        conversion == Some(Conversion::NONE)
    };
    parts.filter(is_same).map_or(text, |(unit, _)| unit)
}
