//! Columns of several layers: lanes run along the layers, and in sweeps across a tile of columns.

use super::access::Access;
use super::job::Taken;
use super::pack::{HALF_PACK, Pack};
use crate::array::Array;
use crate::device;
use crate::language::{Backend, Columns, Real, Scratch};

/// `V::LEN` consecutive columns. In scratch each has its layers together, `pitch` values from the next.
#[derive(Clone, Copy)]
pub struct Tile<'a, V> {
    access: Access<'a>,
    stride: usize,
    start: usize,
    /// `V::LEN`, or 1 in a kernel without sweeps, whose phases then find each other's data in the nearest cache.
    columns: usize,
    profiles: *mut V,
    pitch: usize,
    totals: *mut V,
    taken: &'a Taken,
}

/// Lanes are the layers `k..` of one column.
#[derive(Clone, Copy)]
pub struct Along<'a, V> {
    tile: Tile<'a, V>,
    own: usize,
    k: usize,
    first: usize,
    end: usize,
    /// For each lane, the number of wet layers above it and below it.
    room: [V; 2],
}

/// Lanes are the columns of a tile, all in layer `k`.
#[derive(Clone, Copy)]
pub struct Sweep<'a, V> {
    tile: Tile<'a, V>,
    k: usize,
}

#[device]
impl<'a, V: Pack> Tile<'a, V> {
    pub fn new(
        access: Access<'a>,
        (start, columns): (usize, usize),
        (profiles, pitch): (*mut V, usize),
        totals: *mut V,
        taken: &'a Taken,
    ) -> Self {
        Self { access, stride: access.task.trace.shape.stride, start, columns, profiles, pitch, totals, taken }
    }
    /// The columns that are outside the task count as dry.
    fn bound(self, column: usize, slot: usize) -> i32 {
        let own = self.start + column;
        if self.access.task.elements.start <= own && own < self.access.task.elements.end {
            self.access.wet().bound(1, own, slot)
        } else {
            0
        }
    }
    fn scratch(self, profile: usize, column: usize, k: usize) -> *mut V::Scalar {
        self.profiles
            .wrapping_add(self.access.profile(profile) * self.pitch)
            .cast::<V::Scalar>()
            .wrapping_add(column * self.pitch + k)
    }
}

#[device]
fn layer_numbers<V: Pack>(k: usize) -> V {
    V::build(|lane| V::integer(lane as i32)) + V::number(k as i32)
}

#[device]
impl<'a, V: Pack> Columns for Tile<'a, V> {
    type Value = V;
    type Layers = Along<'a, V>;
    type Sweep = Sweep<'a, V>;

    fn new_profile(self) -> usize {
        self.taken.profiles.replace(self.taken.profiles.get() + 1)
    }
    fn for_layers(self, body: impl Fn(Along<'a, V>)) {
        for column in 0..self.columns {
            let (first, end) = (self.bound(column, 0), self.bound(column, 1));
            let (top, bottom) = (V::number(first), V::number(end - 1));
            let (own, first, end) = (self.start + column, first as usize, end as usize);
            for pack in first / V::LEN..end.div_ceil(V::LEN) {
                let k = pack * V::LEN;
                let layers = layer_numbers::<V>(k);
                body(Along { tile: self, own, k, first, end, room: [layers - top, bottom - layers] });
            }
        }
    }
    fn sweep<const N: usize>(self, downward: bool, step: impl Fn(Sweep<'a, V>, [Real<V>; N]) -> [Real<V>; N]) -> usize {
        let first = V::build(|column| V::integer(self.bound(column, 0)));
        let end = V::build(|column| V::integer(self.bound(column, 1)));
        let mut depth = 0;
        for column in 0..V::LEN {
            depth = depth.max(self.bound(column, 1) as usize);
        }
        let mut carry = [Real::zero(); N];
        for n in 0..depth {
            let k = if downward { n } else { depth - 1 - n };
            let layer = V::number(k as i32);
            let (wet, next) = (first.less_or_equal(layer) & layer.less(end), step(Sweep { tile: self, k }, carry));
            for i in 0..N {
                carry[i].0 = V::choose(wet, next[i].0, carry[i].0);
            }
        }
        let total = self.access.totals(self.taken.totals.replace(self.taken.totals.get() + N), N);
        unsafe { self.totals.add(total).cast::<[Real<V>; N]>().write(carry) };
        total
    }
}

#[device]
impl<V: Pack> Scratch for Sweep<'_, V> {
    type Value = V;

    fn load_profile(self, profile: usize, _: isize) -> V {
        V::build(|column| unsafe { *self.tile.scratch(profile, column, self.k) })
    }
    fn store_profile(self, profile: usize, value: V) {
        for column in 0..V::LEN {
            unsafe { *self.tile.scratch(profile, column, self.k) = value.lane(column) }
        }
    }
}

#[device]
impl<V: Pack> Along<'_, V> {
    fn scratch(self, profile: usize) -> *mut V::Scalar {
        self.tile.scratch(profile, self.own - self.tile.start, self.k)
    }
    fn wet_lanes(self) -> V::Mask {
        V::constant(0.0).less_or_equal(self.room[0]) & V::constant(0.0).less_or_equal(self.room[1])
    }
}

