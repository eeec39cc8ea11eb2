use crate::problem::{Problem, core};
use exec_space::{Precision, Space};
use omega_solver::{Algorithm, Matrix, Method, Preconditioner, Stopping};

/// The smallest lattices couple a row to itself, or to another several times.
#[test]
fn every_pair_agrees_with_a_direct_solve() {
    for (size, courant) in [(1, 14.0), (2, 14.0), (3, 42.0), (18, 0.0), (18, 14.0), (18, 42.0)] {
        let problem = Problem::new(size, courant);
        let exact = problem.direct();
        let largest = exact.iter().fold(0.0, |most, value| value.abs().max(most));
        assert!(largest > 0.0);
        for method in Method::pairs() {
            let answer = problem.solve(&mut core(), method, Stopping::relative(1e-11));
            let y = answer.unwrap_or_else(|error| panic!("{size}, {courant}: {error}")).y;
            assert!(y.iter().zip(&exact).all(|(y, exact)| (y - exact).abs() < 1e-9 * largest), "{method}, {size}");
        }
    }
}

#[test]
fn every_pair_reaches_ten_digits_among_coasts() {
    for problem in [14.0, 42.0].map(|courant| Problem::new(64, courant)) {
        for method in Method::pairs() {
            let answer = problem.solve(&mut core(), method, Stopping::relative(1e-10)).unwrap();
            assert!(problem.reduction(&answer.y, method) <= 1e-10, "{method}");
        }
    }
}

/// A channel one cell wide has the largest eigenvalue that Gershgorin's theorem allows.
#[test]
fn every_pair_solves_channels_closed_faces_and_no_rows() {
    let channel = |cells: u32| {
        let sides = |cell: u32| [cell.wrapping_sub(1), cell + 1].into_iter().filter(move |&other| other < cells);
        let couplings = (0..cells).map(|cell| sides(cell).map(|other| (other, 100.0))).collect();
        let matrix =
            Matrix { areas: vec![1.0; cells as usize], couplings, rings: vec![cells as usize], sources: vec![] };
        Problem { matrix, rhs: (0..cells).map(|cell| f64::from(cell * cell % 11) - 4.0).collect() }
    };
    let patchy = Problem::new(24, 14.0).scaled(|n| [0.0, 1.0, 1e-6, 0.0, 5.0][n % 5]);
    for method in Method::pairs() {
        for problem in [&channel(2), &channel(300), &patchy] {
            let answer = problem.solve(&mut core(), method, Stopping::relative(1e-10)).unwrap();
            assert!(problem.reduction(&answer.y, method) <= 1e-10, "{method}");
        }
        assert_eq!(channel(0).solve(&mut core(), method, Stopping::relative(1e-10)).unwrap().y, []);
    }
}

#[test]
fn a_preconditioner_serves_one_algorithm_after_another() {
    let (problem, stopping, space) = (Problem::new(24, 14.0), Stopping::relative(1e-8), &mut core());
    for preconditioner in [Preconditioner::Jacobi, Preconditioner::Multigrid] {
        let mut solver = problem.solver(space, Method { algorithm: Algorithm::BiCgStab, preconditioner });
        for algorithm in Algorithm::ALL {
            solver.set_algorithm(space, &problem.matrix, algorithm).unwrap();
            let fresh = problem.solve(space, Method { algorithm, preconditioner }, stopping).unwrap();
            assert_eq!(problem.solve_with(space, &mut solver, stopping).unwrap(), fresh);
        }
    }
}

#[test]
fn every_block_size_helps() {
    let (problem, algorithm) = (Problem::new(32, 14.0), Algorithm::ConjugateGradients);
    let iterations = |preconditioner| {
        let answer = problem.solve(&mut core(), Method { algorithm, preconditioner }, Stopping::relative(1e-10));
        answer.unwrap().convergence.iterations
    };
    let points = iterations(Preconditioner::Jacobi);
    assert!(
        Preconditioner::BLOCK_SIZES.into_iter().all(|size| iterations(Preconditioner::BlockJacobi { size }) < points)
    );
    assert!(iterations(Preconditioner::ThresholdCholesky) < iterations(Preconditioner::IncompleteCholesky));
    assert!(
        Preconditioner::POWERS
            .map(|power| iterations(Preconditioner::ApproximateInverse { power }))
            .is_sorted_by(|a, b| a > b)
    );
}

