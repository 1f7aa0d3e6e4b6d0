//! A function as the machine runs it: one instruction for each op, in the order of the text, with all that
//! the op's text says worked out. Values are numbered registers, and the parameters come first.

use std::cmp::Ordering;
use std::ops::Range;

use compact_str::CompactString;

use super::types::Type;
use super::value::Value;
use crate::dialect::cir::decode::Arithmetic;
use crate::dialect::cir::view::{Case, When};
use crate::exec::trace::Life;
use crate::text::{Finding, Span};

#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    pub guards: Vec<Guard>,
    /// Each with the type that it points to, if it is a pointer.
    pub params: Vec<Option<Type>>,
    pub locals: Vec<Local>,
    pub registers: usize,
}

/// An alloca. It is made when the function is entered, as a jump may pass its op.
pub struct Local {
    pub register: usize,
    pub title: CompactString,
    pub ty: Type,
    pub span: Span,
    /// The parameter that is stored in it.
    pub param: Option<usize>,
    pub is_result: bool,
    /// Its storage ends before the function does, and it gets another for the next time.
    pub is_scoped: bool,
}

#[derive(Default)]
pub struct Instruction {
    pub action: Action,
    pub operands: Vec<usize>,
    pub results: Vec<usize>,
    pub edges: Vec<Edge>,
    /// The innermost one around it.
    pub guard: Option<usize>,
    pub span: Span,
}

#[derive(Default)]
pub struct Edge {
    pub to: usize,
    /// The edge leaves each guard that does not hold this instruction. It is `to`, except that the next turn
    /// of a loop leaves the loop's own cleanup.
    pub anchor: usize,
    /// From which registers to which.
    pub moves: Vec<(usize, usize)>,
}

/// Instructions that cannot be left without further ado.
pub struct Guard {
    pub holds: Range<usize>,
    pub duty: Duty,
    pub outer: Option<usize>,
}

pub enum Duty {
    /// Runs the instructions from there to an [`Action::EndCleanup`].
    Cleanup(usize, When),
    /// The guard is a cleanup itself, and the exit that it interrupted is given up.
    Abandon,
    Catch(Vec<Handler>),
    /// Ends the storage of the locals with these indices.
    EndStorage(Vec<usize>),
}

pub struct Handler {
    /// The symbol of the type that it takes, unless it takes any.
    pub ty: Option<String>,
    pub entry: usize,
    /// The register for the token.
    pub token: Option<usize>,
}

#[derive(Default)]
pub enum Action {
    #[default]
    Nothing,
    /// Ends the run, if it is reached.
    Fail(Box<Finding>),

    Jump,
    /// To the first edge if the operand is true.
    Fork,
    /// One case for each edge.
    Switch(Vec<Case>, Type),
    Return,
    EndCleanup,
    /// The first edge is where it returns to, and a second where it unwinds to.
    Call(Box<Call>),

    Constant(Value),
    /// The operand as it is, or cut to this type.
    Convert(Option<Type>),
    IsNonzero,
    /// The result, which is of that type, and whether it overflowed.
    Compute(Arithmetic, Type),
    /// The orders of the operands for which it holds.
    Compare(&'static [Ordering], Type),
    Select,
    /// The first operand plus that many bytes. Null stays null if the flag says so.
    Offset(u64, bool),
    /// The first operand plus the second times that many bytes.
    Stride(u64),
    Distance(u64),

    /// An alloca whose operand says how many of that size.
    Reserve(CompactString, u64),
    /// Of the local with this index.
    EndStorage(usize),
    /// That many objects have been built at the operand, with no constructor.
    Built(u64, Box<Life>),
    Load(Type),
    /// Of an argument that the callee takes where it is.
    Lend,
    Store(u64),
    Copy(u64),

    Exception(Exceptional),
}

pub struct Call {
    /// The address of the callee, unless the first operand has it.
    pub callee: Option<u64>,
    pub arguments: Vec<(usize, Type)>,
    /// The register with the address that the resulting object is stored at next.
    pub destination: Option<usize>,
    /// If it builds or destroys an object that has a destructor.
    pub life: Option<Life>,
    pub never_returns: bool,
}

pub enum Exceptional {
    Allocate(u64),
    /// With the symbol of the type, and the address of its destructor. Its edges are those of a call.
    Throw(String, Option<u64>),
    Rethrow,
    /// Gives the token of the exception that is in flight, and the number of the first of these types that fits.
    Land(Vec<(String, u64)>),
    Dispatch(Vec<Handler>),
    Resume,
    BeginCatch,
    /// The incubator's, which gives a thrown pointer itself.
    CatchParam,
    EndCatch,
}
