//! Integer arithmetic. Each operation computes the true result in a type with room to spare, and then asks
//! whether that fits: in `i128` for widths up to 64, and in `BigInt` beyond.

use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr};

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::{Opcode, Operation};
use crate::dialect::llvm::view::{BinaryOp, CastOp, Flags, IntPredicate, Intrinsic};
use crate::exec::llvm::value::{Cause, Value, low_ones, mistyped, ones};
use crate::exec::llvm::world::Context;
use crate::exec::{Result, UNDEFINED, stop, unsupported};

pub trait Number:
    Clone
    + Ord
    + Signed
    + ToPrimitive
    + From<u32>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// The bits of a fixed value, read as unsigned.
    fn read(value: &Value) -> Option<Self>;
    /// Wrapped to `width` bits.
    fn into_value(self, width: u32) -> Value;
    /// Its lowest `width` bits, read as signed.
    fn signed(&self, width: u32) -> Self;
    /// It may wrap, if the result then fits no type that this serves.
    fn times(self, other: Self) -> Self;
    /// Of a number that is not negative.
    fn length(&self) -> u32;
    fn count_ones(&self) -> u32;
    /// Reverses the order of the groups of `group` bits.
    fn reversed(&self, width: u32, group: u32) -> Self;
}

impl Number for i128 {
    fn read(value: &Value) -> Option<i128> {
        value.word().map(i128::from)
    }

    #[inline]
    fn into_value(self, width: u32) -> Value {
        Value::Bits(self as u64 & low_ones(width))
    }

    #[inline]
    fn signed(&self, width: u32) -> i128 {
        crate::exec::llvm::value::signed(*self as u64, width).into()
    }

    #[inline]
    fn times(self, other: i128) -> i128 {
        self.wrapping_mul(other)
    }

    fn length(&self) -> u32 {
        128 - self.leading_zeros()
    }

    fn count_ones(&self) -> u32 {
        i128::count_ones(*self)
    }

    fn reversed(&self, width: u32, group: u32) -> i128 {
        let word = *self as u64;
        ((if group == 8 { word.swap_bytes() } else { word.reverse_bits() }) >> (64 - width)).into()
    }
}

impl Number for BigInt {
    fn read(value: &Value) -> Option<BigInt> {
        value.to_number().map(BigInt::from)
    }

    fn into_value(self, width: u32) -> Value {
        Value::number((self & BigInt::from(ones(width))).into_parts().1, width)
    }

    fn signed(&self, width: u32) -> BigInt {
        let low = self & BigInt::from(ones(width));
        if low.bit((width - 1).into()) { low - (BigInt::from(1) << width) } else { low }
    }

    fn times(self, other: BigInt) -> BigInt {
        self * other
    }

    fn length(&self) -> u32 {
        self.bits() as u32
    }

    fn count_ones(&self) -> u32 {
        self.magnitude().count_ones() as u32
    }

    fn reversed(&self, width: u32, group: u32) -> BigInt {
        let mut bytes = self.magnitude().to_bytes_le();
        bytes.resize(width.div_ceil(8) as usize, 0);
        if group == 1 {
            bytes.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        }
        BigInt::from_bytes_be(num_bigint::Sign::Plus, &bytes) >> (width.next_multiple_of(8) - width)
    }
}

