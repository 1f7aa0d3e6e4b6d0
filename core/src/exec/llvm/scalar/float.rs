//! Floating point, in the default environment, with LLVM's rules for fast-math flags and for the bits of
//! a NaN.

use std::cmp::Ordering;

use num_bigint::BigInt;
use rustc_apfloat::{Float, Round};
use smallvec::SmallVec;

use super::format::{self, class, with_format};
use super::integer::{Number, saturate};
use super::{Opcode, Operation};
use crate::dialect::llvm::view::{BinaryOp, CastOp, Flags, FloatType, Intrinsic};
use crate::exec::llvm::shape::Scalar;
use crate::exec::llvm::value::{Cause, Value, mistyped, signed};
use crate::exec::llvm::world::Context;
use crate::exec::{Result, unsupported};

const REWRITING: Flags = Flags::ARCP.union(Flags::CONTRACT).union(Flags::AFN).union(Flags::REASSOC);

pub fn apply(operation: &Operation, operands: &[Value], cx: &mut Context<'_>) -> Result<Value> {
    let Operation { opcode, flags, from, to } = *operation;
    if [from, to].contains(&Scalar::Float(FloatType::DoubleDouble)) {
        return Err(unsupported("arithmetic in `ppc_fp128`"));
    }
    if flags.intersects(REWRITING) {
        cx.approximate("fast-math flags allow other results");
    }
    let Scalar::Float(ty) = from else { return from_integer(operation, operands, cx) };

    // The operands that are floats come first.
    let count = match opcode {
        Opcode::Scale(..) | Opcode::Intrinsic(Intrinsic::IsFpclass) => 1,
        _ => operands.len(),
    };
    let mut bits = [0; 3];
    for (index, (bits, operand)) in bits.iter_mut().zip(operands).enumerate() {
        *bits = operand.low()?;
        if index < count {
            match under_flags(*bits, ty, flags, cx) {
                Ok(allowed) => *bits = allowed,
                Err(cause) => return Ok(cx.poison(cause)),
            }
        }
    }
    let Scalar::Float(result_type) = to else { return to_integer(operation, ty, bits, cx) };

    let sign = 1 << (ty.bits() - 1);
    let result = match opcode {
        Opcode::Copy => bits[0],
        Opcode::Negate => bits[0] ^ sign,
        Opcode::Intrinsic(Intrinsic::Fabs) => bits[0] & !sign,
        Opcode::Intrinsic(Intrinsic::Copysign) => bits[0] & !sign | bits[1] & sign,
        _ => match arithmetic(opcode, ty, result_type, bits, cx)? {
            result if is_nan(result, result_type) => {
                nan(&bits[..count.min(3)], ty, result_type, cx)
            }
            result => result,
        },
    };
    Ok(under_flags(result, result_type, flags, cx)
        .map_or_else(|why| cx.poison(why), |it| value(it, to)))
}

fn value(bits: u128, ty: Scalar) -> Value {
    if ty.width() <= 64 { Value::Bits(bits as u64) } else { Value::number(bits.into(), ty.width()) }
}

fn is_nan(bits: u128, ty: FloatType) -> bool {
    match ty {
        FloatType::Float => f32::from_bits(bits as u32).is_nan(),
        FloatType::Double => f64::from_bits(bits as u64).is_nan(),
        _ => class::of(bits, ty) & class::NAN != 0,
    }
}

/// What `nnan`, `ninf` and `nsz` make of an operand or a result.
fn under_flags(
    bits: u128,
    ty: FloatType,
    flags: Flags,
    cx: &mut Context<'_>,
) -> std::result::Result<u128, Cause> {
    let is = |flag, classes| flags.contains(flag) && class::of(bits, ty) & classes != 0;
    if is(Flags::NNAN, class::NAN) {
        Err(Cause::NaN)
    } else if is(Flags::NINF, class::INFINITE) {
        Err(Cause::Infinity)
    } else if is(Flags::NSZ, class::ZERO) {
        Ok(bits ^ u128::from(cx.choose(1)) << (ty.bits() - 1))
    } else {
        Ok(bits)
    }
}

