//! The difference between two streams of values.

use omega_physics::FILL;

/// The mean magnitude, the root mean square and the greatest magnitude.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Norms {
    pub l1: f64,
    pub l2: f64,
    pub linf: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    sizes: f64,
    squares: f64,
    greatest: f64,
}

impl Sums {
    fn add(&mut self, size: f64) {
        (self.sizes, self.squares) = (self.sizes + size, self.squares + size * size);
        self.greatest = if size > self.greatest { size } else { self.greatest };
    }

    fn norms(self, count: u64) -> Norms {
        let count = count.max(1) as f64;
        Norms { l1: self.sizes / count, l2: (self.squares / count).sqrt(), linf: self.greatest }
    }
}

/// The difference of B from A. `Place` says where a pair of values is.
#[derive(Clone, Debug, Default)]
pub struct Difference<Place> {
    /// Pairs of finite numbers, which are those in the norms.
    pub compared: u64,
    /// The compared pairs that are not equal.
    pub unequal: u64,
    /// Pairs that are both NaN, or the same infinity.
    pub shared_non_finite: u64,
    /// Pairs in which a fill value, NaN or an infinity faces anything else.
    pub unlike: u64,
    /// The first unlike pair, or else the pair that differs most.
    pub worst: Option<(Place, [f64; 2])>,
    errors: Sums,
    /// The greatest error of a pair that are not neighbours in single precision.
    beyond_rounding: f64,
    reference: Sums,
}

impl<Place> Difference<Place> {
    /// `place` is given a position in the slices. `is_single` says that they were rounded to single precision.
    pub fn add(&mut self, [a, b]: [&[f64]; 2], is_single: bool, place: impl Fn(usize) -> Place) {
        let mut worst = None;
        for (position, (&a, &b)) in a.iter().zip(b).enumerate() {
            if a != FILL && b != FILL && a.is_finite() && b.is_finite() {
                let error = (a - b).abs();
                if error > self.errors.greatest && self.unlike == 0 {
                    worst = Some(position);
                }
                if error > self.beyond_rounding && !(is_single && (a.min(b) as f32).next_up() == a.max(b) as f32) {
                    self.beyond_rounding = error;
                }
                self.compared += 1;
                self.unequal += u64::from(a != b);
                self.errors.add(error);
                self.reference.add(a.abs());
            } else if a == b || a.is_nan() && b.is_nan() {
                self.shared_non_finite += u64::from(a != FILL);
            } else {
                worst = if self.unlike == 0 { Some(position) } else { worst };
                self.unlike += 1;
            }
        }
        if let Some(position) = worst {
            self.worst = Some((place(position), [a[position], b[position]]));
        }
    }

    pub fn absolute(&self) -> Norms {
        self.errors.norms(self.compared)
    }

    /// Each norm over that of A. It is 0 if there is no difference, even if A is 0.
    pub fn relative(&self) -> Norms {
        let (errors, sizes) = (self.absolute(), self.reference.norms(self.compared));
        let ratio = |error: f64, size: f64| if error == 0.0 { 0.0 } else { error / size };
        Norms { l1: ratio(errors.l1, sizes.l1), l2: ratio(errors.l2, sizes.l2), linf: ratio(errors.linf, sizes.linf) }
    }

    /// max |A|
    pub fn size(&self) -> f64 {
        self.reference.greatest
    }

    /// Whether max |B − A| ≤ `absolute` + `relative` max |A|, with no unlike pair. However close two values are, single
    /// precision may round them apart, so with any `relative` share its neighbours pass.
    pub fn is_within(&self, relative: f64, absolute: f64) -> bool {
        let error = if relative > 0.0 { self.beyond_rounding } else { self.errors.greatest };
        self.unlike == 0 && error <= absolute + relative * self.size()
    }
}
