//! The sea surface as a coupler sees it: means of the top layer over some steps.

use super::stored::FlatSum;
use crate::eos::temperature::potential_from_conservative;
use crate::fields::Prognostic;
use crate::processes::{Diagnosis, Ocean};
use crate::{Eos, Input, SALINITY, TEMPERATURE};
use exec_space::{Arena, At, Domain, Field, Flat, Links, Param, Plan, Result, Space, kernel};
use omega_mesh::{Cell, Edge, Id};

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
    /// In m. Unlike the others, it is the present value and not a mean.
    pub height: Vec<f64>,
}

/// Running sums of the [`SurfaceMeans`], which stay on the model's space.
pub struct SurfaceSums {
    /// The top wet layer of each owned cell.
    top: Domain<Cell>,
    /// The owned cells in the order of the mesh, with one layer, and where each is among the elements.
    owned: Domain<Cell>,
    places: Links<Cell, Cell>,
    means: [Field<Cell>; 4],
    height: Field<Cell>,
    /// The positions of Θ and S among the tracers.
    water: [usize; 2],
    sums: [FlatSum<Cell>; 4],
    samples: u64,
}

#[kernel]
fn add_surface(
    c: At<Cell>,
    ocean: &Ocean,
    water: [&Field<Cell>; 2],
    velocity: &Field<Edge>,
    sums: &[FlatSum<Cell>; 4],
    afresh: Param,
) {
    let [mut temperature, salinity] = [water[0].at(c), water[1].at(c)];
    if ocean.settings.eos == Eos::Teos10 {
        temperature = potential_from_conservative(salinity.max(0.0), temperature);
    }
    let [eastward, northward] = ocean.normals.reconstruct(&ocean.grid, velocity, c);
    for (sum, value) in sums.iter().zip([temperature, salinity, eastward, northward]) {
        sum.add(c, value, afresh);
    }
}

/// The space puts the results in order, which would take the host nearly as long as a GPU takes for a step.
#[kernel]
fn gather_surface(
    c: At<Cell>,
    places: &Links<Cell, Cell>,
    sums: &[FlatSum<Cell>; 4],
    surface_height: &Flat<Cell>,
    samples: Param,
    means: &mut [Field<Cell>],
    height: &mut Field<Cell>,
) {
    let [place, _] = places.pair(c);
    for (mean, sum) in means.each().iter().zip(sums) {
        mean.set(c, sum.terms[0].at(place) / samples);
    }
    height.set(c, surface_height.at(place));
}

impl SurfaceSums {
    pub(crate) fn new(space: &Space, ocean: &Ocean, input: &Input) -> std::result::Result<Self, crate::Error> {
        let (cells, owned) = (&ocean.grid.cells, input.mesh.cells.points.owned);
        let position = |name| {
            let missing = || crate::Error::settings("Tracers", format!("the surface fields need {name}"));
            input.state.tracer_position(name).ok_or_else(missing)
        };
        let top_layer = |element| {
            let wet = cells.domain.wet_layers(element);
            if cells.index(element) < owned { wet.start..wet.end.min(wet.start + 1) } else { 0..0 }
        };
        let top = space.domain("surface", cells.domain.layers(), (0..cells.domain.extent()).map(top_layer))?;
        let sum = || FlatSum::new(space, &top, vec![space.field("surface_sum", &top)?]);
        let sums = [sum()?, sum()?, sum()?, sum()?];
        let owned = space.domain("owned", 1, (0..owned).map(|cell| 0..cells.is_wet(Id::new(cell)).into()))?;
        let places = space.links("places", (&owned, &top), |cell| [Some(cells.element(Id::new(cell)))])?;
        let (field, water) = (|name| space.field(name, &owned), [position(TEMPERATURE)?, position(SALINITY)?]);
        let means = [field("temperature")?, field("salinity")?, field("eastward")?, field("northward")?];
        Ok(Self { height: field("surface_height")?, top, owned, places, means, water, sums, samples: 0 })
    }

    pub(crate) fn add(&mut self, space: &mut Space, ocean: &Ocean, state: &Prognostic) -> Result {
        let water = self.water.map(|position| &state.tracers[position]);
        let afresh = Param(u8::from(self.samples == 0).into());
        space.parallel_for(&self.top, add_surface(ocean, water, &state.velocity, &self.sums, afresh))?;
        self.sums.iter_mut().for_each(FlatSum::advance);
        self.samples += 1;
        Ok(())
    }

    pub(crate) fn take(&mut self, space: &mut Space, ocean: &Ocean, state: &Prognostic) -> Result<SurfaceMeans> {
        let (arena, samples) = (Arena::default(), Param(std::mem::take(&mut self.samples) as f64));
        let mut plan = Plan::new(&arena);
        let mut diagnosis = Diagnosis::new(&plan, ocean, state.variables(&plan), 0.0.into());
        let height = diagnosis.surface_height();
        diagnosis.finish(&mut plan);
        let gather = gather_surface(&self.places, &self.sums, height, samples, &self.means, &self.height);
        plan.parallel_for(&self.owned, gather);
        space.run(plan)?;
        let read = |field| space.mirror(field).map(|mirror| mirror.into_raw_vec_and_offset().0);
        let [temperature, salinity, eastward, northward] = &self.means;
        Ok(SurfaceMeans {
            temperature: read(temperature)?,
            salinity: read(salinity)?,
            eastward_velocity: read(eastward)?,
            northward_velocity: read(northward)?,
            height: read(&self.height)?,
        })
    }
}
