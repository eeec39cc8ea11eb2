//! The vertical velocity, and the vertical advection of tracers with and without its limiter.

use crate::support::case::{Case, inert};
use crate::support::compare::{assert_close, assert_field, orders};
use crate::support::rugged::{CASE, assert_quantity, field, outflow, stencils};
use crate::support::spaces::On;
use crate::support::stencils::Values;
use exec_space::Precision;
use ndarray::{Array2, s};
use omega_mesh::generate;
use omega_physics::Order;
use omega_physics::Quantity::*;
use std::f64::consts::PI;

const ORDERS: [(Order, f64); 3] = [(Order::Second, 2.0), (Order::Third, 3.0), (Order::Fourth, 4.0)];

/// Columns with W = `ascent` at every inner interface. The first and the last layer are held off their targets,
/// and so W never ceases.
fn rising(layers: usize, thickness: f64, ascent: f64, tracer: impl Fn(usize) -> f64) -> Case {
    let mut case = Case::at_rest(generate::hexagons(3, 4, 1e3).unwrap(), layers, thickness);
    (case.settings.time_step, case.settings.tracers.vertical_advection) = (0.5, true);
    let reference = &mut case.input.vertical.reference_thickness;
    reference.column_mut(0).fill(thickness + ascent * case.settings.time_step);
    reference.column_mut(layers - 1).fill(thickness - ascent * case.settings.time_step);
    case.add_tracer("Dye", Array2::from_shape_fn((12, layers), |(_, k)| tracer(k)));
    case
}

#[test]
fn fluxes_have_their_orders() {
    for (order, power) in ORDERS {
        let errors = [128, 256, 512, 1024].map(|layers| {
            let thickness = 1024.0 / layers as f64;
            let angle = |k: usize| PI * ((k as f64 + 0.5) * thickness + 0.197) / 1024.0;
            let mut case = rising(layers, thickness, 1.0, |k| (angle(k).sin() * angle(k).cos()).powi(2));
            let terms = &mut case.settings.tracers;
            (terms.vertical_order, terms.vertical_limiter, terms.upwind_weight) = (order, false, 1.0);
            let found = case.read(On::all_if(layers == 128), Precision::F64, TracerTend(0));
            let error = |k| found[[0, k]] / thickness - 0.5 * PI / 1024.0 * (4.0 * angle(k)).sin();
            ((2..layers - 2).map(|k| error(k).powi(2)).sum::<f64>() / (layers - 4) as f64).sqrt()
        });
        orders(&errors).for_each(|found| assert_close("the ratio of errors", found.exp2(), power.exp2(), 0.1));
    }
}

#[test]
fn limiter_keeps_a_top_hat_within_bounds() {
    for ascent in [1.0, -1.0] {
        let case = rising(256, 1.0, ascent, |k| f64::from((96..160).contains(&k)));
        let found = &case.run(On::all_if(ascent > 0.0), 100, &[Tracer(0)])[Tracer(0)];
        assert!(found.iter().all(|value| (0.0..=1.0).contains(value)), "{:?}", found.row(0));
        assert_close("the content", found.row(0).sum(), 64.0, 1e-13);
        // It has moved 50 layers. The upwind flux alone would have smeared 6% of it beyond its ends.
        let top = (96.0 - 50.0 * ascent) as usize;
        assert!(found.slice(s![0, top..top + 64]).sum() > 0.97 * 64.0, "{:?}", found.row(0));
    }
}

#[test]
fn velocity_follows_from_continuity() {
    let below = |c, k| k..stencils().column(c).end;
    assert_quantity(VerticalPseudoVelocity, |c, k| -below(c, k).map(|j| outflow(c, j)).sum::<f64>());
    assert_quantity(TotalVerticalPseudoVelocity, |c, k| {
        let shortfall: f64 =
            below(c, k).map(|j| field(PseudoThicknessTarget)(c, j) - field(PseudoThickness)(c, j)).sum();
        field(VerticalPseudoVelocity)(c, k) - shortfall / CASE.settings.time_step
    });
}

