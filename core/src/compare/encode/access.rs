//! Loads and stores: when they are allowed, and how values lie in bytes.

use super::memory::{Byte, Place, Step, array};
use super::pointer::WILD;
use super::value::{
    Lane, NO_OBJECT, OBJECT_BITS, PROVENANCE_BITS, Pointer, Scalar, Value, is_local, parts,
};
use super::{Encoded, Encoder, Source, Unencoded, unsupported};
use crate::compare::circuit::{Bit, FALSE, TRUE, Word, number};
use crate::dialect::llvm::Layout;
use crate::dialect::llvm::view::{Access, Attr, Constant, ModRef, Operand, Type};

const MAX_ACCESS: u64 = 4096;

impl Encoder<'_, '_> {
    pub(super) fn layout(&self, ty: &Type) -> Encoded<Layout> {
        self.module.layout(ty).map_or_else(|| unsupported(format!("the type `{ty}`")), Ok)
    }

    pub(super) fn then(&mut self, step: Step) {
        self.now.memory = self.outside.memory.after(self.now.memory, step);
    }

    pub(super) fn place(&mut self, pointer: &[Bit]) -> Place {
        let pointer = Pointer::of(pointer);
        self.outside.memory.place(pointer.object, pointer.offset)
    }

    pub(super) fn is_alive(&mut self, object: &[Bit]) -> Encoded<Bit> {
        let is_on_heap = self.facts(object).is_on_heap;
        self.outside.memory.is_alive(self.now.memory, object, is_on_heap)
    }

    pub(super) fn is_in_bounds(&mut self, pointer: &[Bit], length: &[Bit]) -> Encoded<Bit> {
        if self.side.header.attributes.has(Attr::NULL_POINTER_IS_VALID) {
            return unsupported("memory at null");
        }
        let c = self.c;
        let Pointer { object, offset, .. } = Pointer::of(pointer);
        let size = self.facts(object).size;
        let (end, wraps) = c.add_with_carry(offset, length, FALSE);
        Ok(c.and(!wraps, !c.unsigned_less(&size, &end)))
    }

    /// Demands that `length` bytes may be accessed, if `happens`. Tells whether they are in a dead slot of
    /// the stack, which reads as poison.
    pub(super) fn access(
        &mut self,
        pointer: &[Bit],
        length: &[Bit],
        kind: ModRef,
        happens: Bit,
    ) -> Encoded<Bit> {
        let c = self.c;
        let object = Pointer::of(pointer).object;
        let facts = self.facts(object);
        let is_dead = !self.is_alive(object)?;
        let is_dead_slot = c.all([is_dead, is_local(object), !facts.is_on_heap]);

        let is_wild = self.is_wild(pointer);
        let faults = [
            !self.is_in_bounds(pointer, length)?,
            if kind == ModRef::READ {
                c.and(is_dead, !is_dead_slot)
            } else {
                c.or(is_dead, facts.is_constant)
            },
            self.is_forbidden(pointer, kind, facts.is_constant),
        ];
        self.unknown_if(c.and(happens, is_wild), WILD);
        self.undefined_if(c.all([happens, !is_wild, c.any(faults)]));
        Ok(is_dead_slot)
    }

    /// The place of a load or a store, its size, and whether it is in a dead slot.
    fn accessed(
        &mut self,
        ty: &Type,
        pointer: &Operand,
        access: &Access,
        kind: ModRef,
    ) -> Encoded<(Place, u64, Bit)> {
        if access.is_volatile || access.ordering.is_some() {
            return unsupported("volatile and atomic accesses");
        }
        let layout = self.layout(ty)?;
        if layout.store_size > MAX_ACCESS {
            return Err(Unencoded::TooLarge);
        }
        let pointer = self.well_defined_operand(pointer)?;
        let is_aligned = self.is_aligned(&pointer, access.align.unwrap_or(layout.align));
        self.undefined_if(!is_aligned);

        let length = number(layout.store_size.into(), self.outside.width);
        let is_dead = self.access(&pointer, &length, kind, (layout.store_size > 0).into())?;
        Ok((self.place(&pointer), layout.store_size, is_dead))
    }

    pub(super) fn load(&mut self, ty: &Type, pointer: &Operand, access: &Access) -> Encoded<Value> {
        let (place, _, is_dead) = self.accessed(ty, pointer, access, ModRef::READ)?;
        self.scalars(ty)?;
        let mut lanes = Vec::new();
        for (offset, part) in parts(self.module, ty)? {
            let (place, size) = (place.plus(offset), self.layout(part)?.store_size);
            let bytes =
                (0..size).map(|at| self.read(place.plus(at))).collect::<Encoded<Vec<_>>>()?;
            match self.scalar(part)? {
                Scalar::Pointer(width) => {
                    for (at, bytes) in (0..).step_by(width / 8).zip(bytes.chunks(width / 8)) {
                        self.outside.pointer_places.push(place.plus(at));
                        lanes.push(self.pointer_in(bytes));
                    }
                }
                scalar => lanes.extend(self.numbers_in(&bytes, scalar, part)),
            }
        }
        let dying = |lane: Lane| Lane { poison: self.c.or(lane.poison, is_dead), ..lane };
        let value = lanes.into_iter().map(dying).collect();
        Ok(self.another_use(&value))
    }

