//! Settings from the command line, written into a config's text so that its comments stay.

use crate::yaml::{Node, scalar};

/// `text` has each key on a line of its own, indented by two blanks for each level. `setting` is a valid
/// `Section.Key=value`.
pub fn with_setting(text: &str, setting: &str) -> String {
    let (path, value) = setting.split_once('=').unwrap_or_default();
    let value = Node::of_setting(value).unwrap_or(Node::EMPTY);
    let mut names = Vec::from_iter(path.trim().split('.'));
    if !names[0].eq_ignore_ascii_case(crate::document::ROOT) {
        names.insert(0, crate::document::ROOT);
    }
    let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
    // The lines of the section that has been reached.
    let (mut start, mut end) = (0, lines.len());
    for (depth, name) in names.iter().enumerate() {
        let (indent, label) = ("  ".repeat(depth), format!("{}:", scalar(name)));
        let opening = format!("{indent}{label}").to_lowercase();
        let line = (start..end).find(|&line| lines[line].to_lowercase().starts_with(&opening)).unwrap_or_else(|| {
            lines.insert(end, format!("{indent}{label}"));
            end += 1;
            end - 1
        });
        start = line + 1;
        end = (start..end).find(|&line| !lines[line].starts_with(&format!("{indent} "))).unwrap_or(end);
        if depth + 1 == names.len() {
            let comment = lines[line].find("  #").map_or("", |at| lines[line][at..].trim_start());
            let mut written = String::new();
            crate::render::nested(&mut written, name, &value, depth);
            let written = match comment {
                "" => written.trim_end().to_owned(),
                comment => written.replacen('\n', &format!("    {comment}\n"), 1).trim_end().to_owned(),
            };
            lines.splice(line..end, [written]);
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}
