//! Angles held as sine and cosine, so that kernels need no trigonometry: a device's may be 4 ulp off.

use crate::grid::Elements;
use exec_space::{At, Flat, Param, Real, Result, Space, device};

/// An angle for each element.
pub struct Angles<L> {
    sine: Flat<L>,
    cosine: Flat<L>,
}

/// An angle that changes with time.
#[derive(Clone, Copy)]
pub struct Turn {
    sine: Param,
    cosine: Param,
}

impl Turn {
    pub fn new(angle: f64) -> Self {
        let (sine, cosine) = libm::sincos(angle);
        Self { sine: Param(sine), cosine: Param(cosine) }
    }
}

impl<L: Copy + Sync> Angles<L> {
    /// `angle` takes an element's index in the mesh.
    pub fn new(space: &Space, on: &Elements<L>, angle: impl Fn(usize) -> f64 + Sync) -> Result<Self> {
        Ok(Self {
            sine: on.flat(space, "sine", |index| libm::sin(angle(index)))?,
            cosine: on.flat(space, "cosine", |index| libm::cos(angle(index)))?,
        })
    }
}

#[device]
impl<L> Angles<L> {
    /// The sine and the cosine.
    pub fn at(&self, point: At<L>) -> [Real; 2] {
        [self.sine.at(point), self.cosine.at(point)]
    }

    /// The sine and the cosine of the angle less `turn`.
    pub fn less(&self, turn: Turn, point: At<L>) -> [Real; 2] {
        let [sine, cosine] = self.at(point);
        [sine * turn.cosine - cosine * turn.sine, cosine * turn.cosine + sine * turn.sine]
    }

    /// The component of a vector in the direction of the angle.
    pub fn component(&self, eastward: Real, northward: Real, point: At<L>) -> Real {
        let [sine, cosine] = self.at(point);
        cosine * eastward + sine * northward
    }
}
