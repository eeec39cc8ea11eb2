//! A space's own threads.

use crate::error::{Error, Result};
use rayon::prelude::*;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

/// The cap on threads, unless there are more cores. Each takes a stack, and many more would exhaust the system.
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

    /// The result of each task. Going through [`Self::try_each`] compiles rayon's code only once.
    pub fn collect<T: Send>(&self, tasks: usize, task: &(dyn Fn(usize) -> T + Sync)) -> Vec<T> {
        let results: Vec<_> = (0..tasks).map(|_| Mutex::new(None)).collect();
        let run = |n: usize| {
            *results[n].lock().expect("each task has its own") = Some(task(n));
            Ok(())
        };
        self.try_each(tasks, &run).expect("no task can fail");
        results.into_iter().filter_map(|result| result.into_inner().ok().flatten()).collect()
    }
}