    pub(super) fn read(&mut self, place: Place) -> Encoded<Byte> {
        self.check_size()?;
        self.outside.memory.read(self.now.memory, place)
    }

    /// The lowest byte first.
    fn in_order(&self, bytes: &[Byte]) -> Vec<Byte> {
        let mut bytes = bytes.to_vec();
        if self.module.data_layout().is_big_endian {
            bytes.reverse();
        }
        bytes
    }

    /// What `bytes` hold, with `undef` for those that were never written.
    pub(super) fn data_in(&mut self, bytes: &[Byte]) -> Word {
        let data: Word = bytes.iter().flat_map(|byte| byte.data).collect();
        if bytes.iter().all(|byte| byte.is_undef == FALSE) {
            return data;
        }
        let any = self.undef(Source::Undef, data.len());
        (0..data.len()).map(|at| self.c.mux(bytes[at / 8].is_undef, any[at], data[at])).collect()
    }

    fn numbers_in(&mut self, bytes: &[Byte], scalar: Scalar, ty: &Type) -> Vec<Lane> {
        let bytes = self.in_order(bytes);
        for byte in &bytes {
            self.out.is_exact &= is_local(&byte.provenance) == FALSE;
        }
        let width = scalar.width() * ty.lanes().map_or(1, |lanes| lanes.0 as usize);
        let data = self.data_in(&bytes);
        let bit = |at: usize| Lane { bits: vec![data[at]], poison: bytes[at / 8].poison };
        self.unpack(&(0..width).map(bit).collect::<Vec<_>>(), scalar.width())
    }

    fn pointer_in(&mut self, bytes: &[Byte]) -> Lane {
        let c = self.c;
        let bytes = self.in_order(bytes);
        let address = self.data_in(&bytes);

        // Bytes of different pointers make one that points into nothing.
        let first = &bytes[0].provenance;
        let is_one =
            c.all(bytes.iter().map(|it| c.and(!it.is_undef, c.equal(&it.provenance, first))));
        let provenance = c.select(is_one, first, &number(NO_OBJECT, PROVENANCE_BITS));
        let is_whole =
            c.and(is_one, c.all((1..).zip(&bytes).map(|(at, it)| c.is_number(&it.part, at))));
        let mut offset: Word = bytes.iter().flat_map(|byte| byte.offset).collect();
        if is_whole != TRUE {
            let start = self.facts(&provenance[..OBJECT_BITS]).address;
            offset = c.select(is_whole, &offset, &c.subtract(&address, &start));
        }
        Lane {
            bits: [offset, provenance].concat(),
            poison: c.any(bytes.iter().map(|it| it.poison)),
        }
    }

    pub(super) fn store(
        &mut self,
        value: &Operand,
        pointer: &Operand,
        access: &Access,
    ) -> Encoded<Value> {
        let (to, size, _) = self.accessed(&value.ty, pointer, access, ModRef::WRITE)?;
        let bytes = if value.constant() == Some(&Constant::Undef) {
            vec![Byte::undef(); size as usize]
        } else {
            let lanes = self.operand(value)?;
            self.out.outputs.extend(lanes.iter().map(|lane| lane.bits.clone()));
            self.bytes_of(&lanes, &value.ty)?
        };
        self.then(Step::Write { to, bytes });
        Ok(Value::default())
    }

    /// Padding is `undef`.
    pub(super) fn bytes_of(&mut self, mut lanes: &[Lane], ty: &Type) -> Encoded<Vec<Byte>> {
        let mut bytes = vec![Byte::undef(); self.layout(ty)?.store_size as usize];
        for (offset, part) in parts(self.module, ty)? {
            let own;
            (own, lanes) = lanes.split_at(part.lanes().map_or(1, |lanes| lanes.0 as usize));
            let written = if part.scalar().is_pointer() {
                own.iter().flat_map(|lane| self.pointer_bytes(lane)).collect()
            } else {
                let mut bits = self.pack(own);
                let spare = bits.len().next_multiple_of(8) - bits.len();
                if spare > 0 {
                    let padding = self.undef(Source::Undef, spare);
                    bits.extend(padding.into_iter().map(|bit| Lane::defined(vec![bit])));
                }
                let byte = |lane: &Lane| Byte::number(&lane.bits, lane.poison);
                self.unpack(&bits, 8).iter().map(byte).collect::<Vec<_>>()
            };
            bytes[offset as usize..][..written.len()].copy_from_slice(&written);
        }
        Ok(bytes)
    }

    fn pointer_bytes(&mut self, lane: &Lane) -> Vec<Byte> {
        let address = self.address(&lane.bits);
        let (offset, provenance) = lane.bits.split_at(address.len());
        let bytes =
            (1..).zip(address.chunks(8).zip(offset.chunks(8))).map(|(part, (data, offset))| Byte {
                provenance: array(provenance),
                part: array(&number(part, 8)),
                offset: array(offset),
                ..Byte::number(data, lane.poison)
            });
        self.in_order(&bytes.collect::<Vec<_>>())
    }
}
