//! Objects, and what is computed from pointers into them.

use super::memory::Step;
use super::outside::{Facts, Outside};
use super::value::{
    ANY_OBJECT, INDEX_BITS, Lane, NO_OBJECT, OBJECT_BITS, Pointer, Value, is_local, is_private,
};
use super::{Encoded, Encoder, Local, Unencoded, unsupported};
use crate::compare::circuit::{
    Bit, FALSE, TRUE, Word, number, sign, sign_extend, value_of, zero_extend,
};
use crate::dialect::llvm::view::{Flags, Instruction, IntPredicate, Intrinsic, Operand, Type};
use crate::ir::{OpId, ValueId};

/// What is known of `object`, which is one of `locals` or of the outside.
pub fn facts(outside: &mut Outside<'_>, locals: &[Local], object: &[Bit]) -> Facts {
    let c = outside.c;
    let mut facts = Facts::nothing(outside.width);
    for local in locals {
        match c.is_number(object, local.object) {
            FALSE => {}
            is_it => facts = Facts::select(c, is_it, &local.facts, &facts),
        }
    }
    match is_local(object) {
        TRUE => facts,
        is_local => Facts::select(c, is_local, &facts, &outside.facts(&object[..INDEX_BITS])),
    }
}

/// Where a new object lies.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Stack,
    Heap,
}

impl Encoder<'_, '_> {
    pub(super) fn facts(&mut self, object: &[Bit]) -> Facts {
        facts(self.outside, &self.out.locals, object)
    }

    pub(super) fn address(&mut self, pointer: &[Bit]) -> Word {
        let pointer = Pointer::of(pointer);
        self.c.add(&self.facts(pointer.object).address, pointer.offset)
    }

    /// The address, for a use that can tell where objects lie.
    pub(super) fn reveal_address(&mut self, pointer: &[Bit]) -> Word {
        self.outside.addresses_matter = true;
        self.out.is_exact &= is_local(Pointer::of(pointer).object) == FALSE;
        self.note_capture(pointer);
        self.address(pointer)
    }

    pub(super) fn is_null(&mut self, pointer: &[Bit]) -> Bit {
        let Pointer { object, offset, .. } = Pointer::of(pointer);
        if is_local(object) == TRUE && value_of(offset) == Some(0) {
            return FALSE;
        }
        self.c.is_zero(&self.address(pointer))
    }

    /// An object of the function's own is only as aligned as it asked to be.
    pub(super) fn is_aligned(&mut self, pointer: &[Bit], align: u64) -> Bit {
        let c = self.c;
        let Pointer { object, offset, .. } = Pointer::of(pointer);
        let digits = (align.max(1).ilog2() as usize).min(offset.len());
        let weaker = self.out.locals.iter().filter(|local| local.align < align);
        let is_weaker = c.any(weaker.map(|local| c.is_number(object, local.object)));

        let facts = self.facts(object);
        let start = c.select(facts.is_aligned, &number(0, digits), &facts.address[..digits]);
        c.and(!is_weaker, c.is_zero(&c.add_with_carry(&start, &offset[..digits], FALSE).0))
    }

    pub(super) fn compare_pointers(
        &mut self,
        predicate: IntPredicate,
        flags: Flags,
        left: &Lane,
        right: &Lane,
    ) -> Lane {
        let c = self.c;
        let (a, b) = (Pointer::of(&left.bits), Pointer::of(&right.bits));
        let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
        let is_null =
            |it: Pointer<'_>| c.and(c.is_number(it.object, NO_OBJECT), c.is_zero(it.offset));

        let words = if is_equality && flags.is_empty() && a.object == b.object {
            [a.offset.to_vec(), b.offset.to_vec()]
        } else if is_equality && flags.is_empty() && (is_null(a) == TRUE || is_null(b) == TRUE) {
            [vec![self.is_null(&left.bits)], vec![self.is_null(&right.bits)]]
        } else {
            [self.reveal_address(&left.bits), self.reveal_address(&right.bits)]
        };
        self.note_capture(&left.bits);
        self.note_capture(&right.bits);
        let [a, b] = words;
        let (left, right) = (Lane { bits: a, ..*left }, Lane { bits: b, ..*right });
        self.compare_integers(predicate, flags, &left, &right)
    }

