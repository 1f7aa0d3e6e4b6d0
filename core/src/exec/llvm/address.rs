//! `getelementptr`, and the comparison of pointers.

use smallvec::SmallVec;

use super::memory::Memory;
use super::scalar::{Opcode, Operation, Survey};
use super::shape::{Scalar, layout};
use super::value::{Cause, Value, low_ones, mistyped, signed};
use super::world::Context;
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{Constant, Flags, IntPredicate, Operand, Type};
use crate::exec::{Result, unsupported};

pub struct Address {
    flags: Flags,
    /// Of the pointer, and of its offsets.
    width: u32,
    index_width: u32,
    /// Each has to keep the flags, so they are not summed up beforehand.
    terms: Vec<Term>,
    /// Of a vector of pointers.
    length: Option<u32>,
}

struct Term {
    bytes: u64,
    /// The width of the operand that multiplies `bytes`. A field has none.
    width: Option<u32>,
}

impl Address {
    /// With its operands: the base, and the indices that are left.
    pub fn of<'o>(
        module: &Module<'_>,
        flags: Flags,
        source: &Type,
        base: &'o Operand,
        indices: &'o [Operand],
    ) -> Result<(Address, Vec<&'o Operand>)> {
        let (Type::Pointer(space), Scalar::Pointer(width)) =
            (base.ty.scalar(), Scalar::of(module, &base.ty)?)
        else {
            return Err(mistyped());
        };
        let index_width = module.data_layout().pointer(*space).index_bits.min(width);
        let length = indices.iter().chain([base]).find_map(|operand| operand.ty.lanes());
        if let Some((_, true) | (0x10000.., _)) = length {
            return Err(unsupported("so long a vector of pointers"));
        }

        let (mut terms, mut operands, mut ty) = (Vec::new(), vec![base], source);
        for (place, index) in indices.iter().enumerate() {
            let is_lane = place > 0 && ty.lanes().is_some();
            match ty {
                _ if place == 0 => {}
                Type::Array { element, .. } | Type::Vector { element, .. } => ty = element,
                _ => {
                    layout(module, ty)?;
                    let field = field(index).ok_or_else(mistyped)?;
                    let bytes = module.field_offset(ty, field as usize).ok_or_else(mistyped)?;
                    if bytes != 0 {
                        terms.push(Term { bytes, width: None });
                    }
                    ty = module.element(ty, field).ok_or_else(mistyped)?;
                    continue;
                }
            }
            if index.unsigned() != Some(0) {
                let width = Scalar::of(module, &index.ty)?.width();
                terms.push(Term { bytes: layout(module, ty)?.stride(is_lane), width: Some(width) });
                operands.push(index);
            }
        }
        Ok((Address { flags, width, index_width, terms, length: length.map(|it| it.0) }, operands))
    }

    pub fn apply(
        &self,
        operands: &[Value],
        memory: &Memory,
        cx: &mut Context<'_>,
    ) -> Result<Value> {
        let Some(length) = self.length else { return self.on_lane(operands, memory, cx) };
        cx.steps += u64::from(length);
        let lane = |index| {
            let scalars: Result<SmallVec<[_; 4]>> =
                operands.iter().map(|it| it.lane(index).cloned()).collect();
            self.on_lane(&scalars?, memory, cx)
        };
        (0..length as usize).map(lane).collect::<Result<Vec<_>>>().map(Value::aggregate)
    }

    fn on_lane(&self, operands: &[Value], memory: &Memory, cx: &mut Context<'_>) -> Result<Value> {
        if let Some(result) = self.on_fixed(operands.iter(), memory, cx) {
            return Ok(result);
        }
        if let Some(poison) = operands.iter().find(|it| matches!(it, Value::Poison(_))) {
            return Ok(poison.clone());
        }

        // If some choice of `undef` makes poison, it is no better than that.
        let surveys = operands.iter().map(|it| Survey::of(it, cx)).collect::<Result<Vec<_>>>()?;
        for turn in 0..surveys.iter().map(|survey| survey.samples.len()).max().unwrap_or(0) {
            let samples = surveys.iter().map(|survey| &survey.samples[turn % survey.samples.len()]);
            if let Some(poison @ Value::Poison(_)) = self.on_fixed(samples, memory, cx) {
                return Ok(poison);
            }
        }

        let is_exhausted = surveys.iter().all(|survey| survey.is_complete)
            && surveys.iter().filter(|survey| survey.varies()).count() < 2;
        if !self.flags.is_empty() && !is_exhausted {
            cx.approximate("an address that depends on `undef` is only approximated");
        }

        let (base, indices) = operands.split_first().ok_or_else(mistyped)?;
        let mut indices = indices.iter().cloned();
        self.terms.iter().try_fold(base.clone(), |address, term| {
            let index = term.width.and_then(|_| indices.next()).unwrap_or(Value::Bits(1));
            let opcode = Opcode::Offset { index_width: term.width.unwrap_or(64) };
            Operation::plain(opcode, Scalar::Pointer(self.width))
                .apply(&[address, index, Value::Bits(term.bytes)], cx)
        })
    }

    /// None unless all operands are fixed scalars.
    #[inline]
    pub fn on_fixed<'v>(
        &self,
        mut operands: impl Iterator<Item = &'v Value>,
        memory: &Memory,
        cx: &mut Context<'_>,
    ) -> Option<Value> {
        let base = operands.next()?;
        let (start, bits) = (base.word()?, self.index_width);
        let mask = low_ones(bits);
        let fits = |number: i128| i128::from(signed(number as u64, bits)) == number;

        // The offset so far, read in both ways, and how far it has been to either side.
        let (mut offset, mut unsigned_offset) = (0_i128, 0_u128);
        let (mut least, mut most) = (0, 0);
        let (mut wraps_signed, mut wraps_unsigned, mut moves) = (false, false, false);
        for term in &self.terms {
            let index = match term.width {
                None => 1,
                Some(width) => {
                    let (index, fits_signed, fits_unsigned) =
                        narrowed(operands.next()?, width, bits)?;
                    wraps_signed |= !fits_signed;
                    wraps_unsigned |= !fits_unsigned;
                    index
                }
            };
            let product = i128::from(index) * i128::from(term.bytes);
            offset = offset.wrapping_add(product);
            unsigned_offset = unsigned_offset
                .saturating_add(u128::from(index as u64 & mask) * u128::from(term.bytes));
            wraps_signed |= !fits(product) || !fits(offset);
            moves |= index != 0;
            (least, most) = (offset.min(least), offset.max(most));
        }

        let low = i128::from(start & mask);
        wraps_signed |= least < -low || most > i128::from(mask) - low;
        wraps_unsigned |= unsigned_offset > u128::from(mask - (start & mask));
        if self.flags.contains(Flags::INBOUNDS)
            && moves
            && !stays_within(base, least, most, memory, cx)
        {
            return Some(cx.poison(Cause::Bounds));
        }
        if self.flags.contains(Flags::NUSW) && wraps_signed
            || self.flags.contains(Flags::NUW) && wraps_unsigned
        {
            return Some(cx.poison(Cause::AddressWrap));
        }
        Some(base.with_address(start & !mask | start.wrapping_add(offset as u64) & mask))
    }

    pub fn is_scalar(&self) -> bool {
        self.length.is_none()
    }
}

