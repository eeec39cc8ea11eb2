//! Adds a record to a classic file, without the NetCDF library.
//!
//! The library would fill the record first, pass it through a buffer of 8 KiB that it reads before it writes, and count
//! it even after a failed write. Here a record is whole before the header counts it, so no failure can harm the file.

use super::layout::{Layout, RecordTime, Slab};
use super::record::Record;
use crate::classic::{self, Extent};
use crate::dimension::TIME_BOUNDS;
use crate::{Holding, SIMULATION_TIME};
use netcdf::types::{FloatType, NcVariableType};
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

/// About the values in one write, which stay in the cache from their check to their copy.
const PIECE: usize = 1 << 16;

pub(super) struct ClassicFile {
    bytes: File,
    extent: Extent,
}

impl ClassicFile {
    /// `None` if the file is NetCDF-4.
    pub fn open(path: &Path) -> io::Result<Option<Self>> {
        let bytes = File::options().read(true).write(true).open(path)?;
        Ok(classic::extent(&bytes)?.map(|extent| Self { bytes, extent }))
    }

    /// Writes the values after the records that the file counts, or else nothing. The root's part of [`Record::gather`].
    pub fn put(&self, record: &Record, layout: &Layout, holding: &Holding, time: RecordTime) -> io::Result<()> {
        let mut buffer = Vec::new();
        let written = record.gather(layout.fields, holding, |field, slab, values| {
            let ((_, axis, width), kind) = (Slab::axes(field, &layout.shape), layout.kind(field));
            let step = PIECE.div_ceil(width);
            for (first, values) in slab.rows.step_by(step).zip(values.chunks(step * width)) {
                record.check(field, first, width, values).map_err(io::Error::other)?;
                match kind {
                    NcVariableType::Float(FloatType::F64) => encode(values, &mut buffer, f64::to_be_bytes),
                    NcVariableType::Float(FloatType::F32) => encode(values, &mut buffer, |x| (x as f32).to_be_bytes()),
                    _ => encode(values, &mut buffer, |x| (x as i32).to_be_bytes()),
                }
                let row = slab.tracer.unwrap_or(0) * layout.shape.length(axis) + first;
                self.write(&field.name, row * width * kind.size(), &buffer)?;
            }
            Ok(())
        });
        let written = written.and_then(|()| {
            let bounds = time.bounds.map(|bounds| bounds.map(f64::to_be_bytes));
            bounds.iter().try_for_each(|bounds| self.write(TIME_BOUNDS, 0, bounds.as_flattened()))?;
            self.write("time", 0, &time.time.to_be_bytes())
        });
        written.inspect_err(|_| _ = self.bytes.set_len(self.extent.whole))
    }

    /// At an `offset` within a variable's part of the new record.
    fn write(&self, variable: &str, offset: usize, bytes: &[u8]) -> io::Result<()> {
        let Extent { records, record_size, begins, .. } = &self.extent;
        let begin = begins.get(variable).ok_or_else(|| io::Error::other(format!("it lacks {variable}")))?;
        self.bytes.write_all_at(bytes, begin + records * record_size + offset as u64)
    }

    /// Waits until the values are on the disk, so that the count cannot get there before them.
    pub fn sync(&self) -> io::Result<()> {
        self.bytes.sync_data()
    }

    /// Counts the record, and in the same write gives the file its `stamp`, which is as long as the last.
    pub fn count_record(self, stamp: &str) -> io::Result<()> {
        let Extent { records, count_width, attributes, .. } = &self.extent;
        let place = *attributes.get(SIMULATION_TIME).ok_or_else(|| io::Error::other("it lacks its time"))? as usize;
        let mut header = vec![0; place];
        self.bytes.read_exact_at(&mut header, 0)?;
        // The count follows four bytes that name the format.
        header[4..][..*count_width].copy_from_slice(&(records + 1).to_be_bytes()[8 - count_width..]);
        header.extend(stamp.as_bytes());
        self.bytes.write_all_at(&header, 0)
    }
}

fn encode<const N: usize>(values: &[f64], buffer: &mut Vec<u8>, bytes: impl Fn(f64) -> [u8; N]) {
    buffer.resize(values.len() * N, 0);
    buffer.as_chunks_mut().0.iter_mut().zip(values).for_each(|(place, &value)| *place = bytes(value));
}
