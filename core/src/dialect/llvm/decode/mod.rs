//! Turns text into [views](super::view), by recursive descent straight over the bytes: this runs on every
//! instruction that is checked, so it makes no tokens.
//!
//! Text is called malformed only where no LLVM, older or newer, would read it. Whatever else is not
//! understood is unsupported.

mod attributes;
mod call;
mod constant;
mod control;
mod global;
mod instruction;
mod memory;
mod metadata;
mod number;
mod types;

use super::Module;
use super::lexer::{comment_length, is_name_byte};
use super::view::{Decoded, Undecoded};
use crate::ir::template::{BLOCK, SUCC, USE};
use crate::ir::{BlockId, Function, Op, Successor, ValueId};

/// Types, constants and metadata may nest this deep.
const MAX_DEPTH: u32 = 64;

/// A place in the template of an op, or in text outside functions. It never rests on a space.
#[derive(Clone)]
pub struct Reader<'a> {
    module: &'a Module<'a>,
    text: &'a str,
    at: usize,
    depth: u32,
    function: Option<&'a Function>,
    /// What fills the holes that are still ahead.
    operands: &'a [ValueId],
    successors: &'a [Successor],
    mentions: &'a [BlockId],
}

fn unsupported<T>(why: impl Into<String>) -> Decoded<T> {
    Err(Undecoded::Unsupported(why.into()))
}

impl<'a> Reader<'a> {
    pub fn new(module: &'a Module<'a>, text: &'a str) -> Self {
        let mut reader = Reader {
            module,
            text,
            at: 0,
            depth: 0,
            function: None,
            operands: &[],
            successors: &[],
            mentions: &[],
        };
        reader.advance(0);
        reader
    }

    pub fn of_op(module: &'a Module<'a>, f: &'a Function, op: &'a Op) -> Self {
        Reader {
            function: Some(f),
            operands: op.operands(),
            successors: op.successors(),
            mentions: op.mentions(),
            ..Reader::new(module, op.text())
        }
    }

