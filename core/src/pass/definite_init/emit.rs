//! The pieces that stores and destroys are rewritten from: instructions, diamonds and the tear-down of elements.

use super::Table;
use super::mask::Mask;
use super::object::Object;
use super::parts::PartId;
use super::plan::{Set, States};
use crate::dialect::sil::{self, TYPED, type_of, types};
use crate::ir::template::{DEF, SUCC, USE};
use crate::ir::{EdgeKind, OpId, Position, Rewriter, StepKind, Subject, Successor, ValueId};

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
    pub fn op(&mut self, at: Position, template: &str, operands: &[ValueId]) -> OpId {
        let op = self.module.op(self.rw, template, operands);
        self.rw.build(at).add(op)
    }

    pub fn value(
        &mut self,
        at: Position,
        template: &str,
        operands: &[ValueId],
        ty: &str,
    ) -> ValueId {
        let op = self.module.op(self.rw, &format!("{DEF} = {template}"), operands);
        self.rw.build(at).add_value(op, ty)
    }

    /// A flag of `load` or `store`, which only ownership SSA has.
    pub fn flag(&self, flag: &str) -> String {
        if self.has_ownership { format!("[{flag}] ") } else { String::new() }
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
        self.rw.show(|rw| table.panel(rw, object, rw.dead_or_alive(op).block()));
    }

    /// Branches on `condition` before `next`, and returns the jumps that end the true and the false arm.
    pub fn diamond(&mut self, next: OpId, condition: ValueId) -> (OpId, OpId) {
        let (head, span) = (self.rw[next].block(), self.rw[next].span);
        let yes = self.rw.add_block_after(head, span);
        let no = self.rw.add_block_after(yes, span);
        let (tail, region) = (self.rw.split_block(Position::Before(next)), self.rw.body());
        self.rw.move_block(tail, region, self.rw[no].next());
        let branch = self
            .module
            .op(self.rw, &format!("cond_br {USE}, {SUCC}, {SUCC}"), &[condition])
            .at(span);
        self.rw.build(Position::End(head)).add(
            branch.going_to([
                Successor::new(yes, EdgeKind::True),
                Successor::new(no, EdgeKind::False),
            ]),
        );
        let jumps = [yes, no].map(|arm| {
            let jump = self
                .module
                .op(self.rw, &format!("br {SUCC}"), &[])
                .going_to([Successor::plain(tail)]);
            self.rw.build(Position::End(arm)).add(jump)
        });
        jumps.into()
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
        let mut scopes = Vec::new();
        for part in self.object.parts.way(part, element) {
            let (ty, property) = (
                format!("*{}", part.ty),
                format!(
                    "#{}{}{}",
                    part.owner,
                    if part.owner.is_empty() { "" } else { "." },
                    part.key
                ),
            );
            address = if part.key.starts_with(|c: char| c.is_ascii_digit()) {
                self.value(
                    at,
                    &format!("tuple_element_addr {TYPED}, {}", part.key),
                    &[address],
                    &ty,
                )
            } else if !self.object.is_class() {
                self.value(at, &format!("struct_element_addr {TYPED}, {property}"), &[address], &ty)
            } else {
                if self.has_ownership {
                    let class = types::object(type_of(self.rw, address)).to_owned();
                    address = self.value(at, &format!("begin_borrow {TYPED}"), &[address], &class);
                    scopes.push(("end_borrow", address));
                }
                let field = self.value(
                    at,
                    &format!("ref_element_addr {TYPED}, {property}"),
                    &[address],
                    &ty,
                );
                let access = self.value(
                    at,
                    &format!("begin_access [deinit] [static] {TYPED}"),
                    &[field],
                    &ty,
                );
                scopes.push(("end_access", access));
                access
            };
        }
        self.op(at, &format!("destroy_addr {TYPED}"), &[address]);
        for (end, scope) in scopes.into_iter().rev() {
            self.op(at, &format!("{end} {TYPED}"), &[scope]);
        }
    }
}