/// A NaN has either sign, and either no payload or that of an operand, quieted or not. Choice zero is
/// what x86 gives.
fn nan(operands: &[u128], from: FloatType, to: FloatType, cx: &mut Context<'_>) -> u128 {
    let [from_fraction, fraction] = [from, to].map(|ty| with_format!(ty, F => F::PRECISION - 1));
    let (quiet, sign) = (1 << (fraction - 1), 1 << (to.bits() - 1));
    let infinity = with_format!(to, F => F::INFINITY.to_bits());

    let mut options = SmallVec::<[u128; 8]>::new();
    for &operand in operands.iter().filter(|&&operand| is_nan(operand, from)) {
        let payload = operand << (128 - from_fraction) >> (128 - fraction);
        let signed = if operand >> (from.bits() - 1) == 0 { infinity } else { infinity | sign };
        options.push(signed | payload | quiet);
        if payload != 0 {
            options.push(signed | payload);
        }
    }
    options.push(sign | infinity | quiet);
    options.dedup_by_key(|option| *option & !sign);

    let choice = cx.choose(1 + options.len().next_power_of_two().ilog2()) as usize;
    options[choice / 2 % options.len()] ^ if choice % 2 == 1 { sign } else { 0 }
}

/// The result, or any NaN.
fn arithmetic(
    opcode: Opcode,
    ty: FloatType,
    to: FloatType,
    bits: [u128; 3],
    cx: &mut Context<'_>,
) -> Result<u128> {
    let [a, b, c] = bits;
    Ok(match opcode {
        Opcode::Cast(_) => format::convert(a, ty, to),
        Opcode::Binary(op) => binary(op, ty, a, b)?,
        Opcode::Intrinsic(Intrinsic::Fmuladd) if cx.choose(1) == 0 => {
            binary(BinaryOp::FAdd, ty, binary(BinaryOp::FMul, ty, a, b)?, c)?
        }
        Opcode::Intrinsic(Intrinsic::Sqrt) => square_root(a, ty),
        Opcode::Scale(Intrinsic::Ldexp, width) => {
            let exponent = signed(b as u64, width.min(64)).clamp(-100_000, 100_000) as i32;
            with_format!(ty, F => F::from_bits(a).scalbn(exponent).to_bits())
        }
        _ => match with_format!(ty, F => exact(opcode, bits.map(F::from_bits), cx).map(F::to_bits))
        {
            Some(result) => result,
            None => transcendental(opcode, ty, a, b, cx)?,
        },
    })
}

fn binary(op: BinaryOp, ty: FloatType, a: u128, b: u128) -> Result<u128> {
    macro_rules! compute {
        ($a:expr, $b:expr, $finish:expr) => {
            match op {
                BinaryOp::FAdd => $finish($a + $b),
                BinaryOp::FSub => $finish($a - $b),
                BinaryOp::FMul => $finish($a * $b),
                BinaryOp::FDiv => $finish($a / $b),
                BinaryOp::FRem => $finish($a % $b),
                _ => return Err(mistyped()),
            }
        };
    }
    Ok(match ty {
        FloatType::Float => {
            compute!(f32::from_bits(a as u32), f32::from_bits(b as u32), f32::to_bits).into()
        }
        FloatType::Double => {
            compute!(f64::from_bits(a as u64), f64::from_bits(b as u64), f64::to_bits).into()
        }
        _ => with_format!(ty, F => {
            compute!(F::from_bits(a), F::from_bits(b), std::convert::identity).value.to_bits()
        }),
    })
}

fn square_root(bits: u128, ty: FloatType) -> u128 {
    // A double has over twice the digits of a narrower format, so rounding twice does no harm.
    const POSITIVE: u16 = 0x180;
    if ty.bits() <= 64 {
        return format::from_f64(format::to_f64(bits, ty).sqrt(), ty);
    }
    match class::of(bits, ty) {
        class if class & POSITIVE != 0 => {
            let (integer, exponent) = format::exact(bits, ty);
            let shift = 160 + (exponent & 1);
            let square = integer << shift;
            let root = square.sqrt();
            let is_inexact = &root * &root != square;
            format::nearest(
                &(root | BigInt::from(u8::from(is_inexact))),
                (exponent - shift) / 2,
                ty,
            )
        }
        class if class & (class::ZERO | 0x200) != 0 => bits,
        _ => format::from_f64(f64::NAN, ty),
    }
}

