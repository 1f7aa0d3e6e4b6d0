//! The built-in functions of C, and those of the C++ run-time library that need no frames.
//!
//! They take and give integers and addresses, so they serve any IR. `exit` is left to the interpreter.

mod printf;

use super::memory::{Access, Memory, Storage};
use super::trace::Trace;
use super::{Result, UNDEFINED, stop};
use crate::text::{Finding, Span};

/// A destructor that is to run when the program ends.
pub struct AtExit {
    pub function: u64,
    pub object: u64,
    /// Of the call that asked for it.
    pub span: Span,
}

/// One call into the library, with all that it can reach.
pub struct Call<'a> {
    pub memory: &'a mut Memory,
    pub trace: &'a mut Trace,
    pub at_exit: &'a mut Vec<AtExit>,
    /// None was never initialized.
    pub arguments: &'a [Option<u64>],
    pub span: Span,
    /// Whether it has looked at such an argument, which it takes as zero.
    pub used_uninitialized: bool,
}

impl Call<'_> {
    /// The result, or None if the library has no such function.
    pub fn run(&mut self, symbol: &str) -> Result<Option<u64>> {
        let function = match symbol {
            "printf" => Self::printf,
            "puts" => Self::puts,
            "putchar" => Self::putchar,
            "strlen" => Self::strlen,
            "strcmp" => Self::strcmp,
            "strcpy" => Self::strcpy,
            "memcpy" | "memmove" => Self::memmove,
            "memset" => Self::memset,
            "malloc" | "_Znwm" | "_Znam" => Self::malloc,
            "free" | "_ZdlPv" | "_ZdlPvm" | "_ZdaPv" | "_ZdaPvm" => Self::free,
            "__cxa_atexit" => Self::atexit,
            "__cxa_guard_acquire" => Self::acquire_guard,
            "__cxa_guard_release" => Self::release_guard,
            _ => return Ok(None),
        };
        function(self).map(Some)
    }

    fn argument(&mut self, index: usize) -> Result<u64> {
        let argument = *self.arguments.get(index).ok_or_else(too_few_arguments)?;
        self.used_uninitialized |= argument.is_none();
        Ok(argument.unwrap_or(0))
    }

    fn string(&mut self, index: usize) -> Result<Vec<u8>> {
        let address = self.argument(index)?;
        self.memory.text(address, usize::MAX)
    }

    fn print(&mut self, text: &[u8]) -> Result<u64> {
        self.trace.write(text, false).map(|()| text.len() as u64)
    }

    fn printf(&mut self) -> Result<u64> {
        let text = self.format()?;
        self.print(&text)
    }

    fn puts(&mut self) -> Result<u64> {
        let mut text = self.string(0)?;
        text.push(b'\n');
        self.print(&text)
    }

    fn putchar(&mut self) -> Result<u64> {
        let character = self.argument(0)? as u8;
        self.print(&[character]).map(|_| character.into())
    }

    fn strlen(&mut self) -> Result<u64> {
        Ok(self.string(0)?.len() as u64)
    }

    fn strcmp(&mut self) -> Result<u64> {
        Ok(self.string(0)?.cmp(&self.string(1)?) as i64 as u64)
    }

    fn strcpy(&mut self) -> Result<u64> {
        let size = self.string(1)?.len() as u64 + 1;
        self.copy(size)
    }

    fn memmove(&mut self) -> Result<u64> {
        let size = self.argument(2)?;
        self.copy(size)
    }

    fn copy(&mut self, size: u64) -> Result<u64> {
        let (to, from) = (self.argument(0)?, self.argument(1)?);
        self.memory.copy(to, from, size).map(|()| to)
    }

    fn memset(&mut self) -> Result<u64> {
        let (to, byte, size) = (self.argument(0)?, self.argument(1)?, self.argument(2)?);
        self.memory.bytes(to, size, Access::Write)?.fill(Some(byte as u8));
        self.memory.traffic += size;
        Ok(to)
    }

    fn malloc(&mut self) -> Result<u64> {
        let size = self.argument(0)?;
        self.memory.allocate(Storage::Heap, "an object on the heap", self.span, size)
    }

    fn free(&mut self) -> Result<u64> {
        let address = self.argument(0)?;
        if address != 0 {
            self.trace.release(self.memory, address, Storage::Heap, self.span)?;
        }
        Ok(0)
    }

    fn atexit(&mut self) -> Result<u64> {
        let (function, object) = (self.argument(0)?, self.argument(1)?);
        self.at_exit.push(AtExit { function, object, span: self.span });
        Ok(0)
    }

    fn acquire_guard(&mut self) -> Result<u64> {
        let guard = self.argument(0)?;
        Ok((self.memory.read_number(guard, 1)? == Some(0)).into())
    }

    fn release_guard(&mut self) -> Result<u64> {
        let guard = self.argument(0)?;
        self.memory.write_number(guard, 1, 1).map(|()| 0)
    }
}

pub fn too_few_arguments() -> Box<Finding> {
    stop(UNDEFINED, "this call has too few arguments")
}
