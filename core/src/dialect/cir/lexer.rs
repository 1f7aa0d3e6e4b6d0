//! MLIR's tokens. It reads source text and templates alike, and never fails.

use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// `%x`
    Value,
    /// `^bb1`
    Block,
    /// `@f` or `@".str"`
    Symbol,
    String,
    /// A keyword, an op's name, a number, `!type` or `#attribute`.
    Word,
    /// `->`, any other character, or a hole.
    Mark,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub start: usize,
    pub starts_line: bool,
}

impl<'a> Token<'a> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(self) -> Span {
        Span::new(self.start, self.end())
    }

    /// A symbol or a string without its sigil and quotes.
    pub fn bare(self) -> &'a str {
        self.text.trim_start_matches('@').trim_matches('"')
    }

    /// By how much it changes the depth of brackets.
    pub fn nesting(self) -> i32 {
        match self.text {
            "(" | "[" | "{" | "<" => 1,
            ")" | "]" | "}" | ">" => -1,
            _ => 0,
        }
    }
}

/// What MLIR prints for a value whose definition is gone.
const UNKNOWN_VALUE: &str = "<<UNKNOWN SSA VALUE>>";
/// On a line of its own, it stands for code that the author left out.
pub const ELISION: &str = "...";

/// A copy is a bookmark.
#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Lexer { text, at }
    }

    pub fn peek(mut self) -> Token<'a> {
        self.token()
    }

    pub fn token(&mut self) -> Token<'a> {
        let starts_line = self.skip_space();
        let (start, rest) = (self.at, &self.text[self.at..]);
        let (class, length) = match rest.as_bytes() {
            [] => (Class::End, 0),
            [b'%', ..] => (Class::Value, name_length(rest)),
            [b'^', ..] => (Class::Block, name_length(rest)),
            [b'@', b'"', ..] => (Class::Symbol, 1 + string_length(&rest.as_bytes()[1..])),
            [b'@', ..] => (Class::Symbol, name_length(rest)),
            [b'"', ..] => (Class::String, string_length(rest.as_bytes())),
            [b'-', b'>', ..] => (Class::Mark, 2),
            [b'<', b'<', ..] if rest.starts_with(UNKNOWN_VALUE) => {
                (Class::Value, UNKNOWN_VALUE.len())
            }
            [b'!' | b'#', ..] | [b'-', b'0'..=b'9', ..] => (Class::Word, name_length(rest)),
            [first, ..] if is_name(*first) => (Class::Word, name_length(rest)),
            _ => (Class::Mark, rest.chars().next().map_or(1, char::len_utf8)),
        };
        self.at += length;
        Token { class, text: &rest[..length], start, starts_line }
    }

    /// Goes on to the bracket that closes the one just read, and returns it.
    pub fn close(&mut self) -> Token<'a> {
        let mut depth = 1;
        loop {
            let token = self.token();
            depth += token.nesting();
            if depth == 0 || token.class == Class::End {
                return token;
            }
        }
    }

    /// Says whether it passed the end of a line.
    fn skip_space(&mut self) -> bool {
        let mut is_new_line = false;
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            let line = || memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            self.at += match rest {
                [b' ' | b'\t' | b'\r', ..] => 1,
                [b'\n', ..] => {
                    is_new_line = true;
                    1
                }
                [b'/', b'/', ..] => line(),
                [b'.', ..] if is_new_line && rest[..line()].trim_ascii() == ELISION.as_bytes() => {
                    line()
                }
                _ => return is_new_line,
            };
        }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        Some(self.token()).filter(|token| token.class != Class::End)
    }
}

pub fn tokens(text: &str) -> Lexer<'_> {
    Lexer::new(text, 0)
}

/// The tokens outside all brackets, the outermost brackets included.
pub fn outer_tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut depth = 0;
    tokens(text).filter(move |token| {
        let before = depth;
        depth = 0.max(depth + token.nesting());
        before == 0 || depth == 0
    })
}

fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

fn name_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let goes_on =
        |at: usize| is_name(bytes[at]) || bytes[at] == b'-' && bytes.get(at + 1) != Some(&b'>');
    (1..bytes.len()).find(|&at| !goes_on(at)).unwrap_or(bytes.len())
}

/// A string that is not closed ends with its line.
pub fn string_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => return at + 1,
            b'\n' => return at,
            b'\\' if matches!(bytes.get(at + 1), Some(b'"' | b'\\')) => at += 2,
            _ => at += 1,
        }
    }
    bytes.len()
}
