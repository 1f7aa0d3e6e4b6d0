//! Structs and tuples that are built only to be taken apart, and the other way round.

use super::{Combiner, Fired, Rule};
use crate::dialect::sil::view;
use crate::ir::OpId;

const BUILDS: &[&str] = &["struct", "tuple"];
const EXTRACTS: &[&str] = &["struct_extract", "tuple_extract"];
const DESTRUCTURES: &[&str] = &["destructure_struct", "destructure_tuple"];

pub const RULES: &[Rule] = &[
    Rule {
        name: "extract-of-aggregate",
        on: EXTRACTS,
        says: "its users get the operand that the field was built from",
        apply: extract_of_aggregate,
    },
    Rule {
        name: "destructure-of-aggregate",
        on: DESTRUCTURES,
        says: "its users get the operands that the fields were built from",
        apply: destructure_of_aggregate,
    },
    Rule {
        name: "rebuilt-aggregate",
        on: BUILDS,
        says: "it puts one value together again, so its users get that value",
        apply: rebuilt_aggregate,
    },
];

fn extract_of_aggregate(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let fields = c[c.fed_by(op, BUILDS)?].operands().to_vec();
    let index = field_index(c, op, fields.len());
    c.require(index.is_some(), "the text does not declare the order of the fields")?;
    c.replace(op, *fields.get(index?)?)
}

fn destructure_of_aggregate(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let built =
        c.fed_by(op, BUILDS).filter(|&built| c[built].operands().len() == c[op].results().len())?;
    let is_owned = c.may_be_owned(c.operand(op, 0)?);
    c.require(!is_owned || c.serves_only(built, op), "its owned operand has other users")?;
    for (result, field) in c[op].results().to_vec().into_iter().zip(c[built].operands().to_vec()) {
        c.replace_uses(result, field);
    }
    c.erase(op);
    if is_owned { c.erase(built) } else { Some(()) }
}

fn rebuilt_aggregate(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (fields, first) = (c[op].operands(), c[c.operand(op, 0)?].defining_op()?);
    let whole = c
        .operand(first, 0)
        .filter(|&whole| c.result(op).is_some_and(|it| c.have_same_type(whole, it)))?;
    let is_field = |(index, &field)| {
        let extract =
            c.made_by(field, EXTRACTS).filter(|&extract| c.operand(extract, 0) == Some(whole));
        extract.is_some_and(|extract| field_index(c, extract, fields.len()) == Some(index))
    };
    let is_destructured = c.is(first, DESTRUCTURES) && c[first].results() == fields;
    if !is_destructured && !fields.iter().enumerate().all(is_field) {
        return None;
    }
    c.require(!c.has_identity(whole), "a new noncopyable value is not the old one")?;
    c.undo(op, first, whole)
}

/// Which of `count` fields `extract` reads.
fn field_index(c: &Combiner<'_>, extract: OpId, count: usize) -> Option<usize> {
    if c.is(extract, &["tuple_extract"]) {
        return view::element_index(&c[extract]);
    }
    if count == 1 {
        return Some(0);
    }
    let fields =
        c.module.fields(c.ty(c.operand(extract, 0)?)?).filter(|fields| fields.len() == count)?;
    fields.iter().position(|field| Some(field.name) == c.member(extract))
}
