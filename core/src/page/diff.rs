//! The lines in which two versions differ. A line that differs only in its numbers, comments and
//! indentation is the same line, unless its op is marked.

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::dialect::Listing;
use crate::document::version::Version;
use crate::text::{Span, lines};

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Diff {
    pub before: String,
    pub after: String,
    /// Start and end in `before`, then in `after`.
    pub changes: Vec<[usize; 4]>,
}

impl Diff {
    pub(crate) fn new(versions: [&Version<'_>; 2]) -> Diff {
        let listings = versions.map(Version::listing);
        let keys = [0, 1].map(|side| keys(versions[side], &listings[side], side));
        let [before, after] = listings.map(|listing| listing.text + "\n");
        let [old_starts, new_starts] = [&before, &after].map(|text| line_starts(text));
        let different = capture_diff_slices(Algorithm::Patience, &keys[0], &keys[1])
            .into_iter()
            .map(|op| op.as_tag_tuple());
        let different = different.filter(|(tag, ..)| *tag != DiffTag::Equal);
        let changes = different.map(|(_, old, new)| {
            [old_starts[old.start], old_starts[old.end], new_starts[new.start], new_starts[new.end]]
        });
        Diff { changes: changes.collect(), before, after }
    }
}

fn line_starts(text: &str) -> Vec<usize> {
    let lengths = text.split_inclusive('\n').map(|line| line.encode_utf16().count());
    std::iter::once(0)
        .chain(lengths.scan(0, |at, length| Some(std::mem::replace(at, *at + length) + length)))
        .collect()
}

/// A marked line carries its side, so that it equals none on the other.
fn keys(version: &Version<'_>, listing: &Listing, side: usize) -> Vec<(String, Option<usize>)> {
    let marked = listing
        .ops
        .iter()
        .filter(|(op, span)| version.marks.ops.contains_key(op) && !span.is_empty());
    let mut starts: Vec<u32> = marked.map(|(_, span)| span.start).collect();
    starts.sort_unstable();
    let key = |line: crate::text::Line<'_>| {
        let is_marked = starts
            .get(starts.partition_point(|&start| start < line.span.start))
            .is_some_and(|&start| start < line.span.end);
        (without_numbers(line.text), is_marked.then_some(side))
    };
    lines(&listing.text, Span::new(0, listing.text.len())).map(key).collect()
}

fn without_numbers(line: &str) -> String {
    let code = ["; preds", "//"]
        .iter()
        .fold(line, |code, comment| code.split(comment).next().unwrap_or(code));
    let mut kept = String::new();
    for c in code.trim().chars() {
        let names_something =
            kept.is_empty() || kept.ends_with('%') || kept.ends_with("bb") || kept.ends_with("bb.");
        kept.extend(Some(c).filter(|c| !(c.is_ascii_digit() && names_something)));
    }
    kept
}
