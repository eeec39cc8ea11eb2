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

/// The longest text in bytes. It bounds the depth of the parentheses.
const LONGEST: usize = 256;
const SHIFTS: [&str; 5] = ["@", "after ", "from ", "since ", "ref "];

pub(super) fn parse(text: &str) -> Option<Unit> {
    let mut parser = Parser(Some(text).filter(|text| text.len() <= LONGEST)?);
    parser.shifted().filter(|_| parser.0.is_empty())
}

/// What is left of the text.
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    /// Takes the first of the tokens that the text begins with, in any letter case.
    fn take(&mut self, tokens: &[&str]) -> bool {
        let found = self.next_of(tokens);
        self.0 = &self.0[found.unwrap_or(0)..];
        found.is_some()
    }

    fn next_of(&self, tokens: &[&str]) -> Option<usize> {
        let begins = |token: &&&str| self.0.get(..token.len()).is_some_and(|start| start.eq_ignore_ascii_case(token));
        tokens.iter().find(begins).map(|token| token.len())
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.find(|letter| !belongs(letter)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    fn skip_blanks(&mut self) {
        self.0 = self.0.trim_start();
    }

    fn shifted(&mut self) -> Option<Unit> {
        let mut unit = self.product()?;
        if self.take(&SHIFTS) {
            self.skip_blanks();
            unit.zero += unit.scale * self.number()?;
            self.skip_blanks();
        }
        Some(unit)
    }

    fn product(&mut self) -> Option<Unit> {
        self.skip_blanks();
        let mut unit = self.power()?;
        loop {
            self.skip_blanks();
            if self.0.is_empty() || self.next_of(&SHIFTS).or(self.next_of(&[")"])).is_some() {
                return Some(unit);
            }
            let exponent = if self.take(&["/", "per "]) { -1 } else { 1 };
            // Before a digit, a point or a hyphen belongs to the number.
            if exponent == 1 && Parser(self.0).number().is_none() {
                self.take(&[".", "*", "·", "-"]);
            }
            self.skip_blanks();
            unit = unit.times(self.power()?.power(exponent)?)?;
        }
    }

    fn power(&mut self) -> Option<Unit> {
        let base = if self.take(&["("]) {
            self.shifted().filter(|_| self.take(&[")"]))?
        } else if let Some(number) = self.number() {
            Unit::new(number, [0; 4])
        } else {
            names::find(self.take_while(|letter| letter.is_alphabetic() || "_°%℃℉".contains(letter)))?
        };
        let is_raised = self.take(&["^", "**"]);
        let is_enclosed = is_raised && self.take(&["("]);
        let mut ahead = Parser(self.0);
        let sign = if ahead.0.starts_with('-') { -1 } else { 1 };
        ahead.take(&["-", "+"]);
        match ahead.take_while(|letter| letter.is_ascii_digit()) {
            "" => (!is_raised).then_some(base),
            digits => {
                self.0 = if is_enclosed { ahead.0.strip_prefix(')')? } else { ahead.0 };
                base.power(sign * digits.parse::<i8>().ok()?)
            }
        }
    }

    /// The longest number that the text begins with.
    fn number(&mut self) -> Option<f64> {
        let longest = Parser(self.0).take_while(|letter| letter.is_ascii_digit() || "+-.eE".contains(letter));
        let (length, number) = (1..=longest.len()).rev().find_map(|end| Some((end, longest[..end].parse().ok()?)))?;
        self.0 = &self.0[length..];
        Some(number)
    }
}
