//! File names that hold the time.

use omega_calendar::{Calendar, Date, Instant, Interval};
use std::path::{Path, PathBuf};

/// A path in which the first `$Y`, `$M`, `$D`, `$h`, `$m`, `$s`, `$SimTime` and `$WallTime` stand for the time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Template(pub String);

const SHORT_TOKENS: [&str; 6] = ["$Y", "$M", "$D", "$h", "$m", "$s"];

impl Template {
    /// The text that identifies the stream's files.
    pub fn key(&self) -> &str {
        self.0.trim_start_matches("./")
    }

    /// The first `$` with a name that is no token, as in `$scratch`, which would otherwise be the seconds and `cratch`.
    /// One letter may follow a token, as in `$DT$h`.
    pub fn unknown_token(&self) -> Option<&str> {
        let tokens = self.0.match_indices('$').map(|(start, _)| {
            let name = &self.0[start + 1..];
            let is_bracketed = name.starts_with(['{', '(']);
            let end = name.find(|it: char| if is_bracketed { it == '/' } else { !it.is_ascii_alphabetic() });
            &self.0[start..start + 1 + end.unwrap_or(name.len())]
        });
        tokens.into_iter().find(|word| {
            let lower = word.to_ascii_lowercase();
            let is_short = SHORT_TOKENS.iter().any(|token| word.starts_with(token)) && word.len() <= 3;
            word.len() > 1 && !is_short && !lower.starts_with("$simtime") && !lower.starts_with("$walltime")
        })
    }

    /// Whether the names of different years differ.
    pub fn has_year(&self) -> bool {
        self.0.contains("$Y") || self.long_token("$simtime").is_some()
    }

    pub fn expand(&self, calendar: Calendar, time: Instant) -> PathBuf {
        let Date { year, month, day, hour, minute, second } = calendar.date(time);
        let fields = [year, month, day, hour, minute, second.split(Interval::SECOND).0];
        self.replace("$walltime", || chrono::Local::now().format("%Y-%m-%d_%H.%M.%S").to_string())
            .replace("$simtime", || calendar.date(time.rounded()).to_string())
            .replace_fields(|field, width| format!("{:0width$}", fields[field]))
            .into()
    }

    /// Replaces a long token. That must come before the short ones, since `$simtime` begins with `$s`.
    fn replace(&self, token: &str, text: impl Fn() -> String) -> Self {
        self.long_token(token).map_or_else(|| self.clone(), |token| Self(self.0.replacen(token, &text(), 1)))
    }

    /// Replaces each of the [`SHORT_TOKENS`] by the `text` for its position among them and its number of digits.
    fn replace_fields(self, text: impl Fn(usize, usize) -> String) -> String {
        let tokens = SHORT_TOKENS.into_iter().zip([4, 2, 2, 2, 2, 2]).enumerate();
        tokens.fold(self.0, |name, (field, (token, width))| name.replacen(token, &text(field, width), 1))
    }

    /// The name with the whole time added, before the ending `.nc` if it has that.
    pub(crate) fn expand_and_stamp(&self, calendar: Calendar, time: Instant) -> PathBuf {
        let name = self.expand(calendar, time).display().to_string();
        let (stem, ending) = name.split_at(name.strip_suffix(".nc").unwrap_or(&name).len());
        let stamp = Self("$Y-$M-$D_$h.$m.$s".into()).expand(calendar, time);
        format!("{stem}.{}{ending}", stamp.display()).into()
    }

    /// Whether this is the name at some model time before the year 10000.
    pub fn matches(&self, path: &Path) -> bool {
        // A name holds no null, so that can stand for any digit.
        let sim_time = || "####-##-##_##:##:##".replace('#', "\0");
        let pattern = self.replace("$simtime", sim_time).replace_fields(|_, width| "\0".repeat(width));
        let name = path.as_os_str().as_encoded_bytes();
        name.len() == pattern.len() && pattern.bytes().zip(name).all(|(a, &b)| a == b || a == 0 && b.is_ascii_digit())
    }

    pub fn has_time(&self) -> bool {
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

    #[test]
    fn a_variable_of_the_shell_is_no_token() {
        let unknown = |text: &str| Template(text.into()).unknown_token().map(str::to_owned);
        for name in ["$scratch", "$HOME", "$MEMBER", "${SCRATCH}", "$(date)", "$y", "$Year"] {
            assert_eq!(unknown(&format!("out/{name}/h.$Y.nc")).as_deref(), Some(name));
        }
        for sound in ["$Y$M$DT$hh$mm$ss.nc", "h_$Y_mean", "$simtime.$WALLTIME", "cost$", "$1"] {
            assert_eq!(unknown(sound), None);
        }
    }
}
