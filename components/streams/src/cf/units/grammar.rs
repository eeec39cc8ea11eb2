//! The grammar of UDUNITS-2, without its logarithmic units. [`crate::cf::time`] reads the dates.
//!
//! ```text
//! shifted = product [("@" | "after" | "from" | "since" | "ref") number]
//! product = power {[" " | "." | "*" | "·" | "-" | "/" | " per "] power}
//! power   = (name | number | "(" shifted ")") [["^" | "**"] integer]
//! ```
//!
//! Products and quotients group from the left, so `kg/m s` is kg s/m.

use super::{Unit, names};
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_while};
use nom::character::complete::{digit1, one_of};
use nom::combinator::{all_consuming, map, map_opt, opt, recognize};
use nom::multi::fold_many0;
use nom::sequence::{delimited, pair, preceded};

/// The longest text in bytes. It bounds the depth of the parentheses.
const LONGEST: usize = 256;

type Parsed<'a, T> = nom::IResult<&'a str, T, ()>;

pub(super) fn parse(text: &str) -> Option<Unit> {
    (text.len() <= LONGEST).then(|| all_consuming(shifted)(text).ok())?.map(|(_, unit)| unit)
}

fn blanks(text: &str) -> Parsed<'_, &str> {
    take_while(char::is_whitespace)(text)
}

fn shifted(text: &str) -> Parsed<'_, Unit> {
    let shift =
        alt((tag("@"), tag_no_case("after "), tag_no_case("from "), tag_no_case("since "), tag_no_case("ref ")));
    let (rest, unit) = delimited(blanks, product, blanks)(text)?;
    let (rest, origin) = opt(preceded(shift, delimited(blanks, number, blanks)))(rest)?;
    Ok((rest, Unit { zero: unit.zero + unit.scale * origin.unwrap_or(0.0), ..unit }))
}

fn product(text: &str) -> Parsed<'_, Unit> {
    let (rest, first) = power(text)?;
    let divisor = map(preceded(pair(alt((tag("/"), tag_no_case("per "))), blanks), power), |unit| unit.power(-1));
    // Before a digit, a point or a hyphen belongs to the number.
    let factor = alt((power, preceded(pair(one_of(".*·-"), blanks), power)));
    fold_many0(preceded(blanks, alt((divisor, factor))), move || first, Unit::times)(rest)
}

fn power(text: &str) -> Parsed<'_, Unit> {
    let name = map_opt(take_while(|letter: char| letter.is_alphabetic() || "_°%℃℉".contains(letter)), names::find);
    let base = alt((delimited(tag("("), shifted, tag(")")), map(number, |scale| Unit::new(scale, [0; 4])), name));
    let integer = || recognize(pair(opt(one_of("+-")), digit1));
    let raised = preceded(alt((tag("^"), tag("**"))), alt((integer(), delimited(tag("("), integer(), tag(")")))));
    let exponent = opt(alt((raised, integer())));
    map_opt(pair(base, exponent), |(base, exponent)| Some(base.power(exponent.unwrap_or("1").parse().ok()?)))(text)
}

/// The longest number that the text begins with.
fn number(text: &str) -> Parsed<'_, f64> {
    let (_, longest) = take_while(|letter: char| letter.is_ascii_digit() || "+-.eE".contains(letter))(text)?;
    (1..=longest.len()).rev().find_map(|end| Some((&text[end..], text[..end].parse().ok()?))).ok_or(nom::Err::Error(()))
}
