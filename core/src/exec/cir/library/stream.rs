//! `std::ostream`, by the symbols of libstdc++.

use crate::exec::cir::calls::Argument;
use crate::exec::cir::machine::Machine;
use crate::exec::cir::types::Shape;
use crate::exec::cir::value::Value;
use crate::exec::{Result, unsupported};

/// The members `<<`, the free `<<`, and the manipulators.
pub fn has(symbol: &str) -> bool {
    let starts = [
        "_ZNSolsE",
        "_ZStls",
        "_ZSt4endl",
        "_ZSt5flush",
        "_ZSt9boolalphaRSo",
        "_ZSt11noboolalphaRSo",
    ];
    starts.iter().any(|start| symbol.starts_with(start))
}

impl Machine<'_> {
    pub(super) fn call_stream(
        &mut self,
        symbol: &str,
        arguments: &[Argument],
    ) -> Result<Option<Value>> {
        let stream = self.argument(arguments, 0)?;
        let is_error = match self.image.memory.block(stream).map(|block| &*block.title) {
            Some("_ZSt4cout") => false,
            Some("_ZSt4cerr" | "_ZSt4clog") => true,
            _ => return Ok(None),
        };

        let text = match arguments.get(1).map(|(_, ty)| ty.shape) {
            None if symbol.contains("boolalpha") => {
                self.library.spelling_bools.retain(|&other| other != stream);
                if !symbol.contains("noboolalpha") {
                    self.library.spelling_bools.push(stream);
                }
                Vec::new()
            }
            None => Vec::from(if symbol.contains("endl") { "\n" } else { "" }),
            Some(_) if symbol.starts_with("_ZStls") => self.characters(arguments, 1)?,
            Some(shape) => match (shape, self.argument(arguments, 1)?) {
                (Shape::Bool, bits) if self.library.spelling_bools.contains(&stream) => {
                    (bits != 0).to_string()
                }
                (Shape::Signed, bits) => (bits as i64).to_string(),
                (Shape::Unsigned | Shape::Bool, bits) | (_, bits @ 0) => bits.to_string(),
                (Shape::Pointer, address) if symbol.ends_with("PKv") => format!("{address:#x}"),
                _ => return Err(unsupported("this `<<`")),
            }
            .into(),
        };
        self.trace.write(&text, is_error).map(|()| Some(Value::Scalar(stream)))
    }
}
