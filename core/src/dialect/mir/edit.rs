//! The edits on MIR, where control can fall through, and physical registers carry values unseen.

use rustc_hash::FxHashSet;

use crate::dialect::Edit;
use crate::dialect::mir::{self, Ending, Instruction, Sort};
use crate::ir::template::{BLOCK, DEF, SUCC};
use crate::ir::{BlockId, Function, Op, OpId, Position, Props, Rewriter, Successor, ValueId};

impl Edit for mir::Module<'_> {
    fn jump(&self, _f: &Function, to: BlockId, _values: &[ValueId]) -> Option<Op> {
        let jump = self.machine.table?.jump;
        Some(Op::new(jump, Props::TERMINATOR, format!("{jump} %{BLOCK}")).mentioning([to]))
    }

    fn dead_end(&self) -> Option<Op> {
        None
    }

    /// `list` is the block's list of successors.
    fn end_block(&self, rw: &mut Rewriter, list: OpId, kept: Option<usize>) -> bool {
        let block = rw[list].block();
        let target = kept.map(|index| rw[list].successors()[index].block);
        if target.is_some_and(|to| mir::hidden_entry(&rw[to]).is_some()) {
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
        set_successors(rw, list, target.into_iter().collect());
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
        let names: FxHashSet<&str> = mir::header::block_names(&f.header).collect();
        f.blocks(f.body()).filter(|&block| names.contains(&*f[block].name)).collect()
    }

    fn declaration(&self, _f: &Function) -> Option<String> {
        None
    }

    /// Only a block that follows can be joined, as it may fall through in turn.
    fn open_end(&self, rw: &mut Rewriter, first: BlockId, second: BlockId) -> bool {
        let is_plain =
            mir::live_ins(rw, second).next().is_none() && rw.phis(second).next().is_none();
        let can_join = is_plain
            && rw[first].next() == Some(second)
            && mir::hidden_entry(&rw[second]).is_none();
        if can_join {
            erase_branches(rw, first);
        }
        can_join
    }

    /// The first block's `list` holds its live-ins, so it stays and takes the successors of the second.
    fn close_end(&self, rw: &mut Rewriter, list: OpId) {
        if let Some(second) = rw[list].previous().filter(|&op| rw[op].is(Props::IMPLICIT)) {
            set_successors(rw, list, rw[second].successors().iter().map(|to| to.block).collect());
            rw.erase(second);
        }
    }

    fn remove_incoming(&self, rw: &mut Rewriter, phi: OpId, goes: &dyn Fn(usize) -> bool) {
        let op = &rw[phi];
        let Some((head, entries)) = op.text().split_once("PHI ") else { return };
        let parts =
            entries.split(", ").enumerate().filter(|part| !goes(part.0 / 2)).map(|part| part.1);
        let text = format!("{head}PHI {}", parts.collect::<Vec<_>>().join(", "));
        let kept = (0..op.operands().len()).filter(|&entry| !goes(entry));
        let new =
            Op::new(&op.name, op.props, text).using(kept.clone().map(|entry| op.operands()[entry]));
        let new = new.mentioning(kept.map(|entry| op.mentions()[entry]));
        rw.rewrite(phi, new);
    }

    /// Turns `op` into an `IMPLICIT_DEF` of its result, below any PHIs.
    fn hollow_out(&self, rw: &mut Rewriter, op: OpId) {
        let Some((result, _)) = rw[op].text().split_once(" = ") else { return };
        if rw[op].results().len() == 1
            && rw[op].text().matches(DEF).count() == 1
            && !result.contains(['$', ','])
            && result.contains(DEF)
        {
            let (text, below) = (
                format!("{result} = IMPLICIT_DEF"),
                rw.phis(rw[op].block()).last().filter(|_| rw[op].is(Props::PHI)),
            );
            rw.rewrite(op, Op::new("IMPLICIT_DEF", Props::empty(), text));
            if let Some(last) = below.filter(|&last| last != op) {
                rw.move_op(op, Position::After(last));
            }
        }
    }

    /// The ops that read a physical register that `op` writes. The list of successors counts if it lives on.
    fn hidden_users(&self, f: &Function, op: OpId) -> Vec<OpId> {
        let physical = |op: OpId, is_def: bool| -> Vec<&str> {
            let it = (!f[op].is(Props::IMPLICIT)).then(|| Instruction::of(&f[op]));
            let operands = it
                .iter()
                .flat_map(|it| it.registers(Sort::Physical))
                .filter(|operand| operand.is_def == is_def);
            operands.map(|operand| operand.name).collect()
        };
        let (mut live, mut readers) = (physical(op, true), Vec::new());
        for later in std::iter::successors(f[op].next(), |&op| f[op].next()) {
            if live.is_empty() {
                break;
            }
            let mut read = physical(later, false);
            read.extend(f[later].successors().iter().flat_map(|to| mir::live_ins(f, to.block)));
            readers.extend(
                read.iter()
                    .any(|name| live.iter().any(|written| overlap(name, written)))
                    .then_some(later),
            );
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

/// The list is spelled out even if it is empty, since LLVM would else guess that control falls through.
fn set_successors(rw: &mut Rewriter, list: OpId, blocks: Vec<BlockId>) {
    let label = &rw[rw[list].block()].lead;
    let margin = if rw[list].text().is_empty() {
        format!("\n{}  ", label.rsplit('\n').next().unwrap_or_default())
    } else {
        String::new()
    };
    let kept = &rw[list].text()[..rw[list].text().find("successors:").unwrap_or(0)];
    let holes = vec![format!(" %{SUCC}"); blocks.len()].join(",");
    let new = mir::successor_list(format!("{margin}{kept}successors:{holes}"));
    rw.rewrite(list, new.going_to(blocks.into_iter().map(Successor::plain)));
}

/// Whether two registers may be parts of one: `$eax` and `$rax`, `$w0` and `$x0`. It errs towards yes.
fn overlap(a: &str, b: &str) -> bool {
    fn core(name: &str) -> &str {
        let digits = name.trim_matches(|c: char| !c.is_ascii_digit());
        if digits.is_empty() {
            name.trim_start_matches(['$', 'r', 'e']).trim_end_matches(['x', 'l', 'h'])
        } else {
            digits
        }
    }
    core(a) == core(b)
}
