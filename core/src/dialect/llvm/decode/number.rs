//! The spellings of integers and floats.

use smallvec::SmallVec;

use crate::dialect::llvm::view::{Bits, FloatType};

/// A decimal number, or one like `u0xFF` or `s0x80`. Like LLVM, this drops what does not fit.
pub fn integer(word: &str, width: u32) -> Option<Bits> {
    if width <= 64
        && let Ok(small) = word.parse::<i64>()
    {
        return Some(Bits::new(small as u128, width));
    }
    let (digits, radix) = match word.strip_prefix("u0x").or_else(|| word.strip_prefix("s0x")) {
        Some(digits) => (digits, 16),
        None => (word.strip_prefix('-').unwrap_or(word), 10),
    };
    if digits.is_empty() {
        return None;
    }

    let mut words: SmallVec<[u64; 2]> = SmallVec::from_elem(0, width.div_ceil(64) as usize);
    for digit in digits.chars() {
        let mut carry = u128::from(digit.to_digit(radix)?);
        for word in &mut words {
            carry += u128::from(*word) * u128::from(radix);
            (*word, carry) = (carry as u64, carry >> 64);
        }
    }

    if word.starts_with('-') {
        let mut carry = true;
        for word in &mut words {
            (*word, carry) = (!*word).overflowing_add(u64::from(carry));
        }
    } else if word.starts_with('s')
        && let Some(top) = words.iter().rposition(|&word| word != 0)
    {
        // The highest bit that is set is the sign.
        words[top] |= u64::MAX << words[top].ilog2();
        words[top + 1..].fill(u64::MAX);
    }
    Some(Bits::from_words(words, width))
}

/// The bits of a decimal number, of a double's bits (`0x3FF0…`), or of a format's own (`0xH3C00`).
pub fn float(word: &str, ty: FloatType) -> Option<u128> {
    let hex = |digits| u128::from_str_radix(digits, 16).ok();
    if let Some(digits) = word.strip_prefix("f0x") {
        return hex(digits);
    }
    let Some(digits) = word.strip_prefix("0x") else {
        let is_float = word.contains('.') || matches!(word, "+inf" | "-inf");
        return match word {
            "+qnan" => Some(convert(0x7ff8 << 48, ty)),
            "-qnan" => Some(convert(0xfff8 << 48, ty)),
            _ if is_float => Some(convert(word.parse::<f64>().ok()?.to_bits(), ty)),
            _ => None,
        };
    };
    match (digits.split_at_checked(1)?, ty) {
        (("H", digits), FloatType::Half)
        | (("R", digits), FloatType::BFloat)
        | (("K", digits), FloatType::X87) => hex(digits),
        // These two are written with their low word first.
        (("L", digits), FloatType::Quad) | (("M", digits), FloatType::DoubleDouble) => {
            let (low, high) = digits.split_at_checked(16).unwrap_or(("", digits));
            Some(hex(low).unwrap_or(0) | hex(high).unwrap_or(0) << 64)
        }
        _ => Some(convert(u64::from_str_radix(digits, 16).ok()?, ty)),
    }
}

/// A double in the format of `ty`, rounded to the nearest. A NaN keeps the top of its payload.
fn convert(double: u64, ty: FloatType) -> u128 {
    let (exponent_bits, fraction_bits) = match ty {
        FloatType::Double | FloatType::DoubleDouble => return double.into(),
        FloatType::Half => (5, 10),
        FloatType::BFloat => (8, 7),
        FloatType::Float => (8, 23),
        FloatType::X87 => (15, 63),
        FloatType::Quad => (15, 112),
    };
    let infinity = ((1_u128 << exponent_bits) - 1) << fraction_bits;
    let exponent = (double >> 52 & 0x7ff) as i32;
    let fraction = u128::from(double) & ((1 << 52) - 1);

    let magnitude = match (exponent, fraction) {
        (0, 0) => 0,
        (0x7ff, 0) => infinity,
        (0x7ff, _) => infinity | (fraction << 60 >> (112 - fraction_bits)).max(1),
        _ => {
            // The number is `significand * 2^scale`, and the result counts in steps of `2^step`.
            let significand = fraction | u128::from(exponent > 0) << 52;
            let scale = exponent.max(1) - 1075;
            let lowest = 2 - (1 << (exponent_bits - 1));
            let top = (significand.ilog2() as i32 + scale).max(lowest);
            let steps = shift_rounding(significand, top - fraction_bits - scale);
            // The leading bit of `steps` carries into the exponent.
            ((((top - lowest) as u128) << fraction_bits) + steps).min(infinity)
        }
    };
    let bits = u128::from(double >> 63) << (exponent_bits + fraction_bits) | magnitude;
    if ty != FloatType::X87 {
        return bits;
    }
    // The x87 stores its leading bit.
    (bits >> 63) << 64 | u128::from(magnitude != 0) << 63 | bits & ((1 << 63) - 1)
}

/// `value / 2^shift`, with ties to even.
fn shift_rounding(value: u128, shift: i32) -> u128 {
    match shift {
        ..=0 => value << -shift,
        64.. => 0,
        _ => (value + (1 << (shift - 1)) - 1 + (value >> shift & 1)) >> shift,
    }
}
