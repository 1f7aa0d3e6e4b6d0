//! The type of each instruction's result, and the way into aggregates.

use std::sync::Arc;

use super::Module;
use super::view::{Instruction, Operand, Struct, Type};

impl Module<'_> {
    /// `void` if it has no result. None if that takes a struct which the text lacks, or a field that it has not.
    pub fn result_type(&self, instruction: &Instruction) -> Option<Type> {
        use Instruction::*;
        Some(match instruction {
            Binary { left: like, .. }
            | Negate { value: like, .. }
            | Freeze { value: like }
            | Select { if_true: like, .. }
            | InsertElement { vector: like, .. }
            | InsertValue { aggregate: like, .. }
            | AtomicUpdate { value: like, .. } => like.ty.clone(),
            Cast { to: ty, .. }
            | Phi { ty, .. }
            | Load { ty, .. }
            | VaArg { ty, .. }
            | LandingPad { ty, .. } => ty.clone(),
            IntCompare { left, .. } | FloatCompare { left, .. } => left.ty.with_scalar(Type::BOOL),
            ExtractElement { vector, .. } => vector.ty.scalar().clone(),
            ShuffleVector { left, mask, .. } => mask.ty.with_scalar(left.ty.scalar().clone()),
            ExtractValue { aggregate, indices } => self.member(&aggregate.ty, indices)?.clone(),
            Alloca { address_space, .. } => Type::Pointer(*address_space),
            GetElementPtr { base, indices, .. } => {
                let vector = indices.iter().find(|index| index.ty.lanes().is_some());
                match vector.filter(|_| base.ty.lanes().is_none()) {
                    Some(index) => index.ty.with_scalar(base.ty.clone()),
                    None => base.ty.clone(),
                }
            }
            CompareExchange { new, .. } => {
                let fields = vec![new.ty.clone(), Type::BOOL];
                Type::Struct(Arc::new(Struct { fields, is_packed: false }))
            }
            Call(call) | Invoke { call, .. } | CallBranch { call, .. } => call.result.clone(),
            CatchSwitch { .. } | CatchPad { .. } | CleanupPad { .. } => Type::Token,
            Store { .. }
            | Fence { .. }
            | Debug { .. }
            | Return { .. }
            | Jump { .. }
            | Branch { .. }
            | Switch { .. }
            | IndirectBranch { .. }
            | Unreachable
            | Resume { .. }
            | CatchReturn { .. }
            | CleanupReturn { .. } => Type::Void,
        })
    }

    /// Element `index` of a struct, an array or a vector, if it has so many.
    pub fn element<'t>(&'t self, ty: &'t Type, index: u64) -> Option<&'t Type> {
        match ty {
            Type::Array { length, element } => (index < *length).then_some(element),
            Type::Vector { length, element, .. } => (index < u64::from(*length)).then_some(element),
            _ => self.fields(ty)?.fields.get(usize::try_from(index).ok()?),
        }
    }

    /// What `extractvalue` finds at `indices`.
    pub fn member<'t>(&'t self, ty: &'t Type, indices: &[u32]) -> Option<&'t Type> {
        indices.iter().try_fold(ty, |ty, &index| self.element(ty, index.into()))
    }

    /// The offset of a `getelementptr`, as a number of bytes plus each variable index times its stride. It
    /// wraps. None where a size is not known.
    pub fn offset<'o>(
        &self,
        source: &Type,
        indices: &'o [Operand],
    ) -> Option<(i64, Vec<(&'o Operand, u64)>)> {
        let (mut bytes, mut scaled) = (0_i64, Vec::new());
        let mut ty = source;
        for (place, index) in indices.iter().enumerate() {
            let is_lane = place > 0 && ty.lanes().is_some();
            match ty {
                _ if place == 0 => {}
                Type::Array { element, .. } | Type::Vector { element, .. } => ty = element,
                _ => {
                    let field = index.unsigned()?;
                    bytes = bytes.wrapping_add_unsigned(self.field_offset(ty, field as usize)?);
                    ty = self.element(ty, field)?;
                    continue;
                }
            }
            match index.signed() {
                Some(0) => {}
                Some(count) => {
                    bytes = bytes
                        .wrapping_add(count.wrapping_mul(self.layout(ty)?.stride(is_lane) as i64));
                }
                None => scaled.push((index, self.layout(ty)?.stride(is_lane))),
            }
        }
        Some((bytes, scaled))
    }
}
