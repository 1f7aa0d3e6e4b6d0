//! Values that nobody needs, and the copies and borrows of ownership SSA.

use super::{Combiner, Fired, Rule};
use crate::dialect::sil::view::{self, Call, Flags};
use crate::dialect::sil::{self, Convention, Role};
use crate::ir::{OpId, Props, Use, ValueId};
use crate::semantics::sil_ownership::Ownership;

pub const RULES: &[Rule] = &[
    Rule {
        name: "unused",
        on: &[],
        says: "it has no effect and no user, so it goes",
        apply: unused,
    },
    Rule {
        name: "copy-only-destroyed",
        on: &["copy_value", "load"],
        says: "the copy is only destroyed, so it goes with its destroys",
        apply: copy_only_destroyed,
    },
    Rule {
        name: "nothing-to-own",
        on: &["copy_value", "destroy_value"],
        says: "the value holds no reference, so there is nothing to copy or destroy",
        apply: nothing_to_own,
    },
    Rule {
        name: "needless-borrow",
        on: &["begin_borrow"],
        says: "every user accepts the value itself, so the borrow goes",
        apply: needless_borrow,
    },
];

fn unused(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let is_idle = Props::READS.contains(c[op].props) && !c[op].results().is_empty();
    if !is_idle || !c.serves_only(op, op) || c.is(op, &["borrowed"]) {
        return None;
    }
    c.require(
        !c[op].name.starts_with("open_"),
        "other instructions may name the type that it opens",
    )?;
    let forwards = matches!(sil::role(&c[op]), Some(Role::Forwards | Role::Aggregates));
    let consumes = forwards && c[op].operands().iter().any(|&operand| c.may_be_owned(operand));
    c.require(!consumes, "it has no user, but it ends the life of an owned value")?;
    c.erase(op)
}

fn copy_only_destroyed(c: &mut Combiner<'_>, op: OpId) -> Fired {
    if !c.is(op, &["copy_value"]) && !view::has(&c[op], Flags::COPY) {
        return None;
    }
    let destroy = |used: Use| c.is(used.op, &["destroy_value"]).then_some(used.op);
    let destroys: Vec<_> = c.real_uses(c.result(op)?).map(destroy).collect::<Option<_>>()?;
    destroys.into_iter().try_for_each(|destroy| c.erase(destroy));
    c.erase(op)
}

fn nothing_to_own(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let value = c.operand(op, 0).filter(|&value| holds_no_reference(c, value))?;
    if c.is(op, &["copy_value"]) { c.replace(op, value) } else { c.erase(op) }
}

/// Whether `value` is trivial, or was built from nothing that is counted, whatever its type allows.
pub fn holds_no_reference(c: &Combiner<'_>, value: ValueId) -> bool {
    let wrapped = |&value: &ValueId| c.operand(c.made_by(value, &["enum", "convert_function"])?, 0);
    let layers = std::iter::successors(Some(value), wrapped).take(8);
    layers.take_while(|&value| !c.has_identity(value)).any(|layer| {
        let is_bare_case =
            c.made_by(layer, &["enum"]).is_some_and(|op| c[op].operands().is_empty());
        let has_no_context = c.made_by(layer, &["thin_to_thick_function"]).is_some();
        // Ownership SSA takes such bits for an unowned object, which only its copy may be stored as.
        let is_bits = !c.has_ownership && c.made_by(layer, &["value_to_bridge_object"]).is_some();
        // It never copies or destroys a trivial value, so such a type only looks trivial by its name.
        let is_trivial = c.is_trivial(layer) == Some(true) && (!c.has_ownership || layer != value);
        is_bare_case || has_no_context || is_bits || is_trivial
    })
}

fn needless_borrow(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (value, borrow) = (c.operand(op, 0)?, c.result(op)?);
    let marks = Flags::LEXICAL | Flags::VAR_DECL | Flags::POINTER_ESCAPE | Flags::FIXED;
    c.require(!view::has(&c[op], marks), "it marks the scope of a variable")?;

    let is_guaranteed = c.ownership(value) == Ownership::Guaranteed;
    let accepts = |used: Use| match &*c[used.op].name {
        "br" | "cond_br" | "borrowed" => false,
        _ if c[used.op].is(Props::UNKNOWN) => false,
        _ if is_guaranteed => true,
        "apply" | "try_apply" => lends(c, used) == Some(true),
        name => ["end_borrow", "begin_borrow", "copy_value", "class_method", "fix_lifetime"]
            .contains(&name),
    };
    let all_accept = c.real_uses(borrow).all(accepts);
    c.require(all_accept, "one of its users needs a borrowed value")?;

    let ends: Vec<_> =
        c.real_uses(borrow).map(|used| used.op).filter(|&it| c.is(it, &["end_borrow"])).collect();
    ends.into_iter().try_for_each(|end| c.erase(end));
    c.replace(op, value)
}

/// Whether a call only borrows the operand, and only until it returns.
fn lends(c: &Combiner<'_>, used: Use) -> Option<bool> {
    let call = Call::of(&c[used.op])?;
    let returns_borrow =
        call.signature.results.iter().any(|it| it.convention == Convention::Guaranteed);
    Some(!returns_borrow && call.convention(used.index as usize) == Convention::Guaranteed)
}
