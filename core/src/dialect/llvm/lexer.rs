//! The tokens of LLVM IR, for the parser and for edits of the text.

use std::borrow::Cow;

use crate::ir::template::{BLOCK, SUCC};
use crate::text::{Finding, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// `%x`
    Local,
    /// `@x`
    Global,
    /// `!dbg`, `!7`, or a lone `!`
    Metadata,
    /// A keyword, a number, a label or `#0`.
    Word,
    String,
    Open,
    Close,
    Other,
    /// A sigil without a name, or a quote that is never closed.
    Broken,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
}

/// Skips spaces and comments. Never reads past the end of `text`.
#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

/// LLVM has no `#` in a name, but Alive2 does, as in `%#3` and `loop#2`.
pub fn is_name_byte(b: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut b) = ([false; 256], 0_u8);
        while b.is_ascii() {
            table[b as usize] =
                b.is_ascii_alphanumeric() || matches!(b, b'-' | b'$' | b'.' | b'_' | b'#');
            b += 1;
        }
        table
    };
    TABLE[usize::from(b)]
}

impl<'a> Token<'a> {
    /// That of a local or a global, without sigil and quotes.
    pub fn name(self) -> &'a str {
        self.text[1..].trim_matches('"')
    }

    pub fn depth_change(&self) -> i32 {
        i32::from(self.kind == TokenKind::Open) - i32::from(self.kind == TokenKind::Close)
    }

    /// What is wrong with one that is [`TokenKind::Broken`].
    pub fn fault(&self) -> Finding {
        if self.text.ends_with('"') {
            Finding::syntax(
                Span { start: self.span.end - 1, ..self.span },
                "this quote is never closed",
            )
        } else {
            Finding::syntax(self.span, format!("expected a name after `{}`", self.text))
        }
    }
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, within: Span) -> Self {
        Lexer { text: &text[..within.end as usize], at: within.start as usize }
    }

    /// The tokens of a template, whose holes are [`TokenKind::Other`].
    pub fn tokens(text: &'a str) -> impl Iterator<Item = Token<'a>> {
        let mut lexer = Lexer::new(text, Span::new(0, text.len()));
        std::iter::from_fn(move || {
            Some(lexer.next())
                .filter(|token| !matches!(token.kind, TokenKind::End | TokenKind::Broken))
        })
    }

    pub fn next(&mut self) -> Token<'a> {
        let starts_line = self.skip_trivia();
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let first = bytes.get(start).copied();
        self.at += usize::from(first.is_some());
        let kind = match first {
            None => TokenKind::End,
            Some(b'%') => self.name(TokenKind::Local),
            Some(b'@') => self.name(TokenKind::Global),
            Some(b'!') => self.name(TokenKind::Metadata),
            Some(b'"') => self.string(TokenKind::String),
            Some(b'(' | b'[' | b'{' | b'<') => TokenKind::Open,
            Some(b')' | b']' | b'}' | b'>') => TokenKind::Close,
            Some(b) if is_name_byte(b) => {
                self.skip_name();
                TokenKind::Word
            }
            Some(b) if b.is_ascii() => TokenKind::Other,
            Some(_) => {
                self.at = start + self.text[start..].chars().next().map_or(1, char::len_utf8);
                TokenKind::Other
            }
        };
        Token {
            kind,
            text: &self.text[start..self.at],
            span: Span::new(start, self.at),
            starts_line,
        }
    }

    /// The next byte that is not a space or a tab.
    pub fn peek_byte(&self) -> Option<u8> {
        self.text.as_bytes()[self.at..].iter().copied().find(|b| !matches!(b, b' ' | b'\t'))
    }

    fn skip_trivia(&mut self) -> bool {
        let (bytes, mut at, mut saw_line_feed) = (self.text.as_bytes(), self.at, false);
        while let Some(&byte) = bytes.get(at) {
            if byte == b' ' {
                at += 1;
            } else if matches!(byte, b'\t' | b'\r' | b'\n') {
                (at, saw_line_feed) = (at + 1, saw_line_feed || byte == b'\n');
            } else if byte == b';' || byte == b'/' && bytes.get(at + 1) == Some(&b'*') {
                at += comment_length(&bytes[at..]);
            } else {
                break;
            }
        }
        self.at = at;
        saw_line_feed
    }

    fn skip_name(&mut self) {
        self.at += self.text.as_bytes()[self.at..].iter().take_while(|&&b| is_name_byte(b)).count();
    }

    fn name(&mut self, kind: TokenKind) -> TokenKind {
        let (start, first) = (self.at, self.text.as_bytes().get(self.at));
        if first == Some(&b'"') {
            self.at += 1;
            return self.string(kind);
        }
        self.skip_name();
        // Alive2 builds the names of its own values from others, as in `%#range_0_%x`.
        while first == Some(&b'#') && self.text.as_bytes().get(self.at) == Some(&b'%') {
            self.at += 1;
            self.skip_name();
        }
        match first.map(|&byte| char::from(byte)) {
            _ if self.at > start || kind == TokenKind::Metadata => kind,
            Some(SUCC | BLOCK) => TokenKind::Other,
            _ => TokenKind::Broken,
        }
    }

    fn string(&mut self, kind: TokenKind) -> TokenKind {
        let rest = &self.text.as_bytes()[self.at..];
        let end = memchr::memchr2(b'"', b'\n', rest).filter(|&end| rest[end] == b'"');
        self.at += end.map_or(0, |end| end + 1);
        end.map_or(TokenKind::Broken, |_| kind)
    }
}

/// Each `%name` of `text` as it is written: a value, a block or a type.
pub fn local_names(text: &str) -> impl Iterator<Item = &str> {
    Lexer::tokens(text).filter(|token| token.kind == TokenKind::Local).map(|token| token.text)
}

#[cold]
pub fn comment_length(rest: &[u8]) -> usize {
    let end = if rest[0] == b';' {
        memchr::memchr(b'\n', rest)
    } else {
        memchr::memmem::find(rest, b"*/").map(|end| end + 2)
    };
    end.unwrap_or(rest.len())
}

/// A name with quotes just where LLVM prints them, so that `%"x"` and `%x` are one value. LLVM reads a `$`
/// without quotes, but prints it with them.
pub fn canonical(name: &str) -> Cow<'_, str> {
    let is_odd = |b: u8| b == b'$' || b == b'#' || !is_name_byte(b);
    let (sigil, rest) = name.split_at(usize::from(name.starts_with('%')));
    match rest.strip_prefix('"').and_then(|open| open.strip_suffix('"')) {
        Some(inner)
            if !inner.bytes().any(is_odd) && inner.starts_with(|c: char| !c.is_ascii_digit()) =>
        {
            format!("{sigil}{inner}").into()
        }
        None if rest.bytes().any(|b| b == b'$') => format!("{sigil}\"{rest}\"").into(),
        _ => name.into(),
    }
}