/// The intrinsics whose result IEEE 754 prescribes.
fn exact<F: Float>(opcode: Opcode, [a, b, c]: [F; 3], cx: &mut Context<'_>) -> Option<F> {
    use Intrinsic::*;
    let whole = |round| a.round_to_integral(round).value;
    Some(match opcode {
        Opcode::Intrinsic(Fma | Fmuladd) => a.mul_add(b, c).value,
        Opcode::Intrinsic(Floor) => whole(self::Round::TowardNegative),
        Opcode::Intrinsic(Ceil) => whole(self::Round::TowardPositive),
        Opcode::Intrinsic(Trunc) | Opcode::Second(Modf) => whole(self::Round::TowardZero),
        Opcode::Intrinsic(Round) => whole(self::Round::NearestTiesToAway),
        Opcode::Intrinsic(Rint | Nearbyint | Roundeven) => whole(self::Round::NearestTiesToEven),
        Opcode::Intrinsic(Modf) if a.is_infinite() => F::ZERO.copy_sign(a),
        Opcode::Intrinsic(Modf) => (a - whole(self::Round::TowardZero)).value.copy_sign(a),
        Opcode::Intrinsic(Frexp) => a.frexp(&mut 0),
        Opcode::Intrinsic(Canonicalize) => a,

        Opcode::Intrinsic(Minimum) => a.minimum(b),
        Opcode::Intrinsic(Maximum) => a.maximum(b),
        // Versions of LLVM differ on signaling NaNs and on zeros, so all their answers are allowed.
        Opcode::Intrinsic(which @ (Minnum | Maxnum | Minimumnum | Maximumnum)) => {
            let is_loose = matches!(which, Minnum | Maxnum);
            let are_zeros = a.is_zero() && b.is_zero() && a.is_negative() != b.is_negative();
            if is_loose && (a.is_signaling() || b.is_signaling()) && cx.choose(1) == 1 {
                F::NAN
            } else if a.is_nan() || b.is_nan() {
                if a.is_nan() { b } else { a }
            } else if matches!(which, Minnum | Minimumnum)
                != (is_loose && are_zeros && cx.choose(1) == 1)
            {
                a.minimum(b)
            } else {
                a.maximum(b)
            }
        }
        _ => return None,
    })
}

fn transcendental(
    opcode: Opcode,
    ty: FloatType,
    a: u128,
    b: u128,
    cx: &mut Context<'_>,
) -> Result<u128> {
    use Intrinsic::*;
    let (x, y) = (format::to_f64(a, ty), format::to_f64(b, ty));
    let result = match opcode {
        _ if ty.bits() > 64 => return Err(unsupported(&format!("this function on `{ty}`"))),
        Opcode::Intrinsic(Sin | Sincos) => x.sin(),
        Opcode::Intrinsic(Cos) | Opcode::Second(Sincos) => x.cos(),
        Opcode::Intrinsic(Tan) => x.tan(),
        Opcode::Intrinsic(Asin) => x.asin(),
        Opcode::Intrinsic(Acos) => x.acos(),
        Opcode::Intrinsic(Atan) => x.atan(),
        Opcode::Intrinsic(Atan2) => x.atan2(y),
        Opcode::Intrinsic(Sinh) => x.sinh(),
        Opcode::Intrinsic(Cosh) => x.cosh(),
        Opcode::Intrinsic(Tanh) => x.tanh(),
        Opcode::Intrinsic(Pow) => x.powf(y),
        Opcode::Scale(Powi, width) => x.powi(signed(b as u64, width.min(32)) as i32),
        Opcode::Intrinsic(Exp) => x.exp(),
        Opcode::Intrinsic(Exp2) => x.exp2(),
        Opcode::Intrinsic(Exp10) => 10_f64.powf(x),
        Opcode::Intrinsic(Log) => x.ln(),
        Opcode::Intrinsic(Log2) => x.log2(),
        Opcode::Intrinsic(Log10) => x.log10(),
        _ => return Err(unsupported("this operation on floats")),
    };
    cx.approximate("libraries of mathematics differ in their last digits");
    Ok(format::from_f64(result, ty))
}

