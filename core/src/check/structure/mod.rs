//! The rules that make text an SSA function, in any dialect:
//!
//! | Code | Rule |
//! |---|---|
//! | `missing-terminator` | A block ends with a terminator. |
//! | `misplaced-terminator` | Nothing follows it. |
//! | `undefined-value`, `undefined-block` | What an op names is defined. |
//! | `use-not-dominated` | Every path to a use passes the definition. Debug uses are exempt. |
//! | `misplaced-phi` | PHIs come first in their block. |
//! | `phi-mismatch` | A PHI has one value for each predecessor, and no others. |
//! | `argument-mismatch` | A branch that passes arguments passes as many as the block takes. |
//! | `branch-to-entry` | Nothing leads to the entry block. |
//!
//! A fragment is only held to the rules that its missing parts cannot affect.

mod dominance;
mod phis;

use dominance::Dominance;
use phis::Phis;
use rustc_hash::FxHashSet;

use super::{MAX_FAULTS, too_many};
use crate::ir::{BlockId, Def, EdgeKind, Function, Op, OpId, Props, Successor, Use};
use crate::text::{Checks, Finding};

/// Where dialects differ.
#[derive(Clone, Copy, Default)]
pub struct Rules {
    /// A PHI names a predecessor once for each edge from it.
    pub lists_every_edge: bool,
    pub has_several_terminators: bool,
    pub may_reenter: bool,
    /// A plain or conditional branch spells all the arguments of its target.
    pub spells_arguments: bool,
    /// The table of ops is complete, so an unknown one is worth a note.
    pub knows_every_op: bool,
}

pub fn check(f: &Function, rules: Rules) -> Vec<Finding> {
    let mut checker = Checker {
        f,
        rules,
        dominance: Dominance::new(f),
        phis: Phis::default(),
        findings: Vec::new(),
        undominated: 0,
        reported: FxHashSet::default(),
    };
    for region in checker.dominance.regions().to_vec() {
        f.blocks(region).for_each(|block| checker.block(block));
    }

    if f.is_fragment {
        let message = "this is only a part of a function, so what its missing parts could change is not checked";
        checker.findings.push(Finding::not_checked(Checks::all(), f.span, message));
    }
    checker.findings
}

struct Checker<'a> {
    f: &'a Function,
    rules: Rules,
    dominance: Dominance<'a>,
    phis: Phis,
    findings: Vec<Finding>,
    /// How many uses have been found that their definition does not dominate.
    undominated: usize,
    /// Names that one finding is enough for.
    reported: FxHashSet<&'a str>,
}

impl<'a> Checker<'a> {
    fn block(&mut self, block: BlockId) {
        let f = self.f;
        if !f.is_fragment {
            self.findings.extend(incomplete(f, block));
        }

        let mut is_past_phis = false;
        for id in f.ops(block) {
            let op = &f[id];
            self.placement(op, is_past_phis);
            is_past_phis |= !op.is(Props::PHI | Props::DEBUG);
            op.successors().iter().for_each(|to| self.edge(op, to));
            if f.is_fragment {
                continue;
            }

            if f.is_ssa {
                self.operands(id);
            }
            if op.is(Props::PHI) {
                let cfg = self.dominance.cfg(f[block].region());
                self.findings.extend(self.phis.check(f, cfg, id, self.rules.lists_every_edge));
            }
        }
    }

    fn report(&mut self, code: &'static str, op: &Op, message: String) {
        let block = self.f[op.block()].name.as_str();
        self.findings.push(Finding::error(code, op.span, message).on_path([block]));
    }

