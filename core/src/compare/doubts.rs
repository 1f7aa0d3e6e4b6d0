//! Why a difference between two runs may be no fault, though the interpreter has seen it. Each doubt here
//! holds for all inputs, and rules out `differs`.

use super::library::{Routine, is_library_function, routine};
use super::pair::{Pair, Side};
use crate::dialect::llvm::view::{
    Attr, Attributes, Captures, Flags, FloatType, Instruction, ModRef, Operand, Tail, Type,
};

pub fn doubt(pair: &Pair<'_>) -> Option<String> {
    let before = &pair.before;
    let attributes = &before.header.attributes;
    let reason = if pair.sides().into_iter().any(has_loose_floats) {
        "fast math allows other results"
    } else if attributes.has(Attr::STRICTFP | Attr::NAKED | Attr::PRESPLITCOROUTINE)
        || attributes.string("denormal-fp-math").is_some_and(|mode| mode != "ieee,ieee")
    {
        "an attribute of the function is not modelled"
    } else if pair.sides().into_iter().any(lacks_its_layout) {
        "the text lacks the `target datalayout` that it depends on"
    } else if before.instructions().any(|it| matches!(it, Instruction::IndirectBranch { .. })) {
        "a `blockaddress` need not name the same block in both"
    } else if may_break_captures(before) {
        "before may capture a pointer against its `captures`"
    } else if passes_slot_to_tail_call(before) {
        "before passes a stack slot to a `tail` call"
    } else if may_write_a_fixed_copy(before) {
        "before may write a `byval` parameter against its attributes"
    } else if uses_size_of_difference(before) {
        "C leaves open by how much `memcmp` says that two texts differ"
    } else if stores_padding(before) {
        "it is not settled whether the padding of a stored struct is `undef` or poison"
    } else if accesses_no_bytes(&pair.after) {
        "it is not settled whether an access of no bytes needs a valid pointer"
    } else if is_library_function(&before.header.name) && before.header != pair.after.header {
        "LLVM knows this function by name, and so its attributes"
    } else {
        return gains_knowledge_of_callee(pair);
    };
    Some(reason.into())
}

fn has_loose_floats(side: &Side<'_>) -> bool {
    use Instruction::*;
    side.instructions().any(|instruction| {
        let flags = match instruction {
            Binary { flags, .. } | Cast { flags, .. } | FloatCompare { flags, .. } => *flags,
            _ => instruction.call().map_or(Flags::empty(), |call| call.flags),
        };
        flags.intersects(Flags::ARCP | Flags::CONTRACT | Flags::AFN | Flags::REASSOC)
    })
}

/// A dump of one function is read with LLVM's default layout, which is not that of any common target.
fn lacks_its_layout(side: &Side<'_>) -> bool {
    if side.module.has_data_layout() || !side.header.attributes.lacks_a_group() {
        return false;
    }
    side.instructions().any(|instruction| match instruction {
        Instruction::GetElementPtr { source, indices, .. } => {
            let is_narrow = |index: &Operand| index.ty == Type::Int(32);
            depends_on_layout(source, false)
                || is_narrow_target(source, indices.first().is_some_and(is_narrow))
        }
        Instruction::Alloca { ty, align, .. } => {
            depends_on_layout(ty, false) || ty.is_pointer() && *align == Some(4)
        }
        Instruction::Load { ty, access, .. }
        | Instruction::Store { value: Operand { ty, .. }, access, .. } => {
            depends_on_layout(ty, false) || ty.is_pointer() && access.align == Some(4)
        }
        _ => false,
    })
}

/// Clang steps over pointers with an index as wide as they are.
fn is_narrow_target(source: &Type, has_narrow_index: bool) -> bool {
    match source {
        Type::Array { element, .. } => is_narrow_target(element, has_narrow_index),
        _ => source.is_pointer() && has_narrow_index,
    }
}

/// Targets differ in how they align wide numbers, which moves the fields of a struct.
fn depends_on_layout(ty: &Type, is_field: bool) -> bool {
    match ty {
        Type::Int(width) => is_field && *width > 32,
        Type::Float(float) => *float == FloatType::X87,
        Type::Array { element, .. } => depends_on_layout(element, is_field),
        Type::Struct(body) => {
            let is_wide = |field: &Type| {
                matches!(field, Type::Int(64) | Type::Pointer(_) | Type::Float(FloatType::Double))
            };
            !body.is_packed
                && (is_field || !body.fields.iter().all(is_wide))
                && body.fields.iter().any(|field| depends_on_layout(field, true))
        }
        _ => false,
    }
}

