//! NetCDF's formats, and what the NetCDF library does not offer for them.

pub mod classic;
pub mod hdf5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    pub format: Format,
    pub precision: Precision,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    Cdf1,
    #[default]
    Cdf5,
    NetCdf4,
    /// NetCDF-4 with shuffle and deflate.
    Compressed,
}

/// The precision of real fields in a file. `time` is always double.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    Single,
    #[default]
    Double,
}
