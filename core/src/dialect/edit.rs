//! Changes of control flow that each dialect spells its own way, for the passes and the reducer. An edit
//! keeps to the rules of the dialect's real verifier, also those that our checkers do not enforce.

use rustc_hash::FxHashSet;

use crate::ir::{BlockId, Function, Op, OpId, Position, Props, Rewriter, ValueId};

pub trait Edit {
    /// A branch to `to` that passes `values`, unless the text does not tell how the target spells one.
    fn jump(&self, f: &Function, to: BlockId, values: &[ValueId]) -> Option<Op>;

    /// The terminator of a block that control never leaves, if that takes one.
    fn dead_end(&self) -> Option<Op> {
        Some(Op::new("unreachable", Props::TERMINATOR, "unreachable"))
    }

    /// Replaces the terminator `old` by a jump to its successor `kept`, or by a dead end. False if it cannot.
    fn end_block(&self, rw: &mut Rewriter, old: OpId, kept: Option<usize>) -> bool {
        let new = match kept.map(|index| &rw[old].successors()[index]) {
            Some(edge) => self.jump(rw, edge.block, &rw[old].operands()[edge.args.clone()]),
            None => self.dead_end(),
        };
        let Some(mut new) = new else { return false };

        new.lead = rw[old].lead.clone();
        rw.build(Position::Before(old)).add(new);
        rw.erase(old);
        true
    }

    /// Takes each entry that `goes`, by its number, out of a PHI. Only some dialects have PHIs.
    fn remove_incoming(&self, _rw: &mut Rewriter, _phi: OpId, _goes: &dyn Fn(usize) -> bool) {}

    /// A value that means nothing, and that all users of `value` can take in its place.
    fn stand_in(&self, rw: &mut Rewriter, value: ValueId) -> Option<ValueId>;

    /// Makes an op whose results have no stand-in depend on nothing, if the dialect can.
    fn hollow_out(&self, _rw: &mut Rewriter, _op: OpId) {}

    /// The ops that depend on `op` other than through its results.
    fn hidden_users(&self, _f: &Function, _op: OpId) -> Vec<OpId> {
        Vec::new()
    }

    /// Such an op goes only with the one that opens its scope.
    fn ends_scope(&self, _op: &Op) -> bool {
        false
    }

    /// Only an exception may lead to the block of such an op.
    fn needs_unwinding(&self, op: &Op) -> bool {
        op.is(Props::HEAD)
    }

    /// Whether `op` does nothing but go to its only successor.
    fn is_jump(&self, op: &Op) -> bool;

    /// Makes `first` ready to take the ops of `second`, its only successor. False if it cannot.
    fn open_end(&self, rw: &mut Rewriter, first: BlockId, _second: BlockId) -> bool {
        rw.terminator(first).is_some_and(|end| self.is_jump(&rw[end]))
    }

    /// Removes the `jump` that is left at the end of two merged blocks.
    fn close_end(&self, rw: &mut Rewriter, jump: OpId) {
        rw.erase(jump);
    }

    /// Whether `branch` may lead to a block with other predecessors.
    fn may_redirect(&self, branch: &Op) -> bool {
        !branch.is(Props::CALL)
    }

    /// Blocks that are named by something other than a branch, such as a jump table or a `goto`.
    fn pinned_blocks(&self, _f: &Function) -> FxHashSet<BlockId> {
        FxHashSet::default()
    }

    /// Whether the ops of `block`, the only one in a region of `holder`, mean anything outside it.
    fn can_leave(&self, _f: &Function, _holder: OpId, _block: BlockId) -> bool {
        false
    }

    /// The last touch after a batch of removals. False if the real tool would refuse the function.
    fn finish(&self, _rw: &mut Rewriter) -> bool {
        true
    }

    /// The declaration that can stand for `f`, if the dialect needs one.
    fn declaration(&self, f: &Function) -> Option<String>;
}

/// The parts of a function's header: its indent, its words before the name, and all from the `@` to the `{`.
pub(super) fn header_parts(f: &Function) -> Option<(&str, &str, &str)> {
    let header = f.header.trim_ascii_end().rsplit_once('{')?.0.trim_ascii_end();
    let (before, rest) = header.split_at(header.find('@')?);
    let (indent, words) = before.split_at(before.len() - before.trim_ascii_start().len());
    Some((indent, words, rest))
}
