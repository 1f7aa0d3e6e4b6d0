//! Numbers worth trying: those at the edges of a type, those near the constants of the text, and any.

use num_bigint::BigUint;

use super::pair::Pair;
use crate::dialect::llvm::view::{Constant, FloatType, Operand, Type};
use crate::exec::llvm::Scalar;

const MAX_CONSTANTS: usize = 64;

/// SplitMix64, so that a seed gives the same numbers everywhere.
#[derive(Clone)]
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<'i, T>(&mut self, items: &'i [T]) -> &'i T {
        &items[self.below(items.len())]
    }

    /// Goes on from a state that also depends on `value`.
    pub fn stir(&mut self, value: u64) {
        self.0 = self.next() ^ value;
    }
}

pub fn ones(width: u32) -> BigUint {
    (BigUint::from(1_u8) << width) - 1_u8
}

/// `value` in two's complement.
pub fn wrapped(value: i64, width: u32) -> BigUint {
    let magnitude = BigUint::from(value.unsigned_abs()) & ones(width);
    if value < 0 { (ones(width) - magnitude + 1_u8) & ones(width) } else { magnitude }
}

/// A power of two, for an `exponent` that the type has.
pub fn power_of_two(ty: FloatType, exponent: i64) -> BigUint {
    let (exponent_bits, fraction) = fields(ty);
    let biased = BigUint::from(((1 << (exponent_bits - 1)) - 1 + exponent) as u64) << fraction;
    if ty == FloatType::X87 { biased | BigUint::from(1_u64 << 63) } else { biased }
}

/// The widths of the exponent and of the fraction.
fn fields(ty: FloatType) -> (u32, u32) {
    match ty {
        FloatType::Half => (5, 10),
        FloatType::BFloat => (8, 7),
        FloatType::Float => (8, 23),
        FloatType::Double | FloatType::DoubleDouble => (11, 52),
        FloatType::X87 => (15, 64),
        FloatType::Quad => (15, 112),
    }
}

#[derive(Default)]
pub struct Numbers {
    pub integers: Vec<i64>,
    floats: Vec<(FloatType, u128)>,
}

impl Numbers {
    pub fn of(pair: &Pair<'_>) -> Numbers {
        let mut numbers = Numbers::default();
        for instruction in pair.after.instructions().chain(pair.before.instructions()) {
            instruction.for_each_operand(|operand| numbers.note(operand));
        }
        numbers
    }

    fn note(&mut self, operand: &Operand) {
        fn add<T: PartialEq>(all: &mut Vec<T>, new: T) {
            if all.len() < MAX_CONSTANTS && !all.contains(&new) {
                all.push(new);
            }
        }
        match (operand.constant(), &operand.ty, operand.signed()) {
            (.., Some(integer)) => add(&mut self.integers, integer),
            (Some(Constant::Float(bits)), Type::Float(ty), _) => {
                add(&mut self.floats, (*ty, bits.low()))
            }
            (Some(Constant::Aggregate(elements)), ..) => {
                elements.iter().for_each(|it| self.note(it))
            }
            (Some(Constant::Splat(element)), ..) => self.note(element),
            _ => {}
        }
    }

    /// With `is_small`, an integer that would not keep a loop going for long.
    pub fn draw(&self, random: &mut Random, scalar: Scalar, is_small: bool) -> BigUint {
        let width = scalar.width();
        if let Scalar::Float(ty) = scalar {
            return self.float(random, ty);
        } else if is_small {
            let bound = *random.pick(&[3, 9, 9, 70]);
            return wrapped(random.below(bound) as i64, width);
        }

        let nudge = wrapped(*random.pick(&[0, 0, 1, -1]), width);
        let number = match random.below(10) {
            0 | 1 => wrapped(random.below(17) as i64 - 8, width),
            2 => ones(width - 1) + random.below(2),
            3 => (BigUint::from(1_u8) << random.below(width as usize)) + nudge,
            4 | 5 if !self.integers.is_empty() => {
                wrapped(*random.pick(&self.integers), width) + nudge
            }
            6 => any(random, width) >> random.below(width as usize),
            _ => any(random, width),
        };
        number & ones(width)
    }

    fn float(&self, random: &mut Random, ty: FloatType) -> BigUint {
        let (exponent, fraction) = fields(ty);
        let infinity = power_of_two(ty, 1 << (exponent - 1));
        let digits = fraction - u32::from(ty == FloatType::X87);
        let constants: Vec<_> = self.floats.iter().filter(|it| it.0 == ty).collect();
        let magnitude = match random.below(12) {
            0 | 1 => BigUint::ZERO,
            2 => infinity,
            3 => infinity | BigUint::from(1_u8) << (digits - 1),
            4 => power_of_two(ty, (1 << (exponent - 1)) - 1) | ones(digits),
            5 => any(random, digits) >> random.below(digits as usize),
            6 | 7 if !constants.is_empty() => {
                BigUint::from(random.pick(&constants).1) + random.below(2)
            }
            8 | 9 => power_of_two(ty, random.below(6) as i64 - 1) | any(random, 2) << (digits - 2),
            _ => power_of_two(ty, random.below(28) as i64 - 13) | any(random, digits),
        };
        (magnitude ^ BigUint::from(random.one_in(3)) << (exponent + fraction)) & ones(ty.bits())
    }
}

fn any(random: &mut Random, width: u32) -> BigUint {
    BigUint::new((0..width.div_ceil(32)).map(|_| random.next() as u32).collect()) & ones(width)
}
