//! Prints a trace as OpenCL C. The upper-case names are macros of `prelude.cl`.

use super::layout::{ALIGNMENT, Layout, Scratch};
use crate::layout::{GUARD, MAX_SHIFT, RowLengths};
use crate::precision::Precision;
use crate::trace::{Address, Argument, Block, Item, Node, Operand, Operator, ScratchAddress, Symbol, Trace};

/// A name reduced to what C allows in one.
fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// The kernel's name in its program. The prefix keeps it apart from OpenCL's built-in functions.
pub fn entry(trace: &Trace) -> String {
    format!("run_{}", identifier(trace.name))
}

pub fn prelude(trace: &Trace, layout: Layout, requested_width: Option<usize>) -> String {
    let Layout { stride, block, lanes, group, columns, .. } = layout;
    let sizes = [
        ("DOUBLE", usize::from(trace.precision == Precision::F64)),
        ("GUARD", GUARD),
        ("MAX_SHIFT", MAX_SHIFT),
        ("STRIDE", stride),
        ("BLOCK", block),
        ("SOLID", layout.is_all_wet.into()),
        ("LANES", lanes),
        ("GROUP", group),
        ("WIDTH", requested_width.unwrap_or(0)),
        ("COLUMNS", columns),
        ("RUN", ALIGNMENT.min(stride)),
        ("TOTALS", trace.totals),
        ("PROFILE_LEN", layout.profile_len()),
        ("SCRATCH_LEN", layout.scratch_len(trace)),
    ];
    definitions(&sizes) + include_str!("prelude.cl")
}

pub fn definitions(sizes: &[(&str, usize)]) -> String {
    sizes.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect()
}

pub fn kernel(trace: &Trace, layout: Layout) -> String {
    let places: Vec<_> = layout.places(trace).collect();
    let mut printer = Printer { trace, layout, places, blocks: Vec::new(), text: String::new() };
    printer.header();
    for (position, needed) in needed(&trace.nodes).into_iter().enumerate() {
        if needed {
            printer.node(Symbol(position as u32));
        }
    }
    printer.text + "}\n"
}

/// Which nodes a store or an abort depends on.
fn needed(nodes: &[Node]) -> Vec<bool> {
    let mut needed = vec![false; nodes.len()];
    // A loop's variable may be needed by an earlier node than the one that assigns it.
    loop {
        let before = needed.clone();
        for (position, node) in nodes.iter().enumerate().rev() {
            let (root, operands): (bool, &[Symbol]) = match *node {
                Node::Apply(_, ref operands) => (false, operands),
                Node::Load(Address { element, item: Item::Neighbour(slot) | Item::Weight(slot), .. }) => {
                    (false, &[element, slot])
                }
                Node::Load(Address { element: source, .. })
                | Node::LoadScratch(ScratchAddress::Picked { layer: source, .. })
                | Node::Variable(source)
                | Node::Read(source) => (false, &[source]),
                Node::Assign { variable, value } => (needed[variable.0 as usize], &[value]),
                Node::Store(_, value)
                | Node::StoreScratch(_, value)
                | Node::Abort { mask: value, .. }
                | Node::Begin(Block::Neighbours { element: value, .. } | Block::Where(value)) => (true, &[value]),
                Node::Begin(_) | Node::End => (true, &[]),
                _ => (false, &[]),
            };
            needed[position] |= root;
            if needed[position] {
                operands.iter().for_each(|operand| needed[operand.0 as usize] = true);
            }
        }
        if needed == before {
            return needed;
        }
    }
}

struct Printer<'a> {
    trace: &'a Trace,
    layout: Layout,
    /// Each profile's position in scratch memory, or `None` if it is in registers.
    places: Vec<Option<usize>>,
    blocks: Vec<(Symbol, Block)>,
    text: String,
}

