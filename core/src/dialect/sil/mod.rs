//! Swift's SIL: raw or canonical, with or without ownership and operand types, and as people sketch it.
//!
//! Types stay text. A result's [`Value::ty`](crate::ir::Value::ty) has no `$`; a block argument's is all
//! that follows its colon (`@owned $Res`). [`type_of`] reads both. Where the text does not tell, a type is
//! empty, or a lone `*` for an address.

mod call;
mod comments;
mod declarations;
mod edit;
mod infer;
mod instruction;
mod module;
mod ops;
mod parser;
mod printer;
mod scan;
mod signature;
#[cfg(test)]
mod tests;
mod triviality;
pub mod types;
mod variable;

pub use call::Call;
pub use instruction::{has_flag, location, member, referenced_function, trailing_index};
pub use module::{Module, has_ownership, header_signature};
pub use ops::{Role, TYPED, is_opcode, role};
pub use scan::{find_outside, parts};
pub use signature::{Convention, Parameter, Signature};
pub use types::type_of;
pub use variable::variable;
