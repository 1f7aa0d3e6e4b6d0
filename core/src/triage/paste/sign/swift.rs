//! Swift's declarations, which also stand in SIL, and SIL as people sketch it.

use super::{first_word, without_comment};
use crate::dialect::sil;
use crate::text::among;

pub const KEYWORDS: &str =
    "func import let var init deinit guard extension protocol typealias final actor";
const MODIFIERS: &str = "public private internal fileprivate package open final static prefix postfix infix nonisolated";

/// Whether a line among Swift's declarations could be one of them.
pub fn starts_like_swift(line: &str) -> bool {
    match line.strip_prefix('@') {
        Some(rest) => rest.starts_with('_') || rest[first_word(rest).len()..].starts_with('('),
        None => among(MODIFIERS, first_word(line)) || among(KEYWORDS, first_word(line)),
    }
}

/// Their labels and attributes can hold any English, and `?` and `!` end their types.
pub fn is_declaration(line: &str) -> bool {
    let declares = |word: &str| among("func var let typealias operator macro", word);
    let first = first_word(line);
    let may_be = line.starts_with('@') || among(MODIFIERS, first) || declares(first);
    if !may_be || line.ends_with(';') {
        return false;
    }

    // The name is followed by its parameters, its type or its value.
    let mut words = line.split_ascii_whitespace().skip_while(|word| !declares(word)).skip(1);
    let Some(name) = words.next() else { return false };
    name.contains(['(', '<', ':'])
        || words.next().is_some_and(|next| next.starts_with(['(', '<', ':', '=']))
}

/// Whether it reads as SIL with bare names, such as `yes: assign x to slot`.
pub fn is_sil_sketch(line: &str) -> bool {
    let bare = without_comment(line);
    let words = bare.split(' ').filter(|word| !word.starts_with('['));
    let words: Vec<_> = words.skip_while(|word| word.ends_with(':')).collect();
    let Some((opcode, operands)) = words.split_first() else { return false };

    let is_list = operands.windows(2).all(|pair| pair[0].ends_with(',') || pair.contains(&"to"));
    sil::is_opcode(opcode) && is_list && !bare.ends_with(['.', ':', '?', '!', ','])
}
