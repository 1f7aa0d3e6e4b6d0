//! Physical registers are not in SSA form, so an instruction that depends on one cannot move.

use rustc_hash::FxHashSet;

use super::Stay;
use crate::dialect::mir::{self, Instruction, Sort, Table};
use crate::ir::{BlockId, Function, Op, Props, ValueId};

pub struct Registers {
    table: Option<&'static Table>,
    /// Those that read the same all through the function.
    constants: FxHashSet<&'static str>,
}

impl Registers {
    pub fn new(table: Option<&'static Table>, f: &Function) -> Registers {
        let mut reserved = table.map_or(Vec::new(), |table| table.reserved.to_vec());
        for op in f.walk(f.body()).map(|op| &f[op]) {
            if reserved.iter().copied().flatten().any(|name| op.text().contains(name)) {
                for written in
                    Instruction::of(op).registers(Sort::Physical).filter(|register| register.is_def)
                {
                    reserved.retain(|group| !group.contains(&written.name));
                }
            }
        }
        let constants = reserved.into_iter().chain(table.map(|table| table.constants)).flatten();
        Registers { table, constants: constants.copied().collect() }
    }

    pub fn pins(&self, f: &Function, op: &Op) -> Option<Stay> {
        let (controls, classes) =
            self.table.map(|table| (table.float_controls, table.fixed_classes)).unwrap_or_default();
        if op.results().iter().any(|&result| classes.contains(&&*f[result].ty)) {
            return Some(Stay::Because(
                "the target keeps registers of its class where they are defined",
            ));
        } else if !op.text().contains('$') {
            return None;
        }
        let it = Instruction::of(op);
        it.registers(Sort::Physical).find_map(|register| {
            if register.is_def {
                (!register.has("dead")).then(|| Stay::Writes(register.name.into()))
            } else if controls.contains(&register.name) && !it.flags.contains("nofpexcept") {
                Some(Stay::Because("it may raise a floating-point exception"))
            } else {
                (!self.constants.contains(register.name)).then(|| Stay::Reads(register.name.into()))
            }
        })
    }
}

/// Even a write that nothing reads does harm where the register is live.
pub fn clobbers_live_in(f: &Function, op: &Op, block: BlockId) -> bool {
    mir::live_ins(f, block).filter_map(|live| live.split(':').next()).any(|live| {
        Instruction::of(op)
            .registers(Sort::Physical)
            .any(|register| register.is_def && register.name == live)
    })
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
