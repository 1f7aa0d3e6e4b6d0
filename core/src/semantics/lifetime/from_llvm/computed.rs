//! Addresses that are computed from the stack's, and so belong to no slot. AddressSanitizer puts all locals
//! into one block of bytes, and its variant for hardware gives each address a tag.

use rustc_hash::FxHashSet;

use super::slots::{Deed, Slot};
use crate::dialect::Structor;
use crate::dialect::llvm::{Module, callee_symbol};
use crate::ir::{Function, OpId, Props, ValueId};

/// A call of a constructor or a destructor on such an address.
pub fn structor_call(module: &Module<'_>, f: &Function, slots: &[Slot<'_>]) -> Option<OpId> {
    let followed = FxHashSet::from_iter(slots.iter().map(|slot| slot.address));
    let ops = f.blocks(f.body()).flat_map(|block| f.ops(block));
    let other_slots = ops.filter(|&op| f[op].is(Props::PINNED));
    let conversions = slots.iter().flat_map(|slot| slot.ops(|deed| matches!(deed, Deed::Keep)));
    let sources = other_slots.chain(conversions).flat_map(|op| f[op].results());

    let mut pending = Vec::from_iter(sources.filter(|&it| !followed.contains(it)));
    let mut seen = FxHashSet::default();
    while let Some(&address) = pending.pop() {
        for used in f.real_uses(address) {
            let op = &f[used.op];
            if op.props.is_empty() || op.is(Props::PHI) {
                pending.extend(op.results().iter().filter(|&&it| seen.insert(it)));
            } else if seen.contains(&address) && is_structor_of(module, f, used.op, address) {
                return Some(used.op);
            }
        }
    }
    None
}

fn is_structor_of(module: &Module<'_>, f: &Function, op: OpId, address: ValueId) -> bool {
    let this = || module.instruction(f, op).ok()?.call()?.arguments.first()?.operand.local();
    f[op].is(Props::CALL)
        && callee_symbol(&f[op]).and_then(Structor::of).is_some()
        && this() == Some(address)
}
