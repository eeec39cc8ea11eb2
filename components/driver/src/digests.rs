//! Digests of a model's input. They follow from the values at wet points alone, whatever the files and the ranks.

use crate::Ranks;
use ndarray::{Array1, Array2, ArrayView1, Axis};
use omega_mesh::{Id, Points};
use omega_physics::Input;
use std::ops::Range;

/// The finaliser of SplitMix64, in which each bit bears on all others.
fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

fn chain(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(1, |digest, word| mix(digest ^ word))
}

/// Those of the value in single precision, so that a copy of a grid in that precision is the same grid.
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

/// A weighted sum, whose terms do not wait for each other, takes no longer than reading the column does.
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
    /// Of a number for each element of the whole mesh.
    fn of_all<L: Copy>(&self, points: &Points<L>, number: impl Fn(usize) -> u64) -> u64 {
        let terms = (0..points.owned).map(|element| chain([points.global[element].index() as u64, number(element)]));
        self.ranks.share(terms.fold(0, u64::wrapping_add)).into_iter().fold(0, u64::wrapping_add)
    }

    /// Of a number for each wet cell, given its wet layers.
    fn of_wet_cells(&self, number: impl Fn(usize, Range<usize>) -> u64) -> u64 {
        let wet = &self.input.vertical.wet;
        self.of_all(&self.input.mesh.cells.points, |cell| {
            if wet[cell].is_empty() { 0 } else { number(cell, wet[cell].clone()) }
        })
    }

    fn of_surface(&self, fields: &[&Array1<f64>]) -> u64 {
        self.of_wet_cells(|cell, _| chain(fields.iter().map(|field| rounded_bits(field[cell]))))
    }

    /// Which cells each edge joins, and how far apart they are.
    pub fn mesh(&self) -> u64 {
        let (cells, edges) = (&self.input.mesh.cells, &self.input.mesh.edges);
        let number = |cell: Option<Id<_>>| cell.map_or(0, |cell| cells.points.global[cell.index()].index() as u64 + 1);
        self.of_all(&edges.points, |edge| match edges.cells[edge].map(number) {
            [0, _] | [_, 0] => 0,
            [first, second] => chain([first, second, rounded_bits(edges.spacing[edge])]),
        })
    }

    pub fn wet_layers(&self) -> u64 {
        self.of_wet_cells(|_, wet| chain([wet.start as u64, wet.end as u64]))
    }

    pub fn vertical_grid(&self) -> u64 {
        let grid = &self.input.vertical;
        self.of_wet_cells(|cell, wet| {
            chain([
                rounded_bits(grid.bottom_depth[cell]),
                column(wet_part(&grid.reference_thickness, cell, wet), rounded_bits),
            ])
        })
    }

    pub fn movement_weights(&self) -> u64 {
        column(self.input.vertical.movement_weights.view(), rounded_bits)
    }

    pub fn coriolis(&self) -> u64 {
        self.of_surface(&[&self.input.mesh.cells.points.coriolis])
    }

    pub fn wind_stress(&self) -> Option<u64> {
        self.input.forcing.wind_stress.as_ref().map(|stress| self.of_surface(&stress.each_ref()))
    }

    /// That of the tracer with this name.
    pub fn restoring_target(&self, name: &str) -> Option<u64> {
        let state = &self.input.state;
        state.tracers[state.tracer_position(name)?].restoring_target.as_ref().map(|target| self.of_surface(&[target]))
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
