//! Calls of functions that have no body: those of the library, and those that are only logged.

use super::code::{CallSite, Instruction};
use super::machine::Machine;
use super::memory::{Byte, Object, ObjectId, Storage};
use super::notation::spell;
use super::scalar::{Opcode, Operation, convert};
use super::shape::{Scalar, Shape};
use super::value::Value;
use crate::dialect::demangle;
use crate::dialect::llvm::view::{Attr, BinaryOp, Call, FloatType, Intrinsic, ModRef, Type};
use crate::exec::libc::{self, Answer, AtExit, Host, Stream};
use crate::exec::{BAD_MEMORY, Result, Trace, ends_in, stop, unsupported};

impl<'p> Machine<'p, '_> {
    pub fn call_library(
        &mut self,
        name: &str,
        instruction: &'p Instruction,
        site: &CallSite,
        arguments: &[Value],
    ) -> Result<()> {
        self.cx.steps += 8;
        if let ("exit", [status]) = (name, arguments) {
            let status = self.number(status, "exits with")?;
            self.exit(status as i32);
            return Ok(());
        } else if self.call_unwinder(name, instruction, arguments)? {
            return Ok(());
        }

        let (module, call) = (self.program.module, &site.call);
        let shape = Shape::of(module, &call.result)?;
        let result = match mathematical(name, call) {
            Some(operation) => operation.apply(arguments, &mut self.cx)?,
            None => match libc::call(&mut Library { machine: self, call, arguments }, name)? {
                Some(Answer::Pointer(pointer)) if call.result.is_pointer() => pointer,
                Some(Answer::Number(number)) => {
                    shape.fill(&|scalar| Value::number(number.into(), scalar.width()))
                }
                Some(Answer::Pointer(_)) => shape.fill(&Scalar::zero),
                None => {
                    self.log_call(name, site, arguments)?;
                    site.returned
                        .map_or_else(|| shape.fill(&Scalar::zero), |at| arguments[at].clone())
                }
            },
        };
        self.deliver(instruction, result)
    }

    /// The function might fill in what its arguments point to, so that no longer counts as `undef`.
    fn log_call(&mut self, symbol: &str, site: &CallSite, arguments: &[Value]) -> Result<()> {
        let name = || demangle(symbol).unwrap_or_else(|| symbol.to_owned());
        let (module, span) = (self.program.module, self.span());
        let spelled = arguments
            .iter()
            .zip(&site.call.arguments)
            .map(|(value, it)| spell(module, &self.memory, value, &it.operand.ty));
        let never_returns =
            site.attributes.contains(Attr::NORETURN) || matches!(symbol, "abort" | "__assert_fail");
        self.trace.add_call(span, || (name(), spelled.collect()));
        if never_returns {
            return Err(ends_in(&name()));
        } else if does_work_of_the_library(&name()) {
            return Err(unsupported(&format!("`{}`, which has no body in the text", name())));
        }

        self.cx.approximate("a function has no body");
        for argument in arguments {
            let object =
                self.memory.resolve(argument).and_then(|pointer| self.memory.get(pointer.object));
            let Some(id) = object.filter(|object| !object.is_constant).map(Object::id) else {
                continue;
            };
            let object = &mut self.memory[id];
            for byte in object.bytes.iter_mut().chain([&mut object.fill]) {
                if let Byte::Bits { undef, .. } = byte {
                    *undef = 0;
                }
            }
            self.cx.steps += object.bytes.len() as u64 / 16;
        }
        Ok(())
    }

    /// The living object of that storage which starts at `address`, for it to be freed.
    pub fn allocation(&mut self, address: &Value, storage: Storage) -> Result<ObjectId> {
        let pointer = self.find(address, "frees")?;
        let object = self
            .memory
            .get(pointer.object)
            .ok_or_else(|| stop(BAD_MEMORY, "this frees through a dangling pointer"))?;
        if !object.is_alive {
            Err(self.fault(object, format!("this frees {} a second time", object.quoted())))
        } else if object.storage != storage || object.address != pointer.address {
            Err(self.fault(
                object,
                format!("this frees an address in {} that no allocation returned", object.quoted()),
            ))
        } else {
            Ok(pointer.object)
        }
    }

    pub fn free(&mut self, address: &Value, storage: Storage) -> Result<()> {
        let id = self.allocation(address, storage)?;
        self.memory.release(id);
        Ok(())
    }
}

/// Whether the program would go wrong if this function did nothing. What goes to a stream is in the log.
fn does_work_of_the_library(name: &str) -> bool {
    let is_harmless = ["ostream", "ios_base", "::~"].iter().any(|part| name.contains(part));
    name.starts_with("std::") && !is_harmless
}

