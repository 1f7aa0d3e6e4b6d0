//! Reads types.

use std::sync::Arc;

use super::{Reader, unsupported};
use crate::dialect::llvm::view::{Decoded, FloatType, Signature, Struct, Type, Undecoded};
use crate::ir::template::USE;

const MAX_INT_BITS: u32 = 1 << 23;

/// The types that are one word.
#[inline]
fn simple(word: &str) -> Option<Type> {
    Some(match word {
        "i32" => Type::Int(32),
        "ptr" => Type::PTR,
        "i64" => Type::Int(64),
        "void" => Type::Void,
        "label" => Type::Label,
        "token" => Type::Token,
        "metadata" => Type::Metadata,
        "x86_amx" | "x86_mmx" => Type::Target(word.into()),
        _ => match word.strip_prefix('i') {
            Some(bits) => Type::Int(bits.parse().ok().filter(|n| (1..=MAX_INT_BITS).contains(n))?),
            None => Type::Float(FloatType::from_word(word)?),
        },
    })
}

/// `b8`, which LLVM 22 does not have yet.
fn is_byte_type(word: &str) -> bool {
    word.strip_prefix('b').is_some_and(|bits| bits.parse::<u32>().is_ok())
}

impl Reader<'_> {
    pub(super) fn is_at_type(&self) -> bool {
        let word = self.word();
        matches!(self.peek(), b'%' | b'[' | b'{' | b'<')
            || simple(word).is_some()
            || word == "target"
            || is_byte_type(word)
    }

    #[inline]
    pub(super) fn ty(&mut self) -> Decoded<Type> {
        let ty = match self.keyword(simple) {
            Some(ty) => ty,
            None => self.nested(Self::compound)?,
        };
        let has_suffix = matches!((self.peek(), self.peek_at(1)), (b'*' | b'(', _) | (b'a', b'd'));
        if has_suffix { self.suffixes(ty) } else { Ok(ty) }
    }

    /// What makes a pointer or a function of `ty`.
    fn suffixes(&mut self, mut ty: Type) -> Decoded<Type> {
        loop {
            if let Some(space) = self.address_space()? {
                self.eat(b'*');
                ty = Type::Pointer(space);
            } else if self.eat(b'*') {
                let is_variadic = matches!(&ty, Type::Function(function) if function.is_variadic);
                if is_variadic && self.is_at_callee() {
                    return unsupported("the call may be in the notation of LLVM 3.6");
                }
                ty = Type::PTR;
            } else if !matches!(ty, Type::Function(_)) && self.eat(b'(') {
                let (parameters, is_variadic) = self.nested(|it| it.parameters(Self::ty))?;
                ty = Type::Function(Arc::new(Signature { result: ty, parameters, is_variadic }));
            } else {
                return Ok(ty);
            }
        }
    }

    fn is_at_callee(&self) -> bool {
        let mut ahead = self.clone();
        (ahead.eat(USE as u8) || ahead.name(b'@').is_ok()) && ahead.peek() == b'('
    }

    /// A list up to its `)`, and whether it ends with `...`.
    pub(super) fn parameters<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Decoded<T>,
    ) -> Decoded<(Vec<T>, bool)> {
        let mut items = Vec::new();
        while !self.eat(b')') {
            if !items.is_empty() {
                self.expect(b',')?;
            }
            if self.eat_word("...") {
                return if self.eat(b')') { Ok((items, true)) } else { self.not_understood() };
            }
            items.push(item(self)?);
        }
        Ok((items, false))
    }

    /// `addrspace(1)`, if that comes next.
    pub(super) fn address_space(&mut self) -> Decoded<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.in_parentheses(Self::number).map(Some)
    }

    fn compound(&mut self) -> Decoded<Type> {
        let start = self.at;
        if self.peek() == b'%' {
            let name = self.name(b'%')?;
            match self.module.type_alias(name) {
                Some(text) => self.alias(text),
                None => Ok(Type::Named(name.into())),
            }
        } else if self.eat(b'[') {
            let (length, element) = self.sequence(b']')?;
            Ok(Type::Array { length, element })
        } else if self.peek() == b'{' || self.rest().starts_with("<{") {
            Ok(Type::Struct(Arc::new(self.struct_body()?)))
        } else if self.peek() == b'<' && self.is_at_vector_type() {
            self.advance(1);
            let is_scalable = self.eat_word("vscale") && self.eat_word("x");
            let (length, element) = self.sequence(b'>')?;
            Ok(Type::Vector { length, is_scalable, element })
        } else if self.eat_word("target") {
            self.skip();
            let spelling = self.text[start..self.at].split_whitespace().collect::<Vec<_>>();
            Ok(Type::Target(spelling.concat().replace(',', ", ").into()))
        } else {
            Err(self.no_type())
        }
    }

    /// The type that `text` spells. Aliases of aliases could multiply its size at each step, so it starts at
    /// a depth where no further one is followed.
    fn alias(&self, text: &str) -> Decoded<Type> {
        const DEPTH_IN_ALIAS: u32 = super::MAX_DEPTH / 2;
        if self.depth >= DEPTH_IN_ALIAS {
            return unsupported("one alias of a type leads to another");
        }
        let mut reader = Reader { depth: DEPTH_IN_ALIAS, ..Reader::new(self.module, text) };
        reader.ty().or_else(|why| unsupported(why.to_string()))
    }

    /// As against `<badref>` and other words of a debugger.
    fn is_at_vector_type(&self) -> bool {
        let inner = self.rest()[1..].trim_ascii_start();
        inner.starts_with(|c: char| c.is_ascii_digit()) || inner.starts_with("vscale")
    }

    /// `4 x i32]`
    fn sequence<T: std::str::FromStr>(&mut self, close: u8) -> Decoded<(T, Arc<Type>)> {
        let length = self.number()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(close)?;
        Ok((length, Arc::new(element)))
    }

    pub fn struct_body(&mut self) -> Decoded<Struct> {
        let is_packed = self.eat(b'<');
        self.expect(b'{')?;
        let fields = self.list(b'}', Self::ty)?;
        if is_packed {
            self.expect(b'>')?;
        }
        Ok(Struct { fields, is_packed })
    }

    /// Words in front of a type are flags that we do not know. A word in place of one is a mistake.
    #[cold]
    fn no_type(&self) -> Undecoded {
        let mut ahead = self.clone();
        while ahead.peek().is_ascii_lowercase() && !ahead.is_at_type() && ahead.word() != "to" {
            ahead.skip();
            if ahead.peek() == b'(' {
                ahead.skip();
            }
        }
        if ahead.is_at_type() && ahead.peek() != b'%' {
            return Undecoded::Unsupported(format!("{} is not understood here", self.found()));
        }
        self.expected("a type such as `i32` or `ptr`")
    }
}
