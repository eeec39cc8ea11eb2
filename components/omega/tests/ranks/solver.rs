use crate::on_ranks;
use exec_space::{Precision, Space};
use omega::Ranks;
use omega_solver::{Algorithm, Convergence, Error, Lattice, Method, Preconditioner, Solver, Stopping};

/// Each of this rank's cells with its solution.
fn solve(
    size: u32,
    method: Method,
    stopping: Stopping,
    ranks: &Ranks,
) -> Result<(Convergence, Vec<(usize, f64)>), Error> {
    let mut space = Space::threads(Precision::F64, 1.try_into().ok())?;
    let lattice = Lattice::new(&space, size).unwrap();
    let (matrix, cells) = lattice.matrix(&space, 14.0, ranks.rank(), ranks.count());
    let forcing =
        |row, _| if row < matrix.owned() { matrix.areas[row] * lattice.forcing(cells[row]) } else { f64::NAN };
    let rhs = space.field_from("rhs", &space.domain("cells", 1, vec![0..1; cells.len()])?, forcing)?;
    let mut solver = Solver::new(&mut space, &matrix, method, ranks)?;
    let convergence = solver.solve(&mut space, &rhs, stopping)?;
    Ok((convergence, cells.into_iter().take(matrix.owned()).zip(space.mirror(solver.solution())?).collect()))
}

/// On the smallest lattices a rank has one row, or none.
#[test]
fn every_pair_gives_the_answer_of_one_rank_and_the_diagonals_its_bits() {
    on_ranks(3, |ranks| {
        for (size, method) in [1, 2, 30].into_iter().flat_map(|size| Method::pairs().map(move |method| (size, method)))
        {
            let [(alone, whole), (shared, part)] =
                [&Ranks::default(), ranks].map(|ranks| solve(size, method, Stopping::relative(1e-10), ranks).unwrap());
            let tolerance = if method.preconditioner.is_diagonal() { 0.0 } else { 1e-9 };
            assert!(part.iter().all(|&(cell, y)| (y - whole[cell].1).abs() <= tolerance), "{method}, {size}");
            assert!(tolerance > 0.0 || alone == shared, "{method}, {size}");
        }
    });
}

#[test]
fn multigrid_keeps_its_rate_and_a_failure_is_the_same_on_all_ranks() {
    on_ranks(4, |ranks| {
        let (algorithm, stopping) = (Algorithm::ConjugateGradients, Stopping::relative(1e-8));
        let method = Method { algorithm, preconditioner: Preconditioner::Multigrid };
        let [alone, shared] = [&Ranks::default(), ranks].map(|ranks| solve(100, method, stopping, ranks).unwrap().0);
        assert!(shared.iterations <= alone.iterations + 1, "{shared:?}, {alone:?}");
        let error = solve(100, method, Stopping { max_iterations: Some(3), ..stopping }, ranks).unwrap_err();
        let messages = ranks.share(error.to_string());
        assert!(messages.iter().all(|message| message.contains("cap of 3") && *message == messages[0]));
    });
}
