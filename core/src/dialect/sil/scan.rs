//! Finding one's way through a line of SIL: words, comments and labels.

use super::is_opcode;
use crate::text::among;
pub use crate::text::brackets::{find_outside, group, outside, parts, string_length};

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The identifier that `text` starts with, which may be empty, and the rest.
pub fn word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(text.len()))
}

/// The same for a name of Swift's, which may hold a `$` or stand in backticks. It comes without those.
pub fn identifier(text: &str) -> (&str, &str) {
    if let Some(quoted) = text.strip_prefix('`').and_then(|rest| rest.split_once('`')) {
        return quoted;
    }
    let end = text.bytes().position(|byte| !is_word_byte(byte) && byte != b'$');
    text.split_at(end.unwrap_or(text.len()))
}

/// A name in the backticks that Swift needs around it, if it does.
pub fn escaped(name: &str) -> String {
    const KEYWORDS: &str = "associatedtype class deinit enum extension func import init inout let operator \
        precedencegroup protocol struct subscript typealias var fileprivate internal private public static \
        defer if guard do repeat else for in while return break continue fallthrough switch case default \
        where catch throw as Any false is nil rethrows super self Self true try throws undef sil";
    let is_plain =
        name.starts_with(['`', '<']) || identifier(name).1.is_empty() && !among(KEYWORDS, name);
    if is_plain { name.to_owned() } else { format!("`{name}`") }
}

/// A line without its comment, the spaces around it, and the arrow with which Swift's verifier marks it.
pub fn code(line: &str) -> &str {
    let code = uncommented(line);
    let Some(marked) = code.strip_prefix("->").map(str::trim_ascii_start) else { return code };

    // A wrapped function type goes on with an arrow too.
    let (name, rest) = word(marked);
    let is_instruction = marked.trim_start_matches('(').starts_with('%')
        || is_opcode(name) && !rest.starts_with([',', ')', '.', '<']);
    if is_instruction { marked } else { code }
}

fn uncommented(line: &str) -> &str {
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
    let is_summary = code.starts_with('[') && code.ends_with(']');
    !code.is_empty() && !is_summary && !is_elision(code)
}

pub fn is_elision(code: &str) -> bool {
    let dots = code.trim_start_matches('[');
    dots == "." || dots.starts_with("..") || dots.starts_with(". ") || dots.starts_with('…')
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
