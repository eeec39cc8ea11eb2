//! Single terms of the equations on the plane, with the norms that Omega's unit tests assert.
//!
//! Some take analytic auxiliary fields, which no state gives. Only this file reaches behind `Model` to set them.

use super::case::{Case, inert};
use super::plane::{
    self, A, B, LAPLACIAN_NORMS, MESH, Place, WAVENUMBER_SQUARED, cells, edges, normal, norms, vertices,
};
use super::spaces::On;
use exec_space::{Output, Precision, Space};
use ndarray::Array2;
use omega_physics::auxiliary::Auxiliary;
use omega_physics::band::Band;
use omega_physics::friction::{Derivatives, Viscosity};
use omega_physics::grid::Grid;
use omega_physics::momentum::Momentum;
use omega_physics::operators::Flow;
use omega_physics::stage::Target;
use omega_physics::{BottomDrag, FluxThickness, GRAVITY, MomentumTerms, PressureForce, Quantity};

/// What `compute` makes of a layer with h = 1 and u = U·n̂, whose auxiliary fields it is to set.
fn with_flow<const N: usize>(
    precision: Precision,
    compute: impl Fn(&mut Space, Flow, &mut Auxiliary) -> [Array2<f64>; N],
) -> [Array2<f64>; N] {
    let input = Case::layer(&MESH, cells(|_| 1.0), normal(Place::velocity)).input;
    On::All.agree(precision, |mut space| {
        let grid = &Grid::new(&space, &input.mesh, &input.vertical).unwrap();
        let thickness = &grid.cells.upload(&space, "thickness", input.state.thickness.view()).unwrap();
        let velocity = &grid.edges.upload(&space, "velocity", input.state.velocity.view()).unwrap();
        let mut fields = Auxiliary::new(&space, grid, &input.mesh).unwrap();
        compute(
            &mut space,
            Flow {
                grid,
                thickness,
                velocity,
                flux_thickness: FluxThickness::Center,
                vertex_thickness: omega_physics::VertexThickness::WetArea,
                given_flux: None,
            },
            &mut fields,
        )
    })
}

/// Sets δ and ζ, and χ and ψ too, to the analytic divergence and vorticity.
fn set_derivatives(space: &Space, grid: &Grid, fields: &mut Auxiliary) {
    [fields.divergence, fields.divergent_stress] =
        [(); 2].map(|()| grid.cells.upload(space, "divergence", cells(Place::divergence).view()).unwrap());
    [fields.vorticity, fields.rotational_stress] =
        [(); 2].map(|()| grid.vertices.upload(space, "vorticity", vertices(Place::vorticity).view()).unwrap());
}

/// L, δ₂ and ζ₂ from the analytic δ and ζ.
pub fn velocity_laplacians() -> [Array2<f64>; 3] {
    with_flow(Precision::F64, |space, flow, fields| {
        let grid = flow.grid;
        set_derivatives(space, grid, fields);
        fields.evaluate_stress(space, grid, Viscosity::LAPLACIAN, Band::ALL).unwrap();
        let derivatives = Derivatives { grid, divergence: &fields.divergence, vorticity: &fields.vorticity };
        derivatives.find_laplacian(space, &mut fields.flux).unwrap();
        [
            grid.edges.download(space, &fields.flux, (0.0, 0)).unwrap(),
            grid.cells.download(space, &fields.divergent_stress, (0.0, 0)).unwrap(),
            grid.vertices.download(space, &fields.rotational_stress, (0.0, 0)).unwrap(),
        ]
    })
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
    fn momentum(&self, terms: MomentumTerms, set: impl Fn(&Space, &Grid, &mut Auxiliary)) -> Array2<f64> {
        let [tendency] = with_flow(self.precision, |space, flow, fields| {
            set(space, flow.grid, fields);
            let mut tendency = flow.grid.edges.zeros(space, "tendency").unwrap();
            let momentum = Momentum { terms, flow, fields, wind_stress: None, sources: None };
            momentum.advance(space, &Target::Tendency(Output::new(&mut tendency)), 1.0, Band::ALL).unwrap();
            [flow.grid.edges.download(space, &tendency, (0.0, 0)).unwrap()]
        });
        tendency
    }

    pub fn vorticity_flux(&self) {
        let thickness = edges(|at| 2.0 + at.sin_x * at.cos_y);
        let absolute = edges(|at| at.vorticity() + at.cos_x * at.cos_y);
        let (flux, potential) = (&thickness * normal(Place::velocity), &absolute / &thickness);
        let found = self.momentum(MomentumTerms { vorticity_flux: true, ..inert().momentum }, |space, grid, fields| {
            fields.flux = grid.edges.upload(space, "flux", flux.view()).unwrap();
            fields.potential_vorticity = grid.edges.upload(space, "potential_vorticity", potential.view()).unwrap();
        });
        norms(&found, &(absolute * plane::tangential(Place::velocity)))
            .assert([8.07347170900e-3, 7.94755105766e-3], self.tolerance);
    }

    pub fn friction(&self) {
        let found = self.momentum(MomentumTerms { viscosity: 1e3, ..inert().momentum }, set_derivatives);
        norms(&found, &(1e3 * plane::laplacian())).assert(LAPLACIAN_NORMS, self.tolerance);
    }

    pub fn hyperfriction(&self) {
        let found = self.momentum(MomentumTerms { hyperviscosity: 1e3, ..inert().momentum }, set_derivatives);
        norms(&found, &plane::laplacian()).assert(LAPLACIAN_NORMS, self.tolerance);
    }

    /// The term is inversely proportional to h̄, so that for h̄ = H follows from that for h̄ = 1.
    pub fn bottom_drag(&self) {
        let (speed, thickness) = (|at: Place| (at.cos_x * at.sin_y).abs(), edges(Place::thickness));
        let terms = MomentumTerms { bottom_drag: Some(BottomDrag::Explicit(1e-3)), ..inert().momentum };
        let found = self.momentum(terms, |space, grid, fields| {
            fields.kinetic_energy = grid.cells.upload(space, "energy", (0.5 * cells(speed).pow2()).view()).unwrap();
        });
        norms(&(found / &thickness), &(-1e-3 * edges(speed) * normal(Place::velocity) / &thickness))
            .assert([3.38487400523e-2, 1.00013350833e-2], self.tolerance);
    }

    /// With η = 1 + σ, the norms are those of the gradient.
    pub fn surface_slope(&self) {
        let mut case = Case::layer(&MESH, cells(|at| 2.0 + at.scalar()), normal(Place::velocity));
        case.settings.momentum.pressure = Some(PressureForce::SurfaceSlope);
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
