//! Pressure, height and the p* target in single precision.

use crate::support::compare::{assert_field, largest};
use crate::support::rugged::{CASE, LAYERS, field};
use crate::support::spaces::On;
use exec_space::Precision;
use omega_physics::FILL;
use omega_physics::Quantity::{self, *};

const QUANTITIES: [Quantity; 6] =
    [PressureInterface, PressureMid, GeomZInterface, GeomZMid, PseudoThicknessTarget, SshCell];

#[test]
fn each_layer_adds_at_most_one_rounding() {
    let found = On::All.agree(Precision::F32, |space| CASE.advance(&mut CASE.model(space), 0, &QUANTITIES));
    for quantity in QUANTITIES {
        assert_field(
            &format!("{quantity:?}"),
            &found[quantity],
            LAYERS as f64 * f64::from(f32::EPSILON),
            field(quantity),
        );
        let values = || found[quantity].iter().filter(|&&value| value != FILL);
        assert!(largest(values()) > 0.0 && values().all(|&value| f64::from(value as f32) == value), "{quantity:?}");
    }
}
