//! The interpreter of LLVM IR, by the rules of the Language Reference.
//!
//! A [`Program`] turns each function into [`code`] when it is first called, and can then be run any number
//! of times. A run follows poison and `undef` ([`value`], [`scalar`]) through [`memory`], and stops at
//! undefined behaviour. What LLVM leaves open is asked of a [`World`]. Where a rule is not modelled
//! exactly, the run goes on and says so in [`Run::approximation`].

mod access;
mod address;
mod bytes;
mod calls;
mod code;
mod compile;
mod computation;
mod exceptions;
mod intrinsics;
mod library;
mod link;
mod machine;
mod memory;
mod notation;
mod program;
mod promises;
mod scalar;
mod shape;
mod value;
mod variadic;
mod watch;
mod world;

pub use computation::fold;
pub use memory::{Byte, Memory, Object, ObjectId, Storage};
pub use notation::{blank_argument, parse_argument, spell, split_list};
pub use program::Program;
pub use scalar::Survey;
pub use shape::{Scalar, Shape};
pub use value::{Pointer, Value};
pub use world::{Call, Hardware, Reply, World};

use super::Trace;
use crate::ir::{BlockId, OpId};
use crate::text::{Finding, Span};

pub const DEFAULT_STEPS: u64 = 200_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub max_steps: u64,
    /// How many steps [`Run::path`] may have.
    pub record: usize,
    /// If not, the world is also asked about calls of functions that have a body.
    pub enters_callees: bool,
    /// The constructors and destructors of globals run too, and an exception that nothing catches aborts.
    pub is_program: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options { max_steps: DEFAULT_STEPS, record: 0, enters_callees: true, is_program: false }
    }
}

pub struct Run {
    pub outcome: Outcome,
    pub memory: Memory,
    pub trace: Trace,
    pub steps: u64,
    /// The first thing that was not modelled exactly.
    pub approximation: Option<(Span, &'static str)>,
    /// The instructions that the outermost call of the function ran.
    pub path: Vec<Step>,
    pub is_path_cut: bool,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Returned(Value),
    /// An exception left the function.
    Unwound,
    /// By `exit`, with this status.
    Exited(i32),
    /// [`Ending::of`](super::Ending::of) tells undefined behaviour from a limit and the like.
    Stopped(Box<Finding>),
}

#[derive(Clone, Debug)]
pub struct Step {
    pub block: BlockId,
    pub op: OpId,
    /// None if it has no result, or did not come to one.
    pub value: Option<Value>,
}
