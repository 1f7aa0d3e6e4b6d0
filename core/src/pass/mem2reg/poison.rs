//! Which values are no poison, and so may stand in for `undef`.

use crate::dialect::llvm::view::{Attr, BinaryOp, CastOp, Instruction, Operand};
use crate::dialect::llvm::{Module, make};
use crate::ir::{Def, Function, OpId, ValueId};

/// So many instructions are followed, towards the operands or the users.
const DEPTH: u32 = 4;

/// Whether `value` is there throughout the function, and is no poison.
pub fn is_fixed(module: &Module<'_>, f: &Function, value: ValueId) -> bool {
    f[value].defining_op().is_none() && is_never_poison(module, f, value)
}

/// Once its block has run to the end.
pub fn is_never_poison(module: &Module<'_>, f: &Function, value: ValueId) -> bool {
    is_made_clean(module, f, value, DEPTH) || would_be_undefined(module, f, value, DEPTH)
}

fn is_made_clean(module: &Module<'_>, f: &Function, value: ValueId, depth: u32) -> bool {
    match f[value].def() {
        Def::Literal => make::is_plain_constant(&f[value].name),
        Def::Argument(entry) => module.header(f).and_then(Result::ok).is_some_and(|header| {
            let mut parameters = f[entry].args().iter().zip(&header.parameters);
            parameters.any(|(&own, it)| own == value && it.attributes.has(Attr::NOUNDEF))
        }),
        Def::Result(op) => depth > 0 && gives_no_poison(module, f, op, depth - 1),
        Def::Undefined => false,
    }
}

fn gives_no_poison(module: &Module<'_>, f: &Function, op: OpId, depth: u32) -> bool {
    use BinaryOp::{Add, And, Mul, Or, Sub, Xor};
    let is_clean = |operand: &Operand| match operand.local() {
        Some(value) => is_made_clean(module, f, value, depth),
        None => operand.unsigned().is_some(),
    };
    match module.instruction(f, op) {
        Ok(Instruction::Alloca { .. } | Instruction::Freeze { .. }) => true,
        Ok(Instruction::Call(call) | Instruction::Invoke { call, .. }) => {
            call.returned_attributes(module.callee(&call)).has(Attr::NOUNDEF)
        }
        Ok(
            Instruction::Binary { op: Add | Sub | Mul | And | Or | Xor, flags, left, right }
            | Instruction::IntCompare { flags, left, right, .. },
        ) => flags.is_empty() && is_clean(&left) && is_clean(&right),
        Ok(Instruction::Cast {
            op: CastOp::Trunc | CastOp::ZExt | CastOp::SExt,
            flags,
            value,
            ..
        }) => flags.is_empty() && is_clean(&value),
        _ => false,
    }
}

/// Whether poison in `value` would be undefined behaviour within its block.
fn would_be_undefined(module: &Module<'_>, f: &Function, value: ValueId, depth: u32) -> bool {
    use Instruction::*;
    let is_it = |operand: &Operand| operand.local() == Some(value);
    let users = f.real_uses(value).map(|used| used.op);
    users.filter(|&op| Some(f[op].block()) == f.block_of_def(value)).any(|op| {
        match module.instruction(f, op) {
            Ok(Branch { .. } | Switch { .. } | Load { .. }) => true,
            Ok(Store { pointer, .. }) => is_it(&pointer),
            Ok(Call(call)) => (0..call.arguments.len()).any(|at| {
                let attributes = call.argument_attributes(at, module.callee(&call));
                is_it(&call.arguments[at].operand) && attributes.has(Attr::NOUNDEF)
            }),
            Ok(Binary { .. } | IntCompare { .. } | Cast { .. } | GetElementPtr { .. })
                if depth > 0 =>
            {
                f[op]
                    .results()
                    .iter()
                    .any(|&result| would_be_undefined(module, f, result, depth - 1))
            }
            _ => false,
        }
    })
}
