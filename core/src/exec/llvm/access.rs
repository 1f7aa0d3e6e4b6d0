//! Reading and writing through pointers, with all that makes it undefined.

use super::machine::Machine;
use super::memory::{Byte, Object, ObjectId, Storage};
use super::scalar::{Opcode, Operation};
use super::shape::{Scalar, Shape};
use super::value::{Cause, Origin, Pointer, Value};
use super::watch::Touch;
use crate::dialect::llvm::view::{AtomicOp, BinaryOp, IntPredicate, Intrinsic, ModRef};
use crate::exec::{BAD_MEMORY, Result, UNDEFINED, stop, unsupported};
use crate::text::Finding;

/// Moving this many bytes counts as a step.
const BYTES_PER_STEP: u64 = 16;

fn verb(kind: ModRef) -> &'static str {
    if kind == ModRef::READ { "reads" } else { "writes" }
}

impl Machine<'_, '_> {
    /// The object and the offset that an access touches. Only a read may meet a dormant stack slot.
    #[inline]
    pub fn locate(
        &mut self,
        address: &Value,
        size: u64,
        align: u64,
        kind: ModRef,
    ) -> Result<(ObjectId, u64)> {
        let pointer = match *address {
            Value::Pointer(pointer) => pointer,
            _ => self.find(address, verb(kind))?,
        };
        let Some(object) = self.memory.get(pointer.object) else {
            return Err(stop(
                BAD_MEMORY,
                format!("this {} through a dangling pointer", verb(kind)),
            ));
        };

        let offset = pointer.address.wrapping_sub(object.address);
        let is_barred = kind != ModRef::READ && (object.is_constant || object.is_dormant);
        let is_aligned = pointer.address & align.saturating_sub(1) == 0;
        if !object.is_alive
            || is_barred
            || !object.holds(offset, size)
            || !is_aligned
            || object.storage == Storage::Function
        {
            return Err(self.refuse(object, offset, size, align, kind));
        }

        if object.is_external {
            self.cx.approximate("the contents of a global are not in the text");
            if kind == ModRef::READ {
                self.trace.add_guess(self.program.site(self.cx.site).0);
            }
        }
        if let Some(watch) = &mut self.watch {
            let is_outside =
                object.storage == Storage::Global || self.memory.is_inherited(pointer.object);
            let basis = matches!(address, Value::Pointer(_)).then_some(pointer.basis);
            watch.touch(
                &Touch { object, is_outside, offset, size, kind, basis, tag: self.tag },
                &mut self.cx,
            )?;
        }
        Ok((pointer.object, offset))
    }

    /// The pointer that a value stands for, whether or not it has provenance.
    pub fn find(&mut self, address: &Value, verb: &str) -> Result<Pointer> {
        let address = self
            .cx
            .settle(address, &|what| format!("this {verb} through a pointer that is {what}"))?;
        self.memory.resolve(&address).ok_or_else(|| {
            if self.memory.is_null_valid {
                return unsupported("an access to an address that only the target knows");
            }
            let kind = if address.word().is_some_and(|address| address < 0x1000) {
                "a null"
            } else {
                "an invalid"
            };
            stop(BAD_MEMORY, format!("this {verb} through {kind} pointer"))
        })
    }

    #[cold]
    fn refuse(
        &self,
        object: &Object,
        offset: u64,
        size: u64,
        align: u64,
        kind: ModRef,
    ) -> Box<Finding> {
        let why = match object.storage {
            Storage::Stack if !object.is_alive => "after its function has returned".into(),
            _ if !object.is_alive => "after it was freed".into(),
            Storage::Function => "although it is code".into(),
            _ if !object.holds(offset, size) => {
                format!("out of bounds: {size} bytes at byte {} of {}", offset as i64, object.size)
            }
            _ if kind != ModRef::READ && object.is_constant => "although it is constant".into(),
            _ if kind != ModRef::READ && object.is_dormant => "outside its lifetime".into(),
            _ => format!("at byte {offset}, which is less aligned than `align {align}` says"),
        };
        self.fault(object, format!("this {} {} {why}", verb(kind), object.quoted()))
    }

    pub fn fault(&self, object: &Object, message: String) -> Box<Finding> {
        let span = self.program.site(object.site).0;
        Box::new(stop(BAD_MEMORY, message).related(span, "its storage comes from here"))
    }

    #[inline]
    pub fn load(&mut self, address: &Value, shape: &Shape, align: u64) -> Result<Value> {
        let (id, offset) = self.locate(address, shape.size(), align, ModRef::READ)?;
        self.memory.load(id, offset, shape, &mut self.cx)
    }

    #[inline]
    pub fn store(
        &mut self,
        address: &Value,
        value: &Value,
        shape: &Shape,
        align: u64,
    ) -> Result<()> {
        let (id, offset) = self.locate(address, shape.size(), align, ModRef::WRITE)?;
        if let Some(watch) =
            self.watch.as_ref().filter(|_| self.memory[id].storage != Storage::Stack)
        {
            watch.escape(value, &mut self.cx);
        }
        self.memory.store(id, offset, value, shape, &mut self.cx)
    }

    pub fn read(&mut self, address: &Value, size: u64) -> Result<Vec<Byte>> {
        if size == 0 {
            return Ok(Vec::new());
        }
        let (id, offset) = self.locate(address, size, 1, ModRef::READ)?;
        self.cx.steps += size / BYTES_PER_STEP;
        self.memory.read(id, offset, size)
    }

