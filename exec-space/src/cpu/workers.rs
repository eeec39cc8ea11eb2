//! A space's own threads.

use crate::error::{Error, Result};
use rayon::prelude::*;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

/// Unless the machine has more cores. Each thread takes a stack, and starting many more would exhaust the system.
const MOST_THREADS: usize = 1024;

/// A rayon pool or, by default, the calling thread.
#[derive(Clone, Default)]
pub struct Workers(Option<Arc<rayon::ThreadPool>>);

impl Workers {
    pub fn new(threads: Option<NonZeroUsize>) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let (threads, most) = (threads.map_or(cores, NonZeroUsize::get), cores.max(MOST_THREADS));
        if threads > most {
            return Err(Error::Threads(format!("{threads} are asked for, but the most is {most}")));
        }
        if threads == 1 {
            return Ok(Self::default());
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        Ok(Self(Some(Arc::new(pool.map_err(|error| Error::Threads(error.to_string()))?))))
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, |pool| pool.current_num_threads())
    }

    pub fn enter<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    pub fn try_each(&self, tasks: usize, task: &(dyn Fn(usize) -> Result + Sync)) -> Result {
        match &self.0 {
            Some(pool) if tasks > 1 => pool.install(|| (0..tasks).into_par_iter().with_max_len(1).try_for_each(task)),
            _ => (0..tasks).try_for_each(task),
        }
    }

    /// `value` of each number below `count`.
    pub fn map(&self, count: usize, value: &(dyn Fn(usize) -> u32 + Sync)) -> Vec<u32> {
        match &self.0 {
            Some(pool) => pool.install(|| (0..count).into_par_iter().with_min_len(1 << 14).map(value).collect()),
            None => (0..count).map(value).collect(),
        }
    }

    /// Like [`Self::map`], for a few long tasks.
    pub fn collect<T: Send>(&self, tasks: usize, task: &(dyn Fn(usize) -> T + Sync)) -> Vec<T> {
        let results: Vec<_> = (0..tasks).map(|_| Mutex::new(None)).collect();
        self.each(tasks, &|n| *results[n].lock().expect("each task has its own") = Some(task(n)));
        results.into_iter().filter_map(|result| result.into_inner().ok().flatten()).collect()
    }

    pub fn each(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        let infallible = |n| {
            task(n);
            Ok(())
        };
        self.try_each(tasks, &infallible).expect("no task can fail");
    }
}
