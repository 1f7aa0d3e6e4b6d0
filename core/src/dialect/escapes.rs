//! The escapes with which LLVM spells the bytes of a string or a name.

use std::borrow::Cow;

/// The bytes that a string with `\\` and `\0A` in it stands for.
pub fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    while let [first, after @ ..] = rest {
        let (byte, length) = match (first, after) {
            (b'\\', [b'\\', ..]) => (b'\\', 2),
            (b'\\', [high, low, ..]) => match digit(high).zip(digit(low)) {
                Some((high, low)) => ((high * 16 + low) as u8, 3),
                None => (b'\\', 1),
            },
            _ => (*first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}

/// A name as its author wrote it: `Gr\C3\B6\C3\9Fe` is `Größe`. What would be no printable text keeps its escapes.
pub fn plain(name: &str) -> Cow<'_, str> {
    if !name.contains('\\') {
        return Cow::Borrowed(name);
    }
    match String::from_utf8(unescape(name)) {
        Ok(plain) if !plain.contains(char::is_control) => Cow::Owned(plain),
        _ => Cow::Borrowed(name),
    }
}
