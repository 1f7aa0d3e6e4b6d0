//! The `std::string` of the C++ front end: a pointer to its characters, and their number. The standard
//! exceptions hold one, and nothing else.

use crate::exec::cir::calls::Argument;
use crate::exec::cir::machine::Machine;
use crate::exec::cir::types::{Shape, Type};
use crate::exec::cir::value::Value;
use crate::exec::memory::{Access, MAX_BYTES, Storage};
use crate::exec::{Result, unsupported};

const EXCEPTIONS: [&str; 5] = [
    "St9exception",
    "St11logic_error",
    "St13runtime_error",
    "St12out_of_range",
    "St16invalid_argument",
];

impl Machine<'_> {
    pub(super) fn call_string(
        &mut self,
        symbol: &str,
        arguments: &[Argument],
    ) -> Result<Option<Value>> {
        let nested = symbol.strip_prefix("_ZN").unwrap_or_default().trim_start_matches('K');
        match ["Ss"].iter().chain(&EXCEPTIONS).find_map(|class| nested.strip_prefix(class)) {
            Some(_) if nested.starts_with("St9exceptionC1") => {
                // Also a copy, which has lost the message of the derived class.
                let this = self.argument(arguments, 0)?;
                let message = self.new_string(b"std::exception")?;
                message.store(&mut self.image.memory, this, 16).map(|()| Some(Value::Scalar(0)))
            }
            Some(member) => self.call_member(member, arguments),
            None => self.call_operator(symbol, arguments),
        }
    }

    /// `member` is the symbol after the class.
    fn call_member(&mut self, member: &str, arguments: &[Argument]) -> Result<Option<Value>> {
        let (this, (name, params)) =
            (self.argument(arguments, 0)?, member.split_once('E').unwrap_or_default());
        let result = match name {
            "C1" => {
                let text = match params {
                    "v" => Vec::new(),
                    "mc" => vec![
                        self.argument(arguments, 2)? as u8;
                        self.argument(arguments, 1)?.min(MAX_BYTES) as usize
                    ],
                    _ => self.taken(arguments, 1, params.starts_with('O'))?,
                };
                let string = self.new_string(&text)?;
                string.store(&mut self.image.memory, this, 16).map(|()| 0)?
            }
            "D1" => {
                let (characters, _) = self.parts(this)?;
                self.release(characters, Storage::Internal).map(|()| 0)?
            }
            "aS" | "pL" => {
                let text = self.taken(arguments, 1, params.starts_with('O'))?;
                let keep = if name == "pL" { self.parts(this)?.1 } else { 0 };
                self.splice(this, keep, &text).map(|()| this)?
            }
            "5clear" => self.splice(this, 0, &[]).map(|()| 0)?,
            "ix" => self.parts(this)?.0.wrapping_add(self.argument(arguments, 1)?),
            "5c_str" | "4what" | "5begin" => self.parts(this)?.0,
            "3end" => self.parts(this).map(|(characters, count)| characters.wrapping_add(count))?,
            "4size" | "6length" => self.parts(this)?.1,
            "5empty" => (self.parts(this)?.1 == 0).into(),
            _ => return Ok(None),
        };
        Ok(Some(Value::Scalar(result)))
    }

    fn call_operator(&mut self, symbol: &str, arguments: &[Argument]) -> Result<Option<Value>> {
        if let (Some(_), [(_, ty)]) = (symbol.strip_prefix("_ZSt9to_string"), arguments) {
            let bits = self.argument(arguments, 0)?;
            let text = if ty.shape == Shape::Signed {
                (bits as i64).to_string()
            } else {
                bits.to_string()
            };
            return self.new_string(text.as_bytes()).map(Some);
        }
        let operator = symbol.strip_prefix("_ZSt").and_then(|rest| rest.split_at_checked(2));
        let Some((name @ ("pl" | "eq" | "ne" | "lt"), params)) =
            operator.filter(|_| symbol.contains("Ss"))
        else {
            return Ok(None);
        };
        let right = self.characters(arguments, 1)?;
        let left = self.taken(arguments, 0, params.starts_with('O'))?;
        let holds = match name {
            "pl" => return self.new_string(&[left, right].concat()).map(Some),
            "lt" => left < right,
            _ => (left == right) == (name == "eq"),
        };
        Ok(Some(Value::Scalar(holds.into())))
    }

    fn parts(&mut self, string: u64) -> Result<(u64, u64)> {
        let characters = Value::load(&mut self.image.memory, string, Type::POINTER)?;
        let count = Value::load(&mut self.image.memory, string.wrapping_add(8), Type::POINTER)?;
        Ok((self.bits(&characters), self.bits(&count)))
    }

    /// Those of a character, of a C string, or of the string that the argument points to.
    pub(super) fn characters(&mut self, arguments: &[Argument], index: usize) -> Result<Vec<u8>> {
        let bits = self.argument(arguments, index)?;
        match arguments[index].1 {
            Type { shape: Shape::Text, .. } => self.image.memory.text(bits, usize::MAX),
            Type { shape: Shape::Pointer, .. } => {
                let (characters, count) = self.parts(bits)?;
                let text = self.image.memory.bytes(characters, count, Access::Read)?;
                let text = text.iter().map(|byte| byte.unwrap_or(0)).collect();
                self.image.memory.traffic += count;
                Ok(text)
            }
            Type { shape: Shape::Signed | Shape::Unsigned, size: 1, .. } => Ok(vec![bits as u8]),
            _ => Err(unsupported("this function of the library")),
        }
    }

    /// The same, and a string that is moved from is left empty.
    fn taken(&mut self, arguments: &[Argument], index: usize, is_moved: bool) -> Result<Vec<u8>> {
        let source = self.argument(arguments, index)?;
        let text = self.characters(arguments, index)?;
        if is_moved { self.splice(source, 0, &[]).map(|()| text) } else { Ok(text) }
    }

    fn new_string(&mut self, text: &[u8]) -> Result<Value> {
        let characters =
            self.image.memory.allocate(Storage::Internal, "the text of a string", self.span, 0)?;
        self.image.memory.splice(characters, 0, &[text, &[0]].concat())?;
        let parts = [characters, text.len() as u64];
        Ok(Value::Object(parts.into_iter().flat_map(u64::to_le_bytes).map(Some).collect()))
    }

    fn splice(&mut self, string: u64, keep: u64, text: &[u8]) -> Result<()> {
        let (characters, _) = self.parts(string)?;
        self.image.memory.splice(characters, keep, &[text, &[0]].concat())?;
        self.image.memory.write_number(string + 8, 8, keep + text.len() as u64)
    }
}
