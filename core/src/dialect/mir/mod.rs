//! LLVM's machine IR, as the YAML of `llc -stop-before` and as the dumps of `-print-after-all`.
//!
//! Virtual registers are values. Physical registers, flags and memory operands stay text, which [`view`]
//! reads and [`make`] writes. An `undef` operand is a literal.
//!
//! A block may end with several branches or with none, so each gets a last, [implicit](Props::IMPLICIT)
//! op that holds its successors and is printed at its top. The real branches only *mention* blocks.
//!
//! [Props::IMPLICIT]: crate::ir::Props::IMPLICIT

mod command;
mod edit;
pub mod header;
mod machine;
pub mod make;
mod module;
mod parser;
mod printer;
#[cfg(test)]
mod tests;
pub mod view;

pub use command::llc_command;
pub use machine::{Machine, Role, Table};
pub use module::Module;
