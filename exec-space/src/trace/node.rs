//! The steps of a kernel. `S` stands for the value of an earlier step.

use crate::layout::RowLengths;

/// The node at this position in a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node<S = Symbol> {
    /// The bits of an `f64`.
    Constant(u64),
    Parameter(usize),
    /// Spare operands repeat the first.
    Apply(Operator, [S; 3]),

    /// The kernel's own element.
    Own,
    ElementNumber,
    LayerNumber,
    Slot(usize),
    /// Whether the layer that many below the point is wet.
    Wet(isize),

    Load(Address<S>),
    Store(Address<S>, S),
    LoadScratch(ScratchAddress<S>),
    StoreScratch(ScratchAddress<S>, S),
    Abort {
        mask: S,
        code: u8,
    },

    /// A variable with its first value. It can be changed from within the blocks below.
    Variable(S),
    Read(S),
    /// Takes effect where the innermost block does: for a neighbour that exists, a wet layer or a set lane.
    Assign {
        variable: S,
        value: S,
    },

    /// Opens a block. As a symbol, a loop over neighbours is its slot.
    Begin(Block<S>),
    End,
}

/// A value of an array, which is given by its position among the launch's arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address<S = Symbol> {
    pub item: Item<S>,
    pub array: usize,
    pub element: S,
}

/// Which of an element's values is meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item<S = Symbol> {
    /// The layer that many below the point.
    Layer(isize),
    /// Whether the layer that many below the point is wet.
    Wet(isize),
    Flat,
    /// The entry in this slot of a list.
    Neighbour(S),
    Weight(S),
}

/// A value in the scratch memory of the point's column.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ScratchAddress<S = Symbol> {
    Shifted { profile: usize, shift: isize },
    Picked { profile: usize, layer: S },
    Total(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Block<S = Symbol> {
    /// A phase in which every wet point runs by itself.
    Layers,
    /// A phase in which every column runs by itself.
    Columns,
    /// Within [`Self::Columns`], the wet layers in turn.
    Sweep {
        downward: bool,
    },
    Neighbours {
        array: usize,
        element: S,
        rows: RowLengths,
    },
    Where(S),
}
