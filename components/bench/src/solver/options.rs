//! The options of `omega bench solver`.

use omega_solver::{Algorithm, Preconditioner};

#[derive(Clone, Debug, clap::Args)]
#[group(id = "solver options")]
pub struct Options {
    /// Hexagons along each side, of which about four fifths are wet
    #[arg(long, value_name = "N", default_value_t = 256)]
    pub(super) size: u32,
    /// Courant numbers of the gravity wave where the ocean is deepest
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "14,42", value_parser = within(0.0, 1e3))]
    pub(super) courant: Vec<f64>,
    /// The reduction of the residual
    #[arg(long, default_value = "1e-8", value_parser = within(1e-15, 0.1))]
    pub(super) tolerance: f64,
    /// Which solvers; hypre brings its own preconditioner
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    #[arg(default_value = "Chebyshev,PCG,BiCGStab,hypre", value_parser = ["Chebyshev", "PCG", "BiCGStab", "hypre"])]
    solver: Vec<String>,
    /// Which preconditioners, with a block's size or a pattern's power after a colon
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_values_t = Preconditioner::SELECTION)]
    pub(super) preconditioner: Vec<Preconditioner>,
    /// Take the best times of so many runs of each pair
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) repeat: u32,
    /// Also time each kernel, in a further solve
    #[arg(long)]
    pub(super) profile: bool,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
}

fn within(least: f64, most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("must be a number from {least:?} to {most:?}"))
    }
}

impl Options {
    pub(super) fn wants_hypre(&self) -> bool {
        self.solver.iter().any(|name| name.eq_ignore_ascii_case("hypre"))
    }

    /// hypre needs it even on one rank.
    pub fn needs_mpi(&self) -> bool {
        omega_decomp::HAS_MPI && self.wants_hypre() && omega_hypre::Hypre::load().is_ok()
    }

    pub(super) fn algorithms(&self) -> Vec<Algorithm> {
        let named =
            |name: &String| Algorithm::ALL.into_iter().find(|known| known.to_string().eq_ignore_ascii_case(name));
        self.solver.iter().filter_map(named).collect()
    }
}
