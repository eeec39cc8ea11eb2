//! hypre's conjugate gradients with BoomerAMG, on one rank. The solver benchmark compares with it. It is no part of
//! the model, so the library is loaded at run time if it is there.

use libloading::os::unix::Library;
use omega_decomp::{Handle, Ranks};
use omega_solver::Matrix;
use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;
use std::time::{Duration, Instant};

const LIBRARY: &str = "libHYPRE.so";
/// `HYPRE_PARCSR`.
const SPARSE_ROWS: c_int = 5555;

/// One line that says why hypre cannot be used.
pub type Result<T = ()> = std::result::Result<T, String>;
type Object = *mut c_void;

/// Calls a function of hypre, each argument with its type in hypre's headers.
macro_rules! call {
    ($hypre:expr, $name:expr $(, $value:expr => $Type:ty)*) => {{
        let name = $name;
        // SAFETY: the types are those of the headers, for integers of 32 bits, which `Hypre::start` checks.
        // Each array is as long as the count beside it, and each object is alive.
        let status = unsafe { $hypre.function::<unsafe extern "C" fn($($Type),*) -> c_int>(&name)?($($value),*) };
        if status != 0 {
            return Err(format!("HYPRE_{name} gives error {status}"));
        }
    }};
}

/// It stays loaded, since the libraries that it brings have threads of their own.
pub struct Hypre(ManuallyDrop<Library>);

pub struct Outcome {
    pub iterations: usize,
    /// BoomerAMG's alone. Handing over the matrix is not counted.
    pub set_up: Duration,
    pub solve: Duration,
    pub y: Vec<f64>,
}

impl Hypre {
    /// Refuses a library that was built with another MPI than this program.
    pub fn load() -> Result<Self> {
        // SAFETY: loading hypre runs nothing that has conditions.
        let library = ManuallyDrop::new(unsafe { Library::new(LIBRARY) }.map_err(|error| error.to_string())?);
        // SAFETY: only the addresses are taken.
        let mpi =
            |library: &Library| unsafe { library.get::<Object>(b"MPI_Init") }.ok().map(|symbol| symbol.into_raw());
        if mpi(&library).is_none() || mpi(&library) != mpi(&Library::this()) {
            return Err(format!("{LIBRARY} does not use this program's MPI"));
        }
        Ok(Self(library))
    }

    /// # Safety
    ///
    /// The function must have the type `F`.
    unsafe fn function<F: Copy>(&self, name: &impl std::fmt::Display) -> Result<F> {
        let symbol = unsafe { self.0.get::<F>(format!("HYPRE_{name}").as_bytes()) };
        symbol.map(|symbol| *symbol).map_err(|error| error.to_string())
    }

    /// Starts the library, once, and gives its version. MPI must have one rank.
    pub fn start(&self, ranks: &Ranks) -> Result<String> {
        let (communicator, mut vector) = (communicator(ranks)?, null_mut());
        // Each has room for 64 bits, of which a library with integers of 32 leaves the second half.
        let mut numbers: [[c_int; 2]; 6] = [[-1; 2]; 6];
        let [major, minor, patch, all, first, last] = numbers.each_mut().map(|number| number.as_mut_ptr());
        call!(self, "Init");
        call!(self, "VersionNumber", major => *mut c_int, minor => *mut c_int, patch => *mut c_int, all => *mut c_int);
        call!(self, "IJVectorCreate", communicator => Handle, 0 => c_int, 0 => c_int, &mut vector => *mut Object);
        call!(self, "IJVectorSetObjectType", vector => Object, SPARSE_ROWS => c_int);
        call!(self, "IJVectorInitialize", vector => Object);
        call!(self, "IJVectorGetLocalRange", vector => Object, first => *mut c_int, last => *mut c_int);
        call!(self, "IJVectorDestroy", vector => Object);
        if numbers.iter().any(|number| number[1] != -1) {
            return Err(format!("{LIBRARY} has integers of 64 bits"));
        }
        Ok(format!("{}.{}.{}", numbers[0][0], numbers[1][0], numbers[2][0]))
    }

