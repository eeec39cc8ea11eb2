//! The disk cache of programs, shared by processes.

use crate::{Node, child};
use exec_space::*;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::SystemTime;

#[kernel]
fn constant(n: At<Node>, out: &mut Field<Node>, value: f64) {
    out.set(n, value.into());
}

#[test]
#[ignore = "run by the tests below"]
fn build_two_programs() {
    let mut space = Space::opencl(Precision::F64, DeviceChoice::Any).unwrap();
    let nodes = space.domain("nodes", 1, vec![0..1; 3]).unwrap();
    let out = space.field("out", &nodes).unwrap();
    for value in [2.0, 3.0] {
        space.parallel_for(&nodes, constant(&out, value)).unwrap();
        assert_eq!(space.mirror(&out).unwrap().sum(), 3.0 * value);
    }
}

/// Starts that many processes at once in the folder `home`, each of which must get the right answers.
fn run(processes: usize, home: &Path, setting: &str) {
    let mut command = child("cache::build_two_programs");
    command.current_dir(home).env("EXEC_SPACE_CACHE", setting).stdout(Stdio::piped());
    let started: Vec<_> = (0..processes).map(|_| command.spawn().unwrap()).collect();
    for process in started {
        let printed = String::from_utf8(process.wait_with_output().unwrap().stdout).unwrap();
        assert!(printed.contains("ok. 1 passed"), "{printed}");
    }
}

/// Each file with its inode, which changes when an entry is written again.
fn files(folder: &Path) -> Vec<(PathBuf, u64)> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap());
    let mut files: Vec<_> = entries.map(|entry| (entry.path(), entry.metadata().unwrap().ino())).collect();
    files.sort();
    files
}

#[test]
fn twelve_processes_fill_one_cache_and_bad_entries_are_rebuilt() {
    let home = tempfile::tempdir().unwrap();
    let (home, folder) = (home.path(), &home.path().join("programs"));
    run(12, home, "programs");
    let filled = files(folder);
    assert_eq!(filled.len(), 2, "{filled:?}");
    run(2, home, "programs");
    assert_eq!(files(folder), filled);

    let (sound, foreign) = (fs::read(&filled[0].0).unwrap(), fs::read(&filled[1].0).unwrap());
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for bad in [&flipped, &sound[..sound.len() - 1], &[], &foreign] {
        fs::write(&filled[0].0, bad).unwrap();
        run(1, home, "programs");
        assert_ne!(fs::read(&filled[0].0).unwrap(), bad);
        assert_eq!(files(folder)[1..], filled[1..]);
    }
}

#[test]
fn a_cache_that_is_off_or_cannot_be_written_costs_only_time() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("file"), "").unwrap();
    run(1, home.path(), "off");
    run(1, home.path(), "file/programs");
    assert_eq!(files(home.path()).len(), 1);
}

#[test]
fn a_full_cache_drops_its_oldest_entries_and_no_other_file() {
    let home = tempfile::tempdir().unwrap();
    let names = ["notes.txt", "old.exec-space", "recent.exec-space"];
    for (hours, name) in (0..).zip(names) {
        let file = File::create(home.path().join(name)).unwrap();
        file.set_len(200 << 20).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(3600 * hours)).unwrap();
    }
    run(1, home.path(), ".");
    assert_eq!(names.map(|name| home.path().join(name).exists()), [true, false, true]);
}
