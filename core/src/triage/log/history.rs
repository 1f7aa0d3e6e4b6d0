//! Tells whether a listing differs from those before it, from its text alone.
//!
//! A listing is reduced to one hash for each paragraph, which in every dump is a block. A fragment has
//! changed if it has a block that has not been seen since the last whole listing.

use std::hash::Hasher;

use rustc_hash::{FxHashSet, FxHasher};

use crate::analysis::hash_unnumbered;
use crate::dialect::Dialect;

/// What is known of one function.
#[derive(Default)]
pub struct History {
    whole: Vec<u64>,
    /// The blocks of `whole`, and of the fragments since.
    seen: FxHashSet<u64>,
    pub has_changed_in_part: bool,
}

impl History {
    /// Returns whether `listing` is news.
    pub fn add(&mut self, listing: &str, dialect: Dialect, is_fragment: bool) -> bool {
        let blocks = paragraphs(listing, dialect);
        let has_new_block = blocks.iter().any(|block| !self.seen.contains(block));
        if is_fragment {
            self.has_changed_in_part |= has_new_block;
            self.seen.extend(blocks);
            return has_new_block;
        }
        let is_changed =
            if self.has_changed_in_part { has_new_block } else { blocks != self.whole };
        *self = History {
            seen: blocks.iter().copied().collect(),
            whole: blocks,
            has_changed_in_part: false,
        };
        is_changed
    }

    pub fn count_seen(&self, blocks: &[u64]) -> usize {
        blocks.iter().filter(|block| self.seen.contains(block)).count()
    }
}

pub fn paragraphs(listing: &str, dialect: Dialect) -> Vec<u64> {
    let comment = if matches!(dialect, Dialect::Llvm | Dialect::Mir) { ";" } else { "//" };
    let (mut hashes, mut open) = (Vec::new(), None::<FxHasher>);
    for line in listing.lines().chain([""]) {
        // MIR may have a slot index, such as `16B`, before a tab.
        let line = line
            .split_once('\t')
            .filter(|_| dialect == Dialect::Mir)
            .map_or(line, |(_, rest)| rest);
        let code = line.split(comment).next().unwrap_or(line).trim_ascii();
        if !code.is_empty() && code != "}" && !code.starts_with("# ") {
            hash_unnumbered(code, open.get_or_insert_default());
        }
        if line.trim_ascii().is_empty() || code.starts_with("define ") {
            hashes.extend(open.take().map(|hasher| hasher.finish()));
        }
    }
    hashes
}