    fn placement(&mut self, op: &'a Op, is_past_phis: bool) {
        let (name, block) = (&op.name, &self.f[op.block()].name);
        if op.is(Props::PHI) && is_past_phis {
            self.report("misplaced-phi", op, format!("this PHI is not at the top of `{block}`"));
        }
        if op.is(Props::TERMINATOR) && op.next().is_some() && !self.rules.has_several_terminators {
            let message = format!("`{name}` ends `{block}`, but more follows it");
            self.report("misplaced-terminator", op, message);
        }
        if op.is(Props::UNKNOWN) && self.rules.knows_every_op && self.reported.insert(name) {
            let message =
                format!("`{name}` is not a known instruction, and is taken to have every effect");
            let note = Finding::note("unknown-op", op.span, message);
            self.findings.push(Finding { unfinished: Checks::TYPES, ..note });
        }
    }

    fn edge(&mut self, branch: &Op, to: &Successor) {
        let (f, target) = (self.f, &self.f[to.block]);
        if target.is_missing {
            return;
        }

        let name = &target.name;
        if f[f.body()].entry() == Some(to.block) && !self.rules.may_reenter && !f.is_fragment {
            let message = format!("`{name}` is the entry block, so nothing may lead to it");
            self.report("branch-to-entry", branch, message);
        }

        // Other terminators, such as a `switch_enum`, hand a block its arguments without spelling them.
        let is_branch = matches!(to.kind, EdgeKind::Plain | EdgeKind::True | EdgeKind::False)
            && !branch.is(Props::UNKNOWN);
        let (passed, taken) = (to.args.len(), target.args().len());
        if passed != taken
            && (passed > 0 || is_branch && self.rules.spells_arguments && !f.is_fragment)
        {
            let arguments = if taken == 1 { "argument" } else { "arguments" };
            let message = format!("`{name}` takes {taken} {arguments}, but is passed {passed}");
            self.report("argument-mismatch", branch, message);
        }
    }

    fn operands(&mut self, id: OpId) {
        let (f, op) = (self.f, &self.f[id]);
        for (&value, index) in op.operands().iter().zip(0..) {
            let (value, used) = (&f[value], Use { op: id, index });
            if value.def() == Def::Undefined && self.reported.insert(&value.name) {
                // A value's place is that of its first use, which a pass may have erased.
                let is_here = op.span.range().contains(&(value.span.start as usize));
                let span = if is_here { value.span } else { op.span };
                let finding = Finding::error(
                    "undefined-value",
                    span,
                    format!("`{}` is never defined", value.name),
                );
                self.findings.push(finding.on_path([f[op.block()].name.as_str()]));
            }

            if op.is(Props::DEBUG) || self.undominated > MAX_FAULTS {
                continue;
            }
            let Some(bypass) = self.dominance.bypass(used) else { continue };
            self.undominated += 1;
            self.findings.push(if self.undominated > MAX_FAULTS {
                too_many(op.span)
            } else {
                let message =
                    format!("`{}` is used on a path where it has not been defined", value.name);
                let finding = Finding::error("use-not-dominated", op.span, message);
                finding.related(value.span, "defined here").on_path(self.dominance.path(bypass))
            });
        }
    }
}

/// The finding on a block that is not in the text, or that has no terminator.
fn incomplete(f: &Function, block: BlockId) -> Option<Finding> {
    let (name, span) = (f[block].name.as_str(), f[block].span);
    if f[block].is_missing {
        // Alive2 names its own blocks with `#`, and leaves out the one where unrolled loops end.
        let message = format!("there is no block `{name}`");
        return (!name.starts_with('#')).then(|| Finding::error("undefined-block", span, message));
    }

    let finding = match f[block].last_op().map(|op| &f[op]) {
        Some(last) if last.is(Props::TERMINATOR) => return None,
        Some(last) if last.is(Props::UNKNOWN) => {
            let message = format!(
                "`{name}` ends with the unknown `{}`, which is taken to be a terminator",
                last.name
            );
            Finding::not_checked(Checks::TERMINATORS, last.span, message)
        }
        last => {
            let message = format!("`{name}` does not end with a terminator");
            Finding::error("missing-terminator", last.map_or(span, |op| op.span), message)
        }
    };
    Some(finding.on_path([name]))
}
