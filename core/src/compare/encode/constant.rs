//! Constants, and the contents of constant globals.

use super::memory::Byte;
use super::value::{FIRST_GLOBAL, Lane, Pointer, Scalar, Value};
use super::{Encoded, Encoder, Source, unsupported};
use crate::compare::circuit::{FALSE, Taint, constant, number};
use crate::dialect::llvm::view::{Constant, Operand, Type};

/// A larger constant is taken to hold anything.
const MAX_CONSTANT_SIZE: u64 = 4096;

impl Encoder<'_, '_> {
    pub(super) fn constant(&mut self, value: &Constant, ty: &Type) -> Encoded<Value> {
        let scalars = self.scalars(ty)?;
        let lane = |scalar: Scalar, bits| Lane::defined(scalar.holding(bits));
        Ok(match value {
            Constant::Int(bits) | Constant::Float(bits) => {
                scalars.into_iter().map(|it| lane(it, constant(bits.words(), it.width()))).collect()
            }
            Constant::Null | Constant::Zero => {
                scalars.into_iter().map(|it| lane(it, number(0, it.width()))).collect()
            }
            Constant::Undef => scalars
                .into_iter()
                .map(|it| lane(it, self.undef(Source::Undef, it.width())))
                .collect(),
            Constant::Poison => self.poison(ty)?,
            Constant::Global(name) => {
                let Some(object) = self.outside.global(name) else {
                    return unsupported(format!("`@{name}`"));
                };
                [Lane::defined(Pointer::into_object(object, &number(0, self.outside.width)))].into()
            }
            Constant::Aggregate(elements) => {
                let mut lanes = Vec::new();
                for element in elements {
                    lanes.extend_from_slice(&self.operand(element)?);
                }
                lanes.into()
            }
            Constant::Bytes(bytes) => {
                bytes.iter().map(|&byte| Lane::defined(number(byte.into(), 8))).collect()
            }
            Constant::Splat(element) => {
                let lanes = scalars.iter().map(|_| Ok(self.operand(element)?[0].clone()));
                lanes.collect::<Encoded<_>>()?
            }
            Constant::Expression(instruction) => self.compute(instruction)?,
            Constant::BlockAddress { .. } | Constant::Wrapped(_) => {
                return unsupported("the address of a block or of a stub");
            }
        })
    }

    /// Tells memory of the constants that this version's module defines.
    pub(super) fn define_constants(&mut self) -> Encoded<()> {
        for (object, global) in (FIRST_GLOBAL..).zip(self.outside.globals) {
            let is_known = self.outside.memory.constants.iter().any(|known| known.0 == object);
            let initializer = self.side.constant_initializer(&global.name);
            let Some(initializer) = initializer.filter(|_| !is_known) else { continue };

            let size = global.size.filter(|&size| size <= MAX_CONSTANT_SIZE);
            let mut bytes = vec![Byte::undef(); size.unwrap_or(0) as usize];
            if size.is_some() && self.lay_out(initializer, &mut bytes).is_ok() {
                self.outside.memory.constants.push((object, bytes));
            } else {
                self.out.is_exact = false;
            }
        }
        Ok(())
    }

    /// Writes `value` to the start of `bytes`.
    fn lay_out(&mut self, value: &Operand, bytes: &mut [Byte]) -> Encoded<()> {
        let size = self.layout(&value.ty)?.store_size as usize;
        let Some(bytes) = bytes.get_mut(..size) else { return unsupported("a changed constant") };
        match value.constant() {
            Some(Constant::Undef) => {}
            Some(Constant::Zero) => bytes.fill(Byte::number(&[], FALSE)),
            Some(Constant::Bytes(text)) => {
                for (byte, &character) in bytes.iter_mut().zip(text) {
                    *byte = Byte::number(&number(character.into(), 8), FALSE);
                }
            }
            Some(Constant::Aggregate(elements)) if value.ty.is_aggregate() => {
                for (index, element) in elements.iter().enumerate() {
                    let offset = match self.module.field_offset(&value.ty, index) {
                        Some(offset) => offset,
                        None => index as u64 * self.layout(&element.ty)?.size,
                    };
                    self.lay_out(element, &mut bytes[offset as usize..])?;
                }
            }
            _ => {
                let lanes = self.operand(value)?;
                bytes.copy_from_slice(&self.bytes_of(&lanes, &value.ty)?);
                if bytes.iter().any(|byte| self.c.taint(&byte.data).contains(Taint::UNDEF)) {
                    return unsupported("a constant that is partly `undef`");
                }
            }
        }
        Ok(())
    }
}
