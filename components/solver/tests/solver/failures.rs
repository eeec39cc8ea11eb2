use crate::problem::{Problem, core};
use omega_decomp::Ranks;
use omega_solver::{Algorithm, Error, Failure, Matrix, Method, Preconditioner, Solver, Stopping};

fn cases() -> [(Problem, Stopping, Failure); 5] {
    let (problem, stopping) = (Problem::new(24, 14.0), Stopping::relative(1e-8));
    let mut infinite = problem.clone();
    infinite.rhs[7] = f64::INFINITY;
    [
        (problem.clone(), Stopping { max_iterations: Some(2), ..stopping }, Failure::IterationLimit),
        (problem.clone(), Stopping::relative(1e-20), Failure::Stalled),
        (infinite, stopping, Failure::NotFinite),
        (problem.scaled(|n| if n == 101 { f64::NAN } else { 1.0 }), stopping, Failure::NotFinite),
        (problem.scaled(|n| if n % 3 == 0 { -1.0 } else { 1.0 }), stopping, Failure::Diverged),
    ]
}

#[test]
fn no_pair_returns_a_bad_answer() {
    for method in Method::pairs() {
        let space = &mut core();
        let mut solver = Problem::new(24, 14.0).solver(space, method);
        for (problem, stopping, failure) in cases() {
            problem.assemble(space, &mut solver);
            match (problem.solve_with(space, &mut solver, stopping), failure) {
                // An operator that is not positive can end in any way, even with its solution.
                (Ok(answer), Failure::Diverged) => assert!(problem.reduction(&answer.y, method) <= 1e-8),
                (Err(Error::Unconverged(_)), Failure::Diverged) => {}
                (Err(Error::Unconverged(found)), _) => assert_eq!(found.failure, failure, "{found}"),
                (other, _) => panic!("{method} gives {other:?}, not {failure:?}"),
            }
        }
    }
}

#[test]
fn messages() {
    let mut messages = Vec::new();
    for algorithm in Algorithm::ALL {
        let method = Method { algorithm, ..Method::default() };
        messages.extend(cases().map(|(problem, stopping, _)| problem.solve(&mut core(), method, stopping).err()));
    }
    for preconditioner in [Preconditioner::BlockJacobi { size: 33 }, Preconditioner::ApproximateInverse { power: 0 }] {
        let method = Method { preconditioner, ..Method::default() };
        messages.push(Solver::new(&mut core(), &Problem::new(3, 1.0).matrix, method, &Ranks::default()).err());
    }
    insta::assert_snapshot!(String::from_iter(messages.iter().flatten().map(|error| format!("{error}\n"))));
}

/// Every row takes the room of the longest, so this matrix would need 192 TB, which no process can map.
#[test]
fn a_solver_that_is_too_large_is_refused() {
    const ROWS: u32 = 4_000_000;
    let spokes = |row: u32| if row == 0 { 1..ROWS } else { 0..1 }.map(|other| (other, 1.0));
    let (areas, couplings) = (vec![1.0; ROWS as usize], (0..ROWS).map(spokes).collect());
    let matrix = Matrix { rings: vec![areas.len()], areas, couplings, sources: vec![] };
    let refusal = Solver::new(&mut core(), &matrix, Method::default(), &Ranks::default()).err();
    let refusal = refusal.expect("it cannot fit");
    assert!(
        matches!(refusal, Error::Space(exec_space::Error::Memory { .. } | exec_space::Error::TooLarge { .. })),
        "{refusal}"
    );
}
