//! What the user chooses: an algorithm, a preconditioner and a stopping test, which combine freely.

use derive_more::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// It is displayed by its name in a config.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display)]
pub enum Algorithm {
    /// It needs no dot products. Its residual is measured in the maximum norm, and the others' in the Euclidean.
    #[default]
    Chebyshev,
    #[display("PCG")]
    ConjugateGradients,
    #[display("BiCGStab")]
    BiCgStab,
}

/// It is displayed by its name in a config, with any size or power after a colon.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display)]
pub enum Preconditioner {
    /// Only the areas are divided out.
    None,
    #[default]
    Jacobi,
    /// The inverses of blocks of consecutive rows.
    #[display("BlockJacobi:{size}")]
    BlockJacobi {
        size: usize,
    },
    #[display("IC")]
    IncompleteCholesky,
    #[display("ICT")]
    ThresholdCholesky,
    /// GᵀG, where G has the lower triangle of the pattern of a power of the matrix.
    #[display("ISAI:{power}")]
    ApproximateInverse {
        power: usize,
    },
    Multigrid,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display)]
#[display("{algorithm} with {preconditioner}")]
pub struct Method {
    pub algorithm: Algorithm,
    pub preconditioner: Preconditioner,
}

/// A solve ends once the norm of rᵢ/Aᵢ meets either tolerance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stopping {
    /// A fraction of the first residual.
    pub relative: f64,
    /// In metres.
    pub absolute: f64,
    /// `None` is several times what the slowest method needs.
    pub max_iterations: Option<usize>,
    /// Whether to subtract from each residual what the rounding of the solution alone would leave.
    pub allow_round_off: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convergence {
    pub iterations: usize,
    /// In metres.
    pub residual: f64,
}

impl Algorithm {
    pub const ALL: [Self; 3] = [Self::Chebyshev, Self::ConjugateGradients, Self::BiCgStab];
}

impl Preconditioner {
    pub const BLOCK_SIZES: RangeInclusive<usize> = 2..=32;
    pub const POWERS: RangeInclusive<usize> = 1..=3;

    /// Each kind, with the ends of its range.
    pub const SELECTION: [Self; 11] = [
        Self::None,
        Self::Jacobi,
        Self::BlockJacobi { size: 2 },
        Self::BlockJacobi { size: 8 },
        Self::BlockJacobi { size: 32 },
        Self::IncompleteCholesky,
        Self::ThresholdCholesky,
        Self::ApproximateInverse { power: 1 },
        Self::ApproximateInverse { power: 2 },
        Self::ApproximateInverse { power: 3 },
        Self::Multigrid,
    ];

    /// Whether it is a diagonal. Only those give the same bits on any number of ranks.
    pub fn is_diagonal(self) -> bool {
        matches!(self, Self::None | Self::Jacobi)
    }
}

impl Method {
    /// Every algorithm with each of [`Preconditioner::SELECTION`].
    pub fn pairs() -> impl Iterator<Item = Self> {
        let with = |preconditioner| Algorithm::ALL.map(|algorithm| Self { algorithm, preconditioner });
        Preconditioner::SELECTION.into_iter().flat_map(with)
    }
}

impl Stopping {
    /// A relative tolerance alone.
    pub fn relative(relative: f64) -> Self {
        Self { relative, absolute: 0.0, max_iterations: None, allow_round_off: false }
    }
}

impl FromStr for Preconditioner {
    type Err = String;

    /// The reverse of `Display`, in any case.
    fn from_str(text: &str) -> Result<Self, String> {
        let blocks = Self::BLOCK_SIZES.map(|size| Self::BlockJacobi { size });
        let found =
            Self::SELECTION.into_iter().chain(blocks).find(|known| known.to_string().eq_ignore_ascii_case(text));
        found.ok_or_else(|| "must be None, Jacobi, BlockJacobi:2 to 32, IC, ICT, ISAI:1 to 3 or Multigrid".into())
    }
}