/// The operation that a function of `<math.h>` is.
fn mathematical(name: &str, call: &Call) -> Option<Operation> {
    use Intrinsic::*;
    let Type::Float(ty) = call.result else { return None };
    let stem = match ty {
        FloatType::Double => name,
        FloatType::Float => name.strip_suffix('f')?,
        _ => name.strip_suffix('l')?,
    };
    let (opcode, count) = match stem {
        "fmod" => (Opcode::Binary(BinaryOp::FRem), 2),
        "fmin" => (Opcode::Intrinsic(Minnum), 2),
        "fmax" => (Opcode::Intrinsic(Maxnum), 2),
        "ldexp" | "scalbn" => (Opcode::Scale(Ldexp, 32), 2),
        _ => match Intrinsic::named(&format!("llvm.{stem}"))? {
            which @ (Fabs | Sqrt | Floor | Ceil | Trunc | Rint | Nearbyint | Round | Sin | Cos
            | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Exp | Exp2 | Exp10 | Log
            | Log2 | Log10) => (Opcode::Intrinsic(which), 1),
            which @ (Copysign | Atan2 | Pow) => (Opcode::Intrinsic(which), 2),
            Fma => (Opcode::Intrinsic(Fma), 3),
            _ => return None,
        },
    };
    let fits = call.arguments.len() == count && call.arguments[0].operand.ty == call.result;
    fits.then(|| Operation { flags: call.flags, ..Operation::plain(opcode, Scalar::Float(ty)) })
}

/// One call into the library.
struct Library<'a, 'p, 'w> {
    machine: &'a mut Machine<'p, 'w>,
    call: &'a Call,
    arguments: &'a [Value],
}

impl Host for Library<'_, '_, '_> {
    type Pointer = Value;

    fn number(&mut self, index: usize) -> Result<u64> {
        let value = self.pointer(index)?;
        self.machine.number(&value, "passes the library")
    }

    fn float(&mut self, index: usize) -> Result<f64> {
        let value = self.pointer(index)?;
        let bits = self
            .machine
            .cx
            .settle(&value, &|what| format!("this passes the library {what}"))?
            .low()?;
        match self.call.arguments[index].operand.ty {
            Type::Float(ty) => Ok(f64::from_bits(convert(bits, ty, FloatType::Double) as u64)),
            _ => Err(stop(
                crate::exec::UNDEFINED,
                "the format asks for a float, and the argument is none",
            )),
        }
    }

    fn pointer(&mut self, index: usize) -> Result<Value> {
        self.arguments.get(index).cloned().ok_or_else(libc::too_few_arguments)
    }

    fn stream(&mut self, index: usize) -> Option<Stream> {
        let memory = &self.machine.memory;
        match memory.get(memory.resolve(self.arguments.get(index)?)?.object)?.symbol()? {
            "stdout" => Some(Stream::Output),
            "stderr" => Some(Stream::Error),
            _ => None,
        }
    }

    fn offset(pointer: &Value, bytes: u64) -> Value {
        pointer.offset(bytes)
    }

    fn byte(&mut self, at: &Value) -> Result<u8> {
        self.machine.cx.steps += 1;
        let byte = self.machine.load(at, &Shape::Scalar(Scalar::Int(8)), 1)?;
        Ok(self.machine.number(&byte, "reads a character that is")? as u8)
    }

    fn write(&mut self, to: &Value, bytes: &[u8]) -> Result<()> {
        let out = self.machine.bytes_mut(to, bytes.len() as u64)?;
        out.iter_mut().zip(bytes).for_each(|(out, &byte)| *out = Byte::of(byte));
        Ok(())
    }

    fn fill(&mut self, to: &Value, byte: u8, size: u64) -> Result<()> {
        self.machine.bytes_mut(to, size).map(|out| out.fill(Byte::of(byte)))
    }

    fn copy(&mut self, to: &Value, from: &Value, size: u64) -> Result<()> {
        self.machine.copy(to, from, size, true)
    }

    fn allocate(&mut self, size: u64) -> Result<Value> {
        let Machine { memory, cx, .. } = self.machine;
        let id = memory.allocate(
            Object::new("an object on the heap".into(), Storage::Heap, size, cx.site),
            16,
        )?;
        Ok(Value::Pointer(memory.pointer(id, 0)))
    }

    fn allocated_size(&mut self, block: &Value) -> Result<u64> {
        self.machine.allocation(block, Storage::Heap).map(|id| self.machine.memory[id].size)
    }

    fn free(&mut self, block: &Value) -> Result<()> {
        self.machine.allocation(block, Storage::Heap)?;
        self.machine.locate(block, 0, 1, ModRef::WRITE)?;
        self.machine.free(block, Storage::Heap)
    }

    fn at_exit(&mut self, function: Value, object: Value) {
        let span = self.machine.span();
        self.machine.at_exit.push(AtExit { function, object, span });
    }

    fn trace(&mut self) -> &mut Trace {
        &mut self.machine.trace
    }
}