    pub(super) fn element_pointer(
        &mut self,
        flags: Flags,
        source: &Type,
        base: &Operand,
        indices: &[Operand],
    ) -> Encoded<Value> {
        // Each index counts in steps of some size, or stands for a field's offset.
        let mut strides = Vec::new();
        let mut ty = source;
        for (place, index) in indices.iter().enumerate() {
            if place > 0 && self.module.fields(ty).is_some() {
                let field = self.operand(index)?.first().and_then(|lane| value_of(&lane.bits));
                let field = field.unwrap_or(u64::MAX);
                let found = self
                    .module
                    .field_offset(ty, field as usize)
                    .zip(self.module.element(ty, field));
                let Some((offset, member)) = found else { return unsupported("this field") };
                strides.push(Stride::Field(offset));
                ty = member;
                continue;
            }
            match ty {
                _ if place == 0 => {}
                Type::Array { element, .. } => ty = element,
                _ => return unsupported(format!("an index into `{ty}`")),
            }
            strides.push(Stride::Element(self.layout(ty)?.size));
        }

        let operands: Vec<_> = [base].into_iter().chain(indices).collect();
        self.each_lane(&operands, |it, lanes| Ok(it.advance(flags, &strides, lanes)))
    }

    fn advance(&mut self, flags: Flags, strides: &[Stride], lanes: &[Lane]) -> Lane {
        let (c, width) = (self.c, self.outside.width);
        let base = Pointer::of(&lanes[0].bits);
        let mut poison = c.any(lanes.iter().map(|lane| lane.poison));
        let signs = [(Flags::NUSW, true), (Flags::NUW, false)];
        let signs: Vec<bool> =
            signs.iter().filter(|it| flags.contains(it.0)).map(|it| it.1).collect();

        let facts = (!signs.is_empty()).then(|| self.facts(base.object));
        let (mut offset, mut total) = (base.offset.to_vec(), number(0, width));
        let (mut leaves_bounds, mut moves) = (FALSE, FALSE);
        for (stride, index) in strides.iter().zip(&lanes[1..]) {
            let (count, size) = match *stride {
                Stride::Field(offset) => (number(1, width), offset),
                Stride::Element(size) => (sign_extend(&index.bits, width), size),
            };
            let size = number(size.into(), width);
            let step = c.multiply(&count, &size);
            let next = c.add(&offset, &step);

            for &is_signed in &signs {
                let extend = if is_signed { sign_extend } else { zero_extend };
                if index.bits.len() > width && matches!(stride, Stride::Element(_)) {
                    poison = c.or(poison, !c.equal(&extend(&count, index.bits.len()), &index.bits));
                }
                poison = c.or(poison, c.multiply_overflows(is_signed, &count, &size));
                poison = c.or(poison, c.add_overflows(is_signed, &total, &step));
            }
            if let Some(facts) = &facts {
                // What stays within an object does not wrap around.
                if flags.contains(Flags::INBOUNDS) {
                    leaves_bounds = c.or(leaves_bounds, c.unsigned_less(&facts.size, &next));
                    poison = c.or(poison, c.and(flags.contains(Flags::NUW).into(), sign(&step)));
                } else {
                    self.out.is_exact &= is_local(base.object) == FALSE;
                    let carry = c.add_overflows(false, &c.add(&facts.address, &offset), &step);
                    let wraps =
                        signs.iter().map(|&signed| c.xor(carry, c.and(signed.into(), sign(&step))));
                    poison = c.or(poison, c.any(wraps));
                }
            }
            moves = c.or(moves, !c.is_zero(&step));
            (offset, total) = (next, c.add(&total, &step));
        }

        if let Some(facts) = facts.filter(|_| flags.contains(Flags::INBOUNDS)) {
            let is_outside = c.or(leaves_bounds, c.unsigned_less(&facts.size, base.offset));
            poison = c.or(poison, c.and(moves, is_outside));
            self.unknown_if(c.and(moves, self.is_wild(&lanes[0].bits)), WILD);
        }
        Lane { bits: base.at(&offset), poison }
    }

