use crate::analysis::{Cfg, Cycles, Node};
use crate::ir::{BlockId, Function, Op, OpId, Rewriter, ValueId};
use crate::text::Finding;

/// What the algorithm cannot read from an op's properties. Objections are worded to follow "stays:".
pub trait Target {
    /// The probability of going to each of `cfg.successors(node)`.
    fn odds(&self, f: &Function, cfg: &Cfg, cycles: &Cycles, node: Node) -> Vec<f64>;

    /// Why nothing may be sunk into `block`.
    fn bars(&self, f: &Function, block: BlockId) -> Option<&'static str>;

    fn may_alias(&self, f: &Function, load: OpId, store: OpId) -> bool;

    /// Why the edge cannot be split. Like LLVM's, this does not ask whether there is such an edge.
    fn forbids_split(&self, f: &Function, from: BlockId, to: BlockId) -> Option<&'static str>;

    fn split(&self, rw: &mut Rewriter, from: BlockId, to: BlockId) -> Result<BlockId, Finding>;

    /// Updates the source location of an op that has just moved.
    fn settle(&self, rw: &mut Rewriter, op: OpId);

    /// What a debug op says.
    fn debug_info(&self, op: &Op) -> DebugInfo;

    /// What a debug op holds in place of a value that is gone.
    fn no_value(&self, rw: &mut Rewriter) -> ValueId;
}

pub enum DebugInfo {
    /// The value of this variable from here on.
    Value(String),
    /// The address of a variable, wherever the op stands.
    Address,
    Other,
}
