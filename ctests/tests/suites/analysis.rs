//! Statistics and running sums of every quantity, against the same arithmetic on the fields that are read.

use crate::support::case::Case;
use crate::support::compare::{assert_close, assert_field, largest};
use crate::support::random::Random;
use crate::support::rugged::{CASE, QUANTITIES, REPORT, field, stencils};
use crate::support::spaces::{On, threads};
use exec_space::Precision;
use ndarray::Array2;
use omega_mesh::generate;
use omega_physics::Quantity::{self, *};
use omega_physics::Statistic::{self, *};
use omega_physics::{FILL, REFERENCE_DENSITY};

const STATISTICS: [Statistic; 7] = [Min, Max, Mean, StdDev, AreaMean, VolumeMean, MassMean];

fn weighted_mean(points: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (weight, sum) = points.fold((0.0, 0.0), |(total, sum), (weight, value)| (total + weight, sum + weight * value));
    sum / weight
}

/// The [`STATISTICS`] of a field of [`REPORT`].
fn expected(quantity: Quantity) -> [f64; 7] {
    let (values, mesh, stencils) = (&REPORT[quantity], &CASE.input.mesh, stencils());
    let (on_edges, on_cells) = (values.nrows() == mesh.edges.points.count(), values.nrows() == mesh.cells.area.len());
    let counts = |(row, k): (usize, usize), value: f64| value != FILL && (!on_edges || stencils.open(row, k));
    let points = Vec::from_iter(values.indexed_iter().filter(|&(at, &value)| counts(at, value)).map(|point| *point.1));
    let mean = weighted_mean(points.iter().map(|&value| (1.0, value)));
    let deviation = weighted_mean(points.iter().map(|&value| (1.0, (value - mean).powi(2)))).sqrt();

    let (layers, h) = (CASE.input.vertical.layers(), field(PseudoThickness));
    let in_layer = |row: usize, k: usize| match values.ncols() {
        _ if on_cells && !stencils.wet(row, k) => FILL,
        1 => values[[row, 0]],
        columns if columns > layers => 0.5 * (values[[row, k]] + values[[row, k + 1]]),
        _ => values[[row, k]],
    };
    let area = |row: usize| match (on_cells, on_edges) {
        (true, _) => mesh.cells.area[row],
        (_, true) => stencils.share(row),
        _ => mesh.vertices.area[row],
    };
    let amount = |density: &dyn Fn(usize, usize) -> f64, row: usize, k: usize| match (on_cells, on_edges) {
        (true, _) => area(row) * density(row, k),
        (_, true) => area(row) * stencils.sides(row).map(|c| density(c, k)).iter().sum::<f64>(),
        _ => stencils.kites(row).filter(|kite| stencils.wet(kite.0, k)).map(|(c, kite)| kite * density(c, k)).sum(),
    };
    let weigh = |weight: &dyn Fn(usize, usize) -> f64| {
        let all = ndarray::indices((values.nrows(), layers)).into_iter();
        weighted_mean(
            all.filter(|&(row, k)| counts((row, k), in_layer(row, k)))
                .map(|(row, k)| (weight(row, k), in_layer(row, k))),
        )
    };
    [
        points.iter().copied().fold(f64::MAX, f64::min),
        points.iter().copied().fold(f64::MIN, f64::max),
        mean,
        deviation,
        weigh(&|row, k| if values.ncols() == 1 && k > stencils.column(row).start { 0.0 } else { area(row) }),
        weigh(&|row, k| amount(&|c, k| field(SpecVol)(c, k) * h(c, k), row, k)),
        weigh(&|row, k| amount(&h, row, k)),
    ]
}

fn statistics(case: &Case, (on, precision): (On, Precision), requests: &[(Quantity, Statistic)]) -> Vec<f64> {
    let [values] = on.agree(precision, |space| {
        let values = case.model(space).statistics(requests, 0.0).unwrap();
        [Array2::from_shape_vec((1, requests.len()), values).unwrap()]
    });
    values.into_iter().collect()
}

