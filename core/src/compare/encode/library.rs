//! The intrinsics and library functions that work on memory.

use super::memory::{Byte, Step};
use super::pointer::Storage;
use super::value::{Lane, NO_OBJECT, Pointer, Value, is_local};
use super::{Encoded, Encoder, Source, unsupported};
use crate::compare::circuit::{Bit, FALSE, TRUE, Word, number, sign, value_of, zero_extend};
use crate::compare::library::{Routine, routine};
use crate::dialect::llvm::view::{Attr, Call, Intrinsic, Memory, ModRef, Type};
use crate::ir::OpId;

/// What allocators align to.
const HEAP_ALIGN: u64 = 16;
/// Of the bytes that `strlen` and `memcmp` read, where no constant tells.
const MAX_SCANNED: u64 = 16;
const MAX_CONSTANT_SCANNED: u64 = 256;

impl Encoder<'_, '_> {
    /// Whether the callee does not let others reach what it is given.
    pub(super) fn keeps_to_itself(&self, call: &Call) -> bool {
        use Routine::*;
        match routine(self.module, call) {
            Some(Free | CompareBytes { .. } | StringLength) => true,
            Some(Copy { .. } | Fill) => call.intrinsic().is_some(),
            _ => false,
        }
    }

    /// None if the callee is not known here.
    pub(super) fn built_in(
        &mut self,
        op: OpId,
        call: &Call,
        arguments: &[Value],
    ) -> Encoded<Option<Value>> {
        let lanes: Vec<&Lane> = arguments.iter().filter_map(|value| value.first()).collect();
        let takes =
            |last: fn(&Type) -> bool| call.arguments.last().is_some_and(|it| last(&it.operand.ty));
        match call.intrinsic() {
            Some(Intrinsic::Assume) if takes(|ty| ty.is_int()) => {
                self.assume(lanes[0], &call.bundles)?
            }
            Some(Intrinsic::Donothing) => {}
            Some(marker @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
                if takes(|ty| ty.is_pointer()) =>
            {
                self.lifetime(lanes[lanes.len() - 1], marker == Intrinsic::LifetimeStart)?;
            }
            _ => {
                let Some(routine) = routine(self.module, call) else { return Ok(None) };
                let bits = self.routine(op, routine, call, &lanes)?;
                return Ok(Some(
                    bits.into_iter()
                        .filter(|_| call.result.is_int() || call.result.is_pointer())
                        .collect(),
                ));
            }
        }
        Ok(Some(Value::default()))
    }

    fn routine(
        &mut self,
        op: OpId,
        routine: Routine,
        call: &Call,
        lanes: &[&Lane],
    ) -> Encoded<Option<Lane>> {
        let (c, width) = (self.c, self.outside.width);
        if call.intrinsic().is_some()
            && lanes.get(3).is_some_and(|volatile| volatile.bits != [FALSE])
        {
            return unsupported("volatile and atomic accesses");
        }
        let size = |it: &mut Self, lane: &Lane| {
            let bits = it.well_defined(lane);
            it.unknown_if(
                !c.is_zero(bits.get(width..).unwrap_or(&[])),
                "sizes that no address can hold",
            );
            zero_extend(&bits, width)
        };
        let result_width = call.result.bits().unwrap_or(0) as usize;

        Ok(match routine {
            Routine::Allocate { may_fail } => {
                let size = size(self, lanes[0]);
                Some(self.allocation(op, size, FALSE, may_fail)?)
            }
            Routine::AllocateZeros => {
                let (count, each) = (size(self, lanes[0]), size(self, lanes[1]));
                self.make_room(2 * width * width, &[&count, &each])?;
                let length = c.multiply(&count, &each);
                let pointer = self.allocation(
                    op,
                    length.clone(),
                    c.multiply_overflows(false, &count, &each),
                    true,
                )?;
                let made = self.out.locals.last().map_or(NO_OBJECT, |local| local.object);
                let to = self.place(&Pointer::into_object(made, &number(0, width)));
                self.then(Step::Fill { to, length, byte: Byte::number(&[], FALSE) });
                Some(pointer)
            }
            Routine::Free => {
                self.free(lanes[0])?;
                None
            }
            Routine::Fill => {
                let length = size(self, lanes[2]);
                let pointer = self.range(lanes[0], &length, ModRef::WRITE)?;
                let to = self.place(&pointer);
                self.then(Step::Fill {
                    to,
                    length,
                    byte: Byte::number(&lanes[1].bits, lanes[1].poison),
                });
                Some(lanes[0].clone())
            }
            Routine::Copy { may_overlap } => {
                let length = size(self, lanes[2]);
                let target = self.range(lanes[0], &length, ModRef::WRITE)?;
                let source = self.range(lanes[1], &length, ModRef::READ)?;
                let (a, b) = (Pointer::of(&target), Pointer::of(&source));
                if !may_overlap && c.equal(a.object, b.object) != FALSE {
                    let is_near = |x, y| c.unsigned_less(&c.subtract(x, y), &length);
                    let overlaps = c.or(is_near(a.offset, b.offset), is_near(b.offset, a.offset));
                    self.undefined_if(c.all([
                        c.equal(a.object, b.object),
                        !c.equal(a.offset, b.offset),
                        overlaps,
                    ]));
                }
                let (to, from) = (self.place(&target), self.place(&source));
                self.then(Step::Copy { to, length, from });
                Some(lanes[0].clone())
            }
            Routine::CompareBytes { tells_order } => {
                let length = size(self, lanes[2]);
                Some(self.compare_bytes(
                    [lanes[0], lanes[1]],
                    &length,
                    result_width,
                    tells_order,
                )?)
            }
            Routine::StringLength => {
                Some(Lane::defined(self.string_length(lanes[0], result_width)?))
            }
        })
    }

    /// Demands that `length` bytes may be accessed. With none, the pointer may be anything.
    fn range(&mut self, pointer: &Lane, length: &[Bit], kind: ModRef) -> Encoded<Word> {
        let happens = !self.c.is_zero(length);
        let outer = self.now.is_reached;
        self.now.is_reached = self.c.and(outer, happens);
        let pointer = self.well_defined(pointer);
        self.now.is_reached = outer;
        let is_dead = self.access(&pointer, length, kind, happens)?;
        self.unknown_if(self.c.and(happens, is_dead), "a copy from a slot that has ended");
        Ok(pointer)
    }

    fn lifetime(&mut self, pointer: &Lane, is_alive: bool) -> Encoded<()> {
        let c = self.c;
        let Pointer { object, offset, .. } = Pointer::of(&pointer.bits);
        let is_slot = c.all([is_local(object), !self.facts(object).is_on_heap, c.is_zero(offset)]);
        if value_of(object).is_none() || is_slot != TRUE || pointer.poison != FALSE {
            return unsupported("the lifetime of something that is not just one slot");
        }
        self.then(Step::Life { object: object.to_vec(), is_alive, condition: TRUE });
        Ok(())
    }

    /// The heap is memory that the function's attributes may rule out.
    fn use_heap(&mut self) {
        let is_new =
            self.promises_more_of_callees() && self.side.header.attributes.memory() != Memory::ANY;
        self.unknown_if(is_new.into(), "what the function newly promises of its callees");
    }

    fn allocation(
        &mut self,
        op: OpId,
        size: Word,
        overflows: Bit,
        may_fail: bool,
    ) -> Encoded<Lane> {
        let c = self.c;
        self.use_heap();
        let mut fails = c.or(overflows, sign(&size));
        if may_fail {
            let chooses_to = self.choose(Source::AllocationFails, 1)[0];
            fails = c.or(fails, c.and(self.outside.may_run_out, chooses_to));
        } else {
            self.unknown_if(fails, "an allocation that throws");
            fails = FALSE;
        }
        let result = self.side.function[op].results().first().copied();
        let pointer = self.allocate(result, Storage::Heap, size, HEAP_ALIGN)?;
        Ok(Lane::defined(c.select(fails, &number(NO_OBJECT, pointer.len()), &pointer)))
    }

    fn free(&mut self, pointer: &Lane) -> Encoded<()> {
        let c = self.c;
        self.use_heap();
        let pointer = self.well_defined(pointer);
        let Pointer { object, offset, parameter } = Pointer::of(&pointer);
        let happens = !self.is_null(&pointer);
        let is_allocation =
            c.all([self.facts(object).is_on_heap, c.is_zero(offset), self.is_alive(object)?]);
        self.unknown_if(self.is_wild(&pointer), super::pointer::WILD);
        self.undefined_if(c.all([happens, !is_allocation, !self.is_wild(&pointer)]));

        let is_restricted =
            super::attributes::Restrictions::FREE.hold_for(c, parameter, &self.out.restrictions);
        let never_frees =
            c.and(self.side.header.attributes.has(Attr::NOFREE).into(), !is_local(object));
        let is_forbidden =
            c.any([is_restricted, never_frees, self.is_forbidden(&pointer, ModRef::WRITE, FALSE)]);
        self.unknown_if(c.and(happens, is_forbidden), "freeing what must not be freed");
        self.then(Step::Life { object: object.to_vec(), is_alive: false, condition: happens });
        Ok(())
    }

    fn character(&mut self, pointer: &[Bit], at: u64) -> Encoded<Lane> {
        let place = self.place(pointer).plus(at);
        let byte = self.read(place)?;
        self.out.is_exact &= is_local(&byte.provenance) == FALSE;
        let lane = Lane { bits: self.data_in(&[byte]), poison: byte.poison };
        Ok(self.another_use(&[lane].into())[0].clone())
    }

    fn compare_bytes(
        &mut self,
        pointers: [&Lane; 2],
        length: &[Bit],
        width: usize,
        tells_order: bool,
    ) -> Encoded<Lane> {
        let c = self.c;
        let a = self.range(pointers[0], length, ModRef::READ)?;
        let b = self.range(pointers[1], length, ModRef::READ)?;
        let count =
            value_of(length).filter(|&count| count <= MAX_CONSTANT_SCANNED).unwrap_or(MAX_SCANNED);
        self.unknown_if(c.unsigned_less(&number(count.into(), length.len()), length), LONG);

        let (mut differs, mut is_less, mut poison) = (FALSE, FALSE, FALSE);
        for at in 0..count {
            let (x, y) = (self.character(&a, at)?, self.character(&b, at)?);
            let counts = c.and(!differs, c.unsigned_less(&number(at.into(), length.len()), length));
            poison = c.or(poison, c.and(counts, c.or(x.poison, y.poison)));
            is_less = c.mux(counts, c.unsigned_less(&x.bits, &y.bits), is_less);
            differs = c.or(differs, c.and(counts, !c.equal(&x.bits, &y.bits)));
        }

        // Only the sign is promised.
        let mut any = self.choose(Source::Magnitude, width);
        if tells_order {
            any[width - 1] = is_less;
        }
        any[0] = c.or(any[0], c.is_zero(&any));
        Ok(Lane { bits: c.select(differs, &any, &number(0, width)), poison })
    }

    fn string_length(&mut self, pointer: &Lane, width: usize) -> Encoded<Word> {
        let c = self.c;
        let pointer = self.well_defined(pointer);
        let mut length = number(0, width);
        let (mut goes_on, mut doubts) = (TRUE, 0);
        for at in 0..MAX_CONSTANT_SCANNED {
            let character = self.character(&pointer, at)?;
            self.access(
                &pointer,
                &number((at + 1).into(), self.outside.width),
                ModRef::READ,
                goes_on,
            )?;
            self.undefined_if(c.and(goes_on, character.poison));
            length = c.select(goes_on, &number(at.into(), width), &length);
            goes_on = c.and(goes_on, !c.is_zero(&character.bits));
            doubts += u64::from(goes_on != TRUE);
            if goes_on == FALSE || doubts == MAX_SCANNED {
                break;
            }
        }
        self.unknown_if(goes_on, LONG);
        Ok(length)
    }
}

const LONG: &str = "long strings";
