//! Says what the text keeps the other checks from judging in a function as a whole.

use rustc_hash::FxHashSet;

use super::OF_OWNERSHIP;
use crate::dialect::sil::{self, view};
use crate::ir::{Function, Op, Props};
use crate::semantics::sil_ownership::Layout;
use crate::text::{Checks, Finding};

const ASSUMPTIONS: &str = "this is read as a sketch: objects are owned and not trivial, a value that is not \
    defined is an argument, and a block without a terminator goes on elsewhere";

/// Adds the notes, and turns the errors that left-out lines may explain into notes too.
pub fn admit(layout: &Layout<'_>, checks: Checks, findings: &mut Vec<Finding>) {
    let f = layout.f;
    doubt_elided_paths(f, findings);
    if f.is_fragment {
        findings.push(Finding::note("sketch", f.span, ASSUMPTIONS));
    }

    let first = |wanted: fn(&Op) -> bool| layout.ops().map(|op| &f[op]).find(|op| wanted(op));
    if !checks.contains(OF_OWNERSHIP) && first(counts_references).is_some() {
        let message =
            "this function is not in ownership SSA, so its retains and releases are not counted";
        findings.push(Finding::not_checked(OF_OWNERSHIP, f.span, message));
    }
    if checks.contains(OF_OWNERSHIP) && !f.is_fragment && sil::header_signature(f).is_none() {
        let message = "the type of this function is not understood, so what it has to do with its \
            indirect arguments is not checked";
        findings.push(Finding::not_checked(Checks::MEMORY, f.span, message));
    }
    if let Some(op) = first(view::awaits_move_checker) {
        let message = "Swift's move checker has yet to run here, so it is not checked whether a \
            noncopyable or consumed value is used again";
        findings.push(Finding::not_checked(Checks::OWNERSHIP | Checks::MEMORY, op.span, message));
    }
    if let Some(op) = first(|op| op.is(Props::UNKNOWN)) {
        let what = match view::unknown_flag(op).filter(|_| sil::is_opcode(&op.name)) {
            Some(flag) => format!("`[{flag}]` is not a known flag of `{}`", op.name),
            None => format!("`{}` is not a known instruction", op.name),
        };
        let message = format!("{what}, so what it does is not checked");
        findings.push(Finding::not_checked(OF_OWNERSHIP | Checks::STACK_NESTING, op.span, message));
    }
}

fn counts_references(op: &Op) -> bool {
    op.name.split('_').any(|word| matches!(word, "retain" | "release" | "autorelease"))
}

/// What an error finds missing on its path may be in the lines that somebody has replaced by dots.
fn doubt_elided_paths(f: &Function, findings: &mut [Finding]) {
    if !findings.iter().any(Finding::is_error) {
        return;
    }
    let elided = f.walk(f.body()).filter(|&op| view::follows_elision(&f[op]));
    let blocks: FxHashSet<&str> = elided.map(|op| &*f[f[op].block()].name).collect();

    for finding in findings {
        let checks = match finding.code {
            "leak" => Checks::OWNERSHIP | Checks::BORROW_SCOPES,
            "memory-leak" | "uninitialized-memory" => Checks::MEMORY,
            "use-before-init"
            | "capture-before-init"
            | "missing-property"
            | "missing-init-call" => Checks::VARIABLES,
            _ => continue,
        };
        if finding.path.iter().any(|block| blocks.contains(&**block)) {
            let message =
                format!("unless the lines that are left out see to it, {}", finding.message);
            *finding = Finding::not_checked(checks, finding.span, message);
        }
    }
}
