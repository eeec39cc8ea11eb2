//! The formats that go through HDF5.

mod common;

use omega_streams::{Format, read_mesh, write_mesh};

#[test]
fn netcdf4_is_written_read_and_found_truncated() {
    let mesh = omega_mesh::generate::hexagons(4, 6, 1e3).unwrap();
    for format in [Format::NetCdf4, Format::Compressed] {
        common::assert_appends_and_drops_later_records(format);

        let file = tempfile::NamedTempFile::new().unwrap();
        write_mesh(file.path(), &mesh, format).unwrap();
        assert!(read_mesh(file.path()).unwrap() == mesh);
        let bytes = std::fs::read(file.path()).unwrap();
        std::fs::write(file.path(), &bytes[..bytes.len() - 100]).unwrap();
        assert!(read_mesh(file.path()).unwrap_err().problem.contains("truncated"));
    }
}
