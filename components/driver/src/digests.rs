//! Digests of a model's input. They follow from the values at wet points alone, whatever the files and the ranks.

use crate::{Config, Ranks};
use ndarray::{Array1, Array2, ArrayView1, Axis};
use omega_mesh::{Id, Points};
use omega_physics::Input;
use std::collections::BTreeMap;
use std::ops::Range;

/// A restart fits only the grid that it was written on, so these digests must match. A branch may change the others.
pub const MESH: &str = "mesh";
pub const WET_LAYERS: &str = "set of wet layers";
pub const VERTICAL_GRID: &str = "vertical grid";

/// The finaliser of SplitMix64, in which each bit bears on all others.
fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

fn chain(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(1, |digest, word| mix(digest ^ word))
}

/// The bits of the value in single precision, so that a copy of a grid in that precision is the same grid.
fn rounded_bits(value: f64) -> u64 {
    (value as f32 + 0.0).to_bits().into()
}

/// The sum with zero makes −0 into 0. The upper bits are copied down, or else two changes of sign would cancel in a sum.
fn exact_bits(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    bits ^ bits >> 32
}

fn wet_part(field: &Array2<f64>, row: usize, wet: Range<usize>) -> ArrayView1<'_, f64> {
    field.row(row).slice_axis_move(Axis(0), if wet.is_empty() { 0..0 } else { wet }.into())
}

/// The digest of a column. It is a weighted sum and not a chain, so that it runs at the speed of memory.
fn column(values: ArrayView1<f64>, bits: impl Fn(f64) -> u64) -> u64 {
    let add = |(sum, weight): (u64, u64), &value| (sum.wrapping_add(bits(value).wrapping_mul(weight)), weight + 2);
    values.iter().fold((0, 1), add).0
}

/// All methods are collective.
pub(crate) struct Digests<'a> {
    pub input: &'a Input,
    pub ranks: &'a Ranks,
}

impl Digests<'_> {
    /// The digests of the grid and of the forcing that the config uses, by the names that messages give them.
    pub fn of_inputs(&self, config: &Config) -> BTreeMap<String, String> {
        let Input { mesh, vertical, state, forcing } = self.input;
        let mut all = vec![
            (MESH.to_owned(), self.mesh()),
            (WET_LAYERS.into(), self.of_wet_cells(|_, wet| chain([wet.start as u64, wet.end as u64]))),
            (VERTICAL_GRID.into(), self.vertical_grid()),
            ("set of movement weights".into(), column(vertical.movement_weights.view(), rounded_bits)),
            ("Coriolis parameter".into(), self.of_surface(&mesh.cells.points.coriolis)),
        ];
        for name in config.own_forcing() {
            all.extend(forcing.fields.get(name).map(|values| (format!("forcing {name}"), self.of_surface(values))));
        }
        for name in config.settings.restored_tracers() {
            let target = state.tracer_position(name).and_then(|at| state.tracers[at].restoring_target.as_ref());
            all.extend(target.map(|target| (format!("restoring target for {name}"), self.of_surface(target))));
        }
        all.into_iter().map(|(name, digest)| (name, format!("{digest:016x}"))).collect()
    }

    /// The digest of a number for each element of the whole mesh.
    fn of_all<L: Copy>(&self, points: &Points<L>, number: impl Fn(usize) -> u64) -> u64 {
        let terms = (0..points.owned).map(|element| chain([points.global[element].index() as u64, number(element)]));
        self.ranks.share(terms.fold(0, u64::wrapping_add)).into_iter().fold(0, u64::wrapping_add)
    }

    /// The digest of a number for each wet cell, given its wet layers.
    fn of_wet_cells(&self, number: impl Fn(usize, Range<usize>) -> u64) -> u64 {
        let wet = &self.input.vertical.wet;
        self.of_all(&self.input.mesh.cells.points, |cell| {
            if wet[cell].is_empty() { 0 } else { number(cell, wet[cell].clone()) }
        })
    }

    fn of_surface(&self, field: &Array1<f64>) -> u64 {
        self.of_wet_cells(|cell, _| chain([rounded_bits(field[cell])]))
    }

    /// Which cells each edge joins, and how far apart they are.
    fn mesh(&self) -> u64 {
        let (cells, edges) = (&self.input.mesh.cells, &self.input.mesh.edges);
        let number = |cell: Option<Id<_>>| cell.map_or(0, |cell| cells.points.global[cell.index()].index() as u64 + 1);
        self.of_all(&edges.points, |edge| match edges.cells[edge].map(number) {
            [0, _] | [_, 0] => 0,
            [first, second] => chain([first, second, rounded_bits(edges.spacing[edge])]),
        })
    }

    fn vertical_grid(&self) -> u64 {
        let grid = &self.input.vertical;
        self.of_wet_cells(|cell, wet| {
            let layers = column(wet_part(&grid.reference_thickness, cell, wet), rounded_bits);
            chain([rounded_bits(grid.bottom_depth[cell]), layers])
        })
    }

    /// Every bit counts here, since the members of an ensemble may differ by no more.
    pub fn state(&self) -> u64 {
        let Input { mesh, vertical, state, .. } = self.input;
        let of = |field, row, wet| column(wet_part(field, row, wet), exact_bits);
        let cells = self.of_wet_cells(|cell, wet| {
            let fields = [&state.thickness].into_iter().chain(state.tracers.iter().map(|tracer| &tracer.values));
            chain(fields.map(|field| of(field, cell, wet.clone())).chain([exact_bits(state.surface_pressure[cell])]))
        });
        let edges = self
            .of_all(&mesh.edges.points, |edge| of(&state.velocity, edge, vertical.wet_in_all(mesh.edges.cells[edge])));
        chain([cells, edges])
    }
}