#[test]
fn multigrid_needs_at_most_fifteen_iterations_at_any_size() {
    let method = Method { algorithm: Algorithm::ConjugateGradients, preconditioner: Preconditioner::Multigrid };
    for (size, courant) in [(112, 14.0), (112, 42.0), (400, 14.0), (400, 42.0)] {
        let answer = Problem::new(size, courant).solve(&mut core(), method, Stopping::relative(1e-8)).unwrap();
        assert!(answer.convergence.iterations <= 15, "{size}, {courant}: {:?}", answer.convergence);
    }
}

#[test]
fn every_pair_follows_new_couplings_and_remembers_no_solve() {
    let at_rest = Problem::new(24, 14.0);
    let (moved, stopping) = (at_rest.scaled(|n| [0.5, 1.0, 1.5, 1.1, 3.0][n % 5]), Stopping::relative(1e-10));
    let rows = moved.matrix.couplings.rows().zip(&moved.matrix.areas);
    let stiffness =
        rows.map(|(row, area)| 2.0 * row.iter().map(|entry| entry.1).sum::<f64>() / area).fold(0.0, f64::max);
    for method in Method::pairs() {
        let space = &mut core();
        let mut solver = at_rest.solver(space, method);
        assert_eq!(moved.assemble(space, &mut solver), stiffness);
        let answer = moved.solve_with(space, &mut solver, stopping).unwrap();
        assert!(moved.reduction(&answer.y, method) <= 1e-10, "{method}");

        // This solve fills the solver's vectors with overflows.
        let unstable = at_rest.scaled(|n| if n % 2 == 0 { -1e30 } else { 1.0 });
        unstable.assemble(space, &mut solver);
        unstable.solve_with(space, &mut solver, Stopping { max_iterations: Some(50), ..stopping }).unwrap_err();
        moved.assemble(space, &mut solver);
        assert_eq!(moved.solve_with(space, &mut solver, stopping).unwrap(), answer, "{method}");

        let calm = Problem { rhs: vec![0.0; moved.rhs.len()], ..moved.clone() };
        let answer = calm.solve_with(space, &mut solver, stopping).unwrap();
        assert_eq!((answer.convergence.iterations, answer.y), (0, calm.rhs));
    }
}

#[test]
fn an_absolute_tolerance_is_in_metres() {
    let problem = Problem::new(24, 14.0);
    for algorithm in Algorithm::ALL {
        let (method, stopping) = (Method { algorithm, ..Method::default() }, Stopping::relative(0.0));
        let solve = |absolute| problem.solve(&mut core(), method, Stopping { absolute, ..stopping }).unwrap();
        let (untouched, answer) = (solve(10.0).convergence, solve(1e-6));
        let residual = problem.reduction(&answer.y, method) * untouched.residual;
        assert!(untouched.iterations == 0 && (0.1..10.0).contains(&untouched.residual));
        assert!((1e-8..=1e-6).contains(&residual) && (answer.convergence.residual / residual - 1.0).abs() < 1e-6);
    }
}

/// Rounding the exact solution would leave a residual of about ε μ y.
#[test]
fn single_precision_gets_as_close_as_it_can() {
    let problem = Problem::new(18, 42.0);
    let exact = problem.direct();
    let largest = exact.iter().fold(0.0, |most, value| value.abs().max(most));
    for method in Method::pairs() {
        let stopping = Stopping { allow_round_off: true, ..Stopping::relative(1e-8) };
        let y = problem.solve(&mut Space::threads(Precision::F32, None).unwrap(), method, stopping).unwrap().y;
        assert!(y.iter().zip(&exact).all(|(y, exact)| (y - exact).abs() < 1e-3 * largest), "{method}");
    }
}
