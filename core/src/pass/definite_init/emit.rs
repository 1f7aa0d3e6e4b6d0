//! The pieces that stores and destroys are rewritten from: instructions, diamonds and the tear-down of elements.

use super::explain::{Moment, Table};
use super::mask::Mask;
use crate::dialect::sil;
use crate::dialect::sil::make::{self, Instruction, Maker};
use crate::dialect::sil::view::{Flags, Member};
use crate::ir::{BlockId, OpId, Position, Rewriter, StepKind, Subject, ValueId};
use crate::semantics::sil_variables::{Key, Object, PartId, Set, States};
use crate::text::Span;

/// Rewrites for one object. Code always goes in just before some op, whose place in the input it takes.
pub struct Emitter<'a> {
    pub module: &'a sil::Module<'a>,
    pub rw: &'a mut Rewriter,
    pub object: &'a Object,
    pub table: &'a Table,
    pub has_ownership: bool,
    pub mask: Option<Mask>,
}

impl Emitter<'_> {
    pub fn op(&mut self, at: Position, instruction: Instruction<'_>) -> OpId {
        Maker::new(self.module, self.rw, at).add(instruction)
    }

    pub fn value(&mut self, at: Position, instruction: Instruction<'_>) -> ValueId {
        Maker::new(self.module, self.rw, at).value(instruction)
    }

    /// Ends `block` with a branch that belongs to `span` in the input.
    pub fn end_block(&mut self, block: BlockId, branch: Instruction<'_>, span: Span) -> OpId {
        let branch = make::op(self.module, self.rw, branch).at(span);
        self.rw.build(Position::End(block)).add(branch)
    }

    /// The flags of a `load` or `store`, which only ownership SSA has.
    pub fn qualifier(&self, flags: Flags) -> Flags {
        if self.has_ownership { flags } else { Flags::empty() }
    }

    /// Records a step about `op`, which may just have been erased.
    pub fn step(
        &mut self,
        kind: StepKind,
        op: OpId,
        words: impl FnOnce(&Rewriter, &Object) -> String,
    ) {
        let (object, table) = (self.object, self.table);
        self.rw.step(kind, Subject::Op(op), |rw| words(rw, object));
        let bits = self.mask.map_or(0, |mask| mask.bits);
        let moment = Moment::Rewriting { block: self.rw.dead_or_alive(op).block(), bits };
        self.rw.show(|rw| table.panel(rw, object, moment));
    }

    /// Branches on `condition` before `next`, and returns the jumps that end the true and the false arm.
    pub fn diamond(&mut self, next: OpId, condition: ValueId) -> (OpId, OpId) {
        let (head, span) = (self.rw[next].block(), self.rw[next].span);
        let yes = self.rw.add_block_after(head, span);
        let no = self.rw.add_block_after(yes, span);
        let (tail, region) = (self.rw.split_block(Position::Before(next)), self.rw.body());
        self.rw.move_block(tail, region, self.rw[no].next());

        self.end_block(
            head,
            Instruction::Branch { condition, yes: (yes, &[]), no: (no, &[]) },
            span,
        );
        [yes, no].map(|arm| self.end_block(arm, Instruction::Jump((tail, &[])), span)).into()
    }

    /// Destroys those of the elements that are set, before `next`. `base` is the address of a part that
    /// holds them, or a reference to the object.
    pub fn tear_down(&mut self, next: OpId, base: (ValueId, PartId), states: &States) {
        for &(element, state) in states.iter().filter(|it| !self.object.is_trivial(it.0)) {
            let next = match state {
                Set::No => continue,
                Set::Yes => next,
                Set::Partial => self.if_set(next, element).0,
            };
            self.destroy_element(Position::Before(next), base, element);
        }
    }

    fn destroy_element(
        &mut self,
        at: Position,
        (mut address, part): (ValueId, PartId),
        element: usize,
    ) {
        let mut ends = Vec::new();
        for part in self.object.parts.path(part, element) {
            let ty = &*part.ty;
            address = match &part.key {
                Key::Whole => address,
                &Key::Index(index) => {
                    self.value(at, Instruction::TupleElement { address, index, ty })
                }
                Key::Property { owner, name } if self.object.is_class() => {
                    self.open_property(at, address, Member { owner, name }, ty, &mut ends)
                }
                Key::Property { owner, name } => {
                    let property = Member { owner, name };
                    self.value(at, Instruction::StructElement { address, property, ty })
                }
            };
        }

        self.op(at, Instruction::DestroyAddr(address));
        for end in ends.into_iter().rev() {
            self.op(at, end);
        }
    }

    /// The address of a property of a class. The scopes that it opens add their `ends`.
    fn open_property(
        &mut self,
        at: Position,
        mut object: ValueId,
        property: Member<'_>,
        ty: &str,
        ends: &mut Vec<Instruction<'_>>,
    ) -> ValueId {
        if self.has_ownership {
            object = self.value(at, Instruction::BeginBorrow(object));
            ends.push(Instruction::EndBorrow(object));
        }
        let field = self.value(at, Instruction::ClassElement { object, property, ty });
        let access = self.value(at, Instruction::BeginDeinitAccess(field));
        ends.push(Instruction::EndAccess(access));
        access
    }
}
