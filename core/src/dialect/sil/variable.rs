//! The Swift variable behind a value, from the debug information on its instructions.

use super::scan::parts;
use crate::ir::{Function, OpId, Props, ValueId};

pub struct Variable<'a> {
    pub name: &'a str,
    pub is_let: bool,
}

pub fn variable(f: &Function, value: ValueId) -> Option<Variable<'_>> {
    let source = |&value: &ValueId| {
        let op = &f[f[value].defining_op()?];
        let is_same = matches!(
            &*op.name,
            "mark_uninitialized" | "begin_borrow" | "project_box" | "begin_access"
        );
        op.operands().first().copied().filter(|_| is_same)
    };
    // A sketch may define a value by itself.
    std::iter::successors(Some(value), source).take(8).find_map(|value| {
        let debug = f[value].uses().iter().map(|used| used.op).filter(|&op| f[op].is(Props::DEBUG));
        f[value].defining_op().into_iter().chain(debug).find_map(|op| declared(f, op))
    })
}

/// From `…, let, name "x"`.
fn declared(f: &Function, op: OpId) -> Option<Variable<'_>> {
    let parts = || parts(f[op].text());
    // With a location of its own, the name stands in parentheses.
    let name = parts().find_map(|part| part.trim_start_matches('(').strip_prefix("name \""))?;
    Some(Variable { name: name.split('"').next()?, is_let: parts().any(|part| part == "let") })
}
