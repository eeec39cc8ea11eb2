//! What a model refuses to start from. Each refusal names the variable or the key, and the place.

use crate::support::case::Case;
use exec_space::{Precision, Space};
use ndarray::{Array1, Array2};
use omega_mesh::generate;
use omega_physics::{FILL, Input, Manufactured, Model, Order, Restoring, SALINITY, Settings, TEMPERATURE};

const WAVE: Manufactured = Manufactured { wavelength_x: 1e6, wavelength_y: 1e6, amplitude: 1.0 };

/// A sound case, once spoilt, must be refused in a message that starts with `subject` and holds `detail`.
#[track_caller]
fn assert_refused(subject: &str, detail: &str, spoil: impl FnOnce(&mut Input, &mut Settings)) {
    let mut case = Case::at_rest(generate::hexagons(4, 4, 1e4).unwrap(), 3, 10.0);
    case.add_tracer(TEMPERATURE, Array2::from_elem((16, 3), 10.0));
    case.add_tracer(SALINITY, Array2::from_elem((16, 3), 35.0));
    case.input.state.tracers[1].restoring_target = Some(Array1::ones(16));
    case.input.forcing = omega_physics::Forcing::of_wind([Array1::zeros(16), Array1::zeros(16)]);
    case.settings = Settings::default();
    case.settings.momentum.wind.is_on = true;
    case.settings.sources.restoring = Some(Restoring { tracers: vec![SALINITY.into()], piston_velocity: 1e-5 });
    case.model(Space::serial(Precision::F64));

    spoil(&mut case.input, &mut case.settings);
    let refusal = Model::new(Space::serial(Precision::F64), &case.input, &case.settings).err();
    let message = refusal.unwrap_or_else(|| panic!("{subject} was accepted")).to_string();
    assert!(message.starts_with(&format!("{subject}: ")) && message.contains(detail), "{message}");
}

#[test]
fn wet_points_without_a_number() {
    for bad in [f64::NAN, f64::INFINITY, FILL] {
        assert_refused("PseudoThickness", "cell 6, layer 3", |input, _| input.state.thickness[[5, 2]] = bad);
        assert_refused("NormalVelocity", "edge 41, layer 1", |input, _| input.state.velocity[[40, 0]] = bad);
        assert_refused(SALINITY, "cell 1, layer 2", |input, _| input.state.tracers[1].values[[0, 1]] = bad);
        assert_refused("RefPseudoThickness", "cell 2, layer 1", |input, _| {
            input.vertical.reference_thickness[[1, 0]] = bad
        });
        assert_refused("SurfacePressure", "cell 4", |input, _| input.state.surface_pressure[3] = bad);
        assert_refused("BottomGeomDepth", "cell 4", |input, _| input.vertical.bottom_depth[3] = bad);
        assert_refused("VertCoordMovementWeights", "layer 2", |input, _| input.vertical.movement_weights[1] = bad);
        for name in ["SfcStressZonal", "SfcStressMeridional"] {
            assert_refused(name, "cell 9", |input, _| input.forcing.fields.get_mut(name).unwrap()[8] = bad);
        }
        assert_refused("TracersMonthlySurfClimoCell", "cell 9", |input, _| {
            input.state.tracers[1].restoring_target.as_mut().unwrap()[8] = bad;
        });
    }
    assert_refused(TEMPERATURE, "a fill value", |input, _| input.state.tracers[0].values.fill(FILL));
}

#[test]
fn values_of_the_wrong_sign() {
    assert_refused("PseudoThickness", "positive", |input, _| input.state.thickness[[5, 2]] = 0.0);
    assert_refused("BottomGeomDepth", "positive", |input, _| input.vertical.bottom_depth[3] = -30.0);
    assert_refused("RefPseudoThickness", "at least 0", |input, _| input.vertical.reference_thickness[[1, 0]] = -1.0);
    assert_refused("VertCoordMovementWeights", "at least 0", |input, _| input.vertical.movement_weights[1] = -1.0);
}

#[test]
fn arrays_of_the_wrong_shape() {
    assert_refused("PseudoThickness", "[16, 3]", |input, _| input.state.thickness = Array2::ones((16, 2)));
    assert_refused("NormalVelocity", "[48, 3]", |input, _| input.state.velocity = Array2::ones((16, 3)));
    assert_refused("SurfacePressure", "[16]", |input, _| input.state.surface_pressure = Array1::ones(15));
    assert_refused("VertCoordMovementWeights", "[3]", |input, _| input.vertical.movement_weights = Array1::ones(4));
    assert_refused("MaxLayerCell", "[16]", |input, _| input.vertical.wet.truncate(15));
    assert_refused("RefPseudoThickness", "no layer", |input, _| {
        input.vertical.reference_thickness = Array2::ones((16, 0))
    });
}

#[test]
fn columns_that_cannot_be() {
    assert_refused("MaxLayerCell", "cell 8 holds 4", |input, _| input.vertical.wet[7] = 0..4);
    assert_refused("VertCoordMovementWeights", "cell 8", |input, _| {
        (input.vertical.wet[7], input.vertical.movement_weights[2]) = (2..3, 0.0);
    });
}

#[test]
fn terms_without_their_input() {
    assert_refused("Eos.EosType", SALINITY, |input, _| input.state.tracers.truncate(1));
    assert_refused("SfcStressZonal", "not given", |input, _| input.forcing.fields.clear());
    assert_refused("Rain", "no forcing of this name", |input, _| {
        _ = input.forcing.fields.insert("Rain", Array1::zeros(16))
    });
    assert_refused("TracersMonthlySurfClimoCell", SALINITY, |input, _| input.state.tracers[1].restoring_target = None);
    assert_refused("Tracers", "two", |input, _| input.state.tracers.push(input.state.tracers[0].clone()));
    for (names, detail) in [(vec![], "empty"), (vec!["Dye".into()], "Dye")] {
        assert_refused("SurfaceRestoring.TracersToRestore", detail, |_, settings| {
            settings.sources.restoring.as_mut().unwrap().tracers = names;
        });
    }
    assert_refused("xCell", "row", |input, settings| {
        input.mesh.cells.points.x[2] = f64::NAN;
        settings.momentum.manufactured = Some(WAVE);
    });
}

#[test]
fn settings_out_of_range() {
    for step in [0.0, -1.0, f64::NAN] {
        assert_refused("TimeIntegration.TimeStep", "positive", |_, settings| settings.time_step = step);
    }
    assert_refused("Tendencies.BottomDragTendency.Mode", "VelVertMix", |_, settings| {
        settings.columns.mixing.velocity = false
    });
    for (path, value, detail) in [
        ("VertMix.Shear.RiCrit", "0", "above 0"),
        ("VertMix.Shear.Exponent", "-1", "0 or more"),
        ("VertMix.Shear.RiSmoothLoops", "1000", "from 0 to 100"),
        ("ManufacturedSolution.WavelengthX", "0", "above 0"),
        ("ManufacturedSolution.WavelengthY", "-1", "above 0"),
    ] {
        let key = Settings::keys().into_iter().find(|key| key.path() == path).unwrap();
        assert!(key.check(&omega_keys::Written::Text(value)).unwrap_err().contains(detail), "{path}");
    }
}

#[test]
fn high_order_advection_with_too_few_neighbours() {
    assert_refused("Advection.HorzTracerFluxOrder", "the 4 of cell 1", |input, settings| {
        let neighbours = &mut input.mesh.cells.neighbours;
        *neighbours = neighbours.rows().map(|row| row[..4].to_vec()).collect();
        settings.tracers.horizontal_order = Order::Third;
    });
}
