//! Which points of a file are water. Omega writes 0 at the others in alternate steps, and input may hold anything.

use super::{Dataset, Role, Variable};
use crate::Result;
use crate::cf::{blocks, is_certain_marker, is_marker};
use omega_mesh::Table;
use omega_physics::{FILL, SALINITY, TEMPERATURE};
use std::ops::Range;

/// Beyond this size a value is a fill, such as MPAS-Ocean's −10³⁴, which its files do not declare.
const LARGEST: f64 = 1e33;
const LAYERED: &[Role] = &[Role::Cells, Role::Layers];

/// About how many values are read at once.
const SLAB: usize = 1 << 20;

/// The wet layers of each element, counted from 0.
#[derive(Clone, Debug, PartialEq)]
pub struct WetLayers(pub Vec<Range<usize>>);

impl WetLayers {
    /// For edges or vertices: the layers in which any of their `cells` is wet.
    pub fn around(&self, cells: &Table<u32>) -> Self {
        let hull = |cells: &[u32]| {
            let wet = cells.iter().filter_map(|&cell| self.0.get(cell as usize).filter(|wet| !wet.is_empty()).cloned());
            wet.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
        };
        Self(cells.rows().map(hull).collect())
    }

    /// Whether an element is dry at this `level` of a variable's `vertical` axis, or throughout if there is no such axis.
    pub fn is_dry(&self, element: usize, vertical: Option<Role>, level: usize) -> bool {
        self.0.get(element).is_some_and(|wet| match vertical {
            Some(Role::Layers) => !wet.contains(&level),
            Some(_) => wet.is_empty() || !(wet.start..=wet.end).contains(&level),
            None => wet.is_empty(),
        })
    }
}

impl Variable {
    /// Whether it describes the water. The mesh and the sea floor do not, and have values on land too.
    pub fn is_of_water(&self) -> bool {
        self.place().is_some() && self.vertical().or(self.length(Role::Time).map(|_| Role::Time)).is_some()
    }

    /// Turns the markers of missing values that a field on the mesh does not declare into [`FILL`]. A height or a
    /// pressure may be −999.
    pub fn fill_undeclared(&self, values: &mut [f64]) {
        let is_among = |names: &[&str]| names.iter().any(|name| self.name_rank(name).is_some());
        let is_tracer = is_among(&[TEMPERATURE, SALINITY]);
        let is_state = is_tracer || is_among(&["PseudoThickness", "RefPseudoThickness", "NormalVelocity"]);
        let is_in_kelvin = is_tracer && self.conversion_to_model().is_ok_and(|conversion| conversion.of(0.0) < -273.0);
        let is_missing = |value: f64| match value.abs() {
            0.0 => is_in_kelvin,
            ..99.0 => false,
            size if size > LARGEST => value.is_finite(),
            _ if is_tracer || is_state && value < 0.0 => is_marker(value),
            size => (is_state || size > 1e19) && is_certain_marker(value),
        };
        values.iter_mut().filter(|value| self.place().is_some() && is_missing(**value)).for_each(|value| *value = FILL);
    }
}

impl Dataset {
    /// The wet layers by its layer numbers or its thickness, if it has either.
    pub fn wet_layers(&self) -> Result<Option<WetLayers>> {
        let thickness = self.on_axes("PseudoThickness", LAYERED).or(self.on_axes("RefPseudoThickness", LAYERED));
        let by_thickness = || self.wet_where(thickness, |&value| value != 0.0 && value != FILL);
        // Output counts layers from 0, but not if it was made of an input by hand.
        match if self.is_output() { by_thickness()? } else { self.numbered_layers()? } {
            None if self.is_output() => self.numbered_layers(),
            None => by_thickness(),
            found => Ok(found),
        }
    }

    /// A fallback, in which a column ends where the salinity, or else the temperature, has no more values. No sea has a
    /// salinity of 0 below saltier water or throughout, but the temperature may be 0.
    pub fn wet_layers_by_tracers(&self) -> Result<Option<WetLayers>> {
        let found = match self.on_axes(SALINITY, LAYERED) {
            None => self.wet_where(self.on_axes(TEMPERATURE, LAYERED), |&value| value != FILL)?,
            salinity => self.wet_where(salinity, |&value| value != 0.0 && value != FILL)?,
        };
        Ok(found.map(|wet| WetLayers(wet.0.into_iter().map(|wet| 0..wet.end).collect())))
    }

    /// The variable of this name, if it holds numbers and has just these axes beside that of time.
    fn on_axes(&self, name: &str, roles: &[Role]) -> Option<&Variable> {
        self.variable(name).filter(|variable| {
            let own = variable.axes.iter().map(|axis| &axis.role).filter(|&&role| role != Role::Time);
            own.eq(roles) && variable.axes.iter().all(|axis| axis.length > 0) && variable.holds_numbers()
        })
    }

    /// In each column of the first record, the layers from the first to the last that `is_water`. `None` if there is no
    /// variable, or no water at all.
    fn wet_where(&self, variable: Option<&Variable>, is_water: impl Fn(&f64) -> bool) -> Result<Option<WetLayers>> {
        let Some(variable) = variable else { return Ok(None) };
        let [cells, layers] = [Role::Cells, Role::Layers].map(|role| variable.length(role).unwrap_or(0));
        omega_mesh::require_memory("its columns", 16.0 * cells as f64).map_err(|cause| self.error(cause))?;
        let mut wet = Vec::new();
        for block in blocks(&variable.record(0), SLAB.next_multiple_of(layers)) {
            let mut values = self.read(variable, &block)?;
            variable.fill_undeclared(&mut values);
            wet.extend(values.chunks(layers).map(|column| {
                let (top, bottom) = (column.iter().position(&is_water), column.iter().rposition(&is_water));
                top.zip(bottom).map_or(0..0, |(top, bottom)| top..bottom + 1)
            }));
        }
        Ok(wet.iter().any(|wet| !wet.is_empty()).then_some(WetLayers(wet)))
    }

    fn numbered_layers(&self) -> Result<Option<WetLayers>> {
        let numbers = |name| self.on_axes(name, &[Role::Cells]).map(|it| self.read(it, &it.record(0))).transpose();
        let (Some(bottoms), tops) = (numbers("MaxLayerCell")?, numbers("MinLayerCell")?) else { return Ok(None) };
        let has_records = self.variable("MaxLayerCell").is_some_and(|numbers| numbers.length(Role::Time).is_some());
        let first = if self.is_output() && has_records { 0.0 } else { 1.0 };
        let wet = bottoms.iter().enumerate().map(|(cell, &bottom)| {
            let top = tops.as_ref().and_then(|tops| tops.get(cell).copied()).unwrap_or(first);
            if bottom < FILL { (top - first) as usize..(bottom - first + 1.0) as usize } else { 0..0 }
        });
        Ok(Some(WetLayers(wet.collect())))
    }
}
