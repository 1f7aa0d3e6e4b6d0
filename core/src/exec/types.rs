//! The sizes of types, and where their parts lie.

use rustc_hash::FxHashMap;

use super::memory::MAX_BYTES;
use super::{Result, unsupported};
use crate::dialect::cir::{self, Module, inside, items, leading};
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
        let ty = self.read(self.module.resolve(text));
        self.depth -= 1;
        ty.inspect(|&ty| _ = self.known.insert(text.to_owned(), ty))
    }

    pub fn pointee(&mut self, pointer: &str) -> Result<Type> {
        self.named(cir::pointee(self.module.resolve(pointer)).unwrap_or_default())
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

    fn read(&mut self, text: &str) -> Result<Type> {
        let name = text.trim_start_matches('!').split(['<', ' ']).next().unwrap_or_default();
        Ok(match name {
            "cir.bool" => Type::scalar(1, Shape::Bool),
            "cir.ptr" | "cir.vptr" => {
                let target =
                    cir::pointee(text).and_then(|target| integer(self.module.resolve(target)));
                Type::scalar(
                    8,
                    if target.is_some_and(|int| int.size == 1) {
                        Shape::Text
                    } else {
                        Shape::Pointer
                    },
                )
            }
            "cir.float" => Type::scalar(4, Shape::Opaque),
            "cir.double" => Type::scalar(8, Shape::Opaque),
            "cir.long_double" => Type::scalar(16, Shape::Opaque),
            "cir.struct" | "cir.record" | "cir.union" => return self.record(text),
            _ => match cir::element(text) {
                Some((element, count)) => {
                    let element = self.named(element)?;
                    let size = element.size.saturating_mul(count);
                    self.compound(Shape::Array, vec![(0, element)], size, element.align)
                }
                None => integer(text).unwrap_or(Type::scalar(1, Shape::Opaque)),
            },
        })
    }

    fn record(&mut self, text: &str) -> Result<Type> {
        let Some(members) = inside(text, "{") else { return Ok(Type::scalar(1, Shape::Opaque)) };
        // The name may hold any word.
        let mut head = text[..Span::of(members, text).start as usize].split('"');
        let before = head.next().unwrap_or_default();
        let (is_union, is_packed) =
            (before.contains("union"), head.next_back().unwrap_or(before).contains("packed"));
        let (mut parts, mut size, mut align) = (Vec::new(), 0u64, 1);
        for member in items(members) {
            let ty = self.named(leading(&member[member.find('!').unwrap_or(0)..]))?;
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

/// `!cir.int<s, 32>`, or its usual alias `!s32i`, which a pasted function comes without.
fn integer(text: &str) -> Option<Type> {
    let spelled = text.strip_prefix("!cir.int<").and_then(|rest| rest.strip_suffix('>'));
    let (sign, bits) =
        spelled.or_else(|| text.strip_prefix('!')?.strip_suffix('i'))?.split_at_checked(1)?;
    let bits: u16 = bits.trim_start_matches([',', ' ']).parse().ok()?;
    let shape = match (sign, bits) {
        ("s", 8 | 16 | 32 | 64) => Shape::Signed,
        ("u", 8 | 16 | 32 | 64) => Shape::Unsigned,
        _ => Shape::Opaque,
    };
    Some(Type::scalar(u64::from(bits).div_ceil(8).next_power_of_two(), shape))
}
