//! Typed reads of all that running a module needs: what ops compute, and its types, constants and globals.
//!
//! A type or a constant is decoded one level at a time. Its parts stay text, to be decoded in their turn.

mod constant;
mod global;
mod operation;
mod types;

pub use constant::{Constant, constant};
pub use global::{Globals, alias_of, constructors, public_bases};
pub use operation::{Arithmetic, Operation, Operator, Overflow, Slot, label_of, operation};
pub use types::{Record, Type, class_name, handler_type, ty};
