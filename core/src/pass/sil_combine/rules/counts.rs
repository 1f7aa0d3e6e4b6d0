//! Retains and releases, which only functions without ownership have.

use super::ownership::holds_no_reference;
use super::{Combiner, Fired, Rule};
use crate::dialect::sil::make::Instruction;
use crate::dialect::sil::view::{self, Flags};
use crate::ir::{OpId, Props, ValueId};
use crate::pass::sil_combine::emitter::{RELEASES, RETAINS, matching_retain};

const OF_VALUES: &[&str] = &["retain_value", "release_value"];

pub const RULES: &[Rule] = &[
    Rule {
        name: "nothing-to-count",
        on: &["retain_value", "release_value", "strong_retain", "strong_release"],
        says: "the value holds no reference, so there is nothing to count",
        apply: nothing_to_count,
    },
    Rule {
        name: "retain-then-release",
        on: RELEASES,
        says: "it cancels a retain above it, as nothing between them can release",
        apply: retain_then_release,
    },
    Rule {
        name: "release-then-retain",
        on: RETAINS,
        says: "it cancels the release just before it",
        apply: release_then_retain,
    },
    Rule {
        name: "count-the-payload",
        on: OF_VALUES,
        says: "the enum was built from a payload, so that is counted instead",
        apply: count_the_payload,
    },
    Rule {
        name: "count-a-reference",
        on: OF_VALUES,
        says: "the value is one reference, so the strong form does",
        apply: count_a_reference,
    },
];

fn nothing_to_count(c: &mut Combiner<'_>, op: OpId) -> Fired {
    c.operand(op, 0).filter(|&value| holds_no_reference(c, value))?;
    c.erase(op)
}

fn retain_then_release(c: &mut Combiner<'_>, op: OpId) -> Fired {
    c.erase(matching_retain(c, c[op].previous(), c.operand(op, 0)?)?);
    c.erase(op)
}

fn release_then_retain(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let mut above = std::iter::successors(c[op].previous(), |&op| c[op].previous());
    let release = above.find(|&it| !c[it].is(Props::DEBUG))?;
    if !c.is(release, RELEASES) || c[release].operands() != c[op].operands() {
        return None;
    }
    c.erase(release);
    c.erase(op)
}

fn count_the_payload(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let payload = c.operand(c.fed_by(op, &["enum"])?, 0)?;
    c.require(!c.has_identity(c.operand(op, 0)?), "a noncopyable enum is more than its payload")?;
    count(c, op, payload, false)
}

fn count_a_reference(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let value = c.operand(op, 0)?;
    if !c.module.is_reference(c, c.ty(value)?) {
        return None;
    }
    count(c, op, value, true)
}

/// Makes the retain or release `op` count `value`.
fn count(c: &mut Combiner<'_>, op: OpId, value: ValueId, is_strong: bool) -> Fired {
    let flags = view::flags(&c[op]) & Flags::NONATOMIC;
    match c.is(op, RETAINS) {
        true => c.respell(op, Instruction::Retain { value, is_strong, flags }),
        false => c.respell(op, Instruction::Release { value, is_strong, flags }),
    }
}
