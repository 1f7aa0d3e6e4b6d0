use smallvec::SmallVec;

use super::stay::Stay;
use crate::ir::{BlockId, EdgeIndex, Function, Op, OpId, Props, Rewriter, Successor, Use, ValueId};
use crate::text::Finding;

/// What the algorithm cannot read from an op's properties. Objections are worded to follow "stays:".
/// The defaults suit a dialect without registers.
pub trait Target {
    /// The weight of an edge beside its siblings, where the text gives none.
    fn guess(&self, _f: &Function, _edge: &Successor, _leaves_loop: bool) -> f64 {
        1.0
    }

    /// What keeps `op` from going anywhere.
    fn pins(&self, _f: &Function, _op: OpId) -> Option<Stay> {
        None
    }

    /// Why `op` may not go to `block`.
    fn bars(&self, f: &Function, op: OpId, block: BlockId) -> Option<&'static str>;

    /// Whether `block` has no register left for one more value of type `ty`.
    fn is_crowded(&self, _f: &Function, _block: BlockId, _ty: &str) -> bool {
        false
    }

    fn may_alias(&self, f: &Function, load: OpId, store: OpId) -> bool;

    /// Whether `op` only hands on what it reads, though perhaps in part or widened.
    fn is_copy_like(&self, op: &Op) -> bool {
        op.is(Props::COPY)
    }

    /// The source of a copy, if it could stand wherever the result does.
    fn copied(&self, f: &Function, op: OpId) -> Option<ValueId> {
        f[op].operands().first().copied().filter(|_| f[op].is(Props::COPY))
    }

    /// For all that `op` writes, the name of what is at the start of the chain of copies.
    fn origins<'f>(&self, f: &'f Function, op: OpId) -> SmallVec<[&'f str; 2]> {
        f[op].results().iter().map(|&result| &*f[self.root(f, result)].name).collect()
    }

    /// The last value on the way back through copies.
    fn root(&self, f: &Function, value: ValueId) -> ValueId {
        /// Longer chains would make a function of copies quadratic.
        const MAX_COPIES: usize = 64;
        let source = |&value: &ValueId| {
            let copy = f[value].defining_op().filter(|&op| self.is_copy_like(&f[op]))?;
            f[copy].operands().last().copied()
        };
        std::iter::successors(Some(value), source).take(MAX_COPIES).last().unwrap_or(value)
    }

    /// Why the edge cannot be split. Like LLVM's, this does not ask whether there is such an edge.
    fn forbids_split(&self, f: &Function, from: BlockId, to: BlockId) -> Option<&'static str>;

    fn split(
        &self,
        rw: &mut Rewriter,
        index: &mut EdgeIndex,
        from: BlockId,
        to: BlockId,
    ) -> Result<BlockId, Finding>;

    /// What stands for the place of `op` in the source.
    fn location<'o>(&self, op: &'o Op) -> Option<&'o str>;

    fn drop_location(&self, rw: &mut Rewriter, op: OpId);

    /// What a debug op says.
    fn debug_info(&self, op: &Op) -> DebugInfo;

    /// Makes a debug op say that the value it used is gone.
    fn forget(&self, rw: &mut Rewriter, used: Use);
}

pub enum DebugInfo {
    /// The value of this variable from here on.
    Value(String),
    /// The address of a variable, wherever the op stands.
    Address,
    Other,
}
