//! Before a kernel runs for the first time, it runs on symbols. That checks each access once, so a pure kernel needs
//! no bounds checks, and it records what the kernel does, which is the source of the OpenCL program.

mod node;
mod symbolic;
mod tracer;

pub use node::{Address, Block, Item, Node, Operator, ScratchAddress, Symbol};
pub use symbolic::{Operand, Recorder, Symbolic, lend};
pub use tracer::Tracer;

use crate::language::LOST_TOTAL;
use crate::layout::{Contents, Parts, Shape};
use crate::precision::Precision;

#[derive(Clone, Copy)]
pub struct Argument {
    pub name: &'static str,
    pub shape: Shape,
    pub parts: Parts,
    pub contents: Contents,
    pub read: bool,
    pub written: bool,
    /// Whether a point reads a value that another point would write.
    gathered: bool,
}

/// How a kernel uses a profile.
#[derive(Clone, Copy, Default)]
pub struct ProfileUse {
    /// Whether a value is used by another point than the one that set it.
    pub shared: bool,
    /// The last phase that wrote the profile, and the last that read it in another layer.
    written_in: Option<Symbol>,
    shifted_in: Option<Symbol>,
}

/// What a team policy asks beyond the size of its teams.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Teams {
    pub sub_group_width: Option<usize>,
}

/// A traced launch. The first argument is the domain's wet ranges.
pub struct Trace {
    pub name: &'static str,
    pub nodes: Vec<Node>,
    pub arguments: Vec<Argument>,
    pub parameters: usize,
    pub profiles: Vec<ProfileUse>,
    pub totals: usize,
    pub aborts: bool,
    pub league_barriers: usize,
    /// Set if the columns are teams.
    pub teams: Option<Teams>,
    /// The shape of the domain's fields.
    pub shape: Shape,
    /// See [`crate::Domain`].
    pub is_all_wet: bool,
    pub precision: Precision,
}

impl Trace {
    /// Panics, for a kernel that makes an access which its trace did not.
    #[cold]
    #[inline(never)]
    pub fn diverged(&self) -> ! {
        panic!("`{}` makes an access that its trace did not: it must do the same at every call", self.name)
    }

    /// Whether the kernel reads a profile or a total that it has not set.
    pub fn reads_unset_scratch(&self) -> bool {
        let mut set = vec![false; self.profiles.len()];
        self.nodes.iter().any(|&node| match node {
            Node::StoreScratch(ScratchAddress::Shifted { profile, .. }, _) => {
                set[profile] = true;
                false
            }
            Node::LoadScratch(ScratchAddress::Shifted { profile, .. } | ScratchAddress::Picked { profile, .. }) => {
                !set[profile]
            }
            _ => node == Node::LoadScratch(ScratchAddress::Total(LOST_TOTAL)),
        })
    }

    /// Whether a sweep waits for a division in each layer.
    pub fn has_slow_sweep(&self) -> bool {
        let phases = self.nodes.chunk_by(|_, next| !matches!(next, Node::Begin(Block::Layers | Block::Columns)));
        let mut in_sweeps = phases.filter(|phase| phase[0] == Node::Begin(Block::Columns)).flatten();
        in_sweeps.any(|node| matches!(node, Node::Apply(Operator::Divide, _)))
    }

    /// The greatest median row length among the links that the kernel gathers through.
    pub fn widest_gather(&self) -> usize {
        let length = |node: &Node| if let Node::Begin(Block::Neighbours { rows, .. }) = node { rows.median } else { 0 };
        self.nodes.iter().map(length).max().unwrap_or(0)
    }

    /// The least that a launch over the whole domain must move if no point is dry.
    pub fn bytes(&self) -> usize {
        let passes = |argument: &Argument| usize::from(argument.read) + usize::from(argument.written);
        let unpadded = |Argument { shape, contents, .. }: &Argument| {
            let values = if let Contents::Field { .. } = contents { shape.layers } else { shape.stride };
            shape.padded() * values * contents.size(self.precision)
        };
        self.arguments.iter().map(|argument| passes(argument) * unpadded(argument)).sum()
    }
}
