//! The builder only creates. Code that is handed one cannot change or erase what its caller holds.

use std::ops::Deref;

use super::{BlockId, Def, Event, Function, Op, OpId, Rewriter, ValueId};
use crate::text::Span;

/// A place between ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(OpId),
    After(OpId),
    Start(BlockId),
    End(BlockId),
}

impl Position {
    /// The block, and the op that follows the place.
    pub(super) fn resolve(self, f: &Function) -> (BlockId, Option<OpId>) {
        match self {
            Position::Before(op) => (f[op].block(), Some(op)),
            Position::After(op) => (f[op].block(), f[op].next()),
            Position::Start(block) => (block, f[block].first_op()),
            Position::End(block) => (block, None),
        }
    }
}

/// Adds ops at one place, each after the one before.
pub struct Builder<'a> {
    rewriter: &'a mut Rewriter,
    block: BlockId,
    before: Option<OpId>,
    span: Span,
}

impl Rewriter {
    /// Ops without a place in the input get that of the op or block that `at` names.
    pub fn build(&mut self, at: Position) -> Builder<'_> {
        let (block, before) = at.resolve(self);
        let span = match at {
            Position::Before(op) | Position::After(op) => self[op].span,
            Position::Start(block) | Position::End(block) => self[block].span,
        };
        Builder { rewriter: self, block, before, span }
    }
}

impl Builder<'_> {
    pub fn add(&mut self, mut op: Op) -> OpId {
        if op.span.is_empty() {
            op.span = self.span;
        }
        let function = &mut self.rewriter.function;
        let op = function.create_op(op);
        function.link_op(op, self.block, self.before);
        self.rewriter.emit(Event::Created(op));
        op
    }

    /// Adds an op with one result of type `ty`.
    pub fn add_value(&mut self, op: Op, ty: &str) -> ValueId {
        let result = self.new_value(ty);
        self.add(op.defining([result]));
        result
    }

    /// A value with the next free number, for an op that is about to [define](Op::defining) it.
    pub fn new_value(&mut self, ty: &str) -> ValueId {
        let function = &mut self.rewriter.function;
        let value = function.create_value(&function.fresh_value_name(), Def::Undefined, self.span);
        function.values[value].ty = ty.into();
        value
    }

    /// The op just before the place.
    pub fn previous(&self) -> Option<OpId> {
        self.before.map_or(self[self.block].last_op(), |next| self[next].previous())
    }

    /// What no builder may do: erase an op, and tell nobody. Only the switch `builder-erases` calls it.
    pub fn erase_silently(&mut self, op: OpId) {
        if self.before == Some(op) {
            self.before = self[op].next();
        }
        self.rewriter.bury(op);
    }
}

impl Deref for Builder<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.rewriter
    }
}