#[test]
fn every_statistic_of_every_quantity() {
    let requests = Vec::from_iter(QUANTITIES.iter().flat_map(|&quantity| STATISTICS.map(|it| (quantity, it))));
    let found = statistics(&CASE, (On::All, Precision::F64), &requests);
    for (&quantity, found) in QUANTITIES.iter().zip(found.chunks(STATISTICS.len())) {
        let expected = expected(quantity);
        assert_eq!(found[..2], expected[..2], "the extremes of {quantity:?}");
        for ((statistic, found), exact) in STATISTICS.iter().zip(found).zip(expected) {
            let is_close = (found - exact).abs() <= 1e-13 * largest(&expected);
            assert!(is_close, "{statistic:?} of {quantity:?} is {found:e}, not {exact:e}");
        }
    }
}

#[test]
fn mass_and_content_are_integrals() {
    let found = statistics(&CASE, (On::Host, Precision::F64), &[(PseudoThickness, Mass), (Tracer(1), Content)]);
    let wet = REPORT[PseudoThickness].indexed_iter().filter(|point| *point.1 != FILL);
    let masses = wet.map(|(at, h)| (REFERENCE_DENSITY * CASE.input.mesh.cells.area[at.0] * h, REPORT[Tracer(1)][at]));
    assert_close("the mass", found[0], masses.clone().map(|(mass, _)| mass).sum(), 1e-13);
    assert_close("the salt", found[1], masses.map(|(mass, salinity)| mass * salinity).sum(), 1e-13);
}

#[test]
fn a_small_deviation_from_a_large_mean_keeps_its_digits() {
    let mut case = Case::at_rest(generate::hexagons(4, 4, 1e3).unwrap(), 6, 1.0);
    let step = 0.5_f64.powi(30);
    case.add_tracer("Striped", Array2::from_shape_fn((16, 6), |(c, _)| 35.0 + if c % 2 == 0 { step } else { -step }));
    case.add_tracer("Uniform", Array2::from_elem((16, 6), 34.7));
    let requests = [(Tracer(0), StdDev), (Tracer(1), StdDev), (Tracer(1), Mean)];
    assert_eq!(statistics(&case, (On::Host, Precision::F64), &requests), [step, 0.0, 34.7]);
}

#[test]
fn a_running_sum_of_any_quantity_adds_the_fields_and_continues_from_its_terms() {
    let time = CASE.settings.time_step;
    let after_one_step = CASE.run(On::Host, 1, &QUANTITIES);
    let sums = On::All.agree(Precision::F64, |space| {
        let mut model = CASE.model(space);
        let sums = QUANTITIES.map(|it| (model.start_sum(it, std::slice::from_ref(&REPORT[it])).unwrap(), false));
        model.step(0.0).unwrap();
        model.add_to_sums(&sums, time).unwrap();
        model.read(&Vec::from_iter(sums.iter().flat_map(|(sum, _)| sum.terms())), time).unwrap()
    });
    for (&quantity, sum) in QUANTITIES.iter().zip(&sums) {
        assert_field(&format!("{quantity:?}"), sum, 0.0, |row, k| {
            let first = REPORT[quantity][[row, k]];
            if first == FILL { FILL } else { first + after_one_step[quantity][[row, k]] }
        });
    }
}

#[test]
fn a_long_sum_in_single_precision_keeps_its_digits() {
    let mut case = Case::at_rest(generate::hexagons(4, 4, 1e3).unwrap(), 2, 1.0);
    case.add_tracer("Salt", 35.0 + Random(1).field((16, 2)));
    let mut model = case.model(threads(Precision::F32));
    let sum = model.start_sum(Tracer(0), &[]).unwrap();
    (0..2000).for_each(|_| model.add_to_sums(&[(sum, false)], 0.0).unwrap());
    let fields = model.read(&Vec::from_iter(sum.terms().chain([Tracer(0)])), 0.0).unwrap();
    let mean = (&fields[0] + &fields[1]) / 2000.0;
    assert_field("the mean", &mean, f32::EPSILON.into(), |c, k| fields[2][[c, k]]);
}
