//! The Richardson number, the mixing coefficients and the implicit solves.

use crate::support::case::{Case, Report, inert};
use crate::support::compare::{assert_close, assert_field};
use crate::support::rugged::{CASE, assert_quantity, field, stencils};
use crate::support::spaces::On;
use crate::support::stencils::Values;
use exec_space::{Precision, Real};
use ndarray::Array2;
use omega_mesh::generate;
use omega_physics::Quantity::*;
use omega_physics::{BottomDrag, Eos, FILL, REFERENCE_DENSITY, Settings, Shear};
use std::cell::Cell;
use std::f64::consts::PI;
use std::sync::LazyLock;

/// Ri where no shear can be measured.
const CALM: f64 = 100.0;

#[test]
fn shear_check_value() {
    let shear = Settings::default().columns.mixing.shear.unwrap();
    let part = |shear: Shear, richardson: f64| shear.coefficient(Real::<f64>::from(richardson)).to_f64();
    // To half a unit in the last digit.
    assert!((part(shear, 0.2) - 3.8727486e-3).abs() < 0.5e-10);
    assert_eq!([-1.0, 0.0, 0.7, CALM].map(|richardson| part(shear, richardson)), [0.005, 0.005, 0.0, 0.0]);
    let fractional = part(Shear { exponent: 2.3, ..shear }, 0.35);
    assert_close("a fractional power", fractional, 0.005 * 0.75_f64.powf(2.3), 1e-13);
}

#[test]
fn richardson_number_takes_edges_wet_in_both_layers() {
    let (grid, u) = (stencils(), field(NormalVelocity));
    let on_edge = |e, k: usize| {
        let jump = (u(e, k - 1) - u(e, k)).hypot(grid.tangential(u, e, k - 1) - grid.tangential(u, e, k));
        let distance = grid.mean(field(GeomZMid), e, k - 1) - grid.mean(field(GeomZMid), e, k);
        grid.mean(field(BruntVaisalaFreqSq), e, k).max(0.0) / ((jump / distance).powi(2) + 1e-12)
    };
    assert_quantity(GradRichNum, |c, k| {
        if grid.column(c).len() == 1 {
            return CALM;
        }
        let k = grid.nearest_inner(c, k);
        let edges = || grid.faces(c, k).filter(|&e| grid.open_above(e, k));
        let area: f64 = edges().map(|e| grid.share(e)).sum();
        if area > 0.0 { edges().map(|e| grid.share(e) * on_edge(e, k)).sum::<f64>() / area } else { CALM }
    });
}

/// Ri after `passes` of the 1-2-1 filter.
fn smoothed(passes: usize, c: usize, k: usize) -> f64 {
    if passes == 0 || !stencils().inner(c, k) {
        return field(GradRichNum)(c, k);
    }
    [k - 1, k, k, k + 1].map(|j| 0.25 * smoothed(passes - 1, c, j)).iter().sum()
}

#[test]
fn each_pass_of_the_filter_reads_the_one_before() {
    assert_quantity(GradRichNumSmoothed, |c, k| smoothed(2, c, k));
    for passes in [0, 1, 3] {
        let mut case = CASE.clone();
        case.settings.columns.mixing.shear.as_mut().unwrap().smoothing_passes = passes;
        assert_field("smoothed Ri", &case.read(On::Host, Precision::F64, GradRichNumSmoothed), 1e-14, |c, k| {
            stencils().placeholder(GradRichNumSmoothed, c, k).unwrap_or_else(|| smoothed(passes, c, k))
        });
    }
}

#[test]
fn coefficients_are_the_sum_of_their_parts() {
    let (mixing, seen) = (CASE.settings.columns.mixing, Cell::new([[false; 2]; 2]));
    let (shear, convection) = (mixing.shear.unwrap(), mixing.convection.unwrap());
    let parts = |c, k| {
        let ratio = field(GradRichNumSmoothed)(c, k) / shear.critical_richardson;
        let unstable = field(BruntVaisalaFreqSq)(c, k) < convection.trigger;
        let mut regimes = seen.get();
        regimes[usize::from(ratio < 1.0)][usize::from(unstable)] = true;
        seen.set(regimes);
        shear.diffusivity * (1.0 - ratio * ratio).max(0.0).powf(shear.exponent)
            + f64::from(unstable) * convection.diffusivity
    };
    assert_quantity(VertDiff, |c, k| mixing.background_diffusivity + parts(c, k));
    assert_quantity(VertVisc, |c, k| mixing.background_viscosity + parts(c, k));
    assert_eq!(seen.get(), [[true; 2]; 2], "the ocean must have shear and convection, alone and together");
}