/// Why there is no number.
pub enum Failure {
    Poison(Cause),
    Undefined(&'static str),
    Unsupported,
}

type Computed<N> = std::result::Result<N, Failure>;

#[inline]
pub fn finish<N: Number>(result: Computed<N>, width: u32, cx: &Context<'_>) -> Result<Value> {
    match result {
        Ok(number) => Ok(number.into_value(width)),
        Err(Failure::Poison(cause)) => Ok(cx.poison(cause)),
        Err(Failure::Undefined(why)) => Err(stop(UNDEFINED, why)),
        Err(Failure::Unsupported) => Err(unsupported("this operation on integers")),
    }
}

pub fn apply<N: Number>(
    operation: &Operation,
    operands: &[Value],
    cx: &mut Context<'_>,
) -> Result<Value> {
    let Operation { opcode, flags, from, to } = *operation;
    let read = |index| operands.get(index).map_or(Some(N::zero()), N::read).ok_or_else(mistyped);
    let (a, b, width) = (read(0)?, read(1)?, from.width());

    let result = match opcode {
        Opcode::Binary(op) => binary(op, flags, width, a, b),
        Opcode::IntCompare(predicate) => compare(predicate, flags, width, a, b),
        Opcode::Cast(op) => cast(op, flags, width, to.width(), a),
        Opcode::Intrinsic(which) if is_fixed_point(opcode) => {
            fixed_point(which, width, [a, b, read(2)?], cx)
        }
        Opcode::Intrinsic(which) => intrinsic(which, width, [a, b, read(2)?]),
        Opcode::Second(which) => {
            checked(which, width, a, b).map(|(_, fits)| u32::from(!fits).into())
        }
        _ => Err(Failure::Unsupported),
    };
    finish(result, to.width(), cx)
}

#[inline]
fn fits_unsigned<N: Number>(number: &N, width: u32) -> bool {
    (number.clone() >> width).is_zero()
}

#[inline]
fn fits_signed<N: Number>(number: &N, width: u32) -> bool {
    number.signed(width) == *number
}

#[inline]
fn poison_if(is_poison: bool, cause: Cause) -> Computed<()> {
    if is_poison { Err(Failure::Poison(cause)) } else { Ok(()) }
}

#[inline]
fn shift_amount<N: Number>(amount: &N, width: u32) -> Computed<u32> {
    amount.to_u32().filter(|&amount| amount < width).ok_or(Failure::Poison(Cause::Shift))
}

#[inline]
pub fn binary<N: Number>(op: BinaryOp, flags: Flags, width: u32, a: N, b: N) -> Computed<N> {
    let wrapping = |a: N, b: N, compute: fn(N, N) -> N| {
        if flags.contains(Flags::NSW) {
            let exact = compute(a.signed(width), b.signed(width));
            poison_if(!fits_signed(&exact, width), Cause::SignedWrap)?;
        }
        let exact = compute(a, b);
        let wraps = flags.contains(Flags::NUW) && !fits_unsigned(&exact, width);
        poison_if(wraps, Cause::UnsignedWrap).map(|()| exact)
    };

    match op {
        BinaryOp::Add => wrapping(a, b, |a, b| a + b),
        BinaryOp::Sub => wrapping(a, b, |a, b| a - b),
        BinaryOp::Mul => wrapping(a, b, N::times),
        BinaryOp::Shl => {
            shift_amount(&b, width)?;
            wrapping(a, b, |a, b| a << b.to_u32().unwrap_or(0))
        }
        BinaryOp::LShr | BinaryOp::AShr => {
            let amount = shift_amount(&b, width)?;
            let a = if op == BinaryOp::AShr { a.signed(width) } else { a };
            let result = a.clone() >> amount;
            let is_inexact = flags.contains(Flags::EXACT) && result.clone() << amount != a;
            poison_if(is_inexact, Cause::Inexact).map(|()| result)
        }
        BinaryOp::UDiv | BinaryOp::URem => divide(op == BinaryOp::URem, flags, a, b),
        BinaryOp::SDiv | BinaryOp::SRem => {
            let (a, b) = (a.signed(width), b.signed(width));
            if b == -N::one() && !fits_signed(&-a.clone(), width) {
                return Err(Failure::Undefined("this divides the least number by -1"));
            }
            divide(op == BinaryOp::SRem, flags, a, b)
        }
        BinaryOp::And => Ok(a & b),
        BinaryOp::Or => {
            let overlaps = flags.contains(Flags::DISJOINT) && !(a.clone() & b.clone()).is_zero();
            poison_if(overlaps, Cause::Overlap).map(|()| a | b)
        }
        BinaryOp::Xor => Ok(a ^ b),
        _ => Err(Failure::Unsupported),
    }
}

fn divide<N: Number>(wants_remainder: bool, flags: Flags, a: N, b: N) -> Computed<N> {
    if b.is_zero() {
        return Err(Failure::Undefined("this divides by zero"));
    }
    if wants_remainder {
        return Ok(a % b);
    }
    let is_inexact = flags.contains(Flags::EXACT) && !(a.clone() % b.clone()).is_zero();
    poison_if(is_inexact, Cause::Inexact).map(|()| a / b)
}

#[inline]
pub fn compare<N: Number>(
    predicate: IntPredicate,
    flags: Flags,
    width: u32,
    a: N,
    b: N,
) -> Computed<N> {
    use IntPredicate::*;
    let (signed_a, signed_b) = (a.signed(width), b.signed(width));
    let signs_differ = signed_a.is_negative() != signed_b.is_negative();
    poison_if(flags.contains(Flags::SAMESIGN) && signs_differ, Cause::Signs)?;

    let holds = match predicate {
        Eq => a == b,
        Ne => a != b,
        Ugt => a > b,
        Uge => a >= b,
        Ult => a < b,
        Ule => a <= b,
        Sgt => signed_a > signed_b,
        Sge => signed_a >= signed_b,
        Slt => signed_a < signed_b,
        Sle => signed_a <= signed_b,
    };
    Ok(u32::from(holds).into())
}

#[inline]
pub fn cast<N: Number>(op: CastOp, flags: Flags, from: u32, to: u32, a: N) -> Computed<N> {
    let signed = a.signed(from);
    poison_if(flags.contains(Flags::NNEG) && signed.is_negative(), Cause::Negative)?;
    poison_if(flags.contains(Flags::NSW) && !fits_signed(&signed, to), Cause::SignedWrap)?;
    poison_if(flags.contains(Flags::NUW) && !fits_unsigned(&a, to), Cause::UnsignedWrap)?;
    Ok(if op == CastOp::SExt { signed } else { a })
}

/// The true result of a `with.overflow` intrinsic, and whether it fits.
fn checked<N: Number>(which: Intrinsic, width: u32, a: N, b: N) -> Computed<(N, bool)> {
    use Intrinsic::*;
    let is_signed = matches!(which, SaddWithOverflow | SsubWithOverflow | SmulWithOverflow);
    let (a, b) = if is_signed { (a.signed(width), b.signed(width)) } else { (a, b) };
    let exact = match which {
        SaddWithOverflow | UaddWithOverflow => a + b,
        SsubWithOverflow | UsubWithOverflow => a - b,
        SmulWithOverflow | UmulWithOverflow => a.times(b),
        _ => return Err(Failure::Unsupported),
    };
    let fits = if is_signed { fits_signed(&exact, width) } else { fits_unsigned(&exact, width) };
    Ok((exact, fits))
}

pub fn saturate<N: Number>(number: N, width: u32, is_signed: bool) -> N {
    let end = N::one() << (width - u32::from(is_signed));
    let least = if is_signed { -end.clone() } else { N::zero() };
    number.clamp(least, end - N::one())
}

fn intrinsic<N: Number>(which: Intrinsic, width: u32, [a, b, c]: [N; 3]) -> Computed<N> {
    use Intrinsic::*;
    let (signed_a, signed_b) = (a.signed(width), b.signed(width));
    Ok(match which {
        Abs => {
            let result = signed_a.abs();
            poison_if(!b.is_zero() && !fits_signed(&result, width), Cause::Excluded)?;
            result
        }
        Smax => signed_a.max(signed_b),
        Smin => signed_a.min(signed_b),
        Umax => a.max(b),
        Umin => a.min(b),
        Scmp => (signed_a - signed_b).signum(),
        Ucmp => (a - b).signum(),

        Bswap => a.reversed(width, 8),
        Bitreverse => a.reversed(width, 1),
        Ctpop => a.count_ones().into(),
        Ctlz | Cttz if a.is_zero() => {
            poison_if(!b.is_zero(), Cause::Excluded)?;
            width.into()
        }
        Ctlz => width.saturating_sub(a.length()).into(),
        Cttz => ((a.clone() & -a).length() - 1).into(),
        Fshl | Fshr => match (c % width.into()).to_u32().unwrap_or(0) {
            0 if which == Fshl => a,
            0 => b,
            amount if which == Fshl => a << amount | b >> (width - amount),
            amount => a << (width - amount) | b >> amount,
        },

        SaddSat => saturate(signed_a + signed_b, width, true),
        UaddSat => saturate(a + b, width, false),
        SsubSat => saturate(signed_a - signed_b, width, true),
        UsubSat => saturate(a - b, width, false),
        SshlSat => saturate(signed_a << shift_amount(&b, width)?, width, true),
        UshlSat => saturate(a << shift_amount(&b, width)?, width, false),
        _ => checked(which, width, a, b)?.0,
    })
}

/// These need the whole of a product, for which `i128` has no room.
pub fn is_fixed_point(opcode: Opcode) -> bool {
    use Intrinsic::{SmulFix, SmulFixSat, UmulFix, UmulFixSat};
    matches!(opcode, Opcode::Intrinsic(SmulFix | UmulFix | SmulFixSat | UmulFixSat))
}

fn fixed_point<N: Number>(
    which: Intrinsic,
    width: u32,
    [a, b, scale]: [N; 3],
    cx: &mut Context<'_>,
) -> Computed<N> {
    let is_signed = matches!(which, Intrinsic::SmulFix | Intrinsic::SmulFixSat);
    let scale = scale.to_u32().filter(|&scale| scale <= width).ok_or(Failure::Unsupported)?;
    let product = if is_signed { a.signed(width).times(b.signed(width)) } else { a.times(b) };

    let mut result = product.clone() >> scale;
    if result.clone() << scale != product && cx.choose(1) == 1 {
        result = result + N::one();
    }

    let saturated = saturate(result.clone(), width, is_signed);
    if saturated != result && matches!(which, Intrinsic::SmulFix | Intrinsic::UmulFix) {
        return Err(Failure::Undefined("this product does not fit its fixed-point type"));
    }
    Ok(saturated)
}
