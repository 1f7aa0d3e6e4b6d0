//! Tells whether two listings differ, from their text alone. A listing is reduced to one hash for each
//! paragraph, which in every dump is a block. Comments and the numbers of metadata are left out.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use crate::analysis::hash_unnumbered;
use crate::dialect::Dialect;
use crate::text::brackets;

pub fn blocks(listing: &str, dialect: Dialect) -> Vec<u64> {
    let mut hashes = Vec::new();
    let mut open = None::<FxHasher>;
    for line in listing.lines().chain([""]) {
        let code = code(line, dialect);
        if !code.is_empty() && code != "}" {
            hash_unnumbered(code, open.get_or_insert_default());
        }
        if line.trim_ascii().is_empty() || code.starts_with("define ") {
            hashes.extend(open.take().map(|hasher| hasher.finish()));
        }
    }
    hashes
}

/// LLVM spells out the attributes of a function in a comment, the last line of `above`.
pub fn attributes(above: &str) -> &str {
    let last = above.trim_ascii_end().rsplit('\n').next().unwrap_or_default();
    last.trim_ascii().strip_prefix("; Function Attrs:").unwrap_or_default()
}

fn code(line: &str, dialect: Dialect) -> &str {
    let (line, comment) = match dialect {
        Dialect::Llvm => (line, ";"),
        Dialect::Mir => (without_slot_index(line), ";"),
        Dialect::Cir | Dialect::Sil | Dialect::Cpp => (line, "//"),
    };
    let end = match line.find(comment) {
        Some(at) if line[..at].contains('"') => brackets::find_outside(line, comment).next(),
        end => end,
    };
    line[..end.unwrap_or(line.len())].trim_ascii()
}

fn without_slot_index(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix("B\t").unwrap_or(line)
}