impl Printer<'_> {
    fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "    ".repeat(1 + self.blocks.len()));
    }

    /// The names of an array's buffers.
    fn buffers(&self, position: usize) -> Vec<String> {
        let Argument { name, parts, .. } = &self.trace.arguments[position];
        let name = format!("a{position}_{}", identifier(name));
        if parts.count == 1 { vec![name] } else { (0..parts.count).map(|part| format!("{name}_{part}")).collect() }
    }

    /// The buffer of an array that holds `element`, and then the element's position in it.
    fn place(&self, position: usize, element: Symbol) -> String {
        let (buffers, element) = (self.buffers(position), self.name(element));
        let size = self.trace.arguments[position].parts.elements;
        let (last, others) = buffers.split_last().expect("an array has a buffer");
        if others.is_empty() {
            return format!("{last}, {element}");
        }
        let choice = |(part, buffer)| format!("{element} < {} ? {buffer} : ", part * size);
        format!("({}{last}), ((uint){element} % {size})", (1..).zip(others).map(choice).collect::<String>())
    }

    /// The place of an element's list, and the length of all lists.
    fn list(&self, position: usize, element: Symbol) -> String {
        format!("{}, {}", self.place(position, element), self.trace.arguments[position].shape.stride)
    }

    fn header(&mut self) {
        let mut arguments = vec!["const int start".into(), "const int stop".into()];
        for (position, argument) in (0..).zip(&self.trace.arguments) {
            let access = if argument.written { "" } else { "const " };
            let kind = if argument.contents.is_real() { "real" } else { "int" };
            arguments
                .extend(self.buffers(position).iter().map(|name| format!("global {access}{kind} *restrict {name}")));
        }
        arguments.extend((self.layout.scratch == Scratch::Global).then(|| "global real *scratch".into()));
        arguments.extend((0..self.trace.parameters).map(|position| format!("const real p{position}")));
        arguments.extend(self.trace.aborts.then(|| "global uint *restrict status".into()));
        self.text = format!("KERNEL {}(\n    {}\n) {{\n", entry(self.trace), arguments.join(",\n    "));
        match self.layout.scratch {
            Scratch::Unused => {}
            Scratch::Local => self.line("local real scratch[SCRATCH_LEN + 1];"),
            Scratch::Global => self.line("scratch += get_group_id(0) * SCRATCH_LEN;"),
        }
        for profile in 0..self.places.len() {
            if self.places[profile].is_none() {
                self.line(&format!("wide profile{profile} = 0;"));
            }
        }
    }

    /// How other nodes refer to `symbol`.
    fn name(&self, symbol: Symbol) -> String {
        match self.trace.nodes[symbol.0 as usize] {
            Node::Constant(bits) => literal(f64::from_bits(bits), self.trace.precision),
            Node::Parameter(position) => format!("p{position}"),
            Node::Slot(position) => position.to_string(),
            Node::Own => "own".into(),
            _ => format!("v{}", symbol.0),
        }
    }

    fn is_sweeping(&self) -> bool {
        self.blocks.first().is_some_and(|&(_, block)| block == Block::Columns)
    }

    fn scratch(&self, address: ScratchAddress) -> String {
        match address {
            ScratchAddress::Total(total) => format!("TOTAL({total})"),
            ScratchAddress::Picked { profile, layer } => {
                let place = self.places[profile].expect("a profile that is picked from is shared");
                format!("PICK({place}, {})", self.name(layer))
            }
            ScratchAddress::Shifted { profile, shift } => match self.places[profile] {
                None => format!("profile{profile}"),
                Some(place) if self.is_sweeping() => format!("SCRATCH({place}, level)"),
                Some(place) => format!("PROFILE({place}, {shift})"),
            },
        }
    }

    fn node(&mut self, symbol: Symbol) {
        let name = |symbol| self.name(symbol);
        let define = |kind: &str, value: String| format!("const {kind} {} = {value};", name(symbol));
        let line = match self.trace.nodes[symbol.0 as usize] {
            Node::Constant(_) | Node::Parameter(_) | Node::Slot(_) | Node::Own => return,
            Node::Apply(operator, operands) => {
                let (kind, value) = operation(operator, operands.map(name));
                define(kind, value)
            }
            Node::ElementNumber => define("pack", "(real)own".into()),
            Node::LayerNumber => define("pack", "(real)k".into()),
            Node::Wet(shift) => define("mask", format!("WET({shift})")),
            Node::Load(Address { item, array, element }) => {
                let (place, list) = (self.place(array, element), self.list(array, element));
                match item {
                    Item::Layer(0) => define("pack", format!("AT({place})")),
                    Item::Layer(shift) => define("pack", format!("SHIFTED({place}, {shift})")),
                    Item::Wet(shift) => define("mask", format!("WET_IN({place}, {shift})")),
                    Item::Flat => define("pack", format!("FLAT({place})")),
                    Item::Neighbour(slot) => define("int", format!("ENTRY({list}, {} + 1)", name(slot))),
                    Item::Weight(slot) => define("pack", format!("ENTRY({list}, {})", name(slot))),
                }
            }
            Node::Store(Address { item, array, element }, value) => match item {
                Item::Weight(slot) => {
                    format!("ENTRY({}, {}) = {};", self.list(array, element), name(slot), name(value))
                }
                Item::Flat => format!("SET_FLAT({}, {});", self.place(array, element), name(value)),
                _ => format!("SET({}, {});", self.place(array, element), name(value)),
            },
            Node::LoadScratch(address) => define("pack", self.scratch(address)),
            // Outside a sweep, the lanes of an item lie apart.
            Node::StoreScratch(ScratchAddress::Shifted { profile, .. }, value)
                if let Some(place) = self.places[profile].filter(|_| !self.is_sweeping()) =>
            {
                format!("SET_PROFILE({place}, {});", name(value))
            }
            Node::StoreScratch(address, value) => format!("{} = {};", self.scratch(address), name(value)),
            Node::Abort { mask, code } => format!("ABORT_IF({}, {code});", name(mask)),
            Node::Variable(value) => format!("pack {} = {};", name(symbol), name(value)),
            Node::Read(variable) => define("pack", name(variable)),
            Node::Assign { variable, value } => {
                let condition = match self.blocks[self.blocks.len() - 1] {
                    (_, Block::Where(mask)) => name(mask),
                    (slot, Block::Neighbours { .. }) => format!("{}_present", name(slot)),
                    _ => "wet".into(),
                };
                format!("{0} = SELECT({condition}, {1}, {0});", name(variable), name(value))
            }
            Node::Begin(block) => {
                self.line(&format!("{} {{", self.opening(symbol, block)));
                return self.blocks.push((symbol, block));
            }
            Node::End => self.closing(symbol).into(),
        };
        self.line(&line);
    }

    fn opening(&self, symbol: Symbol, block: Block) -> String {
        let wet = self.place(0, Symbol::OWN);
        match block {
            Block::Layers if self.layout.scratch == Scratch::Unused => format!("FOR_POINT({wet})"),
            Block::Layers => format!("FOR_LAYERS({wet})"),
            Block::Columns => format!("FOR_COLUMN({wet})"),
            Block::Sweep { downward } => if downward { "SWEEP_DOWN" } else { "SWEEP_UP" }.into(),
            Block::Where(mask) => format!("{{ if (ANY({}))", self.name(mask)),
            Block::Neighbours { array, element, rows: RowLengths { shortest, median, longest } } => {
                let (slot, list) = (self.name(symbol), self.list(array, element));
                format!("FOR_NEIGHBOURS({slot}, ENTRY({list}, 0), {shortest}, {median}, {longest})")
            }
        }
    }

    fn closing(&mut self, symbol: Symbol) -> &'static str {
        self.blocks.pop();
        let last = symbol.0 as usize + 1 == self.trace.nodes.len();
        match self.layout.scratch {
            _ if last || !self.blocks.is_empty() => "}}",
            Scratch::Unused => "}}",
            Scratch::Local => "}} barrier(CLK_LOCAL_MEM_FENCE);",
            Scratch::Global => "}} barrier(CLK_GLOBAL_MEM_FENCE);",
        }
    }
}