/// N² = 0 makes Ri = 0, and does not start convection.
#[test]
fn constant_density_gets_the_whole_shear_part() {
    let mut case = CASE.clone();
    case.settings.eos = Eos::Constant;
    let found = case.run(On::Host, 0, &[VertDiff, GradRichNumSmoothed]);
    let neutral =
        found[GradRichNumSmoothed].indexed_iter().filter(|&((c, k), &value)| stencils().inner(c, k) && value == 0.0);
    let values = Vec::from_iter(neutral.map(|(point, _)| found[VertDiff][point]));
    assert!(!values.is_empty() && values.iter().all(|&value| value == 1e-5 + 0.005));
}

#[test]
fn background_is_all_without_shear_and_convection() {
    let mut case = CASE.clone();
    (case.settings.columns.mixing.shear, case.settings.columns.mixing.convection) = (None, None);
    let found = case.run(On::Host, 0, &[VertDiff, VertVisc, GradRichNum, GradRichNumSmoothed]);
    for (quantity, value) in [(VertDiff, 1e-5), (VertVisc, 1e-4), (GradRichNum, CALM), (GradRichNumSmoothed, CALM)] {
        assert_field("a constant", &found[quantity], 0.0, |c, k| {
            stencils().placeholder(quantity, c, k).unwrap_or(value)
        });
    }
}

const STEP: f64 = 3600.0;
const DRAG: f64 = 1e-3;

/// After a step of mixing alone.
static MIXED: LazyLock<Report> = LazyLock::new(|| {
    let mut case = CASE.clone();
    case.settings = Settings { time_step: STEP, eos: Eos::Teos10, columns: case.settings.columns, ..inert() };
    case.settings.momentum.bottom_drag = Some(BottomDrag::Implicit(DRAG));
    case.run(On::All, 1, &case.state())
});

/// What diffusion brings up through interface k in a step: G (y_k − y_{k−1}).
fn exchange(
    thickness: impl Values,
    volume: impl Values,
    coefficient: f64,
    values: &Array2<f64>,
    [i, k]: [usize; 2],
) -> f64 {
    let (upper, lower) = (thickness(i, k - 1), thickness(i, k));
    let volume = (volume(i, k - 1) * lower + volume(i, k) * upper) / (upper + lower);
    STEP * coefficient / (REFERENCE_DENSITY * volume) / (0.5 * (upper + lower)) * (values[[i, k]] - values[[i, k - 1]])
}

#[test]
fn tracers_satisfy_backward_euler() {
    let (grid, thickness) = (stencils(), field(PseudoThickness));
    for tracer in [Tracer(0), Tracer(1)] {
        let rising = |c, k| match grid.inner(c, k) {
            true => exchange(thickness, field(SpecVol), field(VertDiff)(c, k), &MIXED[tracer], [c, k]),
            false => 0.0,
        };
        assert_field("a mixed tracer", &MIXED[tracer], 1e-13, |c, k| {
            if grid.wet(c, k) {
                field(tracer)(c, k) + (rising(c, k + 1) - rising(c, k)) / thickness(c, k)
            } else {
                FILL
            }
        });
    }
}

#[test]
fn velocity_satisfies_backward_euler_with_drag() {
    let (grid, thickness, mixed) = (stencils(), field(MeanPseudoThickEdge), &MIXED[NormalVelocity]);
    let volume = |e, k| grid.mean(field(SpecVol), e, k);
    let rising = |e, k| match (grid.open_above(e, k), grid.open(e, k)) {
        (true, true) => exchange(thickness, volume, grid.mean(field(VertVisc), e, k), mixed, [e, k]),
        (true, false) => {
            let speed = (2.0 * grid.mean(field(KineticEnergyCell), e, k - 1)).sqrt();
            -STEP * DRAG * speed * mixed[[e, k - 1]] / (REFERENCE_DENSITY * volume(e, k - 1))
        }
        (false, _) => 0.0,
    };
    assert_field("the mixed velocity", mixed, 1e-13, |e, k| {
        let balance = || field(NormalVelocity)(e, k) + (rising(e, k + 1) - rising(e, k)) / thickness(e, k);
        grid.placeholder(NormalVelocity, e, k).unwrap_or_else(balance)
    });
}

/// The gravest mode of K layers shrinks by 1 + 4 sin²(π/2K) κ Δt/h², however large that is.
#[test]
fn solve_stays_accurate_when_stiff() {
    let layers = 37;
    let mode = |k: usize| (PI * (k as f64 + 0.5) / layers as f64).cos();
    for diffusivity in [1e-3, 1.0, 1e12] {
        let mut case = Case::at_rest(generate::hexagons(3, 4, 1e3).unwrap(), layers, 1.0);
        case.add_tracer("Dye", Array2::from_shape_fn((12, layers), |(_, k)| 1.0 + mode(k)));
        (case.settings.columns.mixing.tracers, case.settings.columns.mixing.background_diffusivity) =
            (true, diffusivity);
        let decay = 1.0 + 4.0 * (0.5 * PI / layers as f64).sin().powi(2) * diffusivity * case.settings.time_step;
        assert_field("the mode", &case.run(On::Host, 1, &[Tracer(0)])[Tracer(0)], 1e-14, |_, k| 1.0 + mode(k) / decay);
    }
}
