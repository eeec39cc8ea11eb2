//! Writes configs as YAML, and the manual's tables of their keys.

use crate::defaults::default_document;
use crate::document::{Document, ROOT, STREAMS, TRACERS};
use crate::sections::all_keys;
use crate::stream_keys::STREAM_KEYS;
use crate::yaml::{Node, Value, scalar};
use omega_keys::AnyKey;

/// Every key with its value in `document` or its default. `annotated` adds help, and the keys without a value.
pub fn yaml(document: &Document, annotated: bool) -> String {
    let mut text = format!("{ROOT}:\n");
    let mut open: Vec<&str> = Vec::new();
    for key in all_keys() {
        let value = document.root.at(key.path()).map(Node::to_string).or(key.default().map(str::to_owned));
        let mut sections: Vec<&str> = key.path().split('.').collect();
        let name = sections.pop().unwrap_or_default();
        // A config's tracer groups have names and an order of their own.
        if let ([TRACERS], Some(groups @ Node { value: Value::Map(_), .. })) =
            (&sections[..], document.root.child(TRACERS))
        {
            if open != sections {
                nested(&mut text, TRACERS, groups, 1);
                open = sections;
            }
            continue;
        }
        if value.is_none() && !annotated {
            continue;
        }
        let mark = if value.is_some() { "" } else { "# " };
        let shared = open.iter().zip(&sections).take_while(|(a, b)| a == b).count();
        for (depth, section) in sections.iter().enumerate().skip(shared) {
            text += &format!("{}{mark}{section}:\n", indent(depth + 1));
        }
        let line = format!("{}{mark}{name}: {}", indent(sections.len() + 1), value.unwrap_or_default());
        text += &if annotated { format!("{line:44} # {}\n", key.help()) } else { line + "\n" };
        open = sections;
    }
    nested(&mut text, STREAMS, document.root.child(STREAMS).unwrap_or(&Node::EMPTY), 1);
    text
}

fn indent(depth: usize) -> String {
    "  ".repeat(depth)
}

pub fn nested(text: &mut String, name: &str, node: &Node, depth: usize) {
    let value = if node.entries().is_empty() { format!(" {node}") } else { String::new() };
    *text += &format!("{}{}:{value}\n", indent(depth), scalar(name));
    node.entries().iter().for_each(|(name, child)| nested(text, name, child, depth + 1));
}

/// Writes a valid `Section.Key=value` into a config's `text`, whose comments stay. The text has each key on a line of its
/// own, indented by two blanks for each level.
pub fn with_setting(text: &str, setting: &str) -> String {
    let (path, value) = setting.split_once('=').unwrap_or_default();
    let value = Node::of_setting(value).unwrap_or(Node::EMPTY);
    let mut names = Vec::from_iter(path.trim().split('.'));
    if !names[0].eq_ignore_ascii_case(ROOT) {
        names.insert(0, ROOT);
    }
    let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
    // The lines of the section that has been reached.
    let (mut start, mut end) = (0, lines.len());
    for (depth, name) in names.iter().enumerate() {
        let (indent, label) = (indent(depth), format!("{}:", scalar(name)));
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
            nested(&mut written, name, &value, depth);
            let written = match comment {
                "" => written.trim_end().to_owned(),
                comment => written.replacen('\n', &format!("    {comment}\n"), 1).trim_end().to_owned(),
            };
            lines.splice(line..end, [written]);
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

/// `configs/Default.yml`: every key with its default and its line of help.
pub fn default_yaml() -> crate::Result<String> {
    Ok(yaml(&default_document(), true))
}

/// The manual's tables of keys, one for each section.
pub fn key_tables() -> String {
    let section = |key: &dyn AnyKey| key.path().split('.').next().unwrap_or_default();
    let keys = Vec::from_iter(all_keys());
    let sections = keys.chunk_by(|a, b| section(*a) == section(*b)).map(|keys| table(section(keys[0]), keys));
    sections.chain([table(&format!("{STREAMS}.*Name*"), STREAM_KEYS)]).collect()
}

fn table(title: &str, keys: &[&dyn AnyKey]) -> String {
    let rows = keys.iter().map(|key| {
        let name = key.path().split_once('.').map_or(key.path(), |(_, name)| name);
        let default = key.default().map(|default| format!("`{default}`")).unwrap_or_default();
        format!("| `{name}` | {default} | {} | {} |\n", key.allowed(), key.help().replace('$', "\\$"))
    });
    format!("\n## {title}\n\n| Key | Default | Allowed | Meaning |\n|---|---|---|---|\n{}", String::from_iter(rows))
}
