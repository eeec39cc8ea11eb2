//! The keys of a config. Each is declared once by [`keys!`], beside the code that reads it, with its kind, default and
//! help. The checks, `configs/Default.yml` and the manual's tables follow from the declarations.

#![forbid(unsafe_code)]

mod key;
mod kinds;
mod reader;
pub mod spelling;

pub use key::{AnyKey, Key, Keys, Kind, Written};
pub use kinds::*;
pub use reader::{Conflict, Conflicts, Reader};
