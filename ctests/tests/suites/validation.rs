//! The check after each step, and what it says of a value that it finds.

use crate::support::case::Case;
use crate::support::spaces::{device, threads};
use exec_space::{Precision, Space};
use ndarray::Array2;
use omega_mesh::{Id, generate};
use omega_physics::{Error, GRAVITY, Restoring, SALINITY, TEMPERATURE, Violation};

/// Its number in the file is not its position in the mesh.
const CELL: usize = 17;
const GLOBAL_CELL: usize = 36 - CELL;

/// Three layers in which nothing happens.
fn calm() -> Case {
    let mut case = Case::at_rest(generate::hexagons(6, 6, 1e3).unwrap(), 3, 10.0);
    case.input.mesh.cells.points.global = (0..36).rev().map(Id::new).collect();
    for (name, value) in [(TEMPERATURE, 10.0), (SALINITY, 35.0), ("Age", 1e6), ("Dye", -1e6)] {
        case.add_tracer(name, Array2::from_elem((36, 3), value));
    }
    case
}

/// The warnings of some steps, and the finding that stopped them.
fn findings(case: &Case, steps: usize, on_device: bool) -> (Vec<Violation>, Option<Violation>) {
    let run = |space: Space| {
        let (mut model, mut warnings) = (case.model(space), Vec::new());
        for step in 0..steps {
            match model.step(step as f64 * case.settings.time_step) {
                Ok(found) => warnings.extend(found),
                Err(Error::State(violation)) => return (warnings, Some(violation)),
                Err(other) => panic!("{other}"),
            }
        }
        (warnings, None)
    };
    let expected = run(threads(Precision::F64));
    for space in [Space::serial(Precision::F64)].into_iter().chain(on_device.then(|| device(Precision::F64))) {
        // As text, in which NaN equals NaN.
        assert_eq!(format!("{:?}", run(space)), format!("{expected:?}"));
    }
    expected
}

#[test]
fn the_bounds_themselves_pass() {
    let mut case = calm();
    let state = &mut case.input.state;
    (state.thickness[[0, 0]], state.thickness[[1, 2]]) = (1e-10, 1000.0);
    (state.tracers[0].values[[2, 0]], state.tracers[0].values[[3, 1]]) = (-10.0, 50.0);
    (state.tracers[1].values[[4, 2]], state.tracers[1].values[[5, 1]]) = (-2.0, 60.0);
    assert_eq!(findings(&case, 2, false), (Vec::new(), None));
}

#[test]
fn an_outlier_warns_once_or_stops_the_run() {
    let fields = ["PseudoThickness", TEMPERATURE, SALINITY];
    for (position, value) in [(0, 1e-11), (0, 1000.5), (1, -10.5), (1, 50.5), (2, -2.5), (2, 60.5)] {
        let mut case = calm();
        let state = &mut case.input.state;
        let values = if position == 0 { &mut state.thickness } else { &mut state.tracers[position - 1].values };
        values[[CELL, 1]] = value;
        let field = fields[position].into();
        let expected = Violation { field, value, cell: GLOBAL_CELL, layer: 2, step: 1, broken: false, rank: 0 };
        assert_eq!(findings(&case, 3, value == 60.5), (vec![expected.clone()], None));
        case.settings.validation.abort_on_out_of_range = true;
        assert_eq!(findings(&case, 3, false), (Vec::new(), Some(expected)));
    }
}

#[test]
fn the_worst_outlier_is_named() {
    let mut case = calm();
    let temperature = &mut case.input.state.tracers[0].values;
    (temperature[[0, 0]], temperature[[CELL, 1]], temperature[[35, 2]]) = (51.0, -13.0, 52.0);
    let Violation { value, cell, layer, .. } = findings(&case, 1, false).0[0];
    assert_eq!((value, cell, layer), (-13.0, GLOBAL_CELL, 2));
}

