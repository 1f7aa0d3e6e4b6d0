//! What a register holds, and how that goes to and from memory.

use super::types::{Shape, Type};
use crate::exec::Result;
use crate::exec::memory::{Byte, Memory, Storage};

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Uninitialized,
    /// Zero also stands for an object that is all zeros.
    Scalar(u64),
    Object(Box<[Byte]>),
    /// An object that stays at this address, as the ABI has it for arguments and results.
    InPlace(u64),
}

impl Value {
    pub fn load(memory: &mut Memory, address: u64, ty: Type) -> Result<Value> {
        if !ty.is_scalar() {
            return memory.read(address, ty.size).map(Value::Object);
        }
        let bits = memory.read_number(address, ty.size)?;
        Ok(bits.map_or(Value::Uninitialized, |bits| Value::Scalar(ty.wrap(bits))))
    }

    pub fn store(&self, memory: &mut Memory, address: u64, size: u64) -> Result<()> {
        match *self {
            Value::Uninitialized => memory.write(address, size, &[]),
            Value::Scalar(bits) => memory.write_number(address, size, bits),
            Value::Object(ref bytes) => memory.write(address, size, bytes),
            Value::InPlace(source) if source == address => Ok(()),
            Value::InPlace(source) => memory.copy(address, source, size),
        }
    }

    pub fn scalar(&self) -> Option<u64> {
        if let Value::Scalar(bits) = *self { Some(bits) } else { None }
    }

    /// As an argument in the log of calls.
    pub fn describe(&self, ty: Type, memory: &mut Memory) -> String {
        match (self, ty.shape) {
            (Value::Uninitialized, _) => "uninitialized".into(),
            (&Value::Scalar(bits), Shape::Bool) => (bits != 0).to_string(),
            (&Value::Scalar(bits), Shape::Signed | Shape::Unsigned) => ty.number(bits).to_string(),
            (&Value::Scalar(address), Shape::Pointer | Shape::Text) => {
                let storage = memory.block(address).map(|block| block.storage);
                let is_literal = ty.shape == Shape::Text && storage == Some(Storage::Constant);
                match memory.text(address, 80).ok().filter(|_| is_literal) {
                    Some(text) => {
                        format!("\"{}\"", String::from_utf8_lossy(&text).replace('\n', "\\n"))
                    }
                    None => memory.describe(address),
                }
            }
            _ => "{…}".into(),
        }
    }
}
