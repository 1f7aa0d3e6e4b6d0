//! Arithmetic on integers, and the cases that it leaves undefined.

use super::types::{Shape, Type};
use crate::dialect::cir::decode::{Arithmetic, Operator, Overflow};
use crate::exec::{Result, UNDEFINED, stop};

/// The result, and whether it overflowed. An operator with one operand ignores `right`.
pub fn compute(arithmetic: Arithmetic, ty: Type, left: u64, right: u64) -> Result<(u64, bool)> {
    let Arithmetic { operator, overflow } = arithmetic;
    let (a, b) = (ty.number(left), ty.number(right));
    let exact = match operator {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mul => multiply(a, b),
        Operator::Div => quotient(a, b, ty)?,
        Operator::Rem => a - quotient(a, b, ty)? * b,
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
        Operator::Left => a << shift_count(right, ty)?,
        Operator::Right => a >> shift_count(right, ty)?,
        Operator::Max => a.max(b),
        Operator::Min => a.min(b),
        Operator::Inc if ty.shape == Shape::Bool => 1,
        Operator::Inc => a + 1,
        Operator::Dec => a - 1,
        Operator::Minus => -a,
        Operator::Not => ty.number(ty.wrap(!left)),
    };

    let bits = ty.wrap(exact as u64);
    if ty.number(bits) == exact {
        return Ok((bits, false));
    }
    match (overflow, ty.shape == Shape::Signed) {
        (Overflow::Saturates, is_signed) => {
            let greatest = u64::MAX >> (64 - 8 * ty.size + u64::from(is_signed));
            Ok((ty.wrap(if exact < 0 { !greatest } else { greatest }), true))
        }
        (Overflow::Wraps, _)
        | (Overflow::UndefinedIfSigned, false)
        | (Overflow::UndefinedIfUnsigned, true) => Ok((bits, true)),
        _ => Err(stop(UNDEFINED, format!("this overflows: {}", no_room(exact, ty)))),
    }
}

/// Only two large unsigned numbers overflow even this. Their product keeps its low bits and its sign.
fn multiply(a: i128, b: i128) -> i128 {
    a.checked_mul(b).unwrap_or_else(|| a.wrapping_mul(b) & i128::MAX | 1 << 126)
}

fn quotient(a: i128, b: i128, ty: Type) -> Result<i128> {
    let exact = a.checked_div(b).ok_or_else(|| stop(UNDEFINED, "this divides by zero"))?;
    if ty.number(ty.wrap(exact as u64)) != exact {
        return Err(stop(
            UNDEFINED,
            format!("this divides {a} by {b}, and {}", no_room(exact, ty)),
        ));
    }
    Ok(exact)
}

fn shift_count(count: u64, ty: Type) -> Result<u64> {
    let width = 8 * ty.size;
    if count >= width {
        let count = count as i64;
        let most = width - 1;
        let message = format!("this shifts by {count}, and only 0 to {most} are defined");
        return Err(stop(UNDEFINED, message));
    }
    Ok(count)
}

fn no_room(exact: i128, ty: Type) -> String {
    let sign = if ty.shape == Shape::Signed { "a signed" } else { "an unsigned" };
    format!("{exact} does not fit {sign} integer of {} bits", 8 * ty.size)
}
