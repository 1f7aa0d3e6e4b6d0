//! Exceptions, after the Itanium C++ ABI. A landing pad gets the address of the thrown object.

use super::Outcome;
use super::code::{Clause, Input, Instruction, Pad, SCRATCH};
use super::machine::Machine;
use super::memory::{Object, Storage};
use super::shape::{Scalar, Shape};
use super::value::{Pointer, Value, signed};
use crate::dialect::llvm::view::Attr;
use crate::exec::itanium::{self, Types};
use crate::exec::{Result, UNDEFINED, stop};

#[derive(Default)]
pub struct Exceptions {
    alive: Vec<Exception>,
    /// Those whose handlers are running, the innermost last.
    caught: Vec<Value>,
    /// What the next landing pad gives.
    pub landed: Option<Value>,
}

struct Exception {
    object: Value,
    /// The symbol of its type, if that is known.
    ty: Option<String>,
    destructor: Value,
    /// Where in it the base lies that the latest handler takes.
    offset: u64,
    is_in_flight: bool,
}

/// The number that stands for a type in landing pads. It is positive.
pub fn selector(ty: &Value) -> Value {
    Value::Bits(ty.word().unwrap_or(0) % 0x7fff_ffff + 1)
}

impl<'p> Machine<'p, '_> {
    /// Completes the call and says so, if the function is one of the ABI's.
    pub fn call_unwinder(
        &mut self,
        name: &str,
        call: &'p Instruction,
        arguments: &[Value],
    ) -> Result<bool> {
        let result = match (name, arguments) {
            ("__cxa_allocate_exception", [size]) => {
                let size = self.number(size, "takes its size from")?;
                self.allocate_exception(size)?
            }
            ("__cxa_free_exception", [object]) => {
                self.free(object, Storage::Internal).map(|()| Value::void())?
            }
            ("__cxa_throw", [object, ty, destructor]) => {
                let (ty, destructor) = (self.type_symbol(ty), destructor.clone());
                self.exceptions.alive.push(Exception {
                    object: object.clone(),
                    ty,
                    destructor,
                    offset: 0,
                    is_in_flight: true,
                });
                return self.throw(call, object).map(|()| true);
            }
            ("__cxa_rethrow", []) => {
                let object = self
                    .exceptions
                    .caught
                    .last()
                    .cloned()
                    .ok_or_else(itanium::nothing_to_rethrow)?;
                self.exception(&object)?.is_in_flight = true;
                return self.throw(call, &object).map(|()| true);
            }
            ("_Unwind_Resume", [object]) => return self.unwind(Some(call), object).map(|()| true),
            ("__cxa_get_exception_ptr", [object]) => self.caught_part(object)?,
            ("__cxa_begin_catch", [object]) => {
                self.exception(object)?.is_in_flight = false;
                self.exceptions.caught.push(object.clone());
                self.caught_part(object)?
            }
            ("__cxa_end_catch", []) => return self.end_catch(call).map(|()| true),
            _ => return Ok(false),
        };
        self.deliver(call, result).map(|()| true)
    }

    fn allocate_exception(&mut self, size: u64) -> Result<Value> {
        let id = self.memory.allocate(
            Object::new("an exception".into(), Storage::Internal, size, self.cx.site),
            16,
        )?;
        Ok(Value::Pointer(self.memory.pointer(id, 0)))
    }

    fn exception(&mut self, object: &Value) -> Result<&mut Exception> {
        self.cx.steps += self.exceptions.alive.len() as u64 / 4;
        let found = self.exceptions.alive.iter_mut().rfind(|it| it.object.word() == object.word());
        found.ok_or_else(|| stop(UNDEFINED, "this needs an exception, and there is none"))
    }

    fn type_symbol(&self, ty: &Value) -> Option<String> {
        Some(self.memory.get(self.memory.resolve(ty)?.object)?.symbol()?.to_owned())
    }

    /// What a handler is given: a pointer that was thrown, or else the address of what it takes.
    fn caught_part(&mut self, object: &Value) -> Result<Value> {
        let exception = self.exception(object)?;
        if exception.ty.as_ref().is_some_and(|ty| ty.starts_with("_ZTIP")) {
            return self.load(object, &self.memory.pointer_shape(), 1);
        }
        Ok(object.offset(exception.offset))
    }

    /// The last handler to let go of an exception destroys it.
    fn end_catch(&mut self, call: &'p Instruction) -> Result<()> {
        let object = self.exceptions.caught.pop().unwrap_or(Value::Bits(0));
        let exception = self.exception(&object)?;
        let destructor = exception.destructor.clone();
        self.cx.steps += self.exceptions.caught.len() as u64 / 4;
        if self.exception(&object)?.is_in_flight || self.exceptions.caught.contains(&object) {
            return self.deliver(call, Value::void());
        }

        self.exceptions.alive.retain(|exception| exception.object != object);
        let Some(code) = self.body(&destructor)? else {
            self.free(&object, Storage::Internal)?;
            return self.deliver(call, Value::void());
        };
        let id = self.allocation(&object, Storage::Internal)?;
        self.enter(code, Some(call), &[object])?;
        self.slots.push(id);
        Ok(())
    }

    /// A function outside throws something of no known type.
    pub fn throw_foreign(&mut self, call: &'p Instruction) -> Result<()> {
        let object = self.allocate_exception(1)?;
        let exception = Exception {
            object: object.clone(),
            ty: None,
            destructor: Value::Bits(0),
            offset: 0,
            is_in_flight: true,
        };
        self.exceptions.alive.push(exception);
        self.throw(call, &object)
    }

    /// The real unwinder looks for a handler first, and runs no cleanup if there is none.
    fn throw(&mut self, call: &'p Instruction, object: &Value) -> Result<()> {
        let mut from = Some(call);
        let searched = if self.options.is_program { self.frames.len() } else { 0 };
        for depth in (0..searched).rev() {
            self.cx.steps += 1;
            if let Some((_, pad)) = from.and_then(|call| self.pad(depth, call))
                && self.select(depth, pad, object)?.is_some()
            {
                break;
            } else if depth == 0 {
                return Err(itanium::uncaught(
                    self.exception(object)?.ty.as_deref().unwrap_or("exception"),
                ));
            }
            from = self.frames[depth].call;
        }
        self.unwind(Some(call), object)
    }

    pub fn resume(&mut self, landed: &Value) -> Result<()> {
        self.unwind(None, landed.lane(0)?)
    }

    /// Goes to the first landing pad that wants the exception, from `call` of the running frame outwards.
    fn unwind(&mut self, mut call: Option<&'p Instruction>, object: &Value) -> Result<()> {
        while let Some(depth) = self.frames.len().checked_sub(1) {
            if call
                .and_then(Instruction::call_site)
                .is_some_and(|site| site.attributes.contains(Attr::NOUNWIND))
            {
                return Err(stop(
                    UNDEFINED,
                    "an exception comes out of this call, against `nounwind`",
                ));
            }
            if depth == 0 {
                self.path.awaited = SCRATCH;
            }
            if let Some((edge, pad)) = call.and_then(|call| self.pad(depth, call))
                && let Some(selector) =
                    self.select(depth, pad, object)?.or(pad.is_cleanup.then_some(Value::Bits(0)))
            {
                self.exceptions.landed = Some(Value::aggregate([object.clone(), selector]));
                return self.follow(edge);
            }
            if self.frame().code.header.attributes.has(Attr::NOUNWIND) {
                return Err(stop(
                    UNDEFINED,
                    "an exception leaves this function, against `nounwind`",
                ));
            }
            call = self.pop();
        }
        self.outcome = Some(Outcome::Unwound);
        Ok(())
    }

    /// The unwind edge of a call in the frame at `depth`. Funclets have no pad, and refuse to run.
    fn pad(&self, depth: usize, call: &Instruction) -> Option<(u32, &'p Pad)> {
        const FUNCLET: &Pad = &Pad { is_cleanup: true, clauses: Vec::new() };
        let [_, edge] = call.call_site()?.edges?;
        Some((edge, self.frames[depth].code.edges[edge as usize].pad.as_deref().unwrap_or(FUNCLET)))
    }

    /// The selector of the first clause that takes the exception.
    fn select(&mut self, depth: usize, pad: &Pad, object: &Value) -> Result<Option<Value>> {
        for clause in &pad.clauses {
            let types = match clause {
                Clause::Catch(Input::Constant(types)) | Clause::Filter(Input::Constant(types)) => {
                    types.clone()
                }
                Clause::Catch(Input::Register(at)) | Clause::Filter(Input::Register(at)) => {
                    self.registers[self.frames[depth].base + *at as usize].clone()
                }
            };
            let mut is_listed = false;
            for ty in types.lanes() {
                is_listed = is_listed || self.is_taken(object, ty)?;
            }
            match clause {
                Clause::Catch(_) if is_listed => return Ok(Some(selector(&types))),
                Clause::Filter(_) if !is_listed => return Ok(Some(Value::Bits(u32::MAX.into()))),
                _ => {}
            }
        }
        Ok(None)
    }

    fn is_taken(&mut self, object: &Value, wanted: &Value) -> Result<bool> {
        self.cx.steps += 1;
        if wanted.word() == Some(0) {
            return Ok(true);
        }
        let thrown = self.exception(object).ok().and_then(|exception| exception.ty.clone());
        let Some((thrown, wanted)) = thrown.zip(self.type_symbol(wanted)) else { return Ok(false) };
        let offset = self.catches(&thrown, &wanted);
        self.exception(object)?.offset = offset.unwrap_or(0);
        Ok(offset.is_some())
    }

    fn descriptor_field(
        &mut self,
        descriptor: Pointer,
        offset: u64,
        shape: &Shape,
    ) -> Option<Value> {
        let is_there = self.memory[descriptor.object].holds(offset, shape.size());
        self.cx.steps += 1;
        is_there.then(|| self.memory.load(descriptor.object, offset, shape, &mut self.cx).ok())?
    }
}