/// Ψ of Θ at an inner interface.
fn interface_flux(order: Order, thickness: impl Values, c: usize, k: usize) -> f64 {
    let (ascent, tracer) = (field(TotalVerticalPseudoVelocity)(c, k), |k| field(Tracer(0))(c, k));
    if order == Order::Second || !stencils().inner(c, k - 1) || !stencils().inner(c, k + 1) {
        let (upper, lower) = (thickness(c, k - 1), thickness(c, k));
        return ascent * (upper * tracer(k) + lower * tracer(k - 1)) / (upper + lower);
    }
    let upwind_weight = if order == Order::Third { CASE.settings.tracers.upwind_weight } else { 0.0 };
    let centred = 7.0 * (tracer(k) + tracer(k - 1)) - (tracer(k + 1) + tracer(k - 2));
    let third_difference = (tracer(k + 1) - tracer(k - 2)) - 3.0 * (tracer(k) - tracer(k - 1));
    (ascent * centred - upwind_weight * ascent.abs() * third_difference) / 12.0
}

#[test]
fn unlimited_fluxes_in_uneven_columns() {
    for (order, _) in ORDERS {
        let mut case = CASE.clone();
        (case.settings.tracers.vertical_order, case.settings.tracers.vertical_limiter) = (order, false);
        assert_field("Ψ", &case.read(On::Host, Precision::F64, VertFlux(0)), 1e-13, |c, k| {
            stencils()
                .placeholder(VertFlux(0), c, k)
                .unwrap_or_else(|| interface_flux(order, field(PseudoThickness), c, k))
        });
    }
}

#[test]
fn limiter_splits_the_flux() {
    assert_quantity(LowOrderVertFlux(0), |c, k| {
        let ascent = field(TotalVerticalPseudoVelocity)(c, k);
        ascent * field(Tracer(0))(c, if ascent > 0.0 { k } else { k - 1 })
    });
    assert_quantity(VertFlux(0), |c, k| {
        interface_flux(Order::Third, field(ProvPseudoThickness), c, k) - field(LowOrderVertFlux(0))(c, k)
    });
}

/// Zalesak (1979).
#[test]
fn limited_tendency_in_uneven_columns() {
    let (grid, step) = (stencils(), CASE.settings.time_step);
    let [tracer, thickness, ascent, upwind, excess] =
        [Tracer(0), ProvPseudoThickness, TotalVerticalPseudoVelocity, LowOrderVertFlux(0), VertFlux(0)].map(field);
    // The fractions of the excess that a layer can take in and give out.
    let room = |c, k: usize| {
        let around = || (k.saturating_sub(1)..k + 2).filter(|&j| grid.wet(c, j)).map(|j| tracer(c, j));
        let next = thickness(c, k) + step * (ascent(c, k + 1) - ascent(c, k));
        let low = (tracer(c, k) * thickness(c, k) + step * (upwind(c, k + 1) - upwind(c, k))) / next;
        let gain = step * (excess(c, k + 1).max(0.0) - excess(c, k).min(0.0)) / next;
        let loss = step * (excess(c, k).max(0.0) - excess(c, k + 1).min(0.0)) / next;
        let margins =
            [(around().fold(f64::MIN, f64::max) - low, gain), (low - around().fold(f64::MAX, f64::min), loss)];
        margins.map(|(margin, demand)| (margin / (demand + 1e-10)).clamp(0.0, 1.0))
    };
    let flux = |c, k| {
        if !grid.inner(c, k) {
            return 0.0;
        }
        let (giver, taker) = if excess(c, k) > 0.0 { (k, k - 1) } else { (k - 1, k) };
        upwind(c, k) + excess(c, k) * room(c, giver)[1].min(room(c, taker)[0])
    };
    let mut case = CASE.clone();
    case.settings.tracers = inert().tracers;
    case.settings.tracers.vertical_advection = true;
    assert_field("∂(hΘ)/∂t", &case.read(On::Host, Precision::F64, TracerTend(0)), 1e-11, |c, k| {
        grid.placeholder(TracerTend(0), c, k).unwrap_or_else(|| flux(c, k + 1) - flux(c, k))
    });
}
