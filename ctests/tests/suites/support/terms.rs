//! Single terms of the equations on the plane, with the norms that Omega's unit tests assert.
//!
//! Some take analytic auxiliary fields, which no state gives. Only this file reaches behind `Model` to set them.

use super::case::Case;
use super::plane::{
    self, A, B, LAPLACIAN_NORMS, MESH, Place, WAVENUMBER_SQUARED, cells, edges, normal, norms, vertices,
};
use super::spaces::On;
use exec_space::{Arena, Field, Plan, Precision, Space};
use ndarray::Array2;
use omega_mesh::{Cell, Edge, Vertex};
use omega_physics::fields::{Prognostic, Update};
use omega_physics::grid::Grid;
use omega_physics::processes::momentum::Momentum;
use omega_physics::processes::momentum::MomentumSettings;
use omega_physics::processes::momentum::friction::{Derivatives, Viscosity};
use omega_physics::processes::{Diagnosis, Ocean};
use omega_physics::{BottomDrag, GRAVITY, PressureForce, Quantity};

/// What `compute` makes of a layer with h = 1 and u = U·n̂, and these terms.
fn with_ocean<const N: usize>(
    precision: Precision,
    terms: fn(&mut MomentumSettings),
    compute: impl Fn(&mut Space, &Ocean, &Prognostic) -> [Array2<f64>; N],
) -> [Array2<f64>; N] {
    let Case { input, mut settings } = Case::layer(&MESH, cells(|_| 1.0), normal(Place::velocity));
    terms(&mut settings.momentum);
    On::All.agree(precision, |mut space| {
        let ocean = Ocean::new(&mut space, &input, &settings, &Default::default()).unwrap();
        let state = Prognostic::new(&space, &ocean.grid, &input.state).unwrap();
        compute(&mut space, &ocean, &state)
    })
}

/// The analytic divergence and vorticity.
fn derivatives(space: &Space, grid: &Grid) -> (Field<Cell>, Field<Vertex>) {
    (
        grid.cells.upload(space, "divergence", cells(Place::divergence).view()).unwrap(),
        grid.vertices.upload(space, "vorticity", vertices(Place::vorticity).view()).unwrap(),
    )
}

/// L, δ₂ and ζ₂ from the analytic δ and ζ.
pub fn velocity_laplacians() -> [Array2<f64>; 3] {
    with_ocean(
        Precision::F64,
        |_| (),
        |space, Ocean { grid, open_water, .. }, _| {
            let ((divergence, vorticity), arena, mut found) = (derivatives(space, grid), Arena::default(), None);
            let mut plan = Plan::new(&arena);
            let derivatives = Derivatives { grid, divergence: &divergence, vorticity: &vorticity };
            let laplacian = derivatives.velocity_laplacian(&mut plan);
            let divergent = derivatives.divergent_stress(&mut plan, open_water, Viscosity::LAPLACIAN);
            let rotational = derivatives.rotational_stress(&mut plan, open_water, Viscosity::LAPLACIAN);
            plan.call(&[laplacian, divergent, rotational], &[], |space| {
                found = Some([
                    grid.edges.download(space, laplacian, (0.0, 0))?,
                    grid.cells.download(space, divergent, (0.0, 0))?,
                    grid.vertices.download(space, rotational, (0.0, 0))?,
                ]);
                Ok(())
            });
            space.run(plan).unwrap();
            found.unwrap()
        },
    )
}

/// Λ = ∇·(H∇φ) with H taken on edges. Λ depends on h̄/d alone, so h = 1 with d/H for d gives that.
pub fn weighted_laplacian(tracer: impl Fn(Place) -> f64) -> Case {
    let mut case = Case::at_rest(MESH.clone(), 1, 1.0);
    case.input.mesh.edges.spacing /= &edges(Place::thickness).column(0);
    case.add_tracer("Dye", cells(tracer));
    case
}

/// Each method asserts one term's norms.
pub struct Terms {
    pub precision: Precision,
    pub tolerance: f64,
}

impl Terms {
    /// The tendency of the one term that is on, which `give` hands the `inputs` in place of those of the state.
    fn momentum<T>(
        &self,
        terms: fn(&mut MomentumSettings),
        inputs: impl Fn(&Space, &Grid) -> T,
        give: impl for<'a> Fn(&mut Momentum<'a>, &'a T),
    ) -> Array2<f64> {
        let [tendency] = with_ocean(self.precision, terms, |space, ocean, state| {
            let (inputs, arena) = (inputs(space, &ocean.grid), Arena::default());
            let tendency: Field<Edge> = ocean.grid.edges.zeros(space, "tendency").unwrap();
            let mut plan = Plan::new(&arena);
            let mut momentum = Momentum::new(&mut Diagnosis::new(&plan, ocean, state.variables(&plan), 0.0.into()));
            give(&mut momentum, &inputs);
            momentum.advance(&mut plan, Update::Tendency(&tendency), 1.0);
            space.run(plan).unwrap();
            [ocean.grid.edges.download(space, &tendency, (0.0, 0)).unwrap()]
        });
        tendency
    }

    /// With the analytic δ and ζ, which for hyperviscosity stand for χ and ψ.
    fn lateral_friction(&self, terms: fn(&mut MomentumSettings)) -> Array2<f64> {
        self.momentum(terms, derivatives, |momentum, (cells, vertices)| {
            momentum.friction.as_mut().unwrap().1 = (cells, vertices)
        })
    }

