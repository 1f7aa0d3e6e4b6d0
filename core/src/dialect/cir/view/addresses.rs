//! Follows an address through casts and through the variables that only ever hold it.

use rustc_hash::FxHashSet;

use super::{arguments, callee, definition, operator};
use crate::dialect::cir::{Kind, kind};
use crate::ir::{Function, Op, OpId, Props, ValueId};

#[derive(Clone, Copy)]
pub struct AddressUse {
    pub op: OpId,
    /// The address as the op has it, perhaps with another type.
    pub pointer: ValueId,
    pub access: Access,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Of a call, by its number.
    Argument(usize),
    /// A store or a copy replaces what it points to.
    Write,
    /// A load or a copy takes what it points to.
    Read,
    Member,
    /// The result points to an element of the array.
    Element,
    /// The address is put where it cannot be followed.
    Escape,
    Other,
}

/// In no particular order.
pub fn address_uses(f: &Function, address: ValueId) -> Vec<AddressUse> {
    let mut uses = Vec::new();
    let mut pending = vec![address];
    let mut seen = FxHashSet::default();
    while let Some(pointer) = pending.pop() {
        for &used in f[pointer].uses() {
            let op = &f[used.op];
            if forwarded_address(op) == Some(pointer) {
                pending.extend(op.results().iter().filter(|&&alias| seen.insert(alias)));
                continue;
            }

            let mut access = access(op, used.index as usize);
            if access == Access::Escape
                && kind(op) == Kind::Store
                && only_value_of(f, op.operands()[1]).is_some()
            {
                let loads = f[op.operands()[1]].uses().iter().flat_map(|used| f[used.op].results());
                pending.extend(loads.filter(|&&alias| seen.insert(alias)));
                access = Access::Other;
            }
            uses.push(AddressUse { op: used.op, pointer, access });
        }
    }
    uses
}

/// What `op` does with `pointer`, which is one of its operands.
pub fn access_of(op: &Op, pointer: ValueId) -> Access {
    let index = op.operands().iter().position(|&operand| operand == pointer);
    index.map_or(Access::Other, |index| access(op, index))
}

fn access(op: &Op, index: usize) -> Access {
    match (kind(op), index) {
        (Kind::Call | Kind::TryCall, _) => {
            let number = index.checked_sub(usize::from(callee(op).is_none()));
            number.filter(|&n| n < arguments(op).len()).map_or(Access::Escape, Access::Argument)
        }
        (Kind::Store | Kind::Copy, 1) => Access::Write,
        (Kind::Load | Kind::Copy, _) => Access::Read,
        (Kind::Store, _) => Access::Escape,
        _ if op.is(Props::TERMINATOR) => Access::Escape,
        _ => match operator(op) {
            "get_member" => Access::Member,
            "get_element" | "ptr_stride" => Access::Element,
            "select" => Access::Escape,
            _ => Access::Other,
        },
    }
}

/// The value that `pointer` is only another name for.
pub fn pointer_root(f: &Function, pointer: ValueId) -> ValueId {
    // In unreachable code, definitions may form a ring.
    const MOST_STEPS: usize = 64;
    let source = |&value: &ValueId| {
        let op = &f[f[value].defining_op()?];
        match kind(op) {
            Kind::Load => only_value_of(f, op.operands()[0]),
            _ => forwarded_address(op),
        }
    };
    std::iter::successors(Some(pointer), source).take(MOST_STEPS).last().unwrap_or(pointer)
}

/// The operand of a cast, or of the `operator new` of a placement, which returns it.
fn forwarded_address(op: &Op) -> Option<ValueId> {
    match kind(op) {
        Kind::Cast | Kind::BaseClassAddr => op.operands().first().copied(),
        Kind::Call if matches!(callee(op), Some("_ZnwmPv" | "_ZnwjPv")) => {
            arguments(op).get(1).copied()
        }
        _ => None,
    }
}

/// What a private slot holds, if it is stored to just once.
fn only_value_of(f: &Function, slot: ValueId) -> Option<ValueId> {
    let users = f[slot].uses().iter().map(|used| &f[used.op]);
    let mut stores = users.filter(|op| kind(op) == Kind::Store);
    let value = stores.next()?.operands()[0];
    (stores.next().is_none() && is_private_slot(f, slot)).then_some(value)
}

/// Whether `slot` is an alloca that is only loaded from and stored to, so that no other op can change it.
pub fn is_private_slot(f: &Function, slot: ValueId) -> bool {
    let mut uses = f[slot].uses().iter().map(|used| (kind(&f[used.op]), used.index));
    definition(f, slot, Kind::Alloca).is_some()
        && uses.all(|used| matches!(used, (Kind::Load, 0) | (Kind::Store, 1)))
}
