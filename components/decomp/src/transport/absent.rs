//! What stands in for MPI without the feature `mpi`. No session starts, so nothing else is reached.

pub use std::marker::Copy as Word;

use crate::message::Reduction;
use crate::{Error, launcher};
use std::fmt::Display;

pub type Handle = usize;
pub enum Session {}
pub enum World {}

impl Session {
    pub fn start(_: u8, _: impl Fn(&str)) -> Result<(World, Self), Error> {
        Err(match launcher::several_launched() {
            Some((variable, launched)) => Error::LaunchedWithoutMpi { variable, launched },
            None => Error::NoMpi,
        })
    }
}

impl World {
    pub unsafe fn join(_: Handle) -> Result<Self, Error> {
        Err(Error::NoMpi)
    }
}

macro_rules! unreached {
    ($($kind:ident { $($name:ident $([$($generic:tt)*])? ($($parameter:tt)*) -> $result:ty;)* })*) => {
        $(impl $kind {
            $(pub fn $name $(<$($generic)*>)? ($($parameter)*) -> $result { unreachable!("there is no MPI") })*
        })*
    };
}

unreached! {
    Session {
        finish(self) -> ();
        raise(&self, _: (usize, impl Display), _: impl FnOnce(&str)) -> !;
    }
    World {
        handle(&self) -> Handle;
        host(&self) -> Option<String>;
        rank(&self) -> usize;
        count(&self) -> usize;
        duplicate(&self) -> Self;
        on_this_node(&self) -> Self;
        reduce(&self, _: &mut [i64], _: Reduction) -> ();
        gather[T](&self, _: &[T]) -> Vec<T>;
        share(&self, _: &[u8]) -> (Vec<u8>, Vec<i32>);
        send(&self, _: usize, _: &[u8]) -> ();
        receive(&self, _: usize) -> Vec<u8>;
        trade(&self, _: &[(usize, Vec<u8>)]) -> Vec<(usize, Vec<u8>)>;
        while_sending['a, T](&self, _: impl Iterator<Item = (usize, &'a [u8])>, _: impl FnOnce() -> T) -> T;
        while_receiving['a, T](&self, _: impl Iterator<Item = (usize, &'a mut [u8])>, _: impl FnOnce() -> T) -> T;
    }
}
