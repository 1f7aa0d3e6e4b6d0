//! A function as the machine runs it: a list of instructions, with types and attributes resolved.

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::computation::Computation;
use super::intrinsics::Effect;
use super::promises::Promises;
use super::scalar::Operation;
use super::shape::{Scalar, Shape};
use super::value::{Site, Value};
use super::watch::{Rules, Tag};
use crate::dialect::llvm::view::{self, AtomicOp, Attr, Header, Operand};
use crate::ir::{BlockId, OpId};
use crate::text::Finding;

pub type Register = u32;
/// An index among a function's edges.
pub type EdgeId = u32;

/// It takes the results that nothing reads.
pub const SCRATCH: Register = 0;

pub struct Code {
    pub header: Header,
    /// That of the header. Those of the parameters follow it.
    pub site: Site,
    /// The last of each block does not go on to the next.
    pub instructions: Vec<Instruction>,
    pub edges: Vec<Edge>,
    /// How many there are. The parameters follow [`SCRATCH`].
    pub registers: u32,
    /// How many words the values in them take, beyond one each.
    pub extra_words: usize,
    /// The constants that depend on where globals are. Each has a register.
    pub addresses: Vec<(Register, Operand, Site)>,
    pub rules: Rules,
    /// Something may be at the address zero.
    pub is_null_valid: bool,
}

/// An op may take several, as when its operands have attributes.
pub struct Instruction {
    pub action: Action,
    pub inputs: Box<[Input]>,
    pub result: Register,
    pub site: Site,
    pub tag: Tag,
    /// Only the first instruction of an op has it.
    pub source: Option<Source>,
}

#[derive(Clone, Copy)]
pub struct Source {
    pub block: BlockId,
    pub op: OpId,
    pub result: Register,
}

#[derive(Clone)]
pub enum Input {
    Register(Register),
    Constant(Value),
}

pub enum Action {
    Nothing,
    Fail(Box<Finding>),
    Approximate(&'static str),
    Compute(Computation),
    /// Holds its input to what attributes or metadata say of it.
    Promise(Box<Promises>),

    /// Its input is the number of elements. A dormant slot waits for `lifetime.start`.
    Allocate {
        name: CompactString,
        size: u64,
        align: u64,
        is_dormant: bool,
    },
    /// Gives a `byval` parameter its own copy.
    CopyArgument {
        name: CompactString,
        size: u64,
        align: u64,
    },
    Load {
        shape: Shape,
        align: u64,
    },
    Store {
        shape: Shape,
        align: u64,
    },
    CompareExchange {
        scalar: Scalar,
        align: u64,
        is_weak: bool,
    },
    Update {
        op: AtomicOp,
        scalar: Scalar,
        shape: Shape,
        align: u64,
    },
    NextArgument {
        shape: Shape,
        align: u64,
    },
    Effect(Effect),

    Call(Box<CallSite>),
    Return,
    Jump(EdgeId),
    Branch([EdgeId; 2]),
    Switch(Box<Switch>),
    /// With the name of each block's address.
    IndirectBranch(Vec<(CompactString, EdgeId)>),
    /// Gives the exception that is in flight.
    Land,
    Resume,
}

/// The inputs of a call are its arguments, and then its callee.
pub struct CallSite {
    pub call: view::Call,
    /// Those of the declaration included.
    pub attributes: Attr,
    pub promises: Option<Promises>,
    /// The argument that is `returned`.
    pub returned: Option<usize>,
    /// The normal and the unwind edge of an `invoke`.
    pub edges: Option<[EdgeId; 2]>,
}

pub struct Switch {
    pub narrow: FxHashMap<u64, EdgeId>,
    pub wide: Vec<(Value, EdgeId)>,
    pub default: EdgeId,
}

#[derive(Default)]
pub struct Edge {
    pub to: usize,
    /// The PHIs of its target.
    pub moves: Vec<Move>,
    /// What its target catches, if that is a landing pad.
    pub pad: Option<std::rc::Rc<Pad>>,
}

pub struct Move {
    pub from: Input,
    pub source: Source,
    pub site: Site,
    /// Only for a PHI that has flags.
    pub operation: Option<Operation>,
}

pub struct Pad {
    pub is_cleanup: bool,
    pub clauses: Vec<Clause>,
}

pub enum Clause {
    Catch(Input),
    Filter(Input),
}
