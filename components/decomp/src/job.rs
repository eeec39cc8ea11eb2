//! A process's part in a job, from its start to its success or failure.

use crate::transport::Session;
use crate::{Error, HAS_MPI, Ranks, launcher};
use std::fmt::Display;

/// This process's part in a job. Dropping it before [`Self::finish`] is a failure.
pub struct Job {
    ranks: Ranks,
    mpi: Option<Session>,
}

impl Job {
    /// Starts MPI if a launcher started this process. If another rank fails, the root calls `report`
    /// with the message, and all end with `exit_status`.
    pub fn start(exit_status: u8, report: impl Fn(&str) + Send + 'static) -> Result<Self, Error> {
        if !(launcher::several_launched().is_some() || HAS_MPI && launcher::is_launched()) {
            return Ok(Self { ranks: Ranks::default(), mpi: None });
        }
        Self::start_mpi(exit_status, report)
    }

    /// Like [`Self::start`], but starts MPI even without a launcher.
    pub fn start_mpi(exit_status: u8, report: impl Fn(&str) + Send + 'static) -> Result<Self, Error> {
        Session::start(exit_status, report)
            .map(|(world, session)| Self { ranks: Ranks::new(world), mpi: Some(session) })
    }

    pub fn ranks(&self) -> &Ranks {
        &self.ranks
    }

    /// Waits for all ranks to succeed, and ends MPI. No [`Ranks`] may be used after it.
    pub fn finish(mut self) {
        self.mpi.take().into_iter().for_each(Session::finish);
    }

    /// Ends the job because of `cause`, which arose on `rank`. On the root, `report` is given the message unless another came first.
    /// It returns only if there is no other rank.
    pub fn fail(mut self, (rank, cause): (usize, impl Display), report: impl FnOnce(&str)) {
        match self.mpi.take() {
            Some(session) if self.ranks.count() > 1 => session.raise((rank, cause), report),
            _ => report(&cause.to_string()),
        }
    }
}

impl Drop for Job {
    /// `MPI_Finalize` would wait for ranks that are waiting for this one.
    fn drop(&mut self) {
        if let Some(session) = self.mpi.as_ref().filter(|_| self.ranks.count() > 1) {
            session.raise((self.ranks.rank(), "it panicked"), |message| eprintln!("error: {message}"));
        }
    }
}
