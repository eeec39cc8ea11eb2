//! The records with their mesh and their vertical grid.

use super::Options;
use super::records::Records;
use crate::mesh_sources::{GridSource, MeshSources};
use omega_driver::Result;
use omega_mesh::Surface;
use omega_physics::{Eos, FILL, GRAVITY, REFERENCE_DENSITY, SALINITY, TEMPERATURE};
use omega_streams::inspect::{Dataset, Geometry, Role};
use omega_streams::refuse_if;
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

/// Some elements in any order, or else all.
pub type Rows<'a> = Option<&'a [usize]>;

pub struct PlotData<'a> {
    pub records: &'a Records,
    /// The file of the last record, which says what fields there are.
    pub file: Rc<Dataset>,
    pub geometry: Geometry,
    pub surface: Surface,
    pub layers: usize,
    pub options: &'a Options,
    mesh_sources: MeshSources,
    vertical: OnceCell<Option<GridSource>>,
}

impl<'a> PlotData<'a> {
    pub fn new(records: &'a Records, options: &'a Options) -> Result<Self> {
        let (file, _) = records.locate(records.count() - 1)?;
        let mesh_sources = MeshSources::of(&file, options.mesh.as_deref());
        let (geometry, layers) = (mesh_sources.geometry()?, file.length(Role::Layers).unwrap_or(1));
        let surface = geometry.surface()?;
        Ok(Self { records, file, geometry, surface, layers, options, mesh_sources, vertical: OnceCell::new() })
    }

    fn vertical(&self) -> Option<&GridSource> {
        self.vertical.get_or_init(|| self.mesh_sources.vertical(!self.has("PseudoThickness", Role::Cells))).as_ref()
    }

    pub fn has(&self, name: &str, place: Role) -> bool {
        self.file.variable(name).is_some_and(|variable| variable.place() == Some(place))
    }

    /// The `levels` of each row in turn, with NaN where it is dry.
    pub fn read(&self, name: &str, record: usize, rows: Rows, levels: Range<usize>) -> Result<Vec<f64>> {
        let (file, position) = self.records.locate(record)?;
        self.read_wet(&file, name, position, rows, levels)
    }

    /// A file may hold anything at its dry points.
    fn read_wet(
        &self,
        file: &Dataset,
        name: &str,
        record: usize,
        rows: Rows,
        levels: Range<usize>,
    ) -> Result<Vec<f64>> {
        let mut values = self.slice(file, name, record, rows, levels.clone())?;
        let variable = file.required(name)?;
        let place = variable.place().unwrap_or(Role::Cells);
        let may_be_unmarked = variable.is_of_water() || place == Role::Cells && !file.is_output();
        let wet = may_be_unmarked.then(|| self.mesh_sources.wet(&self.file, place, &|| Some(&self.geometry)));
        let Some(wet) = wet.flatten() else { return Ok(values) };
        for (row, column) in values.chunks_mut(levels.len()).enumerate() {
            let (element, points) = (rows.map_or(row, |rows| rows[row]), column.iter_mut().zip(levels.clone()));
            let dry = points.filter(|&(_, level)| wet.is_dry(element, variable.vertical(), level));
            dry.for_each(|(value, _)| *value = f64::NAN);
        }
        Ok(values)
    }

    fn slice(&self, file: &Dataset, name: &str, record: usize, rows: Rows, levels: Range<usize>) -> Result<Vec<f64>> {
        let variable = file.required(name)?;
        let mut ranges = Vec::new();
        for axis in &variable.axes {
            let is_horizontal = Role::HORIZONTAL.contains(&axis.role);
            let range = match axis.role {
                Role::Time => record..record + 1,
                Role::Layers | Role::Interfaces => levels.clone(),
                Role::Tracers => self.options.tracer.get() - 1..self.options.tracer.get(),
                _ if is_horizontal => 0..self.geometry.count(axis.role),
                _ => 0..1,
            };
            let is_off = range.end > axis.length || is_horizontal && range.end != axis.length;
            refuse_if!(is_off, file, "{name} has {} = {}, but {} is needed", axis.name, axis.length, range.end);
            ranges.push(range);
        }
        let count = variable.place().map(|place| self.geometry.count(place));
        let spread = Vec::from_iter(ranges.iter().map(Range::len).filter(|&length| length != 1));
        let fits = |count| spread.iter().eq([count, levels.len()].iter().filter(|&&length| length != 1));
        refuse_if!(!count.is_some_and(fits), file, "{name} is not on the mesh and its layers, in that order");
        let mut values = match rows {
            Some(rows) => file.read_rows(variable, &ranges, rows)?,
            None => file.read(variable, &ranges)?,
        };
        variable.fill_undeclared(&mut values);
        file.convert(variable, &mut values)?;
        values.iter_mut().filter(|value| **value == FILL || value.is_infinite()).for_each(|value| *value = f64::NAN);
        Ok(values)
    }

    /// For each element, a cell that it belongs to.
    pub fn cells_of(&self, place: Role) -> Result<Vec<usize>> {
        let cells = match place {
            Role::Edges | Role::Vertices => self.geometry.connectivity(Role::Cells, place)?,
            _ => return Ok(Vec::from_iter(0..self.geometry.count(place))),
        };
        Ok(cells.rows().map(|cells| cells.first().map_or(0, |&cell| cell as usize)).collect())
    }

