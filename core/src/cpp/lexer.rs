//! Cuts C++ into tokens. Drops comments, `#include` lines and attributes that change nothing, and stops at
//! the first word, literal or directive that can only be outside the subset.

use super::{Result, invalid, unsupported};
use crate::text::{Finding, Span, among};

#[derive(Clone, Copy, PartialEq)]
pub enum TokenKind {
    Identifier,
    Keyword,
    Punctuation,
    Number,
    Character,
    String,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
}

const KEYWORDS: &str = "NULL alignof asm auto bool break case catch char class const const_cast constexpr continue \
    default delete do else enum explicit extern false for friend goto if inline int long mutable namespace new \
    noexcept nullptr operator private protected public reinterpret_cast return short signed sizeof static \
    static_assert static_cast struct switch this throw true try typedef unsigned using void while";

/// Stands for that attribute, however it is spelled.
pub const NO_RETURN: &str = "[[noreturn]]";

/// The longer before the shorter.
const PUNCTUATION: &str = "... <<= >>= ->* <=> :: -> .* ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= \
    { } ( ) [ ] ; : , . ? + - * / % & | ^ ~ ! = < >";

const HARMLESS_ATTRIBUTES: &str = "gnu clang fallthrough maybe_unused nodiscard likely unlikely \
    deprecated noinline always_inline optnone unused used cold hot warn_unused_result";

const OTHER_DIRECTIVES: &str =
    "elif elifdef elifndef else embed endif error import line pragma warning";

fn feature_beyond(word: &str) -> Option<&'static str> {
    Some(match word {
        "template" | "typename" => "templates",
        "virtual" => "virtual functions and bases",
        "co_await" | "co_return" | "co_yield" => "coroutines",
        "float" | "double" => "floating point",
        "union" => "unions",
        "typeid" | "dynamic_cast" => "run-time type information",
        "wchar_t" | "char8_t" | "char16_t" | "char32_t" => "wide characters",
        "concept" | "requires" => "concepts",
        "volatile" | "register" | "decltype" | "alignas" | "thread_local" | "consteval"
        | "constinit" | "export" | "__int128" | "__asm__" | "__label__" | "__restrict"
        | "_Complex" | "_Atomic" => "this keyword",
        "->*" | ".*" => "pointers to members",
        "<=>" => "three-way comparison",
        _ => return None,
    })
}

