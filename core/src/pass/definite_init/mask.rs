//! The control bitmask: a stack slot whose bit `i` says at run time whether element `i` is set.

use std::ops::Range;

use super::Emitter;
use super::object::source;
use super::plan::{Condition, Plan, Set, States};
use crate::dialect::sil::TYPED;
use crate::ir::template::{SUCC, USE};
use crate::ir::{BlockId, OpId, Position, StepKind, Successor, ValueId};

#[derive(Clone, Copy)]
pub struct Mask {
    slot: ValueId,
    bits: usize,
    /// Trivial elements need no destroy, so their bits only matter to a test of all bits.
    counts_trivial: bool,
}

impl Mask {
    fn ty(self) -> String {
        format!("Builtin.Int{}", self.bits)
    }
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
        let (entry, ty) = (self.entry(), format!("Builtin.Int{bits}"));
        let slot = self.value(
            Position::Start(entry),
            &format!("alloc_stack ${ty}"),
            &[],
            &format!("*{ty}"),
        );
        self.mask = Some(Mask { slot, bits, counts_trivial: releases_if(Condition::AllSet) });
        for &exit in exits {
            self.op(Position::Before(exit), &format!("dealloc_stack {TYPED}"), &[slot]);
        }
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
            let text =
                self.rw[stack].text().replacen("alloc_stack", "alloc_stack [dynamic_lifetime]", 1);
            self.rw.set_text(stack, text);
        }
        plan.marks.iter().for_each(|mark| self.set_bits(mark.at, mark.elements.clone()));
        self.step(StepKind::Change, object.marker, |_, object| {
            let size = if bits == 1 { "one bit".to_owned() } else { format!("{bits} bits") };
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
        let jump =
            self.module.op(self.rw, &format!("br {SUCC}"), &[]).going_to([Successor::plain(first)]);
        self.rw.build(Position::End(entry)).add(jump);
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
            bits = self.builtin(at, "or", [old, bits], &mask.ty());
        }
        self.write(at, bits);
    }

    /// A diamond on one bit.
    pub fn if_set(&mut self, next: OpId, element: usize) -> (OpId, OpId) {
        let (mask, at) = (self.mask(), Position::Before(next));
        let mut bit = self.read(at);
        if element > 0 {
            let distance = self.value(
                at,
                &format!("integer_literal ${}, {element}", mask.ty()),
                &[],
                &mask.ty(),
            );
            bit = self.builtin(at, "lshr", [bit, distance], &mask.ty());
        }
        if mask.bits > 1 {
            let truncate =
                format!("builtin \"trunc_Int{}_Int1\"({TYPED}) : $Builtin.Int1", mask.bits);
            bit = self.value(at, &truncate, &[bit], "Builtin.Int1");
        }
        self.diamond(next, bit)
    }

    pub fn if_all_set(&mut self, next: OpId) -> (OpId, OpId) {
        let (mask, at) = (self.mask(), Position::Before(next));
        let mut condition = self.read(at);
        if mask.bits > 1 {
            let ones = self.literal(at, 0..mask.bits);
            condition = self.builtin(at, "cmp_eq", [condition, ones], "Builtin.Int1");
        }
        self.diamond(next, condition)
    }

    fn mask(&self) -> Mask {
        self.mask.expect("what is tested has a mask")
    }

    fn read(&mut self, at: Position) -> ValueId {
        let mask = self.mask();
        self.value(at, &format!("load {}{TYPED}", self.flag("trivial")), &[mask.slot], &mask.ty())
    }

    fn write(&mut self, at: Position, bits: ValueId) {
        self.op(
            at,
            &format!("store {USE} to {}{TYPED}", self.flag("trivial")),
            &[bits, self.mask().slot],
        );
    }

    fn builtin(&mut self, at: Position, name: &str, operands: [ValueId; 2], ty: &str) -> ValueId {
        let template =
            format!("builtin \"{name}_Int{}\"({TYPED}, {TYPED}) : ${ty}", self.mask().bits);
        self.value(at, &template, &operands, ty)
    }

    /// The number whose bits `ones` are set.
    fn literal(&mut self, at: Position, ones: Range<usize>) -> ValueId {
        let (bits, ty) = (self.mask().bits, self.mask().ty());
        let number = match ones {
            _ if ones.is_empty() => "0".to_owned(),
            // Swift reads the top bit as the sign.
            Range { start, end } if end == bits && start < 64 => (-1i128 << start).to_string(),
            Range { start, end } if end <= 64 => ((1u128 << end) - (1 << start)).to_string(),
            _ => {
                let digit = |digit: usize| {
                    (0..4)
                        .filter(|bit| ones.contains(&(4 * digit + bit)))
                        .map(|bit| 1 << bit)
                        .sum::<u8>()
                };
                (0..ones.end.div_ceil(4))
                    .rev()
                    .fold("0x".to_owned(), |text, place| text + &format!("{:X}", digit(place)))
            }
        };
        self.value(at, &format!("integer_literal ${ty}, {number}"), &[], &ty)
    }
}
