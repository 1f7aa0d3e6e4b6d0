//! Values as bits. A vector or an aggregate is the row of its scalars.

use std::rc::Rc;

use super::{Encoded, unsupported};
use crate::compare::circuit::float::Format;
use crate::compare::circuit::{Bit, Circuit, FALSE, Word, number};
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{FloatType, Type};

const MAX_LANES: usize = 512;
const MAX_WIDTH: u32 = 1024;

/// One scalar.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub bits: Word,
    pub poison: Bit,
}

pub type Value = Rc<[Lane]>;

impl Lane {
    pub fn defined(bits: Word) -> Lane {
        Lane { bits, poison: FALSE }
    }

    pub fn select(c: &Circuit, condition: Bit, then: &Lane, otherwise: &Lane) -> Lane {
        // The bits of poison do not matter.
        let bits = match (!then.poison, !otherwise.poison) {
            (FALSE, _) => otherwise.bits.clone(),
            (_, FALSE) => then.bits.clone(),
            _ => c.select(condition, &then.bits, &otherwise.bits),
        };
        Lane { bits, poison: c.mux(condition, then.poison, otherwise.poison) }
    }
}

pub fn select(c: &Circuit, condition: Bit, then: &Value, otherwise: &Value) -> Value {
    then.iter().zip(otherwise.iter()).map(|(a, b)| Lane::select(c, condition, a, b)).collect()
}

/// Objects are numbered. The two highest bits tell whether the function made it, and whether nobody else
/// can reach it.
pub const OBJECT_BITS: usize = INDEX_BITS + 2;
pub const INDEX_BITS: usize = 8;
/// What a pointer that is made from null points into.
pub const NO_OBJECT: u128 = 0;
/// What a pointer that is made from an integer points into.
pub const ANY_OBJECT: u128 = 1;
pub const FIRST_GLOBAL: u128 = 2;
/// For the number of the parameter that a pointer is based on, counting from 1.
pub const PARAMETER_BITS: usize = 5;
pub const PROVENANCE_BITS: usize = OBJECT_BITS + PARAMETER_BITS;

pub fn is_local(object: &[Bit]) -> Bit {
    object[INDEX_BITS]
}

pub fn is_private(object: &[Bit]) -> Bit {
    object[INDEX_BITS + 1]
}

/// The bits of a lane that holds a pointer.
#[derive(Clone, Copy)]
pub struct Pointer<'a> {
    pub offset: &'a [Bit],
    pub object: &'a [Bit],
    pub parameter: &'a [Bit],
}

impl<'a> Pointer<'a> {
    pub fn of(bits: &'a [Bit]) -> Pointer<'a> {
        let (offset, provenance) = bits.split_at(bits.len() - PROVENANCE_BITS);
        let (object, parameter) = provenance.split_at(OBJECT_BITS);
        Pointer { offset, object, parameter }
    }

    pub fn into_object(object: u128, offset: &[Bit]) -> Word {
        [offset, &number(object, PROVENANCE_BITS)].concat()
    }

    pub fn at(self, offset: &[Bit]) -> Word {
        [offset, self.object, self.parameter].concat()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int(usize),
    Float(Format),
    /// With the width of an address.
    Pointer(usize),
}

impl Scalar {
    pub fn of(module: &Module<'_>, ty: &Type) -> Encoded<Scalar> {
        let float = |exponent, fraction| Ok(Scalar::Float(Format { exponent, fraction }));
        match *ty {
            Type::Int(width) if width <= MAX_WIDTH => Ok(Scalar::Int(width as usize)),
            Type::Float(FloatType::Half) => float(5, 10),
            Type::Float(FloatType::BFloat) => float(8, 7),
            Type::Float(FloatType::Float) => float(8, 23),
            Type::Float(FloatType::Double) => float(11, 52),
            Type::Float(FloatType::Quad) => float(15, 112),
            Type::Pointer(0) => {
                let layout = module.data_layout().pointer(0);
                if layout.bits != layout.index_bits || !matches!(layout.bits, 16 | 32 | 64) {
                    return unsupported("this layout of pointers");
                }
                Ok(Scalar::Pointer(layout.bits as usize))
            }
            _ => unsupported(format!("the type `{ty}`")),
        }
    }

    /// In memory.
    pub fn width(self) -> usize {
        match self {
            Scalar::Int(width) | Scalar::Pointer(width) => width,
            Scalar::Float(format) => 1 + format.exponent + format.fraction,
        }
    }

    /// `bits` as a lane of this type holds them. A pointer then points into nothing.
    pub fn holding(self, bits: Word) -> Word {
        if let Scalar::Pointer(_) = self { Pointer::into_object(NO_OBJECT, &bits) } else { bits }
    }
}

/// The type of each lane of `ty`.
pub fn scalars(module: &Module<'_>, ty: &Type) -> Encoded<Vec<Scalar>> {
    let mut all = Vec::new();
    for (_, part) in parts(module, ty)? {
        let length = part.lanes().map_or(1, |lanes| lanes.0 as usize);
        if all.len() + length > MAX_LANES {
            return unsupported(format!("a value as large as `{ty}`"));
        }
        all.extend(std::iter::repeat_n(Scalar::of(module, part.scalar())?, length));
    }
    Ok(all)
}

/// The scalars and vectors in `ty`, with their offsets in memory.
pub fn parts<'t>(module: &'t Module<'_>, ty: &'t Type) -> Encoded<Vec<(u64, &'t Type)>> {
    let mut found = Vec::new();
    let mut work = vec![(0_u64, ty)];
    for _ in 0..4 * MAX_LANES {
        let Some((offset, part)) = work.pop() else { return Ok(found) };
        match part {
            Type::Void => {}
            Type::Array { length, element } => {
                let Some(layout) = module.layout(part).and(module.layout(element)) else { break };
                if *length > MAX_LANES as u64 {
                    break;
                }
                work.extend((0..*length).rev().map(|at| (offset + at * layout.size, &**element)));
            }
            Type::Struct(_) | Type::Named(_) => {
                let Some((body, layout)) = module.fields(part).zip(module.struct_layout(part))
                else {
                    break;
                };
                let fields = layout.offsets.iter().zip(&body.fields).rev();
                work.extend(fields.map(|(at, field)| (offset + at, field)));
            }
            Type::Vector { is_scalable: true, .. } => break,
            _ => found.push((offset, part)),
        }
    }
    unsupported(format!("the type `{ty}`"))
}
