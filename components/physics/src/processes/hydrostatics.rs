//! The column's hydrostatic balance and its vertical coordinate.
//!
//! Thickness gives pressure, pressure gives specific volume, and that gives height. The layers are
//! held near their p* targets by moving water across their interfaces.

use super::Setup;
use crate::eos::Parcel;
use crate::fields::Flow;
use crate::grid::{Grid, column_sums};
use crate::{Eos, GRAVITY, Input, REFERENCE_DENSITY};
use exec_space::{At, Column, Field, Flat, Output, Param, Real, Result, device, kernel};
use omega_mesh::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PressureForce {
    /// −g ∇η in every layer, for shallow-water runs.
    SurfaceSlope,
    /// −α ∇p − g ∇z
    Centered,
}

/// The state at one moment, as far as it acts on the flow.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub flow: Flow<'a>,
    pub coordinate: &'a Coordinate,
    pub eos: Eos,
    /// Θ and S, unless the density is constant.
    pub water: Option<[&'a Field<Cell>; 2]>,
    /// hⁿ, in a pass of a two-pass stepper. W then moves the layers from hⁿ to their targets at the end of the step.
    pub start_thickness: Option<&'a Field<Cell>>,
}

#[device]
impl Snapshot<'_> {
    pub fn temperature_and_salinity(&self, c: At<Cell>) -> [Real; 2] {
        match self.water {
            Some([temperature, salinity]) => [temperature.at(c), salinity.at(c)],
            None => [Real::zero(); 2],
        }
    }
}

/// The fixed data of the columns.
pub struct Coordinate {
    /// D, in m, positive down.
    pub bottom_depth: Flat<Cell>,
    pub surface_pressure: Flat<Cell>,
    /// h⁰, the thickness at rest.
    reference_thickness: Field<Cell>,
    /// Σ h⁰
    reference_depth: Flat<Cell>,
    /// μ h⁰, unless the weights μ are all the same and so cancel.
    moving_thickness: Option<Field<Cell>>,
    /// 1 / Σ μ h⁰
    inverse_moving_depth: Flat<Cell>,
}

impl Coordinate {
    pub fn new(
        Setup { space, grid: Grid { cells, .. }, input: Input { vertical, state, .. }, .. }: &Setup,
    ) -> Result<Self> {
        let (reference, weight) = (&vertical.reference_thickness, vertical.movement_weight());
        let uniform = (0..vertical.layers()).all(|layer| weight(layer) == weight(0));
        let moving = |cell: usize, layer: usize| reference[[cell, layer]] * if uniform { 1.0 } else { weight(layer) };
        let wet = |cell: usize| vertical.wet[cell].clone();
        let moving_field =
            || space.field_from("moving_thickness", &cells.domain, |c, layer| moving(cells.index(c), layer));
        Ok(Self {
            bottom_depth: cells.flat(space, "bottom_depth", |c| vertical.bottom_depth[c])?,
            surface_pressure: cells.flat(space, "surface_pressure", |c| state.surface_pressure[c])?,
            reference_thickness: cells.upload(space, "reference_thickness", reference.view())?,
            reference_depth: cells
                .flat(space, "reference_depth", |c| wet(c).map(|layer| reference[[c, layer]]).sum())?,
            moving_thickness: (!uniform).then(moving_field).transpose()?,
            inverse_moving_depth: cells
                .flat(space, "inverse_moving_depth", |c| 1.0 / wet(c).map(|layer| moving(c, layer)).sum::<f64>())?,
        })
    }
}

#[device]
impl Coordinate {
    /// hᵀ = h⁰ + (Σh − Σh⁰) μ h⁰ / Σ μ h⁰
    fn target_thickness(&self, c: At<Cell>, column_thickness: Real) -> Real {
        self.reference_thickness.at(c) + self.share_of(c, column_thickness - self.reference_depth.at(c))
    }

    /// A layer's share of what its column holds beyond Σh⁰.
    fn share_of(&self, c: At<Cell>, excess: Real) -> Real {
        let moving = self.moving_thickness.as_ref().unwrap_or(&self.reference_thickness);
        excess * self.inverse_moving_depth.at(c) * moving.at(c)
    }
}

type Wanted<'a, const FLAT: bool = false> = Option<&'a Field<Cell, FLAT>>;

/// The fields of a [`super::Diagnosis`] that one sweep over the columns can give.
#[derive(Clone, Copy, Default)]
pub(super) struct ColumnFields<'a> {
    pub kinetic_energy: Wanted<'a>,
    pub bernoulli: Wanted<'a>,
    /// Whether the Bernoulli function includes the kinetic energy.
    pub bernoulli_energy: bool,
    pub potential: Option<PressureForce>,
    pub divergence: Wanted<'a>,
    pub pressure: Wanted<'a>,
    pub specific_volume: Wanted<'a>,
    pub height: Wanted<'a>,
    pub surface_height: Wanted<'a, true>,
    pub column_thickness: Wanted<'a, true>,
    pub target_thickness: Wanted<'a>,
    pub stratification: Wanted<'a>,
    pub vertical_transport: Wanted<'a>,
}

#[device]
fn keep(field: Wanted, c: At<Cell>, value: Real) {
    if let Some(field) = field {
        Output::new(field).set(c, value);
    }
}

