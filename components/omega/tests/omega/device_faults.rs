//! A device that is too small, cannot build, lacks double precision or is lost. Each ends the job with exit status 3.

use crate::folder::{Folder, OMEGA, finish, stderr};
use std::process::Command;

/// Stands between the program and its driver: with `STATUS` every write fails, and without it no device has fp64.
const FAULTY_DRIVER: &str = r#"
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
enum { DOUBLE_FP_CONFIG = 0x1032, EXTENSIONS = 0x1030 };

int clEnqueueWriteBuffer(void) { return atoi(getenv("STATUS")); }

int clGetDeviceInfo(void *device, unsigned query, size_t size, void *value, size_t *length) {
    int (*real)(void *, unsigned, size_t, void *, size_t *) = dlsym(RTLD_NEXT, "clGetDeviceInfo");
    int status = real(device, query, size, value, length);
    if (!getenv("STATUS") && value && (query == DOUBLE_FP_CONFIG || query == EXTENSIONS)) memset(value, 0, size);
    return status;
}
"#;

/// `--device` for PoCL, whose variables these tests set, and how messages name it.
fn pocl() -> (String, String) {
    let is_pocl = |device: &exec_space::DeviceDescription| device.platform == "Portable Computing Language";
    let device = exec_space::devices().into_iter().find(is_pocl).expect("the tests need PoCL");
    (format!("opencl:{}", device.index), format!("{}, device {}", device.name, device.index))
}

/// What `omega run` and `omega check` both say, with the device's name left out.
fn failure(folder: &Folder, variables: &[(&str, &str)], settings: &[&str]) -> [String; 2] {
    let (choice, label) = pocl();
    [folder.omega(settings), folder.check(settings)].map(|mut command| {
        let output = finish(command.args(["--device", &choice]).envs(variables.iter().copied()), 3);
        assert!(!folder.path("history.nc").exists());
        stderr(&output).replace(&label, "DEVICE")
    })
}

#[test]
fn a_run_too_large_for_the_device_is_refused_with_the_ranks_that_would_fit() {
    let (folder, variables) = (Folder::new(), [("POCL_MEMORY_LIMIT", "1")]);
    let [message, foretold] = failure(&folder, &variables, &["Case={Name: layered, Size: 400}"]);
    assert_eq!(message.lines().next(), foretold.lines().next());
    let (start, advice) = message.lines().next().unwrap().split_once(" GB needed, 1.07 GB available; ").unwrap();
    let needed: f64 =
        start.strip_prefix("error: the run does not fit in the memory of DEVICE: ").unwrap().parse().unwrap();
    // The halo adds a tenth.
    let ranks = [1.0, 1.15]
        .map(|halo| format!("it would fit on {} ranks, each with such a device", (halo * needed / 1.074).ceil()));
    assert!(ranks.contains(&advice.to_owned()), "{message}");
}

#[test]
fn a_failed_build_shows_the_compilers_log() {
    for message in failure(&Folder::new(), &[("POCL_EXTRA_BUILD_FLAGS", "-Dglobal=nowhere")], &[]) {
        assert!(message.contains("error: OpenCL on DEVICE: the driver cannot build a kernel:\n"), "{message}");
        assert!(message.contains("nowhere"), "{message}");
    }
}

#[test]
fn a_fault_of_the_driver_is_put_in_words() {
    let folder = Folder::new();
    folder.write("faulty.c", FAULTY_DRIVER);
    let library = folder.path("faulty.so");
    finish(
        Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &folder.path("faulty.c")]).arg("-ldl"),
        0,
    );
    let preload = ("LD_PRELOAD", library.to_str().unwrap());
    let messages = ["-4", "-5", "-6", "-36", "-9999"].map(|status| {
        let [message, foretold] = failure(&folder, &[preload, ("STATUS", status)], &[]);
        assert_eq!(message, foretold);
        message
    });
    insta::assert_snapshot!(messages.concat());

    let message = stderr(&finish(folder.command(OMEGA).args(["run", "--device", "opencl"]).envs([preload]), 3));
    assert!(
        message.starts_with("error: there is no OpenCL device with double precision. Devices found: 0: "),
        "{message}"
    );
    assert!(message.contains(", no double precision)"), "{message}");
}
