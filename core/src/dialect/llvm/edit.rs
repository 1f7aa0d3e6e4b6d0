//! The edits on LLVM IR.

use rustc_hash::FxHashSet;

use super::{Module, make};
use crate::dialect::edit::{Edit, header_parts};
use crate::ir::{BlockId, Function, Op, OpId, Rewriter, Successor, ValueId};
use crate::text::{among, brackets};

impl Edit for Module<'_> {
    fn jump(&self, _f: &Function, to: BlockId, _values: &[ValueId]) -> Option<Op> {
        Some(make::jump().going_to([Successor::plain(to)]))
    }

    fn remove_incoming(&self, rw: &mut Rewriter, phi: OpId, goes: &dyn Fn(usize) -> bool) {
        make::remove_incoming(rw, phi, goes);
    }

    fn stand_in(&self, rw: &mut Rewriter, _value: ValueId) -> Option<ValueId> {
        Some(rw.literal("poison"))
    }

    fn is_jump(&self, op: &Op) -> bool {
        op.name == "br" && op.successors().len() == 1
    }

    fn pinned_blocks(&self, f: &Function) -> FxHashSet<BlockId> {
        let names = &self.addressed_blocks;
        f.blocks(f.body()).filter(|&block| names.contains(&*f[block].name)).collect()
    }

    fn declaration(&self, f: &Function) -> Option<String> {
        const LINKAGES: &str =
            "define private internal available_externally linkonce linkonce_odr weak weak_odr";
        let (indent, words, rest) = header_parts(f)?;
        let words: Vec<_> =
            words.split_ascii_whitespace().filter(|word| !among(LINKAGES, word)).collect();
        let (name, rest) = rest.split_at(brackets::find_outside(rest, "(").next()?);
        let (parameters, _) = brackets::group(rest, '(')?;
        Some(format!("{indent}declare {} {name}({parameters})", words.join(" ")))
    }
}
