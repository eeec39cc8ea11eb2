//! The execution spaces, and the demand that they agree in every bit.

use exec_space::{DeviceChoice, Precision, Space};
use ndarray::Array2;

pub fn threads(precision: Precision) -> Space {
    Space::threads(precision, 2.try_into().ok()).unwrap()
}

/// A device that is missing fails the test.
pub fn device(precision: Precision) -> Space {
    let name = std::env::var("OMEGA_TEST_DEVICE").unwrap_or_else(|_| "opencl".into());
    let choice = match (name.as_str(), name.strip_prefix("opencl:").map(str::parse)) {
        ("cpu", _) => return Space::threads(precision, None).unwrap(),
        ("gpu", _) => DeviceChoice::Gpu,
        ("opencl", _) => DeviceChoice::Any,
        (_, Some(Ok(index))) => DeviceChoice::Index(index),
        _ => panic!("OMEGA_TEST_DEVICE is {name:?}, but must be cpu, gpu, opencl or opencl:N"),
    };
    Space::opencl(precision, choice).unwrap_or_else(|error| panic!("OMEGA_TEST_DEVICE={name}: {error}"))
}

/// The spaces that are compared with threads. A device takes long to build its programs, so a test that
/// launches the same kernels on several meshes uses it for one of them.
#[derive(Clone, Copy, PartialEq)]
pub enum On {
    /// The serial space.
    Host,
    /// The device, for work that is too long for the serial space.
    Device,
    All,
}

impl On {
    pub fn all_if(condition: bool) -> Self {
        if condition { Self::All } else { Self::Host }
    }

    /// What `compute` gives on threads, having given the same bits on the other spaces.
    pub fn agree<T: AsRef<[Array2<f64>]>>(self, precision: Precision, compute: impl Fn(Space) -> T) -> T {
        let expected = compute(threads(precision));
        let serial = (self != Self::Device).then(|| Space::serial(precision));
        for space in serial.into_iter().chain((self != Self::Host).then(|| device(precision))) {
            assert_same_bits(&space.name(), compute(space).as_ref(), expected.as_ref());
        }
        expected
    }
}

#[track_caller]
pub fn assert_same_bits(what: &str, found: &[Array2<f64>], expected: &[Array2<f64>]) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (field, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert_eq!(found.dim(), expected.dim(), "{what}: field {field}");
        for ((point, found), expected) in found.indexed_iter().zip(expected) {
            assert!(
                found.to_bits() == expected.to_bits(),
                "{what}: field {field}, {point:?}: {found:e}, not {expected:e}"
            );
        }
    }
}
