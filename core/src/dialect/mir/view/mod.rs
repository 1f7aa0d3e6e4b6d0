//! Typed reads of MIR, decoded from an op's text or a block's label when they are asked for.

mod block;
mod ending;
mod instruction;
mod memory;
mod operand;

pub use block::{HiddenEntry, Label, has_guessed_successors, live_ins};
pub use ending::Ending;
pub use instruction::Instruction;
pub(super) use instruction::noise;
pub(super) use memory::Base;
pub use operand::{Operand, OperandKind, RegisterFlags, may_overlap};
