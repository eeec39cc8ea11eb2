//! The kinds of value that only the keys of the clock, the case and the streams take.

use omega_calendar::Unit;
use omega_keys::spelling::suggestion;
use omega_keys::{Kind, Names, Real, Text, Written};
use omega_streams::Template;

/// The most streams in a config, and the most periods of each kind of statistics.
pub const MOST_STREAMS: usize = 256;

/// Instants stay text until the calendar is known.
pub const INSTANT: Text = Text("an instant");

/// A kind that a function reads. It has the text that completes "must be", and the words that it lists and suggests.
pub struct Parsed<T>(pub &'static str, pub &'static [&'static [&'static str]], pub fn(&str) -> Option<T>);

impl<T> Kind<T> for Parsed<T> {
    fn allowed(&self) -> String {
        self.0.to_owned() + &self.1.concat().join(", ")
    }

    fn parse(&self, text: &str) -> Result<T, String> {
        self.2(text).ok_or_else(|| self.refusal() + &suggestion(text, self.1.concat()))
    }
}

pub const UNITS: &[&str] = &["years", "months", "days", "hours", "minutes", "seconds"];
pub const UNIT: Parsed<Unit> = Parsed("one of ", &[UNITS], Unit::named);

/// A length in m. The unit must be written, since some people count in m and some in km.
pub const LENGTH: Parsed<f64> = Parsed("a length in m or km, such as 10 km", &[], |text| {
    let text = text.to_ascii_lowercase();
    let number = |unit| Real::Positive("").parse(text.strip_suffix(unit)?.trim_end()).ok();
    number("km").map(|km| 1e3 * km).or(number("m")).filter(|metres| (1e-3..=1e9).contains(metres))
});

/// A list of values of a kind, in which repeats merge.
pub struct Each<K>(pub K);

impl<T: PartialEq, K: Kind<T>> Kind<Vec<T>> for Each<K> {
    fn allowed(&self) -> String {
        format!("a list, each {}", self.0.allowed())
    }

    fn parse(&self, text: &str) -> Result<Vec<T>, String> {
        self.0.parse(text).map(|value| vec![value]).map_err(|_| self.refusal())
    }

    fn read(&self, value: &Written) -> Result<Vec<T>, String> {
        let mut values = Vec::new();
        for name in Names.read(value).map_err(|_| self.refusal())? {
            let value = self.0.parse(&name).map_err(|problem| format!("{name} {problem}"))?;
            if !values.contains(&value) {
                values.push(value);
            }
            if values.len() > MOST_STREAMS {
                return Err(format!("it may list at most {MOST_STREAMS}"));
            }
        }
        Ok(values)
    }
}

/// A path in which a leading `~` is the home folder. A variable of the shell is refused, since the config would then
/// mean one thing in one job and another in the next.
pub struct FileName {
    has_tokens: bool,
}

pub const PATH: FileName = FileName { has_tokens: false };
/// A path that may hold the time.
pub const TEMPLATE: FileName = FileName { has_tokens: true };

impl Kind<String> for FileName {
    fn allowed(&self) -> String {
        "a path".into()
    }

    fn parse(&self, text: &str) -> Result<String, String> {
        let path = Template(Text("a path").parse(text)?);
        if let Some(name) = path.unknown_token() {
            let tokens = "; the time is written $Y, $M, $D, $h, $m, $s, $SimTime or $WallTime";
            let hint = if self.has_tokens { tokens } else { "" };
            return Err(format!("{name} is not replaced, as no variable of the shell is; write the path out{hint}"));
        }
        if path.has_time() && !self.has_tokens {
            return Err("this path cannot hold the time".into());
        }
        match text.strip_prefix('~').and_then(|rest| rest.split_once('/')) {
            Some(("", rest)) => {
                let home = std::env::home_dir().and_then(|home| home.join(rest).into_os_string().into_string().ok());
                home.ok_or_else(|| "the home folder is not known; write the path out".into())
            }
            Some(_) => Err("only ~/ stands for a home folder; write the path out".into()),
            None => Ok(path.0),
        }
    }
}

/// A length with its unit, as a key takes it, in m.
pub fn parse_length(text: &str) -> Result<f64, String> {
    LENGTH.parse(text)
}
