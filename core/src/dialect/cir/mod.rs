//! ClangIR, of the incubator and of upstream. Spellings changed one op at a time and real files mix
//! them, so nothing here asks for an era: the parser reads MLIR's common shape, each function of [`view`]
//! knows every spelling of its op, and [`make`] writes new ones.
//!
//! A parsed op has the operands, results and regions that its [`Kind`] needs. A region has an entry
//! block, and its last block a terminator: an `IMPLICIT` yield stands for one that was left out.

mod callees;
mod control;
pub mod decode;
mod edit;
mod lexer;
pub mod make;
mod module;
mod ops;
mod parser;
mod printer;
mod renumber;
#[cfg(test)]
mod tests;
pub mod view;

pub use callees::{Callees, Effect, Strays};
pub use control::{Control, ControlEdge};
pub use module::Module;
pub use ops::{Kind, kind};
