//! Takes out of one line what no compiler has printed: colours, odd spaces, HTML's escapes, a fence that sticks to the
//! code, an arrow that somebody has typed beside it.

use std::borrow::Cow;
use std::ops::Range;

use super::gutter;
use super::sign::{self, Sign};

/// How many bytes at the start are sure to need no scrubbing.
pub fn plain_length(bytes: &[u8]) -> usize {
    let mut at = 0;
    while let Some(skipped) = bytes[at..].iter().position(|&byte| SUSPECT[usize::from(byte)]) {
        at += skipped;
        match bytes[at..] {
            [b'^', b'[', ..] | [b'<', b'-' | b'=' | b'<', ..] => return at,
            // The arrow of a type, which most lines of SIL have, has one space.
            [b'-', b'>', b' ', b' ', ..] => return at,
            [b'^' | b'-' | b'<', ..] => at += 1,
            _ => return at,
        }
    }
    bytes.len()
}

/// The bytes that may start something to be scrubbed. Every byte of a paste is looked up here.
static SUSPECT: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = match byte as u8 {
            b'\n' | b'\t' | b'\r' => false,
            other => matches!(other, ..b' ' | 0xc2.. | b'`' | b'&' | b'^' | b'-' | b'<'),
        };
        byte += 1;
    }
    table
};

/// The pieces of a line that stay or are replaced, each with the bytes that it stands for. Control
/// characters never stay. All else does in strings and comments, and in a line that `is_literal`.
pub fn scrub(line: &str, is_literal: bool) -> Vec<(&str, Range<usize>)> {
    let Range { start: mut kept, end } = if is_literal { 0..line.len() } else { unfenced(line) };
    let line = &line[..end];
    let mut pieces = Vec::new();
    let mut context = Context::default();
    for (at, c) in line.char_indices() {
        let replacement = match c {
            _ if at < kept => continue,
            '\x1b' => Some(("", 1 + escape_length(&line[at + 1..]))),
            '\0'..' ' if c != '\t' => Some((" ", 1)),
            '\u{feff}' if at == 0 => Some(("", c.len_utf8())),
            _ if is_literal || !context.is_code() => None,
            _ => guess(line, at, c),
        };

        match replacement {
            Some((substitute, length)) => {
                pieces.extend([(&line[kept..at], kept..at), (substitute, at..at + length)]);
                kept = at + length;
            }
            None => context.pass(c),
        }
    }
    pieces.push((&line[kept..], kept..line.len()));
    pieces
}

/// Whether a place in a line lies in a string or a comment.
#[derive(Default)]
struct Context {
    in_string: bool,
    in_comment: bool,
    is_escaped: bool,
    previous: Option<char>,
}

impl Context {
    fn is_code(&self) -> bool {
        !self.in_string && !self.in_comment
    }

    fn pass(&mut self, c: char) {
        self.in_string ^= c == '"' && !self.is_escaped;
        self.is_escaped = c == '\\' && !self.is_escaped;
        let opens_comment =
            matches!((self.previous, c), (Some('/'), '/') | (None | Some(' ' | '\t'), ';'));
        self.in_comment |= opens_comment && !self.in_string;
        self.previous = Some(c);
    }
}

/// What was probably meant by the `c` at `at` and what follows it, and how many bytes that takes.
fn guess(line: &str, at: usize, c: char) -> Option<(&'static str, usize)> {
    let rest = &line[at + c.len_utf8()..];
    match c {
        // Web pages and `cat -v` spell the escape character.
        '\u{fffd}' | '␛' if rest.starts_with('[') => {
            Some(("", c.len_utf8() + escape_length(rest)))
        }
        '^' if is_spelled_colour(&line[at..]) => Some(("", 2 + escape_length(&rest[1..]))),
        '&' => entity(&line[at..]),
        '<' | '←' if is_arrow(line, at) => Some(("", line.len() - at)),
        // Swift's verifier marks an instruction. A type that is wrapped before its arrow has one space.
        '-' if rest.starts_with(">  ")
            && gutter::peelings(&line[..at]).any(|rest| rest.trim_ascii().is_empty()) =>
        {
            Some(("  ", 2))
        }
        _ => Some((plain(c)?, c.len_utf8())),
    }
}

/// With plain spaces and quotes, wherever they stand.
pub fn without_typography(line: &str) -> Cow<'_, str> {
    if line.is_ascii() {
        return line.into();
    }
    let spelling = |(at, c): (usize, char)| plain(c).unwrap_or(&line[at..at + c.len_utf8()]);
    line.char_indices().map(spelling).collect()
}

/// What a typographic character stands for.
fn plain(c: char) -> Option<&'static str> {
    match c {
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => Some(" "),
        '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' => Some(""),
        '“' | '”' => Some("\""),
        _ => None,
    }
}

fn is_spelled_colour(text: &str) -> bool {
    let after = text
        .strip_prefix("^[[")
        .map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';'));
    after.is_some_and(|after| after.starts_with(['m', 'K']))
}

/// What the escape of HTML that starts `text` stands for, and its length.
fn entity(text: &str) -> Option<(&'static str, usize)> {
    const PUNCTUATION: &str = r##"!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"##;
    let end = text.bytes().take(10).position(|byte| byte == b';')?;
    let c = match &text[1..end] {
        "lt" => '<',
        "gt" => '>',
        "amp" => '&',
        "quot" => '"',
        "apos" => '\'',
        "nbsp" => '\u{a0}',
        name => {
            let number = name.strip_prefix('#')?;
            let (digits, radix) = number.strip_prefix('x').map_or((number, 10), |hex| (hex, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)?
        }
    };
    Some((PUNCTUATION.matches(c).next().or_else(|| plain(c))?, end + 1))
}

/// The line without a fence that shares it with code, as chat programs allow.
fn unfenced(line: &str) -> Range<usize> {
    let (before, after) = line.split_once("```").unwrap_or(("", ""));
    let code = after.trim_ascii();
    let opens = || {
        code.ends_with('{')
            || matches!(sign::of(code), Sign::Head(_) | Sign::Code(Some(_)) | Sign::Comment)
    };
    match code {
        "" if before.ends_with(['}', ';']) => 0..before.len(),
        _ if code.is_empty()
            || code.contains('`')
            || before.contains([';', '/', '"'])
            || !opens() =>
        {
            0..line.len()
        }
        _ => line.len() - after.len()..line.len(),
    }
}

/// Whether a remark such as `<-- here` starts at `at`. Swift can declare operators that look like one.
fn is_arrow(line: &str, at: usize) -> bool {
    let (before, rest) = line.split_at(at);
    ["<- ", "<--", "<==", "<<<", "←"].iter().any(|arrow| rest.starts_with(arrow))
        && before.ends_with([' ', '\t'])
        && !matches!(before.split_ascii_whitespace().next_back(), None | Some("func" | "operator"))
        && !line.starts_with('#')
        && !rest.contains("*/")
        && !rest.trim_ascii_end().ends_with(['{', '}'])
}

/// The length of what follows the escape character in a terminal's sequence.
fn escape_length(text: &str) -> usize {
    match text.as_bytes() {
        [b'[' | b'(', rest @ ..] => {
            let parameters = rest.iter().take_while(|b| (b' '..b'@').contains(b)).count();
            1 + parameters + usize::from(rest.get(parameters).is_some_and(u8::is_ascii))
        }
        // The title of the window, or a link.
        [b']', ..] => text
            .find(['\x07', '\x1b'])
            .map_or(0, |end| end + usize::from(text[end..].starts_with('\x07'))),
        [b'\\', ..] => 1,
        _ => 0,
    }
}
