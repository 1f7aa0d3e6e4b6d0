//! What LLVM's machine verifier demands of MIR beyond the rules of `structure`:
//!
//! | Code | Rule |
//! |---|---|
//! | `defined-twice` | In SSA form, a virtual register has one definition. |
//! | `misplaced-terminator` | Only terminators follow a terminator. |
//! | `successor-mismatch` | A block lists as successors the blocks that it can go to, and no others. |
//!
//! Only the target's table knows a branch from any other instruction. Where it does not, a note says so.

use rustc_hash::FxHashSet;

use crate::dialect::mir::Module;
use crate::dialect::mir::view::{Ending, Label, has_guessed_successors};
use crate::ir::{BlockId, Function, Op, Props};
use crate::text::{Checks, Finding};

pub fn check(module: &Module<'_>, f: &Function) -> Vec<Finding> {
    let mut findings = Vec::new();
    for block in f.blocks(f.body()) {
        findings.extend(instructions(f, block));
        if let Some(ending) = Ending::of(&module.machine, f, block).filter(|_| !f.is_fragment) {
            findings.extend(successors(f, block, &ending));
        }
    }
    findings.extend(unknown_branches(module, f));
    findings.extend(lost_ssa(f));
    findings
}

fn unknown_branches(module: &Module<'_>, f: &Function) -> Option<Finding> {
    let branches = Checks::TERMINATORS | Checks::SUCCESSOR_LISTS;
    if let Some(block) = f.blocks(f.body()).find(|&block| has_guessed_successors(f, block)) {
        let message = format!(
            "`{}` lists no successors and ends with an unknown opcode, so its successors are a guess",
            f[block].name
        );
        let checks = branches | Checks::DOMINANCE | Checks::PHIS;
        return Some(Finding::not_checked(checks, f[block].span, message));
    }
    if module.machine.table.is_none() {
        let message = "branches are not checked: only those of x86 and AArch64 are known";
        return Some(Finding::not_checked(branches, f.span, message));
    }

    let unread =
        f.blocks(f.body()).filter(|&block| Ending::of(&module.machine, f, block).is_none());
    let mut lasts = unread.filter_map(|block| {
        f.ops_backwards(block).map(|op| &f[op]).find(|op| !op.is(Props::IMPLICIT | Props::DEBUG))
    });
    let last = lasts.find(|op| op.is(Props::UNKNOWN))?;
    let message = format!(
        "the successors of `{}` are not checked: it ends with `{}`, which is not known",
        f[last.block()].name,
        last.name
    );
    Some(Finding::not_checked(branches, last.span, message))
}

/// After register allocation there is nothing left to check, and so nothing to say.
fn lost_ssa(f: &Function) -> Option<Finding> {
    if f.is_ssa || f.walk(f.body()).all(|op| f[op].operands().is_empty()) {
        return None;
    }
    let message = "uses are not checked against definitions: the function has left SSA form";
    Some(Finding::not_checked(Checks::DOMINANCE, f.span, message))
}

fn instructions(f: &Function, block: BlockId) -> Vec<Finding> {
    let (mut faults, mut terminator) = (Vec::new(), None::<&Op>);
    for id in f.ops(block) {
        let op = &f[id];
        for value in op.results().iter().map(|&result| &f[result]) {
            if f.is_ssa && value.defining_op() != Some(id) {
                let message = format!(
                    "`{}` is defined twice, but the function claims to be in SSA form",
                    value.name
                );
                faults.push(
                    Finding::error("defined-twice", op.span, message)
                        .related(value.span, "first defined here"),
                );
            }
        }
        // Late passes put labels and bundles among the terminators.
        if op.is(Props::TERMINATOR) {
            terminator = Some(op);
        } else if !op.is(Props::DEBUG
            | Props::UNKNOWN
            | Props::HEAD
            | Props::PINNED
            | Props::EFFECTS)
            && let Some(terminator) = terminator.take()
        {
            let message = format!(
                "`{}` ends `{}`, but `{}` follows it",
                terminator.name, f[block].name, op.name
            );
            faults.push(Finding::error("misplaced-terminator", op.span, message));
        }
    }
    faults.into_iter().map(|fault| fault.on_path([f[block].name.as_str()])).collect()
}

fn successors(f: &Function, block: BlockId, ending: &Ending) -> Vec<Finding> {
    let Some(list) = f[block].last_op().map(|list| &f[list]) else { return Vec::new() };
    let (here, mut faults) = (f[block].name.as_str(), Vec::new());
    let mut report = |op: &Op, to: Option<BlockId>, fault: String| {
        let path = std::iter::once(here).chain(to.map(|to| f[to].name.as_str()));
        faults.push(
            Finding::error("successor-mismatch", op.span, format!("`{here}` {fault}"))
                .on_path(path),
        );
    };
    let listed: FxHashSet<BlockId> = list.successors().iter().map(|to| to.block).collect();
    for branch in ending.branches.iter().rev().chain(&ending.jump).map(|&op| &f[op]) {
        for &to in branch.mentions().iter().filter(|&to| !listed.contains(to) && !f[*to].is_missing)
        {
            report(
                branch,
                Some(to),
                format!("branches to `{}`, but does not list it as a successor", f[to].name),
            );
        }
    }
    let next = f[block].next().filter(|&next| ending.jump.is_none() && !f[next].is_missing);
    if let Some(branch) =
        ending.branches.first().filter(|_| ending.jump.is_none()).map(|&op| &f[op])
    {
        match next {
            None => report(branch, None, "falls off the end of the function".to_owned()),
            Some(to) if listed.contains(&to) => {}
            Some(to) => report(
                branch,
                next,
                format!("falls through to `{}`, but does not list it as a successor", f[to].name),
            ),
        }
    }
    let others = f.ops(block).map(|op| &f[op]).filter(|op| !op.is(Props::IMPLICIT | Props::PHI));
    let reached: FxHashSet<BlockId> = others.flat_map(Op::mentions).copied().chain(next).collect();
    for to in list.successors().iter().map(|to| to.block).filter(|to| !reached.contains(to)) {
        if !f[to].is_missing && Label::of(&f[to]).hidden_entry.is_none() {
            report(
                list,
                Some(to),
                format!(
                    "lists `{}` as a successor, but neither branches nor falls through to it",
                    f[to].name
                ),
            );
        }
    }
    faults
}
