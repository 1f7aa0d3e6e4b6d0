//! ClangIR, of the incubator and of upstream. Spellings changed one op at a time and real files mix
//! them, so nothing here asks for an era: the parser reads MLIR's common shape, and each accessor knows
//! every spelling of its op.
//!
//! A parsed op has the operands, results and regions that its [`Kind`] needs. A region has an entry
//! block, and its last block a terminator: an `IMPLICIT` yield stands for one that was left out.

mod control;
pub mod decode;
mod edit;
mod lexer;
mod module;
mod ops;
mod parser;
mod printer;
mod read;
mod regions;
mod renumber;
mod special;
#[cfg(test)]
mod tests;
mod types;
mod unwind;

pub use control::{Control, Way};
pub use module::Module;
pub use ops::{Kind, kind, new_op};
pub use read::*;
pub use regions::{Case, Role, When, case, cleanup, region, roles};
pub use special::Special;
pub use types::{BOOL, element, inside, items, leading, pointee};
pub use unwind::{is_marked, only_ends_lifetimes, wants_marks};
