//! Builtin integers and indices.

use super::{Combiner, Fired, Rule};
use crate::dialect::sil;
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

const EXTENSIONS: &[&str] = &["zext", "sext", "zextOrBitCast", "sextOrBitCast"];
const TRUNCATIONS: &[&str] = &["trunc", "truncOrBitCast"];

/// The operand and the two types of a builtin such as `zext_Int8_Int64`, if it is one of `kinds`.
fn resizing<'a>(
    c: &'a Combiner<'_>,
    value: ValueId,
    kinds: &[&str],
) -> Option<(ValueId, &'a str, &'a str)> {
    let (name, &[operand]) = c.builtin(value)? else { return None };
    let (kind, types) = name.split_once('_')?;
    let (from, to) = types.split_once('_').filter(|_| kinds.contains(&kind))?;
    Some((operand, from, to))
}

fn same_width(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let result = c.result(op)?;
    let (operand, from, to) =
        resizing(c, result, EXTENSIONS).or_else(|| resizing(c, result, TRUNCATIONS))?;
    (from == to).then_some(())?;
    c.replace(op, operand)
}

fn truncated_extension(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (wide, _, to) = resizing(c, c.result(op)?, TRUNCATIONS)?;
    let (source, _, _) = resizing(c, wide, EXTENSIONS).filter(|&(_, from, _)| from == to)?;
    c.replace(op, source)
}

fn neutral_arithmetic(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (name, &[a, b, _]) = c.builtin(c.operand(op, 0)?)? else { return None };
    let known = match (name.split_once("_with_overflow_")?.0, c.integer(a), c.integer(b)) {
        ("sadd" | "uadd" | "ssub" | "usub", _, Some(0)) => a,
        ("sadd" | "uadd", Some(0), _) => b,
        ("smul" | "umul", _, Some(1)) | ("smul" | "umul", Some(0), _) => a,
        ("smul" | "umul", Some(1), _) | ("smul" | "umul", _, Some(0)) => b,
        _ => return None,
    };
    c.result(op)?;
    let value = match sil::trailing_index(c[op].text())? {
        0 => known,
        _ => literal(c, op, "Builtin.Int1", 0),
    };
    c.replace(op, value)
}

fn index_of_index(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let inner = c.fed_by(op, &["index_addr"])?;
    let (base, first, second) = (c.operand(inner, 0)?, c.operand(inner, 1)?, c.operand(op, 1)?);
    let sum = c.integer(first)?.checked_add(c.integer(second)?)?;
    // A word may have 32 bits.
    let ty = c
        .ty(second)
        .filter(|&ty| ["Builtin.Word", "Builtin.Int32", "Builtin.Int64"].contains(&ty))?
        .to_owned();
    c.require(i32::try_from(sum).is_ok(), "the sum of the indices may not fit")?;
    let index = literal(c, op, &ty, sum);
    c.rw.set_operand(op, 0, base);
    c.rw.set_operand(op, 1, index);
    Some(())
}

fn literal(c: &mut Combiner<'_>, before: OpId, ty: &str, number: i128) -> ValueId {
    c.build(Position::Before(before)).value(&format!("integer_literal ${ty}, {number}"), &[], ty)
}
