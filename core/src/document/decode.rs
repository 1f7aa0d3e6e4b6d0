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

    let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
    let (line, column) = LineIndex::new(&text[..at]).line_and_column(at as u32);
    Err(Error::usage(format!(
        "line {line}, column {column} is not valid {}. If this is text, save it as UTF-8. If it is \
         a binary file, turn it into text first: `gunzip` unpacks a log, and `llvm-dis` prints bitcode",
        encoding.name()
    )))
}
