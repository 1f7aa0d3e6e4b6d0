//! LLVM IR, from typed pointers to LLVM 22. Only structure is read: names, blocks and what each opcode
//! does. Types, attributes and metadata stay text.

pub mod debug;
mod edit;
mod instruction;
mod lexer;
pub mod memory;
mod module;
mod ops;
mod parser;
mod printer;
mod renumber;
#[cfg(test)]
mod tests;

pub use module::Module;
pub use ops::{jump, remove_entries};
