//! Calls of built-in functions, by their symbols: those of [`libc`], and the streams and strings of the
//! C++ front end. A body in the text comes first.

mod host;
mod stream;
mod string;

use super::calls::Argument;
use super::machine::Machine;
use super::value::Value;
use crate::exec::Result;
use crate::exec::libc::{self, Answer, AtExit};

#[derive(Default)]
pub struct Library {
    pub at_exit: Vec<AtExit<u64>>,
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
            _ => match self.call_libc(symbol, arguments)? {
                Some(bits) => Some(Value::Scalar(bits)),
                None if stream::has(symbol) => self.call_stream(symbol, arguments)?,
                None => self.call_string(symbol, arguments)?,
            },
        };
        result.map_or(Ok(false), |result| self.deliver(result).map(|()| true))
    }

    fn call_libc(&mut self, symbol: &str, arguments: &[Argument]) -> Result<Option<u64>> {
        let answer = libc::call(&mut host::Call { machine: self, arguments }, symbol)?;
        Ok(answer.map(|(Answer::Number(bits) | Answer::Pointer(bits))| bits))
    }

    fn argument(&mut self, arguments: &[Argument], index: usize) -> Result<u64> {
        let (value, _) = arguments.get(index).ok_or_else(libc::too_few_arguments)?;
        Ok(self.bits(value))
    }
}
