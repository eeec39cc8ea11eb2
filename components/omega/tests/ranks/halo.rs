//! Each rank steps its part of an ocean and also the whole of it, and compares the bits.

use crate::on_ranks;
use exec_space::{DeviceChoice, Precision, Space};
use ndarray::s;
use omega::Ranks;
use omega_cases::GlobalOcean;
use omega_decomp::Part;
use omega_mesh::{Mesh, Points};
use omega_physics::*;

const OCEAN: GlobalOcean = GlobalOcean { parts: 8, layers: 6 };
const STEPS: u64 = 4;

/// With a flow and passive tracers that are rough at the grid scale, so that a stale halo shows.
fn input(mesh: Mesh, passive: usize) -> Input {
    let mut input = OCEAN.input_on(mesh, None, Default::default(), Eos::Teos10).unwrap();
    let noise = |id: usize, layer: usize| ((id * 7919 + layer * 104_729) % 1009) as f64 / 1009.0 - 0.5;
    let (cells, edges, state) = (&input.mesh.cells.points, &input.mesh.edges.points, &mut input.state);
    state.velocity.indexed_iter_mut().for_each(|((edge, k), u)| *u = 6.0 * noise(edges.global[edge].index(), k));
    for n in 0..passive {
        let mut values = state.thickness.clone();
        values.indexed_iter_mut().for_each(|((cell, k), value)| *value = noise(cells.global[cell].index() + n, k));
        state.tracers.push(Tracer { name: format!("Dye{n}"), values, restoring_target: None });
    }
    input
}

/// Returns the exchanges in each step.
fn assert_same_bits(ranks: &Ranks, space: Space, settings: &Settings, passive: usize) -> f64 {
    assert_same_bits_on(OCEAN.mesh().unwrap(), ranks, space, settings, passive)
}

fn assert_same_bits_on(whole: Mesh, ranks: &Ranks, space: Space, settings: &Settings, passive: usize) -> f64 {
    let work = vec![1; whole.cells.points.count()];
    let (mesh, part) =
        Part::distribute(ranks, ranks.is_root().then_some((&whole, &work[..])), settings.halo_rings()).unwrap();
    let (cells, edges, vertices) = (owned(&mesh.cells.points), owned(&mesh.edges.points), owned(&mesh.vertices.points));
    let mut share = Model::on_part(space, &input(mesh, passive), settings, &part).unwrap();
    let mut alone = Model::new(Space::serial(Precision::F64), &input(whole, passive), settings).unwrap();
    for time in (0..STEPS).map(|step| step as f64 * settings.time_step) {
        assert_eq!(share.step(time).unwrap().len(), alone.step(time).unwrap().len());
    }
    let exchanges = share.space().traffic().exchanges as f64 / STEPS as f64;

    assert_eq!(share.totals().unwrap(), alone.totals().unwrap());
    let last = 1 + passive;
    let quantities = [
        (Quantity::PseudoThickness, &cells),
        (Quantity::NormalVelocity, &edges),
        (Quantity::Tracer(last), &cells),
        (Quantity::NormalBaroclinicVelocity, &edges),
        (Quantity::NormalVelocityTend, &edges),
        (Quantity::TracerTend(last), &cells),
        (Quantity::VertVisc, &cells),
        (Quantity::VelDel2RelVortVertex, &vertices),
    ];
    for (quantity, rows) in quantities {
        let [found, expected] = [&mut share, &mut alone].map(|model| model.read(&[quantity], 0.0).unwrap().remove(0));
        let same =
            rows.iter().enumerate().all(|(row, &global)| found.slice(s![row, ..]) == expected.slice(s![global, ..]));
        assert!(same, "{quantity:?} differs with {settings:?}");
    }
    exchanges
}

fn owned<L: Copy>(points: &Points<L>) -> Vec<usize> {
    points.global[..points.owned].iter().map(|id| id.index()).collect()
}

fn cpu() -> Space {
    Space::threads(Precision::F64, 1.try_into().ok()).unwrap()
}

/// Every term that reads a neighbour, each strong enough to matter.
fn everything(stepper: Stepper, halo_width: usize) -> Settings {
    let mut settings = Settings { stepper, halo_width, ..Settings::default() };
    settings.thickness.flux_thickness = FluxThickness::Upwind;
    (settings.momentum.friction.harmonic, settings.momentum.friction.biharmonic) = (1e6, 1e17);
    settings.momentum.wind.is_on = true;
    (settings.tracers.diffusivity, settings.tracers.hyperdiffusivity) = (1e5, 1e16);
    (settings.tracers.horizontal_order, settings.tracers.bounded) = (Order::Third, false);
    settings
}

#[test]
fn every_stepper_gives_the_bits_of_one_rank_with_any_halo() {
    on_ranks(3, |ranks| {
        for (stepper, stages) in
            [(Stepper::ForwardBackward, 1.0), (Stepper::RungeKutta2, 2.0), (Stepper::RungeKutta4, 4.0)]
        {
            // Seven tracers take two batches. The first sweep has the halo of the input.
            let exchanges = [1, 4, 5, 8].map(|width| assert_same_bits(ranks, cpu(), &everything(stepper, width), 5));
            assert_eq!(exchanges[0], stages + 1.0 - 1.0 / STEPS as f64);
            assert!(exchanges[2] <= 0.75 * exchanges[0] && exchanges[3] <= exchanges[2], "{stepper:?}: {exchanges:?}");
        }
    });
}

