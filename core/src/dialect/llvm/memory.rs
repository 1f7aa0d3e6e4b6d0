//! What the text says about the memory that a load or a store touches.

use super::Module;
use super::instruction::parts;
use super::lexer::{Kind, Lexer};
use crate::ir::template::USE;
use crate::ir::{Def, Function, Op, Props, ValueId};

#[derive(Clone, Copy, PartialEq)]
enum Pointer<'a> {
    Global(&'a str),
    Value(ValueId),
}

/// Part `index` of `op`, where that is a plain name.
fn pointer(op: &Op, index: usize) -> Option<Pointer<'_>> {
    let tokens: Vec<_> = Lexer::tokens(op.text()).collect();
    let token = parts(&tokens).nth(index)?.iter().rev().find(|token| {
        token.kind == Kind::Global || token.text.starts_with(USE) || token.kind == Kind::Close
    })?;
    let operand = op.text()[..token.span.start as usize].matches(USE).count();
    match token.kind {
        Kind::Global => Some(Pointer::Global(token.text)),
        Kind::Close => None,
        _ => op.operands().get(operand).copied().map(Pointer::Value),
    }
}

/// [`Props::INVARIANT`] for a load that is known to be both invariant and dereferenceable.
pub(super) fn invariance(module: &Module<'_>, f: &Function, op: &Op) -> Props {
    if op.props != Props::READS {
        return Props::empty();
    }
    let is_marked = op.text().contains("!invariant.load");
    let is_invariant = (is_marked || op.operands().is_empty())
        && match pointer(op, 1) {
            Some(Pointer::Global(name)) => is_marked || module.constants.contains(name),
            Some(Pointer::Value(value)) => {
                matches!(f[value].def(), Def::Argument(_))
                    && f[value].ty.contains("dereferenceable(")
            }
            None => false,
        };
    if is_invariant { Props::INVARIANT } else { Props::empty() }
}

/// False only when the two accesses go to different stack slots or global variables.
pub fn may_alias(module: &Module<'_>, f: &Function, load: &Op, store: &Op) -> bool {
    let objects = object(module, f, load).zip(object(module, f, store));
    objects.is_none_or(|(read, written)| read == written)
}

fn object<'a>(module: &Module<'_>, f: &'a Function, access: &'a Op) -> Option<Pointer<'a>> {
    // LLVM looks through as many.
    const MAX_OFFSETS: usize = 6;
    let mut at = pointer(access, 1).filter(|_| matches!(&*access.name, "load" | "store"))?;
    for _ in 0..MAX_OFFSETS {
        let op = match at {
            Pointer::Global(name) => return module.variables.contains(name).then_some(at),
            Pointer::Value(value) => &f[f[value].defining_op()?],
        };
        at = match &*op.name {
            "alloca" => return Some(at),
            "getelementptr" if op.text().contains(" inbounds ") => pointer(op, 1)?,
            _ => return None,
        };
    }
    None
}
