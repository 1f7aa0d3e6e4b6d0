//! Finding one's way through a line of SIL: words, comments and labels.

pub use crate::text::brackets::{find_outside, group, outside, parts, string_length};
pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The identifier that `text` starts with, which may be empty, and the rest.
pub fn word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(text.len()))
}

/// A line without its comment and the spaces around it.
pub fn code(line: &str) -> &str {
    let (bytes, mut at) = (line.as_bytes(), 0);
    while let Some(found) = memchr::memchr2(b'/', b'"', &bytes[at..]) {
        at += found;
        if bytes[at..].starts_with(b"//") {
            return line[..at].trim_ascii();
        }
        at += if bytes[at] == b'"' { string_length(&line[at..]) } else { 1 };
    }
    line.trim_ascii()
}

/// Inside a function, summaries of effects stand in brackets, and people leave things out with dots.
pub fn is_statement(code: &str) -> bool {
    !code.is_empty() && !code.starts_with(['[', '.', '…'])
}

/// Whether `next` carries on a statement that somebody has wrapped after `previous`.
pub fn continues(previous: &str, next: &str) -> bool {
    let is_open = previous.ends_with([',', '(']) || previous.ends_with("->");
    !next.is_empty()
        && (is_open || next.starts_with([':', '$', ')', '{']) || next.starts_with("->"))
}

/// A block's name, the text of its arguments, and what follows the colon.
pub fn label(code: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = word(code);
    let rest = rest.trim_ascii_start();
    let (arguments, rest) = group(rest, '(').unwrap_or((&rest[..0], rest));
    let rest = rest.trim_ascii_start().strip_prefix(':')?;
    (!name.is_empty() && !rest.trim_ascii_start().starts_with('$'))
        .then_some((name, arguments, rest))
}
