//! The formats of floats, each held as its bits. `fp128` holds every number of the others exactly, so
//! conversions go through it.

use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, ToPrimitive};
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, FloatConvert};

use crate::dialect::llvm::view::FloatType;

/// The classes of `llvm.is.fpclass` and `nofpclass`.
pub mod class {
    use super::{Float, FloatType, with_format};

    pub const SIGNALING: u16 = 0x001;
    pub const NAN: u16 = 0x003;
    pub const INFINITE: u16 = 0x204;
    pub const ZERO: u16 = 0x060;

    pub fn of(bits: u128, ty: FloatType) -> u16 {
        with_format!(ty, F => {
            let float = F::from_bits(bits);
            let from_zero = match () {
                () if float.is_nan() => return if float.is_signaling() { SIGNALING } else { 2 },
                () if float.is_zero() => 0,
                () if float.is_denormal() => 1,
                () if float.is_infinite() => 3,
                () => 2,
            };
            if float.is_negative() { 0x20 >> from_zero } else { 0x40 << from_zero }
        })
    }
}

/// Evaluates `$body` with `$F` as the type that computes in a format. Of a `ppc_fp128`, that sees only
/// the larger of its two doubles.
macro_rules! with_format {
    ($ty:expr, $F:ident => $body:expr) => {{
        use rustc_apfloat::ieee;
        match $ty {
            FloatType::Half => with_format!(@ $F = ieee::Half, $body),
            FloatType::BFloat => with_format!(@ $F = ieee::BFloat, $body),
            FloatType::Float => with_format!(@ $F = ieee::Single, $body),
            FloatType::Double | FloatType::DoubleDouble => with_format!(@ $F = ieee::Double, $body),
            FloatType::X87 => with_format!(@ $F = ieee::X87DoubleExtended, $body),
            FloatType::Quad => with_format!(@ $F = ieee::Quad, $body),
        }
    }};
    (@ $F:ident = $format:ty, $body:expr) => {{
        type $F = $format;
        $body
    }};
}
pub(super) use with_format;

pub fn to_quad(bits: u128, ty: FloatType) -> Quad {
    with_format!(ty, F => F::from_bits(bits).convert(&mut false).value)
}

pub fn from_quad(quad: Quad, ty: FloatType) -> u128 {
    with_format!(ty, F => FloatConvert::<F>::convert(quad, &mut false).value.to_bits())
}

/// Rounds to the nearest. A NaN stays one, with any payload.
pub fn convert(bits: u128, from: FloatType, to: FloatType) -> u128 {
    match (from, to) {
        _ if from == to => bits,
        (FloatType::Float, FloatType::Double) => {
            f64::from(f32::from_bits(bits as u32)).to_bits().into()
        }
        (FloatType::Double, FloatType::Float) => {
            (f64::from_bits(bits as u64) as f32).to_bits().into()
        }
        _ => from_quad(to_quad(bits, from), to),
    }
}

pub fn to_f64(bits: u128, ty: FloatType) -> f64 {
    f64::from_bits(convert(bits, ty, FloatType::Double) as u64)
}

pub fn from_f64(number: f64, ty: FloatType) -> u128 {
    convert(number.to_bits().into(), FloatType::Double, ty)
}

/// A finite number, as an integer times a power of two.
pub fn exact(bits: u128, ty: FloatType) -> (BigInt, i32) {
    let quad = to_quad(bits, ty);
    let exponent = if quad.is_zero() { 0 } else { quad.ilogb() - 112 };
    (quad.scalbn(-exponent).to_i128(128).value.into(), exponent)
}

/// The nearest to `integer` times a power of two, where that is not tiny.
pub fn nearest(integer: &BigInt, exponent: i32, ty: FloatType) -> u128 {
    // What is cut off only decides ties, so one bit can stand for it.
    let cut = integer.bits().saturating_sub(126);
    let is_inexact = integer.trailing_zeros().is_some_and(|zeros| zeros < cut);
    let kept: BigUint = integer.magnitude() >> cut;
    let kept = kept.to_i128().unwrap_or(0) | i128::from(is_inexact);

    let kept = if integer.is_negative() { -kept } else { kept };
    with_format!(ty, F => F::from_i128(kept).value.scalbn(exponent + cut as i32).to_bits())
}

/// A decimal number, `inf` or `nan`.
pub fn parse(text: &str, ty: FloatType) -> Option<u128> {
    let checked: f64 = text.parse().ok()?;
    if !checked.is_finite() && !text.contains(|c: char| c.is_ascii_digit()) {
        return Some(from_f64(checked, ty));
    }
    with_format!(ty, F => text.parse::<F>().ok().map(F::to_bits))
}

/// In decimal, with enough digits to read it back.
pub fn spell_wide(bits: u128, ty: FloatType) -> String {
    with_format!(ty, F => F::from_bits(bits).to_string())
}