fn from_integer(operation: &Operation, operands: &[Value], cx: &Context<'_>) -> Result<Value> {
    let Operation { opcode, flags, from, to } = *operation;
    let (Scalar::Float(ty), Some(integer)) = (to, operands.first().and_then(BigInt::read)) else {
        return Err(mistyped());
    };
    let as_signed = integer.signed(from.width());
    if flags.contains(Flags::NNEG) && as_signed != integer {
        return Ok(cx.poison(Cause::Negative));
    }
    let integer = if opcode == Opcode::Cast(CastOp::SiToFp) { as_signed } else { integer };
    Ok(value(format::nearest(&integer, 0, ty), to))
}

fn order(a: u128, b: u128, ty: FloatType) -> Option<Ordering> {
    match ty {
        FloatType::Float | FloatType::Double => {
            format::to_f64(a, ty).partial_cmp(&format::to_f64(b, ty))
        }
        _ => with_format!(ty, F => F::from_bits(a).partial_cmp(&F::from_bits(b))),
    }
}

fn to_integer(
    operation: &Operation,
    ty: FloatType,
    [a, b, _]: [u128; 3],
    cx: &mut Context<'_>,
) -> Result<Value> {
    use Intrinsic::*;
    let (opcode, width) = (operation.opcode, operation.to.width());
    let (round, is_signed) = match opcode {
        Opcode::FloatCompare(predicate) => {
            let bit = match order(a, b, ty) {
                Some(Ordering::Equal) => 0,
                Some(Ordering::Greater) => 1,
                Some(Ordering::Less) => 2,
                None => 3,
            };
            return Ok(Value::Bits(predicate as u64 >> bit & 1));
        }
        Opcode::Intrinsic(IsFpclass) => return Ok(Value::bool(class::of(a, ty) & b as u16 != 0)),
        Opcode::Second(Frexp) if class::of(a, ty) & (class::NAN | class::INFINITE) != 0 => {
            return Ok(Value::number(cx.choose_number(width), width));
        }
        Opcode::Second(Frexp) => {
            let mut exponent = 0;
            with_format!(ty, F => _ = F::from_bits(a).frexp(&mut exponent));
            return Ok(BigInt::from(exponent).into_value(width));
        }
        Opcode::Cast(CastOp::FpToSi) | Opcode::Intrinsic(FptosiSat) => {
            (self::Round::TowardZero, true)
        }
        Opcode::Cast(CastOp::FpToUi) | Opcode::Intrinsic(FptouiSat) => {
            (self::Round::TowardZero, false)
        }
        Opcode::Intrinsic(Lround | Llround) => (self::Round::NearestTiesToAway, true),
        Opcode::Intrinsic(Lrint | Llrint) => (self::Round::NearestTiesToEven, true),
        _ => return Err(unsupported("this operation on floats")),
    };

    let whole = format::to_quad(a, ty).round_to_integral(round).value;
    let integer = if whole.is_finite() {
        let (integer, exponent) = format::exact(whole.to_bits(), FloatType::Quad);
        if exponent < 0 { integer >> -exponent } else { integer << exponent }
    } else {
        BigInt::from(if whole.is_negative() { -2 } else { 2 }) << width
    };
    let saturated = saturate(integer.clone(), width, is_signed);

    Ok(match opcode {
        Opcode::Intrinsic(FptosiSat | FptouiSat) if whole.is_nan() => operation.to.zero(),
        Opcode::Intrinsic(FptosiSat | FptouiSat) => saturated.into_value(width),
        _ if saturated == integer => integer.into_value(width),
        Opcode::Cast(_) => cx.poison(Cause::TooLarge),
        _ => Value::number(cx.choose_number(width), width),
    })
}
