//! The loops in which Clang destroys the elements of an array, last to first.

use std::ops::Range;

use super::slots::{Access, Slot};
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{Instruction, Type};
use crate::ir::{BlockId, Function, OpId, Props, ValueId};

pub struct DestroyLoop {
    /// The PHI that points past the element.
    cursor: OpId,
    element: ValueId,
}

impl DestroyLoop {
    /// The loop that `access` is the body of.
    pub fn of(f: &Function, access: &Access<'_>) -> Option<DestroyLoop> {
        access.destructor()?;
        let &[past] = f[f[access.pointer].defining_op()?].operands() else { return None };
        let cursor = f[past].defining_op().filter(|&op| f[op].is(Props::PHI))?;
        f[cursor]
            .operands()
            .contains(&access.pointer)
            .then_some(DestroyLoop { cursor, element: access.pointer })
    }

    pub fn header(&self, f: &Function) -> BlockId {
        f[self.cursor].block()
    }

    /// Whether the edge from `block` to the header starts another turn.
    pub fn repeats_from(&self, f: &Function, block: BlockId) -> bool {
        let cursor = &f[self.cursor];
        cursor
            .mentions()
            .iter()
            .zip(cursor.operands())
            .any(|entry| entry == (&block, &self.element))
    }

    /// The bytes of `slot` that it stays within. The array may be a member, with others on either side.
    pub fn bounds(&self, module: &Module<'_>, f: &Function, slot: &Slot<'_>) -> Range<u64> {
        let others = |op: OpId| f[op].operands().iter().filter(|&&it| it != self.element);
        let is_test =
            |&op: &OpId| matches!(module.instruction(f, op), Ok(Instruction::IntCompare { .. }));
        let test = f.real_uses(self.element).map(|used| used.op).find(is_test);
        let first = test.and_then(|test| slot.pointers.get(others(test).next()?));
        let Some((start, first)) = first.and_then(|first| Some((first.offset?, first))) else {
            return 0..u64::MAX;
        };

        let pasts = others(self.cursor).map(|past| slot.pointers.get(past)?.offset);
        let past = pasts.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max());
        let array =
            matches!(first.ty, Type::Array { .. }).then(|| module.layout(&first.ty)).flatten();
        start..past.or(array.map(|array| start.saturating_add(array.size))).unwrap_or(u64::MAX)
    }

    /// False for one that only undoes a construction, or goes on after a destructor has thrown.
    pub fn starts_at_end(&self, module: &Module<'_>, f: &Function, slot: &Slot<'_>) -> bool {
        let size = module.layout(&slot.ty).map(|layout| layout.size).filter(|_| !slot.is_dynamic);
        f[self.cursor].operands().iter().filter(|&&start| start != self.element).any(|start| {
            size.is_some() && slot.pointers.get(start).is_some_and(|place| place.offset == size)
        })
    }
}

/// The class of the elements, if `slot` is an array of objects.
pub fn element<'s>(slot: &'s Slot<'_>) -> Option<&'s Type> {
    let inner =
        |ty: &&'s Type| if let Type::Array { element, .. } = ty { Some(&**element) } else { None };
    let element = std::iter::successors(Some(&slot.ty), inner).last()?;
    Some(element).filter(|&ty| ty.class().is_some() && (slot.is_dynamic || *ty != slot.ty))
}

/// An `invoke` that builds an element of an inner array, which has a cleanup of its own: of a member that
/// is built in a loop, or of a row that is built from a list.
pub fn inner_build(f: &Function, slot: &Slot<'_>) -> Option<OpId> {
    let is_inner = |build: &&Access<'_>| match (&slot.ty, build.place.offset) {
        (Type::Array { element, .. }, Some(_)) => matches!(**element, Type::Array { .. }),
        (_, offset) => offset.is_none() && element(slot).is_none(),
    };
    let invoked = slot.accesses.iter().filter(|it| it.builds() && f[it.op].is(Props::TERMINATOR));
    invoked.filter(is_inner).map(|build| build.op).next()
}