fn may_break_captures(side: &Side<'_>) -> bool {
    let parameters = side.header.parameters.iter().zip(side.parameters());
    let mut restricted = parameters.filter(|(it, _)| it.attributes.captures() != Captures::all());
    restricted.any(|(parameter, &id)| {
        side.final_uses(id).into_iter().any(|(value, instruction)| match instruction {
            Instruction::Load { .. } | Instruction::IntCompare { .. } => false,
            Instruction::AtomicUpdate { value: stored, .. }
            | Instruction::Store { value: stored, .. } => stored.local() == Some(value),
            // What an undeclared callee promises is not known, and the attribute was inferred from it.
            Instruction::Call(call) | Instruction::Invoke { call, .. } => {
                let callee = side.module.callee(call);
                let keeps = |at: usize| {
                    call.arguments[at].operand.local() == Some(value)
                        && !parameter
                            .attributes
                            .captures()
                            .contains(call.argument_attributes(at, callee).captures())
                };
                call.intrinsic().is_none()
                    && callee.is_some()
                    && (0..call.arguments.len()).any(keeps)
            }
            _ => true,
        })
    })
}

fn may_write_a_fixed_copy(side: &Side<'_>) -> bool {
    let allowed = side.header.attributes.memory().arguments;
    side.header.parameters.iter().zip(side.parameters()).any(|(parameter, &id)| {
        let is_fixed = !(parameter.attributes.access() & allowed).contains(ModRef::WRITE);
        let writes = |(_, user): &(_, &Instruction)| matches!(user, Instruction::Store { .. });
        parameter.attributes.is_by_value() && is_fixed && side.final_uses(id).iter().any(writes)
    })
}

/// Only its sign is defined, and only a comparison with zero keeps to that.
fn uses_size_of_difference(side: &Side<'_>) -> bool {
    let f = side.function;
    let is_sign_test = |op| {
        matches!(side.instruction(op), Some(Instruction::IntCompare { left, right, .. })
            if [left, right].iter().any(|operand| operand.unsigned() == Some(0)))
    };
    side.ops.iter().any(|&op| {
        let call = side.instruction(op).and_then(Instruction::call);
        let mut uses = f[op].results().iter().flat_map(|&result| f.real_uses(result));
        matches!(
            call.and_then(|call| routine(side.module, call)),
            Some(Routine::CompareBytes { .. })
        ) && !uses.all(|used| is_sign_test(used.op))
    })
}

fn stores_padding(side: &Side<'_>) -> bool {
    let size = |ty: &Type| side.module.layout(ty).map_or(0, |layout| layout.store_size);
    side.instructions().any(|instruction| {
        let Instruction::Store { value, .. } = instruction else { return false };
        let body = side.module.fields(&value.ty);
        body.is_some_and(|body| body.fields.iter().map(size).sum::<u64>() < size(&value.ty))
    })
}

fn accesses_no_bytes(side: &Side<'_>) -> bool {
    side.instructions().any(|instruction| match instruction {
        Instruction::Load { ty, .. } | Instruction::Store { value: Operand { ty, .. }, .. } => {
            side.module.layout(ty).is_some_and(|layout| layout.store_size == 0)
        }
        _ => false,
    })
}

fn passes_slot_to_tail_call(side: &Side<'_>) -> bool {
    let tail_calls = side.calls().filter(|call| matches!(call.tail, Some(Tail::May | Tail::Must)));
    tail_calls.flat_map(|call| &call.arguments).any(|argument| {
        !argument.attributes.is_by_value()
            && matches!(side.definition(&argument.operand), Some(Instruction::Alloca { .. }))
    })
}

/// The later version promises more of a result, as LLVM may know more of a callee than the text tells.
fn gains_knowledge_of_callee(pair: &Pair<'_>) -> Option<String> {
    let Pair { before, after, .. } = pair;
    after.calls().find_map(|call| {
        let name = call.name().filter(|_| call.intrinsic().is_none())?;
        let declaration = after.module.callee(call);
        let promised = call.returned_attributes(declaration);
        let is_known =
            declaration.is_some_and(|it| !it.is_definition) && !is_library_function(name);
        if is_known || promised == Attributes::default() {
            return None;
        }
        let mut earlier = before.calls().filter(|old| old.name() == Some(name)).peekable();
        let is_new = earlier.peek().is_some()
            && earlier.all(|old| old.result_attributes != call.result_attributes);
        is_new.then(|| format!("after promises more of the result of `@{name}`"))
    })
}