impl Types for Machine<'_, '_> {
    fn public_bases(&mut self, symbol: &str) -> Vec<(String, u64)> {
        let mut read = || {
            let descriptor = self.memory.pointer(self.memory.global(symbol)?, 0);
            let pointer = self.memory.pointer_shape();
            let word = pointer.size();
            let kind = self.descriptor_field(descriptor, 0, &pointer)?;
            let kind = self.type_symbol(&kind)?;
            if kind.contains("__si_class_type_info") {
                let base = self.descriptor_field(descriptor, 2 * word, &pointer)?;
                return Some(vec![(self.type_symbol(&base)?, 0)]);
            } else if !kind.contains("__vmi_class_type_info") {
                return None;
            }

            // Each base has its descriptor, and its offset above eight bits of flags: 1 virtual, 2 public.
            let count = self
                .descriptor_field(descriptor, 2 * word + 4, &Shape::Scalar(Scalar::Int(32)))?
                .word()?;
            let mut bases = Vec::new();
            for at in (0..count.min(256)).map(|index| 2 * word + 8 + 2 * word * index) {
                let base = self.descriptor_field(descriptor, at, &pointer)?;
                let flags = self.descriptor_field(descriptor, at + word, &pointer)?.word()?;
                if flags & 3 == 2 {
                    bases.push((
                        self.type_symbol(&base)?,
                        (signed(flags, 8 * word as u32) >> 8) as u64,
                    ));
                }
            }
            Some(bases)
        };
        read().unwrap_or_default()
    }
}
