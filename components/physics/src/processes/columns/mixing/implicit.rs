//! Backward Euler for vertical diffusion. In each column it solves
//!
//! ```text
//! H_k (y_k − x_k) = G_{k−1} (y_{k−1} − y_k) + G_k (y_{k+1} − y_k)
//! ```
//!
//! Elimination from the top makes all above a layer act as one mass e at one value. Both sweeps are then
//! interpolations between two values: they are accurate when G ≫ H, make no new extremum, and leave a
//! uniform column exactly as it is.

use crate::REFERENCE_DENSITY;
use crate::grid::Grid;
use exec_space::{Column, Field, Output, Profile, Real, device, kernel};
use omega_mesh::{Cell, Edge};

/// The factors of a column's equations.
struct Diffusion {
    /// e/(H + e), the weight of the layers above in the forward elimination.
    from_above: Profile,
    /// G/(H + e + G), the weight of the layer below in the back substitution.
    from_below: Profile,
}

/// Linear interpolation from `start` to `end`.
#[device]
fn towards(start: Real, end: Real, share: Real) -> Real {
    (end - start).mul_add(share, start)
}

#[device]
impl Diffusion {
    /// Replaces x by y in `values`, and overwrites H (`mass`) and G (`coupling`) with the factors.
    fn factorise_and_solve<L>(column: Column<L>, mass: Profile, coupling: Profile, values: Profile) -> Self {
        let diffusion = Self { from_above: mass, from_below: coupling };
        column.down(|level, [mass_above, value_above]| {
            let (joint, coupling) = (mass.at(level) + mass_above, coupling.at(level));
            // Both factors share one division, whose latency bounds the sweep.
            let inverse = 1.0 / (joint * (joint + coupling));
            let (from_above, from_below) = (mass_above * (joint + coupling) * inverse, coupling * joint * inverse);
            diffusion.from_above.set(level, from_above);
            diffusion.from_below.set(level, from_below);
            let value = towards(values.at(level), value_above, from_above);
            values.set(level, value);
            [from_below * joint, value]
        });
        Self::relax(column, false, diffusion.from_below, values);
        diffusion
    }

    /// Replaces x by y.
    fn solve<L>(&self, column: Column<L>, values: Profile) {
        Self::relax(column, true, self.from_above, values);
        Self::relax(column, false, self.from_below, values);
    }

    /// Moves each layer's value in turn by its `share` towards the previous layer's.
    fn relax<L>(column: Column<L>, downward: bool, share: Profile, values: Profile) {
        let step = |level, [before]: [Real; 1]| {
            let value = towards(values.at(level), before, share.at(level));
            values.set(level, value);
            [value]
        };
        if downward {
            column.down(step)
        } else {
            column.up(step)
        };
    }
}

#[derive(Clone, Copy)]
pub struct Layers<'a> {
    pub grid: &'a Grid,
    pub thickness: &'a Field<Cell>,
    pub specific_volume: &'a Field<Cell>,
    pub time_step: f64,
}

#[device]
impl Layers<'_> {
    /// G = Δt κ / (ρ₀ α Δh), between two layers that are each given as h and α.
    fn coupling(&self, coefficient: Real, upper: [Real; 2], lower: [Real; 2]) -> Real {
        2.0 * self.time_step / REFERENCE_DENSITY * coefficient / (upper[1] * lower[0] + lower[1] * upper[0])
    }
}

#[kernel]
pub fn mix_tracers(
    column: Column<Cell>,
    layers: &Layers<'_>,
    diffusivity: &Field<Cell>,
    tracers: &[&Output<Field<Cell>>],
) {
    let [first, others @ ..] = tracers else { return };
    let (mass, coupling, values) = (column.profile(), column.profile(), column.profile());
    column.for_layers(|c| {
        let layer = |c| [layers.thickness.at(c), layers.specific_volume.at(c)];
        mass.set(c, layers.thickness.at(c));
        coupling
            .set(c, c.is_bottom().select(0.0, layers.coupling(diffusivity.at(c.below()), layer(c), layer(c.below()))));
        values.set(c, first.at(c));
    });
    let diffusion = Diffusion::factorise_and_solve(column, mass, coupling, values);
    let mut solved = first;
    for tracer in others {
        column.for_layers(|c| {
            solved.set(c, values.at(c));
            values.set(c, tracer.at(c));
        });
        diffusion.solve(column, values);
        solved = tracer;
    }
    column.for_layers(|c| solved.set(c, values.at(c)));
}

/// A single layer has no `viscosity`. `drag` is C_D with the kinetic energy. The drag acts as extra mass, at rest, in
/// the bottom layer.
#[kernel]
pub fn mix_velocity(
    column: Column<Edge>,
    layers: &Layers<'_>,
    viscosity: Option<&Field<Cell>>,
    drag: Option<(f64, &Field<Cell>)>,
    velocity: &mut Field<Edge>,
) {
    let (grid, (mass, coupling, values)) = (layers.grid, (column.profile(), column.profile(), column.profile()));
    column.for_layers(|e| {
        let layer = |e| [grid.mean(layers.thickness, e), grid.mean(layers.specific_volume, e)];
        let [thickness, specific_volume] = layer(e);
        let (mut with_drag, mut value) = (thickness, velocity.at(e));
        if let Some((coefficient, kinetic_energy)) = drag {
            let rate = layers.time_step * coefficient / REFERENCE_DENSITY;
            with_drag =
                e.is_bottom().then_or(|| thickness + rate * grid.speed(kinetic_energy, e) / specific_volume, thickness);
            value = e.is_bottom().then_or(|| value * thickness / with_drag, value);
        }
        let mut to_below = Real::zero();
        if let Some(viscosity) = viscosity {
            let between =
                layers.coupling(grid.mean(viscosity, e.below()), [thickness, specific_volume], layer(e.below()));
            to_below = e.is_bottom().select(0.0, between);
        }
        mass.set(e, with_drag);
        coupling.set(e, to_below);
        values.set(e, value);
    });
    Diffusion::factorise_and_solve(column, mass, coupling, values);
    column.for_layers(|e| velocity.set(e, values.at(e)));
}
