//! Finds the code in whatever was pasted: a file, an issue, a mail, a terminal's scrollback.
//!
//! [`rows`] undoes what was done to each line, [`sign`] says what a line looks like, and [`split`] joins
//! lines into runs of one language. Nothing here parses, so code with a mistake in it is still code.
//! Tidy text comes through whole, without a copy. No snippet holds a control character but tab and line feed.

mod advice;
mod clues;
mod rows;
mod scrub;
mod sign;
mod split;
mod symbols;
#[cfg(test)]
mod tests;

pub use clues::named_pass;
use rows::Margin;
use sign::Language;
use split::Run;

use crate::dialect::Dialect;
use crate::pass::Pass;
use crate::text::{Finding, Source, Span};

pub struct Paste<'a> {
    /// In the order of the text. Never empty.
    pub snippets: Vec<Snippet<'a>>,
    /// Where each of them is, to cut it out again without another search.
    pub pieces: Vec<Piece>,
    /// The function that a crash in the paste names.
    pub function: Option<String>,
}

#[derive(Clone)]
pub struct Snippet<'a> {
    pub source: Source<'a>,
    pub dialect: Dialect,
    /// The passes that its `RUN:` line asks for.
    pub passes: Vec<Pass>,
    /// Its lines in the paste.
    pub span: Span,
}

/// A snippet that has been found, but not cut out.
#[derive(Clone, Copy)]
pub struct Piece {
    pub span: Span,
    pub dialect: Dialect,
    /// None if it is fit for a parser as it stands.
    margin: Option<Margin>,
}

/// `dialect` overrides what the text looks like.
pub fn read(pasted: &str, dialect: Option<Dialect>) -> Result<Paste<'_>, Finding> {
    advice::refuse_binary(pasted)?;
    let (whole, mut function) = (Span::new(0, pasted.len()), None);
    let runs = split::runs(pasted, whole, |line| {
        function = function.take().or_else(|| clues::blamed_function(line));
    });
    let mut pieces = readable(&runs);
    if pieces.is_empty() {
        let dialect = dialect.ok_or_else(|| advice::no_code(pasted, &runs))?;
        pieces.push(Piece { span: whole, dialect, margin: Some(Margin::default()) });
    }
    for piece in &mut pieces {
        piece.dialect = dialect.unwrap_or(piece.dialect);
    }
    Ok(Paste {
        snippets: pieces.iter().map(|piece| piece.snippet(pasted)).collect(),
        pieces,
        function,
    })
}

/// The code in some whole lines of a paste.
pub fn pieces(pasted: &str, within: Span) -> Vec<Piece> {
    readable(&split::runs(pasted, within, |_| {}))
}

/// The lines that a compiler has printed above its dumps, each with its words.
pub fn banners(pasted: &str) -> Vec<(Span, String)> {
    let has = |words: &&str| memchr::memmem::find(pasted.as_bytes(), words.as_bytes()).is_some();
    let length = if ["IR Dump ", "*** SIL "].iter().any(has) { pasted.len() } else { 0 };
    let rows = rows::rows(pasted, Span::new(0, length));
    rows.filter_map(|row| Some((row.span, sign::banner(row.code())?.to_owned()))).collect()
}

/// Instructions that are quoted in passing count only where there is nothing else.
fn readable(runs: &[Run]) -> Vec<Piece> {
    let wants_shape = runs.iter().any(|run| run.has_shape);
    let piece = |run: &Run| {
        let Language::Read(dialect) = run.language else { return None };
        let margin = Some(run.margin).filter(|&margin| !run.is_tidy || margin != Margin::default());
        Some(Piece { span: run.span, dialect, margin })
    };
    runs.iter().filter(|run| run.has_shape || !wants_shape).filter_map(piece).collect()
}

impl Piece {
    /// The new side of `within`, if that is a dump from `-print-changed=diff`.
    pub fn of_diff(pasted: &str, within: Span) -> Option<Piece> {
        let is_marked =
            |row: &rows::Row<'_>| row.is_added || row.indent == 0 && row.code().starts_with('-');
        let rows = rows::rows(pasted, within);
        let mut diff =
            rows.take_while(|row| is_marked(row) || row.indent > 0 || row.code().is_empty());
        let first = diff.find(|row| is_marked(row) && !row.code().starts_with("---"))?;
        let span = Span { end: diff.last().map_or(first.span.end, |row| row.span.end), ..within };
        let is_machine = pasted[span.range()].contains("# Machine code for function");
        let quotes = first.quotes - usize::from(first.is_added);
        let margin = Margin { quotes, indent: 1, is_diff: true, ..Margin::default() };
        Some(Piece {
            span,
            dialect: if is_machine { Dialect::Mir } else { Dialect::Llvm },
            margin: Some(margin),
        })
    }

    pub fn snippet(self, pasted: &str) -> Snippet<'_> {
        let Piece { span, dialect, margin } = self;
        let source = margin
            .map_or_else(|| Source::slice(pasted, span), |margin| rows::cut(pasted, span, margin));
        Snippet { passes: clues::run_line(source.text(), dialect), source, dialect, span }
    }
}
