//! The edits on MIR, where control can fall through, and physical registers carry values unseen.

use crate::dialect::mir::{self, Ending, Instruction, Sort};
use crate::ir::template::{BLOCK, DEF, SUCC};
use crate::ir::{BlockId, Function, Op, OpId, Position, Props, Rewriter, Successor};

/// Leaves the block of `list`, its list of successors, only `target` or none.
pub fn end_block(
    module: &mir::Module<'_>,
    rw: &mut Rewriter,
    list: OpId,
    target: Option<BlockId>,
) -> bool {
    let block = rw[list].block();
    let jump = match (target, module.machine.table) {
        (None, _) => None,
        (Some(to), _) if mir::hidden_entry(&rw[to]).is_some() => return false,
        (Some(to), _)
            if rw[block].next() == Some(to) && Ending::of(&module.machine, rw, block).is_some() =>
        {
            None
        }
        (Some(to), Some(table)) => Some(
            Op::new(table.jump, Props::TERMINATOR, format!("{} %{BLOCK}", table.jump))
                .mentioning([to]),
        ),
        (Some(_), None) => return false,
    };
    erase_branches(rw, block);
    if let Some(jump) = jump {
        rw.build(Position::Before(list)).add(jump);
    }
    set_successors(rw, list, target.into_iter().collect());
    true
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
    rw.rewrite(list, new.going_to(blocks.into_iter().map(|block| Successor::plain(block))));
}

/// Only a block that follows can be joined, as it may fall through in turn.
pub fn open_end(rw: &mut Rewriter, first: BlockId, second: BlockId) -> bool {
    let is_plain = mir::live_ins(rw, second).next().is_none() && rw.phis(second).next().is_none();
    let can_join =
        is_plain && rw[first].next() == Some(second) && mir::hidden_entry(&rw[second]).is_none();
    if can_join {
        erase_branches(rw, first);
    }
    can_join
}

/// The first block's `list` holds its live-ins, so it stays and takes the successors of the second.
pub fn close_end(rw: &mut Rewriter, list: OpId) {
    if let Some(second) = rw[list].previous().filter(|&op| rw[op].is(Props::IMPLICIT)) {
        set_successors(rw, list, rw[second].successors().iter().map(|to| to.block).collect());
        rw.erase(second);
    }
}

pub fn remove_incoming(rw: &mut Rewriter, phi: OpId, index: usize) {
    let op = &rw[phi];
    let Some((head, entries)) = op.text().split_once("PHI ") else { return };
    let parts =
        entries.split(", ").enumerate().filter(|part| part.0 / 2 != index).map(|part| part.1);
    let text = format!("{head}PHI {}", parts.collect::<Vec<_>>().join(", "));
    let kept = (0..op.operands().len()).filter(|&entry| entry != index);
    let new =
        Op::new(&op.name, op.props, text).using(kept.clone().map(|entry| op.operands()[entry]));
    let new = new.mentioning(kept.map(|entry| op.mentions()[entry]));
    rw.rewrite(phi, new);
}

/// Turns `op` into an `IMPLICIT_DEF` of its result, below any PHIs.
pub fn hollow_out(rw: &mut Rewriter, op: OpId) {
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
pub fn readers(f: &Function, op: OpId) -> Vec<OpId> {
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
