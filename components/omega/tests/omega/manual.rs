//! Keeps the generated files current. `OMEGA_UPDATE_DOCS=1 cargo test -p omega-ocean manual` rewrites them.

use omega::config::{default_yaml, field_tables, key_tables};
use std::{env, fs, path::Path};

/// What follows the line with `marker` must be `generated`.
fn keep_current(file: &str, marker: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file);
    let text = fs::read_to_string(&path).unwrap();
    let marker = text.find(marker).expect("the file marks its generated part");
    let (written, found) = text.split_at(marker + text[marker..].find('\n').unwrap() + 1);
    if env::var_os("OMEGA_UPDATE_DOCS").is_some() {
        fs::write(&path, format!("{written}{generated}")).unwrap();
    } else {
        assert!(found == generated, "{file} is out of date; run this test with OMEGA_UPDATE_DOCS=1");
    }
}

#[test]
fn the_default_config_follows_the_declarations() {
    keep_current("configs/Default.yml", "Generated from", &default_yaml().unwrap());
}

#[test]
fn the_page_of_keys_follows_the_declarations() {
    keep_current("docs/config.md", "<!-- Generated from", &key_tables());
}

#[test]
fn the_page_of_fields_follows_the_declarations() {
    keep_current("docs/fields.md", "<!-- Generated from", &field_tables().unwrap());
}
