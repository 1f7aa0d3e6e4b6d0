//! Takes out of one line what no compiler has printed: colours, odd spaces, HTML's escapes, a fence that sticks to the
//! code, an arrow that somebody has typed beside it.

use std::ops::Range;

use super::sign::{self, Sign};

/// How many bytes at the start are sure to need no scrubbing.
pub fn plain_length(bytes: &[u8]) -> usize {
    const CHUNK: usize = 64;
    // Zero for a plain byte. Masks in place of `bool`s, and no early exit inside a chunk, make this vector code.
    let oddness = |(&b, &next): (&u8, &u8)| {
        let (is, then) =
            (|c| u8::from(b == c).wrapping_neg(), |c| u8::from(next == c).wrapping_neg());
        b' '.saturating_sub(b) & !(is(b'\n') | is(b'\t') | is(b'\r'))
            | b.saturating_sub(0xc1)
            | is(b'`')
            | is(b'&')
            | is(b'^') & then(b'[')
            | is(b'<') & (then(b'-') | then(b'=') | then(b'<'))
    };
    let next = bytes.get(1..).unwrap_or_default();
    let is_plain = |(a, b): &(&[u8; CHUNK], &[u8; CHUNK])| {
        a.iter().zip(*b).fold(0, |odd, pair| odd | oddness(pair)) == 0
    };
    let start =
        bytes.as_chunks().0.iter().zip(next.as_chunks().0).take_while(is_plain).count() * CHUNK;
    let pairs = bytes[start..].iter().zip(next[start..].iter().chain(b" "));
    start + pairs.take_while(|&pair| oddness(pair) == 0).count()
}

/// The pieces of a line that stay or are replaced, each with the bytes that it stands for. Control
/// characters never stay. Odd spaces and quotes do in strings and comments, where a compiler may print them.
pub fn scrub(line: &str) -> Vec<(&str, Range<usize>)> {
    let Range { start: mut kept, end } = unfenced(line);
    let (line, mut pieces) = (&line[..end], Vec::new());
    let (mut in_string, mut in_comment, mut previous) = (false, false, ' ');
    for (at, c) in line.char_indices() {
        let is_code = !in_string && !in_comment;
        let (substitute, length) = match c {
            _ if at < kept => continue,
            '\x1b' => ("", 1 + escape_length(&line[at + 1..])),
            // Web pages show the escape character as one of these.
            '\u{fffd}' | '␛' if is_code && line[at + 3..].starts_with('[') => {
                ("", 3 + escape_length(&line[at + 3..]))
            }
            // So does `cat -v`.
            '^' if is_code && is_spelled_colour(&line[at..]) => {
                ("", 2 + escape_length(&line[at + 2..]))
            }
            '&' if is_code && entity(line, at).is_some() => entity(line, at).unwrap_or_default(),
            '\0'..' ' if c != '\t' => (" ", 1),
            '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' if is_code => {
                (" ", c.len_utf8())
            }
            '\u{200b}' | '\u{feff}' if is_code => ("", c.len_utf8()),
            '“' | '”' if is_code => ("\"", c.len_utf8()),
            '<' | '←' if is_code && is_arrow(line, at) => ("", line.len() - at),
            _ => {
                in_string ^= c == '"' && previous != '\\';
                in_comment |= !in_string && matches!((previous, c), ('/', '/') | (' ', ';'));
                previous = c;
                continue;
            }
        };
        pieces.extend([(&line[kept..at], kept..at), (substitute, at..at + length)]);
        kept = at + length;
    }
    pieces.push((&line[kept..], kept..line.len()));
    pieces
}

fn is_spelled_colour(text: &str) -> bool {
    let after = text
        .strip_prefix("^[[")
        .map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';'));
    after.is_some_and(|after| after.starts_with(['m', 'K']))
}

/// The character that an escape of HTML at `at` stands for, and its length.
fn entity(line: &str, at: usize) -> Option<(&'static str, usize)> {
    const ENTITIES: [(&str, &str); 6] = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&amp;", "&"),
        ("&quot;", "\""),
        ("&#39;", "'"),
        ("&nbsp;", " "),
    ];
    let (before, rest) = line.split_at(at);
    let (name, character) = ENTITIES.into_iter().find(|(name, _)| rest.starts_with(name))?;
    // In C++, `p = &amp;` takes an address.
    let is_address = ["= ", ": ", "return "].iter().any(|lead| before.ends_with(lead))
        && "<>&".contains(character)
        && rest[name.len()..].chars().next().is_none_or(|c| c == ' ');
    (!is_address).then_some((character, name.len()))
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
