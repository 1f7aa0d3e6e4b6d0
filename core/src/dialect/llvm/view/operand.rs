//! Operands: values of a function, and constants.

use compact_str::CompactString;
use smallvec::SmallVec;

use super::{Instruction, Metadata, Type};
use crate::ir::ValueId;

/// A value with the type that the text gives it there. A constant always fits its type.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub ty: Type,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An argument or a result. Never a literal: those are decoded.
    Local(ValueId),
    Constant(Constant),
    /// Only as the argument of an intrinsic.
    Metadata(Box<Metadata>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// Cut to the width of its type. `true` is 1.
    Int(Bits),
    /// Its bits in the format of its type, as a `bitcast` to an integer gives them.
    Float(Bits),
    /// A pointer.
    Null,
    /// `zeroinitializer` of a vector or an aggregate, or the token `none`. That of a scalar is decoded.
    Zero,
    Undef,
    Poison,
    /// The address of a variable, a function or an alias.
    Global(CompactString),
    /// The elements of a vector, an array or a struct.
    Aggregate(Vec<Operand>),
    /// An array of `i8`, written as a string.
    Bytes(Vec<u8>),
    /// A vector with this in every lane.
    Splat(Box<Operand>),
    /// An instruction whose operands are all constants, such as `getelementptr` or a cast.
    Expression(Box<Instruction>),
    BlockAddress {
        function: CompactString,
        block: CompactString,
    },
    /// An address that the linker makes of another: `dso_local_equivalent`, `no_cfi`, `ptrauth`.
    Wrapped(Box<Operand>),
}

impl Operand {
    pub fn local(&self) -> Option<ValueId> {
        if let Value::Local(value) = self.value { Some(value) } else { None }
    }

    pub fn constant(&self) -> Option<&Constant> {
        if let Value::Constant(constant) = &self.value { Some(constant) } else { None }
    }

    /// The name of the global whose very address this is.
    pub fn global(&self) -> Option<&str> {
        if let Constant::Global(name) = self.constant()? { Some(name) } else { None }
    }

    /// An integer constant, read as unsigned, if it fits.
    pub fn unsigned(&self) -> Option<u64> {
        let Constant::Int(bits) = self.constant()? else { return None };
        bits.words().iter().skip(1).all(|&word| word == 0).then(|| bits.low() as u64)
    }

    /// An integer constant of up to 128 bits, read as signed, if it fits.
    pub fn signed(&self) -> Option<i64> {
        let Constant::Int(bits) = self.constant()? else { return None };
        let spare = 128_u32.checked_sub(self.ty.bits()?)?;
        ((bits.low() << spare) as i128 >> spare).try_into().ok()
    }
}

/// A number of any width. The bits above the width of its type are zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bits(SmallVec<[u64; 2]>);

impl Bits {
    /// `value`, cut or filled with zeros to `width` bits.
    pub fn new(value: u128, width: u32) -> Bits {
        if width <= 64 {
            let word = value as u64 & (u64::MAX >> (64 - width));
            return Bits(SmallVec::from_buf_and_len([word, 0], 1));
        }
        Bits::from_words(SmallVec::from_buf([value as u64, (value >> 64) as u64]), width)
    }

    pub(in crate::dialect::llvm) fn from_words(mut words: SmallVec<[u64; 2]>, width: u32) -> Bits {
        let length = width.div_ceil(64);
        words.resize(length as usize, 0);
        words[length as usize - 1] &= u64::MAX >> (length * 64 - width);
        Bits(words)
    }

    /// As many as its width takes, the lowest first.
    pub fn words(&self) -> &[u64] {
        &self.0
    }

    /// The lowest 128 bits.
    pub fn low(&self) -> u128 {
        u128::from(self.0[0]) | u128::from(self.0.get(1).copied().unwrap_or(0)) << 64
    }
}
