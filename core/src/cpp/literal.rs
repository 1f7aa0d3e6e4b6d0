//! The values of number, character and string tokens.

use super::lexer::Token;
use super::types::Int;
use super::{Result, invalid, unsupported};

/// The value, and the first type that its base and suffix allow and that holds it.
pub fn integer(token: Token<'_>) -> Result<(i128, Int)> {
    let text = token.text.replace('\'', "").to_ascii_lowercase();
    let number = text.trim_end_matches(['u', 'l']);
    let suffix = &text[number.len()..];
    let (radix, digits) = match number.as_bytes() {
        [b'0', b'x', ..] => (16, &number[2..]),
        [b'0', b'b', ..] => (2, &number[2..]),
        [b'0', ..] => (8, number),
        _ => (10, number),
    };
    if digits.contains(['.', if radix == 16 { 'p' } else { 'e' }]) {
        return unsupported(token.span, format!("floating point (`{}`)", token.text));
    }
    let Ok(value) = u64::from_str_radix(digits, radix).map(i128::from) else {
        return invalid(token.span, "this is not an integer of at most 64 bits");
    };
    let types = [
        Int::Signed,
        Int::Unsigned,
        Int::Long,
        Int::UnsignedLong,
        Int::LongLong,
        Int::UnsignedLongLong,
    ];
    let is_unsigned = suffix.contains('u');
    let fits = |int: &Int| {
        int.wrap(value) == value
            && if int.is_signed() { !is_unsigned } else { is_unsigned || radix != 10 }
    };
    Ok((
        value,
        types
            .into_iter()
            .skip(2 * suffix.matches('l').count())
            .find(fits)
            .unwrap_or(Int::UnsignedLongLong),
    ))
}

pub fn character(token: Token<'_>) -> Result<i128> {
    match bytes(token)?[..] {
        [byte] => Ok((byte as i8).into()),
        _ => unsupported(token.span, "character literals of other than one byte"),
    }
}

/// What stands between the quotes.
pub fn bytes(token: Token<'_>) -> Result<Vec<u8>> {
    let mut rest = &token.text[1..token.text.len() - 1];
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let (radix, start, most) = match escape.as_bytes()[0] {
            b'0'..=b'7' => (8, 0, 3),
            b'x' => (16, 1, usize::MAX),
            b'u' => (16, 1, 4),
            b'U' => (16, 1, 8),
            b'\n' => {
                rest = &escape[1..];
                continue;
            }
            letter => {
                let Some(at) = b"ntr\\'\"?abfve".iter().position(|&known| known == letter) else {
                    return invalid(token.span, "this has an unknown escape sequence");
                };
                bytes.push(b"\n\t\r\\'\"?\x07\x08\x0c\x0b\x1b"[at]);
                rest = &escape[1..];
                continue;
            }
        };
        let end =
            start + escape[start..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let code = u32::from_str_radix(&escape[start..end], radix).unwrap_or(u32::MAX);
        match (escape.starts_with(['u', 'U']), char::from_u32(code), u8::try_from(code)) {
            (true, Some(c), _) => bytes.extend(c.to_string().bytes()),
            (false, _, Ok(byte)) => bytes.push(byte),
            _ => return invalid(token.span, "this has an escape sequence that is out of range"),
        }
        rest = &escape[end..];
    }
    bytes.extend(rest.bytes());
    Ok(bytes)
}
