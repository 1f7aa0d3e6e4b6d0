//! Types as the interpreter needs them: with names resolved, and with their places in memory.

use num_bigint::BigUint;

use super::value::Value;
use crate::dialect::llvm::view::{FloatType, Type};
use crate::dialect::llvm::{Layout, Module};
use crate::exec::{Result, unsupported};

const MAX_WIDTH: u32 = 1 << 20;
/// How many words of 64 bits a value in a register may have.
const MAX_WORDS: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Int(u32),
    Float(FloatType),
    /// With its width.
    Pointer(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Scalar(Scalar),
    Vector {
        length: u32,
        element: Scalar,
    },
    /// An array, a struct or `void`: each member with its offset, and how many bytes a store writes.
    Members {
        members: Vec<(u64, Shape)>,
        size: u64,
    },
}

impl Scalar {
    pub const BOOL: Scalar = Scalar::Int(1);

    /// Of a scalar, or of the lanes of a vector.
    pub fn of(module: &Module<'_>, ty: &Type) -> Result<Scalar> {
        let width = |space| module.data_layout().pointer(space).bits;
        match *ty.scalar() {
            Type::Int(width @ 1..=MAX_WIDTH) => Ok(Scalar::Int(width)),
            Type::Float(float) => Ok(Scalar::Float(float)),
            Type::Pointer(space) if width(space) <= 64 => Ok(Scalar::Pointer(width(space))),
            _ => Err(unsupported(&format!("this on the type `{ty}`"))),
        }
    }

    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Scalar::Int(width) | Scalar::Pointer(width) => width,
            Scalar::Float(float) => float.bits(),
        }
    }

    pub fn size(self) -> u64 {
        self.width().div_ceil(8).into()
    }

    pub fn zero(self) -> Value {
        Value::number(BigUint::ZERO, self.width())
    }
}

impl Shape {
    pub fn of(module: &Module<'_>, ty: &Type) -> Result<Shape> {
        Shape::within(module, ty, &mut { MAX_WORDS })
    }

    fn within(module: &Module<'_>, ty: &Type, room: &mut u64) -> Result<Shape> {
        let refusal = || unsupported(&format!("this on the type `{ty}`"));
        let mut take = |words: u64| -> Result<()> {
            *room = room.checked_sub(words).ok_or_else(refusal)?;
            Ok(())
        };

        match *ty {
            Type::Void | Type::Token | Type::Metadata => {
                Ok(Shape::Members { members: Vec::new(), size: 0 })
            }
            Type::Vector { is_scalable: true, .. } => Err(unsupported("scalable vectors")),
            Type::Vector { length, .. } => {
                let element = Scalar::of(module, ty)?;
                take(u64::from(length) * element.size().div_ceil(8))?;
                Ok(Shape::Vector { length, element })
            }
            Type::Array { .. } | Type::Struct(_) | Type::Named(_) => {
                take(1)?;
                let size = module.layout(ty).ok_or_else(refusal)?.store_size;
                let mut members = Vec::new();
                for (offset, member) in members_of(module, ty) {
                    members.push((offset, Shape::within(module, member, room)?));
                }
                Ok(Shape::Members { members, size })
            }
            _ => {
                let scalar = Scalar::of(module, ty)?;
                take(scalar.size().div_ceil(8)).map(|()| Shape::Scalar(scalar))
            }
        }
    }

    /// How many words of 64 bits a value takes in a register.
    pub fn words(module: &Module<'_>, ty: &Type) -> Result<u64> {
        let mut room = MAX_WORDS;
        Shape::within(module, ty, &mut room).map(|_| MAX_WORDS - room)
    }

    /// How many bytes a load or a store touches.
    #[inline]
    pub fn size(&self) -> u64 {
        match *self {
            Shape::Scalar(scalar) => scalar.size(),
            Shape::Vector { length, element } => {
                (u64::from(length) * u64::from(element.width())).div_ceil(8)
            }
            Shape::Members { size, .. } => size,
        }
    }

    /// A value with what `make` gives for each scalar.
    pub fn fill(&self, make: &dyn Fn(Scalar) -> Value) -> Value {
        match self {
            Shape::Scalar(scalar) => make(*scalar),
            Shape::Vector { length, element } => {
                Value::aggregate(std::iter::repeat_n(make(*element), *length as usize))
            }
            Shape::Members { members, .. } => {
                Value::aggregate(members.iter().map(|(_, member)| member.fill(make)))
            }
        }
    }
}

pub fn layout(module: &Module<'_>, ty: &Type) -> Result<Layout> {
    module
        .layout(ty)
        .ok_or_else(|| unsupported(&format!("this, as the size of `{ty}` is not known")))
}

/// The elements of an array or the fields of a struct, each with its offset. The type has a layout.
pub fn members_of<'t>(
    module: &'t Module<'_>,
    ty: &'t Type,
) -> impl Iterator<Item = (u64, &'t Type)> {
    let fields = module.struct_layout(ty);
    let stride = module.element(ty, 0).and_then(|first| module.layout(first)).map(|it| it.size);
    (0..).map_while(move |index| {
        let member = module.element(ty, index)?;
        match &fields {
            Some(fields) => Some((fields.offsets[index as usize], member)),
            None => Some((index.checked_mul(stride?)?, member)),
        }
    })
}
