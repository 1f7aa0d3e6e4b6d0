//! The functions of the C and C++ libraries that are built in, by their symbols. A body in the text comes first.

mod printf;
mod stream;
mod string;

use super::calls::Argument;
use super::machine::Machine;
use super::memory::{Access, Storage, Value};
use super::{Result, UNDEFINED, stop};
use crate::text::Span;

#[derive(Default)]
pub struct Library {
    /// Destructors, each with its object and the place that asked for it.
    pub at_exit: Vec<(u64, u64, Span)>,
    /// What `exit` was called with.
    pub exit_status: Option<i32>,
    /// The streams that print `true` for 1.
    spelling_bools: Vec<u64>,
}

impl Machine<'_> {
    /// Completes the call, if the function is one of the library's.
    pub fn call_library(&mut self, symbol: &str, arguments: &[Argument]) -> Result<bool> {
        let result = match symbol {
            "exit" => {
                self.library.exit_status = Some(self.argument(arguments, 0)? as i32);
                self.frames.clear();
                return Ok(true);
            }
            // A manipulator is called with the stream, and returns it.
            "_ZNSolsEPFRSoS_E" => {
                let manipulator = self.argument(arguments, 1)?;
                return self.call(manipulator, arguments[..1].to_vec(), None).map(|()| true);
            }
            _ => match self.call_c(symbol, arguments)? {
                Some(bits) => Some(Value::Scalar(bits)),
                None if stream::has(symbol) => self.call_stream(symbol, arguments)?,
                None => self.call_string(symbol, arguments)?,
            },
        };
        result.map_or(Ok(false), |result| self.deliver(result).map(|()| true))
    }

    fn argument(&mut self, arguments: &[Argument], index: usize) -> Result<u64> {
        let (value, _) = arguments
            .get(index)
            .ok_or_else(|| stop(UNDEFINED, "this call has too few arguments"))?;
        Ok(self.bits(value))
    }

    fn c_string(&mut self, arguments: &[Argument], index: usize) -> Result<Vec<u8>> {
        let address = self.argument(arguments, index)?;
        self.image.memory.text(address, usize::MAX)
    }

    /// The C library, and the run-time library of C++.
    fn call_c(&mut self, symbol: &str, arguments: &[Argument]) -> Result<Option<u64>> {
        let argument = |this: &mut Self, index| this.argument(arguments, index);
        let printed = match symbol {
            "printf" => self.format(arguments)?,
            "puts" => [self.c_string(arguments, 0)?, b"\n".to_vec()].concat(),
            "putchar" => {
                let character = argument(self, 0)? as u8;
                return self.trace.write(&[character], false).map(|()| Some(character.into()));
            }
            "strlen" => return Ok(Some(self.c_string(arguments, 0)?.len() as u64)),
            "strcmp" => {
                return Ok(Some(
                    self.c_string(arguments, 0)?.cmp(&self.c_string(arguments, 1)?) as i64 as u64
                ));
            }
            "strcpy" | "memcpy" | "memmove" => {
                let (to, from) = (argument(self, 0)?, argument(self, 1)?);
                let size = if symbol == "strcpy" {
                    self.c_string(arguments, 1)?.len() as u64 + 1
                } else {
                    argument(self, 2)?
                };
                return self.image.memory.copy(to, from, size).map(|()| Some(to));
            }
            "memset" => {
                let (to, byte, size) = (argument(self, 0)?, argument(self, 1)?, argument(self, 2)?);
                self.image.memory.bytes(to, size, Access::Write)?.fill(Some(byte as u8));
                self.image.memory.traffic += size;
                return Ok(Some(to));
            }
            "malloc" | "_Znwm" | "_Znam" => {
                let size = argument(self, 0)?;
                return self
                    .image
                    .memory
                    .allocate(Storage::Heap, "an object on the heap", self.span, size)
                    .map(Some);
            }
            "free" | "_ZdlPv" | "_ZdlPvm" | "_ZdaPv" | "_ZdaPvm" => {
                let address = argument(self, 0)?;
                return if address == 0 {
                    Ok(Some(0))
                } else {
                    self.release(address, Storage::Heap).map(|()| Some(0))
                };
            }
            "__cxa_atexit" => {
                let (destructor, object) = (argument(self, 0)?, argument(self, 1)?);
                self.library.at_exit.push((destructor, object, self.span));
                return Ok(Some(0));
            }
            "__cxa_guard_acquire" | "__cxa_guard_release" => {
                let guard = argument(self, 0)?;
                let flag = &mut self.image.memory.bytes(guard, 1, Access::Write)?[0];
                *flag = if symbol == "__cxa_guard_release" { Some(1) } else { *flag };
                return Ok(Some((*flag == Some(0)).into()));
            }
            _ => return Ok(None),
        };
        self.trace.write(&printed, false).map(|()| Some(printed.len() as u64))
    }
}
