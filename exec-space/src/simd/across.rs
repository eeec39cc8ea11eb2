//! Columns of one layer: lanes run across consecutive elements.

use super::access::{Access, Values};
use super::job::Taken;
use super::pack::{Pack, WIDTH};
use crate::array::Array;
use crate::device;
use crate::language::{Backend, Columns, Real, Scratch};
use crate::layout::BLOCK;

#[derive(Clone, Copy)]
pub struct Across<'a, V: Pack> {
    access: Access<'a>,
    start: usize,
    /// The lanes that are wet and within the task.
    active: V::Mask,
    /// Whether all lanes are active.
    whole: bool,
    profiles: *mut V,
    totals: *mut V,
    taken: &'a Taken,
}

/// One element for each lane. The variant is known at compile time once inlined.
#[derive(Clone, Copy)]
pub enum Elements {
    /// A tile's own elements, which lie within one block.
    Consecutive(usize),
    /// A tile's neighbours in one slot of some links.
    Listed(*const u32),
    Gathered([u32; WIDTH]),
}

#[device]
impl Elements {
    fn lane(self, lane: usize) -> usize {
        match self {
            Self::Consecutive(start) => start + lane,
            Self::Listed(elements) => unsafe { *elements.add(lane) as usize },
            Self::Gathered(elements) => elements[lane] as usize,
        }
    }
    fn gather<V: Pack>(self, array: Values) -> V {
        match self {
            Self::Consecutive(start) => array.pack(start, 0),
            _ => V::build(|lane| array.get(self.lane(lane))),
        }
    }
    fn entry<T>(self, array: Values, slot: usize, lane: usize) -> T {
        match self {
            Self::Consecutive(start) => array.get(array.slot(BLOCK, start, slot) + lane),
            _ => array.entry(BLOCK, self.lane(lane), slot),
        }
    }
    fn integers<V: Pack>(self, array: Values, slot: usize) -> V {
        V::build(|lane| V::integer(self.entry(array, slot, lane)))
    }
}

#[device]
impl<'a, V: Pack> Across<'a, V> {
    pub fn new(access: Access<'a>, start: usize, profiles: *mut V, totals: *mut V, taken: &'a Taken) -> Self {
        let task = access.task;
        if task.trace.is_all_wet && task.elements.start <= start && start + V::LEN <= task.elements.end {
            let active = V::constant(0.0).equal(V::constant(0.0));
            return Self { access, start, active, whole: true, profiles, totals, taken };
        }
        let lanes = V::build(|lane| V::integer(lane as i32));
        let offset = |element: usize| V::number(element.saturating_sub(start).min(V::LEN) as i32);
        let within = offset(task.elements.start).less_or_equal(lanes) & lanes.less(offset(task.elements.end));
        let wet = V::constant(0.0).less(Elements::Consecutive(start).integers(access.wet(), 1));
        Self { access, start, active: within & wet, whole: V::bits(!(within & wet)) == 0, profiles, totals, taken }
    }
}

#[device]
impl<V: Pack> Columns for Across<'_, V> {
    type Value = V;
    type Layers = Self;
    type Sweep = Self;

    fn new_profile(self) -> usize {
        self.taken.profiles.replace(self.taken.profiles.get() + 1)
    }
    fn for_layers(self, body: impl Fn(Self)) {
        body(self);
    }
    fn sweep<const N: usize>(self, _: bool, step: impl Fn(Self, [Real<V>; N]) -> [Real<V>; N]) -> usize {
        let total = self.access.totals(self.taken.totals.replace(self.taken.totals.get() + N), N);
        unsafe { self.totals.add(total).cast::<[Real<V>; N]>().write(step(self, [Real::zero(); N])) };
        total
    }
}

#[device]
impl<V: Pack> Scratch for Across<'_, V> {
    type Value = V;

    fn load_profile(self, profile: usize, shift: isize) -> V {
        if shift == 0 { unsafe { *self.profiles.add(self.access.profile(profile)) } } else { V::constant(0.0) }
    }
    fn store_profile(self, profile: usize, value: V) {
        unsafe { *self.profiles.add(self.access.profile(profile)) = value }
    }
}

