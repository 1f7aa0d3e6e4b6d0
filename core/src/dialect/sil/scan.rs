//! Finding one's way through a line of SIL: brackets, strings, words and comments.

/// The bytes of `text` that stand outside brackets and strings, with their offsets. An opening bracket
/// counts as outside, and so does a closing one that has no partner.
pub fn outside(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (bytes, mut next, mut depth) = (text.as_bytes(), 0, 0usize);
    std::iter::from_fn(move || {
        loop {
            if depth > 0 {
                next += bytes[next..].iter().position(|&byte| is_punctuation(byte))?;
            }
            let (at, byte, was) = (next, *bytes.get(next)?, depth);
            next += 1;
            match byte {
                b'"' => next = at + string_length(&text[at..]),
                b'-' if bytes.get(next) == Some(&b'>') => next += 1,
                b'(' | b'<' | b'[' | b'{' => depth += 1,
                b')' | b'>' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            if was == 0 {
                return Some((at, byte));
            }
        }
    })
}

fn is_punctuation(byte: u8) -> bool {
    matches!(byte, b'"' | b'-' | b'(' | b')' | b'<' | b'>' | b'[' | b']' | b'{' | b'}')
}

/// The length of the string that `text` starts with, quotes included.
pub fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    let end = text.bytes().skip(1).position(|byte| {
        let is_end = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    });
    end.map_or(text.len(), |end| end + 2)
}

/// What stands inside the brackets that `text` starts with, and what follows them.
pub fn group(text: &str, open: char) -> Option<(&str, &str)> {
    text.strip_prefix(open)?;
    let end = outside(text).nth(1).map_or(text.len(), |(at, _)| at);
    Some((text[1..end].strip_suffix([')', '>', ']', '}'])?, &text[end..]))
}

/// The parts between the outer commas, trimmed. A blank text has none.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    let commas = outside(text).filter(|&(_, byte)| byte == b',').map(|(at, _)| at);
    let mut start = 0;
    let parts = commas
        .chain([text.len()])
        .map(move |end| &text[std::mem::replace(&mut start, end + 1)..end]);
    parts.map(str::trim).filter(|part| !part.is_empty())
}

/// The offsets at which `needle` starts outside brackets.
pub fn find_outside<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = usize> {
    let needle = needle.as_bytes();
    let starts = move |&(at, byte): &(usize, u8)| {
        byte == needle[0] && text.as_bytes()[at..].starts_with(needle)
    };
    outside(text).filter(starts).map(|(at, _)| at)
}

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