    pub fn vorticity_flux(&self) {
        let thickness = edges(|at| 2.0 + at.sin_x * at.cos_y);
        let absolute = edges(|at| at.vorticity() + at.cos_x * at.cos_y);
        let (flux, potential) = (&thickness * normal(Place::velocity), &absolute / &thickness);
        let found = self.momentum(
            |terms| terms.vorticity_flux.is_on = true,
            |space, grid| [&potential, &flux].map(|values| grid.edges.upload(space, "given", values.view()).unwrap()),
            |momentum, inputs| momentum.vorticity_flux.as_mut().unwrap().1 = inputs.each_ref(),
        );
        norms(&found, &(absolute * plane::tangential(Place::velocity)))
            .assert([8.07347170900e-3, 7.94755105766e-3], self.tolerance);
    }

    pub fn friction(&self) {
        let found = self.lateral_friction(|terms| terms.friction.harmonic = 1e3);
        norms(&found, &(1e3 * plane::laplacian())).assert(LAPLACIAN_NORMS, self.tolerance);
    }

    pub fn hyperfriction(&self) {
        let found = self.lateral_friction(|terms| terms.friction.biharmonic = 1e3);
        norms(&found, &plane::laplacian()).assert(LAPLACIAN_NORMS, self.tolerance);
    }

    /// The term is inversely proportional to h̄, so that for h̄ = H follows from that for h̄ = 1.
    pub fn bottom_drag(&self) {
        let (speed, thickness) = (|at: Place| (at.cos_x * at.sin_y).abs(), edges(Place::thickness));
        let found = self.momentum(
            |terms| terms.bottom_drag = Some(BottomDrag::Explicit(1e-3)),
            |space, grid| grid.cells.upload(space, "energy", (0.5 * cells(speed).pow2()).view()).unwrap(),
            |momentum, energy| momentum.bottom_drag.as_mut().unwrap().1 = energy,
        );
        norms(&(found / &thickness), &(-1e-3 * edges(speed) * normal(Place::velocity) / &thickness))
            .assert([3.38487400523e-2, 1.00013350833e-2], self.tolerance);
    }

    /// With η = 1 + σ, the norms are those of the gradient.
    pub fn surface_slope(&self) {
        let mut case = Case::layer(&MESH, cells(|at| 2.0 + at.scalar()), normal(Place::velocity));
        case.settings.momentum.pressure_gradient = Some(PressureForce::SurfaceSlope);
        let found = case.read(On::All, self.precision, Quantity::NormalVelocityTend);
        norms(&found, &(-GRAVITY * plane::gradient())).assert(plane::GRADIENT_NORMS, self.tolerance);
    }

    /// With h = 1, the thickness flux has the norms of the divergence.
    pub fn advection(&self) {
        let mut case = Case::layer(&MESH, cells(|_| 1.0), normal(Place::velocity));
        let tracer = |at: Place| 2.0 + at.sin_x * at.cos_y;
        case.add_tracer("Dye", cells(tracer));
        (case.settings.thickness.horizontal_advection, case.settings.tracers.horizontal_advection) = (true, true);
        let quantities = [Quantity::PseudoThicknessTend, Quantity::TracerTend(0)];
        let found = On::All.agree(self.precision, |space| case.advance(&mut case.model(space), 0, &quantities));
        norms(&found[quantities[0]], &-cells(Place::divergence)).assert(plane::DIVERGENCE_NORMS, self.tolerance);
        let exact = cells(|at| {
            let [u, v] = at.velocity();
            -(tracer(at) * at.divergence() + u * A * at.cos_x * at.cos_y - v * B * at.sin_x * at.sin_y)
        });
        norms(&found[quantities[1]], &exact).assert([2.92110898929e-3, 2.45830385185e-3], self.tolerance);
    }

    pub fn diffusion(&self) {
        let mut case = weighted_laplacian(|at| at.cos_x * at.sin_y);
        case.settings.tracers.diffusivity = 10.0;
        let exact = cells(|at| {
            let along_slope = (A * A * at.sin_x * at.sin_x - B * B * at.cos_x * at.cos_x) * at.sin_y * at.cos_y;
            10.0 * (along_slope - WAVENUMBER_SQUARED * at.thickness() * at.cos_x * at.sin_y)
        });
        norms(&case.read(On::All, self.precision, Quantity::TracerTend(0)), &exact)
            .assert([3.34357193650e-3, 2.90978146207e-3], self.tolerance);
    }

    /// ∇²Λ, the outer operator of hyperdiffusion, is that of diffusion in a layer with h = 1.
    pub fn plain_laplacian(&self) {
        let mut case = Case::at_rest(MESH.clone(), 1, 1.0);
        case.add_tracer("Dye", cells(|at| at.cos_x * at.cos_x - at.sin_y * at.sin_y));
        let exact = cells(|at| {
            2.0 * A * A * (1.0 - 2.0 * at.cos_x * at.cos_x) + 2.0 * B * B * (1.0 - 2.0 * at.cos_y * at.cos_y)
        });
        norms(&case.read(On::All, self.precision, Quantity::Del2TracerCell(0)), &exact)
            .assert([5.08833446725e-3, 5.23080740758e-3], self.tolerance);
    }
}

/// One test for each term.
macro_rules! test_terms {
    ($terms:expr) => {
        $crate::support::terms::test_terms!($terms =>
            vorticity_flux friction hyperfriction bottom_drag surface_slope advection diffusion plain_laplacian);
    };
    ($terms:expr => $($term:ident)*) => {$(
        #[test]
        fn $term() {
            $terms.$term();
        }
    )*};
}
pub(crate) use test_terms;
