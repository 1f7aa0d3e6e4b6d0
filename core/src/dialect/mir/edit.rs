//! The edits on MIR, where control can fall through, and physical registers carry values unseen.

use rustc_hash::FxHashSet;

use super::view::{self, Ending, Instruction, Label, may_overlap};
use super::{Module, header, make};
use crate::dialect::Edit;
use crate::ir::{BlockId, Function, Op, OpId, Position, Props, Rewriter, ValueId};

impl Edit for Module<'_> {
    fn jump(&self, f: &Function, to: BlockId, _values: &[ValueId]) -> Option<Op> {
        Some(make::jump(self.machine.table?, f, None, to))
    }

    fn dead_end(&self) -> Option<Op> {
        None
    }

    /// `list` is the block's list of successors.
    fn end_block(&self, rw: &mut Rewriter, list: OpId, kept: Option<usize>) -> bool {
        let block = rw[list].block();
        let target = kept.map(|index| rw[list].successors()[index].block);
        if target.is_some_and(|to| Label::of(&rw[to]).hidden_entry.is_some()) {
            return false;
        }

        let falls_to =
            |to| rw[block].next() == Some(to) && Ending::of(&self.machine, rw, block).is_some();
        let jump = match target.filter(|&to| !falls_to(to)).map(|to| self.jump(rw, to, &[])) {
            Some(None) => return false,
            jump => jump.flatten(),
        };

        erase_branches(rw, block);
        if let Some(jump) = jump {
            rw.build(Position::Before(list)).add(jump);
        }
        make::set_successors(rw, list, target.into_iter().collect());
        true
    }

    fn stand_in(&self, _rw: &mut Rewriter, _value: ValueId) -> Option<ValueId> {
        None
    }

    fn ends_scope(&self, op: &Op) -> bool {
        op.name.starts_with("ADJCALLSTACKUP")
    }

    fn is_jump(&self, op: &Op) -> bool {
        self.machine.table.is_some_and(|table| op.name == table.jump)
    }

    fn may_redirect(&self, _branch: &Op) -> bool {
        false
    }

    fn pinned_blocks(&self, f: &Function) -> FxHashSet<BlockId> {
        let names: FxHashSet<&str> = header::block_names(&f.header).collect();
        f.blocks(f.body()).filter(|&block| names.contains(&*f[block].name)).collect()
    }

    fn declaration(&self, _f: &Function) -> Option<String> {
        None
    }

    /// Only a block that follows can be joined, as it may fall through in turn.
    fn open_end(&self, rw: &mut Rewriter, first: BlockId, second: BlockId) -> bool {
        let is_plain =
            view::live_ins(rw, second).next().is_none() && rw.phis(second).next().is_none();
        let can_join = is_plain
            && rw[first].next() == Some(second)
            && Label::of(&rw[second]).hidden_entry.is_none();
        if can_join {
            erase_branches(rw, first);
        }
        can_join
    }

    /// The first block's `list` holds its live-ins, so it stays and takes the successors of the second.
    fn close_end(&self, rw: &mut Rewriter, list: OpId) {
        if let Some(second) = rw[list].previous().filter(|&op| rw[op].is(Props::IMPLICIT)) {
            make::set_successors(
                rw,
                list,
                rw[second].successors().iter().map(|to| to.block).collect(),
            );
            rw.erase(second);
        }
    }

    fn remove_incoming(&self, rw: &mut Rewriter, phi: OpId, goes: &dyn Fn(usize) -> bool) {
        rw.rewrite(phi, make::phi_with(&rw[phi], |entry| !goes(entry)));
    }

    /// Turns `op` into an `IMPLICIT_DEF` of its result, below any PHIs.
    fn hollow_out(&self, rw: &mut Rewriter, op: OpId) {
        let Some(hollow) = make::implicit_def(&rw[op]) else { return };
        let last_phi = rw.phis(rw[op].block()).last().filter(|_| rw[op].is(Props::PHI));

        rw.rewrite(op, hollow);
        if let Some(last) = last_phi.filter(|&last| last != op) {
            rw.move_op(op, Position::After(last));
        }
    }

    /// The ops that read a physical register that `op` writes. The list of successors counts if it lives on.
    fn hidden_users(&self, f: &Function, op: OpId) -> Vec<OpId> {
        let physical = |op: OpId, is_def: bool| -> Vec<&str> {
            let Some(it) = Instruction::with_physical(&f[op]) else { return Vec::new() };
            let registers = it.physical().filter(|register| register.is_def() == is_def);
            registers.map(|register| register.name).collect()
        };

        let mut live = physical(op, true);
        let mut readers = Vec::new();
        for later in std::iter::successors(f[op].next(), |&op| f[op].next()) {
            if live.is_empty() {
                break;
            }
            let mut read = physical(later, false);
            read.extend(f[later].successors().iter().flat_map(|to| view::live_ins(f, to.block)));
            if read.iter().any(|name| live.iter().any(|written| may_overlap(name, written))) {
                readers.push(later);
            }

            let written = physical(later, true);
            live.retain(|name| !written.contains(name));
        }
        readers
    }
}

fn erase_branches(rw: &mut Rewriter, block: BlockId) {
    let is_branch =
        |op: &Op| op.is(Props::TERMINATOR) || !op.is(Props::PHI) && !op.mentions().is_empty();
    for op in rw
        .ops(block)
        .filter(|&op| is_branch(&rw[op]) && !rw[op].is(Props::IMPLICIT))
        .collect::<Vec<_>>()
    {
        rw.erase(op);
    }
}
