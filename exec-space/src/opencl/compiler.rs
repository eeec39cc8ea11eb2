//! Builds programs, or takes them from the disk cache.

use super::cache::Cache;
use super::{Device, OnDevice};
use crate::error::Result;
use ocl::Program;
use ocl::builders::ProgramBuilder;
use ocl::enums::{ProgramInfo, ProgramInfoResult};
use std::sync::Arc;

pub struct Compiler {
    device: Arc<Device>,
    cache: Option<Cache>,
}

impl Compiler {
    pub fn new(device: Arc<Device>) -> Self {
        Self { cache: Cache::for_device(&device.description), device }
    }

    pub fn build(&self, source: &str, options: &str) -> Result<Program> {
        let queue = &self.device.queue;
        let build = |from: &mut ProgramBuilder| from.cmplr_opt(options).devices(queue.device()).build(&queue.context());
        let compile = || build(Program::builder().source(source)).on(&self.device);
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
