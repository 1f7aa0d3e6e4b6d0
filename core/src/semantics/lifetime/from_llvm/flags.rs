//! What branches hang on. Release builds of Clang give flags no names, so each condition is followed back:
//! through comparisons with constants, through PHIs, and through slots that only ever hold constants.

use rustc_hash::{FxHashMap, FxHashSet};

use super::slots::is_private;
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{BinaryOp, CastOp, Instruction, IntPredicate, Operand, Type};
use crate::ir::{BlockId, Function, Op, OpId, Props, ValueId};
use crate::semantics::lifetime::{Assignment, Flag, Test};

pub struct Flags<'a> {
    module: &'a Module<'a>,
    f: &'a Function,
    is_coroutine: bool,
    /// The values that are followed, each with whether it goes into a PHI of numbers.
    pending: Vec<(ValueId, bool)>,
    seen: FxHashSet<ValueId>,
    /// Whether each slot that has been looked at is a flag.
    slots: FxHashMap<ValueId, bool>,
    pub of_ops: FxHashMap<OpId, Assignment>,
    pub of_edges: Vec<(BlockId, BlockId, Assignment)>,
    pub user_flags: FxHashSet<Flag>,
    /// A value that cannot be followed may decide several branches.
    pub has_hidden: bool,
}

impl<'a> Flags<'a> {
    pub fn new(module: &'a Module<'a>, f: &'a Function, is_coroutine: bool) -> Self {
        let (pending, seen, slots, of_ops, of_edges, user_flags) = Default::default();
        Flags {
            module,
            f,
            is_coroutine,
            pending,
            seen,
            slots,
            of_ops,
            of_edges,
            user_flags,
            has_hidden: false,
        }
    }

    /// How to tell the value of `operand` on a path, once [`Flags::follow`] has run.
    pub fn test(&mut self, operand: &Operand) -> Option<Test> {
        self.source(operand, false)
    }

    fn source(&mut self, operand: &Operand, is_merged: bool) -> Option<Test> {
        let Some(value) = operand.local() else {
            return operand.unsigned().map(|value| Test::Constant(value.into()));
        };
        if self.seen.insert(value) {
            self.pending.push((value, is_merged));
        }
        self.f[value].defining_op().map(|_| Test::Flag(Flag::Value(value)))
    }

    /// Finds the assignments that the tests depend on.
    pub fn follow(&mut self) {
        let f = self.f;
        let mut opaque = Vec::new();
        while let Some((value, is_merged)) = self.pending.pop() {
            let (flag, source) = (Flag::Value(value), f[value].defining_op());
            let instruction = source.and_then(|op| self.module.instruction(f, op).ok());
            if let Some((op, Instruction::Phi { ty, incoming, .. })) =
                source.zip(instruction.as_ref())
            {
                for (operand, from) in incoming {
                    let test = self.source(operand, *ty != Type::BOOL);
                    self.of_edges.push((*from, f[op].block(), (flag, test)));
                }
                continue;
            }

            let test = instruction.and_then(|instruction| self.definition(&instruction));
            self.of_ops.extend(source.map(|op| (op, (flag, test))));
            if test.is_none() {
                self.has_hidden |= is_merged;
                opaque.push(value);
            }
        }

        let decides = |op: &Op| {
            !op.is(Props::CALL)
                && (op.is(Props::TERMINATOR)
                    || op.results().iter().any(|it| self.seen.contains(it)))
        };
        let decides_twice = |&value: &ValueId| {
            f.real_uses(value).filter(|used| decides(&f[used.op])).nth(1).is_some()
        };
        self.has_hidden |= opaque.iter().any(decides_twice);
    }

    fn definition(&mut self, instruction: &Instruction) -> Option<Test> {
        let (value, other, is_negated) = match instruction {
            Instruction::Load { pointer, ty, .. } => {
                let slot = pointer.local().filter(|&slot| self.is_flag(slot, ty))?;
                return Some(Test::Flag(Flag::Value(slot)));
            }
            Instruction::Cast { op: CastOp::ZExt, value, .. } => return self.test(value),
            // So Clang reads a `bool`.
            Instruction::Cast { op: CastOp::Trunc, value, to: Type::BOOL, .. }
                if value.ty == Type::Int(8) =>
            {
                (value, 0, true)
            }
            Instruction::Binary { op: BinaryOp::Xor, left, right, .. } if left.ty == Type::BOOL => {
                (left, right.unsigned()?, true)
            }
            Instruction::IntCompare {
                predicate: it @ (IntPredicate::Eq | IntPredicate::Ne),
                left,
                right,
                ..
            } => (left, right.unsigned()?, *it == IntPredicate::Ne),
            _ if self.is_coroutine => {
                return self.answer(instruction.call()?.name()?).map(Test::Constant);
            }
            _ => return None,
        };
        Some(match self.test(value)? {
            Test::Constant(value) => Test::Constant(((value == other.into()) != is_negated).into()),
            test => Test::Equality { flag: test.flag()?, other: other.into(), is_negated },
        })
    }

    /// A coroutine saves the destination of a jump while it runs a cleanup, and stores it back.
    fn is_flag(&mut self, slot: ValueId, ty: &Type) -> bool {
        if let Some(&known) = self.slots.get(&slot) {
            return known;
        }
        let f = self.f;
        let is_own = |value: ValueId| {
            f[value]
                .defining_op()
                .is_some_and(|op| f[op].props == Props::READS && f[op].operands() == [slot])
        };
        let stored = |op| match self.module.instruction(f, op) {
            Ok(Instruction::Store { value, .. })
                if value.ty == *ty && value.local().is_none_or(is_own) =>
            {
                Some((op, value))
            }
            _ => None,
        };
        let stores =
            f.real_uses(slot).map(|used| used.op).filter(|&op| f[op].props == Props::WRITES);
        let stores: Option<Vec<_>> =
            is_private(f, slot).then(|| stores.map(stored).collect()).flatten();
        self.slots.insert(slot, stores.is_some());
        let Some(stores) = stores else { return false };

        for (op, value) in stores {
            let test = self.test(&value);
            self.of_ops.insert(op, (Flag::Value(slot), test));
        }
        // Clang's own are an `i1` or an `i32`, and no debugger is told of them.
        if !matches!(ty, Type::Int(1 | 32)) || f.real_uses(slot).count() < f[slot].uses().len() {
            self.user_flags.insert(Flag::Value(slot));
        }
        true
    }

    /// What `function` always returns. Whether a coroutine still owes its result hangs on `await_ready`.
    /// After a suspension, unwinding skips cleanups that are run when the frame is destroyed, so the
    /// coroutine is taken to be in its first run.
    fn answer(&self, function: &str) -> Option<i128> {
        match function {
            "llvm.coro.is_in_ramp" => return Some(1),
            "llvm.coro.end" => return Some(0),
            _ => {}
        }
        let callee = self.module.body(function)?;
        let last = callee.terminator(callee[callee.body()].entry()?)?;
        match self.module.instruction(&callee, last) {
            Ok(Instruction::Return { value }) => value?.unsigned().map(i128::from),
            _ => None,
        }
    }
}
