//! What a register holds. A value does not know its type: the instruction that uses it does.

use std::rc::Rc;

use num_bigint::BigUint;
use num_traits::{One, Zero};

use super::memory::ObjectId;
use super::scalar::Recipe;
use crate::dialect::llvm::view::Bits;
use crate::exec::{Result, stop};
use crate::text::Finding;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An integer or a float of up to 64 bits, or a pointer without provenance, such as null.
    Bits(u64),
    /// An integer or a float of more than 64 bits.
    Wide(Rc<BigUint>),
    Pointer(Pointer),
    Poison(Origin),
    Undef(Rc<Undef>),
    /// It depends on `undef` in a way that no mask describes, so each use computes it anew.
    Varying(Rc<Recipe>),
    /// A vector, an array or a struct, with one value for each element. `void` has none.
    Aggregate(Rc<Vec<Value>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    pub address: u64,
    pub object: ObjectId,
    pub basis: Basis,
}

/// The parameter of the outermost function that a pointer is based on, from 1. Zero is none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Basis(u8);

/// A number of which each use chooses the bits in `mask`. There is at least one, and `bits` lacks them.
#[derive(Clone, Debug, PartialEq)]
pub struct Undef {
    pub bits: BigUint,
    pub mask: BigUint,
    pub width: u32,
}

/// Which instruction made a poison value, and why. It is packed, as each byte of memory may hold one.
#[derive(Clone, Copy, Debug)]
pub struct Origin(u32);

/// Numbers the parameters and instructions of all the functions that a program has decoded, from 1.
pub type Site = u32;

// Neither is part of a value's meaning.
impl PartialEq for Basis {
    fn eq(&self, _: &Basis) -> bool {
        true
    }
}

impl PartialEq for Origin {
    fn eq(&self, _: &Origin) -> bool {
        true
    }
}

macro_rules! causes {
    ($($name:ident = $words:literal,)*) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Cause { $($name,)* }
        const CAUSES: &[&str] = &[$($words,)*];
    };
}

causes! {
    Given = "it was given as `poison`",
    Written = "the text says `poison`",
    SignedWrap = "the signed result does not fit, against `nsw`",
    UnsignedWrap = "the unsigned result does not fit, against `nuw`",
    Inexact = "it drops bits that are set, against `exact`",
    Overlap = "both operands have the same bit set, against `disjoint`",
    Negative = "the operand is negative, against `nneg`",
    Signs = "the operands differ in sign, against `samesign`",
    Shift = "it shifts by the width of the type or more",
    Excluded = "the last argument makes poison of this operand",
    NaN = "it meets a NaN, against `nnan`",
    Infinity = "it meets an infinity, against `ninf`",
    TooLarge = "the number does not fit the integer type",
    Bounds = "the address leaves its object, against `inbounds`",
    AddressWrap = "the address wraps, against `nusw` or `nuw`",
    Lane = "the vector has no such lane",
    Mask = "the mask names no lane",
    Null = "the pointer is null, against `nonnull`",
    Alignment = "the pointer is less aligned than `align` says",
    Range = "the value is outside its `range`",
    Class = "the value is of a class that `nofpclass` rules out",
    Dead = "the stack slot is outside its lifetime from here on",
}

impl Origin {
    const CAUSE_BITS: u32 = 5;

    pub(super) fn new(site: Site, cause: Cause) -> Origin {
        Origin(site << Self::CAUSE_BITS | cause as u32)
    }

    pub(super) fn site(self) -> Site {
        self.0 >> Self::CAUSE_BITS
    }

    pub fn cause(self) -> &'static str {
        CAUSES[(self.0 & ((1 << Self::CAUSE_BITS) - 1)) as usize]
    }
}

impl Basis {
    /// Only the first 63 parameters are told apart from none.
    pub(super) fn of_parameter(index: usize) -> Basis {
        Basis(if index < 63 { index as u8 + 1 } else { 0 })
    }

    pub(super) fn is_parameter(self) -> bool {
        self.0 != 0
    }

    pub(super) fn bit(self) -> u64 {
        1 << self.0
    }
}

impl Pointer {
    pub fn plus(self, offset: u64) -> Pointer {
        Pointer { address: self.address.wrapping_add(offset), ..self }
    }
}

/// A number with its lowest `width` bits set.
pub fn ones(width: u32) -> BigUint {
    (BigUint::one() << width) - 1_u32
}

