//! Before a kernel runs for the first time, it runs on symbols. That checks each access once, so a pure kernel needs
//! no bounds checks, and it records what the kernel does, which is the source of the OpenCL program.

mod symbol;
mod tracer;

pub use tracer::Tracer;

use crate::array::{Array, Contents, Parts, RowLengths, Shape};
use crate::domain::Domain;
use crate::storage::Heap;
use std::cell::RefCell;
use std::sync::Arc;

/// The node at this position in the trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol(pub u32);

/// The first node of every trace.
pub const OWN: Symbol = Symbol(0);
/// Stands for a total from before a league barrier. A trace that loads it is never run.
pub const LOST_TOTAL: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Root,
    Magnitude,
    Fused,
    Select,
    Less,
    LessOrEqual,
    Equal,
    And,
    Or,
    Not,
}

/// One step of a kernel. `array` is a position among the launch's arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Node {
    /// The bits of an `f64`.
    Constant(u64),
    Parameter(u32),
    /// Spare operands repeat the first.
    Apply(Operator, [Symbol; 3]),

    /// The kernel's own element.
    Own,
    ElementNumber,
    LayerNumber,
    Slot(u32),
    Neighbour {
        array: u32,
        element: Symbol,
        slot: Symbol,
    },
    Weight {
        array: u32,
        element: Symbol,
        slot: Symbol,
    },
    Wet {
        shift: i32,
    },
    WetIn {
        array: u32,
        element: Symbol,
        shift: i32,
    },
    Load {
        array: u32,
        element: Symbol,
        shift: i32,
    },
    LoadFlat {
        array: u32,
        element: Symbol,
    },
    LoadProfile {
        profile: u32,
        shift: i32,
    },
    PickProfile {
        profile: u32,
        layer: Symbol,
    },
    LoadTotal(u32),

    Store {
        array: u32,
        value: Symbol,
    },
    StoreFlat {
        array: u32,
        value: Symbol,
    },
    StoreWeight {
        array: u32,
        slot: Symbol,
        value: Symbol,
    },
    StoreProfile {
        profile: u32,
        value: Symbol,
    },
    StoreTotal {
        total: u32,
        value: Symbol,
    },
    Abort {
        mask: Symbol,
        code: u8,
    },

    /// A variable with its first value. It can be changed from within the blocks below.
    Variable(Symbol),
    Read(Symbol),
    /// Takes effect where the innermost block does: for a neighbour that exists, a wet layer or a set lane.
    Assign {
        variable: Symbol,
        value: Symbol,
    },

    /// Opens a block. As a symbol, a loop over neighbours is its slot.
    Begin(Block),
    End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Block {
    /// A phase in which every wet point runs by itself.
    Layers,
    /// A phase in which every column runs by itself.
    Columns,
    /// Within [`Self::Columns`], the wet layers in turn.
    Sweep {
        downward: bool,
    },
    Neighbours {
        array: u32,
        element: Symbol,
        rows: RowLengths,
    },
    Where(Symbol),
}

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
    /// The last phases that wrote it and that read it in another layer.
    written_in: Option<u32>,
    shifted_in: Option<u32>,
}

/// What a team policy asks beyond the size of its teams.
#[derive(Clone, Copy, PartialEq, Eq)]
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
    /// That of the domain's fields.
    pub shape: Shape,
    /// See [`Domain`].
    pub solid: bool,
    pub heap: Arc<Heap>,
    domain: u64,
    /// Those of the arguments, until the trace is complete.
    arrays: Vec<Array>,
    /// The open blocks, each with its position.
    blocks: Vec<(u32, Block)>,
}

thread_local!(static CURRENT: RefCell<Option<Trace>> = const { RefCell::new(None) });

fn with<T>(action: impl FnOnce(&mut Trace) -> T) -> T {
    CURRENT.with_borrow_mut(|trace| action(trace.as_mut().expect("a symbol outlived its trace")))
}

impl Trace {
    /// Also gives the array of each argument.
    pub fn record(
        name: &'static str,
        heap: &Arc<Heap>,
        domain: &Domain<()>,
        teams: Option<Teams>,
        kernel: &dyn Fn(Tracer),
    ) -> (Self, Vec<Array>) {
        struct ClearOnPanic;
        impl Drop for ClearOnPanic {
            fn drop(&mut self) {
                CURRENT.take();
            }
        }
        let outer = CURRENT.replace(Some(Trace {
            name,
            nodes: Vec::with_capacity(1024),
            arguments: Vec::with_capacity(32),
            parameters: 0,
            profiles: Vec::new(),
            totals: 0,
            aborts: false,
            league_barriers: 0,
            teams,
            shape: domain.shape,
            solid: domain.solid,
            heap: heap.clone(),
            domain: domain.data.id,
            arrays: Vec::new(),
            blocks: Vec::new(),
        }));
        let _clear = ClearOnPanic;
        assert!(outer.is_none(), "a kernel cannot launch another");
        kernel(Tracer::start(&domain.ranges));
        let mut trace = CURRENT.take().expect("set above");
        if let Some(argument) = trace.arguments.iter().find(|argument| argument.written && argument.gathered) {
            panic!("`{name}` sets `{}` and reads other points of it with no league barrier between", argument.name);
        }
        trace.nodes.shrink_to_fit();
        let arrays = std::mem::take(&mut trace.arrays);
        (trace, arrays)
    }

    /// For a kernel that is caught doing what it did not do here.
    #[cold]
    #[inline(never)]
    pub fn escaped(&self) -> ! {
        panic!("`{}` makes an access that its trace did not: it must do the same at every call", self.name)
    }

    /// Whether it reads a profile or a total that it has not set.
    pub fn reads_unset_scratch(&self) -> bool {
        let mut set = vec![false; self.profiles.len()];
        self.nodes.iter().any(|&node| match node {
            Node::StoreProfile { profile, .. } => {
                set[profile as usize] = true;
                false
            }
            Node::LoadProfile { profile, .. } | Node::PickProfile { profile, .. } => !set[profile as usize],
            _ => node == Node::LoadTotal(LOST_TOTAL),
        })
    }

    /// Whether a sweep waits for a division in each layer.
    pub fn has_slow_sweep(&self) -> bool {
        let mut sweeping = false;
        self.nodes.iter().any(|node| {
            sweeping = if let Node::Begin(block @ (Block::Layers | Block::Columns)) = node {
                *block == Block::Columns
            } else {
                sweeping
            };
            sweeping && matches!(node, Node::Apply(Operator::Divide, _))
        })
    }

    /// The usual length of the longest lists of neighbours that it gathers from.
    pub fn widest_gather(&self) -> usize {
        let length = |node: &Node| if let Node::Begin(Block::Neighbours { rows, .. }) = node { rows.median } else { 0 };
        self.nodes.iter().map(length).max().unwrap_or(0)
    }

    /// The least that a launch over the whole domain must move if no point is dry.
    pub fn bytes(&self) -> usize {
        let passes = |argument: &Argument| usize::from(argument.read) + usize::from(argument.written);
        let unpadded = |Argument { shape, contents, .. }: &Argument| {
            let values = if let Contents::Field { .. } = contents { shape.layers } else { shape.stride };
            shape.padded() * values * contents.size(&self.heap)
        };
        self.arguments.iter().map(|argument| passes(argument) * unpadded(argument)).sum()
    }
}
