//! Creates ops of MIR, and respells those that exist.

use compact_str::CompactString;

use super::Table;
use super::view::{self, Instruction, Label, RegisterFlags};
use crate::ir::template::{BLOCK, DEF, SUCC};
use crate::ir::{BlockId, Function, Op, OpId, Props, Rewriter, Successor, Use, ValueId};
use crate::text::{Span, splice};

/// A jump from the end of `from` to `to`, at the source location of the branches that are there.
pub fn jump(table: &Table, f: &Function, from: Option<BlockId>, to: BlockId) -> Op {
    let ops = from.into_iter().flat_map(|from| f.ops_backwards(from)).map(|op| &f[op]);
    let first_branch = ops.take_while(|op| op.is(Props::TERMINATOR)).last();
    let location = first_branch.and_then(|branch| {
        let it = Instruction::of(branch);
        let start = it.place_with_comma(it.location_operand()?).start;
        Some(&branch.text()[start..]).filter(|location| location.starts_with(','))
    });

    let text = format!("{} %{BLOCK}{}", table.jump, location.unwrap_or_default());
    let span = first_branch.map_or(Span::default(), |branch| branch.span);
    Op::new(table.jump, Props::TERMINATOR, text).at(span).mentioning([to])
}

/// A branch to `target` that is taken just when `branch` is not, if the table knows one.
pub fn negated(table: &Table, branch: &Op, target: BlockId) -> Option<Op> {
    let it = Instruction::read(branch.text())?;
    let (part, opposite) = (table.negate)(&it)?;
    let text = splice(branch.text(), [(Span::of(part, branch.text()), opposite)]);

    let negated = Op::new(Instruction::read(&text)?.opcode, branch.props, &*text);
    Some(negated.using(branch.operands().iter().copied()).mentioning([target]))
}

/// `phi` with only the entries that `stays`, by their numbers.
pub(super) fn phi_with(phi: &Op, stays: impl Fn(usize) -> bool) -> Op {
    let it = Instruction::of(phi);
    let (entries, rest) = it.inputs().split_at(it.inputs().len().min(2 * phi.operands().len()));
    let kept = entries.iter().enumerate().filter(|(index, _)| stays(index / 2));
    let inputs: Vec<_> = kept.map(|(_, input)| input).chain(rest).map(|input| input.text).collect();
    let text = format!("{} {}", &it.code[..it.place(it.opcode).end], inputs.join(", "));

    let kept = (0..phi.operands().len()).filter(|&entry| stays(entry));
    Op::new(&phi.name, phi.props, text)
        .using(kept.clone().map(|entry| phi.operands()[entry]))
        .mentioning(kept.map(|entry| phi.mentions()[entry]))
}

/// An `IMPLICIT_DEF` of what `op` defines, if that is one virtual register.
pub(super) fn implicit_def(op: &Op) -> Option<Op> {
    let it = Instruction::of(op);
    let [result] = it.operands[..it.operands.len() - it.inputs().len()] else { return None };
    if !result.name.starts_with(DEF) || op.results().len() != 1 {
        return None;
    }
    Some(Op::new("IMPLICIT_DEF", Props::empty(), format!("{} = IMPLICIT_DEF", result.text)))
}

/// The last op of a block, still without its successors. The lines before and after `successors:`, up to
/// the first instruction, are its lead and its trail.
pub(super) fn successor_list(template: impl Into<CompactString>) -> Op {
    Op::new("successors", Props::TERMINATOR | Props::IMPLICIT, template)
}

/// The list of a new block whose only successor is `to`, and which so has the same live-ins.
pub fn list_of_edge(f: &Function, to: BlockId) -> Op {
    let mut list = successor_list(format!("successors: %{SUCC}(0x80000000)"));
    let live: Vec<_> = view::live_ins(f, to).collect();
    if !live.is_empty() {
        list.trail = format!("\nliveins: {}", live.join(", ")).into();
    }
    list
}

/// The list is spelled out even if it is empty, since LLVM would else guess that control falls through.
pub(super) fn set_successors(rw: &mut Rewriter, list: OpId, blocks: Vec<BlockId>) {
    let old = rw[list].text();
    let start = if old.is_empty() {
        let margin = rw[rw[list].block()].lead.rsplit('\n').next().unwrap_or_default();
        format!("\n{margin}  ")
    } else {
        old[..old.find("successors:").unwrap_or(0)].to_owned()
    };

    let holes = vec![format!(" %{SUCC}"); blocks.len()].join(",");
    let new = successor_list(format!("{start}successors:{holes}"));
    rw.rewrite(list, new.going_to(blocks.into_iter().map(Successor::plain)));
}

/// Labels a new block on an edge to `to`. Inside a call sequence, it has taken as much of the stack.
pub fn label_edge(rw: &mut Rewriter, block: BlockId, to: BlockId) {
    let label = match Label::of(&rw[to]).call_frame_size {
        Some(size) => format!("{} (call-frame-size {size}):", rw[block].name),
        None => format!("{}:", rw[block].name),
    };
    rw.set_label(block, &label);
}

/// The comment that spells the location out in a dump goes with it.
pub fn drop_location(rw: &mut Rewriter, op: OpId) {
    let it = Instruction::of(&rw[op]);
    let Some(place) = it.location_operand().map(|location| it.place_with_comma(location)) else {
        return;
    };
    let text = [&it.code[..place.start], &it.code[place.end..]].concat();
    drop(it);
    rw.set_text(op, text);
}

/// Puts `$noreg`, which has neither class nor parts, in the place of a register.
pub fn drop_register(rw: &mut Rewriter, used: Use) {
    let text = rw[used.op].text();
    let register = Instruction::of(&rw[used.op]).uses().nth(used.index as usize).copied();
    let text = splice(text, register.map(|register| (Span::of(register.suffix, text), "")));

    let nothing = rw.literal("$noreg");
    rw.set_text(used.op, text);
    rw.set_operand(used.op, used.index as usize, nothing);
}

/// Takes `killed` off the `chosen` operands of `op`. Returns whether one had it.
pub fn drop_kills(rw: &mut Rewriter, op: OpId, chosen: impl Fn(ValueId) -> bool) -> bool {
    let text = rw[op].text();
    let edits: Vec<_> = Instruction::of(&rw[op])
        .uses()
        .zip(rw[op].operands())
        .filter(|&(register, &value)| register.is(RegisterFlags::KILLED) && chosen(value))
        .map(|(register, _)| (Span::of(register.text, text), register.text.replace("killed ", "")))
        .collect();
    if edits.is_empty() {
        return false;
    }

    let text = splice(text, edits);
    rw.set_text(op, text);
    true
}

/// Turns each `%bb.2.exit` in `op` into `%bb.2`.
pub fn drop_block_names(rw: &mut Rewriter, op: OpId) {
    let text = rw[op].text();
    let names = text.match_indices([BLOCK, SUCC]).filter_map(|(at, _)| {
        let length = name_length(text[at + 1..].strip_prefix('.')?);
        Some((Span::new(at + 1, at + 2 + length), ""))
    });

    let without = splice(text, names);
    if without != text {
        rw.set_text(op, without);
    }
}

fn name_length(text: &str) -> usize {
    text.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"._-$".contains(b)).count()
}

/// Puts other block names and numbers at places that [`header`](super::header) has found.
pub fn update_header(rw: &mut Rewriter, mut edits: Vec<(Span, String)>) {
    edits.sort_by_key(|edit| edit.0.start);
    rw.set_header(splice(&rw.header, edits));
}
