//! Splitting text at what stands outside brackets and strings. `->` closes nothing.

/// The wanted bytes of `text` that stand outside brackets and strings, with their offsets. An opening bracket
/// counts as outside, and so does a closing one that has no partner.
pub fn outside(text: &str, is_wanted: impl Fn(u8) -> bool) -> impl Iterator<Item = (usize, u8)> {
    let (bytes, mut next, mut depth) = (text.as_bytes(), 0, 0usize);
    std::iter::from_fn(move || {
        loop {
            let matters = |&byte: &u8| is_punctuation(byte) || depth == 0 && is_wanted(byte);
            next += bytes[next..].iter().position(matters)?;
            let (at, byte, was) = (next, bytes[next], depth);
            next += 1;
            match byte {
                b'"' => next = at + string_length(&text[at..]),
                b'-' if bytes.get(next) == Some(&b'>') => next += 1,
                b'(' | b'<' | b'[' | b'{' => depth += 1,
                b')' | b'>' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            if was == 0 && is_wanted(byte) {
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
    let end = outside(text, |_| true).nth(1).map_or(text.len(), |(at, _)| at);
    Some((text[1..end].strip_suffix([')', '>', ']', '}'])?, &text[end..]))
}

/// The parts between the outer commas, trimmed. A blank text has none.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    let commas = outside(text, |byte| byte == b',').map(|(at, _)| at);
    let mut start = 0;
    let parts = commas
        .chain([text.len()])
        .map(move |end| &text[std::mem::replace(&mut start, end + 1)..end]);
    parts.map(str::trim).filter(|part| !part.is_empty())
}

/// The offsets at which `needle` starts outside brackets.
pub fn find_outside<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = usize> {
    let needle = needle.as_bytes();
    let starts = outside(text, |byte| byte == needle[0]).map(|(at, _)| at);
    starts.filter(move |&at| text.as_bytes()[at..].starts_with(needle))
}
