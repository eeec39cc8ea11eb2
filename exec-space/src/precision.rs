//! The width of a space's reals.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    F32,
    F64,
}

impl Precision {
    pub fn bytes(self) -> usize {
        if self == Self::F32 { 4 } else { 8 }
    }
}