#[device]
impl<V: Pack> Scratch for Along<'_, V> {
    type Value = V;

    fn load_profile(self, profile: usize, shift: isize) -> V {
        unsafe { V::read(self.scratch(profile).wrapping_offset(self.tile.access.shift(shift))) }
    }
    fn store_profile(self, profile: usize, value: V) {
        unsafe { value.write(self.scratch(profile)) }
    }
}

#[device]
impl<V: Pack> Backend for Along<'_, V> {
    type Element = usize;
    type Slot = usize;

    fn own(self) -> usize {
        self.own
    }
    fn element_number(self) -> V {
        V::number(self.own as i32)
    }
    fn layer_number(self) -> V {
        layer_numbers(self.k)
    }
    fn pick_profile(self, profile: usize, layer: V) -> V {
        let wet = |lane| V::index(layer.lane(lane)).max(self.first).min(self.end - 1);
        // SAFETY: a wet layer lies within its column's scratch.
        V::build(|lane| unsafe { *self.tile.scratch(profile, self.own - self.tile.start, wet(lane)) })
    }
    fn is_wet(self, shift: isize) -> V::Mask {
        if shift == 0 {
            return self.wet_lanes();
        }
        V::constant(shift.unsigned_abs() as f64).less_or_equal(self.room[usize::from(shift > 0)])
    }
    fn is_wet_in(self, ranges: &Array, element: usize, shift: isize) -> V::Mask {
        let bound = |slot| V::number(self.tile.access.gathered(ranges).bound(1, element, slot) - shift as i32);
        let layers = layer_numbers::<V>(self.k);
        bound(0).less_or_equal(layers) & layers.less(bound(1))
    }
    fn abort_if(self, mask: V::Mask, code: u8) {
        if let bits @ 1.. = V::bits(mask & self.wet_lanes()) {
            self.tile.access.task.abort(code, self.own * self.tile.stride + self.k + bits.trailing_zeros() as usize);
        }
    }
    fn load(self, array: &Array, element: usize, shift: isize) -> V {
        let (array, offset) =
            (self.tile.access.input(array, || element == self.own && shift == 0), element * self.tile.stride + self.k);
        if shift == 0 {
            array.prefetch::<V>(offset);
        }
        array.pack(offset, shift)
    }
    fn load_flat(self, array: &Array, element: usize) -> V {
        V::broadcast(self.tile.access.gathered(array).get(element))
    }
    fn load_total(self, total: usize) -> V {
        let total = self.tile.access.totals(total, 1);
        V::broadcast(unsafe { *self.tile.totals.add(total).cast::<V::Scalar>().add(self.own - self.tile.start) })
    }
    fn store(self, array: &Array, value: V) {
        let array = self.tile.access.output(array);
        let whole = self.first <= self.k && self.k + V::LEN <= self.end;
        let (offset, mut value) = (self.own * self.tile.stride + self.k, value);
        array.prefetch::<V>(offset);
        if !whole {
            value = V::choose(self.wet_lanes(), value, V::constant(0.0));
            if self.tile.stride < V::LEN {
                for lane in 0..HALF_PACK {
                    unsafe { *array.pointer(offset + lane) = value.lane(lane) }
                }
                return;
            }
        }
        array.set_pack(offset, value);
    }
    fn store_flat(self, array: &Array, value: V) {
        if self.k <= self.first {
            unsafe { *self.tile.access.output(array).pointer(self.own) = value.lane((self.first - self.k) % V::LEN) }
        }
    }
    fn slot(self, position: usize) -> usize {
        position
    }
    fn neighbour(self, links: &Array, element: usize, slot: usize) -> usize {
        self.tile.access.gathered(links).entry::<u32>(1, element, slot + 1) as usize
    }
    fn weight(self, weights: &Array, element: usize, slot: usize) -> V {
        V::broadcast(self.tile.access.gathered(weights).entry(1, element, slot))
    }
    fn store_weight(self, weights: &Array, slot: usize, value: V) {
        let weights = self.tile.access.output(weights);
        unsafe { *weights.pointer(weights.slot(1, self.own, slot)) = value.lane(0) }
    }
    fn fold<const N: usize>(
        self,
        links: &Array,
        element: usize,
        totals: &mut [Real<V>; N],
        step: impl Fn(&mut [Real<V>; N], usize),
    ) {
        for slot in 0..self.tile.access.gathered(links).entry::<u32>(1, element, 0) {
            step(totals, slot as usize);
        }
    }
}
