use crate::problem::{Answer, Problem, core};
use exec_space::{DeviceChoice, Precision, Space};
use omega_solver::{Algorithm, Method, Preconditioner, Stopping};

/// After a change of the couplings.
fn answer(space: &mut Space, problem: &Problem, method: Method, stopping: Stopping) -> Answer {
    let (mut solver, moved) = (problem.solver(space, method), problem.scaled(|n| 1.0 + 0.01 * (n % 4) as f64));
    moved.assemble(space, &mut solver);
    moved.solve_with(space, &mut solver, stopping).unwrap()
}

/// The host works on pieces of 16,384 rows, of which this has two.
#[test]
fn threads_and_simd_change_no_bit() {
    let (problem, stopping) = (Problem::new(160, 4.0), Stopping::relative(1e-2));
    for (n, preconditioner) in Preconditioner::SELECTION.into_iter().enumerate() {
        let method = Method { algorithm: Algorithm::ALL[n % 3], preconditioner };
        let spaces = [Space::serial(Precision::F64), Space::threads(Precision::F64, 3.try_into().ok()).unwrap()];
        let [serial, threaded] = spaces.map(|mut space| answer(&mut space, &problem, method, stopping));
        assert!(serial == threaded, "{method}");
    }
}

#[test]
fn a_device_changes_no_bit() {
    let name = std::env::var("OMEGA_TEST_DEVICE").unwrap_or_default();
    let index = name.strip_prefix("opencl:").and_then(|index| index.parse().ok());
    let (methods, problems, choice) = if name == "gpu" {
        (Method::pairs().collect(), vec![Problem::new(64, 14.0), Problem::new(64, 42.0)], DeviceChoice::Gpu)
    } else {
        // Together they launch every kernel.
        let few = [
            (Algorithm::Chebyshev, Preconditioner::Multigrid),
            (Algorithm::ConjugateGradients, Preconditioner::IncompleteCholesky),
            (Algorithm::BiCgStab, Preconditioner::ApproximateInverse { power: 2 }),
            (Algorithm::ConjugateGradients, Preconditioner::Jacobi),
        ];
        let methods = few.map(|(algorithm, preconditioner)| Method { algorithm, preconditioner });
        (methods.to_vec(), vec![Problem::new(24, 2.5)], index.map_or(DeviceChoice::Any, DeviceChoice::Index))
    };
    let (mut device, stopping) = (Space::opencl(Precision::F64, choice).unwrap(), Stopping::relative(1e-10));
    for problem in &problems {
        for &method in &methods {
            assert!(
                answer(&mut device, problem, method, stopping) == answer(&mut core(), problem, method, stopping),
                "{method}"
            );
        }
    }
}