/// The number of a field, which in a vector of pointers is the same in all lanes.
fn field(index: &Operand) -> Option<u64> {
    match index.constant()? {
        Constant::Zero => Some(0),
        Constant::Splat(lane) => lane.unsigned(),
        Constant::Aggregate(lanes) => lanes.first()?.unsigned(),
        _ => index.unsigned(),
    }
}

/// An index of `from` bits in `to` bits, and whether that keeps its signed and its unsigned value.
#[inline]
fn narrowed(index: &Value, from: u32, to: u32) -> Option<(i64, bool, bool)> {
    if let Value::Wide(number) = index {
        let is_small = |bits: u32| number.bits() <= bits.into();
        let fits_signed = is_small(to - 1)
            || (&**number >> (to - 1)).count_ones() == u64::from(from.saturating_sub(to) + 1);
        return Some((signed(index.low().ok()? as u64, to), fits_signed, is_small(to)));
    }
    let word = index.word()?;
    let (wide, narrow) = (signed(word, from.min(64)), signed(word, from.min(to)));
    Some((narrow, wide == narrow, word <= low_ones(to)))
}

/// Whether `base`, moved that far to either side, is in its object or at its end. It may be dead.
#[inline]
fn stays_within(
    base: &Value,
    least: i128,
    most: i128,
    memory: &Memory,
    cx: &mut Context<'_>,
) -> bool {
    match memory
        .resolve(base)
        .and_then(|pointer| Some((pointer.address, memory.get(pointer.object)?)))
    {
        Some((address, object)) => {
            let offset = i128::from(address) - i128::from(object.address);
            least >= -offset && most <= i128::from(object.size) - offset
        }
        None if base.word() == Some(0) && !memory.is_null_valid => false,
        None => {
            cx.approximate("the object of a pointer is not known");
            true
        }
    }
}

/// Notes if the result of comparing two pointers depends on where the run has put its own objects.
pub fn note_comparison(
    predicate: Opcode,
    a: &Value,
    b: &Value,
    memory: &Memory,
    cx: &mut Context<'_>,
) {
    let object = |value: &Value| {
        if let Value::Pointer(pointer) = value { Some(pointer.object) } else { None }
    };
    let is_given = |value| object(value).is_none_or(|id| memory.is_inherited(id));
    let is_distinct = |value: &Value| {
        value.word() == Some(0) || object(value).is_some() && memory.has_room(value, 1)
    };
    let is_equality = matches!(predicate, Opcode::IntCompare(IntPredicate::Eq | IntPredicate::Ne));

    let is_certain = object(a) == object(b)
        || is_given(a) && is_given(b)
        || is_equality && is_distinct(a) && is_distinct(b);
    if !is_certain {
        cx.approximate("this depends on where objects are in memory");
    }
}
