//! The stack slots of LLVM IR that are plain variables: only ever loaded and stored whole, so that nothing
//! else can see or change them.

use rustc_hash::FxHashMap;

use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{Instruction, Intrinsic, Type};
use crate::ir::{Function, OpId, Props, ValueId};

#[derive(Default)]
pub struct Slots {
    pub all: Vec<Slot>,
    /// Each op that uses one, with its place in `all`.
    pub accesses: FxHashMap<OpId, (usize, Access)>,
    /// The other `alloca`s, each with the reason why it is no plain variable.
    pub refused: Vec<(OpId, Refusal)>,
}

pub struct Slot {
    pub alloca: OpId,
    pub address: ValueId,
    pub ty: Type,
    /// Its loads and stores, in the order of the text.
    pub accesses: Vec<(OpId, Access)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Load,
    Store,
    /// A lifetime marker, or a debugger's record.
    Marker,
}

#[derive(Clone, Copy)]
pub enum Refusal {
    /// It is outside the entry block, holds several values, or cannot be decoded.
    NotFixed,
    /// This op does something else than load or store all of it.
    UsedBy(OpId),
}

impl Slots {
    /// A fragment has none, since the rest of its function may use them.
    pub fn of(module: &Module<'_>, f: &Function) -> Slots {
        let mut slots = Slots::default();
        if f.is_fragment {
            return slots;
        }

        for alloca in f.walk(f.body()).filter(|&op| f[op].is(Props::PINNED)) {
            if let Err(refusal) = slots.add(module, f, alloca) {
                slots.refused.push((alloca, refusal));
            }
        }
        for op in f.walk(f.body()) {
            if let Some(&(slot, access @ (Access::Load | Access::Store))) = slots.accesses.get(&op)
            {
                slots.all[slot].accesses.push((op, access));
            }
        }
        slots
    }

    fn add(&mut self, module: &Module<'_>, f: &Function, alloca: OpId) -> Result<(), Refusal> {
        let (Ok(Instruction::Alloca { ty, count, .. }), &[address]) =
            (module.instruction(f, alloca), f[alloca].results())
        else {
            return Err(Refusal::NotFixed);
        };
        let is_single = count.is_none_or(|count| count.unsigned() == Some(1));
        if !is_single || f[f.body()].entry() != Some(f[alloca].block()) {
            return Err(Refusal::NotFixed);
        }

        let index = self.all.len();
        let classify = |op: OpId| {
            let access = access(module, f, op, address, &ty).ok_or(Refusal::UsedBy(op))?;
            Ok((op, (index, access)))
        };
        let accesses = f[address].uses().iter().map(|used| classify(used.op));
        self.accesses.extend(accesses.collect::<Result<Vec<_>, _>>()?);
        self.all.push(Slot { alloca, address, ty, accesses: Vec::new() });
        Ok(())
    }
}

fn access(
    module: &Module<'_>,
    f: &Function,
    op: OpId,
    address: ValueId,
    whole: &Type,
) -> Option<Access> {
    if f[op].is(Props::DEBUG) {
        return Some(Access::Marker);
    }
    match module.instruction(f, op).ok().filter(|_| !f[op].is(Props::ORDERED))? {
        Instruction::Load { ty, .. } if ty == *whole => Some(Access::Load),
        Instruction::Store { value, .. }
            if value.ty == *whole && value.local() != Some(address) =>
        {
            Some(Access::Store)
        }
        Instruction::Call(call) => match call.intrinsic()? {
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => Some(Access::Marker),
            _ => None,
        },
        _ => None,
    }
}