/// The C type and the expression.
fn operation(operator: Operator, [a, b, c]: [String; 3]) -> (&'static str, String) {
    match operator {
        Operator::Add => ("pack", format!("{a} + {b}")),
        Operator::Subtract => ("pack", format!("{a} - {b}")),
        Operator::Multiply => ("pack", format!("{a} * {b}")),
        Operator::Divide => ("pack", format!("{a} / {b}")),
        Operator::Negate => ("pack", format!("-{a}")),
        Operator::Root => ("pack", format!("sqrt({a})")),
        Operator::Magnitude => ("pack", format!("fabs({a})")),
        Operator::Fused => ("pack", format!("FMA({a}, {b}, {c})")),
        Operator::Select => ("pack", format!("SELECT({a}, {b}, {c})")),
        Operator::Less => ("mask", format!("COMPARE({a}, <, {b})")),
        Operator::LessOrEqual => ("mask", format!("COMPARE({a}, <=, {b})")),
        Operator::Equal => ("mask", format!("COMPARE({a}, ==, {b})")),
        Operator::And => ("mask", format!("{a} & {b}")),
        Operator::Or => ("mask", format!("{a} | {b}")),
        Operator::Not => ("mask", format!("!{a}")),
    }
}

fn literal(value: f64, precision: Precision) -> String {
    let text = match precision {
        Precision::F32 if (value as f32).is_finite() => format!("{:?}f", value as f32),
        Precision::F32 => format!("as_float({:#x}u)", (value as f32).to_bits()),
        Precision::F64 if value.is_finite() => format!("{value:?}"),
        Precision::F64 => format!("as_double({:#x}ul)", value.to_bits()),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}
