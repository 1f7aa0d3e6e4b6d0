//! Operations on one lane. This file says what poison does to them, [`undef`] what `undef` does, and
//! [`integer`] and [`float`] what they compute from fixed operands.

mod float;
mod format;
mod integer;
mod undef;

use num_bigint::BigInt;
use smallvec::SmallVec;

use super::shape::Scalar;
use super::value::{Value, mistyped};
use super::world::Context;
use crate::dialect::llvm::view::{
    BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Intrinsic,
};
use crate::exec::{Result, UNDEFINED, stop};
pub use format::{class, convert, parse, spell_wide, to_f64};
pub use undef::{Recipe, Survey};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operation {
    pub opcode: Opcode,
    pub flags: Flags,
    /// The type of the first operand, or of the arms of a `select`.
    pub from: Scalar,
    pub to: Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opcode {
    Binary(BinaryOp),
    Negate,
    IntCompare(IntPredicate),
    FloatCompare(FloatPredicate),
    Cast(CastOp),
    Select,
    /// Gives its operand, as far as its flags allow: a PHI.
    Copy,
    /// Adds an index of this width, times a stride, to a pointer.
    Offset {
        index_width: u32,
    },
    Intrinsic(Intrinsic),
    /// The second member of the pair that an intrinsic returns.
    Second(Intrinsic),
    /// `ldexp` or `powi`, with the width of the exponent.
    Scale(Intrinsic, u32),
}

impl Operation {
    /// One whose operands and result have the same type.
    pub fn plain(opcode: Opcode, ty: Scalar) -> Operation {
        Operation { opcode, flags: Flags::empty(), from: ty, to: ty }
    }

    /// Applies it to scalars, or to each lane of vectors.
    pub fn apply(&self, operands: &[Value], cx: &mut Context<'_>) -> Result<Value> {
        let vector = operands.iter().find(|operand| matches!(operand, Value::Aggregate(_)));
        let Some(length) = vector.map(|vector| vector.lanes().len()) else {
            return self.on_lane(operands, cx);
        };

        cx.steps += length as u64;
        let mut lanes = Vec::with_capacity(length);
        let mut scalars = SmallVec::<[Value; 3]>::new();
        for index in 0..length {
            scalars.clear();
            for operand in operands {
                scalars.push(operand.lane(index)?.clone());
            }
            lanes.push(self.on_lane(&scalars, cx)?);
        }
        Ok(Value::Aggregate(lanes.into()))
    }

    /// What most steps of most programs are: a small, fixed result of such operands. Otherwise none.
    #[inline(always)]
    pub fn quickly<'v>(
        &self,
        operands: &mut impl Iterator<Item = &'v Value>,
        cx: &Context<'_>,
    ) -> Option<Value> {
        let &Value::Bits(a) = operands.next()? else { return None };
        let (Scalar::Int(from @ ..=64), Scalar::Int(to @ ..=64)) = (self.from, self.to) else {
            return None;
        };
        let result = match self.opcode {
            Opcode::Binary(op) => {
                integer::binary(op, self.flags, from, a.into(), operands.next()?.word()?.into())
            }
            Opcode::IntCompare(predicate) => integer::compare(
                predicate,
                self.flags,
                from,
                a.into(),
                operands.next()?.word()?.into(),
            ),
            Opcode::Cast(op) => integer::cast(op, self.flags, from, to, i128::from(a)),
            Opcode::Select => return operands.nth(usize::from(a == 0)).cloned(),
            _ => return None,
        };
        integer::finish(result, to, cx).ok()
    }

    fn on_lane(&self, operands: &[Value], cx: &mut Context<'_>) -> Result<Value> {
        if let (Opcode::Select, [condition, if_true, if_false]) = (self.opcode, operands) {
            let copy = Operation { opcode: Opcode::Copy, ..*self };
            return match condition {
                Value::Bits(0) => copy.on_lane(std::slice::from_ref(if_false), cx),
                Value::Bits(_) => copy.on_lane(std::slice::from_ref(if_true), cx),
                Value::Poison(_) => Ok(condition.clone()),
                _ => undef::apply(self, operands, cx),
            };
        }
        if let (Opcode::Copy, [value], true) = (self.opcode, operands, self.flags.is_empty()) {
            return Ok(value.clone());
        }

        if operands.iter().all(Value::is_fixed) {
            self.on_fixed(operands, cx)
        } else if let Some(poison) = operands.iter().find(|it| matches!(it, Value::Poison(_))) {
            self.divide_poison(operands, cx).map(|()| poison.clone())
        } else {
            undef::apply(self, operands, cx)
        }
    }

    /// A division is undefined if any value in the place of poison would make it so.
    fn divide_poison(&self, operands: &[Value], cx: &mut Context<'_>) -> Result<()> {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        let (Opcode::Binary(UDiv | SDiv | URem | SRem), [_, divisor]) = (self.opcode, operands)
        else {
            return Ok(());
        };
        if let Value::Poison(origin) = divisor {
            cx.culprit = Some(*origin);
            return Err(stop(UNDEFINED, "this divides by poison"));
        }

        let width = self.from.width();
        let least = Value::number(num_bigint::BigUint::from(1_u8) << (width - 1), width);
        self.on_lane(&[least, divisor.clone()], cx).map(drop)
    }

    fn on_fixed(&self, operands: &[Value], cx: &mut Context<'_>) -> Result<Value> {
        let word = |index: usize| operands.get(index).and_then(Value::word).ok_or_else(mistyped);
        let widest = self.from.width().max(self.to.width());
        match (self.opcode, self.from, self.to) {
            (_, Scalar::Float(_), _) | (_, _, Scalar::Float(_)) => float::apply(self, operands, cx),
            (Opcode::Offset { index_width }, _, Scalar::Pointer(width)) => {
                let index = super::value::signed(word(1)?, index_width.min(64));
                let address = word(0)?.wrapping_add(word(2)?.wrapping_mul(index as u64));
                Ok(operands[0].with_address(address & super::value::low_ones(width)))
            }
            (Opcode::Intrinsic(Intrinsic::Ptrmask), ..) => {
                Ok(operands[0].with_address(word(0)? & word(1)?))
            }
            (Opcode::Cast(CastOp::AddrSpaceCast), _, to) => {
                cx.approximate("`addrspacecast` is up to the target");
                Ok(operands[0].with_address(word(0)? & super::value::low_ones(to.width())))
            }
            _ if widest <= 64 && !integer::is_fixed_point(self.opcode) => {
                integer::apply::<i128>(self, operands, cx)
            }
            _ => {
                cx.steps += 8 + u64::from(widest / 64).pow(2) / 8;
                integer::apply::<BigInt>(self, operands, cx)
            }
        }
    }
}
