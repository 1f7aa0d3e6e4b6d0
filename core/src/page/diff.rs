//! The words in which two versions differ. A line that differs only in its numbers, comments and
//! indentation is the same line, unless its op is marked.

use std::ops::Range;

use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use crate::dialect::Listing;
use crate::document::version::Version;
use crate::text::{LineIndex, Span, lines};

/// A longer change is shown as whole lines, since comparing words takes quadratic time.
const MAX_WORDS: usize = 1000;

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

        let mut changes = Vec::new();
        for (_, old, new) in different {
            let old = old_starts[old.start]..old_starts[old.end];
            let new = new_starts[new.start]..new_starts[new.end];
            changes.extend(changed_words([&before, &after], [old, new]));
        }

        let (old, new) = (LineIndex::new(&before), LineIndex::new(&after));
        let in_units = |[a, b]: [Range<usize>; 2]| {
            let units = |index: &LineIndex<'_>, offset: usize| index.utf16(offset as u32) as usize;
            [units(&old, a.start), units(&old, a.end), units(&new, b.start), units(&new, b.end)]
        };
        Diff { changes: changes.into_iter().map(in_units).collect(), before, after }
    }
}

/// Narrows down a change of whole lines, if they are much alike.
fn changed_words(texts: [&str; 2], lines: [Range<usize>; 2]) -> Vec<[Range<usize>; 2]> {
    let words = [0, 1].map(|side| words(&texts[side][lines[side].clone()]));
    if words.iter().any(|words| words.is_empty() || words.len() > MAX_WORDS) {
        return vec![lines];
    }

    let ops = capture_diff_slices(Algorithm::Myers, &words[0], &words[1]);
    let (same, different): (Vec<_>, Vec<_>) = ops.iter().partition(|op| op.tag() == DiffTag::Equal);
    let solid = |words: &[&str]| words.iter().filter(|word| !word.trim().is_empty()).count();
    let kept: usize = same.iter().map(|op: &&DiffOp| solid(&words[0][op.old_range()])).sum();
    if different.is_empty() || 2 * kept < solid(&words[0]).min(solid(&words[1])) {
        return vec![lines];
    }

    let bytes = |side: usize, range: Range<usize>| {
        let start = |word: &&str| Span::of(word, texts[side]).start as usize;
        let offset = |index: usize| words[side].get(index).map_or(lines[side].end, start);
        offset(range.start)..offset(range.end)
    };
    different.iter().map(|op| [bytes(0, op.old_range()), bytes(1, op.new_range())]).collect()
}

/// Names with their sigils, and single other characters.
fn words(mut rest: &str) -> Vec<&str> {
    let is_name = |c: char| c.is_alphanumeric() || "_.%@$!#^".contains(c);
    let mut words = Vec::new();
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c| !is_name(c)).unwrap_or(rest.len()).max(first.len_utf8());
        words.push(&rest[..length]);
        rest = &rest[length..];
    }
    words
}

fn line_starts(text: &str) -> Vec<usize> {
    std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect()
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