/// `projection` is τ, the time in which the layers are taken to their targets, and 1/τ.
#[kernel]
pub(super) fn diagnose_columns(
    column: Column<Cell>,
    state: &Snapshot<'_>,
    out: &ColumnFields<'_>,
    projection: [Param; 2],
) {
    let [interval, relaxation] = projection;
    let Snapshot { flow, coordinate, .. } = state;
    let (grid, thickness) = (flow.grid, flow.thickness);
    let (layering, transports) = (out.stratification.is_some(), out.vertical_transport.is_some());
    let heights = layering || out.height.is_some() || out.surface_height.is_some() || out.potential.is_some();
    let volumes = heights || out.specific_volume.is_some();
    let start = state.start_thickness.filter(|_| transports);
    let targets = transports && start.is_none() || out.target_thickness.is_some();
    let pressures = out.pressure.is_some() || volumes && state.eos == Eos::Teos10;
    let weighs = pressures || targets || out.column_thickness.is_some();
    // `extent` holds a layer's thickness, and after a sweep the distance from the sweep's start to its middle.
    let (extent, outflow) = (column.profile(), column.profile());
    // The pressure and the specific volume, which N² needs in both adjacent layers.
    let mut water = None;
    if layering {
        water = Some([column.profile(), column.profile()]);
    }

    column.for_layers(|c| {
        let mut sums = [Real::zero(); 3];
        if transports || out.bernoulli_energy || out.kinetic_energy.is_some() || out.divergence.is_some() {
            grid.edges_on_cell.fold(c, &mut sums, |[energy, divergence, transport], face| {
                let velocity = flow.velocity.at(grid.edges_on_cell.at(face));
                *energy = flow.add_energy(face, *energy);
                *divergence = grid.outward_length.at(face).mul_add(velocity, *divergence);
                if transports {
                    *transport = *transport + flow.outflow(c, face);
                }
            });
        }
        keep(out.kinetic_energy, c, sums[0]);
        keep(out.bernoulli.filter(|_| out.bernoulli_energy), c, sums[0]);
        keep(out.divergence, c, sums[1]);
        if let Some(start) = start {
            // For now, what the layer holds beyond h⁰ after τ of horizontal transport.
            outflow.set(c, (start.at(c) - coordinate.reference_thickness.at(c)) - sums[2] * interval);
        } else if transports {
            outflow.set(c, sums[2]);
        }
        if weighs {
            extent.set(c, thickness.at(c));
        }
    });

    let accumulate = |level, passed: Real| {
        let own = extent.at(level);
        extent.set(level, own.mul_add(0.5, passed));
        passed + own
    };
    let (mut column_thickness, mut final_excess) = (None, None);
    if weighs {
        column_thickness = Some(column.down(|level, [above]| [accumulate(level, above)])[0]);
    }
    if start.is_some() {
        final_excess = Some(column_sums(column, [outflow])[0]);
    }

    column.for_layers(|c| {
        let mut pressure = Real::zero();
        if pressures {
            pressure = extent.at(c).mul_add(GRAVITY * REFERENCE_DENSITY, coordinate.surface_pressure.at(c));
            keep(out.pressure, c, pressure);
        }
        if volumes {
            let [temperature, salinity] = state.temperature_and_salinity(c);
            let specific_volume = state.eos.specific_volume(temperature, salinity, pressure);
            keep(out.specific_volume, c, specific_volume);
            extent.set(c, REFERENCE_DENSITY * specific_volume * thickness.at(c));
            if let Some([pressures, volumes]) = water {
                pressures.set(c, pressure);
                volumes.set(c, specific_volume);
            }
        }
        if let Some(column_thickness) = column_thickness.filter(|_| targets) {
            let target = coordinate.target_thickness(c, column_thickness.at(c));
            keep(out.target_thickness, c, target);
            if transports && start.is_none() {
                outflow.set(c, (target - thickness.at(c)).mul_add(relaxation, outflow.at(c)));
            }
        }
        if let Some(total) = final_excess {
            outflow.set(c, (coordinate.share_of(c, total.at(c)) - outflow.at(c)) * relaxation);
        }
        if let (Some(field), Some(total)) = (out.column_thickness, column_thickness) {
            Output::new(field).set(c, total.at(c));
        }
    });
    if !heights && !transports {
        return;
    }

    // W_k = W_{k+1} − ∇·(ĥu) − (hᵀ − h)/τ
    let [depth, _] = column.up(|level, [mut below, mut rising]| {
        if heights {
            below = accumulate(level, below);
        }
        if transports {
            rising = rising - outflow.at(level);
            outflow.set(level, rising);
        }
        [below, rising]
    });
    column.for_layers(|c| {
        let floor = coordinate.bottom_depth.at(c);
        let height = || extent.at(c) - floor;
        let surface_height = || depth.at(c) - floor;
        if let Some(field) = out.height {
            Output::new(field).set(c, height());
        }
        if let Some(field) = out.surface_height {
            Output::new(field).set(c, surface_height());
        }
        if let (Some(field), Some(force)) = (out.bernoulli, out.potential) {
            let level = if force == PressureForce::Centered { height() } else { surface_height() };
            Output::new(field)
                .set(c, level.mul_add(GRAVITY, if out.bernoulli_energy { field.at(c) } else { Real::zero() }));
        }
        if let (Some(field), Some([pressures, volumes])) = (out.stratification, water) {
            let parcel = |c: At<Cell>| {
                let [temperature, salinity] = state.temperature_and_salinity(c);
                let (pressure, specific_volume, height) = (pressures.at(c), volumes.at(c), extent.at(c) - floor);
                Parcel { temperature, salinity, pressure, specific_volume, height }
            };
            Output::new(field).set(c, c.is_top().select(0.0, state.eos.stratification(parcel(c.above()), parcel(c))));
        }
        if let Some(field) = out.vertical_transport {
            Output::new(field).set(c, c.is_top().select(0.0, outflow.at(c)));
        }
    });
}