#[test]
fn passes_and_bounded_tracers_give_the_bits_of_one_rank() {
    on_ranks(3, |ranks| {
        let solved = |algorithm| {
            let method = Method { algorithm, ..Method::default() };
            BarotropicStepper::Implicit(ImplicitStep { method, ..ImplicitStep::default() })
        };
        let subcycled = Settings::default().splitting.barotropic;
        for (stepper, barotropic, passes, width, bounded) in [
            (Stepper::SplitExplicitRK2, subcycled, 2, 3, false),
            (Stepper::SplitExplicitRK2, subcycled, 3, 5, true),
            (Stepper::SplitExplicitRK2, solved(Algorithm::Chebyshev), 2, 3, true),
            (Stepper::SplitExplicitRK2, solved(Algorithm::Chebyshev), 3, 6, false),
            (Stepper::SplitExplicitRK2, solved(Algorithm::ConjugateGradients), 1, 1, false),
            (Stepper::UnsplitRK2, subcycled, 2, 3, true),
            (Stepper::ForwardBackward, subcycled, 2, 3, true),
            (Stepper::RungeKutta2, subcycled, 2, 4, true),
            (Stepper::RungeKutta4, subcycled, 2, 3, true),
            (Stepper::RungeKutta4, subcycled, 2, 8, true),
        ] {
            let mut settings = everything(stepper, width);
            settings.splitting =
                Splitting { barotropic, passes: passes.try_into().unwrap(), ..Settings::default().splitting };
            settings.tracers.bounded = bounded;
            settings.time_step = if settings.splits() { 3600.0 } else { settings.time_step };
            assert_same_bits(ranks, cpu(), &settings, 5);
            settings.prescribed.velocity = Some(PrescribedVelocity::Initial);
            (settings.tracers.horizontal_order, settings.tracers.hyperdiffusivity) = (Order::Second, 0.0);
            assert_same_bits(ranks, cpu(), &settings, 1);
        }
    });
}

#[test]
fn narrow_stencils_need_fewer_exchanges() {
    on_ranks(2, |ranks| {
        for (stepper, velocity) in [
            (Stepper::RungeKutta4, PrescribedVelocity::Divergent),
            (Stepper::ForwardBackward, PrescribedVelocity::NonDivergent),
            (Stepper::RungeKutta2, PrescribedVelocity::Initial),
        ] {
            let prescribed = Prescribed { velocity: Some(velocity), thickness: stepper == Stepper::RungeKutta4 };
            let mut settings = Settings { stepper, prescribed, time_step: 10.0, ..Settings::default() };
            let [narrow, wide] = [3, 6].map(|halo_width| {
                settings.halo_width = halo_width;
                assert_same_bits(ranks, cpu(), &settings, 1)
            });
            // Each stage and the limiter read one ring.
            assert!(wide < 1.0 && narrow < 2.0, "{stepper:?}: {narrow} and {wide} exchanges");
        }
        let mut settings = Settings::default();
        (settings.columns.mixing.shear, settings.momentum.friction.biharmonic) = (None, 0.0);
        assert_same_bits(ranks, cpu(), &settings, 0);
    });
}

#[test]
fn a_device_and_a_cpu_can_be_neighbours() {
    on_ranks(2, |ranks| {
        let space = if ranks.is_root() { Space::opencl(Precision::F64, DeviceChoice::Any).unwrap() } else { cpu() };
        assert_same_bits(ranks, space, &everything(Stepper::ForwardBackward, 3), 0);
    });
}

#[test]
fn the_split_stepper_gives_the_same_bits_on_devices() {
    on_ranks(2, |ranks| {
        for barotropic in
            [Settings::default().splitting.barotropic, BarotropicStepper::Implicit(ImplicitStep::default())]
        {
            let mut settings =
                Settings { stepper: Stepper::SplitExplicitRK2, time_step: 3600.0, ..Settings::default() };
            settings.splitting.barotropic = barotropic;
            assert_same_bits(ranks, Space::opencl(Precision::F64, DeviceChoice::Any).unwrap(), &settings, 0);
        }
    });
}

/// Real files hold such edges. The first rank owns them, wherever their ends lie.
#[test]
fn edges_without_a_cell_change_nothing() {
    on_ranks(3, |ranks| {
        let globe = omega_mesh::generate::icosahedral(3, omega_mesh::EARTH_RADIUS).unwrap();
        let cells = Vec::from_iter(globe.cells.points.ids().filter(|cell| cell.index() % 7 > 1));
        let (edges, vertices) = (Vec::from_iter(globe.edges.points.ids()), Vec::from_iter(globe.vertices.points.ids()));
        let mut mesh = omega_mesh::Subset::new(&globe).take(&cells, &edges, &vertices);
        mesh.cells.points.global = mesh.cells.points.ids().collect();
        assert!(mesh.edges.cells.contains(&[None; 2]));
        assert_same_bits_on(mesh, ranks, cpu(), &everything(Stepper::RungeKutta2, 3), 0);
    });
}
