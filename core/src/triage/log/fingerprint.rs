//! Tells whether two listings differ, from their text alone. A listing is reduced to one hash for each
//! paragraph, which in every dump is a block. Comments and the numbers of metadata are left out.

use std::hash::Hasher;

use rustc_hash::{FxHashMap, FxHasher};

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

/// Which of the metadata nodes and attribute groups in a function of LLVM IR are the same. Their numbers
/// also shift when other functions change.
pub fn numbers(listing: &str) -> u64 {
    let mut firsts = FxHashMap::default();
    let mut hasher = FxHasher::default();
    for (at, _) in listing.match_indices(['!', '#']) {
        let digits = listing[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
        let count = firsts.len();
        hasher.write_usize(*firsts.entry(&listing[at..=at + digits]).or_insert(count));
    }
    hasher.finish()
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