    /// It was made from an integer that is not zero.
    pub(super) fn is_wild(&self, pointer: &[Bit]) -> Bit {
        let pointer = Pointer::of(pointer);
        self.c.and(self.c.is_number(pointer.object, ANY_OBJECT), !self.c.is_zero(pointer.offset))
    }

    pub(super) fn alloca(
        &mut self,
        op: OpId,
        ty: &Type,
        count: Option<&Operand>,
        align: Option<u64>,
    ) -> Encoded<Value> {
        let (c, width, layout) = (self.c, self.outside.width, self.layout(ty)?);
        let mut size = number(layout.size.into(), width);
        if let Some(count) = count {
            let count = self.well_defined_operand(count)?;
            let is_cut = !c.is_zero(count.get(width..).unwrap_or(&[]));
            let count = zero_extend(&count, width);
            self.unknown_if(c.or(is_cut, c.multiply_overflows(false, &count, &size)), HUGE);
            size = c.multiply(&count, &size);
        }
        self.unknown_if(sign(&size), HUGE);
        let result = self.side.function[op].results().first().copied();
        let pointer = self.allocate(result, Storage::Stack, size, align.unwrap_or(layout.align))?;
        Ok([Lane::defined(pointer)].into())
    }

    /// Makes the object that `value` points to.
    pub(super) fn allocate(
        &mut self,
        value: Option<ValueId>,
        storage: Storage,
        size: Word,
        align: u64,
    ) -> Encoded<Word> {
        let fate = value.map_or(Fate::default(), |value| self.fate(value));
        let kind: u128 = if fate.escapes { 1 } else { 3 };
        let index = self.out.locals.iter().filter(|it| it.object >> INDEX_BITS == kind).count();
        if index >> INDEX_BITS != 0 {
            return Err(Unencoded::TooLarge);
        }

        let object = kind << INDEX_BITS | index as u128;
        let facts = Facts {
            address: self.outside.local_address(object, align),
            size,
            is_on_heap: (storage == Storage::Heap).into(),
            ..Facts::nothing(self.outside.width)
        };
        let is_placed = self.c.or(sign(&facts.size), facts.is_placed(self.c));
        self.out.is_possible = self.c.and(self.out.is_possible, is_placed);
        let may_end = storage == Storage::Heap || fate.has_lifetime;
        self.out.locals.push(Local { object, is_made: self.now.is_reached, facts, align, may_end });

        if !fate.starts_later {
            let object = number(object, OBJECT_BITS);
            self.then(Step::Life { object, is_alive: true, condition: TRUE });
        }
        Ok(Pointer::into_object(object, &number(0, self.outside.width)))
    }

    /// How many of the function's objects others may reach.
    pub(super) fn shared_locals(&self) -> usize {
        let is_shared = |local: &&Local| is_private(&number(local.object, OBJECT_BITS)) == FALSE;
        self.out.locals.iter().filter(is_shared).count()
    }

    fn fate(&self, pointer: ValueId) -> Fate {
        let mut fate = Fate::default();
        for (value, instruction) in self.side.final_uses(pointer) {
            match instruction {
                Instruction::Load { .. } | Instruction::IntCompare { .. } => {}
                Instruction::Store { value: stored, .. } if stored.local() != Some(value) => {}
                Instruction::Call(call) => match call.intrinsic() {
                    Some(Intrinsic::LifetimeStart) => {
                        (fate.starts_later, fate.has_lifetime) = (true, true)
                    }
                    Some(Intrinsic::LifetimeEnd) => fate.has_lifetime = true,
                    _ => fate.escapes |= !self.keeps_to_itself(call),
                },
                _ => fate.escapes = true,
            }
        }
        fate
    }
}

pub const WILD: &str = "pointers made from integers";
const HUGE: &str = "objects that fill half of all memory";

enum Stride {
    Element(u64),
    Field(u64),
}

/// What the function does with an object.
#[derive(Default)]
struct Fate {
    escapes: bool,
    has_lifetime: bool,
    starts_later: bool,
}
