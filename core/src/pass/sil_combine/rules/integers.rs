//! Builtin integers and indices.

use super::{Combiner, Fired, Rule};
use crate::dialect::sil::make::{self, Instruction};
use crate::dialect::sil::types;
use crate::dialect::sil::view::{self, Builtin};
use crate::ir::{OpId, Position, ValueId};

pub const RULES: &[Rule] = &[
    Rule {
        name: "same-width",
        on: &["builtin"],
        says: "the width does not change, so its users get the operand",
        apply: same_width,
    },
    Rule {
        name: "truncated-extension",
        on: &["builtin"],
        says: "it cuts off just what an extension added, so its users get the source",
        apply: truncated_extension,
    },
    Rule {
        name: "neutral-arithmetic",
        on: &["tuple_extract"],
        says: "adding 0, or multiplying by 0 or 1, has a known result and cannot overflow",
        apply: neutral_arithmetic,
    },
    Rule {
        name: "index-of-index",
        on: &["index_addr"],
        says: "both indices are constants, so one step by their sum does",
        apply: index_of_index,
    },
];

fn same_width(c: &mut Combiner<'_>, op: OpId) -> Fired {
    match c.builtin(c.result(op)?)? {
        (Builtin::Extend { from, to } | Builtin::Truncate { from, to }, &[operand])
            if from == to =>
        {
            c.replace(op, operand)
        }
        _ => None,
    }
}

fn truncated_extension(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (Builtin::Truncate { to, .. }, &[wide]) = c.builtin(c.result(op)?)? else { return None };
    match c.builtin(wide)? {
        (Builtin::Extend { from, .. }, &[source]) if from == to => c.replace(op, source),
        _ => None,
    }
}

fn neutral_arithmetic(c: &mut Combiner<'_>, op: OpId) -> Fired {
    use Builtin::{CheckedAdd, CheckedMultiply, CheckedSubtract};
    let (builtin, &[a, b, _]) = c.builtin(c.operand(op, 0)?)? else { return None };
    let known = match (builtin, c.integer(a), c.integer(b)) {
        (CheckedAdd | CheckedSubtract, _, Some(0)) => a,
        (CheckedAdd, Some(0), _) => b,
        (CheckedMultiply, _, Some(1)) | (CheckedMultiply, Some(0), _) => a,
        (CheckedMultiply, Some(1), _) | (CheckedMultiply, _, Some(0)) => b,
        _ => return None,
    };

    c.result(op)?;
    let value = match view::element_index(&c[op])? {
        0 => known,
        _ => literal(c, op, &make::integer_type(1), 0),
    };
    c.replace(op, value)
}

fn index_of_index(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let inner = c.fed_by(op, &["index_addr"])?;
    let (base, first, second) = (c.operand(inner, 0)?, c.operand(inner, 1)?, c.operand(op, 1)?);
    let sum = c.integer(first)?.checked_add(c.integer(second)?)?;
    // A word may have 32 bits.
    let ty = c.ty(second).filter(|&ty| types::is_wide_integer(ty))?.to_owned();
    c.require(i32::try_from(sum).is_ok(), "the sum of the indices may not fit")?;
    let index = literal(c, op, &ty, sum);
    c.rw.set_operand(op, 0, base);
    c.rw.set_operand(op, 1, index);
    Some(())
}

fn literal(c: &mut Combiner<'_>, before: OpId, ty: &str, number: i128) -> ValueId {
    c.build(Position::Before(before)).value(Instruction::Integer { ty, number })
}