    /// The height of each interface of each of the cells, in m; NaN outside the water.
    ///
    /// If the file lacks them, the layers share the water by their thickness, from the surface to the middle of the
    /// last one or else to the sea floor. Without either, the equation of state gives their heights.
    pub fn heights(&self, record: usize, cells: &[usize]) -> Result<Vec<f64>> {
        let (rows, layers) = (Some(cells), self.layers);
        let own =
            |name, levels| self.has(name, Role::Cells).then(|| self.read(name, record, rows, 0..levels)).transpose();
        if let Some(heights) = own("GeomZInterface", layers + 1)? {
            return Ok(heights);
        }
        let mut thicknesses = match own("PseudoThickness", layers)? {
            Some(thicknesses) => thicknesses,
            None => self.resting_thicknesses(cells)?,
        };
        let middles = own("GeomZMid", layers)?;
        let depths = match middles.is_none().then(|| self.vertical()).flatten() {
            Some(GridSource::File(grid)) => Some(self.slice(grid, "BottomGeomDepth", 0, rows, 0..1)?),
            Some(GridSource::Generated(grid)) => Some(cells.iter().map(|&cell| grid.bottom_depth[cell]).collect()),
            None => None,
        };
        if let (None, None, Some(eos)) = (&middles, &depths, self.mesh_sources.eos()) {
            let water = own(TEMPERATURE, layers)?.zip(own(SALINITY, layers)?);
            water.iter().for_each(|(heat, salt)| to_geometric(&mut thicknesses, layers, eos, heat, salt));
        }
        let tops = match own("SshCell", 1)? {
            Some(heights) => heights,
            None => {
                let pressures = own("SurfacePressure", 1)?.unwrap_or(vec![0.0; cells.len()]);
                pressures.iter().map(|pressure| -pressure / (REFERENCE_DENSITY * GRAVITY)).collect()
            }
        };
        let mut heights = vec![f64::NAN; cells.len() * (layers + 1)];
        for (row, (heights, column)) in heights.chunks_mut(layers + 1).zip(thicknesses.chunks(layers)).enumerate() {
            let wet = || column.iter().enumerate().filter(|&(_, &thickness)| thickness > 0.0);
            let mut height = if tops[row].is_nan() { 0.0 } else { tops[row] };
            let total: f64 = wet().map(|(_, thickness)| thickness).sum();
            let stretch = match (&middles, wet().next_back()) {
                (Some(middles), Some((last, thickness))) => {
                    Some((height - middles[row * layers + last]) / (total - thickness / 2.0))
                }
                _ => depths.as_ref().map(|depths| (height + depths[row]) / total),
            };
            let stretch = stretch.filter(|&stretch| stretch > 0.0);
            for (layer, thickness) in wet() {
                heights[layer] = height;
                height -= stretch.unwrap_or(1.0) * thickness;
                heights[layer + 1] = height;
            }
        }
        Ok(heights)
    }

    fn resting_thicknesses(&self, cells: &[usize]) -> Result<Vec<f64>> {
        match self.vertical() {
            Some(GridSource::File(grid)) => self.read_wet(grid, "RefPseudoThickness", 0, Some(cells), 0..self.layers),
            Some(GridSource::Generated(grid)) => {
                let points = cells.iter().flat_map(|&cell| (0..self.layers).map(move |layer| (cell, layer)));
                let thickness = |(cell, layer)| grid.reference_thickness[(cell, layer)];
                Ok(points.map(|at| if grid.wet[at.0].contains(&at.1) { thickness(at) } else { f64::NAN }).collect())
            }
            None => {
                Err(self.file.error("it has no PseudoThickness, and no vertical grid of its size was found").into())
            }
        }
    }
}

/// Turns pseudo-thicknesses into geometric ones, in columns of so many `layers`.
fn to_geometric(thicknesses: &mut [f64], layers: usize, eos: Eos, temperatures: &[f64], salinities: &[f64]) {
    let mut above = 0.0;
    for (at, thickness) in thicknesses.iter_mut().enumerate() {
        above = if at % layers == 0 { 0.0 } else { above };
        if *thickness > 0.0 {
            let pressure = REFERENCE_DENSITY * GRAVITY * (above + 0.5 * *thickness);
            above += *thickness;
            *thickness *= REFERENCE_DENSITY * eos.specific_volume_of(temperatures[at], salinities[at], pressure);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_column_is_expanded_from_its_own_surface() {
        let (eos, water) = (Eos::Teos10, [2.0, 34.9]);
        let mut thicknesses = [2000.0, 2000.0, f64::NAN].repeat(2);
        to_geometric(&mut thicknesses, 3, eos, &[water[0]; 6], &[water[1]; 6]);
        let heights = [thicknesses[3], thicknesses[4]].map(|height| (height, water));
        let masses = Vec::from_iter(omega_cases::pseudo_thickness_under(eos, 0.0, heights.into_iter()));
        assert!(masses.iter().all(|mass| (mass - 2000.0).abs() < 1e-6) && thicknesses[4] < 1975.0, "{masses:?}");
    }
}
