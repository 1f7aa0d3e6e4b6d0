//! `undef`: each use of it, or of anything computed from it, may see another value.
//!
//! Bitwise operations keep a mask of the bits that are free. Any other result is kept as the [`Recipe`]
//! that computes it, and each use follows that anew. To learn whether such a value can change at all, or
//! be poison, a [`Survey`] tries all choices if they are few, and else those at the edges.

use std::rc::Rc;

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use super::{Opcode, Operation};
use crate::dialect::llvm::view::{BinaryOp, CastOp, Flags};
use crate::exec::Result;
use crate::exec::llvm::value::{Undef, Value, mistyped, ones};
use crate::exec::llvm::world::{Context, Hardware};

/// A recipe of more operations gives way to a mask.
const MAX_SIZE: u32 = 32;
/// So many free bits are tried in all their combinations.
const MAX_EXHAUSTED: u64 = 8;

#[derive(Debug, PartialEq)]
pub struct Recipe {
    operation: Operation,
    operands: Vec<Value>,
    /// Its operations and its free bits, each counted as often as it is used.
    size: u32,
    free_bits: u64,
}

/// Some of the values that the uses of a scalar may see. There is at least one.
pub struct Survey {
    pub samples: Vec<Value>,
    pub is_complete: bool,
    /// Something else than `undef` was chosen too, and always alike.
    pub has_choices: bool,
}

pub fn apply(operation: &Operation, operands: &[Value], cx: &mut Context<'_>) -> Result<Value> {
    if operands.iter().any(|operand| matches!(operand, Value::Aggregate(_))) {
        return Err(mistyped());
    }
    let masked = by_mask(operation, operands);
    if let (Some(masked), true) = (&masked, operation.flags.is_empty()) {
        return Ok(masked.clone());
    }

    let size = 1 + operands.iter().map(size).sum::<u32>();
    let free_bits = operands.iter().map(free_bits).sum();
    let recipe = Recipe { operation: *operation, operands: operands.to_vec(), size, free_bits };
    let varying = Value::Varying(Rc::new(recipe));
    let survey = Survey::of(&varying, cx).map_err(|mut error| {
        error.message += ", for some choice of `undef`";
        error
    })?;

    // Each use may choose, so a value that can be poison is no better than poison.
    if let Some(poison) = survey.samples.iter().find(|it| matches!(it, Value::Poison(_))) {
        return Ok(poison.clone());
    }
    let width = operation.to.width();
    Ok(match masked {
        Some(masked) => masked,
        None if survey.is_complete && !survey.varies() => survey.samples[0].clone(),
        None if width == 1 && survey.varies() => Value::undef(1),
        None if size > MAX_SIZE => survey.blur(width, cx),
        None => varying,
    })
}

fn size(value: &Value) -> u32 {
    if let Value::Varying(recipe) = value { recipe.size } else { 0 }
}

fn free_bits(value: &Value) -> u64 {
    match value {
        Value::Undef(undef) => undef.mask.count_ones(),
        Value::Varying(recipe) => recipe.free_bits,
        _ => 0,
    }
}

/// The result, where a mask describes it exactly. Flags are not looked at.
fn by_mask(operation: &Operation, operands: &[Value]) -> Option<Value> {
    let width = operation.to.width();
    let (a, free_a) = operands.first()?.to_masked()?;
    let op = match operation.opcode {
        Opcode::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::PtrToInt | CastOp::IntToPtr) => {
            return Some(Value::masked(a, free_a, width));
        }
        Opcode::Binary(op) => op,
        _ => return None,
    };

    let (b, free_b) = operands.get(1)?.to_masked()?;
    let amount = b.to_u32().filter(|&amount| amount < width && free_b.is_zero());
    let is_any_free = free_a == ones(width) || free_b == ones(width);
    let (bits, mask) = match op {
        BinaryOp::And => (&a & &b, &free_a & (b | &free_b) | free_b & a),
        BinaryOp::Or => (&a | &b, (free_a | free_b) & (ones(width) ^ (a | b))),
        BinaryOp::Xor => (a ^ b, free_a | free_b),
        BinaryOp::Shl => (a << amount?, free_a << amount?),
        BinaryOp::LShr => (a >> amount?, free_a >> amount?),
        BinaryOp::Add | BinaryOp::Sub if is_any_free && operation.flags == Flags::empty() => {
            (BigUint::ZERO, ones(width))
        }
        _ => return None,
    };
    Some(Value::masked(bits, mask, width))
}

/// Gives the bits for one use of an `undef`.
type Pick<'a> = dyn FnMut(&Undef, &mut Context<'_>) -> BigUint + 'a;

