//! Exceptions, after the Itanium C++ ABI. The token of an exception is the address of its object.

use super::code::{Exceptional, Handler, Instruction};
use super::machine::{Exit, Machine};
use super::types::Type;
use super::value::Value;
use crate::dialect::cir::decode;
use crate::exec::itanium::{self, Types};
use crate::exec::memory::Storage;
use crate::exec::trace::Mark;
use crate::exec::{Result, UNDEFINED, stop};
use crate::text::{Finding, Span};

#[derive(Default)]
pub struct Exceptions<'a> {
    alive: Vec<Exception<'a>>,
    /// The one that was thrown or resumed last.
    latest: u64,
    /// Those whose handlers are running, the innermost last.
    caught: Vec<u64>,
}

struct Exception<'a> {
    object: u64,
    /// The symbol of its type.
    ty: &'a str,
    destructor: Option<u64>,
    /// Where in it the base lies that the latest handler takes.
    offset: u64,
    is_in_flight: bool,
    /// Where and when it was thrown.
    span: Span,
    mark: Mark,
}

impl<'a> Machine<'a> {
    fn exception(&mut self, token: u64) -> Result<&mut Exception<'a>> {
        let found = self.exceptions.alive.iter_mut().rfind(|exception| exception.object == token);
        found.ok_or_else(|| stop(UNDEFINED, "this needs an exception, and there is none"))
    }

    pub fn exceptional(
        &mut self,
        instruction: &'a Instruction,
        action: &'a Exceptional,
    ) -> Result<()> {
        // The incubator's structured ops take no token.
        let token = if instruction.operands.is_empty() {
            self.exceptions.latest
        } else {
            self.operand(instruction, 0)
        };

        let results = match action {
            Exceptional::Allocate(size) => [
                self.image.memory.allocate(Storage::Internal, "an exception", self.span, *size)?,
                0,
            ],
            Exceptional::Throw(ty, destructor) => {
                let span = self.span;
                let mark = self.trace.mark();
                let thrown = Exception {
                    object: token,
                    ty,
                    destructor: *destructor,
                    offset: 0,
                    is_in_flight: true,
                    span,
                    mark,
                };
                self.exceptions.alive.push(thrown);
                return self.throw(instruction, token);
            }
            Exceptional::Rethrow => {
                let token =
                    *self.exceptions.caught.last().ok_or_else(itanium::nothing_to_rethrow)?;
                let span = self.span;
                let mark = self.trace.mark();
                let exception = self.exception(token)?;
                (exception.span, exception.mark, exception.is_in_flight) = (span, mark, true);
                return self.throw(instruction, token);
            }
            Exceptional::Resume => return self.throw(instruction, token),
            Exceptional::Land(types) => {
                let token = self.exceptions.latest;
                let mut number = 0;
                for (ty, own) in types {
                    if number == 0 && self.is_taken(token, Some(ty))? {
                        number = *own;
                    }
                }
                [token, number]
            }
            Exceptional::Dispatch(handlers) if self.enter_handler(handlers, token)? => {
                return Ok(());
            }
            Exceptional::Dispatch(_) => return self.leave(instruction.guard, Exit::Unwind(token)),
            Exceptional::BeginCatch => [token, self.begin_catch(token)?],
            Exceptional::CatchParam => {
                let object = self.begin_catch(token)?;
                if !self.exception(token)?.ty.starts_with("_ZTIP") {
                    [object, 0]
                } else {
                    let pointer = Value::load(&mut self.image.memory, object, Type::POINTER)?;
                    [self.bits(&pointer), 0]
                }
            }
            Exceptional::EndCatch => return self.end_catch(),
        };

        for (register, bits) in instruction.results.iter().zip(results) {
            self.set(Some(register), Value::Scalar(bits));
        }
        Ok(())
    }

    fn throw(&mut self, instruction: &'a Instruction, token: u64) -> Result<()> {
        self.exceptions.latest = token;
        match instruction.edges.last() {
            Some(pad) => self.follow(pad, instruction.guard),
            None => self.leave(instruction.guard, Exit::Unwind(token)),
        }
    }

    /// Pops the running frame, and gives the call that the exception comes out of.
    pub fn unwind_frame(&mut self, token: u64) -> Result<&'a Instruction> {
        self.exceptions.latest = token;
        self.pop(false)?;
        if let Some(caller) = self.frames.last() {
            return Ok(caller.instruction());
        }
        // The real unwinder looks for a handler first, and runs no cleanup if there is none.
        let &mut Exception { ty, span, mark, .. } = self.exception(token)?;
        self.trace.rewind(mark);
        Err(Box::new(Finding { span, ..*itanium::uncaught(ty) }))
    }

    /// Says whether one of them takes the exception.
    pub fn enter_handler(&mut self, handlers: &[Handler], token: u64) -> Result<bool> {
        for handler in handlers {
            if self.is_taken(token, handler.ty.as_deref())? {
                self.exceptions.latest = token;
                self.set(handler.token.as_ref(), Value::Scalar(token));
                self.frame().next = handler.entry;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_taken(&mut self, token: u64, wanted: Option<&str>) -> Result<bool> {
        let Some(wanted) = wanted else { return Ok(true) };
        let thrown = self.exception(token)?.ty;
        let offset = self.catches(thrown, wanted);
        self.exception(token)?.offset = offset.unwrap_or(0);
        Ok(offset.is_some())
    }

    /// Gives the address of what the handler takes.
    fn begin_catch(&mut self, token: u64) -> Result<u64> {
        self.exceptions.caught.push(token);
        let exception = self.exception(token)?;
        exception.is_in_flight = false;
        Ok(token.wrapping_add(exception.offset))
    }

    /// The last handler to let go of an exception destroys it.
    fn end_catch(&mut self) -> Result<()> {
        let token = self.exceptions.caught.pop().unwrap_or(0);
        let &mut Exception { destructor, is_in_flight, .. } = self.exception(token)?;
        if is_in_flight || self.exceptions.caught.iter().rev().any(|&other| other == token) {
            return Ok(());
        }
        self.exceptions.alive.retain(|exception| exception.object != token);
        self.image.memory.traffic += 16 * self.exceptions.alive.len() as u64;
        let depth = self.frames.len();
        destructor.map_or(Ok(()), |destructor| self.destroy(destructor, token))?;
        match self.frames.get_mut(depth) {
            Some(frame) => frame.owned.push((token, Storage::Internal)),
            None => self.release(token, Storage::Internal)?,
        }
        Ok(())
    }
}

impl Types for Machine<'_> {
    fn public_bases(&mut self, symbol: &str) -> Vec<(String, u64)> {
        let info = self.image.globals.get(symbol).map_or("", |info| info.initializer);
        self.image.memory.traffic += info.len() as u64;
        decode::public_bases(info).into_iter().map(|(base, at)| (base.to_owned(), at)).collect()
    }
}