    /// The next byte, or zero at the end.
    #[inline]
    fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline]
    fn peek_at(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn is_at_end(&self) -> bool {
        self.at == self.text.len()
    }

    /// Passes `length` bytes, and the spaces and comments after them.
    #[inline]
    fn advance(&mut self, length: usize) {
        self.at += length;
        self.at += usize::from(self.peek() == b' ');
        if matches!(self.peek(), b' ' | b'\t' | b'\r' | b'\n' | b';' | b'/') {
            self.skip_trivia();
        }
    }

    #[cold]
    fn skip_trivia(&mut self) {
        loop {
            self.at += match (self.peek(), self.peek_at(1)) {
                (b' ' | b'\t' | b'\r' | b'\n', _) => 1,
                (b';', _) | (b'/', b'*') => comment_length(self.rest().as_bytes()),
                _ => return,
            };
        }
    }

    /// The keyword or number that comes next, which may be empty.
    #[inline]
    fn word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.bytes().position(|b| !is_name_byte(b)).unwrap_or(rest.len())]
    }

    fn take_word(&mut self) -> &'a str {
        let word = self.word();
        self.advance(word.len());
        word
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let is_there = self.peek() == byte;
        if is_there {
            self.advance(1);
        }
        is_there
    }

    #[inline]
    fn eat_word(&mut self, word: &str) -> bool {
        let is_there = self.text.as_bytes()[self.at..].starts_with(word.as_bytes())
            && !is_name_byte(self.peek_at(word.len()));
        if is_there {
            self.advance(word.len());
        }
        is_there
    }

    /// Takes the next word if `meaning` has one for it.
    fn keyword<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let word = self.word();
        meaning(word).inspect(|_| self.advance(word.len()))
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Decoded<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", byte as char))) }
    }

    fn expect_word(&mut self, word: &str) -> Decoded<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    fn number<T: std::str::FromStr>(&mut self) -> Decoded<T> {
        self.keyword(|word| word.parse().ok()).ok_or_else(|| self.expected("a number"))
    }

    /// What is between the quotes, with its escapes as they are.
    fn string(&mut self) -> Decoded<&'a str> {
        let inner = self.rest().strip_prefix('"').and_then(|open| open.split_once('"'));
        let (inner, _) = inner.ok_or_else(|| self.expected("a string"))?;
        self.advance(inner.len() + 2);
        Ok(inner)
    }

    /// The name after `sigil`, without quotes.
    fn name(&mut self, sigil: u8) -> Decoded<&'a str> {
        self.expect(sigil)?;
        if self.peek() == b'"' { self.string() } else { Ok(self.take_word()) }
    }

    /// Reads items with commas between them, and then `close`.
    fn list<T>(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Decoded<T>,
    ) -> Decoded<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(b',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn in_parentheses<T>(&mut self, read: impl FnOnce(&mut Self) -> Decoded<T>) -> Decoded<T> {
        self.expect(b'(')?;
        let inner = read(self)?;
        self.expect(b')')?;
        Ok(inner)
    }

    /// All recursion goes through here.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Decoded<T>) -> Decoded<T> {
        if self.depth == MAX_DEPTH {
            return unsupported(format!("it nests deeper than {MAX_DEPTH} levels"));
        }
        self.depth += 1;
        let inner = read(self);
        self.depth -= 1;
        inner
    }

    /// Passes one word, string or sign, or a bracket with all that it holds.
    fn skip(&mut self) {
        let mut open = 0;
        while let Some(next) = self.rest().chars().next() {
            match next {
                '(' | '[' | '{' | '<' => open += 1,
                ')' | ']' | '}' | '>' => open -= 1,
                USE => self.operands = self.operands.get(1..).unwrap_or_default(),
                _ => {}
            }
            if next != '"' || self.string().is_err() {
                self.advance(self.word().len().max(next.len_utf8()));
            }
            if open <= 0 {
                return;
            }
        }
    }

    /// `label %block`
    fn label(&mut self) -> Decoded<BlockId> {
        self.expect_word("label")?;
        let to = self.successors.split_off_first().map(|to| to.block);
        self.block(SUCC, to)
    }

    /// The `%block` of a PHI's entry.
    fn incoming_block(&mut self) -> Decoded<BlockId> {
        let from = self.mentions.split_off_first().copied();
        self.block(BLOCK, from)
    }

    fn block(&mut self, hole: char, block: Option<BlockId>) -> Decoded<BlockId> {
        block
            .filter(|_| self.eat(b'%') && self.eat(hole as u8))
            .ok_or_else(|| self.expected("a block"))
    }

    /// What comes next, in a message.
    fn found(&self) -> String {
        let value = self.function.zip(self.operands.first());
        let mut ahead = self.clone();
        match (self.rest().chars().next(), value) {
            (None, _) => "nothing".to_owned(),
            (Some(USE), Some((f, &value))) => format!("`{}`", f[value].name),
            (Some(sigil @ ('%' | '@')), _) => {
                format!("`{sigil}{}`", ahead.name(sigil as u8).unwrap_or_default())
            }
            (Some(sign), _) if self.word().is_empty() => format!("`{}`", sign.escape_debug()),
            _ => format!("`{}`", self.word()),
        }
    }

    /// Only a word, a value or a gap in the wrong place is surely a mistake. Other signs come from
    /// elisions, debuggers and the notations of other tools.
    #[cold]
    fn expected(&self, what: &str) -> Undecoded {
        let message = format!("expected {what}, found {}", self.found());
        let next = self.peek();
        let is_plain = next.is_ascii_alphanumeric() || b"\0,)%@-".contains(&next);
        if is_plain || next == USE as u8 {
            Undecoded::Malformed(message)
        } else {
            Undecoded::Unsupported(message)
        }
    }

    #[cold]
    fn not_understood<T>(&self) -> Decoded<T> {
        unsupported(format!("{} is not understood here", self.found()))
    }
}
