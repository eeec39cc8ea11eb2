//! The OpenCL C that a point kernel and a column kernel of the model become.

use crate::support::case::{Case, shallow_water};
use exec_space::{DeviceChoice, Precision, Space, Tuning};
use omega_mesh::generate;

#[test]
fn kernels_are_flat_and_hold_only_the_terms_that_are_on() {
    // A fixed layout, so that the text does not depend on the device.
    let mut space = Space::opencl(Precision::F64, DeviceChoice::Any).expect("this test needs an OpenCL device");
    space.tune(Tuning { lanes: 1, group: 32, columns: 4 }).unwrap();
    let mut case = Case::at_rest(generate::icosahedral(1, 120e3).unwrap(), 4, 10.0);
    case.settings.momentum.pressure_gradient = shallow_water().momentum.pressure_gradient;
    let mut model = case.model(space);
    model.step(0.0).unwrap();
    for kernel in ["diagnose_columns", "advance_velocity"] {
        insta::assert_snapshot!(kernel, model.space().source(kernel).unwrap());
    }
}
