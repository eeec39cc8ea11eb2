//! The sea surface as a coupler sees it: means of the top layer over some steps.

use crate::eos::temperature::potential_from_conservative;
use crate::model::{Fixed, Ocean};
use crate::stage::Stage;
use crate::{Eos, Input, SALINITY, TEMPERATURE};
use exec_space::{At, Domain, Field, Flat, Real, Result, Space, kernel};
use omega_mesh::{Cell, Edge};

/// Means over the top wet layer of each owned cell, in the order of the mesh. Dry columns hold zero.
#[derive(Clone, Debug, PartialEq)]
pub struct SurfaceMeans {
    /// In °C. Under TEOS-10 it is the potential temperature, which at the surface is the temperature itself.
    pub temperature: Vec<f64>,
    /// In g/kg.
    pub salinity: Vec<f64>,
    /// In m/s.
    pub eastward_velocity: Vec<f64>,
    pub northward_velocity: Vec<f64>,
}

/// Running sums of the [`SurfaceMeans`], which stay on the model's space.
pub struct SurfaceSums {
    /// The top wet layer of each owned cell.
    top: Domain<Cell>,
    owned: usize,
    /// The positions of Θ and S among the tracers.
    water: [usize; 2],
    /// A kernel cannot read a flat field that it writes, so two copies take turns.
    sums: [Flat<Cell>; 4],
    spare: [Flat<Cell>; 4],
    samples: u64,
}

#[kernel]
fn add_surface(
    c: At<Cell>,
    fixed: &Fixed,
    water: [&Field<Cell>; 2],
    velocity: &Field<Edge>,
    earlier: &[Flat<Cell>],
    sums: &mut [Flat<Cell>],
) {
    let [mut temperature, salinity] = [water[0].at(c), water[1].at(c)];
    if fixed.settings.eos == Eos::Teos10 {
        temperature = potential_from_conservative(salinity.max(0.0), temperature);
    }
    let [eastward, northward] = fixed.normals.reconstruct(&fixed.grid, velocity, c);
    let values: [Real; 4] = [temperature, salinity, eastward, northward];
    for (position, sum) in sums.each().iter().enumerate() {
        sum.set(c, earlier[position].at(c) + values[position]);
    }
}

impl SurfaceSums {
    pub(crate) fn new(space: &Space, ocean: &Ocean, input: &Input) -> std::result::Result<Self, crate::Error> {
        let (cells, owned) = (&ocean.fixed.grid.cells, input.mesh.cells.points.owned);
        let position = |name| {
            let missing = || crate::Error::settings("Tracers", format!("the surface fields need {name}"));
            input.state.tracer_position(name).ok_or_else(missing)
        };
        let top_layer = |element| {
            let wet = cells.domain.wet_layers(element);
            if cells.index(element) < owned { wet.start..wet.end.min(wet.start + 1) } else { 0..0 }
        };
        let top = space.domain("surface", cells.domain.layers(), (0..cells.domain.extent()).map(top_layer))?;
        let (sums, spare) = (zeros(space, &top)?, zeros(space, &top)?);
        Ok(Self { top, owned, water: [position(TEMPERATURE)?, position(SALINITY)?], sums, spare, samples: 0 })
    }

    pub(crate) fn add(&mut self, space: &mut Space, Ocean { fixed, state, .. }: &Ocean) -> Result {
        let water = self.water.map(|position| state.tracers[position].state());
        let velocity = fixed.velocity(&state.velocity, Stage::First);
        space.parallel_for(&self.top, add_surface(fixed, water, velocity, &self.sums, &mut self.spare))?;
        std::mem::swap(&mut self.sums, &mut self.spare);
        self.samples += 1;
        Ok(())
    }

    pub(crate) fn take(&mut self, space: &Space, ocean: &Ocean) -> Result<SurfaceMeans> {
        let samples = std::mem::take(&mut self.samples).max(1) as f64;
        let [temperature, salinity, eastward, northward] = self.sums.each_mut().map(|sum| -> Result<Vec<f64>> {
            let values = ocean.fixed.grid.cells.download(space, sum, (0.0, 0))?;
            space.fill(sum, |_, _| 0.0)?;
            Ok(values.iter().take(self.owned).map(|sum| sum / samples).collect())
        });
        Ok(SurfaceMeans {
            temperature: temperature?,
            salinity: salinity?,
            eastward_velocity: eastward?,
            northward_velocity: northward?,
        })
    }
}

fn zeros(space: &Space, top: &Domain<Cell>) -> Result<[Flat<Cell>; 4]> {
    let field = |name| space.field(name, top);
    Ok([field("temperature_sum")?, field("salinity_sum")?, field("eastward_sum")?, field("northward_sum")?])
}
