//! LLVM IR, from typed pointers to LLVM 22. The parser reads only structure: names, blocks and what each
//! opcode does. Types, constants, attributes and metadata stay text until a [view] of them is asked for.

mod alias;
mod classes;
pub mod debug;
mod decode;
mod edit;
mod effects;
mod extents;
mod holes;
mod layout;
mod lexer;
pub mod make;
mod module;
mod ops;
mod parser;
mod printer;
mod renumber;
mod symbols;
#[cfg(test)]
mod tests;
mod typing;
pub mod view;

pub use classes::{Language, callee_symbol};
pub use layout::Layout;
pub use lexer::local_names;
pub use module::Module;
