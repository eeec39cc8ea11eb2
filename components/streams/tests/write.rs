//! Output files, as the NetCDF library reads them back.

mod common;

use common::{assert_appends_and_drops_later_records, values, write};
use omega_physics::FILL;
use omega_streams::{Encoding, Format, Precision};

#[test]
fn classic_files_append_and_drop_later_records() {
    assert_appends_and_drops_later_records(Format::Cdf1);
    assert_appends_and_drops_later_records(Format::Cdf5);
}

#[test]
fn a_tracer_that_is_left_out_keeps_its_place() {
    let (folder, encoding) =
        (tempfile::tempdir().unwrap(), Encoding { format: Format::Cdf5, precision: Precision::Double });
    let file = write(&folder.path().join("out.nc"), &["TracerTend", "Salinity"], encoding, 0..1);
    assert_eq!(values(&file, "TracerTend"), [[1.0; 16], [FILL; 16], [101.0; 16]].concat());
    assert_eq!(values(&file, "Salinity"), [101.0; 16]);
}

#[test]
fn header() {
    let (folder, encoding) =
        (tempfile::tempdir().unwrap(), Encoding { format: Format::Cdf5, precision: Precision::Single });
    let file = write(&folder.path().join("out.nc"), &["SshCell", "maxlayercell", "time", "DcEdge"], encoding, 0..1);
    let attribute =
        |attribute: netcdf::Attribute| format!("    {} = {:?}\n", attribute.name(), attribute.value().unwrap());
    let mut text =
        String::from_iter(file.dimensions().map(|dimension| format!("{} = {}\n", dimension.name(), dimension.len())));
    for variable in file.variables() {
        let dimensions = Vec::from_iter(variable.dimensions().iter().map(netcdf::Dimension::name));
        text += &format!("{:?} {}({})\n", variable.vartype(), variable.name(), dimensions.join(", "));
        text.extend(variable.attributes().map(attribute));
    }
    text += "global\n";
    text.extend(file.attributes().map(attribute));
    insta::assert_snapshot!(text);
}
