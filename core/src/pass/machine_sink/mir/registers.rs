//! Physical registers are not in SSA form, so an instruction that depends on one cannot move.

use compact_str::CompactString;
use rustc_hash::FxHashSet;

use super::Stay;
use crate::dialect::mir::view::{self, Instruction, RegisterFlags, may_overlap};
use crate::dialect::mir::{Machine, Table};
use crate::ir::{BlockId, Function, Op, Props, ValueId};

pub struct Registers {
    /// Those that read the same all through the function.
    constants: FxHashSet<&'static str>,
    /// Those that a block after the first reads without writing or listing them. Handwritten MIR may leave
    /// out its `liveins:`, so these may be live anywhere.
    unlisted: FxHashSet<CompactString>,
}

impl Registers {
    pub fn new(table: &Table, f: &Function) -> Registers {
        let mut reserved = table.reserved.to_vec();
        let mut unlisted = FxHashSet::default();
        for (index, block) in f.blocks(f.body()).enumerate() {
            let mut set: FxHashSet<&str> = view::live_ins(f, block).collect();
            for it in f.ops(block).filter_map(|op| Instruction::with_physical(&f[op])) {
                for read in it.physical().filter(|register| index > 0 && !register.is_def()) {
                    if !set.contains(read.name) && !table.constants.contains(&read.name) {
                        unlisted.insert(read.name.into());
                    }
                }
                for written in it.physical().filter(|register| register.is_def()) {
                    reserved.retain(|group| !group.contains(&written.name));
                    set.insert(written.name);
                }
            }
        }

        let constants = reserved.into_iter().chain([table.constants]).flatten();
        Registers { constants: constants.copied().collect(), unlisted }
    }

    pub fn pins(&self, machine: &Machine, op: &Op) -> Option<Stay> {
        let it = Instruction::of(op);
        if it.has_binding_flag() {
            return Some(Stay::Because("it has a flag that may tie it to its place"));
        }
        if machine.may_raise_float_exception(&it) {
            return Some(Stay::Because("it may raise a floating-point exception"));
        }

        for register in it.physical() {
            if register.is_def() && !register.is(RegisterFlags::DEAD) {
                return Some(Stay::Writes(register.name.into()));
            }
            if !register.is_def() && !self.constants.contains(register.name) {
                return Some(Stay::Reads(register.name.into()));
            }
        }
        None
    }

    /// Even a write that nothing reads does harm where the register, or a part of it, is live.
    pub fn clobbers_live_in(&self, f: &Function, op: &Op, block: BlockId) -> bool {
        let Some(it) = Instruction::with_physical(op) else { return false };
        it.physical().filter(|register| register.is_def()).any(|written| {
            let unlisted = self.unlisted.iter().map(CompactString::as_str);
            view::live_ins(f, block).chain(unlisted).any(|live| may_overlap(live, written.name))
        })
    }
}

/// Like LLVM, this counts only the virtual registers that the block names, and takes one that it defines and
/// does not use to be live at its end.
pub fn is_crowded(table: &Table, f: &Function, block: BlockId, class: &str) -> bool {
    let Some((bank, limit)) = (table.bank)(class) else { return false };
    let competes =
        |&value: &ValueId| (table.bank)(&f[value].ty).is_some_and(|theirs| theirs.0 == bank);
    let (mut live, mut most) = (FxHashSet::default(), 0);
    for op in f.ops_backwards(block).map(|op| &f[op]).filter(|op| !op.is(Props::DEBUG)) {
        most += op
            .results()
            .iter()
            .copied()
            .filter(competes)
            .filter(|result| !live.remove(result))
            .count();
        live.extend(op.operands().iter().copied().filter(competes));
        most = most.max(live.len());
    }
    most + 1 >= limit
}
