//! Builds programs or takes them from the disk cache, and asks what became of their kernels.

use super::cache::Cache;
use super::failure::failed_build;
use super::{Device, OnDevice};
use crate::devices::{DeviceDescription, KernelAttributes};
use crate::error::Result;
use ocl::builders::ProgramBuilder;
use ocl::enums::{KernelWorkGroupInfo, KernelWorkGroupInfoResult, ProgramInfo, ProgramInfoResult};
use ocl::{Program, core};
use std::sync::Arc;

pub struct Compiler {
    pub device: Arc<Device>,
    pub cache: Option<Cache>,
    /// The limits that built kernels are checked against. [`Self::limit_kernels`] can lower them.
    pub target: DeviceDescription,
    largest_team: usize,
}

impl Compiler {
    pub fn new(device: Arc<Device>) -> Self {
        let target = device.description.clone();
        Self { device, cache: Cache::for_device(&target), target, largest_team: usize::MAX }
    }

    pub fn limit_kernels(&mut self, team: usize, scratch_bytes: u64) {
        self.largest_team = self.largest_team.min(team);
        self.target.scratch_bytes = Some(self.target.scratch_bytes.unwrap_or(u64::MAX).min(scratch_bytes));
    }

    /// The kernel called `name`, whose source asks for the sub-group width `requested` if any.
    pub fn kernel(
        &self,
        program: &Program,
        name: &str,
        requested: Option<usize>,
    ) -> Result<(core::Kernel, KernelAttributes)> {
        let kernel = core::create_kernel(program.as_core(), name).on(&self.device)?;
        let ask = |query| match core::get_kernel_work_group_info(&kernel, self.device.queue.device(), query).ok()? {
            KernelWorkGroupInfoResult::WorkGroupSize(size)
            | KernelWorkGroupInfoResult::PreferredWorkGroupSizeMultiple(size) => (size > 0).then_some(size),
            KernelWorkGroupInfoResult::LocalMemSize(bytes) => Some(bytes as usize),
            _ => None,
        };
        let only_width =
            self.target.sub_group_widths.as_ref().filter(|widths| widths.len() == 1).map(|widths| widths[0]);
        let attributes = KernelAttributes {
            largest_team: ask(KernelWorkGroupInfo::WorkGroupSize).map(|size| size.min(self.largest_team)),
            scratch_bytes: ask(KernelWorkGroupInfo::LocalMemSize).unwrap_or(0) as u64,
            sub_group_width: requested.or(only_width),
            preferred_multiple: ask(KernelWorkGroupInfo::PreferredWorkGroupSizeMultiple),
        };
        Ok((kernel, attributes))
    }

    pub fn build(&self, source: &str, options: &str) -> Result<Program> {
        let queue = &self.device.queue;
        let build = |from: &mut ProgramBuilder| from.cmplr_opt(options).devices(queue.device()).build(&queue.context());
        let compile = || build(Program::builder().source(source)).map_err(failed_build).on(&self.device);
        let Some(cache) = &self.cache else { return compile() };
        let key = cache.key(source, options);
        if let Some(program) = cache.load(&key).and_then(|binary| build(Program::builder().binaries(&[&binary])).ok()) {
            return Ok(program);
        }
        let program = compile()?;
        if let Ok(ProgramInfoResult::Binaries(binaries)) = program.info(ProgramInfo::Binaries) {
            cache.store(&key, &binaries.concat()).ok();
        }
        Ok(program)
    }
}
