//! LLVM's machine IR, as the YAML of `llc -stop-before` and as the dumps of `-print-after-all`.
//!
//! Virtual registers are values. Physical registers, flags and memory operands stay text, and are read
//! again from an op's template where they matter. An `undef` operand is a literal.
//!
//! A block may end with several branches or with none, so each gets a last, [implicit](Props::IMPLICIT)
//! op that holds its successors and is printed at its top. The real branches only *mention* blocks.
//!
//! [Props::IMPLICIT]: crate::ir::Props::IMPLICIT

mod command;
mod edit;
mod ending;
pub mod header;
mod instruction;
mod machine;
pub mod memory;
mod module;
mod parser;
mod printer;
#[cfg(test)]
mod tests;

pub use command::llc_command;
pub use ending::{Ending, hidden_entry};
pub use instruction::{Instruction, Operand, Sort};
pub use machine::{Kind, Machine, Table};
pub use module::Module;
pub use printer::{live_ins, successor_list};
