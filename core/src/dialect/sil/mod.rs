//! Swift's SIL: raw or canonical, with or without ownership and operand types, and as people sketch it.
//!
//! Types stay text. A result's [`Value::ty`](crate::ir::Value::ty) has no `$`; a block argument's is all
//! that follows its colon (`@owned $Res`). [`type_of`] reads both. Where the text does not tell, a type is
//! empty, or a lone `*` for an address.
//!
//! Checkers and passes read instructions through [`view`], and create them through [`make`].

mod call;
mod comments;
mod declarations;
mod edit;
mod flags;
mod infer;
mod instruction;
mod library;
pub mod make;
mod module;
mod nominal;
mod ops;
mod parser;
mod printer;
mod scan;
mod signature;
#[cfg(test)]
mod tests;
mod traits;
pub mod types;
mod variable;
pub mod view;

pub use module::{Module, has_ownership, header_signature};
pub use ops::{Role, is_opcode, role};
pub use signature::{Convention, Parameter, Representation, Signature};
pub use types::type_of;
pub use variable::variable;