    /// The bytes at `address`, to be written.
    pub fn bytes_mut(&mut self, address: &Value, size: u64) -> Result<&mut [Byte]> {
        if size == 0 {
            return Ok(&mut []);
        }
        let (id, offset) = self.locate(address, size, 1, ModRef::WRITE)?;
        self.cx.steps += size / BYTES_PER_STEP;
        self.memory.bytes_mut(id, offset, size)
    }

    pub fn copy(&mut self, to: &Value, from: &Value, size: u64, may_overlap: bool) -> Result<()> {
        let bytes = self.read(from, size)?;
        self.bytes_mut(to, size)?.copy_from_slice(&bytes);
        let distance = to.word().zip(from.word()).map_or(0, |(to, from)| to.abs_diff(from));
        if !may_overlap && (1..size).contains(&distance) {
            return Err(stop(UNDEFINED, "this `memcpy` copies between ranges that overlap"));
        }
        Ok(())
    }

    /// A stack slot, which ends with the running frame.
    pub fn allocate_slot(
        &mut self,
        name: &compact_str::CompactString,
        size: u64,
        align: u64,
    ) -> Result<Pointer> {
        let id = self
            .memory
            .allocate(Object::new(name.clone(), Storage::Stack, size, self.cx.site), align)?;
        self.slots.push(id);
        Ok(self.memory.pointer(id, 0))
    }

    /// Begins or ends the lifetime of a stack slot. Reading it outside that gives poison.
    pub fn set_dormant(&mut self, id: ObjectId, is_dormant: bool) {
        self.memory.wipe(id);
        let object = &mut self.memory[id];
        object.is_dormant = is_dormant;
        if is_dormant {
            object.fill = Byte::Poison(Origin::new(self.cx.site, Cause::Dead));
        }
    }

    pub fn compare_exchange(
        &mut self,
        [address, expected, new]: [Value; 3],
        scalar: Scalar,
        align: u64,
        is_weak: bool,
    ) -> Result<Value> {
        let shape = Shape::Scalar(scalar);
        self.locate(&address, shape.size(), align, ModRef::WRITE)?;
        let old = self.load(&address, &shape, align)?;
        let is_equal =
            compare(IntPredicate::Eq, scalar).apply(&[old.clone(), expected], &mut self.cx)?;
        let is_equal = self.cx.settle(&is_equal, &|what| format!("this compares with {what}"))?;

        let succeeds = is_equal == Value::Bits(1) && !(is_weak && self.cx.choose(1) == 1);
        if succeeds {
            self.store(&address, &new, &shape, align)?;
        }
        Ok(Value::aggregate([old, Value::bool(succeeds)]))
    }

    /// What an `atomicrmw` stores.
    pub fn updated(
        &mut self,
        op: AtomicOp,
        scalar: Scalar,
        old: &Value,
        value: &Value,
    ) -> Result<Value> {
        use {
            BinaryOp::*,
            IntPredicate::*,
            Intrinsic::*,
            Opcode::{Binary, IntCompare, Select},
        };
        let mut apply = |opcode, operands: &[&Value]| {
            let operands: Vec<_> = operands.iter().copied().cloned().collect();
            let operation = if let IntCompare(predicate) = opcode {
                compare(predicate, scalar)
            } else {
                Operation::plain(opcode, scalar)
            };
            operation.apply(&operands, &mut self.cx)
        };
        let (zero, one) = (scalar.zero(), Value::number(1_u8.into(), scalar.width()));

        let opcode = match op {
            AtomicOp::Exchange => return Ok(value.clone()),
            AtomicOp::Nand => {
                let (both, ones) =
                    (apply(Binary(And), &[old, value])?, apply(Binary(Sub), &[&zero, &one])?);
                return apply(Binary(Xor), &[&both, &ones]);
            }
            AtomicOp::UIncWrap => {
                let (wraps, next) =
                    (apply(IntCompare(Uge), &[old, value])?, apply(Binary(Add), &[old, &one])?);
                return apply(Select, &[&wraps, &zero, &next]);
            }
            AtomicOp::UDecWrap => {
                let next = apply(Binary(Sub), &[old, &one])?;
                return apply(Opcode::Intrinsic(Umin), &[&next, value]);
            }
            AtomicOp::USubCond => {
                let (fits, rest) =
                    (apply(IntCompare(Uge), &[old, value])?, apply(Binary(Sub), &[old, value])?);
                return apply(Select, &[&fits, &rest, old]);
            }
            AtomicOp::Add => Binary(Add),
            AtomicOp::Sub => Binary(Sub),
            AtomicOp::And => Binary(And),
            AtomicOp::Or => Binary(Or),
            AtomicOp::Xor => Binary(Xor),
            AtomicOp::FAdd => Binary(FAdd),
            AtomicOp::FSub => Binary(FSub),
            AtomicOp::Max => Opcode::Intrinsic(Smax),
            AtomicOp::Min => Opcode::Intrinsic(Smin),
            AtomicOp::UMax => Opcode::Intrinsic(Umax),
            AtomicOp::UMin => Opcode::Intrinsic(Umin),
            AtomicOp::USubSat => Opcode::Intrinsic(UsubSat),
            AtomicOp::FMax => Opcode::Intrinsic(Maxnum),
            AtomicOp::FMin => Opcode::Intrinsic(Minnum),
            AtomicOp::FMaximum => Opcode::Intrinsic(Maximum),
            AtomicOp::FMinimum => Opcode::Intrinsic(Minimum),
        };
        apply(opcode, &[old, value])
    }
}

fn compare(predicate: IntPredicate, scalar: Scalar) -> Operation {
    Operation { to: Scalar::BOOL, ..Operation::plain(Opcode::IntCompare(predicate), scalar) }
}
