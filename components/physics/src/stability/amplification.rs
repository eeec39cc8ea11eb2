//! Von Neumann's analysis of the steppers: the factor by which one step multiplies a Fourier mode.

use num_complex::Complex64;

/// A linear wave in the velocity u and the thickness h, scaled so that its energy is |u|² + |h|²:
///
/// ```text
/// du/dt = A u − ω h        dh/dt = B h + ω u
/// ```
///
/// The imaginary parts of A and B are rotation and advection, and their real parts are damping. All are in 1/s.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mode {
    /// ω
    pub frequency: f64,
    /// A, the coefficient of u in du/dt.
    pub velocity: Complex64,
    /// B, the coefficient of h in dh/dt.
    pub thickness: Complex64,
}

/// How a stepper advances a [`Mode`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// A forward step of u, and then one of h with the new u.
    ForwardBackward,
    /// The explicit Runge–Kutta method of this order.
    RungeKutta(u32),
    /// The θ-method, of whose fixed-point iteration only some `passes` are made. In each, h takes the latest u.
    Iterated { theta: f64, passes: u32 },
    /// The semi-implicit step beside a coast, with f for the mode's rates and the greatest `frequency` of gravity waves.
    ///
    /// The θ-method multiplies a wave that it does not resolve by 1 − 1/θ. The solve holds the Coriolis force fixed,
    /// but at a coast that force has a divergence, so each pass multiplies the error by i √κ θ f Δt.
    Coastal { theta: f64, passes: u32, frequency: f64 },
}

/// κ is ωΔt/(ωΔt + this), which is a fit to the eigenvalues of the whole step in closed basins.
const COASTAL_PHASE: f64 = 60.0;

type Pair = [Complex64; 2];

impl Mode {
    /// A single variable with dφ/dt = `rate` φ.
    pub fn scalar(rate: Complex64) -> Self {
        Self { frequency: 0.0, velocity: rate, thickness: rate }
    }

    /// A bound on the magnitude of the mode's eigenvalues, in 1/s.
    pub fn fastest_rate(&self) -> f64 {
        self.frequency + self.velocity.norm().max(self.thickness.norm())
    }

    fn acceleration(&self, [u, h]: Pair) -> Complex64 {
        self.velocity * u - self.frequency * h
    }

    fn rise(&self, [u, h]: Pair) -> Complex64 {
        self.thickness * h + self.frequency * u
    }
}

impl Rule {
    fn step(self, mode: &Mode, time_step: f64, start @ [u, h]: Pair) -> Pair {
        match self {
            Self::ForwardBackward => {
                let next = u + time_step * mode.acceleration(start);
                [next, h + time_step * mode.rise([next, h])]
            }
            // On a linear equation the method is the Taylor polynomial, here in Horner's form.
            Self::RungeKutta(order) => (1..=order).rev().fold(start, |inner, power| {
                let interval = time_step / f64::from(power);
                [u + interval * mode.acceleration(inner), h + interval * mode.rise(inner)]
            }),
            Self::Iterated { theta, passes } => {
                let [weighted_u, weighted_h] = (0..passes).fold(start, |working, _| {
                    let next = u + theta * time_step * mode.acceleration(working);
                    [next, h + theta * time_step * mode.rise([next, working[1]])]
                });
                [u + (weighted_u - u) / theta, h + (weighted_h - h) / theta]
            }
            Self::Coastal { theta, passes, frequency } => {
                let kappa = frequency * time_step / (frequency * time_step + COASTAL_PHASE);
                let error = (Complex64::I * kappa.sqrt() * theta * mode.velocity * time_step).powu(passes);
                start.map(|value| value * (error - (1.0 - theta)) / theta)
            }
        }
    }

    /// The growth per step: the logarithm of the spectral radius of the amplification matrix. Infinite on overflow.
    pub fn growth(self, mode: &Mode, time_step: f64) -> f64 {
        let [[a, c], [b, d]] =
            [[1.0, 0.0], [0.0, 1.0]].map(|unit| self.step(mode, time_step, unit.map(Complex64::from)));
        let (mean, root) = (0.5 * (a + d), (0.25 * (a - d) * (a - d) + b * c).sqrt());
        let radius = (mean + root).norm().max((mean - root).norm());
        if radius.is_nan() { f64::INFINITY } else { radius.ln() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_factors_of_an_oscillation_are_the_known_ones() {
        let (phase, inertial) = (0.3_f64, Mode::scalar(Complex64::I));
        for (rule, square) in [
            (Rule::ForwardBackward, 1.0 + phase.powi(2)),
            (Rule::RungeKutta(2), 1.0 + phase.powi(4) / 4.0),
            (Rule::RungeKutta(4), 1.0 - phase.powi(6) / 72.0 + phase.powi(8) / 576.0),
            (Rule::Iterated { theta: 0.5, passes: 3 }, 1.0 - phase.powi(4) / 4.0 + phase.powi(6) / 16.0),
        ] {
            assert!((rule.growth(&inertial, phase) - 0.5 * square.ln()).abs() < 1e-15, "{rule:?}");
        }
    }

    #[test]
    fn forward_backward_keeps_a_wave_while_its_square_phase_and_twice_its_damping_are_below_four() {
        let growth = |frequency, damping: f64| {
            Rule::ForwardBackward.growth(&Mode { frequency, velocity: (-damping).into(), ..Mode::default() }, 1.0)
        };
        assert!(growth(1.99, 0.0).abs() < 1e-14 && growth(2.01, 0.0) > 0.1);
        assert!(growth(1.0, 1.49) < 0.0 && growth(1.0, 1.51) > 0.0);
    }
}
