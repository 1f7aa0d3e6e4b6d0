//! The line of source that each op was made from.
//!
//! A debug location gives its number. Its text is shown only if some part of the paste fits the function's
//! locations: each has to point at the start of a word or sign. That holds for any language, and keeps a
//! source that has been cut or edited since from being shown beside the wrong ops.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect::{Dialect, Location, Locations};
use crate::document::diagnostic::Locator;
use crate::document::version::Version;
use crate::graph::SourceLine;
use crate::ir::{Function, OpId, Props};
use crate::text::{Line, Span, gaps, lines};
use crate::triage::paste::Piece;

/// Few locations would fit some prose by chance.
const MIN_PLACES: usize = 2;
const MAX_SHIFT: isize = 8;
/// A report has a few sources. A log has as many gaps as dumps.
const MAX_CANDIDATES: usize = 50;

/// The parts of the paste that may be a whole source file: whatever is not IR, from its start, from a
/// fence or a prompt, or from where C++ was recognized.
pub(super) fn candidates(text: &str, pieces: &[Piece]) -> Vec<Span> {
    let (cpp, ir): (Vec<&Piece>, Vec<_>) =
        pieces.iter().partition(|piece| piece.dialect == Dialect::Cpp);
    let mut found: Vec<Span> = cpp.iter().map(|piece| piece.span).collect();

    for gap in gaps(text, ir.iter().map(|piece| piece.span)).take(MAX_CANDIDATES) {
        let is_border =
            |line: &Line<'_>| line.text.starts_with("```") || line.text.starts_with("$ ");
        let mut start = gap.start;
        for border in lines(text, gap).filter(is_border).take(MAX_CANDIDATES) {
            found.push(Span { start, end: border.span.start });
            start = gap.end.min(border.span.end + 1);
        }
        found.push(Span { start, end: gap.end });
    }
    found
}

pub(super) fn source_lines(
    version: &Version<'_>,
    text: &str,
    candidates: &[Span],
) -> FxHashMap<OpId, SourceLine> {
    let (f, input) = (&version.function, version.input);

    // Our own lowering knows where each op comes from.
    if input.lowered.is_some() {
        let all: Vec<Line<'_>> = lines(text, Span::new(0, text.len())).collect();
        let line_of = |op: OpId| {
            let origin = input.origin(f[op].span);
            let number = all.partition_point(|line| line.span.start <= origin.start);
            Some((op, source_line(number, &all, &input.locator))).filter(|_| !origin.is_empty())
        };
        return real_ops(f).filter_map(line_of).collect();
    }

    let locations = Locations::new(input.snippet.dialect, input.text());
    let locate = |f: &Function| -> Vec<(OpId, Location)> {
        real_ops(f).filter_map(|op| Some((op, locations.of(&f[op])?))).collect()
    };
    let mut located = locate(f);
    // The numbers of another file would pass for this one's.
    let Some(file) = located.last().map(|(_, last)| last.file.clone()) else {
        return FxHashMap::default();
    };
    located.retain(|(_, location)| location.file == file);

    // A pass may have left too few places to tell the source by.
    let pasted = version.pasted.map(locate).unwrap_or_default();
    let places = located.iter().chain(&pasted).filter(|(_, at)| at.column > 0 && at.file == file);
    let places: FxHashSet<(usize, usize)> = places.map(|(_, at)| (at.line, at.column)).collect();
    let mut sources = candidates.iter().map(|&span| lines(text, span).collect::<Vec<_>>());
    let source = sources.find(|source| fits(source, &places)).unwrap_or_default();
    located
        .into_iter()
        .map(|(op, at)| (op, source_line(at.line, &source, &input.locator)))
        .collect()
}

fn real_ops(f: &Function) -> impl Iterator<Item = OpId> {
    f.walk(f.body()).filter(|&op| !f[op].is(Props::DEBUG))
}

pub(super) fn source_line(number: usize, source: &[Line<'_>], locator: &Locator<'_>) -> SourceLine {
    let line = number.checked_sub(1).and_then(|index| source.get(index));
    // No box is wider, and a program may be all on one line.
    let start = |line: &Line<'_>| line.text.trim().chars().take(250).collect();
    SourceLine { number, text: line.map(|line| (start(line), locator.utf16(line.span))) }
}

/// A source that would fit just as well a few lines up or down may have gained or lost those lines.
fn fits(source: &[Line<'_>], places: &FxHashSet<(usize, usize)>) -> bool {
    let fits_moved = |shift: isize| {
        places.iter().all(|&(line, column)| {
            let line = line.checked_add_signed(shift - 1).and_then(|index| source.get(index));
            line.is_some_and(|line| starts_token(line.text.as_bytes(), column))
        })
    };
    let mut shifts = (-MAX_SHIFT..=MAX_SHIFT).filter(|&shift| shift != 0);
    places.len() >= MIN_PLACES && fits_moved(0) && !shifts.any(fits_moved)
}

/// Compilers count columns in bytes, from 1.
fn starts_token(line: &[u8], column: usize) -> bool {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let before = column.checked_sub(2).and_then(|index| line.get(index));
    match line.get(column - 1) {
        Some(byte) => !(byte.is_ascii_whitespace() || is_word(byte) && before.is_some_and(is_word)),
        // Rust points just behind the closing brace.
        None => before == Some(&b'}'),
    }
}