#[device]
impl<V: Pack> Backend for Across<'_, V> {
    type Element = Elements;
    type Slot = usize;

    fn own(self) -> Elements {
        Elements::Consecutive(self.start)
    }
    fn element_number(self) -> V {
        V::build(|lane| V::integer((self.start + lane) as i32))
    }
    fn layer_number(self) -> V {
        V::constant(0.0)
    }
    fn pick_profile(self, profile: usize, _: V) -> V {
        self.load_profile(profile, 0)
    }
    fn is_wet(self, shift: isize) -> V::Mask {
        V::constant(shift as f64).equal(V::constant(0.0))
    }
    fn is_wet_in(self, ranges: &Array, elements: Elements, shift: isize) -> V::Mask {
        self.is_wet(shift) & V::constant(0.0).less(elements.integers(self.access.gathered(ranges), 1))
    }
    fn abort_if(self, mask: V::Mask, code: u8) {
        if let bits @ 1.. = V::bits(mask & self.active) {
            self.access.task.abort(code, self.start + bits.trailing_zeros() as usize);
        }
    }
    fn load(self, array: &Array, elements: Elements, shift: isize) -> V {
        if shift == 0 {
            elements.gather(self.access.input(array, || matches!(elements, Elements::Consecutive(_))))
        } else {
            V::constant(0.0)
        }
    }
    fn load_flat(self, array: &Array, elements: Elements) -> V {
        elements.gather(self.access.gathered(array))
    }
    fn load_total(self, total: usize) -> V {
        unsafe { *self.totals.add(self.access.totals(total, 1)) }
    }
    fn store(self, array: &Array, value: V) {
        let array = self.access.output(array);
        // A masked store is slow on some processors.
        if self.whole {
            return array.set_pack(self.start, value);
        }
        array.set_pack(self.start, V::choose(self.active, value, array.pack(self.start, 0)));
    }
    fn store_flat(self, array: &Array, value: V) {
        self.store(array, value);
    }
    fn slot(self, position: usize) -> usize {
        position
    }
    fn neighbour(self, links: &Array, elements: Elements, slot: usize) -> Elements {
        let links = self.access.gathered(links);
        if let Elements::Consecutive(start) = elements {
            return Elements::Listed(links.pointer(links.slot(BLOCK, start, slot + 1)));
        }
        let mut neighbours = [0; WIDTH];
        for (lane, neighbour) in neighbours.iter_mut().enumerate() {
            *neighbour = elements.entry(links, slot + 1, lane);
        }
        Elements::Gathered(neighbours)
    }
    fn weight(self, weights: &Array, elements: Elements, slot: usize) -> V {
        let weights = self.access.gathered(weights);
        match elements {
            Elements::Consecutive(start) => weights.pack(weights.slot(BLOCK, start, slot), 0),
            _ => V::build(|lane| elements.entry(weights, slot, lane)),
        }
    }
    fn store_weight(self, weights: &Array, slot: usize, value: V) {
        let weights = self.access.output(weights);
        let offset = weights.slot(BLOCK, self.start, slot);
        weights.set_pack(offset, V::choose(self.active, value, weights.pack(offset, 0)));
    }
    fn fold<const N: usize>(
        self,
        links: &Array,
        elements: Elements,
        totals: &mut [Real<V>; N],
        step: impl Fn(&mut [Real<V>; N], usize),
    ) {
        let (links, mut shortest, mut longest) = (self.access.gathered(links), u32::MAX, 0);
        for lane in 0..V::LEN {
            let length: u32 = elements.entry(links, 0, lane);
            (shortest, longest) = (shortest.min(length), longest.max(length));
        }
        let (lengths, mut number) = (elements.integers::<V>(links, 0), V::constant(0.0));
        for slot in 0..longest {
            let before = *totals;
            step(totals, slot as usize);
            // A few selects cost less than a branch that is hard to predict.
            if N <= 2 || slot >= shortest {
                for i in 0..N {
                    totals[i].0 = V::choose(number.less(lengths), totals[i].0, before[i].0);
                }
            }
            number = number + V::constant(1.0);
        }
    }
}
