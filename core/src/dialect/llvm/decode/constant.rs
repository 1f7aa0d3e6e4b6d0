//! Reads operands, and holds each constant to its type.

use super::{Reader, number, unsupported};
use crate::dialect::escapes::unescape;
use crate::dialect::llvm::ops::opcode;
use crate::dialect::llvm::view::{Bits, Constant, Decoded, Operand, Type, Undecoded, Value};
use crate::ir::Def;
use crate::ir::template::USE;

/// Reading a number takes its width times its length.
const MAX_CONSTANT_BITS: u32 = 1 << 16;

impl Reader<'_> {
    /// A type, and then a value.
    #[inline]
    pub(super) fn operand(&mut self) -> Decoded<Operand> {
        let ty = self.ty()?;
        self.operand_of(ty)
    }

    /// A comma, a type, and then a value.
    pub(super) fn next_operand(&mut self) -> Decoded<Operand> {
        self.expect(b',')?;
        self.operand()
    }

    #[inline]
    pub(super) fn operand_of(&mut self, ty: Type) -> Decoded<Operand> {
        if self.peek() == USE as u8
            && let Some(f) = self.function
            && let Some(&value) = self.operands.split_off_first()
        {
            self.advance(1);
            if f[value].def() == Def::Literal {
                return Reader::new(self.module, &f[value].name).literal(ty);
            }
            return Ok(Operand { ty, value: Value::Local(value) });
        }
        let value = match ty {
            Type::Metadata => Value::Metadata(Box::new(self.metadata()?)),
            _ => Value::Constant(self.constant(&ty)?),
        };
        Ok(Operand { ty, value })
    }

    /// A constant that is all of the text.
    fn literal(mut self, ty: Type) -> Decoded<Operand> {
        let value = Value::Constant(self.constant(&ty)?);
        if self.is_at_end() { Ok(Operand { ty, value }) } else { self.not_understood() }
    }

    fn constant(&mut self, ty: &Type) -> Decoded<Constant> {
        if matches!(ty, Type::Int(bits) if *bits > MAX_CONSTANT_BITS) {
            return unsupported(format!("a constant of type `{ty}` is too wide"));
        }
        match self.peek() {
            b'0'..=b'9' | b'-' | b'+' => self.numeral(ty),
            b'u' | b's' | b'f' if self.rest()[1..].starts_with("0x") => self.numeral(ty),
            b'@' if ty.is_pointer() => Ok(Constant::Global(self.name(b'@')?.into())),
            b'@' => Err(mistyped(format!("{} is an address", self.found()), ty)),
            b'[' | b'{' | b'<' => self.nested(|it| it.aggregate(ty)),
            b'c' if self.peek_at(1) == b'"' => self.bytes(ty),
            _ => self.named_constant(ty),
        }
    }

    fn numeral(&mut self, ty: &Type) -> Decoded<Constant> {
        let rest = self.rest();
        let is_part = |b: u8| b.is_ascii_alphanumeric() || matches!(b, b'.' | b'+' | b'-');
        let word = &rest[..rest.bytes().position(|b| !is_part(b)).unwrap_or(rest.len())];
        let constant = match *ty {
            Type::Int(width) => number::integer(word, width).map(Constant::Int),
            Type::Float(float) => number::float(word, float)
                .map(|bits| Constant::Float(Bits::new(bits, float.bits()))),
            _ => None,
        };
        self.advance(word.len());
        constant.ok_or_else(|| misfit_numeral(word, ty))
    }

    fn bytes(&mut self, ty: &Type) -> Decoded<Constant> {
        self.advance(1);
        let bytes = unescape(self.string()?);
        match ty {
            Type::Array { length, element }
                if *length == bytes.len() as u64 && **element == Type::Int(8) =>
            {
                Ok(Constant::Bytes(bytes))
            }
            _ => Err(mistyped(format!("this string has type `[{} x i8]`", bytes.len()), ty)),
        }
    }

    fn named_constant(&mut self, ty: &Type) -> Decoded<Constant> {
        let start = self.clone();
        let word = self.take_word();
        Ok(match (word, ty) {
            ("undef", _) => Constant::Undef,
            ("poison", _) => Constant::Poison,
            ("true" | "false", Type::Int(1)) => {
                Constant::Int(Bits::new((word == "true").into(), 1))
            }
            ("true" | "false", _) => return Err(mistyped(format!("`{word}` has type `i1`"), ty)),
            ("null" | "zeroinitializer", Type::Pointer(_)) => Constant::Null,
            ("null", _) => return Err(mistyped("`null` is a pointer".into(), ty)),
            ("zeroinitializer", Type::Int(width)) => Constant::Int(Bits::new(0, *width)),
            ("zeroinitializer", Type::Float(float)) => Constant::Float(Bits::new(0, float.bits())),
            ("zeroinitializer", _) | ("none", Type::Token) => Constant::Zero,
            ("none", _) => return Err(mistyped("`none` is a token".into(), ty)),
            ("splat", _) => {
                let lane = self.nested(|it| it.in_parentheses(Self::operand))?;
                if ty.lanes().is_none() || lane.ty != *ty.scalar() {
                    return Err(mistyped(format!("this `splat` is a vector of `{}`", lane.ty), ty));
                }
                Constant::Splat(Box::new(lane))
            }
            ("blockaddress", Type::Pointer(_)) => self.in_parentheses(|it| {
                let function = it.name(b'@')?.into();
                it.expect(b',')?;
                Ok(Constant::BlockAddress { function, block: it.name(b'%')?.into() })
            })?,
            ("dso_local_equivalent" | "no_cfi", _) => {
                Constant::Wrapped(Box::new(self.nested(|it| it.operand_of(ty.clone()))?))
            }
            ("ptrauth", _) => {
                self.expect(b'(')?;
                let parts = self.nested(|it| it.list(b')', Self::operand))?;
                let pointer = parts.into_iter().next().ok_or_else(|| start.expected("a value"))?;
                Constant::Wrapped(Box::new(pointer))
            }
            _ if opcode(word).is_some() => self.nested(|it| it.typed_expression(word, ty))?,
            _ => return Err(start.no_value(ty)),
        })
    }

    fn typed_expression(&mut self, opcode: &str, ty: &Type) -> Decoded<Constant> {
        let expression = self.expression(opcode)?;
        match self.module.result_type(&expression) {
            Some(own) if own != *ty => {
                Err(mistyped(format!("this `{opcode}` has type `{own}`"), ty))
            }
            _ => Ok(Constant::Expression(Box::new(expression))),
        }
    }

    #[cold]
    fn no_value(&self, ty: &Type) -> Undecoded {
        let mut ahead = self.clone();
        let word = ahead.take_word();
        let is_word = word.starts_with(|c: char| c.is_ascii_alphabetic());
        match ty {
            Type::Named(_) if matches!(self.peek(), 0 | b',' | b')') => Undecoded::Malformed(
                format!("`{ty}` needs its type in front of it, as in `i32 {ty}`"),
            ),
            Type::Float(_) if matches!(word, "nan" | "inf") => {
                Undecoded::Unsupported(format!("`{word}` is not how LLVM spells a float"))
            }
            _ if is_word && self.is_at_type() => Undecoded::Malformed(format!(
                "expected a value, found the type `{word}`: the type `{ty}` is already given"
            )),
            // Next year's constant or attribute has something after it.
            _ if is_word && !matches!(ahead.peek(), 0 | b',' | b')' | b']' | b'>' | b'}') => {
                Undecoded::Unsupported(format!("`{word}` is not understood here"))
            }
            _ if is_word => Undecoded::Malformed(format!(
                "`{word}` is not a value: write a constant, or a name such as `%{word}`"
            )),
            _ => self.expected(&format!("a value of type `{ty}`")),
        }
    }

    fn aggregate(&mut self, ty: &Type) -> Decoded<Constant> {
        let is_packed = self.rest().starts_with("<{");
        let (open, close) = match self.peek() {
            b'[' => (b'[', b']'),
            b'<' if !is_packed => (b'<', b'>'),
            _ => (b'{', b'}'),
        };
        self.advance(1 + usize::from(is_packed));
        // `<badref>` is a debugger's, and Alive2 writes elements without their types.
        if self.peek() != close && !self.is_at_type() {
            return self.not_understood();
        }
        let elements = self.list(close, Self::operand)?;
        if is_packed {
            self.expect(b'>')?;
        }

        let length = match (open, ty) {
            (b'[', Type::Array { length, .. }) => *length,
            (b'<', Type::Vector { length, .. }) => u64::from(*length),
            (b'{', Type::Struct(_) | Type::Named(_)) => {
                self.module.fields(ty).map_or(elements.len(), |body| body.fields.len()) as u64
            }
            (b'[', _) => return Err(mistyped("this constant is an array".into(), ty)),
            (b'<', _) => return Err(mistyped("this constant is a vector".into(), ty)),
            _ => return Err(mistyped("this constant is a struct".into(), ty)),
        };
        if length != elements.len() as u64 {
            let plural = if elements.len() == 1 { "" } else { "s" };
            return Err(mistyped(
                format!("this constant has {} element{plural}", elements.len()),
                ty,
            ));
        }
        for (index, element) in elements.iter().enumerate() {
            if let Some(wanted) = self.module.element(ty, index as u64)
                && *wanted != element.ty
            {
                let what = format!("element {index} of this constant has type `{}`", element.ty);
                return Err(mistyped(what, wanted));
            }
        }
        Ok(Constant::Aggregate(elements))
    }
}

#[cold]
fn mistyped(what: String, wanted: &Type) -> Undecoded {
    Undecoded::Mistyped(format!("{what}, but a value of type `{wanted}` is needed here"))
}

#[cold]
fn misfit_numeral(word: &str, ty: &Type) -> Undecoded {
    let is_integer = number::integer(word, 64).is_some();
    match ty {
        Type::Float(_) if is_integer => Undecoded::Mistyped(format!(
            "`{word}` is an integer, but a value of type `{ty}` is needed here: write `{word}.0`"
        )),
        _ if is_integer => mistyped(format!("`{word}` is an integer"), ty),
        Type::Float(_) => Undecoded::Unsupported(format!("the float `{word}` is not understood")),
        Type::Int(_) if word.starts_with("0x") => Undecoded::Mistyped(format!(
            "`{word}` is how LLVM spells a float: for an integer, write `u{word}`"
        )),
        _ if word.parse::<f64>().is_ok() || word.starts_with("0x") => {
            mistyped(format!("`{word}` is a floating-point number"), ty)
        }
        _ if word.contains("...") => Undecoded::Unsupported(format!("`{word}` is cut short")),
        _ => Undecoded::Malformed(format!("`{word}` is not a number")),
    }
}
