//! Gives a type to the results that no use spells one for, from the instruction that defines them.

use rustc_hash::FxHashMap;

use super::scan::find_outside;
use super::types::{self, is_known, object};
use super::view::{self, Call, Flags};
use super::{Module, Representation, type_of};
use crate::ir::{Assembler, Function, Op, OpId};

pub fn missing_types(module: &Module<'_>, assembler: &mut Assembler) {
    let f = &assembler.function;
    let is_lacking = |&op: &OpId| f[op].results().iter().any(|&result| f[result].ty.is_empty());
    // Calls are most of the work, and a function tends to repeat them. Their text alone tells their type.
    let mut calls: FxHashMap<Box<str>, String> = FxHashMap::default();
    for op in f.walk(f.body()).filter(is_lacking).collect::<Vec<_>>() {
        let f = &assembler.function;
        if let ("apply" | "function_ref", &[result]) = (&*f[op].name, f[op].results()) {
            let ty = match calls.get(f[op].text()) {
                Some(ty) => ty,
                None => calls
                    .entry(f[op].text().into())
                    .or_insert(single(module, f, &f[op]).unwrap_or_default()),
            };
            assembler.set_type(result, ty);
            continue;
        }
        let types = several(module, f, &f[op]).or_else(|| Some(vec![single(module, f, &f[op])?]));
        for (result, ty) in f[op].results().to_vec().into_iter().zip(types.unwrap_or_default()) {
            if assembler.function[result].ty.is_empty() {
                assembler.set_type(result, &ty);
            }
        }
    }
}

fn operand_type<'a>(f: &'a Function, op: &Op, index: usize) -> &'a str {
    op.operands().get(index).map_or("", |&value| type_of(f, value))
}

fn several(module: &Module<'_>, f: &Function, op: &Op) -> Option<Vec<String>> {
    let operand = operand_type(f, op, 0);
    Some(match &*op.name {
        "destructure_tuple" => {
            types::tuple_elements(operand)?.iter().map(|it| it.1.to_owned()).collect()
        }
        "destructure_struct" => module.fields(operand)?.into_iter().map(|field| field.ty).collect(),
        "begin_cow_mutation" => vec!["Builtin.Int1".to_owned(), operand.to_owned()],
        "begin_apply" => {
            let call = Call::of(op)?;
            call.signature.yields.iter().map(|yielded| call.type_of(yielded)).collect()
        }
        _ => return None,
    })
}

fn single(module: &Module<'_>, f: &Function, op: &Op) -> Option<String> {
    let (text, operand) = (op.text(), operand_type(f, op, 0));
    let spelled = || find_outside(text, "$").map(|at| types::leading(&text[at + 1..]));
    let after =
        |mark| Some(types::leading(text[find_outside(text, mark).last()?..].split_once('$')?.1));
    let field = || module.field_type(object(operand), view::member(op)?.name);
    let element = || {
        Some(types::tuple_elements(object(operand))?.get(view::element_index(op)?)?.1.to_owned())
    };
    let address = |ty: Option<String>| Some(format!("*{}", ty.unwrap_or_default()));
    let ty = match &*op.name {
        "alloc_stack" => return address(spelled().next().map(str::to_owned)),
        "project_box" => return address(types::box_content(operand)),
        "tuple_element_addr" => return address(element()),
        "struct_element_addr"
        | "ref_element_addr"
        | "init_enum_data_addr"
        | "unchecked_take_enum_data_addr" => return address(field()),
        "init_existential_addr" | "ref_tail_addr" => {
            return address(spelled().last().map(str::to_owned));
        }
        "tuple_extract" => return element(),
        "struct_extract" | "unchecked_enum_data" => return field(),
        "apply" => {
            let call = Call::of(op)?;
            return tuple(
                call.signature.results.iter().map(|result| call.type_of(result)).collect(),
            );
        }
        "partial_apply" => return closure(op),
        "tuple" if !view::tail(op).trim_start().starts_with('$') => {
            return tuple(
                op.operands().iter().map(|&value| type_of(f, value).to_owned()).collect(),
            );
        }
        // The operands follow the type without a comma.
        "struct" | "tuple" => {
            let ty = spelled().next()?;
            find_outside(ty, "(").filter(|&at| at > 0).last().map_or(ty, |at| ty[..at].trim_end())
        }
        "alloc_box"
        | "alloc_ref"
        | "alloc_existential_box"
        | "enum"
        | "metatype"
        | "integer_literal"
        | "float_literal"
        | "value_metatype"
        | "existential_metatype"
        | "keypath" => spelled().next()?,
        "function_ref"
        | "dynamic_function_ref"
        | "global_addr"
        | "builtin"
        | "witness_method"
        | "select_enum"
        | "select_enum_addr" => after(": $")?,
        "class_method"
        | "super_method"
        | "objc_method"
        | "init_existential_ref"
        | "alloc_ref_dynamic"
        | "init_existential_metatype" => after(", $")?,
        "string_literal" => "Builtin.RawPointer",
        "load" | "load_borrow" => object(operand),
        "load_weak" => object(operand).trim_start_matches("@sil_weak "),
        "store_borrow" => operand_type(f, op, 1),
        "copy_value"
        | "explicit_copy_value"
        | "move_value"
        | "begin_borrow"
        | "begin_access"
        | "borrowed"
        | "mark_uninitialized"
        | "mark_dependence"
        | "index_addr"
        | "index_raw_pointer"
        | "drop_deinit"
        | "end_cow_mutation"
        | "end_init_let_ref"
        | "begin_dealloc_ref"
        | "unchecked_ownership_conversion"
        | "mark_unresolved_non_copyable_value" => operand,
        _ => after(" to ")?,
    };
    Some(ty.to_owned())
}

fn tuple(mut elements: Vec<String>) -> Option<String> {
    match elements.len() {
        1 => elements.pop(),
        _ => elements.iter().all(|ty| is_known(ty)).then(|| format!("({})", elements.join(", "))),
    }
}

/// Only that of a plain callee: Swift respells the type of a generic one.
fn closure(op: &Op) -> Option<String> {
    let call = Call::of(op).filter(|call| call.substitutions.is_empty())?;
    let attributes = call.signature.attributes;
    if !attributes.is_plain
        || attributes.representation == Representation::Unmarked
        || call.callee_type.contains("@substituted")
    {
        return None;
    }
    let all = &call.signature.arguments;
    let left = all[..all.len() - call.arguments.len()].iter().map(|parameter| parameter.text);
    let left: Vec<_> =
        left.filter(|text| !text.starts_with("@out ") && !text.starts_with("@error_")).collect();
    let results = &call.callee_type[find_outside(call.callee_type, "->").next()?..];
    let escape = if view::has(op, Flags::ON_STACK) { "@noescape " } else { "" };
    let context = if view::has(op, Flags::CALLEE_GUARANTEED) { "guaranteed" } else { "owned" };
    Some(format!("{escape}@callee_{context} ({}) {results}", left.join(", ")))
}
