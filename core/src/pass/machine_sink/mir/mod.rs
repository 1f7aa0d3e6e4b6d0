//! MIR as a target for sinking. It adds physical registers (`registers`), edges that may be fall-throughs
//! or entries of a jump table (`edges`), and text that has to be put right at the end (`finish`).

mod edges;
mod finish;
mod registers;

use std::ops::Range;

use smallvec::SmallVec;

use self::edges::JumpTables;
use self::finish::Places;
use self::registers::Registers;
use super::stay::Stay;
use super::target::{DebugInfo, Target};
use crate::dialect::llvm::debug::with_fragment;
use crate::dialect::mir::{self, Instruction, Sort, memory};
use crate::ir::{BlockId, EdgeIndex, Function, Op, OpId, Props, Rewriter, Use, ValueId};
use crate::text::Finding;

pub struct Mir<'a> {
    module: &'a mir::Module<'a>,
    registers: Registers,
    jump_tables: JumpTables,
    places: Places,
}

impl<'a> Mir<'a> {
    pub fn new(module: &'a mir::Module<'a>, f: &Function) -> Self {
        Mir {
            module,
            registers: Registers::new(module.machine.table, f),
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
        self.registers.pins(f, &f[op])
    }

    fn bars(&self, f: &Function, op: OpId, block: BlockId) -> Option<&'static str> {
        let clobbers = || registers::clobbers_live_in(f, &f[op], block);
        mir::hidden_entry(&f[block])
            .or_else(|| clobbers().then_some("it would overwrite a register that is live there"))
    }

    fn is_crowded(&self, f: &Function, block: BlockId, class: &str) -> bool {
        self.module.machine.table.is_some_and(|table| registers::is_crowded(table, f, block, class))
    }

    fn may_alias(&self, f: &Function, load: OpId, store: OpId) -> bool {
        let [reads, writes] = [load, store].map(|op| Instruction::of(&f[op]));
        let is_variable = |name: &str| self.module.variables.contains(name);
        memory::accesses(&reads).any(|read| {
            memory::accesses(&writes).any(|write| read.may_overlap(&write, is_variable))
        })
    }

    fn is_copy_like(&self, op: &Op) -> bool {
        op.is(Props::COPY) || op.name == "SUBREG_TO_REG"
    }

    fn copied(&self, f: &Function, op: OpId) -> Option<ValueId> {
        let op = &f[op];
        let (&[result], &[source]) = (op.results(), op.operands()) else { return None };
        let is_whole =
            || Instruction::of(op).operands.iter().all(|operand| operand.dotted().is_empty());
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
        let written = it.registers(Sort::Physical).filter(|register| register.is_def);
        f[op].results().iter().map(origin).chain(written.map(|register| register.name)).collect()
    }

    fn forbids_split(&self, f: &Function, from: BlockId, to: BlockId) -> Option<&'static str> {
        mir::hidden_entry(&f[to])
            .or_else(|| edges::objection(&self.module.machine, &self.jump_tables, f, from))
    }

    fn split(
        &self,
        rw: &mut Rewriter,
        index: &mut EdgeIndex,
        from: BlockId,
        to: BlockId,
    ) -> Result<BlockId, Finding> {
        edges::split(&self.module.machine, rw, index, from, to)
    }

    /// The comment that spells it out in a dump goes with it.
    fn location<'t>(&self, template: &'t str) -> Option<(&'t str, String)> {
        let it = Instruction::read(template)?;
        let location = it.location()?;
        let place = it.place_with_comma(location);
        Some((location.text, [&it.code[..place.start], &it.code[place.end..]].concat()))
    }

    fn debug_info(&self, op: &Op) -> DebugInfo {
        let it = Instruction::of(op);
        let variable = it.operands.iter().find(|operand| operand.text.starts_with('!'));
        match variable.filter(|_| op.name != "DBG_LABEL") {
            Some(variable) => DebugInfo::Value(with_fragment(variable.text, op)),
            None => DebugInfo::Other,
        }
    }

    fn forget(&self, rw: &mut Rewriter, used: Use) {
        let mut text = rw[used.op].text().to_owned();
        text.replace_range(
            suffix_of_use(&rw[used.op], used.index as usize).unwrap_or_default(),
            "",
        );
        let nothing = rw.literal("$noreg");
        rw.set_text(used.op, text);
        rw.set_operand(used.op, used.index as usize, nothing);
    }
}

/// Where the sub-register and the class of an operand stand.
fn suffix_of_use(op: &Op, index: usize) -> Option<Range<usize>> {
    let it = Instruction::of(op);
    let register = it.registers(Sort::Virtual).filter(|register| !register.is_def).nth(index)?;
    Some(it.place(register.suffix))
}