    /// Reduces the Euclidean norm of the residual by `tolerance`. BoomerAMG takes one V-cycle, with its default
    /// settings but for the levels of `aggressive` coarsening.
    pub fn solve(
        &self,
        ranks: &Ranks,
        matrix: &Matrix,
        rhs: &[f64],
        tolerance: f64,
        aggressive: u8,
    ) -> Result<Outcome> {
        let communicator = communicator(ranks)?;
        let entries = matrix.couplings.rows().map(|row| row.len() + 1).sum::<usize>();
        c_int::try_from(entries).map_err(|_| "the matrix is too large for hypre's integers")?;
        assert_eq!(rhs.len(), matrix.areas.len(), "a right-hand side has a value for each row");
        let (rows, mut y) = (Vec::from_iter(0..rhs.len() as c_int), vec![0.0; rhs.len()]);
        let held = [
            ("IJMatrix", self.matrix(communicator, matrix, &rows)?),
            ("IJVector", self.vector(communicator, rhs, &rows)?),
            ("IJVector", self.vector(communicator, &y, &rows)?),
        ];
        let mut system = [null_mut(); 3];
        for ((kind, object), part) in held.into_iter().zip(&mut system) {
            call!(self, format!("{kind}Assemble"), object => Object);
            call!(self, format!("{kind}GetObject"), object => Object, part => *mut Object);
        }

        let (started, mut gradients, mut multigrid) = (Instant::now(), null_mut(), null_mut());
        call!(self, "BoomerAMGCreate", &mut multigrid => *mut Object);
        call!(self, "BoomerAMGSetTol", multigrid => Object, 0.0 => f64);
        call!(self, "BoomerAMGSetMaxIter", multigrid => Object, 1 => c_int);
        call!(self, "BoomerAMGSetAggNumLevels", multigrid => Object, aggressive.into() => c_int);
        call!(self, "ParCSRPCGCreate", communicator => Handle, &mut gradients => *mut Object);
        call!(self, "PCGSetTol", gradients => Object, tolerance => f64);
        call!(self, "PCGSetTwoNorm", gradients => Object, 1 => c_int);
        // SAFETY: only the addresses are taken.
        let [cycle, set_up] = ["BoomerAMGSolve", "BoomerAMGSetup"].map(|name| unsafe { self.function(&name) });
        call!(self, "PCGSetPrecond", gradients => Object, cycle? => Object, set_up? => Object, multigrid => Object);
        let ([a, b, x], mut iterations) = (system, 0);
        call!(self, "ParCSRPCGSetup", gradients => Object, a => Object, b => Object, x => Object);
        let set_up = started.elapsed();
        call!(self, "ParCSRPCGSolve", gradients => Object, a => Object, b => Object, x => Object);
        let solve = started.elapsed() - set_up;

        call!(self, "PCGGetNumIterations", gradients => Object, &mut iterations => *mut c_int);
        let (x, count, values) = (held[2].1, rows.len() as c_int, y.as_mut_ptr());
        call!(self, "IJVectorGetValues", x => Object, count => c_int, rows.as_ptr() => *const c_int, values => *mut f64);
        for (kind, object) in [("ParCSRPCG", gradients), ("BoomerAMG", multigrid)].into_iter().chain(held) {
            call!(self, format!("{kind}Destroy"), object => Object);
        }
        Ok(Outcome { iterations: iterations as usize, set_up, solve, y })
    }

    fn matrix(&self, communicator: Handle, matrix: &Matrix, rows: &[c_int]) -> Result<Object> {
        let (mut lengths, mut columns, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for ((couplings, area), &row) in matrix.couplings.rows().zip(&matrix.areas).zip(rows) {
            lengths.push(couplings.len() as c_int + 1);
            columns.extend([row].into_iter().chain(couplings.iter().map(|entry| entry.0 as c_int)));
            values.push(area + couplings.iter().map(|entry| entry.1).sum::<f64>());
            values.extend(couplings.iter().map(|entry| -entry.1));
        }
        let (mut made, last) = (null_mut(), rows.len() as c_int - 1);
        call!(self, "IJMatrixCreate", communicator => Handle, 0 => c_int, last => c_int, 0 => c_int, last => c_int,
            &mut made => *mut Object);
        call!(self, "IJMatrixSetObjectType", made => Object, SPARSE_ROWS => c_int);
        call!(self, "IJMatrixSetRowSizes", made => Object, lengths.as_ptr() => *const c_int);
        call!(self, "IJMatrixInitialize", made => Object);
        call!(self, "IJMatrixAddToValues", made => Object, last + 1 => c_int, lengths.as_mut_ptr() => *mut c_int,
            rows.as_ptr() => *const c_int, columns.as_ptr() => *const c_int, values.as_ptr() => *const f64);
        Ok(made)
    }

    fn vector(&self, communicator: Handle, values: &[f64], rows: &[c_int]) -> Result<Object> {
        let (mut made, count) = (null_mut(), rows.len() as c_int);
        call!(self, "IJVectorCreate", communicator => Handle, 0 => c_int, count - 1 => c_int, &mut made => *mut Object);
        call!(self, "IJVectorSetObjectType", made => Object, SPARSE_ROWS => c_int);
        call!(self, "IJVectorInitialize", made => Object);
        call!(self, "IJVectorSetValues", made => Object, count => c_int, rows.as_ptr() => *const c_int,
            values.as_ptr() => *const f64);
        Ok(made)
    }
}

fn communicator(ranks: &Ranks) -> Result<Handle> {
    if !omega_decomp::HAS_MPI {
        return Err("it needs a build with the Cargo feature mpi".into());
    }
    ranks.handle().filter(|_| ranks.count() == 1).ok_or_else(|| "it is compared on one rank only".into())
}
