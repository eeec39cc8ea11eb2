//! File names that hold the time.

use omega_calendar::{Calendar, Instant, Interval};
use std::path::{Path, PathBuf};

/// A path in which the first `$Y`, `$M`, `$D`, `$h`, `$m`, `$s`, `$SimTime` and `$WallTime` stand for the time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template(pub String);

const SHORT_TOKENS: [&str; 6] = ["$Y", "$M", "$D", "$h", "$m", "$s"];

impl Template {
    pub fn expand(&self, calendar: Calendar, time: Instant) -> PathBuf {
        let mut name = self.0.clone();
        // `$simtime` begins with `$s`, so the long tokens go first.
        if let Some(token) = self.long_token("$walltime") {
            name = name.replacen(token, &chrono::Local::now().format("%Y-%m-%d_%H.%M.%S").to_string(), 1);
        }
        if let Some(token) = self.long_token("$simtime") {
            name = name.replacen(token, &calendar.date(time.rounded()).to_string(), 1);
        }
        let date = calendar.date(time);
        for (token, value, width) in [
            ("$Y", date.year, 4),
            ("$M", date.month, 2),
            ("$D", date.day, 2),
            ("$h", date.hour, 2),
            ("$m", date.minute, 2),
            ("$s", date.second.split(Interval::SECOND).0, 2),
        ] {
            name = name.replacen(token, &format!("{value:0width$}"), 1);
        }
        name.into()
    }

    /// The name with the whole time added, before the ending `.nc` if it has that.
    pub(crate) fn expand_and_stamp(&self, calendar: Calendar, time: Instant) -> PathBuf {
        let name = self.expand(calendar, time).display().to_string();
        let (stem, ending) = name.split_at(name.strip_suffix(".nc").unwrap_or(&name).len());
        let stamp = Self("$Y-$M-$D_$h.$m.$s".into()).expand(calendar, time);
        format!("{stem}.{}{ending}", stamp.display()).into()
    }

    /// Whether this is the name at some model time before the year 10000.
    pub(crate) fn matches(&self, path: &Path) -> bool {
        // A name holds no null, so that can stand for any digit.
        let mut pattern = self.0.clone();
        if let Some(token) = self.long_token("$simtime") {
            pattern = pattern.replacen(token, &"####-##-##_##:##:##".replace('#', "\0"), 1);
        }
        for token in SHORT_TOKENS {
            pattern = pattern.replacen(token, &"\0".repeat(if token == "$Y" { 4 } else { 2 }), 1);
        }
        let name = path.as_os_str().as_encoded_bytes();
        name.len() == pattern.len() && pattern.bytes().zip(name).all(|(a, &b)| a == b || a == 0 && b.is_ascii_digit())
    }

    pub(crate) fn has_time(&self) -> bool {
        self.has_whole_time() || SHORT_TOKENS.iter().any(|token| self.0.contains(token))
    }

    /// Whether each second has a name of its own.
    pub(crate) fn has_whole_time(&self) -> bool {
        self.has_wall_time()
            || self.long_token("$simtime").is_some()
            || SHORT_TOKENS.iter().all(|token| self.0.contains(token))
    }

    pub(crate) fn has_wall_time(&self) -> bool {
        self.long_token("$walltime").is_some()
    }

    /// The token as it is spelt here, in any letter case.
    fn long_token(&self, token: &str) -> Option<&str> {
        self.0.to_ascii_lowercase().find(token).map(|start| &self.0[start..start + token.len()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(template: &str) -> String {
        let time = Calendar::NoLeap.parse("12-3-4_5:6:7.6").unwrap();
        Template(template.into()).expand(Calendar::NoLeap, time).display().to_string()
    }

    #[test]
    fn the_first_use_of_each_token_is_replaced() {
        assert_eq!(expand("h.$Y-$M-$D_$h.$m.$s.$Y"), "h.0012-03-04_05.06.07.$Y");
        assert_eq!(expand("$simtime.$s"), "0012-03-04_05:06:08.07");
        assert_eq!(expand("$WALLTIME").len(), "2000-01-01_00.00.00".len());
    }
}