/// The tokens, ending in [`TokenKind::End`], and the reason if that comes before the end of the text.
pub fn tokens(text: &str) -> (Vec<Token<'_>>, Option<Box<Finding>>) {
    let mut lexer = Lexer {
        text,
        at: 0,
        keywords: KEYWORDS.split_whitespace().collect(),
        punctuation: PUNCTUATION.split_whitespace().collect(),
    };
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let stop = loop {
        match lexer.significant() {
            Ok(token) if token.kind == TokenKind::End => break None,
            Ok(token) => tokens.push(token),
            Err(finding) => break Some(finding),
        }
    };
    tokens.push(Token {
        kind: TokenKind::End,
        text: "",
        span: tokens.last().map_or(Span::default(), |last| last.span),
    });
    (tokens, stop)
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// Sorted.
    keywords: Vec<&'static str>,
    punctuation: Vec<&'static str>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn significant(&mut self) -> Result<Token<'a>> {
        loop {
            let token = self.token()?;
            match token.text {
                "[" | "__attribute__" if token.text != "[" || self.rest().starts_with('[') => {
                    if self.attribute(usize::from(token.text == "["))? {
                        return Ok(Token { kind: TokenKind::Keyword, text: NO_RETURN, ..token });
                    }
                }
                text => match feature_beyond(text) {
                    Some("this keyword") => return unsupported(token.span, format!("`{text}`")),
                    Some(feature) => {
                        return unsupported(token.span, format!("{feature} (`{text}`)"));
                    }
                    None => return Ok(token),
                },
            }
        }
    }

    /// Skips to where the brackets close, `open` of which have been read. Says whether it holds `noreturn`.
    fn attribute(&mut self, mut open: usize) -> Result<bool> {
        let mut never_returns = false;
        loop {
            let token = self.token()?;
            let name = token.text.trim_matches('_');
            match token.text {
                "(" | "[" => open += 1,
                ")" | "]" if open > 1 => open -= 1,
                ")" | "]" => return Ok(never_returns),
                _ if name == "noreturn" => never_returns = true,
                "," | "::" => {}
                _ if token.kind == TokenKind::String || among(HARMLESS_ATTRIBUTES, name) => {}
                "" => return invalid(token.span, "the text ends in an attribute"),
                _ => return unsupported(token.span, format!("the attribute `{name}`")),
            }
        }
    }

    fn token(&mut self) -> Result<Token<'a>> {
        self.skip_space()?;
        let rest = self.rest();
        let start = self.at;
        let here = |length: usize| Span::new(start, start + length);
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let (kind, length) = match rest.chars().next() {
            None => (TokenKind::End, 0),
            Some(quote @ ('"' | '\'')) => {
                let Some(length) = quoted_length(rest.as_bytes()) else {
                    return invalid(here(1), "this quote is never closed");
                };
                (if quote == '"' { TokenKind::String } else { TokenKind::Character }, length)
            }
            Some(_)
                if rest
                    .strip_prefix('.')
                    .unwrap_or(rest)
                    .starts_with(|c: char| c.is_ascii_digit()) =>
            {
                (
                    TokenKind::Number,
                    rest.find(|c| !is_word(c) && c != '.' && c != '\'').unwrap_or(rest.len()),
                )
            }
            Some(first) if is_word(first) => {
                let (word, after) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
                if after.starts_with(['"', '\'']) && matches!(word, "L" | "u" | "U" | "u8" | "R") {
                    return unsupported(here(word.len()), "raw and wide literals");
                }
                let is_keyword = self.keywords.binary_search(&word).is_ok();
                (if is_keyword { TokenKind::Keyword } else { TokenKind::Identifier }, word.len())
            }
            Some(first) => match self.punctuation.iter().find(|&mark| rest.starts_with(mark)) {
                Some(mark) => (TokenKind::Punctuation, mark.len()),
                None => {
                    return invalid(
                        here(first.len_utf8()),
                        format!("`{}` has no place in C++", first.escape_debug()),
                    );
                }
            },
        };
        self.at += length;
        let (kind, text) = match &rest[..length] {
            "and" => (TokenKind::Punctuation, "&&"),
            "or" => (TokenKind::Punctuation, "||"),
            "not" => (TokenKind::Punctuation, "!"),
            "xor" => (TokenKind::Punctuation, "^"),
            "not_eq" => (TokenKind::Punctuation, "!="),
            text => (kind, text),
        };
        Ok(Token { kind, text, span: here(length) })
    }

    fn skip_space(&mut self) -> Result<()> {
        loop {
            let rest =
                self.rest().trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            self.at = self.text.len() - rest.len();
            self.at += if rest.starts_with("//") {
                line_length(rest)
            } else if rest.starts_with("\\\n") || rest.starts_with("\\\r\n") {
                1
            } else if let Some(comment) = rest.strip_prefix("/*") {
                match comment.find("*/") {
                    Some(length) => length + 4,
                    None => {
                        return invalid(
                            Span::new(self.at, self.at + 2),
                            "this comment is never closed",
                        );
                    }
                }
            } else if rest.starts_with('#') {
                self.directive(&rest[..line_length(rest)])?
            } else {
                return Ok(());
            };
        }
    }

    /// How much of the line to skip.
    fn directive(&self, line: &str) -> Result<usize> {
        let line = line.split_once("/*").map_or(line, |(code, _)| code);
        let span = Span::new(self.at, self.at + line.trim_end().len());
        let mut words =
            line[1..].split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        match (words.next().unwrap_or(""), words.next(), words.next()) {
            // The preprocessor leaves the numbers of lines behind.
            (number, ..) if number.parse::<u32>().is_ok() => Ok(line.len()),
            ("include", ..) | ("pragma", Some("once"), _) | ("pragma", _, Some("diagnostic")) => {
                Ok(line.len())
            }
            (name @ ("define" | "undef" | "if" | "ifdef" | "ifndef"), ..) => {
                unsupported(span, format!("macros (`#{name}`)"))
            }
            (name, ..) if among(OTHER_DIRECTIVES, name) => {
                unsupported(span, format!("the directive `#{name}`"))
            }
            (name, ..) => invalid(span, format!("`#{name}` is no directive of C++")),
        }
    }
}

/// A backslash at the end of a line joins the next one to it.
fn line_length(text: &str) -> usize {
    let mut ends = text.match_indices('\n').map(|(at, _)| at);
    ends.find(|&at| !text[..at].trim_end_matches('\r').ends_with('\\')).unwrap_or(text.len())
}

fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *text.get(at)? {
            b'\\' => at += 2,
            b'\n' => return None,
            byte if byte == text[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}