/// The same, for a width from 1 to 64.
pub fn low_ones(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

/// Reads the lowest `width` bits as signed.
pub fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

pub fn number(bits: &Bits, width: u32) -> Value {
    if width <= 64 {
        return Value::Bits(bits.low() as u64 & low_ones(width));
    }
    let bytes: Vec<_> = bits.words().iter().flat_map(|word| word.to_le_bytes()).collect();
    Value::number(BigUint::from_bytes_le(&bytes), width)
}

pub fn low_word(number: &BigUint) -> u64 {
    number.iter_u64_digits().next().unwrap_or(0)
}

impl Value {
    pub const POISON: Value = Value::Poison(Origin(Cause::Given as u32));

    /// `number`, cut to `width` bits.
    pub fn number(number: BigUint, width: u32) -> Value {
        if width <= 64 {
            Value::Bits(low_word(&number) & low_ones(width))
        } else {
            Value::Wide(Rc::new(number & ones(width)))
        }
    }

    pub fn undef(width: u32) -> Value {
        Value::masked(BigUint::ZERO, ones(width), width)
    }

    /// A number in which the bits of `mask` are undefined.
    pub fn masked(bits: BigUint, mask: BigUint, width: u32) -> Value {
        let mask = mask & ones(width);
        if mask.is_zero() {
            return Value::number(bits, width);
        }
        Value::Undef(Rc::new(Undef { bits: bits & (ones(width) ^ &mask), mask, width }))
    }

    pub fn aggregate(elements: impl IntoIterator<Item = Value>) -> Value {
        Value::Aggregate(Rc::new(elements.into_iter().collect()))
    }

    pub fn void() -> Value {
        thread_local!(static VOID: Value = Value::aggregate([]));
        VOID.with(Value::clone)
    }

    pub fn bool(holds: bool) -> Value {
        Value::Bits(holds.into())
    }

    /// A scalar that is neither poison nor depends on `undef`.
    pub fn is_fixed(&self) -> bool {
        matches!(self, Value::Bits(_) | Value::Wide(_) | Value::Pointer(_))
    }

    /// The bits of a fixed value. Those of a pointer are its address.
    pub fn to_number(&self) -> Option<BigUint> {
        match self {
            Value::Wide(number) => Some((**number).clone()),
            _ => self.word().map(BigUint::from),
        }
    }

    /// The same, for up to 64 bits.
    #[inline]
    pub fn word(&self) -> Option<u64> {
        match *self {
            Value::Bits(bits) | Value::Pointer(Pointer { address: bits, .. }) => Some(bits),
            _ => None,
        }
    }

    /// The lowest 128 bits of a fixed value.
    pub(super) fn low(&self) -> Result<u128> {
        match self {
            Value::Wide(number) => {
                let words = number.iter_u64_digits().take(2).zip([0, 64]);
                Ok(words.map(|(word, at)| u128::from(word) << at).sum())
            }
            _ => self.word().map(u128::from).ok_or_else(mistyped),
        }
    }

    /// Its bits, and the mask of those that are undefined.
    pub(super) fn to_masked(&self) -> Option<(BigUint, BigUint)> {
        match self {
            Value::Undef(undef) => Some((undef.bits.clone(), undef.mask.clone())),
            _ => Some((self.to_number()?, BigUint::ZERO)),
        }
    }

    /// A fixed pointer, moved to `address` with its provenance.
    pub(super) fn with_address(&self, address: u64) -> Value {
        match *self {
            Value::Pointer(pointer) => Value::Pointer(Pointer { address, ..pointer }),
            _ => Value::Bits(address),
        }
    }

    /// A pointer, so many bytes further on. Poison and `undef` stay as they are.
    pub(super) fn offset(&self, bytes: u64) -> Value {
        self.word().map_or_else(|| self.clone(), |at| self.with_address(at.wrapping_add(bytes)))
    }

    /// The elements of an aggregate. A scalar is its own only lane.
    pub fn lanes(&self) -> &[Value] {
        if let Value::Aggregate(elements) = self { elements } else { std::slice::from_ref(self) }
    }

    /// Lane `index` of a vector. A scalar stands for all lanes.
    pub(super) fn lane(&self, index: usize) -> Result<&Value> {
        match self {
            Value::Aggregate(elements) => elements.get(index).ok_or_else(mistyped),
            _ => Ok(self),
        }
    }

    pub(super) fn first_poison(&self) -> Option<Origin> {
        match self {
            Value::Poison(origin) => Some(*origin),
            Value::Aggregate(elements) => elements.iter().find_map(Value::first_poison),
            _ => None,
        }
    }

    /// The same value with each scalar in it replaced, however deep.
    pub(super) fn map(&self, change: &mut dyn FnMut(&Value) -> Result<Value>) -> Result<Value> {
        let Value::Aggregate(elements) = self else { return change(self) };
        let changed: Result<_> = elements.iter().map(|element| element.map(change)).collect();
        Ok(Value::Aggregate(Rc::new(changed?)))
    }
}

#[cold]
pub fn mistyped() -> Box<Finding> {
    stop("unsupported", "the interpreter cannot run this, as the types of its operands are wrong")
}