fn resolve(value: &Value, pick: &mut Pick<'_>, cx: &mut Context<'_>) -> Result<Value> {
    match value {
        Value::Undef(undef) => {
            Ok(Value::number(pick(undef, cx) & &undef.mask | &undef.bits, undef.width))
        }
        Value::Varying(recipe) => {
            let operands = recipe.operands.iter().map(|operand| resolve(operand, pick, cx));
            let operands = operands.collect::<Result<Vec<_>>>()?;
            recipe.operation.on_lane(&operands, cx)
        }
        _ => Ok(value.clone()),
    }
}

impl Value {
    /// Some of what the uses of a scalar may see.
    pub fn survey(&self) -> Option<Survey> {
        Survey::of(self, &mut Context::new(&mut Hardware)).ok()
    }

    /// What one use of it sees: nothing in that depends on `undef`.
    pub(in crate::exec::llvm) fn sampled(&self, cx: &mut Context<'_>) -> Result<Value> {
        self.map(&mut |scalar| resolve(scalar, &mut |undef, cx| cx.choose_number(undef.width), cx))
    }
}

impl Survey {
    pub fn of(value: &Value, cx: &mut Context<'_>) -> Result<Survey> {
        let mut hardware = Hardware;
        let mut trial = Context { site: cx.site, ..Context::new(&mut hardware) };
        let free_bits = free_bits(value);

        let mut samples = Vec::new();
        if free_bits <= MAX_EXHAUSTED {
            for mut rest in 0..1_u32 << free_bits {
                let mut pick = |undef: &Undef, _: &mut Context<'_>| deal(&mut rest, &undef.mask);
                samples.push(resolve(value, &mut pick, &mut trial)?);
            }
        } else {
            let mut constants = Vec::new();
            collect_constants(value, &mut constants);
            // With a stride of zero, all uses see the same.
            for stride in 0..3 {
                for mut turn in 0..EDGES + 3 * constants.len() {
                    let mut pick = |undef: &Undef, _: &mut Context<'_>| {
                        turn += stride;
                        candidate(turn, undef.width, &constants)
                    };
                    samples.push(resolve(value, &mut pick, &mut trial)?);
                }
            }
        }

        cx.steps += trial.steps + 4 * samples.len() as u64 * u64::from(1 + size(value));
        cx.approximation = cx.approximation.or(trial.approximation);
        let has_choices = trial.choices > 0;
        Ok(Survey { samples, is_complete: free_bits <= MAX_EXHAUSTED && !has_choices, has_choices })
    }

    pub fn varies(&self) -> bool {
        self.samples.iter().any(|sample| *sample != self.samples[0])
    }

    /// A value with a mask of the bits that were seen to change.
    pub fn blur(&self, width: u32, cx: &mut Context<'_>) -> Value {
        cx.approximate("a value that depends on `undef` is only approximated");
        if let Some(poison) = self.samples.iter().find(|sample| !sample.is_fixed()) {
            return poison.clone();
        }
        if !self.varies() {
            return self.samples[0].clone();
        }

        let mut numbers = self.samples.iter().filter_map(Value::to_number);
        let first = numbers.next().unwrap_or_default();
        let mask = numbers.fold(BigUint::ZERO, |mask, number| mask | number ^ &first);
        Value::masked(first, mask, width)
    }
}

/// Takes the lowest bits off `supply`, one for each bit of `mask`.
fn deal(supply: &mut u32, mask: &BigUint) -> BigUint {
    let (mut dealt, mut mask) = (BigUint::ZERO, mask.clone());
    while let Some(place) = mask.trailing_zeros() {
        dealt.set_bit(place, *supply & 1 == 1);
        mask.set_bit(place, false);
        *supply >>= 1;
    }
    dealt
}

fn collect_constants(value: &Value, constants: &mut Vec<BigUint>) {
    if let Value::Varying(recipe) = value {
        recipe.operands.iter().for_each(|operand| collect_constants(operand, constants));
    } else if let Some(number) = value.to_number().filter(|_| constants.len() < 4) {
        constants.push(number);
    }
}

const EDGES: usize = 8;

/// The edges of a width, and then each constant with its neighbours.
fn candidate(turn: usize, width: u32, constants: &[BigUint]) -> BigUint {
    match turn % (EDGES + 3 * constants.len()) {
        0 => BigUint::ZERO,
        1 => ones(width),
        2 => ones(width - 1) + 1_u32,
        3 => ones(width - 1),
        4 => 1_u32.into(),
        5 => ones(width) / 3_u32,
        6 => ones(width) / 3_u32 * 2_u32,
        7 => ones(width) / 11_u32,
        turn => &constants[(turn - EDGES) / 3] + ones(width) + (turn - EDGES) % 3,
    }
}
