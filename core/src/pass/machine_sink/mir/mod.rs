//! MIR as a target for sinking. It adds physical registers (`registers`), edges that may be fall-throughs
//! or entries of a jump table (`edges`), and text that has to be put right at the end (`finish`).

mod edges;
mod finish;
mod registers;

use smallvec::SmallVec;

use self::edges::JumpTables;
use self::finish::Places;
use self::registers::Registers;
use super::stay::Stay;
use super::target::{DebugInfo, Target};
use crate::dialect::mir::view::{HiddenEntry, Instruction, Label, Operand};
use crate::dialect::mir::{self, Table, make};
use crate::ir::{BlockId, EdgeIndex, Function, Op, OpId, Props, Rewriter, Use, ValueId};
use crate::text::Finding;

pub struct Mir<'a> {
    module: &'a mir::Module<'a>,
    table: &'static Table,
    registers: Registers,
    jump_tables: JumpTables,
    places: Places,
}

impl<'a> Mir<'a> {
    pub fn new(module: &'a mir::Module<'a>, table: &'static Table, f: &Function) -> Self {
        Mir {
            module,
            table,
            registers: Registers::new(table, f),
            jump_tables: JumpTables::new(&module.machine, f),
            places: Places::new(f),
        }
    }

    pub fn finish(&self, rw: &mut Rewriter) {
        finish::drop_block_names(rw);
        finish::clear_kill_flags(rw);
        finish::update_header(rw, &self.jump_tables, &self.places);
    }
}

impl Target for Mir<'_> {
    fn pins(&self, f: &Function, op: OpId) -> Option<Stay> {
        let is_fixed = |&result: &ValueId| self.table.fixed_classes.contains(&&*f[result].ty);
        if f[op].results().iter().any(is_fixed) {
            return Some(Stay::Because(
                "the target keeps registers of its class where they are defined",
            ));
        }
        self.registers.pins(&self.module.machine, &f[op])
    }

    fn bars(&self, f: &Function, op: OpId, block: BlockId) -> Option<&'static str> {
        let clobbers = || self.registers.clobbers_live_in(f, &f[op], block);
        hidden_entry(f, block)
            .or_else(|| clobbers().then_some("it would overwrite a register that is live there"))
    }

    fn is_crowded(&self, f: &Function, block: BlockId, class: &str) -> bool {
        registers::is_crowded(self.table, f, block, class)
    }

    fn may_alias(&self, f: &Function, load: OpId, store: OpId) -> bool {
        Instruction::of(&f[load]).may_alias(&Instruction::of(&f[store]), self.module)
    }

    fn is_copy_like(&self, op: &Op) -> bool {
        op.is(Props::COPY) || op.name == "SUBREG_TO_REG"
    }

    fn copied(&self, f: &Function, op: OpId) -> Option<ValueId> {
        let op = &f[op];
        let (&[result], &[source]) = (op.results(), op.operands()) else { return None };
        let is_whole = || !Instruction::of(op).operands.iter().any(Operand::is_sub_register);
        let is_same_class = !f[result].ty.is_empty() && f[result].ty == f[source].ty;
        (op.props - Props::CHEAP == Props::COPY && is_same_class && is_whole()).then_some(source)
    }

    /// A chain of copies may start in a physical register, and LLVM counts a dead write of one too.
    fn origins<'f>(&self, f: &'f Function, op: OpId) -> SmallVec<[&'f str; 2]> {
        let origin = |&result: &ValueId| {
            let root = &f[self.root(f, result)];
            let copy = root.defining_op().map(|op| &f[op]).filter(|op| op.is(Props::COPY));
            copy.and_then(|copy| Some(Instruction::of(copy).inputs().first()?.name))
                .unwrap_or(&root.name)
        };
        let it = Instruction::of(&f[op]);
        let written = it.physical().filter(|register| register.is_def());
        f[op].results().iter().map(origin).chain(written.map(|register| register.name)).collect()
    }

    fn forbids_split(&self, f: &Function, from: BlockId, to: BlockId) -> Option<&'static str> {
        hidden_entry(f, to)
            .or_else(|| edges::objection(&self.module.machine, &self.jump_tables, f, from))
    }

    fn split(
        &self,
        rw: &mut Rewriter,
        index: &mut EdgeIndex,
        from: BlockId,
        to: BlockId,
    ) -> Result<BlockId, Finding> {
        edges::split(&self.module.machine, self.table, rw, index, from, to)
    }

    fn location<'o>(&self, op: &'o Op) -> Option<&'o str> {
        Instruction::of(op).location()
    }

    fn drop_location(&self, rw: &mut Rewriter, op: OpId) {
        make::drop_location(rw, op);
    }

    fn debug_info(&self, op: &Op) -> DebugInfo {
        match Instruction::of(op).debug_variable() {
            Some((variable, fragment)) => DebugInfo::Value([variable, fragment].concat()),
            None => DebugInfo::Other,
        }
    }

    fn forget(&self, rw: &mut Rewriter, used: Use) {
        make::drop_register(rw, used);
    }
}

fn hidden_entry(f: &Function, block: BlockId) -> Option<&'static str> {
    Label::of(&f[block]).hidden_entry.map(|entry| match entry {
        HiddenEntry::LandingPad => "that is a landing pad",
        HiddenEntry::InlineAssembly => "inline assembly jumps there",
    })
}
