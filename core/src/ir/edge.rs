//! The ways out of a terminator.

use std::fmt;
use std::ops::Range;

use compact_str::CompactString;

use super::BlockId;

/// One way out of a terminator.
#[derive(Clone, Debug)]
pub struct Successor {
    pub block: BlockId,
    /// The operands that become the block's arguments.
    pub args: Range<usize>,
    pub kind: EdgeKind,
    /// How likely it is beside its siblings, where the text says so.
    pub weight: Option<u32>,
}

impl Successor {
    pub fn new(block: BlockId, kind: EdgeKind) -> Successor {
        Successor { block, args: 0..0, kind, weight: None }
    }

    pub fn plain(block: BlockId) -> Successor {
        Successor::new(block, EdgeKind::Plain)
    }
}

/// When control takes an edge. It displays as the edge's label in the graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum EdgeKind {
    #[default]
    Plain,
    True,
    False,
    /// A value or an enum case, as it is spelled. An enum may well have a case called `default`.
    Case(CompactString),
    /// No case matches.
    Default,
    /// An exception is under way, or a coroutine is abandoned.
    Unwind,
    /// A handler, with the type that it takes if the branch names one.
    Catch(Option<CompactString>),
    CatchAll,
    /// Taken from inside inline assembly.
    Indirect,
    /// The ways out of a call that may throw a value, of a `yield`, and of a cast.
    Normal,
    Error,
    Resume,
    Success,
    Failure,
    /// The ways out of a region.
    Break,
    Continue,
    Return,
    Goto,
    /// Only its chance is known, in percent.
    Chance(u8),
}

impl fmt::Display for EdgeKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            EdgeKind::Plain => "",
            EdgeKind::True => "true",
            EdgeKind::False => "false",
            EdgeKind::Case(case) => case,
            EdgeKind::Default => "default",
            EdgeKind::Unwind => "unwind",
            EdgeKind::Catch(None) => "catch",
            EdgeKind::Catch(Some(ty)) => return write!(out, "catch {ty}"),
            EdgeKind::CatchAll => "catch_all",
            EdgeKind::Indirect => "indirect",
            EdgeKind::Normal => "normal",
            EdgeKind::Error => "error",
            EdgeKind::Resume => "resume",
            EdgeKind::Success => "success",
            EdgeKind::Failure => "failure",
            EdgeKind::Break => "break",
            EdgeKind::Continue => "continue",
            EdgeKind::Return => "return",
            EdgeKind::Goto => "goto",
            EdgeKind::Chance(percent) => return write!(out, "{percent}%"),
        })
    }
}