/// On regular hexagons K = Σ u²/6.
#[test]
fn kinetic_energy_is_that_of_the_final_velocity() {
    let mut case = calm();
    for edge in &case.input.mesh.cells.edges[CELL] {
        case.input.state.velocity[[edge.index(), 2]] = 4.0;
    }
    let (warnings, stop) = findings(&case, 1, false);
    let ([Violation { field, value, cell, layer, .. }], None) = (&warnings[..], stop) else { panic!("{warnings:?}") };
    assert_eq!((field.as_str(), *cell, *layer), ("KineticEnergyCell", GLOBAL_CELL, 3));
    assert!((value - 16.0).abs() < 1e-13);
}

/// Restoring that is far too strong multiplies one value's distance from its target, −10⁶, by −9 in each step. In the
/// fourth it passes a thousand times the largest value of the start.
fn exploding() -> Case {
    let mut case = calm();
    case.input.vertical.wet[CELL] = 1..3;
    let dye = &mut case.input.state.tracers[3];
    dye.restoring_target = Some(dye.values.column(0).into_owned());
    dye.values[[CELL, 1]] = 0.0;
    case.settings.time_step = 10.0;
    case.settings.sources.restoring = Some(Restoring { tracers: vec!["Dye".into()], piston_velocity: 10.0 });
    case
}

#[test]
fn the_message_names_field_cell_layer_and_step() {
    let (warnings, stop) = findings(&exploding(), 10, true);
    assert_eq!(warnings, []);
    assert_eq!(stop.unwrap().to_string(), format!("Dye is 6560000000.0 at cell {GLOBAL_CELL}, layer 2, after step 4"));
}

#[test]
fn a_broken_value_may_be_let_pass() {
    let mut case = exploding();
    case.settings.validation.abort_on_nan = false;
    let (warnings, stop) = findings(&case, 10, false);
    assert!(matches!((&warnings[..], stop), ([Violation { broken: true, step: 4, .. }], None)), "{warnings:?}");
}

#[test]
fn a_cell_that_runs_dry_stops_the_run() {
    let mut case = calm();
    case.settings.thickness.horizontal_advection = true;
    let mesh = &case.input.mesh;
    for &edge in &mesh.cells.edges[CELL] {
        case.input.state.velocity[[edge.index(), 0]] = mesh.edges.outward_sign(Id::new(CELL), edge);
    }
    case.input.state.tracers.clear();
    let mut model = case.model(threads(Precision::F64));
    let Err(Error::State(violation)) = model.step(0.0) else { panic!("the step passed") };
    let numbers = model.courant_numbers(&case.input, &violation).unwrap().unwrap();
    // u Δt/d; the two layers below make up their share of the loss of 4 u Δt/d; and √(gH) Δt/d.
    let expected = [0.6, 2.4 * 2.0 / 3.0, (GRAVITY * 30.0).sqrt() * 0.6];
    let found = [numbers.horizontal, numbers.vertical, numbers.gravity_wave];
    assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-12), "{numbers:?}");

    let Violation { field, value, cell, layer, step, broken, .. } = violation;
    assert_eq!((field.as_str(), cell, layer, step, broken), ("PseudoThickness", GLOBAL_CELL, 1, 1, true));
    // h (1 − 4 u Δt / d)
    assert!((value + 14.0).abs() < 1e-12);
}

#[test]
fn a_quantity_that_the_model_lacks_is_an_error() {
    use omega_physics::{Quantity::*, Statistic};
    let mut model = calm().model(Space::serial(Precision::F64));
    for quantity in
        [Tracer(4), Tracer(99), Del2TracerCell(4), VertFlux(4), LowOrderVertFlux(4), TracerTend(4), Stored(0, 0)]
    {
        let is_refused = |error: Option<Error>| matches!(error, Some(Error::NoQuantity { tracers: 4, .. }));
        assert!(is_refused(model.read(&[quantity], 0.0).err()));
        assert!(is_refused(model.statistics(&[(quantity, Statistic::Mean)], 0.0).err()));
        assert!(is_refused(model.start_sum(quantity, &[]).err()));
    }
    // No quantity needs its term to be on.
    let of_the_split_stepper = [NormalBarotropicVelocity, NormalBaroclinicVelocity, BarotropicPressureAnomaly];
    model.read(&[&crate::support::rugged::QUANTITIES[..], &of_the_split_stepper].concat(), 0.0).unwrap();
}
