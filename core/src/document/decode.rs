//! From the bytes of a file to text.

use std::borrow::Cow;

use super::Error;
use crate::text::LineIndex;

/// The most bytes of text that any function here reads.
pub const MAX_INPUT: usize = 256 << 20;

pub(crate) fn within_limit(length: usize) -> Result<(), Error> {
    if length > MAX_INPUT {
        let limit = MAX_INPUT >> 20;
        return Err(Error::usage(format!("the input is larger than the limit of {limit} MiB")));
    }
    Ok(())
}

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark. Anything else is refused.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    within_limit(bytes.len())?;
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(text);
    }

    // Decoding again, without replacements, stops at the first fault.
    let mut valid = String::with_capacity(text.len());
    let _ = encoding.new_decoder().decode_to_string_without_replacement(bytes, &mut valid, true);
    let (line, column) = LineIndex::new(&valid).line_and_column(valid.len() as u32);
    Err(Error::usage(format!(
        "line {line}, column {column} is not valid {}. If this is text, save it as UTF-8. If it is \
         a binary file, turn it into text first: `gunzip` unpacks a log, and `llvm-dis` prints bitcode",
        encoding.name()
    )))
}

#[test]
fn names_the_first_byte_that_is_no_text() {
    let message = |bytes: &[u8]| decode_text(bytes).unwrap_err().to_string();
    assert!(message(b"\xef\xbf\xbd\n  \xa0").starts_with("line 2, column 3 is not valid UTF-8"));
    assert!(message(b"\x1f\x8b\x08").starts_with("line 1, column 2 is not valid UTF-8"));
    assert!(message(b"\xff\xfea\0\0\xd8").starts_with("line 1, column 2 is not valid UTF-16LE"));
}
