//! The sizes of types, and where their parts lie.

use rustc_hash::FxHashMap;

use crate::dialect::cir::Module;
use crate::dialect::cir::decode::{self, Record};
use crate::exec::memory::MAX_BYTES;
use crate::exec::{Result, unsupported};
use crate::text::{Finding, MAX_NESTING, Span};

#[derive(Clone, Copy)]
pub struct Type {
    /// Just above [`MAX_BYTES`] for all that are larger.
    pub size: u64,
    align: u64,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Signed,
    Unsigned,
    Bool,
    /// A pointer to characters.
    Text,
    Pointer,
    /// Both with their index in [`Types::parts`].
    Record(usize),
    Array(usize),
    /// Can be moved about but not computed with: floating point, and records that the text does not define.
    Opaque,
}

impl Type {
    pub const POINTER: Type = Type::scalar(8, Shape::Pointer);

    const fn scalar(size: u64, shape: Shape) -> Type {
        Type { size, align: size, shape }
    }

    pub fn is_scalar(self) -> bool {
        !matches!(self.shape, Shape::Record(_) | Shape::Array(_) | Shape::Opaque)
    }

    /// A scalar is kept in 64 bits, extended as its sign asks.
    pub fn wrap(self, bits: u64) -> u64 {
        let spare = 64 - 8 * self.size.clamp(1, 8);
        match self.shape {
            Shape::Bool => bits & 1,
            Shape::Signed => ((bits << spare) as i64 >> spare) as u64,
            _ => bits << spare >> spare,
        }
    }

    pub fn number(self, bits: u64) -> i128 {
        if self.shape == Shape::Signed { (bits as i64).into() } else { bits.into() }
    }
}

pub struct Types<'a> {
    module: &'a Module<'a>,
    known: FxHashMap<String, Type>,
    /// The members of each record with their offsets, and the element of each array.
    parts: Vec<Vec<(u64, Type)>>,
    depth: usize,
}

impl<'a> Types<'a> {
    pub fn new(module: &'a Module<'a>) -> Self {
        Types { module, known: FxHashMap::default(), parts: Vec::new(), depth: 0 }
    }

    pub fn named(&mut self, text: &str) -> Result<Type> {
        if let Some(&ty) = self.known.get(text) {
            return Ok(ty);
        } else if self.depth > MAX_NESTING + 1 {
            return Err(Box::new(Finding::too_deep(Span::default())));
        }
        self.depth += 1;
        let ty = self.lay_out(text);
        self.depth -= 1;
        ty.inspect(|&ty| _ = self.known.insert(text.to_owned(), ty))
    }

    /// The type that `pointer` points to, which is unknown if it is no pointer.
    pub fn target<'t>(&self, pointer: &'t str) -> &'t str
    where
        'a: 't,
    {
        match decode::ty(self.module, pointer) {
            decode::Type::Pointer(Some(target)) => target,
            _ => "",
        }
    }

    pub fn pointee(&mut self, pointer: &str) -> Result<Type> {
        self.named(self.target(pointer))
    }

    /// The offset and type of a member or an element. A scalar is taken for the first of an array.
    pub fn part(&self, whole: Type, index: u64) -> Result<(u64, Type)> {
        let element = match whole.shape {
            Shape::Record(parts) => {
                let member = self.parts[parts].get(index as usize).copied();
                return member.ok_or_else(|| unsupported("a member that its record does not have"));
            }
            Shape::Opaque => {
                return Err(unsupported("a member of a type that the text does not define"));
            }
            Shape::Array(parts) => self.parts[parts][0].1,
            _ => whole,
        };
        Ok((index.wrapping_mul(element.size), element))
    }

    fn lay_out(&mut self, text: &str) -> Result<Type> {
        let module = self.module;
        Ok(match decode::ty(module, text) {
            decode::Type::Bool => Type::scalar(1, Shape::Bool),
            decode::Type::Integer { is_signed, bits } => {
                let shape = match bits {
                    8 | 16 | 32 | 64 if is_signed => Shape::Signed,
                    8 | 16 | 32 | 64 => Shape::Unsigned,
                    _ => Shape::Opaque,
                };
                Type::scalar(u64::from(bits).div_ceil(8).next_power_of_two(), shape)
            }
            decode::Type::Float { bytes } => Type::scalar(bytes, Shape::Opaque),
            decode::Type::Pointer(target) => {
                match target.map(|target| decode::ty(module, target)) {
                    Some(decode::Type::Integer { bits: 8, .. }) => Type::scalar(8, Shape::Text),
                    _ => Type::POINTER,
                }
            }
            decode::Type::Array { element, count } => {
                let element = self.named(element)?;
                let size = element.size.saturating_mul(count);
                self.compound(Shape::Array, vec![(0, element)], size, element.align)
            }
            decode::Type::Record(record) => self.record(record)?,
            decode::Type::Function | decode::Type::Unknown => Type::scalar(1, Shape::Opaque),
        })
    }

    fn record(&mut self, Record { members, is_union, is_packed }: Record<'_>) -> Result<Type> {
        let mut parts = Vec::new();
        let mut size = 0u64;
        let mut align = 1;
        for member in members {
            let ty = self.named(member)?;
            let own_align = if is_packed { 1 } else { ty.align };
            let offset = if is_union { 0 } else { size.next_multiple_of(own_align) };
            (size, align) = (size.max(offset + ty.size), align.max(own_align));
            parts.push((offset, ty));
        }
        Ok(self.compound(Shape::Record, parts, size.next_multiple_of(align), align))
    }

    fn compound(
        &mut self,
        shape: fn(usize) -> Shape,
        parts: Vec<(u64, Type)>,
        size: u64,
        align: u64,
    ) -> Type {
        self.parts.push(parts);
        Type { size: size.min(MAX_BYTES + 1), align, shape: shape(self.parts.len() - 1) }
    }
}
