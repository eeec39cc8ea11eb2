//! The program for each trace: built on first use, in a layout that fits the device and the built kernel.

use super::layout::Layout;
use super::{OpenCl, source};
use crate::devices::KernelAttributes;
use crate::error::{Error, Result};
use crate::layout::Parts;
use crate::precision::Precision;
use crate::trace::{Node, Trace};

/// More programs than this for one kernel mean that a changing number is being compiled in.
const MAX_VARIANTS: usize = 512;

/// A built program, with all that its source depends on.
pub struct Variant {
    nodes: Vec<Node>,
    arrays: Vec<(usize, Parts)>,
    /// The layout that was tried first.
    wanted: Layout,
    pub layout: Layout,
    pub source: String,
    pub program: ocl::Program,
    pub attributes: KernelAttributes,
}

impl OpenCl {
    pub(super) fn variant(&mut self, trace: &Trace) -> Result<&Variant> {
        let wanted = Layout::choose(trace, self.tuning, self.limits);
        let variants = self.built.get(trace.name).map_or(&[][..], Vec::as_slice);
        let same =
            |v: &Variant| v.wanted == wanted && v.nodes == trace.nodes && v.arrays.iter().copied().eq(arrays(trace));
        let position = variants.iter().position(same).unwrap_or(variants.len());
        if position == variants.len() {
            assert!(position < MAX_VARIANTS, "`{}` keeps changing: should an `f64` be a `Param`?", trace.name);
            let variant = self.build_to_fit(trace, wanted)?;
            self.built.entry(trace.name).or_default().push(variant);
        }
        Ok(&self.built[trace.name][position])
    }

    fn build_to_fit(&self, trace: &Trace, wanted: Layout) -> Result<Variant> {
        let buffers: usize = trace.arguments.iter().map(|argument| argument.parts.count).sum();
        let bytes = (8 * (buffers + trace.parameters + 3) as u128, "bytes of arguments");
        Error::check_size(trace.name, bytes, (self.limits.argument_bytes as u64, "the device's limit"))?;
        let target = &self.compiler.target;
        if trace.teams.is_some() {
            wanted.needs(trace).check_device(target)?;
            return self.build(trace, wanted, wanted);
        }
        let (mut limits, mut layout) = (self.limits, wanted);
        loop {
            let (variant, needs) = (self.build(trace, wanted, layout)?, layout.needs(trace));
            let Err(refusal) = needs.check_kernel(target, &variant.attributes) else { return Ok(variant) };
            limits = limits.narrowed(&needs, target, &variant.attributes);
            layout = Layout::choose(trace, self.tuning, limits);
            if layout == variant.layout {
                return Err(refusal);
            }
        }
    }

    fn build(&self, trace: &Trace, wanted: Layout, layout: Layout) -> Result<Variant> {
        let (source, target) = (source::kernel(trace, layout), &self.compiler.target);
        let rounded = trace.precision == Precision::F32 && target.rounds_singles;
        let options = if rounded { "-w -cl-fp32-correctly-rounded-divide-sqrt" } else { "-w" };
        let width = layout.needs(trace).sub_group_width.filter(|_| target.width_on_request);
        let program = self.compiler.build(&(source::prelude(trace, layout, width) + &source), options)?;
        let (_, attributes) = self.compiler.kernel(&program, &source::entry(trace), width)?;
        let (nodes, arrays) = (trace.nodes.clone(), arrays(trace).collect());
        Ok(Variant { nodes, arrays, wanted, layout, source, program, attributes })
    }
}

/// The stride and the parts of each argument.
fn arrays(trace: &Trace) -> impl Iterator<Item = (usize, Parts)> {
    trace.arguments.iter().map(|argument| (argument.shape.stride, argument.parts))
}
