//! The control bitmask: a stack slot whose bit `i` says at run time whether element `i` is set.

use std::ops::Range;

use super::Emitter;
use super::plan::{Condition, Plan};
use crate::dialect::sil::make::{self, Instruction, Operation};
use crate::dialect::sil::view::Flags;
use crate::ir::{BlockId, OpId, Position, StepKind, ValueId};
use crate::semantics::sil_variables::{Set, States, source};

#[derive(Clone, Copy)]
pub struct Mask {
    slot: ValueId,
    pub bits: usize,
    /// Trivial elements need no destroy, so their bits only matter to a test of all bits.
    counts_trivial: bool,
}

impl Emitter<'_> {
    /// Adds the mask if anything has to be tested, and keeps it up to date. The bits of an assignment are
    /// set by [`Self::store`], once it has tested them.
    pub fn add_mask(&mut self, plan: &Plan, exits: &[OpId]) {
        let object = self.object;
        let is_open = |states: &States| {
            states.iter().any(|it| it.1 == Set::Partial && !object.is_trivial(it.0))
        };
        let releases_if =
            |condition| plan.destroys.iter().any(|destroy| destroy.release == condition);
        let mut rewritten =
            plan.destroys.iter().filter(|destroy| destroy.release != Condition::Always);
        let is_needed = releases_if(Condition::AllSet)
            || releases_if(Condition::SelfStored)
            || plan.stores.iter().any(|store| is_open(&store.states))
            || rewritten
                .any(|destroy| is_open(&destroy.states) || destroy.delegated == Set::Partial);
        if !is_needed {
            return;
        }

        let bits = object.width() + usize::from(releases_if(Condition::SelfStored));
        let entry = self.entry();
        let ty = &make::integer_type(bits);
        let slot = self
            .value(Position::Start(entry), Instruction::AllocStack { ty, flags: Flags::empty() });
        self.mask = Some(Mask { slot, bits, counts_trivial: releases_if(Condition::AllSet) });
        for &exit in exits {
            self.op(Position::Before(exit), Instruction::DeallocStack(slot));
        }

        // It is cleared where the variable is born, which may be in a loop.
        let born = object
            .address
            .and_then(|address| self.rw[address].defining_op())
            .unwrap_or(object.marker);
        let born = if self.rw[born].next() == Some(object.marker) { object.marker } else { born };
        let zero = self.literal(Position::After(born), 0..0);
        self.write(Position::After(self.rw[zero].defining_op().unwrap_or(born)), zero);

        let stack =
            self.rw[object.marker].results().first().and_then(|&marked| source(self.rw, marked));
        if let Some(stack) = stack.filter(|&op| self.rw[op].name == "alloc_stack") {
            make::swap_flag(self.rw, stack, Flags::empty(), Flags::DYNAMIC_LIFETIME);
        }
        plan.marks.iter().for_each(|mark| self.set_bits(mark.at, mark.elements.clone()));
        self.step(StepKind::Change, object.marker, |_, object| {
            let meaning = |bit| format!("bit {bit} for `{}`", object.element_name(bit));
            let meanings: Vec<_> = (0..object.width()).take(8).map(meaning).collect();
            let more = if bits > meanings.len() { ", and so on" } else { "" };
            let size = match bits {
                1 => "one bit".to_owned(),
                _ => format!("{bits} bits: {}{more}", meanings.join(", ")),
            };
            format!(
                "Only the path taken tells what of `{}` is set, so a mask keeps track in {size}",
                object.name
            )
        });
    }

    /// A block that runs once. The first one of a sketch may be the head of a loop.
    fn entry(&mut self) -> BlockId {
        let (region, first) =
            (self.rw.body(), self.rw.blocks(self.rw.body()).next().expect("it has the marker"));
        let leads_there = |block| self.rw.successors(block).iter().any(|to| to.block == first);
        if !self.rw.is_fragment || !self.rw.blocks(region).any(leads_there) {
            return first;
        }
        let entry = self.rw.add_block(region, Some(first), self.rw[first].span);
        self.end_block(entry, Instruction::Jump((first, &[])), self.rw[first].span);
        entry
    }

    /// Leaves out the bits that nothing tests.
    pub fn set_bits(&mut self, at: Position, elements: Range<usize>) {
        let is_tested = |mask: &Mask| {
            elements
                .clone()
                .any(|it| it < mask.bits && (mask.counts_trivial || !self.object.is_trivial(it)))
        };
        let Some(mask) = self.mask.filter(is_tested) else { return };
        let at = match at {
            Position::Start(block) => {
                self.rw[block].first_op().map_or(Position::End(block), Position::Before)
            }
            _ => at,
        };
        let mut bits = self.literal(at, elements.clone());
        if elements.len() < mask.bits {
            let old = self.read(at);
            bits = self.compute(at, Operation::Or, [old, bits]);
        }
        self.write(at, bits);
    }

    /// A diamond on one bit.
    pub fn if_set(&mut self, next: OpId, element: usize) -> (OpId, OpId) {
        let (mask, at) = (self.mask(), Position::Before(next));
        let mut bit = self.read(at);
        if element > 0 {
            let ty = &make::integer_type(mask.bits);
            let distance = self.value(at, Instruction::Integer { ty, number: element as i128 });
            bit = self.compute(at, Operation::ShiftRight, [bit, distance]);
        }
        if mask.bits > 1 {
            bit = self.value(at, Instruction::LowestBit { width: mask.bits, value: bit });
        }
        self.diamond(next, bit)
    }

    pub fn if_all_set(&mut self, next: OpId) -> (OpId, OpId) {
        let (mask, at) = (self.mask(), Position::Before(next));
        let mut condition = self.read(at);
        if mask.bits > 1 {
            let ones = self.literal(at, 0..mask.bits);
            condition = self.compute(at, Operation::Equal, [condition, ones]);
        }
        self.diamond(next, condition)
    }

    fn mask(&self) -> Mask {
        self.mask.expect("what is tested has a mask")
    }

    fn read(&mut self, at: Position) -> ValueId {
        let flags = self.qualifier(Flags::TRIVIAL);
        self.value(at, Instruction::Load { address: self.mask().slot, flags })
    }

    fn write(&mut self, at: Position, value: ValueId) {
        let flags = self.qualifier(Flags::TRIVIAL);
        self.op(at, Instruction::Store { value, address: self.mask().slot, flags });
    }

    fn compute(&mut self, at: Position, operation: Operation, operands: [ValueId; 2]) -> ValueId {
        self.value(at, Instruction::Arithmetic { operation, width: self.mask().bits, operands })
    }

    /// The number in which just those bits are set.
    fn literal(&mut self, at: Position, Range { start, end }: Range<usize>) -> ValueId {
        self.value(at, Instruction::Bits { width: self.mask().bits, start, end })
    }
}
