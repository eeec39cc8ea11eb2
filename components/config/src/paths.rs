//! The kinds of value that name a file.

use crate::kinds::{Kind, Text};
use omega_streams::Template;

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
